"""Rebuild the bundled model and its card. Run it again after a stop, and it resumes."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from distress.scoring.folder import BUNDLED
from distress.training.bundled.build import build
from distress.training.bundled.card import bundled_card
from distress.training.bundled.corpus import Corpus


@contextmanager
def tenths(stage: str) -> Iterator[Callable[[int, float | None], None]]:
    """A line for every tenth of a stage: the build runs for long enough to end up in a log."""
    shown = set()

    def update(count: int, share: float | None) -> None:
        if (tenth := int(10 * (share or 0))) not in shown:
            shown.add(tenth)
            print(f"{stage}: {10 * tenth}%", file=sys.stderr, flush=True)

    yield update


parser = argparse.ArgumentParser(prog="python -m distress.training.bundled", description=__doc__)
parser.add_argument("--data", type=Path, required=True, help="the public data sets, as in docs/data.md")
parser.add_argument("--work", type=Path, default=Path("build/bundled"), help="keeps the finished stages")
parser.add_argument("--output", "-o", type=Path, default=BUNDLED)
arguments = parser.parse_args()
corpus = Corpus(arguments.data)
package, unrounded = build(corpus, arguments.work, tenths)
package.with_card(bundled_card(package.open(), unrounded.open(), corpus)).write(arguments.output)
print(f"Wrote {arguments.output}", file=sys.stderr)
