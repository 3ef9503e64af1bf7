"""A report's figures about a result are those that `check` gets from its bytes, and those about the
input are of all of it."""

import json
import random
import re

import pytest
from support.capture import Process, files_of, make_capture, records_of
from support.formats import sections_of
from support.oracles import hip_code
from support.planted import plant
from support.tool import report, run

CHOICES = ["--remove=buffer", "--remove=unused", "--remove=argument", "--remove=timing", "--process=701", "--rename=.", "--remove=build-id"]


def chosen_options(noise, folder, planted):
    options = noise.sample(CHOICES, noise.randint(0, len(CHOICES)))
    if "--rename=." in options:
        options.append(f"--map={folder}/map")
    if "--process=701" in options:
        options += noise.choice([[], [f"--until={planted.needed[-1]}"], [f"--only-events={planted.needed[0]},{planted.needed[-1]}"]])
    if "--remove=buffer" in options:
        options += noise.choice([[], ["--keep-buffers-below=600"], [f"--keep-data={planted.needed[0]}:0-15"] * ("--process=701" in options)])
    return options


def what_stays(text):
    return re.search(r"still inside: (.*)", text)[1], re.search(r"^Stays, because.*?(?=^Note|^Warning|^Next|\Z)", text, re.M | re.S)[0]


@pytest.mark.parametrize("seed", range(24))
def test_check_of_a_result_agrees_with_the_report_that_made_it(tmp_path, seed):
    noise = random.Random(seed)
    options = chosen_options(noise, tmp_path, plant(tmp_path / "job", version=noise.choice([4, 5, 12])))
    output = tmp_path / noise.choice(["out", "out.tar.zst", "out.zip"])
    said = run("scrub", tmp_path / "job", "-o", output, *options, f"--report={tmp_path}/made.json").stdout
    (made,) = json.loads((tmp_path / "made.json").read_text())["captures"]
    dry, checked = report("scrub", tmp_path / "job", "-n", *options), report("check", output)
    assert made["after"] == checked["before"] and made["note"] == checked["note"] == dry["note"]
    assert what_stays(said) == what_stays(run("check", output).stdout)

    whole = report("check", tmp_path / "job", code=1)["before"]
    for key in "processes", "records", "code_files", "stored_bytes":
        assert made["before"][key] == whole[key], key
    for key in "uploads", "downloads", "arguments", "other_files", "manifests":
        assert made["before"]["bytes"][key] == whole["bytes"][key], key


def test_a_cut_names_what_is_left_of_what_there_was(tmp_path):
    capture = make_capture(tmp_path / "cap", ["debug.hsaco"], processes=2)
    said = run("scrub", capture, "-o", tmp_path / "out", "--process=701", "--until=2").stdout
    # Each log ends with a trailer, which is no record.
    before, after = (sum(len(list(records_of(path.parent))) - 1 for path in root.glob("*/events.bin")) for root in (capture, tmp_path / "out"))
    found = report("check", tmp_path / "out")["before"]
    assert f"1 of 2 processes, {after} of {before} records" in said and (found["processes"], found["records"]) == (1, after)
    assert found["stored_bytes"] == sum(map(len, files_of(tmp_path / "out").values()))


def test_zeros_that_stand_in_are_not_called_weights(tmp_path):
    run("scrub", make_capture(tmp_path / "cap", ["debug.hsaco"]), "-o", tmp_path / "out", "--remove=buffer")
    assert "weights" not in run("check", tmp_path / "out").stdout

    # Neither the note nor the file's name is believed.
    stand_in = next(path for path in (tmp_path / "out").rglob("*.blob"))
    stand_in.write_bytes(b"x" * stand_in.stat().st_size)
    assert "weights" in run("check", tmp_path / "out", code=None).stdout


def test_the_bytes_of_variables_are_the_loaded_data_less_the_descriptors(tmp_path):
    code = hip_code("__attribute__((device)) int router[4] = {3, 0, 258, 1}; __attribute__((device)) const char text[] = \"abc\";\n"
                    "KERNEL a_kernel(int *out) { *out = router[*out] + text[*out]; }")
    assert sections_of(code)[".data"].data.count(0) == 12
    process = Process(tmp_path / "cap")
    process.launch(process.module(code))
    process.finish()
    assert report("check", tmp_path / "cap", code=1)["before"]["variable_bytes"] == 4 + len("abc")
