"""What the HIP runtime finds in a code file: the kernels and variables for one GPU."""

import ctypes
import functools
import re
import struct
import zlib
from typing import NamedTuple

import msgpack

BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
GENERIC = {"gfx9-generic": "gfx90[02469c]", "gfx9-4-generic": "gfx9[45].", "gfx10-1-generic": "gfx101.",
           "gfx10-3-generic": "gfx103.", "gfx11-generic": "gfx11[05].", "gfx12-generic": "gfx120.",
           "gfx12-5-generic": "gfx125."}

ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_findFrameCompressedSize.restype = ZSTD.ZSTD_decompress.restype = ctypes.c_ssize_t


class Unloadable(Exception):
    pass


class Definition(NamedTuple):
    """One kernel or variable. Two that are equal do the same."""
    instructions: int  # the CRC of its image's
    address: int
    own: int = 0  # the CRC of a kernel's descriptor and its own instructions, which outlast the image's


class Module(NamedTuple):
    """Each name has one definition for each image that has it."""
    kernels: dict
    variables: dict


def runs_on(entry_id, gpu):
    """`gpu` is as in "gfx942:xnack-". SPIR-V runs on any."""
    if "gfx" not in entry_id:
        return not entry_id.startswith("host")
    processor, *features = entry_id[entry_id.index("gfx"):].split(":")
    has, *settings = gpu.split(":")
    opposite = {feature[:-1] + "+-"[feature.endswith("+")] for feature in features}
    return bool(re.fullmatch(GENERIC.get(processor, re.escape(processor)), has)) and not opposite & set(settings)


