"""`compare` proves that nothing which stays in a trimmed image refers to something that went."""

import shutil

import pytest
from support.assembly import assembled
from support.capture import Process, records_of, u64
from support.formats import patched, sections_of, symbol_entries
from support.mutation import differences, replace_in, replace_stored
from support.oracles import hip_code
from support.tool import scrub
from support.trimming import NEIGHBOURS, UNUSED, symbols_of, trimmed, with_bound_names


def offset_of(image, address):
    return next(s.offset + address - s.address for s in sections_of(image).values()
                if s.address and 0 <= address - s.address < len(s.data))


def zeroed(image, at, size):
    return image[:at] + bytes(size) + image[at + size:]


def without_symbol(image, name):
    for entry in symbol_entries(image, name):
        image = zeroed(image, entry, 24)
    return image


def without(image, name):
    """As a scrub that overlooked its user would leave it."""
    address, size, _ = symbols_of(image)[name]
    return without_symbol(zeroed(image, offset_of(image, address), size), name)


def without_relocation(image):
    table = sections_of(image)[".rela.dyn"]
    return patched(image, table.offset + 8, "<QQ", 13, 0)


def complaint(folder, image, kernel, edit, **options):
    result = trimmed(folder, image, kernel, **options).image
    copy = shutil.copytree(folder / "out", folder / "copy")
    assert edit(result) != result
    replace_stored(copy, next(copy.rglob("*.hsaco")), edit(result))
    return differences(folder / "in", copy, UNUSED)


def in_note(image, at):
    return image.index(b"hrrscrub") + 12 + at


@pytest.mark.parametrize("edit, cause", [
    (lambda image: without(image, "_Z11shared_stepi"), "which is gone"),
    (lambda image: without(image, "_Z18reached_by_pointeri"), "what it points to is gone"),
    (lambda image: without(image, "needed_table"), "which is gone"),
    (lambda image: without_symbol(image, "needed_table"), "which is gone"),
    (lambda image: without(image, "faulty"), "a descriptor at"),
    (lambda image: without(image, "faulty.kd"), "a kernel that is gone"),
    (lambda image: image.replace(b"index out of range", bytes(18)), "which is gone"),
    (lambda image: image.replace(b"of range", bytes(8)), "which is gone"),
    (lambda image: zeroed(image, offset_of(image, symbols_of(image)["faulty"].address), 4), "partly zeroed"),
    (lambda image: image.replace(b"needed_table", bytes(12)), "a name is gone"),
    (lambda image: image.replace(b".dynstr", bytes(7)), "a name is gone"),
    (without_relocation, "which is gone"),
    (lambda image: image.replace(b".vgpr_count", b".vgpr_coun2"), "differs at byte"),
    (lambda image: patched(image, in_note(image, 0), "<Q", 7), "another origin"),
    (lambda image: patched(image, in_note(image, 32), "<Q", 7), "another origin"),
    (lambda image: patched(image, in_note(image, 16), "<Q", 7), "needs the policy file"),
    (lambda image: patched(image, in_note(image, 60), "8s", b"a secret"), "differs at byte"),
    (lambda image: zeroed(image, sections_of(image)[".hash"].offset + 8, len(sections_of(image)[".hash"].data) - 8), "a hash table")])
@pytest.mark.parametrize("version", [19, 22])
def test_what_is_needed_may_not_go(tmp_path, version, edit, cause):
    assert cause in complaint(tmp_path, hip_code(NEIGHBOURS, version=version), "faulty", edit)


@pytest.mark.parametrize("edit, cause", [
    (lambda image: without(image, "variable_of_ran"), "is gone"),
    (lambda image: without_symbol(image, "import_of_ran"), "what it points to is gone"),
    (lambda image: image.replace(b"libkernels.so", bytes(13)), "a name is gone")])
def test_what_the_loader_finds_by_name_may_not_go(tmp_path, edit, cause):
    assert cause in complaint(tmp_path, with_bound_names(), "ran", edit)


