"""Each piece of advice, taken from a report and followed."""

import json
import re
import shutil

import pytest
from support.capture import FIXTURES, MARKER, UUID, Process, files_of, fixture, make_capture
from support.commands import Session
from support.oracles import BARE, BITCODE, SOURCES, SPIRV, llvm, output_of, saved
from support.tool import report, run

VENDOR_PATH = b"/opt/vendor/tables/gemm_table"


def count_of(kind, path, *options):
    return sum(f["count"] for f in report("check", path, *options, code=None)["findings"] if f["kind"] == kind)


def advice_at_the_source(kind, path, *options):
    text = run("check", path, "--verbose", *options, code=None).stdout
    return re.search(rf"^  {kind} .*?at the source: (.*?)$", text, re.M | re.S)[1]


class Project:
    """Sources in csrc/, built by a relative or an absolute path."""

    def __init__(self, folder, source, flags, absolute, version):
        self.folder, self.flags, self.version = folder, flags, version
        shutil.copytree(SOURCES, folder / "csrc")
        self.source = (folder if absolute else folder.relative_to(folder)) / "csrc" / f"{source}.hip"

    def build(self, *advised, in_source_folder=False):
        source, folder = (self.source.name, self.folder / "csrc") if in_source_folder else (self.source, self.folder)
        llvm("clang", "-xhip", "-nogpuinc", "-nogpulib", "-O2", "-DNAME=a_kernel", *self.flags, *advised, source,
             "-o", self.folder / "built", version=self.version, cwd=folder)
        return self.folder / "built"


def flags_in(advice):
    return re.findall(r"(?<!\S)-[^ ,;]+", advice)


@pytest.mark.parametrize("kind, flags, version", [
    ("debug-info", (*BARE, "-g"), 19),
    ("debug-info", (*BITCODE, "-g"), 19),
    ("debug-info", (*SPIRV, "-g"), 22),
    ("command-line", (*BARE, "-frecord-command-line"), 19),
    ("command-line", (*BARE, "-fembed-bitcode"), 22),
    ("command-line", (*BITCODE, "-g", "-grecord-command-line"), 19),
    ("command-line", SPIRV, 22),
    ("build-id", (*BARE, "-Xoffload-linker", "--build-id=sha1"), 19)])
def test_the_advised_flags_prevent_the_finding(tmp_path, kind, flags, version):
    project = Project(tmp_path, "scale", flags, True, version)
    advice = advice_at_the_source(kind, project.build(), "--remove=build-id")
    assert not count_of(kind, project.build(*flags_in(advice), in_source_folder="source's own folder" in advice))


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("flags", [BARE, BITCODE])
def test_either_advised_flag_takes_the_folders_out_of_asserts(tmp_path, absolute, flags):
    project = Project(tmp_path, "checked", flags, absolute, 19)
    choices = flags_in(advice_at_the_source("source-path", project.build()))
    assert len(choices) == 2
    for flag in choices:
        assert not count_of("source-path", project.build(flag.replace("DIR", str(project.source.parent))))


def test_the_advice_on_compiler_strings(tmp_path):
    project = Project(tmp_path, "scale", BARE, True, 19)
    flag, option = flags_in(advice_at_the_source("compiler-id", project.build()))
    assert b"clang version" not in project.build(flag).read_bytes()
    run("check", project.folder / "built", option, "compiler-id")


def with_string(folder, text):
    source = b'.rodata\n.globl text\n.type text,@object\ntext: .asciz "%s"\n.size text,%d\n' % (text, len(text) + 1)
    llvm("clang", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-xassembler", "-", "-o", folder / "text.hsaco",
         input=source)
    return (folder / "text.hsaco").read_bytes()


def test_the_advice_on_an_unknown_section(tmp_path):
    path = saved(tmp_path, fixture("stripped.hsaco"))
    llvm("llvm-objcopy", f"--add-section=.authors={saved(tmp_path, b'A. Author', 'text')}", path)
    program, option = re.search(r"(llvm-\w+) (--\S+)", advice_at_the_source("unknown-section", path)).groups()
    llvm(program, option, ".authors", path)
    assert not count_of("unknown-section", path)


def test_the_advice_on_code_in_a_buffer_and_on_linker_names(tmp_path):
    def recorded(name, code, label):
        process = Process(tmp_path / name)
        process.upload(code)
        process.fat_binary(code)
        process.link_data(fixture("shader.spv"), label)
        return process.finish()

    before = recorded("before", fixture("debug.hsaco"), b"/srv/build/input.spv")
    assert "scrub that code file" in advice_at_the_source("code-in-buffer", before)
    assert "bare file names" in advice_at_the_source("event-path", before)
    run("scrub", FIXTURES / "debug.hsaco", "-o", tmp_path / "clean.hsaco")
    after = recorded("after", (tmp_path / "clean.hsaco").read_bytes(), b"input.spv")
    assert not count_of("code-in-buffer", after) and not count_of("event-path", after)


