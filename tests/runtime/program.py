"""Takes from the model of the replayer what a replay would ask of the runtime."""

import subprocess
from pathlib import Path

from messages import Launch, Program
from support import loader, replay

ONE_THREAD = (1, 1, 1, 1, 1, 1, 0)


def linked(code: Path, gpu: str, scratch: Path) -> Path:
    """LLD stands in for hipLinkComplete. It must not fold a masked string into instructions, or sort
    strings and symbols by a hash of their text."""
    source, output = scratch / code.name, scratch / f"{code.name}.linked"
    source.write_bytes(next(loader.images(code.read_bytes(), (gpu,))))
    subprocess.run(["ld.lld-19", "-m", "elf64_amdgpu", f"--plugin-opt=mcpu={gpu.partition(':')[0]}", "-shared", "-O0",
                    "--lto-O0", "--hash-style=sysv", "--whole-archive", source, "-o", output], check=True)
    return output


def program_of(run: replay.Run, gpu: str, scratch: Path) -> Program:
    """The kernel of a graph's node is launched too."""
    numbers = {path: number for number, path in enumerate(run.code_files)}
    inputs = [call.code for call in run.calls if call.kind == replay.LINK_DATA and call.code]
    launches = [Launch(call.kernel.name, numbers.get(call.code), tuple(call.geometry) or ONE_THREAD, call.arguments)
                for call in run.launches]
    return Program([*run.code_files, *(linked(code, gpu, scratch) for code in inputs)], launches,
                   [call.uses.name for call in run.calls if call.uses])
