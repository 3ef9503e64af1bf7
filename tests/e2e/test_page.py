"""The HTML report, as an approver sees it in Chromium."""

import hashlib
import json
import re
import struct

import pytest
from selenium.webdriver.common.by import By
from support.capture import FIXTURES, UUID, Process, fixture, make_capture
from support.oracles import hip_code, output_of
from support.page import answer_to, browser, is_on_first_screen, page_of, row, visit  # noqa: F401
from support.planted import plant
from support.reducing import reduce
from support.tool import report, run

PROMPT = b"Dear model, summarise the merger with Initech."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    process = Process(folder / "cap" / "pid-700")
    process.choose_device()
    for name in "debug.hsaco", "assert.hsaco":
        process.use(FIXTURES / name)
    process.upload(PROMPT)
    process.finish()
    run("scrub", "cap", "-o", "sent.tar.zst", "--deny=falcon", "--show-values", "--report=shown.html", cwd=folder)
    return folder


def test_the_first_screen_names_the_file_and_the_policy_and_says_what_is_inside(browser, folder):
    visit(browser, folder / "shown.html")
    sent = (folder / "sent.tar.zst").read_bytes()
    assert browser.find_element(By.TAG_NAME, "h1").text.startswith("Scrubbed and clean of")
    assert f"{len(sent):,} bytes\nSHA-256 {hashlib.sha256(sent).hexdigest()}" in row(browser, "The result").text
    assert "deny pattern 1: falcon" in row(browser, "Policy").text
    assert row(browser, "Data in buffers").text.startswith(f"Yes. {len(PROMPT)} bytes")
    assert row(browser, "The policy's patterns").text.startswith("No.")
    assert is_on_first_screen(row(browser, "Any other code name"))
    assert browser.find_element(By.TAG_NAME, "body").text.startswith("This page holds secrets")


def test_the_page_tells_its_own_file_from_another(browser, folder):
    visit(browser, folder / "shown.html")
    assert answer_to(browser, "file", folder / "sent.tar.zst").startswith("Yes")
    visit(browser, folder / "shown.html")
    assert answer_to(browser, "file", FIXTURES / "debug.hsaco").startswith("No")


def test_the_command_on_the_page_confirms_a_folder(browser, folder):
    page_of(browser, folder, "check", "cap", code=1)
    command = row(browser, "Is it this folder?").find_element(By.TAG_NAME, "code").text
    assert output_of("bash", "-c", command, cwd=folder / "cap", text=True).split()[0] in row(browser, "Inspected").text


@pytest.mark.parametrize("word, where", [("INITECH", "buffers: 1"), ("assert_kernel", "kernels: 1"),
                                         ("count / 2", "strings: 1"), ("private-lab", "Not in")])
def test_a_search_finds_what_is_in_the_result_and_not_what_was_removed(browser, folder, word, where):
    visit(browser, folder / "shown.html")
    assert where in answer_to(browser, "search", word)


def test_withheld_buffers_are_gone_from_the_answers_the_chart_and_the_lists(browser, folder):
    text = page_of(browser, folder, "scrub", "cap", "-o", "withheld", "--remove=buffer", "--show-values")
    assert row(browser, "Data in buffers").text.startswith("No.") and "Initech" not in text
    assert f"Buffers: weights, inputs, prompts {len(PROMPT)} bytes none" in text
    assert "replay the result before sending it" in text


def test_the_bars_are_to_scale(browser, folder):
    visit(browser, folder / "shown.html")
    found = report("scrub", folder / "cap", "-n")
    bars = {}
    for rect in browser.find_elements(By.CSS_SELECTOR, "[role=img] rect"):
        bars.setdefault(rect.get_attribute("y"), []).append(float(rect.get_attribute("width")))
    sizes = [[size for name, size in found[side]["bytes"].items() if size and name != "container_text"]
             for side in ("before", "after")]
    scale = sum(next(iter(bars.values()))) / sum(sizes[0])
    for widths, expected in zip(bars.values(), sizes, strict=True):
        assert widths[:len(expected)] == pytest.approx([size * scale for size in expected], abs=0.02)


def test_a_page_without_show_values_has_no_value(browser, folder):
    text = page_of(browser, folder, "check", "cap", "--deny=Initech|debug_kernel", code=1)
    assert "Do not send it" in text and "hit by pattern 1" in text
    assert row(browser, "The policy's patterns").text.startswith("Yes.")
    assert "debug-info" in row(browser, "Paths, debug info and GPU IDs").text
    source = (folder / "page.html").read_text()
    assert [word for word in ("Initech", "_kernel", "private-lab", UUID.decode()) if word in source] == []


def test_what_was_not_searched_is_not_answered_with_no(browser, folder):
    page_of(browser, folder, "check", "sent.tar.zst", "--deny=Initech", "--buffers=skip")
    assert row(browser, "The policy's patterns").text.startswith("Possibly.")
    page_of(browser, folder, "check", "sent.tar.zst", "--deny=Initech", "--remove=buffer", code=1)
    assert not row(browser, "The policy's patterns").text.startswith("No.")


