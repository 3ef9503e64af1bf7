"""What the policy makes of the findings in one image."""

import json

import pytest

from support import formats as f
from support import tool
from support.capture import fixture
from support.oracles import assemble, copied, findings, leaks, obstacles, saved, scrubbed

TEXTS = f.elf(f.Section(".comment", b"clang version 19 by acme\0"),
              f.Section(".text", b"acme", flags=f.ALLOC | f.EXECUTABLE))


def policy(folder, *acceptances):
    rows = [{"reason": "reviewed", **row} for row in acceptances]
    return "--policy", saved(folder, json.dumps({"accept": rows}).encode(), "policy.json")


def actions(source, kind, *options, code=1):
    return sorted(x["action"] for x in findings(source, *options, code=code) if x["kind"] == kind)


def test_a_hit_goes_with_what_holds_it_unless_that_is_kept(tmp_path):
    source = saved(tmp_path, f.elf(f.Section(".comment", b"clang version 19 by acme\0")))
    assert b"acme" not in tool.scrub(source, "--deny", "acme").read_bytes()
    keeping = ("--deny", "acme", "--keep", "compiler-id")
    assert {kind for kind, _ in obstacles(source, *keeping)} == {"match"}
    assert b"19 by xxxx" in tool.scrub(source, *keeping, "--redact", "cme|a(?=c)").read_bytes()


def test_a_redaction_masks_what_a_paths_mask_leaves_of_it(tmp_path):
    source = assemble(tmp_path, '@.str = constant [23 x i8] c"/home/lab/falcon/k.hip\\00"')
    new = tool.scrub(source, "--redact", r"falcon/k")
    assert not findings(new, "--deny", r"/k\.hip", code=0)


def test_accept_removes_what_it_can(tmp_path):
    source = saved(tmp_path, TEXTS)
    assert actions(source, "match", "--redact", "acme") == ["fails", "found"]
    assert actions(source, "match", "--redact", "acme", "--accept", "match") == [
        "accepted", "found"]
    assert scrubbed(tmp_path, TEXTS, "--redact", "acme", "--accept", "match").count(b"acme") == 1


# What release 0.1.0 reports. Policy files hold these.
FINGERPRINTS = [
    ("debug.hsaco", [], "debug-info", "e8f3c86e366785a1daefcf4059236db0"),
    ("module.bc", [], "source-path", "787027e5db5e8e210e1cc062049c25dd"),
    ("shader.spv", [], "debug-info", "afae04d1868a87e19bf2a9c758f4c080"),
    ("module.bc", ["--deny", "kernel"], "match", "d53168ad76c8562a219b5070a1b2ff11"),
    ("ccob3.hipfb", ["--deny", "kernel|private"], "match", "03c96f5934fd9200fc5f44a4f76aff8d"),
]


@pytest.mark.parametrize("name, options, kind, fingerprint", FINGERPRINTS)
def test_a_fingerprint_keeps_its_value(tmp_path, name, options, kind, fingerprint):
    source = copied(tmp_path, name)
    found = findings(source, *options, *policy(tmp_path, {"kind": kind, "fingerprint": fingerprint}))
    assert {x["action"] for x in found if x["fingerprint"] == fingerprint} == {"accepted"}


def test_a_fingerprint_accepts_one_image_of_a_bundle(tmp_path):
    source = copied(tmp_path, "ccob2.hipfb")
    first = next(x for x in findings(source) if x["kind"] == "source-path")
    options = policy(tmp_path, {"kind": "source-path", "fingerprint": first["fingerprint"]})
    payload = f.open_ccob(tool.scrub(source, *options).read_bytes())[2]
    assert payload.count(b"private-lab/kernels/checked.hip") == 1
    assert payload.count(b"xxx/checked.hip") == 1


def test_a_value_is_accepted_until_its_acceptance_expires(tmp_path):
    source = saved(tmp_path, TEXTS)
    for expires, code in ("2999-01-01", 0), ("2001-01-01", 1):
        options = policy(tmp_path, {"kind": "match", "value": "^acme$", "expires": expires})
        tool.run("scrub", "--dry-run", source, "-o", tmp_path / "out", "--deny", "acme", *options,
                 code=code)


def test_an_accepted_value_stays_and_the_others_go(tmp_path):
    options = policy(tmp_path, {"kind": "source-path", "value": r"gpu\.h$"})
    new = scrubbed(tmp_path, fixture("assert.hsaco"), *options)
    assert b"private-lab/kernels/gpu.h\0" in new
    assert not leaks(new.replace(b"private-lab/kernels/gpu.h\0", b""))


def test_every_build_folder_is_named_however_many_there_are(tmp_path):
    folders = [f"/home/lab{n:04}/src" for n in range(3000)]
    strings = b"".join(f"{folder}/k.hip\0".encode() for folder in folders)
    source = saved(tmp_path, f.elf(f.Section(".debug_str", strings)))
    report = tool.run("check", source, "--show-values", "--format=json", code=1).stdout
    assert all(folder in report for folder in folders)


def test_one_debug_name_does_not_accept_the_others(tmp_path):
    source = assemble(tmp_path, """
        !types = !{!0, !1}
        !0 = !DIDerivedType(tag: DW_TAG_typedef, name: "public", baseType: null)
        !1 = !DIDerivedType(tag: DW_TAG_typedef, name: "falcon", baseType: null)""")
    options = policy(tmp_path, {"kind": "debug-info", "value": "public"})
    assert actions(source, "debug-info", "--keep", "compiler-id", *options) == ["found"]


@pytest.mark.parametrize("name, kernel", [("shader.spv", "shader_kernel"),
                                          ("module.bc", "module_kernel")])
def test_a_hit_in_a_name_shows_that_name_on_request(tmp_path, name, kernel):
    check = ("check", copied(tmp_path, name), "--deny", kernel[:8])
    assert f"in: {kernel}" in tool.run(*check, "--show-values", "-v", code=1).stdout
    assert kernel not in tool.run(*check, "-v", code=1).stdout
