"""Fails each allocation and each file system call of a run in turn."""

import errno
import json
import os
import platform
import re
import signal

import pytest
from support.capture import FIXTURES, Process, assert_replayable, make_capture, u64, write_index
from support.disk import (PUBLIC_KEY, merging_capture, pack, reducible, restore, shell, sign, small_capture,
                          snapshot, without_work, write_key)
from support.faults import (ALLOCATIONS, CHANGES, COVERAGE, TALLY, distinct, faults_of,
                            is_harmless, run_faulty, sample, tally)
from support.formats import Section, ccob, elf
from support.jobs import BASE, Job, pointer, structure, value
from support.oracles import hip_code
from support.regions import HEADER, batch, with_regions
from support.tool import SANITIZED, run
from support.trimming import NEIGHBOURS, with_bound_names


def folder(here):
    capture = merging_capture(here / "in")
    (capture / "pid-700" / "writer_state.json").write_text("{}")


def packed(suffix):
    def prepare(here):
        pack(small_capture(here / "made"), here / f"in.{suffix}")
        shell("rm -r made", here)
    return prepare


def signed(here):
    folder(here)
    sign(here / "in" / "pid-700")
    write_key(here / "key")


def valid_signature(here):
    run("scrub", "--in-place", small_capture(here / "in"))
    sign(here / "in" / "pid-700")
    write_key(here / "key")


def trusted(here):
    signed(here)
    (here / "public").write_text(PUBLIC_KEY)


def with_link(here):
    (small_capture(here / "in", buffer_size=300_000) / "latest").symlink_to("pid-700")


def many_files(here):
    make_capture(here / "in", [], buffers=90, buffer_size=10)


def many_bundles(here):
    process = Process(here / "in" / "pid-700")
    for number in range(6):
        process.fat_binary(ccob(elf(Section(".debug_str", b"x" * 40_000 * number + b"y"))))
    process.finish()


def interrupted(here):
    folder(here)
    before, arguments = snapshot(here), ["scrub", "--in-place", "in"]
    calls = run_faulty(here, arguments).calls
    restore(here, before)
    renames = [at for at, call in enumerate(calls) if call == "renameat"]
    run_faulty(here, arguments, FAULT_AT=renames[2], FAULT="signal 9")
    assert (here / "in" / ".hrrscrub-work" / "journal").exists()


def every_format(here):
    make_capture(here / "in", buffers=1)
    (here / "policy.json").write_text(json.dumps({"deny": ["private-l[a-z]b"]}))


def every_format_twice(here):
    run("scrub", make_capture(here / "in", buffers=1), "-o", here / "out")


def single_file(here):
    (here / "in.hipfb").write_bytes((FIXTURES / "ccob3.hipfb").read_bytes())


def tree(here):
    make_capture(here / "tree" / "a" / "one", ["debug.hsaco"], buffers=0)
    pack(make_capture(here / "made", ["cmdline.hsaco"], buffers=0), here / "tree" / "two.tar")
    (here / "tree" / "notes.txt").write_text("no capture")
    (here / "list").write_bytes("tree\r\n".encode("utf-16"))
    shell("rm -r made", here)


def finished_tree(here):
    tree(here)
    run("scrub", "-r", "tree", "--output-dir", "out", cwd=here)


def serving(here):
    for pid in 700, 701:
        process = Process(here / "in" / f"pid-{pid}", pid)
        process.allocate(0x7F00_0000_0000, 4096)
        process.variable(b"counter")
        for name in "plain.hipfb", "ccob2.hipfb":
            process.fat_binary((FIXTURES / name).read_bytes())
        process.upload(u64(0x7F00_0000_0010) + b"a prompt")
        process.upload(b"weights")
        process.download(b"an answer")
        process.begin_capture(1)
        process.launch(name=b"ccob2_kernel")
        process.end_capture(1)
        process.use(FIXTURES / "debug.hsaco")
        process.finish()
    write_index(here / "in", [process])


def mapped(here):
    every_format(here)
    run("scrub", "in", "-o", "first", "--rename=.", "--map=map.json", cwd=here)


def grown_map(here):
    """The map is there, so that its key is fixed, but it lacks the capture's names."""
    serving(here)
    run("scrub", FIXTURES / "debug.hsaco", "-o", "first", "--rename=.", "--map=map.json", cwd=here)


