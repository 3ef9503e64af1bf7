"""`compare` proves that buffers, unused code, processes and late records went exactly as asked."""

import shutil

import pytest
from support.capture import Process, blob_path, content_hash, fixture, records_of, u32, u64, write_index
from support.formats import bundle, patched
from support.loader import entries
from support.mutation import differences, digest_of, drop_stored, holding, replace_in, replace_stored
from support.oracles import assemble, llvm
from support.tool import run, scrub

MEMORY = 0x7F12_4000_0000
TABLE = u64(MEMORY) + b"weights!" + u64(MEMORY + 4095) + u64(MEMORY + 4096) + b"odd"
WITHHELD = u64(MEMORY) + bytes(8) + u64(MEMORY + 4095) + bytes(11)
TARGET = b"hipv4-amdgcn-amd-amdhsa--"


def copied(result, folder):
    return shutil.copytree(result, folder / "copy")


@pytest.fixture(scope="module")
def buffers(tmp_path_factory):
    process = Process(tmp_path_factory.mktemp("buffers") / "cap")
    process.upload(TABLE)
    process.allocate(MEMORY, 4096)
    process.download(b"the answer")
    process.launch(snapshots=[process.blob(b"a prompt of some length")])
    process.record(278, 76, {52: u64(5), 60: b"\x33" * 8 + b"\x44" * 8})
    process.blob(b"nothing names this")
    return process.finish(), scrub(process.folder, "--remove=buffer")


@pytest.mark.parametrize("content", [
    TABLE, bytes(len(TABLE)), WITHHELD[:-1], WITHHELD[:-1] + b"d", WITHHELD[:24] + TABLE[24:32] + bytes(3),
    u64(MEMORY + 8) + WITHHELD[8:]], ids=["kept", "no pointers", "short", "a byte left", "past the end", "moved"])
def test_a_buffer_is_zeros_but_for_its_pointers(buffers, tmp_path, content):
    copy = copied(buffers[1], tmp_path)
    replace_stored(copy, copy / blob_path(content_hash(WITHHELD)), content)
    assert content_hash(TABLE)[7::-1].hex() in differences(buffers[0], copy, "--remove=buffer")


def test_token_ids_may_not_stay_as_pointers(tmp_path):
    tokens = u32(150_000, 0x7F12)
    process = Process(tmp_path / "cap")
    process.allocate(0x7F12 << 32, 1 << 30)
    process.upload(tokens + u32(5, 6))
    result = scrub(process.finish(), "--remove=buffer")
    replace_stored(result, result / blob_path(content_hash(bytes(16))), tokens + bytes(8))
    assert "at byte 0" in differences(process.folder, result, "--remove=buffer")


@pytest.mark.parametrize("at, value, cause", [(36, 9, "its own stream"), (32, 1, "its own stream"), (52, 10, "its own stream"),
                                              (0, 66, "another stands in its place")])
def test_a_download_becomes_a_wait_for_its_stream_and_no_more(buffers, tmp_path, at, value, cause):
    copy = copied(buffers[1], tmp_path)
    wait = records_of(copy)[2]
    replace_in(copy / "events.bin", wait, patched(wait, at, "<H", value))
    assert cause in differences(buffers[0], copy, "--remove=buffer")


@pytest.mark.parametrize("kind, digest", [(1, b"\x33" * 16), (2, bytes(16))], ids=["an upload", "a download without a hash"])
def test_no_other_copy_may_become_a_wait(tmp_path, kind, digest):
    old, new = Process(tmp_path / "old"), Process(tmp_path / "new")
    old.record(259, 80, {60: u32(kind), 64: digest})
    new.record(346, 80)
    assert "another stands in its place" in differences(old.finish(), new.finish(), "--remove=buffer")


def test_no_old_hash_may_remain(buffers, tmp_path):
    copy = copied(buffers[1], tmp_path)
    replace_stored(copy, copy / blob_path(content_hash(WITHHELD)), WITHHELD, digest=content_hash(TABLE))
    old, new = records_of(buffers[0]), records_of(copy)
    for number in 2, 4:
        replace_in(copy / "events.bin", new[number], old[number])
    found = differences(buffers[0], copy, "--remove=buffer")
    assert "keeps its old hash" in found and "record 2: an expected" in found and "record 4: the hash" in found


def test_a_blob_that_nothing_names_must_go(buffers, tmp_path):
    copy = copied(buffers[1], tmp_path)
    Process(copy).blob(b"nothing names this")
    assert "is still there" in differences(buffers[0], copy, "--remove=buffer")


def test_withholding_needs_its_options(buffers):
    assert "--remove buffer" in differences(*buffers)
    differences(*buffers, "--remove=buffer", "--keep-buffers-below=24")
    differences(buffers[0], scrub(buffers[0]), "--remove=buffer")
    differences(buffers[0], scrub(buffers[0], "--remove=buffer", "--keep-buffers-below=24"), "--remove=buffer")


