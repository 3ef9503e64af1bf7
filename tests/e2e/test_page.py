"""The HTML report, as an approver sees it in Chromium."""

import base64
import hashlib
import re

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from support.browser import chromium
from support.capture import FIXTURES, UUID, Process, fixture, make_capture
from support.oracles import output_of
from support.tool import report, run

PROMPT = b"Dear model, summarise the merger with Initech."
SCREEN_HEIGHT = 900


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile"), height=SCREEN_HEIGHT) as opened:
        yield opened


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


def visit(browser, page):
    """The text that it shows. The browser must have nothing to complain of."""
    browser.get(page.as_uri())
    assert browser.get_log("browser") == []
    return browser.find_element(By.TAG_NAME, "body").text


def page_of(browser, folder, *arguments, code=0):
    run(*arguments, "--report=page.html", cwd=folder, code=code)
    return visit(browser, folder / "page.html")


def row(browser, label):
    return browser.find_element(By.XPATH, f'//tr[th="{label}"]/td')


def answer_to(browser, field, keys):
    box = browser.find_element(By.CSS_SELECTOR, f"[type={field}]")
    box.clear()
    box.send_keys(str(keys))
    output = box.find_element(By.XPATH, "..//output")
    return WebDriverWait(browser, 60).until(lambda _: output.text)


def test_the_first_screen_names_the_file_and_the_policy_and_says_what_is_inside(browser, folder):
    visit(browser, folder / "shown.html")
    sent = (folder / "sent.tar.zst").read_bytes()
    assert browser.find_element(By.TAG_NAME, "h1").text.startswith("Scrubbed and clean of")
    assert f"{len(sent):,} bytes\nSHA-256 {hashlib.sha256(sent).hexdigest()}" in row(browser, "The result").text
    assert "deny pattern 1: falcon" in row(browser, "Policy").text
    assert row(browser, "Weights and prompts").text.startswith(f"Yes. {len(PROMPT)} bytes")
    assert row(browser, "The policy's patterns").text.startswith("No.")
    last = row(browser, "Any other code name").rect
    assert last["y"] + last["height"] < SCREEN_HEIGHT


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
    assert row(browser, "Weights and prompts").text.startswith("No.") and "Initech" not in text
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
    assert row(browser, "Weights and prompts").text.startswith("Possibly.")


def test_it_reads_without_scripts(browser, folder):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        text = visit(browser, folder / "shown.html")
        assert not any(box.is_displayed() for box in browser.find_elements(By.TAG_NAME, "input"))
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert all(words in text for words in ("SHA-256", "Debug info", "assert_kernel", "cannot know", "Initech"))


def test_it_prints(browser, folder):
    visit(browser, folder / "shown.html")
    (folder / "page.pdf").write_bytes(base64.b64decode(browser.print_page()))
    pages = output_of("pdftotext", folder / "page.pdf", "-", text=True).split("\f")[:-1]
    assert hashlib.sha256((folder / "sent.tar.zst").read_bytes()).hexdigest() in pages[0]
    assert "Weights and prompts" in pages[0] and "Choose File" not in pages[0] and len(pages) <= 4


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


def test_a_batch_starts_with_its_table_and_a_failure_gives_a_page_too(browser, tmp_path):
    make_capture(tmp_path / "cap", ["debug.hsaco"])
    (tmp_path / "k.hsaco").write_bytes(fixture("debug.hsaco"))
    page_of(browser, tmp_path, "check", "cap", "k.hsaco", "absent", code=2)
    top = min(browser.find_elements(By.TAG_NAME, "h1"), key=lambda heading: heading.rect["y"])
    assert top.text == "3 inputs: 2 findings, 1 error"
    assert "unknown option" in page_of(browser, tmp_path, "check", "--bad", code=2)
