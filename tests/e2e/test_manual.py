"""Keeps the manual pages and the completions in step with the program."""

import re
import shutil
import subprocess

import pytest
from support import shells
from support.capture import FIXTURES, make_capture
from support.commands import Session
from support.tool import ROOT, run

PAGE, SLURM_PAGE = ROOT / "man/hrrscrub.1", ROOT / "man/hrrscrub-slurm.1"
COMMANDS = re.findall(r"^  (\w+)  ", run("--help").stdout, re.M)
HELP = {command: run(command, "--help").stdout for command in COMMANDS}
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


def test_the_page_has_every_command_option_and_kind():
    assert re.findall(r"^\.It Cm (.*)", section(PAGE, "COMMANDS"), re.M) == COMMANDS
    assert options_in_page(PAGE) == set().union(*map(options_in_help, HELP.values()))
    assert re.findall(r"^\.It Cm (.*)", section(PAGE, "KINDS"), re.M) == KINDS


def test_the_page_explains_each_kind_as_the_table_does():
    text = re.sub(r"^\.(Pa |Fl (?=-))", lambda macro: "-" * (macro[1] == "Fl "), section(PAGE, "KINDS"), flags=re.M)
    entries = dict(re.findall(r"^\.It Cm (\S+)\n(.*?)(?=^\.(?:It|El))", text, re.M | re.S))
    for kind, meaning in re.findall(r"^  ([a-z-]+)  +(.*)", HELP["scrub"].partition("\nKinds:")[2], re.M):
        assert " ".join(entries[kind].lower().split()).startswith(meaning.lower())


def test_the_example_policies_are_read(tmp_path):
    in_page = re.search(r"^\{$.*?^\}$", section(PAGE, "POLICY FILE"), re.M | re.S)[0]
    in_docs = re.search(r"```jsonc\n(.*?)```", (ROOT / "docs/policy.md").read_text(), re.S)[1]
    for text in in_page, in_docs:
        assert "code name" in run("check", FIXTURES / "debug.hsaco", "--policy=-", input=text, code=1).stdout


def test_the_page_has_the_limits_defaults():
    def value(number, unit):
        return float(number.replace(",", "")) * 1024 ** " KMGT".index(unit or " ")

    stated = re.findall(r"-(max-\S+) Ar n\n.*\nDefault: (\d+)([KMGT]?)\.", PAGE.read_text())
    real = re.findall(r"--(max-\S+) N .*\(([\d.,]+)(?: ([KMGT])iB)?\)", HELP["scrub"])
    assert len(real) == HELP["scrub"].count("  --max-")
    assert {row[0]: value(*row[1:]) for row in stated} == {row[0]: value(*row[1:]) for row in real}


def test_the_slurm_page_has_every_option():
    text = subprocess.check_output([ROOT / "scripts/hrrscrub-slurm", "--help"], text=True)
    assert options_in_page(SLURM_PAGE) == options_in_help(text)


@pytest.mark.parametrize("page", [PAGE, SLURM_PAGE], ids=lambda page: page.name)
def test_the_examples_work(page, tmp_path):
    session = Session(tmp_path)
    make_capture(session.folder / "capture.hrr")
    make_capture(session.folder / "captures/one.hrr", ["debug.hsaco"])
    shutil.copytree(FIXTURES, session.folder / "lib")
    (session.folder / "reply.txt").write_text("a fault\n")
    assert len(examples(page)) >= 2
    for example in examples(page):
        session.run(example)


@pytest.fixture(scope="module", params=["bash", "zsh", "fish"])
def shell(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "some.tar").touch()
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
    ("--archive-format", ""), ("--color", ""), ("--format", "for scrub and check"),
    ("--buffers", "read only for patterns")])
def test_values_are_completed(shell, option, not_values):
    described = re.search(rf"^ +{option} [A-Z]+ +(.*)", HELP["scrub"], re.M)[1]
    values = set(re.findall(r"[\w.]+", described)) - {"or", *not_values.split()}
    assert shell.complete(f"scrub {option} ") == values


def test_files_are_completed_where_one_is_meant(shell):
    assert shell.complete("list --format ") == {"text", "json"}
    assert shell.complete("check so") == {"some.tar"}
    assert shell.complete("check --policy so") == {"some.tar"}
    assert "some.tar" not in shell.complete("check --deny so")
