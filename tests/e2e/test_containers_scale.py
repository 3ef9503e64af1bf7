"""Equal files, holes, threads and memory in what is written."""

import os
import random
import shutil
import signal
import subprocess

import pytest
from support.capture import Process, blob_path, write_index
from support.disk import contents, scrubbed, shell, small_capture
from support.tool import BINARY, SANITIZED, run, run_only

MIB = 1 << 20


def name_of(number):
    return bytes([number + 1]) * 16


def ranks(root, count, buffers, names_differ=False):
    made = [Process(root / f"pid-{700 + rank}", 700 + rank) for rank in range(count)]
    for rank, process in enumerate(made):
        for number, data in enumerate(buffers):
            process.upload(data, name_of(number + (rank * len(buffers) if names_differ else 0)))
        process.finish()
    write_index(root, made)
    return root


def with_hole(root, size):
    """The buffer's path. It is `size` long, and all a hole but for one word in the middle."""
    path = ranks(root, 1, [b""]) / "pid-700" / blob_path(name_of(0))
    with open(path, "wb") as file:
        file.truncate(size)
        file.seek(size // 2 + 40)
        file.write(b"pointer!")
    return path


@pytest.mark.parametrize("names_differ", [False, True])
def test_ranks_with_the_same_files_cost_little_more_than_one(tmp_path, names_differ):
    noise = random.Random(1)
    buffers = [noise.randbytes(size) for size in (9 * MIB, 300_000, 300_000, 5000)]
    buffers.append(noise.randbytes(MIB) + bytes(5 * MIB) + noise.randbytes(MIB))
    ranks(tmp_path / "one", 1, buffers)
    ranks(tmp_path / "four", 4, buffers, names_differ)
    shell("hrrscrub scrub one -o one.tar.zst; mkdir x; for j in 1 3; do "
          "hrrscrub scrub four -j$j -o four.tar.zst; mv four.tar.zst $j.zst; done; cmp 1.zst 3.zst; "
          "zstd -dc 1.zst | tar x -C x; hrrscrub compare four 1.zst; diff -r -x '*.json' four x/four",
          tmp_path)
    assert (tmp_path / "1.zst").stat().st_size < 1.02 * (tmp_path / "one.tar.zst").stat().st_size
    assert {line[:1] for line in shell("bsdtar tvf 1.zst", tmp_path).splitlines()} == {b"-", b"d"}


def test_up_to_a_hundred_megabytes_a_file(tmp_path):
    ranks(tmp_path / "cap", 2, [random.Random(2).randbytes(100 * MIB)])
    shell("hrrscrub scrub cap -o out.tar.zst --memory-limit=1G; "
          "tar xOf out.tar.zst --wildcards '*.blob' | cmp - <(cat cap/*/blobs/*/*); rm -r cap", tmp_path)
    assert (tmp_path / "out.tar.zst").stat().st_size < 101 * MIB


def test_twins_in_a_folder_are_files_of_their_own(tmp_path):
    small_capture(tmp_path / "cap", processes=3)
    run("scrub", tmp_path / "cap", "-o", tmp_path / "out")
    run("scrub", "--in-place", tmp_path / "cap")
    for folder in "out", "cap":
        code = list((tmp_path / folder).rglob("*.hsaco"))
        assert len({path.stat().st_ino for path in code}) == 3
        assert len({path.read_bytes() for path in code}) == 1


@pytest.mark.parametrize("source", ["cap", "cap.tar", "cap.tar.zst"])
def test_holes_stay_holes_in_a_folder(tmp_path, source):
    blob = with_hole(tmp_path / "cap", 64 * MIB)
    shell("tar cSf cap.tar cap; tar caf cap.tar.zst cap", tmp_path)
    run_only("scrub", source, "-o", "out", cwd=tmp_path)
    (copy,) = (tmp_path / "out").rglob("*.blob")
    assert copy.stat().st_blocks * 512 < MIB and copy.read_bytes() == blob.read_bytes()


def test_zeros_take_little_room_in_an_archive(tmp_path):
    with_hole(tmp_path / "cap", 256 * MIB + 5)
    shell("hrrscrub scrub cap -o out.tar.zst; tar xOf out.tar.zst --wildcards '*.blob' | cmp - cap/*/blobs/*/*", tmp_path)
    assert (tmp_path / "out.tar.zst").stat().st_size < 12_000


@pytest.mark.parametrize("suffix", ["tar.zst", "tar", "zip"])
def test_an_archive_is_the_same_whether_zeros_are_holes_or_not(tmp_path, suffix):
    with_hole(tmp_path / "cap", 19 * MIB + 5)
    shell("cp -r cap/pid-700 cap/pid-701; cp -r --sparse=never cap full; for in in cap full; do "
          "hrrscrub scrub $in -o - --archive-format=$1 > $in.$1; done; cmp cap.$1 full.$1",
          tmp_path, suffix)
    assert contents(tmp_path / f"cap.{suffix}") == scrubbed(tmp_path / "full")


@pytest.mark.parametrize("suffix", ["tar.zst", "tar.xz", "7z"])
def test_a_signal_ends_the_packing_of_a_huge_hole(tmp_path, suffix):
    with_hole(tmp_path / "cap", 1 << 41)
    process = subprocess.Popen([BINARY, "scrub", "cap", "-o", f"out.{suffix}"], cwd=tmp_path,
                               stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    try:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.terminate()
        assert process.wait(20) == -signal.SIGTERM
    finally:
        process.kill()
    assert os.listdir(tmp_path) == ["cap"]
    shutil.rmtree(tmp_path / "cap")


if not SANITIZED:
    @pytest.mark.parametrize("count", [1, 2], ids=["single", "twins"])
    def test_the_compressor_keeps_to_the_limits(tmp_path, count):
        noise = random.Random(3)
        ranks(tmp_path / "cap", count, [noise.randbytes(size * MIB) for size in (70, 20)])
        shell("(ulimit -v 250000; hrrscrub scrub -j32 cap -o a.tar.zst); zstd -t a.tar.zst; "
              '/usr/bin/time -o peak -f %M "$0" scrub -j32 --memory-limit=100M cap -o b.tar.zst; '
              "rm -r cap ?.tar.zst", tmp_path)
        assert int((tmp_path / "peak").read_text()) < 100 * 1024
