"""Paths and the user's patterns in what an ELF file loads."""

import pytest

from support import formats as f
from support import tool
from support.capture import fixture
from support.formats import Section, sections_of
from support.oracles import (BARE, BITCODE, SPIRV, Comgr, compile_hip, copied, disassembled,
                             findings, instructions, leaks, llvm, loaded, lowered, obstacles, saved,
                             scrubbed, spirv_text)

PATH = b"/home/private-lab/k.hip\0"
IN_NAME = "it is in a kernel or symbol name, which replay looks up"
LAB = "Zoë's private-lab (v2)/模型 one"


def rodata(data):
    return Section(".rodata", data, flags=f.ALLOC)


def literal(text):
    return with_symbols(b".str\0", f.symbol(1, 1, 1, 0, len(text) + 1), data=text + b"\0")


def with_symbols(names, *symbols, data=b"", more=()):
    return f.elf(rodata(data), Section(".strtab", b"\0" + names, f.STRTAB),
                 Section(".symtab", bytes(24) + b"".join(symbols), f.SYMTAB, link=2, info=1), *more)


def assert_folder_is_gone(text, tmp_path):
    assert not leaks(text) and b"modern.hip" in text
    for part in (tmp_path.name, "Zo", "(v2)", "模型", "\\E6\\A8", " one/"):
        assert part.encode() not in text


def test_an_assert_keeps_its_file_name_and_nothing_else_changes(tmp_path):
    old = fixture("assert.hsaco")
    expected = loaded(old)
    expected[".rodata"] = expected[".rodata"].replace(b"/tmp/private-lab/kernels", b"x" * 24)
    assert loaded(scrubbed(tmp_path, old)) == expected != loaded(old)
    assert b"count / 2 > 0" in expected[".rodata"] and b"x/checked.hip\0" in expected[".rodata"]


@pytest.mark.parametrize("name", ["assert.hsaco", "coverage.hsaco", "relocatable.o"])
def test_keeping_source_paths_changes_no_loaded_byte(tmp_path, name):
    new = scrubbed(tmp_path, fixture(name), "--keep", "source-path")
    assert loaded(new) == loaded(fixture(name)) and b"clang version" not in new


@pytest.mark.parametrize("level", ["-O0", "-O3"])
@pytest.mark.parametrize("version", [19, 22])
class TestEveryWayToAPath:
    def test_code_object(self, tmp_path, version, level):
        # The instructions hold the format's MD5, which can look like a path. So the folder is fixed.
        source = compile_hip(tmp_path, "modern", *BARE, level, "-g", "-mprintf-kind=buffered",
                             f"-ffile-prefix-map={tmp_path}=/tmp/{tmp_path.name}",
                             "-Xoffload-linker", "-z", "-Xoffload-linker", "undefs",
                             version=version, lab=LAB)
        assert {kind for kind, _ in obstacles(source)} == {"source-path"}
        old, new = source.read_bytes(), tool.scrub(source, "--accept", "source-path").read_bytes()
        assert instructions(new) == instructions(old)
        assert LAB.encode() in loaded(old)[".rodata"]
        assert_folder_is_gone(b"".join(s.data for s in sections_of(new).values()
                                       if not s.flags & f.EXECUTABLE), tmp_path)
        before, after = Comgr(old).metadata(), Comgr(new).metadata()
        assert leaks(before.pop(b"amdhsa.printf")[0])
        assert b"%d: failed with %5.2f%%" in after.pop(b"amdhsa.printf")[0].replace(b"\\72", b":")
        assert after == before

    def test_bitcode(self, tmp_path, version, level):
        source = compile_hip(tmp_path, "modern", *BITCODE, level, "-g", version=version, lab=LAB)
        old, new = source.read_bytes(), tool.scrub(source).read_bytes()
        assert leaks(disassembled(old, version))
        assert_folder_is_gone(disassembled(new, version), tmp_path)
        assert lowered(new, version) == lowered(old, version)


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_every_way_to_a_path_in_spirv(tmp_path, level):
    source = compile_hip(tmp_path, "modern", *SPIRV, level, version=22, lab=LAB)
    assert LAB.encode() in spirv_text(source.read_bytes())
    assert_folder_is_gone(spirv_text(tool.scrub(source).read_bytes()), tmp_path)