def nested(here):
    packed("tar.gz")(here)
    shell("zip -qm artifact.zip in.tar.gz", here)


def gate(here):
    tree(here)
    (here / "tree" / "libk.so").write_bytes((FIXTURES / "host.so").read_bytes())
    shell("cd tree && zip -q k-1.0-py3-none-any.whl libk.so", here)


def log_to_translate(outgoing):
    def prepare(here):
        mapped(here)
        saved = json.loads((here / "map.json").read_text())
        alias, name = max(saved["aliases"].items(), key=lambda pair: len(pair[0]))
        word, digest = (name, saved["files"][0]["old"]) if outgoing else (alias, saved["files"][0]["new"])
        (here / "stdin").write_text(
            f"{word}\n\x1b[1m_Z{len(word)}{word}Pf\x1b[0m in /home/lab/run.py on 0000:c6:00.0\n"
            f"'{word[:8]}...{word[-2:]}' {word[:9]} code_objects/{digest}.hsaco {digest[:16]}\n"
            f"{word[:3]}\n{word[3:]} ...{word[2:]} {word[:37]}...{word[-3:]} _ZN3lab4gateITnDaLi3EEEvv\n")
    return prepare


def full_policy(here):
    every_format(here)
    (here / "policy.json").write_text(json.dumps({
        "version": 1, "keep": ["build-id"], "remove": ["other-path"], "buffers": "scan",
        "deny": [{"name": "lab", "pattern": "private-l[a-z]b"}, "ccob2_kernel"],
        "accept": ["name", {"kind": "match", "value": "^ccob", "reason": "public", "expires": "2999-01-01"},
                   {"kind": "match", "fingerprint": "0" * 32, "reason": "public"}]}))


def talkative(here):
    """Text to mask or report in each place that holds text outside of code."""
    serving(here)
    for name in "manifest.json", "pid-700/manifest.json":
        path = here / "in" / name
        path.write_text(json.dumps(json.loads(path.read_text()) | {"note": "private-lab /home/lab/run.py"}))
    (here / "in" / "notes.txt").write_text("private-lab", "utf-16")
    (here / "in" / "private-lab").symlink_to("pid-700")


def with_empty_policy(here):
    talkative(here)
    (here / "policy.json").write_text('{"version": 1, "accept": []}')


def stray_names(here):
    """Renamed identifiers in every place that takes a way of its own."""
    mapped(here)
    process = Process(here / "stray")
    source = """KERNEL falcon_gemm(const char *volatile *log) { *log = __func__; *log = "falcon_gemm_v2"; *log = "in falcon_gemm"; }
        template <auto N> __attribute__((global)) void falcon_step() {} template __attribute__((global)) void falcon_step<1>();"""
    process.launch(process.module(hip_code(source, "-std=c++20")), b"falcon_gemm")
    process.link_data(hip_code(source, "-std=c++20", "-c", "-emit-llvm"), b"falcon_gemm.bc")
    process.variable(b"_Z" + b"11falcon_gemm" * 30)
    process.finish()
    run("scrub", "stray", "-o", "second", *STRAY.split(), cwd=here)


def outbox(here):
    mapped(here)
    shell("mkdir send && cp map.json send && zip -q send/docs.zip map.json && cp -r first send", here)


STRAY = "--rename falcon --rename falcon_step< --map map.json --remove name"
WITHHOLD = "--remove buffer,unused --process 701 --until 7"


def withheld(here):
    serving(here)
    run("scrub", "in", "-o", "out", *WITHHOLD.split(), cwd=here)


def neighbours(here):
    """Kernels that go, beside others that stay with their data, strings and relocations."""
    process = Process(here / "in" / "pid-700")
    process.launch(process.module(hip_code(NEIGHBOURS, version=22)), b"faulty")
    process.launch(process.module(with_bound_names()), b"ran")
    process.use_variable(b"router_table", 0x5555_0000_1000)
    process.finish()


def trimmed_neighbours(here):
    neighbours(here)
    run("scrub", "in", "-o", "out", "--remove=unused", cwd=here)


CHOOSE = ("--only-events 5,6,10,13,16 --remove buffer,argument,timing --keep-data 5:8-11,6.1,16 --max-data 99 "
          "--map map.json")


