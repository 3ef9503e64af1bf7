"""A capture whose writer is still running is not read."""

import errno
import fcntl
import os
from pathlib import Path

import pytest
from support.capture import files_of
from support.disk import pack, scrubbed, shell, small_capture, snapshot
from support.faults import run_faulty, sample
from support.tool import run

BOOT = Path("/proc/sys/kernel/random/boot_id").read_text().strip()


@pytest.fixture
def capture(tmp_path):
    return small_capture(tmp_path / "here" / "cap")


def mark(capture, pid):
    start = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[19]
    (capture / "pid-700" / "active").write_text(f"{BOOT} {start}\n")


def unfinish(capture):
    log = capture / "pid-700" / "events.bin"
    log.write_bytes(log.read_bytes()[:-44])
    (capture / "pid-700" / "manifest.json").unlink()
    return log


def assert_refused_as_live(capture):
    before = snapshot(capture.parent)
    for line in ("check cap", "list cap", "scrub cap -o out", "scrub --in-place cap"):
        message = run(*line.split(), cwd=capture.parent, code=2).stderr
        assert "still running" in message and "--assume-stopped" in message
    assert snapshot(capture.parent) == before
    run("scrub", "--in-place", "--assume-stopped", capture)
    return message


def test_a_marker_of_a_running_process(capture):
    mark(capture, os.getpid())
    assert_refused_as_live(capture)


def test_proc_is_read_once_for_many_crashed_processes(tmp_path):
    small_capture(tmp_path / "cap", processes=20)
    for process in tmp_path.glob("cap/pid-*"):
        (process / "manifest.json").unlink()
        (process / "active").write_text(f"{BOOT} 999999999999\n")
    shell('ASAN_OPTIONS=detect_leaks=0 strace -e trace=openat -o trace "$0" scrub cap -o out', tmp_path)
    trace = (tmp_path / "trace").read_text()
    for name in "stat", "fd":
        assert 1 <= trace.count(f'"/proc/{os.getpid()}/{name}"') <= 2


def test_a_marker_of_a_process_that_has_gone(capture):
    expected = scrubbed(capture)
    (capture / "pid-700" / "active").write_text(f"{BOOT} 99999999999999\r\n")
    run("scrub", "--in-place", capture)
    assert files_of(capture) == expected


@pytest.mark.parametrize("line", ["00000000-1111-2222-3333-444444444444 5\n", "\n", "",
                                  "133500000000000000\r\n"])
def test_a_marker_from_elsewhere_stops_only_a_run_in_place(capture, line):
    expected = scrubbed(capture)
    (capture / "pid-700" / "active").write_text(line)
    before = snapshot(capture)
    assert scrubbed(capture) == expected
    assert "another node" in run("scrub", "--in-place", capture, code=2).stderr
    assert snapshot(capture) == before
    run("scrub", "--in-place", "--assume-stopped", capture)
    assert files_of(capture) == expected


def test_a_container_is_a_snapshot(tmp_path, capture):
    mark(capture, os.getpid())
    run("scrub", "--in-place", pack(capture, tmp_path / "in.tar"))


def test_a_writer_without_a_marker_is_known_by_its_descriptor(capture):
    with open(unfinish(capture), "ab"):
        assert f"process {os.getpid()}" in assert_refused_as_live(capture)


def test_a_reader_or_a_writer_of_another_capture_is_no_obstacle(tmp_path, capture):
    with open(unfinish(capture), "rb"), open(tmp_path / "events.bin", "wb"):
        run("scrub", "--in-place", capture)


def test_a_writer_that_holds_a_lock(capture):
    with open(capture / "pid-700" / "events.bin", "rb") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        assert_refused_as_live(capture)


def test_a_failure_to_look_is_not_taken_for_an_absent_writer(capture):
    mark(capture, os.getpid())
    good = run_faulty(capture.parent, ["scrub", "cap", "-o", "out"])
    # The first call of each kind: how many follow depends on the processes that are running.
    first = {place: at for at, place in reversed(list(enumerate(zip(good.calls, good.stacks))))}
    for at in sample([at for (call, _), at in first.items() if call in ("open", "read")]):
        result = run_faulty(capture.parent, ["scrub", "cap", "-o", "out"], FAULT_AT=at,
                            FAULT=errno.EIO)
        assert result.returncode == 2, at
    assert not (capture.parent / "out").exists()
