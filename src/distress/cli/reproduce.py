"""`distress reproduce`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from distress.cli.console import note, progress


class Paper(StrEnum):
    DR_TRANSFORMER = "dr-transformer"
    DEENT = "deent"


def command(
    paper: Annotated[Paper, typer.Argument(metavar="dr-transformer|deent", case_sensitive=False)],
    data: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The data set. Dreaddit is fetched if not given.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="For the results and report.html.")
    ] = None,
    encoder: Annotated[str | None, typer.Option(metavar="NAME", help="A stand-in for the pretrained models.")] = None,
    labeller: Annotated[str | None, typer.Option(metavar="NAME", help="DEENT: a stand-in zero-shot model.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A smoke run of under 3 minutes.")] = False,
    seeds: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="DR-Transformer: at most N seeds for a model.")
    ] = None,
    grid: Annotated[bool, typer.Option("--grid", help="DR-Transformer: run its grid search instead.")] = False,
) -> None:
    """Run a paper's experiments, and report our figures beside the paper's. Resumes when run again."""
    from distress.extras import require

    if labeller and paper is not Paper.DEENT:
        raise typer.BadParameter("only deent uses a labeller", param_hint="--labeller")
    if grid and paper is not Paper.DR_TRANSFORMER:
        raise typer.BadParameter("only dr-transformer has a grid search", param_hint="--grid")
    if seeds and (grid or paper is not Paper.DR_TRANSFORMER):
        raise typer.BadParameter("only the tables of dr-transformer take several seeds", param_hint="--seeds")
    require("train")
    folder = output or Path(f"{paper}{'-grid' if grid else ''}{'-quick' if quick else ''}")
    steps = partial(progress, unit="steps")
    if paper is Paper.DEENT:
        from distress.papers import deent

        report = deent.reproduce(data, folder, encoder=encoder, labeller=labeller, quick=quick, progress=steps)
    else:
        from distress.papers import dr_transformer

        run = dr_transformer.search_grid if grid else partial(dr_transformer.reproduce, most_seeds=seeds)
        report = run(data, folder, encoder=encoder, quick=quick, progress=steps)
    note(f"Wrote {report}")
