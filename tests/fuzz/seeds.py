"""Writes each fuzz target's first inputs below a folder: the fixtures, and small files of the
shapes that they lack."""

import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from support import formats as f
from support.assembly import assembled
from support.capture import Process, fixture, make_capture, u32, u64
from support.jobs import Job, RandomJob
from support.oracles import hip_code
from support.trimming import NEIGHBOURS

PATH = b"/home/private-lab/kernels/k.hip"
TEXTS = [PATH, b"C:\\Users\\private lab\\k.cpp", b"\\\\server\\private-lab\\k.h",
         b"../private-lab/k.h", b"lab/kernels/k.cu", b"/srv/private-lab/weights.bin",
         b"void f(T) [T = (lambda at " + PATH + b":3:9)]", PATH + b":%d: %5.2f%% failed\n",
         "/home/Zoë/模型 v2/k.hip".encode(), b"/usr/include/c++/12/vector", b"~/lab/%s/k.h",
         b"clang version 19.1.7 (/src/llvm)", b"https://example.org/a/k.h"]
MANGLED = b"_ZZN8attentio2abILi4EL4Mode1EEEDTcldtfp_4sizeEEPU3AS1KT_Dv4_fENKUliE_clEi"

NOTE = b"""The sender has changed this capture on purpose, with hrrscrub.
- Other processes are left out.
- The log is cut short.
It needs the replayer of format version 5. Run here:
  hrr-playback --sync-after-launch --trace-kernels pid-701
Expect a memory fault at event 5.
"""


def small_objects():
    names = b"\0" + PATH + b"\0k.kd\0text\0"
    symbols = (bytes(24) + f.symbol(1, 4) + f.symbol(len(PATH) + 2, 1, 1, 0, 8)
               + f.symbol(len(PATH) + 7, 1, 1, 8, len(PATH) + 1))
    yield f.elf(f.Section(".rodata", bytes(8) + PATH + bytes(9), flags=f.ALLOC),
                f.Section(".strtab", names, f.STRTAB),
                f.Section(".symtab", symbols, f.SYMTAB, link=2),
                f.Section(".rela.rodata", b"\x29" + bytes(23), f.RELA, link=3, info=1),
                f.Section(".text", b"\0\0\x81\xbf", flags=f.ALLOC | f.EXECUTABLE),
                f.Section(".comment", b"clang version 19\0"))
    metadata = b"\x81\xadamdhsa.printf\x91\xd9%c1:0:" % (len(PATH) + 4) + PATH
    yield f.elf(f.Section(".note", f.note(b"AMDGPU", 32, metadata) + f.note(b"GNU", 3, b"12345678"),
                          f.NOTE, f.ALLOC))
    function = PATH + b":helper\1kernel"
    files = b"\x09/home/lab%c" % len(PATH) + PATH
    table = b"\2%c\0" % len(files) + files
    yield f.elf(f.Section("__llvm_prf_names", b"%c\0" % len(function) + function, flags=f.ALLOC),
                f.Section("__llvm_covmap",
                          bytes(4) + b"%c" % len(table) + bytes(7) + b"\6\0\0\0" + table),
                f.Section("__llvm_covfun", bytes(32)),
                f.Section(".zdebug_str",
                          b"ZLIB" + bytes(7) + b"%c" % len(PATH) + zlib.compress(PATH)))
    yield f.elf(f.Section(".hip_fatbin", f.bundle((f.GFX942, f.spirv((7, 1, PATH)))),
                          flags=f.ALLOC))


