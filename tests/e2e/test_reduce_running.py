"""How `reduce` runs commands, and what it does when it is stopped."""

import os
import signal
import subprocess
import time

import pytest
from support.capture import FIXTURES, files_of
from support.commands import write_program
from support.faults import failing
from support.jobs import Job
from support.planted import plant, replayer
from support.reducing import printing, reduce, runs_in, scripted, stand_in_on
from support.tool import BINARY, run


@pytest.fixture
def job(tmp_path):
    plant(tmp_path / "job.hrr", records=150, launches=30)
    return tmp_path / "job.hrr"


def names_in(folder):
    return sorted(set(os.listdir(folder)) - {"runs", "report.json"})


def assert_ends(pid_file):
    """It waits, since the process is not ours to reap."""
    for _ in range(600):
        state = subprocess.run(["cat", f"/proc/{pid_file.read_text().strip()}/stat"], capture_output=True, text=True).stdout
        if not state or ") Z " in state:
            return
        time.sleep(0.1)
    raise AssertionError(state)


def test_the_default_replayer_is_taken_from_the_path(job, tmp_path):
    (tmp_path / "bin").mkdir()
    environment = os.environ | {"PATH": str(tmp_path / "bin")}
    done = run("reduce", job, "-o", tmp_path / "fault.hrr", env=environment, code=2)
    assert "hrr-playback is not on the PATH" in done.stderr and names_in(tmp_path) == ["bin", "job.hrr"]

    write_program(tmp_path / "bin/hrr-playback", f'#!/bin/sh\n[ "$1 $2 $#" = "--sync-after-launch --trace-kernels 3" ] && exec {replayer()} "$3"\n')
    assert "2 launches of 2 kernels" in run("reduce", job, "-o", tmp_path / "fault.hrr", env=environment).stdout


@pytest.mark.parametrize("options, advice", [
    (["--replayer=true"], "replays without a fault. For one that comes and goes, raise --tries"),
    (["--replayer=no-such-replayer"], "cannot find the command of --replayer"),
    (["--test=./job.hrr/manifest.json"], "cannot execute the command of --test"),
    (["--test=false"], "--test ends with status 1"),
    (["--test=sleep 60; :", "--timeout=0.1"], "raise --timeout"),
    (["--replayer", printing("[HRR] Fatal: failed to pre-load code object", 1)], "ends with status 1, and prints no fault that is known"),
    (["--replayer=kill -SEGV $$; :"], "ends with status 139"),
])
def test_without_a_fault_nothing_is_written(job, tmp_path, options, advice):
    assert advice in reduce(job, *options, code=2).capture["error"]
    assert names_in(tmp_path) == ["job.hrr"]


@pytest.mark.parametrize("words, error", [
    (["job.hrr"], "with -o"), (["job.hrr", "job.hrr", "-o", "out"], "one INPUT"), (["-", "-o", "out"], "neither can be -"),
    (["job.hrr", "-o", "-"], "neither can be -"), (["job.hrr", "-o", "job.hrr/out"], "inside the input"),
    (["job.hrr", "-o", "."], "exists already"), (["job.hrr", "-o", "out.rar"], "named like an archive"),
    (["job.hrr", "-o", "no/out"], "cannot write no/out"), (["missing", "-o", "out"], "missing: "),
    ([FIXTURES / "debug.hsaco", "-o", "out"], "nothing can replay it"),
    *((["job.hrr", "-o", "out", *options], error) for options, error in [
        (["--replayer=x"], "--replayer does not apply"), (["--in-place"], "does not apply"), (["--tries=0"], "not a positive number"),
        *(([f"--timeout={time}"], "is not a time") for time in ("0", "-1", "5x", "inf", "1e3", "", ".")),
        (["--write-policy=job.hrr/p.json"], "lie in a capture"), (["--write-policy=no/p.json"], "cannot write no/p.json"),
        (["--write-policy=-"], "name of a file"), (["--write-policy=p", "--report=p"], "a file in use"),
        (["--write-policy=p", "--deny=\udcff"], "not UTF-8"), (["--process=5"], "has no process 5"), (["--rename=."], "needs --map"),
        (["--process=701", "--remove=buffer", "--keep-data=9999"], "no event 9999"), (["--only-events=3"], "exactly one process"),
        (["--archive-format=zip", "-o", "out.tar"], "twice")]),
])
def test_a_wrong_request_is_refused_before_any_run(job, tmp_path, words, error):
    assert error in run("reduce", *words, "--test", scripted(":"), cwd=tmp_path, code=2).stderr
    assert os.listdir(tmp_path) == ["job.hrr"]


