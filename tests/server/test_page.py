"""The page in a real Chromium."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

from distress.evaluation.sheet import ID_COLUMN
from tests.server.posts import CALM, LISTED, SPANISH, TEXTS, WORRIED, as_csv
from tests.server.running import CHROMIUM, open_browser

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with open_browser() as browser:
        yield browser


@pytest.fixture
def page(browser, service):
    """Fails if a script fails, the security policy blocks anything, or another host is asked."""
    faults = []
    with browser.new_context() as context:
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        context.on("request", lambda asked: service.address in asked.url or faults.append(asked.url))
        page = context.new_page()
        page.goto(service.page_address)
        yield page
    assert faults == []


def add(page, content):
    page.locator("#file").set_input_files({"name": "posts.csv", "mimeType": "text/csv", "buffer": content})


def shows(page, text):
    expect(page.locator("#post .text")).to_have_text(text)


def test_a_pasted_post_gets_scores_and_marks(page, model):
    page.get_by_role("button", name="Check a post").click()
    page.get_by_label("Paste a post").fill(WORRIED)
    expect(page.locator("#check .score").first).to_contain_text(f"{model.score([WORRIED])['stress'][0]:.0%}")
    expect(page.locator("#check .text")).to_have_text(WORRIED)
    expect(page.locator("#check mark").first).to_be_visible()
    page.get_by_label("Paste a post").fill(SPANISH)
    expect(page.locator("#check")).to_contain_text("Not scored: Not English")


def test_a_whole_review_from_the_keyboard(page):
    add(page, as_csv([CALM, WORRIED, LISTED]))
    shows(page, LISTED)
    expect(page.locator("#post")).to_contain_text("not a risk assessment")
    page.keyboard.press("s")
    shows(page, WORRIED)
    page.keyboard.press("n")
    page.keyboard.type("asked a colleague")
    page.keyboard.press("Enter")
    expect(page.locator("#saved")).to_have_text("Saved: row 2, note.")
    page.keyboard.press("a")
    shows(page, CALM)
    page.keyboard.press("a")
    expect(page.locator("#tally")).to_have_text("3 of 3 posts reviewed")
    page.keyboard.press("u")
    expect(page.locator("#saved")).to_have_text("Undone for row 1.")
    for key in "d", "1", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#saved")).to_have_text("Saved: row 1, disagreed.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    exported = pl.read_csv(download.value.path())
    assert exported["stress_label", "decision", "note"].rows() == [
        (1, "disagree", None),
        (1, "agree", "asked a colleague"),
        (None, "skip", None),
    ]


def test_the_second_tab_is_told_and_shown_the_first_tabs_decision(page):
    add(page, as_csv([WORRIED, CALM]))
    shows(page, WORRIED)
    other = page.context.new_page()
    other.goto(page.url)
    shows(other, WORRIED)
    page.keyboard.press("a")
    expect(page.locator("#saved")).to_contain_text("Saved")
    other.keyboard.press("s")
    expect(other.get_by_role("alert").first).to_contain_text("changed in another tab")
    expect(other.locator("#standing")).to_contain_text("Agreed")


def test_markup_in_a_post_stays_text(page):
    text = "<img src=x onerror=\"document.title='run'\"> I am <b>so</b> worried about the rent </script>"
    add(page, as_csv([text]))
    shows(page, text)
    expect(page.locator("#work img, #work b")).to_have_count(0)


def test_search_filter_and_delete(page):
    add(page, as_csv())
    expect(page.locator("#posts li")).to_have_count(len(TEXTS))
    page.get_by_label("Show", exact=True).select_option("unscored")
    expect(page.locator("#posts li")).to_have_text([re.compile("Not English"), re.compile("Deleted")])
    page.get_by_role("searchbox").fill("parque")
    expect(page.locator("#posts li")).to_have_count(1)
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Drop in a file of posts")).to_be_visible()


def test_a_dropped_file_whose_column_is_unclear_asks_for_it(page):
    content = pl.DataFrame({"question": [WORRIED] * 2, "reply": [CALM] * 2}).write_csv()
    dropped = page.evaluate_handle(
        "text => { const files = new DataTransfer(); files.items.add(new File([text], 'a.csv')); return files; }",
        content,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    page.get_by_label("The posts are in").select_option("reply")
    page.get_by_role("button", name="Read the file").click()
    shows(page, CALM)


def test_a_sheet_shows_no_score(page):
    add(page, pl.DataFrame({ID_COLUMN: ["a1"], "text": [WORRIED], "stress_label": [None]}).write_csv().encode())
    shows(page, WORRIED)
    assert "%" not in page.locator("#work").inner_text()
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(page.locator("#saved")).to_have_text("Saved: row 1, labelled.")


def test_a_phone_needs_no_sideways_scrolling_and_every_control_has_a_name(page):
    page.set_viewport_size({"width": 320, "height": 640})
    add(page, as_csv([f"{WORRIED} {'a' * 300}"]))
    expect(page.locator("#post .text")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    outline = page.locator("body").aria_snapshot()
    assert 'button "Agree' in outline
    assert not re.search(r"- (button|textbox|searchbox|combobox|checkbox)(?! \")", outline)


def test_the_api_docs_load_without_another_host(page, service):
    page.goto(f"{service.address}/docs")
    expect(page.locator("#docs")).to_contain_text("/v1/score")
