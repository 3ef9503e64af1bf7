"""`list --kernels`, `--strings`, `--buffers`, `--processes` and `--except`."""

import json
import random
import shutil
import struct

import pytest
from support.capture import FIXTURES, Process, fixture, hash_name, make_capture, u32, u64
from support.formats import ALLOC, Section, ccob, elf, padded
from support.oracles import BARE, hip_code, llvm, output_of, saved
from support.tool import report, run, scrub

SOURCE = """
#define KERNEL __attribute__((global)) void
namespace falcon::moe {
template <typename T, int N> struct tile {};
template <typename T> KERNEL route(T *x) { *x = 1; }
template KERNEL route<tile<float, 4> *>(tile<float, 4> **);
template KERNEL route<int>(int *);
KERNEL gate(float *x) { *x = 2; }
}
namespace zoo { KERNEL attend(float *x) { *x = 3; } }
extern "C" KERNEL plain(float *x) { *x = 4; }
""".replace("*x = 1", "*x = T()")
GATE, ATTEND = b"_ZN6falcon3moe4gateEPf", b"_ZN3zoo6attendEPf"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    llvm("clang", "-x", "hip", "-std=c++17", "-nogpuinc", "-nogpulib", *BARE,
         saved(folder, SOURCE.encode()), "-o", folder / "model.hsaco")
    return folder / "model.hsaco"


def view(name, *arguments):
    return report("list", f"--{name}", *arguments)[name]


def texts(*arguments):
    return [string["text"] for string in view("strings", *arguments)]


def capture_of_names(folder, names):
    process = Process(folder / "pid-1")
    for name in names:
        process.launch(name=name)
    process.finish()
    return folder


def test_kernels_are_demangled_grouped_and_counted(tmp_path, model):
    for pid in 10, 11, 12, 20:
        process = Process(tmp_path / f"pid-{pid}", pid)
        code = process.module(model.read_bytes())
        for name in [ATTEND] * 3 + [GATE] * (pid != 12):
            process.launch(code, name)
        if pid == 20:
            process.graph_node(code, GATE)
            process.fat_binary(fixture("ccob3.hipfb"))
        process.finish()
    kernels = view("kernels", tmp_path)

    symbols = llvm("llvm-nm", "-j", model).decode().split()
    assert sorted(k["mangled"] for k in kernels) == sorted(["ccob3_kernel", *(s[:-3] for s in symbols if s.endswith(".kd"))])
    assert [k["name"] for k in kernels] == output_of("c++filt", *(k["mangled"] for k in kernels)).decode().splitlines()
    assert [(k["namespace"], k["launches"], k["graph_nodes"], len(k["ranks"])) for k in kernels] == [
        ("falcon::moe", 3, 1, 4), ("zoo", 12, 0, 4),
        ("", 0, 0, 1), ("", 0, 0, 4), ("falcon::moe", 0, 0, 4), ("falcon::moe", 0, 0, 4)]
    assert kernels[0]["launched_by"] == ["pid-10", "pid-11", "pid-20"]
    text = run("list", "--kernels", tmp_path).stdout
    assert "10-11,20  falcon::moe::gate(float*)" in text and text.count("zoo::attend") == 1
    assert text.index("zoo::attend") < text.index("Never launched") < text.index("route<int>")


