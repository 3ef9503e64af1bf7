"""--remove unused and the loader's tables: relocations that name symbols, and tables that are damaged."""

import pytest
from support.capture import u32
from support.formats import patched, sections_of, symbol_entries
from support.oracles import hip_code, llvm
from support.trimming import NEIGHBOURS, PRIVATE, symbols_of, trimmed, with_bound_names


def listing(image, what):
    return llvm("llvm-readelf", what, "--wide", "-", input=image, version=22).decode().splitlines()


def test_a_relocation_keeps_the_symbol_that_it_names(tmp_path):
    image = with_bound_names()
    result = trimmed(tmp_path, image, "ran").image
    before = [row for row in listing(image, "--relocs") if "_of_ran" in row]
    assert len(before) == 5 and [row for row in listing(result, "--relocs") if "_of_" in row] == before
    assert u32(0x600DF00D) in result and u32(0x5EC2E7AB) not in result and b"other" not in result


def test_the_names_in_the_dynamic_section_stay(tmp_path):
    image = with_bound_names()
    result = trimmed(tmp_path, image, "ran").image
    assert b"other" not in result and listing(result, "--dynamic") == listing(image, "--dynamic")
    assert any("[libkernels.so]" in row for row in listing(result, "--dynamic"))


SYMBOL_FIELDS = {"info": (4, "<B"), "section": (6, "<H"), "address": (8, "<Q"), "size": (16, "<Q")}
SECTION_FIELDS = {"type": (4, "<I"), "flags": (8, "<Q"), "address": (16, "<Q"), "link": (40, "<I")}


def symbol_edit(name, field, value):
    """In both tables. `value` may be a function of all the symbols."""
    def edit(image):
        at, layout = SYMBOL_FIELDS[field]
        number = value(symbols_of(image)) if callable(value) else value
        for entry in symbol_entries(image, name):
            image = patched(image, entry + at, layout, number)
        return image
    return edit


def section_edit(name, field, value):
    at, layout = SECTION_FIELDS[field]
    return lambda image: patched(image, sections_of(image)[name].header + at, layout, value)


DAMAGE = {
    "a relocation's symbol is missing": lambda image: patched(image, sections_of(image)[".rela.dyn"].offset + 12, "<I", 999),
    "relocations use another table": section_edit(".rela.dyn", "link", 1),
    "sections share addresses": section_edit(".data", "address", 0x1000 + 0x400),
    "a section lies far away": section_edit(".data", "address", 2**40),
    "a section wraps around": section_edit(".data", "address", 2**64 - 4),
    "a table is executable": section_edit(".hash", "flags", 6),
    "a kernel has the form of code object version 2": symbol_edit("private_router", "info", 0x1A),
    "a descriptor lies nowhere": symbol_edit("private_router.kd", "section", 0xFFF1),
    "a descriptor lies in a note": symbol_edit("private_router.kd", "section", 1),
    "a symbol lies before its section": symbol_edit("router_table", "address", 8),
    "a symbol lies behind its section": symbol_edit("router_table", "address", 2**30),
    "a symbol is too long": symbol_edit("router_table", "size", 2**20),
    "a symbol is thread-local": symbol_edit("router_table", "info", 0x16),
    "a descriptor is cut short": lambda image: symbol_edit("private_router.kd", "size", 0)(
        symbol_edit("private_router.kd", "address", end_of(image, ".rodata") - 8)(image)),
    "a kernel reaches into its neighbour": symbol_edit(
        "faulty", "size", lambda symbols: symbols["private_router"].address + 8 - symbols["faulty"].address)}


def end_of(image, name):
    section = sections_of(image)[name]
    return section.address + len(section.data)


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_image_with_damaged_tables_stays_whole_and_the_report_says_so(tmp_path, damage):
    image = DAMAGE[damage](hip_code(NEIGHBOURS))
    result = trimmed(tmp_path, image, "faulty")
    assert all(piece in result.image for piece in PRIVATE)
    assert [doubt["of"] for doubt in result.unused["kept_in_doubt"]] == ["images"]
