"""What is read from an archive is what is in it, and other tools read what is written."""

import ctypes
import os
import random
import struct
import tarfile
import zipfile
import zlib

import pytest
from support.capture import Process
from support.disk import contents, scrubbed, shell
from support.faults import failing
from support.tool import outcomes, report, run

NO_LOCALE = {"only": "/usr/lib/locale/C.utf8/LC_CTYPE"}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    noise = random.Random(1)
    words = [noise.randbytes(8).hex().encode() for _ in range(2000)]
    process = Process(tmp_path / "cap" / "pid-700")
    process.upload(b" ".join(noise.choices(words, k=20_000)))
    process.finish()
    return tmp_path


def linked_lz4(data, step):
    """liblz4's default frame, with linked blocks and no checksum, flushed every `step` bytes."""
    lz4, state, room = ctypes.CDLL("liblz4.so.1"), ctypes.c_void_p(), ctypes.create_string_buffer(1 << 20)
    lz4.LZ4F_createCompressionContext(ctypes.byref(state), 100)

    def call(function, *arguments):
        length = function(state, room, ctypes.c_size_t(len(room)), *arguments, None)
        return room[:length]
    pieces = (data[at:at + step] for at in range(0, len(data), step))
    return call(lz4.LZ4F_compressBegin) + b"".join(
        call(lz4.LZ4F_compressUpdate, piece, ctypes.c_size_t(len(piece))) + call(lz4.LZ4F_flush) for piece in pieces
    ) + call(lz4.LZ4F_compressEnd)


@pytest.mark.parametrize("step", [512, 10240, 70_000])
@pytest.mark.parametrize("legacy_start", [0, 1024])
def test_lz4_with_short_linked_blocks(here, step, legacy_start):
    tar = shell("tar c cap | tee in.tar", here)
    start = shell(f"head -c {legacy_start} in.tar | lz4 -l", here) if legacy_start else b""
    (here / "in.tar.lz4").write_bytes(start + linked_lz4(tar[legacy_start:], step))
    assert shell("lz4 -dc in.tar.lz4", here) == tar
    shell("hrrscrub scrub --in-place in.tar.lz4; lz4 -dc in.tar.lz4 > out.tar", here)
    assert contents(here / "out.tar") == scrubbed(here / "cap")


@pytest.mark.parametrize("options", ["-l", "-BD -B4", "-BX --no-frame-crc", "--content-size"])
def test_lz4_as_its_own_tool_writes_it(here, options):
    shell(f"head -c 9M /dev/zero | tr '\\0' a >> cap/*/blobs/*/*; tar cf in.tar cap; lz4 {options} in.tar in.tar.lz4; "
          "head -c 1001 /dev/zero >> in.tar.lz4; hrrscrub scrub in.tar.lz4 -o a; hrrscrub scrub cap -o b; diff -r a b", here)


def hide_in_lz4(here):
    return shell("lz4 < clean.tar", here) + struct.pack("<II", 0x184D2A50, 6) + b"falcon"


def hide_in_tar(at):
    def hide(here):
        tar = bytearray((here / "clean.tar").read_bytes())
        tar[at:at + 6], tar[148:156] = b"falcon", b" " * 8
        tar[148:155] = b"%06o\0" % sum(tar[:512])
        return tar
    return hide


def hide_in_zip(extra=b"", gap=b"", folder_data=b""):
    def hide(here):
        with zipfile.ZipFile(here / "made.zip", "w") as archive:
            archive.writestr("clean/", folder_data)
            for path, data in contents(here / "clean.tar").items():
                info = zipfile.ZipInfo(f"clean/{path}")
                info.extra = extra
                archive.writestr(info, data)
                archive.start_dir += archive.fp.write(gap)
        return (here / "made.zip").read_bytes()
    return hide


@pytest.mark.parametrize("hide", [
    hide_in_lz4, hide_in_tar(157), hide_in_tar(504), hide_in_zip(gap=b"falcon"), hide_in_zip(folder_data=b"falcon"),
    hide_in_zip(extra=struct.pack("<HH5x6s", 0x7075, 11, b"falcon")),
    hide_in_zip(extra=struct.pack("<HH40x6s", 0x5455, 46, b"falcon"))])
