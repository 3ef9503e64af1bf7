"""--keep, --remove, patterns, buffers and policy files."""

import json
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.capture import FIXTURES, MARKER, UUID, Process, files_of, fixture, make_capture
from support.tool import BINARY, outcomes, report, run, scrub

SOURCE = b"/tmp/private-lab/kernels/checked.hip"
WITH_OTHER_PATH = fixture("assert.hsaco").replace(SOURCE, SOURCE[:-3] + b"cfg")


@pytest.fixture
def process(tmp_path):
    return Process(tmp_path / "cap")


def policy(tmp_path, content):
    path = tmp_path / "policy.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=2).encode())
    return f"--policy={path}"


@pytest.mark.parametrize("kind, trace", [
    ("debug-info", b"private-lab/build"), ("compiler-id", b"clang version"), ("command-line", b" -O2 "),
    ("hardware-id", UUID), ("source-path", SOURCE), ("event-path", b"/srv/private-lab")])
def test_each_kind_is_removed_unless_it_is_kept(tmp_path, kind, trace):
    source = make_capture(tmp_path / "cap", ["debug.hsaco", "cmdline.hsaco", "assert.hsaco", "shader.spv"])
    assert not any(trace in data for data in files_of(scrub(source)).values())
    kept = scrub(source, "--keep", kind)
    assert any(trace in data for data in files_of(kept).values())
    assert outcomes(report("check", kept, code=1)) == {(kind, "found")}
    found = report("check", kept, "--keep", kind)
    assert found["status"] == "passes" and outcomes(found) == {(kind, "kept")}
    run("compare", source, scrub(source), "--keep", kind, code=1)


def test_the_build_id_stays_by_default(tmp_path):
    source = make_capture(tmp_path / "cap", ["buildid.hsaco"])
    found = report("check", scrub(source))
    assert found["status"] == "clean" and outcomes(found) == {("build-id", "kept")}
    assert not report("check", scrub(source, "--remove=build-id"))["findings"]


def test_another_path_fails_until_it_is_removed(process):
    process.module(WITH_OTHER_PATH)
    output = run("scrub", process.finish(), "-n", code=1).stdout
    assert "--remove other-path, or --keep other-path" in output and "private-lab" not in output
    assert not any(MARKER in data for data in files_of(scrub(process.folder, "--remove=other-path")).values())


def test_a_pattern_that_only_hits_what_is_removed_passes(tmp_path):
    source = make_capture(tmp_path / "cap")
    assert ("match", "found") in outcomes(report("check", source, "--deny=private-lab", code=1))
    assert files_of(scrub(source, "--deny=private-lab")) == files_of(scrub(source))


def test_redacting_a_label(process):
    process.link_data(fixture("shader.spv"), b"falcon.spv")
    run("scrub", process.finish(), "-n", "--deny=falcon", code=1)
    assert b"xxxxxx.spv" in (scrub(process.folder, "--redact=(?i)FALCON", "--deny=alco") / "events.bin").read_bytes()


@pytest.mark.parametrize("launch, why", [({"name": b"falcon_gemm"}, "kernel or symbol name"),
                                         ({"arguments": [b"falcon.."]}, "arguments")])
def test_a_hit_in_what_replay_reads_fails_and_says_why(process, launch, why):
    process.launch(**launch)
    output = run("scrub", process.finish(), "-n", "--redact=falcon", code=1).stdout
    assert why in output and "falcon" not in output.replace(str(process.folder), "")
    scrub(process.folder, "--redact=falcon", "--keep=match")


def test_a_pattern_that_hits_the_mask_stops_the_scrub(process, tmp_path):
    process.module(fixture("assert.hsaco"))
    assert "bring it about" in run("scrub", process.finish(), "-o", tmp_path / "no", "--deny=x/checked", code=1).stdout
    process.records.clear()
    process.link_data(fixture("shader.spv"))
    assert "bring it about" in run("scrub", process.finish(), "-o", tmp_path / "no", "--deny=x/input", code=1).stdout
    assert not (tmp_path / "no").exists()


