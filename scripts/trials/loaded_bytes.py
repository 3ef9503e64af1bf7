"""Shows that what a code file loads differs only in the folders of source paths.

It shares nothing with hrrscrub. It reads program headers alone, and knows a path by a pattern.
"""

import re
import struct
from collections import Counter
from collections.abc import Iterator

BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
PT_LOAD, PF_X = 1, 1
FOLDERS = re.compile(rb"(?:/[\w.+-]+)+(?=/[\w+-]+\.(?:c|cc|cpp|cu|cuh|h|hip|hpp|py)\b)"
                     rb"|(?:/[\w.+-]+)*/comgr-\w+/(?:input|include)(?=/)")


def code_objects(data: bytes) -> Iterator[bytes]:
    """An ELF file itself, or those of a plain bundle."""
    if data.startswith(b"\x7fELF"):
        yield data
        return
    at = len(BUNDLE) + 8
    for _ in range(struct.unpack_from("<Q", data, len(BUNDLE))[0]):
        offset, size, id_length = struct.unpack_from("<3Q", data, at)
        at += 24 + id_length
        if size:
            yield data[offset:offset + size]


def segments(elf: bytes) -> Iterator[tuple[slice, bool]]:
    """Where each loaded segment lies, and whether it is executable."""
    table, count = struct.unpack_from("<Q16xH", elf, 32)
    for number in range(count):
        kind, flags, offset, size = struct.unpack_from("<IIQ16xQ", elf, table + 56 * number)
        if kind == PT_LOAD:
            yield slice(offset, offset + size), bool(flags & PF_X)


def differences(old_file: bytes, new_file: bytes) -> Counter[str]:
    """Counts what was compared. A segment is wrong unless exactly its paths are masked."""
    counts: Counter[str] = Counter()
    for old, new in zip(code_objects(old_file), code_objects(new_file), strict=True):
        counts["code objects"] += 1
        for place, executable in segments(old):
            expected, paths = old[place], 0
            if not executable:
                expected, paths = FOLDERS.subn(lambda path: b"x" * len(path[0]), expected)
            counts["loaded bytes"] += len(expected)
            counts["masked paths"] += paths
            counts["wrong segments"] += new[place] != expected
    return counts
