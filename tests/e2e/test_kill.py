"""Stops a run before each of the calls that change a file."""

import collections
import os
import re
import shutil
import signal
import subprocess

import pytest
from support.capture import Process, assert_replayable, files_of, fixture, records_of
from support.disk import (merging_capture, pack, reducible, restore, scrubbed, sign, small_capture, snapshot,
                          without_work, write_key)
from support.faults import CHANGES, FAULTY, run_faulty, sample, tally
from support.tool import BINARY, run

IN_PLACE = ["scrub", "--in-place", "in"]


@pytest.fixture
def here(tmp_path):
    (tmp_path / "here").mkdir()
    return tmp_path / "here"


def stops(here, arguments, name, number=signal.SIGKILL, stride=1, **settings):
    """Leaves the folder in each interrupted state in turn, and yields the undisturbed result."""
    before = snapshot(here)
    good = run_faulty(here, arguments, **settings)
    assert good.returncode == 0, good.stderr
    after = snapshot(here)
    points = sample([at for at, call in enumerate(good.calls) if call in CHANGES], stride)
    for at in points:
        restore(here, before)
        result = run_faulty(here, arguments, FAULT_AT=at, FAULT=f"signal {number:d}", **settings)
        assert result.returncode == -number, (at, result.stderr)
        yield after
    tally("kill points" if number == signal.SIGKILL else "signals", len(points), name)


def merging(here):
    capture = merging_capture(here / "in", processes=2)
    (capture / "pid-701" / "events.bin.repair.tmp").write_bytes(b"private-lab")
    return []


def signed(here):
    sign(merging_capture(here / "in") / "pid-700")
    return []


def signed_again(here):
    return signed(here) + ["--sign-key", write_key(here / "key")]


def flat_with_foreign_files(here):
    (small_capture(here / "made") / "pid-700").rename(here / "in")
    (here / "in" / "logs" / "old").mkdir(parents=True)
    (here / "in" / "logs" / "old" / "replay.log").write_text("private-lab")
    return ["--remove", "foreign-file"]


@pytest.mark.parametrize("prepare", [merging, signed, signed_again, flat_with_foreign_files])
def test_a_killed_run_in_place_replays_and_can_be_finished(here, prepare):
    options = prepare(here)
    expected = scrubbed(here / "in", *options)
    for after in stops(here, IN_PLACE + options, f"in place, {prepare.__name__}",
                       stride=1 if prepare is merging else 3):
        assert_replayable(here / "in")
        finished = snapshot(here) == after
        assert run_faulty(here, ["check", "in"]).returncode == (0 if finished else 1)
        assert run_faulty(here, ["scrub", "in", "-o", "copy", *options]).returncode == 0
        assert files_of(here / "copy") == expected
        shutil.rmtree(here / "copy")
        assert run_faulty(here, IN_PLACE + options).returncode == 0
        assert snapshot(here) == after
    assert files_of(here / "in") == expected


def kill_with_journal(here, renames_done):
    """The first rename is that of the journal itself."""
    before = snapshot(here)
    calls = run_faulty(here, IN_PLACE).calls
    restore(here, before)
    renames = [at for at, call in enumerate(calls) if call == "renameat"]
    run_faulty(here, IN_PLACE, FAULT_AT=renames[1 + renames_done], FAULT="signal 9")
    return here / "in" / ".hrrscrub-work" / "journal"


def test_the_run_that_recovers_can_be_killed_too(here):
    merging_capture(here / "in")
    kill_with_journal(here, 1)
    for after in stops(here, IN_PLACE, "recovery"):
        assert_replayable(here / "in")
        assert run_faulty(here, IN_PLACE).returncode == 0
        assert snapshot(here) == after