def small_containers():
    code = f.elf(f.Section(".comment", b"clang version 19\0"), f.Section(".rodata", PATH + b"\0"))
    plain = f.bundle((f.HOST, b""), (f.GFX942, code))
    yield from (plain, f.ccob(plain, 1), f.ccob(plain, 2, "zlib"), f.ccob(code, 3))
    yield f.ccob(plain, 2, "zlib", zlib.compress(plain, 0))
    yield f.ccob(plain, stream=f.zstd(plain, "--no-check") + f.skippable(b"hidden"))
    yield f.padded(f.ccob(plain), 512) + plain
    yield f.ar((b"//", PATH + b"/\n"), (b"/0", code), (b"#1/8", b"a/b/c.o\0" + f.ccob(plain)))
    yield f.offload_binary(code) * 2
    yield f.offload_binary(code, b"", code, version=2, strings=b"\0arch\0gfx942\0")
    pruned = f.bundle((f.HOST, b""), (b"hip-gfx90a", code), (f.GFX942, code), align=64)
    yield from (pruned, f.ccob(pruned, 2, "zlib", zlib.compress(pruned, 0)), pruned + pruned)


def small_modules():
    release = int(subprocess.check_output([Path(__file__).parents[2] / "scripts/llvm-releases", "fuzz"]))
    path = PATH.decode()
    for text in (f'source_filename = "{path}"\n@s = constant [{len(path) + 1} x i8] c"{path}\\00"',
                 f'!llvm.ident = !{{!0}}\n!f = !{{!1}}\n!0 = !{{!"clang version 19"}}\n'
                 f'!1 = !DIFile(filename: "{path}", directory: "/home/lab")',
                 '@c = constant [12 x i8] c"-O2\\00-DLAB=1\\00", section ".llvmcmd"\n'
                 '@n = constant [11 x i8] c"\\09\\00/a/k.h;fn", section "__llvm_prf_names"',
                 '!llvm.printf.fmts = !{!0}\n!0 = !{!"0:0:1f,%s"}\ndefine void @f(i32* %p) {\n'
                 'store i32 1650551855, i32* %p\nstore i32 1747872559, i32* %p\nret void }'):
        yield subprocess.run([f"/usr/lib/llvm-{release}/bin/llvm-as"], input=text.encode(),
                             capture_output=True, check=True).stdout


def captures():
    for version in (3, 4, 5, 6, 12, 16, 17):
        with tempfile.TemporaryDirectory() as folder:
            root = make_capture(folder, ["debug.hsaco", "ccob2.hipfb", "shader.spv"], version)
            yield [(root / name).read_bytes()
                   for name in ("pid-700/events.bin", "pid-700/manifest.json", "manifest.json")]


def withheld_logs():
    """For the files that tests/fuzz/fuzzed_capture.c stores."""
    data, table, bundle, module = (b"\x5a" + bytes([byte]) * 15 for byte in (0xA1, 0xA2, 0xA3, 0xA4))
    with tempfile.TemporaryDirectory() as folder:
        process = Process(folder)
        process.allocate(0x7F00_4000_0000, 4096)
        process.record(process.fat_id, 64, {40: bundle, 56: u64(1)})
        process.variable(b"counter")
        process.record(310, 72, {52: module})
        process.begin_capture(1)
        for digest, kind in (data, 1), (table, 1), (data, 2), (bundle, 1):
            process.record(259, 80, {52: u64(64), 60: u32(kind), 64: digest})
        process.end_capture(1)
        process.launch(module, snapshots=[table])
        process.graph_node(bytes(16))
        process.record(260, 120, {88: table, 104: data})
        for ending in None, process.records[5][:70]:
            yield (process.finish(ending) / "events.bin").read_bytes()


def logs_to_choose_from():
    """Each ends with the choices of fuzz_choose.c."""
    for log in withheld_logs():
        yield log + bytes([63, 5, 2, 10, 6, 1, 3, 20])
    for seed, version in enumerate((4, 5, 12, 12)):
        with tempfile.TemporaryDirectory() as folder:
            job = Job(folder, version=version)
            RandomJob(job, seed, steps=45)
            yield (job.finish() / "events.bin").read_bytes() + bytes([61, 20, 3, len(job.records) - 1, 20, 0, 0, 0])