@pytest.mark.parametrize("at", [0, 2**21 - 2**16 - 3, 2**21 - 3, 5_000_000 - 10])
def test_buffers_are_searched_to_their_ends_and_never_changed(process, at):
    data = bytearray(5_000_000)
    data[at:at + 10] = b"token=1234"
    process.upload(bytes(data), digest=b"\x42" * 16)
    found = report("scrub", process.finish(), "-n", r"--redact=^token=\d+$", code=1)
    assert [(f["offset"], f["size"]) for f in found["findings"] if f["kind"] == "match"] == [(at, 10)]
    skipped = report("scrub", process.folder, "-n", "--deny=token", "--buffers=skip")
    assert skipped["status"] == "passes" and not skipped["remaining"]["buffers_read"]


@pytest.mark.parametrize("secret, kind", [(UUID, "hardware-id"), (b"/tmp/private-lab/build/log", "source-path")])
@pytest.mark.parametrize("code", ["debug.hsaco", "zdebug.hsaco", "coverage.hsaco"])
def test_scanning_looks_for_what_was_found_elsewhere(process, secret, kind, code):
    process.module(fixture(code))
    process.upload(random.Random(2).randbytes(999) + secret)
    assert "not read" in run("scrub", process.finish(), "-n").stdout
    assert (kind, "fails") in outcomes(report("scrub", process.folder, "-n", "--buffers=scan", code=1))


def test_matching_effort_is_limited(process):
    process.upload(b"a" * 60 + b"!b")
    assert "--max-match-steps" in run("check", process.finish(), "--deny=(a|aa)+b", code=2).stderr


@pytest.mark.parametrize("encode", [str.encode, lambda t: t.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
                                    lambda t: t.encode("utf-16")])
def test_a_policy_file_means_what_the_options_do(tmp_path, encode):
    source = make_capture(tmp_path / "cap", ["buildid.hsaco"])
    content = {"version": 1, "keep": ["compiler-id"], "remove": ["build-id"], "deny": ["nöpe😀"], "redact": ["Radeon"]}
    option = policy(tmp_path, encode(json.dumps(content, indent=2, ensure_ascii=False)))
    assert files_of(scrub(source, option)) == files_of(
        scrub(source, "--keep=compiler-id", "--remove=build-id", "--redact=Radeon"))
    assert files_of(scrub(source, "--remove=compiler-id", "--keep=build-id", option)) == files_of(
        scrub(source, "--redact=Radeon"))


@pytest.mark.parametrize("text, message", [
    ('{\n  "kep": []}', ":2:3: unknown key 'kep'; did you mean 'keep'?"),
    ('{"deny": [], "keep": ["leftover",\n "debuginfo"]}', ":2:2: unknown kind 'debuginfo'"),
    ('{"remove": ["code-in-buffer"]}', ":1:13: 'code-in-buffer' has no removal"),
    ('{"accept": [{"kind": "other-path", "reason": "r", "within": "a"}]}', "only with the kind match"),
    ('{"keep": "leftover"}', ":1:10: a list"), ('{"keep": [1]}', ":1:11: a string"), ("[]", ":1:1: a policy is"),
    ('{"deny": ["(secret"]}', ":1:11: bad pattern"), ('{"version": 2}', "version 1"), ("", "policy.json:1:"),
    ('{"keep": [], "keep": []}', "duplicate"), ('{"deny": [secret]}', "policy.json:1:"),
    ('{"accept": [{"kind": "match"}]}', ":1:13: an acceptance is"), ('{"accept": [3]}', ":1:13: an acceptance"),
    ('{"accept": [{"why": ""}]}', ":1:14: unknown key 'why'"), ('{"accept": [{"reason": " "}]}', "empty"),
    ('{"accept": [{"kind": "mach"}]}', "did you mean 'match'"), ('{"accept": [{"fingerprint": "12"}]}', "32 hex"),
    ('// one\n/* two\n */ {"kep": []}', ":3:6: unknown key"), ('{"keep": [,]}', "policy.json:1:"),
    ('{} /* secret', "policy.json:1:"), ('{"deny": ["\\wsecret"]}', "is written"),
    ('{"deny": [{"name": "a"}]}', ":1:11: a pattern is"), ('{"deny": [{"name": "", "pattern": "secret"}]}', "empty"),
    ('{"accept": [{"value": "(secret"}]}', ":1:23: bad pattern"), ('{"accept": [{"digest": "3:ab:cd"}]}', "no digest"),
    ('{"accept": [{"expires": "2027-02-30"}]}', "not a day"), ('{"accept": [{"expires": "06/01/2027"}]}', "not a day"),
    ('{"accept": [{"kind": "match", "reason": "r", "value": "a", "fingerprint": "%s"}]}' % ("0" * 32), "one of"),
    ('{"keep": ["match"], "accept": ["match"]}', "both"), ('{"buffers": "scna"}', "did you mean 'scan'"),
    ('{"until": 1.5}', "sequence number"), ('{"process": [true]}', "not a process"), ('{"map": ""}', "name of a file"),
    ('{"rename": ["secret"]}', "needs --map"), ('{"keep-buffers-below": 64}', "goes with --remove buffer")])
