"""What `reduce` leaves of a job with a planted fault. support/stand_in.py stands in for the replayer."""

import json
import re
import subprocess

import pytest
from support import replay
from support.capture import files_of, u32, u64
from support.jobs import BASE, Job, pointer, structure, value
from support.planted import BAD_INDEX, FAULTS, OTHER_BASE, STREAM, Planted, plant, replayer
from support.reducing import data_in, events_of, policy_of, reduce, scripted, stand_in_on
from support.stand_in import ASSERT, MIX
from support.tool import run

INDEX_BYTES = u64(BAD_INDEX).replace(b"\0", b"")
KINDS = {"hang": "hang", "trap": "trap", "wrong-download": "wrong-download", "fatal-call": "fatal-call"}


def fault_lines(process):
    """Without the numbers that change as records go."""
    done = stand_in_on(process)
    return done.returncode, [re.sub(r"(seq=|Event |#)\d+", "", line) for line in done.stderr.splitlines() if "launch]" not in line]


@pytest.mark.parametrize("version", [4, 5, 12])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_comes_down_to_its_own_records(tmp_path, fault, version):
    planted = plant(tmp_path / "job.hrr", fault, version=version, seed=version)
    before = files_of(tmp_path / "job.hrr")
    done = reduce(tmp_path / "job.hrr", output="fault.tar.zst")
    subprocess.run(["bsdtar", "xf", "fault.tar.zst"], cwd=tmp_path, check=True)
    (sent,) = (tmp_path / "fault").glob("pid-*")
    reduction = done.capture["reduction"]

    assert files_of(tmp_path / "job.hrr") == before
    assert fault_lines(sent) == fault_lines(planted.job.folder)
    assert (sent.name, reduction["fault"]["kind"]) == ("pid-701", KINDS.get(fault, "memory-fault"))
    assert set(planted.needed) <= set(events_of(done))
    model = replay.replay(sent)
    assert (reduction["records"], reduction["launches"]) == (len(model.calls), len(model.launches))
    assert reduction["kernels"] == len({call.kernel.name for call in model.launches})
    assert reduction["runs"] == done.stderr.count("\nrun ") + 1 <= 70
    if fault != "graph":
        assert reduction["fault"]["event"] == planted.needed[-1] == events_of(done)[reduction["fault"]["result_event"]]
    if fault != "wrong-download":
        # An allocation, a stream and a device; for a graph, three more to make it.
        assert len(model.calls) <= len(planted.needed) + (6 if fault == "graph" else 3)
        assert data_in(sent) == (b"" if fault in ("use-after-free", "fatal-call") else INDEX_BYTES)
    run("check", "fault.tar.zst", "--policy=found.json", cwd=tmp_path)


def test_the_report_says_what_is_left_and_that_it_was_replayed(tmp_path):
    planted = plant(tmp_path / "job.hrr")
    done = reduce(tmp_path / "job.hrr", "--report=review.html", output="fault.zip")
    runs, (upload, pick, gather) = done.capture["reduction"]["runs"], planted.needed
    for text in done.stdout, (tmp_path / "review.html").read_text():
        assert "2 launches of 2 kernels, 6 bytes of one buffer, 2 bytes of arguments" in text
        assert f"seen in this very file at event 5, by the last of {runs} runs" in text
        assert "may not reproduce" not in text and "stripped_kernel" not in text + done.stderr
    assert re.search(rf"^the fault is a memory fault on address 0x\w+ at event {gather} in pid-701$", done.stderr, re.M)
    assert policy_of(tmp_path)["keep-data"] == [f"{upload}:{8 * planted.at}-{8 * planted.at + 7}", f"{pick}.2:0-3", f"{gather}.2:0-3"]
    assert set(policy_of(tmp_path)["remove"]) == {"buffer", "argument", "timing", "unused"}
    assert (tmp_path / "found.json").stat().st_mode & 0o777 == 0o600


