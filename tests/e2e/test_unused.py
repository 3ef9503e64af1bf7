"""--remove unused: only what this capture's replay never needs is left out."""

import functools
import json
import tempfile
from pathlib import Path

import pytest
from support.capture import (NO_HASH, Process, blob_path, files_of, records_of, references_of, u32,
                             u64)
from support.formats import HOST, bundle, ccob, open_ccob, patched, spirv
from support.oracles import llvm, output_of
from support.tool import outcomes, report, run, scrub

UNUSED = "--remove=unused"


@functools.cache
def code(kernel, variable="", gpu="gfx942", value=7):
    source = f'extern "C" __attribute__((global)) void {kernel}(int *out) {{ *out = {value}; }}\n'
    source += f"__attribute__((device, used)) int {variable};" if variable else ""
    return output_of("clang-19", "-xhip", "-nogpuinc", "-nogpulib", "-O1", "--cuda-device-only",
                     "--no-gpu-bundle-output", f"--offload-arch={gpu}", "-", "-o", "-",
                     input=source.encode())


def fat(kernel, variable="", value=7):
    return bundle((HOST, b""), (b"hipv4-amdgcn-amd-amdhsa--gfx942", code(kernel, variable, value=value)), align=4096)


@pytest.fixture
def process(tmp_path):
    return Process(tmp_path / "cap")


def kernels_in(folder, store):
    data = b"".join(files_of(folder / store).values())
    return {name for name in ("first", "second", "third") if name.encode() + b".kd" in data}


