"""Acceptances by value, their expiry, --accept and --write-accept."""

import datetime
import hashlib
import json
import stat
import subprocess
import zipfile

import pytest
from support.capture import UUID, Process, files_of, fixture
from support.commands import Session, shell_blocks
from support.faults import distinct, faults_of, run_faulty
from support.oracles import hip_code
from support.tool import BINARY, outcomes, report, run, scrub

PUBLIC = "/opt/vendor/share/tables+v1.2/gemm.dat"
LEAK = "/opt/falcon/share/tables+v1.2/gemm.dat"


def compiled(constant, *strings):
    uses = "".join(f"s[{i}] = {json.dumps(text)};" for i, text in enumerate(strings))
    return hip_code(f"KERNEL k(const char **s, int *n) {{ *n *= {constant}; {uses} }}")


@pytest.fixture(scope="module")
def builds():
    return {"first": compiled(7, PUBLIC), "second": compiled(1001, PUBLIC), "leaky": compiled(1001, PUBLIC, LEAK)}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def capture(folder, *images):
    process = Process(folder)
    for image in images:
        process.module(image)
    return process.finish()


def policy(folder, *accept, **more):
    (folder / "policy.json").write_text(json.dumps({"accept": accept, **more}))
    return "--policy=policy.json"


def by_value(pattern, kind="other-path", **more):
    return {"kind": kind, "value": pattern, "reason": "public", **more}


def test_a_value_pattern_outlives_a_rebuild_and_covers_no_more(tmp_path, builds):
    option = policy(tmp_path, by_value("^/opt/vendor/"))
    result = scrub(capture(tmp_path / "a", builds["first"], builds["second"]), option)
    assert [(f["action"], f["reason"]) for f in report("check", result, option)["findings"]] == [("accepted", "public")] * 2
    assert sum(PUBLIC.encode() in data for data in files_of(result).values()) == 2

    leaky = capture(tmp_path / "b", builds["leaky"])
    assert {("other-path", "fails"), ("other-path", "accepted")} <= outcomes(report("scrub", leaky, "-n", option, code=1))
    wrong_kind = policy(tmp_path, by_value("^/opt/", "source-path"))
    assert "matched nothing" in run("scrub", leaky, "-n", wrong_kind, code=1).stderr


def test_a_value_pattern_lets_a_library_keep_what_a_scrub_would_mask(tmp_path):
    (tmp_path / "k.hsaco").write_bytes(fixture("assert.hsaco"))
    run("check", "k.hsaco", "--keep=compiler-id", code=1)
    run("check", "k.hsaco", "--keep=compiler-id", policy(tmp_path, by_value("^/tmp/private-lab/", "source-path")))


def test_a_value_pattern_reaches_records_and_buffers(tmp_path):
    process = Process(tmp_path / "cap")
    process.launch(arguments=[b"ticket-1 ......."])
    process.upload(b"see ticket-1, and ticket-2")
    found = report("scrub", process.finish(), "-n", "--deny=ticket-.", policy(tmp_path, by_value("-1$", "match")), code=1)
    assert sorted(f["action"] for f in found["findings"] if f["kind"] == "match") == ["accepted", "accepted", "fails"]


def test_an_acceptance_holds_until_its_day_is_over(tmp_path, builds):
    source = capture(tmp_path / "a", builds["first"])
    today = datetime.datetime.now(datetime.timezone.utc).date()
    yesterday, tomorrow = (str(today + datetime.timedelta(days)) for days in (-1, 1))
    run("scrub", source, "-n", policy(tmp_path, by_value("^/opt/", expires=tomorrow)))
    lapsed = by_value("^/opt/", expires=yesterday)
    assert f"expired on {yesterday}" in run("scrub", source, "-n", policy(tmp_path, lapsed), code=1).stdout
    run("scrub", source, "-n", policy(tmp_path, lapsed, by_value("vendor")))

    (finding,) = [f for f in report("check", source, code=1)["findings"] if f["kind"] == "other-path"]
    old = {"kind": "other-path", "fingerprint": finding["fingerprint"], "reason": "public", "expires": yesterday}
    assert f"expired on {yesterday}" in run("scrub", source, "-n", policy(tmp_path, old), code=1).stdout


@pytest.mark.parametrize("in_file", [False, True])
def test_accepting_a_kind_still_removes_what_can_be(tmp_path, in_file):
    process = Process(tmp_path / "cap")
    process.link_data(fixture("shader.spv"), b"falcon.spv")
    process.launch(name=b"falcon_gemm")
    option = policy(tmp_path, "match") if in_file else "--accept=match"
    events = (scrub(process.finish(), "--redact=falcon", option) / "events.bin").read_bytes()
    assert b"xxxxxx.spv" in events and b"falcon_gemm" in events


