"""Mastodon statuses from the API, and the activities in an archive's outbox.json."""

import html
import re

from distress.posts.platforms.post import Platform, Post, field_at, titled
from distress.posts.records import Record

_EVERYONE = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")
# The server sanitises and rewrites the HTML, so a "<" always opens a tag.
_PARAGRAPH_END = re.compile(r"</(?:p|blockquote|pre|h\d)>")
_LINE_END = re.compile(r"<br\s*/?>|</li>")
_TAG = re.compile(r"<[^<>]*>")


def _text(warning: str | None, content: str) -> str:
    plain = html.unescape(_TAG.sub("", _LINE_END.sub("\n", _PARAGRAPH_END.sub("\n\n", content))))
    return titled(warning, plain.strip()) or ""


def _is_status(record: Record) -> bool:
    return "content" in record and ("spoiler_text" in record or {"visibility", "account"} <= record.keys())


def _read_status(status: Record) -> list[Post]:
    original = status.get("reblog") or status
    is_public = all(item.get("visibility", "public") in ("public", "unlisted") for item in (status, original))
    name = field_at(status, "account", "acct")
    post = Post(
        id=status["id"],
        created_at=status.get("created_at"),
        kind="repost" if original is not status else "comment" if status.get("in_reply_to_id") else "post",
        text=_text(original.get("spoiler_text"), original["content"]),
        # An account's id and short name differ from server to server; its address does not.
        author_id=field_at(status, "account", "url") or name or field_at(status, "account", "id"),
        author_name=name,
        hidden=None if is_public else "private",
        fields=status,
    )
    return [post]


def _is_activity(record: Record) -> bool:
    return record.get("type") in ("Create", "Announce") and "object" in record


def _read_activity(activity: Record) -> list[Post]:
    if activity["type"] not in ("Create", "Announce"):
        return []
    # A boost holds only the address of its original.
    note = activity["object"] if isinstance(activity["object"], dict) else {}
    audiences = [[item.get("to"), item.get("cc")] for item in (activity, note) if "to" in item or "cc" in item]
    is_public = bool(audiences) and all(any(map(_reaches_everyone, audience)) for audience in audiences)
    is_boost = activity["type"] == "Announce"
    address = str((not is_boost and note.get("id")) or activity.get("id") or "")
    author = activity.get("actor") or note.get("attributedTo")
    post = Post(
        # The rest of the address names the author.
        id=address.removesuffix("/activity").rpartition("/")[2] or None,
        created_at=activity.get("published") or note.get("published"),
        kind="repost" if is_boost else "comment" if note.get("inReplyTo") else "post",
        text=_text(note.get("summary"), note.get("content") or ""),
        author_id=author,
        author_name=author,
        hidden=None if is_public else "private",
        fields=activity,
    )
    return [post]


def _reaches_everyone(recipients: object) -> bool:
    return any(name in _EVERYONE for name in (recipients if isinstance(recipients, list) else [recipients]))


MASTODON = Platform("Mastodon", "mastodon", _is_status, _read_status)
MASTODON_ARCHIVE = Platform("Mastodon archive", "mastodon", _is_activity, _read_activity)
