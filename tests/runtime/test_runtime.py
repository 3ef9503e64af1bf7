"""AMD's HIP runtime must make the same of a scrub's result as of its original.

`make check-runtime` runs this."""

import functools
import json
import os
import subprocess

import pytest
from machine import RuntimeFails, observe
from messages import LOAD_ADDRESS
from same_run import TARGET, Permitted, assert_same_run
from support import loader
from support.capture import FIXTURES, NO_HASH, Process, fixture, gpu_fixtures, u64
from support.formats import HOST, bundle
from support.oracles import assemble, compile_hip, llvm
from support.replay import walk
from support.tool import BINARY

MI300, MI200, MI200_WITH_XNACK, RADEON = ("gfx942:sramecc+:xnack-", "gfx90a:sramecc+:xnack-", "gfx90a:sramecc+:xnack+",
                                          "gfx1100")
SPIRV = {"shader.spv", "spirv_bundle.hipfb"}  # the runtime, as packaged, cannot load these
LINKED = {"module.bc", "rdc.hipfb"}
FOR_NO_GPU = {"relocatable.o", "library.a"}  # of_object makes their like for one
VARIABLE, HEAP = 0x5555_0000_1000, 0x7F12_4000_0000
RENAME = ["--rename=.", "--map=map.json"]
SCRUBS = {
    "default": [],
    "on request": ["--remove=build-id,other-path"],
    "redact": ["--redact=65536|checked"],
    "buffer": ["--remove=buffer"],
    "unused": ["--remove=unused"],
    "rename": RENAME,
    "all": ["--remove=buffer,unused,build-id", *RENAME, "--until={last}"],
}


def finished(process, gpu):
    """The last record is there to be cut."""
    process.allocate(HEAP, 4096)
    process.upload(b"a prompt")
    process.download(b"an answer")
    process.gpus = [gpu]
    return process.finish()


def of_fixture(name, process):
    kernel = f"{name.partition('.')[0]}_kernel".encode()
    use = process.link_data if name in LINKED else process.module if name.endswith(".hsaco") else process.fat_binary
    digest = use(fixture(name))
    process.launch(digest if use == process.module else NO_HASH, kernel, arguments=(u64(HEAP),))


def of_object(is_archived, process):
    code = process.folder.parent / "module.o"
    llvm("llc", "-filetype=obj", "-relocation-model=pic", "-mcpu=gfx942", FIXTURES / "module.bc", "-o", code)
    if is_archived:
        llvm("llvm-ar", "rcP", code.with_suffix(".a"), code)
    process.link_data(code.with_suffix(".a" if is_archived else ".o").read_bytes())
    process.launch(name=b"module_kernel")


def of_falcon(process):
    """Templates and variables, in a bundle where features decide between the entries."""
    targets = [f"--offload-arch={target}" for target in ("gfx90a:xnack-", "gfx90a:xnack+", "gfx942", "gfx1100")]
    code = compile_hip(process.folder.parent, "falcon", "--cuda-device-only", "-O2", "-g", *targets).read_bytes()
    process.fat_binary(fixture("plain.hipfb"))
    process.fat_binary(code)
    for kernel in loader.load(code, ()).kernels:
        process.launch(name=kernel, arguments=())
    if process.version >= 6:
        process.graph_node(NO_HASH, b"falcon_decode")
        for number, name in enumerate([b"_ZN6falcon12falcon_stepsE", b"_ZN6falcon12falcon_gainsE"]):
            process.use_variable(name, VARIABLE + 8 * number)


def compiled(folder, text, target="gfx942"):
    module = assemble(folder, f'target triple = "amdgcn-amd-amdhsa"\n{text}')
    llvm("clang", "-target", "amdgcn-amd-amdhsa", "-nogpulib", f"-mcpu={target}", "-x", "ir", module, "-o", folder / "code")
    return (folder / "code").read_bytes()


