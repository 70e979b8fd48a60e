"""Show a report's tables on a terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from distress.cli.console import terminal_safe

if TYPE_CHECKING:
    from distress.reports import Table


def print_tables(tables: Iterable[Table]) -> None:
    """No cell is shortened, since half an interval would mislead: a narrow terminal wraps them."""
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 10_000
    for table in tables:
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for name, numeric in zip(table.header, table.numeric, strict=True):
            header = Text(terminal_safe(name))
            grid.add_column(header, justify="right" if numeric else "left", overflow="fold")
        for row in table.cells:
            grid.add_row(*(Text(terminal_safe(cell)) for cell in row))
        console.print()
        if table.caption:
            console.print(Text(terminal_safe(table.caption)))
        console.print(grid)
