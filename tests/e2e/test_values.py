"""--remove argument, --keep-data and --max-data."""

import json
import random
import struct

import pytest
from support import replay
from support.capture import files_of, fixture, records_of, u32, u64
from support.jobs import BASE, Job, halves, hidden, pointer, structure, value
from support.numbering import FORMS
from support.tool import report, run, scrub

A, SECRET, STRAY = BASE, b"SECRETED", b"\xA5"
ARGUMENT, BUFFER, BOTH = "--remove=argument", "--remove=buffer", "--remove=argument,buffer"


@pytest.fixture
def job(tmp_path):
    job = Job(tmp_path / "in")
    job.malloc(A)
    return job


def body(folder, event):
    return records_of(folder)[event][32:]


def inputs(folder):
    return [buffer.read() for call in replay.replay(folder).calls for buffer in call.inputs if buffer]


@pytest.mark.parametrize("version, table", FORMS)
def test_values_become_zeros_and_pointers_stay(tmp_path, version, table):
    def arguments(data, small):
        return [pointer(A + 8), value(data), structure(data[:3] + u64(A + 1) + data, 3), structure(data + u64(A + 2) + data[:1]),
                *halves(A + 3), hidden(data), value(data[:4]), value(data[4:]), pointer(small), value(b""),
                pointer(A + 0x9000), structure(u64(A + 0xA000), 0), value(u64(A) if small else bytes(8))]
    job, expected = (Job(tmp_path / name, version=version, table=table) for name in ("in", "expected"))
    for writer, data, small in ((job, SECRET, 77), (expected, bytes(8), 0)):
        writer.malloc(A), writer.run(*arguments(data, small)), writer.memset(A, data[0])
    assert records_of(scrub(job.finish(), ARGUMENT)) == records_of(scrub(expected.finish()))
    run("check", scrub(job.folder), ARGUMENT, code=1)


def test_a_pointer_to_what_was_freed_or_to_a_segment_stays(job):
    job.free(A)
    (job.folder / "regions").mkdir()
    batch = struct.pack("<HQQQI2xII", 0xFFFD, 0, 0, 0, 72, 1, 0) + struct.pack("<BBHIQQq", 0, 1, 0, 0, A + 0x10000, 4096, 0)
    (job.folder / "regions/torch.hrrr").write_bytes(b"HRRR" + u32(1) + batch)
    launch = job.run(structure(u64(A + 8) + u64(A + 0x10008)))
    assert body(scrub(job.finish(), ARGUMENT), launch) == body(scrub(job.folder), launch)


def test_nodes_and_other_calls_lose_their_values(job):
    job.node(0x4000, 0x6100, value(SECRET), pointer(A))
    job.call(329, 321, at44=16, at60=SECRET + u64(A + 1))
    job.call(352, 64, at44=A + 2, at52=SECRET), job.call(350, 72, at44=A + 3, at52=SECRET, at64=SECRET)
    job.call(131, 258, at209=A + 4, at241=SECRET[:4])
    operation = u64(5) + u64(A + 5) + SECRET + u32(1)
    job.call(463, 833, at60=operation), job.call(464, 298, at250=operation)
    job.run(rest=u32(16) + SECRET + u64(A + 6))
    before, after = (b"".join(records_of(folder)) for folder in (scrub(job.finish()), scrub(job.folder, ARGUMENT)))
    assert after == before.replace(SECRET, bytes(8)).replace(SECRET[:4], bytes(4))


