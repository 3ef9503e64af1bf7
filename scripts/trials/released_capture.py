"""A capture in the form that a ROCm release writes, with today's libraries in it.

It has as many of each call as the run of vLLM that HRR's authors recorded."""

import itertools
import random
import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from serving import HEAP, MIB, quick_name, weights
from support import loader
from support.capture import Process, u32, u64, write_index
from support.formats import sections_of

GPU = "gfx942:sramecc+:xnack-"
RECORDS, FAT_BINARIES, MODULES, CODE_OBJECTS = 158_361, 3720, 6, 33
STREAM, EVENTS, HOST_HEAP = 0x5500_0000, 0x5600_0000, 0x7E00_4000_0000
ALLOCATION_SIZE, VOCABULARY = 64 * MIB, 150_000
UPLOAD, DOWNLOAD = 1, 2


def kernels_in(image: bytes) -> list[dict[bytes, Any]]:
    return loader.metadata_kernels(sections_of(image)[".note"].data) or []


def images_with_kernels(paths: list[Path]) -> Iterator[bytes]:
    for path in paths:
        yield from itertools.islice(filter(kernels_in, loader.images(path.read_bytes(), (GPU,))), 1)


def in_turns(code: Path, pattern: str) -> list[Path]:
    """One file of each library, then the second of each, and so on."""
    shuffled = (random.Random(0).sample(files := sorted(library.glob(pattern)), len(files)) for library in sorted(code.iterdir()))
    return [path for turn in itertools.zip_longest(*shuffled) for path in turn if path]


class Recording(Process):
    def __init__(self, root: Path, version: int) -> None:
        super().__init__(root / "pid-700", version=version, hasher=quick_name)
        self.gpus, self.noise = [GPU], random.Random(version)
        self.kernels: list[list[tuple[bytes, dict[bytes, Any]]]] = []  # for each code object

    def pointer(self) -> bytes:
        return u64(self.noise.randrange(HEAP, HEAP + 107 * ALLOCATION_SIZE - 4 * MIB, 256))

    def event(self) -> bytes:
        return u64(EVENTS + 64 * self.noise.randrange(50))

    def load_code(self, code: Path) -> None:
        libraries = in_turns(code, "*.hipfb")
        stored = [(self.blob(path.read_bytes()), path.stat().st_size) for path in libraries]
        for digest, size in itertools.islice(itertools.cycle(stored), FAT_BINARIES):
            self.record(self.fat_id, 64, {40: digest, 56: u64(size)})
        modules = itertools.islice(images_with_kernels(in_turns(code, "*gfx942*.hsaco")), MODULES)
        launched = itertools.islice(images_with_kernels(libraries), CODE_OBJECTS - MODULES)
        for store, images in (self.module, modules), (self.code_object, launched):
            for image in images:
                digest = store(image)
                self.kernels.append([(digest, kernel) for kernel in kernels_in(image)])

    def run_kernel(self) -> None:
        digest, kernel = self.noise.choice(self.noise.choice(self.kernels))
        block = kernel.get(b".reqd_workgroup_size") or (kernel[b".max_flat_workgroup_size"], 1, 1)
        arguments = [struct.pack("<BH", 1, 8) + self.pointer() if argument[b".value_kind"] == b"global_buffer" else
                     struct.pack("<BH", 0, argument[b".size"]) + bytes([self.noise.randrange(8)]) * argument[b".size"]
                     for argument in kernel.get(b".args", ()) if not argument[b".value_kind"].startswith(b"hidden")]
        body = struct.pack("<QH", STREAM, len(kernel[b".name"])) + kernel[b".name"] + digest + u32(304, 1, 1, *block, 0)
        body += struct.pack("<HH", len(arguments), 0) + b"".join(arguments)
        self.record(308, 32 + len(body), {32: body})

    def transfer(self, call: int) -> None:
        kind, data = self.noise.choice([
            lambda: (UPLOAD, weights(self.noise, MIB)),
            lambda: (UPLOAD, u32(*self.noise.choices(range(VOCABULARY), k=512))),
            lambda: (UPLOAD, b"".join(self.pointer() for _ in range(64))),
            lambda: (DOWNLOAD, weights(self.noise, 4096))])()
        self.record(call, 88, {36 if kind == UPLOAD else 44: self.pointer(), 52: u64(len(data)), 60: u32(kind),
                               64: u64(STREAM), 72: self.blob(data)})

    def work(self) -> None:
        calls: list[tuple[int, Callable[[], object]]] = [
            (66_010, partial(self.record, 102, 44)),  # hipGetDevice
            (9741, partial(self.record, 41, 52)),  # hipDeviceGetAttribute
            (4167, partial(self.record, 105, 48)),  # hipGetDeviceProperties
            (3957, partial(self.record, 344, 52, {36: u64(STREAM)})),  # hipStreamIsCapturing, for the other queries
            (37_574, partial(self.set_device, 0)),
            (10_001, partial(self.record, self.fat_id - 1, 76)),  # __hipPushCallConfiguration
            (10_001, partial(self.record, self.fat_id - 2, 68)),  # __hipPopCallConfiguration
            (1681, partial(self.record, 109, 36)),  # hipGetLastError, for the other calls that replay ignores
            (10_281, self.run_kernel),
            (509, partial(self.transfer, 287)),  # hipMemcpyWithStream
            (267, partial(self.transfer, 268)),  # hipMemcpyAsync
            (1, partial(self.record, 288, 56, {36: u64(HEAP), 48: u64(MIB)})),  # hipMemset
            (99, lambda: self.record(81, 52, {36: self.event(), 44: u64(STREAM)})),  # hipEventRecord
            (74, partial(self.record, 346, 44, {36: u64(STREAM)})),  # hipStreamSynchronize
            (24, lambda: self.record(348, 56, {36: u64(STREAM), 44: self.event()}))]  # hipStreamWaitEvent
        order = [record for count, record in calls for _ in range(count)]
        self.noise.shuffle(order)
        for record in order:
            self.thread = self.pid + self.noise.randrange(2)
            record()

    def run(self, code: Path) -> None:
        self.load_code(code)
        self.record(336, 52, {36: u64(STREAM)})  # hipStreamCreateWithPriority
        for number in range(107):
            self.allocate(HEAP + number * ALLOCATION_SIZE, ALLOCATION_SIZE)
        for number in range(29):
            self.allocate(HOST_HEAP + number * MIB, MIB, call=197)  # hipHostMalloc
        for number in range(50):
            self.record(77, 48, {36: u64(EVENTS + 64 * number)})  # hipEventCreateWithFlags
        self.work()
        for number in range(48):
            self.record(78, 44, {36: u64(EVENTS + 64 * number)})  # hipEventDestroy
        for number in range(11):
            self.record(90, 44, {36: u64(HEAP + number * ALLOCATION_SIZE)})  # hipFree
        for _ in range(2):
            self.record(316, 44)  # hipModuleUnload


def make_capture(root: Path, code: Path, version: int) -> None:
    recording = Recording(root, version)
    recording.run(code)
    assert (len(recording.records), len(recording.kernels)) == (RECORDS, CODE_OBJECTS)
    recording.finish()
    write_index(root, [recording])
