"""A pattern hits what PCRE2 alone hits, and means what its author meant."""

import json
import random

import pytest
from support import pcre2
from support.capture import Process, u64
from support.oracles import findings, hip_code, obstacles, saved, scrubbed
from support.tool import outcomes, report, run, scrub

MIB = 1 << 20
# Where a buffer's first block ends, where the second takes over, and where a block is searched in two.
EDGES = 2 * MIB, 2 * MIB - (64 << 10), MIB // 4
PATTERNS = ["falcon", "acme", "/home/", "fal", "(?i)FALCON|nightjar", r"\b(acme|falcon)\b", r"falcon-\d+", r"\S+@\S+",
            r"[a-z]+@corp\.(com|example)", r"(\w+\.)+example", r"token=\S+$", r"token=\K\w+", r"(?<=bob)@", "^acme",
            "M[uü]ller", r"(?i)\bсокол\b", r"\p{Cyrillic}{3}", "f.l[a-c]on", r"\d{2}b?", "falcons?"]
WORDS = ["falcon", "Falcon-7", "falcon-42", "acme", "acmefalcon", "/home/", "nightjar", "bob@corp.example", "token=hunter2",
         "Müller", "Сокол", "falco", "acm"]
IN_CODE = "--keep=compiler-id"


def words(noise, count):
    return b"".join(noise.choice(WORDS).encode() + noise.choice([b" ", b" \0 ", b"\0"]) for _ in range(count))


def hits(capture, patterns, in_file):
    found = report("check", capture, "--show-values", "--max-match-steps=100000000", *(f"--deny={p}" for p in patterns),
                   code=None)["findings"]
    return [f for f in found if f["kind"] == "match" and in_file(f)]


def places(found, start=0):
    assert all(f["count"] == 1 for f in found)
    return {(f["pattern"]["number"], f["offset"] - start, f["offset"] - start + f["size"]) for f in found}


def expected(patterns, data):
    return {(number, *hit) for number, pattern in enumerate(patterns, 1) for hit in pcre2.hits(pattern, data)}


def with_buffers(folder, *buffers):
    process = Process(folder)
    process.gpus = []
    for number, data in enumerate(buffers, 1):
        process.upload(data, u64(number) * 2)
    return process.finish()


@pytest.mark.parametrize("shift", range(20))
def test_hits_across_the_edges_of_a_buffers_blocks(tmp_path, shift):
    noise = random.Random(shift)
    patterns, data = noise.sample(PATTERNS, 6), bytearray(b" " * (2 * MIB + 999))
    for edge in EDGES:
        text = words(noise, 4)
        data[edge - shift:edge - shift + len(text)] = text
    found = places(hits(with_buffers(tmp_path, bytes(data)), patterns, lambda f: f["file"].endswith(".blob")))
    wanted = expected(patterns, bytes(data))
    assert found >= wanted
    # The second block may see the end of a hit once more.
    assert all(any(number == n and start <= inner < end for n, start, end in wanted) for number, inner, _ in found)


@pytest.mark.parametrize("seed", range(8))
def test_hits_at_every_offset_of_a_record(tmp_path, seed):
    noise, process = random.Random(seed), Process(tmp_path)
    patterns = noise.sample(PATTERNS, noise.randint(1, 8))
    for offset in range(130):
        process.launch(arguments=(b" " * offset + words(noise, 2) + b" " * noise.randrange(40),))
    wanted, start = set(), 8
    for record in process.records:
        wanted |= {(number, start + a, start + b) for number, a, b in expected(patterns, record)}
        start += len(record)
    assert places(hits(process.finish(), patterns, lambda f: f["file"].endswith("events.bin"))) == wanted


@pytest.mark.parametrize("seed", range(4))
def test_hits_at_every_offset_of_code(tmp_path, seed):
    noise = random.Random(seed)
    patterns = noise.sample(PATTERNS, 8)
    data = b"".join(b" " * (offset % 7) + words(noise, 1) for offset in range(200))
    code = hip_code(f"__attribute__((device)) unsigned char table[] = {{{', '.join(map(str, data))}}};")
    found = hits(saved(tmp_path, code), patterns, lambda f: f["section"].startswith(".data"))
    assert places(found, code.index(data)) == expected(patterns, data) != set()


@pytest.mark.parametrize("pattern, text", [
    (r"\S+@\S+", bytes(MIB) + b" bob@corp.example"),
    (r"(?i)straße", "STRAẞE".encode()),
    (r".*Müller", b"\xff\xfe" + "Frau Müller".encode() + b"\xc3"),
    ("^(?=.*ships)(?=.*falcon)", b"falcon ships in May"),
    (r"BEGIN((\w)|(\s)|(-)|(\+)|(/)|(=))*END", b"BEGIN" + b"=" * 65000 + b"END"),
], ids=range(5))
def test_a_pattern_hits_as_meant(tmp_path, pattern, text):
    assert run("check", with_buffers(tmp_path, text), f"--deny={pattern}", code=1).stderr == ""


