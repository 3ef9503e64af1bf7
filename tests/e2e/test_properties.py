"""Seeded random captures with a secret in every place that the docs name."""

import json
import random
import subprocess

import pytest
from support.capture import (FAT_ID, LUID, MARKER, UUID, Process, assert_replayable, files_of,
                             gpu_fixtures, hash_name, records_of, write_index)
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
