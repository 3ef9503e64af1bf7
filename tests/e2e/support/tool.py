"""Runs the binary under test, which HRRSCRUB names."""

import json
import os
import re
import subprocess
from pathlib import Path

# `make quick` goes without the model of the replayer, which needs more than pytest.
QUICK = "HRRSCRUB_QUICK" in os.environ
if not QUICK:
    from support.same_replay import replays_checked

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("HRRSCRUB", ROOT / "build" / "hrrscrub")).resolve()
# Sanitizers reserve terabytes of address space, and must be the first library loaded.
SANITIZED = any(name in BINARY.read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def run(*arguments, code=0, **options):
    """Asserts the exit code, unless it is None, and that what a scrub writes replays as its input
    does. Output is text unless text=False is passed."""
    if QUICK or arguments[:1] != ("scrub",) or code not in (0, None) or {"-n", "-rn", "--dry-run", "--help", "-h"} & set(arguments):
        return run_only(*arguments, code=code, **options)
    with replays_checked(arguments, options.get("cwd"), options.get("input")) as check:
        result = run_only(*arguments, code=code, **options)
        if result.returncode == 0:
            check(result.stdout)
    return result


def run_only(*arguments, code=0, **options):
    options.setdefault("text", True)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, timeout=300,
                            check=False, **options)
    assert code is None or result.returncode == code, (result.returncode, result.stdout[-3000:],
                                                       result.stderr[-3000:])
    return result


def report(*arguments, code=0):
    """The JSON report of the one capture that the command works on."""
    (capture,) = json.loads(run(*arguments, "--format=json", code=code).stdout)["captures"]
    return capture


def outcomes(capture):
    return {(finding["kind"], finding["action"]) for finding in capture["findings"]}


def scrub(source, *options):
    """Scrubs to a new path beside `source`, which it returns once check and compare agree. Options that name events
    must have the form --option=value."""
    source = Path(source)
    output = next(path for n in range(1000)
                  if not (path := source.with_name(f"out{n}-{source.name}")).exists())
    said = run("scrub", source, "-o", output, *options).stdout
    of_result = [option for option in options if not str(option).startswith(("--only-events=", "--keep-data="))]
    run("check", output, *of_result, *(f"--max-data={amount}" for amount in re.findall(r"give --max-data (\d+)", said)))
    run("compare", source, output, *options)
    return output
