"""The benchmark's code: bundles cut from Debian's rocRAND and rocSPARSE libraries."""

import struct
import subprocess
import tempfile
from pathlib import Path

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
# rocSPARSE is a gigabyte, so every third of its bundles will do for most rows.
SAMPLES = {"librocrand1": slice(None), "librocsparse0": slice(1, None, 3)}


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
    data, bundles, at = (scratch / "fatbin").read_bytes(), [], 0
    while (at := data.find(MAGIC, at)) >= 0:
        bundles.append(data[at:at + max(offset + size for _, offset, size in entries(data, at))])
        at += len(bundles[-1])
    return bundles


def compress(bundle: bytes, llvm: int, scratch: Path, output: Path) -> None:
    """Those libraries are older than compressed bundles, so the real bundlers pack them."""
    command = [f"clang-offload-bundler-{llvm}", "--type=o", "--compress", "--bundle-align=4096", f"--output={output}"]
    targets = []
    for number, (target, offset, size) in enumerate(entries(bundle)):
        (scratch / str(number)).write_bytes(bundle[offset:offset + size])
        command.append(f"--input={scratch / str(number)}")
        targets.append("host-x86_64-unknown-linux-gnu" if target.startswith("host") else target)
    subprocess.run([*command, f"--targets={','.join(targets)}"], check=True)


def fetch(folder: Path) -> None:
    """Fills all/ with every bundle, plain/ with the sample, and ccob/ with that compressed."""
    for form in "all", "plain", "ccob":
        (folder / form).mkdir()
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for package, sample in SAMPLES.items():
            bundles = cut_bundles(package, Path(scratch))
            for number, bundle in enumerate(bundles):
                name = f"{package[3:-1]}-{number:03}.hipfb"
                (folder / "all" / name).write_bytes(bundle)
                if number in range(len(bundles))[sample]:
                    (folder / "plain" / name).hardlink_to(folder / "all" / name)
                    compress(bundle, (19, 22)[number % 2], Path(scratch), folder / "ccob" / name)
