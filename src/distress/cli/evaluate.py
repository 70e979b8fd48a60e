"""distress evaluate"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from distress.cli.console import note, progress
from distress.cli.options import TextColumn, Threads
from distress.cli.tables import print_tables

if TYPE_CHECKING:
    from distress.model import Model

Data = Annotated[Path | None, typer.Argument(metavar="DATA", help="Posts with people's labels.", show_default=False)]
Models = Annotated[
    list[Path] | None,
    typer.Option(
        "--model", metavar="DIR", help="A model folder, or `bundled`. Repeat it to compare. [default: bundled]"
    ),
]
ScoreColumns = Annotated[
    list[str] | None, typer.Option(metavar="C", help="Evaluate scores that DATA already has. Can be repeated.")
]
LabelColumns = Annotated[
    list[str] | None, typer.Option(metavar="C", help="The column with the labels. Can be repeated.")
]
Target = Annotated[
    str | None, typer.Option(metavar="NAME", help="The model's output that the labels are about, such as stress.")
]
Positive = Annotated[
    list[str] | None, typer.Option(metavar="CLASS", help="The positive class. Repeat it to make graded labels binary.")
]
GroupColumn = Annotated[
    str | None, typer.Option(metavar="C", help="An author or a thread, whose rows are resampled together.")
]
Audit = Annotated[
    bool, typer.Option("--audit", help="Check idioms, negations, names, identity words and length. Needs no DATA.")
]
Faithfulness = Annotated[
    bool, typer.Option("--faithfulness", help="Test each method of explanation by deleting its top words.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .html report or a .json file.")]


def command(
    data: Data = None,
    model: Models = None,
    output: Output = None,
    label_column: LabelColumns = None,
    target: Target = None,
    positive: Positive = None,
    score_column: ScoreColumns = None,
    text_column: TextColumn = None,
    group_column: GroupColumn = None,
    audit: Audit = False,
    faithfulness: Faithfulness = False,
    threads: Threads = None,
) -> None:
    """Measure models against people's labels."""
    from distress.evaluation.audit import audit as run_audit
    from distress.evaluation.faithfulness import faithfulness as test_explanations
    from distress.evaluation.labelled_file import assess_posts, read_posts, stored_scores
    from distress.posts import InputError, check_output, open_posts
    from distress.reports.evaluation import Evaluation, check_suffix

    if data is None and (faithfulness or not audit):
        raise InputError("Name a file of posts. Only --audit works without one.")
    if output:
        check_suffix(output)
        check_output(output, [data] if data else [])
    needs_model = bool(model) or audit or faithfulness
    models = _load(model or [], threads) if needs_model else {}

    def assessed(path: Path) -> Evaluation:
        posts, columns = read_posts(
            path,
            text_column=text_column,
            label_columns=label_column or (),
            positive=positive or (),
            group_column=group_column,
            score_columns=score_column or (),
            needs_text=needs_model or not score_column,
        )
        for line in posts.notes:
            note(line)
        if not models and not columns and (columns := stored_scores(posts)):
            note(f"Evaluating the file's own scores ({', '.join(columns)}); --model bundled scores it anew.")
        scorers = models if models or columns else _load([], threads)
        assessment = assess_posts(posts, scorers, columns, target=target, positive_is_set=bool(positive))
        return Evaluation(path.name, assessment, posts.texts)

    evaluation = Evaluation()
    if data:
        try:
            evaluation = assessed(data)
        except InputError as error:
            # These two need no labels, so unless the user spoke of some, go on without.
            if not (audit or faithfulness) or label_column or target or positive or score_column:
                raise
            with open_posts(data, text_column=text_column) as source:
                evaluation = Evaluation(data.name, texts=[text for batch in source for text in batch.texts])
            note(f"No metrics: {error}")
    for name, scorer in models.items():
        if audit:
            evaluation.audits[name] = run_audit(scorer, evaluation.texts)
        if faithfulness:
            with progress("Explaining", unit="explanations") as update:
                evaluation.faithfulness[name] = test_explanations(scorer, evaluation.texts, progress=update)
    for line in evaluation.notes():
        note(line)
    print_tables(evaluation.tables())
    if output:
        evaluation.save(output)
        note(f"Wrote {output}")


def _load(folders: Sequence[Path], threads: int | None) -> dict[str, Model]:
    """Each model under its folder's name, or under its whole path where two names are alike."""
    from distress import load
    from distress.posts.table import free_name

    models: dict[str, Model] = {}
    names = [folder.resolve().name for folder in folders]
    for folder, name in zip(folders, names, strict=True):
        is_bundled = str(folder) == "bundled" and not folder.exists()
        title = name if names.count(name) == 1 else str(folder)
        models[free_name(title, models)] = load(None if is_bundled else folder, threads=threads)
    return models or {"bundled": load(threads=threads)}
