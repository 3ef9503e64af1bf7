"""Sends one image through --remove unused, and reads what is left of it with LLVM's tools."""

import re
import struct
from typing import NamedTuple

from support.assembly import assembled
from support.capture import Process, files_of, u32
from support.formats import NOBITS, sections_of
from support.oracles import llvm
from support.tool import report, run

UNUSED = "--remove=unused"
# Two kernels in one image. Each has a function, a table and a message of its own.
NEIGHBOURS = """
#define APART __attribute__((device, noinline))
APART void tell(volatile char *to, const char *text) { for (; *text; text++) *to++ = *text; }
APART int shared_step(int x) { return x ^ 0x51DE57E9; }
APART int private_step(int x) { return x ^ 0x5EC2E7C0; }
APART int reached_by_pointer(int x) { return x ^ 0x0FF5E7A1; }
__attribute__((device)) int (*hook)(int) = reached_by_pointer;
__attribute__((device)) int needed_table[3] = {0x600DF00D};
__attribute__((device)) int router_table[3] = {0x5EC2E7AB};
KERNEL faulty(int *p, char *log) {
    if (p[1]) tell(log, "index out of range");
    p[2] = shared_step(hook(needed_table[*p]));
}
KERNEL private_router(int *p, char *log) {
    if (p[1]) tell(log, "draft rejected");
    p[2] = shared_step(private_step(router_table[*p]));
}
"""
NEEDED = [b"faulty.kd", b"index out of range", *map(u32, (0x51DE57E9, 0x0FF5E7A1, 0x600DF00D))]
PRIVATE = [b"private_router", b"private_step", b"router_table", b"draft rejected", *map(u32, (0x5EC2E7C0, 0x5EC2E7AB))]


class Trimmed(NamedTuple):
    image: bytes
    unused: dict  # that part of the JSON report

    def doubts(self):
        return " / ".join(doubt["why"] for doubt in self.unused["kept_in_doubt"])


class Symbol(NamedTuple):
    address: int
    size: int
    type: str


def trimmed(folder, image, *kernels, variables=(), options=()):
    """What is left once check and compare agree."""
    process = Process(folder / "in")
    process.gpus, options = [], (UNUSED, *options)
    digest = process.module(image)
    for kernel in kernels:
        process.launch(digest, kernel.encode())
    for number, name in enumerate(variables):
        process.use_variable(name.encode(), 0x5555_0000_1000 + 8 * number)
    found = report("scrub", process.finish(), "-o", folder / "out", *options)
    run("check", folder / "out", *options)
    run("compare", process.folder, folder / "out", *options)
    (result,) = files_of(folder / "out" / "code_objects").values()
    return Trimmed(result, found["given_up"]["unused"])


def symbols_of(image):
    """Those with a name, from both tables."""
    listing = llvm("llvm-readelf", "--symbols", "--wide", "-", input=image, version=22).decode()
    rows = re.findall(r"^ *\d+: (\w{16}) +(\w+) (\w+) +\w+ +\w+ +\w+ (\S+)$", listing, re.M)
    return {name: Symbol(int(address, 16), int(size, 0), sort) for address, size, sort, name in rows}


def kernels_of(image):
    """By the metadata."""
    listing = llvm("llvm-readelf", "--notes", "-", input=image, version=22).decode()
    return set(re.findall(r"\.symbol: +'?([^'\s]+)\.kd", listing))


def bytes_at(image, address, size):
    for section in sections_of(image).values():
        start = section.address
        if start and start <= address < start + len(section.data) and section.type != NOBITS:
            return section.data[address - start:address - start + size]
    return b""


def relocations_of(image):
    """(type, symbol number, addend) by place."""
    table = sections_of(image).get(".rela.dyn")
    return {place: rest for place, *rest in struct.iter_unpack("<QIIq", table.data if table else b"")}


def with_bound_names():
    """Each of the kernels `ran` and `other` has a table of pointers that the loader fills in by name: with a
    variable of this image, a place inside it, a label, and a variable of another image."""
    def kernel(name, mark):
        return f"""s_getpc_b64 s[8:9]
            s_add_u32 s8, s8, table_of_{name}@gotpcrel32@lo + 4
            s_addc_u32 s9, s9, table_of_{name}@gotpcrel32@hi + 12
            s_load_dwordx2 s[8:9], s[8:9], 0
            s_endpgm
            .data
            .globl table_of_{name}, variable_of_{name}, label_of_{name}
            .type table_of_{name},@object; .size table_of_{name}, 32
            .type variable_of_{name},@object; .size variable_of_{name}, 8
            table_of_{name}: .quad variable_of_{name}, variable_of_{name} + 4, label_of_{name}, import_of_{name}
            label_of_{name}: variable_of_{name}: .quad {mark}""".replace("; ", "\n")

    return assembled({"other": kernel("other", 0x5EC2E7AB), "ran": kernel("ran", 0x600DF00D)},
                     linking=["-soname", "libkernels.so", "-rpath", "lib"])
