"""--remove unused inside hand-written code, whose symbols have no size."""

import pytest
from support.assembly import assembled
from support.capture import u32
from support.oracles import Comgr
from support.trimming import kernels_of, symbols_of, trimmed

GPUS = ["gfx803", "gfx906", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201", "gfx1250"]
MARKS = {"other": 0x5EC2E701, "ran": 0x600DF00D, "last": 0x5EC2E702}


def between_others(body, **options):
    """The kernels start 256 bytes apart, each with a mark of 8 bytes."""
    return assembled({name: f"s_mov_b32 s20, {mark}\n" + (body if name == "ran" else "s_endpgm") for name, mark in MARKS.items()}, **options)


def staying(result):
    return [name for name, mark in MARKS.items() if u32(mark) in result.image]


ADD = "s_add_i32 s10, target - . - 4, 4\n"
JUMPS = {
    "forward": f"s_getpc_b64 s[8:9]\n{ADD}s_add_u32 s8, s8, s10\ns_addc_u32 s9, s9, 0\ns_setpc_b64 s[8:9]\ntarget: s_endpgm",
    "back": f"target: s_getpc_b64 s[8:9]\n{ADD}s_abs_i32 s10, s10\ns_sub_u32 s8, s8, s10\ns_subb_u32 s9, s9, 0\ns_setpc_b64 s[8:9]",
    "by sign": f"""s_getpc_b64 s[8:9]\n{ADD}s_cmp_ge_i32 s10, 0\ns_cbranch_scc1 positive\ns_abs_i32 s10, s10
        s_sub_u32 s8, s8, s10\ns_subb_u32 s9, s9, 0\ns_setpc_b64 s[8:9]
        positive: s_add_u32 s8, s8, s10\ns_addc_u32 s9, s9, 0\ns_setpc_b64 s[8:9]\n.fill 100, 4, 0xbf800001\ntarget: s_endpgm""",
    "call": f"""s_getpc_b64 s[8:9]\n{ADD}s_add_u32 s8, s8, s10\ns_addc_u32 s9, s9, 0\ns_branch on
        on: s_swappc_b64 s[12:13], s[8:9]\ns_endpgm\ntarget: v_mov_b32 v0, 0\ns_setpc_b64 s[12:13]"""}


@pytest.mark.parametrize("jump", JUMPS)
@pytest.mark.parametrize("gpu", GPUS)
def test_a_kernel_with_long_jumps_stays_alone(tmp_path, gpu, jump):
    result = trimmed(tmp_path, between_others(JUMPS[jump], gpu=gpu), "ran")
    assert staying(result) == ["ran"] and not result.doubts() and kernels_of(result.image) == {"ran"}
    assert b"other" not in result.image and b"last" not in result.image and "label_start_of_ran" in symbols_of(result.image)


# A second word that would be a jump out of the kernel, if it were taken for an instruction.
LOOKALIKE = {"gfx803": 0xBF820045, "gfx906": 0xBF820045, "gfx942": 0xBF820045, "gfx950": 0xBF820045, "gfx1030": 0xBF820045}
LONG = {
    "": ["s_mov_b32 s1, {0}", "s_add_u32 s1, {0}, s2", "s_cmp_eq_u32 s1, {0}", "s_setreg_imm32_b32 hwreg(1), {0}",
         "v_mov_b32 v1, {0}", "v_add_f32 v1, {0}, v2", "v_mov_b32_dpp v1, v2 quad_perm:[1,0,3,2]", "flat_load_dword v1, v[2:3]"],
    "gfx803 gfx906": ["v_madak_f32 v1, v2, v3, {0}", "v_madmk_f32 v1, v2, {0}, v3", "v_add_f32_sdwa v1, v2, v3 src0_sel:WORD_1"],
    "gfx942 gfx950 gfx1030 gfx1100 gfx1151 gfx1201 gfx1250": ["v_fmaak_f32 v1, v2, v3, {0}", "v_fmamk_f32 v1, v2, {0}, v3"],
    "gfx1030 gfx1100 gfx1151 gfx1201 gfx1250": ["v_fma_f32 v1, v2, v3, {0}", "v_pk_add_f16 v1, {0}, v2",
                                                "v_mov_b32_dpp v1, v2 dpp8:[0,1,2,3,4,5,6,7]"],
    "gfx1030 gfx1100": ["image_load v1, [v2, v4], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D"],
    "gfx1100 gfx1151 gfx1201 gfx1250": ["v_dual_mov_b32 v0, {0} :: v_dual_mov_b32 v1, v2", "v_dual_fmaak_f32 v0, v1, v2, {0} :: v_dual_mov_b32 v1, v4",
                                        "v_fma_f32_e64_dpp v1, v2, v3, v4 quad_perm:[1,0,3,2]"],
    "gfx1151 gfx1201 gfx1250": ["s_fmaak_f32 s1, s2, s3, {0}", "s_fmamk_f32 s1, s2, {0}, s3"],
    "gfx1250": ["s_mov_b64 s[2:3], {0}{0:08x}", "v_mov_b64 v[2:3], {0}{0:08x}", "v_dual_fma_f32 v0, v1, v2, v3 :: v_dual_mov_b32 v5, v6"]}


@pytest.mark.parametrize("gpu", GPUS)
def test_no_part_of_an_instruction_is_taken_for_a_jump(tmp_path, gpu):
    """Each instruction is also jumped to, which shows any that is read as too long."""
    word = LOOKALIKE.get(gpu, 0xBFA00045)
    lines = [line.replace("{0}{0:08x}", f"{word:#x}{word:08x}").format(word)
             for gpus, lines in LONG.items() if gpu in gpus.split() or not gpus for line in lines]
    body = "".join(f"s_cbranch_scc0 behind_{number}\n{line}\nbehind_{number}:\n" for number, line in enumerate(lines))
    result = trimmed(tmp_path, between_others(body + "s_endpgm", gpu=gpu), "ran")
    assert staying(result) == ["ran"] and not result.doubts()


@pytest.mark.parametrize("gpu", ["gfx906", "gfx1030", "gfx1201"])
@pytest.mark.parametrize("body, needed", [
    ("s_branch -65", ["other", "ran"]), ("s_cbranch_scc1 63\ns_endpgm", ["ran", "last"]),
    ("s_call_b64 s[8:9], -65\ns_endpgm", ["other", "ran"]), ("v_mov_b32 v0, 0", ["ran", "last"]),
    ("s_branch behind\ns_endpgm\nbehind:", ["ran", "last"])], ids=["jump", "branch", "call", "no end", "into the padding"])
def test_instructions_of_another_kernel_stay_if_it_is_entered_but_its_name_goes(tmp_path, gpu, body, needed):
    result = trimmed(tmp_path, between_others(body, gpu=gpu), "ran")
    assert staying(result) == needed and "instructions of another kernel" in result.doubts()
    assert kernels_of(result.image) == {"ran"} and not {"other", "last"} & symbols_of(result.image).keys()


@pytest.mark.parametrize("body", [
    "s_load_dwordx2 s[8:9], s[0:1], 0\ns_waitcnt 0\ns_setpc_b64 s[8:9]", "s_setpc_b64 s[8:9]",
    "s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, s4\ns_addc_u32 s9, s9, 0\ns_setpc_b64 s[8:9]",
    "s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, 20\ns_add_u32 s8, s8, s4\ns_swappc_b64 s[10:11], s[8:9]\ns_endpgm",
    "s_getpc_b64 s[8:9]\nv_mov_b32 v0, s8\ns_endpgm", "s_cbranch_join s8\ns_endpgm", "s_rfe_b64 s[8:9]", ".long 0xffffffff\ns_endpgm",
    "s_branch 1\ns_mov_b32 s1, 0xbf810000\ns_endpgm", "s_branch 0x7000"])
def test_all_stays_where_a_jump_is_not_understood(tmp_path, body):
    result = trimmed(tmp_path, between_others(body), "ran")
    assert staying(result) == list(MARKS) and "not understood" in result.doubts()


def test_what_is_not_understood_in_a_kernel_that_goes_does_not_matter(tmp_path):
    result = trimmed(tmp_path, between_others("s_setpc_b64 s[8:9]"), "last")
    assert staying(result) == ["last"] and not result.doubts()


def test_a_prefetch_is_no_reference(tmp_path):
    body = "s_getpc_b64 s[8:9]\ns_prefetch_inst s[8:9], 0x1000, m0, 31\ns_endpgm"
    assert staying(trimmed(tmp_path, between_others(body, gpu="gfx1201"), "ran")) == ["ran"]


def test_data_with_only_labels_stays_in_doubt(tmp_path):
    body = """s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, first@rel32@lo + 4\ns_addc_u32 s9, s9, first@rel32@hi + 12
        s_load_dword s1, s[8:9], s4\ns_endpgm\n.data\nfirst: .long 0x0DA7A001\nsecond: .long 0x0DA7A002"""
    result = trimmed(tmp_path, between_others(body), "ran")
    assert u32(0x0DA7A001, 0x0DA7A002) in result.image and "no symbols" in result.doubts() and staying(result) == ["ran"]


@pytest.mark.parametrize("lead_in, is_index", [
    ("v_mov_b32 v1, 0", False),
    ("v_mov_b32 v1, 0\nv_mov_b32 v0, v5\ns_cbranch_scc0 done", False),
    ("s_cbranch_scc0 joined\nv_mov_b32 v1, 0\njoined:", True),
    ("v_mov_b32 v1, 0\ns_swappc_b64 s[10:11], s[12:13]", True),
    ("v_mov_b32 v1, 0\ns_or_b64 exec, exec, s[10:11]", True),
    ("v_mov_b32 v1, 0\ns_or_saveexec_b64 s[10:11], s[10:11]", True),
    ("v_mov_b32 v1, 0\nv_mad_u64_u32 v[0:1], s[10:11], v4, v5, v[0:1]", True),
    ("s_set_vgpr_msb 0x40\nv_mov_b32 v1, 0\ns_set_vgpr_msb 0", True)],
    ids=["constant", "constant before a branch", "two paths", "a call", "lanes wake", "other lanes", "upper half", "another bank"])
def test_an_offset_is_fixed_only_if_nothing_else_can_be_in_its_register(tmp_path, lead_in, is_index):
    tables = "".join(f".globl {name}\n.type {name},@object\n.size {name}, 8\n{name}: .quad {mark}\n"
                     for name, mark in (("before", 0x0DA7A001), ("table", 0x0DA7A002)))
    body = f"""s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, table@rel32@lo + 3\ns_addc_u32 s9, s9, table@rel32@hi + 11
        {lead_in}\nglobal_load_ubyte v2, v1, s[8:9]\ndone: s_endpgm\n.data\n.protected table\n{tables}"""
    image = between_others(body, gpu="gfx1250" if "vgpr_msb" in lead_in else "gfx942")
    assert (u32(0x0DA7A002) in trimmed(tmp_path, image, "ran").image) == is_index


def test_a_kernel_that_others_may_start_stays_in_doubt(tmp_path):
    result = trimmed(tmp_path, between_others("s_endpgm", metadata=", .device_enqueue_symbol: handle"), "ran")
    assert staying(result) == ["other", "ran"] and "other kernels may start" in result.doubts()


def test_the_last_note_stays_with_no_kernel_in_it(tmp_path):
    result = trimmed(tmp_path, between_others("s_endpgm"))
    assert not staying(result) and Comgr(result.image).metadata()[b"amdhsa.kernels"] == []


@pytest.mark.parametrize("strip", [False, True])
def test_code_with_no_notes_is_trimmed_too(tmp_path, strip):
    result = trimmed(tmp_path, between_others("s_endpgm", metadata=None, strip=strip), "ran")
    assert staying(result) == ["ran"] and b"other" not in result.image


@pytest.mark.parametrize("head", [b"plain ", "caf\xe9".encode(), b"bell\a", b"\1"])
def test_a_string_keeps_the_end_that_it_shares_with_one_that_goes(tmp_path, head):
    def reading(label):
        return f"""s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, {label}@rel32@lo + 4\ns_addc_u32 s9, s9, {label}@rel32@hi + 12
            s_load_dwordx8 s[16:23], s[8:9], 0\ns_endpgm"""

    strings = f'\n.data\n.globl tail\n.hidden tail\nwhole: .byte {",".join(map(str, head))}\ntail: .asciz "shared words"'
    image = assembled({"other": reading("tail"), "ran": reading("whole") + strings})
    assert head + b"shared words\0" in trimmed(tmp_path, image, "ran").image
