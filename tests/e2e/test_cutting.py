"""--process and --until."""

import json
import struct

import pytest
from support.capture import Process, files_of, fixture, make_capture, records_of, write_index
from support.tool import outcomes, report, run, scrub


@pytest.fixture
def process(tmp_path):
    return Process(tmp_path / "cap" / "pid-700")


def finished(process, ending=None):
    process.finish(ending)
    write_index(process.folder.parent, [process])
    return process.folder.parent


def trailer(count):
    return struct.pack("<HQ16xI2xQ4s", 0xFFFF, count, 44, count, b"HEOF")


def idle(process, count=1):
    for _ in range(count):
        process.record(109, 36)


@pytest.mark.parametrize("pids", [[700], [701], [703], [700, 703], [702, 701], [700, 701, 702, 703]])
def test_only_the_named_processes_stay_and_the_index_follows(tmp_path, pids):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"], processes=4)
    options = [f"--process={pid}" for pid in pids]
    result = scrub(source, *options)
    assert sorted(path.name for path in result.iterdir()) == [*["hrrscrub.txt"] * (len(pids) < 4), "manifest.json", *(f"pid-{pid}" for pid in sorted(pids))]
    text = (result / "manifest.json").read_text()
    assert [row["pid"] for row in json.loads(text)["processes"]] == sorted(pids)
    assert json.loads(text)["owner_pid"] == min(pids)
    assert len(text.splitlines()) == 7 + len(pids)
    run("check", scrub(source), *options, code=int(len(pids) < 4))


def test_a_damaged_process_that_goes_is_no_obstacle(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"], processes=2)
    (source / "pid-701/events.bin").write_bytes(b"not a log")
    run("scrub", source, "-n", code=2)
    scrub(source, "--process=700")


def test_a_pid_that_the_capture_lacks_is_refused(tmp_path):
    source = make_capture(tmp_path / "cap", [])
    assert "no process 7" in run("scrub", source, "-o", tmp_path / "out", "--process=700", "--process=7", code=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_process_folder_alone_is_known_by_its_manifest(tmp_path):
    scrub(Process(tmp_path / "cap", pid=42).finish(), "--process=42")


@pytest.mark.parametrize("ending", [None, b"", b"torn"])
def test_the_trailer_the_counts_and_the_files_follow_the_cut(process, ending):
    early = process.upload(b"early")
    process.module(fixture("debug.hsaco"))
    process.upload(b"late")
    process.module(fixture("assert.hsaco"))
    process.fat_binary(fixture("plain.hipfb"))
    process.upload(b"early")
    process.blob(b"never named")
    source = finished(process, ending)
    assert ("unused", "found") in outcomes(report("check", source, "--until=1", code=1))
    result = scrub(source, "--until=1")
    first, _, *end = records_of(result / "pid-700")
    assert first[64:80] == early and end == ([trailer(2)] if ending is None else [])
    assert (result / "pid-700/events.bin").stat().st_size == 8 + 80 + 72 + 44 * len(end)
    assert sorted(files_of(result / "pid-700/blobs").values()) == [b"early", b"never named"]
    assert len(files_of(result / "pid-700/code_objects")) == 1
    for counts in (json.loads((result / "pid-700/manifest.json").read_text()),
                   json.loads((result / "manifest.json").read_text())["processes"][0]):
        assert (counts["event_count"], counts["blob_count"]) == (2, 3)
    assert files_of(scrub(result, "--until=1")) == files_of(result)


def test_the_cut_goes_by_sequence_and_not_by_place(process):
    idle(process, 120_000)
    records = process.records
    wanted = [records[1], *records[2:70_001], records[0]]
    process.records = [records[1], records[-1], *records[2:-1], records[0]]
    assert records_of(scrub(finished(process), "--until=70000", "-j3") / "pid-700") == [*wanted, trailer(70_001)]


def test_a_cut_at_or_past_the_end_changes_nothing(process):
    idle(process, 3)
    source = finished(process)
    for last in 2, 99:
        assert files_of(scrub(source, f"--until={last}")) == files_of(scrub(source))


@pytest.mark.parametrize("until, last", [(0, 0), (1, 6), (2, 6), (4, 6), (5, 6), (6, 6), (7, 7), (8, 8), (9, 9)])
def test_it_never_cuts_inside_a_stream_capture(process, until, last):
    idle(process)
    process.begin_capture(0xA0)
    idle(process)
    process.begin_capture(0xB0)
    process.end_capture(0xA0)
    idle(process)
    process.end_capture(0xB0)
    idle(process)
    process.begin_capture(0xC0, result=1)
    idle(process, 3)
    source = finished(process)
    assert records_of(scrub(source, f"--until={until}") / "pid-700")[-1] == trailer(last + 1)
    said = run("scrub", source, "-n", f"--until={until}").stdout
    assert ("stream capture" in said) == (last != until)


def test_a_log_that_ends_inside_a_stream_capture_stays_whole(process):
    process.begin_capture(0xA0)
    idle(process, 3)
    assert records_of(scrub(finished(process, b""), "--until=1") / "pid-700") == process.records


def test_what_lies_behind_the_cut_is_no_obstacle(process):
    idle(process)
    process.record(600, 48)
    process.record(469, 727, {76: b"/srv/private-lab/jobs/input.bc"})
    process.module(b"junk")
    run("scrub", finished(process), "-n", code=1)
    assert report("check", scrub(process.folder.parent, "--until=0"))["status"] == "clean"


def test_all_of_it_combines_from_a_policy_file(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco", "plain.hipfb"], processes=3)
    options = "--remove=buffer,unused", "--process=701", "--until=6", "--keep-buffers-below=16"
    (tmp_path / "policy.json").write_text(json.dumps(
        {"remove": ["buffer", "unused"], "process": [701], "until": 6, "keep-buffers-below": 16}))
    result = scrub(source, *options)
    assert list(files_of(result / "pid-701/blobs").values()) == [bytes(3000)]
    assert files_of(scrub(source, "--policy", tmp_path / "policy.json")) == files_of(result)
