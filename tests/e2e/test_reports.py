"""Text, JSON and SARIF."""

import gzip
import json
import os
import re
import subprocess

import jsonschema
import pytest
from support.capture import FIXTURES, LUID, UUID, Process, fixture, make_capture, object_path
from support.formats import sections_of
from support.oracles import output_of
from support.planted import plant, replayer
from support.tool import BINARY, ROOT, report, run

SECRETS = ["private-lab", "clang version", UUID.decode(), UUID.hex(), LUID.hex(), "2:197:5", "_kernel", "hunter2"]
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())


def closed(schema):
    """The same schema, but it allows no key that it does not describe."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    closing = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return {key: closed(value) for key, value in schema.items()} | closing


def valid_json(text):
    document = json.loads(text)
    jsonschema.validate(document, closed(SCHEMA))
    return document


def valid_sarif(text):
    document = json.loads(text)
    jsonschema.validate(document, json.loads((ROOT / "build/oracles/sarif-schema-2.1.0.json").read_text()))
    return document["runs"][0]


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    root = make_capture(tmp_path_factory.mktemp("r") / "my capture", processes=2)
    (root / "hunter2.txt").write_text("hunter2")
    return root


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_values_need_show_values(capture, form):
    command = ["check", capture, "--format", form, "--verbose", "--deny=debug_kernel|hunter2"]
    hidden = run(*command, code=1).stdout
    assert [secret for secret in SECRETS if secret in hidden] == []
    shown = run(*command, "--show-values", code=1).stdout
    assert all(secret in shown for secret in ["private-lab", "clang version", "debug_kernel", "hunter2"])


def test_the_summary_fits_a_screen_and_says_what_stays(capture):
    lines = run("check", capture, code=1).stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines[1:-1])) <= 100
    assert any("4 buffers (11.7 KiB, not read)" in line for line in lines)
    assert any("-ffile-prefix-map" in line for line in lines)
    assert len(run("check", capture, "-v", code=1).stdout.splitlines()) > 400


def test_show_values_lists_build_folders_and_kernels(capture):
    lines = run("check", capture, "--show-values", "-v", code=1).stdout.splitlines()
    assert lines.count("  /tmp/private-lab/build") == 1 and lines.count("  zdebug_kernel") == 1
    assert "/tmp/private-lab/kernels" in report("check", capture, "--show-values", code=1)["build_folders"]


def test_a_finding_says_where_it_is():
    data = fixture("assert.hsaco")
    found = [f for f in report("check", FIXTURES / "assert.hsaco", code=1)["findings"] if f["kind"] == "source-path"]
    assert {data[f["offset"]:f["offset"] + f["size"]] for f in found} == {
        b"/tmp/private-lab/kernels/checked.hip", b"/tmp/private-lab/kernels/gpu.h"}
    assert {f["section"] for f in found} == {".rodata"}
    assert {f["entry"] for f in report("check", FIXTURES / "ccob2.hipfb", code=1)["findings"]} == {
        "hipv4-amdgcn-amd-amdhsa--gfx90a", "hipv4-amdgcn-amd-amdhsa--gfx942"}


def test_every_command_follows_the_schema(capture, tmp_path):
    for command, code in [(["check", capture, "--show-values"], 1), (["scrub", capture, "-o", tmp_path / "o"], 0),
                          (["list", capture, "--match", FIXTURES, "--show-values"], 0),
                          (["list", capture, "--kernels", "--strings", "--buffers", "--processes", "--show-values",
                            "--except", FIXTURES / "debug.hsaco"], 0),
                          (["scrub", capture, "-o", tmp_path / "small.zip", "--remove=buffer,unused", "--digest",
                            "--process=700", "--until=9", "--rename=.", "--map", tmp_path / "map"], 0),
                          (["check", "-rv", FIXTURES.parent, "--deny=kernel", "--show-values"], 1),
                          (["compare", capture, tmp_path / "o"], 0), (["compare", tmp_path / "o", capture], 1),
                          (["check", tmp_path / "o", tmp_path / "absent"], 2), (["check", "--bad"], 2)]:
        assert valid_json(run(*command, "--format=json", code=code).stdout)["exit_code"] == code


def test_the_fields_of_hrr_verify(tmp_path):
    process = Process(tmp_path / "cap")
    for name in "debug.hsaco", "assert.hsaco", "ccob2.hipfb", "plain.hipfb":
        process.use(FIXTURES / name)
    process.fat_binary(b"junk")
    keys = ["hardware_ids", "debug_info_files", "path_files", "unchecked_fat_binaries", "fat_binaries_scanned"]
    (before,) = report("check", process.finish(), code=1)["processes"]
    (after,) = report("scrub", process.folder, "-o", tmp_path / "o", "--keep=unreadable")["processes"]
    assert [before[key] for key in keys] == [3, 3, 2, 1, 2]
    assert [after[key] for key in keys] == [0, 0, 0, 1, 2]


def test_sarif(capture, tmp_path):
    found = valid_sarif(run("check", capture, tmp_path / "absent", "--format=sarif", code=2).stdout)
    assert {"debug-info", "hardware-id", "foreign-file"} <= {r["ruleId"] for r in found["results"] if r["level"] == "error"}
    assert all("my%20capture" in r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in found["results"])
    (invocation,) = found["invocations"]
    assert not invocation["executionSuccessful"] and "absent" in invocation["toolExecutionNotifications"][0]["message"]["text"]
    done = valid_sarif(run("scrub", capture, "-o", tmp_path / "o", "--format=sarif").stdout)
    assert {r["level"] for r in done["results"]} == {"note"}
    assert not valid_sarif(run("check", "--format=sarif", code=2).stdout)["results"]


def test_sarif_stays_within_upload_limits_for_30000_files(tmp_path):
    process = Process(tmp_path / "cap")
    first = process.folder / object_path(process.code_object(fixture("debug.hsaco")))
    for number in range(1, 30_000):
        os.link(first, first.with_name(f"{number:032x}.hsaco"))
    text = run("check", process.finish(), "--format=sarif", code=1).stdout
    (found,) = json.loads(text)["runs"]
    assert len(found["results"]) == 5000 and len(gzip.compress(text.encode(), 1)) < 10_000_000
    assert "55,001 results are left out" in found["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
    assert len(run("check", process.folder, code=1).stdout.splitlines()) <= 24


def test_a_flood_of_findings_in_one_file_is_counted(tmp_path):
    process = Process(tmp_path / "cap")
    for _ in range(21_000):
        process.record(206, 108, {44: b"\1"})
    found = [f for f in report("check", process.finish(), code=1)["findings"] if f["kind"] == "ipc-handle"]
    assert len(found) < 21_000 == sum(f["count"] for f in found)
    assert "more like it" in run("check", process.folder, "-v", code=1).stdout


@pytest.mark.parametrize("name, check", [("r.json", valid_json), ("r.sarif", valid_sarif), ("r.txt", str),
                                         ("r.html", str)])
def test_a_report_file_is_written_on_failure_too(capture, tmp_path, name, check):
    path = tmp_path / name
    assert "findings remain" in run("check", capture, "--report", path, code=1).stdout
    assert check(path.read_text()) and "debug-info" in path.read_text()
    for arguments in [tmp_path / "absent"], [capture, "--policy", tmp_path / "absent"]:
        run("check", *arguments, "--report", path, code=2)
        assert check(path.read_text()) and "No such file" in path.read_text()


def test_a_report_never_lands_on_the_input(capture, tmp_path):
    (code := tmp_path / "k.hsaco").write_bytes(fixture("debug.hsaco"))
    for source, path in (capture, capture / "pid-700/manifest.json"), (code, code):
        before = path.read_bytes()
        run("check", source, "--report", path, code=2)
        assert path.read_bytes() == before
    assert "cannot write" in run("check", code, "--report", tmp_path / "a/b", code=2).stderr
    with open("/dev/full", "w") as full:
        failed = subprocess.run([BINARY, "check", code], stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert failed.returncode == 2 and "cannot write the report" in failed.stderr


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_hostile_names_stay_text(tmp_path, form):
    root = make_capture(tmp_path / os.fsdecode(b"a\x1b[2J\xff\n"), [])
    (root / os.fsdecode(b"\x1b]0;x\x07\xc2\x9b\xe2\x80\xae\xfe")).write_text("x")
    result = run("check", root, root / "absent", "--format", form, "--show-values", "-v", code=2, text=False)
    for text in result.stdout.decode(), result.stderr.decode():
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|\\\\u00[01]", text) and "x1b" in text


def test_a_short_summary_says_where_the_first_finding_is():
    assert "debug.hsaco, .comment at 0x" in run("check", FIXTURES / "debug.hsaco", code=1).stdout


def test_a_batch_also_says_what_stays(capture):
    assert "buffers (23.4 KiB)" in run("scrub", "-n", capture, capture / "pid-700", capture / "pid-701").stdout


def test_report_can_be_repeated_and_each_name_chooses_its_format(capture, tmp_path):
    names = ["r.json", "r.sarif", "r.html", "r.txt", "r.log"]
    screen = run("check", capture, "--format=json", *(f"--report={tmp_path / name}" for name in names), code=1).stdout
    texts = [(tmp_path / name).read_text() for name in names]
    assert valid_json(texts[0]) == valid_json(texts[4]) and valid_sarif(texts[1])["results"]
    assert texts[2].startswith("<!DOCTYPE html>") and texts[3] == screen


def test_format_outranks_the_name_of_a_single_report(capture, tmp_path):
    run("check", capture, "--format=sarif", "--report", tmp_path / "r.json", code=1)
    assert valid_sarif((tmp_path / "r.json").read_text())["results"]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_a_report_names_its_file_and_its_policy(tmp_path, form):
    (tmp_path / "policy.json").write_text('{"deny": [{"name": "code name", "pattern": "falcon"}], "remove": ["build-id"]}')
    command = ["scrub", FIXTURES / "debug.hsaco", "--policy=policy.json", "--redact=osprey", "--digest", "--format", form]
    hidden = run(*command, "-o", "out", cwd=tmp_path).stdout
    for path in FIXTURES / "debug.hsaco", tmp_path / "out":
        assert output_of("sha256sum", path, text=True).split()[0] in hidden
    assert "code name" in hidden and "policy.json" in hidden and not re.search("falcon|osprey", hidden)
    shown = run(*command, "-n", "--show-values", cwd=tmp_path).stdout
    assert "falcon" in shown and "osprey" in shown


def test_the_json_report_states_the_effective_policy(tmp_path):
    (tmp_path / "policy.json").write_text('{"keep": ["debug-info", "leftover"], "deny": ["b"], "buffers": "skip"}')
    text = run("check", FIXTURES / "debug.hsaco", "--policy=policy.json", "--remove=debug-info,build-id",
               "--accept=match", "--redact=a", "--format=json", cwd=tmp_path, code=1).stdout
    assert valid_json(text)["policy"] == {
        "files": ["policy.json"], "keep": ["leftover"], "remove": ["debug-info", "build-id"], "accept": ["match"],
        "redact": [{"number": 1, "name": None}], "deny": [{"number": 2, "name": None}], "rename": [], "map": False,
        "buffers": "skip", "keep_buffers_below": 0, "processes": [], "crashed": False, "until": None, "only_events": None,
        "keep_data": [], "max_data": None, "acceptances": []}


def test_a_finding_names_its_pattern_and_with_show_values_its_symbol():
    command = ["check", FIXTURES / "assert.hsaco", "--deny=nothing", "--deny=debug|assert_kernel"]
    assert "hit by pattern 2\n" in run(*command, code=1).stdout
    shown = [f for f in report(*command, "--show-values", code=1)["findings"] if f["kind"] == "match"]
    assert {(f["pattern"]["number"], f["pattern"]["text"]) for f in shown} == {(2, "debug|assert_kernel")}
    first_words = "".join(f"\\x{byte:02x}" for byte in sections_of(fixture("assert.hsaco"))[".text"].data[:8])
    assert re.search(r"in: \S*(complain|assert_kernel)",
                     run("check", FIXTURES / "assert.hsaco", "--deny", first_words, "--show-values", code=1).stdout)


@pytest.mark.parametrize("name", ["debug.hsaco", "module.bc", "shader.spv"])
def test_a_hit_inside_a_name_gives_the_whole_name(tmp_path, name):
    stem = name.split(".")[0]
    found = report("check", make_capture(tmp_path / "cap", [name]), f"--deny={stem}_k", "--show-values", code=1)
    symbols = [f.get("symbol", "") for f in found["findings"] if f["kind"] == "match" and f["action"] == "fails"]
    assert symbols and all(f"{stem}_kernel" in symbol for symbol in symbols)


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_a_lapsed_acceptance_says_so(tmp_path, form):
    (tmp_path / "policy.json").write_text(json.dumps({"accept": [
        {"kind": "match", "value": "^debug_kernel", "reason": "public", "expires": "2020-02-03"}]}))
    result = run("check", FIXTURES / "debug.hsaco", "--policy=policy.json", "--deny=debug_kernel", "--format", form,
                 cwd=tmp_path, code=1)
    assert "has lapsed: it expired on 2020-02-03" in result.stdout and "has lapsed" in result.stderr
    assert "debug_kernel" not in result.stdout


def alerts_of(*arguments, **options):
    results = valid_sarif(run("check", *arguments, "--format=sarif", code=1, **options).stdout)["results"]
    assert not any("region" in r["locations"][0]["physicalLocation"] for r in results)
    return sorted((r["ruleId"], r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
                   r["partialFingerprints"]["primaryLocationLineHash"]) for r in results)


def test_sarif_alerts_are_the_same_in_the_next_run_and_reveal_nothing(tmp_path):
    for night, pid, secret in ("monday", 700, b"falcon-1"), ("tuesday", 9300, b"the falcon-22"):
        root = make_capture(tmp_path / night / "cap", ["debug.hsaco", "assert.hsaco"], processes=2, first_pid=pid)
        (root / secret.decode()).write_bytes(secret)
    monday = alerts_of("cap", cwd=tmp_path / "monday")
    assert monday == alerts_of("./cap/", "--show-values", cwd=tmp_path / "tuesday")
    assert len({name for _, _, name in monday}) == len(monday) > 10 and {uri for _, uri, _ in monday} == {"cap"}
    assert alerts_of("cap/pid-700", cwd=tmp_path / "monday") == alerts_of("cap/pid-9300", cwd=tmp_path / "tuesday")
    assert not {name for _, _, name in alerts_of(FIXTURES / "zdebug.hsaco")} & {name for _, _, name in monday}


def test_the_schema_and_the_approvers_page_follow_the_kind_table():
    rules = valid_sarif(run("check", "--format=sarif", code=2).stdout)["tool"]["driver"]["rules"]
    assert SCHEMA["definitions"]["kind"]["enum"] == [rule["id"] for rule in rules]
    rows = re.findall(r"^\| `([a-z-]+)` \| (.*?) \| (.*?) \|$", (ROOT / "docs/approving.md").read_text(), re.M)
    assert {kind: meaning.replace("`", "") for kind, meaning, _ in rows} == {
        rule["id"]: rule["shortDescription"]["text"] for rule in rules}
    for kind, _, default in rows:
        has_removal = run("check", FIXTURES / "debug.hsaco", "--remove", kind, code=None).returncode != 2
        assert has_removal == bool(re.search("^(removed|masked|left out)|`--remove`", default)), kind


@pytest.mark.parametrize("options, code", [(["--show-values"], 0), (["--time-limit=0.001"], 3)])
def test_the_reports_of_reduce_fit_their_schemas(tmp_path, options, code):
    plant(tmp_path / "job.hrr", "use-after-free")
    done = run("reduce", "job.hrr", "-o", "out", "--replayer", replayer(), "--report=-", "--format=json", "--report=out.sarif", *options,
               cwd=tmp_path, code=code)
    assert valid_json(done.stdout)["captures"][0]["reduction"]["fault"]["kind"] == "memory-fault"
    assert valid_sarif((tmp_path / "out.sarif").read_text())["invocations"][0]["exitCode"] == code
