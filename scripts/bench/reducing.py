"""Counts the runs that `reduce` takes on jobs with a planted fault, and times the making of its candidates.

usage: reducing.py BINARY FOLDER [faults|growth|candidates]...
"""

import contextlib
import io
import itertools
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import corpus  # noqa: F401  first: it puts the tests' helpers on the path
from run import goal, print_cells
from support import stand_in
from support.planted import FAULTS, plant, replayer

JOB = {"records": 50_000, "launches": 5000, "buffers": 500, "buffer_size": 64 << 10}
LARGE_JOB = {"records": 1_000_000, "launches": 100_000, "buffers": 500, "buffer_size": (4 << 30) // 500 // 8 * 8}
MOST_RUNS, MOST_RECORDS, MOST_BYTES = 150, 20, 16
FLAKY_CHANCE, FLAKY_TRIES = 0.7, 4
DDMIN_GIVES_UP = 2000
STAGES_OF_DATA = "no buffers|fewer buffers|less of|fewer arguments|no timing|no unused code|the result"


class Subset(stand_in.Replay):
    """A replay of some records, in this process."""

    def __init__(self, folder: Path, chosen: list[bytes]) -> None:
        super().__init__(folder, {}, 0)
        self.chosen = chosen

    def records(self) -> list[bytes]:
        return self.chosen

    def outcome(self) -> tuple[object, ...]:
        """What it prints beside the trace, and at which record it stops."""
        with contextlib.redirect_stderr(io.StringIO()) as output:
            try:
                self.run()
            except stand_in.Fault as fault:
                return re.sub(r"(Event |#)\d+", "", fault.args[-1]), self.sequence
            except KeyError:
                return ("a graph has lost its capture",)
        return tuple(re.findall(r".*D2H FAIL.*", output.getvalue()))


def ddmin(folder: Path, is_flaky: bool) -> tuple[int, int]:
    """Zeller and Hildebrandt's algorithm on the records alone, with no subset run twice. Gives runs and records."""
    records, noise = stand_in.Replay(folder, {}, 0).records(), random.Random(1)
    fault, tried, runs = Subset(folder, records).outcome(), set(), 0

    def shows(subset: list[bytes]) -> bool:
        nonlocal runs
        if runs >= DDMIN_GIVES_UP or (key := hash(tuple(subset))) in tried:
            return False
        tried.add(key)
        is_there = Subset(folder, subset).outcome() == fault
        for _ in range(FLAKY_TRIES if is_flaky else 1):
            runs += 1
            if is_there and (not is_flaky or noise.random() < FLAKY_CHANCE):
                return True
        return False

    parts = 2
    while len(records) > 1 and runs < DDMIN_GIVES_UP:
        cuts = list(itertools.pairwise(len(records) * i // parts for i in range(parts + 1)))
        if subset := next(filter(shows, (records[start:end] for start, end in cuts)), None):
            records, parts = subset, 2
        elif rest := next(filter(shows, (records[:start] + records[end:] for start, end in cuts)), None):
            records, parts = rest, max(parts - 1, 2)
        elif parts < len(records):
            parts = min(2 * parts, len(records))
        else:
            break
    return runs, len(records)


def reduce(binary: Path, folder: Path, *options: str) -> tuple[dict[str, Any], str]:
    """Gives the report and the progress, once `compare` has proved the result and the stand-in has failed on it."""
    done = subprocess.run([binary, "reduce", "job.hrr", "-o", "out", "--write-policy=policy.json", "--format=json", *options],
                          cwd=folder, check=True, capture_output=True, text=True)
    subprocess.run([binary, "compare", "-q", "job.hrr", "out", "--policy=policy.json"], cwd=folder, check=True)
    assert subprocess.run(f"{replayer()} out/pid-701", shell=True, cwd=folder, capture_output=True).returncode
    return json.loads(done.stdout)["captures"][0], done.stderr


def fault_row(binary: Path, root: Path, fault: str, version: int) -> list[str]:
    folder, is_flaky = root / f"{fault}-{version}", fault == "flaky"
    planted = plant(folder / "job.hrr", "bad-index" if is_flaky else fault, version=version, seed=version, **JOB)
    options = [f"--tries={FLAKY_TRIES}", "--replayer", replayer(f"--chance={FLAKY_CHANCE}", "--log=log")] if is_flaky else ["--replayer", replayer()]
    report, progress = reduce(binary, folder, *options)
    runs, records, data = report["reduction"]["runs"], report["reduction"]["records"], report["remaining"]["kept_data"]["buffers"]["bytes"]
    their_runs, their_records = ddmin(planted.job.folder, is_flaky)
    missed = [name for name, over in (("runs", runs > MOST_RUNS), ("records", records > MOST_RECORDS), ("bytes", data > MOST_BYTES)) if over]
    shutil.rmtree(folder)
    return [fault, str(version), f"{records:,}", f"{data:,}", f"{runs:,}", f"{runs - len(re.findall(STAGES_OF_DATA, progress)):,}",
            f"{their_runs:,}" + " (gave up)" * (their_runs >= DDMIN_GIVES_UP), f"{their_records:,}", ", ".join(missed)]


def print_heading(*cells: str) -> None:
    print()
    print_cells(*cells)
    print_cells("---", *["--:"] * (len(cells) - 1))


def faults(binary: Path, root: Path) -> None:
    print_heading("Fault", "Version", "Records", "Bytes of buffers", "Runs", "Of those, for records", "ddmin's runs", "Its records", "Missed")
    with ProcessPoolExecutor() as pool:
        for row in [pool.submit(fault_row, binary, root, fault, version) for fault in [*FAULTS, "flaky"] for version in (4, 5, 12)]:
            print_cells(*row.result())


def growth(binary: Path, root: Path) -> None:
    print_heading("Records", "Runs, median of 5 jobs", "Range")
    for records in 500, 5000, 50_000, 500_000:
        runs = []
        for seed in range(5):
            plant(root / "job.hrr", seed=seed, records=records, launches=records // 10, buffers=records // 100, buffer_size=4096)
            runs.append(reduce(binary, root, "--replayer", replayer())[0]["reduction"]["runs"])
            shutil.rmtree(root)
        print_cells(f"{records:,}", str(statistics.median(runs)), f"{min(runs)}–{max(runs)}")


def scrub_seconds(binary: Path, root: Path) -> float:
    subprocess.run("rm -rf out && sync", shell=True, cwd=root, check=True)
    start = time.perf_counter()
    subprocess.run([binary, "scrub", "-q", "job.hrr", "-o", "out"], cwd=root, check=True)
    return time.perf_counter() - start


def candidates(binary: Path, root: Path) -> None:
    """A candidate's time is all that passes between two runs of the stand-in. Before the first run the original is copied,
    and before the second surveyed."""
    print_heading("Fault", "Default scrub", "Candidates", "Mean", "Of the scrub", "Goal", "Slowest", "Over the goal", "Copy", "Survey", "Result")
    for fault in "bad-index", "use-after-free":
        plant(root / "job.hrr", fault, **LARGE_JOB)
        scrub = statistics.median(scrub_seconds(binary, root) for _ in range(3))
        shutil.rmtree(root / "out")
        (root / "times").write_text(f"{time.time()}\n")
        reduce(binary, root, "--replayer", f'f() {{ date +%s.%N >> times; {replayer()} "$1"; date +%s.%N >> times; }}; f')
        times = list(map(float, (root / "times").read_text().split()))
        copy, survey, *made, result = (start - end for end, start in zip(times[::2], times[1::2]))
        mean = statistics.mean(made)
        print_cells(fault, f"{scrub:.2f} s", str(len(made)), f"{mean:.2f} s", f"{mean / scrub:.3f}", goal(mean / scrub, 0.1), f"{max(made):.2f} s",
                    str(sum(seconds > scrub / 10 for seconds in made)), f"{copy:.2f} s", f"{survey:.2f} s", f"{result:.2f} s")
        shutil.rmtree(root)


def main() -> None:
    binary, root = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve() / "reducing"
    tables = {table.__name__: table for table in (faults, growth, candidates)}
    for name in sys.argv[3:] or tables:
        shutil.rmtree(root, ignore_errors=True)
        tables[name](binary, root)


if __name__ == "__main__":
    main()