# The call, its size, where its structure lies, and the bytes of that which belong to no member, by HIP's headers.
STRUCTURES = {
    "HIP_ARRAY3D_DESCRIPTOR": (1, 92, 52, 40, [(36, 40)]), "hip_Memcpy2D": (72, 212, 44, 136, [(20, 24), (76, 80), (128, 136)]),
    "HIP_MEMCPY3D": (460, 237, 52, 184, [(36, 40), (116, 120)]), "hipMemcpy3DParms": (170, 213, 52, 160, [(156, 160)]),
    "hipMemsetParams": (175, 101, 52, 48, [(12, 16), (32, 40)]), "hipMemPoolProps": (240, 140, 52, 88, [(32, 88)]),
    "hipMemAllocationProp": (230, 101, 68, 32, [(28, 32)]), "hipBatchMemOpNodeParams": (466, 93, 52, 32, [(12, 16), (28, 32)]),
    "hipMemcpy3DBatchOp": (488, 1882, 76 + 112, 112, [(4, 8), (44, 48)]), "hipDeviceProp_t": (12, 845, 52, 792, [(0, 792)]),
    "hipExtent": (216, 68, 44, 24, [])}


@pytest.mark.parametrize("name", STRUCTURES)
def test_stray_bytes_of_a_structure_go_and_its_members_stay(job, name):
    call, size, at, length, strays = STRUCTURES[name]
    event, expected = job.call(call, size, **{f"at{at}": STRAY * length}), bytearray(STRAY * length)
    for start, end in strays:
        expected[start:end] = bytes(end - start)
    assert records_of(scrub(job.finish(), ARGUMENT))[event][at:at + length] == expected


def test_attributes_keep_what_their_id_uses(job):
    def attribute(id, data, fill):
        return u32(id) + fill * 4 + data.ljust(64, fill)
    window = u64(A) + u32(1, 2, 3)
    rests = [u32(2, 72) + attribute(8, u32(3), fill) + attribute(1, window + fill * 4 + u64(64), fill) for fill in (STRAY, b"\0")]
    launch, setting = job.run(rest=rests[0]), job.call(485, 120, at44=u32(3), at56=u32(2) + STRAY * 60)
    out = scrub(job.finish(), ARGUMENT)
    assert body(out, launch).endswith(rests[1]) and body(out, setting).endswith(u32(2) + bytes(60))


@pytest.mark.parametrize("write", [lambda job: job.run(rest=SECRET), lambda job: job.call(485, 120, at44=u32(99), at56=SECRET),
                                   lambda job: job.call(552, 64, at40=SECRET)], ids=["a launch's end", "an attribute", "a new call"])
def test_bytes_that_may_be_values_are_never_called_clean(tmp_path, write):
    job = Job(tmp_path / "in", version=15)
    write(job)
    scrub(job.finish())
    assert "which of this record's bytes are values" in run("scrub", job.folder, "-o", tmp_path / "out", ARGUMENT, code=3).stdout
    assert SECRET in b"".join(records_of(scrub(job.folder, ARGUMENT, "--accept=unknown-version")))


def test_a_denied_word_or_a_path_matters_only_where_it_is_kept(job):
    launch = job.run(value(b"falcon"), value(b"/home/user/models/weights.bin\0"))
    upload = job.send(A, b"to falcon")
    scrub(job.finish(), BOTH, "--deny=falcon", f"--keep-data={upload}:0-2")
    for kept in (f"{launch}.0", f"{launch}.1", f"{upload}", f"{upload}:3-8"):
        run("scrub", job.folder, "-o", job.folder.with_name("no"), BOTH, "--deny=falcon", f"--keep-data={kept}", code=1)


@pytest.mark.parametrize("kept, first, second", [
    (["1"], SECRET, b"abc" + u64(A) + b"def"), (["1.0"], SECRET, bytes(3) + u64(A) + bytes(3)),
    (["1.0:2-3", "1.0:7", "1.1:12-99"], b"\0\0CR\0\0\0D", bytes(3) + u64(A) + b"\0ef")])
def test_kept_arguments(job, kept, first, second):
    for _ in range(2):
        job.run(value(SECRET), structure(b"abc" + u64(A) + b"def"))
    launches = replay.replay(scrub(job.finish(), ARGUMENT, "--keep-data=" + ",".join(kept))).launches
    assert [launch.arguments for launch in launches] == [(first, second), (bytes(8), bytes(3) + u64(A) + bytes(3))]


