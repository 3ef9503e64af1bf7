"""make install and make dist, and the binary's hardening. scripts/try-install builds packages."""

import os
import re
import shutil
import stat
import subprocess
import tarfile

import pytest
from support.capture import files_of, make_capture
from support.tool import BINARY, ROOT, SANITIZED, run

VERSION = run("--version").stdout.split()[1]
INSTALLED = {"bin/hrrscrub", "bin/hrrscrub-slurm", "share/man/man1/hrrscrub.1",
             "share/man/man1/hrrscrub-slurm.1", "share/bash-completion/completions/hrrscrub",
             "share/zsh/site-functions/_hrrscrub", "share/fish/vendor_completions.d/hrrscrub.fish",
             "share/hrrscrub/report.schema.json"}


def make(*arguments, folder=ROOT, home="/nonexistent", check=True):
    """In an environment of its own: the make that runs these tests exports its variables."""
    return subprocess.run(["make", "-C", folder, *arguments], capture_output=True, text=True,
                          env={"PATH": os.environ["PATH"], "HOME": str(home)}, check=check)


def readelf(*arguments):
    return subprocess.check_output(["llvm-readelf-19", "--wide", *arguments], text=True)


@pytest.mark.parametrize("settings, place", [
    (["DESTDIR={}/stage area"], "stage area/usr/local"),
    (["DESTDIR={}/stage", "PREFIX=/opt/x"], "stage/opt/x"),
    (["PREFIX=~/.local"], ".local")])
def test_install_and_uninstall(tmp_path, settings, place):
    home, build = tmp_path / "home", tmp_path / "build"
    build.mkdir()
    for built in BINARY, *(BINARY.parent / f"hrrscrub.{ending}" for ending in ("1", "bash", "zsh", "fish")):
        shutil.copy(built, build)
    settings = ["--old-file=all", f"BUILD={build}", *(each.format(home) for each in settings)]
    make("install", *settings, home=home)
    assert set(files_of(home)) == {f"{place}/{path}" for path in INSTALLED}
    for path in INSTALLED:
        mode = stat.S_IMODE((home / place / path).stat().st_mode)
        assert mode == (0o755 if path.startswith("bin/") else 0o644)

    make_capture(tmp_path / "capture")
    subprocess.run([home / place / "bin/hrrscrub", "scrub", "-q", "capture", "-o", "clean"],
                   cwd=tmp_path, check=True)
    run("check", tmp_path / "clean")
    make("uninstall", *settings, home=home)
    assert not files_of(home)


def test_the_tarball_is_whole_and_remakes_itself(tmp_path):
    name = f"hrrscrub-{VERSION}"
    make("dist", f"BUILD={tmp_path}")
    with tarfile.open(tmp_path / f"{name}.tar.gz") as tarball:
        assert {(m.name.split("/")[0], m.uid, m.uname) for m in tarball} == {(name, 0, "")}
    subprocess.run(["tar", "xf", f"{name}.tar.gz"], cwd=tmp_path, check=True)
    assert not {"build", ".git"} & set(os.listdir(tmp_path / name))
    assert os.access(tmp_path / name / "scripts/demo", os.X_OK)

    make("dist", folder=tmp_path / name)
    assert ((tmp_path / name / "build" / f"{name}.tar.gz").read_bytes() ==
            (tmp_path / f"{name}.tar.gz").read_bytes())


def test_the_users_flags_come_after_ours(tmp_path):
    lines = make("--dry-run", f"BUILD={tmp_path}", "CC=mycc", "CPPFLAGS=-DMINE", "CFLAGS=-Os",
                 "LDFLAGS=-L/mine", "LDLIBS=-lmine", tmp_path / "hrrscrub").stdout.splitlines()
    *compiles, link = (line for line in lines if line.startswith("mycc "))
    assert len(compiles) == len(list(ROOT.glob("src/**/*.c")))
    assert all(re.search(r"-Isrc .* -DMINE .*-std=c11 .* -Os ", line) for line in compiles)
    assert re.search(r"-pthread .* -Os -L/mine .*-larchive .* -lmine\b", link)


def test_missing_libraries_are_explained(tmp_path):
    result = make(f"BUILD={tmp_path}", "PKG_CONFIG=false", check=False)
    assert result.returncode and "scripts/install-deps" in result.stderr


def test_the_binary_is_hardened():
    assert re.search(r"FLAGS_1\).* NOW PIE", readelf("--dynamic", BINARY))
    segments = readelf("--segments", BINARY)
    assert "GNU_RELRO" in segments and re.search(r"GNU_STACK .* RW +0x", segments)
    assert SANITIZED or "__stack_chk_fail" in readelf("--dyn-syms", BINARY)


@pytest.mark.parametrize("flags, fortified", [
    ([], True), (["CFLAGS=-O2 -D_FORTIFY_SOURCE=3 -Werror"], True), (["CFLAGS=-O0 -Werror"], False)])
def test_optimised_code_is_fortified(tmp_path, flags, fortified):
    target = tmp_path / "src/base/error.o"
    make(f"BUILD={tmp_path}", *flags, target)
    assert bool(re.search(r"__\w*printf_chk", readelf("--syms", target))) == fortified
