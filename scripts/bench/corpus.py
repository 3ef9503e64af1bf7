"""The benchmark's inputs, each a folder that is made once and then kept.

usage: corpus.py FOLDER
"""

import random
import shutil
import string
import sys
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "e2e"))
import current  # noqa: E402
import decoding  # noqa: E402
import growing  # noqa: E402
import launching  # noqa: E402
import libraries  # noqa: E402
import serving  # noqa: E402
from serving import quick_name  # noqa: E402
from support.capture import Process, fixture, make_capture  # noqa: E402


def code(root: Path, form: str) -> Path:
    return prepare(root.parent, "code") / form


def of_code(root: Path, form: str, pattern: str = "*", processes: int = 1) -> None:
    make_capture(root, sorted(code(root, form).glob(pattern)), processes=processes, hasher=quick_name)


def make_busy(root: Path, launches: int, files: int) -> None:
    """Many launches, and many small files of which every fourth is code."""
    process, noise = Process(root / "pid-700", hasher=quick_name), random.Random(files)
    kernel = process.module(fixture("debug.hsaco"))
    for number in range(files):
        if number % 4:
            process.upload(noise.randbytes(2048))
        else:
            process.fat_binary(fixture("plain.hipfb").replace(b"plain_kernel", b"kernel%06d" % number))
    for _ in range(launches):
        process.launch(kernel, arguments=(noise.randbytes(8), noise.randbytes(24)))
    process.finish()


def make_batch(root: Path) -> None:
    bundles = sorted(code(root, "ccob").iterdir())
    for night in range(6):
        make_capture(root / f"night-{night}.hrr", bundles, first_pid=700 + night, hasher=quick_name)


def compressed_bundles(root: Path, package: str) -> list[Path]:
    paths = sorted((prepare(root.parent, "current") / package).iterdir())
    return [path for path in paths if path.open("rb").read(4) == b"CCOB"]


def of_bundles(package: str) -> Callable[[Path], object]:
    """A capture that stores each of a library's compressed bundles."""
    return lambda root: make_capture(root, compressed_bundles(root, package), buffers=0, hasher=quick_name)


def frames_of(package: str) -> Callable[[Path], None]:
    """The same bundles without their headers, for zstd."""
    def make(root: Path) -> None:
        for path in compressed_bundles(root, package):
            data = path.read_bytes()
            (root / f"{path.stem}.zst").write_bytes(data[{2: 24, 3: 32}[data[4]]:])
    return make


def make_words(root: Path) -> None:
    """500 code names, none of which is in any capture."""
    noise = random.Random(500)
    words = ["".join(noise.choices(string.ascii_lowercase, k=noise.randint(7, 14))) for _ in range(500)]
    (root / "list").write_text("".join(f"{word}\n" for word in words))
    (root / "options").write_text("".join(f"--deny={word}\n" for word in words))


def of_library(package: str) -> Callable[[Path], None]:
    return lambda root: launching.make_capture(root, prepare(root.parent, "current") / package)


MAKERS: dict[str, Callable[[Path], object]] = {
    "code": libraries.fetch,
    "current": current.fetch,
    "ggml-host": current.fetch_host_library,
    "ggml": of_library("libggml0-backend-hip"),
    "rocblas": of_library("librocblas5"),
    "rocsolver": of_library("librocsolver0"),
    "hipblaslt": of_library("libhipblaslt1"),
    "llama": lambda root: launching.make_capture(root, prepare(root.parent, "current") / "libggml0-backend-hip", version=5, tensors=256),
    "hipblaslt-all": of_bundles("libhipblaslt1"),
    "rocsolver-all": of_bundles("librocsolver0"),
    "rccl-all": of_bundles("librccl1"),
    "hipblaslt-frames": frames_of("libhipblaslt1"),
    "rocsolver-frames": frames_of("librocsolver0"),
    "plain": lambda root: of_code(root, "plain"),
    "ccob": lambda root: of_code(root, "ccob"),
    "ccob8": lambda root: of_code(root, "ccob", processes=8),
    "rocsparse": lambda root: of_code(root, "all", "rocsparse-*"),
    "words": make_words,
    "batch": make_batch,
    "buffers": lambda root: make_capture(root, ["debug.hsaco"], buffers=4000, buffer_size=(2 << 30) // 4000,
                                         hasher=quick_name),
    "log": lambda root: serving.make_long_log(root, code(root, "all")),
    "vllm": lambda root: serving.make_vllm(root, code(root, "all")),
    "replica1": lambda root: serving.make_replicas(root, code(root, "ccob"), 1),
    "replica8": lambda root: serving.make_replicas(root, code(root, "ccob"), 8),
    "busy1": lambda root: make_busy(root, 160_000, 4000),
    "busy10": lambda root: make_busy(root, 1_600_000, 40_000),
    "events1": lambda root: decoding.make_log(root, 1_000_000),
    "events10": lambda root: decoding.make_log(root, 10_000_000),
    "nights1": lambda root: growing.make_nights(root, 40),
    "nights10": lambda root: growing.make_nights(root, 400),
    "names1": lambda root: growing.make_names(root, 20_000),
    "names10": lambda root: growing.make_names(root, 200_000),
    "accepted1": lambda root: growing.make_accepted(root, 2000),
    "accepted10": lambda root: growing.make_accepted(root, 20_000),
}


def prepare(folder: Path, name: str) -> Path:
    """It gets its name only once it is whole."""
    if not (folder / name).exists():
        print(f"making {folder / name}", file=sys.stderr, flush=True)
        partial = folder / f"{name}.partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        MAKERS[name](partial)
        partial.rename(folder / name)
    return folder / name


if __name__ == "__main__":
    for each in MAKERS:
        prepare(Path(sys.argv[1]), each)
