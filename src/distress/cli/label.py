"""`distress label`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from distress.cli.console import note, progress
from distress.cli.options import Keep, TextColumn, Threads

# A killed run loses up to two batches, and a labeller is slow.
BATCH_ROWS = 500
_FILE_NAME = re.compile(r"-|.*\.(csv|tsv|txt|xlsx|parquet|(nd)?jsonl?|zip|zst|gz)", re.IGNORECASE)

Arguments = Annotated[
    list[str],
    typer.Argument(metavar="INPUT", help="A file or folder of posts; - for standard input.", show_default=False),
]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="OUT", help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.")
]
Labels = Annotated[
    list[str] | None, typer.Option(metavar="A B...", help="Two or more labels. [default: depressive non-depressive]")
]
Multi = Annotated[bool, typer.Option("--multi", help="A post can have several of the labels, or none.")]
LabellerName = Annotated[
    str | None, typer.Option(metavar="HUB_NAME_OR_DIR", help="Another natural-language-inference model.")
]
Hypothesis = Annotated[
    str | None, typer.Option(metavar="TEXT", help='A sentence with {} for the label: "This post is about {}."')
]
Threshold = Annotated[
    float | None, typer.Option(metavar="SCORE", help="The cut for the first of two labels, or for each with --multi.")
]
Kmeans = Annotated[
    bool, typer.Option("--kmeans", help="Cut by K-means, as DEENT does. It divides any file, whatever it holds.")
]


def command(
    arguments: Arguments,
    output: Output,
    labels: Labels = None,
    multi: Multi = False,
    labeller: LabellerName = None,
    hypothesis: Hypothesis = None,
    threshold: Threshold = None,
    kmeans: Kmeans = False,
    text_column: TextColumn = None,
    keep: Keep = None,
    threads: Threads = None,
) -> None:
    """Have a zero-shot model label posts that have no labels. Resumes when run again."""
    from distress.extras import require
    from distress.labelling.scheme import DEFAULT_LABELLER, choose_scheme
    from distress.posts import InputError, check_format, check_output, open_posts

    require("train")
    path, names = _input_and_labels(arguments, labels or [])
    labeller = labeller or DEFAULT_LABELLER
    scheme = choose_scheme(names, template=hypothesis, multi=multi, threshold=threshold, labeller=labeller)
    if kmeans and (multi or threshold or len(scheme.labels) > 2):
        raise InputError(
            "--kmeans finds the cut between two labels. Leave out --multi, --threshold and further labels."
        )
    check_format(output)
    check_output(output, [path])
    with open_posts(path, text_column=text_column, keep=keep or (), batch_rows=BATCH_ROWS) as source:
        for line in source.notes:
            note(line)

        from distress.labelling.files import label_file
        from distress.labelling.labeller import Labeller

        note(f"Labelling with {labeller}. A model from the hub is downloaded once.")
        opened = Labeller(labeller, scheme, threads=threads)
        with progress("Labelling") as update:
            summary = label_file(source, opened, output, kmeans=kmeans, update=update, note=note)
    for line in summary.lines():
        note(line)
    if kmeans or labeller != DEFAULT_LABELLER or scheme != choose_scheme():
        note("These settings have not been checked against people's labels. Read a sample of the result.")
    note(f"Wrote {output}. Its labels are a model's, not people's.")


def _input_and_labels(arguments: list[str], labels: list[str]) -> tuple[Path, list[str]]:
    """Typer has no option with several values, so all labels but the first arrive beside the input."""
    from distress.posts import InputError

    files = [word for word in arguments if _FILE_NAME.fullmatch(word)]
    if len(files) > 1 or (len(arguments) > 1 and not labels):
        raise InputError("`label` takes one input. To label several files, name their folder.")
    found = files or [word for word in arguments if Path(word).exists()] or arguments
    others = list(arguments)
    others.remove(found[0])
    return Path(found[0]), [*labels, *others]