def test_what_cannot_be_replayed_or_named_is_refused(tmp_path):
    Job(tmp_path / "empty.hrr").finish()
    assert "no record to replay" in reduce(tmp_path / "empty.hrr", code=2).stderr
    assert "the command is empty" in run("reduce", "empty.hrr", "-o", "out", "--test= ", cwd=tmp_path, code=2).stderr
    corrupt = Job(tmp_path / "corrupt.hrr")
    corrupt.query(), corrupt.query()
    corrupt.records[1] = corrupt.records[1][:2] + b"\xff" * 8 + corrupt.records[1][10:]
    assert "events.bin: a sequence number is corrupt" in reduce(corrupt.finish(b""), "--test=true", code=2).stderr
    os.mkfifo(tmp_path / "pipe")
    assert "cannot be a pipe" in reduce(tmp_path / "pipe", code=2).stderr
    plant(tmp_path / "job.hrr")
    (tmp_path / "job.hrr/pid-701").rename(tmp_path / "job.hrr/pid-700.prev-1")
    assert "give that folder as INPUT" in reduce(tmp_path / "job.hrr", code=2).stderr


def test_the_folder_is_an_argument_and_never_text(tmp_path):
    folder = tmp_path / "a b'\"; touch pwned; $(touch pwned) `touch pwned`"
    plant(folder / "job.hrr", "fatal-call")
    reduce(folder / "job.hrr", "--replayer", replayer() + " \n")
    assert not list(tmp_path.rglob("pwned"))


def test_each_run_is_alone_and_private_and_shares_nothing_with_the_input(job, tmp_path):
    before = files_of(job)
    facts = """mkdir busy || touch overlap
        echo $(ulimit -c) $(ulimit -Hc) $(($(cut -d' ' -f5 /proc/$$/stat) == $$)) $(wc -c) $(stat -c %a $1 $1/.. $1/../../..) >> facts
        find $1 -type f -links +1 >> shared; find job.hrr -type f -links +1 >> linked; ls $1/../.. | wc -l >> drafts
        sleep 600 & echo $! > straggler
        rmdir busy; standin $1"""
    reduce(job, "--replayer", scripted(facts))
    assert set((tmp_path / "facts").read_text().splitlines()) == {"0 0 1 0 700 700 700"}
    assert ".blob" in (tmp_path / "shared").read_text() and not (tmp_path / "linked").read_text()
    assert max(map(int, (tmp_path / "drafts").read_text().split())) == 2
    assert files_of(job) == before and not (tmp_path / "overlap").exists()
    assert_ends(tmp_path / "straggler")


def test_a_command_that_writes_into_its_folder_changes_neither_input_nor_result(job, tmp_path):
    before = files_of(job)
    reduce(job, "--replayer", scripted("echo LITTER > $1/gpucore.1; echo >> $1/manifest.json; standin $1"))
    assert files_of(job) == before and not any(b"LITTER" in data for data in files_of(tmp_path / "fault.hrr").values())


def test_a_hang_is_ended_by_the_timeout(tmp_path):
    """The command hangs at once, so no slow run can pass for one."""
    job = Job(tmp_path / "job.hrr")
    job.run(), job.finish()
    hang = scripted("echo '[HRR launch] seq=0 name=\"k\"'; sleep 600 & echo $! > sleeper; wait")
    done = reduce(tmp_path / "job.hrr", "--replayer", hang, "--timeout=1.5s", "--keep=buffer,argument,timing,unused")
    assert done.capture["reduction"]["fault"]["kind"] == "hang"
    assert_ends(tmp_path / "sleeper")


def at_run(number, action):
    return scripted(f"if [ $runs = {number} ]; then sleep 600 & echo $! > sleeper; {action}; wait; fi; standin $1")


@pytest.mark.parametrize("stop", [["--replayer", at_run(7, "kill -INT $PPID")], ["--time-limit=0.001"]], ids=["ctrl-c", "time-limit"])
def test_when_stopped_it_writes_the_best_so_far_and_says_first_what_that_holds(job, tmp_path, stop):
    done = reduce(job, *stop, "--quiet", "--report=review.html", code=3)
    assert (done.capture["status"], done.capture["exit_code"], done.capture["written"]) == ("unfinished", 3, True)
    first = done.stdout.splitlines()[0]
    assert "stopped early" in first and " buffers (any weights and prompts)" in first and "clean" not in first
    assert "<h1>Stopped early" in (tmp_path / "review.html").read_text()
    assert "Memory access fault" in stand_in_on(tmp_path / "fault.hrr/pid-701").stderr
    assert (done.capture["reduction"]["records"] < 100) == (stop[0] == "--replayer")


def test_a_time_limit_ends_the_run_at_hand(job):
    hangs_if_smaller = scripted(f"[ $records = {(job / 'pid-701/events.bin').stat().st_size // 80} ] || sleep 600; standin $1")
    assert reduce(job, "--time-limit=2s", "--timeout=1h", "--replayer", hangs_if_smaller, code=3).capture["reduction"]["runs"] == 4


