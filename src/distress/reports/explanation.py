"""Explanations as HTML: one post for a notebook, or a file's posts as a page that loads nothing."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from heapq import heappop, heappush
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from markupsafe import Markup, escape
from polars.selectors import by_name

from distress.explaining import Explanation
from distress.explaining.drivers import WORDS_A_POST, Drivers
from distress.explaining.files import Explained
from distress.posts import atomic_path
from distress.reports.page import Table, templates

# A browser opens a page of this size in a few seconds.
MOST_POSTS = 10_000
MOST_CHARACTERS = 40_000_000

DRIVERS_ABOUT = f"In how many flagged posts a word is among the {WORDS_A_POST} that raise the score most."


class _Entry(NamedTuple):
    """Entries compare by who stays longest on a full page."""

    urgency: float
    earliness: int
    html: str


class ExplanationPage:
    """Takes any number of posts in flat memory. When it is full, the flagged and the highest stay."""

    def __init__(self, files: Sequence[Path], method: str, drivers: Drivers) -> None:
        self._source = files[0].name if len(files) == 1 else f"{len(files):,} files" if files else "Typed"
        self._method = method
        self._drivers = drivers
        self._entries: list[_Entry] = []
        self._characters = 0
        self._left_out_up_to = -2.0
        self.posts = 0

    @property
    def shown(self) -> int:
        return len(self._entries)

    def add(self, block: Explained) -> None:
        keys = (by_name(name).as_expr() + by_name(f"{name}_flag").as_expr() for name in block.evidence.names)
        urgencies = block.evidence.scores.select(pl.max_horizontal(keys).fill_null(-1)).to_series()
        for row, urgency in enumerate(urgencies.to_list()):
            self.posts += 1
            if urgency <= self._left_out_up_to:
                continue
            explanation = Explanation.of(block.evidence, row)
            html = str(_macros().post(explanation, block.titles[row], self.posts))
            heappush(self._entries, _Entry(urgency, -self.posts, html))
            self._characters += len(html)
            while self.shown > MOST_POSTS or self._characters > MOST_CHARACTERS:
                dropped = heappop(self._entries)
                self._characters -= len(dropped.html)
                self._left_out_up_to = dropped.urgency

    def save(self, path: str | Path) -> None:
        script = templates().get_template("explanation.js").render()
        page = templates().get_template("explanation.html")
        parts = page.generate(
            title="Explanations",
            subtitle=f"{self._source}: {self.posts:,} post{'s' * (self.posts != 1)}, by {self._method}",
            method=self._method,
            left_out=self.posts - self.shown,
            drivers=self._drivers,
            drivers_about=DRIVERS_ABOUT,
            posts=[Markup(entry.html) for entry in sorted(self._entries, reverse=True)],
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
        with atomic_path(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            file.writelines(parts)


def drivers_tables(drivers: Drivers) -> list[Table]:
    """A table for each output that flagged a post."""
    return [
        Table(
            ["Word", "Posts", "Mean weight"],
            drivers.strongest(name),
            f"Words that drive the {name} flag ({flagged:,} flagged). {DRIVERS_ABOUT}",
        )
        for name, flagged in drivers.flagged.items()
        if flagged
    ]


def notebook_html(explanation: Explanation) -> str:
    """A fragment whose styles touch nothing else on the page."""
    return str(_macros().notebook(explanation))


def _shaded(explanation: Explanation, output: str) -> Markup:
    # Written here because a template takes five times as long for each word.
    return Markup(
        "".join(
            f'<mark class="{"up" if shade > 0 else "down"} s{abs(shade)}" title="{weight:+.3f}">{escape(text)}</mark>'
            if shade
            else escape(text)
            for text, shade, weight in explanation.spans(output)
        )
    )


@cache
def _macros() -> Any:
    return templates().get_template("explained_post.html", globals={"shaded": _shaded}).module
