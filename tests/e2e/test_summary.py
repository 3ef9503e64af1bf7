"""What the summary says is still inside, and what was given up."""

import random
import re

import pytest
from support.capture import FIXTURES, Process, files_of, fixture, make_capture, u32, u64
from support.oracles import output_of
from support.tool import report, run

WEIGHTS = random.Random(1).randbytes(5000)


@pytest.fixture
def process(tmp_path):
    process = Process(tmp_path / "cap" / "pid-700")
    process.use(FIXTURES / "debug.hsaco")
    return process


def summary(process, *options, code=0):
    process.finish()
    return run("scrub", "cap", "-o", "out", *options, cwd=process.folder.parents[1], code=code).stdout


def below(text, heading):
    """The indented lines after a heading."""
    lines = text.split(f"\n{heading}\n")[1].splitlines()
    return "\n".join(lines[:next((i for i, line in enumerate(lines) if line[0] != " "), len(lines))])


def download(process, data):
    process.record(272, 76, {52: u64(len(data)), 60: process.blob(data)})


def test_the_first_line_says_what_clean_covers_and_what_is_inside(process):
    process.upload(WEIGHTS)
    first, *rest = summary(process).splitlines()
    assert first == ("cap -> out: scrubbed and clean of paths, debug info and GPU IDs; still inside: "
                     "4.9 KiB of buffers (any weights and prompts), GPU code, kernel arguments and names")
    assert "--remove buffer" in next(line for line in rest if line.startswith("Next:"))


def test_without_buffers_none_are_named_or_offered(process):
    text = summary(process)
    assert "buffer" not in text and "still inside: GPU code" in text


def test_what_is_kept_against_the_defaults_is_in_the_first_line(process):
    first = summary(process, "--keep=debug-info").splitlines()[0]
    assert "passes the policy, with debug-info left in" in first and "clean" not in first


def test_zeroed_bytes_are_not_reported_as_a_smaller_folder(process, tmp_path):
    text = summary(process)
    found = report("scrub", tmp_path / "cap", "-n")
    sizes = [sum(map(len, files_of(tmp_path / name).values())) for name in ("cap", "out")]
    assert [found[side]["stored_bytes"] for side in ("before", "after")] == sizes
    assert [sum(found[side]["bytes"].values()) for side in ("before", "after")] == sizes
    assert found["after"]["bytes"]["zeros"] >= found["before"]["bytes"]["debug_info"] > 0
    assert all(line.endswith(" overwritten") for line in below(text, "Removed:").splitlines())
    assert f"{sizes[0] / 1024:.1f} KiB before, {sizes[1] / 1024:.1f} KiB after" in text


def test_each_file_is_in_its_class(process, tmp_path):
    process.upload(WEIGHTS)
    download(process, b"d" * 300)
    process.blob(b"u" * 70)
    (process.folder / "regions").mkdir()
    (process.folder / "regions/torch.hrrr").write_bytes(b"HRRR" + u32(1))
    text = summary(process)
    classes = report("check", tmp_path / "out")["before"]["bytes"]
    assert [classes[key] for key in ("uploads", "downloads", "unnamed_blobs", "region_files")] == [5000, 300, 70, 8]
    assert "2 buffers (5.2 KiB, not read)" in below(text, "Stays, because replay needs it:")
    assert "1 blob (70 bytes, not read) that no record names" in below(text, "Also stays:")
    assert "1 region file" in below(text, "Also stays:")


def test_a_scan_says_when_it_had_nothing_to_look_for(process, tmp_path):
    process.upload(WEIGHTS)
    assert "nothing to look for" not in summary(process, "--buffers=scan")
    assert "nothing to look for" in run("check", tmp_path / "out", "--buffers=scan").stdout
    assert report("check", tmp_path / "out", "--buffers=scan")["remaining"]["nothing_to_scan_for"]
    assert "nothing to look for" not in run("check", tmp_path / "out", "--buffers=scan", "--deny=falcon").stdout


def test_a_batch_does_not_swallow_the_digests_or_warnings_of_what_passes(process, tmp_path):
    process.upload(WEIGHTS)
    summary(process)
    text = run("check", "out", "out/pid-700", "--buffers=scan", "--digest", cwd=tmp_path).stdout
    assert text.count("SHA-256") == 2
    assert "out/pid-700: warning: --buffers=scan had nothing to look for" in text


def test_withholding_says_what_is_lost_what_stays_and_what_to_do(process):
    process.record(215, 52, {36: u64(0x7F00_4000_0000), 44: u64(1 << 20)})
    process.upload(u64(0x7F00_4000_0100) + WEIGHTS)
    process.upload(b"a prompt")
    download(process, b"d" * 300)
    process.blob(b"u" * 70)
    text = summary(process, "--remove=buffer", "--keep-buffers-below=64")
    for words in "1 input buffer (4.9 KiB)", "1 expected download (300 bytes)", "1 blob (70 bytes)":
        assert words in below(text, "Given up:")
    for words in "kernel arguments", "initial values of device variables", "sizes, addresses", "1 pointer", "1 buffer (8 bytes":
        assert words in below(text, "Stays, because replay needs it:")
    assert "keeps 1 input (8 bytes), and prompts are small too" in text
    assert "may not reproduce; replay the result before sending it" in text and "add --remove buffer" not in text


