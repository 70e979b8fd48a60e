"""distress explain"""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from distress.cli.console import note, progress, terminal_safe
from distress.cli.options import Inputs, ModelFolder, TextColumn, Texts, Threads
from distress.cli.score import IncludePrivate
from distress.cli.tables import print_tables

if TYPE_CHECKING:
    from rich.text import Text

    from distress.explaining import Explanation

# Underlines and italics tell the sign apart without colour.
_STYLES = {
    3: "bold underline #000000 on #f7a450",
    2: "underline #000000 on #fbc790",
    1: "underline",
    0: "",
    -1: "italic",
    -2: "italic #000000 on #b5daf3",
    -3: "bold italic #000000 on #7fbfe8",
}
_UNSCORED_CHARACTERS = 300

Page = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .html page, instead of the terminal.")
]
Method = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="readout, occlusion, attention, lime or shap. [default: readout if the model has one, else occlusion]",
    ),
]


def command(
    inputs: Inputs = None,
    text: Texts = None,
    output: Page = None,
    method: Method = None,
    model: ModelFolder = None,
    text_column: TextColumn = None,
    include_private: IncludePrivate = False,
    threads: Threads = None,
) -> None:
    """Show the words that each score rests on."""
    from rich.console import Console

    from distress import load
    from distress.explaining import Explanation, choose_method
    from distress.explaining.drivers import Drivers
    from distress.explaining.files import explain_batches
    from distress.jobs.summary import Summary
    from distress.posts import Filters, InputError, PostSource, TypedPosts, check_output, open_posts
    from distress.reports.explanation import ExplanationPage, drivers_tables

    if bool(inputs) == bool(text):
        raise InputError('Give either files of posts (- for standard input) or --text "a post".')
    if output:
        if output.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{output} must end in .html. For a table, run: distress score --explain")
        check_output(output, inputs or [])
    scorer = load(model, threads=threads)
    method = choose_method(scorer, method)
    console, summary, drivers = Console(highlight=False, soft_wrap=True), Summary(), Drivers(scorer.names)
    with ExitStack() as resources:
        source: PostSource | TypedPosts = TypedPosts(text or [])
        if inputs:
            filters = Filters(include_private=include_private)
            source = resources.enter_context(open_posts(inputs, text_column=text_column, filters=filters))
            for line in source.notes:
                note(line)
        page = ExplanationPage(source.files, method, drivers)
        update = resources.enter_context(progress("Explaining", shown=bool(output)))
        start = time.perf_counter()
        for block in explain_batches(scorer, source, method):
            summary.add(block.evidence.scores)
            drivers.add(block.evidence)
            if output:
                page.add(block)
            else:
                for row, title in enumerate(block.titles):
                    console.print(_shown(Explanation.of(block.evidence, row), title, console.is_terminal))
            update(summary.rows, block.share_read)
    summary.seconds = time.perf_counter() - start
    summary.left_out, summary.first_fault = +source.left_out, source.first_fault
    if output:
        page.save(output)
    if inputs:
        print_tables(drivers_tables(drivers))
        for line in summary.lines():
            note(line)
    if output:
        kept = f", with the {page.shown:,} posts that score highest" if page.shown < page.posts else ""
        note(f"Wrote {output}{kept}")


def _shown(explanation: Explanation, title: str, shaded: bool) -> Text:
    """The post, shaded for its leading output, then each output's score and strongest words."""
    from rich.text import Text

    leading = explanation.leading
    shown = Text.assemble((terminal_safe(title), "bold"))
    if leading is None:
        opening = terminal_safe(explanation.text[:_UNSCORED_CHARACTERS])
        cut = "..." * (len(explanation.text) > _UNSCORED_CHARACTERS)
        return shown.append(f"\n{opening}{cut}\n  {explanation.reason}\n")
    shown.append(terminal_safe(f" (shaded for {leading})") * shaded + "\n", "dim")
    for span in explanation.spans(leading):
        shown.append(terminal_safe(span.text), _STYLES[span.shade])
    for name, flagged in explanation.flags.items():
        shown.append(f"\n  {terminal_safe(explanation.verdict(name))}", "bold" * flagged)
        shown.append(f": {terminal_safe(explanation.listing(name))}")
    return shown.append("\n")
