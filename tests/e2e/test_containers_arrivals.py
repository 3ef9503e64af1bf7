"""Archives as downloads, other systems and other tools hand them over."""

import hashlib
import json
import random
import struct
import zipfile

import pytest
from support.capture import files_of
from support.disk import scrubbed, shell, small_capture, snapshot, tar_of
from support.tool import outcomes, report, run, run_only


@pytest.fixture
def capture(tmp_path):
    return small_capture(tmp_path / "cap", processes=2)


def scrubbed_by_us(source, *options):
    """Unlike scrubbed(), it needs no other reader for the input."""
    run_only("scrub", source, "-o", source.with_name("out"), *options)
    return files_of(source.with_name("out"))


def refusal(source, *options):
    before = snapshot(source.parent)
    message = run("scrub", source, "-o", source.with_name("out"), *options, code=2).stderr
    assert snapshot(source.parent) == before
    return message


SKIPPED = r"printf '\x5a\x2a\x4d\x18\3\0\0\0abc'"


@pytest.mark.parametrize("command", [
    "tar czf c.tgz cap; zip -q - c.tgz > in",
    "tar czf c.tgz cap; echo hello > README; zip -q0 a.zip c.tgz README; zip -q - a.zip > in",
    "zip -qr c.zip cap; tar cf in c.zip", "zip -qr - cap | gzip > in",
    "tar cf c cap; tar cf in c", "tar cSf c -C cap .; mkdir d; mv c d; tar c d | zstd > in",
    "7z a c.7z cap; tar czf in c.7z", "tar cJf c.txz cap; 7z a in.7z c.txz; mv in.7z in",
    *(f"7z a {options} in.7z cap; mv in.7z in" for options in ("", "-ms=off", "-mx0", "-m0=bzip2")),
    "bsdtar cf in --format=7zip cap",
    *(f"tar c cap | lz4 {options} > in" for options in ("", "-l", "-BD -B4 -BX", "--no-frame-crc")),
    "tar c cap | gzip | gzip > in", "tar c cap | xz -0 | zstd | gzip > in",
    f"({SKIPPED}; tar c cap | zstd; {SKIPPED}) > in",
    "zip -qr -s 2g in.zip cap; mv in.zip in",
    "seq 9999 | zip -qrz in.zip cap; mv in.zip in",
])
def test_it_is_read_from_a_file_and_from_a_pipe(tmp_path, capture, command):
    expected = scrubbed(capture)
    shell(f"{command}; cat in | hrrscrub scrub - -o piped --digest --report piped.json --format json",
          tmp_path)
    assert scrubbed_by_us(tmp_path / "in") == files_of(tmp_path / "piped") == expected
    digest = hashlib.sha256((tmp_path / "in").read_bytes()).hexdigest()
    assert digest in (tmp_path / "piped.json").read_text()
    assert digest in json.dumps(report("check", tmp_path / "in", "--digest", code=1))


def test_zip64_that_counts_no_disk(tmp_path, capture, monkeypatch):
    """As OneDrive writes it: the short end record holds nothing but "see the long one"."""
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, data in files_of(capture).items():
            archive.writestr(name, data)
    whole = (tmp_path / "in.zip").read_bytes()
    assert whole[-42:-38] == b"PK\6\7"
    (tmp_path / "in.zip").write_bytes(whole[:-26] + bytes(4) + b"PK\5\6" + b"\xff" * 16 + bytes(2))
    assert scrubbed_by_us(tmp_path / "in.zip") == scrubbed(capture)


@pytest.mark.parametrize("command, name, cause, cure", [
    ("7z a -tzip -mm=Deflate64 in.zip cap", "in.zip", "Deflate64", "7z x in.zip"),
    ("7z a -tzip -mm=Deflate64 a.zip cap; tar cf in.tar a.zip", "in.tar", "Deflate64", "7z x a.zip"),
    ("zip -qr -P word in.zip cap", "in.zip", "encrypted", "7z x -pword in.zip"),
    ("7z a -pword in.7z cap", "in.7z", "encrypted", "7z x -pword in.7z"),
    ("7z a -pword -mhe in.7z cap", "in.7z", "encrypted", "7z x -pword in.7z"),
    ("7z a -m0=Deflate64 in.7z cap", "in.7z", "compression method", "7z x in.7z"),
    *(("zip -qr -s 64k in.zip cap", name, "one part", "7z x in.zip")
      for name in ("in.zip", "in.z01", "in.z02")),
    *(("7z a -v64k in.7z cap", name, "one part", "cat in.7z.* > a.7z; 7z x a.7z")
      for name in ("in.7z.001", "in.7z.002")),
    *(("tar cz cap | split -b 64k - in.tgz.", name, "one part", "cat in.tgz.* | tar xz")
      for name in ("in.tgz.aa", "in.tgz.ab")),
    ("bsdtar cf in --format=newc cap", "in", "cpio", "bsdtar xf in"),
    ("tar c cap | xz -0 --format=lzma > in.tar.lzma", "in.tar.lzma", "LZMA",
     "xz -dk in.tar.lzma; tar xf in.tar"),
])
def test_a_refusal_gives_the_cause_and_a_command_that_works(tmp_path, command, name, cause, cure):
    expected = files_of(small_capture(tmp_path / "cap", buffer_size=150_000))
    shell(f"{command}; rm -r cap", tmp_path)
    message = refusal(tmp_path / name).replace(str(tmp_path), "")
    assert cause in message and f"`{cure.split()[0]} " in message and "damaged" not in message
    assert name in run("check", "-r", tmp_path, code=3).stdout
    shell(cure, tmp_path)
    assert files_of(tmp_path / "cap") == expected