def test_unused_code_is_counted_and_so_is_what_stays_in_doubt(process):
    process.fat_binary(fixture("ccob2.hipfb"))
    process.fat_binary(fixture("plain.hipfb"))
    process.launch(name=b"plain_kernel")
    process.finish()
    assert "2 images for other GPU targets" in run("scrub", "-n", process.folder).stdout
    text = summary(process, "--remove=unused")
    assert "1 unused fat binary" in text and "1 bundle entry" in text and "other GPU targets" not in text
    process.record(0xFFF0, 48)
    assert "kept in doubt: a record of unknown layout" in run(
        "scrub", "-n", process.finish(), "--remove=unused", "--keep=unknown-version").stdout


def test_a_cut_is_counted_and_goes_on_to_the_end_of_a_stream_capture(process, tmp_path):
    make_capture(tmp_path / "cap", ["assert.hsaco"], first_pid=701)
    (tmp_path / "cap/manifest.json").unlink()
    begin = len(process.records)
    process.record(333, 48, {36: u64(0x10)})
    process.record(109, 36)
    process.record(338, 52, {36: u64(0x10)})
    process.upload(WEIGHTS)
    text = summary(process, "--process=700", f"--until={begin}")
    assert "1 process that --process does not name" in text and "1 record behind the cut" in text
    assert f"inside a stream capture, and goes on to its end, event {begin + 2}." in text
    assert f"policy: the defaults; process 700; until event {begin}" in text


def test_renamed_names_are_counted(process):
    assert "1 name, renamed" in summary(process, "--rename=^debug_kernel$", "--map=map.json")


def test_a_killed_worker_is_named(process, tmp_path):
    (tmp_path / "cap/pid-701").mkdir()
    (tmp_path / "cap/pid-701/events.bin").touch()
    assert "1 process has an empty events.bin" in summary(process)


def test_a_metadata_only_capture_is_named(tmp_path):
    process = Process(tmp_path / "cap")
    process.record(259, 80, {52: u64(64), 60: u32(1), 64: b"\xff" * 16})
    log = process.finish() / "events.bin"
    log.write_bytes(log.read_bytes()[:6] + b"\x40\0" + log.read_bytes()[8:])
    assert "metadata-only capture" in run("check", process.folder, code=None).stdout


def test_host_code_is_said_to_be_unread(tmp_path):
    keep = "--keep=debug-info,compiler-id"
    assert "still inside: host code (not read), GPU code" in run("check", FIXTURES / "host.so", keep).stdout
    output_of("cc", "-shared", "-xc", "-", "-o", tmp_path / "libplain.so", input=b"int f(void) { return 1; }")
    text = run("check", FIXTURES / "host.so", tmp_path / "libplain.so", keep).stdout
    assert "Host code is not read" in text and "Passed over 1 file" in text


def test_a_search_accounts_for_every_file(tmp_path):
    make_capture(tmp_path / "dist/cap", ["debug.hsaco"])
    (tmp_path / "dist/libk.so").write_bytes(fixture("host.so"))
    (tmp_path / "dist/notes.txt").write_text("notes")
    text = run("scrub", "-r", "dist", "--output-dir=out", cwd=tmp_path).stdout
    assert "`check` inspects it: dist/libk.so" in text and "Passed over 1 file" in text and "notes.txt" not in text
    text = run("check", "-rv", "dist", cwd=tmp_path, code=1).stdout
    assert "dist/libk.so: findings remain" in text and "Passed over: dist/notes.txt" in text


def test_a_batch_groups_its_failures_by_cause(tmp_path):
    for number in range(50):
        make_capture(tmp_path / "all" / f"job{number:02}", ["debug.hsaco" if number else "assert.hsaco"], version=5)
    text = run("check", "-r", "all", "--deny=assert_kernel", cwd=tmp_path, code=1).stdout
    assert text.count("\n") < 80 and text.count("debug-info (") == 1
    assert re.search(r"\n  compiler-id .*\n      in all/job00, all/job01, all/job02 and 47 more\n", text)
    assert re.search(r"\n  match .*by pattern 1.*\n      in all/job00\n", text)
    assert all(f"findings   all/job{number:02}" in text for number in range(50))


def test_the_advice_that_keeps_a_secret_comes_first_and_the_other_says_what_it_does(tmp_path):
    capture = make_capture(tmp_path / "cap", ["debug.hsaco"])
    text = run("scrub", capture, "-n", "--deny=debug_kernel", code=1).stdout
    assert text.index("--rename") < text.index("--accept match accepts it, and the denied word leaves")
    assert "with a denied word left in" in run("scrub", capture, "-n", "--deny=debug_kernel", "--accept=match").stdout.splitlines()[0]
