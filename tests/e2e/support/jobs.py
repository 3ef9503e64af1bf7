"""Writes the calls of a program that uses memory, streams, events and graphs. Each method returns its event's number."""

import random
import struct

from support.capture import NO_HASH, Process, fixture, u32, u64

BASE = 0x7E12_3450_0000
VALUE, POINTER, HIDDEN, STRUCTURE = range(4)
KERNEL = b"buildid_kernel"


def value(data):
    return struct.pack("<BH", VALUE, len(data)) + data


def pointer(address):
    return struct.pack("<BHQ", POINTER, 8, address)


def hidden(data):
    return struct.pack("<BH", HIDDEN, len(data)) + data


def structure(data, *listed):
    return struct.pack("<BH", STRUCTURE, len(data)) + data + struct.pack(f"<H{len(listed)}H", len(listed), *listed)


def halves(address):
    return [value(u64(address)[:4]), value(u64(address)[4:])]


class Job(Process):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.code = self.code_object(fixture("buildid.hsaco"))

    def call(self, call, size, **fields):
        """Each field is named after its offset, as in at36. A number takes 8 bytes."""
        self.record(call, size, {int(name[2:]): data if isinstance(data, bytes) else u64(data) for name, data in fields.items()})
        return len(self.records) - 1

    def malloc(self, address, size=4096, stream=None):
        return self.call(215, 52, at36=address, at44=size) if stream is None else self.call(219, 60, at36=address, at44=size, at52=stream)

    def free(self, address):
        return self.call(90, 44, at36=address)

    def stream(self, handle):
        return self.call(334, 44, at36=handle)

    def event(self, handle):
        return self.call(76, 44, at36=handle)

    def mark(self, event, stream=0):
        return self.call(81, 52, at36=event, at44=stream)

    def wait_for(self, event, stream):
        return self.call(348, 56, at36=stream, at44=event)

    def device(self, number):
        return self.call(327, 40, at36=u32(number))

    def query(self):
        return self.call(102, 44)

    def run(self, *arguments, stream=0, name=KERNEL, code=None, snapshots=(), rest=None, block=64):
        """`snapshots` holds (address, data)."""
        body = struct.pack("<QH", stream, len(name)) + name + (code or self.code) + u32(8, 1, 1, block, 1, 1, 0)
        body += struct.pack("<HH", len(arguments), len(snapshots)) + b"".join(arguments)
        body += b"".join(u64(address) + u64(0) + u64(len(data)) + self.blob(data) + b"\0" for address, data in snapshots)
        body += bytes(8 if self.version >= 6 else 0) if rest is None else rest
        return self.call(308, 32 + len(body), at32=body)

    def send(self, address, data, stream=0, host=0x5555_0000_8000):
        return self.call(287, 88, at36=address, at44=host, at52=len(data), at60=u32(1), at64=stream, at72=self.blob(data))

    def fetch(self, address, data, stream=0):
        return self.call(287, 88, at44=address, at52=len(data), at60=u32(2), at64=stream, at72=self.blob(data) if data else NO_HASH)

    def memset(self, address, byte=0x5A, stream=0):
        return self.call(293, 64, at36=address, at44=u32(byte), at48=16, at56=stream)

    def begin(self, stream):
        return self.call(333, 48, at36=stream)

    def end(self, stream, graph):
        return self.call(338, 52, at36=stream, at44=graph)

    def instantiate(self, executable, graph):
        return self.call(160, 60, at36=executable, at44=graph)

    def run_graph(self, executable, stream=0):
        return self.call(166, 52, at36=executable, at44=stream)

    def node(self, node, graph, *arguments, call=124):
        """hipGraphAddKernelNode, or with call=147 an update of that node in the executable `graph`."""
        fixed, handles = {124: (274, (node, graph)), 147: (125, (graph, node))}[call]
        tail = struct.pack("<H", len(KERNEL)) + KERNEL + self.code + struct.pack("<H", len(arguments)) + b"".join(arguments)
        return self.call(call, fixed + len(tail), at36=handles[0], at44=handles[1], **{f"at{fixed}": tail})