def with_graph(here):
    """The map is there, so that its key is fixed."""
    job = Job(here / "in" / "pid-700")
    job.fat_binary((FIXTURES / "ccob2.hipfb").read_bytes())
    job.device(0), job.malloc(BASE), job.stream(1), job.event(2)
    job.send(BASE, u64(BASE + 8) + b"a prompt", stream=1)
    job.run(pointer(BASE), value(b"a token"), structure(b"a length" + u64(BASE), 8), name=b"ccob2_kernel")
    job.query(), job.begin(1), job.mark(2, 1), job.run(stream=1), job.end(1, 3), job.instantiate(4, 3)
    job.run_graph(4), job.memset(BASE), job.wait_for(2, 0), job.fetch(BASE, b"an answer"), job.free(BASE)
    with_regions(job, torch=HEADER + batch(5100, 5500))
    write_index(here / "in", [job])
    run("scrub", FIXTURES / "debug.hsaco", "-o", "first", "--rename=.", "--map=map.json", cwd=here)


def chosen(here):
    with_graph(here)
    run("scrub", "in", "-o", "out", *CHOOSE.split(), cwd=here)
    (here / "stdin").write_text("Event 7 failed, seq=8\n")


def with_values(here):
    chosen(here)
    (here / "out" / "notes.txt").write_text("my notes")


def unnamed_code(here):
    """Code files that no record names, so that compare must pair them by their content."""
    process = Process(here / "in" / "pid-700")
    process.use(FIXTURES / "debug.hsaco")
    for name in "cmdline.hsaco", "ccob2.hipfb":
        process.blob((FIXTURES / name).read_bytes())
    process.finish()
    run("scrub", "in", "-o", "out", cwd=here)


def arrivals(here):
    pack(small_capture(here / "made"), here / "in.7z")
    shell("mkdir tree && mv in.7z tree && tar --format=pax -I lz4 -cf tree/in.tar.lz4 made && "
          "tar cjf tree/in.tar.bz2 made && ln -s in.7z tree/link && rm -r made", here)


def annotated_archives(here):
    """Archives with text of their own: owners, attributes, comments and a gzip name."""
    small_capture(here / "made")
    shell("mkdir tree && tar cf tree/in.tar --format=pax --pax-option comment=lab,lab.key:=lab "
          "--owner=lab:7 --group=lab:7 made && gzip tree/in.tar && "
          "echo lab | zip -qrz -fz tree/in.zip made && rm -r made", here)


def cpp_names(here):
    process = Process(here / "in" / "pid-700")
    process.set_device(0)
    process.launch(process.module((FIXTURES / "debug.hsaco").read_bytes()), b"_ZN3lab4gateEPf")
    process.variable(b"_ZN3lab5stepsE")
    process.finish()


