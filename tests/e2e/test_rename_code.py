"""Renaming inside code objects, linker inputs, bitcode and SPIR-V."""

import hashlib
import re
import string
import struct
import zlib

import msgpack
import pytest
from support import formats, tool
from support.capture import fixture, gpu_fixtures
from support.names import (BARE, SECRETS, assembled, assert_hash_tables_lead_to_every_symbol, build,
                           demangled, functions, options, renamed, symbols, translate)
from support.oracles import (OLD_LLVM, Comgr, assemble, compile_hip, disassembled, findings, instructions,
                             llvm, loaded, lowered, obstacles, output_of, saved, spirv_text)


@pytest.fixture(scope="module", name="falcon")
def falcon_fixture(tmp_path_factory):
    return build(tmp_path_factory.mktemp("falcon"), "-g", version=22)


def refusal(folder, data, *more, pattern="."):
    return " ".join(detail for _, detail in
                    obstacles(saved(folder, data), *options(folder, pattern), *more))


def translated_symbols(folder, data):
    return translate(folder, "\n".join(symbols(data))).splitlines()


@pytest.mark.parametrize("path", gpu_fixtures(), ids=lambda path: path.name)
def test_no_format_keeps_a_name(tmp_path, path):
    result = saved(tmp_path, renamed(tmp_path, path.read_bytes()), "result")
    assert "_kernel" in tool.run("list", "--strings", path).stdout
    assert not re.search(r"(?<!spir)(?<!amdgpu)_kernel\b", tool.run("list", "--strings", result).stdout)
    tool.run("check", path, *options(tmp_path), "--keep=debug-info,source-path,compiler-id", code=1)


def test_a_code_object_is_the_same_but_for_its_names(tmp_path, falcon):
    result = renamed(tmp_path, falcon)
    assert SECRETS.search(falcon) and not SECRETS.search(result)
    assert len(result) == len(falcon) and instructions(result) == instructions(falcon)
    assert_hash_tables_lead_to_every_symbol(result)
    assert translated_symbols(tmp_path, result) == symbols(falcon)
    assert translate(tmp_path, repr(Comgr(result).metadata())) == repr(Comgr(falcon).metadata())
    assert translate(tmp_path, repr(Comgr(result).symbols())) == repr(Comgr(falcon).symbols())
    assert renamed(tmp_path, result) == result == renamed(tmp_path, falcon)


def test_derived_symbols_follow_their_kernel(tmp_path, falcon):
    before, after = symbols(falcon), symbols(renamed(tmp_path, falcon, pattern="^falcon_decode$"))
    alias = after[before.index("falcon_decode")]
    assert alias != "falcon_decode" and "falcon_decode.num_vgpr" in before
    assert after == [name.replace("falcon_decode", alias) for name in before]


def test_a_pattern_may_match_the_demangled_name(tmp_path, falcon):
    after = symbols(renamed(tmp_path, falcon, pattern="mixture_gate<int, 16,"))
    gates = [name for name in demangled(after) if re.match(r"void \w+::\w+<\w+, \d+, ", name)]
    assert {"mixture_gate" in name for name in gates if "<int, 16" in name} == {False}
    assert {"mixture_gate" in name for name in gates if "<float, 8" in name} == {True}


@pytest.mark.parametrize("program", ["c++filt", "llvm-cxxfilt-22"])
def test_the_names_of_the_cxx_library_demangle_as_before(tmp_path, program):
    library = output_of("g++", "-print-file-name=libstdc++.so.6").decode().strip()
    names = sorted(set(re.findall(r"\b_Z\w+", llvm("llvm-nm", "-D", library).decode())))
    names += ["_Z4gemmIDF16_u6__bf16EvPU3AS1T_Dv4_fPA12_T0_", "_ZN4nest4gemmIL4Mode12ELin3EEEvv",
              "_Z4gemmI4TileEDTcldtfp_4sizeEET_", "_ZZ4gemmvENKUliE0_clEi", "_ZZ4gemmvE4tile__12_",
              "_Z4gemmIiENSt9enable_ifIXsr6traitsIT_EE5validEvE4typeEv", "_Zli5_tilePKc"]
    code = assembled(tmp_path, functions(*names))
    before, after = symbols(code), symbols(renamed(tmp_path, code))
    assert len(set(after)) == len(set(before)) > 5000
    assert not re.search(r"basic_|gemm|[tT]ile|traits|Mode|locale", "".join(after))
    shapes = [[re.sub(r"\w", "w", name) for name in demangled(side, program)]
              for side in (before, after)]
    assert shapes[0] == shapes[1]
    assert translate(tmp_path, "\n".join(demangled(after, program))).splitlines() == demangled(
        before, program)


