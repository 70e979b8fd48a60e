"""distress score"""

import re
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from distress.cli.console import note, print_table, progress
from distress.cli.options import Inputs, Keep, ModelFolder, TableOutput, TextColumn, Texts, Threads

if TYPE_CHECKING:
    import polars as pl

_ROWS_SHOWN = 100
_RAY_ADDRESS = re.compile(r"auto|[\w.\-]+:\d+|\[[\da-fA-F:]+\]:\d+")

Community = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Only this subreddit or community. Can be repeated.")
]
Kind = Annotated[
    list[str] | None,
    typer.Option("--kind", metavar="KIND", help="Only post, comment, repost or title-only. Can be repeated."),
]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="Only posts from this date on (YYYY-MM-DD, UTC).")]
Before = Annotated[str | None, typer.Option(metavar="DATE", help="Only posts before this date.")]
DateColumn = Annotated[str | None, typer.Option(metavar="C", help="A table's column for --since and --before.")]
Sample = Annotated[float | None, typer.Option(metavar="SHARE", help="Only a random share, such as 0.01.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The seed of --sample.")]
IncludePrivate = Annotated[
    bool, typer.Option("--include-private", help="Also read private, direct and withdrawn posts.")
]
NoText = Annotated[bool, typer.Option("--no-text", help="Write the scores without the posts.")]
Explain = Annotated[bool, typer.Option("--explain", help="Add the ten words that count most for each score.")]
Ray = Annotated[
    bool,
    typer.Option("--ray", help="Score on Ray: a local one or, with --ray HOST:PORT, a cluster that gets the posts."),
]


def command(
    inputs: Inputs = None,
    text: Texts = None,
    output: TableOutput = None,
    model: ModelFolder = None,
    text_column: TextColumn = None,
    keep: Keep = None,
    explain: Explain = False,
    no_text: NoText = False,
    community: Community = None,
    kind: Kind = None,
    since: Since = None,
    before: Before = None,
    date_column: DateColumn = None,
    sample: Sample = None,
    seed: Seed = 0,
    include_private: IncludePrivate = False,
    threads: Threads = None,
    ray: Ray = False,
) -> None:
    """Score posts for signs of stress and depression."""
    from distress import load
    from distress.jobs import run_to_file, run_to_writer, scoring_task
    from distress.posts import (
        CsvWriter,
        Filters,
        InputError,
        PostSource,
        TypedPosts,
        check_format,
        check_output,
        open_posts,
    )
    from distress.posts.dates import parse_date

    paths, address = _split_off_ray_address(inputs or []) if ray else (inputs or [], None)
    if bool(paths) == bool(text):
        raise InputError('Give either files of posts (- for standard input) or --text "a post".')
    if explain and no_text:
        raise InputError("--explain writes words from the posts, which --no-text forbids. Leave out one of them.")
    if output:
        check_format(output)
        check_output(output, paths)
    filters = Filters(
        communities=tuple(community or ()),
        kinds=tuple(kind or ()),
        since=None if since is None else parse_date(since, "--since"),
        before=None if before is None else parse_date(before, "--before"),
        date_column=date_column,
        sample=sample,
        seed=seed,
        include_private=include_private,
    )
    if text and filters != Filters():
        raise InputError("Filters choose among the posts of a file. Leave them out with --text.")
    with ExitStack() as resources:
        source: PostSource | TypedPosts
        if text:
            source = TypedPosts(text, with_text=not no_text)
        else:
            source = open_posts(paths, text_column=text_column, keep=keep or (), filters=filters, with_text=not no_text)
            for line in resources.enter_context(source).notes:
                note(line)
        scorer = load(model, threads=threads)
        if ray:
            from distress.jobs.ray_scores import ray_scoring_task

            task = resources.enter_context(ray_scoring_task(scorer, address, explain=explain))
        else:
            task = scoring_task(scorer, explain=explain)
        preview = _Preview() if sys.stdout.isatty() and not output else None
        with progress("Scoring", shown=bool(paths)) as update:
            if output:
                summary = run_to_file(source, task, output, update, note)
            else:
                summary = run_to_writer(source, task, preview or CsvWriter(sys.stdout.buffer), update)
    if preview:
        print_table(preview.table(source.text_columns, scorer.names))
        if summary.rows > _ROWS_SHOWN:
            note(f"These are the first {_ROWS_SHOWN} rows. To keep them all, add -o scores.csv")
    sys.stdout.flush()
    for line in summary.lines() if paths else ():
        note(line)
    if output:
        note(f"Wrote {output}")


def _split_off_ray_address(arguments: list[Path]) -> tuple[list[Path], str | None]:
    """Typer has no option whose value can be left out, so the address arrives among the inputs."""
    address = next((path for path in arguments if _RAY_ADDRESS.fullmatch(str(path)) and not path.exists()), None)
    return [path for path in arguments if path is not address], str(address) if address else None


class _Preview:
    """Keeps the first rows, to show on a terminal."""

    def __init__(self) -> None:
        self._frames: list[pl.DataFrame] = []

    def write(self, frame: pl.DataFrame) -> None:
        if (room := _ROWS_SHOWN - sum(map(len, self._frames))) > 0:
            self._frames.append(frame.head(room))

    def table(self, text_columns: tuple[str, ...], names: tuple[str, ...]) -> pl.DataFrame:
        """The first column, the text and the results, with all the flags in one column."""
        import polars as pl

        frame = pl.concat(self._frames)
        flags = [pl.when(pl.selectors.by_name(f"{name}_flag")).then(pl.lit(name)) for name in names]
        flagged = pl.concat_str(flags, separator=", ", ignore_nulls=True)
        wanted = (frame.columns[0], *text_columns, *names, *(f"{name}_evidence" for name in names))
        shown = [frame[name] for name in dict.fromkeys(wanted) if name in frame]
        # An unscored post has no flags, so the reason takes their place.
        outcome = pl.when(pl.col("status") == "ok").then(flagged).otherwise("(" + pl.col("status") + ")")
        return pl.DataFrame(shown).with_columns(frame.select(flagged=outcome))
