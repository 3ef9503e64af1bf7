"""`compare` on whole captures: each kind of damage is caught and named."""

import random
import shutil

import pytest
from support.capture import FIXTURES, Process, blob_path, fixture, make_capture, records_of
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


def differences(pair, copy):
    found = report("compare", pair[0], copy, code=1)
    assert found["status"] == "differs"
    return " ".join(f"{d['file']}: {d['detail']}" for d in found["comparison"]["first_differences"])


def flip(path, at, bit=1):
    data = bytearray(path.read_bytes())
    data[at] ^= bit
    path.write_bytes(data)


def holding(folder, text):
    (path,) = [p for p in folder.rglob("*") if p.is_file() and text in p.read_bytes()]
    return path


def test_a_true_result_and_the_original_itself_pass(pair):
    assert report("compare", *pair)["comparison"] == {
        "records": 8, "references": 5, "code_files": 5, "buffers": 1, "differences": 0, "first_differences": []}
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
    found = differences(pair, copy)
    assert "record 1 (call 308)" in found and "4242.blob: differs at byte 400000" in found
    assert "record 1 (call 308)" in run("compare", pair[0], copy, code=1).stdout


def test_two_swapped_references(pair, copy):
    records = records_of(copy)
    first, second = records[0][52:68], records[2][52:68]
    log = (copy / "events.bin").read_bytes()
    (copy / "events.bin").write_bytes(second.join(part.replace(second, first) for part in log.split(first)))
    assert ".hsaco" in differences(pair, copy)


def test_a_launch_that_names_another_file_than_its_load(pair, copy):
    records = records_of(copy)
    log = (copy / "events.bin").read_bytes()
    (copy / "events.bin").write_bytes(log.replace(records[1], records[1].replace(records[0][52:68], records[2][52:68])))
    assert "another file" in differences(pair, copy)


@pytest.mark.parametrize("edit, message", [
    (lambda r: r[:5] + r[6:], "record 5"), (lambda r: [r[1], r[0], *r[2:]], "record 0"), (lambda r: r[:-1], "record 8"),
    (lambda r: [*r, r[0]], "record 9"), (lambda r: [*r, b"extra"], "what follows"),
    (lambda r: [*r[:3], r[3][:56] + (1).to_bytes(8, "little"), *r[4:]], "size field")])
def test_records_dropped_moved_added_or_missized(pair, copy, edit, message):
    log = copy / "events.bin"
    log.write_bytes(log.read_bytes()[:8] + b"".join(edit(records_of(copy))))
    assert message in differences(pair, copy)


@pytest.mark.parametrize("text, message", [(b"BUFFER", "is missing"), (b"assert_kernel", "names a file that is missing"),
                                           (b"plain_kernel", "no counterpart"), (b'"uuid"', "is missing")])
def test_a_missing_file(pair, copy, text, message):
    holding(copy, text).unlink()
    assert message in differences(pair, copy)


def test_added_files_and_processes(pair, copy):
    for number in range(30):
        (copy / f"hunter2-{number}").write_text("x")
    output = run("compare", pair[0], copy, code=1).stdout
    assert "only in the scrubbed" in output and "and 10 more" in output and "hunter2" not in output
    Process(copy / "pid-5").finish()
    assert "1 and 2 processes" in differences(pair, copy)


def test_a_count_that_fell_without_cause(pair, copy):
    manifest = copy / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"blob_count": 6', '"blob_count": 5'))
    assert "manifest.json: differs from line 6" in differences(pair, copy)


def test_a_removal_that_the_policy_did_not_ask_for(tmp_path):
    source = make_capture(tmp_path / "cap", ["buildid.hsaco"])
    for option in "--remove=build-id", "--redact=Radeon":
        run("compare", source, scrub(source, option), code=1)


def test_what_cannot_be_compared(pair):
    assert "single file" in run("compare", pair[0], FIXTURES / "debug.hsaco", code=2).stderr
    run("compare", pair[0], pair[0] / "absent", code=2)
