"""Runs the pipelines in docs/examples, and the commands in docs/ci.md and docs/batches.md."""

import json
import shutil

import pytest
import yaml
from support.capture import FIXTURES, MARKER, Process, files_of, make_capture
from support.commands import Session, shell_blocks, write_program
from support.tool import ROOT, run

EXAMPLES = ROOT / "docs" / "examples"


def github(session):
    """Whether the job passed, and the files that it then uploads."""
    (job,) = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())["jobs"].values()
    passing, uploaded = True, set()
    for step in job["steps"]:
        if not passing and "!cancelled()" not in step.get("if", ""):
            continue
        if "run" in step:
            passing = session.run(step["run"], None).returncode == 0
        for key in ("sarif_file", "path"):
            uploaded.update(step.get("with", {}).get(key, "").split())
    return passing, uploaded


def gitlab(session):
    (job,) = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text()).values()
    passing = session.run("\n".join(job["script"]), None).returncode == 0
    kept = job["artifacts"]["paths"] if passing or job["artifacts"]["when"] == "always" else []
    return passing, {path for path in kept if (session.folder / path).exists()}


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path)


def prepare(session, buffer):
    process = Process(session.folder / "recorded" / "pid-700")
    process.use(FIXTURES / "buildid.hsaco")
    process.upload(buffer)
    process.finish()
    write_program(session.folder / "my-program", '#!/bin/sh\ncp -r recorded "$HIP_HRR_CAPTURE_OUTPUT"')
    shutil.copy(EXAMPLES / "policy.json", session.folder)


@pytest.mark.parametrize("pipeline, report", [(github, "scrub.sarif"), (gitlab, "scrub.json")])
def test_a_pipeline_publishes_a_clean_capture(session, pipeline, report):
    prepare(session, b"weights")
    assert pipeline(session) == (True, {"clean.tar.zst", "compare.json", report})
    assert json.loads((session.folder / "compare.json").read_text())["captures"][0]["status"] == "same"
    run("check", session.folder / "clean.tar.zst", "--remove", "build-id")
    assert MARKER not in (session.folder / report).read_bytes()


@pytest.mark.parametrize("pipeline, report", [(github, "scrub.sarif"), (gitlab, "scrub.json")])
def test_a_pipeline_blocks_a_leak_and_publishes_only_its_report(session, pipeline, report):
    prepare(session, b"notes on Project BlueBird")
    assert pipeline(session) == (False, {report})
    text = (session.folder / report).read_text()
    assert ("runs" in json.loads(text)) == report.endswith(".sarif")
    assert '"match"' in text and "bluebird" not in text.lower()


def test_the_build_gate_stops_a_library_with_debug_info(session):
    (command,) = shell_blocks("ci.md", "Catching a leak in the build")
    (session.folder / "lib").mkdir()
    shutil.copy(FIXTURES / "stripped.hsaco", session.folder / "lib/good.so")
    session.run(command)
    shutil.copy(FIXTURES / "host.so", session.folder / "lib/bad.so")
    assert "debug-info" in session.run(command, 1).stdout


@pytest.mark.parametrize("heading, block, result", [
    ("Choosing the inputs", 0, "captures"), ("Choosing the inputs", 1, "captures"),
    ("A mirror, and resuming", 0, "clean"), ("GNU parallel", 0, "clean"), ("Slurm", 0, "clean")])
def test_a_batch_command_cleans_every_capture(session, heading, block, result):
    names = ["a b.hrr", "c.hrr"]
    for name in names:
        make_capture(session.folder / "captures" / name, ["debug.hsaco"])
    session.run(shell_blocks("batches.md", heading)[block])
    run("check", *(session.folder / result / name for name in names))
    assert not any(MARKER in data for data in files_of(session.folder / result).values())


def test_parallel_repeats_only_what_failed(session):
    (command,) = shell_blocks("batches.md", "GNU parallel")
    make_capture(session.folder / "captures/a.hrr", ["debug.hsaco"])
    (session.folder / "captures/b.hrr").mkdir()
    session.run(command, 1)
    make_capture(session.folder / "captures/b.hrr", ["debug.hsaco"])
    session.run(command)
    log = (session.folder / "scrub.log").read_text()
    assert (log.count("a.hrr"), log.count("b.hrr")) == (1, 2)
    run("check", session.folder / "clean/b.hrr")
