"""A search passes over nothing in silence, and a run writes over nothing that it reads."""

import json
import os
import shutil
import stat

import pytest
from support.capture import FIXTURES
from support.disk import run_unprivileged, shell, small_capture, snapshot
from support.tool import outcomes, report, run


@pytest.fixture
def here(tmp_path):
    """`dist` holds a clean capture. Beside it are libraries with and without GPU code."""
    (tmp_path / "dist").mkdir()
    run("scrub", small_capture(tmp_path / "raw"), "-o", tmp_path / "dist" / "clean.hrr")
    shutil.copy(next(FIXTURES.glob("*.so")), tmp_path / "libgpu.so")
    shutil.copy(FIXTURES / "debug.hsaco", tmp_path / "k.hsaco")
    shell("echo 'int f;' | cc -shared -xc - -o libhost.so; echo pass > a.py", tmp_path)
    return tmp_path


def searched(here, *arguments, code):
    whole = json.loads(run(*arguments, "--format=json", cwd=here, code=code).stdout)
    return {c["input"]: c["exit_code"] for c in whole["captures"]}, whole["passed_over"]


CODE = [
    "cp libgpu.so dist/x", "cp k.hsaco dist/x", "zip -q - a.py libhost.so libgpu.so > dist/x",
    "tar czf dist/x k.hsaco a.py", "zip -q k.whl libgpu.so; zip -q - k.whl a.py > dist/x",
    "gzip < k.hsaco > dist/x", "zstd -q libgpu.so; 7z a x.7z libgpu.so.zst; mv x.7z dist/x",
]


@pytest.mark.parametrize("command", CODE)
def test_check_inspects_code_and_scrub_says_that_it_left_it(here, command):
    shell(command, here)
    assert searched(here, "check", "-r", "dist", code=1)[0] == {"dist/clean.hrr": 0, "dist/x": 1}
    before = snapshot(here)
    inputs, passed = searched(here, "scrub", "-r", "--in-place", "dist", code=0)
    assert list(inputs) == ["dist/clean.hrr"] and passed["left"] == ["dist/x"]
    assert "dist/x" in run("scrub", "-r", "--in-place", "dist", cwd=here).stdout
    assert snapshot(here) == before


def test_the_rest_is_counted_and_listed_on_request(here):
    shell("cp a.py libhost.so dist; zip -q dist/pure.whl a.py; zip -q dist/host.whl libhost.so; "
          "cc -m32 -c -xc /dev/null -o dist/small.o; "
          "gzip < a.py > dist/a.gz; mkfifo dist/pipe; ln -s a.py dist/link; ln -s absent dist/lost", here)
    rest = sorted(f"dist/{name}" for name in os.listdir(here / "dist") if name != "clean.hrr")
    inputs, passed = searched(here, "check", "-r", "dist", code=0)
    assert list(inputs) == ["dist/clean.hrr"] and passed["count"] == len(rest)
    assert sorted(searched(here, "check", "-rv", "dist", code=0)[1]["files"]) == rest
    text = run("check", "-rv", "dist", cwd=here).stdout
    assert all(name in text for name in rest)


def test_a_library_without_gpu_code_is_an_error_only_alone(here):
    shell("zip -q pure.whl a.py", here)
    assert "no GPU code" in run("check", "libhost.so", cwd=here, code=2).stderr
    assert "host code" in run("check", "libhost.so", "pure.whl", "dist/clean.hrr", cwd=here).stdout
    run("check", "libhost.so", "pure.whl", cwd=here, code=2)
    run("check", "a.py", "dist/clean.hrr", cwd=here, code=2)


