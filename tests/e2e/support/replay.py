"""The rules of HRR's replayer, as an oracle that shares nothing with src/.

replay(folder) gives the calls, kernels and bytes that the GPU would get, and raises Fatal where the
replayer would stop. walk(folder) goes on instead, as --continue-on-error does."""

import functools
import re
import struct
import zlib
from pathlib import Path
from typing import NamedTuple

from support import loader
from support.numbering import OLD_FAT_ID, calls_by_id

NO_HASH = bytes(16)
LAUNCHES = {210, 211, 214, 306, 308, 388, 418, 419, 474, 475}
OLD_LAUNCHES = {210, 214, 308, 388}  # before version 6
GRAPH_NODES = {124: 274, 165: 117, 147: 125}
GRAPH_LAUNCHES = {166, 420}
MODULE_LOADS = {309: 52, 310: 52, 311: 72}
# Where the hash is. For these three, the copy's kind says what it is of.
COPIES = {259: 64, 268: 72, 287: 72}
UPLOADS, DOWNLOADS = {278: 60, 279: 68}, {272: 60, 273: 68}
# Where the upload's hash is; the download's follows it.
PITCHED = {260: 88, 261: 96, 266: 204, 395: 204, 267: 212, 403: 212, 73: 236, 74: 244, 72: 180, 280: 180, 281: 188}
SYMBOL_UPLOADS = {130: (237, 84), 173: (80, 60), 151: (88, 68)}  # the hash and the length
SYMBOL_USES = {111: 44, 112: 44, 129: 76, 130: 68, 150: 60, 151: 52, 172: 52, 173: 44}
HOST_REGISTER, LINK_DATA, LAST_STABLE = 198, 468, 542
ALLOCATIONS = {86, 193, 197, 198, 215, 219, 220, 221, 222, 226, 228}
LOWEST_ADDRESS = 64 << 10  # no system hands out its first pages
FIRST_PLACING_VERSION = 5  # earlier replayers allocate anywhere, so a stored pointer is of no use
RECORD_EVENT, ELAPSED_TIME, WAIT_FOR_EVENT, WAIT_FOR_STREAM, WAIT_FOR_DEVICE = 81, 79, 82, 346, 66
STREAM_AT = {268: 64, 287: 64, 273: 60, WAIT_FOR_STREAM: 36}  # the others have the null stream
BEGIN_CAPTURE, END_CAPTURE = {333, 421, 443}, {338, 422}
# Device properties, IPC handles and the labels of linker inputs, which mean nothing at replay.
UNREAD = {11: (52, 1524), 12: (52, 844), 205: (52, 116), 206: (44, 108), 207: (44, 108), 468: (92, 348)}
HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE = 1, 2, 3


class Fatal(AssertionError):
    pass


class Buffer(NamedTuple):
    size: int
    crc: int
    path: Path

    def read(self):
        return self.path.read_bytes()


class Lookup(NamedTuple):
    """A kernel or variable. With several definitions, replay may pick any."""
    name: bytes
    definitions: frozenset


class Call:
    """`parameters` is the record with zeros in place of all that the other attributes stand for.
    A buffer that is not there is None. `kind` is the id as numbered from version 5 on."""
    kind = kernel = variable = None
    waits_for = None  # a stream
    code = None  # the path of a kernel's own code object, or of a linker's input
    geometry, arguments = (), ()  # of a launch
    uses = None  # a variable
    inputs = expected = ()
    is_known = True

    def __init__(self, record):
        self.id, self.sequence = struct.unpack_from("<HQ", record)
        self.parameters = bytearray(record)

    def take(self, at, size=16):
        value = bytes(self.parameters[at:at + size])
        if len(value) < size:
            raise struct.error
        self.parameters[at:at + size] = bytes(size)
        return value

    def number(self, at, form="<Q"):
        return struct.unpack_from(form, self.parameters, at)[0]


def records_in(log):
    """Those before the trailer or a torn tail, and the count that a trailer states."""
    records, at = [], 8
    while at + 32 <= len(log):
        (size,) = struct.unpack_from("<I", log, at + 26)
        record = log[at:at + size]
        if not 32 <= size <= 64 << 20 or len(record) < size:
            break
        if record[:2] == b"\xff\xff" and size == 44 and record.endswith(b"HEOF"):
            return records, struct.unpack_from("<Q", record, 32)[0]
        records.append(record)
        at += size
    return records, None


