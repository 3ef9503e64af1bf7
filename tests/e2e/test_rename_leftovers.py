"""No name stays in silence: names that no demangler reads, and names outside of symbols."""

import json
import re

import msgpack
import pytest
from support import formats, tool
from support.capture import Process, files_of, fixture
from support.names import assembled, demangled, functions, options, renamed, symbols, translate
from support.oracles import assemble, findings, hip_code, llvm, obstacles, saved

KERNEL = "falcon_gemm_forward"
MODERN = """namespace acme::nightjar {
    template <bool> struct When {}; template <> struct When<true> { using type = int; };
    template <class T> concept Small = sizeof(T) < 16;
    struct Tile {};
    template <class T, typename When<(sizeof(T) > 1)>::type = 0> __attribute__((global)) void guarded(T *y) { y[0] = y[1]; }
    template <Small T> __attribute__((global)) void constrained(T *y, Tile) { y[0] = y[1]; }
    template <auto N> __attribute__((global)) void deduced(float *y) { *y = N; }
    __attribute__((global)) void wide(_BitInt(40) *y) { *y = 1; }
    template __attribute__((global)) void guarded<float>(float *);
    template __attribute__((global)) void constrained<float>(float *, Tile);
    template __attribute__((global)) void deduced<3>(float *); }"""
UNREADABLE = {
    "long": "_ZN4acme8nightjar4gemmI" + "4Tile" * 1000 + "EEvv",
    "many templates": "_ZN4acme8nightjar4gemmI" + "4TileIiE" * 60 + "EEv" + "RT_" * 60,
    "of a later grammar": "_ZN4acme8nightjar4gemmIDzzEEv4Tile",
    "doubling": "_ZN4acme8nightjar4gemmEDp1AI1BIiiE" + "".join(f"S2_IS{n}_S{n}_E" for n in "3456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") + "E",
}


def hits(path, pattern):
    return any(f["kind"] == "match" for f in findings(path, "--deny", pattern, "--keep=compiler-id", code=None))


@pytest.mark.parametrize("pattern, count", [
    ("acme::nightjar", 4), ("^(void )?acme::", 4), (r"nightjar::(guarded|deduced)\b", 2), ("guarded<float", 1),
    (r"^void acme::\w+::deduced<", 1), (r"(?i)NightJar::wide\(", 1), ("nightjar::Tile", 1), (r"\bTile\b", 1),
    ("acme::other", 0), (r"other<|acme::[a-z]+::gone$", 0)])
def test_names_that_todays_clang_writes(tmp_path, pattern, count):
    code = saved(tmp_path, hip_code(MODERN, "-std=c++20"))
    counts = tool.report("scrub", "-n", code, *options(tmp_path, pattern))["given_up"]["renamed"]
    assert (counts["kernels"], counts["kernels_in_all"]) == (count, 4)
    assert hits(code, pattern) == bool(count)


@pytest.mark.parametrize("name", UNREADABLE.values(), ids=UNREADABLE)
def test_names_past_the_demanglers_limits(tmp_path, name):
    code = assembled(tmp_path, functions(name))
    assert hits(saved(tmp_path, code), "acme::nightjar") and not hits(tmp_path / "input", "acme::other")
    assert b"nightjar" not in renamed(tmp_path, code, pattern="acme::nightjar")
    process = Process(tmp_path / "in")
    process.launch(name=name.encode())
    assert "nightjar" in tool.run("list", "--kernels", process.finish()).stdout


def test_an_ordinary_pack_is_still_demangled(tmp_path):
    name = "_ZN4acme4gemmIJifEEEvDpNS_4TileIT_EEDpPS3_"
    process = Process(tmp_path / "in")
    process.launch(name=name.encode())
    assert demangled([name])[0].removeprefix("void ") in tool.run("list", "--kernels", process.finish()).stdout


