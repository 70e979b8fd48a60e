"""Reddit submissions and comments, as Pushshift and Arctic Shift dump them."""

from distress.posts.platforms.post import Kind, Platform, Post, field_at, is_gone, titled, unescaped
from distress.posts.records import Record

# Reddit's own words for a title that is gone, and the marks that the scorer knows.
_GONE = {
    "[deleted by user]": "[deleted]",
    "[ Removed by Reddit ]": "[removed]",
    "[ Removed by moderator ]": "[removed]",
}


def _recognises(record: Record) -> bool:
    return "created_utc" in record and any(name in record for name in ("title", "selftext", "body"))


def _read(record: Record) -> list[Post]:
    kind, text = _submission(record) if "title" in record or "selftext" in record else _comment(record)
    author = record.get("author")
    author = None if author in ("[deleted]", "[removed]", "") else author
    community = record.get("subreddit")
    post = Post(
        id=record.get("id"),
        created_at=record.get("created_utc"),
        # A profile's subreddit is named after its author.
        community="(profile)" if str(community).startswith("u_") else community,
        kind=kind,
        text=unescaped(_GONE.get(text, text)),
        author_id=author and str(author).lower(),
        author_name=author,
        fields=record,
    )
    if field_at(record, "_meta", "was_deleted_later"):
        post.hidden = "withdrawn"
    elif record.get("subreddit_type") in ("private", "gold_only", "employees_only"):
        post.hidden = "private"
    return [post]


def _comment(record: Record) -> tuple[Kind, str]:
    return "comment", _text(record["body"])


def _submission(record: Record) -> tuple[Kind, str]:
    title, body = _text(record.get("title")), _text(record.get("selftext") or record.get("body"))
    if parents := record.get("crosspost_parent_list"):
        return "repost", titled(title, _text(parents[0].get("selftext"))) or ""
    return "title only" if title and is_gone(body) else "post", titled(title, body) or ""


def _text(value: object) -> str:
    return "" if value is None else str(value)


REDDIT = Platform(
    "Reddit",
    "reddit",
    _recognises,
    _read,
    fields=(
        *("id", "created_utc", "subreddit", "subreddit_type", "author", "_meta"),
        *("title", "selftext", "body", "crosspost_parent_list"),
    ),
)