# name: (what prepares the folder, command line, stride of the sample in `make check`)
RUNS = {
    "copy": (folder, "scrub in -o out", 2),
    "in place": (folder, "scrub --in-place in", 2),
    "tarball": (packed("tar.zst"), "scrub in.tar.zst -o out.tar.gz", 2),
    "zip in place": (packed("zip"), "scrub --in-place in.zip", 11),
    "xz to a pipe": (packed("tar.xz"), "scrub in.tar.xz -o - -q", 7),
    "tar without O_TMPFILE": (packed("tar"), "scrub in.tar -o out.tar", 7),
    "tar without hard links": (packed("tgz"), "scrub in.tgz -o out.tar", 7),
    "many files": (many_files, "scrub in -o out", 9),
    "many bundles": (many_bundles, "scrub in -o out", 7),
    "kept link": (with_link, "scrub in -o out --keep foreign-file", 11),
    "signing": (signed, "scrub --in-place in --sign-key key", 11),
    "valid signature": (valid_signature, "scrub in -o out --sign-key key", 11),
    "recovery": (interrupted, "scrub --in-place in", 7),
    "copy of an interrupted run": (interrupted, "scrub in -o out", 11),
    "single file": (single_file, "scrub --in-place in.hipfb", 7),
    "every format": (every_format, "scrub in -o out --redact private-l.b", 17),
    "check as text": (every_format, "check in --buffers=scan --show-values -v", 17),
    "check as JSON": (every_format, "check in --policy policy.json --report report.json", 17),
    "check as SARIF": (folder, "check in --deny weights --show-values --format=sarif", 7),
    "list": (folder, f"list in --show-values --match {FIXTURES}/debug.hsaco", 7),
    "compare": (every_format_twice, "compare in out", 23),
    "withholding": (serving, f"scrub in -o out.tar.zst {WITHHOLD}", 5),
    "compare what was withheld": (withheld, f"compare in out {WITHHOLD}", 17),
    "choosing": (with_graph, f"scrub in -o out {CHOOSE}", 11),
    "compare what was chosen": (chosen, f"compare in out {CHOOSE}", 11),
    "translate event numbers": (chosen, "translate --map map.json --result out", 5),
    "events": (with_graph, "list in --events --show-values --format=json", 5),
    "an address": (with_graph, f"list in --address {BASE:#x}", 5),
    "compare unnamed code": (unnamed_code, "compare in out", 23),
    "full policy": (full_policy, "check in --policy policy.json --format=json", 37),
    "text everywhere": (talkative, "check in --redact private-l.b --buffers=scan --digest", 23),
    "other archives": (arrivals, "check -r tree", 23),
    "annotated archives": (annotated_archives, "check -r tree --deny lab", 23),
    "demangled names": (cpp_names, "check in --deny lab:: --remove unused", 11),
    "writing acceptances": (with_empty_policy, "check in --deny private-l.b --show-values "
                                               "--write-accept policy.json --reason public", 23),
    "a refused scrub": (talkative, "scrub in -o out --deny ccob2_kernel", 23),
    "a trusted key": (trusted, "check in --trusted-key public", 7),
    "a grown map": (grown_map, "scrub in -o out --rename . --map map.json", 37),
    "translate": (log_to_translate(outgoing=False), "translate --map map.json", 7),
    "translate outgoing": (log_to_translate(outgoing=True), "translate --map map.json --outgoing --redact lab::gate|run", 7),
    "dry run": (serving, "scrub in -n --remove buffer", 11),
    "unused in place": (serving, "scrub --in-place in --remove unused", 11),
    "trimming": (neighbours, "scrub in -o out --remove unused -v", 23),
    "compare what was trimmed": (trimmed_neighbours, "compare in out --remove unused", 23),
    "renaming": (mapped, "scrub in -o out --rename . --map map.json", 23),
    "compare with a map": (mapped, "compare in first --rename . --map map.json", 37),
    "stray names": (stray_names, f"scrub stray -o out {STRAY}", 37),
    "compare stray names": (stray_names, f"compare stray second {STRAY}", 37),
    "a map in the outbox": (outbox, "check -r send", 23),
    "extract with a map": (mapped, "extract in --kernel ccob2_kernel --target gfx942 --map map.json -o k.hsaco", 37),
    "views": (every_format, "list in --kernels --strings --buffers --processes --show-values", 23),
    "extract": (every_format, "extract in --kernel ccob2_kernel --target gfx942 -o k.hsaco", 11),
    "check as a page": (serving, "check in --show-values --report review.html", 17),
    "a page of values": (with_values, "check out --map map.json --show-values --report review.html", 17),
    "a page of a batch": (tree, "check -r tree --report review.html", 17),
    "reduce": (reducible, "reduce in -o out --test ./fault -q --write-policy policy.json", 11),
    "nested archive": (nested, "scrub artifact.zip -o out --digest", 11),
    "gate": (gate, "check -r tree -v", 17),
    "batch": (tree, "scrub -r --files-from list --output-dir out", 7),
    "resumed batch": (finished_tree, "scrub -r tree --output-dir out", 11),
}
# `make faults` gives these every fault at every call, and the others one at each distinct call.
EXHAUSTIVE = ("copy", "in place", "tarball")
LACKS = {"tar without O_TMPFILE": "tmpfile,renameat2", "tar without hard links": "hardlink"}


