"""list --events, list --address, and the events of list --buffers."""

import re
import struct
import subprocess

import pytest
from support.capture import FIXTURES, make_capture, u32, u64
from support.jobs import BASE, Job, RandomJob, halves, pointer, structure, value
from support.numbering import FORMS
from support.replay_state import Machine
from support.tool import BINARY, report, run
from test_reports import valid_json

A, B, STREAM = BASE, BASE + 0x10000, 0x5100


@pytest.fixture
def job(tmp_path):
    job = Job(tmp_path / "in")
    job.malloc(A), job.stream(STREAM), job.query(), job.query(), job.send(A + 16, b"a prompt", STREAM)
    job.run(pointer(A + 64), value(u32(4242)), structure(b"falcon\0\0" + u64(A + 8), 8), value(struct.pack("<f", 0.125)),
            pointer(B), stream=STREAM, name=b"_Z5scalePf")
    job.free(A), job.run(structure(u64(A + 32)))
    job.finish()
    return job


def rows(*arguments):
    lines = run("list", *arguments).stdout.splitlines()
    return [" ".join(line.split()) for line in lines if re.match(r"\d+  | +\(", line)]


def test_each_record_is_a_line(job):
    assert rows(job.folder, "--events") == [
        f"0 hipMalloc - allocates=@0 at={A:#x} bytes=4096", "1 hipStreamCreate - new-stream=0x5100", "(2 queries: 2-3)",
        "4 hipMemcpyWithStream 0x5100 writes=@0+16 reads=host bytes=8 buffer=8",
        f"5 hipModuleLaunchKernel 0x5100 scale(float*) grid=8,1,1 block=64,1,1 arg0=@0+64 arg2:8=@0+8 arg4={B:#x}(unallocated)",
        "6 hipFree - frees=@0+0", "7 hipModuleLaunchKernel 0 buildid_kernel grid=8,1,1 block=64,1,1"]
    assert rows(job.folder, "--events", "-v")[2:4] == ["2 hipGetDevice -", "3 hipGetDevice -"]


def test_values_need_show_values(job):
    for form in ("text", "json"):
        assert not re.search("4242|falcon|0.125", run("list", job.folder, "--events", "-v", f"--format={form}").stdout)
    assert rows(job.folder, "--events", "--show-values")[4].endswith(
        'arg1=4242 arg2=1668047206,28271,0,0 "falcon" arg3=1040187392(0.125)')


def test_json_has_all(job):
    events = valid_json(run("list", job.folder, "--events", "--show-values", "--format=json").stdout)["captures"][0]["events"]
    assert [event["event"] for event in events] == list(range(8)) and events[2]["query"]
    assert events[5]["pointers"][1] == {"role": "passes", "address": hex(A + 8), "allocation": 0, "offset": 8, "argument": 2, "at": 8}
    assert events[5]["values"][:2] == [
        {"argument": 1, "hex": "92100000", "numbers": [4242]},
        {"argument": 2, "hex": b"falcon".ljust(16, b"\0").hex(), "numbers": [1668047206, 28271, 0, 0], "text": "falcon"}]


def test_names_and_values_stay_text(tmp_path):
    job = Job(tmp_path / "in")
    job.run(value(b'say "\\hi\x1b[2J'), name=b'a"b\\\x1b[2J\xff')
    job.call(700, 200)
    assert "\x1b" not in run("list", job.finish(), "--events", "--show-values").stdout
    first, second = report("list", job.folder, "--events", "--show-values")["events"]
    assert first["kernel"].startswith('a"b\\') and first["values"][0]["text"].startswith('say "\\') and "call" not in second


@pytest.mark.parametrize("version, table", FORMS)
def test_pointers_are_those_of_the_model(tmp_path, version, table):
    job = Job(tmp_path / "in", version=version, table=table)
    RandomJob(job, version, steps=300)
    job.records.reverse()
    machine, events = Machine(job.finish()), report("list", job.folder, "--events")["events"]
    launches = [work for _, work in machine.done if "grid" in events[machine.times.index(work.time)]]
    assert len(launches) > 20
    for work in launches:
        listed = events[machine.times.index(work.time)].get("pointers", [])
        assert [(machine.times[found["allocation"]], found["offset"]) for found in listed] == [found[1:] for found in work.pointers]


def test_the_cut_applies(job, tmp_path):
    assert [row.split()[:2] for row in rows(job.folder, "--events", "--only-events=4")] == [["0", "0"], ["1", "1"], ["4", "2"], ["6", "3"]]
    assert len(report("list", job.folder, "--events", "--until=4")["events"]) == 5
    root = make_capture(tmp_path / "two", ["buildid.hsaco"], processes=2)
    assert {event["process"] for event in report("list", root, "--events")["events"]} == {"pid-700", "pid-701"}
    assert re.findall(r"pid-\d+", run("list", root, "--events", "--process=701").stdout) == ["pid-701"]


def test_an_address_shows_its_allocation_and_what_used_it(job):
    said = run("list", job.folder, "--address", hex(A + 100)).stdout
    assert f"is at offset 100 of @0: 4.0 KiB at {A:#x}, allocated by event 0 and freed by event 6." in said
    assert [row.split()[0] for row in rows(job.folder, "--address", hex(A + 100))] == ["0", "4", "5", "6", "7"]
    assert f"arg0={A + 32:#x}(unallocated)" in said and hex(B) not in said


@pytest.mark.parametrize("address, words, holders", [
    (hex(A + 4096 + 12), "12 bytes behind the end of the nearest, @2", [2]), (f"{B - 1:X}", "1 byte before the nearest, @3", [3]),
    ("(nil)", "before the nearest, @2", [2]), (hex(A), "offset 0 of @2: 4.0 KiB", [0, 2])])
def test_all_that_held_it_or_else_the_nearest(tmp_path, address, words, holders):
    job = Job(tmp_path / "in")
    job.malloc(A, 64), job.free(A), job.malloc(A), job.malloc(B), job.run(*halves(A))
    assert words in run("list", job.finish(), "--address", address).stdout
    found = valid_json(run("list", job.folder, "--address", address, "--format=json").stdout)["captures"][0]
    assert [allocation["allocated_by"] for allocation in found["allocations"]] == holders


@pytest.mark.parametrize("arguments, words", [(["--address=xyz"], "is not an address"), (["--events", "--kernels"], "no other view")])
def test_wrong_requests(job, arguments, words):
    assert words in run("list", job.folder, *arguments, code=2).stderr


def test_code_has_no_events():
    assert "has no events" in run("list", FIXTURES / "buildid.hsaco", "--events", code=2).stderr


def test_a_listing_that_cannot_be_written_is_an_error(job):
    with open("/dev/full", "w", encoding="ascii") as full:
        assert subprocess.run([BINARY, "list", job.folder, "--events"], stdout=full, stderr=subprocess.PIPE, check=False).returncode == 2


def test_buffers_name_their_events(tmp_path):
    job = Job(tmp_path / "in")
    job.send(A, b"a prompt"), job.fetch(A, b"a prompt"), job.blob(b"unnamed")
    for _ in range(3):
        job.send(A, b"a prompt")
    assert [buffer["events"] for buffer in report("list", job.finish(), "--buffers")["buffers"]] == [[0, 2, 3, 4], [1], []]
    assert " 0,2,+2 " in run("list", job.folder, "--buffers").stdout and " 0,2,3,4 " in run("list", job.folder, "--buffers", "-v").stdout
