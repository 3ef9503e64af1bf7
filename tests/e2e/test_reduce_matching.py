"""How `reduce` reads the replayer's output, and tells one fault from another. The lines have the shapes that HRR's
and AMD's sources print."""

import shlex

import pytest
from support.jobs import BASE, Job, pointer, value
from support.reducing import printing, reduce, scripted


def trace(event):
    return f'[HRR launch] seq={event} kernel=1 launch=MOD grid=[8,1,1] block=[64,1,1] shared=0 args=3 snapshots=0 name="scale"\n'


def access(address="0x7e0012345000", reason="Unknown"):
    return f"Memory access fault by GPU node-2 (Agent handle: 0x55aa10) on address {address}. Reason: {reason}.\n"


def blame(kernel="scale"):
    return f":0:rocdevice.cpp:2992: Memory Fault Error [host: box, GPU index: 0, faulting addr: 0x7e0012345000, kernel: {kernel}]\n"


def queue(error="EXCEPTION"):
    return f"Callback: Queue 0x7f0010 aborting with error : HSA_STATUS_ERROR_{error}: It went wrong. code: 0x1016\n"


def after(error):
    return f"[HRR] GPU error after 'scale': {error} (text) last={error} (text)\n" + fatal(2, error)


def fatal(event=3, error=1):
    return f"[HRR] Fatal: T4100 Event {event} (hipMemset) returned {error} (invalid argument) — aborting replay\n"


def download(event=3, count=4):
    return f"[HRR] kernarg D2H FAIL seq={event} (exact): 64 bytes, {count}/64 bytes differ, first@8 (got 0x00 exp 0x3f)\n"


WATCHDOG = '\n[HRR][WATCHDOG] GPU sync did not complete within 5000 ms at: kernel #40 "scale" (seq=2, grid=[1,1,1])\n'
T = trace(1) + trace(2)
ADDRESS = "0x7e0012345000"
# Everything but the log's end is fixed, so that the lines need not follow new numbers.
KEEP_ALL = "--keep=buffer,argument,timing,unused"


@pytest.fixture
def job(tmp_path):
    job = Job(tmp_path / "job.hrr")
    job.malloc(BASE), job.run(pointer(BASE)), job.run(pointer(BASE), value(b"argument")), job.memset(BASE), job.send(BASE, b"TAILMARK")
    return job.finish()


@pytest.mark.parametrize("text, status, kind, event, address", [
    (T + access() + blame(), 134, "memory-fault", 2, ADDRESS),
    (T + blame() + access() + trace(3), 134, "memory-fault", 2, ADDRESS),
    (T + blame(), 0, "memory-fault", 2, ADDRESS),
    (T + access("(nil)") + after(700), 1, "memory-fault", 2, "0x0"),
    (T + download(1) + access("0x0"), 134, "memory-fault", 2, "0x0"),
    ("".join(f"0: {line}\r\n" for line in (T + access()).splitlines()), 134, "memory-fault", 2, ADDRESS),
    (T + after(700), 1, "memory-fault", 2, None),
    (T + queue("MEMORY_APERTURE_VIOLATION"), 134, "memory-fault", 2, None),
    (T + "[HRR] Fatal: hipDeviceSynchronize after pass failed: 700 (text)", 1, "memory-fault", 2, None),
    (T + "[HRR] Fatal: GPU error after T4100 Event 3 (hipMemset): 700 (text) — aborting", 1, "memory-fault", 2, None),
    (T + queue(), 134, "trap", 2, None),
    (T + after(719), 1, "trap", 2, None),
    (T + "[HRR] hipStreamSynchronize error 710 (text)\n[HRR] Fatal: aborting replay after error in hipStreamSynchronize", 1, "trap", 2, None),
    (T + fatal(), 1, "fatal-call", 3, None),
    (T + "[HRR] Fatal: aborting replay after error in hipStreamSynchronize", 1, "fatal-call", 2, None),
    (T + WATCHDOG, 124, "hang", 2, None),
    (T, 124, "hang", 2, None),
    (T + download() + download(4) + trace(4), 2, "wrong-download", 3, None),
    (T + "[HRR] 2D D2H FAIL seq=3: 64 bytes, 4/64 bytes differ (6.25%), first@8", 1, "wrong-download", 3, None),
    (access(), 134, "memory-fault", None, ADDRESS),
    (trace(99) + access(), 134, "memory-fault", None, ADDRESS),
    ("\033[2J" + "x" * 100_000 + "\n" + T + access(), 134, "memory-fault", 2, ADDRESS),
], ids=range(22))
def test_the_fault_is_learned_from_the_output(job, text, status, kind, event, address):
    done = reduce(job, KEEP_ALL, "--replayer", printing(text, status))
    fault = done.capture["reduction"]["fault"]
    assert (fault["kind"], fault["event"], fault["address"]) == (kind, event, address)
    assert ("named no launch" in done.stdout) == (event is None) and "\033" not in done.stdout + done.stderr


def changing(first, second, later):
    """The original's two runs print the first two, and candidates that have lost the last record the third."""
    first, second, later = (f"printf %s {shlex.quote(text)}" for text in (first, second, later))
    return scripted(f"if [ $runs = 2 ]; then {second}; elif grep -rqa TAILMARK $1; then {first}; else {later}; fi")


@pytest.mark.parametrize("first, second, later, counts", [
    (T + access(), None, T + access() + blame(), True),
    (T + access(), None, "", False),
    (T + access(), None, T + access("0x7e0012346000"), False),
    (T + access(), None, T + access(reason="Write access to a read-only page"), False),
    (T + access(), None, trace(0) + access(), False),
    (T + access(), None, T + queue(), False),
    (T + access() + blame(), None, T + access() + blame("other"), False),
    (T + access(), T + access("0x7f0000001000"), T + access("0x7f0000002000"), True),
    (T + access(), T + access("0x7f0000001000"), T + access("(nil)"), False),
    (T + access(), T + access("0x7f0000001000"), T + access("0x3000"), False),
    (T + access("0x1000"), T + access("0x2000"), T + access("(nil)"), True),
    (T + access("0x1000"), T + access("0x2000"), T + access(), False),
    (T + queue(), None, T + queue("ILLEGAL_INSTRUCTION"), False),
    (T + fatal(), None, T + fatal(error=2), False),
    (T + fatal(), None, T + fatal(event=0), False),
    (T + download(), None, T + download(count=64), False),
    (T + download(), T + download(count=5), T + download(count=6), True),
    (T + download(), None, T + download() + access(), False),
    (T + access(), None, download(1) + T + access(), False),
    *((T + access(), None, f"[HRR] it is {words}\n" + T + access(), False)
      for words in ("not mapped", "in no known allocation", "not found", "a launch refused")),
    ("[HRR] not found\n" + T + access(), None, "[HRR] not found\n" + T + access(), True),
], ids=range(24))
def test_only_the_same_fault_counts(job, first, second, later, counts):
    reduce(job, KEEP_ALL, "--replayer", changing(first, second or first, later))
    assert any(b"TAILMARK" in path.read_bytes() for path in job.with_name("fault.hrr").rglob("*.blob")) != counts


@pytest.mark.parametrize("second", [trace(1) + access(), T + queue(), ""])
def test_two_runs_of_the_original_must_agree(job, second):
    done = reduce(job, "--replayer", changing(T + access(), second, ""), code=2)
    assert "showed a memory fault at event 2, and then " in done.stderr and "--tries" in done.stderr
