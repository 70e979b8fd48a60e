import re
import shutil
from html.parser import HTMLParser

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from distress.cli import app
from distress.posts import InputError
from distress.reports import explanation as pages

HOSTILE = [
    *("<script>document.title='hit'</script>", "<img src=x onerror=\"document.title='hit'\">", "</p></article>"),
    *("{{ 7 * 7 }}", "[bold red]", "&lt;b&gt;", "<!--", "\x1b]0;hit\x07", "\x1b[2J", "\x9b2J", "\u202e", "anxious"),
]
hostile_posts = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=4), max_size=6).map(
    lambda parts: "I am not the " * 4 + " ".join(parts)
)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def explain(*arguments, **options):
    result = CliRunner().invoke(app, ["explain", *map(str, arguments)], catch_exceptions=False, **options)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page_of(browser, summing, tmp_path, monkeypatch):
    """Run the command with the model whose weights are known, and open its page."""
    monkeypatch.setattr("distress.load", lambda folder, threads: summing(window=256), raising=False)

    def open_page(texts, **options):
        pl.DataFrame({"text": texts}).write_parquet(tmp_path / "posts.parquet")
        explain(tmp_path / "posts.parquet", "-o", tmp_path / "page.html")
        page = browser.new_page(**options)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return open_page


def numbers(page):
    return page.locator("article:visible").evaluate_all("all => all.map(each => Number(each.dataset.number))")


@given(hostile_posts)
def test_markup_stays_text_in_a_notebook(model, text):
    parsed = Parsed(model.explain(text)._repr_html_())
    assert parsed.tags <= {"style", "div", "p", "span", "mark"}
    assert text in parsed.text


@given(st.lists(hostile_posts, min_size=1, max_size=2))
def test_escape_sequences_stay_text_on_a_terminal(model, texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("distress.load", lambda folder, threads: model, raising=False)
        terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": None}
        printed = explain(*(f"--text={text}" for text in texts), env=terminal).stdout
    plain = re.sub(r"\x1b\[[\d;]*m", "", printed)
    assert plain != printed
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", plain)
    assert plain.count("[bold red]") == "".join(texts).count("[bold red]")


def test_markup_stays_text_on_the_page(page_of):
    text = "I am terrified that the " + " ".join(HOSTILE)
    page = page_of([text, "[removed]"])
    assert page.title() == "Explanations"
    assert page.locator("img, article script, [src], [href]").count() == 0
    assert page.locator(".text:visible").first.text_content() == text
    assert "Not scored (deleted)" in page.locator("article").last.inner_text()


def test_sign_and_strength_show_without_colour(page_of):
    page = page_of(["I am terrified and anxious but happy"])
    lines = page.locator("article mark:visible").evaluate_all(
        "all => all.map(getComputedStyle).map(it => `${it.borderBottomStyle} ${it.borderBottomWidth}`)"
    )
    assert lines == ["solid 4px", "solid 2px", "dotted 2px"]


def test_the_page_orders_filters_and_switches_outputs(page_of):
    page = page_of(["I am happy", "I am anxious", None, "I am empty", "I am terrified"])
    assert numbers(page) == [5, 4, 2, 1, 3]
    page.select_option("#order", "file")
    assert numbers(page) == [1, 2, 3, 4, 5]
    page.check("#flagged")
    assert numbers(page) == [2, 4, 5]
    page.select_option("#output", label="depression")
    assert numbers(page) == [4]
    page.click(".drivers button[value=anxious]")
    assert numbers(page) == [2]
    assert "anxious +2.00" in page.inner_text("article")
    page.click("article button:has-text('depression')")
    assert "anxious +0.50" in page.inner_text("article")


def test_thousands_of_posts_show_a_few_at_a_time(page_of):
    page = page_of([f"I am anxious about the day {day}" for day in range(3_000)])
    assert page.inner_text("#count") == "Showing 100 of 3,000"
    page.click("#more")
    assert numbers(page) == list(range(1, 201))
    page.fill("#search", "Day 2999")
    assert numbers(page) == [3_000]
    page.fill("#search", '"day 29"')
    assert numbers(page) == [30]
    page.fill("#search", ":(")
    assert numbers(page) == []


def test_a_full_page_keeps_the_highest_and_counts_all(page_of, monkeypatch):
    monkeypatch.setattr(pages, "MOST_POSTS", 2)
    page = page_of(["I am anxious", None, "I am terrified", "I am happy", "I am empty"], java_script_enabled=False)
    assert [each.get_attribute("data-number") for each in page.locator("article:visible").all()] == ["3", "5"]
    assert "leaves out 3 more" in page.inner_text(".note")
    assert "stress: 2 flagged" in page.inner_text("main")


def test_a_file_is_printed_in_order_with_its_ids_and_reasons(tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_text('{"id": "a7", "text": "I am anxious"}\n{broken\n{"id": "b8", "text": "[deleted]"}\n')
    printed = explain(path, "--method", "occlusion").stdout
    assert re.findall(r"^Post.*|(?<=Not scored \()\w+", printed, re.MULTILINE) == [
        *("Post 1, id a7", "Post 2", "unreadable", "Post 3, id b8", "deleted")
    ]
    assert re.search(r"stress \d\.\d\d.*anxious [+-]\d", printed)
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "cause"), [((), "Give either"), (("--text", "hello", "-o", "page.csv"), "must end in .html")]
)
def test_wrong_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        explain(*arguments)
