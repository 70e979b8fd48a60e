"""Files of scores as a few compact arrays: about 23 bytes a post for two outputs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from distress.evaluation.metrics import Mask
from distress.evaluation.score_columns import flags_in, outputs_in, scores_in
from distress.evaluation.score_files import first_rows, iter_columns
from distress.evaluation.shares import FIRST_UNKNOWN_AUTHOR
from distress.posts import InputError, find_column
from distress.posts.columns import list_names, simplified
from distress.posts.dates import DateParser, find_date_column
from distress.posts.provenance import read_record

NO_DATE = np.iinfo(np.int32).max
MAX_GROUPS = 1_000_000

_AUTHOR_NAMES = ("authorkey", "authorid", "userid", "author", "user", "username", "screenname")
_NOBODY = ("", "[deleted]", "[removed]")


@dataclass(frozen=True)
class Scores:
    """One entry a post. `day` counts from 1970 in UTC, and `group` is a row of `groups`."""

    paths: tuple[Path, ...]
    probabilities: dict[str, NDArray[np.float32]]
    flags: dict[str, Mask]
    scored: Mask
    author: NDArray[np.uint32]
    day: NDArray[np.int32] | None
    group: NDArray[np.uint32] | None
    groups: pl.DataFrame
    date_column: str | None = None
    author_column: str | None = None
    reposts: int = 0
    model: str | None = None

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self.probabilities)

    def only(self, output: str) -> Scores:
        """The same posts with one output."""
        if output not in self.outputs:
            raise InputError(f"the scores have no output '{output}'; choose from {list_names(self.outputs)}")
        return replace(self, probabilities={output: self.probabilities[output]}, flags={output: self.flags[output]})

    @cached_property
    def knows_authors(self) -> bool:
        return bool(self.author.min() < FIRST_UNKNOWN_AUTHOR)

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same scores in the same order, whatever their format."""
        digest = blake2b(digest_size=4)
        for values in (self.scored, *(self.probabilities[name] for name in sorted(self.outputs))):
            digest.update(values.data)
        return digest.hexdigest()