def test_show_values_names_the_kernel_and_quiet_nothing(tmp_path):
    plant(tmp_path / "job.hrr", "trap")
    done = reduce(tmp_path / "job.hrr", "--show-values", "--quiet", "--report=review.html")
    assert (done.stdout, done.stderr, done.capture["reduction"]["fault"]["kernel"]) == ("", "", "assert_kernel")
    page = (tmp_path / "review.html").read_text()
    assert "debug_kernel" in page and "buildid_kernel" not in page


def test_runs_grow_with_the_logarithm_of_the_log(tmp_path):
    runs = []
    for scale in 1, 16:
        plant(tmp_path / f"{scale}/job.hrr", records=300 * scale, launches=100 * scale, buffers=10 * scale)
        runs.append(reduce(tmp_path / f"{scale}/job.hrr").capture["reduction"]["runs"])
    assert runs[1] <= runs[0] + 4 * 4


@pytest.mark.parametrize("fault, options", [("trap", ()), ("hang", ()), ("bad-index", ("--moves",)), ("graph", ("--moves",))])
def test_under_a_weaker_match_the_launch_keeps_its_arguments(tmp_path, fault, options):
    """With a limit of 0, the kernels would trap or hang on any number."""
    planted = plant(tmp_path / "job.hrr", fault)
    done = reduce(tmp_path / "job.hrr", "--replayer", replayer(*options))
    assert "the match is weaker" in done.stdout and done.capture["reduction"]["fault"]["weak_match"]
    assert done.capture["reduction"]["fault"]["address"] is None
    assert replay.replay(tmp_path / "fault.hrr/pid-701").launches[-1].arguments[-1] == u32(4 if options else 1000)
    assert data_in(tmp_path / "fault.hrr/pid-701") == INDEX_BYTES and set(planted.needed) <= set(events_of(done))


def test_without_a_trace_every_launch_keeps_its_arguments(tmp_path):
    plant(tmp_path / "job.hrr", "trap")
    done = reduce(tmp_path / "job.hrr", "--replayer", scripted("standin $1 2>&1 | grep -v 'HRR launch'"))
    assert "named no launch" in done.stdout and data_in(tmp_path / "fault.hrr/pid-701") == INDEX_BYTES
    assert replay.replay(tmp_path / "fault.hrr/pid-701").launches[-1].arguments[-1] == u32(1000)


def test_a_fault_in_a_graph_that_names_no_kernel_keeps_the_launch_that_ends_the_trace(tmp_path):
    planted = plant(tmp_path / "job.hrr", "graph")
    done = reduce(tmp_path / "job.hrr", "--replayer", replayer("--nameless"))
    assert done.capture["reduction"]["launches"] == 3 and done.capture["reduction"]["fault"]["event"] > planted.needed[-1]
    assert "may lie in a graph" in done.stdout


def test_a_trap_in_a_graph_is_not_traded_for_one_outside(tmp_path):
    """Without the second upload, the launch before the graph would trap."""
    p = Planted(tmp_path / "job.hrr", None, records=30, launches=5)
    p.send(p.guard, u64(9999)), p.send(p.guard, u64(1)), p.launch(ASSERT, p.guard, 1000)
    upload = p.send(p.index, u64(BAD_INDEX))
    p.job.begin(STREAM), p.launch(MIX, p.guard, p.doubled, 1)
    trap = p.launch(ASSERT, p.index, 1000)
    p.launch(MIX, p.guard, p.doubled, 2), p.job.end(STREAM, 0x61), p.job.instantiate(0xEC, 0x61)
    launch = p.job.run_graph(0xEC, STREAM)
    p.wait(), p.job.run_graph(0xEC, STREAM), p.mix(), p.finish()
    done = reduce(tmp_path / "job.hrr")
    assert {upload, trap} <= set(events_of(done)) and events_of(done)[-1] == launch
    assert (done.capture["reduction"]["launches"], done.capture["reduction"]["fault"]["event"]) == (1, None)


