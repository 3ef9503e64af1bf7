"""Writes captures as HRR's writers lay them out, and reads them back."""

import json
import random
import struct
from pathlib import Path

from support.numbering import OLD_FAT_ID, calls_by_id, old_ids

FIXTURES = Path(__file__).resolve().parents[3] / "fixtures" / "code"
MARKER = b"private-lab"  # in every path that the fixtures leak

UUID = b"7d41c9e0b35f8a26"
LUID = bytes.fromhex("9a8b7c6d5e4f3021")
PCI = (2, 197, 5)
FAT_ID = {3: 2, 4: 2, 5: 546, 6: 547, 7: 549, 8: 549, 9: 550, 10: 550, 11: 551, 12: 552,
          13: 552, 14: 555, 15: 560, 16: 560}
NO_HASH = bytes(16)


def fixture(name):
    return (FIXTURES / name).read_bytes()


def gpu_fixtures():
    return sorted(path for path in FIXTURES.iterdir() if path.suffix != ".so")


def content_hash(data):
    basis, prime, mask = 0xCBF29CE484222325, 0x100000001B3, 2**64 - 1
    low, high = basis, prime
    for byte in data:
        low, high = (low ^ byte) * prime & mask, (high ^ byte) * basis & mask
    return struct.pack("<QQ", low, high)


def hash_name(digest):
    return "{:016x}{:016x}".format(*struct.unpack("<QQ", digest))


def blob_path(digest):
    return f"blobs/{hash_name(digest)[:2]}/{hash_name(digest)}.blob"


def object_path(digest):
    return f"code_objects/{hash_name(digest)}.hsaco"


def u32(*values):
    return struct.pack(f"<{len(values)}I", *values)


def u64(value):
    return struct.pack("<Q", value)