def test_bytes_that_a_reader_skips_are_not_passed(here, hide):
    run("scrub", "cap", "-o", "clean.tar")
    (here / "in").write_bytes(hide(here))
    result = run("check", "in", "--deny=falcon", code=None)
    assert result.returncode == 1 or "no file has data" in result.stderr


def zip_of(folder, top):
    """`top` is the first name of each member, as bytes. They are flagged as UTF-8, whatever they are."""
    stand_in = "é" + "_" * (len(top) - 2)
    with zipfile.ZipFile(folder.with_suffix(".zip"), "w") as archive:
        for path in folder, *sorted(folder.rglob("*")):
            archive.write(path, f"{stand_in}/{path.relative_to(folder)}")
    folder.with_suffix(".zip").write_bytes(folder.with_suffix(".zip").read_bytes().replace(stand_in.encode(), top))


@pytest.mark.parametrize("top", [b"caf\xe9 noir", "Müller".encode()])
def test_a_zips_names_need_no_conversion(here, top):
    zip_of(here / "cap", top)
    assert ("hardware-id", "found") in outcomes(report("check", "cap.zip", code=1))
    assert failing("openat", "ENOENT", "scrub", "cap.zip", "-o", "out.tar", **NO_LOCALE).returncode == 0
    assert contents(here / "out.tar") == scrubbed(here / "cap")


def test_a_zips_second_spelling_of_a_name_is_searched(here):
    with zipfile.ZipFile("in.zip", "w") as archive:
        for path, data in scrubbed(here / "cap").items():
            info, spelled = zipfile.ZipInfo(f"M_ller/{path}"), f"Müller/{path}".encode()
            info.extra = struct.pack("<HHBI", 0x7075, 5 + len(spelled), 1, zlib.crc32(info.filename.encode())) + spelled
            archive.writestr(info, data)
    run("check", "in.zip")
    run("check", "in.zip", "--deny=Müller", code=1)


def test_a_7z_whose_names_do_not_convert_is_refused(here):
    shell("mv cap Müller; LC_ALL=C.UTF-8 7z a in.7z Müller", here)
    run("check", "in.7z", code=1)
    result = failing("openat", "ENOENT", "check", "in.7z", **NO_LOCALE)
    assert result.returncode == 2 and b"C.UTF-8" in result.stderr


@pytest.mark.parametrize("suffix", ["zip", "7z"])
def test_a_name_that_the_format_cannot_spell_is_refused(here, suffix):
    assert "write a tar" in run("scrub", "cap", "-o", os.fsdecode(b"caf\xe9.") + suffix, code=2).stderr
    assert b"C.UTF-8" in failing("openat", "ENOENT", "scrub", "cap", "-o", f"é.{suffix}", **NO_LOCALE).stderr
    run("scrub", "cap", "-o", f"é.{suffix}")
    assert shell(f"LC_ALL=C.UTF-8 bsdtar tf é.{suffix} | cut -d/ -f1 | uniq", here) == "é\n".encode()
    shell(r"cp -r cap/pid-700 cap/$'pid-7 \xe8'", here)
    assert "write a tar" in run("scrub", "cap", "-o", f"out.{suffix}", code=2).stderr
    assert sorted(os.listdir(here)) == ["cap", "trace", f"é.{suffix}"]


@pytest.mark.parametrize("suffix", ["tar", "tar.gz", "tar.zst", "tar.xz", "tar.bz2", "tar.lz4"])
def test_long_names_bring_no_owner(here, suffix):
    top = "é" * 60
    run("scrub", "cap", "-o", f"{top}.{suffix}")
    tar = shell(f"bsdcat {top}.{suffix} | tee out.tar", here)
    assert b"@LongLink" in tar and b"root" not in tar and b"wheel" not in tar
    with tarfile.open("out.tar") as archive:
        assert {name.split("/")[0] for name in archive.getnames()} == {top}
    assert shell("bsdtar tf out.tar | wc -l", here) == shell("tar tf out.tar | wc -l", here)


def test_in_place_drops_the_folders_above_a_clean_capture(here):
    shell("mkdir -p secret/runs; hrrscrub scrub cap -o secret/runs/clean; "
          "tar cf in.tar --owner=0 --group=0 --numeric-owner --mtime=@0 secret/runs/clean", here)
    run("scrub", "--in-place", "in.tar")
    assert b"secret" not in (here / "in.tar").read_bytes()
