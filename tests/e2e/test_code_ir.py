"""LLVM bitcode and SPIR-V."""

import re

import pytest

from support import formats as f
from support import tool
from support.capture import fixture
from support.formats import patched
from support.oracles import (ALL_LLVMS, BITCODE, OLD_LLVM, assemble, assert_unreadable, compile_hip, copied,
                             disassembled, kinds, leaks, llvm, lowered, obstacles, output_of, saved,
                             scrubbed, spirv_text)

MODULE = fixture("module.bc")
PATH = b"/home/private-lab/k.hip"
MASKED = b"xxxxxxxxxxxxxxxxx/k.hip"
TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'


@pytest.mark.parametrize("version", ALL_LLVMS)
def test_every_llvm_verifies_the_result_and_makes_the_same_code(tmp_path, version):
    source = compile_hip(tmp_path, "checked", *BITCODE, "-O2", "-g3", "-gdwarf-5", "-gembed-source",
                         "-fdebug-macro", "-grecord-command-line", "-frecord-command-line",
                         version=version)
    assert kinds(source) == {"debug-info", "compiler-id", "command-line", "source-path"}
    old, new = source.read_bytes(), tool.scrub(source).read_bytes()
    before, after = disassembled(old, version), disassembled(new, version)
    (checksum, *_) = re.findall(rb'checksum: "(\w+)"', before)
    for secret in (b"private-lab", b"clang version", b"Just enough of HIP", b"-gembed-source",
                   checksum,
                   b'name: "values"', b'name: "THREAD"'):
        assert secret in before and secret not in after and secret not in new
    assert len(new) == len(old) and lowered(new, version) == lowered(old, version)


def test_the_report_counts_the_debug_names_that_stay(tmp_path):
    source = copied(tmp_path, "module.bc")
    report = tool.report("scrub", source, "-o", tmp_path / "out")
    text = disassembled((tmp_path / "out").read_bytes())
    staying = set(re.findall(rb'linkageName: "_Z\w+', text))
    assert report["remaining"]["debug_names"] >= len(staying) > 0


def test_kinds_are_kept_one_by_one(tmp_path):
    text = disassembled(scrubbed(tmp_path, MODULE, "--keep", "source-path"))
    assert all(b' c"' in line for line in text.splitlines() if leaks(line)) and leaks(text)
    text = disassembled(scrubbed(tmp_path, MODULE, "--keep", "compiler-id"))
    assert b"clang version" in text and b"private-lab" not in text


def test_wrapped_bitcode(tmp_path):
    new = scrubbed(tmp_path, f.wrapped_bitcode(MODULE, after=PATH))
    assert new == f.wrapped_bitcode(scrubbed(tmp_path, MODULE), after=bytes(len(PATH)))
    assert not leaks(disassembled(new))


def test_modules_that_a_linker_joined(tmp_path):
    new = scrubbed(tmp_path, 2 * (MODULE + bytes(4)))
    for module in (new[:len(MODULE)], new[len(MODULE) + 4:-4]):
        assert not leaks(disassembled(module)) and lowered(module) == lowered(MODULE)


def test_lists_of_ids_are_no_paths(tmp_path):
    globals_ = "".join(f"@g{i} = global i8 0\n" for i in range(128))
    members = ", ".join(f"ptr @g{byte}" for byte in b"/data/weights")
    source = assemble(tmp_path, f"{TRIPLE}{globals_}@list = global [13 x ptr] [{members}]")
    assert b"op0=47 op1=100" in llvm("llvm-bcanalyzer", "--dump", source)
    assert kinds(source) == {"compiler-id"}


def test_names_of_types_and_values_may_be_masked(tmp_path):
    source = assemble(tmp_path, TRIPLE +
                      f'%"class.(lambda at {PATH.decode()}:1:2)" = type {{ i8 }}\n'
                      f'@g = global %"class.(lambda at {PATH.decode()}:1:2)" zeroinitializer\n'
                      "define i32 @f(i32 %acme_count) { ret i32 %acme_count }\n")
    text = disassembled(tool.scrub(source, "--redact", "acme").read_bytes())
    assert MASKED + b":1:2" in text and b"%xxxx_count" in text


