"""What the owner gives up is no finding: no acceptance covers it, and reports list it apart."""

import contextlib
import fcntl
import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from support.capture import FIXTURES, Process, files_of, fixture
from support.tool import BINARY, outcomes, report, run, scrub

RENAME = "--rename=.", "--map=map.json"
ACCEPTING = ["--accept=code-in-buffer,name", "--accept=code-in-buffer,match", "--keep=code-in-buffer,match,name"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def with_code_as_data(folder, code, launched):
    process = Process(folder / "cap")
    process.fat_binary(fixture(code))
    process.upload(fixture(code))
    if launched:
        process.launch(name=launched)
    return process.finish()


def with_debug_info(folder):
    process = Process(folder / "cap")
    process.launch(process.module(fixture("debug.hsaco")), b"debug_kernel")
    process.upload(b"the weights")
    process.download(b"the answer")
    return process.finish()


def waits_to_write(pid, path):
    """Whether the process has the file open for writing. Linux shows that in the mode of the link."""
    with contextlib.suppress(FileNotFoundError):
        return any(fd.readlink() == path and fd.lstat().st_mode & 0o200 for fd in Path(f"/proc/{pid}/fd").iterdir())


def advice(*arguments):
    return re.findall(r"to go on: (.*)", run(*arguments, code=1).stdout)


@pytest.mark.parametrize("accepting", ACCEPTING)
def test_no_policy_accepts_a_kernel_that_replay_would_not_find(tmp_path, accepting):
    capture = with_code_as_data(tmp_path, "plain.hipfb", b"plain_kernel")
    assert ("name", "fails") in outcomes(report("scrub", capture, "-o", "out", *RENAME, accepting, code=1))
    assert not any("--" in way for way in advice("scrub", capture, "-n", *RENAME, accepting))
    run("scrub", capture, "-n", *RENAME, "--write-accept=policy.json", "--reason=seen", code=1)
    run("scrub", capture, "-n", *RENAME, "--policy=policy.json", code=1)
    scrub(capture, *RENAME, "--remove=buffer")


def test_a_batch_does_not_mistake_one_captures_lookups_for_anothers(tmp_path):
    captures = [with_code_as_data(tmp_path / str(n), "plain.hipfb", name) for n, name in enumerate([None, b"plain_kernel"])]
    text = run("scrub", "-nj1", *captures, *RENAME, ACCEPTING[0], "--format=json", code=1).stdout
    assert [each["exit_code"] for each in json.loads(text)["captures"]] == [0, 1]


@pytest.mark.parametrize("accepting", ACCEPTING)
def test_a_name_that_nothing_looks_up_may_stay_in_a_buffer(tmp_path, accepting):
    capture = with_code_as_data(tmp_path, "plain.hipfb", None)
    assert ("name", "fails") in outcomes(report("scrub", capture, "-n", *RENAME, code=1))
    run("scrub", capture, "-o", "out", *RENAME, accepting)


def test_a_denied_word_is_found_in_compressed_code_that_keeps_its_names(tmp_path):
    capture = with_code_as_data(tmp_path, "ccob2.hipfb", None)
    found = report("scrub", capture, "-n", *RENAME, ACCEPTING[0], "--deny=_kernel\\.kd", code=1)
    assert ("match", "fails") in outcomes(found)


def test_the_advice_on_a_name_lets_no_denied_word_out(tmp_path):
    capture, options = with_debug_info(tmp_path), [*RENAME, "--keep=debug-info"]
    assert advice("scrub", capture, "-n", *options) == ["--accept name accepts it"]
    run("scrub", capture, "-n", *options, "--accept=name")
    run("scrub", capture, "-n", *options, "--accept=name", "--deny=weights", code=1)


def test_an_acceptance_of_a_match_covers_a_name(tmp_path):
    capture, options = with_debug_info(tmp_path), [*RENAME, "--keep=debug-info"]
    run("scrub", capture, "-o", "first", *options, "--accept=match")
    entries = report("scrub", capture, "-n", *options, code=1)["findings"]
    (fingerprint,) = {f["fingerprint"] for f in entries if f["kind"] == "match"} - {None}
    policy = {"accept": [{"kind": "match", "fingerprint": fingerprint, "reason": "seen"}]}
    (tmp_path / "policy.json").write_text(json.dumps(policy))
    assert ("name", "accepted") in outcomes(report("scrub", capture, "-n", *options, "--policy=policy.json"))


@pytest.mark.parametrize("options, kind, action", [
    (RENAME, "match", "masked"), (["--until=1"], "unused", "left-out"), (["--remove=buffer"], "buffer", "removed")])
def test_a_choice_is_listed_apart_and_fails_check_until_it_is_carried_out(tmp_path, options, kind, action):
    clean = scrub(with_debug_info(tmp_path))
    text = run("check", clean, *options, f"--accept={kind}", code=1).stdout
    assert "A scrub gives up:" in text and "Found" not in text
    done = report("scrub", clean, "-o", "out", *options)
    assert {(f["kind"], f["action"]) for f in done["findings"] if f.get("choice")} == {(kind, action)}
    assert (kind, action) in {(row["kind"], row["action"]) for row in done["summary"]}
    run("check", "out", *options)


def test_a_refused_scrub_leaves_the_map_alone(tmp_path):
    capture = with_debug_info(tmp_path)
    run("scrub", capture, "-o", "out", *RENAME, "--deny=weights", code=1)
    assert not (tmp_path / "map.json").exists()
    run("scrub", FIXTURES / "plain.hipfb", "-o", "other", *RENAME)
    before = (tmp_path / "map.json").read_bytes()
    # Only the check of the staged result sees the output's name.
    run("scrub", capture, "-o", "falcon.tar", *RENAME, "--deny=falcon", code=1)
    assert (tmp_path / "map.json").read_bytes() == before


def test_a_run_takes_the_aliases_that_another_gave_meanwhile(tmp_path):
    capture = with_debug_info(tmp_path)
    run("scrub", capture, "-o", "first", "--rename=.", "--map=other.json")
    with open("map.json", "w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        late = subprocess.Popen([BINARY, "scrub", capture, "-o", "late", "--digest", "--show-values", "--report=page.html", *RENAME],
                                stdout=subprocess.DEVNULL)
        while late.poll() is None and not waits_to_write(late.pid, tmp_path / "map.json"):
            time.sleep(0.01)
        os.replace("other.json", "map.json")
    assert late.wait() == 0
    assert files_of(tmp_path / "late") == files_of(tmp_path / "first")