def test_a_name_that_only_looks_mangled_is_hidden_whole(tmp_path):
    code = assembled(tmp_path, functions("_ZN6falcon28length_is_wrongE", "falcon.stage$2"))
    result = renamed(tmp_path, code)
    assert not re.search(b"falcon|wrong|stage", result)
    assert translated_symbols(tmp_path, result) == symbols(code)


def test_known_and_undefined_names_stay(tmp_path):
    code = build(tmp_path, "-DIMPORTS", "-c", "-emit-llvm")
    code = llvm("llc", "-filetype=obj", "-relocation-model=pic", input=code)
    stay = {"vendor_clock", *(name for name in symbols(code) if name.startswith("__hip_cuid_"))}
    assert len(stay) == 2 and stay <= set(symbols(renamed(tmp_path, code)))

    known = ("__ocml_sin_f32", "amdgcn.device.init", "malloc", "_Znwm")
    code = assembled(tmp_path, functions(*known, "kd", "gemm.managed", "gemm"))
    after = dict(zip(symbols(code), symbols(renamed(tmp_path, code)), strict=True))
    assert all(after[name] == name for name in known) and after["kd"] != "kd"
    assert after["gemm.managed"] == after["gemm"] + ".managed" != "gemm.managed"


def test_shared_variables_that_are_listed_as_undefined_are_renamed(tmp_path):
    code = assembled(tmp_path, functions("_Z6falconv") + ".globl _ZZ6falconvE7staging\n")
    assert symbols(code, "--undefined-only") == ["_ZZ6falconvE7staging"]
    assert b"falcon" not in renamed(tmp_path, code)


def test_sp3_is_in_an_alias_exactly_when_it_was_in_the_name(tmp_path):
    names = ["gemm_Sp3_tile", "sp3a", "asp3Sp3", "gemm_SP3", "_ZN4wasp3fooEv", "_ZN4wasp4foodEv"]
    code = assembled(tmp_path, functions(*names))
    after = dict(zip(symbols(code), symbols(renamed(tmp_path, code)), strict=True))
    for name in names:
        assert after[name] != name
        assert [m.span() for m in re.finditer("[Ss]p3", name)] == [
            m.span() for m in re.finditer("[Ss]p3", after[name])]
        assert ("Sp3" in name) == ("Sp3" in after[name])


def test_short_names_get_distinct_aliases_until_none_is_left(tmp_path):
    names = [*string.ascii_lowercase, *(a + b for a in "bcdfg" for b in "23456789_")]
    code = assembled(tmp_path, functions(*names))
    after = symbols(renamed(tmp_path, code), "--extern-only")
    assert len(set(after)) == len(names) and not set(after) & set(names)

    code = saved(tmp_path, assembled(tmp_path, functions(*string.ascii_letters)))
    result = tool.run("scrub", code, "-o", tmp_path / "no", "--rename=.", "--map", tmp_path / "new",
                      code=2)
    assert "every alias of that length is taken" in result.stderr
    assert not (tmp_path / "no").exists() and not (tmp_path / "new").exists()


def test_one_letter_identifiers_never_run_out_within_longer_names(tmp_path):
    code = assembled(tmp_path, functions(*(f"_ZZ4gemmvE1{c}" for c in string.ascii_letters[:48])))
    result = renamed(tmp_path, code)
    assert len(set(symbols(result))) == len(symbols(code))
    assert translated_symbols(tmp_path, result) == symbols(code)


@pytest.mark.parametrize("pattern", [".", "fused"])
def test_names_that_share_their_ends(tmp_path, pattern):
    code = assembled(tmp_path, functions("gemm", "fused_gemm", "big_fused_gemm", "_ZL8row_gemm"),
                     linked=False)
    assert code.count(b"gemm") == 2
    result = renamed(tmp_path, code, pattern=pattern)
    assert b"fused" not in result and ("gemm" in symbols(result)) == (pattern != ".")
    assert translated_symbols(tmp_path, result) == symbols(code)


