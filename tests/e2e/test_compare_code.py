"""`compare` on code that the tests alter themselves: what counts as a masked path, and what never does."""

import random
import struct

import pytest
from support.capture import fixture
from support.formats import (ALLOC, STRTAB, SYMTAB, Section, bundle, ccob, elf, patched, sections_of, spirv,
                             spirv_array, symbol)
from support.mutation import differences
from support.oracles import assemble, llvm, saved, scrubbed
from support.tool import run

HEX = b"0123456789abcdef"


def sides(folder, old, new):
    return saved(folder, old, "old"), saved(folder, new, "new")


def accepts(folder, old, new, *options):
    status = run("compare", *sides(folder, old, new), *options, code=None).returncode
    assert status in (0, 1)
    return status == 0


def masked(data, text):
    assert text in data
    return data.replace(text, b"x" * len(text))


def with_objects(*objects):
    """An ELF file in which each of these has a sized symbol."""
    symbols, at = bytes(24), 0
    for content in objects:
        symbols += symbol(1, 1, section=1, value=at, size=len(content))
        at += len(content)
    return elf(Section(".rodata", b"".join(objects), flags=ALLOC), Section(".symtab", symbols, type=SYMTAB, link=3),
               Section(".strtab", b"\0object\0", type=STRTAB))


@pytest.mark.parametrize("old, new", [
    (b"/home/lab/k.hip", b"xxxxxxxxx/k.hip"),
    (b"/home/lab/k.hip", b"/xxxxxxxx/k.hip"),  # release 0.1.0 kept the root
    (b"C:\\lab\\k.h", b"xxxxxx\\k.h"),
    (b"../lab/k.h", b"../xxx/k.h"),
    (b"/x/lab/k.h", b"xxxxxx/k.h"),
    (b"/run%d/lab/k.h:%d", b"xxxx%dxxxx/k.h:%d"),
    (b"(lambda at src/lab/k.hip:3:9)", b"(lambda at xxxxxxx/k.hip:3:9)"),
    (b"\x1b[31msrc/k.h and /lab/j.h", b"\x1b[31mxxx/k.h and xxxx/j.h"),
    (b"/usr/include/c++/12/array", b"xxxxxxxxxxxxxxxxxxx/array"),
    (b"file:///lab/k.hip", b"file://xxxx/k.hip")])
def test_the_folders_of_a_source_file_may_be_masked(tmp_path, old, new):
    assert accepts(tmp_path, with_objects(HEX, old + b"\0"), with_objects(HEX, new + b"\0"))


@pytest.mark.parametrize("old, new", [
    (b"/home/lab/k.hip", b"xxxxxxxxxxk.hip"),
    (b"/home/lab/k.hip", b"xxxxxxxxx/x.hip"),
    (b"failed at /lab/k.hip", b"failed atxxxxx/k.hip"),
    (b"failed at /lab/k.hip", b"xxxxxxxxxxxxxx/k.hip"),
    (b"in (lab/k.hip)", b"in xxxx/k.hip)"),
    (b"a\0lab/k.hip", b"axxxx/k.hip"),
    (b"a\nlab/k.hip", b"axxxx/k.hip"),
    (b"/run%d/lab/k.h", b"xxxxxxxxxx/k.h"),
    (b"input/output error", b"xxxxx/output error"),
    (b"/home/lab/k.hip", b"yyyyyyyyy/k.hip"),
    (b"/srv/lab/weights.bin", b"xxxxxxxxxxxxxxxxxxxx")])
def test_nothing_else_of_a_string_may_be(tmp_path, old, new):
    assert not accepts(tmp_path, with_objects(HEX, old + b"\0"), with_objects(HEX, new + b"\0"))


@pytest.mark.parametrize("options", [[], ["--remove=other-path"]])
@pytest.mark.parametrize("taken", [1, 16])
def test_a_mask_may_not_reach_into_the_object_before(tmp_path, taken, options):
    old = with_objects(HEX, b"lab/k.hip\0")
    assert not accepts(tmp_path, old, masked(old, HEX[-taken:] + b"lab"), *options)


