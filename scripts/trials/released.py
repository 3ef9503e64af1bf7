"""Usage: released.py HRRSCRUB CORPUS SCRATCH

Scrubs a capture in the form of ROCm 10.0 and one in that of 10.1, by default and with all that can
be given up. Each result must pass check and compare, the model of the replayer, and AMD's runtime.
`make trial-released` runs this.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpus import prepare
from machine import observe
from messages import Observation
from released_capture import GPU, make_capture
from same_run import Permitted, assert_same_run
from support.replay import Run, replay
from support.same_replay import assert_same_replay

RELEASES = {"ROCm 10.0": 4, "ROCm 10.1": 5}
POLICIES: dict[str, list[str]] = {
    "default": [],
    "all given up": ["--remove=buffer,unused", "--rename=.", "--map=map.json", "--until=120000"]}


def mebibytes(folder: Path) -> str:
    return f"{sum(path.stat().st_size for path in folder.rglob('*') if path.is_file()) / 2**20:,.0f} MiB"


def try_policy(hrrscrub: Path, original: Run, before: Observation, options: list[str], folder: Path) -> str:
    capture, times = original.folder.parent, []
    for command in (["scrub", capture, "-o", "result", "--show-values", "--report=report.json"], ["check", "result"],
                    ["compare", capture, "result"]):
        started = time.monotonic()
        run = subprocess.run([hrrscrub, *command, *options], cwd=folder, capture_output=True, text=True, check=False)
        if run.returncode:
            sys.exit(f"{run.stdout}{run.stderr}{command[0]} exits with {run.returncode}")
        times.append(f"{command[0]} {time.monotonic() - started:.0f} s")

    result = replay(folder / "result" / original.folder.name)
    assert_same_replay(original, result, *options)
    (report,) = json.loads((folder / "report.json").read_text())["captures"]
    dispatches = before.dispatches[:len(result.launches)]
    images = before.images[:1 + max(dispatch.image for dispatch in dispatches)]
    assert_same_run(Observation(images, dispatches, before.variables), observe(result, GPU),
                    Permitted(report, folder / "map.json"))
    return (f"{mebibytes(capture)} to {mebibytes(folder / 'result')}, {', '.join(times)}; {len(dispatches):,} dispatches of "
            f"{len({dispatch[:2] for dispatch in dispatches}):,} kernels in {len(images)} images are the same")


def main(hrrscrub: Path, corpus: Path, scratch: Path) -> None:
    code = prepare(corpus, "current")
    scratch.mkdir(parents=True, exist_ok=True)
    for release, version in RELEASES.items():
        with tempfile.TemporaryDirectory(dir=scratch) as capture:
            make_capture(Path(capture), code, version)
            original = replay(Path(capture, "pid-700"))
            before = observe(original, GPU)
            for policy, options in POLICIES.items():
                with tempfile.TemporaryDirectory(dir=scratch) as folder:
                    print(f"{release}, {policy}:", try_policy(hrrscrub, original, before, options, Path(folder)), flush=True)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