def images_to_trim():
    jump = "s_getpc_b64 s[8:9]\ns_add_i32 s10, 16, 4\ns_add_u32 s8, s8, s10\ns_addc_u32 s9, s9, 0\ns_setpc_b64 s[8:9]\ns_endpgm"
    one_kernel = NEIGHBOURS.replace("KERNEL private_router", "__attribute__((device, used)) void private_router")
    return [*(hip_code(NEIGHBOURS, gpu=gpu, version=22) for gpu in ("gfx942", "gfx1030", "gfx1100", "gfx1250")),
            hip_code(NEIGHBOURS, "-O0"), hip_code(one_kernel),
            *(assembled({"other": "s_endpgm", "faulty": jump}, metadata=notes) for notes in ("", None))]


def seeds():
    events, manifests, indexes = zip(*captures())
    objects = ("assert.hsaco", "buildid.hsaco", "cmdline.hsaco", "coverage.hsaco", "zdebug.hsaco",
               "relocatable.o")
    return {
        "elf": [*map(fixture, objects), *small_objects()],
        "containers": [fixture("ccob2.hipfb"), fixture("ccob3.hipfb"), *small_containers()],
        "bitcode": [fixture("module.bc"), f.wrapped_bitcode(fixture("module.bc"), PATH),
                    *small_modules()],
        "spirv": [fixture("shader.spv"), fixture("spirv_bundle.hipfb")[4096:],
                  f.spirv((7, 5, PATH), (3, 3, 1, 5, b"text"), *f.spirv_array(PATH + b"\0")),
                  f.spirv(*f.spirv_array(b"-cc1\0-O2\0" + PATH + b"\0", b"llvm.cmdline"))],
        "paths": [*TEXTS, b"\0".join(TEXTS)],
        "manifest": [manifests[0], indexes[0],
                     b'\xef\xbb\xbf{"\\u0075uid": ["\\ud83d\\ude00\\n", 1e3]}'],
        "events": events,
        "rename": [*map(fixture, (*objects, "module.bc", "shader.spv", "library.a", "ccob2.hipfb")),
                   fixture("spirv_bundle.hipfb")[4096:], MANGLED, b"__const._Z4waspv.sp3.kd"],
        "map": [b'{"format": "hrrscrub-map", "version": 1, "key": "%s", "aliases": '
                b'{"k7Qm2Bxx": "attentio", "c4": "ab", "w3Nd": "g%%e9mm"}, "kernels": ["%s"], '
                b'"results": [{"serial": 1, "name": "a.tar", "events": "3,17-19"}], '
                b'"files": [{"new": "%s", "old": "%s"}]}\0' % (b"5" * 64, MANGLED, b"a" * 32, b"b" * 32)
                + b"k7Qm2Bxx::c4<w3Nd>() _ZN8k7Qm2B... aa/aaaaaaaaaa 0000:c5:00.0 " + MANGLED + PATH
                + b'\n| atte | ...tentio |\n| ntio | \033[1mab\033[0m( -I/a/My b/k.hip C:\\\\a\\\\b "bdfid": 7 \\u00e9'],
        "choose": logs_to_choose_from(),
        "note": [NOTE, NOTE.replace(b"\n", b"\r\n"), NOTE.replace(b"pid-701", b".")],
        "replayer": [b'\x86[HRR launch] seq=812 kernel=40 name="scale"\n' + line for line in (
            b"Memory access fault by GPU node-2 on address 0x7e0012345000. Reason: Unknown.",
            b"Memory Fault Error [host: box, faulting addr: 0x7e0012345000, kernel: scale.kd]",
            b"Queue 0x7f0010 aborting with error : HSA_STATUS_ERROR_EXCEPTION: code: 0x1016",
            b"[HRR] Fatal: aborting replay after error in hipMalloc", b"[HRR] D2H FAIL seq=9: 3 bytes differ")],
        "selection": [b"812", b"812:64-127", b"812.2", b"812.2:0-7", b"3,17,100-104"],
        "trim": images_to_trim(),
        "withhold": withheld_logs(),
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        Path(sys.argv[1], target).mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            Path(sys.argv[1], target, str(number)).write_bytes(data)
