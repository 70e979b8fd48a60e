"""What all platforms' readers have in common."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from distress.posts.records import Record

Kind = Literal["post", "comment", "repost", "title only"]
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,10};)")
_REMOVED = frozenset(("[removed]", "[deleted]"))


class Post(msgspec.Struct, kw_only=True):
    id: object
    created_at: object
    kind: Kind
    text: str
    # What --keep looks into.
    fields: Record
    community: object = None
    # Stays the same when the author changes name, where the platform has such an id.
    author_id: object = None
    author_name: object = None
    hidden: Literal["private", "withdrawn"] | None = None


@dataclass(frozen=True)
class Platform:
    name: str
    # Authors of one site get the same key, whichever of its formats they come in.
    site: str
    recognises: Callable[[Record], bool]
    # Gives no posts for an event of another kind, and raises if the record is not what it should be.
    read: Callable[[Record], Sequence[Post]]
    # The only top-level fields that `read` needs, where skipping the others pays.
    fields: tuple[str, ...] = ()
    # For a stream's notice that a post was deleted: the author's id and the post's.
    withdrawal: Callable[[Record], tuple[str, str] | None] | None = None


def field_at(record: Any, *path: str) -> Any:
    """A nested value, or None where the path ends early."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record


def unescaped(text: str) -> str:
    """Undo HTML escapes, which Reddit and X can apply twice."""
    if "&" not in text:
        return text
    # Only with the semicolon: html.unescape alone would turn "a&copy=1" into "a©=1".
    return _ENTITY.sub(lambda found: html.unescape(f"&{found[1]}"), text)


def is_gone(body: str | None) -> bool:
    return not body or body.isspace() or body.strip() in _REMOVED


def titled(title: str | None, body: str | None) -> str | None:
    """A title and its body as one post. The title outlives a removed body."""
    if not title:
        return body
    return title if is_gone(body) else f"{title}\n\n{body}"
