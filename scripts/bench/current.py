"""The GPU code of today's ROCm libraries, from Debian's sid and experimental. Nothing is installed."""

import getpass
import mmap
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from libraries import MAGIC, entries

PACKAGES = "libggml0-backend-hip", "librocblas5", "libhipblaslt1", "librocsolver0", "librpp2-hip", "librccl1"
KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"
BUNDLE_START = re.compile(b"CCOB|" + MAGIC)
AMDGPU = 224


def private_apt(scratch: Path) -> list[str]:
    """The command for an apt that knows only those two suites, and keeps its state in `scratch`."""
    mirrors = subprocess.check_output(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"], text=True)
    (scratch / "sources.list").write_text("".join(f"deb [signed-by={KEYS}] {min(mirrors.split())} {suite} main\n"
                                                  for suite in ("sid", "experimental")))
    (scratch / "lists" / "partial").mkdir(parents=True)
    (scratch / "status").touch()
    settings = {"Dir::Etc::SourceList": scratch / "sources.list", "Dir::Etc::SourceParts": "-", "Dir::Cache": scratch,
                "Dir::State::Lists": scratch / "lists", "Dir::State::Status": scratch / "status",
                "APT::Default-Release": "experimental", "APT::Sandbox::User": getpass.getuser()}
    return ["apt-get", "-qq", *(f"--option={name}={value}" for name, value in settings.items())]


def bundles(library: Path) -> Iterator[bytes]:
    section = library.with_suffix(".section")
    subprocess.run(["llvm-objcopy-19", "-O", "binary", "-j", ".hip_fatbin", library, section], check=True)
    if not section.stat().st_size:
        return
    with section.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        end = 0
        while found := BUNDLE_START.search(data, end):
            start = found.start()
            if found[0] == MAGIC:
                end = start + max(offset + size for _, offset, size in entries(data[start:start + 65536]))
            else:
                end = start + struct.unpack_from({2: "<8xI", 3: "<8xQ"}[data[start + 4]], data, start)[0]
            yield data[start:end]
    section.unlink()


def take_code(path: Path, folder: Path) -> None:
    with path.open("rb") as file:
        head = file.read(len(MAGIC))
    if head.startswith(b"\x7fELF") and head[18] != AMDGPU:
        for number, bundle in enumerate(bundles(path)):
            (folder / f"{path.name.partition('.')[0]}-{number:03}.hipfb").write_bytes(bundle)
    elif head.startswith(b"\x7fELF") or BUNDLE_START.match(head):
        path.rename(folder / f"{path.name.removesuffix('.hsaco')}.hsaco")


def files_of(packages: Sequence[str], folder: Path) -> Iterator[tuple[str, Path]]:
    """Each file of each package. They lie in a scratch folder in `folder`, which goes at the end."""
    with tempfile.TemporaryDirectory(dir=folder.resolve()) as name:
        scratch = Path(name)
        apt = private_apt(scratch)
        subprocess.run([*apt, "update"], check=True)
        for package in packages:
            subprocess.run([*apt, "download", package], cwd=scratch, check=True)
            subprocess.run(["dpkg-deb", "-x", next(scratch.glob(f"{package}_*.deb")), scratch / package], check=True)
            for path in sorted((scratch / package).rglob("*")):
                if path.is_file() and not path.is_symlink():
                    yield package, path


def fetch(folder: Path) -> None:
    """Each package gets a folder: a .hipfb for each fat binary, and a .hsaco for each file that the
    library loads as a module."""
    for package, path in files_of(PACKAGES, folder):
        (folder / package).mkdir(exist_ok=True)
        take_code(path, folder / package)


def fetch_host_library(folder: Path) -> None:
    for _, path in files_of(["libggml0-backend-hip"], folder):
        if path.name.startswith("libggml-hip.so"):
            path.rename(folder / "libggml-hip.so")