def targets_of(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bundle").write_bytes(data)
        ids = llvm("clang-offload-bundler", "--type=o", "--list", f"--input={folder}/bundle", version=22)
    return {line.partition("--")[2] for line in ids.decode().split() if not line.startswith("host")}


def test_fat_binaries_go_when_each_launch_has_its_code_object(process):
    for kernel in "first", "second":
        process.fat_binary(fat(kernel))
    process.launch(process.code_object(code("first")), b"first")
    assert ("unused", "found") in outcomes(report("check", process.finish(), UNUSED, code=1))
    result = scrub(process.folder, UNUSED)
    assert not files_of(result / "blobs") and kernels_in(result, "code_objects") == {"first"}
    assert [record[40:] for record in records_of(result)[:2]] == [NO_HASH + record[56:] for record in process.records[:2]]
    assert json.loads((result / "manifest.json").read_text())["blob_count"] == 1
    assert files_of(scrub(result, UNUSED)) == files_of(result)


@pytest.mark.parametrize("own", ["none", "missing", "stale"])
@pytest.mark.parametrize("packed", [bytes, ccob])
@pytest.mark.parametrize("use", ["launch", "node"])
def test_a_kernel_that_is_found_by_name_keeps_its_fat_binary(process, own, packed, use):
    for kernel in "first", "second":
        process.fat_binary(packed(fat(kernel)))
    digest = {"none": NO_HASH, "missing": b"\x5a" * 16}.get(own) or process.code_object(code("third"))
    (process.launch if use == "launch" else process.graph_node)(digest, b"second")
    (kept,) = files_of(scrub(process.finish(), UNUSED) / "blobs").values()
    assert b"second.kd" in (kept if packed is bytes else open_ccob(kept)[2])


def test_every_different_definition_of_an_ambiguous_name_stays(process):
    process.fat_binary(fat("first", value=1))
    process.fat_binary(fat("first", value=2))
    process.code_object(code("first"))
    process.code_object(code("second"))
    process.launch(NO_HASH, b"first")
    result = scrub(process.finish(), UNUSED)
    assert len(files_of(result / "blobs")) == 2 and kernels_in(result, "code_objects") == {"first"}


@pytest.mark.parametrize("name", ["counter", "long_" * 60])
def test_a_variable_keeps_its_fat_binary_unless_a_code_object_has_it(process, name):
    process.fat_binary(fat("first", name))
    process.fat_binary(fat("second"))
    process.use_variable(name.encode())
    (kept,) = files_of(scrub(process.finish(), UNUSED) / "blobs").values()
    assert name.encode() in kept and b"first" not in kept
    process.launch(process.code_object(code("first", name)), b"first")
    assert not files_of(scrub(process.finish(), UNUSED) / "blobs")


def test_modules_and_linker_inputs_always_stay_and_unnamed_files_go(process):
    process.module(code("first"))
    process.link_data(fat("second"), b"second.o")
    process.code_object(code("third"))
    process.blob(fat("third"))
    process.blob(b"data that nothing names")
    data = process.upload(b"data")
    result = scrub(process.finish(), UNUSED)
    assert len(files_of(result / "code_objects")) == 1 and kernels_in(result, "blobs") == {"second"}
    assert len(files_of(result / "blobs")) == 2 and (result / blob_path(data)).exists()


@pytest.mark.parametrize("doubt", ["unknown record", "no definition", "unreadable"])
def test_in_doubt_it_stays_and_the_summary_says_so(process, doubt):
    process.fat_binary(fat("first")[:5000] if doubt == "unreadable" else fat("first"))
    if doubt == "unknown record":
        process.record(600, 48)
    elif doubt == "unreadable":
        process.fat_binary(fat("second"))
        process.launch(NO_HASH, b"second")
    else:
        process.launch(NO_HASH, b"nowhere")
    options = UNUSED, "--keep=unknown-version,unreadable"
    assert len(files_of(scrub(process.finish(), *options) / "blobs")) == len(process.stored)
    assert "doubt" in run("scrub", process.folder, "-n", *options).stdout


TARGETS = ["gfx90a", "gfx90a:xnack+", "gfx90a:xnack-", "gfx942", "gfx942:sramecc-", "gfx9-generic",
           "gfx9-4-generic", "gfx1100", "gfx11-generic", "gfx13-generic", "amdgcnspirv"]


@pytest.mark.parametrize("packed", [bytes, ccob])
@pytest.mark.parametrize("gpus, staying", [
    (["gfx942:sramecc+:xnack-"], {"gfx942", "gfx9-4-generic"}),
    (["gfx90a:sramecc+:xnack-"], {"gfx90a", "gfx90a:xnack-"}),
    (["gfx90a"], {"gfx90a", "gfx90a:xnack+", "gfx90a:xnack-"}),
    (["gfx906:xnack-", "gfx1101"], {"gfx9-generic", "gfx11-generic"}),
    ([], set(TARGETS))])
def test_entries_for_other_gpus_are_cut_out(process, packed, gpus, staying):
    entries = [(b"hipv4-amdgcn-amd-amdhsa--" + target.encode(), code("first")) for target in TARGETS[:-1]]
    entries.append((b"hip-spirv64-amd-amdhsa--amdgcnspirv", spirv((17, 6))))
    process.gpus = gpus
    process.fat_binary(packed(bundle((HOST, b""), *entries, align=4096)))
    process.launch(NO_HASH, b"first")
    ((path, size),) = references_of(scrub(process.finish(), UNUSED))
    assert targets_of(path.read_bytes()) == staying | {"gfx13-generic", "amdgcnspirv"}
    assert size == path.stat().st_size


def test_no_entry_is_cut_when_a_device_is_not_listed(process):
    process.fat_binary(bundle((HOST, b""), *((b"hipv4-amdgcn-amd-amdhsa--" + gpu, code("first")) for gpu in (b"gfx942", b"gfx90a"))))
    process.launch(NO_HASH, b"first")
    manifest = process.finish() / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"devices"', '"device_count": 2, "devices"'))
    (kept,) = files_of(scrub(process.folder, UNUSED) / "blobs").values()
    assert targets_of(kept) == {"gfx942", "gfx90a"}


def staying_after_a_kill(process):
    """The targets that stay in a fat binary which a launch needs, in a process without a manifest."""
    targets = "gfx90a:xnack-", "gfx90a:xnack+", "gfx942", "gfx1100"
    process.fat_binary(bundle((HOST, b""), *((f"hipv4-amdgcn-amd-amdhsa--{gpu}".encode(), code("first")) for gpu in targets)))
    process.launch(NO_HASH, b"first")
    (process.finish(ending=b"") / "manifest.json").unlink()
    (kept,) = files_of(scrub(process.folder, UNUSED) / "blobs").values()
    return targets_of(kept)


ALL_FOUR = {"gfx90a:xnack-", "gfx90a:xnack+", "gfx942", "gfx1100"}


@pytest.mark.parametrize("launched, staying", [
    (["gfx942"], {"gfx942"}), (["gfx90a"], {"gfx90a:xnack-", "gfx90a:xnack+"}), (["gfx90a:xnack-"], {"gfx90a:xnack-"}),
    (["gfx942", "gfx1100"], {"gfx942", "gfx1100"}), ([], ALL_FOUR)])
@pytest.mark.parametrize("version", [4, 12])
def test_a_killed_process_had_the_gpus_that_it_launched_code_for(tmp_path, version, launched, staying):
    process = Process(tmp_path / "cap", version=version)
    for device, gpu in enumerate(launched):
        process.set_device(device)
        process.launch(process.code_object(code("second", gpu=gpu)), b"second")
    assert staying_after_a_kill(process) == staying


def test_a_device_that_launched_no_code_object_may_be_any_gpu(process):
    process.launch(process.code_object(code("second")), b"second")
    process.set_device(1)
    assert staying_after_a_kill(process) == ALL_FOUR


def test_each_thread_has_its_own_device(process):
    process.set_device(1)
    process.thread += 1
    process.launch(process.code_object(code("second")), b"second")
    process.thread -= 1
    assert staying_after_a_kill(process) == ALL_FOUR


def test_code_for_a_family_names_no_gpu(process):
    process.launch(process.code_object(patched(code("second"), 48, "<I", 0x5F)), b"second")
    assert staying_after_a_kill(process) == ALL_FOUR


def test_a_fat_binary_that_is_data_too_goes_only_with_the_buffers(process):
    digest = process.fat_binary(fat("first"))
    process.record(259, 80, {52: u64(len(fat("first"))), 60: u32(1), 64: digest})
    run("scrub", process.finish(), "-n", UNUSED, code=1)
    assert list(files_of(scrub(process.folder, "--remove=unused,buffer") / "blobs").values()) == [bytes(len(fat("first")))]


def test_in_place_gives_what_a_copy_does(process):
    process.fat_binary(fat("second"))
    process.launch(process.code_object(code("first")), b"first")
    copy = scrub(process.finish(), UNUSED)
    run("scrub", "--in-place", process.folder, UNUSED)
    assert files_of(process.folder) == files_of(copy)


def test_a_code_object_behind_the_cut_stays_if_an_earlier_launch_finds_its_kernel_there(process):
    process.launch(NO_HASH, b"first")
    for kernel in "first", "second":
        process.launch(process.code_object(code(kernel)), kernel.encode())
    assert kernels_in(scrub(process.finish(), "--until=0"), "code_objects") == {"first"}
