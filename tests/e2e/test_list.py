"""The images that `list` shows, --match, and single files."""

import re
import shutil
import subprocess

import pytest
from support.capture import FIXTURES, MARKER, Process, fixture, gpu_fixtures, make_capture
from support.oracles import BARE, compile_hip
from support.tool import outcomes, report, run, scrub


def readelf(option, name):
    return subprocess.check_output(["llvm-readelf-19", option, FIXTURES / name], text=True)


def test_images_are_described(tmp_path):
    source = make_capture(tmp_path / "cap", ["buildid.hsaco", "coverage.hsaco", "ccob3.hipfb", "module.bc"])
    images = {(i["kernel"], i["target"]): i for i in report("list", source, "--show-values")["images"]}
    assert {key: image["container"] for key, image in images.items()} == {
        ("buildid_kernel", "gfx942"): "none", ("coverage_kernel", "gfx942"): "none",
        ("ccob3_kernel", "gfx90a"): "ccob v3 zstd", ("ccob3_kernel", "gfx942"): "ccob v3 zstd",
        ("module_kernel", "amdgcn-amd-amdhsa"): "none"}
    image = images["buildid_kernel", "gfx942"]
    assert image["build_id"] == re.search(r"Build ID: (\w+)", readelf("-n", "buildid.hsaco"))[1]
    assert (image["size"], image["kernels"]) == (len(fixture("buildid.hsaco")), 1)
    assert image["holds"] == ["debug-info", "compiler-id", "build-id"]
    assert [key[0] for key in images if images[key]["coverage"]] == ["coverage_kernel"]
    table = run("list", source).stdout
    assert image["code_hash"][:12] in table and "5 images" in table and "_kernel" not in table
    assert image["build_id"] in run("list", source, "-v", "--show-values").stdout


def test_scrubbing_keeps_every_code_hash_and_match_finds_every_origin(tmp_path):
    source = make_capture(tmp_path / "cap")
    result = scrub(source)
    after = report("list", result, "--show-values", "--match", *gpu_fixtures())["images"]
    assert sorted(i["code_hash"] for i in after) == sorted(i["code_hash"] for i in report("list", source)["images"])
    for image in after:
        stem = image["kernel"].removesuffix("_kernel")
        assert re.search(f"/({stem}|library)\\.\\w+$", image["match"]), image
        assert image["matched_by"] == ("build-id" if stem == "buildid" else "code-hash")
    assert f"{len(after)} matched" in run("list", result, "--match", FIXTURES).stdout
    assert "no match" in run("list", result, "--match", FIXTURES / "host.so").stdout
    assert "no code" in run("list", result, "--match", __file__, code=2).stderr


def test_match_looks_inside_host_libraries(tmp_path):
    subprocess.run(["llvm-objcopy-19", "-O", "binary", "-j", ".hip_fatbin", FIXTURES / "host.so", tmp_path / "a.hipfb"], check=True)
    (tmp_path / "lib").mkdir()
    shutil.copy(FIXTURES / "host.so", tmp_path / "lib")
    shutil.copy("/bin/true", tmp_path / "lib")
    images = report("list", scrub(make_capture(tmp_path / "cap", [tmp_path / "a.hipfb"])), "--match", tmp_path / "lib")["images"]
    assert [i["match"] for i in images] == [str(tmp_path / "lib/host.so")] * 2


def test_match_names_every_build_that_fits(tmp_path):
    """The two differ only in their debug info, so they lead to different sources."""
    (tmp_path / "lib").mkdir()
    for name in "first", "other":
        shutil.copy(compile_hip(tmp_path, "scale", *BARE, "-g", "-O2", "-fuse-cuid=none", lab=name), tmp_path / f"lib/{name}.hsaco")
    shutil.copy(tmp_path / "lib/first.hsaco", tmp_path / "copy.hsaco")
    result = scrub(make_capture(tmp_path / "cap", [tmp_path / "copy.hsaco"]))

    (image,) = report("list", result, "--match", tmp_path / "lib")["images"]
    assert image["ambiguous"] and image["matches"] == [f"{tmp_path}/lib/{name}.hsaco" for name in ("first", "other")]
    text = run("list", result, "--match", tmp_path / "lib").stdout
    assert "several builds fit" in text and all(path in text for path in image["matches"])
    (image,) = report("list", result, "--match", tmp_path / "lib/first.hsaco", tmp_path / "copy.hsaco")["images"]
    assert not image["ambiguous"] and len(image["matches"]) == 2


