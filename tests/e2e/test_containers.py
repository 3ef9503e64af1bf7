"""Tars and zips as other programs write them, and as other programs read ours."""

import gzip
import io
import os
import pty
import random
import stat
import subprocess
import tarfile
import zipfile

import pytest
from support.capture import MARKER, Process, files_of, write_index
from support.disk import contents, pack, scrubbed, shell, small_capture, snapshot, tar_of
from support.tool import BINARY, SANITIZED, outcomes, report, run

SUFFIXES = ["tar", "tar.gz", "tgz", "tar.zst", "tar.xz", "tar.bz2", "zip"]


@pytest.fixture
def capture(tmp_path):
    return small_capture(tmp_path / "cap", processes=2)


@pytest.fixture
def expected(capture):
    files = scrubbed(capture)
    assert len(files) == 11 and not any(MARKER in data for data in files.values())
    return files


@pytest.mark.parametrize("command", [
    *(f"tar cf in --format={name} cap" for name in ("gnu", "oldgnu", "ustar", "pax", "v7")),
    *(f"bsdtar cf in --format={name} cap" for name in ("pax", "ustar", "gnutar", "zip")),
    *(f"tar c cap | {filter} > in" for filter in ("gzip", "zstd", "zstd --long=30", "pzstd -q",
                                                  "xz -0", "xz -0 -T2 --block-size=9000", "bzip2")),
    *(f"tar c cap | split -b 9000 --filter={filter} > in"
      for filter in ("gzip", "zstd", "'xz -0'", "bzip2")),
    *(f"bsdtar c --{filter} -f - cap > in" for filter in ("gzip", "zstd", "xz", "bzip2")),
    "tar cf in ./cap", "tar cf in -C cap .", "cd cap; tar cf ../in *", "tar cPf in $PWD/cap",
    "tar cf in -b 1 cap", "tar cf in -b 2048 cap", "tar cf in cap cap/pid-700",
    "tar cf in --hard-dereference cap cap", "ln -s pid-700 cap/link; tar cf in cap cap", "tar cf in --label=backup cap",
    "tar cf in --format=pax --pax-option=comment=note cap",
    "tar cf in --listed-incremental=state cap",
    "mkdir -p a/b; mv cap a/b; tar cf in a", "find cap -type f | sort -r | tar cf in -T -",
    "find cap -depth | tar cf in --no-recursion -T -",
    "tar c cap/pid-701 > in; tar c cap/manifest.json cap/pid-700 >> in",
    "mv cap räksmörgås; tar cf in --format=pax räksmörgås",
    r"mv cap $'l\xe4tin'; tar cf in --format=pax l*tin", r"mv cap $'l\xe4tin'; zip -qr - l*tin > in",
    "zip -qr - cap | cat > in", "zip -qrD0 in.zip cap; mv in.zip in",
    "zip -qr -fz in.zip cap; mv in.zip in", "zip -qr -Z bzip2 in.zip cap; mv in.zip in",
    "echo a comment | zip -qrz in.zip cap; mv in.zip in",
])
def test_what_other_programs_pack_is_read(tmp_path, expected, command):
    shell(command, tmp_path)
    assert scrubbed(tmp_path / "in") == expected


@pytest.mark.parametrize("source", ["", ".tar", ".tar.gz", ".tar.zst", ".tar.xz", ".tar.bz2", ".zip"])
def test_any_input_goes_to_any_output(tmp_path, capture, expected, source):
    source = pack(capture, tmp_path / f"in{source}") if source else capture
    for suffix in SUFFIXES:
        run("scrub", source, "-o", tmp_path / f"out.{suffix}")
        assert contents(tmp_path / f"out.{suffix}") == expected
    assert scrubbed(source) == expected


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_pipes(tmp_path, capture, expected, suffix):
    pack(capture, tmp_path / f"in.{suffix}")
    shell('cat in.$1 | hrrscrub scrub - -o - --archive-format $1 | cat > out.$1; '
          'hrrscrub check - < out.$1; bsdtar xf out.$1', tmp_path, suffix)
    assert files_of(tmp_path / "capture.hrr") == expected


def test_a_pipe_is_zstd_by_default_and_the_report_goes_to_stderr(tmp_path, expected):
    shell("tar c cap | hrrscrub scrub - -o - 2> report | tar x --zstd", tmp_path)
    assert files_of(tmp_path / "capture.hrr") == expected
    assert "clean" in (tmp_path / "report").read_text()


def test_a_terminal_is_neither_read_nor_written(capture):
    master, terminal = pty.openpty()
    result = subprocess.run([BINARY, "scrub", capture, "-o", "-"], stdout=terminal,
                            stderr=subprocess.PIPE, text=True, check=False)
    assert result.returncode == 2 and "terminal" in result.stderr
    assert "terminal" in run("check", "-", stdin=terminal, code=2).stderr
    os.close(master)
    os.close(terminal)


