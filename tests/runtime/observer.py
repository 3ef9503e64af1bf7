"""Usage: observer.py OUTPUT <PROGRAM

Gives a program to AMD's HIP runtime, and writes down what the runtime makes of it. Both are pickled.
machine.py starts this with the stand-in driver loaded."""

import array
import ctypes
import os
import pickle
import struct
import sys
from collections.abc import Callable
from ctypes import CFUNCTYPE, byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from messages import LOAD_ADDRESS, RUNTIME_ADDRESS, Dispatch, Image, Launch, Observation, Program, Variable
from support.formats import sections_of
from support.loader import unpacked

LOADER_EXTENSION = 0x201
STORED_AT, STORED_SIZE, LOADED_AT, LOADED_SIZE = 5, 6, 9, 10  # attributes of a loaded code object
ARGUMENTS_MOST, ARGUMENT_SIZE_MOST = 512, 4096
PACKET_SIZE = 64
HOST_ADDRESSES = range(1 << 46, 1 << 47)


class Loader(ctypes.Structure):
    """The functions of ROCr's loader extension."""
    Visitor = CFUNCTYPE(c_int, c_uint64, c_uint64, c_void_p)
    _fields_ = [("host_address", CFUNCTYPE(c_int, c_uint64, c_void_p)),
                ("segments", c_void_p),
                ("executable_at", CFUNCTYPE(c_int, c_uint64, c_void_p)),
                ("each_code_object", CFUNCTYPE(c_int, c_uint64, Visitor, c_void_p)),
                ("code_object_info", CFUNCTYPE(c_int, c_uint64, c_int, c_void_p))]


def call(function: Any, *arguments: object) -> None:
    if status := function(*arguments):
        raise RuntimeError(f"{getattr(function, '__name__', 'the loader')} gives error {status}")


def result_of(function: Any, *arguments: object) -> int:
    result = c_uint64()
    call(function, *arguments, byref(result))
    return result.value


def with_words(data: bytes, change: Callable[[int], int]) -> bytes:
    whole = len(data) - len(data) % 8
    return array.array("Q", map(change, array.array("Q", data[:whole]))).tobytes() + data[whole:]


def moved(loaded: bytes, elf: bytes, base: int) -> bytes:
    """The image as it would be at LOAD_ADDRESS, since the runtime's own choice differs from run to run."""
    result, table = bytearray(loaded), sections_of(elf).get(".rela.dyn")
    for (at,) in struct.iter_unpack("<Q16x", table.data if table else b""):
        result[at:at + 8] = with_words(loaded[at:at + 8],
                                       lambda word: word - base + LOAD_ADDRESS if base <= word <= base + len(loaded) else word)
    return bytes(result)


def loadable(data: bytes) -> bytes:
    """HIP 6.3 reads compressed bundles only up to version 2."""
    return unpacked(data)[0] if data.startswith(b"CCOB\3\0") else data


