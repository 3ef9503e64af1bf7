"""Captures shaped like a serving job's: many ranks of vLLM, and one very long log."""

import hashlib
import itertools
import random
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from libraries import entries
from support.capture import Process, u32, u64, write_index
from support.formats import HOST, bundle

GPU = "gfx90a:xnack-"
MIB = 1 << 20
HEAP = 0x7F20_4000_0000
STREAM = u64(0x5500_0000)
# Half-precision weights have noise in one byte and a few exponents in the other.
EXPONENTS = bytes(0x3A + value % 4 | value & 0x80 for value in range(256))
WORDS = "the patient asked whether our merger with quarterly revenue should be disclosed before".split()


@dataclass(frozen=True)
class Kernel:
    name: bytes
    image: bytes


def quick_name(data: bytes) -> bytes:
    """A stored file's name need not be its content hash, which Python is slow to compute."""
    return hashlib.blake2b(data, digest_size=16).digest()


def weights(noise: random.Random, size: int) -> bytes:
    data = bytearray(noise.randbytes(size))
    data[1::2] = data[1::2].translate(EXPONENTS)
    return bytes(data)


def small_libraries(code: Path) -> list[list[tuple[str, bytes]]]:
    """The GPU entries of the 32 smallest bundles."""
    paths = sorted(code.iterdir(), key=lambda path: (path.stat().st_size, path.name))[:32]
    return [[(target, data[at:at + size]) for target, at, size in entries(data) if size]
            for data in map(Path.read_bytes, paths)]


def fat_binaries(code: Path) -> Iterator[bytes]:
    """Two thousand distinct ones: each library for every choice of up to three GPUs."""
    for library, count in itertools.product(small_libraries(code), (1, 2, 3)):
        for choice in itertools.combinations(library, count):
            yield bundle((HOST, b""), *((target.encode(), image) for target, image in choice), align=4096)


def launched_kernels(code: Path) -> list[Kernel]:
    images = [image for library in small_libraries(code) for target, image in library if target.endswith(GPU)]
    return [Kernel(name, image) for image in images
            for name in sorted(set(re.findall(rb"\0(_Z\w+)\.kd\0", image)))[:2]][:36]


class Rank(Process):
    def __init__(self, root: Path, pid: int, kernels: list[Kernel]) -> None:
        super().__init__(root / f"pid-{pid}", pid, hasher=quick_name)
        self.noise, self.heap_end = random.Random(pid), HEAP
        self.kernels = [(self.code_object(kernel.image), kernel.name) for kernel in kernels]

    def allocate_next(self, size: int) -> int:
        address, self.heap_end = self.heap_end, self.heap_end + size + -size % (2 * MIB)
        self.record(215, 52, {36: u64(address), 44: u64(size)})
        return address

    def transfer(self, address: int, data: bytes, to_device: bool = True) -> None:
        self.record(259, 80, {36 if to_device else 44: u64(address), 52: u64(len(data)),
                              60: u32(1 if to_device else 2), 64: self.blob(data)})

    def run_kernel(self, snapshot: bytes = b"") -> None:
        digest, name = self.noise.choice(self.kernels)
        pointers = [u64(self.noise.randrange(HEAP, self.heap_end, 256)) for _ in range(3)]
        body = STREAM + struct.pack("<H", len(name)) + name + digest + u32(304, 1, 1, 256, 1, 1, 0)
        body += struct.pack("<HH", 4, bool(snapshot)) + struct.pack("<BHI", 0, 4, self.noise.randrange(8192))
        body += b"".join(struct.pack("<BH", 1, 8) + pointer for pointer in pointers)
        if snapshot:
            body += struct.pack("<QQQ", HEAP - MIB, 0, len(snapshot)) + self.blob(snapshot) + b"\0"
        self.record(308, 40 + len(body), {32: body})

    def record_graph(self) -> None:
        self.record(333, 48, {36: STREAM})
        for _ in range(20):
            self.run_kernel()
        self.record(338, 52, {36: STREAM})
        for digest, name in self.kernels[:4]:
            self.graph_node(digest, name)

    def answer_request(self, workspace: int) -> None:
        self.transfer(workspace, " ".join(self.noise.choices(WORDS, k=300)).encode())
        self.transfer(workspace, b"".join(u64(self.noise.randrange(HEAP, HEAP + MIB, 256)) for _ in range(64)))
        self.run_kernel(snapshot=weights(self.noise, 65536))
        for _ in range(100):
            self.run_kernel()
        self.record(166, 52)
        self.transfer(workspace, weights(self.noise, 16384), to_device=False)

    def close(self) -> None:
        manifest = self.finish() / "manifest.json"
        manifest.write_text(manifest.read_text().replace("gfx942", GPU))


def make_vllm(root: Path, code: Path) -> None:
    kernels, libraries = launched_kernels(code), list(fat_binaries(code))
    ranks = [Rank(root, pid, kernels) for pid in range(700, 708)]
    for rank in ranks:
        for library in libraries:
            rank.fat_binary(library)
        for size in [32 * MIB] * 3 + [2 * MIB] * 24:
            rank.transfer(rank.allocate_next(size), weights(rank.noise, size))
        workspace = rank.allocate_next(MIB)
        rank.record_graph()
        for _ in range(40):
            rank.answer_request(workspace)
        rank.close()
    write_index(root, ranks)


def make_long_log(root: Path, code: Path) -> None:
    rank = Rank(root, 700, launched_kernels(code))
    rank.allocate_next(1 << 30)
    for _ in range(2_000_000):
        rank.run_kernel()
    rank.close()


def make_replicas(root: Path, code: Path, count: int) -> None:
    """Ranks that all have the same code and the same weights."""
    noise = random.Random(0)
    tensors = [weights(noise, size) for size in [95 * MIB] + [2 * MIB] * 16]
    ranks = [Rank(root, pid, []) for pid in range(700, 700 + count)]
    for rank in ranks:
        for path in sorted(code.iterdir()):
            rank.fat_binary(path.read_bytes())
        for tensor in tensors:
            rank.transfer(rank.allocate_next(len(tensor)), tensor)
        rank.close()
    write_index(root, ranks)
