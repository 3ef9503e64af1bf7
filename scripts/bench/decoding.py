"""A long log of a job that decodes tokens, with every sort of record that choosing and listing must follow."""

import struct
from pathlib import Path

from support.capture import u32, u64
from support.jobs import BASE, Job, pointer, structure, value

LIVE = 20_000  # allocations
STREAM, EVENT = 0x5100, 0xE100


def block(number: int) -> int:
    return BASE + 0x1000 * (number * 7919 % LIVE)


def step(job: Job, number: int) -> None:
    """20 records."""
    job.free(block(number))
    job.malloc(block(number))
    for launch in range(5):
        job.query()
        job.run(pointer(block(number + launch)), structure(u32(number, launch) + u64(block(number) + 64), 8), value(u32(number)),
                stream=STREAM, name=b"_ZN6falcon9attentionILi128ELi%dEEEvPfNS_6ParamsEi" % launch)
    for _ in range(3):
        job.device(0)
    job.call(109, 36)
    job.query()
    job.memset(block(number), stream=STREAM)
    job.mark(EVENT, STREAM)
    job.call(346, 44, at36=STREAM)


def make_log(root: Path, records: int) -> None:
    """The steps repeat after each allocation has had its turn."""
    job = Job(root / "pid-700")
    job.stream(STREAM)
    job.event(EVENT)
    for number in range(LIVE):
        job.malloc(block(number))
    start = len(job.records)
    for number in range(LIVE):
        step(job, number)
    turn, job.records = job.records[start:], job.records[:start]
    for number in range(start, records):
        record = turn[(number - start) % len(turn)]
        job.records.append(record[:2] + struct.pack("<QQ", number, 5000 + 70 * number) + record[18:])
    job.finish()
