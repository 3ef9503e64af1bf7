"""How often a job reads its input, counted from the bytes that the kernel hands it."""

import os
import random
import re
import subprocess

import pytest
from support import tool
from support.capture import Process, fixture
from support.formats import bundle, ccob

RENAME = ("--rename=.", "--map=map.json")


def bytes_read(folder, *arguments, code):
    done = subprocess.run(["strace", "-s0", "-e", "trace=pread64", "-o", "trace", tool.BINARY, *arguments, "-j1"],
                          cwd=folder, capture_output=True, env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"})
    assert done.returncode == code, done.stderr
    return sum(map(int, re.findall(r"= (\d+)$", (folder / "trace").read_text(), re.M)))


@pytest.mark.parametrize("options, checking, scrubbing", [
    ((), 1, 2), (("--remove=buffer,unused",), 2, 4), (RENAME, 2, 3), (("--remove=buffer,unused", *RENAME), 2, 4)])
def test_a_bundle_is_unpacked_four_times_at_most(tmp_path, options, checking, scrubbing):
    # The second entry is noise that stays, so that the bundle dwarfs all else before and after.
    noise = b"\0" + random.Random(1).randbytes(2**20)
    process = Process(tmp_path / "in" / "pid-700")
    process.fat_binary(ccob(bundle((b"hipv4-amdgcn-amd-amdhsa--gfx942", fixture("debug.hsaco")),
                                   (b"host-x86_64-unknown-linux-gnu", noise))), digest=bytes(range(16)))
    process.launch(name=b"debug_kernel")
    process.finish()
    options = (*options, "--keep=unreadable")
    assert bytes_read(tmp_path, "check", "in", *options, code=1) // len(noise) == checking
    assert bytes_read(tmp_path, "scrub", "in", "-o", "out", *options, code=0) // len(noise) == scrubbing


@pytest.mark.parametrize("options, checking, scrubbing", [((), 2, 5), (RENAME, 3, 6)])
def test_a_log_is_indexed_and_searched_in_one_reading(tmp_path, options, checking, scrubbing):
    process = Process(tmp_path / "in" / "pid-700")
    code = process.module(fixture("debug.hsaco"))
    for _ in range(20000):
        process.launch(code, b"debug_kernel")
    size = (process.finish() / "events.bin").stat().st_size
    assert bytes_read(tmp_path, "check", "in", *options, code=1) // size == checking
    assert bytes_read(tmp_path, "scrub", "in", "-o", "out", *options, code=0) // size == scrubbing