def test_a_candidate_that_hangs_is_given_up_without_a_timeout(job):
    assert "it ran out of time" in reduce(job, "--replayer", at_run(6, ":")).stderr


def test_a_second_ctrl_c_writes_nothing(job, tmp_path):
    reduce(job, "--replayer", scripted("if [ $runs -ge 7 ]; then kill -INT $PPID; sleep 600; fi; standin $1"), code=-signal.SIGINT)
    assert runs_in(tmp_path) == 8 and names_in(tmp_path) == [".fault.hrr.hrrscrub-tmp", "job.hrr"]
    assert sorted(os.listdir(tmp_path / ".fault.hrr.hrrscrub-tmp")) == ["lock", "runs"]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    plant(folder / "job.hrr", records=150, launches=30)
    return reduce(folder / "job.hrr").capture["reduction"]["runs"], files_of(folder / "fault.hrr")


@pytest.mark.parametrize("how, when", [("KILL", 2), ("KILL", 14), ("KILL", -1), ("TERM", 20), ("HUP", 5), ("INT", 2)])
def test_after_a_kill_the_same_command_goes_on(job, tmp_path, undisturbed, how, when):
    runs, result = undisturbed
    command = at_run(when if when > 0 else runs, f"kill -{how} $PPID")
    reduce(job, "--replayer", command, code=-signal.Signals[f"SIG{how}"])
    assert not (tmp_path / "fault.hrr").exists()
    assert_ends(tmp_path / "sleeper")
    journal = tmp_path / ".fault.hrr.hrrscrub-tmp/runs"
    assert (journal.stat().st_mode & 0o777, journal.parent.stat().st_mode & 0o777) == (0o600, 0o700)

    done = reduce(job, "--replayer", command)
    assert "going on after" in done.stderr and files_of(tmp_path / "fault.hrr") == result
    assert (runs_in(tmp_path), done.capture["reduction"]["runs"]) == (runs + 1, runs)


@pytest.mark.parametrize("change, lost", [("torn", 1), ("damaged", 9), ("input", 9), ("command", 9)])
def test_runs_that_the_journal_cannot_vouch_for_are_made_again(job, tmp_path, undisturbed, change, lost):
    command = at_run(10, "kill -KILL $PPID")
    reduce(job, "--replayer", command, code=-signal.SIGKILL)
    journal = tmp_path / ".fault.hrr.hrrscrub-tmp/runs"
    data = journal.read_bytes()
    journal.write_bytes({"torn": data[:-5], "damaged": data[:16] + b"\7" + data[17:]}.get(change, data))
    if change == "input":
        os.utime(job / "pid-701/events.bin", (1, 1))
    reduce(job, "--replayer", " " * (change == "command") + command)
    assert runs_in(tmp_path) == undisturbed[0] + 1 + lost and files_of(tmp_path / "fault.hrr") == undisturbed[1]


@pytest.mark.parametrize("status, error", [(1, "no longer does"), (127, "cannot find the command")])
def test_runs_on_a_broken_machine_do_not_count(tmp_path, status, error):
    plant(tmp_path / "job.hrr", records=600, launches=500)
    command = scripted(f"[ $runs != 8 ] || touch broken; [ ! -e broken ] || exit {status}; standin $1")
    assert error in reduce(tmp_path / "job.hrr", "--replayer", command, code=2).capture["error"]
    assert runs_in(tmp_path) <= 8 + 32
    (tmp_path / "broken").unlink()
    assert reduce(tmp_path / "job.hrr", "--replayer", command).capture["reduction"]["records"] == 6


def test_a_result_that_the_policy_refuses_needs_no_new_search(job, tmp_path, undisturbed):
    command = scripted("standin $1")
    done = reduce(job, "--replayer", command, "--deny=stripped_kernel", code=1)
    assert not done.capture["written"] and "the journal stays" in done.stderr
    assert names_in(tmp_path) == [".fault.hrr.hrrscrub-tmp", "job.hrr"]
    reduce(job, "--replayer", command, "--deny=stripped_kernel", "--rename=stripped", "--map=private.map")
    assert runs_in(tmp_path) == undisturbed[0]


def test_two_reductions_to_one_output_do_not_mix(job, tmp_path):
    reduce(job, "--replayer", scripted(f"[ $runs != 3 ] || {BINARY} reduce job.hrr -o fault.hrr --test=true 2> second; standin $1"))
    assert "another hrrscrub is working on it" in (tmp_path / "second").read_text()


def test_a_replay_that_cannot_be_started_is_an_error_and_no_result(job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = files_of(job)
    done = failing("pipe2", "EMFILE", "reduce", job, "-o", "fault.hrr", "--test", "true")
    assert done.returncode == 2 and b"cannot start a shell: Too many open files" in done.stderr
    assert names_in(tmp_path) == ["job.hrr", "trace"] and files_of(job) == before
