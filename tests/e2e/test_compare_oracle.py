"""The replay oracle itself: it fails where the replayer does, and sees what a scrub may not change."""

import shutil
import struct

import pytest
from support import loader
from support.capture import FIXTURES, Process, content_hash, fixture, u32, u64
from support.formats import bundle, ccob, patched, sections_of
from support.mutation import holding, replace_in, replace_stored
from support.oracles import Comgr, unbundled
from support.replay import Fatal, replay, walk
from support.same_replay import assert_same_replay, replays_checked, withheld

TARGET = b"hipv4-amdgcn-amd-amdhsa--"
MISSING = b"\x21" * 8 + b"\x43" * 8
MEMORY = 0x7F00_FFFE_F000


def symbol_upload(process, digest, length):
    process.record(173, 96, {60: u64(length), 76: u32(1), 80: digest})


def timed(process, between):
    process.record_event(1, stream=5)
    between()
    process.elapsed_time(1, 1)


@pytest.mark.parametrize("name", ["debug.hsaco", "assert.hsaco", "stripped.hsaco"])
def test_it_finds_the_kernels_that_comgr_does(name):
    kernels = {kernel[b".name"] for kernel in Comgr(fixture(name)).metadata()[b"amdhsa.kernels"]}
    assert kernels and set(loader.load(fixture(name), ()).kernels) == kernels


@pytest.mark.parametrize("name, version", [("plain.hipfb", 19), ("ccob2.hipfb", 19), ("ccob3.hipfb", 22)])
def test_it_unpacks_what_the_bundler_does(tmp_path, name, version):
    expected = unbundled(shutil.copy(FIXTURES / name, tmp_path / name), version)
    assert sorted(loader.images(fixture(name), ())) == sorted(expected.values())


@pytest.mark.parametrize("target, runs", [
    ("gfx942", True), ("gfx942:xnack-", True), ("gfx9-4-generic", True), ("amdgcnspirv", True),
    ("gfx942:xnack+", False), ("gfx90a", False), ("gfx9-generic", False), ("gfx94", False)])
def test_which_entries_a_gpu_is_given(target, runs):
    assert loader.runs_on(TARGET.decode() + target, "gfx942:sramecc+:xnack-") == runs


def test_what_the_gpu_gets(tmp_path):
    process = Process(tmp_path)
    process.allocate(MEMORY, 8192)
    process.allocate(0, 99, result=2)
    packed = ccob(bundle((TARGET + b"gfx942", fixture("assert.hsaco"))), version=1)
    process.fat_binary(fixture("plain.hipfb").ljust(1 << 16, b"\0") + packed)
    process.upload(b"weights")
    process.launch(name=b"assert_kernel", snapshots=[process.blob(b"prompt")])
    process.graph_node(process.module(fixture("debug.hsaco")), b"debug_kernel")
    process.download(b"answer")
    process.records.reverse()
    run = replay(process.finish())
    assert [call.sequence for call in run.calls] == list(range(8)) and run.is_complete
    assert [call.kernel.name for call in run.launches] == [b"assert_kernel", b"debug_kernel"]
    assert [buffer.read() for call in run.calls for buffer in call.inputs] == [b"weights", b"prompt"]
    assert [buffer.read() for call in run.calls for buffer in call.expected] == [b"answer"]
    assert run.memory == [range(MEMORY, MEMORY + 8192)]


