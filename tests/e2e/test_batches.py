"""Many captures in one run."""

import json
import shutil

import pytest
from support.capture import make_capture
from support.disk import (assert_signed, contents, pack, run_unprivileged, scrubbed, shell,
                          small_capture, snapshot, write_key)
from support.tool import run


@pytest.fixture
def here(tmp_path):
    small_capture(tmp_path / "tree" / "a" / "one.hrr")
    small_capture(tmp_path / "tree" / "b" / "två ö", first_pid=800)
    pack(small_capture(tmp_path / "made", first_pid=900), tmp_path / "tree" / "b" / "three.tgz")
    return tmp_path


ALL = ["tree/a/one.hrr", "tree/b/three.tgz", "tree/b/två ö"]


def statuses(here, *arguments, code, **options):
    result = run(*arguments, "--format=json", cwd=here, code=code, **options)
    return {capture["input"]: capture["exit_code"] for capture in json.loads(result.stdout)["captures"]}


def test_several_inputs_end_with_a_table_and_the_worst_code(here):
    run("scrub", "--in-place", ALL[0], cwd=here)
    make_capture(here / "future", [], version=99)
    run("scrub", "--in-place", "--keep=unknown-version", "future", cwd=here)
    assert statuses(here, "check", ALL[0], "future", code=3) == {ALL[0]: 0, "future": 3}
    run("check", "future", ALL[1], cwd=here, code=1)
    lines = run("check", "absent", *ALL, cwd=here, code=2).stdout.splitlines()
    assert [name for line in lines[-5:] for name in ["absent", *ALL] if name in line] == ["absent", *ALL]


def test_a_search_goes_by_content_and_passes_over_the_rest(here):
    shell("cd tree; cp b/three.tgz no-suffix; seq 999 > log; gzip -k log; tar cf logs.tar log; "
          "zip -q logs.zip log; cp log ._three.tgz; mkfifo pipe; ln -s . loop; mkdir empty; "
          "cp -r a/one.hrr .x.hrrscrub-tmp", here)
    assert list(statuses(here, "check", "-r", "tree", code=1)) == ["tree/.x.hrrscrub-tmp", *ALL, "tree/no-suffix"]
    assert list(statuses(here, "scrub", "-rn", "tree", code=0)) == [*ALL, "tree/no-suffix"]
    assert list(statuses(here, "check", "-r", ALL[0], "tree/loop/a", code=1)) == [
        ALL[0], "tree/loop/a/one.hrr"]


@pytest.mark.parametrize("damage", [
    "printf XX | dd of=three.tgz conv=notrunc",
    "gunzip three.tgz; printf XX | dd of=three.tar conv=notrunc; gzip < three.tar > three.tgz; rm *.tar",
    ": > three.tgz"])
def test_a_search_reports_a_tarball_whose_start_is_damaged(here, damage):
    shell(damage, here / "tree" / "b")
    assert statuses(here, "check", "-r", "tree", code=2)[ALL[1]] == 2


@pytest.mark.parametrize("closed", ["tree/a", "tree"])
def test_a_search_reports_what_it_cannot_enter(here, closed):
    (here / closed).chmod(0)
    message = run_unprivileged("check", "-r", "tree", cwd=here, code=2).stderr
    assert closed in message and "Permission denied" in message


def test_finding_no_capture_is_an_error(tmp_path):
    (tmp_path / "list").write_text("\n")
    assert "no capture" in run("check", "-r", tmp_path, code=2).stderr
    assert "no capture" in run("check", "--files-from", tmp_path / "list", code=2).stderr
    assert "--recursive" in run("check", tmp_path, code=2).stderr


@pytest.mark.parametrize("content", [
    "\n".join(ALL).encode(), "\r\n".join(ALL).encode() + b"\r\n\x1a", "\r".join(ALL).encode(),
    "\r\n".join(ALL).encode("utf-8-sig"), "\r\n".join(ALL).encode("utf-16"),
    ("\ufeff" + "\n".join(ALL)).encode("utf-16-be"), ("\n \n" + " \n\n\t".join(ALL) + "\n\n").encode()])
