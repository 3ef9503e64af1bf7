"""Compilers and readers that we did not write, and shorthands for scrubbing one code file."""

import ctypes
import functools
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import tool
from support.capture import FIXTURES, MARKER
from support.formats import ALLOC, EXECUTABLE, NOBITS, sections_of

SOURCES = FIXTURES.parent / "src"
BARE = ("--cuda-device-only", "--offload-arch=gfx90a", "--no-gpu-bundle-output")
BITCODE = (*BARE, "-c", "-emit-llvm")
SPIRV = ("--cuda-device-only", "--offload-arch=amdgcnspirv", "-use-spirv-backend",
         "--no-gpu-bundle-output")


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, check=False, **options)
    assert result.returncode == 0, (command, result.stderr[-3000:])
    return result.stdout


def llvm_releases(which):
    return [int(release) for release in output_of(tool.ROOT / "scripts/llvm-releases", which).split()]


ALL_LLVMS, (OLD_LLVM,) = llvm_releases("all"), llvm_releases("old")


def llvm(program, *arguments, version=19, **options):
    return output_of(f"/usr/lib/llvm-{version}/bin/{program}", *arguments, **options)


def compile_hip(folder, source, *flags, version=19, lab="private-lab"):
    """Compiles one of fixtures/src in `folder`/`lab`, by its absolute path."""
    lab = shutil.copytree(SOURCES, folder / lab, dirs_exist_ok=True)
    llvm("clang", "-x", "hip", "-nogpuinc", "-nogpulib", "-DNAME=a_kernel", *flags,
         lab / f"{source}.hip", "-o", folder / "compiled", version=version, cwd=lab)
    return folder / "compiled"


@functools.cache
def hip_code(source, *flags, gpu="gfx90a", version=19):
    """A code object from the text of a source file, in which KERNEL starts a kernel."""
    with tempfile.TemporaryDirectory() as folder:
        llvm("clang", "-xhip", "-", f"--offload-arch={gpu}", "--offload-device-only", "-O2", "--no-gpu-bundle-output",
             "-nogpuinc", "-nogpulib", '-DKERNEL=extern "C" __attribute__((global)) void', *flags, "-o", "code",
             input=source.encode(), version=version, cwd=folder)
        return Path(folder, "code").read_bytes()


def assemble(folder, text, version=19):
    """Bitcode from the text of a module."""
    return saved(folder, llvm("llvm-as", input=text.encode(), version=version))


def saved(folder, data, name="input"):
    (folder / name).write_bytes(data)
    return folder / name


def copied(folder, name):
    return saved(folder, (FIXTURES / name).read_bytes(), name)


def scrubbed(folder, data, *options):
    """The bytes after a scrub that check and compare agree with."""
    return tool.scrub(saved(folder, data), *options).read_bytes()


def findings(path, *options, code=1):
    return tool.report("check", path, *options, code=code)["findings"]


def kinds(path, *options, code=1):
    return {finding["kind"] for finding in findings(path, *options, code=code)}


def obstacles(path, *options, code=1):
    """(kind, detail) of what makes scrub refuse the file."""
    output = path.with_name("refused")
    found = tool.report("scrub", path, "-o", output, *options, code=code)["findings"]
    assert not output.exists()
    return {(f["kind"], f["detail"]) for f in found if f["action"] in ("fails", "unchecked")}


def assert_unreadable(path, cause, *options):
    assert any(kind == "unreadable" and cause in detail
               for kind, detail in obstacles(path, *options, code=3))


def leaks(data):
    return MARKER in data or b"clang version" in data


def loaded(data, flag=ALLOC):
    return {name: section.data for name, section in sections_of(data).items()
            if section.flags & flag and section.type != NOBITS}


def instructions(data):
    found = loaded(data, EXECUTABLE)
    assert any(found.values())
    return found


def lowered(bitcode, version=19):
    """The instructions that llc makes of a module."""
    return instructions(llvm("llc", "-filetype=obj", input=bitcode, version=version))


