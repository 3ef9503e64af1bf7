"""Syncs, poor file systems, tight limits, and inputs that change during the run."""

import os
import random
import re
import resource
import subprocess

import pytest
from support.capture import files_of, make_capture
from support.disk import (contents, merging_capture, pack, restore, run_unprivileged, scrubbed, shell,
                          small_capture, snapshot)
from support.faults import run_faulty, run_paused, sample
from support.tool import BINARY, run


@pytest.fixture
def here(tmp_path):
    merging_capture(tmp_path / "here" / "in")
    return tmp_path / "here"


def trace(here, *arguments, options=()):
    """(call, paths) for each call that succeeded and that writes, syncs, names or removes."""
    log = here.parent / "trace"
    subprocess.run(["strace", "-y", "-s0", "-o", log, *options, "-e",
                    "trace=/write|sync|rename|link|copy_file|truncate|chmod|mkdir|fstatfs", BINARY, "scrub",
                    "-q", "-j1", *arguments], cwd=here, check=True,
                   env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"})
    return [(line.split("(")[0],
             [os.path.join(folder, name).rstrip("/") for folder, name in
              re.findall(r'<([^>]*)>(?:, "([^"]+)")?', line)])
            for line in log.read_text().splitlines() if re.search(r"\) += \d", line)]


def unsynced_before(calls, end, below):
    """The files and folders below a path that have changed since they were last synced."""
    dirty = set()
    for call, paths in calls[:end]:
        if call == "syncfs":
            dirty.clear()
        elif call == "fsync":
            dirty.discard(paths[0])
        elif call.startswith("rename"):
            dirty |= {os.path.dirname(paths[1]), *([paths[1]] if paths[0] in dirty else [])}
            dirty.discard(paths[0])
        elif call in ("mkdirat", "unlinkat"):
            dirty.discard(paths[0])
            dirty.add(os.path.dirname(paths[0]))
        elif call not in ("sync_file_range", "readlink", "fstatfs") and paths:
            dirty.add(paths[-1])
    return {path for path in dirty if path.startswith(str(below))}


def naming(calls, path):
    (at,) = [at for at, (call, paths) in enumerate(calls)
             if call.startswith(("rename", "linkat")) and paths[-1] == str(path)]
    return at


@pytest.mark.parametrize("buffers", [1, 150])
def test_a_folder_is_synced_before_it_gets_its_name(here, buffers):
    small_capture(here / "many", buffers=buffers, buffer_size=20)
    calls = trace(here, "many", "-o", "out")
    at = naming(calls, here / "out")
    first_sync = next(n for n, (call, _) in enumerate(calls) if call in ("fsync", "syncfs"))
    assert len(unsynced_before(calls, first_sync, calls[at][1][0])) >= buffers + 5
    assert not unsynced_before(calls, at, calls[at][1][0])
    assert calls[at + 1] == ("fsync", [str(here)])


@pytest.mark.parametrize("line", ["in -o out.tar", "--in-place out.tar"])
def test_a_container_is_synced_before_it_gets_its_name(here, line):
    if "--in-place" in line:
        pack(here / "in", here / "out.tar")
    calls = trace(here, *line.split())
    at = naming(calls, here / "out.tar")
    last, paths = [(n, paths) for n, (call, paths) in enumerate(calls[:at]) if call == "write"][-1]
    assert ("fsync", paths) in calls[last:at]
    assert calls[at + 1] == ("fsync", [str(here)])


def test_in_place_each_stage_is_synced_before_the_next(here):
    calls, root = trace(here, "--in-place", "in"), here / "in"
    process, journal = root / "pid-700", root / ".hrrscrub-work" / "journal"
    stored = [at for at, (call, paths) in enumerate(calls)
              if paths and paths[-1].endswith((".blob", ".hsaco"))]
    added = [at for at in stored if calls[at][0].startswith("rename")]
    deleted = [at for at in stored if calls[at][0] == "unlinkat"]
    assert (len(added), len(deleted)) == (2, 3)
    order = [naming(calls, journal), added[0], added[-1], naming(calls, process / "events.bin"),
             naming(calls, process / "manifest.json"), deleted[0], deleted[-1],
             calls.index(("unlinkat", [str(journal)]))]
    assert order == sorted(order)
    assert not unsynced_before(calls, order[0], journal.parent)
    for at in (order[1], order[3], order[4], order[5], order[7]):
        assert not unsynced_before(calls, at, root) - {str(root)}, calls[at]
    assert ("fsync", [str(root)]) in calls[order[0]:order[1]]
    assert not unsynced_before(calls, len(calls), root)


@pytest.mark.parametrize("lacks", ["renameat2", "reflink,copy_file_range", "hardlink", "tmpfile",
                                   "flock", "renameat2,reflink,copy_file_range,hardlink,tmpfile"])
def test_file_systems_that_lack_a_feature(here, lacks):
    small_capture(here / "big", buffer_size=300_000)
    pack(here / "big", here / "big.tgz")
    expected = scrubbed(here / "big")
    for line in ("big -o a", "big.tgz -o b.tar", "--in-place big.tgz", "--in-place big"):
        assert run_faulty(here, ["scrub", *line.split()], FAULT_LACKS=lacks).returncode == 0
        assert contents(here / line.split()[-1]) == expected
    assert sorted(os.listdir(here)) == ["a", "b.tar", "big", "big.tgz", "in"]


@pytest.mark.parametrize("magic", ["46557365", "30764c79"], ids=["fuse", "overlayfs"])
def test_syncfs_is_not_trusted_on_some_file_systems(here, magic):
    small_capture(here / "many", buffers=150, buffer_size=20)
    pose = f"inject=fstatfs:poke_exit=@arg2={magic}00000000"
    for line in "many -o out", "--in-place many":
        calls = trace(here, *line.split(), options=["-e", pose])
        assert "syncfs" not in dict(calls)
        assert not unsynced_before(calls, len(calls), here / line.split()[-1])


def test_the_syncs_in_place_do_not_grow_with_the_processes(here):
    small_capture(here / "many", processes=140, buffer_size=20)
    calls = trace(here, "--in-place", "many")
    assert sum(call in ("fsync", "syncfs") for call, _ in calls) < 20
    logs = [at for at, (call, paths) in enumerate(calls)
            if call.startswith("rename") and paths[-1].endswith("events.bin")]
    deleted = next(at for at, (call, _) in enumerate(calls) if call == "unlinkat")
    assert len(logs) == 140 and logs[-1] < deleted
    for at in logs[0], deleted:
        assert not unsynced_before(calls, at, here / "many")


def test_a_kernel_whose_syncfs_hides_errors(here):
    small_capture(here / "many", buffers=150, buffer_size=20)
    result = run_faulty(here, ["scrub", "many", "-o", "out"], FAULT_LACKS="syncfs-errors")
    assert result.returncode == 0 and result.calls.count("fsync") > 150


@pytest.mark.parametrize("lacks", ["", "renameat2,tmpfile"])
@pytest.mark.parametrize("output", ["out", "out.tar"])
def test_an_output_that_appears_meanwhile_is_not_replaced(here, output, lacks):
    before, arguments = snapshot(here), ["scrub", "in", "-o", output]
    at = run_faulty(here, arguments, FAULT_LACKS=lacks).calls.index("fsync")
    restore(here, before)
    result = run_paused(here, arguments, at, lambda: (here / output).write_text("theirs"),
                        FAULT_LACKS=lacks)
    assert result.returncode == 2 and "exists" in result.stderr
    assert (here / output).read_text() == "theirs" and sorted(os.listdir(here)) == ["in", output]


@pytest.mark.parametrize("line, pattern", [("in -o out", "in/*/events.bin"),
                                           ("in -o out", "in/*/blobs/*/*"),
                                           ("in -o out.tar", "in/*/code_objects/*"),
                                           ("in.tar -o out", "in.tar")])
@pytest.mark.parametrize("size", [10, 100_000])
def test_an_input_that_changes_gives_the_old_result_or_none(here, line, pattern, size):
    expected = scrubbed(pack(here / "in", here / "in.tar"))
    before, arguments = snapshot(here), ["scrub", *line.split()]
    calls, codes = run_faulty(here, arguments).calls, []

    def change():
        for path in here.glob(pattern):
            os.truncate(path, size)

    for at in sample([at for at, call in enumerate(calls) if call in ("pread", "copy_file_range")], 2):
        restore(here, before)
        result = run_paused(here, arguments, at, change)
        codes.append(result.returncode)
        if result.returncode:
            assert result.returncode == 2 and "changed while" in result.stderr, (at, result.stderr)
            assert sorted(os.listdir(here)) == ["in", "in.tar"]
        else:
            assert contents(here / arguments[-1]) == expected
    assert 2 in codes


@pytest.mark.parametrize("source, changed", [("in", "in/pid-700/events.bin"), ("in.tar", "in.tar")])
def test_in_place_does_not_overwrite_what_was_appended_meanwhile(here, source, changed):
    pack(here / "in", here / "in.tar")
    before, arguments = snapshot(here), ["scrub", "--in-place", source]
    at = run_faulty(here, arguments).calls.index("fsync")
    restore(here, before)
    result = run_paused(here, arguments, at, lambda: shell(f"printf more >> {changed}", here))
    assert result.returncode == 2 and "changed while" in result.stderr
    assert snapshot(here) == before | {changed: (before[changed][0], before[changed][1] + b"more")}


def test_a_read_only_input_and_an_ordinary_user(here):
    expected = scrubbed(here / "in")
    shell("mkdir -m 0 in/lost+found; chmod -R a-w in", here)
    run_unprivileged("scrub", "in", "-o", "out", cwd=here)
    assert files_of(here / "out") == expected


@pytest.mark.parametrize("pattern", ["pid-700", "pid-700/blobs", "pid-700/events.bin", "*/*/*.hsaco"])
def test_an_unreadable_part_is_an_error(here, pattern):
    next((here / "in").glob(pattern)).chmod(0)
    assert "Permission denied" in run_unprivileged("check", here / "in", code=2).stderr


def limit(which, most):
    return lambda: resource.setrlimit(which, (most, most))


@pytest.mark.parametrize("line", ["wide -o out", "wide -o out.tar", "--in-place wide"])
def test_64_open_files_are_enough(here, line):
    make_capture(here / "wide", ["debug.hsaco"], processes=70, buffers=1, buffer_size=20)
    run("scrub", *line.split(), "-j64", cwd=here, preexec_fn=limit(resource.RLIMIT_NOFILE, 64))
    run("check", here / line.split()[-1])


@pytest.mark.parametrize("output", ["out", "out.tar.gz", "out.zip"])
def test_a_file_size_limit_is_an_error_and_no_signal(here, output):
    small_capture(here / "big", buffer_size=300_000)
    result = run("scrub", "big", "-o", output, cwd=here, code=2,
                 preexec_fn=limit(resource.RLIMIT_FSIZE, 200_000))
    assert "File too large" in result.stderr and sorted(os.listdir(here)) == ["big", "in"]


@pytest.mark.parametrize("redirection", [">&-", ">&- <&- 2>&-", "> /dev/full"])
def test_a_stdout_that_takes_nothing(here, redirection):
    expected = scrubbed(here / "in")
    assert shell(f"hrrscrub scrub in -o - {redirection} || echo $?; "
                 f"hrrscrub scrub --in-place in {redirection} || echo $?", here) == b"2\n2\n"
    assert files_of(here / "in") == expected


def test_a_reader_that_has_gone(here):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([BINARY, "scrub", here / "in", "-o", "-"], stdout=writing,
                            stderr=subprocess.PIPE, text=True, check=False)
    os.close(writing)
    assert result.returncode == 2 and "Broken pipe" in result.stderr


def test_a_failed_write_inside_a_huge_member_does_not_compress_the_rest(here):
    blob = next(path for path in here.rglob("*.blob") if path.read_bytes().startswith(b"weights"))
    blob.write_bytes(random.Random(1).randbytes(1 << 20))
    os.truncate(blob, 1 << 40)
    # Giving up on an archive leaks a little inside libarchive.
    result = run("scrub", "in", "-o", "out.tgz", cwd=here, code=2,
                 preexec_fn=limit(resource.RLIMIT_FSIZE, 200_000),
                 env=os.environ | {"LSAN_OPTIONS": "detect_leaks=0"})
    assert "File too large" in result.stderr and os.listdir(here) == ["in"]


@pytest.mark.parametrize("line", ["in -o out", "in -o out.tar", "--in-place in"])
def test_a_change_that_keeps_the_size_and_the_time_is_not_published(here, line):
    before, arguments = snapshot(here), ["scrub", *line.split(), "--deny=falcon"]
    calls, codes = run_faulty(here, arguments).calls, set()
    change = ("blob=$(ls -Sr in/*/blobs/*/* | head -1); touch -r $blob ../time; sleep 0.02; "
              "printf falcon | dd of=$blob conv=notrunc; touch -r ../time $blob")
    for at in sample([at for at, call in enumerate(calls[:calls.index("fsync") + 1]) if call in ("pread", "fsync")], 3):
        restore(here, before)
        result = run_paused(here, arguments, at, lambda: shell(change, here))
        codes.add(result.returncode)
        assert result.returncode or run("check", here / line.split()[-1], "--deny=falcon")
    assert 2 in codes
