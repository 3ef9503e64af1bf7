"""Proves that a result replays like its original, and holds nothing of the withheld buffers."""

import struct
import subprocess
import tempfile
from pathlib import Path

from support.replay import Run, replay
from support.same_replay import assert_same_replay

BLOCK = 16
PROBE_EVERY = 1 << 16


def withheld_files(original: Run, result: Run) -> set[Path]:
    """All buffers but the pointer tables, which stay as they are."""
    files = set()
    for was, now in zip(original.calls, result.calls):
        files |= {old.path for old, new in zip(was.inputs, now.inputs) if old.crc != new.crc}
        files |= {old.path for old in was.expected}
    return files


def assert_no_trace(files: set[Path], folder: Path) -> None:
    """Looks for each file's hash, as bytes and as a name, and for 24 of its bytes from each 64 KiB."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    contents = [content for path in paths if (content := path.read_bytes()).count(0) < len(content)]
    everything = b"".join([*contents, *(path.name.encode() for path in paths)])
    # Wherever such a run lies, it covers one of these blocks.
    blocks = {everything[at:at + BLOCK] for at in range(0, len(everything), 8)}
    for file in files:
        digest = struct.pack("<QQ", int(file.stem[:16], 16), int(file.stem[16:], 16))
        assert digest not in everything and file.stem.encode() not in everything, f"the hash of {file} is left"
        data = file.read_bytes()
        for probe in range(0, len(data) - 24, PROBE_EVERY):
            assert not any(data[at:at + BLOCK] in blocks for at in range(probe, probe + 8)), f"bytes of {file} are left"


def verify(original: Path, archive: Path) -> None:
    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        subprocess.run(["tar", "--strip-components=1", "-xf", archive, "-C", scratch], check=True)
        for rank in sorted(original.glob("pid-*")):
            before, after = replay(rank), replay(Path(scratch, rank.name))
            assert before.launches, rank
            assert_same_replay(before, after, "--remove=buffer,unused")
            assert (files := withheld_files(before, after)), rank
            assert_no_trace(files, after.folder)
