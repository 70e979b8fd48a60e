"""distress trends"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from distress.cli.console import note
from distress.cli.tables import print_tables
from distress.cli.trend_options import By, DateColumn, Every, ScoreFiles

Validated = Annotated[
    Path | None, typer.Option(metavar="SHEET", help="A labelled sheet from `distress sample`. Adds the prevalence.")
]
Compare = Annotated[
    str | None, typer.Option(metavar="DATE", help="Give the change from before this date (YYYY-MM-DD) to after.")
]
Target = Annotated[str | None, typer.Option(metavar="NAME", help="Only this output, such as stress.")]
AuthorColumn = Annotated[
    str | None, typer.Option(metavar="C", help="The column that tells authors apart. [default: author_key]")
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A .html report, a table (.csv, .tsv, .jsonl, .parquet, .xlsx) or a plot (.pdf, .svg, .png).",
    ),
]


def command(
    scores: ScoreFiles,
    by: By = None,
    every: Every = None,
    validated: Validated = None,
    compare: Compare = None,
    target: Target = None,
    output: Output = None,
    date_column: DateColumn = None,
    author_column: AuthorColumn = None,
) -> None:
    """Show the share of flagged posts over time (by month, unless told otherwise) and by group."""
    from distress.evaluation.scores import read_scores
    from distress.evaluation.sheet import read_sheet
    from distress.evaluation.trends import trends
    from distress.posts import CsvWriter, check_output
    from distress.posts.dates import parse_date
    from distress.reports import trends as reports

    if output:
        reports.check_suffix(output)
        check_output(output, [*scores, validated] if validated else scores)
    turning_point = None if compare is None else parse_date(compare, "--compare").date()
    if not (by or every or compare):
        every = "month"
    posts = read_scores(
        scores, by=by or (), dated=bool(every or compare), date_column=date_column, author_column=author_column
    )
    sheet = read_sheet(validated, posts.fingerprint, posts.outputs) if validated else None
    if target:
        posts = posts.only(target)
    found = trends(posts, every=every, compare=turning_point, sheet=sheet)
    for line in filter(None, [*reports.summary(posts, found), reports.caution(found)]):
        note(line)
    if output:
        reports.save(posts, found, output)
        note(f"Wrote {output}")
    elif sys.stdout.isatty():
        print_tables(reports.tables(found))
    else:
        CsvWriter(sys.stdout.buffer).write(found.as_one_table())
