"""The HTML report on small screens, in the dark, on paper and for a batch, and its check of a file."""

import base64
import datetime
import hashlib
import random
import re
import shutil

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from support.capture import make_capture
from support.oracles import output_of
from support.page import SCREEN_HEIGHT, answer_to, browser, is_on_first_screen, visit  # noqa: F401
from support.tool import run

FAILING = {17: "debug-info", 31: "debug-info", 49: "foreign-file"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layout")
    make_capture(folder / "cap", ["debug.hsaco", "assert.hsaco"])
    run("scrub", "cap", "-o", "sent.tar.zst", "--show-values", "--report=passing.html", cwd=folder)
    run("check", "cap", "--deny=kernel", "--report=failing.html", cwd=folder, code=1)
    run("scrub", "cap", "-o", "clean", cwd=folder)
    for number in range(50):
        copy = shutil.copytree(folder / ("cap" if FAILING.get(number) == "debug-info" else "clean"), folder / "all" / f"job{number:02}")
        if FAILING.get(number) == "foreign-file":
            (copy / "notes").write_text("mine")
    run("check", "-r", "all", "--report=batch.html", cwd=folder, code=1)
    return folder


def sheets_of(browser, folder):
    (folder / "page.pdf").write_bytes(base64.b64decode(browser.print_page()))
    return output_of("pdftotext", folder / "page.pdf", "-", text=True).split("\f")[:-1]


def set_width(browser, width):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {"width": width, "height": SCREEN_HEIGHT, "deviceScaleFactor": 1, "mobile": False})


@pytest.mark.parametrize("width", [390, 600, 760])
@pytest.mark.parametrize("page", ["passing", "failing", "batch"])
def test_a_narrow_screen_has_whole_words_and_no_sideways_scrolling(browser, folder, page, width):
    set_width(browser, width)
    try:
        visit(browser, folder / f"{page}.html")
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        widths = browser.execute_script("return [...document.querySelectorAll('td')]"
                                        ".filter(cell => cell.checkVisibility() && cell.textContent.length > 45).map(cell => cell.offsetWidth)")
        assert min(widths) >= 180
    finally:
        set_width(browser, 1100)


def lightness(element, name):
    channels = [int(part) / 255 for part in re.findall(r"\d+", element.value_of_css_property(name))[:3]]
    return sum(weight * ((value + 0.055) / 1.055) ** 2.4 for weight, value in zip((0.2126, 0.7152, 0.0722), channels))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_follows_dark_mode_and_stays_legible(browser, folder, scheme):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
    try:
        visit(browser, folder / "passing.html")
        paper = lightness(browser.find_element(By.TAG_NAME, "html"), "background-color")
        assert (paper < 0.1) == (scheme == "dark")
        for selector in "h1", "td", ".aside", "strong.yes", "strong.no", "summary":
            ink = lightness(browser.find_element(By.CSS_SELECTOR, selector), "color")
            # The contrast that WCAG asks of text.
            assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5, selector
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


def test_on_paper_it_can_be_signed_and_each_sheet_names_the_file(browser, folder):
    visit(browser, folder / "passing.html")
    sheets, digest = sheets_of(browser, folder), hashlib.sha256((folder / "sent.tar.zst").read_bytes()).hexdigest()
    day = datetime.datetime.fromtimestamp((folder / "passing.html").stat().st_mtime, datetime.UTC).date()
    assert 2 <= len(sheets) <= 4 and all(f"sent.tar.zst, SHA-256 {digest}" in sheet for sheet in sheets)
    assert all(words in sheets[0] for words in ("Data in buffers", "Name\n", "Decision", "signature")) and "Choose File" not in sheets[0]
    assert str(day) in sheets[0] or str(day - datetime.timedelta(1)) in sheets[0]


def test_a_batch_has_its_verdict_and_its_failures_first(browser, folder):
    visit(browser, folder / "batch.html")
    assert browser.find_element(By.TAG_NAME, "h1").text == "50 captures: 47 clean, 3 with findings"
    for line, (number, cause) in zip(browser.find_elements(By.TAG_NAME, "tr"), FAILING.items()):
        assert line.text.startswith(f"job{number}") and f"{cause} (" in line.text
    assert is_on_first_screen(line)
    assert [each.get_attribute("id") for each in browser.find_elements(By.CSS_SELECTOR, "article[id]")][:4] == [*(f"input-{number}" for number in FAILING), "input-0"]

    sheets = sheets_of(browser, folder)
    assert len(sheets) <= 12 and "job49" in sheets[0] and all(f"job{number:02}" in "".join(sheets) for number in range(50))
    browser.find_element(By.LINK_TEXT, "job05").click()
    assert browser.find_element(By.CSS_SELECTOR, "#input-5 h1").is_displayed()


def test_the_scripts_sha256_is_right_at_every_edge_of_a_block_and_of_a_piece(browser, folder):
    visit(browser, folder / "passing.html")
    for size in 0, 1, 55, 56, 63, 64, 65, 119, 120, (4 << 20) - 9, (4 << 20) - 8, 4 << 20, (8 << 20) + 1:
        data = random.Random(size).randbytes(size)
        (folder / "data").write_bytes(data)
        browser.execute_script("document.querySelector('[type=file]').dataset.sent = arguments[0]", hashlib.sha256(data).hexdigest())
        assert answer_to(browser, "file", (folder / "data").rename(folder / f"data{size}")).startswith("Yes"), size


def test_a_second_file_ends_the_hashing_of_the_first(browser, folder):
    size = 64 << 20
    with open(folder / "large", "wb") as large:
        large.truncate(size)
    visit(browser, folder / "passing.html")
    box, progress, output = (browser.find_element(By.CSS_SELECTOR, selector) for selector in ("[type=file]", "progress", "[type=file] ~ * output"))
    yes = answer_to(browser, "file", folder / "sent.tar.zst") and output.value_of_css_property("color")
    # Each read of the large file waits for the test, which so decides who finishes first.
    browser.execute_script("""arguments[0].dataset.sent = arguments[1];
        const read = Blob.prototype.arrayBuffer;
        window.waiting = [];
        Blob.prototype.arrayBuffer = function () {
            return this.size < 1 << 20 ? read.call(this) : new Promise(go => waiting.push(() => go(read.call(this))));
        };""", box, hashlib.sha256(bytes(size)).hexdigest())
    box.send_keys(str(folder / "large"))
    WebDriverWait(browser, 60).until(lambda _: browser.execute_script("return waiting.length && (waiting.pop()(), true)"))
    WebDriverWait(browser, 60).until(lambda _: browser.execute_script("return waiting.length"))
    assert progress.is_displayed() and 0 < progress.get_property("value") < 1 and output.text == ""

    assert answer_to(browser, "file", folder / "failing.html").startswith("No")
    assert browser.execute_async_script("waiting.pop()(); setTimeout(() => arguments[0](waiting.length), 1000)") == 0
    assert output.text.startswith("No") and not progress.is_displayed() and output.value_of_css_property("color") != yes
