"""The manual pages in mandoc, and the completions in real shells."""

import re
import shutil
import subprocess

import pytest
from support import shells
from support.capture import FIXTURES, Process, make_capture
from support.commands import Session
from support.oracles import hip_code
from support.planted import plant
from support.tool import BINARY, ROOT, run

PAGE, SLURM_PAGE = BINARY.parent / "hrrscrub.1", ROOT / "man/hrrscrub-slurm.1"
COMMANDS = re.findall(r"^  (\w+)  ", run("--help").stdout, re.M)
HELP = {command: run(command, "--help=all").stdout for command in COMMANDS}
KINDS = re.findall(r"^  ([a-z-]+)  ", HELP["scrub"].partition("\nKinds:")[2], re.M)


def options_in_help(text):
    """(letter, name, takes an argument)"""
    rows = re.findall(r"^  (?:-(\w), |    )--([a-z-]+)( [A-Z])?", text, re.M)
    assert rows
    return {(letter, name, bool(argument)) for letter, name, argument in rows}


def section(page, name):
    return page.read_text().split(f"\n.Sh {name}\n")[1].split("\n.Sh ")[0]


def options_in_page(page):
    rows = re.findall(r"^\.It Fl (?:(\w) , )?-([a-z-]+)( Ar)?", section(page, "OPTIONS"), re.M)
    return {(letter, name, bool(argument)) for letter, name, argument in rows}


def examples(page):
    text = section(page, "EXAMPLES").replace("\\(aq", "'").replace("\\e\n", "")
    return re.findall(r"^\$ (.*)", text, re.M)


