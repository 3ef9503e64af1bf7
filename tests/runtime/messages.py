"""What observer.py is asked to do, and what it saw."""

from pathlib import Path
from typing import NamedTuple


class Launch(NamedTuple):
    kernel: bytes
    module: int | None  # where replay looks first
    geometry: tuple[int, ...]  # the grid, the block, and the size of shared memory
    arguments: tuple[bytes, ...]


class Program(NamedTuple):
    """A name is looked for in every module, in this order."""
    modules: list[Path]
    launches: list[Launch]
    variables: list[bytes]


class Image(NamedTuple):
    elf: bytes  # the entry that the runtime picked
    loaded: bytes  # after relocation, as if it had been loaded at LOAD_ADDRESS


class Dispatch(NamedTuple):
    image: int
    descriptor: int  # its offset in that image
    packet: bytes  # up to the descriptor's address: dimensions, sizes and segment sizes
    arguments: bytes  # as the kernel would read them, with RUNTIME_ADDRESS for each of the runtime's pointers


class Variable(NamedTuple):
    image: int
    offset: int
    size: int


class Observation(NamedTuple):
    """Images are numbered in the order of their first use."""
    images: list[Image]
    dispatches: list[Dispatch]
    variables: list[Variable]


LOAD_ADDRESS, RUNTIME_ADDRESS = 0x10AD << 48, 0xADD2 << 48