@pytest.mark.parametrize("line, why", [
    (f'@"{PATH.decode()}" = global i8 0',
     "it is in a kernel or symbol name, which replay looks up"),
    (f'module asm ".include \\22{PATH.decode()}\\22"',
     "it is in a bitcode record that the compiler reads")])
def test_what_the_compiler_reads_is_never_masked(tmp_path, line, why):
    assert obstacles(assemble(tmp_path, TRIPLE + line)) == {("source-path", why)}


def test_a_debug_name_that_an_instruction_also_uses_stays(tmp_path):
    source = assemble(tmp_path, TRIPLE + """
        declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)
        define float @f(float %a) strictfp {
          %b = call float @llvm.experimental.constrained.fadd.f32(float %a, float %a,
              metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
          ret float %b
        }
        !types = !{!0}
        !0 = !DIDerivedType(tag: DW_TAG_typedef, name: "round.dynamic", baseType: null)""")
    assert b'metadata !"round.dynamic"' in disassembled(tool.scrub(source).read_bytes())


@pytest.mark.parametrize("version", [OLD_LLVM, 22])
def test_a_namespace_alias_is_a_debug_name(tmp_path, version):
    source = saved(tmp_path, b"""
        namespace math { __attribute__((device)) int one() { return 1; } }
        namespace falcon = math;
        __attribute__((global)) void k(int *y) { *y = falcon::one(); }""", "k.hip")
    old = llvm("clang", "-nogpuinc", "-nogpulib", "-g", *BITCODE, source, "-o", "-", version=version)
    new = scrubbed(tmp_path, old)
    assert b"falcon" in disassembled(old, version) and b"falcon" not in new
    assert lowered(new, version) == lowered(old, version)


def test_a_symbol_that_spells_a_path_in_hex(tmp_path):
    def module(path):
        name = "_QQclX" + (path + b"\0").hex().upper()
        return (f"{TRIPLE}${name} = comdat any\n@{name} = linkonce constant "
                f'[{len(path) + 1} x i8] c"{path.decode()}\\00", comdat\n')
    text = disassembled(tool.scrub(assemble(tmp_path, module(b"/home/lab/k.f90"))).read_bytes())
    assert all(line in text.decode() for line in module(b"xxxxxxxxx/k.f90").splitlines())


def test_spirv_of_the_translator_translates_back(tmp_path):
    source = copied(tmp_path, "shader.spv")
    old, new = source.read_bytes(), tool.scrub(source).read_bytes()
    assert leaks(spirv_text(old)) and not leaks(spirv_text(new) + new)
    text = disassembled(output_of(f"llvm-spirv-{OLD_LLVM}", "-r", "-o", "-", saved(tmp_path, new)), OLD_LLVM)
    assert b"shader_kernel" in text and not leaks(text)


def test_valid_spirv_stays_valid(tmp_path):
    old = output_of("spirv-as", "--target-env", "spv1.3", "-o", "-", "-", input=b"""
        OpCapability Shader
        OpExtension "SPV_KHR_non_semantic_info"
        %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        %print = OpExtInstImport "NonSemantic.DebugPrintf"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "a_kernel"
        OpExecutionMode %main LocalSize 1 1 1
        %file = OpString "/home/private-lab/k.comp"
        %text = OpString "// private-lab wrote this"
        %format = OpString "/home/private-lab/k.hip: %d"
        OpSource GLSL 450 %file "// private-lab"
        OpSourceContinued "// more of private-lab"
        OpName %main "main"
        OpMemberName %pair 0 "first"
        OpModuleProcessed "clang version 19"
        %void = OpTypeVoid
        %int = OpTypeInt 32 0
        %one = OpConstant %int 1
        %pair = OpTypeStruct %int
        %value = OpConstantComposite %pair %one
        %type = OpTypeFunction %void
        %source = OpExtInst %void %debug DebugSource %file %text
        %main = OpFunction %void None %type
        %entry = OpLabel
        OpLine %file 1 1
        %call = OpExtInst %void %print 1 %format %one
        OpReturn
        OpFunctionEnd""")
    new = scrubbed(tmp_path, old)
    for module in (old, new):
        output_of("spirv-val", "-", input=module)
    text = spirv_text(new)
    assert not leaks(text) and MASKED + b": %d" in text
    assert b'"a_kernel"' in text and b'"first"' in text


