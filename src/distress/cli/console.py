"""What commands show: results on standard output; notes and progress on standard error."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import polars as pl

# Control characters, and the marks that reverse the text around them.
_ACTIVE_IN_TERMINAL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def terminal_safe(text: str) -> str:
    """The text on one line, with nothing that a terminal would act on or could not show."""
    line = _ACTIVE_IN_TERMINAL.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)
    encoding = sys.stdout.encoding or "utf-8"
    return line.encode(encoding, "replace").decode(encoding)


def note(message: str) -> None:
    """Tell the user something, apart from the result."""
    print(terminal_safe(message), file=sys.stderr, flush=True)


def print_table(frame: pl.DataFrame, *, digits: int = 3) -> None:
    """Show a small table to a person. Long texts are shortened to fit the terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from distress.posts.flat import flatten

    def cell(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            return f"{value:.{digits}f}"
        return "" if value is None else terminal_safe(str(value)[:300])

    console = Console(highlight=False)
    frame = flatten(frame)
    columns = [[Text(cell(value)) for value in (column.name, *column)] for column in frame]
    widths = [max(text.cell_len for text in column) for column in columns]
    # Only the widest columns give way, so that no score is cut.
    room = console.width - 2 * (len(widths) - 1) if console.is_terminal else sum(widths)
    limit = next((n for n in range(max(widths), 16, -1) if sum(min(n, width) for width in widths) <= room), 16)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for (header, *_), width, kind in zip(columns, widths, frame.dtypes, strict=True):
        justify: Literal["left", "right"] = "right" if kind.is_numeric() else "left"
        table.add_column(header, justify=justify, no_wrap=True, width=min(width, limit))
    for row in zip(*(column[1:] for column in columns), strict=True):
        table.add_row(*row)
    console.width = max(console.width, sum(min(limit, width) + 2 for width in widths))
    console.print(table)


@contextmanager
def progress(
    description: str, *, unit: str = "posts", shown: bool = True
) -> Iterator[Callable[[int, float | None], None]]:
    """Show a bar with the time left, if standard error is a terminal.

    Yields `update(count, share)`: how many are done, and what share of the work that is, if known.
    """
    if not (shown and sys.stderr.isatty()):
        yield lambda count, share: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[count]:,} " + unit),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
    ) as bar:
        task = bar.add_task(terminal_safe(description), total=None, count=0)

        def update(count: int, share: float | None) -> None:
            bar.update(task, count=count, completed=share, total=None if share is None else 1)

        yield update