def test_a_journal_is_dropped_whole_if_the_writer_has_resumed(here):
    merging_capture(here / "in")
    kill_with_journal(here, 0)
    resumed = Process(here / "in" / "pid-700")
    resumed.launch(resumed.module(fixture("cmdline.hsaco")))
    log = here / "in" / "pid-700" / "events.bin"
    log.write_bytes(log.read_bytes()[:-44] + b"".join(resumed.records) + log.read_bytes()[-44:])
    count = len(records_of(log.parent))
    for _ in stops(here, IN_PLACE, "recovery, the journal is out of date"):
        run("scrub", "--in-place", here / "in")
        assert_replayable(here / "in")
        assert len(records_of(log.parent)) == count


def test_a_journal_whose_files_are_lost_deletes_nothing(here):
    expected = scrubbed(merging_capture(here / "in"))
    journal = kill_with_journal(here, 0)
    for path in journal.parent.glob("[0-9]*"):
        path.rmdir() if path.is_dir() else path.unlink()
    assert scrubbed(here / "in") == expected
    run("scrub", "--in-place", here / "in")
    assert files_of(here / "in") == expected


def test_an_interrupted_capture_can_be_packed_and_scrubbed_elsewhere(here):
    expected = scrubbed(merging_capture(here / "in"))
    kill_with_journal(here, 2)
    assert scrubbed(pack(here / "in", here / "in.tar")) == expected


@pytest.mark.parametrize("steps", [b"D\0\0../precious\0\0", b"D\0\0/precious\0\0",
                                   b"A\0../../precious\0moved\0\0", b"X\0\0manifest.json\0\0",
                                   b"D\0\0manifest.json"])
def test_an_unsound_journal_is_not_followed(here, steps):
    expected = scrubbed(small_capture(here / "in"))
    (here / "precious").write_text("stays")
    (here / "in" / ".hrrscrub-work").mkdir()
    (here / "in" / ".hrrscrub-work" / "journal").write_bytes(b"hrrscrub journal 1\n" + steps)
    run("scrub", "--in-place", here / "in")
    assert files_of(here / "in") == expected
    assert (here / "precious").read_text() == "stays"


@pytest.mark.parametrize("lacks", ["", "tmpfile", "hardlink"])
def test_a_killed_container_is_the_old_or_the_new_one(here, tmp_path, lacks):
    pack(small_capture(tmp_path / "made"), here / "in.tar.gz")
    before, arguments = snapshot(here), ["scrub", "--in-place", "in.tar.gz"]
    for after in stops(here, arguments, f"container in place, lacking {lacks or 'nothing'}",
                       FAULT_LACKS=lacks):
        assert without_work(snapshot(here)) in (before, after)
        assert run_faulty(here, arguments, FAULT_LACKS=lacks).returncode == 0
        # Without O_TMPFILE a spool has a name between two calls, while it is still empty.
        assert {name: value for name, value in snapshot(here).items()
                if value[1] != b"" or "-spool" not in name} == after


def test_a_killed_copy_to_a_container_leaves_nothing(here, tmp_path):
    pack(small_capture(tmp_path / "made"), here / "in.zip")
    before = snapshot(here)
    for after in stops(here, ["scrub", "in.zip", "-o", "out.tar.zst"], "copy to a container"):
        assert snapshot(here) in (before, after)


def test_a_killed_copy_to_a_folder_is_cleared_by_the_rerun(here):
    merging_capture(here / "in")
    (here / "out").mkdir()
    arguments, before = ["scrub", "in", "--output-dir", "out"], snapshot(here)
    for after in stops(here, arguments, "copy to a folder"):
        assert without_work(snapshot(here)) in (before, after)
        assert run_faulty(here, arguments).returncode == 0
        assert snapshot(here) == after


