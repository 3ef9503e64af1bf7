"""Which files are code, and how names, references and counts follow a change."""

import json
import random

import pytest
from support.capture import (MARKER, Process, assert_replayable, blob_path, content_hash,
                             files_of, fixture, hash_name, object_path, records_of,
                             references_of, u64, write_index)
from support.tool import outcomes, report, run, scrub

DEBUG = fixture("debug.hsaco")
OTHER_BUILD = DEBUG.replace(MARKER, b"another-lab")  # the same once scrubbed
JUNK = random.Random(1).randbytes(500)


@pytest.fixture
def process(tmp_path):
    return Process(tmp_path / "cap" / "pid-700")


@pytest.fixture(scope="module")
def clean_debug(tmp_path_factory):
    path = tmp_path_factory.mktemp("code") / "debug.hsaco"
    path.write_bytes(DEBUG)
    return scrub(path).read_bytes()


def finished(process):
    process.finish()
    write_index(process.folder.parent, [process])
    return process.folder.parent


def counts(root):
    return (json.loads((root / "pid-700/manifest.json").read_text())["blob_count"],
            json.loads((root / "manifest.json").read_text())["processes"][0]["blob_count"])


def test_the_tests_own_hash_gives_the_known_answers():
    assert hash_name(content_hash(b"foobar")) == "85944171f73967e835d21c5005f057e8"
    assert hash_name(content_hash(bytes(range(256)))) == "4242dc5249c33625042cd2895c50ddb3"


def test_every_kind_of_reference_follows(process):
    old = [process.fat_binary(fixture("ccob2.hipfb")), process.link_data(fixture("ccob3.hipfb")),
           name := process.module(DEBUG)]
    process.record(309, 72, {52: name})
    process.record(311, 92, {72: name})
    process.record(486, 72, {52: name})
    process.record(process.fat_id, 64, {40: name})  # a size of 0 means code_objects/
    process.launch(name)
    for call in 124, 165, 147:
        process.graph_node(name, call=call)
    result = scrub(finished(process))
    assert_replayable(result)
    assert len(references_of(result / "pid-700")) == 10
    assert records_of(result / "pid-700")[6][56:] == u64(0)
    for path, data in files_of(result).items():
        assert not any(digest in data or hash_name(digest) in path for digest in old)
        assert path.endswith((".json", ".bin")) or hash_name(content_hash(data)) in path
    assert all(any(shard.iterdir()) for shard in (result / "pid-700/blobs").iterdir())


def test_a_launch_that_names_a_fat_binary_follows_it(process):
    name = process.fat_binary(fixture("plain.hipfb"))
    process.launch(name)
    registration, launch, _ = records_of(scrub(finished(process)) / "pid-700")
    assert registration[40:56] in launch and name not in launch


def test_missing_files_and_misnamed_clean_files_stay_as_they_are(process, clean_debug):
    process.record(310, 72, {52: b"\x11" * 16})
    process.record(process.fat_id, 64, {40: b"\x22" * 16, 56: u64(9)})
    process.module(clean_debug, digest=b"\x33" * 16)
    source = finished(process)
    before, after = files_of(source), files_of(scrub(source))
    assert {name for name in before if before[name] != after[name]} == {"pid-700/manifest.json"}
    assert "2 references to files that the capture lacks" in run("check", source, code=1).stdout


@pytest.mark.parametrize("stated, expected", [(6, 4), (4, 3), (9, 7), (2, 2), (5, 4)])
def test_equal_files_merge_and_the_count_keeps_its_convention(process, stated, expected):
    for data in DEBUG, OTHER_BUILD:
        process.module(data)
        process.fat_binary(data)
    process.upload(b"one")
    process.upload(b"two")
    process.stored = range(stated)
    result = scrub(finished(process))
    assert_replayable(result)
    assert len(list(result.rglob("*.hsaco"))) == 1 and len(list(result.rglob("*.blob"))) == 3
    assert counts(result) == (expected, expected)


def test_a_changed_file_merges_with_a_clean_one(process, clean_debug):
    process.module(DEBUG)
    process.module(clean_debug)
    source = finished(process)
    assert "1 file became equal" in run("scrub", source, "-o", source.with_name("out")).stdout
    assert counts(scrub(source)) == (1, 1)