@pytest.mark.parametrize("page", [PAGE, SLURM_PAGE], ids=lambda page: page.name)
def test_mandoc_finds_no_fault(page):
    result = subprocess.run(["mandoc", "-Tlint", page], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_the_page_has_every_command():
    assert re.findall(r"^\.It Cm (.*)", section(PAGE, "COMMANDS"), re.M) == COMMANDS


def test_each_longer_text_reaches_the_page():
    """One whose key is misspelt, or whose option is gone, would be left out in silence."""
    entries = (ROOT / "man/details.in").read_text().rstrip().split("\n@ ")[1:]
    assert entries
    for key, _, text in (entry.partition("\n") for entry in entries):
        assert f"\n{text}\n" in PAGE.read_text(), key


def test_without_longer_texts_the_page_has_the_help_lines(tmp_path):
    (tmp_path / "details").write_text("none\n")
    page = subprocess.check_output([BINARY.parent / "fill-template", tmp_path / "details"],
                                   input=(ROOT / "man/hrrscrub.1.in").read_bytes())
    shown = subprocess.check_output(["mandoc", "-Tascii", "-Owidth=300"], input=page).decode()
    shown = re.sub(".\b", "", shown).lower()
    rows = re.findall(r"^  (?:-\w, | {4})(--\S+(?: [A-Z]\S*)?) +(.*?)(?: \(\d.*)?$", "".join(HELP.values()), re.M)
    assert len(rows) == sum(len(options_in_help(text)) for text in HELP.values())
    for option, line in rows:
        assert re.search(rf"{re.escape(option.lower())} \(.*\)\s+{re.escape(line.lower())}\.", shown), option


def test_the_example_policies_are_read(tmp_path):
    in_page = re.search(r"^\{$.*?^\}$", section(PAGE, "POLICY FILE"), re.M | re.S)[0]
    in_docs = re.search(r"```jsonc\n(.*?)```", (ROOT / "docs/policy.md").read_text(), re.S)[1]
    for text in in_page, in_docs:
        assert "code name" in run("check", FIXTURES / "debug.hsaco", "--policy=-", input=text, code=1).stdout


def test_the_slurm_page_has_every_option():
    text = subprocess.check_output([ROOT / "scripts/hrrscrub-slurm", "--help"], text=True)
    assert options_in_page(SLURM_PAGE) == options_in_help(text)


@pytest.mark.parametrize("page", [PAGE, SLURM_PAGE], ids=lambda page: page.name)
def test_the_examples_work(page, tmp_path):
    session = Session(tmp_path)
    make_capture(session.folder / "capture.hrr")
    make_capture(session.folder / "captures/one.hrr", ["debug.hsaco"])
    shutil.copytree(FIXTURES, session.folder / "lib")
    plant(session.folder / "job.hrr")
    (session.folder / "reply.txt").write_text("a fault\n")
    assert len(examples(page)) >= 2
    for example in examples(page):
        session.run(example)


def test_each_help_is_short_and_its_examples_work(tmp_path):
    session = Session(tmp_path)
    process = Process(session.folder / "capture.hrr" / "pid-700")
    process.launch(process.module(hip_code("KERNEL gemm() {}", gpu="gfx942")), b"gemm")
    process.finish()
    make_capture(session.folder / "captures/one.hrr", ["debug.hsaco"])
    shutil.copytree(FIXTURES, session.folder / "lib")
    plant(session.folder / "job.hrr")
    for name in "reply.txt", "replay.log":
        (session.folder / name).write_text("a fault\n")
    for command in COMMANDS:
        text = run(command, "--help").stdout
        shown = re.findall(r"^  (hrrscrub .*)", text, re.M)
        assert text.count("\n") <= 50 and len(shown) in (2, 3) and "--max-members" not in text and "Kinds:" not in text
        assert options_in_help(text) <= options_in_help(HELP[command]) and run("--help=all", command).stdout == HELP[command]
        for example in shown:
            session.run(example)
    assert "--max-members" in run("--help=all").stdout and "'all'" in run("scrub", "--help=most", code=2).stderr


@pytest.fixture(scope="module", params=["bash", "zsh", "fish"])
def shell(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "some.tar").touch()
    (folder / "results").mkdir()
    (folder / "results.txt").touch()
    shell = shells.start(request.param, tmp_path_factory.mktemp("home"), folder)
    yield shell
    shell.close()


def test_commands_are_completed(shell):
    assert shell.complete("") - {"--help", "--version"} == set(COMMANDS)
    assert shell.complete("--") == {"--help", "--version"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_options_are_completed(shell, command):
    assert ({word.rstrip("=") for word in shell.complete(f"{command} --")} ==
            {f"--{name}" for _, name, _ in options_in_help(HELP[command])})


def test_kinds_are_completed(shell):
    removable = {kind for kind in KINDS
                 if run("check", FIXTURES / "debug.hsaco", "--remove", kind, code=None).returncode != 2}
    assert shell.complete("check --keep ") == set(KINDS)
    assert shell.complete("check --accept ") == set(KINDS)
    assert shell.complete("check --remove ") == removable
    assert shell.complete("check --keep build-id,hard") == {"build-id,hardware-id"}
    assert shell.complete("check --keep=left") == {"--keep=leftover"}


@pytest.mark.parametrize("option, not_values", [
    ("--archive-format", ""), ("--color", ""), ("--format", "for findings also"),
    ("--buffers", "read only for patterns")])
def test_values_are_completed(shell, option, not_values):
    described = re.search(rf"^ +{option} [A-Z]+ +(.*)", HELP["scrub"], re.M)[1]
    values = set(re.findall(r"[\w.]+", described)) - {"or", *not_values.split()}
    assert shell.complete(f"scrub {option} ") == values


def test_files_are_completed_where_one_is_meant(shell):
    assert shell.complete("list --format ") == {"text", "json"}
    assert shell.complete("check so") == {"some.tar"}
    assert shell.complete("check --policy so") == {"some.tar"}
    assert shell.complete("scrub -o so") == {"some.tar"}
    assert shell.complete("list --buffers so") == {"some.tar"}
    assert "some.tar" not in shell.complete("check --deny so")
    assert "some.tar" not in shell.complete("check -j so")
    assert {word.rstrip("/") for word in shell.complete("scrub --output-dir res")} == {"results"}
