"""Bluesky's Jetstream events, in the first format (`commit`) and the newer one (`payload`)."""

from distress.posts.platforms.post import Platform, Post
from distress.posts.records import Record

_POSTS = "app.bsky.feed.post"


def _recognises(record: Record) -> bool:
    event = record.get("payload", record)
    is_event = isinstance(event, dict) and str(event.get("did")).startswith("did:")
    return is_event and ("payload" in record or not {"time_us", "commit"}.isdisjoint(record))


def _commit(record: Record, operation: str) -> Record | None:
    event = record.get("payload", record)
    if "did" not in event and "$type" not in record:
        raise KeyError("did")
    commit = {**event, **(event.get("commit") or {})}
    return commit if commit.get("collection") == _POSTS and commit.get("operation", "create") == operation else None


def _read(record: Record) -> list[Post]:
    commit = _commit(record, "create")
    if commit is None:
        return []
    content = commit["record"]
    post = Post(
        # The post's full address would name its author.
        id=commit.get("rkey"),
        created_at=content.get("createdAt") or commit.get("time_us") or commit.get("time"),
        kind="comment" if content.get("reply") else "post",
        text=content["text"],
        author_id=commit["did"],
        author_name=commit["did"],
        fields=record,
    )
    return [post]


def _withdrawal(record: Record) -> tuple[str, str] | None:
    commit = _commit(record, "delete")
    return (commit["did"], commit["rkey"]) if commit else None


BLUESKY = Platform("Bluesky Jetstream", "bluesky", _recognises, _read, withdrawal=_withdrawal)
