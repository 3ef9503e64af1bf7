"""Nothing is called clean unread, and what is published is what `check` passed."""

import json
import subprocess

import pytest
from support.capture import (MARKER, UUID, Process, blob_path, content_hash, files_of, fixture,
                             make_capture, u32, u64)
from support.tool import outcomes, report, run, scrub

PATH = b"/srv/private-lab/jobs/train.py"
REGIONS = b"HRRR" + u32(1) + (u64(0x7F41_4243_4400) + u64(0x4142_4344) + u64(0x4142_4344_4546) + u64(1)) * 9000


@pytest.fixture
def process(tmp_path):
    return Process(tmp_path / "cap")


def with_regions(process, content):
    (process.folder / "regions").mkdir()
    (process.folder / "regions/torch.hrrr").write_bytes(content)
    return process.finish()


def test_a_region_file_of_numbers_is_copied(process):
    assert (scrub(with_regions(process, REGIONS)) / "regions/torch.hrrr").read_bytes() == REGIONS


@pytest.mark.parametrize("content", [REGIONS + PATH, REGIONS[:262140] + b"TOKEN=private-lab" + REGIONS[8:],
                                     REGIONS + bytes.fromhex("9a8b7c6d5e4f3021"), b"HRRR" + u32(2)],
                         ids=["path", "text", "identifier", "version"])
def test_a_region_file_with_anything_else_is_never_clean(process, content):
    assert ("unreadable", "unchecked") in outcomes(report("scrub", with_regions(process, content), "-n", code=3))
    assert not (scrub(process.folder, "--remove=unreadable") / "regions/torch.hrrr").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_notice_in_any_encoding(process, encoding):
    notice = process.finish() / "NOTICE.txt"
    notice.write_bytes("Shared under the usual terms. Projekt Grün.\r\n".encode(encoding))
    assert (scrub(process.folder) / "NOTICE.txt").read_bytes() == notice.read_bytes()
    for word in ["Projekt"] + ["Grün"] * (encoding[-2:] not in ("le", "be")):
        assert ("match", "fails") in outcomes(report("scrub", process.folder, "-n", "--deny", word, code=1))
    for addition in PATH, UUID:
        notice.write_bytes(f"Terms. See {addition.decode()}\r\n".encode(encoding))
        assert not (scrub(process.folder) / "NOTICE.txt").exists()


def test_code_that_a_record_finds_in_the_other_store_must_parse(process):
    process.record(310, 72, {52: process.blob(b'.file "' + PATH + b'"\n')})
    assert ("unreadable", "unchecked") in outcomes(report("scrub", process.finish(), "-n", code=3))


def packed(folder, *tar_options):
    subprocess.run(["tar", "-cf", "send.tar", *tar_options], cwd=folder, check=True)
    return folder / "send.tar"


@pytest.mark.parametrize("tar_options", [["--transform=s,^,home/falcon/,"], ["--transform=s,^out0-cap,falcon,"],
                                         ["--owner=falcon:7"], ["--format=pax", "--pax-option=comment:=falcon"]])
def test_the_text_of_a_container_is_searched_and_a_scrub_drops_it(process, tmp_path, tar_options):
    archive = packed(tmp_path, *tar_options, scrub(process.finish()).name)
    run("check", archive)
    run("check", archive, "--deny=falcon", code=1)
    run("scrub", archive, "-o", tmp_path / "out.tar", "--deny=falcon")
    assert b"falcon" not in (tmp_path / "out.tar").read_bytes()
    run("scrub", "--in-place", archive, "--deny=falcon")
    assert b"falcon" not in archive.read_bytes()


@pytest.mark.parametrize("dry", [[], ["-n"]])
def test_the_top_folder_that_a_scrub_would_write_is_checked(process, tmp_path, dry):
    run("scrub", process.finish(), "-o", tmp_path / "falcon.tar", "--deny=falcon", *dry, code=1)
    assert [path.name for path in tmp_path.iterdir()] == ["cap"]


@pytest.mark.parametrize("dry", [[], ["-n"]])
def test_a_hit_that_only_the_new_name_of_a_file_brings_about(tmp_path, dry):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"])
    (code,) = files_of(scrub(source) / "pid-700/code_objects").values()
    pattern = "".join(f"\\x{byte:02x}" for byte in content_hash(code)[:5])
    run("check", source, "--deny", pattern, "--keep=debug-info,compiler-id,hardware-id")
    found = report("scrub", source, "-o", tmp_path / "never", "--deny", pattern, *dry, code=1)
    assert ("match", "fails") in outcomes(found) and not (tmp_path / "never").exists()