def test_the_hash_of_an_internal_kernel_stays(tmp_path):
    source = "namespace { __attribute__((global)) void falcon_step(int *p) { *p = 1; } } void *keep() { return (void *)falcon_step; }"
    code = hip_code(source, "-g", "-fgpu-rdc", "-c", "-emit-llvm")
    (suffix,) = set(re.findall(r"\.intern\.\w+", " ".join(symbols(code))))
    assert f"falcon_step(int*) [clone {suffix}]" in tool.run("list", "--kernels", saved(tmp_path, code)).stdout
    after = symbols(renamed(tmp_path, code, pattern=r"::falcon_step\("))
    assert any(name.endswith(suffix) for name in after) and "falcon" not in " ".join(after)


def capture_with(folder, add=lambda process: None):
    process = Process(folder / "in")
    process.launch(name=KERNEL.encode())
    add(process)
    return process.finish()


def is_hidden(root):
    return not any(b"falcon" in data or "falcon" in str(path) for path, data in files_of(root).items())


def test_a_linker_label_gets_the_alias(tmp_path):
    capture = capture_with(tmp_path, lambda p: p.link_data(fixture("module.bc"), f"/srv/{KERNEL}/lib_{KERNEL}2.bc".encode()))
    result = tool.scrub(capture, *options(tmp_path, "falcon"))
    alias = translate(tmp_path, KERNEL, "--outgoing")
    assert is_hidden(result) and f"xxx/lib_{alias}2.bc".encode() in (result / "events.bin").read_bytes()


def test_a_file_that_replay_opens_is_renamed_only_on_request(tmp_path):
    capture = capture_with(tmp_path, lambda p: p.record(469, 727, {332: b"\1", 76: f"{KERNEL}.bc".encode()}))
    assert {kind for kind, detail in obstacles(capture, *options(tmp_path, "falcon")) if "may open" in detail} == {"name"}
    result = tool.scrub(capture, *options(tmp_path, "falcon"), "--remove=name")
    assert is_hidden(result)
    tool.run("compare", capture, result, *options(tmp_path, "falcon"), code=1)


def test_an_argument_is_reported_and_a_buffer_is_not(tmp_path):
    capture = capture_with(tmp_path, lambda p: p.launch(arguments=[b"\1" + KERNEL.encode() + b"\xff"]))
    assert {kind for kind, _ in obstacles(capture, *options(tmp_path, "falcon"))} == {"name"}
    (tmp_path / "other").mkdir()
    tool.scrub(capture_with(tmp_path / "other", lambda p: p.upload(KERNEL.encode())), *options(tmp_path, "falcon"))


def test_a_manifest_gets_the_alias_and_keeps_its_own_words(tmp_path):
    capture = capture_with(tmp_path, lambda p: p.launch(name=b"event_count"))
    manifest = json.loads((capture / "manifest.json").read_text())
    (capture / "manifest.json").write_text(json.dumps(manifest | {"unreplayable_apis": {"hipLaunch": [f"in\n{KERNEL}()"]}}))
    result = tool.scrub(capture, *options(tmp_path))
    after = json.loads((result / "manifest.json").read_text())
    assert is_hidden(result) and after["event_count"] == manifest["event_count"]
    assert translate(tmp_path, after["unreplayable_apis"]["hipLaunch"][0]) == f"in\n{KERNEL}()"


