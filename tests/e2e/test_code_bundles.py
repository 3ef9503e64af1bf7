"""Offload bundles, plain and compressed, static archives and offload binaries."""

import random
import struct
import zlib

import pytest

from support import formats as f
from support import tool
from support.capture import fixture
from support.formats import patched
from support.oracles import (Comgr, assert_unreadable, copied, disassembled, findings, instructions,
                             kinds, leaks, llvm, loaded, lowered, obstacles, saved, scrubbed,
                             unbundled)

PLAIN = fixture("plain.hipfb")
CODE = fixture("debug.hsaco")
STREAM = f.zstd(PLAIN, "--no-check")


def assert_same_code(source, output, version):
    old, new = unbundled(source, version), unbundled(output, version)
    assert old.keys() == new.keys() and len(old) == 2
    for name in old:
        assert leaks(old[name]) and not leaks(new[name])
        assert instructions(new[name]) == instructions(old[name])


@pytest.fixture(name="clean", scope="module")
def clean_bundle(tmp_path_factory):
    return scrubbed(tmp_path_factory.mktemp("clean"), PLAIN)


@pytest.mark.parametrize("name, version", [
    ("plain.hipfb", 19), ("plain.hipfb", 22), ("ccob2.hipfb", 19), ("ccob2.hipfb", 22),
    ("ccob3.hipfb", 22)])
def test_compiler_output_unbundles_to_the_same_code(tmp_path, name, version):
    source = copied(tmp_path, name)
    output = tool.scrub(source)
    assert_same_code(source, output, version)
    assert tool.scrub(output).read_bytes() == output.read_bytes()


def test_comgr_finds_the_entry_for_a_gpu(clean):
    old, new = (Comgr(data, Comgr.FAT_BINARY).entry(b"amdgcn-amd-amdhsa--gfx90a")
                for data in (PLAIN, clean))
    assert loaded(new) == loaded(old) and not leaks(new)


@pytest.mark.parametrize("method", ["zstd", "zlib"])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_version_and_method_stay_and_the_header_is_exact(tmp_path, clean, version, method):
    source = saved(tmp_path, f.ccob(PLAIN, version, method))
    output = tool.scrub(source)
    assert f.open_ccob(output.read_bytes()) == (version, method, clean)
    assert output.stat().st_size <= source.stat().st_size
    assert_same_code(source, output, 22)


ALTERED = {
    "wrong hash": patched(f.ccob(PLAIN), 16, "<Q", 1),
    "payload size too large": patched(f.ccob(PLAIN), 12, "<I", 10 * len(PLAIN)),
    "total size too small": patched(f.ccob(PLAIN), 8, "<I", 100),
    "skippable frame": f.ccob(PLAIN, stream=STREAM + f.skippable(bytes(40))),
    "text in a skippable frame": f.ccob(PLAIN, stream=STREAM + f.skippable(b"private-lab")),
    "two frames": f.ccob(PLAIN, stream=f.zstd(PLAIN[:5000]) + f.zstd(PLAIN[5000:])),
    "long window": f.ccob(PLAIN, stream=f.zstd(PLAIN, "--long=31")),
}


@pytest.mark.parametrize("change", ALTERED)
def test_what_the_bundler_accepts_is_accepted(tmp_path, clean, change):
    source = saved(tmp_path, ALTERED[change])
    output = tool.scrub(source)
    assert_same_code(source, output, 19)
    assert f.open_ccob(output.read_bytes()) == (2, "zstd", clean)
    assert not leaks(output.read_bytes())


def test_a_clean_bundle_keeps_its_bytes_unless_a_frame_hides_some(tmp_path, clean):
    packed = f.ccob(clean, stream=f.zstd(clean, "-1"))
    assert scrubbed(tmp_path, packed) == packed
    source = saved(tmp_path, f.ccob(clean, stream=f.zstd(clean) + f.skippable(b"private-lab")))
    assert kinds(source) == {"leftover"}
    assert not leaks(tool.scrub(source).read_bytes())