@pytest.mark.parametrize("more", [(), ("--keep=match",), ("--accept=match",)])
def test_the_end_of_a_name_that_stays_is_refused(tmp_path, more):
    code = assembled(tmp_path, functions("gemm", "public_gemm"), linked=False)
    assert "shares its bytes" in refusal(tmp_path, code, *more, pattern="^gemm")


def test_linker_inputs_still_link(tmp_path):
    module = build(tmp_path, "-DIMPORTS", "-c", "-emit-llvm")
    caller = llvm("llc", "-filetype=obj", "-relocation-model=pic", "-function-sections",
                  "-data-sections", "-mcpu=gfx942", input=module)
    callee = assembled(tmp_path, functions("vendor_clock"), linked=False)
    llvm("llvm-ar", "rc", tmp_path / "in.a", saved(tmp_path, caller, "falcon_decode.o"),
         saved(tmp_path, callee, "callee.o"))
    assert b".text.falcon_decode" in caller
    result = renamed(tmp_path, (tmp_path / "in.a").read_bytes())
    assert not SECRETS.search(result) and b"vendor_clock" not in result

    def link(archive, root):
        llvm("ld.lld", "-shared", "--no-undefined", "-u", root, saved(tmp_path, archive, "link.a"),
             "-o", tmp_path / "linked")
        return (tmp_path / "linked").read_bytes()
    alias = translate(tmp_path, "falcon_decode", "--outgoing")
    before, after = link((tmp_path / "in.a").read_bytes(), "falcon_decode"), link(result, alias)
    assert sorted(translated_symbols(tmp_path, after)) == sorted(symbols(before))


@pytest.mark.parametrize("version", [OLD_LLVM, 19, 22])
def test_bitcode_compiles_to_the_same_instructions(tmp_path, version):
    flags = [flag.replace("gfx942", "gfx90a") for flag in BARE]
    module = compile_hip(tmp_path, "falcon", *flags, "-g", "-c", "-emit-llvm", "-fgpu-rdc",
                         "-fno-discard-value-names", version=version).read_bytes()
    result = renamed(tmp_path, module)
    assert SECRETS.search(disassembled(module, version))
    assert not SECRETS.search(disassembled(result, version) + result)
    assert list(lowered(result, version).values()) == list(lowered(module, version).values())
    assert translated_symbols(tmp_path, result) == symbols(module)


def test_metadata_that_the_compiler_reads_stays(tmp_path):
    module = assemble(tmp_path, """
        @agent = global i32 0
        @unroll = global i32 0
        !keep = !{!0}
        !0 = !{!"agent", !"llvm.loop.unroll.disable", !"unroll: %agent"}""").read_bytes()
    text = disassembled(renamed(tmp_path, module))
    assert b'!"agent", !"llvm.loop.unroll.disable"' in text and text.count(b"unroll") == 1


def test_a_name_in_inline_assembly_is_refused(tmp_path):
    module = assemble(tmp_path, """
        define void @gemm() {
          call void asm sideeffect "s_branch gemm", ""()
          ret void
        }""").read_bytes()
    assert "cannot be edited" in refusal(tmp_path, module)


def test_a_name_in_the_assembly_of_a_module_is_refused(tmp_path):
    module = assemble(tmp_path, 'module asm ".globl gemm"\n@gemm = global i32 0').read_bytes()
    assert "cannot be edited" in refusal(tmp_path, module)


def test_bitcode_keeps_the_names_that_another_module_defines(tmp_path):
    module = assemble(tmp_path, """
        @declared = external global i32
        @copied = available_externally global i32 1
        @defined = global i32 2""").read_bytes()
    text = disassembled(renamed(tmp_path, module))
    assert b"@declared =" in text and b"@copied =" in text and b"defined" not in text


