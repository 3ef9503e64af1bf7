"""Every option on every version of the log, and on every table of the old numbering."""

import struct

import pytest
from support.capture import FAT_ID, MARKER, Process, files_of, fixture, make_capture, records_of, u32, u64
from support.numbering import FORMS, OLD_TABLES
from support.replay import WAIT_FOR_STREAM, replay
from support.tool import report, run, scrub

HEAP, STREAM = 0x7F10_4000_0000, 0xA0
WEIGHTS, PROMPT, ANSWER = b"the weights" * 50, b"a prompt", b"the answer"
INSIDE_STREAM_CAPTURE, ITS_END = 14, 15
EVERY_FORM = sorted({*FORMS, *((version, None) for version in FAT_ID if version > 4), (6, 327)}, key=str)


def serve(folder, version, table, pid=700):
    """A job with something for each option to do."""
    process = Process(folder, pid, version, table=table)
    process.fat_binary(fixture("plain.hipfb"))
    process.fat_binary(fixture("ccob2.hipfb"))
    process.variable(b"a_variable")
    process.set_device(0)
    process.allocate(HEAP, 1 << 20)
    process.copy(WEIGHTS[:512] + u64(HEAP + 64), 1)
    process.record(279, 84, {52: u64(len(PROMPT)), 68: process.blob(PROMPT)})
    code = process.module(fixture("debug.hsaco"))
    process.record_event(1, STREAM)
    process.launch(code, b"debug_kernel", [u64(HEAP)])
    process.copy(ANSWER, 2, STREAM)
    process.elapsed_time(1, 1)
    process.begin_capture(STREAM)
    process.launch(name=b"plain_kernel")
    process.end_capture(STREAM)
    process.upload(b"too late")
    return process


def everything(folder):
    return b"".join(files_of(folder).values())


@pytest.mark.parametrize("version, table", EVERY_FORM)
def test_all_options_together(tmp_path, version, table):
    for pid in 700, 701:
        serve(tmp_path / f"cap/pid-{pid}", version, table, pid).finish()
    result = scrub(tmp_path / "cap", "--remove=buffer,unused", "--keep-buffers-below=9", "--process=701", "--rename=.",
                   f"--map={tmp_path}/map.json", f"--until={INSIDE_STREAM_CAPTURE}", "--deny=weights", "--redact=Radeon")
    (process,) = result.glob("pid-*")
    assert len(replay(process).calls) == ITS_END + 1 and PROMPT in everything(result)
    for secret in MARKER, WEIGHTS[:16], ANSWER, b"too late", b"_kernel", b"CCOB", b"gfx90a", b"Radeon":
        assert secret not in everything(result)


# An option, what it takes away, and what it leaves.
OPTIONS = [("--keep=build-id", MARKER, WEIGHTS[:16]), ("--remove=buffer", PROMPT, b"CCOB"), ("--remove=unused", b"CCOB", PROMPT),
           (f"--until={INSIDE_STREAM_CAPTURE}", b"too late", ANSWER), ("--rename=debug", b"debug_kernel", b"plain_kernel"),
           ("--redact=Radeon", b"Radeon", ANSWER)]


@pytest.mark.parametrize("version, table", FORMS)
@pytest.mark.parametrize("option, gone, left", OPTIONS, ids=[row[0] for row in OPTIONS])
def test_each_option_alone(tmp_path, version, table, option, gone, left):
    source = serve(tmp_path / "cap", version, table).finish()
    result = scrub(source, option, *[f"--map={tmp_path}/map.json"] * option.startswith("--rename"))
    assert gone in everything(source) and gone not in everything(result) and left in everything(result)
    replay(result)


@pytest.mark.parametrize("version, table", FORMS)
def test_what_only_reads_works_too(tmp_path, version, table):
    source = serve(tmp_path / "cap", version, table).finish()
    listing = report("list", source, "--processes", "--kernels", "--buffers")
    assert {kernel["mangled"] for kernel in listing["kernels"] if kernel["launches"]} == {"debug_kernel", "plain_kernel"}
    assert sorted((buffer["size"], buffer["direction"]) for buffer in listing["buffers"]) == [
        (8, "upload"), (8, "upload"), (10, "download"), (520, "upload")]
    assert any(finding["kind"] == "match" for finding in report("check", source, "--deny=prompt", code=1)["findings"])


@pytest.mark.parametrize("version, table", FORMS)
@pytest.mark.parametrize("call, size, at", [(259, 80, 64), (268, 88, 72), (287, 88, 72)])
def test_a_withheld_download_still_waits_for_its_stream(tmp_path, version, table, call, size, at):
    process, stream = Process(tmp_path / "cap", version=version, table=table), STREAM * (call != 259)
    process.record_event(1, stream)
    process.record(call, size, {36: u64(0x5555) + u64(HEAP) + u64(10) + u32(2), 64: u64(stream), at: process.blob(ANSWER)})
    process.elapsed_time(1, 1)
    process.record(call, size, {60: u32(2)})
    result = scrub(process.finish(), "--remove=buffer")
    wait = struct.pack("<H", process.ids.get(WAIT_FOR_STREAM, WAIT_FOR_STREAM)) + process.records[2][2:36] + u64(stream)
    assert records_of(result)[:-1] == [*process.records[:2], wait.ljust(size, b"\0"), *process.records[3:]]
    assert report("check", result)["status"] == "clean"
    replay(result)