def test_printf_metadata_of_opencl(tmp_path):
    source = tmp_path / "private-lab" / "k.cl"
    source.parent.mkdir()
    source.write_text('kernel void k(int n) { printf(__FILE__ ":%d\\n", n); }')
    module = llvm("clang", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O2", "-c",
                  "-cl-std=CL2.0", source, "-o", "-")
    new = llvm("ld.lld", "-shared", tool.scrub(saved(tmp_path, module)), "-o", "-")
    masked = b"x" * len(bytes(source.parent))
    assert Comgr(new).metadata()[b"amdhsa.printf"] == [b"1:1:4:" + masked + b"/k.cl\\72%d\\n"]


def test_many_long_printf_formats(tmp_path):
    entry = b"7:0:" + PATH[:-1] + b" " + b"." * 300
    formats = b"\xdc\0\x11" + 17 * (b"\xda" + len(entry).to_bytes(2, "big") + entry)
    old = f.elf(Section(".note", f.note(b"AMDGPU", 32, b"\x81\xadamdhsa.printf" + formats), f.NOTE))
    assert scrubbed(tmp_path, old) == old.replace(b"/home/private-lab", b"x" * 17)


def test_a_file_symbol_loses_its_folders(tmp_path):
    old = with_symbols(b"/home/private-lab/generated\0", f.symbol(1, 4))
    symbols = llvm("llvm-readelf", "--symbols", "-", input=scrubbed(tmp_path, old))
    assert b" xxxxxxxxxxxxxxxxx/generated\n" in symbols


PROTECTED = [
    (with_symbols(PATH, f.symbol(1, 4), f.symbol(7, 2)), IN_NAME),
    (with_symbols(b"k.kd\0", f.symbol(1, 1, 1, 0, 24), data=PATH), "it is in a kernel descriptor"),
    (with_symbols(b"", data=PATH, more=[Section(".rela.rodata", b"\x08" + bytes(23), f.RELA,
                                                link=3, info=1)]), "a relocation writes there"),
    (f.patched(with_symbols(b"", data=PATH, more=[Section(".rela.dyn", b"\x08" + bytes(23), f.RELA,
                                                          f.ALLOC, link=3)]), 16, "<H", 3),
     "a relocation writes there"),
    (f.elf(Section(".text", PATH, flags=f.ALLOC | f.EXECUTABLE)), "it is among the instructions"),
    (f.elf(Section(".hash", PATH, 5, f.ALLOC)), "it is in a table that the loader reads"),
    (f.elf(Section(".note", f.note(b"other", 1, PATH), f.NOTE, f.ALLOC)),
     "it is in a note that the loader reads"),
]


@pytest.mark.parametrize("data, why", PROTECTED, ids=[why for _, why in PROTECTED])
def test_a_path_that_cannot_be_masked_fails(tmp_path, data, why):
    source = saved(tmp_path, data)
    assert obstacles(source) == {("source-path", why)}
    forged = saved(tmp_path, data.replace(b"/home/private-lab", b"x" * 17), "forged")
    tool.run("compare", source, forged, code=1)


def test_a_symbol_parts_a_table_from_the_string_after_it(tmp_path):
    old = with_symbols(b"t\0", f.symbol(1, 1, 1, 0, 8), f.symbol(1, 1, 1, 8, 18),
                       data=b"ABCDEFGHprivate-lab/k.hip\0")
    assert sections_of(scrubbed(tmp_path, old))[".rodata"].data == b"ABCDEFGHxxxxxxxxxxx/k.hip\0"


def test_a_standard_header_keeps_its_name(tmp_path):
    old = f.elf(rodata(b"/opt/private-lab/include/c++/12/array\0"))
    assert scrubbed(tmp_path, old) == old.replace(b"/opt/private-lab/include/c++/12", b"x" * 31)