@pytest.mark.parametrize("command", ["tar cf in -C cap pid-700", "tar cf in cap/pid-700",
                                     "tar cf in -C cap/pid-700 .", "cd cap; zip -qr - pid-700 > ../in"])
def test_a_process_folder_sent_alone(tmp_path, capture, command):
    shell(command, tmp_path)
    assert scrubbed(tmp_path / "in") == scrubbed(capture / "pid-700")


def test_a_root_with_one_process_and_no_index_stays_a_root(tmp_path, capture):
    shell("rm -r cap/pid-701 cap/manifest.json; tar cf a cap; tar cf b -C cap .", tmp_path)
    assert scrubbed(tmp_path / "a") == scrubbed(tmp_path / "b") == scrubbed(capture)


@pytest.mark.parametrize("tool", ["tar", "bsdtar"])
def test_hard_links_have_their_content(tmp_path, capture, expected, tool):
    for path in (capture / "pid-700").rglob("*.*"):
        twin = capture / "pid-701" / path.relative_to(capture / "pid-700")
        if twin.exists() and twin.read_bytes() == path.read_bytes():
            twin.unlink()
            os.link(path, twin)
    shell(f"{tool} cf in cap", tmp_path)
    with tarfile.open(tmp_path / "in") as tar:
        assert sum(member.islnk() for member in tar) == 2
    assert scrubbed(tmp_path / "in") == expected


@pytest.mark.parametrize("command", ["tar cSf in cap", "bsdtar cf in cap", "tar czSf in cap",
                                     *(f"tar cSf in --format=pax --sparse-version={version} cap"
                                       for version in ("0.0", "0.1", "1.0"))])
def test_sparse_files_keep_their_holes_the_last_one_too(tmp_path, command):
    process, hole = Process(tmp_path / "cap" / "pid-700"), bytes(1 << 20)
    for number, data in enumerate([b"head" + hole, hole + b"middle" + hole, hole, hole + b"end"]):
        process.upload(data, bytes([number + 1]) * 16)
    write_index(process.finish().parent, [process])
    expected = files_of(tmp_path / "cap")
    shell(f"cp -r --sparse=always cap holes; rm -r cap; mv holes cap; {command}", tmp_path)
    assert (tmp_path / "in").stat().st_size < len(hole)
    result = scrubbed(tmp_path / "in")
    assert result.keys() == expected.keys()
    assert all(result[name] == data for name, data in expected.items() if name.endswith(".blob"))


def test_what_macos_adds_is_left_out(tmp_path, capture, expected):
    double = b"\0\5\x16\7" + b"/Users/private-lab"
    extras = [(name, double) for name in ("._cap", "cap/.DS_Store", "cap/pid-700/._events.bin",
                                          "__MACOSX/cap/pid-700/._events.bin")]
    source = tar_of(tmp_path / "in.tar", *extras, capture)
    assert scrubbed(source) == expected
    assert ("foreign-file", "found") in outcomes(report("check", source, code=1))


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_a_zip_from_windows(tmp_path, capture, expected, separator):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, data in {"pid-700/": b"", **files_of(capture)}.items():
            member = zipfile.ZipInfo(f"cap/{name}".replace("/", separator))
            member.create_system = 0
            archive.writestr(member, data, zipfile.ZIP_DEFLATED if data else zipfile.ZIP_STORED)
            member.external_attr = 0x20 if data else 0x10
    assert scrubbed(tmp_path / "in.zip") == expected


