"""`check -r` finds GPU code wherever it lies, and nothing that is none."""

import json
import random
import shutil
import sqlite3

import pytest
from support.capture import FIXTURES, fixture
from support.disk import shell
from support.oracles import scrubbed
from support.tool import SANITIZED, run

MIB = 1 << 20
SPEC = """Name: k
Version: 1
Release: 1
Summary: k
License: MIT
%description
%install
mkdir -p %{buildroot}/lib; cp %{_topdir}/file %{buildroot}/lib/a; ln %{buildroot}/lib/a %{buildroot}/lib/b; ln -s a %{buildroot}/lib/c
%files
/lib
"""
AS_ARRAY = "(echo 'const char image[] = {'; od -An -v -tu1 code | sed 's/[0-9]\\+/&,/g'; echo '};') > array.c; "
# Each puts the file `code` into the file `file`.
HOLDERS = {
    "array": AS_ARRAY + "cc -shared array.c -o file",
    "array in a static library": AS_ARRAY + "cc -g -c array.c; ar rc file array.o",
    "array in host bitcode": AS_ARRAY + "clang-19 -g -flto -c array.c -o file",
    "array in a 32-bit object": AS_ARRAY + "cc -m32 -c array.c -o file",
    "no section table": AS_ARRAY + "cc -shared array.c -o file; llvm-objcopy-19 --strip-sections file",
    "data": "(seq 999; cat code; seq 999) > file",
    "compressed data": "(seq 999; cat code) | xz > file",
    "zipapp": "mkdir app; cp code app; touch app/__main__.py; python3 -m zipapp app -c -p '/usr/bin/env python3' -o file",
    "zip behind a program": "zip -q a.zip code; cat /bin/true a.zip > file",
    "tarball behind a script": "(printf '#!/bin/sh\\nexit\\n'; tar cz code) > file",
}
# Each makes dist/x of the file `file`.
PACKAGES = {
    "itself": "cp file dist/x",
    "wheel": "zip -q - file > dist/x",
    "deb": "mkdir -p root/DEBIAN; cp file root; printf 'Package: k\\nVersion: 1\\nArchitecture: all\\nMaintainer: none\\n"
           "Description: k\\n' > root/DEBIAN/control; dpkg-deb -b root dist/x",
    "rpm": "rpmbuild -bb k.spec -D \"_topdir $PWD\" -D '__os_install_post %nil' -D '_build_id_links none'; mv RPMS/*/*.rpm dist/x",
    "conda": "echo {} > metadata.json; tar caf pkg-k.tar.zst file; zip -q0 - metadata.json pkg-k.tar.zst > dist/x",
    "named as macOS names attributes": "tar czf ._a file; tar cf dist/x ._a",
}


@pytest.fixture
def here(tmp_path):
    """`dist` holds one clean code object."""
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / "clean.hsaco").write_bytes(scrubbed(tmp_path, fixture("debug.hsaco")))
    (tmp_path / "k.spec").write_text(SPEC)
    return tmp_path


def found(here, code):
    """The kind of each finding in dist/x."""
    whole = json.loads(run("check", "-r", "dist", "--format=json", cwd=here, code=code).stdout)
    return sorted(f["kind"] for capture in whole["captures"] if capture["input"] == "dist/x" for f in capture["findings"])


def as_found_alone(here):
    shell("cp code dist/x", here)
    return found(here, 1)


@pytest.mark.parametrize("package", PACKAGES)
@pytest.mark.parametrize("holder", HOLDERS)
def test_code_is_found_in_any_holder_in_any_package(here, holder, package):
    shutil.copy(FIXTURES / random.Random(holder + package).choice(["debug.hsaco", "plain.hipfb", "ccob2.hipfb"]), here / "code")
    expected = as_found_alone(here)
    shell(f"rm dist/x; {HOLDERS[holder]}; {PACKAGES[package]}", here)
    assert found(here, 1) == expected


@pytest.mark.parametrize("holder", HOLDERS)
def test_clean_code_passes_in_any_holder(here, holder):
    shell(f"cp dist/clean.hsaco code; {HOLDERS[holder]}; cp file dist/x", here)
    assert found(here, 0) == []
    rows = run("check", "-r", "dist", cwd=here).stdout
    assert "in its GPU code" in next(row for row in rows.splitlines() if "dist/x" in row)


