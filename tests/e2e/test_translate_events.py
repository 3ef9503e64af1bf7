"""The map leads from a result's event numbers back to those of its input."""

import json

import pytest
from support.jobs import Job
from support.tool import run

REPLY = ("[HRR launch] seq=1 kernel=2 name=\"buildid_kernel\"\n[HRR] Fatal: T1 Event 2 (hipMemset) returned 1\r\n"
         '"failing_call_index": 0, myseq=1 Event 1x Event 3 Event\n')


@pytest.fixture
def made(tmp_path):
    job = Job(tmp_path / "in")
    for _ in range(1200):
        job.run()
    job.finish()
    return lambda name, *options: run("scrub", job.folder, "-o", tmp_path / name, "--map", tmp_path / "map.json", *options)


def translated(tmp_path, text, *options, code=0):
    return run("translate", "--map", tmp_path / "map.json", *options, input=text.encode(), text=False, code=code)


@pytest.mark.parametrize("options", [[], ["--rename=buildid"]])
def test_the_replayers_numbers_are_turned_back(tmp_path, made, options):
    made("fault.tar.zst", "--only-events=17,1100-1101", *options)
    assert json.loads((tmp_path / "map.json").read_text())["results"] == [{"serial": 1, "name": "fault.tar.zst", "events": "17,1100-1101"}]
    result = translated(tmp_path, REPLY)
    assert result.stdout.decode() == REPLY.replace("] seq=1", "] seq=1100").replace("Event 2", "Event 1101").replace(": 0", ": 17")
    assert not result.stderr and b"seq=1 " in translated(tmp_path, REPLY, "--outgoing").stdout


def test_a_map_of_several_results_says_which_it_took(tmp_path, made):
    made("first one", "--only-events=5"), made("second", "--only-events=6")
    result = translated(tmp_path, "Event 0\n")
    assert result.stdout == b"Event 6\n" and b"the last second" in result.stderr and b"--result" in result.stderr
    assert not translated(tmp_path, "no number\n").stderr
    made("whole")
    assert translated(tmp_path, "Event 0\n").stdout == b"Event 0\n"
    result = translated(tmp_path, "Event 0\n", "--result", tmp_path / "first one/")
    assert (result.stdout, result.stderr) == (b"Event 5\n", b"")
    assert b"no event numbers for 'third'" in translated(tmp_path, "", "--result=third", code=2).stderr


def test_a_map_with_no_new_numbers_is_as_before(tmp_path, made):
    made("whole"), made("cut", "--until=5")
    assert "results" not in json.loads((tmp_path / "map.json").read_text())


@pytest.mark.parametrize("results", [7, [{"serial": 1, "name": "a", "events": "5,3"}], [{"serial": 1, "name": "a", "events": "x"}],
                                     [{"serial": 1, "name": 'a"', "events": ""}], [{"name": "a", "events": "3"}]])
def test_damaged_numbers_are_refused(tmp_path, made, results):
    made("fault", "--only-events=5")
    (tmp_path / "map.json").write_text(json.dumps(json.loads((tmp_path / "map.json").read_text()) | {"results": results}))
    assert b'"results" is' in translated(tmp_path, "Event 0\n", code=2).stderr
