"""A damaged container is an error, never a shorter capture."""

import errno
import gzip
import random
import subprocess
import tarfile
import zipfile

import pytest
from support.capture import files_of, make_capture
from support.disk import pack, scrubbed, shell, small_capture, snapshot, tar_of
from support.faults import run_faulty, sample
from support.tool import run


@pytest.fixture
def capture(tmp_path):
    return make_capture(tmp_path / "cap", ["cmdline.hsaco"], buffers=1, buffer_size=600)


def refused(source, *options):
    """The message, once it is shown that nothing was written."""
    before = snapshot(source.parent)
    result = run("scrub", source, "-o", source.with_name("out"), *options, code=2)
    assert snapshot(source.parent) == before
    return result.stderr


@pytest.mark.parametrize("options", ["--format=gnu", "--format=pax",
                                     f"--format=gnu --transform=s,^,{'w' * 200}/,"])
def test_a_tar_cut_at_any_block(tmp_path, capture, options):
    whole = shell(f"tar c -b1 {options} cap", tmp_path)
    for size in sample(range(0, len(whole), 512)):
        (tmp_path / "in.tar").write_bytes(whole[:size])
        assert "damaged" in refused(tmp_path / "in.tar"), size
        run("check", "-", input=gzip.compress(whole[:size]), text=False, code=2)


def test_a_tar_cut_after_a_long_extended_header(tmp_path, capture):
    whole = tar_of(tmp_path / "in.tar", capture,
                   ("cap/NOTICE.txt", {"pax_headers": {"comment": "x" * 2000}})).read_bytes()
    (tmp_path / "in.tar").write_bytes(whole[:whole.rindex(b"cap/NOTICE.txt")])
    assert "damaged" in refused(tmp_path / "in.tar")