def test_the_argument_types_of_a_spirv_kernel_follow_its_alias(tmp_path):
    bitcode = llvm("clang", "-x", "cl", "--target=spir64", "-c", "-emit-llvm", "-", "-o", "-", version=OLD_LLVM,
                   input=b"typedef int Tile; __kernel void falcon_decode(__global Tile *p) { *p = 1; }")
    module = output_of(f"llvm-spirv-{OLD_LLVM}", "--preserve-ocl-kernel-arg-type-metadata-through-string", "-o", "-",
                       saved(tmp_path, bitcode, "kernel.bc"))
    assert b'"kernel_arg_type.falcon_decode.Tile*,"' in spirv_text(module)
    text = spirv_text(renamed(tmp_path, module, pattern="falcon"))
    assert b"falcon" not in text and f'"kernel_arg_type.{translate(tmp_path, "falcon_decode", "--outgoing")}.'.encode() in text


def test_spirv_translates_back_under_the_aliases(tmp_path):
    module = fixture("shader.spv")
    text = disassembled(output_of(f"llvm-spirv-{OLD_LLVM}", "-r", "-o", "-",
                                  saved(tmp_path, renamed(tmp_path, module), "result.spv")), OLD_LLVM)
    alias = translate(tmp_path, "shader_kernel", "--outgoing")
    assert f"spir_kernel void @{alias}(".encode() in text and b"shader_kernel" not in text


def test_words_in_spirv_strings_are_masked(tmp_path):
    module = compile_hip(tmp_path, "falcon", "--cuda-device-only", "--offload-arch=amdgcnspirv",
                         "--no-gpu-bundle-output", "-use-spirv-backend", "-O2", "-g",
                         version=22).read_bytes()
    assert SECRETS.search(spirv_text(module))
    assert not SECRETS.search(spirv_text(renamed(tmp_path, module)))


def test_argument_names_follow_their_kernel(tmp_path):
    def kernel(name, argument):
        return {".args": [{".name": argument, ".type_name": "falcon*", ".value_kind": "by_value"}],
                ".name": name, ".symbol": name + ".kd", ".size": 2**40, ".extra": [1.5, b"\xa1x"]}
    document = {"amdhsa.kernels": [kernel("falcon", "by_value"), kernel("copy", "by_value")]}
    code = formats.elf(formats.Section(".note", formats.note(b"AMDGPU", 32, msgpack.packb(document)),
                                       type=formats.NOTE))
    note = formats.sections_of(renamed(tmp_path, code, pattern="falcon"))[".note"].data
    secret, public = msgpack.unpackb(note[20:20 + note[4] + 256 * note[5]])["amdhsa.kernels"]
    alias = secret[".name"]
    assert secret[".symbol"] == alias + ".kd" and secret[".args"][0][".type_name"] == alias + "*"
    assert secret[".args"][0][".name"] != "by_value" == secret[".args"][0][".value_kind"]
    assert (public[".name"], public[".args"][0][".name"]) == ("copy", "by_value")


def test_only_the_types_that_opencl_defines_keep_their_names(tmp_path):
    builtin, own = ["atomic_int*", "image2d_t", "image1d_buffer_t", "float4"], ["atomic_ledger*", "image_mosaic_t"]
    arguments = [{".type_name": name, ".value_kind": "by_value"} for name in builtin + own]
    document = {"amdhsa.kernels": [{".args": arguments, ".name": "falcon", ".symbol": "falcon.kd"}]}
    code = formats.elf(formats.Section(".note", formats.note(b"AMDGPU", 32, msgpack.packb(document)),
                                       type=formats.NOTE))
    result = renamed(tmp_path, code, pattern="falcon")
    assert [name for name in builtin + own if name.encode() in result] == builtin


@pytest.mark.parametrize("version", [OLD_LLVM, 22])
def test_an_opencl_kernel_with_its_arguments_and_format(tmp_path, version):
    source = b"""typedef struct { int n; } Tile;
        int printf(__constant const char *, ...);
        __kernel void falcon_decode(__global Tile *falcon_cache) {
            printf("falcon_decode has %d in falcon_cache", falcon_cache->n);
        }"""
    code = llvm("clang", "-x", "cl", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O0",
                "-cl-kernel-arg-info", "-c", "-", "-o", "-", input=source, version=version)
    result = renamed(tmp_path, code, pattern="^falcon_decode$")
    assert b"falcon" not in result and instructions(result) == instructions(code)
    notes = [llvm("llvm-readelf", "--notes", "-", input=data).decode() for data in (code, result)]
    assert "falcon_cache" in notes[0] == translate(tmp_path, notes[1])
    assert translate(tmp_path, "falcon_decode has %d in falcon_cache", "--outgoing").encode() in result


