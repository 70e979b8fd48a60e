"""`distress train`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from distress.cli.console import note, progress
from distress.cli.options import TextColumn
from distress.cli.tables import print_tables


def command(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A file of posts with labels.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the model.")],
    recipe: Annotated[str, typer.Option(metavar="NAME", help="An unknown name lists them all.")] = "fine-tune",
    label_column: Annotated[
        list[str] | None, typer.Option(metavar="C", help="The labels. Repeat it for a multi-label model.")
    ] = None,
    positive: Annotated[
        list[str] | None, typer.Option(metavar="CLASS", help="The positive class. Repeat it to merge classes.")
    ] = None,
    text_column: TextColumn = None,
    group_column: Annotated[
        str | None, typer.Option(metavar="C", help="An author or thread, kept on one side of the split.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="HUB_NAME_OR_DIR", help="Start from this pretrained encoder.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, typer.Option(metavar="INPUT", help="Posts on which to distil a small, fast model.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="Instead of the recipe's own.")] = None,
    learning_rate: Annotated[float | None, typer.Option(metavar="RATE", help="Instead of the recipe's own.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N")] = 0,
    transformers: Annotated[
        bool, typer.Option("--transformers", help="Also save DIR/transformers, which that library loads.")
    ] = False,
) -> None:
    """Train a model on labelled posts. Resumes when run again."""
    from distress.extras import require
    from distress.posts.labels import read_labelled

    require("train")
    posts = read_labelled(
        data, text_column=text_column, label_columns=label_column or (), positive=positive, group_column=group_column
    )
    for line in [*posts.notes, posts.labels.describe()]:
        note(line)

    from distress.training.card import validation_table
    from distress.training.intake import take_in
    from distress.training.pipeline import check_free, train_into
    from distress.training.recipes import find_recipe

    chosen = find_recipe(recipe).with_pace(epochs, learning_rate)
    check_free(output)
    taken = take_in(posts.texts, posts.labels, posts.groups, seed)
    for remark in taken.remarks:
        note(f"Warning. {remark}")
    chosen = chosen.with_encoder(encoder)
    note(f"Training '{chosen.name}' on {len(taken.train):,} rows, with {len(taken.valid):,} for validation.")
    outcome = train_into(
        output,
        taken,
        chosen,
        seed=seed,
        unlabelled=unlabelled or (),
        transformers=transformers,
        progress=partial(progress, unit="steps"),
    )
    print_tables([validation_table(outcome.package.open(), taken.valid)])
    typed = f'"{output}"' if " " in str(output) else output
    note(f"Wrote {output}. Use it with: distress score FILE --model {typed}")