@pytest.mark.parametrize("name", ["amdgcn.device.init", "amdgcn.device.fini"])
def test_an_init_or_fini_kernel_may_not_go(tmp_path, name):
    image = assembled({"ran": "s_endpgm", name: "s_endpgm", "other": "s_endpgm"}, metadata=None)
    assert "an init or fini kernel is gone" in complaint(tmp_path, image, "ran", lambda image: without(image, name + ".kd"))


def test_a_kernel_that_ran_may_not_go(tmp_path):
    image = hip_code(NEIGHBOURS)
    (tmp_path / "other").mkdir()
    wrong = trimmed(tmp_path / "other", image, "private_router").image
    assert "no longer has its kernel" in complaint(tmp_path, image, "faulty", lambda _: wrong)


def test_a_variable_that_a_record_uses_may_not_go(tmp_path):
    assert "lost its variable" in complaint(tmp_path, hip_code(NEIGHBOURS), "faulty", lambda image: without(image, "router_table"),
                                            variables=["router_table"])


def test_no_data_may_go_beside_an_address_that_may_be_of_any(tmp_path):
    image = hip_code(NEIGHBOURS.replace("needed_table[*p]", "router_table[(long)*p - 1]"))
    assert "may be meant for data" in complaint(tmp_path, image, "faulty", lambda image: without(image, "router_table"))


@pytest.mark.parametrize("body, cause", [("s_branch 63", "which is gone"), ("v_mov_b32 v0, 0", "which is gone"),
                                         ("s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, s4\ns_setpc_b64 s[8:9]", "may refer to anything")])
def test_code_that_is_jumped_or_run_into_may_not_go(tmp_path, body, cause):
    def edit(image):
        return without_symbol(zeroed(image, sections_of(image)[".text"].offset + 256, 8), "other")

    image = assembled({"ran": body, "other": "s_nop 1\ns_endpgm"}, metadata=None)
    assert cause in complaint(tmp_path, image, "ran", edit)


def test_a_format_that_is_printed_may_not_go(tmp_path):
    source = r"""extern "C" __attribute__((device)) int printf(const char *, ...);
        extern "C" __attribute__((device, noinline, used)) char *__printf_alloc(unsigned size) { return (char *)(long)size; }
        KERNEL ran(int x) { printf("step %d\n", x); } KERNEL other(int x) { printf("stop %d\n", x); }"""
    image = hip_code(source, "-mprintf-kind=buffered")
    needed, other = (image[image.index(text) - 21:image.index(text)] for text in (b"step %d", b"stop %d"))
    assert "metadata is gone" in complaint(tmp_path, image, "ran", lambda image: image.replace(needed, other))


def test_trimming_needs_its_option_and_is_not_for_a_linker(tmp_path):
    result = trimmed(tmp_path, hip_code(NEIGHBOURS), "faulty").image
    assert "--remove unused would explain" in differences(tmp_path / "in", tmp_path / "out")
    process = Process(tmp_path / "linking")
    process.link_data(hip_code(NEIGHBOURS))
    copy = scrub(process.finish(), UNUSED)
    replace_stored(copy, next(copy.rglob("*.blob")), result)
    assert "differs at byte" in differences(process.folder, copy, UNUSED)


@pytest.mark.parametrize("use", ["host", "device", "halves"])
def test_the_name_of_a_variable_that_is_used_may_not_go(tmp_path, use):
    host, device = 0x5555_0000_1000, 0x7D00_0001_0000
    process = Process(tmp_path / "cap")
    process.variable(b"router_table", host, range(device, device + 8))
    pointer = u64(host if use == "host" else device + 4)
    process.launch(process.module(hip_code(NEIGHBOURS)), b"faulty", [pointer[:4], pointer[4:]] if use == "halves" else [b"x" + pointer])
    result = scrub(process.finish(), UNUSED)
    record = records_of(result)[0]
    replace_in(result / "events.bin", record, record.replace(b"router_table", bytes(12)))
    assert "a variable whose name is gone" in differences(process.folder, result, UNUSED)
