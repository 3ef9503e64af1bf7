"""What each release wrote, and what was written against it, keeps working.
tests/release/remake makes the stored files."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from support.capture import files_of
from support.tool import ROOT, report, run

REPORTS = ["check.json", "check.sarif", "scrub.json", "refused.json", "accepted.json", "batch.json", "list.json", "compare.json"]
since_0_2_0 = pytest.mark.parametrize("stored", ["0.2.0"], indirect=True)


@pytest.fixture(autouse=True, params=["0.1.0", "0.2.0"])
def stored(request, tmp_path, monkeypatch):
    subprocess.run(["tar", "--zstd", "-xf", ROOT / f"tests/release/{request.param}.tar.zst", "-C", tmp_path], check=True)
    monkeypatch.chdir(tmp_path)


def shape(value, path=""):
    """The path and type of all that is not null. The items of a list share one path."""
    found = set() if value is None else {(path, type(value).__name__)}
    if isinstance(value, dict):
        found = found.union(*(shape(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list):
        found = found.union(*(shape(item, f"{path}[]") for item in value))
    return found


def again(name):
    old = json.loads(Path("reports.json").read_text())[name]
    return old["report"], json.loads(run(*old["arguments"], code=old["exit_code"]).stdout)


@pytest.mark.parametrize("name", REPORTS)
def test_reports_keep_their_keys_and_verdicts(name):
    old, new = again(name)
    # A SARIF result names no line of a binary file, since GitHub would then hash the whole file.
    assert {key for key in shape(old) - shape(new) if ".physicalLocation.region" not in key[0]} == set()
    assert old.get("format_version") == new.get("format_version")
    assert [each["status"] for each in old.get("captures", [])] == [each["status"] for each in new.get("captures", [])]


@pytest.mark.parametrize("name", ["check.json", "scrub.json", "refused.json", "accepted.json"])
def test_findings_keep_their_kinds_actions_and_fingerprints(name):
    old, new = ({(f["kind"], f["action"], f.get("fingerprint")) for f in each["captures"][0]["findings"]}
                for each in again(name))
    assert old and old <= new


@pytest.mark.parametrize("command", ["scrub", "check", "list", "compare"])
def test_every_option_stays(tmp_path, command):
    def options(text):
        return set(re.findall(r"^  (-\w, |    )(--[a-z-]+)", text, re.M))

    assert set() < options((tmp_path / f"{command}.help").read_text()) <= options(run(command, "--help=all").stdout)


@pytest.mark.parametrize("buffers", [["--buffers=scan"], ["--buffers", "skip"]])
def test_list_takes_a_mode_for_buffers(buffers):
    assert report("list", "capture", *buffers) == report("list", "capture")


@pytest.mark.parametrize("result", ["result", "result.tar.zst", "result.zip"])
def test_a_result_is_clean_and_a_scrub_leaves_it_alone(tmp_path, result):
    assert any(b"xxx/checked.hip" in data for data in files_of(tmp_path / "result").values())
    assert report("check", result)["status"] == "clean"
    run("compare", "capture", result)
    run("scrub", result, "-o", "again")
    assert files_of(tmp_path / "again") == files_of(tmp_path / "result")


def test_a_policy_with_fingerprints_holds(tmp_path):
    run("scrub", "flagged", "-n", "--deny=checked", code=1)
    assert not run("scrub", "flagged", "-o", "new", "--policy=policy.json").stderr
    for result in "new", "accepted":
        assert not run("check", result, "--policy=policy.json").stderr
        run("compare", "flagged", result, "--policy=policy.json")
    run("scrub", "accepted", "-o", "again", "--policy=policy.json")
    assert files_of(tmp_path / "again") == files_of(tmp_path / "accepted")


def test_an_interrupted_run_in_place_is_finished(tmp_path):
    run("scrub", "capture", "-o", "new")
    folders = sorted((tmp_path / "interrupted").iterdir())
    journals = [(folder / ".hrrscrub-work/journal").exists() for folder in folders]
    assert journals == [False, True, True, True]
    for folder, has_journal in zip(folders, journals):
        run("check", folder, code=1)
        run("scrub", "--in-place", folder)
        assert files_of(folder) == files_of(tmp_path / ("result" if has_journal else "new"))


@since_0_2_0
@pytest.mark.parametrize("name, code", [("withheld", 0), ("killed", 0), ("renamed", 0), ("version-4", 0), ("old-branch", 0),
                                        ("tokens", 1)])
def test_a_result_that_gave_something_up_passes_unless_it_holds_token_ids(name, code):
    options = json.loads(Path("choices.json").read_text())[name]
    run("check", f"{name}.result", *options, code=code)
    run("compare", name, f"{name}.result", *options, code=code)