class Process:
    """One process folder. Each method records a call; finish() writes the rest."""

    def __init__(self, folder, pid=700, version=12, hasher=content_hash, table=None):
        """`table` is one of OLD_TABLES. Version 4 has that of ROCm 10.0 by default."""
        table = table or {3: 321, 4: 325}.get(version)
        self.folder, self.pid, self.version, self.hasher = Path(folder), pid, version, hasher
        self.ids, self.thread = old_ids(table) if table else {}, pid
        self.fat_id = OLD_FAT_ID if table else FAT_ID.get(version, 570)
        self.records, self.stored = [], set()
        self.gpus, self.flags = ["gfx942"], 0
        for store in ("blobs", "code_objects"):
            (self.folder / store).mkdir(parents=True, exist_ok=True)

    def _store(self, path_of, data, digest):
        digest = digest or self.hasher(data)
        path = self.folder / path_of(digest)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        self.stored.add(path)
        return digest

    def blob(self, data, digest=None):
        return self._store(blob_path, data, digest)

    def code_object(self, data, digest=None):
        return self._store(object_path, data, digest)

    def size_of(self, digest):
        path = self.folder / blob_path(digest)
        return path.stat().st_size if path.exists() else 0

    def record(self, call, size, fields=None):
        body = bytearray(size)
        number = len(self.records)
        struct.pack_into("<HQQQI", body, 0, self.ids.get(call, call), number, 5000 + 70 * number,
                         self.thread, size)
        for offset, value in (fields or {}).items():
            assert offset + len(value) <= size
            body[offset:offset + len(value)] = value
        self.records.append(bytes(body))

    def fat_binary(self, data, digest=None):
        digest = self.blob(data, digest)
        self.record(self.fat_id, 64, {40: digest, 56: u64(len(data))})
        return digest

    def module(self, data, digest=None):
        digest = self.code_object(data, digest)
        self.record(310, 72, {52: digest})
        return digest

    def launch(self, digest=NO_HASH, name=b"a_kernel", arguments=(bytes(8),), snapshots=(), block=(64, 1, 1), stream=0):
        body = struct.pack("<QH", stream, len(name)) + name + digest + u32(8, 1, 1, *block, 0)
        body += struct.pack("<HH", len(arguments), len(snapshots))
        body += b"".join(struct.pack("<BH", 0, len(value)) + value for value in arguments)
        body += b"".join(bytes(16) + u64(self.size_of(data)) + data + b"\0" for data in snapshots)
        body += bytes(8 if self.version >= 6 else 0)
        self.record(308, 32 + len(body), {32: body})

    def graph_node(self, digest, name=b"a_kernel", call=124):
        fixed = {124: 274, 165: 117, 147: 125}[call]
        tail = struct.pack("<H", len(name)) + name + digest + bytes(2)
        self.record(call, fixed + len(tail), {fixed: tail})

    def link_data(self, data, label=b"/srv/private-lab/input.bc"):
        digest = self.blob(data)
        self.record(468, 759, {56: u64(len(data)), 92: label, 348: b"\1", 743: digest})
        return digest

    def upload(self, data, digest=None):
        digest = self.blob(data, digest)
        self.record(259, 80, {52: u64(len(data)), 60: u32(1), 64: digest})
        return digest

    def download(self, data):
        digest = self.blob(data)
        self.record(259, 80, {52: u64(len(data)), 60: u32(2), 64: digest})
        return digest

    def copy(self, data, kind, stream=0):
        """hipMemcpyWithStream: an upload if `kind` is 1, and a download if it is 2."""
        self.record(287, 88, {52: u64(len(data)), 60: u32(kind), 64: u64(stream), 72: self.blob(data)})

    def set_device(self, device):
        self.record(327, 40, {36: u32(device)})

    def record_event(self, event, stream=0):
        self.record(76, 44, {36: u64(event)})
        self.record(81, 52, {36: u64(event), 44: u64(stream)})

    def elapsed_time(self, start, stop):
        self.record(79, 60, {44: u64(start), 52: u64(stop)})

    def allocate(self, address, size, call=215, result=0):
        length = {215: 52, 221: 52, 228: 52, 219: 60, 220: 68, 226: 76}.get(call, 56)
        self.record(call, length, {32: u32(result), 36: u64(address), 44: u64(size)})

    def variable(self, name, address=0x5555_0000_1000, on_device=range(0)):
        if self.version < 6:
            return self.record(self.fat_id + 5, 84, {40: u64(address)})
        return self.record(self.fat_id + 5, 349, {40: u64(address), 68: u64(len(on_device)), 84: name[:255], 340: b"\1",
                                                  341: u64(on_device.start)})

    def use_variable(self, name, address=0x5555_0000_1000):
        """Registers it, and calls hipGetSymbolAddress."""
        self.variable(name, address)
        self.record(111, 52, {44: u64(address)})

    def begin_capture(self, stream, result=0):
        self.record(333, 48, {32: u32(result), 36: u64(stream)})

    def end_capture(self, stream):
        self.record(338, 52, {36: u64(stream)})

    def choose_device(self):
        domain, bus, device = PCI
        self.record(11, 1525, {52: b"Radeon", 308: UUID, 324: LUID, 332: u32(1),
                               636: u32(bus, device, domain), 712: u32(device), 1524: b"\1"})
        self.record(12, 845, {52: b"Radeon", 416: u32(*PCI), 844: b"\1"})

    def use(self, path):
        """Uses a code file as a program would, going by its suffix."""
        data = Path(path).read_bytes()
        if Path(path).suffix == ".hipfb" or (self.version < 6 and Path(path).suffix != ".hsaco"):
            return self.fat_binary(data)
        if Path(path).suffix != ".hsaco":
            return self.link_data(data)
        digest = self.module(data)
        self.launch(digest, f"{Path(path).stem}_kernel".encode())
        if self.version >= 6:
            self.graph_node(digest)
        return digest

    def counts(self):
        return {"pid": self.pid, "parent_pid": 1, "complete": True,
                "event_count": len(self.records), "blob_count": len(self.stored)}

    def finish(self, ending=None):
        """`ending` stands in for the trailer."""
        count = len(self.records)
        if ending is None:
            ending = struct.pack("<HQ16xI2xQ4s", 0xFFFF, count, 44, count, b"HEOF")
        header = b"EHRR" + struct.pack("<HH", self.version, self.flags)
        (self.folder / "events.bin").write_bytes(header + b"".join(self.records) + ending)
        devices = [{"ordinal": ordinal, "properties": {
            "name": "Radeon", "gcn_arch_name": gpu, "pci": ":".join(map(str, PCI)),
            "uuid": UUID.hex(), "luid": LUID.hex(), "luid_device_node_mask": 1}}
            for ordinal, gpu in enumerate(self.gpus)]
        manifest = self.counts() | {"metadata": {"devices": devices}}
        (self.folder / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
        return self.folder


def write_index(root, processes):
    rows = ",\n".join(f"    {json.dumps(process.counts())}" for process in processes)
    (root / "manifest.json").write_text(
        f'{{\n  "version": 1,\n  "capture_mode": "in-tree",\n  "owner_pid": {processes[0].pid},\n'
        f'  "processes": [\n{rows}\n  ]\n}}\n')


def make_capture(root, code=None, version=12, processes=1, buffers=2, buffer_size=3000,
                 first_pid=700, hasher=content_hash):
    """A whole capture. `code` holds fixture names or paths; by default, every GPU fixture."""
    root, made = Path(root), []
    for pid in range(first_pid, first_pid + processes):
        process = Process(root / f"pid-{pid}", pid, version, hasher)
        if version >= 6:
            process.choose_device()
        for name in gpu_fixtures() if code is None else code:
            process.use(FIXTURES / name)
        noise = random.Random(pid)
        for _ in range(buffers):
            process.upload(noise.randbytes(buffer_size))
        process.finish()
        made.append(process)
    write_index(root, made)
    return root


def files_of(folder):
    """Every regular file's content, by relative path."""
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in sorted(Path(folder).rglob("*")) if path.is_file() and not path.is_symlink()}


