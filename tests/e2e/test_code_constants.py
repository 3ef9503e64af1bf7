"""Constants in bitcode and SPIR-V: what one is follows from its variable, never from its looks."""

import hashlib
import re

import pytest

from support import formats as f
from support import tool
from support.capture import fixture
from support.oracles import (BITCODE, SPIRV, assemble, assert_unreadable, compile_hip, copied,
                             disassembled, kinds, leaks, llvm, obstacles, saved, scrubbed,
                             spirv_text, unbundled)

PATH = b"/home/private-lab/k.hip"
MASKED = b"xxxxxxxxxxxxxxxxx/k.hip"
TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'


def array(data):
    return f'[{len(data)} x i8] c"' + "".join(f"\\{byte:02X}" for byte in data) + '"'


def variable(folder, data, name="text", section=""):
    place = f', section "{section}"' if section else ""
    return assemble(folder, f"{TRIPLE}@{name} = addrspace(4) constant {array(data)}{place}\n")


def array_in(path):
    (spelled,) = re.findall(rb'\n@.* c"([^"]*)"', disassembled(path.read_bytes(), 22))
    return re.sub(rb"\\(\\|..)", lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 16)]),
                  spelled)


@pytest.mark.parametrize("name", ["text", ".str.3"])
@pytest.mark.parametrize("text, masked", [
    (PATH + b"\0", MASKED + b"\0"), (PATH + bytes(9), MASKED + bytes(9)),
    ("/home/Zoë/k.h\0".encode(), b"xxxxxxxxxx/k.h\0"), (b"C:\\lab\\k.h\0", b"xxxxxx\\k.h\0")])
def test_a_string_is_masked_in_each_encoding(tmp_path, name, text, masked):
    assert array_in(tool.scrub(variable(tmp_path, text, name))) == masked


@pytest.mark.parametrize("data", [PATH, b"\7\0" + PATH + b"\0", PATH + b"\0\1\2"])
def test_a_path_in_an_array_that_is_no_string_is_in_doubt(tmp_path, data):
    source = variable(tmp_path, data)
    assert {kind for kind, _ in obstacles(source)} == {"other-path"}
    assert array_in(tool.scrub(source, "--accept", "other-path")) == data
    assert array_in(tool.scrub(source, "--remove", "other-path")) == data.replace(PATH, MASKED)


def test_a_path_in_a_structure_is_reported(tmp_path):
    field = PATH + bytes(9)
    source = assemble(tmp_path, f"{TRIPLE}@site = constant {{ i32, [{len(field)} x i8] }} "
                                f"{{ i32 7, {array(field)} }}")
    assert {kind for kind, _ in obstacles(source)} == {"other-path"}


def test_a_row_of_a_table_is_no_string(tmp_path):
    row = array(b"/a/b.c\0")
    source = assemble(tmp_path, f"{TRIPLE}@table = constant [2 x [7 x i8]] [{row}, {row}]")
    assert kinds(source) == {"compiler-id"}
    assert disassembled(tool.scrub(source).read_bytes()).count(b"/a/b.c") == 2


def test_a_six_bit_string_is_redacted(tmp_path):
    source = variable(tmp_path, b"made_by_acme\0", ".str")
    assert array_in(tool.scrub(source, "--redact", "acme")) == b"made_by_xxxx\0"


LOOKALIKES = {
    "coverage names": bytes([62, *range(62), 63]),
    "coverage files": b"\1\x0d\0\x0c" + bytes(range(0x2a, 0x36)),
    "command line": b"-\0-triple\0\1\2\3",
    **{repr(magic): magic + bytes(range(128, 192)) for magic in (
        b"\x7fELF", b"CCOB\2\0\1\0" + bytes(16) + b"\x28\xb5\x2f\xfd", b"BC\xc0\xde\x35\x14",
        b"\xde\xc0\x17\x0b", b"\3\2\x23\7", f.BUNDLE_MAGIC, b"!<arch>\n")},
}


@pytest.mark.parametrize("look", LOOKALIKES)
def test_a_table_stays_whatever_it_looks_like(tmp_path, look):
    table = LOOKALIKES[look]
    assert array_in(tool.scrub(variable(tmp_path, table))) == table
    module = f.spirv(*f.spirv_array(table))
    assert scrubbed(tmp_path, module) == module