def test_lists_as_people_save_them(here, content):
    (here / "list").write_bytes(content)
    assert list(statuses(here, "check", "--files-from=list", code=1)) == ALL


def test_names_that_end_in_nul(here):
    (here / ALL[0]).rename(here / " odd\nname ")
    names = " odd\nname \0tree/b/three.tgz\0"
    assert len(statuses(here, "check", "-0", "--files-from=-", input=names, code=1)) == 2
    assert "-0" in run("check", "--files-from=-", input=names, code=2).stderr


@pytest.mark.parametrize("arguments, outputs", [
    (["-r", "tree"], ["a/one.hrr", "b/three.tgz", "b/två ö"]),
    (ALL, ["a/one.hrr", "b/three.tgz", "b/två ö"]),
    ([ALL[0] + "/"], ["one.hrr"]),
    ([ALL[0] + "/pid-700/.."], ["one.hrr"]),
    ([ALL[0], "--base", "."], [ALL[0]]),
])
def test_output_dir_mirrors_the_tree(here, arguments, outputs):
    before = snapshot(here / "tree")
    run("scrub", *arguments, "--output-dir", "out", cwd=here)
    for source, output in zip(ALL, outputs):
        assert contents(here / "out" / output) == scrubbed(here / source)
    assert len(statuses(here, "check", "-r", "out", code=0)) == len(outputs)
    assert snapshot(here / "tree") == before


@pytest.mark.parametrize("arguments, cause", [
    ([ALL[0], "--base", "tree/b", "--output-dir", "out"], "does not lie below"),
    ([ALL[0], "--base", ALL[0], "--output-dir", "out"], "does not lie below"),
    ([ALL[0], "--output-dir", ALL[0] + "/out"], "inside the input"),
    (["-", "--output-dir", "out"], "no name to mirror"),
])
def test_mirrors_that_are_refused(here, arguments, cause):
    before = snapshot(here)
    assert cause in run("scrub", *arguments, cwd=here, code=2).stderr
    assert snapshot(here) == before


def test_a_dry_run_makes_no_folder(here):
    run("scrub", "-rn", "tree", "--output-dir", "out", cwd=here)
    assert not (here / "out").exists()


def test_a_rerun_does_only_what_is_missing(here):
    line, out = ["scrub", "-r", "tree", "--output-dir", "tree/out"], here / "tree" / "out"
    run(*line, cwd=here)
    whole, inode = snapshot(out), (out / "b" / "three.tgz").stat().st_ino
    shell("rm -r a", out)
    run(*line, cwd=here)
    assert snapshot(out) == whole and (out / "b" / "three.tgz").stat().st_ino == inode


@pytest.mark.parametrize("change, cause", [
    ("cp tree/b/three.tgz out/b", "does not pass"),
    ("rm out/b/three.tgz; tar czf out/b/three.tgz -C out/a one.hrr", "another capture"),
    ("truncate -s 100 out/b/three.tgz", "damaged"),
    ("rm -r out/a/*/*/blobs/*", "lost files"),
    ("rm out/a/*/*/code_objects/*", "lost files"),
    ("rm out/a/*/*/manifest.json", "lost files"),
    ("truncate -s 10 $(find out/a -size 3000c)", "lost files"),
    ("tar czf out/b/three.tgz made/manifest.json", "not a capture"),
])
def test_a_rerun_does_not_trust_a_wrong_output(here, change, cause):
    run("scrub", "-r", "tree", "--output-dir", "out", cwd=here)
    shell(change, here)
    before = snapshot(here)
    assert cause in run("scrub", "-r", "tree", "--output-dir", "out", cwd=here, code=2).stderr
    assert snapshot(here) == before


