"""--in-place, when nothing interrupts it."""

import fcntl
import os
import stat

import pytest
from support.capture import MARKER, assert_replayable, files_of
from support.disk import (NOBODY, contents, merging_capture, pack, restore, run_unprivileged,
                          scrubbed, shell, snapshot)
from support.faults import run_faulty, run_paused
from support.tool import outcomes, report, run


@pytest.fixture
def capture(tmp_path):
    return merging_capture(tmp_path / "here" / "cap", processes=2)


def identities(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns)
            for path in [folder, *folder.rglob("*")]}


def test_it_gives_what_a_copy_gives_and_a_second_run_touches_nothing(capture):
    expected = scrubbed(capture)
    buffers = {path: path.stat().st_ino for path in capture.rglob("*.blob")
               if path.read_bytes().startswith(b"weights")}
    run("scrub", "--in-place", capture)
    assert files_of(capture) == expected
    assert_replayable(capture)
    assert len(buffers) == 2 and all(path.stat().st_ino == inode for path, inode in buffers.items())
    assert all(any(path.iterdir()) for path in capture.rglob("*") if path.is_dir())
    before = identities(capture)
    run("scrub", "--in-place", capture)
    assert identities(capture) == before


def test_modes_and_owners_stay(capture):
    owner = (NOBODY, NOBODY - 1) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path in [capture, *capture.rglob("*")]:
        os.chown(path, *owner)
        path.chmod(0o2750 if path.is_dir() else 0o440)
    run("scrub", "--in-place", capture)
    assert {(path.stat().st_uid, path.stat().st_gid, path.stat().st_mode)
            for path in capture.rglob("*")} == {(*owner, stat.S_IFDIR | 0o2750),
                                                (*owner, stat.S_IFREG | 0o440)}


def test_hard_links_from_elsewhere_keep_the_old_content(tmp_path, capture):
    before = files_of(capture)
    shell("cp -al here/cap backup", tmp_path)
    run("scrub", "--in-place", capture)
    assert files_of(tmp_path / "backup") == before != files_of(capture)


def test_a_foreign_file_is_deleted_only_on_request(capture):
    expected = scrubbed(capture)
    shell("mkdir notes ../elsewhere; echo private-lab | tee notes/a ../elsewhere/b; mkfifo pipe; "
          "ln -s ../elsewhere link", capture)
    before, times = snapshot(capture), identities(capture)
    assert "--remove foreign-file" in run("scrub", "--in-place", capture, code=1).stdout
    assert snapshot(capture) == before and identities(capture) == times
    run("scrub", "--in-place", capture, "--keep=foreign-file")
    assert files_of(capture) == expected | {"notes/a": b"private-lab\n"}
    run("scrub", "--in-place", capture, "--remove=foreign-file")
    assert sorted(os.listdir(capture)) == ["manifest.json", "pid-700", "pid-701"]
    assert (capture.parent / "elsewhere" / "b").exists()


def test_leftovers_go(capture):
    expected, stored = scrubbed(capture), next(capture.rglob("*.hsaco"))
    for path in (f"{stored}.tmp", f"{stored}.Ab3dEf.tmp", "manifest.json.700.tmp",
                 "pid-700/writer_state.json", "pid-700/events.bin.repair.0123456789abcdef"):
        (capture / path).write_bytes(MARKER)
    assert "foreign-file" not in dict(outcomes(report("scrub", "--in-place", capture)))
    assert files_of(capture) == expected


def test_a_dry_run_changes_nothing(capture):
    before = identities(capture)
    run("scrub", "--in-place", "--dry-run", capture)
    assert identities(capture) == before