@pytest.mark.parametrize("shown", [[], ["--show-values"]])
def test_written_acceptances_outlive_a_rebuild_and_a_new_leak_fails(tmp_path, builds, shown):
    many = [builds["first"] + bytes(n) for n in range(20)]
    run("scrub", capture(tmp_path / "a", *many), "-n", "--write-accept=new.json", '--reason=it is "public"', *shown, code=1)
    text = (tmp_path / "new.json").read_text()
    (entry,) = json.loads(text)["accept"]
    assert (entry["kind"], entry["reason"]) == ("other-path", 'it is "public"')
    assert ("vendor" in text) == bool(shown)
    assert not shown or stat.S_IMODE((tmp_path / "new.json").stat().st_mode) == 0o600

    scrub(capture(tmp_path / "b", builds["second"]), "--policy=new.json")
    found = report("scrub", capture(tmp_path / "c", builds["leaky"]), "-n", "--policy=new.json", "--show-values", code=1)
    assert [f["value"] for f in found["findings"] if f["action"] == "fails"] == [LEAK]


def test_a_digest_is_salted_and_means_the_same_for_ever(tmp_path, builds):
    source = capture(tmp_path / "a", builds["first"])
    for name in "one.json", "two.json":
        run("scrub", source, "-n", "--write-accept", name, "--reason=r", code=1)
    one, two = (json.loads((tmp_path / name).read_text())["accept"][0]["digest"] for name in ("one.json", "two.json"))
    assert one != two

    quick = bytes.fromhex(subprocess.check_output(["xxh128sum"], input=PUBLIC.encode()).split()[0].decode())[::-1]
    salt = bytes(range(16))
    digest = f"{len(PUBLIC)}:{salt.hex()}:{hashlib.scrypt(quick, salt=salt, n=2048, r=8, p=1, dklen=16).hex()}"
    run("scrub", source, "-n", policy(tmp_path, {"kind": "other-path", "digest": digest, "reason": "r"}))


@pytest.mark.parametrize("text", [
    "", "{}", '// ours\n{"deny": ["accept"], /* [ */ }', '{"accept": [ // none yet\n]}',
    '{"deny": [{"name": "accept", "pattern": "zzz"}], "accept": ["leftover", # why\n]}'])
def test_an_existing_policy_is_extended(tmp_path, builds, text):
    path = tmp_path / "policy.json"
    path.write_text(text)
    path.chmod(0o640)
    options = ["-n", "--write-accept=policy.json", "--reason=r"]
    first = capture(tmp_path / "a", builds["first"])
    run("scrub", first, *options, code=1)
    once = path.read_text()
    rest = iter(once)
    assert all(character in rest for character in text)

    run("scrub", first, *options, code=1)
    assert path.read_text() == once
    leaky = capture(tmp_path / "b", builds["leaky"])
    run("scrub", leaky, *options, "--policy=policy.json", code=1)
    run("scrub", leaky, "-n", "--policy=policy.json")
    assert path.read_text().count('"digest"') == 2 and stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.parametrize("name", ["notes.txt", "k.hsaco", "a/manifest.json", "a/new.json", "a", "absent/new.json"])
def test_no_other_file_is_replaced(tmp_path, builds, name):
    source = capture(tmp_path / "a", builds["first"])
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "k.hsaco").write_bytes(builds["first"])
    before = files_of(tmp_path)
    assert name in run("check", source, "k.hsaco", "--write-accept", name, "--reason=r", code=2).stderr
    assert files_of(tmp_path) == before


def test_what_a_scrub_removes_from_a_capture_is_not_accepted(tmp_path, builds):
    source = capture(tmp_path / "a", builds["first"], fixture("debug.hsaco"))
    assert "was not accepted" in run("check", source, "--write-accept=new.json", "--reason=r", code=1).stderr
    assert [entry["kind"] for entry in json.loads((tmp_path / "new.json").read_text())["accept"]] == ["other-path"]


def test_a_gpus_identifier_gets_no_digest(tmp_path):
    process = Process(tmp_path / "cap")
    process.upload(b"on " + UUID)
    result = run("scrub", process.finish(), "-n", "--buffers=scan", "--write-accept=new.json", "--reason=r", code=1)
    assert "--accept hardware-id" in result.stderr and not json.loads((tmp_path / "new.json").read_text())["accept"]


def test_a_failed_call_leaves_the_policy_whole(tmp_path, builds):
    here = tmp_path / "here"
    here.mkdir()
    (here / "k.hsaco").write_bytes(builds["first"])
    before = '{"keep": ["compiler-id"], "deny": [{"name": "n", "pattern": "(\\\\w+\\\\.)+corp"}]} // ours'
    arguments = ["check", "k.hsaco", "--policy=p.json", "--write-accept=p.json", "--reason=r"]
    (here / "p.json").write_text(before)
    good = run_faulty(here, arguments)
    assert good.returncode == 1
    for at in distinct(good, 4):
        (here / "p.json").write_text(before)
        result = run_faulty(here, arguments, FAULT_AT=at, FAULT=faults_of(good.calls[at])[0])
        if result.returncode != 2 or (here / "p.json").read_text() != before:
            assert result.returncode in (1, 2)
            run("check", "k.hsaco", "--policy=p.json", cwd=here)


