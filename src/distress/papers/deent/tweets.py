"""The paper's tweets, or COVIDSenti's in their place."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from distress.posts import InputError, open_posts


class Tweets(NamedTuple):
    """A tweet's row id is its position in `texts`."""

    source: str
    texts: list[str | None]
    opens_with_description: bool = False


def read_tweets(data: Path | None) -> Tweets:
    """`data` is the paper's file, any other file of posts, COVIDSenti's folder, or that folder's parent."""
    if data is None:
        raise InputError(
            "DEENT needs tweets. Pass --data with clean_tweet_Dec19ToDec20.csv from IEEE DataPort, "
            "or with COVIDSenti's folder."
        )
    if not data.is_dir():
        with open_posts(data) as source:
            is_the_papers = {"text", "sentiment"} <= {name.lower() for name in source.schema}
            return Tweets(data.name, [text for batch in source for text in batch.texts], is_the_papers)
    parts = sorted(data.glob("COVIDSenti-?.csv")) or sorted(data.glob("covidsenti/COVIDSenti-?.csv"))
    if not parts:
        raise InputError(f"{data} holds no COVIDSenti-A.csv. Pass COVIDSenti's folder, or a file of tweets.")
    with open_posts(parts, text_column="tweet") as source:
        return Tweets("COVIDSenti", [text and _as_first_typed(text) for batch in source for text in batch.texts])


def _as_first_typed(text: str) -> str:
    """COVIDSenti's UTF-8 was once read as Mac Roman, which turns signs into letters that cleaning keeps."""
    with suppress(UnicodeError):
        return text.encode("mac_roman").decode()
    return text