def test_a_kept_foreign_file_may_hold_weights(browser, tmp_path):
    (make_capture(tmp_path / "cap", [], version=5, buffers=0) / "model.pt").write_text("weights")
    page_of(browser, tmp_path, "scrub", "cap", "-o", "out", "--keep=foreign-file")
    assert row(browser, "Data in buffers").text.startswith("Possibly.")


def test_it_reads_without_scripts(browser, folder):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        text = visit(browser, folder / "shown.html")
        assert not any(box.is_displayed() for box in browser.find_elements(By.TAG_NAME, "input"))
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert all(words in text for words in ("SHA-256", "Debug info", "assert_kernel", "cannot know", "Initech"))


def test_text_from_the_capture_stays_text_and_nothing_is_loaded(browser, tmp_path):
    markup = """</pre></script><img src=x onerror='document.title=1'>"&amp;%s%n"""
    name = markup.replace("/", "")
    process = Process(tmp_path / name / "pid-700")
    process.launch(name=markup.encode())
    process.upload(markup.encode())
    process.finish()
    (tmp_path / name / name).write_text("x")
    text = page_of(browser, tmp_path, "check", name, "--show-values", "--deny", re.escape(markup), code=1)
    assert text.count(markup) >= 3 and name in row(browser, "Inspected").text
    assert "Found in" in answer_to(browser, "search", "<img")
    assert browser.find_elements(By.CSS_SELECTOR, "[src], [href], [onerror], link, img") == []
    assert len(browser.find_elements(By.TAG_NAME, "script")) == 1

    browser.execute_script("document.body.append(Object.assign(document.createElement('script'),"
                           "{textContent: 'document.title = 1'}))")
    assert browser.title != "1" and "Content Security Policy" in browser.get_log("browser")[0]["message"]


def test_100000_kernels_are_searchable_and_make_few_elements(browser, tmp_path):
    process = Process(tmp_path / "cap")
    for number in range(100_000):
        process.launch(name=b"_ZN5model10gemm%06dEPf" % number)
    process.finish()
    assert "100,000 kernels" in page_of(browser, tmp_path, "check", "cap", "--show-values", "--keep=hardware-id")
    assert browser.execute_script("return document.querySelectorAll('*').length") < 1000
    assert "kernels: 1" in answer_to(browser, "search", "model::gemm099999")


def test_a_failure_gives_a_page_too(browser, tmp_path):
    assert "unknown option" in page_of(browser, tmp_path, "check", "--bad", code=2)


def answers(browser):
    return [row(browser, label).text.split(".")[0] for label in ("Data in buffers", "Values in arguments", "Values in variables", "GPU code", "Names")]


def test_each_place_of_data_has_its_own_answer_and_its_list(browser, tmp_path):
    process = Process(tmp_path / "cap" / "pid-700")
    code = hip_code("__attribute__((device)) int router[] = {31, 41, 59, 26}; KERNEL route(int *out) { *out = router[*out]; }")
    process.launch(process.module(code), b"route", [struct.pack("<3i", 9906, 1917, 50256), struct.pack("<f", 0.5)])
    process.upload(PROMPT)
    process.finish()
    text = page_of(browser, tmp_path, "scrub", "cap", "-o", "a", "--remove=buffer", "--show-values")
    assert answers(browser) == ["No", "Yes", "Yes", "Yes", "Yes"]
    assert all(line in text for line in ("route, argument 0: 9906 1917 50256", "(0.5)", "router (16 bytes): 31 41 59 26"))
    assert "arguments: 1" in answer_to(browser, "search", "50256")

    text = page_of(browser, tmp_path, "scrub", "cap", "-o", "b", "--remove=buffer,argument", "--show-values")
    assert answers(browser)[:3] == ["No", "No", "Yes"] and "50256" not in text

    text = page_of(browser, tmp_path, "check", "a")
    assert answers(browser) == ["No", "Yes", "Yes", "Yes", "Yes"] and "50256" not in text and "router" not in text


def test_variables_in_bitcode_are_not_answered_with_no(browser, tmp_path):
    page_of(browser, tmp_path, "check", FIXTURES / "module.bc", code=1)
    assert row(browser, "Values in variables").text.startswith("Possibly.")