def of_tables(process):
    """A number table just before a path, a pointer to each that the loader relocates, and a variable
    in a fat binary of its own."""
    code = compiled(process.folder.parent, '''
        @digits = private addrspace(4) constant [16 x i8] c"0123456789abcdef"
        @file = private addrspace(4) constant [18 x i8] c"private-lab/k.hip\\00"
        @pointers = protected addrspace(1) global [2 x ptr addrspace(4)] [ptr addrspace(4) @digits, ptr addrspace(4) @file]
        define amdgpu_kernel void @to_hex(ptr addrspace(1) %out) {
          store volatile ptr addrspace(4) @digits, ptr addrspace(1) %out
          store volatile ptr addrspace(4) @file, ptr addrspace(1) %out
          ret void
        }''')
    counter = compiled(process.folder.parent, "@counter = protected addrspace(1) global i32 7")
    process.fat_binary(bundle((HOST, b""), (b"hipv4-amdgcn-amd-amdhsa--gfx942", counter), align=4096))
    process.launch(process.module(code), b"to_hex")
    process.use_variable(b"counter", VARIABLE)
    process.use_variable(b"pointers", VARIABLE + 8)


def of_killed_rank(process):
    """Only the launched code object says which entry of the fat binary the second launch needs."""
    of_fixture("assert.hsaco", process)
    of_fixture("ccob2.hipfb", process)


# How each capture is made, its format version, and its GPU.
CAPTURES = {
    **{path.name: (functools.partial(of_fixture, path.name), 12 if path.name in LINKED else 5, MI300)
       for path in gpu_fixtures() if path.name not in SPIRV | FOR_NO_GPU},
    "object": (functools.partial(of_object, False), 12, MI300),
    "archive": (functools.partial(of_object, True), 12, MI300),
    "plain.hipfb on gfx90a": (functools.partial(of_fixture, "plain.hipfb"), 4, MI200),
    **{f"falcon on {gpu}": (of_falcon, version, gpu)
       for gpu, version in ((MI300, 12), (MI200, 5), (MI200_WITH_XNACK, 12), (RADEON, 4))},
    "tables": (of_tables, 12, MI300),
    "killed": (of_killed_rank, 5, MI300),
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    @functools.cache
    def make(name):
        record, version, gpu = CAPTURES[name]
        process = Process(tmp_path_factory.mktemp("original") / "capture", version=version)
        record(process)
        folder = finished(process, gpu)
        if name == "killed":
            (folder / "manifest.json").unlink()
        return process, gpu, observe(walk(folder), gpu)
    return make


def scrub_and_observe(original, folder, options, mutant=None):
    """Nothing but the runtime judges the result here."""
    process, gpu, before = original
    options = [option.format(last=len(process.records) - 2) for option in options]
    scrub = subprocess.run([f"{BINARY}-mutant" if mutant else BINARY, "scrub", process.folder, "-o", "result", *options,
                            "--show-values", "--format=json"], cwd=folder, env=os.environ | {"MUTANT": mutant or ""},
                           stdout=subprocess.PIPE, check=True)
    (report,) = json.loads(scrub.stdout)["captures"]
    assert_same_run(before, observe(walk(folder / "result"), gpu), Permitted(report, folder / "map.json"))


@pytest.mark.parametrize("scrub", SCRUBS)
@pytest.mark.parametrize("name", CAPTURES)
def test_the_runtime_makes_the_same_of_a_result(original, tmp_path, name, scrub):
    assert original(name)[2].dispatches
    scrub_and_observe(original(name), tmp_path, SCRUBS[scrub])


@pytest.mark.parametrize("gpu, flags", [(MI300, 0x54C), (MI200, 0x63F), (MI200_WITH_XNACK, 0x73F), (RADEON, 0x41)])
def test_the_runtime_picks_the_entry_for_the_stand_in(original, gpu, flags):
    (image,) = original(f"falcon on {gpu}")[2].images
    assert int.from_bytes(image.elf[TARGET], "little") == flags


def test_what_is_observed_is_the_relocated_image(original):
    seen = original("tables")[2]
    image, offset, size = seen.variables[1]
    loaded = seen.images[image].loaded
    assert loaded[offset:offset + size] == b"".join(u64(LOAD_ADDRESS + loaded.index(text))
                                                    for text in (b"0123456789abcdef", b"private-lab/k.hip"))


@pytest.mark.parametrize("mutant, options, failure, complaint", [
    ("a table masked", [], AssertionError, "loaded byte .* differs"),
    ("a variable's code left out", ["--remove=unused"], RuntimeFails, "no module has the variable"),
    ("old names in the records", RENAME, RuntimeFails, "no module has the kernel"),
    ("old names in the metadata", RENAME, RuntimeFails, "status"),
])
def test_a_faulty_scrub_is_noticed(original, tmp_path, mutant, options, failure, complaint):
    with pytest.raises(failure, match=complaint):
        scrub_and_observe(original("tables"), tmp_path, options, mutant)
