"""--digest against sha256sum, and --trusted-key against openssl's signatures."""

import json
import re
import shutil

import pytest
from support.capture import FIXTURES, files_of
from support.disk import PUBLIC_KEY, shell, sign, small_capture, write_key
from support.tool import ROOT, report, run

(RECIPE,) = re.findall(r"^find .*sha256sum$", (ROOT / "docs/listing.md").read_text(), re.MULTILINE)


@pytest.fixture
def capture(tmp_path):
    return small_capture(tmp_path / "cap", processes=2)


def expected(path):
    if path.is_dir():
        return shell(RECIPE, path).split()[0].decode(), sum(map(len, files_of(path).values()))
    return shell('sha256sum "$1"', path.parent, path).split()[0].decode(), path.stat().st_size


def stated(folder, side):
    (result,) = json.loads((folder / "report.json").read_text())["captures"]
    return result["digests"][side]["sha256"], result["digests"][side]["size"]


@pytest.mark.parametrize("prepare, command", [
    ("cp -r cap in", "hrrscrub scrub in -o out"),
    ("cp -r cap in; cp -r cap out", "hrrscrub scrub --in-place out"),
    ("tar cf in cap", "hrrscrub scrub in --archive-format tar.zst -o out"),
    ("tar czf in cap; cp in out", "hrrscrub scrub --in-place out"),
    ("bsdtar --format zip -cf in cap", "hrrscrub scrub in -o out"),
    ("tar cf in cap; truncate -s +3M in", "cat in | hrrscrub scrub - --archive-format zip -o - >out"),
    ("tar cJf in cap", "hrrscrub scrub - -o - <in | cat >out"),
    ('cp "$1" in', "hrrscrub scrub in -o out"),
    ('cp "$1" in', "cat in | hrrscrub scrub - -o - >out"),
])
def test_sha256sum_confirms_what_was_read_and_written(tmp_path, capture, prepare, command):
    command = re.sub(r"scrub (?=in|-)", "scrub --digest --report report.json ", command)
    shell(f"{prepare}; {command}", tmp_path, FIXTURES / "ccob3.hipfb")
    assert stated(tmp_path, "input") == expected(tmp_path / "in")
    assert stated(tmp_path, "output") == expected(tmp_path / "out")
    assert expected(tmp_path / "out")[0] in run("check", "--digest", tmp_path / "out").stdout


def test_a_folders_digest_covers_files_of_any_name(tmp_path, capture):
    (capture / "pid-700.x").mkdir()
    for name in "back\\slash", "line\nbreak", "car\rriage", "pid-700.x/é", "pid-700 a", ".hidden":
        (capture / name).write_text(name)
    (capture / "link").symlink_to("manifest.json")
    run("check", capture, "--digest", "--report", tmp_path / "report.json", code=1)
    assert stated(tmp_path, "input") == expected(capture)


@pytest.fixture
def signed(tmp_path, capture):
    run("scrub", "--in-place", capture)
    for process in capture.glob("pid-*"):
        sign(process)
    return capture


@pytest.fixture
def trusted(tmp_path):
    return "--trusted-key", write_key(tmp_path / "public", PUBLIC_KEY + "\n", mode=0o644)


def test_a_signature_by_openssl_or_by_a_scrub_holds(tmp_path, signed, trusted):
    assert re.search("signature.* verified|verified.* signature", run("check", signed, *trusted).stdout, re.DOTALL | re.IGNORECASE)
    run("scrub", signed, "--sign-key", write_key(tmp_path / "private"), "-o", tmp_path / "out.tar.zst")
    run("check", tmp_path / "out.tar.zst", *trusted)
    trusted[1].write_text(PUBLIC_KEY.upper() + "\r\n", encoding="utf-16")
    run("check", signed / "pid-701", *trusted)


@pytest.mark.parametrize("change, cause", [
    ("rm hrr.sig hrr.manifest", "not signed"),
    ("printf x | dd of=$(ls -Sr blobs/*/* | head -1) conv=notrunc", "changed after"),
    ("sed -i s/Radeon/Radeom/ manifest.json", "changed after"),
    ("mkdir -p blobs/00; echo x >blobs/00/$(printf %032d 1).blob", "added"),
    ("rm manifest.json", "removed"),
    ("ln -s events.bin link", "link"),
    ("sed -i 1d hrr.manifest", "list was changed"),
    ("cp ../pid-700/hrr.sig .", "not by that key"),
    ("truncate -s 63 hrr.sig", "not by that key"),
])
def test_an_altered_process_fails(signed, trusted, change, cause):
    shell(change, signed / "pid-701")
    text = " ".join(run("check", signed, *trusted, "--keep=leftover,foreign-file", code=1).stdout.split())
    assert re.search(f"pid-701[^.]*{cause}", text) and not re.search("pid-700[^.]*signature fails", text)
    assert report("check", signed, *trusted, "--keep=leftover,foreign-file", code=1)["status"] != "clean"


def test_a_failed_signature_is_an_error_in_sarif(signed, trusted):
    shell("truncate -s 63 hrr.sig", signed / "pid-701")
    (sarif,) = json.loads(run("check", signed, *trusted, "--format=sarif", code=1).stdout)["runs"]
    (error,) = [note["message"]["text"] for note in sarif["invocations"][0]["toolExecutionNotifications"]
                if note["level"] == "error"]
    assert error.startswith("pid-701: signature fails")


def test_another_key_an_added_process_and_bad_keys_fail(tmp_path, signed, trusted):
    run("check", signed, "--trusted-key", write_key(tmp_path / "other", "11" * 32), code=1)
    assert "64 hex digits" in run("check", signed, "--trusted-key", write_key(tmp_path / "other", "11"), code=2).stderr
    assert "only a capture" in run("check", FIXTURES / "stripped.hsaco", *trusted, code=2).stderr
    shutil.copytree(signed / "pid-700", signed / "pid-9", ignore=shutil.ignore_patterns("hrr.*"))
    run("check", signed, *trusted, code=1)
