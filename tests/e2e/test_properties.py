"""Seeded random captures with a secret in every place that the docs name."""

import json
import random
import subprocess

import pytest
from support.capture import (FAT_ID, FIXTURES, LUID, MARKER, UUID, Process, assert_replayable,
                             content_hash, files_of, fixture, gpu_fixtures, hash_name, records_of,
                             u64, write_index)
from support.tool import run, scrub

HANDLE = b"ipc-handle-of-the-exporter"


def plant(process, chance):
    """Returns the hashes of the code."""
    names = [process.use(path) for path in chance.sample(gpu_fixtures(), 5)]
    orphan = chance.choice(gpu_fixtures()).read_bytes()
    names.append(chance.choice([process.blob, process.code_object])(orphan))
    for _ in range(chance.randrange(20)):
        data = process.upload(chance.randbytes(chance.randrange(1, 300)))
        process.launch(arguments=[chance.randbytes(chance.randrange(1, 64)) for _ in range(3)],
                       snapshots=[data] * (process.version >= 10))
    if process.version >= 6:
        process.choose_device()
        process.record(207, 112, {44: HANDLE})
    chance.shuffle(process.records)
    process.finish(chance.choice([None, b"", process.records[0][:40]]))

    manifest = json.loads((process.folder / "manifest.json").read_text())
    manifest["unreplayable_apis"] = {"hipModuleLoad": [f"/srv/private-lab/a.co on GPU-{UUID.decode()}"]}
    (process.folder / "manifest.json").write_text(json.dumps(manifest, indent=chance.choice([None, 2])))
    for name in chance.sample(["active", "events.bin.repair.tmp", "hrr.manifest", "run.log", ".DS_Store"], 2):
        (process.folder / name).write_bytes(MARKER)
    return names


def decoded(data):
    """As other tools see it."""
    if data.startswith(b"CCOB"):
        return subprocess.check_output(["zstd", "-dc"], input=data[{2: 24, 3: 32}[data[4]]:])
    if data.startswith(b"BC\xc0\xde"):
        return data + subprocess.check_output(["llvm-dis-19", "-o", "-"], input=data)
    return data


@pytest.mark.parametrize("folders", [["."], ["pid-1", "pid-2"], [".", "pid-1", "pid-1.prev-1"]], ids=" ".join)
@pytest.mark.parametrize("version", FAT_ID)
def test_no_secret_survives_and_every_reference_resolves(tmp_path, version, folders):
    chance, root = random.Random(f"{version}{folders}"), tmp_path / "cap"
    processes = [Process(root / folder, number + 1, version) for number, folder in enumerate(folders)]
    names = [name for process in processes for name in plant(process, chance)]
    if "." not in folders:
        write_index(root, processes)
    run("check", root, code=1)
    result = scrub(root)

    assert_replayable(result)
    secrets = [MARKER, b"clang version", UUID, UUID.hex().encode(), LUID, LUID.hex().encode(), HANDLE, *names]
    for path, data in files_of(result).items():
        text = decoded(data)
        assert not any(secret in text for secret in secrets), path
        assert not any(hash_name(name) in path for name in names)
    for folder in folders:
        assert [r[:32] for r in records_of(result / folder)] == [r[:32] for r in records_of(root / folder)]
    assert files_of(scrub(result)) == files_of(result)


def serve(process, chance):
    """Random calls that replay, as a job makes them. Returns the contents of its buffers."""
    heap, buffers, stream = 0x7F00_4000_0000 + (process.pid << 32), [], None
    process.allocate(heap, 1 << 20)
    for name in "plain", "ccob2", "ccob3":
        process.fat_binary(fixture(f"{name}.hipfb"))
    for _ in range(40):
        data = chance.randbytes(8 * chance.randrange(4, 40)) + u64(heap + chance.randrange(1 << 20))
        step = chance.choice(["upload", "download", "snapshot", "by name", "module", "stream"])
        if step in ("upload", "download"):
            buffers.append(data)
            getattr(process, step)(data)
        elif step == "snapshot":
            buffers.append(data)
            process.launch(process.code_object(fixture("debug.hsaco")), b"debug_kernel", snapshots=[process.blob(data)])
        elif step == "by name":
            process.launch(name=chance.choice([b"plain_kernel", b"ccob3_kernel"]))
        elif step == "module":
            process.use(FIXTURES / chance.choice(["assert.hsaco", "zdebug.hsaco"]))
        else:
            (process.end_capture if stream else process.begin_capture)(0xA0)
            stream = not stream
    if stream:
        process.end_capture(0xA0)
    process.finish(chance.choice([None, b""]))
    return buffers


@pytest.mark.parametrize("seed", range(16))
def test_any_combination_of_what_can_be_given_up(tmp_path, seed):
    """`scrub` has the replay oracle, `check` and `compare` judge each result."""
    chance, root = random.Random(seed), tmp_path / "cap"
    processes = [Process(root / f"pid-{pid}", pid) for pid in (1, 2, 3)]
    buffers = [data for process in processes for data in serve(process, chance)]
    write_index(root, processes)
    choices = ["--remove=buffer", "--remove=unused", "--process=2", f"--until={chance.randrange(50)}"]
    options = [option for bit, option in enumerate(choices) if seed >> bit & 1]
    if chance.random() < 0.5:
        options += ["--rename=.", "--map", tmp_path / "map.json"]
    result = scrub(root, *options)
    if "--remove=buffer" in options:
        everything = b"".join(files_of(result).values())
        assert not any(data[:8] in everything or content_hash(data) in everything for data in buffers)
    assert files_of(scrub(result, *options)) == files_of(result)
