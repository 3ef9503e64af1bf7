"""Usage: folder.py HRRSCRUB SCRATCH FOLDER

Makes one capture of every code object and plain bundle below FOLDER, with a killed worker beside
the process. With default options, scrub, check and compare must pass on it, and its loaded bytes
must differ only in source paths.
"""

import hashlib
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from loaded_bytes import BUNDLE, differences

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "e2e"))
from support.capture import Process, references_of, write_index  # noqa: E402


def name_of(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def code_files(folder: Path) -> list[Path]:
    def is_code(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(BUNDLE)).startswith((BUNDLE, b"\x7fELF"))
    return [path for path in sorted(folder.rglob("*")) if path.is_file() and is_code(path)]


def make_capture(root: Path, files: list[Path]) -> None:
    process = Process(root / "pid-700", hasher=name_of)
    for path in files:
        data = path.read_bytes()
        (process.fat_binary if data.startswith(BUNDLE) else process.module)(data)
    process.finish()
    write_index(root, [process])

    # It died before its first flush: its files are stored, and its log is empty.
    worker = Process(root / "pid-701", pid=701, hasher=name_of)
    worker.blob(files[0].read_bytes())
    (worker.folder / "events.bin").touch()


def main(hrrscrub: Path, scratch: Path, folder: Path) -> None:
    files = code_files(folder)
    if not files:
        sys.exit(f"{folder} holds no code object or plain bundle")
    scratch.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter(files=len(files))
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        old, new = Path(name, "old"), Path(name, "new")
        make_capture(old, files)
        for command in ("scrub", old, "-o", new), ("check", new), ("compare", old, new):
            if subprocess.run([hrrscrub.resolve(), *map(str, command)], check=False).returncode:
                sys.exit(f"{command[0]} fails on {folder}")
        for path, (result, _) in zip(files, references_of(new / "pid-700"), strict=True):
            found = differences(path.read_bytes(), result.read_bytes())
            if found["wrong segments"]:
                print(f"{path}: loaded bytes differ outside source paths, or a path is left")
            counts.update(found)
    print(f"{folder}:", ", ".join(f"{count:,} {what}" for what, count in counts.items()))
    sys.exit(counts["wrong segments"] > 0)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
