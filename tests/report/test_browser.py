"""The analysis's page, as headless Chromium lays it out."""

import base64
import json
import os
import shutil

import pytest

from tests.report.conftest import MARKUP

webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")

OFFLINE = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)
A4_TEXT_WIDTH = 688


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not both on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for argument in OFFLINE.split():
        options.add_argument(argument)
    if os.name == "posix" and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses its sandbox to root
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def visit(browser, tmp_path):
    def visit(page, width=1100, media="screen"):
        path = tmp_path / "page.html"
        path.write_text(page, encoding="utf-8")
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
        browser.get(path.as_uri())
        return lambda expression: browser.execute_script(f"return {expression}")

    return visit


def opening(analysis):
    return analysis.verdict.headline.partition(":")[0]


def every(selector, expression):
    return f"[...document.querySelectorAll('{selector}')].map(e => {expression})"


@pytest.mark.parametrize(
    ("width", "media"), [(1100, "screen"), (360, "screen"), (A4_TEXT_WIDTH, "print")]
)
def test_the_verdict_comes_first_and_nothing_is_cut_off(visit, analysis, width, media):
    ask = visit(analysis.to_html(), width, media)
    assert ask("document.querySelector('h1').innerText").startswith(opening(analysis))
    ask(every("details", "e.open = true"))
    assert ask("document.querySelector('.stages, .tiles').getBoundingClientRect().bottom") < 800
    assert ask("document.documentElement.scrollWidth") <= width
    assert max(ask(every(".scroll", "e.scrollWidth - e.clientWidth"))) <= 1
    boxes = ask(every(".plot text", "e.getBoundingClientRect()"))
    assert min(max(box["height"], box["width"]) for box in boxes) >= 9  # some are turned


def test_the_page_fetches_nothing_and_logs_nothing(browser, visit, analysis):
    browser.get_log("performance"), browser.get_log("browser")
    visit(analysis.to_html())
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [e["params"]["request"]["url"] for e in events if e["method"].endswith("WillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [browser.current_url]
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("kind", ["awkward names", "numbers", "leak"])
def test_names_are_shown_as_text(visit, analysis_of, kind):
    ask = visit(analysis_of(kind).to_html())
    assert ask("document.scripts.length") == 0
    assert MARKUP in ask(every("bdi", "e.title"))
    assert "<script>" in ask("document.body.innerText")


def test_thirty_classes_print_on_a_few_pages(browser, visit, analysis_of):
    visit(analysis_of("30 classes").to_html())
    printed = base64.b64decode(browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
    assert 3 <= printed.count(b"/Type /Page\n") <= 15


def test_a_notebook_shows_the_whole_page_and_keeps_its_own_styles(visit, analysis_of):
    analysis = analysis_of("awkward names")
    style = "getComputedStyle(document.querySelector('h1')).font"
    notebook = "<!doctype html><meta charset=utf-8><h1>Notebook</h1>"
    before = visit(notebook)(style)
    ask = visit(notebook + analysis._repr_html_())
    inner = "document.querySelector('iframe').contentDocument"
    assert ask(style) == before
    assert ask(f"{inner}.querySelector('h1').innerText").startswith(opening(analysis))
    assert ask(f"{inner}.querySelector('a').href") == "about:srcdoc#trust"
    assert ask(f"{inner}.documentElement.scrollHeight - {inner}.defaultView.innerHeight") <= 1
