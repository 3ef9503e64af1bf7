"""Threads and memory follow the limits that the process runs under."""

import random
import subprocess

import pytest
from support.capture import Process
from support.tool import BINARY, SANITIZED, run


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    process = Process(tmp_path_factory.mktemp("machine") / "cap")
    for seed in range(40):
        process.upload(random.Random(seed).randbytes(1 << 20), digest=bytes([seed + 1]) * 16)
    return process.finish()


def test_many_threads_fit_under_a_limit_on_addresses(capture, tmp_path):
    limits = "" if SANITIZED else "ulimit -v 200000 -s 100000;"  # sanitizers reserve terabytes
    subprocess.run(["bash", "-c", f'{limits} exec "$@"', "-", BINARY, "scrub", "-qj64", capture, "--deny=fal+con",
                    "--memory-limit=1G", "-o", tmp_path / "out.tar.zst"], check=True)
    run("compare", capture, tmp_path / "out.tar.zst")