def test_a_wrong_policy_is_an_error_with_its_position(tmp_path, text, message):
    error = run("check", tmp_path, policy(tmp_path, text.encode()), code=2).stderr
    assert message in error and "secret" not in error


def stated(*options):
    """The policy as a report states it."""
    return json.loads(run("check", FIXTURES / "stripped.hsaco", "--format=json", "--show-values", *options, code=None).stdout)["policy"]


def test_a_policy_file_holds_every_option_with_comments_and_trailing_commas(tmp_path):
    option = policy(tmp_path, b"""# for the vendor
        {"remove": ["buffer", "unused",], "accept": ["match"], // "keep": ["leftover"]
         "deny": ["a//b", "#,]", "/*\\"*/"], /* the rest: */ "buffers": "scan",
         "keep-buffers-below": "4K", "process": [7, "pid-8"], "until": 0, }""")
    typed = stated("--remove=buffer,unused", "--accept=match", "--deny=a//b", "--deny=#,]", '--deny=/*"*/', "--buffers=scan",
                   "--keep-buffers-below=4096", "--process=7", "--process=8", "--until=0")
    assert stated(option) | {"files": []} == typed
    assert (typed["keep_buffers_below"], typed["processes"], typed["until"]) == (4096, [7, 8], 0)


@pytest.mark.parametrize("content", [{"remove": ["buffer"]}, {"until": 3}, {"process": [700]}, {"rename": ["."], "map": "m"}])
def test_a_policy_file_cannot_give_up_data_in_place(tmp_path, content):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"])
    before = files_of(source)
    assert "in place" in run("scrub", "--in-place", source, policy(tmp_path, content), code=2).stderr
    assert files_of(source) == before


def test_later_policies_override_earlier_ones_and_options_override_all(tmp_path):
    (tmp_path / "a").write_text('{"keep": ["leftover"], "remove": ["buffer"], "keep-buffers-below": 9, "deny": ["one"], "process": [1], "until": 5}')
    (tmp_path / "b").write_text('{"remove": ["leftover"], "deny": ["two"], "process": [2], "buffers": "skip"}')
    both = stated("--buffers=auto", "--keep=buffer", "--policy", tmp_path / "a", "--policy", tmp_path / "b")
    assert both | {"files": []} == stated("--remove=leftover", "--keep=buffer", "--deny=one", "--deny=two", "--process=2", "--until=5")


