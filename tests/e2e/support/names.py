"""What the tests of renaming share: builds of a project with a code name, and readers of names."""

import re
import struct

from support import tool
from support.formats import sections_of
from support.oracles import compile_hip, llvm, output_of, saved

BARE = ("--cuda-device-only", "--offload-arch=gfx942", "--no-gpu-bundle-output", "-O2")
SECRETS = re.compile(rb"falcon|mixture_gate|sparse_router|Layout|Tile\b")


def build(folder, *flags, version=19):
    return compile_hip(folder, "falcon", *BARE, *flags, version=version).read_bytes()


def assembled(folder, text, linked=True):
    """A code object from assembly, for names that no compiler would write."""
    code = llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj",
                input=text.encode())
    if not linked:
        return code
    llvm("ld.lld", "-shared", saved(folder, code, "assembled.o"), "-o", folder / "assembled")
    return (folder / "assembled").read_bytes()


def functions(*names):
    return "".join(f'.globl "{name}"\n.type "{name}",@function\n"{name}": s_endpgm\n'
                   for name in names)


def options(folder, pattern="."):
    return "--rename", pattern, "--map", folder / "map.json"


def renamed(folder, data, *more, pattern="."):
    """The bytes after a scrub that check and compare agree with."""
    return tool.scrub(saved(folder, data), *options(folder, pattern), *more).read_bytes()


def translate(folder, text, *more):
    return tool.run("translate", "--map", folder / "map.json", *more, input=text).stdout


def symbols(data, *flags):
    """Every name, in the order of the table."""
    return llvm("llvm-nm", "--no-sort", "--just-symbol-name", *flags, "-", input=data,
                version=22).decode().splitlines()


def demangled(names, program="c++filt"):
    return output_of(program, input="\n".join(names).encode()).decode().splitlines()


def dynamic_names(data):
    sections = sections_of(data)
    return [sections[".dynstr"].data[row[0]:].partition(b"\0")[0]
            for row in struct.iter_unpack("<I20x", sections[".dynsym"].data)]


def sysv_lookup(table, names, name):
    """As the System V ABI describes it."""
    words = struct.unpack(f"<{len(table) // 4}I", table)
    value = 0
    for byte in name:
        value = (value << 4) + byte
        high = value & 0xF0000000
        value = (value ^ high >> 24) & ~high & 0xFFFFFFFF
    index = words[2 + value % words[0]]
    while index and names[index] != name:
        index = words[2 + words[0] + index]
    return index


def gnu_lookup(table, names, name):
    """As glibc's loader does it, Bloom filter included."""
    buckets, first, filters, shift = struct.unpack_from("<4I", table)
    value = 5381
    for byte in name:
        value = (value * 33 + byte) & 0xFFFFFFFF
    (word,) = struct.unpack_from("<Q", table, 16 + 8 * (value // 64 & filters - 1))
    (index,) = struct.unpack_from("<I", table, 16 + 8 * filters + 4 * (value % buckets))
    if not word >> value % 64 & word >> (value >> shift) % 64 & 1:
        return 0
    while index:
        (link,) = struct.unpack_from("<I", table, 16 + 8 * filters + 4 * (buckets + index - first))
        if link | 1 == value | 1 and names[index] == name:
            return index
        index = 0 if link & 1 else index + 1
    return 0


def assert_hash_tables_lead_to_every_symbol(data):
    sections, names = sections_of(data), dynamic_names(data)
    (first,) = struct.unpack_from("<I", sections[".gnu.hash"].data, 4)
    assert len(names) > first
    for index, name in enumerate(names[1:], 1):
        assert sysv_lookup(sections[".hash"].data, names, name) == index, name
        assert index < first or gnu_lookup(sections[".gnu.hash"].data, names, name) == index, name
