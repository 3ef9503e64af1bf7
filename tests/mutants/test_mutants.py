"""Faulty builds of the scrubber must not go unnoticed. `make check-mutants` runs this."""

import ast
import json
import os
import re
import subprocess
import sys

import pytest
from support.capture import Process, fixture, u64
from support.formats import bundle
from support.oracles import assemble, llvm
from support.tool import BINARY, ROOT, run

MUTANT = f"{BINARY}-mutant"
KINDS = json.loads((ROOT / "docs" / "report.schema.json").read_text())["definitions"]["kind"]["enum"]
MEMORY = 0x7F12_4000_0000
RENAME = ["--rename=.", "--map=map.json", "--accept=name"]

# The options that bring each fault out, and what compare must say of it.
FAULTS = {
    "a byte too many behind a path": ([], "--remove other-path would explain"),
    "a byte too many before a path": ([], "differs at byte"),
    "a table masked": ([], "differs at byte"),
    "a record dropped": ([], "it is missing"),
    "a wrong name for a file": ([], "not named after its content"),
    "a stale hash in a launch": ([], "names a file that is missing"),
    "a wrong MD5": ([], "MD5 is wrong"),
    "pointers zeroed": (["--remove=buffer"], "is not withheld"),
    "a word too many kept": (["--remove=buffer"], "is not withheld"),
    "a generic target cut": (["--remove=unused"], "replay may need it"),
    "a variable's code left out": (["--remove=unused"], "no code defines its variable"),
    "the data of a kernel left out": (["--remove=unused"], "which is gone"),
    "all copies of a kernel alike": (["--remove=unused"], "has its kernel is gone"),
    "a cut inside a stream capture": (["--until=9"], "the log ends before it"),
    "an allocation left out": (["--only-events=6"], "an allocation that its buffer points into is gone"),
    "a stream left out": (["--only-events=14"], "no longer stands for the same"),
    "a capture without its launches": (["--only-events=11"], "keeps other launches than it should"),
    "an upload too many": (["--only-events=10"], "though nothing relies on it"),
    "a registration left out": (["--only-events=4"], "no code defines its variable"),
    "values left in": (["--remove=argument"], "it differs at byte"),
    "times left in": (["--remove=timing"], "is not flattened"),
    "stale hash tables": (RENAME, "a hash table does not lead"),
    "old names in the metadata": (RENAME, "metadata and its symbols"),
    "old names in the records": (RENAME, "no longer has its kernel"),
    "a literal renamed": (RENAME, "--remove name would explain"),
    "a semantic string masked": ([], "the bitcode differs"),
    "a coverage section removed": ([], "the ELF file differs"),
    "a relocated place masked": (["--redact=RELOCATE", "--remove=match", "--accept=match"], "a relocation writes there"),
}

# Faults in the parsers would mislead `compare` too. The tests that must catch each:
PARSER_FAULTS = {
    "a record dropped": "events",
    "a wrong name for a file": "references",
    "a wrong MD5": "code_bundles",
    "pointers zeroed": "withholding",
    "a word too many kept": "withholding",
    "all metadata taken for file names": "code_ir",
    "no SPIR-V string is a file name": "code_ir",
    "sections of constants ignored": "code_constants",
    "embedded code taken for data": "code_elf",
    "no kernel descriptors": "unused",
    "stale hashes of coverage names": "code_coverage",
    "no identifiers learned": "events",
    "no variables on the device": "unused_names",
    "no address is indexed": "trim",
    "no program counter": "trim_linker",
    "no pointers in structures": "values",
    "no padding": "values",
    "no stream captures": "cutting",
    "a user of an array overlooked": "rename_strings",
    "every function traps": "rename_strings",
}