def test_metadata_that_does_not_decode_is_refused(tmp_path):
    document = msgpack.packb({"amdhsa.kernels": [{".name": "falcon"}]})[:-2]
    code = formats.elf(formats.Section(".note", formats.note(b"AMDGPU", 32, document),
                                       type=formats.NOTE))
    assert "cannot be read" in refusal(tmp_path, code)


def test_coverage_hashes_follow_the_names(tmp_path):
    code = fixture("coverage.hsaco")
    result = renamed(tmp_path, code)
    sections = formats.sections_of(result)
    names = zlib.decompressobj().decompress(sections["__llvm_prf_names"].data[2:]).split(b"\1")
    assert "coverage_kernel" in translate(tmp_path, b" ".join(names).decode()).split()
    digests = [hashlib.md5(name).digest()[:8] for name in names]
    assert digests[0] in sections["__llvm_prf_data"].data
    assert all(digest in sections["__llvm_covfun"].data for digest in digests)
    old = hashlib.md5(b"coverage_kernel").digest()[:8]
    for trace in (old, b"%X" % struct.unpack("<Q", old), b"coverage_kernel"):
        assert trace in code and trace not in result


def with_strings(folder, *strings):
    literals = "".join(f'.asciz "{text}"\n' for text in strings)
    return assembled(folder, functions("falcon_gemm", "llu", "token", "data", "hip", "s") +
                     f'.section .rodata.str1.1,"aMS",@progbits,1\n{literals}', linked=False)


def test_words_in_strings_change_and_conversions_do_not(tmp_path):
    code = with_strings(tmp_path, "in falcon_gemm: %llu %s%dfalcon_gemm, not falcon_gemms",
                        "/data/lab/falcon_gemm.hip")
    strings = loaded(renamed(tmp_path, code))[".rodata.str1.1"].decode().split("\0")
    alias = translate(tmp_path, "falcon_gemm", "--outgoing")
    assert strings[:2] == [f"in {alias}: %llu %s%d{alias}, not falcon_gemms",
                           f"xxxxxxxxx/{alias}.hip"]


def test_an_alias_hides_nothing_from_the_detectors(tmp_path):
    code = with_strings(tmp_path, "token=hunter2", "/data/customers")
    found = findings(saved(tmp_path, code), *options(tmp_path), r"--deny=token=\w+")
    assert {f["kind"] for f in found if f["action"] == "fails"} == {"match", "other-path"}
    result = renamed(tmp_path, code, r"--redact=token=\w+", "--remove=other-path")
    assert b"hunter2" not in result and b"customers" not in result


def test_a_name_in_unproven_data_is_reported_and_not_changed(tmp_path):
    code = assembled(tmp_path, functions("falcon_gemm") +
                     '.rodata\n.long 1\n.ascii "falcon_gemm"\n.long 0x01020304\n')
    assert "no string is proven" in refusal(tmp_path, code)
    assert loaded(renamed(tmp_path, code, "--accept=match"))[".rodata"] == loaded(code)[".rodata"]


def test_printf_formats(tmp_path):
    module = build(tmp_path, "-DPRINTS", "-c", "-emit-llvm")
    assert not SECRETS.search(disassembled(renamed(tmp_path, module)))
    module = build(tmp_path, "-DPRINTS", "-c", "-emit-llvm", "-mprintf-kind=buffered")
    for code in (module, llvm("llc", "-filetype=obj", "-relocation-model=pic", input=module)):
        assert "-mprintf-kind=hostcall" in refusal(tmp_path, code)


def test_kept_debug_info_is_no_place_for_a_name_to_stay(tmp_path, falcon):
    assert "debug info that is kept" in refusal(tmp_path, falcon, "--keep=debug-info")


@pytest.mark.parametrize("more", ["--deny=falcon|sparse_r", "--redact=falcon::mix", "--keep=match"])
def test_hits_in_renamed_names_stop_nothing(tmp_path, falcon, more):
    assert not SECRETS.search(renamed(tmp_path, falcon, more))