@pytest.mark.parametrize("data", [fixture("debug.hsaco"), f.ccob(fixture("plain.hipfb"))],
                         ids=["object", "compressed bundle"])
def test_code_that_is_the_programs_data_is_reported_and_never_changed(tmp_path, data):
    source = variable(tmp_path, data)
    assert {kind for kind, _ in obstacles(source)} & {"source-path", "other-path"}
    assert array_in(tool.scrub(source, "--accept", "source-path,other-path,compiler-id")) == data


@pytest.mark.parametrize("name",
                         ["plain.hipfb", "debug.hsaco", "module.bc", "shader.spv", "library.a"])
def test_code_that_the_compiler_embedded_is_scrubbed(tmp_path, name):
    source = variable(tmp_path, fixture(name), section=".llvm.offloading")
    assert array_in(tool.scrub(source)) == scrubbed(tmp_path, fixture(name))


@pytest.mark.parametrize("method", ["zstd", "zlib"])
def test_an_embedded_compressed_bundle(tmp_path, method):
    source = variable(tmp_path, f.ccob(fixture("plain.hipfb"), 2, method), section=".hip_fatbin")
    assert not leaks(f.open_ccob(array_in(tool.scrub(source)))[2])


STAYING = """-cc1 -O3 -Ofast -ffast-math -ffp-contract=fast-honor-pragmas -fno-rounding-math
    -fdenormal-fp-math-f32=preserve-sign,ieee -fvisibility=hidden -munsafe-fp-atomics -mllvm
    -amdgpu-inline-max-bb=1100 -std=gnu++17 -fgnuc-version=4.2.1 --hipstdpar -fnot-yet-invented
    -fno-experimental-relative-c++-abi-vtables""".encode().split()
GOING = """/home/lab/k.hip falcon.hip FALCON=1 -DFALCON -Dfalcon -Ufalcon -Ifalcon -I/home/lab
    -isystemfalcon -includefalcon -lfalcon -ofalcon -Wno-falcon -Ofalcon -fmodule-name=falcon
    -frandom-seed=falcon -fdebug-prefix-map=/home/lab=. -fdebug-compilation-dir=falcon
    -cuid=177f74a16dc0d8fa -cuid=1775741634201863 -fplugin=./falcon.so""".encode().split()
GOING.append(b"-built by falcon")
WORDS = sorted(STAYING + GOING, key=lambda word: hashlib.md5(word).digest())
LINE = b"".join(word + b"\0" for word in WORDS)
PLAIN_LINE = b"".join((word if word in STAYING else bytes(len(word))) + b"\0" for word in WORDS)


def test_plain_switches_stay_in_a_command_line(tmp_path):
    source = variable(tmp_path, LINE, "llvm.cmdline", ".llvmcmd")
    assert array_in(tool.scrub(source)) == PLAIN_LINE
    assert array_in(tool.scrub(source, "--keep", "command-line")) == LINE
    module = f.spirv(*f.spirv_array(LINE, b"llvm.cmdline"))
    assert spirv_text(scrubbed(tmp_path, module)).endswith(PLAIN_LINE)


def test_a_pattern_goes_with_a_word_but_never_changes_a_switch(tmp_path):
    source = variable(tmp_path, LINE, "llvm.cmdline", ".llvmcmd")
    assert array_in(tool.scrub(source, "--deny", "falcon")) == PLAIN_LINE
    assert obstacles(source, "--redact", "rounding") == {
        ("match", "it is in a switch that the code is compiled with")}


def test_the_switches_that_clang_records_in_spirv(tmp_path):
    source = compile_hip(tmp_path, "checked", *SPIRV, "-O3", "-ffast-math", "-DLAB=private-lab",
                         version=22)
    text = spirv_text(tool.scrub(source).read_bytes())
    assert {b"-O3", b"-ffast-math", b"-ffp-contract=fast"} <= set(text.split(b"\0"))
    assert not leaks(text) and b"LAB" not in text


