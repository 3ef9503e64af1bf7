"""What proves that a path in an ELF file is a string, and what becomes of the others."""

import hashlib
import re

import pytest

from support import tool
from support.capture import fixture
from support.oracles import BARE, findings, leaks, llvm, loaded, obstacles, saved, scrubbed

FOLDER = "/home/private-lab/src"
IN_DOUBT = {("other-path", "nothing proves that all of it is a string")}
DIGITS = '.rodata\n.Ldigits: .ascii "0123456789abcdef"\n'
PRINTF = 'extern "C" __attribute__((device)) int printf(const char *, ...);'
# How each family computes an address; the offset makes up for what follows s_getpc_b64.
ADD_32 = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, {0}@rel32@lo+4\ns_addc_u32 s5, s5, {0}@rel32@hi+12\n"
ADDRESS_OF = {
    "gfx900": ADD_32, "gfx950": ADD_32, "gfx1010": ADD_32, "gfx1151": ADD_32,
    "gfx1201": "s_getpc_b64 s[4:5]\ns_wait_alu 0xfffe\ns_sext_i32_i16 s5, s5\n"
               "s_add_co_u32 s4, s4, {0}@rel32@lo+12\n",
    "gfx1250": "s_get_pc_i64 s[4:5]\ns_add_nc_u64 s[4:5], s[4:5], {0}@rel64+4\n",
}


def assembled(folder, text, target="gfx900", linked=True):
    code = saved(folder, llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}",
                              "-filetype=obj", input=text.encode(), version=22))
    return saved(folder, llvm("ld.lld", "-shared", code, "-o", "-", version=22)) if linked else code


def compiled(folder, text, *flags, file=f"{FOLDER}/k.hip"):
    text = f'#define KERNEL extern "C" __attribute__((global)) void\n#line 1 "{file}"\n{text}\n'
    llvm("clang", "-xhip", "-nogpuinc", "-nogpulib", "-O2", *BARE, *flags, "-", "-o",
         folder / "compiled", input=text.encode(), version=22)
    return folder / "compiled"


def assert_masks_only(source, *folders, options=()):
    expected = loaded(source.read_bytes())
    for folder in map(str.encode, folders):
        assert folder in expected[".rodata"]
        expected[".rodata"] = expected[".rodata"].replace(folder, b"x" * len(folder))
    assert loaded(tool.scrub(source, *options).read_bytes()) == expected


@pytest.mark.parametrize("linked", [True, False])
@pytest.mark.parametrize("target", ADDRESS_OF)
def test_an_address_in_the_code_parts_a_table_from_a_string(tmp_path, target, linked):
    code = "".join(ADDRESS_OF[target].format(label) for label in (".Ldigits", ".Lfile"))
    text = code + DIGITS + '.Lfile: .asciz "private-lab/k.hip"\n'
    assert_masks_only(assembled(tmp_path, text, target, linked), "private-lab")


@pytest.mark.parametrize("linked", [True, False])
def test_so_does_a_pointer_in_the_data(tmp_path, linked):
    text = DIGITS + '.Lfile: .asciz "private-lab/k.hip"\n.data\n.quad .Lfile\n'
    assert_masks_only(assembled(tmp_path, text, linked=linked), "private-lab")


@pytest.mark.parametrize("path", [f"{FOLDER}/k.hip", "private-lab/k.hip"])
def test_with_neither_the_path_is_in_doubt(tmp_path, path):
    source = assembled(tmp_path, ADD_32.format(".Ldigits") + DIGITS + f'.asciz "{path}"\n')
    assert obstacles(source) == IN_DOUBT
    assert loaded(tool.scrub(source, "--keep", "other-path").read_bytes()) == loaded(source.read_bytes())