def test_a_longer_wait_holds_nothing_but_zeros(tmp_path):
    process = Process(tmp_path / "cap")
    process.record(WAIT_FOR_STREAM, 88, {87: b"\1"})
    run("scrub", process.finish(), "-n", code=3)


@pytest.mark.parametrize("version, table", FORMS)
def test_pointers_stay_only_where_the_replayer_can_use_them(tmp_path, version, table):
    result = scrub(serve(tmp_path / "cap", version, table).finish(), "--remove=buffer")
    assert (u64(HEAP + 64) in everything(result / "blobs")) == (version >= 5)


@pytest.mark.parametrize("table", OLD_TABLES)
def test_a_log_without_a_launch_takes_the_table_that_fits(tmp_path, table):
    process = Process(tmp_path / "cap", version=4, table=table)
    process.allocate(HEAP, 4096)
    process.module(fixture("debug.hsaco"))
    process.copy(WEIGHTS, 1)
    process.begin_capture(STREAM)
    process.end_capture(STREAM)
    process.upload(b"too late")
    result = scrub(process.finish(), "--remove=buffer", "--until=3")
    assert len(records_of(result)) == 6 and list(files_of(result / "blobs").values()) == [bytes(len(WEIGHTS))]


def test_tables_that_fit_alike_may_disagree_only_on_what_does_not_matter(tmp_path):
    process = Process(tmp_path / "cap", version=4)
    process.record(338, 52, {36: u64(STREAM)})  # another call of 52 bytes has this id in the last table
    process.record(2, 64)
    scrub(process.finish(), "--remove=buffer,unused")
    (finding,) = [f for f in report("scrub", process.folder, "-n", "--until=0", code=3)["findings"] if f["action"] == "unchecked"]
    assert finding["kind"] == "unknown-version" and "stream capture" in finding["detail"]


def test_a_launch_with_the_id_of_no_table_is_unchecked_and_still_followed(tmp_path):
    process = Process(tmp_path / "cap", version=4)
    process.ids[308] = 340
    code = process.code_object(fixture("debug.hsaco"))
    process.launch(code, b"debug_kernel")
    assert "no table" in run("scrub", process.finish(), "-n", code=3).stdout
    assert code not in everything(scrub(process.folder, "--keep=unknown-version"))


def test_numbers_that_look_like_a_launch_pick_no_table(tmp_path):
    process = Process(tmp_path / "cap", version=4)
    process.record(3, 108, {40: u64(0x55AA_BBCC_0004)})  # __hipRegisterFunction, with a "name" of four bytes
    process.launch(process.module(fixture("debug.hsaco")), b"debug_kernel")
    scrub(process.finish())


@pytest.mark.parametrize("version, call, sizes", [(4, 73, [44, 268]), (4, 74, [52, 276]), (5, 95, [60, 56]), (5, 11, [52, 1525]),
                                                  (5, 551, [84, 349]), (11, 548, [56, 3748])])
def test_both_sizes_of_a_call_are_known(tmp_path, version, call, sizes):
    process = Process(tmp_path / "cap", version=version)
    process.record(process.fat_id, 64)
    process.launch(process.module(fixture("debug.hsaco")), b"debug_kernel")
    for size in sizes:
        process.record(call, size)
    scrub(process.finish())
    process.record(call, 5000)
    run("scrub", process.finish(), "-n", code=3)


def test_a_record_of_version_5_with_the_later_layout_is_scrubbed(tmp_path):
    process = Process(tmp_path / "cap", version=5)
    process.record(207, 112, {44: b"\7" * 64})
    process.graph_node(process.module(fixture("debug.hsaco")), b"debug_kernel")
    result = scrub(process.finish())
    assert b"\7" * 64 not in everything(result) and replay(result).launches


def test_every_summary_names_the_version(tmp_path):
    old, new = (make_capture(tmp_path / f"all/v{version}", ["debug.hsaco"], version) for version in (4, 5))
    result = scrub(new)
    for arguments in (["check", result], ["check", result, "--format=html"], ["scrub", new, "-n"], ["list", new],
                      ["compare", new, result]):
        assert "format version 5" in run(*arguments).stdout
    assert "format versions 4 to 5" in run("scrub", "-n", old, new).stdout
    assert report("compare", new, result)["comparison"]["events_versions"] == [5, 5]
    assert [process["events_version"] for process in report("list", old)["processes"]] == [4]