def test_a_compressed_bare_elf_and_a_bundle_in_a_bundle(tmp_path):
    code = scrubbed(tmp_path, CODE)
    assert f.open_ccob(scrubbed(tmp_path, f.ccob(CODE)))[2] == code
    assert f.open_ccob(f.open_ccob(scrubbed(tmp_path, f.ccob(f.ccob(CODE))))[2])[2] == code


@pytest.mark.parametrize("method", ["zstd", "zlib"])
def test_a_compressed_entry_fills_its_place(tmp_path, method):
    old = f.bundle((f.GFX942, f.ccob(PLAIN, 2, method)))
    new = scrubbed(tmp_path, old)
    assert len(new) == len(old)
    assert not leaks(f.open_ccob(new[new.index(b"CCOB"):])[2])


def test_concatenated_bundles_stay_where_they_are(tmp_path, clean):
    parts = [f.padded(part, 4096) for part in (
        PLAIN, f.ccob(PLAIN, 1), f.ccob(PLAIN, 2, "zlib"), f.ccob(PLAIN, 3), PLAIN)]
    new = scrubbed(tmp_path, b"".join(parts))
    for part in parts:
        piece, new = new[:len(part)], new[len(part):]
        if part.startswith(b"CCOB"):
            version = part[4]
            (total,) = struct.unpack_from("<I", piece, 8)
            size = total if version > 1 else len(piece.rstrip(b"\0"))
            assert f.open_ccob(piece[:size])[::2] == (version, clean) and not any(piece[size:])
        else:
            assert piece == f.padded(clean, 4096)


def test_a_bundle_that_no_longer_fits_is_refused(tmp_path):
    # The two copies compress to one, until a mask makes them differ in many places.
    noise = random.Random(1)
    names = [bytes(noise.choices(b"abcdefgh", k=noise.randrange(2, 20))) for _ in range(200)]
    text = b"".join(b"/%s/%s.h\0" % (name, name[::-1]) for name in names)
    code = f.elf(f.Section(".rodata", text), f.Section(".debug_str", text))
    source = saved(tmp_path, f.bundle((f.GFX942, f.ccob(code, stream=f.zstd(code, "-19")))))
    assert_unreadable(source, "does not fit", "--keep", "debug-info")


def test_padding_and_trailing_bytes_hide_nothing(tmp_path, clean):
    dirty = patched(PLAIN, 2000, "11s", b"private-lab") + b"private-lab"
    assert scrubbed(tmp_path, dirty) == clean + bytes(11)
    assert scrubbed(tmp_path, dirty, "--keep", "leftover").count(b"private-lab") == 2
    assert not leaks(scrubbed(tmp_path, f.ccob(PLAIN) + b"\0private-lab"))


def test_entries_may_name_the_very_same_bytes(tmp_path):
    old = f.bundle((b"hip-a", CODE), (b"hip-b", b""), (f.HOST, b"\0"))
    old = patched(old, 32 + 29, "16s", old[32:48])
    assert scrubbed(tmp_path, old) == old.replace(CODE, scrubbed(tmp_path, CODE))


def test_an_entry_is_named_only_if_its_id_is_a_target(tmp_path):
    source = saved(tmp_path, f.bundle((f.GFX942, CODE), (b"acme", CODE), (b"hip acme", CODE)))
    assert {x["entry"] for x in findings(source)} == {f.GFX942.decode(), "member 2", "member 3"}
    assert "(hidden)" in {x["entry"] for x in findings(source, "--deny", "gfx942")}
    assert ("match", "it is in a table that the loader reads") in obstacles(
        source, "--redact", "acme")


def test_bitcode_in_a_bundle(tmp_path):
    source = copied(tmp_path, "rdc.hipfb")
    old, new = unbundled(source), unbundled(tool.scrub(source))
    for name in old:
        assert not leaks(disassembled(new[name])) and lowered(new[name]) == lowered(old[name])