@pytest.mark.parametrize("version, table", FORMS)
def test_a_kept_buffer_is_withheld_where_another_event_names_it(tmp_path, version, table):
    job, data = Job(tmp_path / "in", version=version, table=table), b"0123456789abcdef"
    job.run(), job.malloc(A)
    events = [job.send(A, data) for _ in range(4)]
    out = scrub(job.finish(), BUFFER, f"--keep-data={events[1]}", f"--keep-data={events[2]}:4-7", f"--keep-data={events[3]}:15")
    assert inputs(out) == [bytes(16), data, bytes(4) + b"4567" + bytes(8), bytes(15) + b"f"]
    assert len(files_of(out / "blobs")) == 4


@pytest.mark.parametrize("seed", range(12))
def test_kept_bytes_stand_among_zeros_and_pointers(job, seed):
    noise = random.Random(seed)
    words = [noise.choice([u64(A + noise.randrange(4096)), noise.randbytes(8), bytes(8)]) for _ in range(40)]
    lead = bytes(noise.choice([0, (1 << 20) - 160]))  # across the pieces that a file is read in
    data = lead + b"".join(words) + b"end"
    expected = bytearray(lead + b"".join(word if word.endswith(u64(A)[2:]) else bytes(8) for word in words) + bytes(3))
    ranges = [(start := len(lead) + noise.randrange(323), start + noise.randrange(30)) for _ in range(noise.randint(1, 6))]
    for first, last in ranges:
        expected[first:last + 1] = data[first:last + 1]
    upload = job.send(A, data)
    assert inputs(scrub(job.finish(), BUFFER, *(f"--keep-data={upload}:{first}-{last}" for first, last in ranges))) == [expected]


def test_bytes_are_kept_of_each_buffer_of_a_record(job):
    launch = job.run(value(SECRET), snapshots=[(A, b"first snapshot"), (A, b"2nd")])
    out = scrub(job.finish(), BOTH, f"--keep-data={launch}:2-4")
    assert inputs(out) == [b"\0\0rst" + bytes(9), b"\0\0d"] and SECRET not in body(out, launch)


def test_a_kept_download_is_still_compared(job):
    first, _ = job.fetch(A, b"the answer"), job.fetch(A, b"the answer")
    calls = replay.replay(scrub(job.finish(), BUFFER, f"--keep-data={first}")).calls
    assert [[buffer.read() for buffer in call.expected] for call in calls[1:]] == [[b"the answer"], []]


def test_a_part_of_a_buffer_that_is_code_too(job):
    job.fat_binary(fixture("debug.hsaco"))
    upload = job.send(A, fixture("debug.hsaco"))
    assert inputs(scrub(job.finish(), BUFFER, f"--keep-data={upload}:0-3"))[0].rstrip(b"\0") == b"\x7fELF"


def test_small_inputs_stay_whole_all_the_same(job):
    upload = job.send(A, SECRET)
    assert inputs(scrub(job.finish(), BUFFER, "--keep-buffers-below=1K", f"--keep-data={upload}:0")) == [SECRET]


@pytest.mark.parametrize("options, words", [
    (["--keep-data=9"], "there is no event 9; the last is 3"), (["--keep-data=1.2"], "1.2: there is no argument 2; the last is 1"),
    (["--keep-data=1.0:8"], "there is no byte 8; the last is 7"), (["--keep-data=2:5-9"], "there is no byte 5; the last is 4"),
    (["--keep-data=1:0"], "the event has no buffer"), (["--keep-data=0.0"], "the event has no arguments"),
    (["--keep-data=3:0-1"], "can only be kept whole"), (["--keep-data=2", "--only-events=1"], "event 2 is not among those that stay"),
    (["--keep-data=1.x"], "'1.x' is not an event (812)"), (["--keep-data=2:4-1"], "is not an event"),
    (["--keep-data=1", "--keep=buffer,argument"], "cannot be both")])
def test_what_is_not_there_is_an_error(job, options, words):
    job.run(value(SECRET), pointer(A)), job.send(A, b"input"), job.fetch(A, b"output")
    assert words in run("scrub", job.finish(), "-o", job.folder.with_name("out"), BOTH, *options, code=2).stderr


