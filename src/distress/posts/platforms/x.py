"""Tweets from X's API v1.1 and v2 (also through twarc2), and from an account's archive."""

import re

from distress.posts.platforms.post import Kind, Platform, Post, field_at, unescaped
from distress.posts.records import Record

_RETWEET_PREFIX = re.compile(r"^RT @\w+: ")
_V1_NOTICES = frozenset(
    ("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "info")
)
_V2_FIELDS = frozenset(("edit_history_tweet_ids", "__twarc", "referenced_tweets", "note_tweet", "public_metrics"))


def _whole_text(tweet: Record) -> str:
    long_text = field_at(tweet, "note_tweet", "text") or field_at(tweet, "extended_tweet", "full_text")
    return unescaped(long_text or (tweet["full_text"] if "full_text" in tweet else tweet["text"]))


def _kind_and_text(tweet: Record, original: Record | None, *, is_reply: bool) -> tuple[Kind, str]:
    # Where the original is missing, only the prefix shows a retweet. It holds a name, so it goes.
    text, prefixes = _RETWEET_PREFIX.subn("", _whole_text(original or tweet))
    return "repost" if original or prefixes else "comment" if is_reply else "post", text


def _is_v1(record: Record) -> bool:
    return "id_str" in record and not {"text", "full_text"}.isdisjoint(record)


def _read_v1(tweet: Record) -> list[Post]:
    if not _V1_NOTICES.isdisjoint(tweet) and "id_str" not in tweet:
        return []
    original = tweet.get("retweeted_status")
    is_reply = bool(tweet.get("in_reply_to_status_id_str") or tweet.get("in_reply_to_status_id"))
    kind, text = _kind_and_text(tweet, original, is_reply=is_reply)
    is_protected = field_at(tweet, "user", "protected") or field_at(original, "user", "protected")
    name = field_at(tweet, "user", "screen_name")
    post = Post(
        id=tweet.get("id_str") or tweet["id"],
        created_at=tweet.get("created_at"),
        community=tweet.get("community_id_str"),
        kind=kind,
        text=text,
        author_id=field_at(tweet, "user", "id_str") or field_at(tweet, "user", "id") or name,
        author_name=name,
        hidden="withdrawn" if tweet.get("deleted_at") else "private" if is_protected else None,
        fields=tweet,
    )
    return [post]


def _v1_withdrawal(record: Record) -> tuple[str, str] | None:
    status = field_at(record, "delete", "status")
    return (field_at(status, "user_id_str"), field_at(status, "id_str")) if status else None


def _is_archived(record: Record) -> bool:
    return isinstance(record.get("tweet"), dict) and "full_text" in record["tweet"]


def _is_v2(record: Record) -> bool:
    if "data" in record:
        first = record["data"][0] if record["data"] and isinstance(record["data"], list) else record["data"]
        is_page = not {"includes", "meta", "__twarc"}.isdisjoint(record)
        return isinstance(first, dict) and ((is_page and {"id", "text"} <= first.keys()) or _is_v2(first))
    has_own_field = not _V2_FIELDS.isdisjoint(record) or {"author_id", "created_at"} <= record.keys()
    return has_own_field and "id" in record and "text" in record


def _read_v2(record: Record) -> list[Post]:
    if "id" in record:
        return [_v2_post(record, {}, {})]
    if {"data", "errors", "meta"}.isdisjoint(record):
        raise KeyError("data")
    data = record.get("data") or []
    tweets, users = (
        {item["id"]: item for item in field_at(record, "includes", name) or ()} for name in ("tweets", "users")
    )
    return [_v2_post(tweet, tweets, users) for tweet in (data if isinstance(data, list) else [data])]


def _v2_post(tweet: Record, tweets: dict[str, Record], users: dict[str, Record]) -> Post:
    def author_of(tweet: Record) -> Record:
        return tweet.get("author") or users.get(tweet.get("author_id", ""), {})

    references = {item["type"]: tweets.get(item["id"], item) for item in tweet.get("referenced_tweets") or ()}
    original = references.get("retweeted", {})
    kind, text = _kind_and_text(tweet, original if "text" in original else None, is_reply="replied_to" in references)
    author = author_of(tweet)
    return Post(
        id=tweet["id"],
        created_at=tweet.get("created_at"),
        community=tweet.get("community_id"),
        kind="repost" if original else kind,
        text=text,
        author_id=tweet.get("author_id") or author.get("id"),
        author_name=author.get("username"),
        hidden="private" if author.get("protected") or author_of(original).get("protected") else None,
        fields={**tweet, "author": author},
    )


X_V1 = Platform("X API v1.1", "x", _is_v1, _read_v1, withdrawal=_v1_withdrawal)
X_V2 = Platform("X API v2", "x", _is_v2, _read_v2)
X_ARCHIVE = Platform("X archive", "x", _is_archived, lambda record: _read_v1(record["tweet"]))
