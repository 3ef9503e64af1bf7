"""Writes region files, in which a program notes when its allocator hands out memory."""

import struct

from support.capture import u32
from support.jobs import BASE

HEADER = b"HRRR" + u32(1)


def batch(*times):
    entries = [struct.pack("<BBHIQQq", 0, 0, 0, 0, BASE + time % 2**20, 64, time) for time in times]
    return struct.pack("<HQQQI2xII", 0xFFFD, 0, 987_654_321, 700, 40 + 32 * len(entries), len(entries), 0) + b"".join(entries)


def with_regions(job, **files):
    (job.folder / "regions").mkdir()
    for name, content in files.items():
        (job.folder / f"regions/{name}.hrrr").write_bytes(content)
    return job.finish()
