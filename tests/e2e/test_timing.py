"""--remove timing."""

import random
import struct

import pytest
from support.capture import records_of
from support.jobs import BASE, Job
from support.numbering import FORMS
from support.regions import HEADER, batch, with_regions
from support.tool import run, scrub

TIMING = "--remove=timing"


def applied(folder):
    """The entries in the order in which the replayer applies them, and how many it has at each record."""
    entries = []
    for path in sorted(folder.glob("regions/*")):
        data, at = path.read_bytes(), 8
        while at + 40 <= len(data) and 40 <= (size := struct.unpack_from("<I", data, at + 26)[0]) <= len(data) - at:
            entries += struct.iter_unpack("<24sq", data[at + 40:at + size])
            at += size
    entries.sort(key=lambda entry: entry[1])
    times = [struct.unpack_from("<q", record, 10)[0] for record in records_of(folder)[:-1]]
    return [entry for entry, _ in entries], [sum(stamp <= time for _, stamp in entries) for time in times]


@pytest.mark.parametrize("version, table", FORMS)
def test_times_and_threads_become_zeros(tmp_path, version, table):
    job = Job(tmp_path / "in", version=version, table=table)
    job.malloc(BASE), job.run()
    job.thread = 4242
    job.run()
    run("check", plain := scrub(job.finish()), TIMING, code=1)
    assert records_of(scrub(job.folder, TIMING)) == [record[:10] + bytes(16) + record[26:] for record in records_of(plain)]


@pytest.mark.parametrize("seed", range(10))
def test_regions_apply_between_the_same_records(tmp_path, seed):
    job, noise = Job(tmp_path / "in"), random.Random(seed)
    for _ in range(30):
        job.run()
    times = [0, 0, 100, 99_999, *(5000 + 35 * noise.randrange(70) for _ in range(20))]
    noise.shuffle(times)
    source = with_regions(job, torch=HEADER + batch(*times[:9]) + batch(*times[9:15]) + batch(77_777)[:noise.randrange(72)],
                          own=HEADER + batch(*times[15:]))
    out = scrub(source, TIMING)
    assert applied(out) == applied(source)
    left = b"".join(path.read_bytes() for path in [out / "events.bin", *out.glob("regions/*")])
    assert not [time for time in (987_654_321, 77_777, 99_999, 5070) if struct.pack("<q", time) in left]
    assert scrub(out, TIMING).joinpath("events.bin").read_bytes() == (out / "events.bin").read_bytes()
    assert applied(scrub(source, TIMING, "--only-events=20")) == (applied(source)[0], applied(source)[1][20:21])


def test_a_flat_log_beside_real_times_does_not_pass(tmp_path):
    job = Job(tmp_path / "in")
    job.run()
    out = scrub(with_regions(job, torch=HEADER + batch(4000)), TIMING)
    (out / "regions/torch.hrrr").write_bytes(HEADER + batch(4000))
    run("check", out, TIMING, code=1)
    assert "is not flattened" in run("compare", job.folder, out, TIMING, code=1).stdout


def test_a_region_file_that_does_not_parse_is_not_called_flat(tmp_path):
    job = Job(tmp_path / "in")
    job.run()
    source = with_regions(job, torch=HEADER + batch(4000) + b"\1\2\3\4" * 20)
    assert "not all times can be found" in run("scrub", source, "-o", tmp_path / "out", TIMING, code=3).stdout
    assert not list(scrub(source, TIMING, "--remove=unreadable").glob("regions/*"))


def test_the_records_of_an_allocator_keep_their_place_in_time(tmp_path):
    job = Job(tmp_path / "in")
    job.run(), job.call(0xFFFE, 64), job.run(), job.call(0xFFFD, 64), job.run()
    out = scrub(job.finish(), TIMING, "--accept=unknown-version")
    assert [struct.unpack_from("<q", record, 10)[0] for record in records_of(out)[:-1]] == [0, 1, 1, 2, 2]
