"""The shapes that a capture can have on disk, and what is no part of one."""

import json
import os

import pytest
from support.capture import (MARKER, UUID, Process, assert_replayable, files_of, fixture,
                             make_capture)
from support.disk import contents, pack
from support.tool import outcomes, report, run, scrub

SMALL = ["debug.hsaco", "plain.hipfb"]


def assert_no_leak(root):
    assert_replayable(root)
    for name, data in files_of(root).items():
        for secret in (MARKER, UUID, UUID.hex().encode(), b"clang version"):
            assert secret not in data, name


@pytest.fixture
def capture(tmp_path):
    return make_capture(tmp_path / "cap", SMALL)


def test_whole_capture_is_cleaned_and_a_second_scrub_changes_nothing(tmp_path):
    source = make_capture(tmp_path / "cap", processes=3)
    before = files_of(source)
    run("check", source, code=1)
    once = scrub(source)
    assert_no_leak(once)
    assert files_of(source) == before
    assert files_of(scrub(once)) == files_of(once)


@pytest.mark.parametrize("options", [["-j1"], ["-j7"], ["-j4", "--memory-limit=1K"]])
def test_threads_and_memory_do_not_change_the_result(tmp_path, options):
    source = make_capture(tmp_path / "cap", processes=2)
    assert files_of(scrub(source, *options)) == files_of(scrub(source))


def test_one_process_folder_alone(capture, tmp_path):
    run("scrub", capture / "pid-700", "-o", tmp_path / "alone")
    assert files_of(tmp_path / "alone") == files_of(scrub(capture) / "pid-700")


def test_transitional_layout_and_earlier_processes(tmp_path):
    root = tmp_path / "cap"
    for folder in (".", "pid-9", "pid-9.prev-1", "pid-90"):
        process = Process(root / folder)
        process.choose_device()
        process.module(fixture("debug.hsaco"))
        process.finish()
    (root / "pid-90" / "events.bin").unlink()
    result = scrub(root)
    assert_no_leak(result)
    assert len(list(result.rglob("*.hsaco"))) == 4
    assert [p["process"] for p in report("check", result)["processes"]] == [
        ".", "pid-9", "pid-9.prev-1", "pid-90"]


@pytest.mark.parametrize("folder", ["pid-700 (1)", "old/run 2/pid-3", "pid-700/copy", "pid-700/blobs/copy"])
@pytest.mark.parametrize("suffix", ["", ".tar"])
def test_a_folder_with_a_log_is_a_process_whatever_its_name(capture, tmp_path, folder, suffix):
    process = Process(capture / folder)
    process.module(fixture("debug.hsaco"))
    process.finish()
    result = scrub(pack(capture, tmp_path / "in.tar") if suffix else capture)
    files = contents(result)
    assert f"{folder}/events.bin" in files and sum(name.endswith(".hsaco") for name in files) == 2
    assert not any(MARKER in data for data in files.values())
    run("scrub", "--in-place", capture)
    assert files_of(capture) == files


@pytest.mark.parametrize("folder", ["falcon", "falcon/pid-3"])
def test_the_name_of_such_a_folder_is_searched(capture, folder):
    Process(capture / folder).finish()
    assert ("match", "fails") in outcomes(report("check", scrub(capture), "--deny=falcon", code=1))


def test_files_of_one_name_but_different_content_are_judged_apart(tmp_path):
    (tmp_path / "code").write_bytes(fixture("debug.hsaco"))
    clean = scrub(tmp_path / "code").read_bytes()
    for pid, data in (1, clean), (2, fixture("debug.hsaco")), (3, clean):
        process = Process(tmp_path / "cap" / f"pid-{pid}")
        process.module(data, digest=bytes(range(1, 17)))
        process.finish()
    found = report("check", tmp_path / "cap", code=1)["findings"]
    assert {f["process"] for f in found if f["kind"] == "debug-info"} == {"pid-2"}
    assert_no_leak(scrub(tmp_path / "cap"))


LEFTOVERS = ["manifest.json.812.tmp", "pid-700/writer_state.json", "pid-700/active",
             "pid-700/events.bin.repair.tmp", "pid-700/events.bin.repair.0123456789abcdef",
             f"pid-700/code_objects/{'ab' * 16}.hsaco.tmp", f"pid-700/blobs/ab/{'ab' * 16}.blob.Xy12Zq.tmp",
             "pid-700/hrr.sig"]
FOREIGN = ["hrr-replay-private-lab.log", "pid-700/private-lab/notes.txt", "pid-x/manifest.json",
           "pid-700/code_objects/private-lab.hsaco", f"pid-700/blobs/cd/{'ab' * 16}.blob",
           f"pid-700/code_objects/{'AB' * 16}.hsaco", "pid-700/regions/private-lab.hrrr", "NOTICE.txt"]