def test_a_wrong_download_keeps_its_inputs_unless_the_test_decides(tmp_path):
    planted = plant(tmp_path / "job.hrr", "wrong-download")
    done = reduce(tmp_path / "job.hrr")
    assert "right only for the inputs that made them" in done.stdout
    assert f"{planted.needed[0]}:0-511" in policy_of(tmp_path)["keep-data"] and done.capture["reduction"]["records"] < 40

    done = reduce(tmp_path / "job.hrr", "--test", scripted("standin $1 2>&1 | grep -q '1/8 bytes differ'"), output="less.hrr")
    assert data_in(tmp_path / "less.hrr/pid-701") == INDEX_BYTES and done.capture["reduction"]["launches"] == 2
    assert "right only for" not in done.stdout and done.capture["reduction"]["fault"]["kind"] == "test"


def test_writers_stay_even_where_the_download_would_differ_alike_without_them(tmp_path):
    """The kernel leaves a zero, as does no kernel at all."""
    p = Planted(tmp_path / "job.hrr", None, records=60, launches=10)
    needed = [p.send(p.index - 8, u64(5) + u64(1 << 20)), p.launch(MIX, p.index, p.doubled, 0), p.job.fetch(p.doubled, u64(77), STREAM)]
    p.finish()
    assert set(needed) <= set(events_of(reduce(tmp_path / "job.hrr")))


def test_a_flaky_fault_needs_tries(tmp_path):
    planted = plant(tmp_path / "job.hrr", records=100, launches=20)
    flaky = replayer("--chance=0.7", "--log=log")
    assert "--tries" in reduce(tmp_path / "job.hrr", "--replayer", scripted("[ $runs = 1 ] && standin $1; true"), code=2).stderr
    done = reduce(tmp_path / "job.hrr", "--replayer", flaky, "--tries=5")
    assert set(planted.needed) <= set(events_of(done)) and data_in(tmp_path / "fault.hrr/pid-701") == INDEX_BYTES
    assert done.capture["reduction"]["runs"] == len((tmp_path / "log").read_text().splitlines())


def test_processes_that_crashed_are_tried_first_and_then_the_others(tmp_path):
    for pid, fault, crashed in (700, "trap", False), (701, None, True), (702, "fatal-call", True):
        Planted(tmp_path / f"job.hrr/pid-{pid}", fault, pid=pid, records=60, launches=10).finish(crashed)
    done = reduce(tmp_path / "job.hrr")
    assert re.findall(r"the original: (.*)", done.stderr) == ["no fault in pid-701", *["a fatal call in pid-702"] * 2]
    assert reduce(tmp_path / "job.hrr", "--process=700", "--process=701", output="other").report["policy"]["processes"] == [700]


def holding(*words):
    """A test that each of these is somewhere in the candidate."""
    return scripted(" && ".join(f"grep -rqa {word} $1" for word in words))


def test_ranges_are_whole_aligned_words(tmp_path):
    job = Job(tmp_path / "job.hrr")
    job.malloc(BASE, 1 << 20)
    upload = job.send(BASE, b"." * 5003 + b"first" + b"." * 30_000 + b"second" + b"." * 7)
    launch = job.run(pointer(BASE), value(u32(77)), structure(b"." * 21 + b"third" + b"." * 90), snapshots=[(BASE, b"." * 61 + b"fourth")])
    job.finish()
    reduce(tmp_path / "job.hrr", "--test", holding("first", "second", "third", "fourth"))
    assert policy_of(tmp_path)["keep-data"] == [f"{upload}:5000-5007", f"{upload}:35008-35015", f"{launch}.2:16-31", f"{launch}:56-66"]


def test_in_every_candidate_a_pointer_in_a_buffer_keeps_its_allocation(tmp_path):
    job = Job(tmp_path / "job.hrr")
    job.malloc(BASE), job.malloc(OTHER_BASE, int.from_bytes(b"QQQQ", "little")), job.query(), job.send(BASE, b"weights.")
    job.send(BASE, u64(OTHER_BASE + 8) + b"a table."), job.run(pointer(BASE)), job.finish()
    reduce(tmp_path / "job.hrr", "--test", scripted("grep -rqa table $1 && { grep -qa QQQQ $1/events.bin || touch lost; }"))
    assert not (tmp_path / "lost").exists() and data_in(tmp_path / "fault.hrr") == u64(OTHER_BASE + 8).replace(b"\0", b"") + b"a table."


