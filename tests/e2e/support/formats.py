"""Builds and takes apart code files byte by byte, for the shapes that no compiler writes."""

import hashlib
import struct
import subprocess
import zlib
from dataclasses import dataclass

BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
HOST = b"host-x86_64-unknown-linux-gnu-"
GFX942 = b"hipv4-amdgcn-amd-amdhsa--gfx942"
PROGBITS, SYMTAB, STRTAB, RELA, NOTE, NOBITS = 1, 2, 3, 4, 7, 8
ALLOC, EXECUTABLE, COMPRESSED = 2, 4, 0x800


def patched(data, offset, layout, *values):
    data = bytearray(data)
    struct.pack_into(layout, data, offset, *values)
    return bytes(data)


def padded(data, unit):
    return data + bytes(-len(data) % unit)


@dataclass
class Section:
    name: str
    data: bytes = b""
    type: int = PROGBITS
    flags: int = 0
    link: int = 0
    info: int = 0
    offset: int = 0
    header: int = 0
    address: int = 0


def elf(*sections):
    """A relocatable AMDGPU object. Sections are numbered from 1, and .shstrtab comes last."""
    sections = [*sections, Section(".shstrtab", type=STRTAB)]
    names, starts = b"\0", {}
    for name in dict.fromkeys(section.name for section in sections):
        starts[name] = len(names)
        names += name.encode() + b"\0"
    sections[-1].data = names
    body, table = bytearray(64), bytearray(64)
    for s in sections:
        table += struct.pack("<IIQQQQIIQQ", starts[s.name], s.type, s.flags, 0, len(body),
                             len(s.data), s.link, s.info, 4, 24 * (s.type in (SYMTAB, RELA)))
        body += padded(s.data, 8)
    struct.pack_into("<16sHHIQQQIHHHHHH", body, 0, b"\x7fELF\2\1\1\x40\3", 1, 224, 1, 0, 0,
                     len(body), 0x54C, 64, 0, 0, 64, len(sections) + 1, len(sections))
    return bytes(body + table)


def symbol(name_at, kind, section=0xFFF1, value=0, size=0):
    return struct.pack("<IBBHQQ", name_at, kind, 0, section, value, size)


def note(owner, kind, content):
    return (struct.pack("<III", len(owner) + 1, len(content), kind) + padded(owner + b"\0", 4)
            + padded(content, 4))


def sections_of(data):
    """By name, for a file with fewer than 65,280 sections."""
    table, count, names = struct.unpack_from("<Q12xHH", data, 40)
    rows = [struct.unpack_from("<IIQQQQII", data, table + 64 * i) for i in range(count)]
    found = {}
    for i, (name_at, kind, flags, address, offset, size, link, info) in enumerate(rows):
        name = data[rows[names][4] + name_at:].partition(b"\0")[0].decode()
        found[name] = Section(name, data[offset:offset + size], kind, flags, link, info, offset,
                              table + 64 * i, address)
    return found


def symbol_entries(data, name):
    """The file offsets of a symbol's entries, in both symbol tables."""
    sections = sections_of(data)
    for table, names in (".symtab", ".strtab"), (".dynsym", ".dynstr"):
        entries, strings = sections[table], sections[names].data
        for at in range(0, len(entries.data), 24):
            if strings[struct.unpack_from("<I", entries.data, at)[0]:].startswith(name.encode() + b"\0"):
                yield entries.offset + at


def bundle(*entries, align=8):
    """Entries are (id, content)."""
    at = 32 + sum(24 + len(name) for name, _ in entries)
    table, body = BUNDLE_MAGIC + struct.pack("<Q", len(entries)), b""
    for name, content in entries:
        body += bytes(-(at + len(body)) % align)
        table += struct.pack("<QQQ", at + len(body), len(content), len(name)) + name
        body += content
    return table + body


def zstd(data, *flags):
    return subprocess.run(["zstd", "-qc", *flags], input=data, capture_output=True,
                          check=True).stdout


def skippable(content):
    return struct.pack("<II", 0x184D2A50, len(content)) + content


def ccob(plain, version=2, method="zstd", stream=None):
    if stream is None:
        stream = zstd(plain, "--no-check") if method == "zstd" else zlib.compress(plain)
    sizes = {1: struct.pack("<I", len(plain)),
             2: struct.pack("<II", 24 + len(stream), len(plain)),
             3: struct.pack("<QQ", 32 + len(stream), len(plain))}[version]
    return (b"CCOB" + struct.pack("<HH", version, method == "zstd") + sizes
            + hashlib.md5(plain).digest()[:8] + stream)


def open_ccob(data):
    """(version, method, payload) of a file that is one bundle whose header is exact."""
    version, method = struct.unpack_from("<HH", data, 4)
    stream = data[{1: 20, 2: 24, 3: 32}[version]:]
    method = ("zlib", "zstd")[method]
    plain = zstd(stream, "-d", "--long=31") if method == "zstd" else zlib.decompress(stream)
    assert data == ccob(plain, version, method, stream)
    return version, method, plain


def ar(*members):
    """Members are (name as the header has it, content)."""
    return b"!<arch>\n" + b"".join(
        name.ljust(16) + b"0".ljust(12) + b"0     0     644     " + b"%-10d`\n" % len(content)
        + content + b"\n" * (len(content) % 2) for name, content in members)


def offload_binary(*images, version=1, strings=b""):
    """Version 1 holds one image. `strings` lie between the entries and the images."""
    start = 32 + 40 * len(images)
    entries, body = b"", padded(strings, 8)
    for image in images:
        entries += struct.pack("<HHIQQQQ", 1, 3, 0, start, 0, start + len(body), len(image))
        body += padded(image, 8)
    header = struct.pack("<IQQQ", version, start + len(body), 32,
                         40 if version == 1 else len(images))
    return b"\x10\xff\x10\xad" + header + entries + body


def wrapped_bitcode(module, after=b""):
    return padded(struct.pack("<5I", 0x0B17C0DE, 0, 20, len(module), 0) + module + after, 16)


def spirv(*instructions, bound=1000):
    """Instructions are (opcode, operand...), where an operand is a word or a string."""
    out = struct.pack("<5I", 0x07230203, 0x10000, 0, bound, 0)
    for code, *operands in instructions:
        body = b"".join(padded(o + b"\0", 4) if isinstance(o, bytes) else struct.pack("<I", o)
                        for o in operands)
        out += struct.pack("<HH", code, 1 + len(body) // 4) + body
    return out


def spirv_array(text, name=b"text", split=None):
    """The instructions for a variable that is a constant array of bytes, as a compiler lays a
    string out. With `split`, a second instruction continues the array from that element on."""
    ids = [100 + byte for byte in text]
    return [(5, 4, name), (21, 1, 8, 0), *((43, 1, 100 + byte, byte) for byte in sorted(set(text))),
            (44, 2, 3, *ids[:split]), *([(6091, *ids[split:])] if split else []), (59, 5, 4, 0, 3)]
