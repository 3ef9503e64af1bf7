"""Times hrrscrub against each baseline, in turns and on the same cores, and checks its output.

usage: [ROUNDS=N] run.py BINARY FOLDER [ROW]...
"""

import math
import os
import statistics
import subprocess
import sys
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

import corpus  # first: it puts the tests' helpers on the path
from rows import CORES, GROWTH_ROWS, ROWS, Row

ROUNDS = int(os.environ.get("ROUNDS") or 5)


@dataclass(frozen=True)
class Turn:
    seconds: float
    peak_mib: float
    size: int  # of `out`, if that is a file


def shell(command: str, *wrapper: str) -> None:
    subprocess.run([*wrapper, "bash", "-o", "pipefail", "-c", command], stdout=subprocess.DEVNULL, check=True)


def seconds_of(command: str) -> float:
    start = time.perf_counter()
    shell(command)
    return time.perf_counter() - start


def take_turn(command: str) -> Turn:
    """GNU time gives the peak, since a child of this process would start with this process's own."""
    shell("rm -rf out* && sync")
    start = time.perf_counter()
    shell(command, "/usr/bin/time", "-q", "-f", "%M", "-o", "peak")
    seconds, out = time.perf_counter() - start, Path("out")
    return Turn(seconds, int(Path("peak").read_text()) / 1024, out.stat().st_size if out.is_file() else 0)


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def goal(ratio: float, most: float) -> str:
    return "" if math.isinf(most) else f"{most:.3g}" + ("" if ratio <= most else ", **missed**")


def print_row(row: Row, pairs: list[tuple[Turn, Turn]]) -> None:
    peak = f"{max(ours.peak_mib for _, ours in pairs):.0f} MiB"
    if row.most_time:
        baseline, mine = (statistics.median(turn.seconds for turn in turns) for turns in zip(*pairs))
        ratios = [ours.seconds / theirs.seconds for theirs, ours in pairs]
        print_cells(row.name, f"{mine:.2f} s", f"{baseline:.2f} s", f"{mine / baseline:.2f}",
                    f"{min(ratios):.2f}–{max(ratios):.2f}", goal(mine / baseline, row.most_time), peak)
    if row.most_mib:
        ours = pairs[-1][1]
        print_cells(row.name, f"{ours.seconds:.2f} s", "", "", "", goal(ours.peak_mib, row.most_mib) + " (MiB)", peak)
    if row.most_size:
        theirs, ours = pairs[-1]
        print_cells(f"{row.name}, size", f"{ours.size / 1e6:.1f} MB", f"{theirs.size / 1e6:.1f} MB",
                    f"{ours.size / theirs.size:.3g}", "", goal(ours.size / theirs.size, row.most_size), peak)


def measure(row: Row) -> None:
    shell(f"rm -rf prepared; find {row.inputs} -type f -exec cat {{}} +")  # warms the page cache
    shell(row.setup)
    pairs = [(take_turn(row.baseline), take_turn(row.ours)) for _ in range(ROUNDS if row.most_time else 1)]
    shell(row.verify)
    if row.oracle:
        row.oracle()
    print_row(row, pairs)
    shell(row.parts_setup + "\nsync")
    for name, command in row.parts.items():
        print_cells(f"{row.name}, {name}", "", f"{statistics.median(seconds_of(command) for _ in range(ROUNDS)):.2f} s", *[""] * 4)
    if row.sizes:
        size, most = row.sizes()
        print_cells(f"{row.name}, size", f"{size / 1e3:.0f} kB", f"{most / 1e3:.0f} kB", f"{size / most:.2f}", "", goal(size / most, 1), "")


def main() -> int:
    binary, folder, names = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:]
    known = [row.name for row in ROWS + GROWTH_ROWS]
    if unknown := sorted(set(names) - set(known)):
        sys.exit(f"no such row: {' '.join(unknown)}\nthe rows are: {' '.join(known)}")
    rows = [row for row in ROWS + GROWTH_ROWS if row.name in names] if names else ROWS
    for row in rows:
        for name in row.inputs.split():
            corpus.prepare(folder, name)
    os.environ["H"] = str(binary)
    os.chdir(folder)
    print(f"{CORES} cores, medians of {ROUNDS} turns each, warm page cache\n")
    print_cells("Row", "Ours", "Baseline", "Ratio", "Range", "Goal", "Peak memory")
    print_cells("---", *["--:"] * 6)
    failures = 0
    for row in rows:
        try:
            measure(row)
        except (subprocess.CalledProcessError, AssertionError):
            traceback.print_exc()
            print_cells(row.name, "**failed**", *[""] * 5)
            failures += 1
    shell("rm -rf out* prepared peak")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
