"""--remove unused, for what replay finds by name: variables, and kernels that many files define."""

import shutil

import pytest
from support.capture import NO_HASH, Process, files_of, records_of, u32, u64
from support.formats import HOST, bundle
from support.mutation import differences, drop_stored
from support.oracles import hip_code
from support.tool import report, run, scrub
from support.trimming import NEIGHBOURS, UNUSED

ON_HOST, ON_DEVICE = 0x5555_0000_1000, 0x7D00_0001_0000
D = "#define D __attribute__((device))\n"


@pytest.fixture
def process(tmp_path):
    made = Process(tmp_path / "cap")
    made.gpus = ["gfx90a"]
    return made


def fat(source, *flags):
    return bundle((HOST, b""), (b"hipv4-amdgcn-amd-amdhsa--gfx90a", hip_code(D + source, *flags)), align=4096)


def sent(process, *options):
    return b"".join(files_of(scrub(process.finish(), UNUSED, *options)).values())


def register(process):
    process.fat_binary(fat(NEIGHBOURS))
    process.variable(b"needed_table", ON_HOST + 8, range(ON_DEVICE - 8, ON_DEVICE))
    process.variable(b"router_table", ON_HOST, range(ON_DEVICE, ON_DEVICE + 8))
    return process.module(hip_code("KERNEL other(int *p) { *p = 1; }"))


USES = {
    "its address is asked for": lambda process, code: process.record(111, 52, {44: u64(ON_HOST)}),
    "an upload": lambda process, code: process.record(259, 80, {36: u64(ON_DEVICE + 4), 52: u64(4), 60: u32(1), 64: process.blob(b"four")}),
    "a memset": lambda process, code: process.record(288, 56, {36: u64(ON_DEVICE), 48: u64(8)}),
    "an argument": lambda process, code: process.launch(code, b"other", [u64(ON_DEVICE + 7)]),
    "a structure": lambda process, code: process.launch(code, b"other", [b"odd" + u64(ON_DEVICE) + b"s"]),
    "two arguments": lambda process, code: process.launch(code, b"other", [u64(ON_DEVICE)[:4], u64(ON_DEVICE)[4:]])}


@pytest.mark.parametrize("use", USES)
def test_a_variable_stays_only_if_a_record_uses_it(process, use):
    code = register(process)
    process.launch(code, b"other", [u64(ON_DEVICE + 8), u64(ON_HOST + 1)])
    assert b"_table" not in sent(process)
    USES[use](process, code)
    result = sent(process)
    assert result.count(b"router_table") == 3 and u32(0x5EC2E7AB) in result and b"needed_table" not in result
    assert b"_table" not in sent(process, f"--until={len(process.records) - 2}")


def test_only_the_name_goes_from_the_record(process):
    register(process)
    found = report("check", process.finish(), UNUSED, code=1)["given_up"]["unused"]
    assert found["variable_names"] == {"count": 2, "bytes": 24}
    assert records_of(scrub(process.folder, UNUSED))[2] == process.records[2].replace(b"router_table", bytes(12))


def test_a_kernel_keeps_its_variable_but_not_the_name_in_the_record(process):
    register(process)
    process.launch(NO_HASH, b"faulty")
    result = scrub(process.finish(), UNUSED, "--deny=router")
    assert b"_table" not in (result / "events.bin").read_bytes()
    assert b"needed_table" in b"".join(files_of(result / "blobs").values())


def test_a_download_that_becomes_a_wait_uses_no_variable(process):
    register(process)
    process.record(259, 80, {44: u64(ON_DEVICE), 52: u64(4), 60: u32(2), 64: process.blob(b"four")})
    assert b"router_table" in sent(process) and b"router_table" not in sent(process, "--remove=buffer")


def test_an_address_among_stack_bytes_uses_no_variable(process):
    register(process)
    process.record(11, 1525, {52: b"Radeon", 100: u64(ON_HOST)})
    assert b"router_table" not in sent(process) and b"router_table" in sent(process, "--keep=leftover")


def test_a_name_that_is_registered_twice_stays_if_either_is_used(process):
    register(process)
    process.use_variable(b"router_table", ON_HOST + 64)
    assert (scrub(process.finish(), UNUSED) / "events.bin").read_bytes().count(b"router_table") == 2


