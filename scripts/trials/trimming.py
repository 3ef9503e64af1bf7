"""Usage: trimming.py HRRSCRUB CORPUS SCRATCH [FOLDER]

Launches a few kernels of every image in today's libraries, or of every code file below FOLDER, and
scrubs that with --remove unused. `make trial-trimming` runs this, and docs/unused.md says what each
result must pass.
"""

import collections
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from corpus import prepare
from machine import observe
from serving import quick_name
from support import loader
from support.capture import Process
from support.formats import sections_of
from support.replay import replay
from support.same_replay import assert_same_replay
from support.trimming import UNUSED, bytes_at, symbols_of

LAUNCHES_EACH, BATCH_BYTES, FILES_EACH = 3, 300 << 20, 24
# By the lowest byte of an image's flags. The runtime is older than the other GPUs.
KNOWN_TO_RUNTIME = {0x2C: "gfx900", 0x2F: "gfx906", 0x30: "gfx908", 0x3F: "gfx90a", 0x4C: "gfx942", 0x33: "gfx1010",
                    0x35: "gfx1012", 0x36: "gfx1030", 0x41: "gfx1100", 0x46: "gfx1101", 0x47: "gfx1102", 0x4A: "gfx1151",
                    0x48: "gfx1200", 0x4E: "gfx1201"}
ADDRESS = re.compile(rb"s_get_?pc_\w+ s\[(\d+):.*// (\w+):.*\n(?:.*\n){0,8}?\ts_add\w*_u(?:32|64) s\[?\1\b.*, (?:lit64\()?(0x\w+|-?\d+)\)? +//")
BRANCH = re.compile(rb"\ts_(?:c?branch|call)\w* .*// (\w+): \w{4}(\w{4})\b")
Counts = collections.Counter[str]


def kernels_in(image: bytes) -> list[dict[bytes, Any]]:
    notes = sections_of(image).get(".note")
    return notes and loader.metadata_kernels(notes.data) or []


def gpu_for(image: bytes) -> str:
    """Empty if the runtime cannot load it. A feature's two bits are 3 where the code needs it on."""
    features = "".join(f":{name}+" for name, shift in (("sramecc", 2), ("xnack", 0)) if image[49] >> shift & 3 == 3)
    return KNOWN_TO_RUNTIME[image[48]] + features if image[48] in KNOWN_TO_RUNTIME else ""


def batches(paths: list[Path]) -> Iterator[tuple[str, list[bytes]]]:
    waiting: dict[str, list[bytes]] = {}
    for path in paths:
        for image in loader.images(path.read_bytes(), ()):
            waiting.setdefault(gpu := gpu_for(image), []).append(image)
            if sum(map(len, waiting[gpu])) > BATCH_BYTES:
                yield gpu, waiting.pop(gpu)
    yield from waiting.items()


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def assert_whole(old: bytes, new: bytes, scratch: Path) -> None:
    """All that LLVM's disassembler sees the remaining code refer to is still there."""
    (scratch / "image").write_bytes(new)
    listing = subprocess.run(["llvm-objdump-22", "-d", scratch / "image"], capture_output=True, check=True).stdout
    targets = {int(at, 16) + 4 + signed(int(distance, 0), 32) for _, at, distance in ADDRESS.findall(listing)}
    targets |= {int(at, 16) + 4 + 4 * signed(int(words, 16), 16) for at, words in BRANCH.findall(listing)}
    text, was, now = sections_of(old)[".text"], sections_of(old)[".text"].data, sections_of(new)[".text"].data
    start = text.address
    for target in targets:
        if 0 <= target - start < len(was):
            assert now[target - start:target - start + 4] == was[target - start:target - start + 4], hex(target)
        else:
            assert bytes_at(new, target, 1) == bytes_at(old, target, 1) or bytes_at(new, target, 1) == b"x", hex(target)


def record(folder: Path, images: list[bytes]) -> list[tuple[bytes, bytes, set[bytes]]]:
    """Each distinct image, with its hash and the kernels that are launched."""
    process, recorded = Process(folder, hasher=quick_name), []
    process.gpus = []
    for image in dict.fromkeys(images):
        digest, kernels = process.module(image), kernels_in(image)
        launched = random.Random(digest).sample(kernels, min(LAUNCHES_EACH, len(kernels)))
        for kernel in launched:
            process.launch(digest, kernel[b".name"], arguments=(), block=kernel.get(b".reqd_workgroup_size", (1, 1, 1)))
        recorded.append((image, digest, {kernel[b".name"] for kernel in launched}))
    process.finish()
    return recorded


def try_batch(hrrscrub: Path, gpu: str, images: list[bytes], folder: Path) -> Counts:
    recorded = record(folder / "in", images)
    for command in ["scrub", "in", "-o", "out", "--report=report.json"], ["check", "out"], ["compare", "in", "out"]:
        run = subprocess.run([hrrscrub, *command, UNUSED, "--accept=other-path,source-path,unknown-section", "-j1"], cwd=folder,
                             capture_output=True, text=True, check=False)
        assert not run.returncode, run.stdout + run.stderr
    before, after = replay(folder / "in"), replay(folder / "out")
    assert_same_replay(before, after, UNUSED)
    unused = json.loads((folder / "report.json").read_text())["captures"][0]["given_up"]["unused"]
    counts = Counts({f"images in doubt: {doubt['why']}": doubt["count"] for doubt in unused["kept_in_doubt"]})
    counts.update({f"bytes in doubt: {doubt['why']}": doubt["bytes"] for doubt in unused["kept_in_doubt"]})
    counts.update({"images": len(recorded), "launches": len(after.launches), "kernels left out": unused["kernels"]["count"]})
    results = {was.code.read_bytes(): now.code for was, now in zip(before.launches, after.launches)}
    for image, _, launched in recorded:
        if launched:
            result = results[image].read_bytes()
            counts["other kernels that stay"] += len({kernel[b".name"] for kernel in kernels_in(result)} - launched)
            assert_whole(image, result, folder)
    if gpu and after.launches:
        descriptors = {path: symbols_of(path.read_bytes()) for path in results.values()}
        assert [dispatch.descriptor for dispatch in observe(after, gpu).dispatches] == \
            [descriptors[launch.code][f"{launch.kernel.name.decode()}.kd"].address for launch in after.launches]
        counts["launches through the runtime"] = len(after.launches)
    return counts


def try_files(hrrscrub: Path, scratch: Path, paths: list[Path]) -> Counts:
    counts = Counts()
    for gpu, images in batches(paths):
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            try:
                counts += try_batch(hrrscrub, gpu, images, Path(folder))
            except AssertionError as failure:
                print(f"{paths[0]} or a file after it, {gpu}: {str(failure)[:1500]}", flush=True)
                counts["failures"] += 1
    return counts


def main(hrrscrub: Path, corpus: Path, scratch: Path, folder: Path | None = None) -> int:
    scratch.mkdir(parents=True, exist_ok=True)
    failures = 0
    for library in [folder] if folder else sorted(prepare(corpus, "current").iterdir()):
        paths = sorted(path for path in library.rglob("*") if path.suffix in (".hsaco", ".hipfb", ".co"))
        with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            groups = [paths[at:at + FILES_EACH] for at in range(0, len(paths), FILES_EACH)]
            counts = sum(pool.map(partial(try_files, hrrscrub, scratch), groups), Counts())
        print(library.name, *(f"  {count:,} {what}" for what, count in sorted(counts.items())), sep="\n", flush=True)
        failures += counts["failures"]
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