@pytest.mark.parametrize("name", LEFTOVERS + FOREIGN)
def test_leftovers_and_foreign_files_are_left_out_unless_kept(capture, name):
    kind = "leftover" if name in LEFTOVERS else "foreign-file"
    expected = files_of(clean := scrub(capture))
    (clean / name).parent.mkdir(parents=True, exist_ok=True)
    (clean / name).write_bytes(b"see /srv/private-lab/notes/today\n")
    found = report("check", clean, code=1)
    assert outcomes(found) == {(kind, "found")}
    assert "private-lab" not in json.dumps(found)
    assert files_of(scrub(clean)) == expected
    assert files_of(scrub(clean, "--keep", kind)) == files_of(clean)
    assert report("check", clean, "--keep", kind)["status"] == "passes"
    assert ("match", "fails") in outcomes(report("check", clean, "--keep", kind, "--deny=notes/t", code=1))


def test_regions_and_the_notice_stay(capture):
    (capture / "NOTICE.txt").write_text("Shared for debugging only; see https://example.org/hrr/terms\n")
    (capture / "pid-700/regions").mkdir()
    (capture / "pid-700/regions/torch.hrrr").write_bytes(b"HRRR\1\0\0\0" + bytes(range(32)))
    before, after = files_of(capture), files_of(scrub(capture))
    for name in ("NOTICE.txt", "pid-700/regions/torch.hrrr"):
        assert after[name] == before[name]


def test_links_are_never_followed(capture, tmp_path):
    (tmp_path / "outside").write_bytes(MARKER)
    (capture / "link").symlink_to(tmp_path / "outside")
    assert not os.path.lexists(scrub(capture) / "link")
    assert (scrub(capture, "--keep=foreign-file") / "link").readlink() == tmp_path / "outside"
    os.mkfifo(capture / "pipe")
    assert not os.path.lexists(scrub(capture) / "pipe")
    assert "cannot be kept" in run("scrub", capture, "-o", tmp_path / "o", "--keep=foreign-file", code=2).stderr


@pytest.mark.parametrize("pattern", ["pid-700", "pid-700/blobs", "pid-700/events.bin", "**/*.hsaco", "manifest.json"])
def test_a_link_at_a_name_of_the_format_is_an_error(capture, tmp_path, pattern):
    (path,) = capture.glob(pattern)
    path.rename(tmp_path / "moved")
    path.symlink_to(tmp_path / "moved")
    message = run("scrub", capture, "-o", tmp_path / "out", code=2).stderr
    assert path.name in message and "symbolic link" in message
    assert sorted(os.listdir(tmp_path)) == ["cap", "moved"]


@pytest.mark.parametrize("content, cause", [(b"EHR", "only 3 bytes"), (b"EHRX\x0c\0\0\0", "magic"),
                                            (b"EHRR\2\0\0\0", "no version 2"),
                                            (b"EHRR\x63\0\0\0" + b"\xff" * 64, "framing")])
def test_a_damaged_header_names_the_file_and_the_cause(capture, tmp_path, content, cause):
    (capture / "pid-700/events.bin").write_bytes(content)
    (line,) = run("scrub", capture, "-o", tmp_path / "out", code=2).stderr.splitlines()
    assert "pid-700/events.bin" in line and cause in line
    assert os.listdir(tmp_path) == ["cap"]


def test_what_is_not_a_capture(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    for path in tmp_path, tmp_path / "notes.txt":
        assert "not a capture" in run("check", path, code=2).stderr
    assert "No such file" in run("check", tmp_path / "absent", code=2).stderr


def test_output_must_be_new_and_outside_the_input(capture, tmp_path):
    before = files_of(capture)
    (tmp_path / "taken").mkdir()
    (tmp_path / "alias").symlink_to(capture)
    assert "exists" in run("scrub", capture, "-o", tmp_path / "taken", code=2).stderr
    for inside in capture / "out", tmp_path / "alias/pid-700/out.tar":
        assert "inside the input" in run("scrub", capture, "-o", inside, code=2).stderr
    assert "No such file" in run("scrub", capture, "-o", tmp_path / "a/b", code=2).stderr
    assert files_of(capture) == before


@pytest.mark.parametrize("destination", [["-o", "out"], ["--in-place"], ["--output-dir", "a/b"], []])
def test_a_dry_run_writes_nothing(capture, tmp_path, destination):
    before = files_of(tmp_path)
    run("scrub", "--dry-run", "cap", *destination, cwd=tmp_path)
    assert files_of(tmp_path) == before and os.listdir(tmp_path) == ["cap"]


def test_the_copy_is_private(capture):
    result = scrub(capture)
    assert {path.stat().st_mode & 0o777 for path in [result, *result.rglob("*")]} == {0o600, 0o700}
