"""Options that `trends` and `sample` share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ScoreFiles = Annotated[
    list[Path], typer.Argument(metavar="SCORES...", help="The output of `distress score`.", show_default=False)
]
By = Annotated[
    list[str] | None, typer.Option(metavar="C", help="Split by this column, such as community. Can be repeated.")
]
Every = Annotated[
    Literal["day", "week", "month", "quarter"] | None,
    typer.Option(case_sensitive=False, help="Split by this period (UTC)."),
]
DateColumn = Annotated[str | None, typer.Option(metavar="C", help="The column with each post's date.")]