def zstd_length(stream):
    """Of the frames that `stream` starts with, skippable ones included."""
    at = 0
    while re.match(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", stream[at:at + 4]):
        length = ZSTD.ZSTD_findFrameCompressedSize(stream[at:], ctypes.c_size_t(len(stream) - at))
        if length < 0:
            raise Unloadable("a zstd frame is damaged")
        at += length
    return at


def unpacked(data):
    """The payload of a compressed bundle, and the bundle's length."""
    version, method = struct.unpack_from("<HH", data, 4)
    form = {1: "<8xI8x", 2: "<8xII8x", 3: "<8xQQ8x"}[version]
    *total, size = struct.unpack_from(form, data)
    start = struct.calcsize(form)
    stream = data[start:total[0] if total else None]
    if method == 0:
        inflater = zlib.decompressobj()
        return inflater.decompress(stream), start + len(stream) - len(inflater.unused_data)
    length, plain = zstd_length(stream), ctypes.create_string_buffer(min(size, 1 << 31))
    size = ZSTD.ZSTD_decompress(plain, ctypes.c_size_t(len(plain)), stream, ctypes.c_size_t(length))
    if size < 0 or (total and total[0] != start + length):
        raise Unloadable("a compressed bundle's sizes are wrong")
    return ctypes.string_at(plain, size), start + length


def entries(data):
    """A plain bundle's (id, content) pairs, and its length."""
    found, at, end = [], 32, 0
    for _ in range(struct.unpack_from("<Q", data, 24)[0]):
        offset, size, id_size = struct.unpack_from("<3Q", data, at)
        at += 24 + id_size
        if size and offset + size > len(data):
            raise Unloadable("an entry ends past its bundle")
        found.append((data[at - id_size:at].decode("latin-1"), data[offset:offset + size]))
        end = max(end, offset + size if size else 0)
    return found, max(at, end)


def images(data, gpus):
    """The images in a file that one of the GPUs would be given; all, if none is known."""
    if not data.startswith((BUNDLE, b"CCOB")):
        yield data
    while data.startswith((BUNDLE, b"CCOB")):
        if data.startswith(b"CCOB"):
            plain, length = unpacked(data)
            yield from images(plain, gpus)
        else:
            found, length = entries(data)
            for entry_id, content in found:
                if content.strip(b"\0") and (not gpus or any(runs_on(entry_id, gpu) for gpu in gpus)):
                    yield from images(content, gpus)
        data = data[length:].lstrip(b"\0")


def metadata_kernels(notes):
    """The map that describes each kernel, from all notes; None without a metadata note."""
    at, kernels = 0, None
    while at + 12 <= len(notes):
        owner_size, size, note_type = struct.unpack_from("<3I", notes, at)
        start = at + 12 + -(-owner_size // 4) * 4
        if note_type == 32 and notes[at + 12:start].startswith(b"AMDGPU"):
            document = msgpack.unpackb(notes[start:start + size], raw=True, strict_map_key=False)
            kernels = kernels or []
            kernels += document.get(b"amdhsa.kernels", [])
        at = start + -(-size // 4) * 4
    return kernels


def own_bytes(data, sections, descriptor, sizes):
    """`sizes` has those of the functions, by address. Kernels with none start at least 256 bytes apart."""
    def at(address, size):
        places = [(offset + address - start, offset + min(length, address - start + size)) for _, flags, start, offset, length, _ in sections
                   if flags & 2 and start <= address < start + length]
        return data[slice(*places[0])] if places else b""

    entry = descriptor + int.from_bytes(at(descriptor + 16, 8), "little", signed=True)
    return at(descriptor, 64) + at(entry, sizes.get(entry) or 256).rstrip(b"\0")


def elf_module(data):
    if data[7] != 64 or struct.unpack_from("<H", data, 18) != (224,):
        raise Unloadable("an ELF file that is not for an AMD GPU")
    table, count = struct.unpack_from("<Q12xH", data, 40)
    sections = [struct.unpack_from("<4xIQQQQI", data, table + 64 * i) for i in range(count)]
    content = [data[at:at + size] if kind in (2, 3, 7, 11) or flags & 4 else b""
               for kind, flags, _, at, size, _ in sections]
    instructions = zlib.crc32(b"".join(c for c, section in zip(content, sections) if section[1] & 4))
    addresses, sizes, kernels = {}, {}, None
    for (kind, *_, link), own in zip(sections, content):
        if kind == 7 and kernels is None:
            kernels = metadata_kernels(own)
        for name, info, index, value, size in struct.iter_unpack("<IBxHQQ", own) if kind in (2, 11) else ():
            if index and info & 15 == 1:
                addresses[content[link][name:content[link].index(0, name)]] = value
            elif index and info & 15 == 2:
                sizes[value] = size
    objects = {name: Definition(instructions, at, name.endswith(b".kd") and zlib.crc32(own_bytes(data, sections, at, sizes)))
               for name, at in addresses.items()}
    if kernels is None:
        kernels = [{b".name": name[:-3], b".symbol": name} for name in objects if name.endswith(b".kd")]
    return Module({kernel[b".name"]: objects[kernel[b".symbol"]] for kernel in kernels if kernel[b".symbol"] in objects},
                  objects)


def spirv_module(data):
    words = struct.unpack_from(f"<{len(data) // 4}I", data)
    kernels, variables, at = {}, {}, 5
    while at < len(words) and words[at] >> 16 and words[at] & 0xFFFF != 54:
        code, end = words[at] & 0xFFFF, at + (words[at] >> 16)
        name = data[4 * at + 12:4 * end].partition(b"\0")[0]
        if code == 15:
            kernels[name] = words[at + 2]
        elif code == 71 and words[at + 2] == 41 and words[end - 1] != 1:
            variables[name] = words[at + 1]
        at = end
    instructions = zlib.crc32(data[4 * at:])
    return Module(*({name: Definition(instructions, number) for name, number in found.items()}
                    for found in (kernels, variables)))


@functools.lru_cache(maxsize=64)
def load(data, gpus):
    """`gpus` is a tuple. Raises Unloadable."""
    module, loaded = Module({}, {}), False
    try:
        for image in images(data, gpus):
            read = {b"\x7fELF": elf_module, b"\3\2\x23\7": spirv_module}.get(image[:4])
            loaded |= bool(read)
            for known, found in zip(module, read(image) if read else ()):
                for name, definition in found.items():
                    known.setdefault(name, set()).add(definition)
    except (struct.error, zlib.error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise Unloadable(f"damaged code: {error!r}") from error
    if not loaded:
        raise Unloadable("no image for the GPU")
    return module
