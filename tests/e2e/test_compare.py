"""`compare` on whole captures: each kind of damage is caught and named."""

import random
import re
import shutil

import pytest
from support.capture import FIXTURES, Process, blob_path, content_hash, fixture, make_capture, records_of
from support.formats import ALLOC, Section, elf, patched, sections_of
from support.mutation import differences, holding, replace_stored
from support.tool import report, run, scrub


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    process = Process(tmp_path_factory.mktemp("compare") / "cap")
    process.launch(process.module(fixture("debug.hsaco")), arguments=[b"ARGUMENT"])
    process.module(fixture("assert.hsaco"))
    process.fat_binary(fixture("ccob2.hipfb"))
    process.link_data(fixture("shader.spv"))
    process.upload(b"BUFFER" * 100_000, digest=b"\x42" * 16)
    process.choose_device()
    process.blob(fixture("plain.hipfb"))
    return process.finish(), scrub(process.folder)


@pytest.fixture
def copy(pair, tmp_path):
    return shutil.copytree(pair[1], tmp_path / "copy")


def flip(path, at, bit=1):
    data = bytearray(path.read_bytes())
    data[at] ^= bit
    path.write_bytes(data)


def test_a_true_result_and_the_original_itself_pass(pair):
    assert report("compare", *pair)["comparison"] == {
        "records": 8, "references": 5, "code_files": 5, "buffers": 1, "differences": 0, "first_differences": [],
        "events_versions": [12, 12]}
    assert "only as the policy permits" in run("compare", pair[0], pair[0]).stdout


def test_any_flipped_bit_in_any_file_is_caught(pair, copy):
    chance = random.Random(5)
    for path in sorted(p for p in copy.rglob("*") if p.is_file()):
        for _ in range(25):
            at, bit = chance.randrange(path.stat().st_size), 1 << chance.randrange(8)
            flip(path, at, bit)
            assert run("compare", pair[0], copy, code=None).returncode in (1, 2), (path, at, bit)
            flip(path, at, bit)


def test_a_kernel_argument_and_a_buffer(pair, copy):
    flip(copy / "events.bin", (copy / "events.bin").read_bytes().index(b"ARGUMENT"))
    flip(copy / blob_path(b"\x42" * 16), 400_000)
    found = differences(pair[0], copy)
    assert "record 1 (call 308)" in found and "4242.blob: differs at byte 400000" in found
    assert "record 1 (call 308)" in run("compare", pair[0], copy, code=1).stdout


def test_two_swapped_references(pair, copy):
    records = records_of(copy)
    first, second = records[0][52:68], records[2][52:68]
    log = (copy / "events.bin").read_bytes()
    (copy / "events.bin").write_bytes(second.join(part.replace(second, first) for part in log.split(first)))
    assert ".hsaco" in differences(pair[0], copy)


def test_a_launch_that_names_another_file_than_its_load(pair, copy):
    records = records_of(copy)
    log = (copy / "events.bin").read_bytes()
    (copy / "events.bin").write_bytes(log.replace(records[1], records[1].replace(records[0][52:68], records[2][52:68])))
    assert "another file" in differences(pair[0], copy)


@pytest.mark.parametrize("edit, message", [
    (lambda r: r[:5] + r[6:], "record 5"), (lambda r: [r[1], r[0], *r[2:]], "record 0"), (lambda r: r[:-1], "record 8"),
    (lambda r: [*r, r[0]], "what follows"), (lambda r: [*r, b"extra"], "what follows"),
    (lambda r: [*r[:3], r[3][:56] + (1).to_bytes(8, "little"), *r[4:]], "size field")])
def test_records_dropped_moved_added_or_missized(pair, copy, edit, message):
    log = copy / "events.bin"
    log.write_bytes(log.read_bytes()[:8] + b"".join(edit(records_of(copy))))
    assert message in differences(pair[0], copy)


@pytest.mark.parametrize("text, message", [(b"BUFFER", "is missing"), (b"assert_kernel", "names a file that is missing"),
                                           (b"plain_kernel", "no counterpart"), (b'"uuid"', "is missing")])
def test_a_missing_file(pair, copy, text, message):
    holding(copy, text).unlink()
    assert message in differences(pair[0], copy)


def test_added_files_and_processes(pair, copy):
    for number in range(30):
        (copy / f"hunter2-{number}").write_text("x")
    output = run("compare", pair[0], copy, code=1).stdout
    assert "only in the scrubbed" in output and "and 10 more" in output and "hunter2" not in output
    Process(copy / "pid-5").finish()
    assert "pid-5: the process is only in the scrubbed" in differences(pair[0], copy)


def test_a_count_that_fell_without_cause(pair, copy):
    manifest = copy / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"blob_count": 6', '"blob_count": 5'))
    assert "manifest.json: differs from line 6" in differences(pair[0], copy)


def test_a_changed_file_under_a_wrong_name(pair, copy):
    path = holding(copy, b"assert_kernel")
    replace_stored(copy, path, path.read_bytes(), digest=b"\x17" * 16)
    assert "not named after its content" in differences(pair[0], copy)


def test_a_changed_file_under_its_old_name(pair, copy):
    path = holding(copy, b"assert_kernel")
    replace_stored(copy, path, path.read_bytes(), digest=content_hash(fixture("assert.hsaco")))
    assert "keeps its old hash" in differences(pair[0], copy)


