"""File systems, kernels and pipes that answer in unusual ways. strace plays their part."""

import os
import subprocess

import pytest
from support.capture import FIXTURES, files_of
from support.disk import scrubbed, shell, small_capture
from support.faults import failing
from support.tool import BINARY, run


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_capture(tmp_path / "in", buffer_size=1_200_000)
    return tmp_path


@pytest.mark.parametrize("line", ["in -o out", "in -o out.tar.zst", "in.tar.gz -o out", "in -o out --remove=buffer"])
def test_the_file_system_is_never_asked_for_holes(here, line):
    shell("tar czf in.tar.gz in", here)
    options = line.split()[3:]
    for command in ["scrub", *line.split()], ["compare", "in", line.split()[2], *options], ["list", "--buffers", "in"]:
        assert failing("getppid", "ENOSYS", *command).returncode == 0
        trace = (here / "trace").read_text()
        assert "pread64" in trace and "SEEK_DATA" not in trace and "SEEK_HOLE" not in trace


@pytest.mark.parametrize("call, error", [("renameat2", "EPERM"), ("renameat2", "EOPNOTSUPP"), ("flock", "524")])
def test_a_call_that_the_file_system_lacks(here, call, error):
    assert failing(call, error, "scrub", "in", "-o", "out").returncode == 0
    assert files_of(here / "out") == scrubbed(here / "in")
    assert failing(call, error, "check", FIXTURES / "debug.hsaco", "--write-accept=p.json", "--reason=r").returncode == 1
    run("check", FIXTURES / "debug.hsaco", "--policy=p.json")


WRITERS = ["scrub in -o -", f"extract {FIXTURES}/debug.hsaco --kernel debug_kernel -o -"]
PRINTERS = [("check in", 1), ("check in --format=json", 1), ("list --strings in", 0), ("scrub -n in --format=html", 0),
            ("--help", 0)]


@pytest.mark.parametrize("line", WRITERS + [line for line, _ in PRINTERS])
def test_a_full_quota_that_shows_only_at_closing(here, line):
    with open("sent", "wb") as sent:
        result = failing("close", "EDQUOT", *line.split(), only=here / "sent", stdout=sent)
    assert result.returncode == 2 and b"quota" in result.stderr


@pytest.mark.parametrize("line, code", PRINTERS + [(line, 2) for line in WRITERS])
def test_a_closed_pipe_is_an_error_only_under_data(here, line, code):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([BINARY, *line.split()], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert result.returncode == code and bool(result.stderr) == (code == 2)


def test_hard_linked_copies_are_scrubbed_side_by_side(here):
    shell("mkdir all; for n in 1 2 3 4 5 6; do cp -al in all/$n; done; hrrscrub scrub -j4 -r --in-place all", here)
    assert files_of(here / "all" / "6") == scrubbed(here / "in")