@pytest.mark.parametrize("edge", [64 << 10, MIB])
def test_code_is_found_across_the_edges_of_a_search(here, edge):
    code = fixture("debug.hsaco")
    for before in range(0, 70, 3):
        (here / "dist" / str(before)).write_bytes(b"." * (edge - before) + code + b"." * 99 + code)
    shell("mkdir zips; for file in dist/[0-9]*; do zip -q zips/${file#*/}.zip $file; done", here)
    whole = json.loads(run("check", "-r", "dist", "zips", "--format=json", cwd=here, code=1).stdout)
    assert [capture["code_files"] for capture in whole["captures"] if capture["exit_code"]] == [2] * 48


def test_code_that_cannot_be_read_is_not_passed(here):
    with sqlite3.connect(here / "dist" / "x") as cache:
        cache.execute("create table cache(code blob)")
        cache.execute("insert into cache values(?)", [(here / "dist" / "clean.hsaco").read_bytes() * 3])
    assert "unreadable" in found(here, 3)
    for name in "debug.hsaco", "plain.hipfb", "ccob2.hipfb":
        (here / "dist" / "x").write_bytes(b"data" + fixture(name)[:300])
        assert found(here, 3) == ["unreadable"]


@pytest.mark.parametrize("package", ["deb", "rpm"])
def test_a_package_that_is_cut_is_not_passed(here, package):
    shell(f"cp dist/clean.hsaco file; {PACKAGES[package]}", here)
    assert "cannot be scrubbed" not in run("check", "dist/x", cwd=here).stdout
    assert "not scrubbed" in run("scrub", "dist/x", "-o", "out", cwd=here, code=2).stderr
    whole = (here / "dist" / "x").read_bytes()
    for size in 100, len(whole) // 2, len(whole) - 30, max(whole.find(b"data.tar"), 200):
        (here / "dist" / "x").write_bytes(whole[:size])
        run("check", "-r", "dist", cwd=here, code=2)


def test_a_magic_number_alone_and_host_bitcode_are_no_gpu_code(here):
    noise = random.Random(1)
    magics = b"\x7fELF\2\1\1", b"CCOB\2\0\1\0", b"__CLANG_OFFLOAD_BUNDLE__", b"PK\5\6"
    (here / "dist" / "noise").write_bytes(b"".join(fill + magic + fill for magic in magics for fill in (bytes(99), noise.randbytes(99))))
    shell('cp "$0" dist/tool; echo "int f;" > f.c; clang-19 -g -flto -c f.c -o dist/lto.o; ar rc dist/lto.a dist/lto.o; '
          "clang-19 -g -fembed-bitcode -c f.c -o dist/embedded.o; printf '#!/bin/sh\\nBZh\\n' > dist/script", here)
    whole = json.loads(run("check", "-r", "dist", "--format=json", cwd=here).stdout)
    assert [capture["input"] for capture in whole["captures"]] == ["dist/clean.hsaco"] and whole["passed_over"]["count"] == 6


def test_advice_on_a_package_fits_a_package(here):
    shutil.copy(FIXTURES / "debug.hsaco", here)
    shell("head -c 900 debug.hsaco > cut.hsaco; zip -q k.whl *.hsaco; zip -q clean.whl dist/*", here)
    for form in "text", "html":
        said = run("check", "k.whl", f"--format={form}", cwd=here, code=1).stdout
        assert "cannot be scrubbed" in said and not any(words in said for words in ("a scrub", "--remove", "capture again"))
    for line in "clean.whl", "k.whl --keep=compiler-id,debug-info,unreadable":
        assert "in its GPU code" in run("check", *line.split(), cwd=here).stdout.splitlines()[0]


if not SANITIZED:
    def test_a_large_file_is_searched_in_little_memory(here):
        with open(here / "dist" / "x", "wb") as file:
            file.seek(600 * MIB)
            file.write(fixture("debug.hsaco"))
        shell('ulimit -v 200000; "$0" check -j1 -qr dist || test $? = 1', here)