def test_so_is_one_that_a_symbol_cuts_in_a_linked_section_of_strings(tmp_path):
    text = ('.section .strings,"aMS",@progbits,1\n.globl head\n.type head,@object\n.size head, 12\n'
            f'head: .asciz "{FOLDER}/kernels/attention/k.hip"\n')
    source = assembled(tmp_path, text)
    assert obstacles(source) == IN_DOUBT
    assert b"kernels" not in tool.scrub(source, "--remove", "other-path").read_bytes()


def test_so_is_one_among_numbers_in_a_literal(tmp_path):
    text = f'.rodata\n.type .str.1,@object\n.str.1: .asciz "\\1\\2\\0{FOLDER}/k.hip"\n.size .str.1, .-.str.1\n'
    assert obstacles(assembled(tmp_path, text)) == IN_DOUBT


def test_a_path_in_a_structure_is_masked_only_on_request(tmp_path):
    source = compiled(tmp_path, """
        struct site { float weight; char file[64]; int line; };
        __attribute__((constant)) site sites[] = {{1000.5f, __FILE__, 7}};
        KERNEL k(site *y, int n) { *y = sites[n]; }""")
    assert obstacles(source) == IN_DOUBT
    new = tool.scrub(source, "--remove", "other-path").read_bytes()
    assert b"\0\x20\x7a\x44" + b"x" * len(FOLDER) + b"/k.hip\0" in new


def test_strings_that_share_a_tail_are_masked_whole(tmp_path):
    source = compiled(tmp_path, 'KERNEL k(const char **s) { s[0] = __FILE__; s[1] = "src/k.hip"; }',
                      "-Xoffload-linker", "-O2")
    assert loaded(source.read_bytes())[".rodata"].count(b"k.hip") == 1
    assert_masks_only(source, FOLDER)


def test_a_file_of_which_only_the_base_name_is_used(tmp_path):
    text = "KERNEL k(const char **s) { *s = &__FILE__[sizeof __FILE__ - sizeof __FILE_NAME__]; }"
    assert_masks_only(compiled(tmp_path, text), FOLDER)
    assert obstacles(compiled(tmp_path, text, file="private-lab/src/k.hip")) == IN_DOUBT


def test_what_hiprtc_compiles_needs_no_suffix(tmp_path):
    folder = "/tmp/private-lab/comgr-5c0417/input"
    source = compiled(tmp_path, "KERNEL k(const char **s) { *s = __FILE__; }",
                      file=f"{folder}/CompileSourcectvYSA")
    assert_masks_only(source, folder)


def test_a_file_url_is_a_path(tmp_path):
    path = f"{FOLDER}/libk.so#offset=4096"
    source = compiled(tmp_path, f'KERNEL k(const char **s) {{ *s = "file://{path}"; }}')
    assert obstacles(source) == {("other-path", "the program may use it")}
    assert_masks_only(source, path, options=("--remove", "other-path"))


def test_a_finding_names_the_kernel_that_uses_the_string(tmp_path):
    source = compiled(tmp_path, "KERNEL locate(const char **s) { *s = __FILE__; }")
    assert [found["symbol"] for found in findings(source, "--show-values")
            if found["kind"] == "source-path"] == ["locate"]


@pytest.mark.parametrize("length", [9, 47, 303])
def test_a_hit_inside_a_name_gives_the_whole_name(tmp_path, length):
    name = "a_falcon_".ljust(length, "k")
    source = compiled(tmp_path, f"KERNEL {name}(int *y) {{ *y = 1; }}")
    hits = [found for found in findings(source, "--show-values", "--deny", "falcon")
            if found["kind"] == "match"]
    assert {found["section"] for found in hits} == {".note", ".dynstr", ".strtab"}
    assert {found["symbol"].partition(".")[0] for found in hits} == {name}


def test_instructions_that_spell_a_path_are_none(tmp_path):
    text = "".join(f"v_{('add', 'sub')[v % 2]}_u32 v{v + 1}, s47, v{v}\n" for v in range(50, 60))
    source = assembled(tmp_path, 3 * text)
    assert re.search(rb"(/[a-z]{3}){8}", source.read_bytes())
    assert_masks_only(source)