class Runtime:
    def __init__(self, modules: list[Path]) -> None:
        libraries = Path(os.environ["ROCM"], "lib")
        self.hip, self.loader = ctypes.CDLL(str(libraries / "libamdhip64.so")), Loader()
        call(self.hip.hipInit, 0)
        call(ctypes.CDLL(str(libraries / "libhsa-runtime64.so")).hsa_system_get_major_extension_table,
             LOADER_EXTENSION, 1, c_size_t(ctypes.sizeof(Loader)), byref(self.loader))
        self.watcher = CFUNCTYPE(None, c_void_p)(self.watch)
        ctypes.CDLL(os.environ["STAND_IN_DRIVER"]).stand_in_watch_dispatches(self.watcher)
        self.files = modules
        self.code: list[bytes] = []  # which the runtime may go on reading
        self.modules: dict[int, c_void_p] = {}
        self.images: dict[range, Image] = {}  # by their addresses
        self.last_packet = b""
        self.arguments = [ctypes.create_string_buffer(ARGUMENT_SIZE_MOST) for _ in range(ARGUMENTS_MOST)]
        self.argument_table = (c_void_p * ARGUMENTS_MOST)(*map(ctypes.addressof, self.arguments))

    def read_loaded(self, address: int, size: int) -> bytes:
        """The runtime copies code to the device with a kernel, so only its host copy has the bytes."""
        return ctypes.string_at(result_of(self.loader.host_address, address), size)

    def watch(self, packet: int) -> None:
        self.last_packet = ctypes.string_at(packet, PACKET_SIZE)

    def module(self, number: int) -> c_void_p:
        """Null if it does not load. Replay, too, goes on after such a fat binary."""
        if number not in self.modules:
            self.modules[number] = c_void_p()
            self.code.append(loadable(self.files[number].read_bytes()))
            self.hip.hipModuleLoadData(byref(self.modules[number]), self.code[-1])
        return self.modules[number]

    def place_of(self, address: int) -> tuple[int, int]:
        """The number of the image that holds the address, and the offset in it."""
        for number, addresses in enumerate(self.images):
            if address in addresses:
                return number, address - addresses.start
        found: list[int] = []

        def note(_executable: int, code_object: int, _context: None) -> int:
            found.append(code_object)
            return 0
        call(self.loader.each_code_object, result_of(self.loader.executable_at, address), Loader.Visitor(note), None)
        stored_at, stored_size, base, size = (result_of(self.loader.code_object_info, found[0], attribute)
                                              for attribute in (STORED_AT, STORED_SIZE, LOADED_AT, LOADED_SIZE))
        elf = ctypes.string_at(stored_at, stored_size)
        self.images[range(base, base + size)] = Image(elf, moved(self.read_loaded(base, size), elf, base))
        return len(self.images) - 1, address - base

    def launch(self, launch: Launch) -> Dispatch:
        function = c_void_p()
        order = [*([] if launch.module is None else [launch.module]), *range(len(self.files))]
        if all(self.hip.hipModuleGetFunction(byref(function), self.module(number), launch.kernel) for number in order):
            raise LookupError(f"no module has the kernel {launch.kernel!r}")
        # The runtime takes as many arguments as the kernel declares. Those that the record lacks get
        # a byte of their own, so that it shows where each one lands.
        for number, room in enumerate(self.arguments):
            ctypes.memset(room, 1 + number % 255, ARGUMENT_SIZE_MOST)
        for room, value in zip(self.arguments, launch.arguments):
            room.raw = value
        self.last_packet = b""
        call(self.hip.hipModuleLaunchKernel, function, *launch.geometry, None, self.argument_table, None)
        call(self.hip.hipDeviceSynchronize)
        head, descriptor, arguments_at = struct.unpack_from("<2x30sQQ", self.last_packet)
        (size,) = struct.unpack("<8xI", self.read_loaded(descriptor, 12))
        arguments = with_words(ctypes.string_at(arguments_at, size),
                               lambda word: RUNTIME_ADDRESS if word in HOST_ADDRESSES else word)
        return Dispatch(*self.place_of(descriptor), head, arguments)

    def variable(self, name: bytes) -> Variable:
        address, size = c_uint64(), c_size_t()
        if all(self.hip.hipModuleGetGlobal(byref(address), byref(size), self.module(number), name)
               for number in range(len(self.files))):
            raise LookupError(f"no module has the variable {name!r}")
        return Variable(*self.place_of(address.value), size.value)


def observe(program: Program) -> Observation:
    runtime = Runtime(program.modules)
    dispatches = [runtime.launch(launch) for launch in program.launches]
    variables = [runtime.variable(name) for name in program.variables]
    return Observation(list(runtime.images.values()), dispatches, variables)


if __name__ == "__main__":
    # The runtime's own shutdown waits for hardware, so every way out skips it.
    try:
        Path(sys.argv[1]).write_bytes(pickle.dumps(observe(pickle.load(sys.stdin.buffer))))
    except Exception as error:
        print(repr(error), file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
