"""An assert helper with one caller, whose loop over __FILE__ the compiler unrolls or peels."""

import pytest

from support import tool
from support.oracles import llvm, loaded, obstacles, saved

TARGETS = ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"]
COPIED = {("source-path", "the compiler has copied it into the instructions; "
                          "use __FILE_NAME__ in place of __FILE__")}
IN_DOUBT = {("other-path", "nothing proves that all of it is a string")}
# What a helper does with each character.
WRITES = {
    "flat": "*(volatile char *)log++ = c",
    "global": "*(volatile SPACE(1) char *)log++ = c",
    "shared": "*(volatile SPACE(3) char *)log++ = c",
    "private": "*(volatile SPACE(5) char *)log++ = c",
    "port": "*(volatile char *)log = c",
    "ring": "log[4 + ++*(unsigned *)log % 256] = c",
    "terminated": "*(volatile char *)log++ = c, *(volatile char *)log = 0",
    "strided": "log[0] = c, log += 3",
    "shorts": "*(volatile short *)log = c, log += 2",
    "ints": "*(int *)log = c, log += 4",
}
MERGED = "*log++ = c"


def compiled(folder, target, *flags, write=WRITES["flat"], file="lab/src/k.hip", text="__FILE__"):
    source = f"""
#define SPACE(n) __attribute__((address_space(n)))
__attribute__((device, noinline)) void report(char *log, const char *s)
{{
    while (char c = *s++) {write};
}}
#line 1 "{file}"
extern "C" __attribute__((global)) void k(char *log, int n) {{ if (n < 3) report(log, {text}); }}"""
    llvm("clang", "-xhip", "-nogpuinc", "-nogpulib", "--cuda-device-only", "--no-gpu-bundle-output",
         f"--offload-arch={target}", "-O3", *flags, "-", "-o", folder / "compiled",
         input=source.encode(), version=22)
    return folder / "compiled"


def assert_fails_as_copied(source):
    assert b"k.hip" not in source.read_bytes()
    assert obstacles(source) == COPIED


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("target", TARGETS)
def test_a_path_that_is_stored_a_character_at_a_time_fails(tmp_path, target, write):
    assert_fails_as_copied(compiled(tmp_path, target, write=WRITES[write], file="/home/lab/k.hip"))


@pytest.mark.parametrize("level", ["-O1", "-O2"])
@pytest.mark.parametrize("file, text", [
    ("A/k.hip", "__FILE__"), ("C:\\\\lab\\\\k.hip", "__FILE__"), ("caf\u00e9/k.hip", "__FILE__"),
    ("lab/k.hip", '"n > 0" __FILE__ "failed"')])
def test_however_short_it_is_and_whatever_is_around_it(tmp_path, level, file, text):
    assert_fails_as_copied(compiled(tmp_path, "gfx1100", level, "-funroll-loops", file=file, text=text))


@pytest.mark.parametrize("file", ["src/k.hip", "../lab/k.hip"])
@pytest.mark.parametrize("target", TARGETS)
def test_so_does_a_short_one_whose_stores_were_merged(tmp_path, target, file):
    assert obstacles(compiled(tmp_path, target, write=MERGED, file=file)) == COPIED


@pytest.mark.parametrize("target", TARGETS)
def test_the_advice_works(tmp_path, target):
    tool.scrub(compiled(tmp_path, target, text='"n / 2 > 0, in/out: " __FILE_NAME__'))


@pytest.mark.parametrize("write", ["flat", "ring", "terminated", "ints"])
def test_bitcode_stores_it_so_too(tmp_path, write):
    flags = "gfx942", "-c", "-emit-llvm"
    assert obstacles(compiled(tmp_path, *flags, write=WRITES[write], file="/home/lab/k.hip")) == COPIED
    tool.scrub(compiled(tmp_path, *flags, write=WRITES[write], text="__FILE_NAME__"))


def assembled(folder, target, lines):
    return saved(folder, llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}",
                              *["-mattr=+real-true16"] * (target == "gfx1100"), "-filetype=obj",
                              input="\n".join(lines).encode(), version=22))


@pytest.mark.parametrize("target, step", [
    ("gfx900", "v_mov_b32 v7, {c} << 16\nv_mov_b32 v8, 47\nbuffer_store_byte_d16_hi v7, off, s[0:3], s32"),
    ("gfx900", "s_movk_i32 s5, {c}\nv_mov_b32_e64 v7, s5\nv_mov_b32 v8, 47\nds_write_b8 v0, v7"),
    ("gfx900", "v_mov_b32 v2, {c}\ns_swappc_b64 s[30:31], s[4:5]"),
    ("gfx1030", "s_mov_b32 s5, {c}\nv_mov_b32 v7, s5\nbuffer_store_byte v7, off, s[0:3], s32"),
    ("gfx1100", "v_mov_b16 v200.h, {c}\nds_store_b8_d16_hi v0, v200"),
    ("gfx1201", "v_dual_add_f32 v6, v1, v2 :: v_dual_mov_b32 v7, {c}\nbuffer_store_b8 v7, off, s[0:3], s32"),
    ("gfx1201", "v_mov_b32 v2, {c}\ns_swappc_b64 s[30:31], s[4:5]"),
    ("gfx1250", "s_mov_b32 s5, {c}\nv_dual_mov_b32 v6, 1 :: v_dual_mov_b32 v8, s5\nscratch_store_b8 v0, v8, off"),
])
def test_rarer_moves_and_stores(tmp_path, target, step):
    assert_fails_as_copied(assembled(tmp_path, target, (step.format(c=c) for c in b"/home/lab/k.hip")))


def test_stores_in_another_order_than_the_text(tmp_path):
    steps = [f"v_mov_b32 v2, {c}\nflat_store_byte v[0:1], v2 offset:{at}"
             for at, c in enumerate(b"lab/k.hip")]
    assert_fails_as_copied(assembled(tmp_path, "gfx900", steps[1::2] + steps[::2]))


def test_a_short_table_of_wider_numbers_is_no_path(tmp_path):
    tool.scrub(assembled(tmp_path, "gfx900", (f"v_mov_b32 v2, {c}\nflat_store_dword v[0:1], v2"
                                              for c in b"A/Q.c")))


@pytest.mark.parametrize("folder", ["private-lab", "C:/lab", "../lab", "/cluster/lab"])
@pytest.mark.parametrize("target", ["gfx942", "gfx1100", "gfx1250"])
def test_a_first_character_that_was_peeled_off_is_masked_too(tmp_path, target, folder):
    source = compiled(tmp_path, target, "-O1", file=f"{folder}/k.hip")
    expected = loaded(source.read_bytes())
    assert folder.encode() in expected[".rodata"]
    expected[".rodata"] = expected[".rodata"].replace(folder.encode(), b"x" * len(folder))
    assert loaded(tool.scrub(source).read_bytes()) == expected


def test_after_a_table_it_is_in_doubt(tmp_path):
    code = assembled(tmp_path, "gfx900", [
        "v_mov_b32 v2, 'p'",
        *(f"s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, {to}@rel32@lo+4" for to in (".Ldigits", ".Lrest")),
        '.rodata\n.Ldigits: .ascii "0123456789p"\n.Lrest: .asciz "rivate-lab/k.hip"\n'])
    assert obstacles(code) == IN_DOUBT
    assert b"0123456789xxxxxxxxxxx/k.hip" in tool.scrub(code, "--remove", "other-path").read_bytes()
