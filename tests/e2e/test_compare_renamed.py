"""`compare --map`: names differ by the map's pairs, and agree with each other wherever they stand."""

import json
import shutil

import pytest
from support.capture import Process, fixture, records_of
from support.formats import patched, sections_of
from support.mutation import differences, replace_in, replace_stored
from support.tool import run, scrub

NAME = b"assert_kernel"


@pytest.fixture(scope="module")
def renamed(tmp_path_factory):
    """The original, the result, the options and the kernel's alias."""
    process = Process(tmp_path_factory.mktemp("renamed") / "cap")
    process.launch(process.module(fixture("assert.hsaco")), NAME)
    options = f"--map={process.folder.with_name('map.json')}", f"--rename={NAME.decode()}"
    result = scrub(process.finish(), *options)
    return process.folder, result, options, records_of(result)[1][42:42 + len(NAME)]


def with_section(renamed, folder, name, edit):
    copy = shutil.copytree(renamed[1], folder / "copy")
    (path,) = copy.rglob("*.hsaco")
    code = path.read_bytes()
    section = sections_of(code)[name]
    content = edit(section.data)
    assert content != section.data
    replace_stored(copy, path, patched(code, section.offset, f"{len(section.data)}s", content))
    return differences(renamed[0], copy, *renamed[2])


def test_the_map_is_needed_and_enough(renamed, tmp_path):
    original, result, (map_option, rename), _ = renamed
    run("compare", original, result, map_option)
    assert "needs --map" in differences(original, result)
    run("scrub", original, "-o", tmp_path / "other", rename, f"--map={tmp_path / 'other.json'}")
    assert "not as the map says" in differences(original, result, f"--map={tmp_path / 'other.json'}")
    run("compare", original, result, f"--map={tmp_path / 'absent.json'}", code=2)


def test_the_map_pairs_the_files(renamed, tmp_path):
    original, result, (map_option, _), _ = renamed
    (old,) = original.rglob("*.hsaco")
    text = (original.parent / "map.json").read_text()
    assert old.stem in text and json.loads(text)
    (new,) = result.rglob("*.hsaco")
    (tmp_path / "map.json").write_text(text.replace(old.stem, old.stem[::-1]).replace(new.stem, new.stem[::-1]))
    (tmp_path / "map.json").chmod(0o600)
    assert "the map does not pair" in differences(original, result, f"--map={tmp_path / 'map.json'}")


@pytest.mark.parametrize("section, cause", [(".strtab", "one name have two"), (".dynstr", "one name have two"),
                                            (".note", "metadata and its symbols")])
def test_a_table_that_keeps_the_old_name(renamed, tmp_path, section, cause):
    assert cause in with_section(renamed, tmp_path, section, lambda data: data.replace(renamed[3], NAME))


def test_metadata_whose_name_alone_is_old(renamed, tmp_path):
    assert "metadata" in with_section(renamed, tmp_path, ".note", lambda data: data.replace(renamed[3], NAME, 1))


@pytest.mark.parametrize("section", [".hash", ".gnu.hash"])
def test_a_hash_table_that_leads_nowhere(renamed, tmp_path, section):
    assert "does not lead to" in with_section(renamed, tmp_path, section, lambda data: data[:8].ljust(len(data), b"\0"))


def test_a_string_with_a_word_that_is_no_alias(renamed, tmp_path):
    assert "differs at byte" in with_section(renamed, tmp_path, ".rodata", lambda data: data.replace(b".hip", b".hiq"))


@pytest.mark.parametrize("name, cause", [(NAME, "no longer has its kernel"), (b"another_alias", "not as the map says")])
def test_a_record_with_another_name_than_its_code(renamed, tmp_path, name, cause):
    copy = shutil.copytree(renamed[1], tmp_path / "copy")
    replace_in(copy / "events.bin", renamed[3], name)
    assert cause in differences(renamed[0], copy, *renamed[2])