def test_a_zip_with_64_bit_sizes_and_offsets(tmp_path, capture, expected, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, data in files_of(capture).items():
            archive.writestr(name, data)
    assert b"PK\6\6" in (tmp_path / "in.zip").read_bytes()
    assert scrubbed(tmp_path / "in.zip") == expected


def test_pipes_that_do_not_block(tmp_path):
    capture = small_capture(tmp_path / "cap", buffer_size=400_000)

    def unblock():
        os.set_blocking(0, False)
        os.set_blocking(1, False)

    result = run("scrub", "-", "-o", "-", "--archive-format=tar", text=False, preexec_fn=unblock,
                 input=pack(capture, tmp_path / "in.tar").read_bytes())
    (tmp_path / "out.tar").write_bytes(result.stdout)
    assert contents(tmp_path / "out.tar") == scrubbed(capture)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_output_is_reproducible(tmp_path, capture, suffix):
    (capture / "größe.txt").write_text("kept")
    outputs = set()
    for threads, zone, locale in [(1, "UTC0", "C"), (4, "AAA-13", "C.UTF-8"), (2, "BBB+11", "POSIX")]:
        output = tmp_path / f"out.{suffix}"
        run("scrub", capture, "-o", output, f"-j{threads}", "--keep=foreign-file",
            env=os.environ | {"TZ": zone, "LC_ALL": locale}, umask=threads)
        outputs.add(output.read_bytes())
        output.unlink()
        os.utime(capture / "manifest.json", (threads, threads))
    assert len(outputs) == 1


def test_zstd_output_of_many_jobs_is_the_same_for_any_thread_count(tmp_path):
    process = Process(tmp_path / "cap")
    process.upload(random.Random(1).randbytes(5 << 20) * 2, b"\1" * 16)
    process.finish()
    assert len({run("scrub", tmp_path / "cap", "-o", "-", f"-j{threads}", text=False).stdout
                for threads in (1, 2, 5)}) == 1


def test_output_says_nothing_of_owner_time_or_wrapping(tmp_path, capture):
    shell("mkdir private-lab; mv cap private-lab; chmod -R a+rX private-lab; tar cf in --format=pax "
          "--owner=private-lab:1234 --pax-option=SCHILY.xattr.user.origin:=private-lab private-lab;"
          "for out in tar.gz tar.zst zip; do hrrscrub scrub in -o shared.$out; done", tmp_path)
    packed = (tmp_path / "shared.tar.gz").read_bytes()
    assert packed[3:8] == bytes(5) and MARKER not in gzip.decompress(packed)
    with tarfile.open(fileobj=io.BytesIO(packed)) as tar:
        assert {(m.name.split("/")[0], m.uid, m.gid, m.uname, m.gname, m.mtime, m.mode, m.isdir(),
                 len(m.pax_headers)) for m in tar} == {("shared", 0, 0, "", "", 0, 0o600, False, 0),
                                                       ("shared", 0, 0, "", "", 0, 0o700, True, 0)}
    with zipfile.ZipFile(tmp_path / "shared.zip") as archive:
        assert {m.date_time for m in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    assert b"Check: XXH64" in shell("zstd -lv shared.tar.zst", tmp_path)
    assert stat.S_IMODE((tmp_path / "shared.zip").stat().st_mode) == 0o600


def test_a_copy_is_private(tmp_path, capture):
    run("scrub", capture, "-o", tmp_path / "out", umask=0)
    assert {stat.S_IMODE(mode) for name, (mode, _) in snapshot(tmp_path).items()
            if name.startswith("out")} == {0o600, 0o700}


@pytest.mark.parametrize("suffix", ["tar", "zip"])
def test_a_kept_link_stays_a_link(tmp_path, capture, suffix):
    (capture / "latest").symlink_to("pid-700")
    run("scrub", capture, "-o", tmp_path / f"kept.{suffix}", "--keep=foreign-file")
    run("scrub", tmp_path / f"kept.{suffix}", "-o", tmp_path / "out", "--keep=foreign-file")
    assert os.readlink(tmp_path / "out" / "latest") == "pid-700"


@pytest.mark.parametrize("name, top", [(".tar", "capture.hrr"), ("x" * 250 + ".TAR", "x" * 250)])
def test_odd_output_names(tmp_path, capture, expected, name, top):
    run("scrub", capture, "-o", tmp_path / name)
    shell('tar xf "$1"', tmp_path, name)
    assert files_of(tmp_path / top) == expected


@pytest.mark.parametrize("output, cause", [("cap", "exists already"), ("cap/out", "inside the input"),
                                           ("link/out.tar", "inside the input"),
                                           ("absent/out", "No such file"),
                                           ("cap/manifest.json/out", "Not a directory")])
def test_outputs_that_are_refused(tmp_path, capture, output, cause):
    (tmp_path / "link").symlink_to("cap")
    before = snapshot(tmp_path)
    assert cause in run("scrub", "cap", "-o", output, cwd=tmp_path, code=2).stderr
    assert snapshot(tmp_path) == before


def test_the_spool_lies_beside_the_output_or_in_tmpdir(tmp_path, capture):
    source = pack(capture, tmp_path / "in.tgz")
    nowhere = os.environ | {"TMPDIR": str(tmp_path / "absent")}
    run("scrub", source, "-o", tmp_path / "out", env=nowhere)
    run("check", pack(capture, tmp_path / "plain.tar"), env=nowhere, code=1)
    assert f"spool in {tmp_path}/absent" in run("check", source, env=nowhere, code=2).stderr
    assert "spool" in run("scrub", source, "-o", "-", env=nowhere, code=2).stderr


if not SANITIZED:
    def test_memory_does_not_grow_with_buffers(tmp_path):
        process = Process(tmp_path / "cap")
        process.upload(b"", b"\1" * 16)
        process.finish()
        shell("truncate -s 100M cap/blobs/*/*; tar c cap | zstd -1 | "
              "(ulimit -d 50000; hrrscrub scrub - -o - -j1 --archive-format=tar) | "
              "tar tv | grep ' 104857600 '", tmp_path)