@pytest.mark.parametrize("variant", ["gnu", "bsd", "darwin"])
def test_a_static_archive_keeps_its_members_and_symbols(tmp_path, variant):
    lab = tmp_path / "private-lab"
    lab.mkdir()
    source = tmp_path / "library.a"
    members = [copied(lab, "module.bc"), saved(lab, fixture("relocatable.o") + b"\0", "odd.o")]
    llvm("llvm-ar", "rcP", f"--format={variant}", source, *members)
    output = tool.scrub(source)
    assert leaks(source.read_bytes()) and not leaks(output.read_bytes())
    assert len(llvm("llvm-ar", "t", output).split()) == 2
    assert llvm("llvm-nm", "-j", "--defined-only", "-g", output).count(b"\nmodule_kernel\n") == 2


def test_member_names_with_folders_are_masked(tmp_path):
    names = llvm("llvm-ar", "tP", tool.scrub(copied(tmp_path, "library.a"))).split()
    assert [name.rpartition(b"/")[2] for name in names] == [b"module.bc", b"relocatable.o"]
    old = f.ar((b"#1/24", b"/private-lab/k.o".ljust(24, b"\0") + CODE))
    assert llvm("llvm-ar", "tP", tool.scrub(saved(tmp_path, old))) == b"/xxxxxxxxxxx/k.o\n"


SMALL = f.bundle((f.GFX942, CODE))
ARCHIVE = f.ar((b"k.o/", CODE))
OFFLOAD = f.offload_binary(CODE)
DAMAGE = [
    (SMALL[:28], "table is cut short"),
    (patched(SMALL, 24, "<Q", 2**60), "table is cut short"),
    (patched(SMALL, 48, "<Q", 2**64 - 1), "table is cut short"),
    (patched(SMALL, 32, "<Q", 2**64 - 8), "entry 0 ends past"),
    (patched(SMALL, 32, "<Q", 8), "entries overlap"),
    (f.bundle((f.GFX942, b"some other format")), "unknown format"),
    (f.padded(SMALL, 4096) + SMALL[:-1], "entry 0 ends past"),
    (f.ccob(PLAIN)[:20], "header is cut short"),
    (f.ccob(PLAIN)[:-1], "cut short"),
    (f.ccob(PLAIN, 2, "zlib")[:-9], "zlib stream is cut short"),
    (patched(f.ccob(PLAIN), 4, "<H", 4), "unknown version 4"),
    (patched(f.ccob(PLAIN), 6, "<H", 2), "method 2"),
    (patched(f.ccob(PLAIN), 12, "<I", 100), "expands past"),
    (f.ccob(PLAIN, stream=zlib.compress(PLAIN)), "zstd stream is missing"),
    (ARCHIVE[:-1], "member at offset 8 is damaged"),
    (ARCHIVE[:40], "member at offset 8 is damaged"),
    (patched(ARCHIVE, 56, "2s", b"-1"), "member at offset 8 is damaged"),
    (f.ar((b"#1/99", b"short")), "name at offset 8 is damaged"),
    (f.ar((b"#1/x", b"short")), "name at offset 8 is damaged"),
    (OFFLOAD[:-8], "at offset 0 is damaged"),
    (OFFLOAD + b"more" * 10, "is damaged"),
    (patched(OFFLOAD, 4, "<I", 3), "unknown version 3"),
    (patched(OFFLOAD, 4, "<I", 2), "unknown version 2"),
    (patched(OFFLOAD, 16, "<Q", 8), "entry of an offload binary"),
    (patched(OFFLOAD, 16, "<Q", 2**63), "entry of an offload binary"),
    (patched(OFFLOAD, 56, "<Q", 8), "image of an offload binary"),
    (patched(OFFLOAD, 64, "<Q", 2**63), "image of an offload binary"),
]


@pytest.mark.parametrize("data, cause", DAMAGE, ids=[cause for _, cause in DAMAGE])
def test_damage_is_unreadable(tmp_path, data, cause):
    assert_unreadable(saved(tmp_path, data), cause)