def code_with(folder, kernel, variable, value=0):
    module = assemble(folder, f'''
        target triple = "amdgcn-amd-amdhsa"
        @{variable} = protected addrspace(1) global i32 7
        define amdgpu_kernel void @{kernel}() {{
          store i32 {value}, ptr addrspace(1) @{variable}
          ret void
        }}''')
    llvm("clang", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=gfx942", "-x", "ir", module, "-o", folder / "code")
    return (folder / "code").read_bytes()


@pytest.fixture(scope="module")
def unused(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unused")
    process = Process(folder / "cap")
    process.gpus = ["gfx942:sramecc+:xnack-"]
    targets = [b"gfx90a", b"gfx942:xnack+", b"gfx942:xnack-", b"gfx9-4-generic", b"gfx9-generic"]
    many = code_with(folder, "by_name", "of_many")
    process.fat_binary(bundle((b"host-x86_64-unknown-linux-gnu-", b""), *((TARGET + t, many) for t in targets)))
    for code in ("by_name", "of_rival", 1), ("idle", "registered"), ("idle", "unregistered"):
        process.fat_binary(bundle((TARGET + b"gfx942", code_with(folder, *code))))
    process.code_object(code_with(folder, "found_alone", "of_loner"))
    process.module(code_with(folder, "loaded", "of_module"))
    process.use_variable(b"registered")
    process.launch(name=b"by_name")
    process.launch(name=b"found_alone")
    return process.finish(), scrub(process.folder, "--remove=unused")


def test_leaving_out_code_needs_its_option(unused):
    assert differences(*unused).count("--remove unused would explain") == 4


@pytest.mark.parametrize("name, cause", [
    (b"of_many", "has its kernel is gone"), (b"of_rival", "has its kernel is gone"),
    (b"of_loner", "has its kernel is gone"), (b"\0registered", "its variable"), (b"", "replay needs it")])
def test_code_that_replay_needs_may_not_go(unused, tmp_path, name, cause):
    """The module that is only loaded has no name left."""
    copy = copied(unused[1], tmp_path)
    stored = [path for store in ("blobs", "code_objects") for path in (copy / store).rglob("*.*")]
    (path,) = [path for path in stored if (name in path.read_bytes() if name else digest_of(path) in records_of(copy)[4])]
    drop_stored(copy, path)
    assert cause in differences(unused[0], copy, "--remove=unused")


@pytest.mark.parametrize("gone", ["host", "xnack-", "generic"])
def test_an_entry_that_the_gpu_can_load_may_not_go(unused, tmp_path, gone):
    copy = copied(unused[1], tmp_path)
    path = holding(copy, b"of_many")
    kept = [(name.encode(), content) for name, content in entries(path.read_bytes())[0] if gone not in name]
    assert len(kept) == 2
    replace_stored(copy, path, bundle(*kept))
    assert "replay may need it" in differences(unused[0], copy, "--remove=unused")


def test_a_dropped_fat_binary_keeps_its_size(unused, tmp_path):
    copy = copied(unused[1], tmp_path)
    record = records_of(copy)[3]
    assert record[40:56] == bytes(16)
    replace_in(copy / "events.bin", record, record[:56] + bytes(8))
    assert "size field" in differences(unused[0], copy, "--remove=unused")


CUT = "--process=701", "--until=2"


@pytest.fixture(scope="module")
def cut(tmp_path_factory):
    root = tmp_path_factory.mktemp("cut") / "cap"
    processes = [Process(root / f"pid-{pid}", pid) for pid in (700, 701, 702)]
    for process in processes:
        process.upload(b"early")
        process.begin_capture(5)
        process.launch(process.module(fixture("debug.hsaco")), b"debug_kernel")
        process.end_capture(5)
        process.upload(b"too late")
        process.records[4:] = reversed(process.records[4:])
        process.finish()
    write_index(root, processes)
    return root, scrub(root, *CUT)


def test_cutting_needs_its_options(cut):
    assert "--process would explain" in differences(*cut, "--until=2")
    assert "--until 4 would explain" in differences(*cut, "--process=701")
    run("compare", *cut, "--process=701", "--until=4")
    differences(*cut, "--process=701", "--until=0")
    assert "pid-700: is still there" in differences(cut[0], cut[0], "--process=701")
    differences(cut[0], cut[0], "--until=2")


def test_a_cut_of_a_log_without_a_trailer_needs_its_option(tmp_path):
    process = Process(tmp_path / "cap")
    for _ in range(5):
        process.record(109, 36)
    result = scrub(process.finish(ending=b""), "--until=2")
    assert "--until 2 would explain" in differences(process.folder, result)
    assert "does not end after record 1, as" in differences(process.folder, result, "--until=1")


@pytest.mark.parametrize("edit, cause", [
    (lambda r: r[:-1], "with a trailer"), (lambda r: [*r, r[0]], "with a trailer"),
    (lambda r: [*r[:-1], r[-1][:32] + u64(6) + b"HEOF"], "with a trailer"), (lambda r: [*r[:3], r[-1]], "record 3")])
def test_a_cut_log_ends_behind_its_stream_capture_with_a_trailer(cut, tmp_path, edit, cause):
    process = copied(cut[1], tmp_path) / "pid-701"
    records = records_of(process)
    replace_in(process / "events.bin", b"".join(records), b"".join(edit(records)))
    assert cause in differences(cut[0], process.parent, *CUT)


@pytest.mark.parametrize("name, right, wrong", [
    ("manifest.json", b'"owner_pid": 701', b'"owner_pid": 700'),
    ("manifest.json", b'"event_count": 5', b'"event_count": 6'),
    ("pid-701/manifest.json", b'"event_count": 5', b'"event_count": 6'),
    ("pid-701/manifest.json", b'"blob_count": 2', b'"blob_count": 3')])
def test_the_manifests_follow_a_cut(cut, tmp_path, name, right, wrong):
    copy = copied(cut[1], tmp_path)
    replace_in(copy / name, right, wrong)
    assert differences(cut[0], copy, *CUT).startswith(f"{name}: differs")


def test_files_go_with_the_records_that_named_them(cut, tmp_path):
    process = copied(cut[1], tmp_path) / "pid-701"
    assert digest_of(holding(process, b"early")) == content_hash(b"early")
    Process(process).blob(b"too late")
    assert "is still there" in differences(cut[0], process.parent, *CUT)
