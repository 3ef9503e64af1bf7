"""Runs observer.py on a machine with one stand-in GPU.

ROCM names the prefix of AMD's runtime, and STAND_IN_DRIVER the library built from driver/."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from messages import Observation
from program import program_of
from support.replay import Run

GPU_ID = 4242  # as in driver.h
FIRST_SIMD = 0x8000_1000
WATCH_POINTS, DOORBELLS_OF_VEGA, SRAM_ECC = 0x280, 0x2000, 0x400_0000  # capabilities
PCI_EXPRESS = 2


def gpu_properties(gpu: str) -> dict[str, int]:
    digits = gpu.partition(":")[0].removeprefix("gfx")
    major, minor, stepping = int(digits[:-2]), int(digits[-2], 16), int(digits[-1], 16)
    shape = {"wave_front_size": 64, "simd_per_cu": 4, "max_waves_per_simd": 8} if major < 10 else \
            {"wave_front_size": 32, "simd_per_cu": 2, "max_waves_per_simd": 16}
    return shape | {
        "gfx_target_version": 10000 * major + 100 * minor + stepping, "vendor_id": 0x1002, "device_id": 0x7FFF,
        "capability": WATCH_POINTS | DOORBELLS_OF_VEGA | SRAM_ECC * ("sramecc+" in gpu),
        "simd_count": 4 * shape["simd_per_cu"], "cu_per_simd_array": 4, "simd_arrays_per_engine": 1, "array_count": 1,
        "num_xcc": 1, "simd_id_base": FIRST_SIMD, "lds_size_in_kb": 64, "max_slots_scratch_cu": 32,
        "num_cp_queues": 24, "fw_version": 2000, "max_engine_clk_fcompute": 1000, "drm_render_minor": 128,
        "mem_banks_count": 1, "caches_count": 1, "io_links_count": 1}


def write_topology(root: Path, gpu: str) -> None:
    """What the driver would show in sysfs. Node 0 is the CPU."""
    files: dict[str, int | dict[str, int]] = {
        "generation_id": 1,
        "system_properties": {"platform_id": 0},
        "nodes/0/gpu_id": 0,
        "nodes/0/properties": {"cpu_cores_count": os.cpu_count() or 1, "mem_banks_count": 1, "io_links_count": 1},
        "nodes/0/mem_banks/0/properties": {"heap_type": 0, "size_in_bytes": 16 << 30},
        "nodes/0/io_links/0/properties": {"type": PCI_EXPRESS, "node_from": 0, "node_to": 1, "weight": 20, "flags": 1},
        "nodes/1/gpu_id": GPU_ID,
        "nodes/1/properties": gpu_properties(gpu),
        "nodes/1/mem_banks/0/properties": {"heap_type": 1, "size_in_bytes": 8 << 30},
        "nodes/1/caches/0/properties": {"processor_id_low": FIRST_SIMD, "level": 2, "size": 4096, "cache_line_size": 128,
                                        "type": 9},
        "nodes/1/io_links/0/properties": {"type": PCI_EXPRESS, "node_from": 1, "node_to": 0, "weight": 20, "flags": 1}}
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        lines = [f"{key} {value}" for key, value in content.items()] if isinstance(content, dict) else [str(content)]
        (root / name).write_text("".join(f"{line}\n" for line in lines))


class RuntimeFails(AssertionError):
    pass


def observe(run: Run, gpu: str) -> Observation:
    """`gpu` is as in "gfx942:sramecc+:xnack-". The runtime aborts on some bad code, so it gets a
    process of its own."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_topology(scratch / "topology", gpu)
        settings = {"LD_PRELOAD": os.environ["STAND_IN_DRIVER"], "STAND_IN_TOPOLOGY": str(scratch / "topology"),
                    "HSA_ENABLE_SDMA": "0", "HSA_XNACK": str(int("xnack+" in gpu)),
                    # With this, malloc gives zeros. The gaps between a kernel's arguments come from it.
                    "GLIBC_TUNABLES": "glibc.malloc.perturb=255:glibc.malloc.tcache_count=0"}
        child = subprocess.run([sys.executable, Path(__file__).with_name("observer.py"), scratch / "seen"],
                               input=pickle.dumps(program_of(run, gpu, scratch)), env=os.environ | settings,
                               capture_output=True, timeout=1800, check=False)
        if child.returncode:
            raise RuntimeFails(f"status {child.returncode}: {child.stderr[-2000:].decode(errors='replace')}")
        return pickle.loads((scratch / "seen").read_bytes())
