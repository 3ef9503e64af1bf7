"""Reads a report page as its reader would."""

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support.browser import chromium
from support.tool import run

SCREEN_HEIGHT = 900


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile"), height=SCREEN_HEIGHT) as opened:
        yield opened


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


def is_on_first_screen(element):
    return element.is_displayed() and element.rect["y"] + element.rect["height"] < SCREEN_HEIGHT
