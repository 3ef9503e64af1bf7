"""Small captures, and ways to pack them and to record what is on disk."""

import hashlib
import io
import os
import shutil
import stat
import subprocess
import tarfile
import tempfile
from pathlib import Path

from .capture import FIXTURES, Process, files_of, fixture, make_capture, write_index
from .tool import BINARY, run

# Test 1 of RFC 8032, section 7.1.
SEED = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
PUBLIC_KEY = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
NOBODY = 65534


def small_capture(root, **options):
    return make_capture(root, ["debug.hsaco", "ccob2.hipfb"], **{"buffers": 1} | options)


def merging_capture(root, processes=1):
    """Two code objects differ only in what is removed, so counts in the manifests change."""
    made = []
    for pid in range(700, 700 + processes):
        process = Process(root / f"pid-{pid}", pid)
        process.choose_device()
        for name in (b"private-lab", b"private-lob"):
            process.launch(process.module(fixture("debug.hsaco").replace(b"private-lab", name)))
        process.fat_binary(fixture("ccob2.hipfb"))
        process.upload(b"weights" * 50)
        process.finish()
        made.append(process)
    write_index(root, made)
    return root


def shell(script, folder, *arguments):
    """In the script, `hrrscrub` is the binary under test."""
    result = subprocess.run(
        ["bash", "-ec", f'set -o pipefail; hrrscrub() {{ "$0" "$@"; }}; {script}', BINARY,
         *map(str, arguments)], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL,
        timeout=300, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def pack(folder, archive):
    """Makes a tar, compressed as its name says, a zip or a 7z."""
    tool = {".zip": "zip -qr", ".7z": "7z a", ".lz4": "tar -I lz4 -cf"}.get(archive.suffix, "tar caf")
    shell(f'{tool} "$1" "$2"', folder.parent, archive, folder.name)
    return archive


def tar_of(archive, *members):
    """Each member is a folder to add, or a (name, content or TarInfo fields) pair."""
    with tarfile.open(archive, "w") as tar:
        for member in members:
            if isinstance(member, Path):
                tar.add(member, member.name)
                continue
            info, content = tarfile.TarInfo(member[0]), member[1]
            if isinstance(content, dict):
                for field, value in content.items():
                    setattr(info, field, value)
                content = b""
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return archive


def contents(path):
    """The files of a folder, or of the one top folder in a container as tar or unzip see it."""
    if path.is_dir():
        return files_of(path)
    with tempfile.TemporaryDirectory() as folder:
        shell('unzip -q "$1"' if path.suffix == ".zip" else 'tar xf "$1"', folder, path)
        (top,) = Path(folder).iterdir()
        return files_of(top)


def scrubbed(source, *options):
    """The files that a plain copy to a folder gives."""
    with tempfile.TemporaryDirectory() as folder:
        run("scrub", source, "-o", Path(folder) / "out", *options)
        return files_of(Path(folder) / "out")


def snapshot(folder, prefix=""):
    """Everything below a folder, hidden or empty too: path -> (mode, content or None)."""
    found = {}
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        mode, content = entry.stat(follow_symlinks=False).st_mode, None
        if stat.S_ISREG(mode):
            with open(entry.path, "rb") as file:
                content = file.read()
        elif stat.S_ISLNK(mode):
            content = os.readlink(entry.path)
        found[prefix + entry.name] = (mode, content)
        if stat.S_ISDIR(mode):
            found |= snapshot(entry.path, f"{prefix}{entry.name}/")
    return found


def restore(folder, state):
    """Makes the folder what snapshot() saw."""
    shutil.rmtree(folder, ignore_errors=True)
    os.mkdir(folder)
    for name, (mode, content) in state.items():
        path = f"{folder}/{name}"
        if stat.S_ISLNK(mode):
            os.symlink(content, path)
            continue
        if stat.S_ISDIR(mode):
            os.mkdir(path)
        else:
            with open(path, "wb") as file:
                file.write(content)
        os.chmod(path, stat.S_IMODE(mode))


def without_work(state):
    """Less the folders where a run keeps what is not published yet."""
    return {name: value for name, value in state.items() if ".hrrscrub-" not in name}


def reducible(here):
    """A job, and a test for `reduce` that takes no time: the fault is that one kernel is launched."""
    process = Process(here / "in" / "pid-700")
    process.upload(b"a prompt")
    for name in "stripped.hsaco", "debug.hsaco":
        process.use(FIXTURES / name)
    process.finish()
    (here / "fault").write_text('#!/bin/sh\ngrep -q debug_kernel "$1/events.bin"\n')
    (here / "fault").chmod(0o755)


def write_key(path, text=SEED + "\n", mode=0o600):
    path.write_text(text)
    path.chmod(mode)
    return path


def signed_list(folder):
    return "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n"
                   for name, data in sorted(files_of(folder).items())
                   if name not in ("hrr.manifest", "hrr.sig")).encode()


def sign(folder):
    """Signs a process folder with openssl."""
    (folder / "hrr.manifest").write_bytes(signed_list(folder))
    with tempfile.NamedTemporaryFile() as key:
        key.write(bytes.fromhex("302e020100300506032b657004220420" + SEED))
        key.flush()
        shell('openssl pkeyutl -sign -rawin -keyform DER -inkey "$1" -in hrr.manifest -out hrr.sig',
              folder, key.name)


def assert_signed(folder):
    assert (folder / "hrr.manifest").read_bytes() == signed_list(folder)
    with tempfile.NamedTemporaryFile() as key:
        key.write(bytes.fromhex("302a300506032b6570032100" + PUBLIC_KEY))
        key.flush()
        shell('openssl pkeyutl -verify -rawin -pubin -keyform DER -inkey "$1" -in hrr.manifest '
              '-sigfile hrr.sig', folder, key.name)


def run_unprivileged(*arguments, code=0, **options):
    """As a user whom file modes bind. Root gives up every capability for the run."""
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    result = subprocess.run([*drop, BINARY, *map(str, arguments)], capture_output=True, text=True,
                            stdin=subprocess.DEVNULL, timeout=300, check=False, **options)
    assert result.returncode == code, (result.stdout, result.stderr)
    return result
