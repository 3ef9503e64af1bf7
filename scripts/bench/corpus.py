"""The benchmark's captures. Their code is cut from Debian's rocRAND and rocSPARSE libraries."""

import hashlib
import random
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "e2e"))
from support.capture import Process, fixture, make_capture  # noqa: E402

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
# rocSPARSE is a gigabyte, so every third of its bundles will do.
LIBRARIES = {"librocrand1": slice(None), "librocsparse0": slice(1, None, 3)}


def quick_name(data: bytes) -> bytes:
    """A stored file's name need not be its content hash, which Python is slow to compute."""
    return hashlib.blake2b(data, digest_size=16).digest()


def entries(data: bytes, start: int = 0) -> list[tuple[str, int, int]]:
    """The id, offset and size of each entry of the plain bundle at `start`."""
    found, at = [], start + 32
    for _ in range(struct.unpack_from("<Q", data, start + 24)[0]):
        offset, size, length = struct.unpack_from("<3Q", data, at)
        found.append((data[at + 24:at + 24 + length].decode(), offset, size))
        at += 24 + length
    return found


def cut_bundles(package: str, scratch: Path) -> list[bytes]:
    subprocess.run(["apt-get", "-qq", "download", package], cwd=scratch, check=True)
    subprocess.run(["dpkg-deb", "-x", next(scratch.glob(f"{package}_*.deb")), scratch / package], check=True)
    library = max((scratch / package).rglob("*.so.*"), key=lambda path: path.lstat().st_size)
    subprocess.run(["llvm-objcopy-19", "-O", "binary", "-j", ".hip_fatbin", library, scratch / "fatbin"], check=True)
    data, spans, at = (scratch / "fatbin").read_bytes(), [], 0
    while (at := data.find(MAGIC, at)) >= 0:
        spans.append((at, at + max(offset + size for _, offset, size in entries(data, at))))
        at = spans[-1][1]
    return [data[start:end] for start, end in spans[LIBRARIES[package]]]


def compress(bundle: bytes, llvm: int, scratch: Path, output: Path) -> None:
    """Those libraries are older than compressed bundles, so the real bundlers pack them."""
    command = [f"clang-offload-bundler-{llvm}", "--type=o", "--compress", "--bundle-align=4096", f"--output={output}"]
    targets = []
    for number, (target, offset, size) in enumerate(entries(bundle)):
        (scratch / str(number)).write_bytes(bundle[offset:offset + size])
        command.append(f"--input={scratch / str(number)}")
        targets.append("host-x86_64-unknown-linux-gnu" if target.startswith("host") else target)
    subprocess.run([*command, f"--targets={','.join(targets)}"], check=True)


def fetch_code(folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as name:
        bundles = [bundle for package in LIBRARIES for bundle in cut_bundles(package, Path(name))]
        for number, bundle in enumerate(bundles):
            (folder / f"plain-{number:02}.hipfb").write_bytes(bundle)
            compress(bundle, (19, 22)[number % 2], Path(name), folder / f"ccob-{number:02}.hipfb")


def make_busy(root: Path, launches: int, files: int) -> None:
    """Many launches, and many small files of which every fourth is code."""
    process, noise = Process(root / "pid-700", hasher=quick_name), random.Random(files)
    kernel = process.module(fixture("debug.hsaco"))
    for number in range(files):
        if number % 4:
            process.upload(noise.randbytes(2048))
        else:
            process.fat_binary(fixture("plain.hipfb").replace(b"plain_kernel", b"kernel%06d" % number))
    for _ in range(launches):
        process.launch(kernel, arguments=(noise.randbytes(8), noise.randbytes(24)))
    process.finish()


def prepare(folder: Path) -> None:
    """Makes everything once; later runs reuse it."""
    if (folder / "ready").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "code").mkdir(parents=True)
    fetch_code(folder / "code")
    for name, form, processes in ("plain", "plain", 1), ("ccob", "ccob", 1), ("ccob8", "ccob", 8):
        make_capture(folder / name, sorted((folder / "code").glob(f"{form}-*")), processes=processes, hasher=quick_name)
    make_capture(folder / "buffers", ["debug.hsaco"], buffers=4000, buffer_size=(2 << 30) // 4000, hasher=quick_name)
    make_busy(folder / "busy1", 160_000, 4000)
    make_busy(folder / "busy10", 1_600_000, 40_000)
    (folder / "frames").mkdir()
    for path in (folder / "code").glob("ccob-*"):
        data = path.read_bytes()
        (folder / "frames" / f"{path.stem}.zst").write_bytes(data[{2: 24, 3: 32}[data[4]]:])
    (folder / "ready").touch()
