"""The map is the only way back to the names, and must never be sent."""

import json
import os
import shutil
import subprocess

import pytest
from support import tool
from support.capture import Process, files_of, fixture
from support.faults import run_faulty, run_paused

RENAME = ["--rename=.", "--map=private.map"]


def capture(folder, name=b"falcon_gemm"):
    process = Process(folder)
    process.launch(process.module(fixture("debug.hsaco")), name)
    return process.finish()


def names_in(path):
    return set(json.loads(path.read_text())["aliases"].values())


@pytest.fixture(name="here")
def folder_with_a_map(tmp_path):
    capture(tmp_path / "here" / "in")
    tool.run("scrub", "in", "-o", "out", *RENAME, cwd=tmp_path / "here")
    return tmp_path / "here"


SAVED_AS = {
    "it is written": lambda text: text.encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "sorted": lambda text: json.dumps(json.loads(text) | {"aliases": {f"a{n}": f"b{n}" for n in range(999)}}, sort_keys=True).encode(),
    "cut short": lambda text: text.encode()[:-30],
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("line", ["scrub in -o again --rename . --report private.map", "check in --report link",
                                  "extract in --kernel debug_kernel -o private.map",
                                  "check in --write-accept private.map --reason why"])
def test_nothing_replaces_a_map(here, line, form):
    path = here / "private.map"
    path.write_bytes(before := SAVED_AS[form](path.read_text()))
    (here / "link").symlink_to("private.map")
    tool.run(*line.split(), cwd=here, code=2)
    assert path.read_bytes() == before


def test_a_file_that_only_speaks_of_maps_is_none(here):
    (here / "send").mkdir()
    shutil.move(here / "out", here / "send")
    (here / "send" / "r.json").write_text(json.dumps({"aliases": {"ll": "ls"}, "note": '"format": "hrrscrub-map"'}))
    tool.run("check", "-r", "send", "--report=send/r.json", cwd=here)


@pytest.mark.parametrize("line", ["scrub in --output-dir send --rename . --map send/deep/new.map",
                                  "scrub in --output-dir . --map private.map", "scrub -r . --in-place --map new.map"])
def test_a_map_among_the_results_is_refused(here, line):
    before = files_of(here)
    assert "among the results" in tool.run(*line.split(), cwd=here, code=2).stderr and files_of(here) == before


@pytest.mark.parametrize("place", ["cp private.map send/.notes.zip", "cp private.map send/out/notes", "zip -q send/docs.zip private.map",
                                   "gzip < private.map > send/notes.gz", "tar cf send/all.tar private.map -C send out"])
def test_a_gate_fails_on_a_map(here, place):
    subprocess.run(f"mkdir send && mv out send && {place}", shell=True, cwd=here, check=True)
    said = tool.run("check", "-r", "send", "--keep=foreign-file,name", "--accept=match,unreadable", cwd=here, code=1).stdout
    assert "private map" in said


def test_a_kept_file_is_no_way_out_for_a_map(here):
    shutil.copy(here / "private.map", here / "in" / "notes")
    tool.run("scrub", "in", "-o", "no", "--keep=foreign-file", cwd=here, code=1)
    tool.run("scrub", "in", "-o", "yes", cwd=here)


def test_a_map_that_could_not_be_read_back_is_refused(here):
    with open(here / "log", "w") as log:
        result = subprocess.run([tool.BINARY, "scrub", "in", "-o", "no", "--rename=.", "--map=/dev/stdout"], cwd=here, stdout=log,
                                stderr=subprocess.PIPE, check=False)
    assert result.returncode == 2 and b"not a regular file" in result.stderr and not (here / "no").exists()
    tool.run("scrub", "in", "-o", "again", "--rename=.", "--map=new.map", cwd=here, umask=0o277)
    assert (here / "new.map").stat().st_mode & 0o400


def moments(here, arguments):
    """The calls that make something durable, from the first one after the map was read."""
    saved_map = (here / "private.map").read_bytes()
    calls = run_faulty(here, arguments).calls
    for at in [at for at, call in enumerate(calls) if call in ("fsync", "flock")][1:]:
        shutil.rmtree(here / "again", ignore_errors=True)
        (here / "private.map").write_bytes(saved_map)
        yield at


def test_a_map_that_vanishes_is_written_again_whole(here):
    capture(here / "second", b"falcon_route")
    arguments, results = ["scrub", "second", "-o", "again", *RENAME], []
    for at in moments(here, arguments):
        result = run_paused(here, arguments, at, lambda: (here / "private.map").unlink())
        assert names_in(here / "private.map") >= {"falcon_route"}, (at, result.stderr)
        results.append((result.returncode, "falcon_gemm" in names_in(here / "private.map")))
    # Only a map that is gone before the run has read it starts anew.
    assert {code for code, _ in results} == {0} and results == sorted(results) and results.count((0, True)) > 3


def test_another_map_in_its_place_is_an_error(here):
    tool.run("scrub", "in", "-o", "other", "--rename=.", "--map=other.map", cwd=here)
    arguments = ["scrub", "in", "-o", "again", *RENAME]
    *_, last = moments(here, arguments)
    result = run_paused(here, arguments, last, lambda: (here / "other.map").replace(here / "private.map"))
    assert result.returncode == 2 and "another map has taken its place" in result.stderr


def test_the_copy_that_a_killed_run_leaves_is_cleared(here):
    capture(here / "second", b"falcon_route")
    arguments, before = ["scrub", "second", "-o", "again", *RENAME], (here / "private.map").read_bytes()
    rename = run_faulty(here, arguments).calls.index("renameat")
    shutil.rmtree(here / "again")
    (here / "private.map").write_bytes(before)
    run_faulty(here, arguments, FAULT_AT=rename, FAULT="signal 9")
    (copy,) = (path for path in here.glob(".*") if path.is_file())
    assert "falcon_route" in names_in(copy) and (here / "private.map").read_bytes() == before
    tool.run("scrub", "in", "-o", "adds-nothing", *RENAME, cwd=here)
    assert not copy.exists()


if os.geteuid() == 0:  # nobody else can make another user's files
    def test_the_map_keeps_its_owner(here):
        os.chown(here / "private.map", 1234, 4321)
        tool.run("scrub", capture(here / "second", b"falcon_route"), "-o", "again", *RENAME, cwd=here)
        status = (here / "private.map").stat()
        assert "falcon_route" in names_in(here / "private.map") and (status.st_uid, status.st_gid) == (1234, 4321)


def test_a_long_batch_writes_the_map_a_few_times_and_gives_the_same_results(tmp_path):
    here, count = tmp_path / "here", 30
    for number in range(count):
        process = Process(here / "tree" / f"{number:02}")
        for kernel in range(20):
            process.launch(name=b"refused" if number == 20 else b"falcon_%d_%d" % (number, kernel), arguments=[b"secret"] * (number == 20))
        process.launch(name=b"only_in_%d" % number)
        process.finish()
    result, again = (run_faulty(here, ["scrub", "-r", "tree", "--output-dir", output, "--deny=secret", *RENAME])
                     for output in ("out", "adds-nothing"))
    assert result.returncode == 1 and 0 < result.calls.count("renameat") - again.calls.count("renameat") < count / 3
    assert names_in(here / "private.map") >= {"only_in_29", "only_in_0"} and "only_in_20" not in names_in(here / "private.map")
    before = (here / "private.map").read_bytes()
    tool.run("scrub", "tree/25", "-o", "alone", *RENAME, cwd=here)
    assert files_of(here / "alone") == files_of(here / "out" / "25") and (here / "private.map").read_bytes() == before


def test_a_map_can_still_be_read_through_a_descriptor(here):
    with open(here / "private.map") as given:
        tool.run("compare", "in", "out", "--rename=.", "--map=/dev/stdin", cwd=here, stdin=given)
