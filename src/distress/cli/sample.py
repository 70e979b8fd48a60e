"""distress sample"""

from pathlib import Path
from typing import Annotated

import typer

from distress.cli.console import note
from distress.cli.options import TextColumn
from distress.cli.trend_options import By, DateColumn, Every, ScoreFiles

Sheet = Annotated[
    Path, typer.Option("--output", "-o", metavar="SHEET", help="A new .xlsx or .csv file.", show_default=False)
]
Size = Annotated[
    int | None,
    typer.Option("-n", metavar="N", min=1, help="Posts to draw. [default: 60 a group, from 400 to 3,000 in all]"),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="Another seed draws another sample.")]


def command(
    scores: ScoreFiles,
    output: Sheet,
    by: By = None,
    every: Every = None,
    size: Size = None,
    seed: Seed = 0,
    date_column: DateColumn = None,
    text_column: TextColumn = None,
) -> None:
    """Draw posts for a person to label, with the scores hidden, for `trends --validated`."""
    from distress.evaluation.sampling import draw_sample, sheet_of
    from distress.evaluation.scores import read_scores
    from distress.evaluation.trends import MIN_LABELS
    from distress.posts import InputError, check_format, check_output, open_writer

    check_format(output)
    check_output(output, scores)
    if output.exists():
        raise InputError(f"{output} exists, and may hold someone's labels. Choose another name, or delete it.")
    posts = read_scores(scores, by=by or (), dated=bool(every), date_column=date_column)
    sample = draw_sample(posts, every=every, size=size, seed=seed)
    sheet = sheet_of(posts, sample, text_column=text_column)
    with open_writer(output) as writer:
        writer.write(sheet)
    note(f"Wrote {sheet.height:,} of {int(posts.scored.sum()):,} scored posts to {output}.")
    if short := sample.groups - sample.groups_with_enough:
        note(
            f"{short:,} of {sample.groups:,} groups have fewer than {MIN_LABELS} rows, too few for a "
            "prevalence of their own. Raise -n, or use fewer groups."
        )
    columns = " and ".join(f"{name}_label" for name in posts.outputs)
    note(f"Put 1 or 0 in {columns}, from the top down. Then run `distress trends` with --validated {output}.")
