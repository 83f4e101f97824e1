"""The query page, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import require
from tests.web.serve.running import MARKUP

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = require(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, address):
    """The open page. It must raise no error, and ask nothing of another address."""
    errors, requested = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requested.append(request.url))
        page.goto(address)
        yield page
    assert errors == []
    assert [url for url in requested if not url.startswith(address)] == []


def ask(page, text):
    page.get_by_label("Query", exact=True).fill(text)
    page.keyboard.press("Control+Enter")


def test_a_packaged_query_runs_from_the_keyboard_and_labels_stay_text(page):
    page.keyboard.press("Tab")
    page.keyboard.type("timeline")
    page.keyboard.press("Tab")
    page.keyboard.type("c0\n")
    expect(page.get_by_role("status")).to_have_text("3 rows")
    expect(page.locator("tbody td:nth-child(3)")).to_have_text(["Open", MARKUP, "Close"])
    expect(page.get_by_role("heading")).to_have_text("<b>orders")
    assert page.locator("img, b").count() == 0


def test_a_download_is_of_the_answer_shown(page):
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("cell")).to_have_text(["5", "2", "3", "0"])
    page.get_by_label("Query", exact=True).fill("ASK {}")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.suggested_filename == "answer.csv"
    assert download.value.path().read_text() == "events,cases,activities,originators\n5,2,3,0\n"


def test_ask_construct_and_errors_are_shown(page):
    page.get_by_label("Packaged query").select_option("timeline")
    ask(page, "ASK { ?case a kg:Case }")  # so the parameter no longer applies
    expect(page.get_by_role("region", name="Result")).to_have_text("true")
    ask(page, "CONSTRUCT WHERE { ?case kg:length 2 }")
    expect(page.get_by_role("region", name="Result")).to_contain_text("kg:length 2")
    expect(page.get_by_role("button", name="Download Turtle")).to_be_visible()
    ask(page, "SELECT {")
    expect(page.get_by_role("alert")).to_contain_text("not a valid SPARQL")
    expect(page.get_by_role("region", name="Result")).to_be_hidden()


def test_a_long_answer_says_how_much_of_it_is_shown(page):
    ask(page, "SELECT ?a { ?a ?b ?c . ?d a kg:Event } LIMIT 600")
    expect(page.get_by_role("status")).to_have_text("The first 500 of 600 rows")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("tbody tr")).to_have_count(600)


def test_a_page_of_another_origin_cannot_read_the_endpoint(browser, address):
    read = "url => fetch(url).then(response => response.text(), () => 'blocked')"
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.goto(address.replace("127.0.0.1", "localhost"))
        assert "true" in page.evaluate(read, "sparql?query=ASK{}")
        assert page.evaluate(read, f"{address}sparql?query=ASK{{}}") == "blocked"