def compiled(folder, text):
    module = assemble(folder, f'target triple = "amdgcn-amd-amdhsa"\n{text}')
    llvm("clang", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=gfx942", "-x", "ir", module, "-o", folder / "code")
    return (folder / "code").read_bytes()


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mutants")
    with_table = compiled(folder, '''
        @digits = private addrspace(4) constant [16 x i8] c"0123456789abcdef"
        @file = private addrspace(4) constant [18 x i8] c"private-lab/k.hip\\00"
        @mode = private addrspace(4) constant [8 x i8] c"counter\\00"
        define amdgpu_kernel void @to_hex(ptr addrspace(1) %out) {
          store volatile ptr addrspace(4) @mode, ptr addrspace(1) %out
          store volatile ptr addrspace(4) @digits, ptr addrspace(1) %out
          store volatile ptr addrspace(4) @file, ptr addrspace(1) %out
          ret void
        }''')
    with_variable = compiled(folder, "@counter = protected addrspace(1) global i32 7")
    with_pointer = compiled(folder, '''
        @target = protected addrspace(1) global i32 7
        @pointer = internal addrspace(4) constant { [8 x i8], ptr addrspace(1), [8 x i8] }
            { [8 x i8] c"before: ", ptr addrspace(1) @target, [8 x i8] c" behind\\00" }, section ".rodata.text"
        @counters = addrspace(1) global i64 1, section "__llvm_covfun"
        @llvm.used = appending global [1 x ptr addrspace(4)] [ptr addrspace(4) @pointer], section "llvm.metadata"''')
    process = Process(folder / "cap")
    process.link_data(assemble(folder, 'target triple = "amdgcn-amd-amdhsa"\n!types = !{!0}\n!0 = !{!"omnipotent char"}').read_bytes())
    process.code_object(with_pointer.replace(b"before: " + bytes(8), b"before: RELOCATE"))
    process.fat_binary(fixture("ccob2.hipfb"))
    process.fat_binary(bundle((b"hipv4-amdgcn-amd-amdhsa--gfx9-4-generic", with_variable),
                              (b"hipv4-amdgcn-amd-amdhsa--gfx942", with_variable)))
    process.use_variable(b"counter")
    process.allocate(MEMORY, 4096)
    process.upload(u64(MEMORY) + u64(MEMORY + 4096))
    process.download(b"the answer")
    process.begin_capture(1)
    process.launch(process.module(with_table), b"to_hex", stream=1)
    process.end_capture(1)
    for value in 1, 2:
        process.code_object(compiled(folder, f"define amdgpu_kernel void @twice(ptr %p) {{ store i32 {value}, ptr %p ret void }}"))
    process.launch(name=b"twice")
    process.record(334, 44, {36: u64(2)})
    process.record(293, 64, {44: b"\7", 56: u64(2)})
    process.record(109, 36)
    return process.finish()


@pytest.mark.parametrize("fault", FAULTS)
def test_compare_alone_catches_what_a_faulty_scrub_publishes(capture, tmp_path, monkeypatch, fault):
    options, complaint = FAULTS[fault]
    monkeypatch.chdir(tmp_path)
    for mutant in "none", fault:
        subprocess.run([MUTANT, "scrub", capture, "-o", mutant, *options], env=os.environ | {"MUTANT": mutant}, check=True)
    run("compare", capture, "none", *options)
    # The faulty build itself compares, unless the fault is in a parser.
    judge = BINARY if fault in PARSER_FAULTS else MUTANT
    result = subprocess.run([judge, "compare", capture, fault, *options], env=os.environ | {"MUTANT": fault},
                            capture_output=True, text=True, check=False)
    assert result.returncode == 1 and complaint in result.stdout


def those_that_name(kind):
    """The test functions whose text names the kind, from the files that need no compiler."""
    for name in "policy", "events", "references", "layouts", "withholding", "unused", "choices", "compare", "only_events":
        path = ROOT / "tests" / "e2e" / f"test_{name}.py"
        for function in ast.parse(path.read_text()).body:
            if getattr(function, "name", "").startswith("test_") and re.search(rf"[='\",]{kind}['\",]", ast.unparse(function)):
                yield f"{path}::{function.name}"


def failures(tests, mutant, folder):
    command = [sys.executable, "-m", "pytest", "-qx", "--tb=no", "-p", "no:cacheprovider", f"--basetemp={folder}", *tests]
    result = subprocess.run(command, env=os.environ | {"HRRSCRUB": MUTANT, "MUTANT": mutant}, capture_output=True,
                            text=True, check=False, cwd=ROOT)
    assert result.returncode in (0, 1), result.stdout
    return re.findall(r"^(?:FAILED|ERROR) (.*?)(?: - .*)?$", result.stdout, re.MULTILINE)


@pytest.mark.parametrize("kind", KINDS)
def test_a_build_that_overlooks_a_kind_fails_a_test(tmp_path, kind):
    tests = list(those_that_name(kind))
    assert tests
    failed = failures(tests, kind, tmp_path / "mutant")
    assert failed and not failures(failed, "none", tmp_path / "sound")


@pytest.mark.parametrize("fault", PARSER_FAULTS)
def test_a_fault_that_compare_shares_fails_a_test(tmp_path, fault):
    failed = failures([ROOT / "tests" / "e2e" / f"test_{PARSER_FAULTS[fault]}.py"], fault, tmp_path / "mutant")
    assert failed and not failures(failed, "none", tmp_path / "sound")