def test_after_reduce_all_that_leaves_is_shown_with_the_real_names(browser, tmp_path):
    plant(tmp_path / "job.hrr")
    reduce(tmp_path / "job.hrr", "--rename=.", "--map=map", "--show-values", "--report=page.html")
    text = visit(browser, tmp_path / "page.html")
    assert not browser.find_elements(By.TAG_NAME, "details") and "not whole" not in text
    assert row(browser, "Data in buffers").text.startswith("Yes. 6 bytes") and row(browser, "Values in arguments").text.startswith("Yes. 2 bytes")
    (data,) = [data for path in (tmp_path / "fault.hrr").rglob("*.blob") if 0 < len((data := path.read_bytes()).strip(b"\0")) < 16]
    shown = re.search(r"^buffer \w+ from byte (\d+): (.*?)  ", text, re.M)
    assert [int(word.split("(")[0]) for word in shown[2].split()] == list(struct.unpack_from("<8i", data, int(shown[1])))

    for words in text, page_of(browser, tmp_path, "check", "fault.hrr", "--map=map", "--show-values"):
        assert re.search(r"1  \w+x  = in the original, stripped_kernel", words)
    assert "stripped_kernel" not in page_of(browser, tmp_path, "check", "fault.hrr", "--show-values")


def test_a_kept_foreign_file_is_named_and_searched(browser, tmp_path):
    (make_capture(tmp_path / "cap", [], version=5) / "notes.txt").write_text("x\n" * 9000 + "for Initech only", "utf-16")
    assert "notes.txt (" in page_of(browser, tmp_path, "scrub", "cap", "-o", "out", "--keep=foreign-file", "--show-values")
    assert "other files: 1" in answer_to(browser, "search", "initech")


@pytest.mark.parametrize("arguments, code", [
    ("scrub @/in/cap -o @/to/out.zip --rename=debug --map=@/maps/map --policy=@/rules/p.json", 0),
    ("scrub @/in/cap/ -o @/to/out --deny=debug_kernel --policy=@/rules/p.json", 1),
    ("scrub @/in/cap -o @/to", 2), ("scrub @/in/cap -o @/in/cap/out", 2), ("check @/in/cap --policy=@/rules/absent", 2),
    ("scrub @/in/cap -o @/to/out --rename=. --map=@/rules/p.json", 2),
    ("check -v -r @/in @/to/absent --policy=@/rules/p.json", 2), ("scrub -r @/in --output-dir=@/to/clean", 0)])
@pytest.mark.parametrize("is_relative", [False, True])
def test_without_show_values_it_names_no_folder(tmp_path, arguments, code, is_relative):
    top = tmp_path / "Initech's merger"
    make_capture(top / "in" / "cap", ["debug.hsaco"])
    (top / "in" / "k.hsaco").write_bytes(fixture("debug.hsaco"))
    for name in "to", "maps", "rules":
        (top / name).mkdir()
    (top / "rules" / "p.json").write_text(json.dumps({"accept": [{"kind": "other-path", "value": "^/x", "reason": "public"}]}))
    run(*(word.replace("@", top.name if is_relative else str(top)) for word in arguments.split()), "--report=page.html", cwd=tmp_path, code=code)
    assert re.findall(rf"Initech|merger|{tmp_path.name}|\b(?:in|to|maps|rules)/", (tmp_path / "page.html").read_text()) == []


def test_a_failing_page_starts_with_the_cause_and_the_next_step(browser, folder):
    page_of(browser, folder, "scrub", "cap", "-o", "refused", "--deny=debug_kernel", code=1)
    header = browser.find_element(By.TAG_NAME, "header")
    assert is_on_first_screen(header) and "by pattern 1: it is in the kernel names" in header.text and "Settle each obstacle" in header.text
    assert header.text.index("--rename") < header.text.index("--accept match")


def test_the_page_of_a_library_has_the_flags_that_it_refers_to(browser, tmp_path):
    page_of(browser, tmp_path, "check", FIXTURES / "host.so", code=1)
    top = browser.find_element(By.TAG_NAME, "header").text
    assert top.index("-g0") < top.index("with the flags above") and "-fno-ident" in top


def test_a_rename_is_not_a_hit_of_a_denied_word(browser, folder):
    text = page_of(browser, folder, "scrub", "cap", "-o", "renamed", "--rename=debug_kernel", "--deny=debug_kernel", "--map=map")
    assert "hit" not in text and row(browser, "The policy's patterns").text.startswith("No.")
    assert "Aliases stand for 1 of 3 kernels" in row(browser, "Names").text


def test_a_command_keeps_its_lower_case_and_plurals_are_right(browser, tmp_path):
    make_capture(tmp_path / "cap", ["debug.hsaco"], buffers=1)
    text = page_of(browser, tmp_path, "scrub", "cap", "-o", "out", "--remove=timing", "--show-values")
    assert re.findall(r"(?<![\d,.] )(?<![\d,.])1 (?:more )?(?:processes|buffers|kernels|strings|files|images|lines|values|records)\b", text) == []
    assert "\n1 process\n" in text and "\n1 buffer\n" in text
    items = browser.find_elements(By.XPATH, '//li[starts-with(normalize-space(), "hrrscrub")]')
    assert len(items) == 2
    for item in items:
        assert browser.execute_script("return getComputedStyle(arguments[0], '::first-letter').textTransform", item) == "none"