@pytest.mark.parametrize("suffix", ["tar.gz", "tar.zst", "tar.xz", "tar.bz2", "zip"])
def test_a_cut_compressed_container(tmp_path, capture, suffix):
    source = pack(capture, tmp_path / f"in.{suffix}")
    whole = source.read_bytes()
    for size in sample([*range(1, len(whole), len(whole) // 12), *range(len(whole) - 9, len(whole))]):
        source.write_bytes(whole[:size])
        assert "damaged" in refused(source), size


@pytest.mark.parametrize("suffix", ["tar.gz", "tar.zst", "tar.xz", "tar.bz2", "zip"])
def test_a_flipped_bit_is_noticed_or_harmless(tmp_path, capture, suffix):
    source, expected = pack(capture, tmp_path / f"in.{suffix}"), scrubbed(capture)
    whole, noise, codes = source.read_bytes(), random.Random(suffix), []
    for at in sample(noise.sample(range(len(whole)), 200 if suffix == "zip" else 30)):
        damaged = bytearray(whole)
        damaged[at] ^= 1 << noise.randrange(8)
        source.write_bytes(damaged)
        codes.append(run("scrub", source, "-o", tmp_path / f"out{at}", code=None).returncode)
        assert codes[-1] == 2 or files_of(tmp_path / f"out{at}") == expected, at
    assert 2 in codes


@pytest.mark.parametrize("suffix, at", [("tar.gz", -8), ("tar.gz", -1), ("tar.zst", -1)])
def test_a_wrong_checksum_behind_the_end_mark(tmp_path, capture, suffix, at):
    source = pack(capture, tmp_path / f"in.{suffix}")
    damaged = bytearray(source.read_bytes())
    damaged[at] ^= 1
    source.write_bytes(damaged)
    assert "damaged" in refused(source)


@pytest.mark.parametrize("suffix, find", [("tar", bytes.index), ("zip", bytes.index),
                                          ("zip", bytes.rindex)])
def test_a_damaged_name_does_not_drop_the_file(tmp_path, capture, suffix, find):
    source = pack(capture, tmp_path / f"in.{suffix}")
    whole = source.read_bytes()
    at = find(whole, b".blob")
    source.write_bytes(whole[:at] + b".blub" + whole[at + 5:])
    assert "damaged" in refused(source)


def test_a_zip_whose_directory_lists_one_member_twice(tmp_path, capture):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, data in files_of(capture).items():
            archive.writestr(name, data)
        archive.filelist[1] = archive.filelist[0]
    assert "damaged" in refused(tmp_path / "in.zip")


def test_an_encrypted_zip(tmp_path, capture):
    shell("zip -qr -P password in.zip cap", tmp_path)
    assert "encrypted" in refused(tmp_path / "in.zip")


@pytest.mark.parametrize("suffix", ["tar", "tar.gz", "tar.zst", "tar.lz4", "7z"])
def test_bytes_behind_the_end(tmp_path, capture, suffix):
    source = pack(capture, tmp_path / f"in.{suffix}")
    source.write_bytes(source.read_bytes() + b"private-lab" * 512)
    assert "damaged" in refused(source)


@pytest.mark.parametrize("suffix", ["tar.xz", "tar.bz2"])
def test_a_second_stream_whose_start_is_damaged(tmp_path, capture, suffix):
    source = pack(capture, tmp_path / f"in.{suffix}")
    source.write_bytes(source.read_bytes() + b"?" + source.read_bytes()[1:])
    assert "damaged" in refused(source)


def test_the_second_of_two_tars_is_inspected(tmp_path, capture):
    shell("hrrscrub scrub cap -o clean.tar; hrrscrub check clean.tar; mkdir clean; "
          "cp -r cap/pid-700 clean/pid-9; tar c clean/pid-9 | cat clean.tar - > both.tar", tmp_path)
    run("check", tmp_path / "both.tar", code=1)


LINK, HARD = {"type": tarfile.SYMTYPE}, {"type": tarfile.LNKTYPE}


@pytest.mark.parametrize("members, cause", [
    ([("cap/../../escaped", b"x")], '".."'),
    ([("cap/" + "n" * 300, b"x")], "too long"),
    ([("cap/" + "d/" * 70 + "f", b"x")], "too long"),
    ([("cap/up", LINK | {"linkname": ".."}), ("cap/up/escaped", b"x")], "below a file or a link"),
    ([("cap/hard", HARD | {"linkname": "../outside"})], '".."'),
    ([("cap/hard", HARD | {"linkname": "absent"})], "hard link"),
    ([("cap/hard", HARD | {"linkname": "cap/pid-700"})], "hard link"),
    ([("cap/a", HARD | {"linkname": "cap/b"}), ("cap/b", HARD | {"linkname": "cap/a"})], "hard link"),
    ([("cap/manifest.json", b"{}")], "two different members"),
    ([("cap/manifest.json", {"type": tarfile.DIRTYPE})], "two different members"),
    ([("cap/manifest.json", HARD | {"linkname": "cap/pid-700/events.bin"})], "two different members"),
    ([("cap/pid-9", LINK | {"linkname": "pid-700"})], "symbolic link"),
    ([("cap/pid-9/events.bin", {"type": tarfile.FIFOTYPE})], "regular file"),
    ([("cap/pid-9", b"x")], "should be a folder"),
    ([("cap/pipe", {"type": tarfile.FIFOTYPE})], "cannot be kept"),
    ([("beside", b"x")], "cannot be kept"),
    ([(".", b"x")], "no name"),
    ([("other/events.bin", b"x")], "several captures"),
])
def test_members_that_are_refused(tmp_path, capture, members, cause):
    assert cause in refused(tar_of(tmp_path / "in.tar", capture, *members), "--keep=foreign-file")


def test_an_absolute_name_is_not_written(tmp_path, capture):
    source = tar_of(tmp_path / "in.tar", capture, (f"{tmp_path}/escaped", b"x"))
    assert scrubbed(source) == scrubbed(capture)
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("command", ["tar cf in notes", "zip -q - notes > in", "gzip < notes > in",
                                     "cp notes in"])
def test_something_else_altogether(tmp_path, command):
    shell(f"seq 1000 > notes; {command}", tmp_path)
    assert "not a capture" in refused(tmp_path / "in")


@pytest.mark.parametrize("suffix", ["", ".tar", ".tar.zst", ".zip"])
def test_limits_name_their_option(tmp_path, capture, suffix):
    source = pack(capture, tmp_path / f"in{suffix}") if suffix else capture
    assert "--max-members" in refused(source, "--max-members=5")
    if suffix:
        assert "--max-unpacked-size" in refused(source, "--max-unpacked-size=4K")
    assert scrubbed(source, "--max-members=10", "--max-unpacked-size=1M") == scrubbed(capture)


def test_holes_count_as_unpacked(tmp_path, capture):
    shell("truncate -s 1T cap/hole; tar cSf in.tar cap; rm cap/hole", tmp_path)
    assert "--max-unpacked-size" in refused(tmp_path / "in.tar", "--max-unpacked-size=1G")


@pytest.mark.parametrize("suffix", ["tar", "tar.gz", "tar.zst", "tar.xz", "tar.bz2", "zip"])
def test_a_stream_that_fails_midway_is_no_archive(tmp_path, suffix):
    here, partial = tmp_path / "here", tmp_path / f"partial.{suffix}"
    small_capture(here / "in", buffer_size=70_000)
    arguments = ["scrub", "in", "-o", "-", "--archive-format", suffix]
    calls = run_faulty(here, arguments).calls
    reads = [at for at, call in enumerate(calls) if call in ("open", "pread", "fstat")]
    for at in reads[-9:]:
        result = run_faulty(here, arguments, FAULT_AT=at, FAULT=errno.EIO)
        assert result.returncode == 2
        partial.write_bytes(result.stdout)
        for reader in (["unzip", "-t"] if suffix == "zip" else ["tar", "tf"], ["bsdtar", "xOf"]):
            assert not result.stdout or subprocess.run([*reader, partial], capture_output=True,
                                                       check=False).returncode, (at, reader)
        run("check", partial, code=2)
