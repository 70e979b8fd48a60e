"""What the store holds, and what a person's answer means."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from distress.model import Model
from distress.posts.labels_classes import read_column
from distress.scoring import Status

MAX_NOTE_CHARACTERS = 5_000

Labels = list[Literal[0, 1] | None]


class Outputs(Struct, frozen=True):
    """The questions that a batch asks, as they were when it was added."""

    names: tuple[str, ...]
    exclusive: bool
    # Empty, like the fingerprint, for a sheet: that is labelled without scores.
    thresholds: tuple[float, ...] = ()
    fingerprint: str = ""
    # Of exclusive classes, the one that is no worry.
    calm: int | None = None

    @classmethod
    def of(cls, model: Model) -> Outputs:
        names, exclusive = model.names, model.manifest.exclusive
        calm = names.index(reduce(_calmer, names)) if exclusive else None
        return cls(names, exclusive, tuple(model.thresholds.tolist()), model.fingerprint, calm)

    @property
    def blind(self) -> bool:
        return not self.fingerprint

    def outcome(self, row: Mapping[str, Any]) -> tuple[str, list[float] | None, list[int] | None]:
        """The status, the scores and the flags in a row of `model.score`."""
        if self.blind or row["status"] != Status.OK:
            return row["status"], None, None
        return (row["status"], [row[name] for name in self.names], [int(row[f"{name}_flag"]) for name in self.names])

    def flagged(self, flags: Sequence[int]) -> bool:
        return any(flags) if self.calm is None else not flags[self.calm]

    def worry(self, status: str, scores: Sequence[float] | None, flags: Sequence[int] | None) -> float:
        """Flagged posts first, then those that the model could not read, then the rest; each by score."""
        if scores is None or flags is None:
            return -1 if status in (Status.EMPTY, Status.DELETED) else 1.5
        return 2 * self.flagged(flags) + (max(scores) if self.calm is None else 1 - scores[self.calm])


class Batch(Struct):
    """One file that was added."""

    name: str
    outputs: Outputs
    # The copy that is read, in the store's work folder, and the column that the user chose.
    upload: str
    text_column: str | None
    # The columns that the reader took the posts from.
    text_columns: tuple[str, ...]
    added: str
    notes: list[str]
    state: Literal["scoring", "done", "stopped"] = "scoring"
    rows: int = 0
    share: float = 0
    problem: str | None = None
    id: int = 0


class Answer(Struct, frozen=True, forbid_unknown_fields=True):
    """What a person said about a post: a label for each output, or a skip, or nothing yet."""

    labels: Labels | None = None
    skipped: bool = False
    note: Annotated[str, Meta(max_length=MAX_NOTE_CHARACTERS)] = ""

    def decision(self, flags: Sequence[int] | None) -> str:
        """To agree is to accept every flag. The labels are what is kept, so they outlive a change of model."""
        if self.labels is None:
            return "skip" if self.skipped else ""
        return "labelled" if flags is None else "agree" if list(flags) == self.labels else "disagree"


class NewPost(Struct):
    # The same in every file that holds this post.
    key: bytes
    text: str
    # A few short cells that tell the moderator where the post is.
    details: dict[str, str]
    status: str
    scores: list[float] | None
    flags: list[int] | None
    answer: Answer


class Post(Struct):
    id: int
    batch: int
    row: int
    status: str
    pinned: int
    scores: list[float] | None
    flags: list[int] | None
    answer: Answer
    decision: str
    # Rises with each saved answer, so that a tab cannot save over one that it has not seen.
    version: int
    details: dict[str, str]
    text: str


def _calmer(first: str, second: str) -> str:
    """The one that `train` would take for the negative class."""
    return first if read_column("", [first, second], ()).targets[0, 0] == 0 else second
