"""events.bin: versions, identifiers, strings, and logs that a crash cut short."""

import random
import struct

import pytest
from support.capture import (LUID, MARKER, PCI, UUID, Process, assert_replayable, files_of,
                             fixture, make_capture, records_of, u32, u64)
from support.tool import outcomes, report, run, scrub

PATH = b"/srv/private-lab/jobs/input.bc"
MASKED = b"x" * 21 + b"/input.bc"


@pytest.fixture
def process(tmp_path):
    return Process(tmp_path / "cap")


def refused(folder, *options, code=1):
    return outcomes(report("scrub", folder, "-o", folder.with_name("never"), *options, code=code))


@pytest.mark.parametrize("version", range(3, 17))
def test_every_version(tmp_path, version):
    source = make_capture(tmp_path / "cap", ["debug.hsaco", "ccob2.hipfb", "module.bc"], version)
    result = scrub(source)
    assert_replayable(result)
    assert not any(MARKER in data or UUID in data for data in files_of(result).values())
    old, new = records_of(source / "pid-700"), records_of(result / "pid-700")
    assert [(r[:32], len(r)) for r in old] == [(r[:32], len(r)) for r in new]


def test_device_properties_lose_their_identifiers_and_nothing_else(process):
    process.choose_device()
    current, old = map(bytearray, process.records)
    for record, ranges in (current, [(308, 332), (636, 648), (712, 716)]), (old, [(416, 428)]):
        for start, end in ranges:
            record[start:end] = bytes(end - start)
    assert records_of(scrub(process.finish()))[:2] == [current, old]
    assert current[332] == 1  # luidDeviceNodeMask


@pytest.mark.parametrize("call, size, at", [(205, 117, 52), (206, 108, 44), (207, 112, 44)])
def test_ipc_handles(process, call, size, at):
    process.record(call, size, {32: b"\7" * (size - 32)})
    (record,) = process.records
    assert ("ipc-handle", "found") in outcomes(report("check", process.finish(), code=1))
    assert records_of(scrub(process.folder))[0] == record[:at] + bytes(64) + record[at + 64:]
    assert records_of(scrub(process.folder, "--keep=ipc-handle"))[0] == record


def test_the_version_6_branch_with_the_old_numbering(tmp_path):
    process = Process(tmp_path / "cap", version=6, table=327)
    process.choose_device()
    names = [process.fat_binary(fixture("plain.hipfb")), process.link_data(fixture("module.bc")),
             process.module(fixture("debug.hsaco"))]
    process.launch(names[2])
    process.graph_node(names[2])
    process.record(207, 112, {44: b"\7" * 64})
    process.record(3, 108, {44: b"\5" * 64})  # as long as an IPC call, but none
    process.record(7, 349, {84: b"device_variable"})
    process.upload(fixture("assert.hsaco"))
    log = (scrub(process.finish()) / "events.bin").read_bytes()
    assert not any(secret in log for secret in [*names, UUID, MARKER, b"\7" * 64])
    assert b"\5" * 64 in log


def test_an_old_numbering_record_of_no_known_size_is_unchecked(tmp_path):
    process = Process(tmp_path / "cap", version=4)
    process.record(90, 999, {40: b"\xff" * 900})
    assert ("unknown-version", "unchecked") in refused(process.finish(), code=3)


def test_a_call_added_without_a_new_version_moves_the_fat_binary_id(process):
    process.fat_id = 554
    name = process.fat_binary(fixture("ccob2.hipfb"))
    process.record(559, 349, {84: b"device_variable"})
    process.record(555, 108)
    result = scrub(process.finish())
    assert_replayable(result)
    assert name not in (result / "events.bin").read_bytes()


