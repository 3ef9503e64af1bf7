"""--remove buffer: inputs become zeros, expected downloads lose their hash, and the rest goes."""

import json
import random
import struct
import subprocess

import pytest
from support.capture import (NO_HASH, Process, blob_path, content_hash, files_of, fixture,
                             hash_name, records_of, u32, u64)
from support.tool import outcomes, report, run, scrub

SECRET = random.Random(1).randbytes(4096)
OTHER = random.Random(2).randbytes(4096)
ZEROS = content_hash(bytes(4096))
HEAP = 0x7F10_4000_0000
WITHHOLD = "--remove=buffer"


@pytest.fixture
def process(tmp_path):
    return Process(tmp_path / "cap")


def blobs(folder):
    return sorted(files_of(folder / "blobs").values())


def assert_gone(folder, *buffers):
    for path, data in files_of(folder).items():
        for buffer in buffers:
            digest = content_hash(buffer)
            assert buffer[:16] not in data and digest not in data
            assert hash_name(digest) not in path and hash_name(digest).encode() not in data


# (call, length of its record, offset of the hash, offset of the buffer's length)
UPLOADS = [(259, 80, 64, 52), (268, 88, 72, 52), (287, 88, 72, 52), (278, 76, 60, 52),
           (279, 84, 68, 52), (198, 72, 56, 44), (130, 253, 237, 84), (173, 96, 80, 60),
           (151, 104, 88, 68)]
# (call, length of its record, offset of the upload's hash); the download's follows it
PITCHED = [(260, 120, 88), (261, 128, 96), (266, 236, 204), (395, 236, 204), (267, 244, 212),
           (403, 244, 212), (73, 268, 236), (74, 276, 244), (72, 212, 180), (280, 212, 180),
           (281, 220, 188)]


@pytest.mark.parametrize("call, size, at, length_at", UPLOADS)
def test_every_upload_names_zeros_of_its_length(process, call, size, at, length_at):
    kind = {60: u32(1)} if call in (259, 268, 287) else {}
    process.record(call, size, {length_at: u64(4096), at: process.blob(SECRET)} | kind)
    result = scrub(process.finish(), WITHHOLD)
    assert records_of(result)[0] == process.records[0][:at] + ZEROS + process.records[0][at + 16:]
    assert files_of(result)[blob_path(ZEROS)] == bytes(4096)
    assert_gone(result, SECRET)


@pytest.mark.parametrize("call, size, at", PITCHED)
def test_a_pitched_copy_loses_both_its_buffers(process, call, size, at):
    process.record(call, size, {at: process.blob(SECRET) + process.blob(OTHER)})
    result = scrub(process.finish(), WITHHOLD)
    assert records_of(result)[0][at:at + 32] == ZEROS + NO_HASH
    assert blobs(result) == [bytes(4096)]


@pytest.mark.parametrize("call, size, at", [(259, 80, 64), (268, 88, 72), (287, 88, 72), (272, 76, 60), (273, 84, 68)])
@pytest.mark.parametrize("stored", [True, False])
def test_an_expected_download_loses_its_hash(process, call, size, at, stored):
    kind = {60: u32(2)} if call in (259, 268, 287) else {}
    process.record(call, size, {52: u64(4096), at: process.blob(SECRET) if stored else content_hash(SECRET)} | kind)
    assert ("buffer", "found") in outcomes(report("check", process.finish(), WITHHOLD, code=1))
    result = scrub(process.folder, WITHHOLD)
    assert records_of(result)[0][at:at + 16] == NO_HASH and not blobs(result)


def test_snapshots_of_launches_and_graph_launches(process):
    code = process.module(fixture("stripped.hsaco"))
    process.launch(code, b"stripped_kernel", snapshots=[process.blob(SECRET)])
    process.record(166, 52 + 2 + 41, {52: b"\1", 54 + 16: u64(4096) + process.blob(OTHER)})
    result = scrub(process.finish(), WITHHOLD)
    assert [record.count(ZEROS) for record in records_of(result)] == [0, 1, 1, 0]
    assert_gone(result, SECRET, OTHER)