def test_match_finds_the_build_of_renamed_kernels(tmp_path):
    source = make_capture(tmp_path / "cap", ["assert.hsaco"])
    result = scrub(source, "--rename=.", "--map", tmp_path / "map")
    (image,) = report("list", result, "--show-values", "--match", FIXTURES / "assert.hsaco", FIXTURES / "debug.hsaco")["images"]
    assert image["kernel"] != "assert_kernel" and image["matches"] == [str(FIXTURES / "assert.hsaco")]


def test_eight_ranks_print_each_image_once_and_explain_each_column(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco", "plain.hipfb"], processes=8)
    lines = run("list", source).stdout.splitlines()
    assert sum(" all 8 " in line for line in lines) == 3
    assert len(report("list", source)["images"]) == 24
    (blob,) = (path for path in source.glob("pid-700/blobs/*/*") if path.read_bytes() == fixture("plain.hipfb"))
    assert blob.stem in run("list", source, "-v").stdout
    for view in [], ["--kernels"], ["--strings"], ["--buffers"], ["--processes"]:
        text = run("list", source, *view).stdout
        headings = re.findall(r"^[A-Z ]+$", text, re.MULTILINE)
        columns = {column for heading in headings for column in re.split("  +", heading.strip())}
        assert columns and all(re.search(f"^{column}  +.*[a-z]", text, re.MULTILINE) for column in columns)
    assert "FILE" in run("list", source, "--buffers", "skip").stdout


def test_ranks_that_differ_are_pointed_out(tmp_path):
    text = int(re.search(r"\.text +PROGBITS +\w+ (\w+)", readelf("-S", "debug.hsaco"))[1], 16)
    rebuilt = bytearray(fixture("debug.hsaco"))
    rebuilt[text] ^= 1
    for pid, files in enumerate([[bytes(rebuilt), fixture("assert.hsaco")], [fixture("debug.hsaco")], [fixture("debug.hsaco")]]):
        process = Process(tmp_path / f"cap/pid-{pid}")
        for data in [*files, fixture("stripped.hsaco")]:
            process.module(data)
        process.finish()
    images = report("list", tmp_path / "cap", "--show-values")["images"]
    assert {(i["kernel"], i["loaded_by"], i["other_build"]) for i in images} == {
        ("stripped_kernel", 3, False), ("assert_kernel", 1, False), ("debug_kernel", 1, True), ("debug_kernel", 2, True)}
    assert "only in 1 of 3 processes; others have a different build" in run("list", tmp_path / "cap").stdout


@pytest.mark.parametrize("path", gpu_fixtures(), ids=lambda path: path.name)
def test_a_single_file(tmp_path, path):
    copy = shutil.copy(path, tmp_path)
    run("check", copy, code=1)
    clean = scrub(copy).read_bytes()
    assert MARKER not in clean
    assert run("scrub", "-", "-o", "-", input=path.read_bytes(), text=False).stdout == clean
    run("scrub", "--in-place", copy)
    assert (tmp_path / path.name).read_bytes() == clean


def test_a_host_library_is_checked_but_not_scrubbed(tmp_path):
    assert ("debug-info", "found") in outcomes(report("check", FIXTURES / "host.so", code=1))
    assert len(report("list", FIXTURES / "host.so")["images"]) == 2
    assert "no GPU code" in run("list", "/bin/true", code=2).stderr
    assert "host program" in run("scrub", FIXTURES / "host.so", "-o", tmp_path / "o", code=2).stderr
    assert "no GPU code" in run("check", "/bin/true", code=2).stderr
    assert "not written as an archive" in run("scrub", FIXTURES / "module.bc", "-o", tmp_path / "o.tar", code=2).stderr
    run("scrub", "-", "-o", tmp_path / "o", "--remove=unreadable", input=fixture("debug.hsaco")[:99], text=False, code=3)