def test_a_newer_version_needs_consent(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco", "ccob2.hipfb"], version=17)
    assert ("unknown-version", "unchecked") in refused(source, code=3)
    run("check", source, code=1)
    result = scrub(source, "--keep=unknown-version")
    assert_replayable(result)
    assert not any(MARKER in data or UUID in data for data in files_of(result).values())
    assert report("check", result, code=3)["status"] == "unchecked"


@pytest.mark.parametrize("call, size", [(600, 48), (0xFFFF, 48), (11, 1600), (53, 300), (259, 72), (557, 400)])
def test_an_unknown_call_or_layout_is_never_clean(process, call, size):
    process.record(552, 64)
    process.record(call, size)
    assert ("unknown-version", "unchecked") in refused(process.finish(), code=3)


def test_records_that_end_before_their_later_fields(tmp_path):
    process = Process(tmp_path / "cap", version=5)
    for call, size in (11, 52), (468, 96), (124, 68), (259, 64), (486, 52), (464, 300), (166, 52):
        process.record(call, size, {36: b"\3" * 16})
    assert records_of(scrub(process.finish()))[:-1] == process.records


def test_a_hash_in_a_field_of_unknown_meaning_follows_and_is_reported(process):
    name = process.module(fixture("debug.hsaco"))
    process.record(3, 76, {43: name})
    assert ("unknown-version", "unchecked") in refused(process.finish(), code=3)
    load, stray, _ = records_of(scrub(process.folder, "--keep=unknown-version"))
    assert stray[43:59] == load[52:68] != name


@pytest.mark.parametrize("options", [[], ["--remove=unused"], ["--remove=buffer,unused"], ["--until=1"]])
@pytest.mark.parametrize(("call", "size", "at"), [(11, 1525, 100), (11, 1525, 308), (205, 117, 60), (468, 759, 120)],
                         ids=["a device's name", "its UUID", "an IPC handle", "a label"])
def test_a_hash_among_bytes_that_are_zeroed_names_nothing(process, call, size, at, options):
    name = process.blob(b"weights" * 50)
    process.allocate(0x7F00_4000_0000, 4096)
    process.record(call, size, {at: name})
    if "--until=1" in options:
        process.upload(b"weights" * 50)
    result = files_of(scrub(process.finish(), *options))
    assert name not in result["events.bin"]
    assert any(b"weights" in data for data in result.values()) == (not options)


def test_a_hash_among_stack_bytes_that_are_kept_follows_its_file(process):
    name = process.module(fixture("debug.hsaco"))
    process.record(11, 1525, {52: b"Radeon", 100: name})
    load, stray, _ = records_of(scrub(process.finish(), "--keep=unknown-version,leftover"))
    assert stray[100:116] == load[52:68] != name


def test_what_follows_the_name_of_a_variable_is_cleared(process):
    process.use_variable(b"counter\0" + process.module(fixture("debug.hsaco")))
    assert records_of(scrub(process.finish()))[1][84:340] == b"counter".ljust(256, b"\0")


def test_a_name_is_no_hash(process):
    process.variable(process.blob(b"weights" * 50))
    assert list(files_of(scrub(process.finish(), "--remove=unused"))) == ["events.bin", "manifest.json"]


def test_an_unknown_record_loses_identifiers_and_fails_on_paths(process):
    process.record(600, 200, {40: UUID, 60: LUID, 72: u32(*PCI), 100: PATH})
    assert ("event-path", "fails") in refused(process.finish(), "--keep=unknown-version")
    record = records_of(scrub(process.folder, "--keep=unknown-version", "--remove=event-path"))[0]
    assert record[32:] == bytes(68) + b"x" * len(PATH) + bytes(100 - len(PATH))


def test_a_link_label_keeps_only_its_file_name(process):
    process.link_data(fixture("module.bc"), PATH + b"\0stale " + MARKER)
    assert records_of(scrub(process.finish()))[0][92:348] == MASKED.ljust(256, b"\0")


def test_a_path_that_replay_opens_is_masked_only_on_request(process):
    process.record(469, 727, {76: PATH})
    assert ("event-path", "fails") in refused(process.finish())
    assert MASKED in records_of(scrub(process.folder, "--remove=event-path"))[0]


@pytest.mark.parametrize("value, kind", [(UUID, "hardware-id"), (b"0002:C5:05.0", "hardware-id"), (LUID, "hardware-id")])
def test_an_identifier_in_a_kernel_argument_is_never_changed(process, value, kind):
    process.launch(arguments=[bytes(8)] * 40 + [value + b"\0"] + [bytes(4)] * 9)
    assert (kind, "fails") in refused(process.finish(), "--remove=event-path")
    assert records_of(scrub(process.folder, "--keep", kind))[0] == process.records[0]


def test_a_path_in_a_kernel_argument_is_masked_only_on_request(process):
    pointer = u64(0x7F12_3456_7800)
    process.launch(arguments=[bytes(8)] * 40 + [pointer + PATH + bytes(2) + pointer])
    assert ("event-path", "fails") in refused(process.finish())
    assert records_of(scrub(process.folder, "--keep=event-path"))[0] == process.records[0]
    assert records_of(scrub(process.folder, "--remove=event-path"))[0] == process.records[0].replace(PATH, b"x" * len(PATH))


def test_a_finding_in_a_launch_names_its_kernel_only_on_request(process):
    process.launch(name=b"attention_kernel", arguments=[PATH + bytes(2)])
    assert "in: attention_kernel" in run("check", process.finish(), "--show-values", code=1).stdout
    assert "attention" not in run("check", process.folder, "-v", code=1).stdout


def test_pointers_that_spell_a_path_are_numbers(process):
    noise = random.Random(1)
    process.launch(arguments=[struct.pack("<3Q", 0x7A2F_0000_0000, 0x7A2F_6261_5C00, 0x7A2F_0000_0200)])
    for _ in range(5000):
        process.launch(arguments=[b"".join(u64(0x7A2F_0000_0000 + noise.getrandbits(32)) for _ in range(8))])
    assert records_of(scrub(process.finish()))[:-1] == process.records


def test_a_path_that_ends_at_an_identifier_is_found_once_that_is_zeroed(process):
    options = "--keep=unknown-version", "--remove=event-path"
    process.record(552, 64)
    process.record(600, 1525, {900: b"/srv/private-lab/kernels/k.hip" + UUID})
    found = report("check", process.finish(), *options, code=1)["findings"]
    assert [f["size"] for f in found if f["kind"] == "event-path"] == [30]
    assert records_of(scrub(process.folder, *options))[1][900:946] == b"x" * 24 + b"/k.hip" + bytes(16)


@pytest.mark.parametrize("call, size, at", [(11, 1525, 52), (11, 1525, 59), (11, 1525, 400), (11, 1525, 900),
                                            (11, 1525, 1212), (11, 1525, 1500), (12, 845, 59), (12, 845, 330),
                                            (12, 845, 460), (12, 845, 800)])
def test_stack_bytes_in_device_properties_become_zeros(process, call, size, at):
    fields = {52: b"Radeon", 352: u32(1024, 1024, 0x7FFFFFFF), size - 1: b"\1"}
    process.record(call, size, fields | {at: b"TOKEN=" + MARKER})
    assert ("leftover", "found") in outcomes(report("check", process.finish(), code=1))
    assert records_of(scrub(process.folder))[0] == process.records[0].replace(b"TOKEN=" + MARKER, bytes(17))
    assert records_of(scrub(process.folder, "--keep=leftover"))[0] == process.records[0]


def test_a_path_among_stack_bytes_that_are_kept_is_still_masked(process):
    process.record(11, 1525, {900: UUID, 1000: PATH})
    assert MARKER not in records_of(scrub(process.finish(), "--keep=leftover"))[0]


def test_a_long_tail_is_searched_and_rewritten_across_its_windows(process):
    name = process.module(fixture("debug.hsaco"))
    tail = bytes(32) + (name + b"\1" + UUID + bytes(4)) * 130_000
    found = report("check", process.finish(ending=tail), code=1)["findings"]
    assert sum(f["count"] for f in found if (f["kind"], f["file"]) == ("hardware-id", "events.bin")) == 130_000
    log = (scrub(process.folder, "--keep=unreadable") / "events.bin").read_bytes()
    assert log[80:] == tail.replace(name, log[60:76]).replace(UUID, bytes(16))


def test_a_long_log_gives_the_same_on_any_number_of_threads(process):
    name = process.module(fixture("debug.hsaco"))
    for number in range(5000):
        process.launch(name, arguments=[bytes(1000)])
        if number % 700 == 0:
            process.choose_device()
    logs = [files_of(scrub(process.finish(), f"-j{threads}"))["events.bin"] for threads in (1, 3)]
    assert logs[0] == logs[1] and UUID not in logs[0] and name not in logs[0]


def test_identifiers_are_found_in_stack_bytes_and_labels(process):
    process.record(11, 1525, {900: UUID.upper(), 1000: PATH})
    process.link_data(fixture("shader.spv"), b"gpu-" + UUID.hex().encode())
    log = (scrub(process.finish()) / "events.bin").read_bytes()
    assert UUID.upper() not in log and UUID.hex().encode() not in log and MARKER not in log


def test_a_grid_size_is_not_a_pci_address(process):
    process.record(13, 76, {36: u32(*PCI)})
    assert records_of(scrub(process.finish()))[0] == process.records[0]


def test_arguments_with_pointers_attributes_and_a_record_longer_than_a_batch(process):
    name = process.module(fixture("debug.hsaco"))
    process.launch(name, arguments=[b"\1" * 60000] * 6)
    body = struct.pack("<QH", 0, 1) + b"k" + name + bytes(28) + struct.pack("<HH", 1, 0)
    body += struct.pack("<BH16xHHH", 3, 16, 2, 0, 8) + u32(1, 8) + u64(5)
    process.record(308, 32 + len(body), {32: body})
    for _ in range(4000):
        process.launch(name)
    result = scrub(process.finish())
    assert_replayable(result)
    assert name not in (result / "events.bin").read_bytes()


@pytest.mark.parametrize("cut", [1, 31, 32, 320, 1524])
def test_a_torn_last_record_is_left_out(process, cut):
    process.choose_device()
    torn = process.records[0][:cut]
    result = scrub(process.finish(ending=torn))
    assert (result / "events.bin").stat().st_size == 8 + 1525 + 845
    kept = (scrub(process.folder, "--keep=leftover") / "events.bin").read_bytes()
    assert len(kept) == 8 + 1525 + 845 + cut and UUID not in kept


def test_zeros_after_a_power_cut_are_a_torn_tail(process):
    process.launch()
    assert records_of(scrub(process.finish(ending=bytes(5000)))) == process.records


@pytest.mark.parametrize("length", [0, 31, 50000, 2**31])
@pytest.mark.parametrize("ending", [None, b""])
def test_records_behind_a_corrupt_length_are_unreadable(process, length, ending):
    process.launch()
    process.record(100, 60)
    process.records[1] = process.records[1][:26] + u32(length) + process.records[1][30:]
    name = process.module(fixture("debug.hsaco"))
    process.choose_device()
    assert ("unreadable", "unchecked") in refused(process.finish(ending), code=3)
    kept = (scrub(process.folder, "--keep=unreadable") / "events.bin").read_bytes()
    assert len(kept) == (process.folder / "events.bin").stat().st_size
    assert name not in kept and UUID not in kept
    assert records_of(scrub(process.folder, "--remove=unreadable")) == process.records[:1]


def test_records_after_the_trailer_are_scrubbed(process):
    log = process.finish() / "events.bin"
    process.choose_device()
    log.write_bytes(log.read_bytes() + b"".join(process.records))
    result = scrub(process.folder)
    assert len(records_of(result)) == 3 and UUID not in (result / "events.bin").read_bytes()


@pytest.mark.parametrize("call, size", [(471, 458), (464, 600), (550, 5000)])
def test_a_path_where_the_tables_expect_numbers_is_never_clean(process, call, size):
    process.record(call, size, {100: PATH})
    assert ("event-path", "fails") in refused(process.finish())


def test_an_identifier_that_reaches_into_a_header_is_not_edited(process):
    process.record(600, 64, {10: UUID})
    assert ("hardware-id", "fails") in refused(process.finish(), "--keep=unknown-version")