@pytest.mark.parametrize("suffix", ["tar", "tar.gz", "tar.zst", "tar.xz", "tar.bz2", "zip"])
def test_a_container_is_replaced_whole(tmp_path, capture, suffix):
    source = pack(capture, tmp_path / f"in.{suffix}")
    source.chmod(0o640)
    os.link(source, tmp_path / "backup")
    (tmp_path / "link").symlink_to(source)
    old = source.read_bytes()
    run("scrub", "--in-place", tmp_path / "link")
    assert contents(source) == scrubbed(capture)
    assert stat.S_IMODE(source.stat().st_mode) == 0o640 and (tmp_path / "link").is_symlink()
    assert (tmp_path / "backup").read_bytes() == old
    assert sorted(os.listdir(tmp_path)) == ["backup", "here", source.name, "link"]
    inode = source.stat().st_ino
    run("scrub", "--in-place", source)
    assert source.stat().st_ino == inode


def test_a_container_of_clean_files_still_loses_its_owners(tmp_path, capture):
    run("scrub", "--in-place", capture)
    shell("tar cf in.tar --owner=private-lab:7 -C here cap; hrrscrub scrub --in-place in.tar", tmp_path)
    assert MARKER not in (tmp_path / "in.tar").read_bytes()


def test_a_pipe_has_no_place(tmp_path, capture):
    assert "in place" in run("scrub", "--in-place", "-", code=2).stderr
    assert "pipe" in run("scrub", "--in-place", "/dev/stdin", input="", code=2).stderr


def test_a_lock_keeps_runs_apart(capture):
    here, before = capture.parent, snapshot(capture.parent)
    calls = run_faulty(here, ["scrub", "--in-place", "cap"]).calls
    after = snapshot(here)
    restore(here, before)

    def others():
        for line in ("scrub --in-place cap", "scrub --in-place cap/pid-701", "check cap",
                     "scrub cap -o out"):
            assert "another hrrscrub" in run(*line.split(), cwd=here, code=2).stderr

    assert run_paused(here, ["scrub", "--in-place", "cap"], calls.index("renameat"),
                      others).returncode == 0
    assert snapshot(here) == after


@pytest.mark.parametrize("locked, line", [("cap/pid-701", "--in-place cap"),
                                          ("cap/.hrrscrub-work/lock", "--in-place cap"),
                                          (".out.hrrscrub-tmp/lock", "cap -o out")])
def test_a_lock_that_is_held_elsewhere(capture, locked, line):
    path = capture.parent / locked
    path.parent.mkdir(exist_ok=True)
    path.touch()
    before, held = snapshot(capture.parent), os.open(path, os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    assert "another hrrscrub" in run("scrub", *line.split(), cwd=capture.parent, code=2).stderr
    os.close(held)
    assert snapshot(capture.parent) == before


def test_a_work_folder_that_is_a_link_is_not_used(capture):
    (capture.parent / ".out.hrrscrub-tmp").symlink_to("cap")
    before = snapshot(capture.parent)
    assert "hrrscrub-tmp" in run("scrub", capture, "-o", capture.parent / "out", code=2).stderr
    assert snapshot(capture.parent) == before


if os.geteuid() == 0:  # nobody else can make another user's files
    def test_a_work_folder_of_another_user_is_not_used(capture):
        (capture.parent / ".out.hrrscrub-tmp").mkdir()
        os.chown(capture.parent / ".out.hrrscrub-tmp", NOBODY, NOBODY)
        assert "another user" in run("scrub", capture, "-o", capture.parent / "out", code=2).stderr

    def test_a_file_whose_owner_cannot_be_kept_stops_the_run(capture):
        os.chown(capture / "pid-701" / "events.bin", NOBODY, NOBODY)
        before = snapshot(capture)
        assert "mode and owner" in run_unprivileged("scrub", "--in-place", capture, code=2).stderr
        assert snapshot(capture) == before


@pytest.mark.parametrize("folder", [".", "pid-701", "pid-701/blobs", "pid-701/code_objects"])
def test_a_read_only_folder_stops_the_run_before_it_changes_anything(capture, folder):
    (capture / folder).chmod(0o500)
    before = snapshot(capture)
    assert "Permission denied" in run_unprivileged("scrub", "--in-place", capture, code=2).stderr
    assert snapshot(capture) == before