@pytest.mark.parametrize("options", ["--remove=buffer", "--remove=unused", "--until=3", "--process=700"])
def test_a_rerun_knows_what_the_options_leave_out(tmp_path, options):
    small_capture(tmp_path / "tree" / "run", processes=2)
    line = ["scrub", "-r", "tree", "--output-dir", "out", options]
    run(*line, cwd=tmp_path)
    run(*line, cwd=tmp_path)
    shell("rm out/run/pid-700/code_objects/*", tmp_path)
    assert "exists already" in run(*line, cwd=tmp_path, code=2).stderr


def test_small_captures_side_by_side_give_what_one_thread_gives(tmp_path):
    for number in range(12):
        small_capture(tmp_path / "tree" / f"run{number:02}", processes=1 + 5 * (number % 4 == 0))
    reports = []
    for threads in 1, 4:
        reports.append(run("scrub", "-r", "tree", "--output-dir", "out", f"-j{threads}",
                           "--memory-limit=2G", cwd=tmp_path).stdout)
        (tmp_path / "out").rename(tmp_path / f"out{threads}")
    assert reports[0] == reports[1] and snapshot(tmp_path / "out1") == snapshot(tmp_path / "out4")


def test_small_captures_are_opened_by_several_threads(here):
    shell('for i in $(seq 30); do cp -r made tree/$i; done; ASAN_OPTIONS=detect_leaks=0 '
          'strace -fy -e trace=flock -o trace "$0" scrub -j3 --memory-limit=2G -r --in-place tree', here)
    lines = (here / "trace").read_text().splitlines()
    assert len({line.split()[0] for line in lines if "LOCK_EX" in line and "/lock>" not in line}) == 3


def test_inputs_that_overlap_do_not_meet_each_others_lock(here):
    run("scrub", "--in-place", "-j8", "--memory-limit=2G", *[ALL[0], ALL[0] + "/pid-700", ALL[1]] * 3,
        cwd=here)


def test_a_rerun_goes_by_the_policy_and_the_key_of_today(here):
    line, key = ["scrub", ALL[0], "--output-dir", "out"], write_key(here / "key")
    run(*line, cwd=here)
    assert "does not pass" in run(*line, "--deny=Radeon", cwd=here, code=2).stderr
    assert "not signed" in run(*line, "--sign-key", key, cwd=here, code=2).stderr
    shell("rm -r out", here)
    for _ in range(2):
        run(*line, "--sign-key", key, cwd=here)
    assert_signed(here / "out" / "one.hrr" / "pid-700")


def test_200_mixed_captures_with_three_damaged_ones(tmp_path):
    suffixes, expected = ["", "", "", "", ".tar", ".tar.zst", ".tgz", ".zip"], {}
    for number, suffix in enumerate(suffixes):
        made = make_capture(tmp_path / f"made{number}", ["debug.hsaco"], version=3 + number,
                            buffers=1, buffer_size=50)
        expected[number] = scrubbed(made)
        if suffix:
            pack(made, tmp_path / f"made{number}{suffix}")
    names = [f"tree/user{n % 7}/run{n}{suffixes[n % 8]}" for n in range(200)]
    for n, name in enumerate(names):
        source = tmp_path / f"made{n % 8}{suffixes[n % 8]}"
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / name)
    damaged = [names[16], names[101], names[199]]
    shell('rm "$1"/*/events.bin; truncate -s -2 "$2"; truncate -s 900 "$3"', tmp_path, *damaged)

    def damaged_ones():
        return snapshot(tmp_path / damaged[0]), [(tmp_path / name).read_bytes() for name in damaged[1:]]

    before = damaged_ones()
    errors = run("scrub", "--in-place", "--recursive", "tree", cwd=tmp_path, code=2).stderr
    assert sorted(line.split(": ")[1] for line in errors.splitlines()) == sorted(damaged)
    assert damaged_ones() == before
    assert statuses(tmp_path, "check", "-r", "tree", code=2) == {
        name: 2 if name in damaged else 0 for name in names}
    for n in range(8):
        assert contents(tmp_path / names[n]) == expected[n]
