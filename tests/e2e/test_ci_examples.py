"""Runs the pipelines in docs/examples, and the commands in docs/ci.md and docs/batches.md."""

import json
import re
import shutil

import pytest
import yaml
from support.capture import FIXTURES, MARKER, Process, files_of, make_capture
from support.commands import Session, shell_blocks, write_program
from support.planted import plant
from support.oracles import SOURCES, llvm
from support.tool import ROOT, run

EXAMPLES = ROOT / "docs" / "examples"


def github(session, has_code_scanning=True, workflow="github-actions.yml"):
    """Whether the job passed, and the files that it then uploads."""
    (job,) = yaml.safe_load((EXAMPLES / workflow).read_text())["jobs"].values()
    passing, uploaded = True, set()
    for step in job["steps"]:
        if not passing and "!cancelled()" not in step.get("if", ""):
            continue
        if "run" in step:
            passing = session.run(step["run"], None).returncode == 0
        if "upload-sarif" in step.get("uses", "") and not has_code_scanning:
            passing &= step.get("continue-on-error", False)
            continue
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
    write_program(session.folder / "my-program",
                  '#!/bin/sh\n[ "$HIP_HRR_CAPTURE_CONSENT" != yes ] || cp -r recorded "$HIP_HRR_CAPTURE_OUTPUT"')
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


def test_a_repository_without_code_scanning_still_publishes(session):
    prepare(session, b"weights")
    assert github(session, has_code_scanning=False) == (True, {"clean.tar.zst", "compare.json"})


def build_release(session, factor, path="/opt/vendor/tables/gemm_table"):
    """Fills dist/ with libraries, a wheel and scrubbed captures, all around one kernel."""
    (session.folder / "k.hip").write_text(f"""#include "{SOURCES}/gpu.h"
        extern "C" __global__ void k(const char **name, float *value) {{ *name = "{path}"; *value *= {factor}; }}""")
    build = ["clang", "-xhip", "-nogpuinc", "-nogpulib", "-O2", "--offload-arch=gfx942", "k.hip"]
    llvm(*build, "--offload-arch=gfx90a", "-fPIC", "-c", "-o", "k.o", cwd=session.folder)
    llvm(*build, "--cuda-device-only", "--no-gpu-bundle-output", "-o", "k.hsaco", cwd=session.folder)
    session.run("rm -rf dist raw")
    process = Process(session.folder / "raw/pid-700")
    process.launch(process.module((session.folder / "k.hsaco").read_bytes()), b"k")
    process.finish()
    session.run("""mkdir -p dist/lib
        cc -shared -nostdlib k.o -o dist/lib/libk.so
        echo 'int f(void) { return 1; }' | cc -shared -xc - -o dist/lib/libhost.so
        (cd dist && zip -q k-1.0-py3-none-linux_x86_64.whl lib/* && echo notes > README)
        for name in run.hrr run.tar.gz; do hrrscrub scrub raw -o dist/$name --keep other-path; done
        (cd dist && zip -qm artifact.zip run.tar.gz)""")


def test_the_release_gate_holds_an_acceptance_through_a_rebuild_and_stops_a_new_leak(session):
    gate, accept = shell_blocks("ci.md", "A gate for a release folder")
    shutil.copy(EXAMPLES / "policy.json", session.folder)
    build_release(session, 2)
    failing = re.findall(r"^findings +dist/(\S+)", session.run(gate, 1).stdout, re.M)
    assert failing == ["artifact.zip", "k-1.0-py3-none-linux_x86_64.whl", "lib/libk.so", "run.hrr"]
    session.run(accept, None)
    assert "/opt/vendor" not in (session.folder / "policy.json").read_text()
    assert "Passed over 2 files" in session.run(gate).stdout

    old_code = (session.folder / "k.hsaco").read_bytes()
    build_release(session, 3.5)
    assert (session.folder / "k.hsaco").read_bytes() != old_code
    session.run(gate)
    build_release(session, 3.5, "/home/builder/tables/gemm_tab")
    assert len(re.findall("^findings ", session.run(gate, 1).stdout, re.M)) == len(failing)
    assert "other-path" in {result["ruleId"] for result in json.loads(
        (session.folder / "gate.sarif").read_text())["runs"][0]["results"] if result["level"] == "error"}


@pytest.mark.parametrize("flags, outcome", [('-ffile-prefix-map="$PWD/"=', (True, {"dist", "gate.html"})),
                                            ("", (False, {"gate.html"}))])
def test_the_release_pipeline_takes_relative_paths_and_no_others(session, flags, outcome):
    shutil.copy(EXAMPLES / "release-policy.json", session.folder)
    (session.folder / "src/kernels").mkdir(parents=True)
    (session.folder / "src/kernels/k.hip").write_text("__attribute__((global)) void k(const char **s) { *s = __FILE__; }")
    write_program(session.folder / "build-packages", f"""#!/bin/sh -e
        clang-19 -xhip -nogpuinc -nogpulib -O2 --offload-arch=gfx942 --cuda-device-only {flags} "$PWD/src/kernels/k.hip" -o k.hipfb
        mkdir $1; zip -q $1/k.whl k.hipfb""")
    assert github(session, workflow="release-gate.yml") == outcome
    assert "source-path" in (session.folder / "gate.html").read_text()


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


def test_the_commands_of_the_pages_on_reports_and_approving(session):
    make_capture(session.folder / "capture.hrr", ["debug.hsaco"])
    (several_reports,) = shell_blocks("reports.md", "Choosing a report")
    session.run(several_reports)
    (approvers_check,) = shell_blocks("approving.md", "Reading the page")
    assert "buffer" in session.run(approvers_check, 1).stdout
    session.run("rm clean.tar.zst")
    session.run(re.search(r"```sh\n(.*?)```", (ROOT / "docs/approving.md").read_text(), re.S)[1])
    session.run(approvers_check)
    assert "Zeros stand in for the buffers" in (session.folder / "review.html").read_text()


def test_the_commands_for_sending_a_fault(tmp_path):
    session = Session(tmp_path)
    plant(session.folder / "job.hrr")
    for page, heading in (("sending.md", "1. Reduce"), ("sending.md", "3. Prove it, and send it"), ("sending.md", "If you cannot replay"),
                          ("reducing.md", "Is the fault there?")):
        (commands,) = shell_blocks(page, heading)
        said = session.run(commands).stdout
    assert "2 launches of 2 kernels" in said