def test_the_entry_point_of_debug_info_names_compiler_and_flags(tmp_path):
    source = saved(tmp_path, f.spirv((11, 1, b"NonSemantic.Shader.DebugInfo.200"), (7, 2, b"cc 19"),
                                     (7, 3, b"cc -O3"), (12, 9, 8, 1, 107, 0, 0, 2, 3)))
    assert kinds(source) == {"compiler-id", "command-line"}
    assert b"cc " not in tool.scrub(source).read_bytes()


DEBUG_SET = (11, 1, b"OpenCL.DebugInfo.100")
USES = {"source file": [(3, 3, 0, 2)], "variable": [(12, 9, 8, 1, 26, 2)], "nothing": []}


@pytest.mark.parametrize("text, used_by", [
    (b"kernel_arg_falcon.hip", "source file"), (b"kernel_arg_falcon", "variable"),
    (b"kernel_arg_lab/kernels/falcon.hip", "nothing"), (b"_Zlab/kernels/falcon.hip", "variable")])
def test_a_debug_string_that_starts_like_one_that_the_compiler_reads(tmp_path, text, used_by):
    source = saved(tmp_path, f.spirv(DEBUG_SET, (7, 2, text), *USES[used_by]))
    assert b"falcon" not in tool.scrub(source).read_bytes()


@pytest.mark.parametrize("name", [b"OpenCL.DebugInfo.100", b"SPIRV.debug"])
def test_a_line_number_is_not_the_id_of_a_string(tmp_path, name):
    def module(variable):
        return f.spirv((11, 1, name), (7, 24, b"kernel_arg_type_qual.k.const,"), (7, 25, variable),
                       (12, 9, 8, 1, 26, 25, 7, 6, 24, 24, 5, 24))
    assert scrubbed(tmp_path, module(b"falcon")) == module(b"xxxx.0")


def test_argument_types_survive_a_kernel_on_any_line(tmp_path):
    lines = "".join(f"int v{n} = *x + {n};\n" for n in range(80))
    source = saved(tmp_path, f"kernel void k(global const int *x) {{\n{lines}}}".encode(), "k.cl")
    typed_pointers = ("-Xclang", "-no-opaque-pointers") if OLD_LLVM < 17 else ()
    bitcode = llvm("clang", "-target", "spir64", "-g", "-O0", "-c", "-emit-llvm", *typed_pointers,
                   source, "-o", "-", version=OLD_LLVM)
    old = output_of(f"llvm-spirv-{OLD_LLVM}", "--preserve-ocl-kernel-arg-type-metadata-through-string",
                    "-o", "-", saved(tmp_path, bitcode))
    new = scrubbed(tmp_path, old)
    assert b"kernel_arg_type_qual.k.const," in old and b"v42" in old and b"v42" not in new
    assert re.findall(rb"kernel_arg_[^\0]*", new) == re.findall(rb"kernel_arg_[^\0]*", old)


def test_the_translators_argument_types_stay(tmp_path):
    module = f.spirv((7, 2, b"kernel_arg_type.a_kernel.float*,int,"))
    assert scrubbed(tmp_path, module) == module


SHADER = fixture("shader.spv")
DAMAGE = [
    (MODULE[:1000], "damaged or cut short"),
    (MODULE[:12 + 4 * MODULE[8]], "lacks its module"),
    (MODULE + b"more", "damaged or cut short"),
    (f.wrapped_bitcode(MODULE)[:12], "wrapper is damaged"),
    (f.wrapped_bitcode(MODULE)[:-100], "wrapper is damaged"),
    (patched(f.wrapped_bitcode(MODULE), 8, "<I", 4), "wrapper is damaged"),
    (f.wrapped_bitcode(b"something else"), "no bitcode magic"),
    (SHADER[:20], "header is damaged"),
    (patched(SHADER, 12, "<I", 2**32 - 1), "header is damaged"),
    (patched(SHADER, 22, "<H", 0), "instruction at byte 20"),
    (patched(SHADER, 22, "<H", 60000), "instruction at byte 20"),
    (SHADER + b"\1", "instruction at byte"),
]


@pytest.mark.parametrize("data, cause", DAMAGE, ids=[cause for _, cause in DAMAGE])
def test_damage_is_unreadable(tmp_path, data, cause):
    assert_unreadable(saved(tmp_path, data), cause)
