"""How HRR's replayer translates addresses and handles, for the calls that jobs.py writes. It shares nothing with src/.

A record is known by its time stamp, which a scrub keeps while it changes the number."""

import struct
from typing import NamedTuple

from support import replay


class Work(NamedTuple):
    """Something that the GPU does. An allocation, a stream or a graph is the time of the record that made it."""
    time: int
    device: int
    stream: int
    pointers: tuple  # (place, allocation, offset)


class Machine:
    """`done` has (the time of the graph's launch or None, Work). `unknown` has the pointers and handles that replay
    would silently turn into null."""

    def __init__(self, folder):
        self.run = replay.replay(folder)
        self.memory, self.handles, self.device = {}, {}, 0
        self.capturing, self.marked, self.graphs = {}, {}, {}
        self.done, self.unknown, self.times = [], [], []
        for call in self.run.calls:
            self.call, self.time = call, call.number(10)
            self.times.append(self.time)
            getattr(self, f"call_{call.kind}", lambda: None)()

    def allocation(self, address):
        bases = [base for base, (size, _) in self.memory.items() if base <= address < base + size]
        return (self.memory[max(bases)][1], address - max(bases)) if bases else None

    def pointer(self, place, address, must_be_known=True):
        found = self.allocation(address) if must_be_known or address % 2**32 >= 0x10000 else None
        if address and must_be_known and not found:
            self.unknown.append((self.time, hex(address)))
        return [(place, *found)] if found else []

    def handle(self, sort, at):
        if (handle := self.call.number(at)) and (sort, handle) not in self.handles:
            self.unknown.append((self.time, sort))
        return self.handles.get((sort, handle), 0)

    def create(self, sort, at):
        self.handles[sort, self.call.number(at)] = self.time

    def arguments(self, at, count):
        found, half = [], None
        for number in range(count):
            kind, size = struct.unpack_from("<BH", self.call.parameters, at)
            data, at = bytes(self.call.parameters[at + 3:at + 3 + size]), at + 3 + size
            if kind == 1:
                found += self.pointer(number, int.from_bytes(data, "little"))
            elif kind == 3:
                at += 2 + 2 * self.call.number(at, "<H")
                for start in range(size - 7):
                    found += self.pointer((number, start), int.from_bytes(data[start:start + 8], "little"), False)
            joined = self.pointer(number, int.from_bytes(half + data, "little"), False) if half and (kind, size) == (0, 4) else []
            found, half = found + joined, data if (kind, size) == (0, 4) and not joined else None
        return found

    def work(self, stream_at, pointers):
        work = Work(self.time, self.device, stream := self.handle("stream", stream_at), tuple(pointers))
        if stream in self.capturing:
            self.capturing[stream].append(work)
        else:
            self.done.append((None, work))

    def call_215(self):
        self.memory[self.call.number(36)] = (self.call.number(44), self.time)

    def call_219(self):
        self.handle("stream", 52)
        self.call_215()

    def call_90(self):
        self.pointer(0, self.call.number(36))
        self.memory.pop(self.call.number(36), None)

    def call_327(self):
        self.device = self.call.number(36, "<I")

    def call_334(self):
        self.create("stream", 36)

    def call_76(self):
        self.create("event", 36)

    def call_337(self):
        self.handle("stream", 36)
        self.handles.pop(("stream", self.call.number(36)), None)

    def call_78(self):
        self.handle("event", 36)
        self.handles.pop(("event", self.call.number(36)), None)

    def call_81(self):
        self.marked[self.handle("event", 36)] = (self.time, self.capturing.get(self.handle("stream", 44)))

    def call_82(self):
        self.handle("event", 36)

    def call_79(self):
        if self.handle("event", 44) not in self.marked:
            self.unknown.append((self.time, "the event was never recorded"))

    def call_346(self):
        self.handle("stream", 36)

    def call_348(self):
        time, capture = self.marked.get(self.handle("event", 44), (None, None))
        if any(capture is other for other in self.capturing.values()):
            self.capturing.setdefault(self.handle("stream", 36), capture)
        self.work(36, [("event", time, 0)])

    def call_308(self):
        at = 90 + self.call.number(40, "<H")
        self.work(32, self.arguments(at, self.call.number(at - 4, "<H")))

    def call_287(self):
        is_upload = self.call.number(60, "<I") == 1
        data = self.call.inputs[0].read() if is_upload else b""
        stored = [found for at in range(0, len(data) - 7, 8) for found in self.pointer(("stored", at), *struct.unpack_from("<Q", data, at), False)]
        self.work(64, self.pointer(0, self.call.number(36 if is_upload else 44)) + stored)

    def call_293(self):
        self.work(56, self.pointer(0, self.call.number(36)))

    def call_333(self):
        self.capturing[self.handle("stream", 36)] = []

    def call_338(self):
        self.graphs[self.time] = dict(enumerate(capture := self.capturing[self.handle("stream", 36)]))
        self.capturing = {stream: other for stream, other in self.capturing.items() if other is not capture}
        self.create("graph", 44)

    def call_134(self):
        self.graphs[self.time] = {}
        self.create("graph", 36)

    def kernel_node(self, fixed):
        at = fixed + 20 + self.call.number(fixed, "<H")
        return Work(self.time, self.device, 0, tuple(self.arguments(at, self.call.number(at - 2, "<H"))))

    def call_124(self):
        self.graphs[self.handle("graph", 44)][self.time] = self.kernel_node(274)
        self.create("node", 36)

    def call_147(self):
        nodes, node = self.graphs[self.handle("executable", 36)], self.handle("node", 44)
        if node in nodes:
            nodes[node] = self.kernel_node(125)

    def call_160(self):
        self.graphs[self.time] = dict(self.graphs[self.handle("graph", 44)])
        self.create("executable", 36)

    def call_166(self):
        self.handle("stream", 44)
        self.done += [(self.time, work) for work in self.graphs.get(self.handle("executable", 36), {}).values()]