@pytest.mark.parametrize("command, name", [
    (r"printf 'Rar!\x1a\7\1' > dist/x", "dist/x"),
    ("zip -q -P word dist/x.whl libgpu.so", "dist/x.whl"),
    ("echo junk > dist/x.hsaco", "dist/x.hsaco"),
    ("cp libgpu.so dist/x; chmod 0 dist/x", "dist/x"),
    ("ln -s ../raw dist/x", "dist/x"),
    ("zip -q -P word in.zip libgpu.so; tar cf dist/x in.zip libhost.so", "dist/x"),
])
def test_what_cannot_be_opened_is_named(here, command, name):
    shell(command, here)
    assert name in run_unprivileged("check", "-r", "dist", cwd=here, code=3).stdout
    run_unprivileged("check", "-r", "dist", "--keep=unreadable", cwd=here)


def test_a_link_that_leads_out_is_checked_and_one_that_stays_in_is_not(here):
    shell("cp libgpu.so dist/a.so.1; ln -s a.so.1 dist/a.so; ln -s ../libgpu.so dist/b.so", here)
    assert searched(here, "check", "-r", "dist", code=1)[0] == {
        "dist/a.so.1": 1, "dist/b.so": 1, "dist/clean.hrr": 0}


def test_a_package_has_the_findings_of_its_members(here):
    shell("zip -q k.whl a.py libhost.so libgpu.so k.hsaco", here)
    members = [outcomes(report("check", here / name, code=1)) for name in ("libgpu.so", "k.hsaco")]
    assert outcomes(report("check", here / "k.whl", code=1)) == members[0] | members[1]
    assert "not scrubbed" in run("scrub", "k.whl", "-o", "out", cwd=here, code=2).stderr


@pytest.mark.parametrize("line", [
    "check box/x.tar --report hard", "check box/x.tar --report soft", "check -r box --report box/x.tar",
    "check --files-from list --report hard", "check --files-from list --report list",
    "check --files-from - --report list < list", "check - --report hard < box/x.tar",
    "check -r box --report box/k.hsaco", "check -r box --no-such-option --report box/x.tar",
    "check raw --report raw/manifest.json", "check raw --report raw/pid-700/new.json",
    "check raw --policy policy.json --report policy.json",
    "check box/x.tar --reason why --write-accept hard",
    "check raw --report twice --reason why --write-accept ./twice",
    "check box/x.tar --report /dev/fd/3 3>> hard",
    "scrub raw -o out.tar --report out.tar", "scrub raw -o out --map out/map.json",
    "scrub -r box --output-dir . --report x.tar", "scrub box/x.tar -o out --map hard",
    "extract box/k.hsaco --kernel debug_kernel -o box/k.hsaco",
])
def test_no_file_that_is_written_replaces_one_that_is_read(here, line):
    shell("mkdir box; tar cf box/x.tar raw; ln box/x.tar hard; ln -s box/x.tar soft; cp k.hsaco box; "
          "echo box/x.tar > list; echo '{\"version\": 1}' > policy.json", here)
    before = snapshot(here)
    said = shell(f"hrrscrub {line} 2>&1 || echo exit $?", here)
    assert said.endswith(b"exit 2\n") and (b"overwrite" in said or "no-such" in line), said
    assert snapshot(here) == before


def test_a_report_under_another_name_of_a_captured_file_leaves_that_alone(here):
    os.link(here / "raw" / "pid-700" / "events.bin", here / "report")
    before = snapshot(here / "raw")
    run("check", "raw", "--report=report", cwd=here, code=1)
    assert snapshot(here / "raw") == before


def test_a_report_replaces_an_older_one_through_a_link_and_is_no_more_readable(here):
    shell("echo old > dist/kept.json; chmod 640 dist/kept.json; ln -s dist/kept.json r.json", here)
    run("check", "-r", "dist", "--report=r.json", "--format=json", cwd=here, umask=0)
    assert (here / "r.json").is_symlink() and json.loads((here / "r.json").read_text())["captures"]
    assert stat.S_IMODE((here / "r.json").stat().st_mode) == 0o640
    assert sorted(os.listdir(here / "dist")) == ["clean.hrr", "kept.json"]


def test_a_report_may_go_to_a_pipe(here):
    piped = shell("hrrscrub check -q dist/clean.hrr --format=json --report /dev/fd/3 3>&1 >&2", here)
    assert json.loads(piped)["exit_code"] == 0
