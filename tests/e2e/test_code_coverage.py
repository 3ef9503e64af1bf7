"""Coverage and profile builds, whose tables of file and function names are compressed."""

import hashlib
import re
import struct
import zlib

import pytest

from support import formats as f
from support import tool
from support.capture import fixture
from support.formats import Section, sections_of
from support.oracles import (BARE, BITCODE, assert_unreadable, compile_hip, copied, disassembled,
                             instructions, leaks, llvm, loaded, obstacles, saved, scrubbed)

COVERAGE = ("-Xclang", "-fprofile-instrument=clang", "-Xclang", "-fcoverage-mapping")
IR_PROFILE = ("-Xclang", "-fprofile-instrument=llvm")
FUNCTION = b"/home/private-lab/k.hip;helper"


def md5(data):
    return hashlib.md5(data).digest()[:8]


def inflated(data):
    """Each zlib stream in `data`, as LLVM starts them."""
    return b"".join(zlib.decompressobj().decompress(data[m.start():])
                    for m in re.finditer(b"\x78\xda", data))


def file_table(section):
    return section[16:16 + struct.unpack_from("<I", section, 4)[0]]


def names(text):
    return Section("__llvm_prf_names", bytes([len(text), 0]) + text, flags=f.ALLOC)


def files(table, version=6):
    return Section("__llvm_covmap",
                   f.padded(struct.pack("<4I", 0, len(table), 0, version) + table, 8))


def test_file_names_are_masked_and_records_follow_their_hash(tmp_path):
    old = fixture("coverage.hsaco")
    new = scrubbed(tmp_path, old)
    assert loaded(new) == loaded(old)
    before, after = (file_table(sections_of(data)["__llvm_covmap"].data) for data in (old, new))
    assert leaks(inflated(before)) and not leaks(inflated(after))
    assert b"/scale.hip" in inflated(after)
    records = sections_of(old)["__llvm_covfun"].data
    assert md5(before) in records
    assert sections_of(new)["__llvm_covfun"].data == records.replace(md5(before), md5(after))


@pytest.mark.parametrize("version", [19, 22])
def test_llvm_cov_reports_the_same_functions(tmp_path, version):
    source = compile_hip(tmp_path, "checked", *BARE, "-O2", *COVERAGE, version=version)
    llvm("llvm-profdata", "merge", saved(tmp_path, b"", "empty.proftext"),
         "-o", tmp_path / "counts",
         version=version)
    old, new = (llvm("llvm-cov", "export", "--format=lcov",
                     f"--instr-profile={tmp_path}/counts", path,
                     version=version) for path in (source, tool.scrub(source)))
    # A masked name has no root, so llvm-cov puts the masked build folder before it.
    folder = bytes(tmp_path / "private-lab")
    mask = b"x" * len(folder)
    assert b"a_kernel" in new and new == old.replace(folder, mask + b"/" + mask) != old


def test_the_tables_in_bitcode(tmp_path):
    source = compile_hip(tmp_path, "checked", *BITCODE, *COVERAGE)
    output = tool.scrub(source)
    old, new = (llvm("llc", "-filetype=obj", path, "-o", "-") for path in (source, output))
    assert instructions(new) == instructions(old) and not leaks(disassembled(output.read_bytes()))
    assert leaks(inflated(sections_of(old)["__llvm_covmap"].data))
    assert not leaks(inflated(sections_of(new)["__llvm_covmap"].data))


def test_a_static_functions_name_is_masked_and_rehashed(tmp_path):
    def module(function):
        return f.elf(names(function + b"\1kernel"),
                     Section("__llvm_prf_data", md5(function) + md5(b"kernel"), flags=f.ALLOC))
    assert scrubbed(tmp_path, module(FUNCTION)) == module(b"xxxxxxxxxxxxxxxxx/k.hip;helper")


@pytest.mark.parametrize("version", [19, 22])
def test_counter_symbols_that_spell_the_folder_are_never_called_clean(tmp_path, version):
    module = compile_hip(tmp_path, "modern", *BITCODE, "-O0", *IR_PROFILE, version=version)
    code = llvm("llc", "-filetype=obj", "-relocation-model=pic", module, "-o", "-", version=version)
    for source in (module, saved(tmp_path, code)):
        assert re.search(rb"__profc_[^\0]*private.lab", source.read_bytes())
        assert any(kind == "source-path" and "symbol name" in why
                   for kind, why in obstacles(source))
        tool.scrub(source, "--keep", "source-path")


def test_counter_symbols_with_no_folder_are_no_obstacle(tmp_path):
    source = compile_hip(tmp_path, "modern", *BITCODE, "-O0", *COVERAGE)
    assert b"__profc_modern.hip_" in tool.scrub(source).read_bytes()


def test_patterns_reach_the_compressed_names(tmp_path):
    source = copied(tmp_path, "coverage.hsaco")
    assert {kind for kind, _ in obstacles(source, "--deny", r"scale\.hip$")} == {"match"}


def test_a_table_of_plain_names_with_no_build_folder(tmp_path):
    def module(folder):
        return f.elf(files(b"\1\x0d\0\x0c" + folder + b"/k.hip", version=3))
    assert scrubbed(tmp_path, module(b"/acme1")) == module(b"xxxxxx")


PACKED = zlib.compress(b"\x04/lab", 9)
DAMAGE = [
    (files(b"\1\5\0\4/lab", version=2), "older than LLVM 11"),
    (files(b"\1\x50\0\4/lab"), "is damaged"),
    (files(b"\2\5\0\4/lab"), "do not add up"),
    (files(b"\1\5\0\7/lab"), "do not add up"),
    (files(b"\1\5%c" % (len(PACKED) + 3) + PACKED + b"lab"), "bytes after its zlib stream"),
    (files(b"\1\5\4junk"), "zlib stream"),
    (Section("__llvm_prf_names", b"\xff" * 12), "is damaged"),
]


@pytest.mark.parametrize("section, cause", DAMAGE, ids=[cause for _, cause in DAMAGE])
def test_damage_is_unreadable(tmp_path, section, cause):
    assert_unreadable(saved(tmp_path, f.elf(section)), cause)
