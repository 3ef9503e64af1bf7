"""What the benchmark measures. Commands run in the corpus folder, with $H as the binary, and all
that they write has a name that starts with `out`."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import launching
import withheld

CORES = len(os.sched_getaffinity(0))
UNPACK = Path(__file__).resolve().with_name("unpack")
BY_HAND = Path(__file__).resolve().with_name("by-hand")
TAR_ZST = "--archive-format tar.zst"
UNUSED = "--remove unused"
WITHHOLD = "--remove buffer,unused"
RENAME = "--rename . --map out.map"


@dataclass(frozen=True)
class Row:
    name: str
    inputs: str  # the corpora that it needs
    ours: str
    baseline: str
    most_time: float | None = None  # ours over the baseline's; infinite for a row with no goal
    most_size: float | None = None  # the same, of `out`
    most_mib: int | None = None  # our peak memory
    setup: str = ""  # runs once, and may make `prepared`
    verify: str = ""  # runs once, after ours
    oracle: Callable[[], None] | None = None  # the same
    parts_setup: str = ""  # runs once, after ours
    parts: dict[str, str] = field(default_factory=dict)  # its steps, done by other tools; timed after that
    sizes: Callable[[], tuple[int, int]] | None = None  # the same; gives a size, and the most that it may be


def clean_copy(original: str, options: str = "") -> str:
    return f"$H check out {options} && $H compare {original} out {options}"


def copy(name: str) -> str:
    return f"cp -r {name} out && sync -f out"


def finding(command: str) -> str:
    """For a command that ends with status 1: `check` on unclean code, or a search with no hit."""
    return f"{command}; test $? = 1"


def scrub_row(name: str, capture: str, baseline: str, most: float, also: str = "", options: str = "") -> Row:
    return Row(name, f"{capture} {also}", f"$H scrub {capture} {options} -o out", baseline, most,
               verify=clean_copy(capture))


def check_row(library: str) -> Row:
    return Row(f"check-{library}", f"{library}-all {library}-frames", finding(f"$H check {library}-all"),
               f"ls -S {library}-frames/* | xargs -P {CORES} -n 4 zstd -q -t", 2.0)


def by_hand_row(library: str, most: float) -> Row:
    bundles = f"find {library}-all -name '*.blob' -o -name '*.hsaco' | xargs ls -S"
    return scrub_row(f"scrub-{library}", f"{library}-all", f"mkdir out && {bundles} | xargs -P {CORES} -n 1 '{BY_HAND}' out", most)


def deny_row(name: str, capture: str) -> Row:
    return Row(name, f"{capture} words", finding(f"$H check {capture} $(cat words/options)"),
               finding(f"rg -uuu -c -j{CORES} -f words/list {capture}"), 1.5)


def floor_of(library: str) -> dict[str, str]:
    """The steps of a scrub of compressed bundles, by zstd and openssl on all cores."""
    each = f"xargs -P {CORES} -n 4"
    return {"decompress": f"ls -S {library}-frames/* | {each} zstd -q -t",
            "MD5": f"ls -S prepared/*.plain | {each} openssl md5",
            "compress": f"ls -S prepared/*.plain | {each} zstd -q -c -3 --single-thread --no-check",
            "verify": f"ls -S prepared/*.zst | {each} zstd -q -t"}


def unused_row(library: str) -> Row:
    return Row(f"unused-{library}", library, f"$H scrub {library} {UNUSED} -o out", "true",
               verify=clean_copy(library, UNUSED), sizes=lambda: launching.code_sent(Path(library), Path("out")))


def growth_row(name: str, corpus: str, command: str, setup: str = "true", verify: str = "") -> Row:
    """$IN is the corpus, in one size or the other."""
    return Row(f"10x-{name}", f"{corpus}1 {corpus}10", f"IN={corpus}10; {command}", f"IN={corpus}1; {command}", 12,
               setup=f"mkdir prepared && for IN in {corpus}1 {corpus}10; do {setup} || exit; done", verify=verify)


def choosing_row(name: str, events: str) -> Row:
    return Row(name, "events10", f"$H scrub events10 --only-events {events} -o out", "$H scrub events10 -o out", 2.0,
               verify=f"$H check out && $H compare events10 out --only-events {events}")


def listing_row(name: str, options: str) -> Row:
    return Row(name, "events10", f"$H list events10 {options}", "$H scrub events10 -o out", 2.0)


PREPARED_MAP = "--map prepared/$IN.map"
PREPARE_NAMES = f"$H scrub $IN/capture -o prepared/$IN --rename . {PREPARED_MAP}"

ROWS = [
    *(check_row(library) for library in ("hipblaslt", "rocsolver")),
    by_hand_row("hipblaslt", 1 / 3),
    replace(by_hand_row("rocsolver", 1 / 8), inputs="rocsolver-all rocsolver-frames",
            parts_setup=f"'{UNPACK}' out prepared", parts=floor_of("rocsolver")),
    Row("scrub-rccl", "rccl-all", "$H scrub rccl-all -o out", "true", most_mib=768, verify=clean_copy("rccl-all")),
    Row("compare-rccl", "rccl-all", "$H compare rccl-all prepared", "true", most_mib=768, setup="$H scrub rccl-all -o prepared"),
    Row("check-ggml-host", "ggml-host", finding("$H check ggml-host/libggml-hip.so"), "true", most_mib=256),
    Row("limit-hipblaslt", "hipblaslt-all", "$H scrub hipblaslt-all -j8 --memory-limit=512M -o out", "true", most_mib=512),
    scrub_row("llama", "llama", copy("llama"), math.inf),
    Row("llama-withhold", "llama", f"$H scrub llama {WITHHOLD} {TAR_ZST} -o out", f"$H scrub llama {TAR_ZST} -o out",
        math.inf, most_size=math.inf, verify=clean_copy("llama", WITHHOLD)),
    scrub_row("plain", "plain", copy("plain"), 1.0),
    scrub_row("buffers", "buffers", copy("buffers"), 1.1),
    scrub_row("8-processes", "ccob8", "$H scrub ccob -o out", 1.5, also="ccob"),
    scrub_row("tar.zst", "plain", "tar c plain | zstd -q -3 -T0 > out", 1.0, options=TAR_ZST),
    Row("log-check", "log", finding("$H check log"), copy("log"), 1.0),
    scrub_row("log-scrub", "log", copy("log"), 2.0),
    Row("log-compare", "log", "$H compare log prepared", copy("log"), 2.0, setup="$H scrub log -o prepared"),
    deny_row("deny-buffers", "buffers"),
    deny_row("deny-log", "log"),
    Row("scan", "buffers words", finding("$H check buffers --buffers=scan"),
        finding("$H check buffers $(head -1 words/options)"), 1.5),
    Row("batch", "batch", "$H scrub -r batch --output-dir out", "$H scrub batch/night-0.hrr -o out", 2.5,
        verify="for night in $(ls batch); do $H compare batch/$night out/$night || exit; done; $H check -r out"),
    Row("8-replicas", "replica1 replica8", f"$H scrub replica8 {TAR_ZST} -o out", f"$H scrub replica1 {TAR_ZST} -o out",
        most_size=1.2, verify="zstd -q -t < out && " + clean_copy("replica8")),
    scrub_row("2-threads-all", "rocsparse", "$H scrub -j1 rocsparse -o out", 0.55, options="-j2"),
    Row("withhold", "vllm", f"$H scrub vllm {WITHHOLD} {TAR_ZST} -o out", f"$H scrub vllm {TAR_ZST} -o out",
        most_time=0.5, most_size=0.01, verify=clean_copy("vllm", WITHHOLD),
        oracle=lambda: withheld.verify(Path("vllm"), Path("out").resolve())),
    *map(unused_row, ["ggml", "rocblas", "rocsolver", "hipblaslt"]),
    Row("rename", "rocsparse", f"$H scrub rocsparse {RENAME} -o out", "$H scrub rocsparse -o out", 2.0,
        verify=clean_copy("rocsparse", RENAME) + " && { " + finding("rg -uuu -l 'rocsparse|rocprim' out") + "; }"),
    choosing_row("choose-3", "500005,5000005,9999985"),
    listing_row("list-events", "--events"),
    listing_row("list-events-json", "--events --format json"),
]

# Ten times the input may take little more than ten times as long. These run only when they are named.
GROWTH_ROWS = [
    scrub_row("10x-scrub", "busy10", "$H scrub busy1 -o out", 11, also="busy1"),
    growth_row("map", "nights", f"$H scrub -r $IN --output-dir out {RENAME}", verify=f"$H check -r out {RENAME}"),
    growth_row("translate", "names", f"$H translate {PREPARED_MAP} --outgoing < $IN/log > out", PREPARE_NAMES,
               verify=finding("grep -c 'falcon\\|stage_' out")),
    growth_row("compare", "names", f"$H compare $IN/capture prepared/$IN --rename . {PREPARED_MAP}", PREPARE_NAMES),
    growth_row("accept", "accepted", "$H check $IN/capture --policy $IN/policy.json"),
    growth_row("choose", "events", "$H scrub $IN --only-events 500005,999985 -o out"),
    growth_row("list", "events", "$H list $IN --events"),
]
