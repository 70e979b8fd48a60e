"""One reader for each platform's records."""

from collections.abc import Iterable

from distress.posts.platforms.bluesky import BLUESKY
from distress.posts.platforms.mastodon import MASTODON, MASTODON_ARCHIVE
from distress.posts.platforms.post import Platform
from distress.posts.platforms.reddit import REDDIT
from distress.posts.platforms.x import X_ARCHIVE, X_V1, X_V2
from distress.posts.records import BadRecord, Record

PLATFORMS = (REDDIT, X_V1, X_V2, X_ARCHIVE, BLUESKY, MASTODON, MASTODON_ARCHIVE)


def recognise(records: Iterable[Record | BadRecord]) -> Platform | None:
    """The platform of the first record that shows one. Streams often start with notices or errors."""
    readable = (record for record in records if isinstance(record, dict))
    return next((platform for record in readable for platform in PLATFORMS if platform.recognises(record)), None)
