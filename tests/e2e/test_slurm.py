"""hrrscrub-slurm, against a stand-in for sbatch. scripts/try-slurm uses the real one."""

import json
import stat

import jsonschema
import pytest
from support.capture import files_of, make_capture
from support.commands import Session, shell_blocks, write_program
from support.tool import ROOT, run

SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())
MIRROR = "-- scrub --output-dir clean --base captures"


class Cluster(Session):
    def add(self, name, code="debug.hsaco", **options):
        return make_capture(self.folder / "captures" / name, [code], **options)

    def slurm(self, arguments, code=0, environment=""):
        return self.run(f"{environment} hrrscrub-slurm {arguments}", code)

    def merged(self):
        report = json.loads((self.folder / "state/report.json").read_text())
        jsonschema.validate(report, SCHEMA)
        return report

    def codes(self):
        return [capture["exit_code"] for capture in self.merged()["captures"]]

    def submitted(self):
        return (self.bin / "submitted").read_text().splitlines()

    def log(self, job):
        return "".join(log.read_text() for log in self.folder.glob(f"state/logs/{job}_*.log"))


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    for name in "abc":
        cluster.add(name)
    return cluster


def test_the_merged_report_and_the_outputs_are_those_of_one_run(cluster):
    cluster.add("d/deep/er")
    cluster.add("d/other")
    cluster.slurm(f"submit --wait --tasks 3 state captures/* {MIRROR} --recursive")
    assert "--array=0-2 " in cluster.submitted()[0]
    assert stat.S_IMODE((cluster.folder / "state").stat().st_mode) == 0o700

    (cluster.folder / "clean").rename(cluster.folder / "by-slurm")
    alone = cluster.run("hrrscrub scrub -r captures --output-dir clean --format json").stdout
    assert cluster.merged() == json.loads(alone)
    assert files_of(cluster.folder / "by-slurm") == files_of(cluster.folder / "clean")


def test_retry_runs_only_what_failed_or_was_lost(cluster):
    (cluster.folder / "captures/d").mkdir()
    result = cluster.slurm(f"submit --wait --sbatch=--time=5 state captures/* {MIRROR}", 2,
                           "LOST_TASKS=1")
    assert cluster.codes() == [0, 2, 0, 2]
    assert "captures/b  no report" in result.stdout and "4 in all: 2 clean, 2 error" in result.stdout

    cluster.add("d")
    cluster.run("cd / && hrrscrub-slurm retry --wait --sbatch --mem=1G ~/'my work/state'")
    assert cluster.codes() == [0, 0, 0, 0]
    assert "--time=5 --mem=1G " in cluster.submitted()[1]
    assert [f"captures/{name}" in cluster.log(2) for name in "abcd"] == [False, True, False, True]
    run("check", *(cluster.folder / "clean" / name for name in "abcd"))

    cluster.slurm("retry state")
    assert len(cluster.submitted()) == 2


def test_the_worst_status_wins_and_retry_can_add_options(cluster):
    cluster.add("new", version=99)
    cluster.slurm("submit --wait state captures/{a,new} -- scrub --in-place", 3)
    cluster.slurm("retry --wait state -- --keep unknown-version")
    assert cluster.codes() == [0, 0]

    run("check", cluster.folder / "captures/new", code=3)
    for n, (names, code) in enumerate([("a,new", 3), ("new,b,a", 1), ("b,absent,new", 2)]):
        cluster.slurm(f"submit --wait state{n} captures/{{{names}}} -- check", code)


def test_the_documented_commands_work(cluster):
    submit, finish = shell_blocks("batches.md", "Slurm")
    assert "job 1 (inputs: 3, tasks: 3)" in cluster.run(submit).stdout
    cluster.run(finish)
    assert cluster.codes() == [0, 0, 0]


@pytest.mark.parametrize("damage", ["truncate -s 0", "truncate -s -9", "rm"])
def test_a_report_that_is_not_whole_is_no_pass(cluster, damage):
    cluster.slurm(f"submit state captures/* {MIRROR}")
    cluster.run(f"{damage} state/reports/1.json")
    cluster.slurm("report state", 2)
    assert cluster.codes() == [0, 2, 0]
    cluster.slurm("retry --wait state")
    assert [capture["skipped"] for capture in cluster.merged()["captures"]] == [False, True, False]


def test_a_folder_without_captures_is_named(cluster):
    (cluster.folder / "captures/empty").mkdir()
    result = cluster.slurm("submit --wait state captures/* -- scrub -r --in-place", 2)
    assert "captures/empty  no capture was found" in result.stdout
    assert cluster.codes() == [0, 0, 0, 2]


def test_odd_names_reach_the_tasks_and_stay_harmless(cluster):
    names = ["-dash", "new\nline", "$(touch x) *", "esc\x1b[2J"]
    for name in names:
        make_capture(cluster.folder / name, ["debug.hsaco"])
    (cluster.folder / "list").write_text("\0".join(names))
    result = cluster.slurm("submit --wait --files-from - -0 state -- check <list", 1)
    assert cluster.codes() == [1, 1, 1, 1]
    assert "\x1b" not in result.stdout


