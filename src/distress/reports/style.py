"""One look for every figure, readable without colour vision and in print."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from cycler import cycler
from matplotlib import rc_context
from matplotlib.figure import Figure

# The palette of Okabe and Ito, without its yellow, which is too faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#767676"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 3)))
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLOURS, linestyle=_DASHES),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "font.size": 9,
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "svg.hashsalt": "distress",
    # Class names, group names and words come from users' files, where $ is not mathematics.
    "text.parse_math": False,
}


@contextmanager
def styled() -> Iterator[None]:
    """The project's style, as a context manager or as a decorator for a function that draws."""
    with rc_context(_STYLE):
        yield


def new_figure(width: float = 7.0, height: float = 3.2) -> Figure:
    """An empty figure, in inches, that needs no display. Draw on it under `styled()`."""
    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: Figure, target: Path | IO[bytes], kind: str) -> None:
    """Write `svg`, `pdf` or `png`. The same figure gives the same bytes."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(target, format=kind, metadata=undated)


def shortened(name: str, limit: int = 32) -> str:
    """A user's name for something, as one printable line that fits a title or a legend."""
    line = "".join(character if character.isprintable() else " " for character in name[: limit + 1])
    return line if len(line) <= limit else f"{line[: limit - 1]}…"
