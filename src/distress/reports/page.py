"""A report as one HTML file that loads nothing and runs nothing.

A page of another kind extends `templates/base.html` through `templates()`.
"""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from io import BytesIO
from math import isnan
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from distress.posts import atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NOTICE = "This is a screening aid for text, not a diagnosis and not a suicide-risk detector."


@dataclass(frozen=True)
class Table:
    """Rows under a header. A float shows three decimals; None and NaN show a dash."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""

    @property
    def cells(self) -> list[list[str]]:
        return [[_as_text(value) for value in row] for row in self.rows]

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds only figures, which are aligned to the right."""
        return [
            all(isinstance(row[column], Real | tuple | None) for row in self.rows) for column in range(len(self.header))
        ]


@dataclass(frozen=True)
class Plot:
    """A figure, embedded as SVG. The caption is also its alternative text."""

    figure: Figure
    caption: str

    @property
    def address(self) -> str:
        from distress.reports.style import save_figure

        svg = BytesIO()
        save_figure(self.figure, svg, "svg")
        return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"


@dataclass(frozen=True)
class Note:
    """A paragraph that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Code:
    """Preformatted text, such as a command."""

    text: str


Block = str | Table | Plot | Note | Code


@dataclass(frozen=True)
class Section:
    """A heading and its blocks. A plain string is a paragraph."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    """A titled list of sections. Every string in it is shown as text, never as markup."""

    title: str
    sections: Sequence[Section]
    subtitle: str = ""

    def html(self) -> str:
        page = templates().get_template("report.html")
        return page.render(title=self.title, subtitle=self.subtitle, sections=self.sections)

    def save(self, path: str | Path) -> None:
        page = self.html()
        with atomic_path(Path(path)) as partial:
            partial.write_text(page, encoding="utf-8", errors="replace")


@cache
def templates() -> Environment:
    """The autoescaping environment over `reports/templates`."""
    environment = Environment(
        loader=PackageLoader("distress.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(notice=NOTICE, version=version("distress"))
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment


def _as_text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case Integral():
            return f"{value:,}"
        case Real():
            return "–" if isnan(value) else f"{value:.3f}"
        case None:
            return "–"
    return str(value)