@pytest.mark.parametrize("pattern", [r"\S*private-lab", "x{4}/input", r"/input\.bc", '"uuid": ""', "lab/in"])
def test_a_dry_run_and_a_scrub_agree(process, tmp_path, pattern):
    process.link_data(fixture("module.bc"))
    status = run("scrub", process.finish(), "-n", "--deny", pattern, code=None).returncode
    run("scrub", process.folder, "-o", tmp_path / "out", "--deny", pattern, code=status)
    assert status == 1 or run("check", tmp_path / "out", "--deny", pattern)


def test_every_hit_in_a_buffer_is_counted(process):
    process.module(fixture("assert.hsaco"))
    folder = report("check", process.finish(), "--show-values", code=1)["build_folders"][0].encode()
    process.upload((folder + b"/k.hip:1: ok\n") * 30_000 + bytes(3 << 20) + b"falcon " * 250)
    found = report("check", process.finish(), "--buffers=scan", "--keep=source-path", "--deny=falcon", code=1)
    in_buffer = [f for f in found["findings"] if f["file"].startswith("blobs/")]
    counts = {kind: sum(f["count"] for f in in_buffer if f["kind"] == kind) for kind in ("match", "source-path")}
    assert counts == {"match": 250, "source-path": 30_000} and len(in_buffer) < 200


def test_a_scan_says_when_it_has_nothing_to_look_for(process):
    process.upload(b"weights")
    (process.finish() / "manifest.json").unlink()
    assert "nothing to look for" in run("check", process.folder, "--buffers=scan").stdout


def test_a_worker_that_was_killed_before_its_first_flush(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"])
    worker = Process(source / "pid-800", 800)
    worker.blob(fixture("plain.hipfb"))
    (worker.folder / "events.bin").touch()
    result = files_of(scrub(source) / "pid-800")
    assert len(result) == 2 and result["events.bin"] == b""
    assert not any(MARKER in data for data in result.values())
    assert list(files_of(scrub(source, "--remove=unused") / "pid-800")) == ["events.bin"]


@pytest.mark.parametrize("fat_id", [552, 554])
def test_fat_binary_records_of_kpack_libraries(process, fat_id):
    process.fat_id = fat_id
    process.record(fat_id, 64, {32: u64(0x5555_0000_0010)})
    process.variable(b"counter")
    process.record(fat_id + 6, 40)
    process.launch(process.code_object(fixture("debug.hsaco")), b"debug_kernel")
    assert report("check", scrub(process.finish()))["status"] == "clean"


def test_a_metadata_only_capture_is_named_as_one(process):
    process.flags, withheld = 4, b"\xff" * 16
    process.record(process.fat_id, 64, {40: withheld, 56: u64(9000)})
    process.record(259, 80, {52: u64(64), 60: u32(1), 64: withheld})
    process.launch(withheld)
    assert "metadata-only" in run("scrub", process.finish(), "-n").stdout
    for options in [], ["--remove=buffer,unused"]:
        assert files_of(scrub(process.folder, *options))["events.bin"] == files_of(process.folder)["events.bin"]


def test_the_consent_key_of_the_newest_writers(process):
    manifest = process.finish() / "manifest.json"
    content = json.loads(manifest.read_text())
    content["metadata"]["capture_consent"] = "HIP_HRR_CAPTURE_CONSENT"
    manifest.write_text(json.dumps(content, indent=2))
    assert report("check", scrub(process.folder))["status"] == "clean"


def test_a_batch_gives_what_single_runs_do(tmp_path):
    for night in range(3):
        source = make_capture(tmp_path / "nightly" / f"{night}.hrr", first_pid=700 + night)
    twice = Process(source / "pid-900", 900)
    twice.fat_binary(fixture("plain.hipfb"))
    name = twice.upload(fixture("plain.hipfb"))
    twice.finish()
    run("scrub", "-r", tmp_path / "nightly", "--output-dir", tmp_path / "clean", "--keep=code-in-buffer", "-j1")
    assert (tmp_path / "clean/2.hrr/pid-900" / blob_path(name)).read_bytes() == fixture("plain.hipfb")
    for night in range(3):
        alone = scrub(tmp_path / "nightly" / f"{night}.hrr", "--keep=code-in-buffer")
        assert files_of(tmp_path / "clean" / f"{night}.hrr") == files_of(alone)


def test_a_static_library_without_gpu_code_is_no_finding_among_others(tmp_path):
    (tmp_path / "dist").mkdir()
    scrub(Process(tmp_path / "cap").finish()).rename(tmp_path / "dist/clean.hrr")
    subprocess.run("cc -g -xc -c - -o host.o && ar rc dist/libhost.a host.o", shell=True, cwd=tmp_path,
                   input=b'const char *where = "/srv/private-lab/data/weights.bin";', check=True)
    assert "libhost.a" in run("check", "-rv", tmp_path / "dist").stdout
    run("check", tmp_path / "dist/libhost.a", code=1)
    (tmp_path / "dist/libgpu.a").write_bytes(fixture("library.a"))
    run("check", "-r", tmp_path / "dist", code=1)