def test_long_names_are_whole_and_extreme_ones_stay_mangled(tmp_path):
    long = b"_ZN12_GLOBAL__N_11fI" + b"20an_extended_typename" * 150 + b"EEvv"
    doubling = b"_Z1f1aIiiE" + b"".join(b"S_IS%c_S%c_E" % (c, c) for c in b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
    nested = [b"_Z1f" + b"P" * 4000 + b"i", b"_Z1f" + b"P" * 60000 + b"i", b"_Z1fIiEv" + b"RT_" * 500 + b"1aIiE" * 500]
    kernels = {k["mangled"].encode(): k for k in view("kernels", capture_of_names(tmp_path, [long, doubling, *nested]))}
    assert kernels[long]["name"] == output_of("c++filt", "--no-recurse-limit", long).decode().strip()
    assert kernels[long]["namespace"] == "(anonymous namespace)"
    assert all(kernels[name]["name"] == name.decode() for name in [doubling, *nested])


@pytest.mark.parametrize("option", ["--kernels", "--strings", "--processes"])
def test_text_from_the_capture_stays_text(tmp_path, option):
    capture_of_names(tmp_path, ['a"b\\c\x1b[2J\u202e\0end'.encode() + b"\xff"])
    text = run("list", option, tmp_path).stdout
    assert 'a"b\\c' in text and "end" in text and not set(text) & {"\x1b", "\u202e", "\0"}
    assert 'a"b\\c' in str(report("list", option, tmp_path)).replace("\\\\", "\\")


@pytest.mark.parametrize("name", ["assert.hsaco", "ccob2.hipfb", "zdebug.hsaco", "module.bc", "rdc.hipfb",
                                  "shader.spv", "spirv_bundle.hipfb", "library.a", "host.so"])
def test_strings_are_decoded_from_every_format(tmp_path, name):
    assert any("private-lab" in text and ".hip" in text or text.endswith("private-lab/build") for text in texts(FIXTURES / name))
    if name != "host.so":
        assert not any("private-lab" in text for text in texts(scrub(shutil.copy(FIXTURES / name, tmp_path))))


def test_an_array_in_spirv_and_a_name_in_metadata_are_strings_of_their_own(model):
    assert "count / 2 > 0" in texts(FIXTURES / "spirv_bundle.hipfb")
    assert [text for text in texts(model) if GATE.decode() in text] == [GATE.decode(), GATE.decode() + ".kd"]


def test_strings_agree_with_the_strings_program(tmp_path):
    noise = random.Random(7)
    data = bytes(noise.choices(b"abcXYZ 09~/\0\0\1\x7f\x80\xff", k=20000))
    path = saved(tmp_path, elf(Section(".rodata", data, flags=ALLOC)))
    expected = set(output_of("strings", "-a", input=data).decode().splitlines())
    assert len(expected) > 500 and set(texts(path)) - {".rodata", ".shstrtab"} == expected


def test_strings_of_records_are_listed_once_with_their_ranks_and_buffers_are_not_read(tmp_path):
    for pid in 1, 2, 3:
        process = Process(tmp_path / f"pid-{pid}", pid)
        for number in range(100):
            process.launch(name=b"abc", arguments=[u64(0x7F41_4243_4400 + (number << 8)), b"orion\0\0\0"])
        process.launch(arguments=["only in 第 %d".encode() % pid])
        process.upload(b"a prompt that is long enough")
        process.finish(ending=b"\xff" * 32 + b"behind the damage" if pid == 2 else None)
    (tmp_path / "NOTICE.txt").write_text("signed by Falcon\r\n", encoding="utf-16")
    listing = report("list", "--strings", tmp_path)
    everyone = ["pid-1", "pid-2", "pid-3"]
    assert {s["text"]: s["ranks"] for s in listing["strings"] if s["in_records"]} == {
        "orion": everyone, "abc": everyone, "a_kernel": everyone, "behind the damage": ["pid-2"],
        **{f"only in 第 {pid}": [f"pid-{pid}"] for pid in (1, 2, 3)}}
    assert "signed by Falcon" in texts(tmp_path) and "prompt" not in str(listing)


def test_every_view_is_the_same_for_any_number_of_threads(tmp_path):
    source = make_capture(tmp_path / "cap", processes=3)
    outputs = {run("list", source, "--kernels", "--strings", "--buffers", "--processes", f"-j{n}").stdout for n in (1, 2, 7)}
    assert len(outputs) == 1


def test_a_late_bundle_that_needs_more_memory_is_listed_once(tmp_path):
    large = ccob(elf(Section(".rodata", bytes(40 << 20) + b"at the far end", flags=ALLOC)))
    path = saved(tmp_path, padded(fixture("ccob2.hipfb"), 4096) + large)
    for option in "-v", "--kernels", "--strings":
        assert run("list", path, option, "--memory-limit=64M").stdout == run("list", path, option).stdout
    assert texts(path, "--memory-limit=64M").count("at the far end") == 1


def test_buffers_by_direction_and_look(tmp_path):
    noise = random.Random(1).randbytes(5000)
    uploads = {"Résumé of the patient\n".encode() * 300: "text", bytes(3 << 20): "zeros", noise: "other",
               bytes(3 << 20) + noise: "other", struct.pack("<4q", 128000, 9906, -1, 0): "small integers"}
    for pid in 1, 2:
        process = Process(tmp_path / f"pid-{pid}", pid, hasher=lambda data: u64(len(data)) + u64(1))
        for data in uploads:
            process.upload(data)
        process.fat_binary(fixture("plain.hipfb"))
        process.blob(fixture("ccob2.hipfb"))
        if pid == 2:
            process.record(259, 80, {52: u64(5000), 60: u32(2), 64: process.blob(noise)})
            process.launch(snapshots=[process.blob(u32(7, 8, 9))])
            process.blob(fixture("ccob3.hipfb")[:100])
            orphan = process.blob(b"nobody names this")
        process.finish()

    both = ["pid-1", "pid-2"]
    buffers = view("buffers", tmp_path)
    assert [(b["direction"], b["size"], b["looks_like"], b["named"], b["ranks"]) for b in buffers] == [
        *(("upload", len(data), uploads[data], True, both) for data in sorted(uploads, key=len, reverse=True)),
        ("snapshot", 12, "small integers", True, ["pid-2"]), ("download", 5000, "other", True, ["pid-2"]),
        ("unnamed", 100, "other", False, ["pid-2"]), ("unnamed", 17, "text", False, ["pid-2"])]
    assert buffers[-1]["hash"] == hash_name(orphan)
    hidden, shown = (run("list", "--buffers", tmp_path, *more).stdout for more in ([], ["--show-values"]))
    for value in "Résumé of the patient", "128000 9906 -1 0", "7 8 9", noise[:32].hex():
        assert value in shown and value not in hidden + str(buffers)


def test_processes_say_how_they_ended(tmp_path):
    for pid in 1, 2, 3, 4, 5:
        process = Process(tmp_path / f"pid-{pid}", pid)
        for name in [ATTEND] * pid + [GATE] * (pid == 2):
            process.launch(name=name)
        process.record(66, 36)
        manifest = process.finish(ending=None if pid in (1, 5) else b"") / "manifest.json"
        if pid in (2, 5):  # the second has been repaired
            manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"complete": False}))
        if pid in (3, 4):
            manifest.unlink()
    (tmp_path / "pid-4/events.bin").write_bytes(b"")
    assert [(p["pid"], p["state"], p["last_event"], p["last_kernel"]) for p in view("processes", tmp_path)] == [
        (1, "finished", 1, "zoo::attend(float*)"), (2, "crashed", 3, "falcon::moe::gate(float*)"),
        (3, "killed", 3, "zoo::attend(float*)"), (4, "killed", None, None), (5, "crashed", 5, "zoo::attend(float*)")]
    run("scrub", tmp_path / "pid-3", "--until=1", "-o", tmp_path.with_suffix(".cut"))
    assert [(p["state"], p["last_event"]) for p in view("processes", tmp_path.with_suffix(".cut"))] == [("killed", 1)]
    default = run("list", tmp_path).stdout
    assert "crashed" in default and "gate" not in default + str(report("list", tmp_path))


