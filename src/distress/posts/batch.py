"""A batch of posts, and how results join it."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from distress.posts.table import free_name


@dataclass(frozen=True)
class Batch:
    # The input's columns, a row for each post.
    table: pl.DataFrame
    # None for an empty cell and for an unreadable row.
    texts: list[str | None]
    unreadable: list[bool]
    # How much of the input this batch completes, if its size is known.
    share_read: float | None = None

    def marked(self, results: pl.DataFrame) -> pl.DataFrame:
        """The results, with `status` telling an unreadable row from an empty one."""
        if "status" not in results or not any(self.unreadable):
            return results
        return results.with_columns(
            status=pl.when(pl.Series(self.unreadable)).then(pl.lit("unreadable")).otherwise("status")
        )

    def with_results(self, results: pl.DataFrame) -> pl.DataFrame:
        """The input's columns, then the results. An input column such as `stress` becomes `input_stress`."""
        return self.table.rename(_renamed(self.table.columns, results.columns)).hstack(self.marked(results))


def _renamed(inputs: list[str], results: Iterable[str]) -> dict[str, str]:
    taken = [*inputs, *results]
    names = {}
    for name in results:
        if name in inputs:
            names[name] = free_name(f"input_{name}", taken)
            taken.append(names[name])
    return names
