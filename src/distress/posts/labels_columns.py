"""Which columns of a table hold the labels."""

import re

import polars as pl

from distress.posts.columns import list_names
from distress.posts.errors import InputError
from distress.posts.labels_classes import class_key

_SUFFIXED = re.compile(r"(.+?)[ _-]label", re.IGNORECASE)
_PREDICTED = re.compile(r"(pred|predicted|model|zero_shot)_")
_USUAL_NAMES = (
    r"labels?",
    r"(true|gold|class|human|input)_labels?|ground_truth|gold",
    r"class|target|y",
    r"(is_)?(stress|stressed|stressor|depression|depressed|depressive|distress)",
    r"category|severity",
)


def output_name(column: str) -> str:
    """`stress_label` holds the labels of the output `stress`; any other column gives its own name."""
    name = column.strip()
    suffixed = _SUFFIXED.fullmatch(name)
    return suffixed[1] if suffixed and not re.fullmatch(_USUAL_NAMES[1], _plain(name)) else name


def find_label_columns(table: pl.DataFrame) -> list[str]:
    """The `<output>_label` columns, else one with a usual name, else the yes-or-no columns."""
    plain = {column: _plain(column) for column in table.columns}
    scores = {name.removesuffix("_flag") for name in plain.values() if name.endswith("_flag")}
    candidates = [
        column
        for column, name in plain.items()
        if name.removesuffix("_flag") not in scores and not _PREDICTED.match(name)
    ]
    suffixed = [column for column in candidates if output_name(column) != column.strip()]
    beside_scores = [column for column in suffixed if _plain(output_name(column)) in plain.values()]
    usual = [[c for c in candidates if re.fullmatch(pattern, plain[c])] for pattern in _USUAL_NAMES]
    if named := next((columns for columns in (beside_scores, usual[0], suffixed, *usual[1:]) if columns), None):
        return [column for column in named if _classes(table[column])] or named

    classes = {column: _classes(table[column]) for column in candidates}
    binary = [column for column in candidates if classes[column] == {"0", "1"}]
    repeating = [column for column in candidates if 1 < len(classes[column]) <= min(20, table.height / 2)]
    if binary and set(repeating) <= set(binary):
        return binary
    if len(repeating) == 1 and table.width == 2:
        return repeating
    raise InputError(
        f"cannot tell which column holds the labels; name one of {list_names(repeating or table.columns)} "
        "with --label-column"
    )


def _classes(column: pl.Series) -> set[str]:
    """The column's classes, or enough of them to show that it has many."""
    cells = column.head(1000) if column.dtype.is_nested() else column.unique().head(1000)
    return {key for key in map(class_key, cells.to_list()) if key is not None}


def _plain(name: str) -> str:
    return "_".join(re.split(r"[\s_-]+", name.strip().casefold()))
