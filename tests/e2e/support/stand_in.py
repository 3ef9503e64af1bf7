#!/usr/bin/env python3
"""A STAND-IN for hrr-playback --sync-after-launch --trace-kernels. It uses no GPU, and runs no GPU code.

It models device memory and the few toy kernels below, for the captures that planted.py writes. A launch's block size
says which kernel it is, so names may change. It prints faults as the replayer and AMD's runtime do.

usage: stand_in.py [OPTION]... FOLDER
  --moves         allocations lie elsewhere in each run
  --nameless      the runtime does not name the kernel of a memory fault
  --no-watchdog   a hang goes on for ever
  --chance=P      a memory fault shows in only that share of the runs
  --log=FILE      gets a line for each run; their number seeds the run's chances
"""

import os
import struct
import sys
import time

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path[0] = os.path.dirname(sys.path[0])

from support.numbering import calls_by_id

# The kernels, and their arguments. Memory holds 8-byte numbers.
MIX = 64      # from, to, salt:      *to = mixed(*from, salt)
PICK = 65     # table, to, at:       *to = table[at]
GATHER = 66   # index, data, size:   reads data + *index * size, or null if size is 0
SPIN = 67     # flag, limit:         hangs if *flag > limit
ASSERT = 68   # number, limit:       traps if *number > limit
FOLLOW = 69   # link:                reads null if *link is 0
DOUBLE = 70   # from, to:            *to = 2 * *from, but wrong by one for large numbers

PAGE = 1 << 16


def mixed(number, salt):
    return (31 * number + salt) % (1 << 20)


class Fault(Exception):
    """Its arguments are the exit status and the lines to print."""


def say(line):
    sys.stderr.write(line + "\n")


