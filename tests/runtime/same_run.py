"""Holds what the runtime made of a scrub's result against what it made of the original."""

import hashlib
import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from messages import LOAD_ADDRESS, Image, Observation
from support.formats import ALLOC, sections_of

# What the report names here is not stored as text: it is a hash, or is compressed.
PACKED_SECTIONS = {".note.gnu.build-id", "__llvm_covmap", "__llvm_prf_names"}
HASH_TABLES = {".hash", ".gnu.hash"}
REWRITTEN_BY_TRIMMING = HASH_TABLES | {".note", ".rela.dyn", ".dynsym"}
PAGE = 16384
SECTION_TABLE = [(40, 48), (60, 64)]  # in an ELF header; a linker puts it elsewhere without debug info
TARGET = slice(48, 52)  # the flags in an ELF header


class Permitted:
    """The changes that a scrub has owned up to, in its JSON report with values and in its map."""

    def __init__(self, report: dict[str, Any], map_file: Path) -> None:
        edited = [finding for finding in report["findings"] if finding["action"] in ("masked", "removed")]
        names = json.loads(map_file.read_text())["aliases"] if map_file.exists() else {}
        # A reported value is from after renaming.
        values = {re.sub(r"\w+", lambda word: names.get(word[0], word[0]), finding.get("value") or "") for finding in edited}
        texts = {text.encode() for text in (*values, *names.values()) if text}
        if names:  # coverage data knows a function by the hash of its name
            texts |= {hashlib.md5(text).digest()[:8] for text in texts}
        self.longest = max(map(len, texts), default=0)
        self.starting_with: dict[bytes, list[bytes]] = {}
        for text in texts:
            self.starting_with.setdefault(text[:2], []).append(text)
        self.sections = {finding["section"] for finding in edited} & PACKED_SECTIONS | (HASH_TABLES if names else set())
        unused = report["given_up"]["unused"]
        self.trims = any(unused[part]["count"] for part in ("kernels", "functions", "data"))
        self.sections |= REWRITTEN_BY_TRIMMING if self.trims else set()

    def texts_around(self, data: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
        for at in range(max(0, start - self.longest), min(end, len(data))):
            for key in {data[at:at + 1], data[at:at + 2]}:
                yield from ((at, at + len(text)) for text in self.starting_with.get(key, ()) if data.startswith(text, at))

    def places(self, image: Image, changed: bytes) -> Iterator[tuple[int, int]]:
        """Only the pages that have changed are searched, since a library has thousands of names."""
        yield from SECTION_TABLE
        for page in range(0, len(changed), PAGE):
            if image.loaded[page:page + PAGE] != changed[page:page + PAGE] and any(changed[page:page + PAGE]):
                yield from self.texts_around(image.loaded, page, page + PAGE)
        for name, section in sections_of(image.elf).items():
            if name in self.sections and section.flags & ALLOC:
                yield section.address, section.address + len(section.data)


def less_what_went(old: Image, new: Image) -> Image:
    """Bytes may become zeros, and pointers point to the image's start, but not in anything that still has a symbol."""
    relocations = sections_of(new.elf).get(".rela.dyn")
    loaded = bytearray(len(old.loaded))
    for run in re.finditer(b"[^\0]+", new.loaded):
        loaded[run.start():run.end()] = old.loaded[run.start():run.end()]
    for place, *target in struct.iter_unpack("<Q4xIQ", relocations.data if relocations else b""):
        if not any(target):
            loaded[place:place + 8] = struct.pack("<Q", LOAD_ADDRESS)
    for table in (section for name, section in sections_of(new.elf).items() if name in (".symtab", ".dynsym")):
        for name, address, size in struct.iter_unpack("<I4xQQ", table.data):
            if name and size:
                loaded[address:address + size] = old.loaded[address:address + size]
    return Image(old.elf, bytes(loaded))


def assert_same_image(old: Image, new: Image, permitted: Permitted) -> None:
    assert new.elf[TARGET] == old.elf[TARGET], "the runtime picks another entry of the bundle"
    assert len(new.loaded) == len(old.loaded), "an image has another size"
    restored = bytearray(new.loaded)
    for start, end in permitted.places(old, new.loaded):
        restored[start:end] = old.loaded[start:end]
    if permitted.trims:
        old = less_what_went(old, Image(new.elf, bytes(restored)))
    if restored != old.loaded:
        at = next(at for at, byte in enumerate(restored) if byte != old.loaded[at])
        raise AssertionError(f"loaded byte {at:#x} differs: {old.loaded[at:at + 32]!r}, {new.loaded[at:at + 32]!r}")


def assert_same_run(old: Observation, new: Observation, permitted: Permitted) -> None:
    assert len(new.images) == len(old.images), "the runtime uses other images"
    for was, now in zip(old.images, new.images):
        assert_same_image(was, now, permitted)
    assert new.dispatches == old.dispatches, "the dispatch packets differ"
    assert new.variables == old.variables, "the variables differ"