FATAL = {
    "a gap": lambda p: (p.record(109, 36), p.record(109, 36), p.record(109, 36), p.records.pop(1)),
    "a repeat": lambda p: (p.record(109, 36), p.records.append(p.records[0])),
    "junk among the code objects": lambda p: p.code_object(b"junk"),
    "a code object for another GPU": lambda p: p.code_object(bundle((TARGET + b"gfx90a", fixture("debug.hsaco")))),
    "a module without a hash": lambda p: p.record(310, 72),
    "a module without a file": lambda p: p.record(311, 92, {72: MISSING}),
    "a linker input without a file": lambda p: p.record(468, 759, {743: MISSING}),
    "a kernel that nothing has": lambda p: p.launch(p.module(fixture("debug.hsaco")), b"other"),
    "a node's kernel that nothing has": lambda p: p.graph_node(bytes(16)),
    "a kernel for another GPU": lambda p: (p.fat_binary(bundle((TARGET + b"gfx90a", fixture("debug.hsaco")))),
                                           p.launch(name=b"debug_kernel")),
    "a kernel of a blob that is not registered": lambda p: (p.blob(fixture("debug.hsaco")), p.launch(name=b"debug_kernel")),
    "a variable that nothing has": lambda p: (p.variable(b"gone", 0x5000), p.record(111, 52, {44: u64(0x5000)})),
    "an upload without a hash": lambda p: p.record(259, 80, {60: u32(1)}),
    "an upload without a file": lambda p: p.record(278, 76, {60: MISSING}),
    "an upload of an empty file": lambda p: p.upload(b""),
    "a pitched upload without a hash": lambda p: p.record(260, 120, {84: u32(1)}),
    "registered memory without a hash": lambda p: p.record(198, 72),
    "a symbol upload without a hash": lambda p: symbol_upload(p, bytes(16), 4),
    "a symbol upload that is too short": lambda p: symbol_upload(p, p.blob(b"abc"), 4),
    "a snapshot without a hash": lambda p: p.launch(p.module(fixture("debug.hsaco")), b"debug_kernel", snapshots=[bytes(16)]),
    "timing an event that nothing waited for": lambda p: timed(p, lambda: None),
    "timing it after a download without a hash": lambda p: timed(p, lambda: p.record(287, 88, {60: u32(2), 64: u64(5)})),
    "timing it after a wait for another stream": lambda p: timed(p, lambda: p.record(346, 44, {36: u64(6)})),
    "a wait inside a stream capture": lambda p: (p.begin_capture(1), p.record(346, 44, {36: u64(1)}), p.end_capture(1)),
    "an end inside a stream capture": lambda p: (p.begin_capture(1), p.begin_capture(2), p.end_capture(1)),
}
HARMLESS = {
    "a first number that is not 0": lambda p: (p.record(109, 36), p.record(109, 36), p.records.pop(0)),
    "an unknown call and a short one": lambda p: (p.record(900, 40), p.record(278, 60)),
    "a fat binary without a hash or a file": lambda p: (p.record(552, 64), p.record(552, 64, {40: MISSING, 56: u64(9)})),
    "a fat binary that does not load": lambda p: (p.fat_binary(b"junk"), p.variable(b"unused")),
    "a stale hash in a launch": lambda p: (p.code_object(fixture("debug.hsaco")), p.launch(MISSING, b"debug_kernel")),
    "a download without a hash": lambda p: p.record(272, 76),
    "timing an event after a download": lambda p: timed(p, lambda: p.copy(b"answer", 2, stream=5)),
    "timing it after a longer wait": lambda p: timed(p, lambda: p.record(346, 88, {36: u64(5)})),
    "a copy between devices": lambda p: p.record(259, 80, {60: u32(3)}),
    "a pitched upload and registered memory without a file": lambda p: (p.record(260, 120, {84: u32(1), 88: MISSING}),
                                                                        p.record(198, 72, {56: MISSING})),
    "a snapshot without a hash in a stream capture": lambda p: (
        p.begin_capture(1), p.record(166, 95), p.end_capture(1)),
}


@pytest.mark.parametrize("case", FATAL)
def test_what_is_fatal(tmp_path, case):
    FATAL[case](process := Process(tmp_path))
    with pytest.raises(Fatal):
        replay(process.finish())


@pytest.mark.parametrize("case", HARMLESS)
def test_what_is_not(tmp_path, case):
    HARMLESS[case](process := Process(tmp_path))
    assert replay(process.finish(ending=b"torn")).calls


def test_withheld_bytes():
    inside = [MEMORY, MEMORY + 0x1FFF]
    data = struct.pack("<4Q", inside[0], MEMORY - 1, inside[1], MEMORY + 0x2000) + b"!" + u64(MEMORY)
    assert withheld(data, [range(MEMORY, MEMORY + 0x2000)]) == struct.pack("<4Q9x", inside[0], 0, inside[1], 0)
    memory = [range(0x7F00 << 32, 0x7F01 << 32)]
    assert withheld(u32(0xFFFFF, 0x7F00), memory) == bytes(8)
    assert withheld(u32(0x100000, 0x7F00, 0xFFFF, 0x7F00), memory) == u32(0x100000, 0x7F00, 0, 0)


@pytest.mark.parametrize("version, areas", [(4, 0), (5, 1)])
def test_only_later_replayers_allocate_at_the_recorded_address(tmp_path, version, areas):
    process = Process(tmp_path, version=version)
    process.allocate(MEMORY, 8192)
    assert len(replay(process.finish()).memory) == areas


def test_a_trailer_may_not_be_added(tmp_path):
    process = Process(tmp_path)
    process.record(109, 36)
    killed = walk(process.finish(ending=b""))
    with pytest.raises(AssertionError, match="a trailer was added"):
        assert_same_replay(killed, walk(process.finish()), "--until=0")


def change_an_instruction(folder):
    path = holding(folder / "code_objects", b"debug_kernel")
    replace_stored(folder, path, patched(path.read_bytes(), sections_of(path.read_bytes())[".text"].offset, "<I", 0))


DAMAGE = {
    "an argument": lambda folder: replace_in(folder / "events.bin", b"ARGUMENT", b"ARGUMENx"),
    "a kernel's name": lambda folder: replace_in(folder / "events.bin", b"debug_kernel", b"debug_kernex"),
    "an instruction": change_an_instruction,
    "an upload": lambda folder: replace_stored(folder, holding(folder, b"weights"), bytes(7)),
    "a download": lambda folder: replace_in(folder / "events.bin", content_hash(b"answer"), bytes(16)),
    "the trailer": lambda folder: replace_in(folder / "events.bin", b"HEOF", b""),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_result_that_replays_otherwise_fails_the_test_that_made_it(tmp_path, damage):
    process = Process(tmp_path / "cap")
    process.launch(process.module(fixture("debug.hsaco")), b"debug_kernel", arguments=[b"ARGUMENT"])
    process.upload(b"weights")
    process.download(b"answer")
    result = shutil.copytree(process.finish(), tmp_path / "out")
    assert_same_replay(walk(process.folder), walk(result))
    DAMAGE[damage](result)
    archive = shutil.make_archive(result, "tar", tmp_path, "out")
    for output in result, archive:
        with replays_checked(["scrub", process.folder, "-o", output]) as check, pytest.raises(AssertionError):
            check()