class Memory:
    """Allocations have their recorded addresses from version 5 on, and before that lie one after another."""

    def __init__(self, places, shift):
        self.places, self.shift, self.next = places, shift, 0x7A00_0000_0000
        self.live, self.pages = {}, {}

    def allocate(self, address, size):
        self.live[address] = ((address if self.places else self.next) + self.shift, size)
        self.next += size + (1 << 32)

    def translate(self, address):
        return next((at + address - base for base, (at, size) in self.live.items() if base <= address < base + size), 0)

    def holds(self, address):
        return any(at <= address < at + size for at, size in self.live.values())

    def write(self, address, size, source):
        """`source` is bytes, or the path of a file that is read only if it must be."""
        for page in range(address // PAGE, (address + size - 1) // PAGE + 1):
            self.pages.setdefault(page, []).append((address, size, source))

    def read(self, address):
        for start, size, source in reversed(self.pages.get(address // PAGE, ())):
            if start <= address < start + size:
                if isinstance(source, bytes):
                    return int.from_bytes(source[address - start:address - start + 8], "little")
                with open(source, "rb") as file:
                    return int.from_bytes(os.pread(file.fileno(), 8, address - start), "little")
        return 0


class Replay:
    def __init__(self, folder, options, noise):
        self.folder, self.options = folder, options
        with open(f"{folder}/events.bin", "rb") as file:
            self.log = file.read()
        self.version = self.log[4]
        self.memory = Memory(self.version >= 5, (1 + noise % 999) << 21 if "moves" in options else 0)
        self.may_fault = noise % 1000 < 1000 * float(options.get("chance", 1))
        self.capturing, self.graphs, self.queued, self.launches, self.status = {}, {}, [], 0, 0
        self.kernel = ""

    def records(self):
        found, at = [], 8
        while at + 32 <= len(self.log) and self.log[at:at + 2] != b"\xff\xff":
            size = int.from_bytes(self.log[at + 26:at + 30], "little")
            found.append(self.log[at:at + size])
            at += size
        return found

    def stored(self, digest, pattern):
        name = "{:016x}{:016x}".format(*struct.unpack("<QQ", digest))
        return f"{self.folder}/{pattern.format(name[:2], name)}"

    def touch(self, address):
        if self.memory.holds(address) or not self.may_fault:
            return address
        page = hex(address & ~0xFFF) if address > 0xFFF else "(nil)"
        lines = [f"Memory access fault by GPU node-2 (Agent handle: 0x55aa10) on address {page}. Reason: Unknown."]
        if "nameless" not in self.options:
            lines += [f":0:rocdevice.cpp:2992: Memory Fault Error [host: box, GPU index: 0, faulting addr: {hex(address & ~0xFFF)}, kernel: {self.kernel}]"]
        raise Fault(134, *lines)

    def load(self, address):
        return self.memory.read(self.touch(address))

    def store(self, address, number):
        self.memory.write(self.touch(address), 8, struct.pack("<Q", number % 2**64))

    def compute(self, kind, first, second=0, third=0):
        if kind == MIX:
            self.store(second, mixed(self.load(first), third))
        elif kind == PICK:
            self.store(second, self.load(first + 8 * third))
        elif kind == GATHER:
            self.load(second + self.load(first) * third if third else 0)
        elif kind == SPIN and self.load(first) > second:
            if "no-watchdog" in self.options:
                time.sleep(3600)
            raise Fault(124, f'[HRR][WATCHDOG] GPU sync did not complete within 5000 ms at: kernel #{self.launches} "{self.kernel}"')
        elif kind == ASSERT and self.load(first) > second:
            raise Fault(134, "Callback: Queue 0x7f0010 aborting with error : HSA_STATUS_ERROR_EXCEPTION: An exception. code: 0x1016")
        elif kind == FOLLOW and not self.load(first):
            self.load(0)
        elif kind == DOUBLE:
            self.store(second, 2 * self.load(first) + (self.load(first) > 1 << 30))

    def wait(self):
        for self.kernel, kind, arguments in self.queued:
            self.compute(kind, *arguments)
        self.queued = []

    def fatal(self, call, error):
        raise Fault(1, f"[HRR] Fatal: T4100 Event {self.place} ({call}) returned {error} (invalid argument) — aborting replay")

    def arguments(self, record, at, count):
        for _ in range(count):
            kind, size = struct.unpack_from("<BH", record, at)
            number = int.from_bytes(record[at + 3:at + 3 + size], "little")
            at += 3 + size
            if kind == 1 and number and not self.memory.translate(number):
                say(f"[HRR] kernel argument {number:#x} is in no known allocation")
            yield self.memory.translate(number) if kind == 1 else number

    def launch(self, record):
        stream, length = struct.unpack_from("<QH", record, 32)
        name, at = record[42:42 + length], 42 + length
        if not os.path.exists(self.stored(record[at:at + 16], "code_objects/{1}.hsaco")):
            say(f"[HRR] Kernel '{name.decode()}' not found")
            self.fatal("hipModuleLaunchKernel", 500)
        kind, count = struct.unpack_from("<I12xH", record, at + 28)
        work = (name.decode(), kind, list(self.arguments(record, at + 48, count)))
        self.launches += 1
        say(f'[HRR launch] seq={self.sequence} kernel={self.launches} launch=MOD grid=[8,1,1] block=[{kind},1,1] shared=0 '
            f'args={count} snapshots=0 name="{work[0]}"')
        self.capturing.get(stream, self.queued).append(work)
        if not self.capturing:
            self.wait()

    def copy(self, record):
        to, source, size, direction = struct.unpack_from("<QQQI", record, 36)
        blob = self.stored(record[72:88], "blobs/{}/{}.blob")
        if not any(record[72:88]):
            return
        self.wait()
        if not (address := self.memory.translate(to if direction == 1 else source)) or not os.path.exists(blob):
            self.fatal("hipMemcpyWithStream", 1)
        if direction == 1:
            self.memory.write(address, size, blob)
            return
        with open(blob, "rb") as file:
            expected = file.read()
        got = b"".join(struct.pack("<Q", self.memory.read(address + at)) for at in range(0, size, 8))
        if wrong := [at for at in range(size) if got[at] != expected[at]]:
            self.status = 1
            say(f"[HRR] kernarg D2H FAIL seq={self.sequence} (exact): {size} bytes, {len(wrong)}/{size} bytes differ, "
                f"first@{wrong[0]} (got {got[wrong[0]]:#04x} exp {expected[wrong[0]]:#04x})")

    def call(self, kind, record):
        first, second = struct.unpack_from("<QQ", record + bytes(16), 36)
        if kind == 308:
            self.launch(record)
        elif kind == 287:
            self.copy(record)
        elif kind == 215:
            self.memory.allocate(first, second)
        elif kind == 90:
            self.wait()
            self.memory.live.pop(first, None)
        elif kind == 293 and not self.memory.translate(first):
            self.fatal("hipMemsetAsync", 1)
        elif kind == 346:
            self.wait()
        elif kind == 333:
            self.capturing[first] = []
        elif kind == 338:
            self.graphs[second] = self.capturing.pop(first)
        elif kind == 160:
            self.graphs[first] = self.graphs[second]
        elif kind == 166:
            self.queued += self.graphs.get(first, [])

    def run(self):
        records = self.records()
        old_calls = calls_by_id(self.version, records)
        for self.place, record in enumerate(records):
            kind, self.sequence = struct.unpack_from("<HQ", record)
            kind = old_calls.get(kind) if old_calls else kind
            if kind not in (102, 327):
                self.call(kind, record)
        self.wait()
        return self.status


def main(*words):
    options = dict((word[2:] + "=").split("=")[:2] for word in words[:-1])
    noise = int.from_bytes(os.urandom(4), "little")
    if "log" in options:
        import random
        with open(options["log"], "a+") as log:
            log.write(f"{words[-1]}\n")
            log.seek(0)
            noise = random.Random(len(log.readlines())).getrandbits(32)
    say("This is a stand-in for the replayer. It uses no GPU.")
    try:
        return Replay(words[-1], options, noise).run()
    except Fault as fault:
        say("\n".join(fault.args[1:]))
        return fault.args[0]


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