def read_scores(
    paths: Sequence[Path],
    *,
    by: Sequence[str] = (),
    dated: bool = True,
    date_column: str | None = None,
    author_column: str | None = None,
) -> Scores:
    """Read the output of `distress score`. Several files count as one, in the order given."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("a file is named twice, so its posts would count twice; name each file once")
    model = _model(paths)
    # These grow in place; joining pieces at the end would need twice the memory.
    buffers: dict[object, bytearray] = defaultdict(bytearray)
    outputs: dict[str, str] = {}
    groups, rows, reposts = pl.DataFrame(), 0, 0
    date = author = None
    for path in paths:
        head = first_rows(path)
        outputs = _outputs(head, path, outputs)
        keys = list(dict.fromkeys(find_column(name, head.columns, str(path)) for name in by))
        author = _author_column(head, author_column, path)
        if dated:
            date = find_column(date_column or find_date_column(head.columns, str(path)), head.columns, str(path))
        parse = DateParser(str(path))
        kind = "kind" if "kind" in head.columns else None
        columns = [*outputs, *outputs.values(), *keys, *filter(None, (author, date, kind))]
        for frame in iter_columns(path, columns):
            for name, values in _scores(frame, outputs, path).items():
                buffers[name] += values.tobytes()
            buffers["author"] += _authors(frame, author, rows).tobytes()
            if date:
                days = parse(frame[date]).dt.date().to_physical()
                buffers["day"] += days.fill_null(NO_DATE).to_numpy().tobytes()
            if keys:
                groups, numbers = _number_groups(frame.select(keys), groups)
                buffers["group"] += numbers.tobytes()
            reposts += int((frame[kind].cast(pl.String) == "repost").sum()) if kind else 0
            rows += frame.height
    if not np.frombuffer(buffers["scored"], bool).any():
        raise InputError(f"{paths[0]} has no scored post; see the `status` column for why")
    return Scores(
        paths=tuple(paths),
        probabilities={name: np.frombuffer(buffers[name, "score"], np.float32) for name in outputs},
        flags={name: np.frombuffer(buffers[name, "flag"], bool) for name in outputs},
        scored=np.frombuffer(buffers["scored"], bool),
        author=np.frombuffer(buffers["author"], np.uint32),
        day=np.frombuffer(buffers["day"], np.int32) if dated else None,
        group=np.frombuffer(buffers["group"], np.uint32) if by else None,
        groups=groups,
        date_column=date,
        author_column=author,
        reposts=reposts,
        model=model,
    )


def _model(paths: Sequence[Path]) -> str | None:
    """The model that the files name. A change of model would pass for a trend."""
    records = [(read_record(path) or {}).get("model") for path in paths]
    models = {
        f"{model.get('name')} {model.get('version')} ({model.get('fingerprint')})": path
        for model, path in zip(records, paths, strict=True)
        if isinstance(model, dict)
    }
    if len(models) > 1:
        first, second, *_ = models.values()
        raise InputError(f"{first} and {second} were scored by different models; score all files with one")
    return next(iter(models), None)


def _outputs(head: pl.DataFrame, path: Path, earlier: dict[str, str]) -> dict[str, str]:
    outputs = outputs_in(head.columns)
    if not outputs:
        raise InputError(f"{path} has no scores (such as `stress` and `stress_flag`); run `distress score` first")
    if earlier and outputs != earlier:
        raise InputError(f"{path} has other outputs than the file before it; score all files with one model")
    return outputs


def _author_column(head: pl.DataFrame, named: str | None, path: Path) -> str | None:
    if named:
        return find_column(named, head.columns, str(path))
    columns = {simplified(name): name for name, kind in head.schema.items() if not kind.is_nested()}
    return next((columns[name] for name in _AUTHOR_NAMES if name in columns), None)


def _scores(frame: pl.DataFrame, outputs: dict[str, str], path: Path) -> dict[object, NDArray[Any]]:
    arrays: dict[object, NDArray[Any]] = {"scored": np.ones(frame.height, dtype=bool)}
    for name, flag_column in outputs.items():
        try:
            scores, flags = scores_in(frame[name]), flags_in(frame[flag_column])
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        arrays["scored"] &= (scores.is_not_null() & flags.is_not_null()).to_numpy()
        arrays[name, "score"] = scores.fill_null(0).to_numpy().astype(np.float32)
        arrays[name, "flag"] = flags.fill_null(False).to_numpy()
    return arrays


def _authors(frame: pl.DataFrame, column: str | None, first_row: int) -> NDArray[np.uint32]:
    """A 31-bit hash. Two authors who share one count as one, which can only widen an interval."""
    unknown = np.arange(first_row, first_row + frame.height, dtype=np.uint32) + np.uint32(FIRST_UNKNOWN_AUTHOR)
    if column is None:
        return unknown
    names = _as_text(frame[column])
    hashes = (names.hash().to_numpy() % FIRST_UNKNOWN_AUTHOR).astype(np.uint32)
    return np.where(names.fill_null("").is_in(_NOBODY).to_numpy(), unknown, hashes)


def _number_groups(keys: pl.DataFrame, known: pl.DataFrame) -> tuple[pl.DataFrame, NDArray[np.uint32]]:
    """Add the groups that are new, and give each row's place among all of them."""
    keys = pl.DataFrame([_as_text(column).replace("", None) for column in keys])
    if known.width:
        keys.columns = known.columns
    known = pl.concat([known if known.width else keys.clear(), keys.unique()]).unique(maintain_order=True)
    if known.height > MAX_GROUPS:
        raise InputError(f"--by gives more than {MAX_GROUPS:,} groups; choose a column with fewer values")
    numbered = keys.join(known.with_row_index("\0"), on=keys.columns, nulls_equal=True, maintain_order="left")
    return known, numbered["\0"].to_numpy().astype(np.uint32)


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested():
        raise InputError(f"'{column.name}' holds lists or records; choose a column with one value a post")
    return column.cast(pl.String).str.strip_chars()
