"""Times hrrscrub against each baseline, in turns and on the same cores, and checks its output.

usage: run.py BINARY FOLDER [ROW]...
"""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import corpus

ROUNDS = int(os.environ.get("ROUNDS", 7))
CORES = len(os.sched_getaffinity(0))
BY_HAND = Path(__file__).resolve().with_name("by-hand")


@dataclass
class Row:
    name: str
    ours: str
    baseline: str
    most: float  # of our time over the baseline's
    original: str | None  # what `out` must be a clean copy of


ROWS = [
    Row("compressed", "$H scrub ccob -o out",
        f"mkdir out && ls -S code/ccob-* | xargs -P {CORES} -n 1 '{BY_HAND}' out", 0.1, "ccob"),
    Row("plain", "$H scrub plain -o out", "cp -r plain out && sync -f out", 1.0, "plain"),
    Row("buffers", "$H scrub buffers -o out", "cp -r buffers out && sync -f out", 1.1, "buffers"),
    Row("8-processes", "$H scrub ccob8 -o out", "$H scrub ccob -o out", 1.5, "ccob8"),
    Row("tar.zst", "$H scrub plain --archive-format tar.zst -o out",
        "tar c plain | zstd -q -3 -T0 > out", 1.0, "plain"),
    Row("check", "$H check ccob; test $? = 1",
        f"ls -S frames/* | xargs -P {CORES} -n 4 zstd -q -t", 1.3, None),
    Row("2-threads", "$H scrub -j2 ccob -o out", "$H scrub -j1 ccob -o out", 1 / 1.8, "ccob"),
    Row("10x", "$H scrub busy10 -o out", "$H scrub busy1 -o out", 11, "busy10"),
]


def shell(command: str) -> None:
    subprocess.run(["bash", "-o", "pipefail", "-c", command], stdout=subprocess.DEVNULL, check=True)


def timed(command: str) -> float:
    shell("rm -rf out && sync")
    start = time.perf_counter()
    shell(command)
    return time.perf_counter() - start


def peak_mib(command: str) -> float:
    """GNU time, since a child of this process would start with this process's own peak."""
    shell(f"rm -rf out; /usr/bin/time -q -f %M -o peak {command}")
    return int(Path("peak").read_text()) / 1024


def code_bytes(capture: str) -> int:
    return sum(path.stat().st_size for path in Path(capture).rglob("*.blob"))


def measure(row: Row) -> None:
    pairs = [(timed(row.baseline), timed(row.ours)) for _ in range(ROUNDS)]
    baseline, ours = (statistics.median(times) for times in zip(*pairs))
    ratios = [mine / theirs for theirs, mine in pairs]
    peak = peak_mib(row.ours)
    if row.original:
        shell(f"$H check out && $H compare {row.original} out")
    print(f"{row.name:12} {ours:7.3f} {baseline:9.3f} {ours / baseline:6.2f} {min(ratios):6.2f}-{max(ratios):<5.2f}"
          f" {row.most:6.2f} {'met' if ours / baseline <= row.most else 'MISSED':7} {peak:5.0f}", flush=True)
    if row.name == "compressed":
        print(f"{'':12} the result is {code_bytes('out') / code_bytes('ccob'):.0%} of the input's size")


def main() -> None:
    os.environ["H"] = str(Path(sys.argv[1]).resolve())
    folder = Path(sys.argv[2]).resolve()
    corpus.prepare(folder)
    os.chdir(folder)
    print(f"{CORES} cores, medians of {ROUNDS} turns each, warm page cache")
    print("row           ours/s baseline/s ratio  range        target         peak/MiB")
    for row in ROWS:
        if row.name in sys.argv[3:] or not sys.argv[3:]:
            measure(row)
    shell("rm -rf out peak")


if __name__ == "__main__":
    main()