def test_a_map_lies_beside_the_policy_that_names_it(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"])
    (tmp_path / "elsewhere").mkdir()
    run("scrub", source, "-o", "out", policy(tmp_path, {"map": "names.json"}), cwd=tmp_path / "elsewhere")
    assert json.loads((tmp_path / "names.json").read_text())


def test_a_pattern_is_reported_by_its_name(process, tmp_path):
    process.launch(name=b"falcon_gemm")
    output = run("check", process.finish(), policy(tmp_path, {"deny": [{"name": "code name", "pattern": "fal.on"}]}), code=1).stdout
    assert "code name" in output and "fal.on" not in output


def test_hundreds_of_patterns_hit_where_pythons_do(process):
    rng = random.Random(4)
    words = ["".join(rng.choices("abcdefg", k=rng.randint(3, 7))) for _ in range(300)]
    forms = ["{}", "(?i){}", r"\b{}\b", r"{}-\d+", r"(\w+\.)+{}", "(?<==){}", "[a-c]{}[0-9]?", "{}|zz{{2,}}", r"(\d)\1{}"]
    patterns = [rng.choice(forms).format(word) for word in words]
    pieces = [*words, *map(str.upper, words), *" .=-7" * 200, "77", "zzz"]
    text = "".join(rng.choices(pieces, k=3000)).encode()
    process.upload(text)
    found = report("check", process.finish(), *(f"--deny={each}" for each in patterns), code=1)
    hits = [f for f in found["findings"] if f["kind"] == "match" and "blobs/" in f["file"]]
    expected = [match.span() for each in patterns for match in re.finditer(each.encode(), text)]
    # Past the first hundred in a file, the hits of one pattern are counted together.
    assert sum(f["count"] for f in hits) == len(expected) > 500
    assert sum(f["size"] for f in hits) == sum(end - start for start, end in expected)
    assert {(f["offset"], f["offset"] + f["size"]) for f in hits if f["count"] == 1} <= set(expected)


def test_a_signal_ends_a_search_that_would_take_hours(process):
    process.upload(b"r" * 2_000_000 + b".a")
    child = subprocess.Popen([BINARY, "check", process.finish(), r"--deny=(\w+)\.\1", "--max-match-steps=1T"],
                             stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    try:
        while int(Path(f"/proc/{child.pid}/stat").read_text().split()[13]) < 30:  # ticks of CPU time
            time.sleep(0.05)
        child.terminate()
        assert b"interrupted" in child.communicate(timeout=60)[1] and child.returncode == -signal.SIGTERM
    finally:
        child.kill()


def test_an_acceptance_covers_one_image_in_any_capture_before_and_after_scrubbing(process, tmp_path):
    process.module(WITH_OTHER_PATH)
    (finding,) = [f for f in report("check", process.finish(), code=1)["findings"] if f["kind"] == "other-path"]
    assert finding["fingerprint"] in run("check", process.folder, code=1).stdout
    option = policy(tmp_path, {"accept": [{"kind": "other-path", "fingerprint": finding["fingerprint"], "reason": "public"}]})

    again = Process(tmp_path / "again", pid=9)
    again.fat_binary(WITH_OTHER_PATH)
    result = scrub(again.finish(), option)
    (accepted,) = report("check", result, option)["findings"]
    assert (accepted["action"], accepted["reason"]) == ("accepted", "public")
    assert "reason: public" in run("check", result, option).stdout

    changed = Process(tmp_path / "changed")
    changed.module(WITH_OTHER_PATH.replace(b"checked.cfg", b"secrets.cfg"))
    assert "matched nothing" in run("scrub", changed.finish(), "-n", option, code=1).stderr
    assert "matched nothing" in json.loads(run("check", changed.folder, option, "--format=json", code=1).stdout)["warnings"][0]


def test_fingerprints_are_stable():
    """Users' policy files hold these, so a change to how they are made is a break."""
    code = b"not code, but the same for ever"
    (finding,) = json.loads(run("check", "-", "--format=json", input=b"\x7fELF" + code, text=False, code=3).stdout)["captures"][0]["findings"]
    assert finding["fingerprint"] == "78a378fd3b8eb59cb83eea992a2e5d9b"


def test_a_policy_inside_the_capture_is_only_a_foreign_file(tmp_path):
    source = make_capture(tmp_path / "cap", ["debug.hsaco"])
    for name in "policy.json", ".hrrscrub.json":
        (source / name).write_text('{"keep": ["debug-info"]}')
    assert ("debug-info", "found") in outcomes(report("check", source, code=1))
