"""Inputs in two sizes, to show that ten times as many names or acceptances take ten times as long."""

import json
import re
from pathlib import Path

from serving import quick_name
from support.capture import Process

SHARED_START = "_ZN6falcon" + "21attention_with_a_mask" * 5


def make_nights(root: Path, count: int) -> None:
    """Small captures, each with kernels of its own."""
    for night in range(count):
        process = Process(root / f"night-{night}.hrr", hasher=quick_name)
        for kernel in range(200):
            process.launch(name=b"falcon_gemm_of_night_%d_and_tile_%d" % (night, kernel))
        process.finish()


def make_names(root: Path, count: int) -> None:
    """Names that start alike and end in a short identifier, and a log that shortens each."""
    names = [f"{SHARED_START}12stage_{number:06}2opE" for number in range(count)]
    process = Process(root / "capture", hasher=quick_name)
    for name in names:
        process.launch(name=name.encode())
    process.finish()
    (root / "log").write_text("".join(f"launch {name[:96]}...{name[-21:]}\n" for name in names))


def make_accepted(root: Path, count: int) -> None:
    """Paths that replay may open, and a policy that accepts each by its value."""
    paths = [f"/srv/lab/kernels/part{number}.bc" for number in range(count)]
    process = Process(root / "capture", hasher=quick_name)
    for path in paths:
        process.record(469, 727, {76: path.encode(), 332: b"\1"})
    process.finish()
    accept = [{"kind": "event-path", "value": f"^{re.escape(path)}$", "reason": "reviewed"} for path in paths]
    (root / "policy.json").write_text(json.dumps({"keep": ["hardware-id"], "accept": accept}))
