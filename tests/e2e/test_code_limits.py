"""Limits, and input that is built to cost time or memory."""

import resource
import struct

import pytest

from support import formats as f
from support import tool
from support.capture import fixture
from support.formats import Section, patched
from support.oracles import assert_unreadable, leaks, saved

CODE = fixture("debug.hsaco")
PATH = b"/home/private-lab/k.hip\0"


def confined():
    """Far more than linear work needs, and far less than quadratic work would."""
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    if not tool.SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))


LIMITS = [
    ("--max-bundle-size", len(CODE), f.ccob(CODE)),
    ("--max-bundle-size", len(CODE) + len(f.ccob(CODE)), f.ccob(f.ccob(CODE))),
    ("--max-entries", 3, fixture("plain.hipfb")),
    ("--max-entries", 3, f.ar(*[(b"k.o/", CODE)] * 3)),
    ("--max-entries", 3, f.offload_binary(CODE) * 3),
    ("--max-nesting", 3, f.ar((b"a/", f.ar((b"k.o/", CODE))))),
    ("--max-sections", len(f.sections_of(CODE)), CODE),
]


@pytest.mark.parametrize("option, needed, data", LIMITS, ids=[row[0] for row in LIMITS])
def test_a_limit_names_its_option_and_can_be_raised(tmp_path, option, needed, data):
    source = saved(tmp_path, data)
    refusal = tool.run("scrub", source, "-o", tmp_path / "out", f"{option}={needed - 1}", code=2)
    assert f"raise {option}" in refusal.stderr and not (tmp_path / "out").exists()
    tool.scrub(source, f"{option}={needed}")


def test_endless_nesting_is_refused_by_default(tmp_path):
    data = CODE
    for _ in range(200):
        data = f.bundle((f.GFX942, data))
    assert "--max-nesting" in tool.run("check", saved(tmp_path, data), code=2).stderr


@pytest.mark.parametrize("method", ["zstd", "zlib"])
def test_a_claimed_size_allocates_nothing(tmp_path, method):
    packed = f.ccob(CODE, 3, method)
    tool.run("scrub", "-j1", saved(tmp_path, patched(packed, 16, "<Q", 15 << 30)), "-o",
             tmp_path / "out", preexec_fn=confined)
    assert not leaks(f.open_ccob((tmp_path / "out").read_bytes())[2])
    refusal = tool.run("check", "-j1", saved(tmp_path, patched(packed, 16, "<Q", 2**63)), code=2,
                       preexec_fn=confined)
    assert "--max-bundle-size" in refusal.stderr


def test_a_bundle_that_expands_far_more_than_usual(tmp_path):
    plain = CODE + bytes(8 << 20)
    new = tool.scrub(saved(tmp_path, f.ccob(plain))).read_bytes()
    assert len(f.open_ccob(new)[2]) == len(plain)


def test_heaps_of_overlapping_sections(tmp_path):
    data = bytearray(f.elf(Section(".rodata", PATH * 100000), *[Section(".rodata")] * 60000))
    (table,) = struct.unpack_from("<Q", data, 40)
    for i in range(2, 60002):
        struct.pack_into("<QQ", data, table + 64 * i + 24, 64 + i, len(PATH) * 90000)
    assert_unreadable(saved(tmp_path, data), "overlap many times over")


def test_heaps_of_entries_for_the_same_bytes(tmp_path):
    count, code = 60000, f.elf(Section(".rodata", PATH * 100000))
    entry = struct.pack("<QQQ", 32 + 24 * count, len(code), 0)
    source = saved(tmp_path, f.BUNDLE_MAGIC + struct.pack("<Q", count) + entry * count + code)
    tool.run("scrub", "-j1", source, "-o", tmp_path / "out", preexec_fn=confined)
    assert not leaks((tmp_path / "out").read_bytes())


def test_heaps_of_symbols_with_one_long_name(tmp_path):
    data = f.elf(Section(".strtab", b"a" * (1 << 20) + b"\0", f.STRTAB),
                 Section(".symtab", f.symbol(1, 4) * 100000, f.SYMTAB, link=1))
    assert_unreadable(saved(tmp_path, data), "symbol's name")


def test_heaps_of_coverage_records(tmp_path):
    functions = b"".join(b"\x1c\0/private-lab/k.hip;f%08d" % i for i in range(60000))
    source = saved(tmp_path, f.elf(Section("__llvm_prf_names", functions),
                                   *[Section("__llvm_covfun", b"\1" * 8)] * 60000))
    tool.run("scrub", "-j1", source, "-o", tmp_path / "out", preexec_fn=confined)
    tool.run("compare", "-j1", source, tmp_path / "out", preexec_fn=confined)


@pytest.mark.parametrize("unit",
                         [b"/", b"/a", b" /aa", b"a\\", b"a/k.h ", b"/aa:", b"/a%0", b"(/x.y"])
def test_one_long_string_of_separators(tmp_path, unit):
    source = saved(tmp_path, f.elf(Section(".rodata", unit * 200000 + b"/k.h\0", flags=f.ALLOC)))
    options = ("-j1", "--remove", "other-path")
    tool.run("scrub", source, "-o", tmp_path / "out", *options, preexec_fn=confined)
    tool.run("compare", source, tmp_path / "out", *options, preexec_fn=confined)
