"""Manifests, as writers, crashes and people leave them."""

import json
import random
import subprocess

import pytest
from support.capture import LUID, UUID, Process
from support.tool import outcomes, report, run, scrub

VALUES = [b"2:197:5", UUID.hex().encode(), LUID.hex().encode()]


@pytest.fixture
def manifest(tmp_path):
    return Process(tmp_path / "cap").finish() / "manifest.json"


def scrubbed(manifest, text, *options):
    manifest.write_bytes(text)
    return (scrub(manifest.parent, *options) / "manifest.json").read_bytes()


def blanked(text):
    for value in VALUES:
        text = text.replace(b'"' + value + b'"', b'""')
    return text


def jq(*options):
    return lambda text: subprocess.run(["jq", *options, "."], input=text, capture_output=True, check=True).stdout


@pytest.mark.parametrize("save", [
    bytes, jq(), jq("-c"), jq("-S", "--tab"), lambda t: t.replace(b"\n", b"\r\n"),
    lambda t: b"\xef\xbb\xbf" + t, lambda t: t.replace(b"Radeon", b"Rad\xe9on \xff"),
    lambda t: t.replace(b'": ', b'"\n:\t'), lambda t: t + bytes(300), lambda t: b"",
    lambda t: t.replace(b'"uuid"', b'"\\u0075uid"'), lambda t: t.replace(b'"pci"', b'"PCI"'),
    lambda t: t.replace(b'"luid"', b'"uuid"'), lambda t: t.replace(b": 700", b": 18446744073709551615"),
    lambda t: t.replace(b'"Radeon"', b'"\\"pci\\": \\ud83d\\ude00\\\\"')])
def test_only_the_values_change(manifest, save):
    text = save(manifest.read_bytes())
    assert scrubbed(manifest, text) == blanked(text)


def test_a_manifest_cut_anywhere(manifest):
    text = manifest.read_bytes()
    start = text.index(b'"pci"')
    for cut in [*range(0, start, 23), *range(start, len(text), 3)]:
        result = scrubbed(manifest, text[:cut])
        assert not any(value[:4] in result for value in VALUES), cut
        assert result.startswith(text[:min(cut, start)])


def test_a_missing_manifest(manifest):
    manifest.unlink()
    assert report("check", manifest.parent)["status"] == "clean"


@pytest.mark.parametrize("value", [b"12345678", b"[2, [197], 5]", b'{"bus": 197}'])
def test_an_identifier_of_another_type(manifest, value):
    assert json.loads(scrubbed(manifest, b'{"pci": %s, "uuid": null}' % value)) == {"pci": "", "uuid": None}


@pytest.mark.parametrize("damage", [
    lambda t: t.replace(b'"Radeon"', b'"Radeon'), lambda t: t.decode().encode("utf-16"),
    lambda t: t.replace(b'"name"', b"name"), lambda t: t + t, lambda t: b"[" * 100 + t,
    lambda t: t.replace(b"Radeon", b"\\q"), lambda t: t.replace(b"true", b"yes")])
def test_what_is_not_json_is_refused_with_its_position(manifest, damage):
    manifest.write_bytes(damage(manifest.read_bytes()))
    result = run("scrub", manifest.parent, "-n", code=None)
    assert result.returncode in (1, 3) and "not JSON at line" in result.stdout
    assert not (scrub(manifest.parent, "--remove=unreadable") / "manifest.json").exists()


@pytest.mark.parametrize("spelling", [
    "GPU-" + UUID.decode(), UUID.hex().upper(), "37643431-6339-6530-6233-356638613236",
    LUID.hex(), "0002:c5:05.0", "at c5:05.0", "2:197:5"])
def test_other_spellings_of_an_identifier_are_masked(manifest, spelling):
    text = manifest.read_bytes().replace(b"Radeon", b"lost %s twice" % spelling.encode())
    name = json.loads(scrubbed(manifest, text))["metadata"]["devices"][0]["properties"]["name"]
    assert name.startswith("lost ") and name.endswith(" twice") and "xxxxxxx" in name


def test_a_longer_number_is_not_the_pci_address(manifest):
    text = manifest.read_bytes().replace(b"Radeon", b"12:197:5 2:197:55")
    assert scrubbed(manifest, text) == blanked(text)


@pytest.mark.parametrize("path", ["/srv/private-lab/lib/k.so", "C:\\private-lab\\src\\k.hip"])
def test_paths_are_masked_and_the_json_stays_valid(manifest, path):
    text = json.dumps({"unreplayable_apis": {"hipLinkAddFile": [f'cannot open "{path}"\n\1']}})
    result = json.loads(scrubbed(manifest, text.replace("/", "\\/").encode()))
    (reason,) = result["unreplayable_apis"]["hipLinkAddFile"]
    assert "private-lab" not in reason and reason.startswith('cannot open "') and reason.endswith('"\n\1')


def test_what_replay_reads_is_never_redacted(manifest):
    assert b'"xxxxxx"' in scrubbed(manifest, manifest.read_bytes(), "--redact=Radeon", "--deny=x{6}")
    for pattern in "gfx942", "ordinal", '"pid": 700':
        assert ("match", "fails") in outcomes(report("scrub", manifest.parent, "-n", "--redact", pattern, code=1))


def test_an_unknown_key_is_pointed_out_and_is_not_called_clean(manifest):
    manifest.write_text('{"pid": 700, "hostname": "node17"}')
    output = run("check", manifest.parent).stdout
    assert "1 key that HRR is not known to write" in output and "clean" not in output.replace(str(manifest.parent), "")
    assert "hostname" not in output and "hostname" in run("check", manifest.parent, "--show-values").stdout


def test_the_size_limit(manifest):
    assert "--max-manifest-size" in run("check", manifest.parent, "--max-manifest-size=100", code=2).stderr


def test_every_gpu_of_a_flood_is_searched_for(manifest):
    serials = [random.Random(number).randbytes(16).hex() for number in range(5000)]
    text = json.dumps([{"uuid": serial} for serial in serials] + [{"name": f"GPU-{serials[-1]}"}])
    assert json.loads(scrubbed(manifest, text.encode())) == [{"uuid": ""}] * 5000 + [{"name": "GPU-" + "x" * 32}]
