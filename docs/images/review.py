"""Makes review.png: the review page on a few model-written posts. Needs `chromium` on PATH.

python -m docs.images.review
"""

import tempfile
from pathlib import Path

import polars as pl
from playwright.sync_api import Page, expect

import distress
from tests.server.running import open_browser, running

POSTS = {
    "general": [
        "Repotted the tomatoes this morning and finally fixed the squeaky gate. Good weekend.",
        "Does anyone know a good beginner's book on sourdough?",
        "Hoy hace muy buen tiempo y vamos a pasear por el parque con toda la familia.",
        "Thank you all for the advice last month. The interview went well and I start on Monday!",
        "[removed]",
    ],
    "work-and-money": [
        "Rent is due on Friday, my hours were cut again, and I lie awake every night with my heart racing. "
        "I don't know how I'm going to cope.",
        "My manager moved the deadline up and I had a panic attack in the car park. I'm terrified of going "
        "back in tomorrow.",
    ],
    "studying": [
        "Three exams next week and my boss keeps adding shifts. I'm panicking and can't focus on anything.",
        "Bit nervous about my presentation, but I've rehearsed it and I think it will be fine.",
    ],
    "support": [
        "I've felt empty for months. I can't get out of bed, nothing is fun any more, and I've stopped "
        "answering my friends.\n\nI told my sister I was just tired, but the truth is that I feel hopeless and "
        "alone, and lately I keep thinking that everyone would be better off without me. I don't really know "
        "why I'm posting this.",
        "Since the divorce I cry most evenings. I feel worthless, and I can't remember when I last slept well.",
        "Two years free of self-harm today. I'm proud of myself, and grateful to this place.",
    ],
}


def show_queue(page: Page, folder: Path) -> None:
    """Add the posts, and decide on one of them."""
    rows = [(forum, text) for forum, texts in POSTS.items() for text in texts]
    table = pl.DataFrame(rows, ["forum", "text"], orient="row").with_row_index("id", 4101)
    table.write_csv(folder / "model-written-posts.csv")
    page.locator("#file").set_input_files(folder / "model-written-posts.csv")
    page.locator("#posts").get_by_text("Three exams").click()
    expect(page.locator("#post .text")).to_contain_text("Three exams")
    page.keyboard.press("a")
    expect(page.locator("#tally")).to_contain_text("1 of")
    page.locator("#posts").get_by_text("I've felt empty").click()
    expect(page.locator("#post .text")).to_contain_text("I've felt empty")
    page.mouse.move(0, 0)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running(distress.load(), Path(folder, "review.sqlite")) as service,
        open_browser() as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 800}, device_scale_factor=1.5)
        page.goto(service.page_address)
        show_queue(page, Path(folder))
        page.screenshot(path=Path(__file__).with_suffix(".png"))


if __name__ == "__main__":
    main()
