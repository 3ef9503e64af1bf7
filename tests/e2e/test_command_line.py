"""Usage errors, and what a terminal sees."""

import json
import os
import pty
import re
import subprocess
import termios

import pytest
from support.capture import FIXTURES
from support.tool import BINARY, run

CODE = FIXTURES / "debug.hsaco"


@pytest.mark.parametrize("line, message", [
    ("", "Usage:"), ("chekc x", "did you mean 'check'?"), ("frobnicate", "the commands are"), ("--verison", "'--version'"),
    ("check x --recurs", "did you mean '--recursive'?"), ("check x --zzzzzz=1", "unknown option '--zzzzzz'"),
    ("check x -Z", "unknown option '-Z'"), ("check x --keep debug", "did you mean 'debug-info'?"),
    ("check x --keep leftover,", "unknown kind ''"),
    ("check x --remove unknown-version", "no removal"), ("check x --remove code-in-buffer", "no removal"),
    ("check x --keep leftover --remove leftover", "both"), ("check x -o y", "does not apply"),
    ("check x --quiet=1", "takes no argument"), ("check x --keep", "needs an argument"), ("check", "no INPUT"),
    ("check x --format jsno", "did you mean 'json'?"), ("check x -j0", "positive"), ("check x -j 2000", "at most 1,024"),
    ("check x --memory-limit 1Q", "positive"), ("check x --memory-limit 99999999T", "positive"),
    ("check x --max-nesting 65", "at most 64"), ("check x --deny (", "bad pattern"), ("check x --deny=", "empty"),
    ("check - -", "only once"), ("check - --policy -", "only once"), ("check x -0", "--files-from"),
    ("check x --report - --report -", "twice"), ("check x --report=", "empty"), ("check x --map a --map b", "twice"),
    ("check x --keep match --accept match", "both"), ("check x --process one", "not a process"),
    ("check x --until -1", "sequence number"), ("check x --until 1 --until 2", "twice"),
    ("check x --keep-buffers-below 4K", "goes with --remove buffer"), ("check x --keep-buffers-below few", "not a size"),
    ("scrub x --in-place --remove buffer", "in place"), ("scrub x --in-place --process pid-7", "in place"),
    ("scrub x --in-place --until 0", "in place"), ("scrub x --in-place --rename . --map m", "in place"),
    ("scrub x -o y --rename .", "needs --map"), ("scrub x -o y --map -", "name of a file"),
    ("check x --write-accept a", "needs --reason"), ("check x --reason r", "goes with --write-accept"),
    ("check x --write-accept - --reason r", "name of a file"), ("check x --write-accept a --reason=", "empty"),
    ("translate", "needs --map"), ("translate --map m x", "no operand"), ("translate --map m --deny x", "does not apply"),
    ("extract x -o y", "--kernel or --file"), ("extract x --kernel k", "with -o"), ("extract x z --file f -o y", "one INPUT"),
    ("list x --buffers=all", "not auto, skip or scan"), ("compare x y --format html", "HTML"),
    ("scrub x", "where the result goes"), ("scrub x -o y --in-place", "where the result goes"),
    ("scrub x z -o y", "one INPUT"), ("scrub -r x -o y", "one INPUT"), ("scrub x -o y --base b", "--output-dir"),
    ("scrub x --in-place --archive-format zip", "goes with -o"), ("scrub x -o y.tar --archive-format zip", "contradicts"),
    ("scrub x -o - --archive-format tar.zts", "'tar.zst'"), ("scrub - --in-place", "in place"),
    ("list x y", "one INPUT"), ("list x --format sarif", "SARIF"), ("compare x", "two captures")])
def test_usage_errors(tmp_path, line, message):
    result = run(*line.split(), code=2, cwd=tmp_path)
    assert message in result.stderr and not result.stdout and not os.listdir(tmp_path)


def test_gnu_conventions(tmp_path):
    (tmp_path / "-x").write_bytes(CODE.read_bytes())
    run("scrub", "-qj2", "-oout", "--memory-limit", "2GiB", "--max-bundle-size=1mb", "--keep=leftover, match", "--", "-x", cwd=tmp_path)
    assert run("check", "out", "-q", "--report=-", cwd=tmp_path).stdout == ""
    assert "debug-info" in run("check", "-q", "./-x", cwd=tmp_path, code=1).stdout


def test_each_report_has_the_format_of_its_name(tmp_path):
    run("check", CODE, "--report=a.json", "--report=b.sarif", "--report=c.txt", "--report=d", "--format=json", cwd=tmp_path, code=1)
    assert "captures" in json.loads((tmp_path / "a.json").read_text()) and "runs" in json.loads((tmp_path / "b.sarif").read_text())
    assert (tmp_path / "c.txt").read_text().startswith(str(CODE)) and json.loads((tmp_path / "d").read_text())
    run("check", CODE, "--report=a.json", "--format=sarif", cwd=tmp_path, code=1)
    assert "runs" in json.loads((tmp_path / "a.json").read_text())


def test_help_and_version():
    assert run("scrub", "--bad", "--help").stdout == run("help", "scrub").stdout != run("check", "-h").stdout
    assert run("--help").stdout == run("-h").stdout == run("help").stdout == run(code=2).stderr
    zstd = subprocess.check_output(["pkg-config", "--modversion", "libzstd"], text=True).strip()
    assert f"zstd {zstd}\n" in run("--version").stdout and "3 to 16" in run("-V").stdout
    with open("/dev/full", "wb") as full:
        assert subprocess.run([BINARY, "--help"], stdout=full, stderr=subprocess.DEVNULL, check=False).returncode == 2


def on_terminal(*arguments, feed=None, **environment):
    """With `feed`, the input stalls after its first part until the terminal shows that text."""
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, 70))
    child = subprocess.Popen([BINARY, *arguments], stdin=subprocess.PIPE if feed else slave, stdout=slave, stderr=slave,
                             env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment)
    os.close(slave)
    seen = b""
    if feed:
        child.stdin.write(CODE.read_bytes() + bytes(1 << 20))
        child.stdin.flush()
        while feed not in seen:
            seen += os.read(master, 4096)
        child.stdin.close()
    with pytest.raises(OSError):  # how a pty ends
        while True:
            seen += os.read(master, 4096)
    os.close(master)
    child.wait()
    return seen.decode()


def test_progress_shows_on_a_terminal_and_is_erased():
    seen = on_terminal("check", "-", CODE, feed=b"/s")
    assert re.search(r"\r\[1/2\] reading [\d.]+ \w+, [\d.]+ \w+/s  -\x1b\[K", seen)
    assert "\r\x1b[KPolicy: " in seen


def test_color():
    assert "\x1b[1;31m" in on_terminal("check", CODE)
    assert "\x1b[1" not in on_terminal("check", CODE, NO_COLOR="1") + on_terminal("check", CODE, "--color", "never")
    assert "\x1b" not in on_terminal("check", CODE, TERM="dumb") + run("check", CODE, code=1).stdout
    assert "\x1b[1;31m" in run("check", "--color", CODE, code=1).stdout


def test_no_archive_goes_to_or_comes_from_a_terminal():
    assert "terminal" in on_terminal("scrub", CODE, "-o", "-")
    assert "terminal" in on_terminal("check", "-")