def test_spirv_in_a_bundle_keeps_its_functions_and_names(tmp_path):
    source = copied(tmp_path, "spirv_bundle.hipfb")
    (old,), (new,) = (map(spirv_text, unbundled(path, 22).values())
                      for path in (source, tool.scrub(source)))
    assert b"private-lab/kernels/checked.hip\0" in old
    assert not leaks(new) and b"/checked.hip\0" in new
    assert new[new.index(b"OpFunction "):new.rindex(b"OpFunctionEnd")] in old
    assert re.findall(rb".*(?:OpEntryPoint|Linkage).*", new) == re.findall(
        rb".*(?:OpEntryPoint|Linkage).*", old)


def test_a_module_with_no_x_is_masked_with_separators(tmp_path):
    new = scrubbed(tmp_path, f.spirv(*f.spirv_array(PATH + b"\0")))
    assert spirv_text(new).endswith(b"/" * 18 + b"k.hip\0")


def test_an_array_that_is_continued(tmp_path):
    module = f.spirv(*f.spirv_array(PATH + b": x\0", split=9))
    new = scrubbed(tmp_path, module)
    *declarations, _, _, last = f.spirv_array(PATH + b": x\0", split=9)
    *_, first_part, second_part, _ = f.spirv_array(MASKED + b": x\0", split=9)
    assert new == f.spirv(*declarations, first_part, second_part, last)


def test_an_array_whose_bytes_cannot_spell_a_mask_is_refused(tmp_path):
    assert_unreadable(saved(tmp_path, f.spirv(*f.spirv_array(b"made by acme\0", b".str"))),
                      "no room for its mask", "--redact", "acme")


def test_the_masks_of_release_0_1_0_are_left_alone(tmp_path):
    module = f.spirv(*f.spirv_array(b"/xxxxxxxx/k.hip\0"))
    assert scrubbed(tmp_path, module) == module
    for text, name in (b"/xxxxxxxx/k.hip\0", ".str"), (b"C:\\xxx\\k.h\0", "text"):
        assert array_in(tool.scrub(variable(tmp_path, text, name))) == text


def printing(folder, arguments, *flags, version=22):
    (folder / "private-lab").mkdir(exist_ok=True)
    source = saved(folder / "private-lab", f"""
        extern "C" __attribute__((device)) int printf(const char *, ...);
        __attribute__((device, noinline)) void wait(float, int) {{ __builtin_amdgcn_s_barrier(); }}
        __attribute__((global)) void k(float *y, int n) {{
            for (int i = 0; i < n; i++) {{ y[i] = y[i] * 2 + 1; wait(y[0], i); }}
            if (n > 9) printf({arguments});
        }}""".encode(), "k.hip")
    llvm("clang", "-nogpuinc", "-nogpulib", "-mprintf-kind=buffered", *flags, source,
         "-o", folder / "printing", version=version)
    return folder / "printing"


@pytest.mark.parametrize("version, flags", [
    (19, (*BITCODE, "-O0", "-g")), (19, (*BITCODE, "-O2")), (22, (*BITCODE, "-O3", "-g")),
    (22, (*SPIRV, "-O2"))], ids=["19 -O0", "19 -O2", "22 -O3", "SPIR-V"])
def test_a_path_that_buffered_printf_stores_fails_and_the_advice_works(tmp_path, version, flags):
    source = printing(tmp_path, '"%s:%d", __FILE__, n', *flags, version=version)
    ((kind, why),) = obstacles(source)
    assert kind == "source-path" and "__FILE_NAME__" in why and "-mprintf-kind=hostcall" in why
    tool.scrub(printing(tmp_path, '"%s:%d", __FILE_NAME__, n', *flags, version=version))
    tool.scrub(printing(tmp_path, '"%s:%d", __FILE__, n', *flags, "-mprintf-kind=hostcall",
                        version=version))


def test_the_md5_of_a_format_with_a_path_is_never_called_clean(tmp_path):
    source = printing(tmp_path, '__FILE__ ": acme %d", n', *BITCODE, "-O2")
    ((kind, why),) = obstacles(source)
    assert kind == "source-path" and "MD5" in why
    masked = tool.scrub(source, "--accept", "source-path")
    assert not leaks(disassembled(masked.read_bytes(), 22))
    assert all("MD5" in why for _, why in obstacles(masked)) and obstacles(masked)
    source = printing(tmp_path, '"acme %d", n', *BITCODE, "-O2")
    ((kind, why),) = obstacles(source, "--redact", "acme")
    assert kind == "match" and "MD5" in why