class Trial:
    """One command, with what it finds and what it leaves when nothing goes wrong."""

    def __init__(self, tmp_path, name, **settings):
        prepare, line, self.stride = RUNS[name]
        self.here, self.arguments = tmp_path / "here", line.split()
        self.settings = settings | {"FAULT_LACKS": LACKS.get(name, "")}
        self.here.mkdir()
        prepare(self.here)
        self.before = snapshot(self.here)
        self.good = self.run()
        self.after = self.now = snapshot(self.here)
        finds = self.arguments[0] == "check" or "--deny" in self.arguments
        assert self.good.returncode == (1 if finds else 0), self.good.stderr

    def run(self, **settings):
        return run_faulty(self.here, self.arguments, **self.settings, **settings)

    def hit(self, at, fault, **settings):
        if self.now != self.before:
            restore(self.here, self.before)
        result = self.run(FAULT_AT=at, FAULT=fault, **settings)
        self.now = snapshot(self.here)
        context = (at, result.calls, fault, result.returncode, result.stderr, result.stdout[-500:])
        if result.returncode == self.good.returncode:
            assert result.stdout == self.good.stdout, context
            assert without_work(self.now) == without_work(self.after), context
        elif result.returncode == -signal.SIGSEGV and "FAULT_LIBRARIES" in self.settings:
            # libarchive 3.6 and zstd 1.5 use a few allocations unchecked. That must act as a kill.
            self.assert_nothing_lost(context)
        else:
            assert result.returncode == 2, context
            assert re.search(r"^hrrscrub: \S", result.stderr, re.M), context
            self.assert_nothing_lost(context)
        return result

    def assert_nothing_lost(self, context):
        now = without_work(self.now)
        if "--in-place" in self.arguments:
            if now == without_work(self.before) and self.now.keys() == self.before.keys():
                return
            if (self.here / "in").is_dir():
                assert_replayable(self.here / "in")
            else:
                assert now in (self.before, self.after), context
            assert self.run(FAULT_LOG="").returncode == 0, context
            self.now = snapshot(self.here)
            assert self.now == self.after, context
        elif "--output-dir" in self.arguments:
            assert self.before.items() <= now.items() <= self.after.items(), context
        elif "cannot write the report" in context[4]:
            assert now in (without_work(self.before), without_work(self.after)) or "--report" in self.arguments, context
        else:
            for report in "report.json", "review.html":
                now.pop(report, None)
            # These may be in place, and whole, when a later step fails: the folder's sync, say.
            before = without_work(self.before)
            for name in {"k.hsaco", "map.json", "policy.json"} & now.keys():
                if now[name] == self.after[name]:
                    before[name] = now[name]
            assert now == before, context


@pytest.mark.parametrize("name", RUNS)
def test_each_call_fails_in_turn(tmp_path, name):
    trial, count = Trial(tmp_path, name), 0
    exhaustive = TALLY and name in EXHAUSTIVE
    for at in range(len(trial.good.calls)) if exhaustive else distinct(trial.good, trial.stride):
        call = trial.good.calls[at]
        faults = faults_of(call)
        for fault in faults if exhaustive else [faults[at % len(faults)]]:
            result = trial.hit(at, fault)
            count += 1
            # The work folder of `reduce` is listed in another order each time, so the fault may hit a neighbour.
            if name == "reduce" and len(result.calls) == 1 and result.calls != [call]:
                continue
            assert result.calls == [call]
            if is_harmless(call, fault):
                assert result.returncode == trial.good.returncode, (at, call, fault, result.stderr)
            elif result.returncode == 2:
                cause = "memory" if call in ALLOCATIONS else os.strerror(fault)
                assert cause in result.stderr, (at, call, fault, result.stderr)
    tally("faults", count, name)


@pytest.mark.parametrize("name", ["copy", "in place", "tarball", "recovery"])
def test_a_failure_that_stays(tmp_path, name):
    trial = Trial(tmp_path, name)
    changes = [at for at, call in enumerate(trial.good.calls) if call in CHANGES]
    codes = [trial.hit(at, errno.ENOSPC, FAULT_STAYS=1).returncode for at in sample(changes, 2)]
    assert 2 in codes
    tally("faults", len(codes), f"{name}, and the disk stays full")


# Sanitizers own the allocator, and only glibc lets the shim pass a call on to its own.
if not SANITIZED and platform.libc_ver()[0] == "glibc":
    @pytest.mark.parametrize("name", ["copy", "tarball", "zip in place", "xz to a pipe",
                                      "check as SARIF", "signing", "valid signature"])
    def test_allocations_fail_inside_libraries(tmp_path, name):
        trial = Trial(tmp_path, name, FAULT_LIBRARIES=1)
        count = len(trial.good.calls)
        chosen = range(0, count, 1 + count // (1000 if TALLY or COVERAGE else 40))
        codes = [trial.hit(at, errno.ENOMEM).returncode for at in chosen]
        crashes = codes.count(-signal.SIGSEGV)
        assert crashes < codes.count(2)
        tally("faults", len(codes), f"{name}, allocations of libraries too ({crashes} crashed)")