def test_a_killed_reduction_loses_nothing_and_the_rerun_gives_the_same_result(here):
    reducible(here)
    arguments, before = ["reduce", "in", "-o", "out", "--test", "./fault"], snapshot(here)
    for after in stops(here, arguments, "reduce", stride=7):
        now = without_work(snapshot(here))
        assert now in (before, after)
        if now == before:
            assert run_faulty(here, arguments).returncode == 0
            assert snapshot(here) == after


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_stopped_translation_has_written_only_whole_translated_lines(here, tmp_path, number):
    run("scrub", small_capture(tmp_path / "in"), "-o", tmp_path / "out", "--rename=.", "--map", here / "map")
    (here / "stdin").write_text("".join(f"{n}: debug_kernel in /home/private-lab/run.py\n" for n in range(12_000)))
    arguments, before = ["translate", "--outgoing", "--map", "map"], snapshot(here)
    good = run_faulty(here, arguments)
    assert good.stdout.count(b"\n") == 12_000 and not re.search(b"debug_kernel|private-lab", good.stdout)
    for at, call in enumerate(good.calls):
        result = run_faulty(here, arguments, FAULT_AT=at, FAULT=f"signal {number:d}")
        assert result.returncode == -number, (at, call)
        assert good.stdout.startswith(result.stdout) and result.stdout[-1:] in (b"", b"\n")
        assert snapshot(here) == before
    tally("kill points" if number == signal.SIGKILL else "signals", len(good.calls), "translate")


@pytest.mark.parametrize("number, line", [(signal.SIGINT, "--in-place in"),
                                          (signal.SIGTERM, "--in-place in"),
                                          (signal.SIGTERM, "in -o out"),
                                          (signal.SIGHUP, "--in-place in.tgz")])
def test_a_signal_leaves_all_or_nothing(here, number, line):
    pack(merging_capture(here / "in"), here / "in.tgz")
    before = snapshot(here)
    handler = signal.signal(number, signal.SIG_DFL)  # one that is ignored would be inherited
    try:
        for after in stops(here, ["scrub", *line.split()], f"{number.name}, {line}", number, 2):
            assert snapshot(here) in (before, after)
    finally:
        signal.signal(number, handler)


@pytest.mark.parametrize("line", ["check -", "scrub - -o out"])
def test_a_signal_ends_the_wait_for_a_pipe(here, tmp_path, line):
    start = pack(small_capture(tmp_path / "made", buffer_size=900_000), tmp_path / "in.tar")
    with subprocess.Popen([BINARY, *line.split()], cwd=here, stdin=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        process.stdin.write(start.read_bytes()[:800_000])  # more than a pipe holds, so it is reading
        process.stdin.flush()
        process.terminate()
        assert process.wait(timeout=120) == -signal.SIGTERM
    assert not os.listdir(here)


def test_a_signal_ends_a_batch(here):
    for name in "abc":
        small_capture(here / name)
    before, arguments = snapshot(here), ["scrub", "--in-place", "a", "b", "c"]
    at = run_faulty(here, arguments).calls.index("renameat")
    restore(here, before)
    result = run_faulty(here, arguments, FAULT_AT=at, FAULT=f"signal {signal.SIGTERM:d}")
    assert result.returncode == -signal.SIGTERM and "interrupted" in result.stderr
    assert [run("check", here / name, code=None).returncode for name in "abc"] == [0, 1, 1]


def test_the_shim_sees_every_call_that_changes_a_file(here, tmp_path):
    merging_capture(here / "in")
    subprocess.run(["strace", "-o", tmp_path / "trace", "-e", "trace=%file,%desc", FAULTY,
                    *IN_PLACE, "-j1", "-q"], cwd=here, check=True,
                   env=os.environ | {"FAULT_LOG": str(tmp_path / "log"),
                                     "ASAN_OPTIONS": "detect_leaks=0"})
    trace = (tmp_path / "trace").read_text().split(str(tmp_path / "log"))[1]
    trace = trace[:trace.rindex('".hrrscrub-work", AT_REMOVEDIR')]
    reading = re.compile(r"(p?read|p?poll|.*stat|.*access|close|fcntl|flock|getd|getcwd|mmap|writev|lseek|"
                         r"ioctl.*TCGETS|open.*O_RDONLY)")
    same = {"openat": "create", "pwrite64": "pwrite", "renameat2": "renameat"}
    traced = collections.Counter(same.get(line.split("(")[0], line.split("(")[0])
                                 for line in trace.splitlines()[1:] if not reading.match(line))
    assert traced == collections.Counter(call for call in (tmp_path / "log").read_text().split()[::2]
                                         if call in CHANGES - {"fsync"})
