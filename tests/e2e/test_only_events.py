"""--only-events: the chosen records, and all that they rely on. JOB_SEEDS sets the number of random programs."""

import json
import os
import random
import struct

import pytest
from support import replay
from support.capture import NO_HASH, files_of, fixture, make_capture, records_of, u32, u64, write_index
from support.jobs import BASE, Job, RandomJob, halves, pointer, structure, value
from support.numbering import FORMS
from support.replay_state import Machine
from support.tool import outcomes, report, run, scrub

A, B, C = BASE, BASE + 0x10000, BASE + 0x20000
STREAM, SIDE, EVENT, GRAPH, EXEC = 0x5100, 0x5200, 0xE100, 0x6100, 0xEC00


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path / "in")


def only(*events):
    return "--only-events=" + ",".join(map(str, events))


def old_numbers(folder):
    """By the time stamps that Process gives."""
    return [(call.number(10) - 5000) // 70 for call in replay.replay(folder).calls]


def kept(job, *events, options=()):
    out = scrub(job.finish(), only(*events), *options)
    numbers = old_numbers(out)
    assert [call.sequence for call in replay.replay(out).calls] == list(range(len(numbers)))
    assert replay.replay(out).is_complete and json.loads((out / "manifest.json").read_text())["event_count"] == len(numbers)
    listed = report("list", job.folder, "--events", only(*events), *options)["events"]
    assert [(event["event"], event["new_event"]) for event in listed] == list(zip(numbers, range(len(numbers))))
    return numbers


def refusal(job, *options):
    result = run("scrub", job.folder, "-o", job.folder.with_name("out"), *options, code=2)
    assert not job.folder.with_name("out").exists()
    return result.stderr


@pytest.mark.parametrize("seed", range(int(os.environ.get("JOB_SEEDS", 70))))
def test_what_stays_of_a_random_program_meets_the_same_allocations_and_handles(tmp_path, seed):
    version, table = (FORMS + [(12, None)] * 3)[seed % 10]
    job, noise = Job(tmp_path / "in", version=version, table=table), random.Random(seed)
    RandomJob(job, seed)
    job.run()
    if seed % 3 == 0:  # threads write out of order
        for _ in range(20):
            job.records.insert(noise.randrange(len(job.records)), job.records.pop(noise.randrange(len(job.records))))
    chosen = noise.sample(range(len(job.records)), noise.choice([1, 3, 10, 40]))
    before = Machine(job.finish())
    assert not before.unknown
    for options in ([], ["--remove=argument"]):
        after = Machine(scrub(job.folder, only(*chosen), *options))
        stays = set(after.times)
        assert not after.unknown and {before.times[event] for event in chosen} <= stays
        assert after.done == [(graph, work) for graph, work in before.done if work.time in stays and graph in {None, *stays}]
        assert not [work for graph, work in after.done if not graph and (work.time - 5000) // 70 not in chosen]
        assert after.memory == {base: made for base, made in before.memory.items() if made[1] in stays}
    exempt = noise.sample(chosen, min(3, len(chosen)))
    scrub(job.folder, only(*chosen), "--remove=argument,buffer,timing,unused", *(f"--keep-data={event}" for event in exempt))


def test_a_fault_that_needs_two_small_buffers_comes_down_to_ten_records(job):
    for number in range(200):
        job.query(), job.device(0), job.malloc(C + 0x1000 * number), job.send(C + 0x1000 * number, b"a prompt %d" % number)
    needed = [1, job.stream(STREAM), job.malloc(A), job.malloc(B)]
    chosen = [job.send(A, b"indices"), job.send(B, b"table"), job.run(pointer(A), pointer(B + 8), stream=STREAM)]
    job.run(pointer(C), stream=STREAM)
    needed += [*chosen, job.free(A), job.free(B), job.call(337, 44, at36=STREAM)]
    assert kept(job, *chosen) == needed and len(needed) == 10
    assert sorted(files_of(job.folder.with_name("out0-in") / "blobs").values()) == [b"indices", b"table"]


@pytest.mark.parametrize("arguments, is_kept", [
    ([pointer(A + 5)], True), ([structure(b"abc" + u64(A + 5), 3)], True), ([structure(b"abc" + u64(A + 5) + b"d")], True),
    (halves(A + 5), True), ([value(u64(A))], False), ([halves(A)[0], value(b"x"), halves(A)[1]], False),
    ([pointer(A + 4096)], False), ([struct.pack("<BHQ", 2, 8, A)], False)])
def test_pointers_are_found_as_the_replayer_finds_them(job, arguments, is_kept):
    job.malloc(A)
    assert kept(job, job.run(*arguments)) == [0, 1][not is_kept:]


def test_two_small_numbers_in_a_structure_are_no_pointer(job):
    job.malloc(0x7E00_0000_0000, 1 << 20)
    assert kept(job, job.run(structure(u32(77, 0x7E00)))) == [1]


def test_an_address_belongs_to_the_live_allocation_that_starts_last(job):
    job.malloc(A), job.free(A)
    outer, inner = job.malloc(A, 0x8000), job.call(198, 72, at36=A + 0x1000, at44=16, at56=job.blob(bytes(16)))
    into_inner, behind_inner = job.run(pointer(A + 0x1008)), job.run(pointer(A + 0x2000))
    assert kept(job, into_inner) == [inner, into_inner]
    assert kept(job, behind_inner) == [outer, behind_inner]


def test_earlier_writers_and_waits_stay_out(job):
    job.malloc(A), job.send(A, b"weights"), job.memset(A), job.call(66, 36)
    assert kept(job, job.run(pointer(A))) == [0, 4]


@pytest.mark.parametrize("options", [[], ["--remove=buffer"]])
def test_what_a_kept_buffer_points_into_stays(job, options):
    job.malloc(A), job.malloc(B), job.malloc(C), job.call(197, 56, at36=C + 0x10000, at44=64), job.malloc(C + 0x20000)
    table, launch = job.send(A, u64(B + 16) + b"7 bytes"), job.run(snapshots=[(C + 0x10000, u64(C))])
    assert kept(job, table, launch, options=options) == [0, 1, 2, 3, table, launch]


def test_the_host_side_of_a_copy_matters_only_in_a_graph(job):
    job.malloc(A), job.stream(STREAM)
    pinned = job.call(198, 72, at36=B, at44=7, at56=job.blob(b"private"))
    plain = job.send(A, b"x", host=B)
    job.begin(STREAM), job.send(A, b"x", STREAM, host=B), job.end(STREAM, GRAPH), job.instantiate(EXEC, GRAPH)
    assert kept(job, plain) == [0, plain]
    assert pinned in kept(job, job.run_graph(EXEC))


def test_mapped_memory_keeps_its_reservation_its_handle_and_its_access(job):
    job.call(226, 76, at36=A, at44=0x20000), job.call(230, 101, at36=0x9100, at44=4096), job.call(230, 101, at36=0x9200, at44=4096)
    job.call(238, 76, at36=A, at44=4096, at60=0x9100), job.call(257, 80, at36=A, at44=4096)
    launch = job.run(pointer(A + 8))
    job.call(238, 76, at36=B, at44=4096, at60=0x9200)
    assert kept(job, launch) == [0, 1, 3, 4, launch]


def test_pitched_memory_pools_and_second_addresses(job):
    job.call(224, 68, at36=A, at52=100, at60=4)
    job.call(240, 140, at36=0x9100), job.call(220, 68, at36=B, at44=64, at52=0x9100)
    job.call(197, 56, at36=C, at44=64), job.call(195, 56, at36=C + 0x10000, at44=C)
    launches = [job.run(pointer(address)) for address in (A + 3 * 256 + 99, B, C + 0x10000 + 63)]
    assert [kept(job, launch)[:-1] for launch in launches] == [[0], [1, 2], [3, 4]]


def test_the_device_and_earlier_settings_stay(job):
    job.device(2), job.call(63, 52), job.device(1), job.device(1), job.stream(STREAM), job.call(485, 120, at36=STREAM)
    launch = job.run(stream=STREAM)
    job.call(63, 52), job.call(485, 120, at36=STREAM), job.device(0)
    assert kept(job, launch) == [0, 1, 2, 4, 5, launch]


@pytest.fixture
def graph(job):
    """The numbers of a capture that forks to a second stream, and of two launches of its graph."""
    job.malloc(A), job.malloc(B), job.stream(STREAM), job.stream(SIDE), job.event(EVENT)
    frame = [2, 3, 4, job.begin(STREAM), job.call(381, 44), job.mark(EVENT, STREAM), job.wait_for(EVENT, SIDE)]
    first, second, _, _ = job.run(pointer(A), stream=STREAM), job.run(pointer(B), stream=SIDE), job.run(), job.query()
    frame += [job.mark(EVENT, SIDE), job.wait_for(EVENT, STREAM), job.end(STREAM, GRAPH), job.instantiate(EXEC, GRAPH)]
    return frame, first, second, [job.run_graph(EXEC), job.run_graph(EXEC)]


def test_a_graph_keeps_its_whole_capture(job, graph):
    frame, first, second, runs = graph
    assert kept(job, runs[1]) == sorted([0, 1, *frame, first, second, runs[1]])


def test_of_a_capture_with_chosen_launches_only_those_stay(job, graph):
    frame, _, second, runs = graph
    assert kept(job, second, runs[1]) == sorted([1, *frame, second, runs[1]])


def test_a_launch_in_a_capture_brings_the_launches_of_its_graph(job, graph):
    frame, first, _, runs = graph
    assert kept(job, first) == sorted([0, *frame, first, *runs])
    assert kept(job, first, options=[f"--until={runs[0]}"]) == sorted([0, *frame, first, runs[0]])


def test_later_changes_to_a_graph_go(job):
    job.call(134, 48, at36=GRAPH), job.node(0x4000, GRAPH), job.call(137, 44, at36=0x4000), job.node(0x4100, GRAPH)
    job.instantiate(EXEC, GRAPH), job.node(0x4100, EXEC, value(b"first"), call=147)
    launch = job.run_graph(EXEC)
    job.node(0x4200, GRAPH), job.node(0x4100, EXEC, value(b"later"), call=147)
    assert kept(job, launch) == list(range(launch + 1))


def test_timing_events_needs_a_wait_and_takes_no_copy_unasked(job):
    job.malloc(A), job.event(EVENT), job.mark(EVENT)
    copy, timing = job.fetch(A, b"the answer"), job.call(79, 60, at44=EVENT, at52=EVENT)
    job.finish()
    assert f"add the copy to --only-events, or leave event {timing} out" in refusal(job, only(timing))
    assert kept(job, copy, timing) == [0, 1, 2, copy, timing]


@pytest.mark.parametrize("code", [NO_HASH, "stale"])
def test_of_the_fat_binaries_only_those_stay_that_have_a_name(job, code):
    job.fat_binary(fixture("debug.hsaco"))
    job.fat_binary(fixture("assert.hsaco")), job.fat_binary(fixture("assert.hsaco"))
    own, by_name = job.run(), job.run(name=b"assert_kernel", code=job.code if code == "stale" else code)
    assert kept(job, own) == [own] and not files_of(job.folder.with_name("out0-in") / "blobs")
    assert kept(job, by_name) == [1, by_name]


@pytest.mark.parametrize("by_address", [False, True])
def test_a_variable_keeps_its_registration_and_its_code(job, by_address):
    job.fat_binary(fixture("debug.hsaco")), job.fat_binary(fixture("cmdline.hsaco"))
    job.variable(b"__hip_cuid_4a600837514062b1", on_device=range(A, A + 4)), job.variable(b"other", 0x5555_0000_2000)
    use = job.run(pointer(A)) if by_address else job.call(111, 52, at36=A, at44=0x5555_0000_1000)
    assert kept(job, use) == [1, 2, use]


def test_numbers_start_at_zero_even_if_all_stays(job):
    job.query(), job.run(), job.run()
    del job.records[0]
    assert kept(job, "1-2") == [1, 2]


def test_choosing_all_of_a_whole_log_changes_no_record(job):
    job.query(), job.run()
    assert records_of(scrub(job.finish(), only("0-1"))) == records_of(scrub(job.folder))


def test_a_log_without_a_trailer_gets_none(job):
    job.query(), job.run()
    assert not replay.replay(scrub(job.finish(ending=b"torn"), only(1))).has_trailer


def test_unknown_needs_are_refused_whatever_is_accepted(job):
    job.malloc(A)
    unknown, known, lacking = job.call(700, 200), job.run(pointer(A)), job.run(pointer(B))
    job.finish()
    assert f"event {unknown} has a layout that the tables lack" in refusal(job, only(unknown), "--accept=unknown-version")
    assert f"may come from event {unknown}" in refusal(job, only(lacking), "--accept=unknown-version")
    assert kept(job, known) == [0, known]


@pytest.mark.parametrize("damage, words", [(lambda records: records.pop(2), "event 2 is missing"),
                                           (lambda records: records.insert(2, records[2]), "event 2 is there twice")])
def test_a_gap_or_a_repeat_matters_only_before_a_chosen_event(job, damage, words):
    job.malloc(A), job.run(pointer(A)), job.free(A), job.run()
    damage(job.records)
    job.finish()
    assert words in refusal(job, only(3))
    assert old_numbers(scrub(job.folder, only(1))) == [0, 1]


@pytest.mark.parametrize("options, words", [
    ([only(0, 9)], "there is no event 9; the last is 1"), ([only("1-7")], "there is no event 7; the last is 1"),
    ([only("3-1")], "'3-1' is neither a number nor a rising range"), ([only("1,")], "'' is neither"),
    ([only(1), "--until=0"], "event 1 lies behind --until 0")])
def test_a_wrong_list_is_refused(job, options, words):
    job.query(), job.run(), job.finish()
    assert words in refusal(job, *options)


def test_it_needs_exactly_one_process(tmp_path):
    root = make_capture(tmp_path / "in", ["buildid.hsaco"], processes=2)
    assert "needs exactly one process, and there are 2" in run("check", root, only(1), code=2).stderr
    assert "exactly one process" in run("compare", root, root, only(1), code=2).stderr
    out = scrub(root, only(3), "--process=701")
    assert [row["event_count"] for row in json.loads((out / "manifest.json").read_text())["processes"]] == [1]


def test_check_says_that_the_choice_is_not_made_yet(job):
    job.query(), job.run()
    assert "1 record that --only-events neither names nor needs" in run("check", scrub(job.finish()), only(1), code=1).stdout


@pytest.mark.parametrize("option", [only(0), "--remove=argument", "--remove=timing", "--process=crashed"])
def test_nothing_is_given_up_in_place(job, option):
    job.run(value(b"a value"))
    before = files_of(job.finish())
    assert "does not work in place" in run("scrub", "--in-place", job.folder, option, code=2).stderr
    assert files_of(job.folder) == before


def test_check_finds_values_and_times(job):
    job.run(value(b"a value"))
    plain = scrub(job.finish())
    assert outcomes(report("check", plain, "--remove=argument,timing", code=1)) >= {("argument", "found"), ("timing", "found")}


@pytest.mark.parametrize("events", ["0, 2-3", [0, "2-3"], ["0,2-3", 3]])
def test_the_policy_key(job, tmp_path, events):
    job.run(), job.run(), job.run(), job.run()
    (tmp_path / "policy.json").write_text(json.dumps({"only-events": events}))
    result = run("scrub", job.finish(), "-o", tmp_path / "out", "--policy", tmp_path / "policy.json", "--format=json")
    assert old_numbers(tmp_path / "out") == [0, 2, 3] and json.loads(result.stdout)["policy"]["only_events"] == "0,2-3"
    run("scrub", job.folder, "-o", tmp_path / "less", "--policy", tmp_path / "policy.json", only(1))
    assert old_numbers(tmp_path / "less") == [1]


def test_until_past_the_end_is_a_warning(job):
    job.query(), job.run()
    assert "Warning: --until 2 lies past the end" in run("scrub", "-n", job.finish(), "--until=2").stdout
    assert "Warning" not in run("scrub", "-n", job.folder, "--until=1").stdout


def test_crashed_picks_the_processes_that_did_not_finish(tmp_path):
    jobs = [Job(tmp_path / "in" / f"pid-{pid}", pid) for pid in range(700, 704)]
    for job in jobs:
        job.run()
        job.finish()
    write_index(tmp_path / "in", jobs)
    assert "no process crashed" in run("check", tmp_path / "in", "--process=crashed", code=2).stderr
    jobs[1].finish(ending=b"")
    (jobs[3].finish(ending=b"") / "manifest.json").unlink()
    for more, pids in (([], [701, 703]), (["--process=700"], [700, 701, 703])):
        out = scrub(tmp_path / "in", "--process=crashed", *more)
        assert sorted(path.name for path in out.glob("pid-*")) == [f"pid-{pid}" for pid in pids]
        assert [row["pid"] for row in json.loads((out / "manifest.json").read_text())["processes"]] == pids
    assert "is still there" in run("compare", tmp_path / "in", out, "--process=crashed", code=1).stdout
