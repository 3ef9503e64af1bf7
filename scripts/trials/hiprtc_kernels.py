"""Usage: hiprtc_kernels.py PREFIX FOLDER. Compiles kernels with asserts with PREFIX's hiprtc."""

import ctypes
import itertools
import sys
from pathlib import Path

SOURCE = b"""
#ifndef assert
#define assert(c) ((c) ? (void)0 : __assert_fail(#c, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
#include "bounds"
extern "C" __global__ void to_hex(char *text, const unsigned char *bytes, int count)
{
    const char digits[16] = {'0','1','2','3','4','5','6','7','8','9','a','b','c','d','e','f'};
    assert(count / 2 > 0);
    text[checked(threadIdx.x, count)] = digits[bytes[threadIdx.x] & 15];
    if (count == 7)
        printf("%s:%d: seven\\n", __FILE__, __LINE__);
}
"""
HEADER = b"__device__ inline int checked(int i, int n) { assert(i < n); return i; }"
NAMES = (None, b"kernel", b"to_hex.hip")
TARGETS = ("gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201")


def strings(*items: bytes) -> ctypes.Array:
    return (ctypes.c_char_p * len(items))(*items)


def compiled(hiprtc: ctypes.CDLL, name: bytes | None, options: list[bytes]) -> bytes:
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    if hiprtc.hiprtcCreateProgram(ctypes.byref(program), SOURCE, name, 1, strings(HEADER),
                                  strings(b"bounds")):
        sys.exit("hiprtc cannot make a program")
    failed = hiprtc.hiprtcCompileProgram(program, len(options), strings(*options))
    part = "ProgramLog" if failed else "Code"
    getattr(hiprtc, f"hiprtcGet{part}Size")(program, ctypes.byref(size))
    content = ctypes.create_string_buffer(size.value)
    getattr(hiprtc, f"hiprtcGet{part}")(program, content)
    if failed:
        sys.exit(content.value.decode() or f"hiprtc fails with {failed}")
    return content.raw


def main(prefix: Path, folder: Path) -> None:
    hiprtc = ctypes.CDLL(str(prefix / "lib" / "libhiprtc.so"))
    for (number, name), target, level in itertools.product(enumerate(NAMES), TARGETS, ("-O0", "-O3")):
        code = compiled(hiprtc, name, [f"--offload-arch={target}".encode(), level.encode()])
        (folder / f"{number}-{target}{level}.hsaco").write_bytes(code)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