def test_keep_data_goes_with_a_removal(job):
    assert "go with --remove buffer or --remove argument" in run("check", job.finish(), "--keep-data=0", code=2).stderr


def test_one_policy_serves_the_scrub_the_proof_and_the_check_of_the_result(job, tmp_path):
    job.query(), job.run(value(SECRET))
    upload, launch = job.send(A, b"in\0put"), job.run(value(SECRET), pointer(A))
    policy = {"remove": ["buffer", "argument"], "only-events": [upload, launch], "keep-data": [f"{upload}:0-3", launch + 0.0],
              "max-data": 11}
    (path := tmp_path / "policy.json").write_text(json.dumps(policy))
    made = report("scrub", job.finish(), "-o", tmp_path / "out", "--policy", path)
    checked = report("check", tmp_path / "out", "--policy", path)
    assert made["remaining"]["kept_data"] == checked["remaining"]["kept_data"] == {
        "bytes": 11, "buffers": {"count": 1, "bytes": 3}, "argument_bytes": 8}
    run("compare", job.folder, tmp_path / "out", "--policy", path)
    run("check", scrub(job.folder), "--policy", path, code=1)
    run("check", tmp_path / "out", BOTH, code=1)
    for command in (["check", tmp_path / "out"], ["scrub", job.folder, "-o", tmp_path / "no"]):
        assert "more data than --max-data allows" in run(*command, "--policy", path, "--max-data=10", code=1).stdout


def test_what_max_data_lets_pass_is_still_searched(job):
    job.send(A, b"falcon")
    run("check", out := scrub(job.finish()), BUFFER, "--max-data=6")
    run("check", out, BUFFER, "--max-data=6", "--deny=falcon", code=1)


def test_max_data_counts_downloads_and_lets_no_unnamed_blob_pass(job):
    job.fetch(A, b"output")
    run("check", out := scrub(job.finish()), BUFFER, "--max-data=6")
    run("check", out, BUFFER, "--max-data=5", code=1)
    job.blob(b"x")
    run("check", scrub(job.finish()), BUFFER, "--max-data=1M", code=1)


@pytest.mark.parametrize("made, claimed", [
    ([BOTH, "--keep-data=1.0"], [BOTH]), ([BOTH], [BOTH, "--keep-data=1.0"]), ([BOTH, "--keep-data=1.0:0-3"], [BOTH, "--keep-data=1.0:0-2"]),
    ([BOTH, "--keep-data=2"], [BOTH, "--keep-data=2:0-3"]), ([BOTH, "--keep-data=2:0-3"], [BOTH, "--keep-data=2:0-4"]),
    ([BOTH, "--keep-data=2:0-4"], [BOTH, "--keep-data=2:0-3"]), ([BOTH, "--keep-data=2"], [BOTH, "--keep-data=3"]),
    ([BOTH], [BOTH, "--keep-data=4"]), ([BOTH, "--keep-data=4"], [BOTH]), ([BUFFER], [BOTH]), ([BOTH], [BUFFER]),
    (["--only-events=1"], []), (["--only-events=2"], ["--only-events=3"]), (["--only-events=1-2"], ["--only-events=1"]),
    ([], ["--only-events=1"]), (["--remove=timing"], []), ([], ["--remove=timing"])])
def test_compare_wants_exactly_what_the_options_say(job, made, claimed):
    job.run(value(SECRET)), job.send(A, SECRET), job.send(A, SECRET), job.fetch(A, b"output")
    run("compare", job.finish(), scrub(job.folder, *made), *claimed, code=1)


def test_the_summary_says_what_is_left(job):
    launch = job.run(value(SECRET), value(b"ab"))
    said = run("scrub", job.finish(), "-o", job.folder.with_name("out"), ARGUMENT, f"--keep-data={launch}.1").stdout
    assert "8 bytes of arguments and other values" in said and "2 bytes of arguments, not counting" in said
    assert "--max-data 2 " in said and "a fault that depends on values may not reproduce" in said