def test_an_unknown_record_may_use_any_variable(process):
    register(process)
    process.record(600, 48)
    assert sent(process, "--keep=unknown-version").count(b"router_table") == 3


HEADER = """static D const int table[4] = {%(table)s, 2, 3, 4};
    static D __attribute__((noinline)) int step(int x) { return table[x] * %(factor)s; }
    static D int (*const volatile hook)(int) = step;
    D __attribute__((noinline)) void say(volatile char *log, const char *s) { while (*s) *log++ = *s++; }
    KERNEL reset(%(argument)s *p) { *p = %(call)s(*p); say((char *)p, "%(text)s"); say((char *)p, "!"); }"""
USUAL = {"table": 1, "factor": 77777, "argument": "int", "call": "step", "text": "done"}


def unit(number, **changes):
    """What comes before the header moves all of it."""
    return fat(f"D int own_data[{number + 3}] = {{1}}; KERNEL own_{number}(int *p) {{ {'p[*p] = own_data[*p];' * 9 * (number + 1)} }}\n"
               + HEADER % (USUAL | changes))


def copies(result):
    return sum(b"reset.kd" in data for data in files_of(result).values())


@pytest.mark.parametrize("changes", [{}, {"text": "/home/lab/src/header.h"}])
def test_of_copies_that_are_the_same_the_first_to_be_loaded_stays(process, changes):
    for number in range(4):
        process.fat_binary(unit(number, **changes))
        process.launch(NO_HASH, b"reset")
    result = scrub(process.finish(), UNUSED)
    assert copies(result) == 1 and records_of(result)[0][40:56] != NO_HASH


@pytest.mark.parametrize("changes", [{"table": 9}, {"factor": 77778}, {"text": "dine"}, {"argument": "__attribute__((address_space(3))) int"},
                                     {"text": "/home/lab/one/header.h"}])
def test_a_copy_that_differs_in_anything_it_reaches_stays(process, tmp_path, changes):
    usual = {"text": "/home/lab/two/header.h"} if "/" in changes.get("text", "") else {}
    for number in range(3):
        process.fat_binary(unit(number, **(changes if number == 1 else usual)))
    process.launch(NO_HASH, b"reset")
    result = scrub(process.finish(), UNUSED)
    assert copies(result) == 2
    for path in sorted(result.rglob("*.blob")):
        copy = shutil.copytree(result, tmp_path / path.stem)
        drop_stored(copy, copy / path.relative_to(result))
        assert "has its kernel is gone" in differences(process.folder, copy, UNUSED)


def test_a_copy_goes_from_a_file_that_stays_for_another_kernel(process):
    for number in range(2):
        process.fat_binary(unit(number))
    for kernel in b"reset", b"own_1":
        process.launch(NO_HASH, kernel)
    result = scrub(process.finish(), UNUSED)
    assert copies(result) == 1 and len(files_of(result / "blobs")) == 2


def test_a_later_copy_cannot_stand_in_for_an_earlier_one(process, tmp_path):
    for number in range(2):
        process.fat_binary(unit(number))
    process.launch(NO_HASH, b"reset")
    result = scrub(process.finish(), UNUSED)
    whole = scrub(process.folder)
    drop_stored(whole, next(path for path in whole.rglob("*.blob") if b"own_0" in path.read_bytes()))
    assert copies(result) == 1 and "has its kernel is gone" in differences(process.folder, whole, UNUSED)


@pytest.mark.parametrize("also, staying", [([], 1), ([b"read_1"], 2)])
def test_a_copy_stays_if_it_shares_a_variable_with_another_kernel(process, also, staying):
    for number in range(3):
        process.fat_binary(fat(f"static D int count; KERNEL reset() {{ count++; }} KERNEL read_{number}(int *p) {{ *p = count; }}"))
    for kernel in b"reset", *also:
        process.launch(NO_HASH, kernel)
    assert copies(scrub(process.finish(), UNUSED)) == staying


def test_a_cut_alone_keeps_every_copy(process):
    for number in range(2):
        process.fat_binary(unit(number))
    for _ in range(2):
        process.launch(NO_HASH, b"reset")
    assert copies(scrub(process.finish(), "--until=2")) == 2
    run("check", process.folder, UNUSED, code=1)
