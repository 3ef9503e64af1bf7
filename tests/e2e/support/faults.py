"""Runs the product with the shim of tests/faults around it."""

import errno
import os
import subprocess
from signal import SIGCONT, SIGSTOP

from .tool import BINARY, SANITIZED

FAULTY = BINARY.with_name(BINARY.name + "-faulty")
TALLY = os.environ.get("FAULT_TALLY")  # set by `make faults`, which takes no samples
COVERAGE = b".gcda" in BINARY.read_bytes()

ALLOCATIONS = {"malloc", "calloc", "realloc", "aligned_alloc", "fdopen", "fdopendir"}
TRANSFERS = {"read", "pread", "write", "pwrite", "copy_file_range"}
CHANGES = {"create", "write", "pwrite", "copy_file_range", "ioctl", "ftruncate", "fchmod", "fchown",
           "futimens", "mkdirat", "unlinkat", "symlinkat", "renameat", "renameat2", "linkat",
           "fsync", "syncfs"}
RESTARTED = TRANSFERS | {"open", "create", "ftruncate", "fsync"}


def faults_of(call):
    """What can go wrong with a call, as values for FAULT."""
    if call in ALLOCATIONS:
        return [errno.ENOMEM]
    full = [errno.ENOSPC, errno.EDQUOT] if call in CHANGES | {"close", "fclose", "open_report"} else []
    return [errno.EIO, errno.EINTR, *full, *(["short"] if call in TRANSFERS else [])]


def is_harmless(call, fault):
    """The run must get over these."""
    return fault == "short" or (fault == errno.EINTR and call in RESTARTED)


def sample(cases, stride=1):
    return cases if TALLY else cases[::stride * (3 if SANITIZED else 1)]


def distinct(result, stride):
    """The numbers of the calls to hit: one for each way of getting there."""
    last = {place: at for at, place in enumerate(zip(result.calls, result.stacks))}
    return sample(sorted(last.values()), 1 if COVERAGE else stride)


def tally(kind, count, name):
    assert count
    if TALLY:
        with open(TALLY, "a") as file:
            file.write(f"{kind}\t{count}\t{name}\n")


def start(folder, arguments, settings, **options):
    """Starts the product in `folder`, on one thread, so that its calls keep their order."""
    environment = os.environ | {"FAULT_LOG": f"{folder}.log", "TMPDIR": str(folder)}
    environment |= {name: str(value) for name, value in settings.items()}
    options.setdefault("stdin", subprocess.DEVNULL)
    threads = [] if arguments[0] == "translate" else ["-j1"]
    return subprocess.Popen([FAULTY, *map(str, arguments), *threads], cwd=folder, env=environment,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def finish(folder, process):
    """The result, with the calls that were logged as `calls`, and where from as `stacks`."""
    try:
        out, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    result = subprocess.CompletedProcess(process.args, process.returncode, out, errors.decode())
    with open(f"{folder}.log") as log:
        words = log.read().split()
    result.calls, result.stacks = words[::2], words[1::2]
    return result


def run_faulty(folder, arguments, **settings):
    """A file `stdin` in the folder is the standard input."""
    with open(folder / "stdin" if (folder / "stdin").exists() else os.devnull) as given:
        return finish(folder, start(folder, arguments, settings, stdin=given))


def run_paused(folder, arguments, at, meanwhile, **settings):
    """Stops the run before its call number `at`, for as long as `meanwhile` takes."""
    process = start(folder, arguments, settings | {"FAULT_AT": at, "FAULT": f"signal {SIGSTOP:d}"})
    try:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        meanwhile()
    finally:
        process.send_signal(SIGCONT)
    return finish(folder, process)


def failing(calls, error, *arguments, only=None, stdout=subprocess.PIPE):
    """Runs the product while these system calls fail, for all files or `only` for one. The file
    `trace` in the current folder gets all its calls."""
    return subprocess.run(["strace", "-fo", "trace", *(["-P", only] if only else []), f"-einject={calls}:error={error}",
                           BINARY, *arguments], env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}, stdout=stdout,
                          stderr=subprocess.PIPE, check=False)
