"""Signatures, checked by openssl."""

import os

import pytest
from support.capture import FIXTURES, files_of
from support.disk import (SEED, assert_signed, scrubbed, shell, sign, small_capture, snapshot,
                          write_key)
from support.tool import run


@pytest.fixture
def capture(tmp_path):
    return small_capture(tmp_path / "cap", processes=2)


@pytest.fixture
def key(tmp_path):
    return write_key(tmp_path / "key")


@pytest.mark.parametrize("script", ["hrrscrub scrub cap -o out --sign-key key",
                                    "hrrscrub scrub cap -o out.tgz --sign-key key; tar xf out.tgz",
                                    "cp -r cap out; hrrscrub scrub --in-place out --sign-key key"])
def test_each_process_folder_is_signed(tmp_path, capture, key, script):
    sign(capture / "pid-700")
    shell(script, tmp_path)
    for name in ("pid-700", "pid-701"):
        assert_signed(tmp_path / "out" / name)
    assert not (tmp_path / "out" / "hrr.sig").exists()
    run("check", tmp_path / "out")
    run("compare", capture, tmp_path / "out")
    assert scrubbed(tmp_path / "out", "--sign-key", key) == files_of(tmp_path / "out")


def test_a_root_that_is_a_process_covers_the_folders_inside(tmp_path, capture, key):
    (capture / "pid-701").rename(capture / "pid-700" / "pid-701")
    run("scrub", capture / "pid-700", "-o", tmp_path / "out", "--sign-key", key)
    assert_signed(tmp_path / "out")
    assert_signed(tmp_path / "out" / "pid-701")
    run("check", tmp_path / "out")
    run("compare", capture / "pid-700", tmp_path / "out")


@pytest.mark.parametrize("name, alter", [
    ("hrr.manifest", lambda old: old + b"0" * 64 + b"  a secret\n"), ("hrr.manifest", lambda old: b"5ec4e7" + old[6:]),
    ("hrr.sig", lambda old: old + b"a secret")])
def test_compare_rejects_other_bytes_under_a_signatures_names(tmp_path, capture, key, name, alter):
    run("scrub", capture, "-o", tmp_path / "out", "--sign-key", key)
    path = tmp_path / "out" / "pid-700" / name
    path.write_bytes(alter(path.read_bytes()))
    assert f"pid-700/{name}: is no" in run("compare", capture, tmp_path / "out", code=1).stdout


def test_a_stale_signature_is_left_out_and_the_summary_says_so(tmp_path, capture):
    expected = scrubbed(capture)
    sign(capture / "pid-700")
    assert "--sign-key" in run("scrub", capture, "-o", tmp_path / "out").stdout
    assert files_of(tmp_path / "out") == expected


def test_a_signature_that_still_holds_stays_until_another_key_signs(tmp_path, capture):
    run("scrub", "--in-place", capture)
    sign(capture / "pid-700")
    signed = files_of(capture)
    run("check", capture)
    assert scrubbed(capture) == signed
    run("scrub", "--in-place", capture, "--sign-key", write_key(tmp_path / "other", "11" * 32))
    assert files_of(capture)["pid-700/hrr.manifest"] == signed["pid-700/hrr.manifest"]
    assert files_of(capture)["pid-700/hrr.sig"] != signed["pid-700/hrr.sig"]


@pytest.mark.parametrize("change", [
    "rm hrr.sig", "rm hrr.manifest", "echo >> hrr.sig", "echo >> manifest.json",
    "sed -i 1d hrr.manifest", "sed -i '$d' hrr.manifest", "sed -i '1s/^./g/' hrr.manifest",
    "sed -i '1s/  / */' hrr.manifest", "sed -i 1s/.*/short/ hrr.manifest",
    "truncate -s -1 hrr.manifest", "sha256sum ../manifest.json >> hrr.manifest"])
def test_a_list_that_does_not_fit_is_a_finding(capture, change):
    run("scrub", "--in-place", capture)
    sign(capture / "pid-700")
    shell(change, capture / "pid-700")
    assert "leftover" in run("check", capture, code=1).stdout
    assert not any("hrr." in name for name in scrubbed(capture))


@pytest.mark.parametrize("text", [SEED, SEED.upper() + "\r\n"])
def test_spellings_of_a_key(tmp_path, capture, text):
    run("scrub", "--in-place", capture, "--sign-key", write_key(tmp_path / "key", text))
    assert_signed(capture / "pid-700")


@pytest.mark.parametrize("text, mode, cause", [
    (SEED, 0o640, "chmod 600"), (SEED, 0o601, "chmod 600"), ("", 0o600, "64 hex digits"),
    (SEED[:-1], 0o600, "64 hex digits"), (SEED[:-1] + "g", 0o600, "64 hex digits"),
    (SEED * 5, 0o600, "longer than")])
def test_bad_keys(tmp_path, capture, text, mode, cause):
    before = snapshot(capture)
    result = run("scrub", "--in-place", capture, "--sign-key", write_key(tmp_path / "key", text, mode),
                 code=2)
    assert cause in result.stderr and SEED[30:50] not in result.stderr + result.stdout
    assert snapshot(capture) == before


def test_what_cannot_be_signed(tmp_path, capture, key):
    def refusal(source):
        return run("scrub", source, "-o", tmp_path / "out", "--sign-key", key, "--keep=foreign-file",
                   code=2).stderr

    assert "only a capture" in refusal(FIXTURES / "debug.hsaco")
    (capture / "pid-700" / "two\nlines").touch()
    assert "line break" in refusal(capture)
    (capture / "pid-700" / "link").symlink_to("events.bin")
    assert "link" in refusal(capture)
    key.unlink()
    assert "No such file" in refusal(capture)
    assert os.listdir(tmp_path) == ["cap"]


@pytest.mark.parametrize("change", ["printf %064d 7 > key", "head -c 64 /dev/zero > out/in/pid-700/hrr.sig"])
def test_a_resumed_batch_verifies_the_signature(tmp_path, change):
    small_capture(tmp_path / "in")
    write_key(tmp_path / "key")
    line = "scrub", "in", "--output-dir=out", "--sign-key=key"
    run(*line, cwd=tmp_path)
    assert "earlier run" in run(*line, cwd=tmp_path).stdout
    shell(change, tmp_path)
    assert "not signed with this key" in run(*line, cwd=tmp_path, code=2).stderr
