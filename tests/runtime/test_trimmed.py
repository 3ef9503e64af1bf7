"""AMD's HIP runtime must load a trimmed image, and dispatch its kernels as before."""

import json

import pytest
from machine import observe
from same_run import Permitted, assert_same_run
from support.assembly import assembled
from support.capture import Process
from support.oracles import hip_code
from support.programs import Program
from support.replay import walk
from support.tool import run
from support.trimming import NEIGHBOURS, UNUSED

PROGRAMS = [(seed, folds) for seed in range(56) for folds in (False, True) if Program(seed, folds).gpu != "gfx1250"]
ONE_KERNEL = NEIGHBOURS.replace("KERNEL private_router", "__attribute__((device, used)) void private_router")
IMAGES = {
    "a note each": lambda: assembled({"first": "s_endpgm", "faulty": "s_endpgm", "last": "s_endpgm"}, gpu="gfx90a"),
    "its origin in symbols": lambda: hip_code(ONE_KERNEL),
    "a relocation gone": lambda: hip_code(NEIGHBOURS + "__attribute__((device)) int (*spare)(int) = private_step;"),
    "managed": lambda: hip_code("""__attribute__((managed)) int used = 1, idle = 2;
        KERNEL faulty(int *p) { *p = used; } KERNEL other(int *p) { *p = idle; }"""),
    "init and fini": lambda: hip_code("""__attribute__((device)) int state;
        __attribute__((device, constructor)) void set_up() { state = 1; } __attribute__((device, destructor)) void end() { state = 2; }
        KERNEL faulty(int *p) { *p = 1; } KERNEL other(int *p) { *p = 2; }""", "-fgpu-allow-device-init"),
}


def assert_runs_as_before(folder, image, gpu, kernels=(), variables=()):
    process = Process(folder / "capture")
    process.gpus, digest = [gpu], process.module(image)
    for kernel in kernels:
        process.launch(digest, kernel.encode())
    for name in variables:
        process.use_variable(name.encode())
    (report,) = json.loads(run("scrub", process.finish(), "-o", folder / "result", UNUSED, "--format=json").stdout)["captures"]
    before, permitted = observe(walk(process.folder), gpu), Permitted(report, folder / "no map")
    assert permitted.trims and before.images
    assert_same_run(before, observe(walk(folder / "result"), gpu), permitted)


@pytest.mark.parametrize("seed, folds", PROGRAMS)
def test_a_random_program(tmp_path, seed, folds):
    program = Program(seed, folds)
    (image, _), _ = program.build(tmp_path)
    assert_runs_as_before(tmp_path, image, program.gpu, program.launched)


@pytest.mark.parametrize("name", IMAGES)
def test_an_image_with(tmp_path, name):
    assert_runs_as_before(tmp_path, IMAGES[name](), "gfx90a", ["faulty"])


def test_an_image_with_no_kernel_left(tmp_path):
    assert_runs_as_before(tmp_path, hip_code(NEIGHBOURS), "gfx90a", variables=["hook"])