def test_a_list_may_have_windows_line_ends_and_gaps(cluster):
    (cluster.folder / "list").write_bytes(b"captures/a\r\n\r\ncaptures/b")
    cluster.slurm("submit --wait --files-from=list state captures/c -- scrub --in-place")
    assert [capture["input"][-1] for capture in cluster.merged()["captures"]] == ["c", "a", "b"]


def test_an_acceptance_is_unused_only_if_no_task_used_it(cluster):
    cluster.add("d", "cmdline.hsaco")
    report = json.loads(cluster.run("hrrscrub check captures/d --format json", 1).stdout)
    used = next(finding["fingerprint"] for finding in report["captures"][0]["findings"]
                if finding["kind"] == "command-line")
    (cluster.folder / "policy").write_text(json.dumps({"accept": [
        {"kind": "command-line", "fingerprint": each, "reason": "public"} for each in (used, "f" * 32)]}))
    cluster.slurm("submit --wait state captures/* -- check --policy policy", 1)
    (warning,) = cluster.merged()["warnings"]
    assert "f" * 32 in warning


def test_retry_waits_for_the_previous_array(cluster):
    cluster.slurm(f"submit state captures/* {MIRROR}", 0, "LOST_TASKS=0")
    assert "job 1 has not ended" in cluster.slurm("retry state", 2, "QUEUED=1").stderr
    assert "cannot tell" in cluster.slurm("retry state", 2, "QUEUED=unreachable").stderr
    assert len(cluster.submitted()) == 1
    cluster.slurm("retry --wait state", 0, "QUEUED=11")


def test_retry_sees_a_job_that_squeue_would_hide(cluster):
    """As real squeue does, this one shows the job only if nothing filters it out."""
    write_program(cluster.bin / "squeue", """#!/bin/bash
        [[ ! ${!SQUEUE_@} && " $* " == *" --all "* && " $* " == *" --clusters=cluster "* ]] && echo 1
        true""")
    cluster.slurm(f"submit state captures/* {MIRROR}", 0, "LOST_TASKS=0")
    assert "job 1 has not ended" in cluster.slurm("retry state", 2, "SQUEUE_PARTITION=a SQUEUE_STATES=R").stderr


@pytest.mark.parametrize("options, environment", [
    ("--sbatch=--array=0-99%2", ""), ("--sbatch=-a%2", ""), ("--sbatch=--array --sbatch=1-5%2", ""), ("", "SBATCH_ARRAY_INX=0-9%2"),
    ("--sbatch=--quiet --sbatch=-Q --sbatch=--array=%2", "")])
def test_a_throttle_is_kept_and_quiet_hides_no_job(cluster, options, environment):
    write_program(cluster.bin / "sbatch", """#!/bin/bash
        echo "$*" >"${0%/*}/submitted"
        [[ " $* " == *" --quiet "* || " $* " == *" -Q "* ]] || echo 41""")
    assert "Queued job 41" in cluster.slurm(f"submit {options} state captures/* -- check", 0, environment).stdout
    assert [word for word in cluster.submitted()[0].split() if "%2" in word] == ["--array=0-2%2"]


def test_the_merged_report_states_a_policy_only_if_all_tasks_had_it(cluster):
    cluster.add("new", version=99)
    cluster.slurm("submit --wait state captures/{a,new} -- scrub -n --remove build-id", 3)
    assert cluster.merged()["policy"]["remove"] == ["build-id"]
    cluster.slurm("retry --wait state -- --keep unknown-version")
    assert cluster.merged()["policy"] is None and "different policies" in cluster.merged()["warnings"][0]


def test_a_refused_submission_can_be_retried(cluster):
    result = cluster.slurm(f"submit --wait state captures/* {MIRROR}", 2, "SBATCH_REFUSES=1")
    assert "invalid partition" in result.stderr and "queued nothing" in result.stderr
    cluster.slurm("retry --wait state")
    assert cluster.codes() == [0, 0, 0]


@pytest.mark.parametrize("arguments, message", [
    ("", "Usage:"),
    ("submit", "no STATE"),
    ("submit state -- check", "no INPUT"),
    ("submit state captures/a", "say what to run"),
    ("submit state captures/a -- scrub", "say where the results go"),
    ("submit state captures/a -- scrub --output-dir clean", "needs --base"),
    ("submit state captures/a -- check --kep build-id", "--keep"),
    ("submit state captures/a -- check --report mine.json", "twice"),
    ("submit state captures/a -- check --write-accept a --reason r", "cannot share"),
    ("submit --sbatch=--array=0-9 state captures/a -- check", "set by --tasks"),
    ("submit state captures/a -- check --help", "does not take this"),
    ("submit state captures/a -- scrub --in-place captures/b", "go before --"),
    ("submit state captures/a --in-place -- scrub", "go after --"),
    ("submit --tasks 0 state captures/a -- check", "not a positive number"),
    ("submit state captures/a --tasks", "needs an argument"),
    ("submit --files-from absent state -- check", "cannot read absent"),
    ("submit captures/* -- check", "exists already"),
    ("submit no/state captures/a -- check", "No such file"),
    ("report captures", "was not made by"),
    ("retry state captures/a", "only 'submit'"),
])
def test_a_mistake_is_named_before_anything_happens(cluster, arguments, message):
    before = files_of(cluster.folder)
    assert message in cluster.slurm(arguments, 2, "LC_ALL=C").stderr
    assert files_of(cluster.folder) == before and not (cluster.bin / "submitted").exists()
