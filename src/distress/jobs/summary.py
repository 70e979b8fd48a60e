"""What a run did."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from distress.posts.source import describe_counts


@dataclass
class Summary:
    rows: int = 0
    # Rows whose results came from an interrupted run.
    resumed: int = 0
    seconds: float = 0
    statuses: Counter[str] = field(default_factory=Counter)
    flagged: dict[str, int] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    first_fault: str | None = None

    def add(self, results: pl.DataFrame) -> None:
        self.rows += results.height
        if "status" in results:
            self.statuses.update(dict(results["status"].value_counts().iter_rows()))
        for flags in results.select(pl.selectors.boolean()):
            name = flags.name.removesuffix("_flag")
            self.flagged[name] = self.flagged.get(name, 0) + int(flags.sum())

    def lines(self) -> list[str]:
        first = f"{self.rows:,} post{'s' * (self.rows != 1)} in {self.seconds:,.1f} s"
        if self.seconds >= 0.1 and self.rows > self.resumed:
            first += f" ({(self.rows - self.resumed) / self.seconds:,.0f} a second)"
        lines = [f"{first}: {describe_counts(self.statuses)}" if self.statuses else first]
        if self.resumed:
            lines.append(f"Resumed: {self.resumed:,} of them were already done")
        if self.flagged and (scored := self.statuses["ok"]):
            shares = (f"{name} {count:,} ({count / scored:.1%})" for name, count in self.flagged.items())
            lines.append(f"Flagged, of {scored:,} scored: {', '.join(shares)}")
        if self.left_out.total():
            lines.append(f"Left out: {describe_counts(self.left_out)}")
        if self.first_fault:
            lines.append(f"First unreadable row: {self.first_fault}")
        return lines
