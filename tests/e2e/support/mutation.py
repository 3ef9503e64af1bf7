"""Alters a scrub's result as a faulty scrubber would: in one respect, with all else in order."""

import struct

from support.capture import blob_path, content_hash, object_path, u64
from support.tool import report


def differences(original, result, *options):
    """What compare says, which must be that the two differ."""
    found = report("compare", original, result, *options, code=1)
    assert found["status"] == "differs"
    return " ".join(f"{d['file']}: {d['detail']}" for d in found["comparison"]["first_differences"])


def holding(folder, text):
    (path,) = [p for p in folder.rglob("*") if p.is_file() and text in p.read_bytes()]
    return path


def digest_of(path):
    return struct.pack("<QQ", int(path.stem[:16], 16), int(path.stem[16:], 16))


def replace_in(path, old, new):
    data = path.read_bytes()
    assert old in data
    path.write_bytes(data.replace(old, new))


def replace_stored(process, path, data, digest=None):
    """Gives a stored file another content and name, which the records follow."""
    old, new, size = digest_of(path), digest or content_hash(data), path.stat().st_size
    path.unlink()
    path = process / (blob_path if path.suffix == ".blob" else object_path)(new)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    log = process / "events.bin"
    log.write_bytes(log.read_bytes().replace(old + u64(size), new + u64(len(data))).replace(old, new))


def drop_stored(process, path):
    """Leaves out a stored file. Its hash becomes zero, and the manifest's count falls."""
    count = sum(1 for store in ("blobs", "code_objects") for p in (process / store).rglob("*") if p.is_file())
    path.unlink()
    log = process / "events.bin"
    log.write_bytes(log.read_bytes().replace(digest_of(path), bytes(16)))
    replace_in(process / "manifest.json", b'"blob_count": %d' % count, b'"blob_count": %d' % (count - 1))