def test_except_hides_the_vendors_code_even_after_a_scrub(tmp_path, model):
    (tmp_path / "vendor/lib").mkdir(parents=True)
    for name in "assert.hsaco", "ccob2.hipfb", "host.so":
        shutil.copy(FIXTURES / name, tmp_path / "vendor/lib")
    process = Process(tmp_path / "cap/pid-1")
    for path in FIXTURES / "assert.hsaco", FIXTURES / "ccob2.hipfb":
        process.use(path)
    process.module(model.read_bytes())
    process.finish()
    result, vendor = scrub(tmp_path / "cap"), ("--except", tmp_path / "vendor")

    names = {k["mangled"] for k in view("kernels", result, *vendor)}
    assert GATE.decode() in names and not names & {"assert_kernel", "ccob2_kernel"}
    listing = report("list", result, *vendor)
    assert [image["size"] for image in listing["images"]] == [model.stat().st_size] and listing["excepted"]["images"] == 3
    assert any("checked.hip" in text for text in texts(result))
    left = " ".join(texts(result, *vendor))
    assert GATE.decode() in left and "assert_kernel" not in left and "checked.hip" not in left
    assert "--except hides 2 more" in run("list", "--kernels", result, *vendor).stdout


def test_except_does_not_hide_a_text_that_was_put_into_the_vendors_code(tmp_path):
    changed = saved(tmp_path, fixture("assert.hsaco").replace(b"count < 65536", b"project orion"))
    assert texts(changed, "--except", FIXTURES / "assert.hsaco") == ["project orion"]


@pytest.mark.parametrize("option", ["--kernels", "--strings", "-v"])
def test_a_view_says_when_it_could_not_read_everything(tmp_path, option):
    process = Process(tmp_path / "pid-1")
    process.fat_binary(fixture("ccob3.hipfb")[:-40])
    process.upload(fixture("ccob2.hipfb")[:-40])
    process.finish()
    assert report("list", tmp_path, option)["unreadable_files"] == 1
    assert "may not be all" in run("list", tmp_path, option).stdout


def test_strings_that_the_formats_define_are_folded(tmp_path):
    process = Process(tmp_path / "cap" / "pid-700")
    source = "".join(f"KERNEL {name}(float *out, int count) {{ *out = count; }}" for name in ("hidden_states", "amdgpu_gemm"))
    process.module(hip_code(source + '__attribute__((device)) char a[] = ".debug_falcon", b[] = "falcon.kd", c[] = "amdhsa.falcon";'))
    process.use(FIXTURES / "ccob3.hipfb")
    process.finish()
    manifest = tmp_path / "cap" / "pid-700" / "manifest.json"
    manifest.write_text(manifest.read_text().replace("{", '{\n"falcon": 1,\n"name": "5551234",', 1))
    run("scrub", tmp_path / "cap", "-o", tmp_path / "out")
    short, whole = (run("list", "--strings", tmp_path / "out", *more).stdout for more in ([], ["-v"]))
    assert short.count("\n") <= 40 < 100 < whole.count("\n")
    for telling in "hidden_states", "amdgpu_gemm", ".debug_falcon", "falcon.kd", "amdhsa.falcon", '"falcon": 1', "5551234":
        assert telling in short
    for defined in "amdgpu_gemm.kd", ".kernarg_segment_size", ".dynsym", "ccob3_kernel.num_vgpr", '"event_count"':
        assert defined in whole and defined not in short
    assert f"{whole.count(chr(10)) - short.count(chr(10)) + 1} that the formats define" in short
