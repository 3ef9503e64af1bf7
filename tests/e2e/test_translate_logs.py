"""`translate` on logs as real tools write them."""

import gzip
import json
import lzma
import re
import select
import subprocess

import pytest
from support import tool
from support.capture import Process
from support.formats import zstd
from support.names import assembled, functions, options, renamed, translate
from support.oracles import hip_code, output_of

KERNEL = "falcon_gemm_forward"
SHORT = ["gemm", "the", "was", "size", "fault", "in", "a", "add", "GPU", "mm_8"]
LAB = "/home/alice/secret-project"


@pytest.fixture(scope="module", name="here")
def folder_with_a_map(tmp_path_factory):
    folder = tmp_path_factory.mktemp("translate")
    names = [KERNEL, "_ZN4acme8nightjar5routeEPf", "memory_pool", "größe_der_kachel", "router_one_up", "router_two_up", *SHORT]
    renamed(folder, assembled(folder, functions(*names)))
    return folder


def sent(here, text, *more):
    return translate(here, text, "--outgoing", *more)


@pytest.mark.parametrize("line", [
    json.dumps({"log": f"failed:\n{KERNEL}\tnightjar"}), f"fault in#012{KERNEL}", f"│{KERNEL}│", f"内核{KERNEL}失败", f"%20{KERNEL}x",
    f"\\033[1m{KERNEL}", f"hipModuleLaunch{KERNEL}2", "St6vectorIN4acme8nightjar5routeEE", "\\n_ZN4acme8nightjar5routeEPf",
    "«größe_der_kachel»", "gemm(float*)", "kernel gemm faulted", "in gemm+0x1a4", '{"kernel": "gemm"}', '\\"gemm\\"',
    "│ gemm │ 12 │", "add   12.5%", "\033[1mgemm\033[0m(", "\033[31macme\033[0m::route", "a mm_8 b", "ShaderName : gemm"])
def test_a_name_is_hidden_wherever_it_stands_and_comes_back(here, line):
    out = sent(here, line)
    assert not re.search("falcon|gemm|nightjar|acme|route|kachel|add|mm_8", out) and translate(here, out) == line


@pytest.mark.parametrize("text", [
    f"{KERNEL[:15]}...  12.5%", f"{KERNEL[:9]}~ 3", "falcon", "| nightj | 7 |", "nightj…", "_ZN4acme8nigh", f"...{KERNEL[4:]} took",
    f"{KERNEL[:8]}...{KERNEL[-10:]}", "…ightjar5routeEPf", f"{KERNEL[3:]} is where the log starts", "router_...", "größe_d…",
    f"\033[01;31mfalcon\033[0m{KERNEL[6:]}"])
def test_a_name_that_is_cut_short(here, text):
    assert not re.search("falcon|_gemm|forward|nigh|ghtjar|router|größe", sent(here, text))


@pytest.mark.parametrize("at", range(1, len(KERNEL)))
@pytest.mark.parametrize("form", ["in {}\n{} failed", "| {} | 12 |\n| {} |    |", "in {}\\\n[rank0]: {}", '"in {}\\n{}"', "_Z19{}\n{}Pf"])
def test_a_name_that_is_wrapped(here, form, at):
    out = sent(here, form.format(KERNEL[:at], KERNEL[at:]))
    alias = sent(here, KERNEL)
    # A start of fewer than six bytes has left before its end is known.
    assert out in (form.format(alias[:at], alias[at:]), form.format(KERNEL[:min(at, 5)], alias[at:]))


def test_a_name_over_three_lines(here):
    alias = sent(here, KERNEL)
    assert sent(here, f"{KERNEL[:7]}\n{KERNEL[7:12]}\n{KERNEL[12:]}\n") == f"{alias[:7]}\n{alias[7:12]}\n{alias[12:]}\n"
    assert translate(here, f"{alias[:4]}\n{alias[4:]}") == f"{alias[:4]}\n{KERNEL[4:]}"


@pytest.mark.parametrize("line", [
    "the kernel was launched in a loop, and the fault is a matter of size", "Memory access fault by GPU node-2: out of memory in the pool",
    "add 2 size(s) at 0x3add00, took 1a", "read/write, 12/31/2026, 3.5 GB/s, -O2/3, </a> // or", "pid-700/events.bin and regions/a.hrrr",
    "python3[12345]: a[1000] at 12:34:56.7"])