def disassembled(bitcode, version=19):
    """A module's text, once the verifier has accepted it with its debug info."""
    command = [f"/usr/lib/llvm-{version}/bin/opt", "-passes=verify", "-disable-output"]
    result = subprocess.run(command, input=bitcode, capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (0, b"")
    return llvm("llvm-dis", input=bitcode, version=version)


def spirv_text(module):
    """spirv-dis's listing, followed by each constant array of bytes as a string."""
    text = output_of("spirv-dis", "--raw-id", "-", input=module)
    values = dict(re.findall(rb"(%\d+) = OpConstant %\d+ (\d+)\n", text))
    arrays = re.findall(rb"Op(?:Spec)?ConstantComposite %\d+ (.*)", text)
    return text + b"\n".join(bytes(int(values.get(i, 0)) % 256 for i in array.split())
                             for array in arrays)


def unbundled(path, version=19):
    """Each entry's content by its id, as clang-offload-bundler reads it."""
    command = ("clang-offload-bundler", "--type=o", f"--input={path}")
    ids = llvm(*command, "--list", version=version).decode().split()
    outputs = {name: path.with_name(f"{path.name}.{name}") for name in ids if name[:4] != "host"}
    assert outputs
    llvm(*command, "--unbundle", "--targets=" + ",".join(outputs),
         *(f"--output={output}" for output in outputs.values()), version=version)
    return {name: output.read_bytes() for name, output in outputs.items()}


class Comgr:
    """The library that the HIP runtime reads code objects with."""

    EXECUTABLE, FAT_BINARY, STRING, MAP = 8, 0x10, 1, 2
    Handle = ctypes.c_uint64

    class Lookup(ctypes.Structure):
        _fields_ = [("isa", ctypes.c_char_p), ("size", ctypes.c_size_t),
                    ("offset", ctypes.c_uint64)]

    def __init__(self, content, kind=EXECUTABLE):
        self.library, self.content = ctypes.CDLL("libamd_comgr.so.2"), content
        self.data = self.get("create_data", kind)
        self.call("set_data", self.data, ctypes.c_size_t(len(content)), content)

    def call(self, name, *arguments):
        assert getattr(self.library, f"amd_comgr_{name}")(*arguments) == 0, name

    def get(self, name, *arguments):
        result = self.Handle()
        self.call(name, *arguments, ctypes.byref(result))
        return result

    def each(self, name, subject, count, read):
        """What `read` makes of the `count` handles in each callback."""
        rows = []

        @ctypes.CFUNCTYPE(ctypes.c_int, *[self.Handle] * (count + 1))
        def visit(*row):
            rows.append(read(*map(self.Handle, row[:count])))
            return 0
        self.call(name, subject, visit, None)
        return rows

    def metadata(self, node=None):
        node = node or self.get("get_data_metadata", self.data)
        kind = self.get("get_metadata_kind", node).value
        if kind == self.STRING:
            text = ctypes.create_string_buffer(4096)
            size = ctypes.c_size_t()
            self.call("get_metadata_string", node, ctypes.byref(size), None)
            self.call("get_metadata_string", node, ctypes.byref(size), text)
            return text.value
        if kind == self.MAP:
            return dict(self.each("iterate_map_metadata", node, 2,
                                  lambda key, value: (self.metadata(key), self.metadata(value))))
        return [self.metadata(self.get("index_list_metadata", node, ctypes.c_size_t(i)))
                for i in range(self.get("get_metadata_list_size", node).value)]

    def symbols(self):
        def name_of(symbol):
            name = ctypes.create_string_buffer(4096)
            self.call("symbol_get_info", symbol, 1, name)
            return name.value
        return self.each("iterate_symbols", self.data, 1, name_of)

    def entry(self, isa):
        query = self.Lookup(isa)
        self.call("lookup_code_object", self.data, ctypes.byref(query), ctypes.c_size_t(1))
        return self.content[query.offset:query.offset + query.size]