def test_a_huge_extended_attribute(tmp_path, capture):
    fork = {"pax_headers": {"SCHILY.xattr.user.fork": "x" * (20 << 20)}}
    message = refusal(tar_of(tmp_path / "in.tar", capture, ("cap/NOTICE.txt", fork)))
    assert "attribute" in message and "`tar xf" in message and "damaged" not in message


@pytest.mark.parametrize("wrap", ["gzip < in > next", "tar cf next in", "zip -q - in > next"])
def test_nesting_has_a_limit(tmp_path, capture, wrap):
    shell(f"tar czf in cap; for i in 1 2 3; do {wrap}; mv next in; done", tmp_path)
    assert "--max-nesting" in refusal(tmp_path / "in", "--max-nesting=2")
    assert scrubbed_by_us(tmp_path / "in", "--max-nesting=3") == scrubbed(capture)


def test_the_other_limits_count_all_levels_together(tmp_path, capture):
    shell("truncate -s 1M zeros; for i in 1 2 3; do tar czf $i.tgz zeros; done; tar czf c.tgz cap; "
          "zip -q in.zip ?.tgz", tmp_path)
    assert "--max-unpacked-size" in refusal(tmp_path / "in.zip", "--max-unpacked-size=2500K")


@pytest.mark.parametrize("second, cause", [("cp a.tgz b.tgz", "several captures"),
                                           ("head -c 900 a.tgz > b.tgz", "b.tgz: ")])
def test_a_second_archive_beside_the_capture_is_not_dropped(tmp_path, capture, second, cause):
    shell(f"tar czf a.tgz cap; {second}; zip -q in.zip a.tgz b.tgz", tmp_path)
    assert cause in refusal(tmp_path / "in.zip")


def test_an_archive_inside_a_capture_is_a_foreign_file(tmp_path, capture):
    shell("hrrscrub scrub cap -o clean; tar czf clean/old.tgz cap; tar cf in clean", tmp_path)
    assert outcomes(report("check", tmp_path / "in", code=1)) == {("foreign-file", "found")}


@pytest.mark.parametrize("command", ["7z a in.7z cap", "tar c cap | lz4 > in.tar.lz4",
                                     "tar cz cap | gzip > in.tgz"])
def test_damage_is_noticed_or_harmless(tmp_path, capture, command):
    shell(command, tmp_path)
    (source,), expected, noise = tmp_path.glob("in.*"), scrubbed(capture), random.Random(command)
    whole = source.read_bytes()
    for size in [*range(1, len(whole), len(whole) // 8), *range(len(whole) - 9, len(whole))]:
        source.write_bytes(whole[:size])
        assert "damaged" in refusal(source).replace(str(tmp_path), ""), size
    for at in noise.sample(range(len(whole)), 20):
        source.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1:])
        code = run_only("scrub", source, "-o", tmp_path / f"out{at}", code=None).returncode
        assert code == 2 or files_of(tmp_path / f"out{at}") == expected, at


@pytest.mark.parametrize("name, unpack", [("x.7z", "7z x"), ("x.tar.zstd", "tar --zstd -xf"),
                                          ("x.TBZ", "tar -xjf"), ("x.tar.lz4", "tar -I lz4 -xf")])
def test_an_output_becomes_the_archive_that_it_is_named_like(tmp_path, capture, name, unpack):
    shell(f"hrrscrub scrub cap -o {name}; {unpack} {name}; hrrscrub check {name}; mkdir again; "
          f"hrrscrub scrub cap -j1 -o again/{name}; cmp {name} again/{name}", tmp_path)
    assert files_of(tmp_path / "x") == scrubbed(capture)