def test_prose_stays_as_it_is(here, line):
    assert sent(here, line) == line == translate(here, line)


@pytest.mark.parametrize("line, stays", [
    (f"Command '['hipcc', '-I{LAB}/include']' failed", "', '-I"), (f"hipcc -isystem{LAB}/include -O2", "-isystem"),
    (f"-Wl,-rpath,{LAB}/lib:{LAB}/lib64 -Isecret-project/include", "-Wl,-rpath,"), (f"-ffile-prefix-map={LAB}=.", "=."),
    (f"file://{LAB}/lib/libk.so.6#offset=8192&size=5640", "/libk.so.6#offset=8192&size=5640"),
    (f"{LAB}/serve stopped with MEMORY_FAULT on read/write", " stopped with MEMORY_FAULT on read/write"),
    (f"{LAB}/serve hipErrorLaunchFailure at src/k.hip:7", " hipErrorLaunchFailure at "),
    (f"{LAB}/libk.so(+0x1a4) [0x7f12]", "/libk.so(+0x1a4) [0x7f12]"), (f"cannot open {LAB}.", "x."),
    ("/home/alice/My Big secret-project/k.hip: bad", "/k.hip: bad"), ("/srv/Old Secret/alice", "xxx"), (r"/srv/my\ secret/k.hip", "/k.hip"),
    ("/srv/R&D/secret", "x"), ("/srv/lab (old)/secret x", " x"), ("/srv/run=1,lr=2/secret: gone", ": gone"),
    ("/srv/[lab]/secret", "x"), (f"['{LAB}','secret/k.hip']", "','"), (f"{LAB}/serve: read/write", ": read/write"),
    ("cwd=/home/alice.smith", "cwd="), ("secret-project/src/k.hip:31", "/k.hip:31"), ("~/secret ../secret $HOME/secret", " "),
    (r"C:\Users\alice\secret\k.hip(3)", r"\k.hip(3)"), (r"at \\alice\secret\k.hip", r"\k.hip"), (f"│{LAB}│", "x│"),
    (f"failed#012{LAB}", "failed#012"), (f"\033[1m{LAB}/k.hip\033[0m", "\033[1mx"), (f"host1{LAB}", "x")])
def test_only_the_folders_of_a_path_are_masked(here, line, stays):
    out = sent(here, line)
    assert not re.search("(?i)alice|secret", out) and stays in out and len(out) == len(line)


@pytest.mark.parametrize("line", ["cudaDev 0 nvmlDev 0 busId c6000 commId", "Channel 00 : 1[c6000] -> 2[c6000] via P2P", "GPU/C6000 (0)",
                                  "+ PCI[24.0] - PCI/0-C6000", "Device Topology: PCI[ B#198, D#0, F#0 ]", "BDFID:   50688",
                                  "location_id 50688", "pci-0000:c6:00.0-render"])
def test_pci_addresses_as_rocm_prints_them(here, line):
    assert not re.search("(?i)c6|198|50688", sent(here, line))


@pytest.mark.parametrize("dump", [json.dumps, lambda value: json.dumps(value, ensure_ascii=False),
                                  lambda value: json.dumps(value).replace("/", r"\/"), lambda value: json.dumps(json.dumps(value))])
def test_json_stays_json(here, dump):
    record = {"cwd": f"{LAB}/größe", "log": f'at "{LAB}/k.hip"\n{LAB}\nc6:00.0\tNorthwind "Bank"', "bdfid": 50688, "customer": 4711,
              "windows": "C:\\Users\\alice\\k.hip\nnext", "line": 31}
    out = sent(here, dump(record), "--redact=(?i)tNorthwind.{2,5}Bank", "--redact=471")
    while isinstance(out, str):
        out = json.loads(out)
    assert out.keys() == record.keys() and out["line"] == 31 and "/k.hip" in out["log"] and out["windows"].endswith("k.hip\nnext")
    assert not re.search("alice|secret|[öß]|c6|50688|471|Northwind", repr(out))


