"""Holds a scrub's result against its original by the replay oracle."""

import contextlib
import os
import re
import struct
import subprocess
import tempfile
from pathlib import Path

from support import replay

CODE_MAGICS = (b"\x7fELF", b"__CLANG_", b"CCOB", b"BC\xc0\xde", b"\xde\xc0\x17\x0b", b"\3\2\x23\7", b"!<arch>",
               b"\x10\xff\x10\xad")
NOT_INPUTS = {"-o", "--output", "--output-dir", "--report", "--map", "--policy", "--signing-key", "--write-accept",
              "--files-from", "--deny", "--redact", "--rename"}


class Command:
    """The arguments of a scrub, and what they give up."""

    def __init__(self, arguments, cwd=None):
        self.cwd, self.words = Path(cwd or "."), []
        for argument in map(str, arguments):
            self.words += argument.split("=", 1) if argument.startswith("--") else [argument]
        files = [self.cwd / name for name in self.values("--policy")]
        self.policy = "".join(path.read_bytes().replace(b"\0", b"").decode("latin-1") for path in files if path.is_file())

    def values(self, *options):
        return [value for option, value in zip(self.words, self.words[1:]) if option in options]

    def has(self, option):
        return f"--{option}" in self.words or bool(re.search(f'"{option.replace("-", "[-_]")}(es)?"', self.policy))

    def removes(self, kind):
        in_policy = re.search(rf'"remove"\s*:\s*\[[^\]]*"{kind}"', self.policy)
        return kind in ",".join(self.values("--remove")).split(",") or bool(in_policy)

    @property
    def reshapes_records(self):
        """Then records cannot be paired one by one, and the tests of these options hold them against a model."""
        return self.has("only-events") or self.has("keep-data") or self.removes("argument") or self.removes("timing")

    def tolerates(self, kind):
        return kind in ",".join(self.values("--keep", "--accept")).split(",") or f'"{kind}"' in self.policy

    def inputs(self):
        lists = [self.cwd / name for name in self.values("--files-from")]
        listed = [name for path in lists if path.is_file() for name in re.split(b"[\0\r\n]", path.read_bytes())]
        given = [word for before, word in zip(["", *self.words], self.words) if before not in NOT_INPUTS]
        return [self.cwd / name for name in [*given[1:], *map(os.fsdecode, listed)] if name and name != "-"]

    def outputs(self):
        return [self.cwd / name for name in self.values("-o", "--output", "--output-dir")] or self.inputs()


def withheld(data, memory):
    """Zeros, but for the aligned words that point into `memory` and pass HRR's pointer test. If those
    hold no 32-bit word that is too large for a token id, they go too."""
    result, largest = bytearray(len(data)), 0
    uppers = {upper for area in memory if area for upper in range(area.start >> 32, (area.stop - 1 >> 32) + 1)}
    for upper in uppers:
        at = data.find(key := struct.pack("<I", upper), 4)
        while at >= 0:
            word = int.from_bytes(data[at - 4:at + 4], "little")
            if at % 8 == 4 and word % 2**32 >= 0x10000 and any(word in area for area in memory):
                result[at - 4:at + 4] = data[at - 4:at + 4]
                largest = max(largest, upper, word % 2**32)
            at = data.find(key, at + 1)
    return result if largest >= 2**20 else bytes(len(data))


def assert_same_buffers(olds, news, memory, command):
    assert len(olds) == len(news)
    for old, new in zip(olds, news):
        if old and command.removes("buffer"):
            assert new, "an input is gone"
            if not (command.has("keep-buffers-below") and old[:2] == new[:2]):
                assert new.read() == withheld(old.read(), memory), "an input is not withheld"
        else:
            assert (old and old[:2]) == (new and new[:2]), "a buffer differs"


def assert_same_lookup(old, new, command, is_kernel):
    assert bool(old) == bool(new)
    if not old:
        return
    if command.removes("unused") and not is_kernel and not new.name:
        return  # a later use of the variable would be fatal
    if command.has("rename"):
        assert len(old.name) == len(new.name)
        assert bool(re.search(b"[Ss]p3", old.name)) == bool(re.search(b"[Ss]p3", new.name))
    else:
        assert old.name == new.name
    if command.removes("unused"):  # the rest of an image may go, and so may copies
        was, now = ({found[1:] for found in lookup.definitions} for lookup in (old, new))
        assert now <= was and (now or not was or command.removes("unreadable")), f"{old.name} runs other code"
    elif command.removes("unreadable"):
        assert new.definitions <= old.definitions
    elif is_kernel:
        assert new.definitions == old.definitions, f"{old.name} runs other code"
    else:
        assert new.definitions <= old.definitions and bool(new.definitions) == bool(old.definitions), old.name