@pytest.mark.parametrize("name", ["x.zst", "x.GZ", "x.tar.lz", "x.rar", "x.tar.Z", "x.7z.001", "x.whl/"])
@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_or_it_is_refused(tmp_path, capture, name, options):
    assert ".tar.zst" in run("scrub", "cap", "-o", name, *options, cwd=tmp_path, code=2).stderr
    assert list(tmp_path.iterdir()) == [capture]


@pytest.mark.parametrize("command, unpack", [
    ("7z a in.7z cap", "7z x"), ("tar c cap | lz4 > in.tar.lz4", "tar -I lz4 -xf"),
    ("tar czf c.tgz cap; zip -qm in.zip c.tgz", "unzip")])
def test_in_place_keeps_the_outermost_format(tmp_path, capture, command, unpack):
    shell(f"{command}; hrrscrub scrub --in-place in.*; {unpack} in.*", tmp_path)
    assert files_of(tmp_path / "in") == scrubbed(capture)


def zip_with(path, folder, comment=b"", extra=b""):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files_of(folder).items():
            member = zipfile.ZipInfo(name)
            member.comment, member.extra = comment, extra
            archive.writestr(member, data)


def assert_seen_and_not_copied(source):
    run("check", source)
    assert "match" in dict(outcomes(report("check", source, "--deny=falcon", code=1)))
    run_only("scrub", source, "-o", source.with_name("out.tar"))
    assert b"falcon" not in source.with_name("out.tar").read_bytes()


@pytest.fixture
def clean(tmp_path, capture):
    run("scrub", capture, "-o", tmp_path / "clean")
    return tmp_path / "clean"


@pytest.mark.parametrize("command", [
    "mv clean falcon; tar cf in falcon", "mkdir falcon; mv clean falcon; zip -qr - falcon > in",
    "tar cf in --owner=falcon:7 clean", "tar cf in --group=falcon:7 clean",
    f"tar cf in --format=pax --owner={'x' * 40}falcon:7 clean",
    "tar cf in --label=falcon clean", "tar cf in --format=pax --pax-option=comment=falcon clean",
    "tar cf in --format=pax --pax-option=SCHILY.xattr.user.origin:=falcon clean",
    "tar cf in --format=pax --pax-option=SCHILY.xattr.user.falcon:=1 clean",
    "tar cf in --format=pax --pax-option=LIBARCHIVE.xattr.user.a:=$(printf falcon | base64) clean",
    "touch clean/falcon; tar cf in --listed-incremental=state --exclude=falcon clean",
    "tar cf falcon.tar clean; gzip -c falcon.tar > in",
    "tar cf falcon.tar clean; (gzip < /dev/null; gzip -c falcon.tar) | zstd > in",
    "tar cf falcon clean; zip -q - falcon > in",
    "echo falcon | zip -qrz in.zip clean; mv in.zip in",
    r"(tar c clean | zstd; printf '\x50\x2a\x4d\x18\6\0\0\0falcon') > in",
    r"(printf '\x5f\x2a\x4d\x18\6\0\x10\0'; head -c 1M /dev/zero; printf falcon; tar c clean | zstd) > in",
    "tar cf in clean/manifest.json clean/pid-*; printf falcon | dd of=in bs=1 seek=1018 conv=notrunc",
])
def test_the_text_of_a_container_is_searched(tmp_path, clean, command):
    shell(command, tmp_path)
    assert_seen_and_not_copied(tmp_path / "in")


@pytest.mark.parametrize("fields", [{"comment": b"falcon"},
                                    {"extra": struct.pack("<HH", 0x7777, 6) + b"falcon"}])
def test_so_is_that_of_a_member_of_a_zip(tmp_path, clean, fields):
    zip_with(tmp_path / "in.zip", clean, **fields)
    assert_seen_and_not_copied(tmp_path / "in.zip")


def test_and_a_member_that_was_dropped_from_the_directory(tmp_path, clean):
    zip_with(tmp_path / "in.zip", clean)
    with zipfile.ZipFile(tmp_path / "in.zip", "a") as archive:
        archive.writestr("notes", "falcon")
        archive.filelist.pop()
    assert_seen_and_not_copied(tmp_path / "in.zip")


def test_a_path_in_an_attribute_is_a_finding_that_in_place_removes(tmp_path, clean):
    shell("tar cf in.tar --format=pax --owner=:0 --mtime=@0 "
          "--pax-option=SCHILY.xattr.user.origin:=/home/ann/falcon/run clean", tmp_path)
    run("check", tmp_path / "in.tar", code=1)
    run("scrub", "--in-place", tmp_path / "in.tar")
    assert b"falcon" not in (tmp_path / "in.tar").read_bytes()