def test_no_hit_or_alias_breaks_the_syntax_of_json(here):
    out = sent(here, json.dumps({"text": "tiles\nightjar", "ids": [3, 471], "key": "hunter2"}), "--redact=471", '--redact=y": "hunter2')
    assert json.loads(out) == {"text": "tiles\nxxxxxxx", "ids": [3, 999], "kex": "xxxxxxx"}


def test_a_long_line_of_dots(here):
    assert sent(here, "." * 2_000_000) == "." * 2_000_000


LOG = f"step 1: {KERNEL}\n" * 50


@pytest.mark.parametrize("data, cause", [
    (gzip.compress(LOG.encode()), "compressed"), (lzma.compress(LOG.encode()), "compressed"), (zstd(LOG.encode()), "compressed"),
    (LOG.encode("utf-16-le"), "UTF-16"), (LOG.encode("utf-16-be"), "UTF-16"), (LOG.encode("utf-32-le"), "UTF-32"),
    (b"plain\n" + LOG.encode("utf-16-le"), "line 2"), (b"\x7fELF\2\1\1\0\0\0\3\4\5", "binary")], ids=range(8))
def test_what_is_no_plain_text_is_refused(here, data, cause):
    result = tool.run("translate", "--map", here / "map.json", "--outgoing", input=data, text=False, code=2)
    assert cause in result.stderr.decode() and b"f\0a" not in result.stdout


def test_the_hole_of_a_truncated_log_is_text(here):
    assert sent(here, "\0" * 4096 + LOG) == "\0" * 4096 + sent(here, LOG)


def test_the_policys_patterns(here, tmp_path):
    (tmp_path / "policy.json").write_text(json.dumps({"redact": [r"^request from \w+$"], "deny": ["falcon", "acme::nightjar"],
                                                     "map": str(here / "map.json"),
                                                     "accept": [{"kind": "match", "value": "public", "reason": "it is"}]}))
    arguments = ["translate", "--outgoing", "--policy", tmp_path / "policy.json"]
    names = f"{KERNEL} acme::nightjar::route _ZN4acme8nightjar5routeEPf"
    result = tool.run(*arguments, input=f"request from Northwind\r\n{names}")
    assert result.stdout == f"{'x' * 22}\n{sent(here, names)}" and not result.stderr

    result = tool.run(*arguments, "--deny=lab::gate", input="the falconer's _ZN3lab4gateEv", code=1)
    assert result.stdout == f"the xxxxxxer's {'x' * 14}" and "2 hits" in result.stderr
    assert sent(here, f"{KERNEL}=hunter2", r"--redact=\w+=\w+") == sent(here, KERNEL) + "x" * 8
    assert "without --outgoing" in tool.run("translate", "--map", here / "map.json", "--deny=x", code=2).stderr
    assert "only once" in tool.run(*arguments, "--policy=-", code=2).stderr


def test_each_line_is_passed_on_as_it_comes(here):
    with subprocess.Popen([tool.BINARY, "translate", "--map", here / "map.json", "--outgoing"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as process:
        for line in "\n", f"in {KERNEL}\n":
            process.stdin.write(line.encode())
            assert select.select([process.stdout], [], [], 120)[0]
            assert process.stdout.read(4096).decode() == sent(here, line)
        process.stdin.close()
    assert process.returncode == 0


def test_extract_takes_aliases_and_descriptors(tmp_path):
    mangled = "_ZN4acme8nightjar5routeEPf"
    code = hip_code("namespace acme::nightjar { __attribute__((global)) void route(float *y) { *y = 1; } }")
    process = Process(tmp_path / "in")
    process.module(code)
    result = tool.scrub(process.finish(), *options(tmp_path))
    alias = sent(tmp_path, mangled)
    descriptors = [output_of(program, f"{name}.kd").decode().strip() for program in ("c++filt", "llvm-cxxfilt-19")
                   for name in (mangled, alias)]
    for choice in [*(f"--kernel={name}" for name in (alias, mangled, *descriptors)), f"--file={next(result.rglob('*.hsaco')).stem}"]:
        assert tool.run("extract", tmp_path / "in", choice, "--map", tmp_path / "map.json", "-o", "-", text=False).stdout == code