class Run:
    """`calls` are in sequence order, `fatal` holds (sequence number or None, cause), and `memory`
    the ranges of addresses that replay allocates just as they were recorded."""

    def __init__(self, folder):
        self.folder, self.calls, self.fatal, self.memory = Path(folder), [], [], []
        self.has_trailer, self.is_complete, self.header, self.version = False, False, b"", 0
        self._gpus = self._read_gpus()
        self._objects, self._fat_binaries, self._fat_modules = {}, {}, {}
        self._variables, self._capturing = {}, []
        self._pending = {}  # the stream of each event that nothing has waited for
        self._buffer = functools.cache(self._buffer)
        self._everywhere = functools.cache(self._everywhere)

    @property
    def launches(self):
        return [call for call in self.calls if call.kernel]

    @property
    def code_files(self):
        """Where a name is looked for."""
        return [*(self.folder / "code_objects" / name for name in self._objects), *self._fat_binaries]

    def _read_gpus(self):
        manifest = self.folder / "manifest.json"
        text = manifest.read_bytes().replace(b"\0", b"") if manifest.is_file() else b""
        return tuple(sorted({name.decode() for name in re.findall(rb'"gcn_arch_name": *"([ -!#-~]+)"', text)}))

    def _path(self, digest, is_blob):
        """None for a file that is missing or empty."""
        name = "{:016x}{:016x}".format(*struct.unpack("<QQ", digest))
        path = self.folder / (f"blobs/{name[:2]}/{name}.blob" if is_blob else f"code_objects/{name}.hsaco")
        return path if digest != NO_HASH and path.is_file() and path.stat().st_size else None

    def _load(self, path):
        try:
            return loader.load(path.read_bytes(), self._gpus)
        except loader.Unloadable:
            return None

    def _buffer(self, digest):
        if not (path := self._path(digest, True)):
            return None
        crc = 0
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                crc = zlib.crc32(chunk, crc)
        return Buffer(path.stat().st_size, crc, path)

    def _everywhere(self, table, name, registered):
        """The definitions in all code objects and in the first so many fat binaries."""
        paths = list(self._fat_binaries)[:registered]
        self._fat_modules |= {path: self._load(path) for path in paths if path not in self._fat_modules}
        modules = [*self._objects.values(), *(self._fat_modules[path] for path in paths)]
        return frozenset(found for module in modules if module for found in getattr(module, table).get(name, ()))

    def _fail(self, call, cause):
        self.fatal.append((call and call.sequence, cause))

    def _kernel(self, call, at, is_fatal):
        """Returns the offset behind the code's hash."""
        name = call.take(at + 2, call.number(at, "<H"))
        call.code = self._path(call.take(at + 2 + len(name)), False)
        own = call.code and self._objects[call.code.name]
        found = own and own.kernels.get(name) or self._everywhere("kernels", name, len(self._fat_binaries))
        call.kernel = Lookup(name, frozenset(found))
        if not found and is_fatal:
            self._fail(call, "no module has the kernel")
        return at + 2 + len(name) + 16

    def _snapshots(self, call, at, count):
        for entry in range(at, at + 41 * count, 41):
            digest = call.take(entry + 24)
            call.inputs += (self._buffer(digest),)
            if digest == NO_HASH and not self._capturing:
                self._fail(call, "a snapshot has no hash")

    def _launch(self, call):
        at = self._kernel(call, 40, is_fatal=True) + 32
        *call.geometry, arguments, snapshots = struct.unpack_from("<7IHH", call.parameters, at - 32)
        for _ in range(arguments):
            kind, size = struct.unpack_from("<BH", call.parameters, at)
            call.arguments += (bytes(call.parameters[at + 3:at + 3 + size]),)
            at += 3 + size
            at += 2 + 2 * call.number(at, "<H") if kind == 3 else 0
        self._snapshots(call, at, snapshots)

    def _upload(self, call, at, needs_hash, needs_file=False, least=0):
        digest = call.take(at)
        call.inputs += (buffer := self._buffer(digest),)
        if digest == NO_HASH and needs_hash:
            self._fail(call, "an input has no hash")
        elif digest != NO_HASH and needs_file and (not buffer or buffer.size < least):
            self._fail(call, "an input's file is missing or too short")
        if buffer and not self._capturing:  # an upload waits for the whole device
            self._pending.clear()

    def _wait(self, call):
        call.waits_for = call.number(STREAM_AT[call.kind]) if call.kind in STREAM_AT else 0
        self._pending = {event: stream for event, stream in self._pending.items() if stream != call.waits_for}
        if call.waits_for in self._capturing:
            self._fail(call, "a wait lies inside a stream capture")

    def _events(self, call, kind):
        if kind == RECORD_EVENT:
            self._pending[call.number(36)] = call.number(44)
        elif kind == WAIT_FOR_STREAM:
            self._wait(call)
        elif kind == WAIT_FOR_EVENT and (stream := self._pending.get(call.number(36))) is not None:
            self._pending = {event: other for event, other in self._pending.items() if other != stream}
        elif kind == WAIT_FOR_DEVICE:
            self._pending.clear()
        elif kind == ELAPSED_TIME and {call.number(44), call.number(52)} & self._pending.keys():
            self._fail(call, "an event is timed before it has finished")

    def _download(self, call, at):
        if (digest := call.take(at)) != NO_HASH:
            call.expected += (self._buffer(digest),)

    def _copy(self, call, kind):
        if kind in COPIES and call.number(60, "<i") == DEVICE_TO_HOST:
            self._download(call, COPIES[kind])
            if call.expected:  # without a hash, replay neither copies nor waits
                self._wait(call)
        elif kind in COPIES:
            self._upload(call, COPIES[kind], call.number(60, "<i") == HOST_TO_DEVICE, needs_file=True)
        elif kind in UPLOADS:
            self._upload(call, UPLOADS[kind], needs_hash=True, needs_file=True)
        elif kind in DOWNLOADS:
            self._download(call, DOWNLOADS[kind])
            self._wait(call)
        elif kind in PITCHED:
            self._upload(call, PITCHED[kind], kind in (260, 261) and call.number(84, "<i") == HOST_TO_DEVICE)
            self._download(call, PITCHED[kind] + 16)
        elif kind in SYMBOL_UPLOADS:
            at, length = SYMBOL_UPLOADS[kind]
            self._upload(call, at, call.number(length + 16, "<i") != DEVICE_TO_DEVICE, True, call.number(length))
        elif kind == HOST_REGISTER:
            self._upload(call, 56, needs_hash=True)

    def _code(self, call, kind):
        if kind in MODULE_LOADS and not self._path(call.take(MODULE_LOADS[kind]), False):
            self._fail(call, "a module's code is missing")
        elif kind == LINK_DATA and len(call.parameters) == 759:
            call.take(56, 8)
            call.code = self._path(call.take(743), True)
            if not call.code:
                self._fail(call, "a linker's input is missing")
        elif kind == 486 and len(call.parameters) == 72:
            call.take(52)

    def _registration(self, call):
        if len(call.parameters) == 64:
            is_blob = call.take(56, 8) != bytes(8)
            if path := self._path(call.take(40), is_blob):
                self._fat_binaries[path] = None
        elif len(call.parameters) == 349:
            name = call.take(84, 256).partition(b"\0")[0]
            call.variable = Lookup(name, self._everywhere("variables", name, len(self._fat_binaries)))
            self._variables[call.number(40)] = call.variable
        else:
            call.is_known = False

    def _state(self, call, kind):
        if kind in ALLOCATIONS and not call.number(32, "<i") and call.number(36) >= LOWEST_ADDRESS:
            if self.version >= FIRST_PLACING_VERSION:
                self.memory.append(range(call.number(36), call.number(36) + call.number(44)))
        elif kind in BEGIN_CAPTURE and not call.number(32, "<i"):
            self._capturing.append(call.number(36))
        elif kind in END_CAPTURE and call.number(36) in self._capturing:
            self._capturing.remove(call.number(36))
        elif kind in SYMBOL_USES:
            call.uses = self._variables.get(call.number(SYMBOL_USES[kind]))
            if call.uses and not call.uses.definitions:
                self._fail(call, "no module has the variable")
        elif kind in UNREAD:
            start, end = UNREAD[kind]
            call.take(start, min(end, len(call.parameters)) - start)

    def _run(self, call, kind):
        if kind in (LAUNCHES if self.version >= 6 else OLD_LAUNCHES):
            self._launch(call)
        elif kind in GRAPH_NODES:
            self._kernel(call, GRAPH_NODES[kind], is_fatal=call.number(GRAPH_NODES[kind], "<H") > 0)
        elif kind in GRAPH_LAUNCHES:
            count = (len(call.parameters) - 52) // 41
            self._snapshots(call, len(call.parameters) - 41 * count, count)
        elif kind > LAST_STABLE:
            self._registration(call)
        else:
            self._copy(call, kind)
            self._code(call, kind)
            self._state(call, kind)
            self._events(call, kind)

    def walk(self):
        log = (self.folder / "events.bin").read_bytes()
        self.header = log[:8]
        if len(log) < 8 or log[:4] != b"EHRR":
            self._fail(None, "the log has no header")
            return self
        (self.version,) = struct.unpack_from("<H", log, 4)
        records, stated = records_in(log)
        self.has_trailer, self.is_complete = stated is not None, stated == len(records)
        self.calls = sorted(map(Call, records), key=lambda call: call.sequence)
        if any(call.sequence != self.calls[0].sequence + i for i, call in enumerate(self.calls)):
            self._fail(None, "sequence numbers have a gap or a repeat")
        for path in sorted(self.folder.glob("code_objects/*.hsaco")):
            self._objects[path.name] = self._load(path)
        if not all(self._objects.values()):
            self._fail(None, "a code object does not load")
        old_calls = calls_by_id(self.version, records)
        for call in self.calls:
            call.kind = (old_calls | {OLD_FAT_ID: LAST_STABLE + 1}).get(call.id) if old_calls else call.id
            try:
                if call.kind is None:
                    call.is_known = False
                else:
                    self._run(call, call.kind)
            except struct.error:  # replay skips a record that is too short
                call.is_known = False
        if self._capturing:
            self._fail(None, "the log ends inside a stream capture")
        return self


def walk(folder):
    return Run(folder).walk()


def replay(folder):
    run = walk(folder)
    if run.fatal:
        raise Fatal(f"{folder}: {run.fatal[:5]}")
    return run
