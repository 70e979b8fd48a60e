"""The classes in one column of labels, and which of them is the positive one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

import numpy as np
from numpy.typing import NDArray

from distress.posts.errors import InputError

MAX_CLASSES = 200

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"}
# A spreadsheet saves TRUE and FALSE in the language of its user.
_YES = {"1", "true", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar"}
_NO = {"0", "false", "no", "n", "falsch", "faux", "falso", "onwaar"}
_NEGATION = re.compile(r"(no|non|not|without)\b|(no|non|not|un)(?=stress|depress|distress|anxi|suicid)")
_ABSENCE = re.compile(r"(neg|negative|none|control|normal|neutral|healthy|absent|other|low|minim\w+|ok|calm)$")
_CONDITION = re.compile(r"stress|depress|anxi|suicid|^(pos|positive|present|high|severe|case)$")


@dataclass(frozen=True)
class Column:
    """One column as targets [rows, outputs]. `keys` and `found` are its classes before any were merged."""

    targets: NDArray[np.float32]
    classes: tuple[str, ...]
    values: tuple[object, ...]
    keys: tuple[str, ...]
    found: tuple[str, ...]
    exclusive: bool = False


def class_key(value: object) -> str | None:
    """One spelling for each class: `1.0`, `True` and `Yes` are `1`. None means that there is no label."""
    text = "" if value is None else str(value).strip().casefold()
    if (number := _number(text)) is not None:
        return f"{number + 0:.12g}"
    text = " ".join(re.split(r"[\s_-]+", text)).strip()
    return None if text in _MISSING else "1" if text in _YES else "0" if text in _NO else text


def read_column(name: str, cells: Sequence[object], positive: Sequence[str]) -> Column:
    """Binary, soft, multi-class, or several classes a cell (a list, or `a;b`)."""
    spellings = [cell if cell is None else str(cell) for cell in cells]
    original = dict(zip(spellings, cells, strict=True))
    key_of = {spelling: class_key(spelling) for spelling in original}
    present = {key for key in key_of.values() if key is not None}
    if not present:
        raise InputError(f"the label column '{name}' is empty; fill it in, or name another with --label-column")
    if _is_soft(name, present, key_of, spellings):
        targets = np.array([[float(key_of[s] or "nan")] for s in spellings], dtype=np.float32)
        return Column(targets, ("0", "1"), (0, 1), ("1",), ("numbers from 0 to 1",))

    several = _split_cells(original)
    single = {s: [value] for s, value in original.items() if key_of[s] is not None}
    parts = single if several is None else several
    # Sorted, so that a class's name does not depend on the order of the rows.
    value_of = {
        key: value
        for value in sorted((value for values in parts.values() for value in values), key=str)
        if (key := class_key(value)) is not None
    }
    if present <= {"0", "1"}:
        value_of = {"0": 0, "1": 1} | value_of
    if len(value_of) > MAX_CLASSES:
        raise InputError(
            f"'{name}' has {len(value_of):,} different values, and labels may have {MAX_CLASSES} classes; "
            "name the label column with --label-column"
        )
    keys = sorted(value_of, key=lambda key: (_number(key) is None, _number(key), key))
    shown = {key: key if _number(str(value_of[key])) is not None else str(value_of[key]).strip() for key in keys}

    place = {key: index for index, key in enumerate(keys)}
    row_of = {spelling: index for index, spelling in enumerate(original)}
    rows = np.full((len(original), len(keys)), np.nan, dtype=np.float32)
    for spelling, values in parts.items():
        rows[row_of[spelling]] = 0
        rows[row_of[spelling], [place[key] for key in map(class_key, values) if key is not None]] = 1
    members = rows[[row_of[spelling] for spelling in spellings]]

    found = tuple(shown[key] for key in keys)
    wanted = set(map(class_key, positive))
    yes = [key for key in keys if key in wanted]
    if not yes and (len(keys) == 1 or (len(keys) == 2 and several is None)):
        yes = _guess_positive(name, keys)
    elif not yes:
        return Column(members, found, tuple(map(value_of.get, keys)), tuple(keys), found, several is None)
    sides = [[key for key in keys if key not in yes], yes]
    classes = tuple(" or ".join(shown[key] for key in side) or "none" for side in sides)
    as_given = tuple(value_of[s[0]] if len(s) == 1 else text for s, text in zip(sides, classes, strict=True))
    targets = (members * np.isin(keys, yes)).max(axis=1, keepdims=True).astype(np.float32)
    return Column(targets, classes, as_given, tuple(keys), found)


def _is_soft(
    name: str, present: set[str], key_of: dict[str | None, str | None], spellings: Sequence[str | None]
) -> bool:
    numbers = {key: _number(key) for key in present}
    fractions = [n for n in numbers.values() if n is not None and not n.is_integer()]
    odd = {key for key, n in numbers.items() if n is None or not 0 <= n <= 1}
    if not fractions or not odd:
        return bool(fractions)
    if any(re.fullmatch(r"[1-9]\d*,\d+(,\d+)*", spelling or "") for spelling in key_of):
        return False  # Lists of class numbers, not decimal commas.
    row = next(row for row, spelling in enumerate(spellings) if key_of[spelling] in odd)
    raise InputError(
        f"'{name}' holds fractions, but row {row + 1} has '{spellings[row]:.40}'; "
        "soft labels must all be numbers from 0 to 1"
    )


def _split_cells(original: dict[str | None, object]) -> dict[str | None, list[object]] | None:
    """Each cell's classes, if cells are lists or join classes that also stand alone."""
    parts: dict[str | None, list[object]] = {}
    bracketed = False
    for spelling in original:
        if spelling is not None and class_key(spelling) is not None:
            text = spelling.strip()
            bracketed |= text.startswith("[") and text.endswith("]")
            parts[spelling] = [part.strip(" '\"") for part in re.split(r"[;|,]", text.strip("[]"))]
    alone = {class_key(values[0]) for values in parts.values() if len(values) == 1}
    joined = [set(map(class_key, values)) for values in parts.values() if len(values) > 1]
    return parts if bracketed or any(len(keys) > 1 and keys <= alone for keys in joined) else None


def _guess_positive(column: str, keys: Sequence[str]) -> list[str]:
    """The class that names the condition; failing that the later one, as in scikit-learn."""

    def leaning(key: str) -> int:
        if _NEGATION.match(key):
            return -2
        if _ABSENCE.match(key):
            return -1
        return int(key == class_key(column)) + bool(_CONDITION.search(key))

    if len(keys) == 1:
        return [key for key in keys if leaning(key) >= 0]
    return [max(reversed(keys), key=leaning)]


def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", ".").replace("_", " "))
    except ValueError:
        return None
    return number if isfinite(number) else None
