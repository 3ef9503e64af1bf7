"""On random captures under random options, the scrubber, `compare` and the replay oracle agree."""

import os
import random

import pytest
from support.capture import NO_HASH, Process, fixture, u64, write_index
from support.formats import GFX942, bundle, ccob
from support.tool import run

SEEDS = range(int(os.environ.get("MIXED_SEEDS", "25")))
MEMORY = 0x7F12_4000_0000
KERNELS = {"debug.hsaco": b"debug_kernel", "assert.hsaco": b"assert_kernel", "stripped.hsaco": b"stripped_kernel"}


def record_something(process, chance):
    name = chance.choice(list(KERNELS))
    code, kernel = fixture(name), KERNELS[name]
    fat = bundle((b"hipv4-amdgcn-amd-amdhsa--gfx1100", code), (GFX942, code))
    fat = chance.choice([fat, ccob(fat), ccob(fat).ljust(8192, b"\0") + fixture("plain.hipfb")])
    data = chance.choice([b"short", bytes(40), b"w" * 40, u64(MEMORY) + bytes(32), u64(MEMORY) + b"w" * 32, code])
    chance.choice([
        lambda: process.fat_binary(fat),
        lambda: process.record(process.fat_id, 64, {40: process.code_object(code)}),
        lambda: process.record(process.fat_id, 64, {40: chance.randbytes(16), 56: u64(9)}),
        lambda: process.link_data(fat),
        lambda: process.module(chance.choice([code, fat])),
        lambda: process.launch(process.code_object(code), kernel, snapshots=[process.blob(data)]),
        lambda: process.launch(chance.choice([NO_HASH, chance.randbytes(16)]), kernel),
        lambda: process.graph_node(process.code_object(code), kernel),
        lambda: process.code_object(chance.choice([code, fat])),
        lambda: process.blob(chance.choice([data, fat])),
        lambda: process.upload(data),
        lambda: process.download(data),
        lambda: process.record(278, 76, {60: chance.randbytes(16)}),
        lambda: process.allocate(MEMORY, 64),
        lambda: process.begin_capture(1),
        lambda: process.end_capture(1),
        process.choose_device,
    ])()


def random_capture(source, chance):
    processes = [Process(source / f"pid-{pid}", pid) for pid in (700, 701)]
    for process in processes:
        for _ in range(chance.randrange(1, 12)):
            record_something(process, chance)
        torn = process.records[-1][:90][:-1] if process.records else b""  # before any path in it
        process.finish(ending=chance.choice([None, None, b"", torn]))
    write_index(source, processes)


def random_options(folder, chance):
    renaming = ["--rename=_kernel", f"--map={folder / 'map'}"]  # kept debug info would hold the names
    choices = [["--remove=buffer"], ["--remove=unused"], ["--process=701"], [f"--until={chance.randrange(6)}"],
               ["--keep=leftover"], chance.choice([renaming, renaming, ["--keep=debug-info"]])]
    if chance.random() < 0.4:
        choices[0].append("--keep-buffers-below=8")
    return [choice for choice in choices if chance.random() < 0.4]


def scrubs(source, result, options):
    """Code that stays as a buffer can be neither scrubbed nor renamed."""
    if run("scrub", source, "-o", result, *options, code=None).returncode == 0:
        return True
    assert "code-in-buffer" in run("scrub", source, "-n", *options, code=1).stdout
    return False


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_capture(tmp_path, seed):
    chance, source, result = random.Random(seed), tmp_path / "cap", tmp_path / "out"
    random_capture(source, chance)
    options = sum(random_options(tmp_path, chance), [])
    if scrubs(source, result, options):
        run("compare", source, result, *options)


@pytest.mark.parametrize("seed", SEEDS)
def test_two_scrubs_in_a_row_compare_under_the_options_of_both(tmp_path, seed):
    chance, source = random.Random(seed), tmp_path / "cap"
    random_capture(source, chance)
    steps = [], []
    for choice in random_options(tmp_path, chance):
        for step in steps if choice[0].startswith("--keep") else [chance.choice(steps)]:
            step += choice
    if scrubs(source, tmp_path / "first", steps[0]) and scrubs(tmp_path / "first", tmp_path / "second", steps[1]):
        run("compare", source, tmp_path / "second", *steps[0], *steps[1])