@pytest.mark.parametrize("processor", ["gfx906", "gfx1030", "gfx1100", "gfx1201", "gfx1250"])
@pytest.mark.parametrize("flags", [[], ["-c"]])
def test_instructions_show_where_a_table_ends_and_a_path_starts(tmp_path, processor, flags):
    module = assemble(tmp_path, '''
        target triple = "amdgcn-amd-amdhsa"
        @digits = private addrspace(4) constant [16 x i8] c"0123456789abcdef"
        @file = private addrspace(4) constant [18 x i8] c"private-lab/k.hip\\00"
        define amdgpu_kernel void @k(ptr addrspace(1) %out) {
          store volatile ptr addrspace(4) @digits, ptr addrspace(1) %out
          store volatile ptr addrspace(4) @file, ptr addrspace(1) %out
          ret void
        }''', version=22)
    old = llvm("clang", "-target", "amdgcn-amd-amdhsa", "-nogpulib", f"-mcpu={processor}", *flags, "-x", "ir", module,
               "-o", tmp_path / "code", version=22) or (tmp_path / "code").read_bytes()
    assert accepts(tmp_path, old, masked(old, b"private-lab"))
    for taken in b"f", HEX:
        assert not accepts(tmp_path, old, masked(old, taken + b"private-lab"))


@pytest.mark.parametrize("has_symbol", [True, False])
def test_what_looks_like_a_path_among_numbers_is_none(tmp_path, has_symbol):
    noise = bytes(byte & 127 for byte in random.Random(3).randbytes(4000))
    table = noise[:2000] + b"\0qe/T7hPz.c\0" + noise[2000:]
    old = with_objects(table) if has_symbol else elf(Section(".rodata", table, flags=ALLOC))
    assert "--remove other-path" in differences(*sides(tmp_path, old, old.replace(b"qe/T7", b"xx/T7")))


def test_release_0_1_masked_a_path_inside_a_structure(tmp_path):
    old = with_objects(struct.pack("<I60s", 3, b"/home/private-lab/src/k.hip"))
    assert accepts(tmp_path, old, masked(old, b"home/private-lab/src"))
    assert not accepts(tmp_path, old, masked(old, b"/home/private-lab/src"))


def test_numbers_shaped_like_a_coverage_table_are_no_names(tmp_path):
    def module(numbers):
        text = "".join(f"\\{number:02x}" for number in numbers)
        return assemble(tmp_path, f'@order = constant [64 x i8] c"{text}"').read_bytes()
    numbers = bytes([62, *range(62), 63])
    assert not accepts(tmp_path, module(numbers), module(masked(numbers, bytes(range(2, 47)))))


def test_a_command_line_keeps_the_switches_that_change_results(tmp_path):
    line = b"-cc1\0-triple\0amdgcn\0-O2\0-DNAME=lab\0"
    *declarations, _, variable = spirv_array(line, b"llvm.cmdline")

    def module(text):
        return spirv(*declarations, spirv_array(text)[-2], variable)
    assert accepts(tmp_path, module(line), module(line.replace(b"-DNAME=lab", bytes(10))))
    assert accepts(tmp_path, module(line), module(bytes(len(line))))  # as release 0.1.0 did
    assert not accepts(tmp_path, module(line), module(line.replace(b"-O2", bytes(3))))


def test_the_types_of_a_kernels_arguments_are_no_debug_info(tmp_path):
    old = spirv((7, 24, b"kernel_arg_type_qual.k.const,"), (7, 25, b"a_variable"))
    assert accepts(tmp_path, old, masked(old, b"a_variable"))
    assert not accepts(tmp_path, old, masked(old, b"kernel_arg_type_qual.k.const,"))


@pytest.mark.parametrize("name", [".symtab", ".strtab", ".shstrtab", ".note", ".rodata", ".text", ".dynamic"])
def test_a_section_that_is_read_is_not_unknown(tmp_path, name):
    old = fixture("assert.hsaco")
    section = sections_of(old)[name]
    assert not accepts(tmp_path, old, patched(old, section.offset, f"{len(section.data)}s", b""))


def test_a_compressed_bundle_keeps_its_form_and_states_its_md5(tmp_path):
    plain = bundle((b"hipv4-amdgcn-amd-amdhsa--gfx90a", fixture("debug.hsaco")))
    clean = scrubbed(tmp_path, plain)
    assert accepts(tmp_path, ccob(plain), ccob(clean))
    for new, cause in ((ccob(clean, version=3), "version or method"), (ccob(clean, method="zlib"), "version or method"),
                       (patched(ccob(clean), 16, "8s", ccob(plain)[16:24]), "MD5"),
                       (patched(ccob(clean), 8, "<I", 24), "sizes")):
        assert cause in differences(*sides(tmp_path, ccob(plain), new))