def test_equal_contents_are_stored_once_and_as_holes(process):
    for seed in range(5):
        process.upload(random.Random(seed).randbytes(1 << 18))
    process.upload(bytes(1 << 18))
    process.upload(SECRET)
    result = scrub(process.finish(), WITHHOLD)
    assert blobs(result) == [bytes(4096), bytes(1 << 18)]
    assert json.loads((result / "manifest.json").read_text())["blob_count"] == 2
    process.folder.joinpath(blob_path(content_hash(bytes(1 << 18)))).unlink()
    del process.records[5]
    process.records[5] = process.records[5][:2] + u64(5) + process.records[5][10:]
    assert all(path.stat().st_blocks == 0 for path in scrub(process.finish(), WITHHOLD).rglob("*.blob"))


@pytest.mark.parametrize("call", [215, 219, 220, 222, 86, 226, 193, 197, 221, 228])
def test_only_aligned_words_inside_an_allocation_stay(process, call):
    inside = [HEAP, HEAP + 0xFFFFF, HEAP + 0x123]
    outside = [HEAP - 1, HEAP + 0x100000, 0x7E00_4000_0010, 50257]
    process.upload(b"".join(map(u64, inside + outside)) + b"odd" + u64(HEAP) + b"!")
    process.allocate(HEAP, 0x100000, call)
    process.allocate(0x7E00_4000_0000, 0x1000, call, result=2)
    process.allocate(0, 1 << 20, call)
    assert blobs(scrub(process.finish(), WITHHOLD)) == [b"".join(map(u64, inside)) + bytes(32 + 12)]


LOW_HEAP = 0x7E00_0000_0000  # its upper half, 32256, is a token id too


def uploaded(process, data):
    process.allocate(LOW_HEAP, 180 << 30)
    process.upload(data)
    (blob,) = blobs(scrub(process.finish(), WITHHOLD))
    return blob


@pytest.mark.parametrize("words", [range(40_000), [7, 32256], [0x10000, 32256], [2**20 - 1, 32257, 150_000, 32256],
                                   [150_000, 32256, 0xFFFF_FFFF, 0xFFFF_FFFF]],
                         ids=["positions", "small id", "large id", "largest id", "padded with -1"])
def test_token_ids_that_pair_up_to_an_address_go(process, words):
    assert uploaded(process, struct.pack(f"<{len(words)}I", *words)) == bytes(4 * len(words))


def test_among_real_pointers_a_word_must_pass_the_pointer_test(process):
    kept = u64(LOW_HEAP + 2**20) + u64(LOW_HEAP + 0x10000)
    assert uploaded(process, kept + u64(LOW_HEAP + 0xFFFF) + u64(LOW_HEAP + (1 << 32))) == kept + bytes(16)


def test_check_finds_token_ids_among_zeros(process):
    process.allocate(LOW_HEAP, 1 << 30)
    process.upload(bytes(64) + u32(150_000, 32256))
    assert ("buffer", "found") in outcomes(report("check", process.finish(), WITHHOLD, code=1))


def test_pointers_across_the_pieces_of_a_large_buffer(process):
    table = bytearray(random.Random(3).randbytes(600_000))
    wanted = bytearray(len(table))
    for at in 0, 262_136, 262_144, 599_992:
        table[at:at + 8] = wanted[at:at + 8] = u64(HEAP + at)
    process.allocate(HEAP, 1 << 20)
    process.upload(bytes(table))
    result = scrub(process.finish(), WITHHOLD)
    assert files_of(result)[blob_path(content_hash(wanted))] == wanted


def test_the_allocations_of_another_process_do_not_count(tmp_path):
    for pid in 1, 2:
        process = Process(tmp_path / "cap" / f"pid-{pid}", pid)
        process.allocate(HEAP << pid - 1, 64)
        process.upload(u64(HEAP) + u64(HEAP << 1))
        process.finish()
    result = scrub(tmp_path / "cap", WITHHOLD)
    assert blobs(result / "pid-1") == [u64(HEAP) + u64(0)]
    assert blobs(result / "pid-2") == [u64(0) + u64(HEAP << 1)]


