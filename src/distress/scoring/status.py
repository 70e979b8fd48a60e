"""Whether a post can be scored, and if not, why."""

from enum import StrEnum

import numpy as np

from distress.scoring.language import is_english
from distress.scoring.pieces import chunks_of
from distress.scoring.tokens import Ids, TextPreparer

MAX_CHARACTERS = 100_000
_REMOVAL_NOTICES = frozenset({"[removed]", "[deleted]", "[deletedbyuser]", "[removedbyreddit]", "[removedbymoderator]"})
_NO_IDS = np.empty(0, np.int32)


class Status(StrEnum):
    OK = "ok"
    EMPTY = "empty"
    DELETED = "deleted"
    NOT_ENGLISH = "not_english"
    TOO_LONG = "too_long"
    UNREADABLE = "unreadable"  # given by whoever reads the file


def screen(text: str | None, *, english_only: bool = True) -> tuple[Status, list[str]]:
    """The status that a post has for any model, and its chunks if that is `ok`."""
    if not text:
        return Status.EMPTY, []
    if len(text) > MAX_CHARACTERS:
        return Status.TOO_LONG, []
    chunks = chunks_of(text)
    if not chunks:
        return Status.EMPTY, []
    if len(chunks) < 9 and chunks[0][0] == "[" and _is_removal_notice("".join(chunks).lower()):
        return Status.DELETED, []
    if english_only and not is_english(chunks):
        return Status.NOT_ENGLISH, []
    return Status.OK, chunks


def status_and_ids(text: str | None, preparer: TextPreparer, *, english_only: bool) -> tuple[Status, Ids]:
    status, chunks = screen(text, english_only=english_only)
    if status is not Status.OK:
        return status, _NO_IDS
    return (status, preparer.ids_of_chunks(chunks)) if preparer.has_words(chunks) else (Status.EMPTY, _NO_IDS)


def _is_removal_notice(squeezed: str) -> bool:
    # A removed post's title and body can each be a notice.
    return all(f"{notice}]" in _REMOVAL_NOTICES for notice in squeezed.removesuffix("]").split("]"))