@pytest.mark.parametrize("squatter", [b"the program's data", fixture("plain.hipfb")])
def test_different_bytes_never_share_a_name(process, clean_debug, squatter):
    process.fat_binary(DEBUG)
    (process.upload if len(squatter) < 100 else process.fat_binary)(squatter, content_hash(clean_debug))
    (first, _), (second, _) = references_of(scrub(finished(process)) / "pid-700")
    assert first.read_bytes() == clean_debug and len(second.read_bytes()) == len(squatter)


@pytest.mark.parametrize("data", [b"CCOB", b"CCOB" + JUNK, b"\x7fELF" + JUNK, b"BC\xc0\xde" + JUNK,
                                  b"\3\2#\7" + JUNK, b"", b"!<arch>\n", fixture("host.so")[:64]])
def test_blobs_that_only_look_like_code_are_data(process, data):
    process.upload(data + b"!")
    process.blob(data)
    source = finished(process)
    assert files_of(scrub(source) / "pid-700/blobs") == files_of(source / "pid-700/blobs")


def test_a_blob_that_is_only_used_as_data_is_copied_unread(process):
    name = process.upload(DEBUG)
    source = finished(process)
    assert (scrub(source) / "pid-700" / blob_path(name)).read_bytes() == DEBUG
    assert ("code-in-buffer", "fails") in outcomes(report("check", source, "--buffers=scan", code=1))


def test_code_that_no_record_names_is_scrubbed_and_kept(process):
    for name in "ccob2.hipfb", "plain.hipfb", "module.bc", "shader.spv", "library.a", "assert.hsaco":
        process.blob(fixture(name))
    process.code_object(DEBUG)
    result = files_of(scrub(finished(process)))
    assert len(result) == 10 and not any(MARKER in data for data in result.values())
    assert fixture("ccob2.hipfb") not in result.values()


@pytest.mark.parametrize("use", ["copy", "snapshot", "graph launch", "2d", "twin"])
def test_unclean_code_that_is_also_data(process, use):
    name = process.module(DEBUG) if use == "twin" else process.fat_binary(DEBUG)
    if use == "snapshot":
        process.launch(snapshots=[bytes(16), name])
    elif use == "graph launch":
        process.record(166, 52 + 2 + 41, {52: b"\1", 54 + 24: name})
    elif use == "2d":
        process.record(260, 120, {104: name})
    else:
        process.upload(DEBUG)
    source = finished(process)
    assert ("code-in-buffer", "fails") in outcomes(report("scrub", source, "-o", source.with_name("no"), code=1))
    result = scrub(source, "--keep=code-in-buffer")
    assert (result / "pid-700" / blob_path(name)).read_bytes() == DEBUG
    assert records_of(result / "pid-700")[1] == process.records[1]


def test_clean_code_may_be_data_too(process, clean_debug):
    process.fat_binary(clean_debug)
    process.upload(clean_debug)
    assert report("check", scrub(finished(process)))["status"] == "clean"


@pytest.mark.parametrize("junk", [JUNK, DEBUG[:3000], b""])
def test_unreadable_code_is_refused_kept_or_left_out(process, junk):
    name = process.module(junk)
    process.module(DEBUG)
    source = finished(process)
    assert "--remove unreadable" in run("scrub", source, "-o", source.with_name("no"), code=3).stdout
    assert not source.with_name("no").exists()
    assert (scrub(source, "--keep=unreadable") / "pid-700" / object_path(name)).read_bytes() == junk
    result = scrub(source, "--remove=unreadable")
    assert_replayable(result)
    assert counts(result) == (1, 1) and name not in (result / "pid-700/events.bin").read_bytes()
    assert "replay may need it" in run("scrub", source, "-n", "--remove=unreadable").stdout


def test_a_cut_bundle_that_no_record_names_is_not_taken_for_data(process):
    process.blob(fixture("plain.hipfb")[:12000])
    assert ("unreadable", "unchecked") in outcomes(report("scrub", finished(process), "-n", code=3))
