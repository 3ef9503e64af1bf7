"""Runs `reduce`, and holds its result to what the report says."""

import json
import os
import shlex
import signal
import subprocess
from pathlib import Path

from support import replay
from support.capture import files_of
from support.planted import replayer
from support.tool import run


def scripted(body):
    """A command that runs `body`, where $1 is the folder, $runs counts the runs in all, and $records is about their
    number in this one. `standin` replays."""
    return ('standin() { %s "$@"; }; f() { echo >> runs; runs=$(wc -l < runs); records=$(($(wc -c < "$1/events.bin") / 80)); %s; }; f'
            % (replayer(), body))


def printing(text, status=134):
    return f"f() {{ printf '%s\\n' {shlex.quote(text)} >&2; exit {status}; }}; f"


def runs_in(folder):
    return (Path(folder) / "runs").read_text().count("\n")


def reduce(source, *options, code=0, output="fault.hrr"):
    """Runs in the folder of `source`. Returns the process, with its JSON report as `report`, and that of the capture as `capture`."""
    folder = Path(source).parent
    command = () if any(str(option).startswith(("--replayer", "--test")) for option in options) else ("--replayer", replayer())
    # A test that a shell has put in the background would ignore Ctrl-C.
    done = run("reduce", Path(source).name, "-o", output, "--report=report.json", "--write-policy=found.json", *command, *options,
               code=code, cwd=folder, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    if done.returncode >= 0:
        done.report = json.loads((folder / "report.json").read_text())
        (done.capture,) = done.report["captures"] or [None]
    if done.returncode in (0, 3) and (folder / output).exists():
        assert_repeatable(folder, Path(source).name, output)
    return done


def assert_repeatable(folder, source, output):
    assert not [name for name in os.listdir(folder) if name.startswith(".")]
    (folder / "again").mkdir()
    run("scrub", source, "-o", f"again/{output}", "--policy=found.json", cwd=folder)
    contents = files_of if (folder / output).is_dir() else Path.read_bytes
    assert contents(folder / "again" / output) == contents(folder / output)
    run("compare", source, output, "--policy=found.json", cwd=folder)
    subprocess.run(["rm", "-r", folder / "again"], check=True)


def policy_of(folder):
    return json.loads((Path(folder) / "found.json").read_text())


def events_of(done):
    """The input's numbers of the events that stay."""
    policy = done.report["policy"]
    items = [item.split("-") for item in (policy["only_events"] or f"0-{policy['until']}").split(",")]
    return [event for item in items for event in range(int(item[0]), int(item[-1]) + 1)]


def data_in(process):
    """The bytes that are not zeros in all that the model of the replayer would upload."""
    return b"".join(buffer.read().replace(b"\0", b"") for call in replay.replay(process).calls for buffer in call.inputs if buffer)


def stand_in_on(process, *options):
    return subprocess.run([*shlex.split(replayer(*options)), process], capture_output=True, text=True)