def test_processes_are_paired_by_name(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"], processes=2)
    (source / "pid-1").mkdir()
    result = scrub(source)
    shutil.rmtree(result / "pid-1", ignore_errors=True)
    run("compare", source, result)
    (result / "pid-900").mkdir()
    log = result / "pid-701" / "events.bin"
    log.write_bytes(log.read_bytes()[:8])
    found = differences(source, result)
    assert "pid-701/events.bin: record 0" in found and "pid-900" in found and "pid-700" not in found
    shutil.rmtree(result / "pid-700")
    assert "pid-700: the process is missing, which --process would explain" in differences(source, result)


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    """A capture with something of every kind that can be removed."""
    process = Process(tmp_path_factory.mktemp("leaky") / "cap")
    process.choose_device()
    for name in "buildid.hsaco", "assert.hsaco", "cmdline.hsaco":
        process.module(fixture(name))
    process.code_object(elf(Section(".rodata", b"/srv/private-lab/weights.bin\0", flags=ALLOC),
                            Section(".authors", b"the private lab")))
    process.record(469, 727, {76: b"/srv/private-lab/k.bc", 332: b"\1"})
    process.record(205, 117, {52: b"handle"})
    process.code_object(b"freed memory")
    (process.folder / "notes.txt").write_text("x")
    return process.finish(ending=b"torn")


REQUESTS = ["build-id", "event-path", "other-path", "unreadable"]


@pytest.fixture(scope="module")
def thorough(leaky):
    return scrub(leaky, "--remove", ",".join(REQUESTS))


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_removal_that_was_not_asked_for_names_its_option(leaky, thorough, kind):
    others = ",".join(other for other in REQUESTS if other != kind)
    assert f"--remove {kind} would explain" in differences(leaky, thorough, "--remove", others)


@pytest.mark.parametrize("kind", ["debug-info", "compiler-id", "command-line", "hardware-id", "ipc-handle",
                                  "unknown-section", "source-path", "leftover", "foreign-file"])
def test_a_removal_of_a_kept_kind_names_its_option(leaky, thorough, kind):
    requests = ",".join(other for other in REQUESTS if (kind, other) != ("source-path", "other-path"))
    assert f"--keep {kind} rules out" in differences(leaky, thorough, "--remove", requests, "--keep", kind)


def test_a_redaction_needs_its_pattern(tmp_path):
    source = make_capture(tmp_path / "cap", [])
    result = scrub(source, "--redact=Radeon")
    assert "--redact" in differences(source, result)
    differences(source, result, "--redact=adeon")


def test_only_what_is_unreadable_may_go_as_that(pair, copy):
    holding(copy, b"plain_kernel").unlink()
    assert "no counterpart" in differences(pair[0], copy, "--remove=unreadable")


def test_one_long_log_on_any_number_of_threads(tmp_path):
    process = Process(tmp_path / "cap")
    code = process.module(fixture("debug.hsaco"))
    for number in range(3000):
        process.launch(code, b"debug_kernel", arguments=[b"<%d>" % number + bytes(2000)])
    source = process.finish()
    log = scrub(source) / "events.bin"
    whole = log.read_bytes()
    log.write_bytes(whole.replace(b"<7>", b"<8>").replace(b"<2999>", b"<2990>"))
    for threads in "-j1", "-j4":
        assert re.findall(r"record (\d+)", differences(source, log.parent, threads)) == ["8", "3000"]
    records = records_of(log.parent)
    log.write_bytes(whole.replace(records[1500], b""))
    assert re.findall(r"record (\d+)", differences(source, log.parent, "-j4")) == ["1500"]


def test_a_file_that_differs_from_its_namesakes_in_other_processes(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"], processes=3)
    result = scrub(source)
    path = holding(result / "pid-701" / "code_objects", b"debug_kernel")
    flip(path, sections_of(path.read_bytes())[".text"].offset)
    assert re.findall(r"pid-\d+", differences(source, result)) == ["pid-701"]


def test_code_that_no_record_names_is_found_again(tmp_path):
    """Its instructions do not tell these apart, and two of them merge."""
    process = Process(tmp_path / "cap")
    for number, folder in (1, b"a"), (2, b"a"), (3, b"a"), (3, b"b"):
        process.code_object(elf(Section(".data", b"%d" % number, flags=ALLOC), Section(".debug_str", folder)))
    result = scrub(process.finish())
    assert len(list(result.rglob("*.hsaco"))) == 3
    path = next(result.rglob("*.hsaco"))
    replace_stored(result, path, patched(path.read_bytes(), 64, "B", 0))
    assert "no counterpart" in differences(process.folder, result)


def test_what_cannot_be_compared(pair):
    assert "single file" in run("compare", pair[0], FIXTURES / "debug.hsaco", code=2).stderr
    run("compare", pair[0], pair[0] / "absent", code=2)


@pytest.mark.parametrize("added", ["pid-700/regions/falcon.hrrr", "falcon.txt", "falcon/pid-9/events.bin",
                                   "falcon/pid-700/blobs/00/00000000000000000000000000000001.blob"])
def test_a_name_that_somebody_chose_is_shown_only_on_request(tmp_path, added):
    original, result = tmp_path / "in", tmp_path / "out"
    Process(original / "pid-700", 700).finish()
    run("scrub", original, "-o", result)
    (result / added).parent.mkdir(parents=True, exist_ok=True)
    (result / added).write_bytes((original / "pid-700/events.bin").read_bytes())
    for pair in (original, result), (result, original):
        assert "falcon" not in run("compare", *pair, "--keep=foreign-file", code=1).stdout
        assert "falcon" in run("compare", *pair, "--keep=foreign-file", "--show-values", code=1).stdout