def records_of(folder):
    data, at, records = (Path(folder) / "events.bin").read_bytes(), 8, []
    while at + 32 <= len(data):
        (size,) = struct.unpack_from("<I", data, at + 26)
        if size < 32 or at + size > len(data):
            break
        records.append(data[at:at + size])
        at += size
    return records


def references_of(folder):
    """(path, stated size or None) for each file named by a record that Process can write."""
    (version,) = struct.unpack_from("<H", (Path(folder) / "events.bin").read_bytes(), 4)
    meaning = calls_by_id(version, records_of(folder))
    found = []
    for record in records_of(folder):
        (call,) = struct.unpack_from("<H", record)
        call, size = meaning.get(call) if meaning else call, None
        if len(record) == 64 or call == 468:
            (size,) = struct.unpack_from("<Q", record, 56)
            path_of, at = blob_path if size else object_path, 743 if call == 468 else 40
        elif call in (308, 124, 165, 147):
            start = {308: 40, 124: 274, 165: 117, 147: 125}[call]
            path_of, at = object_path, start + 2 + struct.unpack_from("<H", record, start)[0]
        elif call in (309, 310, 311, 259):
            path_of, at = blob_path if call == 259 else object_path, {311: 72, 259: 64}.get(call, 52)
        else:
            continue
        if record[at:at + 16] != NO_HASH:
            found.append((Path(folder) / path_of(record[at:at + 16]), size or None))
    return found


def assert_replayable(root):
    """Every reference names a file of the stated size, and every manifest is JSON."""
    logs = [log for log in Path(root).rglob("events.bin") if ".hrrscrub" not in str(log)]
    assert logs
    for log in logs:
        for path, size in references_of(log.parent):
            assert path.is_file(), path
            assert size in (None, path.stat().st_size), path
    for manifest in Path(root).rglob("manifest.json"):
        json.loads(manifest.read_text())