def test_letters_beyond_ascii_are_no_bytes(tmp_path):
    run("check", with_buffers(tmp_path, "ðåñ 中文字".encode()), "--deny=[а-я]{2}")


@pytest.mark.parametrize("pattern, cause", [
    ("\bfalcon\b", "backspace"), ("falcon\r", "carriage return"), ("falcon\nacme", "newline"), ("\falcon", "control"),
    ("falcon|", "empty string"), ("^(?!.*public)(?<!q)\\b", "empty string"), ("falcon\\K", "empty string"),
    ("falcon\udcfc", "not UTF-8")])
def test_a_doubtful_pattern_is_a_warning_in_every_report(tmp_path, pattern, cause):
    done = run("check", with_buffers(tmp_path / "in", b"weights"), "--deny=fine", f"--deny={pattern}", "--format=json",
               f"--report={tmp_path}/r.json")
    (warning,) = json.loads((tmp_path / "r.json").read_text())["warnings"]
    assert warning.startswith("pattern 2 ") and cause in warning and warning in done.stderr and "falcon" not in done.stderr
    for form in "sarif", "html":
        assert cause in run("check", tmp_path / "in", f"--deny={pattern}", f"--format={form}").stdout


@pytest.mark.parametrize("pattern", ["acme::nightjar", r"^acme::nightjar::route<float>\(", "^void acme::"])
def test_names_are_tried_demangled_in_code_and_records(tmp_path, pattern):
    code = hip_code("namespace acme::nightjar { template <class T> __attribute__((global)) void route(T *y) { *y = 1; } "
                    "template __attribute__((global)) void route(float *); }")
    process = Process(tmp_path / "in")
    process.launch(process.module(code), b"_ZN4acme8nightjar5routeIfEEvPT_")
    found = hits(process.finish(), [pattern], bool)
    assert {f["file"].rpartition(".")[2] for f in found} == {"bin", "hsaco"}
    scrub(tmp_path / "in", f"--deny={pattern}", "--rename=acme", f"--map={tmp_path}/map.json")


def test_a_name_is_not_counted_again_when_demangled(tmp_path):
    process = Process(tmp_path)
    process.launch(name=b"_Z6falconv")
    assert len(hits(process.finish(), ["falcon"], bool)) == 1


def test_only_what_a_scrub_could_have_masked_passes_for_a_mask(tmp_path):
    process = Process(tmp_path / "in")
    process.launch(arguments=(b"/home/lab/run/input.bin\0",))
    process.gpus = []
    result = scrub(process.finish(), "--remove=event-path", "--deny=xxx")
    assert {f["detail"] for f in hits(result, ["xxx"], bool)} == {"it is in a kernel's arguments"}
    process.launch(name=b"k_xxx")
    assert ("match", "fails") in outcomes(report("check", process.finish(), "--remove=event-path", "--deny=xxx", code=1))
    assert {f["section"] for f in findings(saved(tmp_path, hip_code("KERNEL k_xxx() {}")), IN_CODE, "--deny=xxx")
            if f["kind"] == "match"} >= {".dynstr", ".note"}


@pytest.mark.parametrize("flags", [(), ("-emit-llvm", "-c", "-fgpu-rdc")], ids=["elf", "bitcode"])
@pytest.mark.parametrize("declared, is_variable", [
    ("__attribute__((device)) char", True), ("__attribute__((constant)) char", True), ("static const char", False)])
def test_a_variable_is_redacted_only_on_request(tmp_path, declared, is_variable, flags):
    code = hip_code(f'{declared} mode[16] = "northwind"; KERNEL k(const char **p) {{ *p = mode; }}',
                    *flags)
    if is_variable:
        assert obstacles(saved(tmp_path, code), "--redact=northwind") == {
            ("match", "it is in a variable, on which a kernel may branch")}
    result = scrubbed(tmp_path, code, "--redact=northwind", *["--remove=match"] * is_variable)
    run("check", saved(tmp_path, result), "--deny=northwind")


def test_what_a_pattern_keeps_out_is_not_redacted(tmp_path):
    code = hip_code('KERNEL k(const char **s) { s[0] = "token=hunter2"; s[1] = "next"; }')
    result = scrubbed(tmp_path, code, r"--redact=token=\K\S+")
    assert b"token=xxxxxxx\0" in result and b"next\0" in result