def printing(folder, call, *flags, target="gfx942"):
    module = compiled(folder, PRINTF + f"KERNEL k(int n) {{ {call}; }}", "-c", "-emit-llvm",
                      "-mprintf-kind=buffered", f"--offload-arch={target}",
                      "--no-offload-arch=gfx90a", *flags)
    return saved(folder, llvm("llc", "-relocation-model=pic", "-filetype=obj", module, "-o", "-",
                              version=22))


@pytest.mark.parametrize("target", ["gfx942", "gfx1030", "gfx1201", "gfx1250"])
def test_a_path_that_printf_puts_in_literals_fails(tmp_path, target):
    source = printing(tmp_path, 'printf("%s:%d", __FILE__, n)', target=target)
    assert b"private-lab" not in source.read_bytes()
    ((kind, why),) = obstacles(source)
    assert kind == "source-path" and "buffered printf" in why


def test_so_does_one_that_the_compiler_copies_there(tmp_path):
    source = compiled(tmp_path, "KERNEL k(char *s) { __builtin_memcpy(s, __FILE__, sizeof __FILE__); }")
    assert any("copied it into the instructions" in why for _, why in obstacles(source))


def test_other_text_in_literals_is_no_path(tmp_path):
    tool.scrub(printing(tmp_path, 'printf("%s %s", "input/output error", "a rate in bytes/second")'))


def test_the_md5_of_a_format_is_as_bad_as_its_path(tmp_path):
    source = printing(tmp_path, 'printf(__FILE__ ":%d", n)')
    digest = hashlib.md5(f"{FOLDER}/k.hip:%d".encode()).digest()
    masked = tool.scrub(source, "--accept", "source-path")
    assert b"private-lab" not in masked.read_bytes() and digest[:4] in masked.read_bytes()
    for code in source, masked:
        ((kind, why),) = obstacles(code)
        assert kind == "source-path" and "MD5" in why


@pytest.mark.parametrize("call", ['printf("%s:%d", __FILE__, n)', 'printf(__FILE__ ":%d", n)'])
def test_both_cures_for_buffered_printf_work(tmp_path, call):
    ((_, why),) = obstacles(printing(tmp_path, call))
    assert "__FILE_NAME__" in why
    tool.scrub(printing(tmp_path, call.replace("__FILE__", "__FILE_NAME__")))
    cured = tool.scrub(printing(tmp_path, call, why.split()[-1]))
    assert b"private-lab" not in cured.read_bytes()


def flang_constant(text, binding=""):
    name = "_QQclX" + text.hex().upper()
    return (f".rodata\n{binding and f'{binding} {name}'}\n.type {name},@object\n"
            f"{name}: .byte {','.join(map(str, text))}\n.size {name},{len(text)}\n")


def test_a_symbol_that_spells_a_path_in_hex_is_masked(tmp_path):
    old, new = (assembled(tmp_path, flang_constant(folder + b"/k.f90\0")).read_bytes()
                for folder in (b"/srv/private-lab", b"x" * 16))
    assert scrubbed(tmp_path, old, "--keep", "compiler-id") == new


def test_unless_the_loader_holds_that_name(tmp_path):
    source = assembled(tmp_path, flang_constant(b"/srv/private-lab/k.f90\0", ".weak"))
    assert obstacles(source) == {("source-path", "a symbol's name spells it in hex")}


@pytest.mark.parametrize("last", [b"\xe9", b"a", b"/"])
def test_the_masks_of_two_objects_may_touch(tmp_path, last):
    data = fixture("assert.hsaco").replace(b"gpu.h\0/", b"gpu.h" + last + b"/")
    assert data != fixture("assert.hsaco") and not leaks(scrubbed(tmp_path, data, "--remove=other-path"))