def test_a_mask_that_has_kept_its_root_is_left_alone(tmp_path):
    old = literal(b"/xxxxxxxx/k.hip\0C:\\xxxx\\k.h\0/xxxxxxxxxxxx")
    assert scrubbed(tmp_path, old, "--remove", "other-path") == old


def test_another_path_fails_until_the_user_decides(tmp_path):
    old = f.elf(rodata(b"/data/private-lab/weights.bin\0"))
    assert obstacles(saved(tmp_path, old)) == {("other-path", "the program may use it")}
    assert scrubbed(tmp_path, old, "--keep", "other-path") == old
    assert scrubbed(tmp_path, old, "--remove", "other-path") == old.replace(
        b"/data/private-lab/weights.bin", b"x" * 29)


def test_a_compiler_string_in_loaded_data_goes_only_on_request(tmp_path):
    old = f.elf(rodata(b"built by clang version 19.1\0"))
    assert obstacles(saved(tmp_path, old)) == {("compiler-id", "it is in loaded data")}
    assert scrubbed(tmp_path, old, "--remove", "compiler-id") == old.replace(
        b"clang version 19.1", b"x" * 18)


@pytest.mark.parametrize("text, masked", [
    (b"lab/%.c\\n", b"xxx/%.c\\n"), (b"lab/%.c\\srv/data", b"xxx/%.cxxxxxxxxx"),
    (b"/lab/%.f/run/k.h", b"xxxxx%.fxxxx/k.h")])
def test_compare_accepts_a_conversion_that_reads_as_a_source_name(tmp_path, text, masked):
    source = saved(tmp_path, literal(text))
    assert masked + b"\0" in tool.scrub(source, "--remove", "other-path").read_bytes()


def test_a_compiler_string_that_starts_inside_a_conversion_is_not_masked(tmp_path):
    source = saved(tmp_path, f.elf(rodata(b"%clang version 19.1\0")))
    assert obstacles(source, "--remove", "compiler-id") == {
        ("compiler-id", "it cuts into a printf conversion")}


@pytest.mark.parametrize("name, read", [
    ("assert.hsaco", bytes), ("ccob2.hipfb", lambda data: f.open_ccob(data)[2]),
    ("module.bc", disassembled), ("spirv_bundle.hipfb", lambda data: spirv_text(data[4096:]))])
def test_patterns_reach_decoded_strings(tmp_path, name, read):
    source = copied(tmp_path, name)
    assert b"count < 65536" in read(fixture(name))
    assert obstacles(source, "--deny", r"< 655\d+") == {
        ("match", "a --deny pattern hits it; --redact would mask it")}
    assert b"< 65536" not in read(tool.scrub(source, "--redact", r"< 655\d+").read_bytes())


@pytest.mark.parametrize("name", ["assert.hsaco", "module.bc", "shader.spv", "library.a"])
def test_a_hit_in_a_kernel_name_fails_and_says_why(tmp_path, name):
    found = obstacles(copied(tmp_path, name), "--redact", "_kernel")
    assert {kind for kind, _ in found} == {"match"} and any("kernel" in why for _, why in found)


def test_a_hit_that_goes_with_its_folder_is_no_obstacle(tmp_path):
    assert not leaks(scrubbed(tmp_path, fixture("library.a"), "--deny", "private-lab"))


def test_a_printf_conversion_is_never_redacted(tmp_path):
    source = saved(tmp_path, f.elf(rodata(b"took %seconds\0")))
    assert obstacles(source, "--redact", "seconds") == {
        ("match", "it cuts into a printf conversion")}


def test_numbers_are_never_redacted(tmp_path):
    source = saved(tmp_path, f.elf(rodata(b"\x01\x9aacme\xf2\x02")))
    assert obstacles(source, "--redact", "acme") == {("match", "it is in data that is no string")}


def test_a_section_is_named_only_if_its_name_is_public(tmp_path):
    source = saved(tmp_path, f.elf(Section(".rodata.secret", PATH, flags=f.ALLOC),
                                   Section("secret", PATH)))
    assert [x["section"] for x in findings(source)] == [".rodata", "section 2"]
    assert [x["section"] for x in findings(source, "--show-values")] == [
        ".rodata.secret, section 1", "secret, section 2"]
