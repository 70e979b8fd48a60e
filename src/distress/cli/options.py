"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="INPUT", help="Files or folders of posts; - for standard input.", show_default=False),
]
Texts = Annotated[
    list[str] | None, typer.Option("--text", metavar="TEXT", help="A post, instead of a file. Can be repeated.")
]
TableOutput = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.")
]
ModelFolder = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model folder, instead of the bundled model.")
]
TextColumn = Annotated[
    str | None,
    typer.Option("--text-column", metavar="C", help="The column with the posts: a name, or a position from 1."),
]
Keep = Annotated[
    list[str] | None, typer.Option("--keep", metavar="C", help="Also write this field of an export. Can be repeated.")
]
Threads = Annotated[
    int | None, typer.Option("--threads", metavar="N", min=1, max=1024, help="Threads to use. [default: all cores]")
]
