"""Posts given on the command line."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from distress.posts.batch import Batch


class TypedPosts:
    """Stands where a `PostSource` would, with one column: `text`."""

    files: Sequence[Path] = ()
    text_columns = ("text",)
    first_fault = None

    def __init__(self, texts: Sequence[str], *, with_text: bool = True) -> None:
        # An argument can hold bytes that are no characters.
        self._texts = pl.Series("text", [text.encode(errors="replace").decode() for text in texts], pl.String)
        self._with_text = with_text
        self.settings = {"with_text": with_text}
        self.left_out: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Batch]:
        table = pl.DataFrame([self._texts] if self._with_text else [])
        yield Batch(table, self._texts.to_list(), [False] * len(self._texts), 1)