class RandomJob:
    """Few addresses and handles, so that each recurs. Nothing is used while it is unknown."""

    def __init__(self, job, seed, steps=120):
        self.job, self.noise = job, random.Random(seed)
        self.memory, self.streams, self.events, self.executables = {}, [], [], {}
        self.allocate()
        makers = [self.allocate] * 3 + [self.work] * 8 + [self.free, self.free, self.stream, self.event, self.sync, self.sync,
                                                         self.capture, self.build, self.run_graph, self.run_graph, self.other]
        for _ in range(steps):
            self.noise.choice(makers)()

    def some_stream(self):
        return self.noise.choice([0, *self.streams])

    def address(self):
        base = self.noise.choice(list(self.memory))
        return base + self.noise.randrange(self.memory[base])

    def allocate(self):
        base, size = BASE + 0x1000 * self.noise.randrange(12), self.noise.choice([64, 0x1000, 0x2800])
        if all(base + size <= other or other + length <= base for other, length in self.memory.items()):
            self.memory[base] = size
            self.job.malloc(base, size, self.noise.choice([None, self.some_stream()]))

    def free(self):
        if len(self.memory) > 1:
            self.job.free(base := self.noise.choice(list(self.memory)))
            del self.memory[base]

    def toggle(self, live, handle, create, destroy):
        if handle in live:
            live.remove(handle)
            self.job.call(destroy, 44, at36=handle)
        else:
            live.append(handle)
            create(handle)

    def stream(self):
        self.toggle(self.streams, 0x5100 + self.noise.randrange(4), self.job.stream, 337)

    def event(self):
        self.toggle(self.events, 0xE100 + self.noise.randrange(3), self.job.event, 78)

    def arguments(self):
        pad = self.noise.randbytes(self.noise.randrange(6))
        forms = [lambda: [pointer(self.address())], lambda: [value(self.noise.randbytes(self.noise.choice([1, 4, 8, 24])))],
                 lambda: [structure(pad + u64(self.address()) + pad, len(pad))], lambda: [structure(pad + u64(self.address()))],
                 lambda: halves(self.address()), lambda: [hidden(self.noise.randbytes(8))], lambda: [pointer(0)]]
        return [argument for _ in range(self.noise.randrange(4)) for argument in self.noise.choice(forms)()]

    def work(self, stream=None):
        is_captured, stream = stream is not None, stream or self.some_stream()
        data = self.noise.choice([self.noise.randbytes(24), b"the same prompt", u64(self.address()) + self.noise.randbytes(9)])
        forms = [lambda: self.job.run(*self.arguments(), stream=stream)] * 3 + [
            lambda: self.job.send(self.address(), data, stream), lambda: self.job.memset(self.address(), stream=stream),
            lambda: self.job.fetch(self.address(), b"" if is_captured else data, stream)]
        self.noise.choice(forms)()

    def sync(self):
        if self.events:
            self.job.mark(event := self.noise.choice(self.events), stream := self.some_stream())
            self.job.wait_for(event, self.some_stream())
            self.noise.choice([lambda: self.job.call(82, 44, at36=event), lambda: self.job.call(346, 44, at36=stream),
                               lambda: self.job.call(66, 36)])()
            self.job.call(79, 60, at44=event, at52=event)

    def other(self):
        self.noise.choice([self.job.query, lambda: self.job.device(self.noise.randrange(3)), lambda: self.job.device(1)])()

    def instantiate(self, graph, nodes=()):
        self.executables[executable := 0xEC00 + self.noise.randrange(3)] = nodes
        self.job.instantiate(executable, graph)

    def capture(self):
        if len(self.streams) < 2 or not self.events:
            return
        (main, side), event, graph = self.noise.sample(self.streams, 2), self.noise.choice(self.events), 0x6100
        self.job.begin(main)
        self.work(main)
        if self.noise.random() < 0.6:
            self.job.mark(event, main), self.job.wait_for(event, side)
            self.work(side), self.job.query(), self.work(main)
            self.job.mark(event, side), self.job.wait_for(event, main)
        self.job.run(*self.arguments(), stream=self.noise.choice([main, 0]))
        self.job.end(main, graph)
        self.instantiate(graph)

    def build(self):
        if self.job.version >= 6:
            nodes = [0x4000 + self.noise.randrange(4) + 4 * number for number in range(2)]
            self.job.call(134, 48, at36=0x6100)
            for node in nodes:
                self.job.node(node, 0x6100, *self.arguments())
            self.instantiate(0x6100, nodes)

    def run_graph(self):
        if self.executables:
            executable, nodes = self.noise.choice(list(self.executables.items()))
            if nodes and self.noise.random() < 0.5:
                self.job.node(nodes[0], executable, *self.arguments(), call=147)
            self.job.run_graph(executable, self.some_stream())
