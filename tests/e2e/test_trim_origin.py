"""A trimmed image is still known as the build that it came from."""

import json

import pytest
from support.assembly import assembled
from support.formats import sections_of
from support.oracles import hip_code, llvm, saved
from support.tool import report, run
from support.trimming import NEIGHBOURS, UNUSED, trimmed

SAYING = NEIGHBOURS.replace("index out of range", "/srv/lab/public.bin").replace("draft rejected", "/srv/lab/private.bin")
# With no kernel to leave out, the metadata has no room for the origin.
ONE_KERNEL = SAYING.replace("KERNEL private_router", "__attribute__((device, used)) void private_router")


def policy_from(folder, *options):
    """Accepts by fingerprint what stops a scrub of the whole image."""
    findings = report("scrub", folder / "in", "-n", *options, code=1)["findings"]
    pairs = {(finding["kind"], finding["fingerprint"]) for finding in findings if finding["action"] == "fails"}
    accept = [{"kind": kind, "fingerprint": fingerprint, "reason": "public"} for kind, fingerprint in pairs]
    (folder / "policy.json").write_text(json.dumps({"version": 1, "accept": accept}))
    return pairs, f"--policy={folder}/policy.json"


def reviewed(tmp_path, image, *options):
    (tmp_path / "first").mkdir()
    trimmed(tmp_path / "first", image, "faulty", options=["--accept=other-path,match", *options])
    return policy_from(tmp_path / "first", *options)


@pytest.mark.parametrize("source", [SAYING, ONE_KERNEL], ids=["a kernel goes", "only functions go"])
@pytest.mark.parametrize("options", [[], ["--deny=_table"], ["--deny=_table", "--rename=faulty|_router", "--map=map.json"]])
def test_an_acceptance_by_fingerprint_holds_for_the_trimmed_image(tmp_path, monkeypatch, source, options):
    monkeypatch.chdir(tmp_path)
    image = hip_code(source)
    pairs, policy = reviewed(tmp_path, image, *options)
    assert b"private.bin" not in trimmed(tmp_path, image, "faulty", options=[policy, *options]).image
    after = report("check", tmp_path / "out", policy, *options)["findings"]
    assert {(finding["kind"], finding["fingerprint"]) for finding in after} == pairs
    run("compare", tmp_path / "in", tmp_path / "out", UNUSED, "--accept=other-path,match", *options, code=1)


def test_it_does_not_hold_for_other_values_or_another_build(tmp_path):
    _, policy = reviewed(tmp_path, hip_code(SAYING))
    result = trimmed(tmp_path, hip_code(SAYING), "faulty", options=[policy]).image
    run("check", saved(tmp_path, result), policy)
    run("check", saved(tmp_path, result.replace(b"public.bin", b"secret.bin")), policy, code=1)
    run("check", saved(tmp_path, hip_code(SAYING.replace("0x5EC2E7C0", "0x5EC2E7C1"))), policy, code=1)


def test_the_origin_tells_nothing_of_values_that_were_not_accepted(tmp_path):
    notes = set()
    for name in "private", "unknown":
        (tmp_path / name).mkdir()
        image = hip_code(SAYING.replace("private.bin", f"{name}.bin"), "-fuse-cuid=none")
        notes.add(sections_of(trimmed(tmp_path / name, image, "faulty", options=["--accept=other-path"]).image)[".note"].data)
    assert len(notes) == 1


@pytest.mark.parametrize("options", [[], ["--rename=.", "--map=map.json"]])
@pytest.mark.parametrize("source", [NEIGHBOURS, ONE_KERNEL], ids=["a kernel goes", "only functions go"])
def test_match_finds_the_build_with_or_without_its_debug_info(tmp_path, monkeypatch, source, options):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lib").mkdir()
    own = saved(tmp_path / "lib", hip_code(source, "-g"), "own.hsaco")
    saved(tmp_path / "lib", hip_code(source.replace("0x5EC2E7C0", "0x5EC2E7C1"), "-g"), "other.hsaco")
    trimmed(tmp_path, llvm("llvm-objcopy", "--strip-debug", own, "-"), "faulty", options=["--accept=other-path", *options])
    (image,) = report("list", tmp_path / "out", "--match", tmp_path / "lib")["images"]
    assert image["matches"] == [str(own)]


@pytest.mark.parametrize("metadata", ["", None])
def test_match_and_except_know_hand_written_code(tmp_path, metadata):
    own = saved(tmp_path, assembled({"ran": "s_endpgm", "other": "s_nop 1\ns_endpgm"}, metadata=metadata))
    trimmed(tmp_path, own.read_bytes(), "ran")
    assert report("list", tmp_path / "out", "--match", own)["images"][0]["matches"] == [str(own)]
    assert not report("list", tmp_path / "out", "--except", own)["images"]