def test_a_buffer_that_is_needed_whole_takes_a_bounded_number_of_runs(tmp_path):
    job = Job(tmp_path / "job.hrr")
    job.malloc(BASE, 1 << 20), job.send(BASE, b"weights." * 20_000), job.blob(b"a blob that no record names")
    job.finish()
    (blob,) = (path for path in (tmp_path / "job.hrr").rglob("*.blob") if path.stat().st_size > 100)
    done = reduce(tmp_path / "job.hrr", "--test", scripted(f"cat $1/blobs/*/* | grep -ao 'weights.*\\.' | head -c 160000 | cmp -s - {blob}"))
    assert done.capture["reduction"]["runs"] < 100 and policy_of(tmp_path)["keep-data"] == ["1:0-159999"]


def test_calls_that_do_no_work_stay_if_the_fault_needs_them(tmp_path):
    p = Planted(tmp_path / "job.hrr", None, records=100, launches=10)
    needed = [p.job.malloc(OTHER_BASE, int.from_bytes(b"QQQQ", "little")), p.job.call(102, 44, at36=b"question")]
    p.mix(), p.finish()
    events = events_of(reduce(tmp_path / "job.hrr", "--test", holding("QQQQ", "question")))
    assert events[1:] == needed and p.job.records[events[0]][:2] == (327).to_bytes(2, "little")


def test_where_records_cannot_be_chosen_the_rest_still_goes(tmp_path):
    """The launch has a pointer that may come from a call of unknown layout."""
    p = Planted(tmp_path / "job.hrr", None, records=60, launches=10, version=12)
    p.job.call(215, 61)
    launch = p.launch(MIX, OTHER_BASE, p.index, 1)
    p.mix(), p.finish()
    done = reduce(tmp_path / "job.hrr", "--keep=unknown-version")
    assert events_of(done) == list(range(launch + 1)) and data_in(tmp_path / "fault.hrr") == b""
    assert re.search(r"no record before the fault could be left out: what event \d+ relies on", done.stdout)


def test_what_the_policy_removes_is_never_put_back(tmp_path):
    job = Job(tmp_path / "job.hrr")
    job.malloc(BASE), job.send(BASE, b"SECRET--needed!!SECRET--"), job.send(BASE, b"small"), job.run(value(b"SECxyzRE"), value(b"SECRET"))
    job.finish()
    reduce(tmp_path / "job.hrr", "--remove=buffer,argument", "--keep-data=1:6-13,3.0:3-5", "--keep-buffers-below=6",
           "--test", holding("needed", "xyz", "small"))
    assert policy_of(tmp_path)["keep-data"] == ["1:8-13", "2:0-4", "3.0:3-5"]
    assert not any(b"SEC" in data for data in files_of(tmp_path / "fault.hrr").values())