def test_the_documented_gate(tmp_path, builds):
    session = Session(tmp_path)
    dist = session.folder / "dist"
    accept, gate = shell_blocks("policy.md", "Accepting findings")

    def build(name):
        subprocess.run(["rm", "-rf", dist, tmp_path / "raw"], check=True)
        dist.mkdir()
        run("scrub", capture(tmp_path / "raw", builds[name]), "-o", dist / "capture.tar.zst", "--keep=other-path")
        (dist / "libk.so").write_bytes(fixture("host.so"))
        (dist / "k.hsaco").write_bytes(builds[name])
        with zipfile.ZipFile(dist / "k-1.0-py3-none-any.whl", "w") as wheel:
            wheel.writestr("k/k.hsaco", builds[name])

    build("first")
    (session.folder / "policy.json").write_text('{"keep": ["compiler-id"]}')
    session.run(gate, 1)
    session.run(accept, 1)
    session.run(gate)
    build("second")
    session.run(gate)
    build("leaky")
    session.run(gate, 1)


def with_text(folder, text, place):
    """A capture that has the text in one place, beside a path that a scrub masks."""
    process = Process(folder)
    if place == "string":
        process.module(compiled(7, f"/home/lab/src/k.hip: {text}"))
    elif place == "name":
        name = text.replace(" ", "_").replace("-", "_")
        process.launch(process.module(hip_code(f"KERNEL {name}() {{}}", f"-frandom-seed={folder.name}")), name.encode())
    elif place == "buffer":
        process.upload(b"\0" + text.encode())
    else:
        process.gpus = [text]
    return process.finish()


@pytest.mark.parametrize("shown", [[], ["--show-values"]], ids=["digest", "pattern"])
@pytest.mark.parametrize("place", ["string", "name", "buffer", "manifest"])
def test_an_accepted_hit_stands_for_its_string_and_not_for_the_word(tmp_path, place, shown):
    options = "--deny=falcon", "--policy=p.json"
    source = with_text(tmp_path / "a", "the public falcon-7b", place)
    run("check", source, "--deny=falcon", "--write-accept=p.json", "--reason=public", *shown, code=1)
    assert ("falcon" in (tmp_path / "p.json").read_text()) == bool(shown)
    assert run("check", scrub(source, *options), *options).stderr == ""
    for number, text in enumerate(["falcon", "project falcon ships"]):
        assert ("match", "fails") in outcomes(report("check", with_text(tmp_path / str(number), text, place), *options, code=1))


@pytest.mark.parametrize("pattern, value, is_off", [
    ("falcon", "^falcon$", True), (r"(?i)\b(acme|falcon)\b", "falcon", True), (r"f\w+n", ".", True),
    (r"f\w+n", r"f\w+n", True), (r"falcon-\w+", "^falcon-7b$", False)])
def test_an_acceptance_of_the_word_itself_holds_and_is_a_warning(tmp_path, pattern, value, is_off):
    source = with_text(tmp_path / "a", "the public falcon-7b", "buffer")
    done = run("check", source, "--keep=hardware-id", f"--deny={pattern}", policy(tmp_path, by_value(value, "match")))
    assert ("switches off pattern 1" in done.stderr) == is_off


def test_an_accepted_hit_in_a_manifest_hides_no_other(tmp_path):
    source = with_text(tmp_path / "a", "public falcon", "manifest")
    options = "--keep=hardware-id", "--deny=falcon", policy(tmp_path, {"kind": "match", "within": "^public", "reason": "r"})
    run("check", source, *options)
    run("check", source, *options, '--deny="pid": 700', code=1)


@pytest.mark.parametrize("pattern", ["--deny=private-lab", "--redact=private-lab", "--deny=debug_kernel"])
def test_hits_in_code_that_is_also_a_buffer_can_be_settled(tmp_path, pattern):
    process = Process(tmp_path / "a")
    process.upload(fixture("debug.hsaco"))
    run("check", process.finish(), pattern, "--write-accept=p.json", "--reason=public", code=1)
    scrub(tmp_path / "a", pattern, "--policy=p.json")


@pytest.mark.parametrize("exists", [False, True])
def test_runs_at_the_same_time_keep_each_others_entries(tmp_path, exists):
    sources = [with_text(tmp_path / str(n), f"falcon {n % 6}", "buffer") for n in range(12)]
    if exists:
        policy(tmp_path)
    runs = [subprocess.Popen([BINARY, "check", source, "--deny=falcon", "--write-accept=policy.json", "--reason=r"],
                             stdout=subprocess.DEVNULL) for source in sources]
    assert {process.wait() for process in runs} == {1}
    assert run("check", *sources, "--keep=hardware-id", "--deny=falcon", "--policy=policy.json").stderr == ""