def test_small_inputs_stay_on_request_with_a_warning(process):
    process.upload(SECRET[:4095])
    process.upload(OTHER)
    process.download(SECRET[:4095])
    process.download(b"a small answer")
    process.blob(b"a small blob that nothing names")
    options = WITHHOLD, "--keep-buffers-below=4K"
    result = scrub(process.finish(), *options)
    assert blobs(result) == sorted([SECRET[:4095], bytes(4096)])
    assert [record[64:80] for record in records_of(result)[2:4]] == [NO_HASH] * 2
    assert "prompts" in run("scrub", process.folder, "-n", *options).stdout
    run("check", result, WITHHOLD, code=1)


def test_unnamed_blobs_go_unless_they_are_code(process):
    process.blob(SECRET)
    process.blob(fixture("plain.hipfb"))
    (code,) = blobs(scrub(process.finish(), WITHHOLD))
    assert code.startswith(b"__CLANG_OFFLOAD_BUNDLE__")


def test_a_blob_that_is_code_and_data_becomes_two(process):
    code = fixture("plain.hipfb")
    process.fat_binary(code)
    process.upload(code)
    run("scrub", process.finish(), "-n", code=1)
    result = scrub(process.folder, WITHHOLD)
    registration, upload, _ = records_of(result)
    assert files_of(result)[blob_path(upload[64:80])] == bytes(len(code))
    assert files_of(result)[blob_path(registration[40:56])].startswith(b"__CLANG_OFFLOAD_BUNDLE__")
    assert json.loads((result / "manifest.json").read_text())["blob_count"] == 2


def test_the_hash_of_a_missing_input_goes_too(process):
    process.record(259, 80, {52: u64(4096), 60: u32(1), 64: content_hash(SECRET)})
    assert_gone(scrub(process.finish(), WITHHOLD), SECRET)


@pytest.mark.parametrize("call, size", [(3, 76), (600, 90)])
def test_a_record_of_unknown_layout_that_names_a_buffer(process, call, size):
    process.record(process.fat_id, 64)
    process.record(call, size, {43: process.blob(SECRET)})
    assert ("unknown-version", "unchecked") in outcomes(report("scrub", process.finish(), "-n", WITHHOLD, code=3))
    result = scrub(process.folder, WITHHOLD, "--keep=unknown-version")
    assert records_of(result)[1][43:59] == ZEROS
    assert_gone(result, SECRET)


def test_what_a_crash_leaves_holds_no_buffer_either(process):
    digest = process.upload(SECRET)
    torn = process.records[0][:79]
    (process.folder / f"{blob_path(digest)}.tmp").write_bytes(SECRET)
    assert_gone(scrub(process.finish(ending=torn), WITHHOLD), SECRET)


def test_a_denied_word_in_a_withheld_buffer_is_no_obstacle(process):
    process.upload(b"the prompt of project-falcon")
    run("scrub", process.finish(), "-n", "--deny=falcon", code=1)
    scrub(process.folder, "--deny=falcon", WITHHOLD)


def test_a_second_scrub_changes_nothing_and_an_archive_is_tiny(process, tmp_path):
    process.allocate(HEAP, 4096)
    process.upload(u64(HEAP) + random.Random(4).randbytes(1 << 20))
    process.download(SECRET)
    result = scrub(process.finish(), WITHHOLD)
    assert files_of(scrub(result, WITHHOLD)) == files_of(result)
    run("scrub", process.folder, "-o", tmp_path / "send.tar.zst", WITHHOLD)
    assert (tmp_path / "send.tar.zst").stat().st_size < 2000
    subprocess.run(["tar", "-xf", "send.tar.zst"], cwd=tmp_path, check=True)
    assert files_of(tmp_path / "send") == files_of(result)