@pytest.mark.parametrize("option", ["--remove=buffer", "--remove=argument", "--until=50", "--only-events=1-60"])
def test_a_policy_that_loses_the_fault_is_an_error(tmp_path, option):
    plant(tmp_path / "job.hrr")
    assert "the fault is gone once the policy is applied" in reduce(tmp_path / "job.hrr", "--process=701", option, code=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["job.hrr", "report.json"]


def test_what_the_policy_keeps_is_not_searched(tmp_path):
    plant(tmp_path / "job.hrr")
    done = reduce(tmp_path / "job.hrr", "--keep=buffer,argument,timing,unused")
    assert "remove" not in policy_of(tmp_path) and len(data_in(tmp_path / "fault.hrr/pid-701")) > 500
    assert "bytes of data in 1 buffer (any weights and prompts), 2 bytes of arguments" in done.stdout


def test_a_written_policy_holds_all_of_the_users_and_can_be_reduced_further(tmp_path):
    plant(tmp_path / "job.hrr", "trap")
    users = {"keep": ["compiler-id"], "remove": ["build-id"], "buffers": "scan", "deny": [{"name": "code name", "pattern": "blue\\w+"}],
             "redact": ["fälcon"], "rename": ["debug_"], "map": "private.map",
             "accept": ["other-path", {"kind": "match", "within": "^x", "reason": "a", "expires": "2999-01-01"},
                        {"kind": "other-path", "value": "^/opt", "reason": "b"}, {"kind": "source-path", "fingerprint": "ab" * 16, "reason": "c"},
                        {"kind": "match", "digest": f"5:{'0' * 32}:{'1' * 32}", "reason": "d"}]}
    (tmp_path / "users.json").write_text(json.dumps(users))
    reduce(tmp_path / "job.hrr", "--policy=users.json")
    found = policy_of(tmp_path)
    assert {key: found[key] for key in users} == users | {"map": str(tmp_path / "private.map"), "remove": found["remove"]}
    assert "build-id" in found["remove"]

    (tmp_path / "found.json").rename(tmp_path / "first.json")
    reduce(tmp_path / "job.hrr", "--policy=first.json", "--test", scripted("standin $1 2>&1 | grep -q EXCEPTION"), output="less.hrr")
    assert len(policy_of(tmp_path)["keep-data"]) < len(found["keep-data"])


def test_the_result_is_replayed_with_its_aliases(tmp_path):
    planted = plant(tmp_path / "job.hrr")
    done = reduce(tmp_path / "job.hrr", "--rename=.", "--map=private.map", "--replayer", scripted("standin $1 2>&1 | tee last"))
    last = (tmp_path / "last").read_text()
    assert "Memory access fault" in last and "_kernel" not in last
    back = run("translate", "--map=private.map", input=last, cwd=tmp_path).stdout
    assert re.search(rf'seq={planted.needed[-1]} .*"stripped_kernel"', back) and not done.capture["reduction"]["fell_back"]


def test_a_result_without_the_fault_falls_back_to_a_larger_candidate(tmp_path):
    """With aliases, the fault shows only if the log is long."""
    plant(tmp_path / "job.hrr")
    fickle = scripted("if grep -qa _kernel $1/events.bin || [ $records -gt 50 ]; then standin $1; fi")
    done = reduce(tmp_path / "job.hrr", "--rename=.", "--map=private.map", "--replayer", fickle)
    assert done.capture["reduction"]["fell_back"] and "this is a larger one" in done.stdout
    assert 50 < done.capture["reduction"]["records"] < 150
    assert "Memory access fault" in stand_in_on(tmp_path / "fault.hrr/pid-701").stderr


def test_if_no_result_shows_the_fault_none_is_written(tmp_path):
    plant(tmp_path / "job.hrr")
    done = reduce(tmp_path / "job.hrr", "--rename=.", "--map=private.map", "--test", holding("stripped_kernel"), code=2)
    assert "--rename" in done.capture["error"] and not (tmp_path / "fault.hrr").exists() and not (tmp_path / "found.json").exists()


def test_a_finding_counts_only_if_it_is_in_the_result(tmp_path):
    plant(tmp_path / "job.hrr")
    assert reduce(tmp_path / "job.hrr", "--deny=buildid_kernel").capture["status"] == "clean"


@pytest.mark.parametrize("form", ["rank", "job.tar.gz", "job.zip"])
def test_the_input_can_be_one_process_or_an_archive(tmp_path, form):
    plant(tmp_path / "job.hrr", "use-after-free")
    if form == "rank":
        (tmp_path / "job.hrr/pid-701").rename(tmp_path / form)
    else:
        subprocess.run(["bsdtar", "caf", form, "job.hrr"], cwd=tmp_path, check=True)
    assert reduce(tmp_path / form).capture["reduction"]["launches"] == 1
