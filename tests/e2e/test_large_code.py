"""Code files that are larger than the memory limit, and are taken image by image."""

import hashlib
import random
import signal
import subprocess

import pytest

from support import formats as f
from support import tool
from support.capture import Process, files_of, fixture
from support.disk import shell
from support.faults import failing

MIB = 1 << 20
IMAGES = 24
LIMIT = "--memory-limit=96M"


def image(number):
    """4 MiB, of which half does not compress. It spells the magic, so the stream must be cut."""
    noise = random.Random(number).randbytes(2 * MIB)
    return f.elf(f.Section(".text", noise[:9999] + b"CCOB" + noise[9999:], flags=f.ALLOC | f.EXECUTABLE),
                 f.Section(".debug_str", b"private-lab".ljust(2 * MIB, b"\1")))


@pytest.fixture(name="plain", scope="module")
def plain_bundle():
    return f.bundle(*((b"hipv4-amdgcn-amd-amdhsa--gfx%d" % (1000 + n), image(n)) for n in range(IMAGES - 1)),
                    (f.GFX942, fixture("debug.hsaco")))


def peak_mib(folder, command, code=0):
    """Under a sanitizer it means nothing, and is 0."""
    shell(f'unset TMPDIR; /usr/bin/time -qo peak -f %M "$0" {command} {LIMIT} >said && code=0 || code=$?; '
          f"test $code = {code}", folder)
    return 0 if tool.SANITIZED else int((folder / "peak").read_text()) // 1024


@pytest.mark.parametrize("form", ["plain", "zstd", "zlib", "in a slot"])
def test_memory_follows_the_images_and_the_result_is_the_same(tmp_path, plain, form):
    (tmp_path / "in").write_bytes({
        "plain": lambda: plain, "zstd": lambda: f.ccob(plain, 3), "zlib": lambda: f.ccob(plain, 3, "zlib"),
        "in a slot": lambda: f.ccob(plain, 3) + bytes(MIB) + fixture("ccob2.hipfb")}[form]())
    tool.run_only("scrub", "in", "-o", "held", "-j3", "--memory-limit=8G", cwd=tmp_path)
    assert peak_mib(tmp_path, "scrub in -o out -j1") < 96
    result = (tmp_path / "out").read_bytes()
    assert result == (tmp_path / "held").read_bytes()
    if form in ("zstd", "zlib"):
        assert result.count(b"CCOB") == 1
        result = f.open_ccob(result)[2]
        assert len(result) == len(plain)
    assert b"private-lab" not in result
    assert peak_mib(tmp_path, "compare in out") < 96


def repetitive_bundle(mib):
    """Short pieces in random order, as in generated kernels, and a compiler's name to remove."""
    noise = random.Random(mib)
    pieces = [noise.randbytes(24) for _ in range(2000)]
    kernels = [b"".join(noise.choices(pieces, k=4096))[:1 << 16] for _ in range(64)]
    return f.bundle(*((b"hipv4-amdgcn-amd-amdhsa--gfx%d" % (1000 + n), f.elf(
        f.Section(".rodata", b"".join(noise.choices(kernels, k=128)), flags=f.ALLOC),
        f.Section(".comment", b"clang of private-lab\0"))) for n in range(mib // 8)))


def test_a_bundle_of_middle_size_is_packed_as_the_bundler_packs_it(tmp_path):
    """Jobs would make it larger, and so make the scrub pack it again, slowly."""
    plain = repetitive_bundle(48)
    usual = ["-3", "--long=27", "--single-thread", "--no-check", f"--stream-size={len(plain)}"]
    (tmp_path / "in").write_bytes(f.ccob(plain, 3, stream=f.zstd(plain, *usual)))
    tool.run_only("scrub", "in", "-o", "out", "-j3", cwd=tmp_path)
    result = (tmp_path / "out").read_bytes()
    payload = f.open_ccob(result)[2]
    assert b"private-lab" not in payload
    assert len(result) == pytest.approx(len(f.zstd(payload, *usual)), rel=0.01)


def test_a_huge_bundle_has_the_same_bytes_for_any_number_of_threads(tmp_path):
    (tmp_path / "in").write_bytes(f.ccob(repetitive_bundle(264), 3))
    for threads in 1, 3:
        tool.run_only("scrub", "in", "-o", f"out{threads}", f"-j{threads}", cwd=tmp_path)
    result = (tmp_path / "out1").read_bytes()
    assert result == (tmp_path / "out3").read_bytes()
    assert b"private-lab" not in f.open_ccob(result)[2]


def test_other_targets_are_left_out_within_the_limit(tmp_path, plain):
    for pid in 700, 701:
        process = Process(tmp_path / "cap" / f"pid-{pid}", pid, hasher=lambda data: hashlib.md5(data).digest())
        process.choose_device()
        process.launch(process.code_object(f.ccob(plain, 3)), b"debug_kernel")
        process.finish()
    tool.run_only("scrub", "cap", "-o", "held", "--remove=unused", cwd=tmp_path)
    assert peak_mib(tmp_path, "scrub cap -o out --remove=unused") < 96
    assert files_of(tmp_path / "out") == files_of(tmp_path / "held")
    assert sum(map(len, files_of(tmp_path / "out").values())) < MIB
    tool.run("compare", "cap", "out", "--remove=unused", LIMIT, cwd=tmp_path)


@pytest.mark.parametrize(("command", "code"), [("check", 1), ("list", 0)])
def test_a_host_library(tmp_path, plain, command, code):
    library = f.elf(f.Section(".hip_fatbin", plain, flags=f.ALLOC), f.Section(".data", plain, flags=f.ALLOC))
    (tmp_path / "lib.so").write_bytes(f.patched(library, 18, "<H", 62))
    assert peak_mib(tmp_path, f"{command} lib.so", code) < 96
    held = tool.run(command, "lib.so", cwd=tmp_path, code=code).stdout
    assert (tmp_path / "said").read_text() == held
    assert f"{2 * IMAGES} images" in held


@pytest.mark.parametrize("setting", ["export TMPDIR=$PWD/spill", "export TMPDIR=$PWD/missing", "export TMPDIR=/dev/shm",
                                     "ulimit -f 1024"])
def test_any_temporary_folder_gives_the_same_report_and_keeps_nothing(tmp_path, plain, setting):
    (tmp_path / "spill").mkdir()
    (tmp_path / "in").write_bytes(plain)
    said = shell(f"{setting}; hrrscrub check in {LIMIT} || test $? = 1", tmp_path).decode()
    assert said == tool.run("check", "in", cwd=tmp_path, code=1).stdout
    assert not list((tmp_path / "spill").iterdir())


@pytest.mark.parametrize("call", ["fallocate", "fstatfs", "madvise"])
def test_code_that_cannot_spill_is_held(tmp_path, monkeypatch, plain, call):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").write_bytes(plain)
    result = failing(call, "EIO", "check", "in", LIMIT)
    assert f"{call}(" in (tmp_path / "trace").read_text()
    assert (result.returncode, result.stdout.decode()) == (1, tool.run("check", "in", code=1).stdout)


def test_a_disk_that_fails_under_spilled_code_ends_the_run_with_an_error():
    with subprocess.Popen([tool.BINARY, "check", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdin.write(fixture("plain.hipfb").ljust(MIB, b"\0"))  # returns once the program is reading
        run.send_signal(signal.SIGBUS)
        assert run.wait() == 2
        assert b"set TMPDIR" in run.stderr.read()
