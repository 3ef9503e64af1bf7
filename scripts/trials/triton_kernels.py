"""Usage: triton_kernels.py FOLDER. Compiles Triton kernels with asserts, without a GPU."""

import itertools
import sys
from pathlib import Path

import triton  # type: ignore[import]
import triton.language as tl  # type: ignore[import]
from triton.backends.compiler import GPUTarget  # type: ignore[import]

WAVE_SIZES = {"gfx90a": 64, "gfx942": 64, "gfx950": 64, "gfx1100": 32, "gfx1201": 32}


@triton.jit
def checked_load(source: tl.tensor, places: tl.tensor, count: tl.tensor) -> tl.tensor:
    tl.device_assert(places < count, "index / block is out of range")
    return tl.load(source + places)


@triton.jit
def gather(source: tl.tensor, indexes: tl.tensor, target: tl.tensor, count: tl.tensor,
           BLOCK: tl.constexpr) -> None:
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + places, checked_load(source, tl.load(indexes + places), count))


@triton.jit
def softmax(source: tl.tensor, indexes: tl.tensor, target: tl.tensor, count: tl.tensor,
            BLOCK: tl.constexpr) -> None:
    places = tl.arange(0, BLOCK)
    row = tl.load(source + places, mask=places < count, other=0.0)
    tl.device_assert(row == row, "not a number")
    tl.device_print("row", tl.load(indexes))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(target + places, powers / tl.sum(powers, 0))


def main(folder: Path) -> None:
    signature = {"source": "*fp32", "indexes": "*i32", "target": "*fp32", "count": "i32",
                 "BLOCK": "constexpr"}
    for kernel, arch, block in itertools.product((gather, softmax), WAVE_SIZES, (64, 512)):
        source = triton.compiler.ASTSource(kernel, signature, constexprs={"BLOCK": block})
        compiled = triton.compile(source, target=GPUTarget("hip", arch, WAVE_SIZES[arch]),
                                  options={"debug": True})
        (folder / f"{kernel.__name__}-{arch}-{block}.hsaco").write_bytes(compiled.asm["hsaco"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