def assert_same_replay(old, new, *options, command=None):
    """`old` and `new` are from replay.walk. The result is no worse than an original that fails."""
    command = command or Command(["scrub", *options])
    assert new.header == old.header
    assert len(new.calls) == len(old.calls) or (command.has("until") and len(new.calls) < len(old.calls))
    assert new.is_complete or not old.is_complete
    assert old.has_trailer or not new.has_trailer, "a trailer was added, and its absence may have marked holes"
    assert set(new.fatal) <= set(old.fatal) or command.removes("unreadable"), "replay fails where it did not"
    # These let a scrub edit bytes of a record that may mean something.
    is_exact = not (command.removes("event-path") or command.removes("name") or command.tolerates("unknown-version"))
    seen = set()
    for was, now in zip(old.calls, new.calls):
        assert was.parameters[2:32] == now.parameters[2:32]
        assert was.waits_for == now.waits_for, f"record {was.sequence} loses its wait"
        if command.removes("buffer") and was.expected and now.kind == replay.WAIT_FOR_STREAM:
            assert was.kind in replay.COPIES and not any(now.parameters[32:36] + now.parameters[44:])
            continue
        assert was.id == now.id
        assert was.parameters == now.parameters or not (is_exact and was.is_known), f"record {was.sequence} differs"
        assert_same_lookup(was.kernel, now.kernel, command, is_kernel=True)
        assert_same_lookup(was.variable, now.variable, command, is_kernel=False)
        if (was.inputs, now.inputs) not in seen:
            assert_same_buffers(was.inputs, now.inputs, new.memory, command)
        seen.add((was.inputs, now.inputs))
        if command.removes("buffer"):
            assert not any(now.expected), "a download is still compared"
        else:
            assert_same_buffers(was.expected, now.expected, new.memory, command)


def is_archive(path):
    with contextlib.suppress(OSError), path.open("rb") as file:
        return not file.read(8).startswith(CODE_MAGICS)
    return False


def is_code(path):
    """Whether it is a file of code, or no file at all, such as the argument of an option."""
    return not os.path.lexists(path) or (os.path.isfile(path) and not is_archive(path))


def process_folders(path, scratch, depth=0):
    """Those at or below `path`. Archives are unpacked by bsdtar, below `scratch`."""
    if os.path.isfile(path) and is_archive(path) and depth < 3:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        unpack = 'bsdtar --no-same-permissions --ignore-zeros -C "$1" -xSf'
        # bsdtar reads neither a long zstd window nor its own padding behind a zstd stream.
        subprocess.run(["sh", "-c", f'{unpack} "$0" || zstd -dc --long=31 <"$0" | {unpack} -', path, folder],
                       capture_output=True, check=False)
        yield from process_folders(folder, scratch, depth + 1)
    for folder, below, files in os.walk(path):
        below[:] = sorted(name for name in below if ".hrrscrub" not in name)
        if "events.bin" in files:
            below[:] = [name for name in below if name not in ("blobs", "code_objects")]
            yield Path(folder)
        elif "manifest.json" not in files:
            for name in files:
                if re.search(r"\.(t[a-z]+|zip|7z|zst|gz|xz|bz2|lz4)$", name):
                    yield from process_folders(Path(folder, name), scratch, depth)


def runs_of(paths, scratch):
    """Those that cannot even be read, as when a test has taken their permissions, are left out."""
    runs = []
    for path in paths:
        for folder in process_folders(path, scratch):
            with contextlib.suppress(PermissionError):
                runs.append(replay.walk(folder))
    return runs


def assert_each_has_an_original(originals, results, command):
    """A process is told by its first record, since a scrub may give its folder another name."""
    if command.reshapes_records:
        causes = {cause for run in originals for _, cause in run.fatal}
        assert {cause for run in results for _, cause in run.fatal} <= causes, "replay fails where it did not"
        return
    by_start = {}
    for run in originals:
        by_start.setdefault(bytes(run.calls[0].parameters[2:32]) if run.calls else b"", []).append(run)
    for result in results:
        failures = []
        candidates = by_start.get(bytes(result.calls[0].parameters[2:32]), ()) if result.calls else originals
        for original in sorted(candidates, key=lambda run, name=result.folder.name: run.folder.name != name):
            try:
                assert_same_replay(original, result, command=command)
                break
            except AssertionError as failure:
                failures.append(failure)
        else:
            # An output folder may hold the results of other runs.
            assert not failures and command.has("output-dir"), (result.folder, failures[:1])


@contextlib.contextmanager
def replays_checked(arguments, cwd=None, stdin=None):
    """Surrounds a run of `scrub`. Call what it yields, with the run's stdout, if that succeeded."""
    command = Command(arguments, cwd)
    with tempfile.TemporaryDirectory() as scratch:
        def piped(data, name):
            Path(scratch, name).write_bytes(data if isinstance(data, bytes) else b"")
            return [Path(scratch, name)] if data else []

        in_place = command.inputs() == command.outputs()
        before = runs_of(command.inputs(), scratch) if in_place else None

        def check(stdout=None):
            originals = before if in_place else runs_of(command.inputs() + piped(stdin, "in"), scratch)
            to_pipe = "-" in command.values("-o", "--output")
            results = runs_of(piped(stdout, "out") if to_pipe else command.outputs(), scratch) if originals else []
            if len(command.values("-o", "--output")) == 1 and not command.has("process"):
                assert len(results) == len(originals), "a process is lost"
            assert results or all(map(is_code, command.inputs() + piped(stdin, "in"))), "no replay was compared"
            assert_each_has_an_original(originals, results, command)
        yield check