def test_the_advice_on_a_denied_word_in_a_name(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"])
    (option,) = flags_in(advice_at_the_source("match", source, "--deny=debug_k"))
    run("scrub", source, "-o", tmp_path / "out", "--deny=debug_k", option, "debug_k", "--map", tmp_path / "map")
    assert not count_of("match", tmp_path / "out", "--deny=debug_k")


def code_in_buffer(process):
    process.upload(fixture("debug.hsaco"))
    process.fat_binary(fixture("debug.hsaco"))


# Each is recorded beside debug info, which must go whatever advice is followed.
OBSTACLES = {
    "other-path": (lambda p: p.module(with_string(p.folder.parent, VENDOR_PATH)), []),
    "event-path": (lambda p: p.record(469, 727, {76: b"/srv/build/kernels/k.bc", 332: b"\1"}), []),
    "match": (lambda p: p.upload(b"falcon"), ["--deny=falcon"]),
    "hardware-id": (lambda p: p.upload(UUID), ["--buffers=scan"]),
    "source-path": (lambda p: p.upload(b"/tmp/private-lab/kernels/notes"), ["--buffers=scan"]),
    "code-in-buffer": (code_in_buffer, []),
    "unreadable": (lambda p: p.fat_binary(b"junk"), []),
    "unknown-version": (lambda p: p.record(0xFFF0, 48), []),
}


@pytest.mark.parametrize("kind", OBSTACLES)
def test_every_way_past_an_obstacle_works_and_still_removes_the_rest(tmp_path, kind):
    record, options = OBSTACLES[kind]
    process = Process(tmp_path / "cap")
    process.choose_device()
    process.use(FIXTURES / "assert.hsaco")
    record(process)
    text = run("scrub", process.finish(), "-n", *options, code=None).stdout
    ways = re.findall(rf"--\w+ {kind}", re.search("to go on: (.*)", text)[1])
    assert ways
    for number, way in enumerate(ways):
        result = tmp_path / f"out{number}"
        run("scrub", process.folder, "-o", result, *options, *way.split())
        assert not any(b"private-lab/kernels/checked" in data for data in files_of(result).values())
        assert UUID not in (result / "events.bin").read_bytes()


def test_accepting_a_match_as_advised_still_masks_what_can_be(tmp_path):
    process = Process(tmp_path / "cap")
    process.link_data(fixture("shader.spv"), b"falcon.spv")
    process.upload(b"falcon")
    way = re.search(r"to go on: (--\w+) (match)", run("scrub", process.finish(), "-n", "--redact=falcon", code=1).stdout)
    run("scrub", process.folder, "-o", tmp_path / "out", "--redact=falcon", *way.groups())
    assert b"xxxxxx.spv" in (tmp_path / "out/events.bin").read_bytes()


def test_accepting_just_the_reviewed_findings_as_advised(tmp_path):
    path = saved(tmp_path, with_string(tmp_path, VENDOR_PATH))
    first, then = re.search("reviewed: (.*), then (.*)", run("scrub", path, "-n", code=1).stdout).groups()
    run("scrub", path, "-n", *first.split(), cwd=tmp_path, code=None)
    run("scrub", path, "-n", *then.split(), cwd=tmp_path)


def commands_in(text):
    return re.findall("hrrscrub scrub .*", text)


@pytest.fixture
def session(tmp_path):
    session = Session(tmp_path)
    process = Process(session.folder / "-my 'cap'\x1b")
    process.use(FIXTURES / "buildid.hsaco")
    process.link_data(fixture("shader.spv"), b"it's falcon osprey.spv")
    process.upload(b"weights")
    process.finish()
    (session.folder / "our policy.json").write_text(json.dumps({"redact": ["osprey"]}))
    return session


CHECK = """hrrscrub check --policy 'our policy.json' --remove build-id --redact "it's fal.on" %s -- -my*"""


def assert_policy_was_kept(session):
    assert b"xxxxxxxxxxx xxxxxx.spv" in (session.folder / "OUTPUT/events.bin").read_bytes()
    session.run("hrrscrub check OUTPUT --remove build-id")
    assert not any(MARKER in data for data in files_of(session.folder / "OUTPUT").values())


def test_a_suggested_command_keeps_the_policy_and_does_not_run_without_a_hidden_pattern(session):
    text = session.run(CHECK % "", 1).stdout
    command = commands_in(text)[0]
    assert not re.search("fal.on|osprey|\x1b", text)
    assert "PATTERN_1" in session.run(command, None).stderr and not (session.folder / "OUTPUT").exists()
    session.run(f"""PATTERN_1="it's fal.on"; {command}""")
    assert_policy_was_kept(session)


@pytest.mark.parametrize("earlier", [CHECK % "--show-values", CHECK.replace("check", "scrub") % "--show-values -o first"],
                         ids=["check", "scrub"])
def test_the_offer_to_withhold_the_buffers(session, earlier):
    session.run(commands_in(session.run(earlier, None).stdout)[-1])
    assert_policy_was_kept(session)
    assert b"weights" not in files_of(session.folder / "OUTPUT").values()


def test_nothing_is_offered_that_contradicts_the_policy(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"])
    assert "--remove buffer" not in run("check", source, "--keep=buffer", code=1).stdout


def test_a_file_that_cannot_be_opened_passes_as_advised_or_once_it_is_unpacked(tmp_path):
    run("scrub", make_capture(tmp_path / "cap", ["debug.hsaco"], buffers=0), "-o", tmp_path / "clean")
    output_of("7z", "a", "-tzip", "-mm=Deflate64", "dist/big.zip", "clean", cwd=tmp_path)
    text = run("check", "-r", "dist", cwd=tmp_path, code=3).stdout
    run("check", "-r", "dist", *re.search(r"To go on: (\S+) (\S+)", text).groups(), cwd=tmp_path)
    assert "unpack it with another tool" in text
    output_of("7z", "x", "-ounpacked", "dist/big.zip", cwd=tmp_path)
    run("check", "-r", "unpacked", cwd=tmp_path)
