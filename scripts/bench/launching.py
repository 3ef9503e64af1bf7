"""Captures that launch a few kernels of one library, and the measure of what a scrub sends of them."""

import bisect
import itertools
import random
import struct
import subprocess
from pathlib import Path

from serving import quick_name
from support import loader
from support.capture import Process
from support.formats import sections_of
from support.replay import replay

GPU = "gfx90a:sramecc+:xnack-"  # all four libraries have code for it
LAUNCHES, IMAGES = 34, 12
TENSOR_SIZE = 4 << 20
# What may be sent, compressed, for each byte of the launched kernels and for each image.
PER_BYTE, PER_IMAGE = 1.5, 12 * 1024


def kernel_names(image: bytes) -> list[bytes]:
    return [kernel[b".name"] for kernel in loader.metadata_kernels(sections_of(image)[".note"].data) or []]


def make_capture(root: Path, library: Path, version: int = 12, tensors: int = 0) -> None:
    """Every fat binary is registered, and a launch has its image as a code object. A module is stored as it is."""
    process, noise = Process(root / "pid-700", version=version, hasher=quick_name), random.Random(library.name)
    process.gpus = [GPU]
    for path in sorted(library.glob("*.hipfb")):
        process.fat_binary(path.read_bytes())
    for _ in range(tensors):
        process.upload(noise.randbytes(TENSOR_SIZE))
    paths = sorted([*library.glob("*.hipfb"), *library.glob("*gfx90a*.hsaco")])
    noise.shuffle(paths)
    images = ((path, image) for path in paths for image in itertools.islice(loader.images(path.read_bytes(), (GPU,)), 1))
    stored = [(process.module(path.read_bytes()) if path.suffix == ".hsaco" else process.code_object(image), kernel_names(image))
              for path, image in itertools.islice((each for each in images if kernel_names(each[1])), IMAGES)]
    assert len(stored) == IMAGES
    for digest, names in itertools.islice(itertools.cycle(stored), LAUNCHES):
        process.launch(digest, noise.choice(names))
    process.finish()


def instruction_bytes(image: bytes, kernels: set[bytes]) -> int:
    """A kernel of no size goes on to the next. Callees are not counted, which only makes the goal harder."""
    sections = sections_of(image)
    names, text = sections[".dynstr"].data, sections[".text"]
    functions = {names[name:names.index(0, name)]: (address, size)
                 for name, info, address, size in struct.iter_unpack("<IB3xQQ", sections[".dynsym"].data) if info & 15 == 2}
    end = text.address + len(text.data)
    starts = sorted([*(address for address, _ in functions.values()), end])
    return sum(size or starts[bisect.bisect(starts, address)] - address for address, size in map(functions.__getitem__, kernels))


def code_sent(original: Path, result: Path) -> tuple[int, int]:
    """The size of the result's code under zstd, and the most that it may be. No other kernel may be in it."""
    before, after = replay(original / "pid-700"), replay(result / "pid-700")
    launched: dict[tuple[Path, Path], set[bytes]] = {}
    for was, now in zip(before.launches, after.launches):
        launched.setdefault((was.code, now.code), set()).add(was.kernel.name)
    assert sorted(new for _, new in launched) == sorted(after.code_files)
    sent = own = 0
    for (old, new), kernels in launched.items():
        (image,) = loader.images(new.read_bytes(), (GPU,))
        assert set(kernel_names(image)) == kernels, new
        sent += len(subprocess.check_output(["zstd", "-qc", new]))
        own += instruction_bytes(next(loader.images(old.read_bytes(), (GPU,))), kernels)
    return sent, int(PER_BYTE * own) + PER_IMAGE * len(launched)
