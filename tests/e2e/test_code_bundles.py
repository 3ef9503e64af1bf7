"""Offload bundles, plain and compressed, static archives and offload binaries."""

import random
import struct
import zlib

import pytest

from support import formats as f
from support import tool
from support.capture import NO_HASH, Process, fixture, references_of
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
    assert llvm("llvm-ar", "tP", tool.scrub(saved(tmp_path, old))) == b"xxxxxxxxxxxx/k.o\n"


def test_an_offload_binary_of_llvms_packager(tmp_path):
    source = tmp_path / "packaged"
    llvm("clang-offload-packager", "-o", source,
         f"--image=file={copied(tmp_path, 'relocatable.o')},triple=amdgcn-amd-amdhsa,arch=gfx942")
    output = tool.scrub(source)
    llvm("clang-offload-packager", output, f"--image=file={tmp_path}/taken.o,arch=gfx942")
    assert (tmp_path / "taken.o").read_bytes() == scrubbed(tmp_path, fixture("relocatable.o"))


def test_an_offload_binary_with_several_entries(tmp_path):
    def binary(*images):
        return f.offload_binary(*images, version=2, strings=b"\0arch\0gfx942\0")
    code, module = scrubbed(tmp_path, CODE), scrubbed(tmp_path, fixture("module.bc"))
    assert scrubbed(tmp_path, binary(CODE, b"", fixture("module.bc")) * 2) == binary(
        code, b"", module) * 2


def test_a_target_id_that_names_its_environment(tmp_path):
    entry = b"hipv4-amdgcn-amd-amdhsa-unknown-gfx942:xnack-"
    assert {x["entry"] for x in findings(saved(tmp_path, f.bundle((entry, CODE))))} == {
        entry.decode()}


def test_unreadable_bytes_are_searched_for_patterns(tmp_path):
    source = saved(tmp_path, f.padded(SMALL, 4096) + SMALL[:100] + b"by acme")
    assert ("match", "it is in unreadable code") in obstacles(
        source, "--keep", "unreadable", "--redact", "acme")


def with_table(table):
    return f.bundle((f.HOST, b""), (f.GFX942, f.elf(
        f.Section(".rodata", table, flags=f.ALLOC), f.Section(".comment", b"clang version 22\0"))))


def table_with_magic(shape):
    noise = random.Random(1)
    if shape == "once":
        return noise.randbytes(200000) + b"CCOB" + noise.randbytes(200000)
    if shape == "often":
        return b"".join(noise.randbytes(noise.randrange(300)) + b"CCOB" for _ in range(500))
    # What lies between the halves is a copy of earlier bytes, so they meet among the literals.
    copy = noise.randbytes(64)
    return copy + noise.randbytes(5000) + b"CC" + copy + b"OB" + noise.randbytes(5000)


@pytest.mark.parametrize("method", ["zstd", "zlib"])
@pytest.mark.parametrize("shape", ["once", "often", "joined by compression"])
def test_no_stream_spells_the_magic_at_which_readers_stop(tmp_path, shape, method):
    plain = with_table(table_with_magic(shape))
    output = tool.scrub(saved(tmp_path, f.ccob(plain, 3, method)))
    assert b"CCOB" not in output.read_bytes()[1:]
    assert f.open_ccob(output.read_bytes())[2] == scrubbed(tmp_path, plain)
    assert list(unbundled(output, 22).values()) == [
        next(iter(unbundled(tool.scrub(saved(tmp_path, plain)), 22).values()))]


def without_other_gpus(folder, fat_binary, gpu):
    process = Process(folder / "pid-700")
    process.gpus = [gpu]
    process.fat_binary(fat_binary)
    process.launch(NO_HASH, b"a name that no code has")
    ((path, _),) = references_of(tool.scrub(process.finish(), "--remove", "unused"))
    return saved(folder, path.read_bytes(), "pruned")


@pytest.mark.parametrize("gpu", ["gfx90a", "gfx942"])
@pytest.mark.parametrize("name, version", [
    ("plain.hipfb", 19), ("plain.hipfb", 22), ("ccob2.hipfb", 19), ("ccob3.hipfb", 22),
    ("rdc.hipfb", 19)])
def test_the_bundler_reads_a_bundle_that_lost_an_entry(tmp_path, name, version, gpu):
    whole = tool.scrub(copied(tmp_path, name))
    pruned = without_other_gpus(tmp_path, fixture(name), gpu)
    assert pruned.stat().st_size < whole.stat().st_size
    assert unbundled(pruned, version) == {
        entry: code for entry, code in unbundled(whole, version).items() if gpu in entry}
    before, after = (llvm("clang-offload-bundler", "--type=o", "--list", f"--input={path}",
                          version=version) for path in (whole, pruned))
    assert after.count(b"host-") == before.count(b"host-")


def test_comgr_reads_a_bundle_that_lost_an_entry(tmp_path, clean):
    isa = b"amdgcn-amd-amdhsa--gfx90a"
    pruned = without_other_gpus(tmp_path, PLAIN, "gfx90a").read_bytes()
    assert Comgr(pruned, Comgr.FAT_BINARY).entry(isa) == Comgr(clean, Comgr.FAT_BINARY).entry(isa)


def test_a_bundle_with_no_entry_for_the_gpu_keeps_them_all(tmp_path, clean):
    assert without_other_gpus(tmp_path, PLAIN, "gfx1100").read_bytes() == clean


def test_bundles_that_lose_entries_stay_where_they_are(tmp_path):
    first = f.padded(PLAIN, 4096)
    alone = without_other_gpus(tmp_path / "alone", PLAIN, "gfx942").read_bytes()
    both = without_other_gpus(tmp_path / "both", first + PLAIN, "gfx942").read_bytes()
    assert both == alone.ljust(len(first), b"\0") + alone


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
    (patched(f.offload_binary(CODE, version=2), 24, "<Q", 2**61), "entry of an offload binary"),
    (patched(OFFLOAD, 16, "<Q", 8), "entry of an offload binary"),
    (patched(OFFLOAD, 16, "<Q", 2**63), "entry of an offload binary"),
    (patched(OFFLOAD, 56, "<Q", 8), "image of an offload binary"),
    (patched(OFFLOAD, 64, "<Q", 2**63), "image of an offload binary"),
    (patched(f.offload_binary(CODE, CODE, version=2), 96, "<Q", 120), "entries overlap"),
]


@pytest.mark.parametrize("data, cause", DAMAGE, ids=[cause for _, cause in DAMAGE])
def test_damage_is_unreadable(tmp_path, data, cause):
    assert_unreadable(saved(tmp_path, data), cause)
