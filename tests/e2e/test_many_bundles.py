"""Captures with enough compressed bundles to keep several threads busy."""

import random

import pytest

from support import formats as f
from support import tool
from support.capture import (Process, assert_replayable, content_hash, files_of, fixture, hash_name,
                             references_of)
from support.disk import contents, shell

KIB = 1024
# Around the ends of MD5's blocks, and past zstd's window.
SIZES = [*(base + offset for base in (2 * KIB, 32 * KIB, 64 * KIB) for offset in (-9, -8, -1, 0, 1)),
         *[300 * KIB] * 8, 2048 * KIB, 2049 * KIB]


def payload(noise, size, debug_size):
    """A bundle of exactly `size` bytes."""
    debug = (b"private-lab " * debug_size)[:debug_size]
    code = f.elf(f.Section(".text", noise.randbytes(size // 8), flags=f.ALLOC | f.EXECUTABLE),
                 f.Section(".debug_str", debug))
    made = f.bundle((f.GFX942, code))
    assert len(made) <= size
    return made.ljust(size, b"\0")


@pytest.fixture(name="capture", scope="module")
def capture_of_two_ranks(tmp_path_factory):
    noise, root = random.Random(3), tmp_path_factory.mktemp("many") / "capture"
    bundles = [f.ccob(payload(noise, size, noise.choice([12, size // 2])), 1 + number % 3)
               for number, size in enumerate(SIZES)]
    bundles.append(f.ccob(payload(noise, 9000, 4000), method="zlib"))
    for pid in 700, 701:
        process = Process(root / f"pid-{pid}", pid)
        for bundle in bundles:
            process.fat_binary(bundle)
        process.finish()
    return root


@pytest.fixture(name="result", scope="module")
def scrubbed_on_one_thread(capture):
    tool.run("scrub", capture, "-o", capture.with_name("result"), "-j1")
    return capture.with_name("result")


def test_each_bundle_has_its_own_md5_and_name(capture, result):
    sizes = []
    for path, _ in references_of(result / "pid-701"):
        _, _, plain = f.open_ccob(path.read_bytes())
        assert b"private-lab" not in plain
        assert path.stem == hash_name(content_hash(path.read_bytes()))
        sizes.append(len(plain))
    assert sizes == [*SIZES, 9000]
    assert_replayable(result)
    tool.run("compare", capture, result)


@pytest.mark.parametrize("options", ["-j2", "-j3", "-j64", "-j2 --memory-limit=1M"])
@pytest.mark.parametrize("output", ["out", "out.tar"])
def test_the_bytes_do_not_depend_on_threads_or_memory(tmp_path, capture, result, options, output):
    tool.run("scrub", capture, "-o", tmp_path / output, *options.split())
    assert contents(tmp_path / output) == files_of(result)


def test_a_dry_run_reports_the_same_findings(tmp_path, capture):
    dry, real = (tool.report("scrub", capture, "-o", tmp_path / "out", "-j1", *more)["findings"]
                 for more in (["--dry-run"], []))
    assert [finding | {"action": "removed"} for finding in dry] == real != []


@pytest.mark.parametrize("frames", ["one", "sized", "several", "long window"])
def test_a_payload_that_is_unpacked_and_hashed_in_steps(tmp_path, frames):
    """The code lies behind so many zeros that the first guesses at the room are too small."""
    code = f.elf(f.Section(".debug_str", b"private-lab"), f.Section(".rodata", random.Random(1).randbytes(9000), flags=2))
    plain = f.bundle((f.GFX942, code), align=160 << 20)
    stream = {"one": lambda: f.zstd(plain), "sized": lambda: f.zstd(plain, f"--stream-size={len(plain)}"),
              "several": lambda: f.zstd(plain[:99]) + f.skippable(bytes(9)) + f.zstd(plain[99:]),
              "long window": lambda: f.zstd(plain, "--long=31")}[frames]()
    (tmp_path / "in.hipfb").write_bytes(f.ccob(plain, 3, stream=stream))
    tool.run("scrub", tmp_path / "in.hipfb", "-o", tmp_path / "out.hipfb")
    payload = f.open_ccob((tmp_path / "out.hipfb").read_bytes())[2]
    assert len(payload) == len(plain) and b"private-lab" not in payload
    assert random.Random(1).randbytes(9000) in payload


@pytest.mark.parametrize("options", ["", "--rename=. --map=map.json", "--remove=unused"])
def test_the_memory_limit_holds_for_a_large_bundle_behind_a_small_one(tmp_path, options):
    process = Process(tmp_path / "cap")
    for n in range(4):
        small, large = (f.ccob(f.bundle((f.GFX942, fixture("debug.hsaco")), align=size), 3) for size in (4 * KIB + n, 40 << 20))
        process.launch(process.code_object(small.ljust(4 * KIB, b"\0") + large), b"debug_kernel")
    process.finish()
    shell(f'TMPDIR=missing /usr/bin/time -qo peak -f %M "$0" check -j4 --memory-limit=70M cap {options} || test $? = 1', tmp_path)
    assert tool.SANITIZED or int((tmp_path / "peak").read_text()) < 90 * KIB, "two payloads were held at once"
