"""The map, renaming across a capture, and translate."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import tool
from support.capture import Process, files_of, make_capture, write_index
from support.formats import bundle, ccob
from support.names import (SECRETS, assembled, build, demangled, functions, options, renamed,
                           symbols, translate)
from support.oracles import llvm, saved
from support.replay import replay, walk

GATE = "_ZN6falcon12mixture_gateIfLi8ELNS_6LayoutE0EEEvPNS_4TileIT_XT0_EEEPS3_Pc"
STEPS = "_ZN6falcon12falcon_stepsE"


@pytest.fixture(scope="module", name="falcon")
def falcon_fixture(tmp_path_factory):
    return build(tmp_path_factory.mktemp("falcon"), "-g")


def capture_of(root, code, kernels=(GATE, "falcon_decode", "public_copy"), variables=(STEPS,)):
    processes = [Process(root / f"pid-{pid}", pid) for pid in (700, 701)]
    for process in processes:
        process.fat_binary(ccob(bundle((b"hipv4-amdgcn-amd-amdhsa--gfx942", code))))
        digest = process.module(code)
        for name in variables:
            process.variable(name.encode())
        for name in kernels:
            process.launch(digest, name.encode())
            process.launch(name=name.encode())
            for call in (124, 165, 147):
                process.graph_node(digest, name.encode(), call)
        process.finish()
    write_index(root, processes)
    return root


def map_of(folder):
    return json.loads((folder / "map.json").read_text())


def test_one_mapping_covers_a_capture(tmp_path, falcon):
    capture = capture_of(tmp_path / "in", falcon)
    result = tool.scrub(capture, *options(tmp_path, "falcon"))
    assert not SECRETS.search(b"".join(files_of(result).values()))
    for folder in result.glob("pid-*"):
        calls = replay(folder).calls
        lookups = [lookup for call in calls for lookup in (call.kernel, call.variable) if lookup]
        assert len({lookup.name for lookup in lookups}) == 4
        assert all(lookup.definitions for lookup in lookups)
    assert b"public_copy" in (result / "pid-700/events.bin").read_bytes()
    tool.run("check", tool.scrub(capture), *options(tmp_path, "falcon"), code=1)
    tool.run("compare", capture, result, code=1)

    saved_map = (tmp_path / "map.json").read_bytes()
    for source, threads in ((capture, 1), (capture, 8), (result, 2)):
        again = tool.scrub(source, *options(tmp_path, "falcon"), f"--jobs={threads}")
        assert files_of(again) == files_of(result)
    assert (tmp_path / "map.json").read_bytes() == saved_map


def test_a_variable_that_is_cut_in_its_record(tmp_path):
    name = "_ZN6falcon" + "24falcon_layer_of_a_tower_" * 12 + "5stepsE"
    code = assembled(tmp_path, f".data\n.globl {name}\n.type {name},@object\n{name}: .long 1\n")
    result = tool.scrub(capture_of(tmp_path / "in", code, (), (name,)), *options(tmp_path, "steps"))
    (alias,) = symbols(next(result.rglob("*.hsaco")).read_bytes(), "--extern-only")
    log = (result / "pid-700/events.bin").read_bytes()
    assert alias[:255].encode() + b"\0" in log and b"falcon" not in log


def test_a_name_that_only_a_record_has(tmp_path):
    process = Process(tmp_path / "in" / "pid-700")
    process.launch(name=GATE.encode())
    result = tool.scrub(process.finish(), *options(tmp_path, "falcon"))
    assert not SECRETS.search((result / "events.bin").read_bytes())


def test_a_name_that_unreadable_code_may_define_is_refused(tmp_path):
    process = Process(tmp_path / "in" / "pid-700")
    process.launch(process.module(b"a format of the future, with falcon_decode"), b"falcon_decode")
    result = tool.run("scrub", process.finish(), "-o", tmp_path / "out", *options(tmp_path),
                      "--keep=unreadable", code=2)
    assert "only unreadable code can define" in result.stderr


def test_the_map_is_private_and_its_key_decides_the_aliases(tmp_path, falcon):
    results = []
    for name in "ab":
        (tmp_path / name).mkdir()
        results.append(symbols(renamed(tmp_path / name, falcon)))
        assert (tmp_path / name / "map.json").stat().st_mode & 0o777 == 0o600
        assert map_of(tmp_path / name)["version"] == 1
    assert not map_of(tmp_path / "a")["aliases"].keys() & map_of(tmp_path / "b")["aliases"].keys()

    emptied = map_of(tmp_path / "a") | {"aliases": {}, "kernels": []}
    (tmp_path / "b" / "map.json").write_text(json.dumps(emptied))
    assert symbols(renamed(tmp_path / "b", falcon)) == results[0]


def test_a_map_that_others_can_read_becomes_private(tmp_path, falcon):
    renamed(tmp_path, falcon)
    (tmp_path / "map.json").chmod(0o644)
    renamed(tmp_path, falcon)
    assert (tmp_path / "map.json").stat().st_mode & 0o777 == 0o600


def test_a_batch_shares_one_map(tmp_path, falcon):
    for name in "abc":
        capture_of(tmp_path / "in" / name, falcon)
    tool.run_only("scrub", "-r", tmp_path / "in", "--output-dir", tmp_path / "out",
                  *options(tmp_path))
    first, *others = (files_of(tmp_path / "out" / name) for name in "abc")
    assert others == [first, first] and not SECRETS.search(b"".join(first.values()))


def test_only_a_scrub_writes_the_map(tmp_path, falcon):
    code = saved(tmp_path, falcon)
    tool.run("scrub", code, "-o", tmp_path / "out", "--dry-run", *options(tmp_path))
    tool.run("check", code, *options(tmp_path), code=1)
    assert [path.name for path in tmp_path.iterdir()] == ["input"]


@pytest.mark.parametrize("place", ["in/map.json", "out/map.json", "missing/map.json", "in"])
def test_nothing_is_published_without_a_safe_place_for_the_map(tmp_path, place):
    capture = make_capture(tmp_path / "in", ["debug.hsaco"])
    before = files_of(tmp_path)
    tool.run("scrub", capture, "-o", tmp_path / "out", "--rename=.", "--map", tmp_path / place, code=2)
    assert files_of(tmp_path) == before


@pytest.mark.parametrize("change, cause", [
    (lambda text: text[:-20], "not valid JSON"),
    (lambda text: '{"keep": []}', "not a map"),
    (lambda text: text.replace('"version": 1', '"version": 2'), "version 2"),
    (lambda text: text.replace('"key": "', '"key": "0'), '"key"'),
    (lambda text: text.replace('"falcon"', '"falcons"'), "not as long"),
    (lambda text: text.replace('"Layout"', '"falcon"'), "two aliases"),
    (lambda text: text.replace('"version": 1', '"version": "1"'), '"version"'),
    (lambda text: text.replace('"version"', '"release"'), '"version"'),
    (lambda text: re.sub('"key": ".', '"key": "g', text), '"key"'),
    (lambda text: text.replace('"aliases"', '"names"'), '"aliases"'),
    (lambda text: text.replace('"aliases"', '"aliases": [], "names"'), '"aliases"'),
    (lambda text: text.replace('"falcon"', '"fal on"'), '"aliases"'),
    (lambda text: text.replace('"falcon"', '"fal%zz"'), '"aliases"'),
    (lambda text: text.replace('"falcon"', '"falco%"'), '"aliases"'),
    (lambda text: text.replace('"falcon"', "7"), '"aliases"'),
    (lambda text: text.replace('"kernels"', '"names"'), '"kernels"'),
    (lambda text: text.replace('"kernels"', '"kernels": 7, "names"'), '"kernels"'),
    (lambda text: text.replace('"kernels": [', '"kernels": [7, '), '"kernels"'),
    (lambda text: text.replace('"files"', '"names"'), '"files"'),
    (lambda text: text.replace('"files"', '"files": 7, "names"'), '"files"'),
    *((lambda text, pair=pair: json.dumps(json.loads(text) | {"files": [pair]}), '"files"')
      for pair in ({}, {"new": "0"}, {"new": "g" * 32}, {"new": "0" * 32, "old": 7})),
])
def test_a_damaged_map_is_refused_and_left_alone(tmp_path, falcon, change, cause):
    renamed(tmp_path, falcon)
    path = tmp_path / "map.json"
    path.write_text(text := change(path.read_text()))
    error = tool.run("scrub", tmp_path / "input", "-o", tmp_path / "no", *options(tmp_path), code=2).stderr
    assert cause in error and "map.json" in error and "falcon\"" not in error
    assert path.read_text() == text and not (tmp_path / "no").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_an_editor_saves_them(tmp_path, falcon, encoding):
    result = renamed(tmp_path, falcon)
    path = tmp_path / "map.json"
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert renamed(tmp_path, falcon) == result
    reply = translate(tmp_path, "falcon_decode", "--outgoing") + "\r\n"
    assert tool.run("translate", "--map", path, input=reply.encode(encoding),
                    text=False).stdout == b"falcon_decode\r\n"


def test_runs_that_share_a_new_map_agree(tmp_path):
    # So many two-letter names that aliases chosen apart would collide.
    inputs = [saved(tmp_path, assembled(tmp_path, functions(
        "common_gemm", *(f"_ZN4gemm2{first}{second}E" for second in "ABCDEFGHIJKL"))), first)
        for first in "abcdefgh"]
    with ThreadPoolExecutor(len(inputs)) as pool:
        list(pool.map(lambda path: tool.run("scrub", path, "-o", f"{path}.out", *options(tmp_path)),
                      inputs))
    assert len(map_of(tmp_path)["aliases"]) == 2 + 8 * 12
    for path in inputs:
        after = symbols(path.with_suffix(".out").read_bytes())
        assert translate(tmp_path, "\n".join(after)).splitlines() == symbols(path.read_bytes())


def test_names_that_are_no_utf_8(tmp_path):
    code = assembled(tmp_path, functions("größe_gemm", "latin_QQ"), linked=False).replace(b"QQ", b"\xe9\xff")
    result = renamed(tmp_path, code)
    assert b"latin" not in result and renamed(tmp_path, code) == result
    assert set(map_of(tmp_path)["aliases"].values()) == {"größe_gemm", "latin_%e9%ff"}


def test_a_map_alone_pairs_the_files(tmp_path, falcon):
    capture = capture_of(tmp_path / "in", falcon)
    result = tool.scrub(capture, "--map", tmp_path / "map.json")
    assert files_of(result) == files_of(tool.scrub(capture)) and not map_of(tmp_path)["aliases"]
    for pattern in ("*.hsaco", "*.blob"):
        old, new = (str(next((root / "pid-700").rglob(pattern)).relative_to(root))
                    for root in (capture, result))
        assert old != new and translate(tmp_path, new) == old
        assert translate(tmp_path, old, "--outgoing") == new
    assert translate(tmp_path, f"in {new[17:29]}, at 0x{new[17:23]}") == (
        f"in {old[17:29]}, at 0x{new[17:23]}")


def test_translate_knows_shortened_and_demangled_names(tmp_path):
    stem = "_ZN6falcon" + "21attention_with_a_mask" * 5
    names = [stem + "7forwardIfEEv1q", stem + "8backwardIfEEv1q", "falcon_" + "tile_" * 30 + "end",
             "_ZN6falcon5a_gemm_that_is_not_mangled_properly_at_all"]
    capture = capture_of(tmp_path / "in", assembled(tmp_path, functions(*names)), names, ())
    result = tool.scrub(capture, *options(tmp_path))
    aliases = [call.kernel.name.decode() for call in replay_calls(result)]
    aliases = list(dict.fromkeys(aliases))

    def traced(name):
        return name if len(name) <= 120 else f"{name[:96]}...{name[-21:]}"
    for name, alias in zip(names, aliases, strict=True):
        assert translate(tmp_path, f"seq=7 #3 {traced(alias)} ok") == f"seq=7 #3 {name} ok"
        assert translate(tmp_path, f"“{alias}.kd”, \033[1m{alias}") == f"“{name}.kd”, \033[1m{name}"
        assert translate(tmp_path, traced(name), "--outgoing") == alias
    # The event list's 37 bytes fit two of them.
    assert translate(tmp_path, aliases[0][:37] + "...") == stem[:37] + "..."
    assert translate(tmp_path, aliases[2][:37] + "...") == names[2]
    assert translate(tmp_path, demangled(aliases)[0]) == demangled(names)[0]
    assert translate(tmp_path, demangled(names)[0], "--outgoing") == demangled(aliases)[0]


def replay_calls(root):
    return [call for call in walk(root / "pid-700").calls if call.kernel]


def test_translate_leaves_other_text_alone(tmp_path):
    renamed(tmp_path, assembled(tmp_path, functions(*"abcdefghijklmnopqrstuvwxyz", "ab")))
    text = b"I saw A, B and v2 in \xff\0 _ZN3foo1AE at 12:34:56.7\r\n" * 3000 + b"no newline"
    assert tool.run("translate", "--map", tmp_path / "map.json", input=text, text=False).stdout == text
    alias = translate(tmp_path, "kernel ab", "--outgoing")
    assert alias != "kernel ab" == translate(tmp_path, alias)


def test_outgoing_hides_names_paths_and_gpus(tmp_path, falcon):
    renamed(tmp_path, falcon)
    log = translate(tmp_path, f"""\
        12:34:56.7 amdgpu 0000:c5:00.0: page fault on GPU-7d41c9e0b35f8a26 (c5:00.0)
        "uuid": "9a8b7c6d5e4f3021", Unique ID: 0x7d41c9e0, 123e4567-e89b-12d3-a456-426614174000
        /home/private-lab/falcon.hip:31: Assertion `falcon_steps >= 0' failed in {GATE}
        File "/srv/private-lab/run.py", line 3, loading /data/private-lab/weights
        #3 0x7f12 in _ZN6falcon27__device_stub__mixture_gateIfEEvv, {GATE[:20]}
        """, "--outgoing")
    assert not SECRETS.search(log.encode())
    assert not re.search("private-lab|c5:|7d41c9e0|9a8b7c|123e4567|mixture", log)
    assert all(text in log for text in ("12:34:56.7 amdgpu", "page fault", ".hip:31:", "0x7f12"))
    assert GATE in translate(tmp_path, log)


def test_a_fault_leads_back_to_its_source_line(tmp_path, falcon):
    result = tool.scrub(capture_of(tmp_path / "capture.hrr", falcon), "--rename=.", "--map",
                        tmp_path / "private.map")
    # The vendor has only the result.
    sent = next(result.rglob("*.hsaco"))
    alias = replay_calls(result)[5].kernel.name.decode()
    listing = llvm("llvm-objdump", f"--disassemble-symbols={alias}", sent).decode()
    start = int(re.search(r"([0-9a-f]+) <", listing)[1], 16)
    fault = int(re.search(r"v_rcp_iflag_f32.*// ([0-9A-F]+):", listing)[1], 16)
    (tmp_path / "reply.txt").write_text(f"fault in {alias}+{fault - start:#x}\n")

    page = (tool.ROOT / "docs" / "renaming.md").read_text()
    (commands,) = [block for block in re.findall(r"```sh\n(.*?)```", page, re.S) if "extract" in block]
    commands = commands.replace("gemm_forward", "falcon_decode").replace("0x1a4", hex(fault - start))
    path = f"{tool.BINARY.parent}:/usr/lib/llvm-19/bin:/usr/bin:/bin"
    output = subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env={"PATH": path}, text=True,
                            capture_output=True, check=True).stdout
    source = (tool.ROOT / "fixtures/src/falcon.hip").read_text()
    line = source[:source.index("// the fault")].count("\n") + 1
    assert f"fault in falcon_decode+{fault - start:#x}" in output and f"/falcon.hip:{line}:" in output
