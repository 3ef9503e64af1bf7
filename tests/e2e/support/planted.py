"""Writes jobs with a fault in them, for stand_in.py to replay. All their tensors lie in one allocation."""

import hashlib
import random
import shlex
import sys
from pathlib import Path

from support import stand_in
from support.capture import fixture, u32, u64, write_index
from support.jobs import BASE, Job, pointer, value
from support.stand_in import ASSERT, DOUBLE, FOLLOW, GATHER, MIX, PICK, SPIN, mixed

FAULTS = ["bad-index", "use-after-free", "graph", "hang", "trap", "wrong-download", "fatal-call", "decoys"]
BAD_INDEX = 0x0123_4567_89AB
STREAM, GRAPH, EXECUTABLE, OTHER_BASE = 0x5100, 0x6100, 0xEC00, 0x7D00_1234_0000
ACTIVATIONS = 64
CODE = {MIX: "buildid", PICK: "debug", GATHER: "stripped", SPIN: "zdebug", ASSERT: "assert", FOLLOW: "cmdline", DOUBLE: "zdebug"}


def replayer(*options):
    return shlex.join([sys.executable, "-S", stand_in.__file__, *map(str, options)])


def quick_hash(data):
    return hashlib.md5(data).digest()


class Planted:
    """The fault's records lie about 10%, 50% and 90% of the way through. Around them, kernels mix weights and
    activations at random. They read the fault's tensors too, and write the one that it indexes.

    `needed` has the events that the fault needs, the last of them being where it shows. `tensor` gives addresses."""

    def __init__(self, folder, fault="bad-index", *, version=5, seed=0, records=400, launches=80, buffers=12, buffer_size=512, pid=700):
        self.job, self.noise = Job(folder, pid, version, quick_hash), random.Random(seed)
        self.fault, self.size, self.needed = fault, buffer_size, []
        self.code = {kind: self.job.code_object(fixture(f"{name}.hsaco")) for kind, name in CODE.items()}
        self.table, self.index, self.doubled, self.guard, *self.activations = (self.tensor(buffers + i) for i in range(4 + ACTIVATIONS))
        self.at = self.noise.randrange(1, buffer_size // 8)
        self.first_words, self.uploaded = {}, []
        self.job.fat_binary(fixture("plain.hipfb"))
        self.job.malloc(BASE, self.activations[-1] + buffer_size - BASE)
        self.job.stream(STREAM)
        self.upload()
        steps = [self.mix] * launches + [self.upload] * (buffers - 2) + [self.download] * (launches // 20)
        steps += self.noise.choices([self.job.query, lambda: self.job.device(0), self.wait], [12, 6, 1], k=max(0, records - len(steps) - 7))
        self.noise.shuffle(steps)
        for share, plant in zip((0.9, 0.5, 0.1), (self.late, self.midway, self.early)) if fault else ():
            steps.insert(int(len(steps) * self.noise.uniform(share - 0.05, share + 0.05)), plant)
        for step in steps:
            step()

    def finish(self, crashed=True):
        self.job.finish(b"" if crashed else None)
        return self

    def tensor(self, number):
        return BASE + number * self.size

    def launch(self, kind, *arguments):
        """Numbers of 32 bits are values, and larger ones pointers."""
        return self.job.run(*(pointer(number) if number >> 32 else value(u32(number)) for number in arguments), stream=STREAM,
                            name=f"{CODE[kind]}_kernel".encode(), code=self.code[kind], block=kind)

    def send(self, address, data):
        self.first_words[address] = int.from_bytes(data[:8], "little")
        self.uploaded.append(address)
        return self.job.send(address, data, STREAM)

    def upload(self):
        self.send(self.tensor(sum(address < self.table for address in self.uploaded)), self.noise.randbytes(self.size))

    def mix(self):
        source, to = self.noise.choice(self.noise.choice([self.uploaded, self.activations])), self.noise.choice(self.activations)
        if self.fault == "decoys" and source in self.uploaded:
            return self.launch(FOLLOW, source)
        salt = self.noise.randrange(1000)
        self.first_words[to] = mixed(self.first_words.get(source, 0), salt)
        return self.launch(MIX, source, to, salt)

    def download(self):
        address = self.noise.choice(self.activations)
        self.job.fetch(address, u64(self.first_words.get(address, 0)), STREAM)

    def wait(self):
        self.job.call(346, 44, at36=STREAM)

    def send_table(self, index):
        table = bytearray(self.noise.randbytes(self.size))
        table[8 * self.at:8 * self.at + 8] = u64(index)
        return self.send(self.table, bytes(table))

    def early(self):
        if self.fault == "use-after-free":
            self.needed += [self.job.malloc(OTHER_BASE)]
        elif self.fault == "graph":
            self.send_table(0)
            self.capture()
        elif self.fault != "fatal-call":
            self.needed += [self.send_table(BAD_INDEX)]

    def capture(self):
        """Its own mixes write where no download looks."""
        self.job.begin(STREAM)
        for kernel in range(40):
            self.launch(MIX, self.noise.choice(self.uploaded), self.guard, kernel)
            if kernel in (9, 29):
                self.needed += [self.pick() if kernel == 9 else self.gather()]
        self.job.end(STREAM, GRAPH)
        self.job.instantiate(EXECUTABLE, GRAPH)
        self.job.run_graph(EXECUTABLE, STREAM)

    def pick(self):
        return self.launch(PICK, self.table, self.index, self.at)

    def gather(self):
        return self.launch(GATHER, self.index, self.activations[0], 4)

    def midway(self):
        if self.fault == "use-after-free":
            self.needed += [self.job.free(OTHER_BASE)]
        elif self.fault == "graph":
            self.job.run_graph(EXECUTABLE, STREAM)
            self.needed += [self.send_table(BAD_INDEX)]
        elif self.fault != "fatal-call":
            self.needed += [self.pick()]

    def late(self):
        if self.fault == "wrong-download":
            self.needed += [self.launch(DOUBLE, self.index, self.doubled)]
        self.needed += [{
            "use-after-free": lambda: self.launch(MIX, OTHER_BASE + 64, self.activations[0], 7),
            "graph": lambda: self.job.run_graph(EXECUTABLE, STREAM),
            "hang": lambda: self.launch(SPIN, self.index, 1000),
            "trap": lambda: self.launch(ASSERT, self.index, 1000),
            "wrong-download": lambda: self.job.fetch(self.doubled, u64(2 * BAD_INDEX), STREAM),
            "fatal-call": lambda: self.job.memset(OTHER_BASE, stream=STREAM),
        }.get(self.fault, self.gather)()]


def plant(root, fault="bad-index", **options):
    """A capture of two ranks: pid-700 has finished, and pid-701 has the fault and has crashed. Returns the latter."""
    sound = Planted(Path(root) / "pid-700", None, version=options.get("version", 5), seed=99).finish(crashed=False)
    faulty = Planted(Path(root) / "pid-701", fault, pid=701, **options).finish()
    write_index(Path(root), [sound.job, faulty.job])
    return faulty