@pytest.mark.parametrize("name, text", [("NOTICE.txt", f"Made for {KERNEL}."), ("notes.txt", f"{'.' * 300_000}{KERNEL}"),
                                        (f"{KERNEL}.log", "nothing")], ids=["notice", "content", "name"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_other_files_go_or_are_reported(tmp_path, name, text, encoding):
    capture = capture_with(tmp_path)
    (capture / name).write_text(text, encoding)
    assert not (tool.scrub(capture, *options(tmp_path, "falcon")) / name).exists()
    found = findings(capture, *options(tmp_path, "falcon"), "--keep=foreign-file")
    assert [f["kind"] for f in found if f["action"] == "fails"] == ["name"]


def test_the_name_of_the_results_own_folder(tmp_path):
    output = tmp_path / f"{KERNEL}.tar"
    tool.run("scrub", capture_with(tmp_path), "-o", output, *options(tmp_path, "falcon"), code=1)
    assert not output.exists()


@pytest.mark.parametrize("before, after", [(b"\xa4\xb3", b"\xa5"), (b"\1_", b"2\1"), (b"\1" b"19", b"Pf\1"), ("é".encode(), b"\xff\1")])
@pytest.mark.parametrize("place", [".rodata", ".text", '.section .note.x,"a",@note\n.long 4, 64, 7\n.asciz "lab"'])
def test_packed_data(tmp_path, place, before, after):
    packed = ",".join(map(str, (before + KERNEL.encode() + after).ljust(64, b"\1")))
    code = saved(tmp_path, assembled(tmp_path, functions(KERNEL) + f"{place}\n.byte {packed}\n"))
    assert {kind for kind, _ in obstacles(code, *options(tmp_path))} == {"name"}
    tool.scrub(code, *options(tmp_path), "--accept=name")


def test_a_note_whose_type_is_damaged(tmp_path):
    name = "falcon_" * 10  # so long that its length reads as a letter
    note = formats.note(b"AMDGPU", 33, msgpack.packb({"amdhsa.kernels": [{".name": name}]}))
    process = Process(tmp_path / "in")
    process.launch(process.module(formats.elf(formats.Section(".note", note, type=formats.NOTE))), name.encode())
    assert {kind for kind, _ in obstacles(process.finish(), *options(tmp_path))} == {"name"}


def test_unreadable_code_that_is_sent_anyway(tmp_path):
    process = Process(tmp_path / "in")
    process.launch(process.module(assembled(tmp_path, functions(KERNEL))), KERNEL.encode())
    process.module(b"a format of the future, with " + KERNEL.encode())
    assert {kind for kind, _ in obstacles(process.finish(), *options(tmp_path), "--keep=unreadable")} == {"name"}


def test_a_name_that_stays_is_reported_if_the_pattern_asks_for_its_identifier(tmp_path):
    code = assembled(tmp_path, functions("_ZN8nightjar8shared_fEv", "_ZN6public8shared_fEv"))
    assert b"6public8shared_f" in renamed(tmp_path, code, pattern="nightjar")
    code = assembled(tmp_path, functions("_ZN8nightjar4gemmEv") + ".globl _ZN8nightjar8importedEv\n")
    assert "a name that stays" in "".join(d for _, d in obstacles(saved(tmp_path, code), *options(tmp_path, "nightjar")))


@pytest.mark.parametrize("flags", [(), ("-g",), ("-g", "-c", "-emit-llvm"), ("-gz", "-g")])
def test_the_words_of_the_formats_are_no_names(tmp_path, flags):
    words = "block_count group_size global_buffer value_kind seg_size recursion features protector omnipotent wchar_size " \
            "singlethread dereferenceable code_object_version str_offsets"
    source = "".join(f"namespace lab {{ __attribute__((global)) void {word}(int *p) {{ *p = 1; }} }}" for word in words.split())
    assert b"3lab" not in renamed(tmp_path, hip_code(source, *flags))


@pytest.mark.parametrize("word", ["hidden_states", "amdgpu_gemm", "amdgcn_gemm", "amdhsa_gemm", "kernel_arg_pack"])
def test_a_name_that_only_starts_as_a_word_of_the_formats_is_reported(tmp_path, word):
    code = assembled(tmp_path, functions(word) + f".globl {word}_imported\n")
    assert "a name that stays" in "".join(d for _, d in obstacles(saved(tmp_path, code), *options(tmp_path, word)))


def test_the_words_of_every_hidden_argument_are_no_names(tmp_path):
    source = """extern "C" __attribute__((global)) void first(long *p) {
        extern __attribute__((shared)) long lds[]; lds[*p] = (long)__builtin_amdgcn_implicitarg_ptr(); *p = lds[0]; }"""
    kinds = set(re.findall(rb"hidden_(\w{8,})", hip_code(source, "-O0")))
    assert len(kinds) > 15
    source += "".join(f"namespace lab {{ __attribute__((global)) void {kind.decode()}() {{}} }}" for kind in kinds)
    assert kinds <= set(re.findall(rb"hidden_(\w+)", renamed(tmp_path, hip_code(source, "-O0"))))


def test_the_type_of_an_opencl_argument(tmp_path):
    source = b"""typedef struct { float gate; } secret_params;
        kernel void falcon_route(global secret_params *p, global float4 *q, read_only image2d_t i) { p->gate = q->x; }"""
    code = llvm("clang", "-x", "cl", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O2", "-c", "-", "-o", "-",
                input=source)
    result = renamed(tmp_path, code, pattern="falcon")
    assert b"secret_params" in code and b"secret" not in result and b"float4*" in result and b"image2d_t" in result


def test_text_that_only_the_compiler_reads(tmp_path):
    module = assemble(tmp_path, 'define void @nightjar() "dontcall-warn"="nightjar" { ret void }')
    assert {kind for kind, _ in obstacles(module, *options(tmp_path))} == {"name"}


def test_a_pattern_that_matches_no_name_is_a_warning(tmp_path):
    capture = capture_with(tmp_path)
    arguments = [*options(tmp_path, "falcon"), "--rename=Nightjar", "--rename=gemm"]
    said = tool.run("scrub", capture, "-o", tmp_path / "out", *arguments)
    assert re.findall(r"warning: rename pattern (\d) matches no name", said.stderr) == ["2"] and "1 of 1 kernel" in said.stdout
    assert not tool.run("check", tmp_path / "out", *options(tmp_path, "falcon")).stderr
    assert not tool.run("compare", capture, tmp_path / "out", *arguments).stderr


@pytest.mark.parametrize("pattern", ["^(?=.*gemm)(?=.*falcon)", "^(?!.*public)", r"(?i)\A(?!.*PUBLIC)(?=.*_)"])
def test_a_pattern_of_lookaheads(tmp_path, pattern):
    kept = ["public_gemm", "_ZN6public4gemmITnDaLi3EEEvv"]
    code = saved(tmp_path, assembled(tmp_path, functions(KERNEL, *kept)))
    assert not tool.run("scrub", code, "-o", tmp_path / "out", *options(tmp_path, pattern)).stderr
    assert set(symbols(code.read_bytes())) - set(symbols((tmp_path / "out").read_bytes())) == {KERNEL}


def test_aliases_keep_the_prefix_that_the_replayer_tests(tmp_path):
    names = [f"Cijk_Alik_Bljk_MT{n}x128" for n in range(300)] + ["Cijk_A", "my_Cijk_"]
    code = assembled(tmp_path, functions(*names))
    after = dict(zip(symbols(code), symbols(renamed(tmp_path, code)), strict=True))
    assert all(after[name] != name and after[name].startswith("Cijk_") == name.startswith("Cijk_") for name in names)
    assert translate(tmp_path, " ".join(after[name][:13] + "..." for name in names[:300])).split() == names[:300]


def test_an_alias_from_a_map_of_release_0_2_0_is_kept(tmp_path):
    old = {"format": "hrrscrub-map", "version": 1, "key": "0" * 64, "aliases": {"k7Qm2Bxxx": "Cijk_Alik"}, "kernels": [], "files": []}
    (tmp_path / "map.json").write_text(json.dumps(old))
    assert "k7Qm2Bxxx" in symbols(renamed(tmp_path, assembled(tmp_path, functions("Cijk_Alik"))))
