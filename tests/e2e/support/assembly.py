"""Hand-written kernels, laid out as Tensile's are: no sizes, labels of their own, and a note each."""

import tempfile
from pathlib import Path

from support.oracles import llvm

KERNEL = """
.text
.globl {name}
.p2align 8
.type {name},@function
{name}:
label_start_of_{name}:
.set scratch_of_{name}, 7
{body}
.rodata
.p2align 6
.amdhsa_kernel {name}
.amdhsa_next_free_vgpr 16
.amdhsa_next_free_sgpr 32
{more}
.end_amdhsa_kernel
"""
METADATA = """
.amdgpu_metadata
---
amdhsa.version: [1, 2]
custom.config: settings_of_{name}
amdhsa.kernels:
  - {{.name: {name}, .symbol: {name}.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8, .args: [],
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: {wave}, .sgpr_count: 32,
     .vgpr_count: 16, .max_flat_workgroup_size: 64{more}}}
...
.end_amdgpu_metadata
"""


def assembled(kernels, gpu="gfx942", metadata="", strip=False, linking=()):
    """`kernels` has each one's instructions by its name. With `metadata` None, there are no notes."""
    with tempfile.TemporaryDirectory() as folder:
        for name, body in kernels.items():
            text = KERNEL.format(name=name, body=body, more=".amdhsa_accum_offset 16" * (gpu in ("gfx90a", "gfx942", "gfx950")))
            if metadata is not None:
                text += METADATA.format(name=name, wave=32 if len(gpu) > 6 else 64, more=metadata * name.startswith("other"))
            llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj", "-o", f"{name}.o",
                 input=text.encode(), version=22, cwd=folder)
        llvm("ld.lld", "-shared", *(f"{name}.o" for name in kernels), "-o", "linked", *["--strip-all"] * strip, *linking,
             version=22, cwd=folder)
        return Path(folder, "linked").read_bytes()
