"""hrrscrub.txt, which tells the receiver what has been given up."""

import json
import shutil
import subprocess

import pytest
from support.capture import make_capture
from support.disk import assert_signed, write_key
from support.planted import plant, replayer
from support.reducing import policy_of, reduce
from support.tool import outcomes, report, run, scrub

HEAD = "The sender has changed this capture on purpose, with hrrscrub.\n"
BUFFERS = "- Buffers are zeros, but for pointers and chosen bytes. Downloads go unchecked.\n"
RUN = "It needs the replayer of format version 5. Run here:\n  hrr-playback --sync-after-launch --trace-kernels pid-700\n"


@pytest.fixture
def capture(tmp_path):
    return make_capture(tmp_path / "cap", ["debug.hsaco", "plain.hipfb"], version=5)


@pytest.fixture
def withheld(capture):
    return scrub(capture, "--remove=buffer")


def note_of(folder):
    return (folder / "hrrscrub.txt").read_text()


def test_the_whole_text(withheld):
    assert note_of(withheld) == HEAD + BUFFERS + RUN
    assert report("check", withheld)["note"] == HEAD + BUFFERS + RUN
    assert all(line in run("check", withheld).stdout for line in note_of(withheld).splitlines())


@pytest.mark.parametrize("options", [[], ["--remove=unused"], ["--remove=build-id"], ["--until=100000"], ["--process=700"]])
def test_none_is_written_unless_the_receiver_loses_something(capture, options):
    result = scrub(capture, *options)
    assert not (result / "hrrscrub.txt").exists() and report("check", result)["note"] is None


@pytest.mark.parametrize("option, words", [
    ("--process=701", "Other processes"), ("--until=30", "cut short"), ("--remove=argument", "Arguments are zeros"),
    ("--remove=timing", "Time stamps"), ("--rename=kernel", "aliases"), ("--only-events=30", "numbered anew")])
def test_each_loss_has_its_line(tmp_path, option, words):
    plant(tmp_path / "job")
    more = {"--rename=kernel": [f"--map={tmp_path}/map"], "--only-events=30": ["--process=701"], "--until=30": ["--process=701"]}.get(option, [])
    changes = [line for line in note_of(scrub(tmp_path / "job", option, *more)).splitlines() if line.startswith("- ")]
    assert words in changes[-1] and len(changes) == 1 + ("--process=701" in more)


def test_a_later_scrub_keeps_it_or_extends_it(withheld):
    assert note_of(scrub(withheld)) == note_of(withheld)
    assert note_of(scrub(withheld, "--remove=timing")) == HEAD + BUFFERS + "- Time stamps and thread ids are gone, so replay is serial.\n" + RUN
    run("scrub", "--in-place", withheld)
    assert note_of(withheld) == HEAD + BUFFERS + RUN


@pytest.mark.parametrize("encode", [lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-8-sig"),
                                    lambda text: text.encode("utf-16"), lambda text: text.rstrip().encode()])
def test_an_editor_may_save_it_again(withheld, encode):
    (withheld / "hrrscrub.txt").write_bytes(encode(note_of(withheld)))
    assert report("check", withheld)["note"] == HEAD + BUFFERS + RUN


@pytest.mark.parametrize("old, new", [("\n", "\nfalcon\n"), ("pid-700", "pid-700 falcon"), ("pid-700", "pid-0700"), ("version 5", "version 70000"),
                                      (BUFFERS, BUFFERS * 2), (HEAD, ""), (RUN, RUN + "\n\n"), (RUN, RUN + "\0"), (RUN, RUN + "Expect a falcon.\n")])
def test_any_other_text_fails_check_and_compare(capture, withheld, old, new):
    (withheld / "hrrscrub.txt").write_text(note_of(withheld).replace(old, new, 1))
    found = report("check", withheld, code=1)
    assert outcomes(found) == {("foreign-file", "found")} and found["note"] is None
    run("compare", capture, withheld, "--remove=buffer", code=1)
    assert not (scrub(withheld) / "hrrscrub.txt").exists()


@pytest.mark.parametrize("old, new", [("pid-700", "pid-123456"), ("version 5", "version 6"), (RUN, RUN + "Expect a hang at event 7.\n"),
                                      (BUFFERS, "- The log is cut short.\n" + BUFFERS)])
def test_compare_fails_on_a_note_that_is_not_true(capture, withheld, old, new):
    (withheld / "hrrscrub.txt").write_text(note_of(withheld).replace(old, new))
    run("check", withheld)
    assert "hrrscrub.txt" in run("compare", capture, withheld, "--remove=buffer", code=1).stdout


def test_compare_fails_if_an_earlier_note_is_lost(withheld, tmp_path):
    (shutil.copytree(withheld, tmp_path / "copy") / "hrrscrub.txt").unlink()
    run("compare", withheld, tmp_path / "copy", code=1)


def test_a_kept_file_of_that_name_is_not_overwritten(capture, tmp_path):
    (capture / "hrrscrub.txt").write_text("my own notes")
    assert "needs its name" in run("scrub", capture, "-o", tmp_path / "out", "--remove=buffer", "--keep=foreign-file", code=1).stdout
    assert note_of(scrub(capture, "--keep=foreign-file")) == "my own notes"
    assert note_of(scrub(capture, "--remove=buffer")) == HEAD + BUFFERS + RUN


def test_a_signature_covers_it_where_the_root_is_a_process(capture, tmp_path):
    run("scrub", capture / "pid-700", "-o", tmp_path / "out", "--remove=buffer", "--sign-key", write_key(tmp_path / "key"))
    assert note_of(tmp_path / "out").endswith("--trace-kernels .\n")
    assert "hrrscrub.txt" in (tmp_path / "out" / "hrr.manifest").read_text()
    assert_signed(tmp_path / "out")


def test_after_reduce_its_command_shows_the_fault_that_it_names(tmp_path):
    plant(tmp_path / "job.hrr")
    event = reduce(tmp_path / "job.hrr").capture["reduction"]["fault"]["result_event"]
    *_, command, expect = note_of(tmp_path / "fault.hrr").splitlines()
    assert expect == f"Expect a memory fault at event {event}."
    assert policy_of(tmp_path)["fault"]["kind"] == "memory-fault"
    said = subprocess.run(f"{replayer()} {command.split()[-1]}", shell=True, cwd=tmp_path / "fault.hrr", capture_output=True, text=True, check=False).stderr
    assert "Memory access fault" in said and f"seq={event} " in [line for line in said.splitlines() if "[HRR launch]" in line][-1]

    assert note_of(scrub(tmp_path / "fault.hrr")).endswith(expect + "\n")
    assert "Expect" not in note_of(scrub(tmp_path / "fault.hrr", f"--until={event - 1}"))
    (tmp_path / "fault.hrr" / "hrrscrub.txt").unlink()
    run("compare", "job.hrr", "fault.hrr", "--policy=found.json", cwd=tmp_path, code=1)


@pytest.mark.parametrize("fault", [{"kind": "my secret"}, {"event": 3}, {"kind": "hang", "event": "x"}, {"kind": "hang", "why": "x"}, "hang"])
def test_a_policy_cannot_put_other_text_in_it(capture, tmp_path, fault):
    (tmp_path / "p.json").write_text(json.dumps({"fault": fault}))
    assert "p.json" in run("scrub", capture, "-o", tmp_path / "out", "--policy", tmp_path / "p.json", code=2).stderr
