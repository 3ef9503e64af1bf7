"""Kernels with random tables around their asserts: no table changes, and no path is left."""

import os
import random
import string
import struct

import pytest

from support import tool
from support.oracles import llvm, loaded

SEEDS = range(int(os.environ.get("TABLE_SEEDS", "20")))
TARGETS = ["gfx90a", "gfx1030", "gfx1100", "gfx1201", "gfx1250"]
LEVELS = ["-O0", "-O1", "-O3"]
# Clang 19 gives each string and table a symbol, and clang 22 does not.
FORMS = [(19, []), (22, []), (22, ["-Xoffload-linker", "-O2"]), (19, ["-Xoffload-linker", "-s"])]
FOLDERS = ["/home/private-lab/src", "/cluster/private-lab", "private-lab/src", "../private-lab",
           "C:/private-lab"]
PRINTABLE = bytes(range(0x20, 0x7F))
# Each number is a helper of its own. One with a single caller is specialised for its strings.
PRELUDE = """
#define KERNEL extern "C" __attribute__((global)) void
template <int helper>
__attribute__((device, noinline)) void fail(volatile char *log, const char *what, const char *file)
{
    while (*what) *log++ = *what++;
    while (*file) *log++ = *file++;
}
#define assert(helper, condition) ((condition) ? (void)0 : fail<helper>(log, #condition, __FILE__))
"""
SECOND_CALLER = "KERNEL general(char *log, const char *text) { fail<0>(log, text, text); }"


def table(rng):
    size = rng.choice([8, 16, 16, 32, rng.randrange(9, 70)])
    noise = rng.randbytes(size)
    return rng.choice([
        noise,
        bytes(byte & 127 for byte in noise),
        bytes(rng.choices(PRINTABLE, k=size)),
        noise[:-4] + bytes(rng.choices(PRINTABLE, k=4)),
        noise + b"\0ce/UjCPq81.c\0\7",
        b"".join(struct.pack("<f", rng.uniform(-1000, 1000)) for _ in range(size // 4)),
        b"0123456789abcdef",
        (string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode(),
    ])


def kernel(rng, number, folder, data, helper):
    storage = rng.choice(["const", "const", "static const", "static __attribute__((constant))"])
    start = rng.choice([0, rng.randrange(len(data) - 3)])
    if b"/UjCP" in data[start:start + 7]:  # with an address of its own, it could be a string
        start = 0
    return f"""
#line 1 "{folder}/k{number}.hip"
KERNEL k{number}(char *log, unsigned char *y, unsigned long n)
{{
    {storage} unsigned char table[] = {{{",".join(map(str, data))}}};
    assert({helper}, n / {number + 2} > 0);
    y[0] = table[{start} + y[n]];
}}"""


def compiled(tmp_path, seed, level, own_helpers):
    rng = random.Random(seed)
    target, (version, flags) = TARGETS[seed % len(TARGETS)], FORMS[seed % len(FORMS)]
    folder, tables = rng.choice(FOLDERS), [table(rng) for _ in range(rng.randint(1, 5))]
    text = PRELUDE + SECOND_CALLER + "".join(
        kernel(rng, n, folder, data, helper=n + 1 if own_helpers else 0)
        for n, data in enumerate(tables))
    source = tmp_path / "k.hsaco"
    llvm("clang", "-xhip", "-nogpuinc", "-nogpulib", "--cuda-device-only", "--no-gpu-bundle-output",
         f"--offload-arch={target}", level, *flags, "-", "-o", source,
         input=text.encode(), version=22 if target == "gfx1250" else version)
    return source, folder.encode(), tables


def assert_masks_exactly(source, folder, tables):
    """Each assert's path must be in the data, so that none can be left in the instructions."""
    old, new = loaded(source.read_bytes()), loaded(tool.scrub(source).read_bytes())
    assert old[".rodata"].count(folder) == len(tables)
    old[".rodata"] = old[".rodata"].replace(folder, b"x" * len(folder))
    assert new == old
    assert all(data in b"".join(new.values()) for data in tables)


@pytest.mark.parametrize("seed", SEEDS)
def test_exactly_the_folders_of_asserts_change(tmp_path, seed):
    assert_masks_exactly(*compiled(tmp_path, seed, LEVELS[seed % len(LEVELS)], own_helpers=False))


@pytest.mark.parametrize("seed", SEEDS)
def test_or_the_scrub_is_refused_where_helpers_have_one_caller(tmp_path, seed):
    source, folder, tables = compiled(tmp_path, seed, f"-O{1 + seed % 3}", own_helpers=True)
    output = tmp_path / "first"
    code = tool.run("scrub", source, "-o", output, code=None).returncode
    if code == 0:
        assert_masks_exactly(source, folder, tables)
    else:
        assert code == 1 and not output.exists()
