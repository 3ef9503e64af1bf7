"""`extract`, against clang-offload-bundler and llvm-symbolizer."""

import os
import re
import shutil

import pytest
from support.capture import FIXTURES, Process, fixture, hash_name, make_capture
from support.formats import HOST, bundle, ccob, padded
from support.oracles import BARE, copied, llvm, saved, unbundled
from support.tool import report, run

PREFIX = b"hipv4-amdgcn-amd-amdhsa--"
SOURCE = b"""namespace falcon { template <int N> __attribute__((global)) void route(float *x)
{
	*x = VALUE;
}
template __attribute__((global)) void route<4>(float *); }
"""
ROUTE = "_ZN6falcon5routeILi4EEEvPf"


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """Two builds of one kernel."""
    folder = tmp_path_factory.mktemp("builds")
    for value in "1", "2":
        llvm("clang", "-x", "hip", "-g", "-O2", "-nogpuinc", "-nogpulib", f"-DVALUE={value}", *BARE,
             saved(folder, SOURCE, "route.hip"), "-o", folder / value)
    return [(folder / value).read_bytes() for value in "12"]


def extracted(*arguments):
    return run("extract", *arguments, "-o", "-", text=False).stdout


def refusal(folder, *arguments):
    text = run("extract", *arguments, "-o", folder / "refused", code=2).stderr
    assert not (folder / "refused").exists()
    return text


@pytest.mark.parametrize("name", ["plain.hipfb", "ccob2.hipfb", "ccob3.hipfb"])
def test_it_gives_what_the_bundler_gives(tmp_path, name):
    source, kernel = make_capture(tmp_path / "cap", processes=2), f"{name.split('.')[0]}_kernel"
    for entry, content in unbundled(copied(tmp_path, name), version=22).items():
        assert extracted(source, "--kernel", kernel, "--target", entry.split("--")[1]) == content
        assert extracted(FIXTURES / name, "--kernel", kernel, "--target", entry) == content
    text = refusal(tmp_path, source, "--kernel", kernel)
    assert "several builds fit" in text and "gfx90a" in text and "gfx942" in text
    assert "--target gfx942" in refusal(tmp_path, source, "--kernel", kernel, "--target=gfx1100")


def test_out_of_a_host_library(tmp_path):
    llvm("llvm-objcopy", "-O", "binary", "-j", ".hip_fatbin", FIXTURES / "host.so", tmp_path / "fatbin")
    entries = unbundled(tmp_path / "fatbin")
    for image in report("list", FIXTURES / "host.so", "--show-values")["images"]:
        expected = entries[image["entry"]]
        assert extracted(FIXTURES / "host.so", "--kernel", image["kernel"], "--target", image["target"]) == expected
        assert extracted(FIXTURES / "host.so", "--file", image["code_hash"][:12]) == expected


@pytest.mark.parametrize("name", [ROUTE, f"{ROUTE}.kd", "void falcon::route<4>(float*)", "falcon::route<4>(float*)",
                                  "falcon::route<4>", "falcon::route"])
def test_from_a_name_to_the_source_line(tmp_path, builds, name):
    packed = ccob(bundle((HOST, b""), (PREFIX + b"gfx90a", builds[0])), version=3)
    process = Process(tmp_path / "cap/pid-1")
    process.fat_binary(padded(fixture("ccob2.hipfb"), 4096) + packed)
    process.module(builds[0])
    process.finish()
    run("extract", tmp_path / "cap", "--kernel", name, "-o", tmp_path / "code")
    assert (tmp_path / "code").read_bytes() == builds[0]
    assert b"route.hip:3" in llvm("llvm-symbolizer", "--obj", tmp_path / "code", f"{ROUTE}+8")
    assert "defines that kernel" in refusal(tmp_path, tmp_path / "cap", "--kernel", "falcon::rout")


def test_builds_in_one_file_are_told_apart_by_the_hashes_that_it_offers(tmp_path, builds):
    both = saved(tmp_path, b"".join(padded(bundle((HOST, b""), (PREFIX + b"gfx90a", build)), 4096) for build in builds))
    hashes = re.findall(r"--file (\w+) ", refusal(tmp_path, both, "--kernel", ROUTE, "--target=gfx90a"))
    assert sorted(extracted(both, "--file", prefix) for prefix in hashes) == sorted(builds)


def test_by_a_stored_files_name(tmp_path, builds):
    process = Process(tmp_path / "cap/pid-1")
    names = [hash_name(process.fat_binary(bundle((PREFIX + b"gfx90a", build)))) for build in builds]
    process.finish()
    for name, build in zip(names, builds):
        for spelling in name, name[:8].upper(), f"pid-1/blobs/{name[:2]}/{name}.blob":
            assert extracted(tmp_path / "cap", "--file", spelling) == build
        assert extracted(tmp_path / "cap", "--file", name, "--kernel", ROUTE) == build
    assert "hex digits" in refusal(tmp_path, tmp_path / "cap", "--file", "route")
    assert "no code object" in refusal(tmp_path, tmp_path / "cap", "--file", "0" * 12)


def test_target_features(tmp_path, builds):
    path = saved(tmp_path, bundle((PREFIX + b"gfx90a:xnack+", builds[0]), (PREFIX + b"gfx90a:xnack-", builds[1])))
    assert "several" in refusal(tmp_path, path, "--kernel", ROUTE, "--target=gfx90a")
    assert extracted(path, "--kernel", ROUTE, "--target=gfx90a:xnack+") == builds[0]
    assert extracted(path, "--kernel", ROUTE, "--target=gfx90a:sramecc+:xnack-") == builds[1]


def test_the_output_replaces_no_input(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco", "assert.hsaco"])
    library = shutil.copy(FIXTURES / "library.a", tmp_path)
    os.link(library, tmp_path / "link")
    log = (source / "pid-700/events.bin").read_bytes()
    run("extract", source, "--kernel=debug_kernel", "-o", source / "pid-700/events.bin", code=2)
    for output in library, tmp_path / "link":
        assert "several" not in run("extract", library, "--kernel=module_kernel", "--target=gfx700", "-o", output, code=2).stderr
    assert (source / "pid-700/events.bin").read_bytes() == log and (tmp_path / "link").read_bytes() == fixture("library.a")
