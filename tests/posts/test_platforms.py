"""Platform exports in each platform's documented shape. Posts and names are model-written."""

import json
from datetime import UTC, datetime

import pytest

from distress.posts import Filters, InputError, open_posts, streams
from distress.posts.authors import KEY_FILE_VARIABLE, key_path

COLUMNS = ["id", "created_at", "community", "kind", "text", "author_key"]
WHEN = datetime(2020, 3, 1, 12, tzinfo=UTC)
UNIX, ISO, X_DATE = 1583064000, "2020-03-01T12:00:00.000Z", "Sun Mar 01 12:00:00 +0000 2020"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


def submission(number, **fields):
    base = {"id": f"s{number}", "created_utc": UNIX, "subreddit": "Gardening", "author": "user_a", "edited": False}
    return base | {"title": "Slugs", "selftext": "They ate it all", **fields}


def tweet(number, **fields):
    user = {"id_str": "9", "screen_name": "user_a", "protected": False}
    return {"id": 1.05e18, "id_str": f"105011862119892172{number}", "created_at": X_DATE, "user": user, **fields}


def tweet_v2(number, text, **fields):
    return {"id": str(number), "text": text, "created_at": ISO, "author_id": "9", **fields}


def event(key, operation="create", collection="app.bsky.feed.post", **record):
    commit = {"operation": operation, "collection": collection, "rkey": key, "record": {"createdAt": ISO, **record}}
    return {"did": "did:plc:user_a", "time_us": UNIX * 10**6, "kind": "commit", "commit": commit}


def status(number, content, **fields):
    base = {"id": str(number), "created_at": ISO, "visibility": "public", "spoiler_text": "", "reblog": None}
    return base | {"account": {"acct": "user_a"}, "content": content, **fields}


def activity(number, content, to=(PUBLIC,), cc=()):
    address = f"https://example.org/users/user_a/statuses/{number}"
    note = {"id": address, "type": "Note", "content": content, "summary": None, "to": to, "cc": cc}
    base = {"id": f"{address}/activity", "type": "Create", "actor": "https://example.org/users/user_a"}
    return base | {"published": ISO, "to": to, "cc": cc, "object": note}


def archive(variable, *tweets):
    items = [{"tweet": {"id_str": str(n), "created_at": X_DATE, **fields}} for n, fields in enumerate(tweets, 1)]
    return f"window.YTD.{variable}.part0 = {json.dumps(items, indent=2)}"


PAGE = {
    "data": [
        tweet_v2(1, "cut…", note_tweet={"text": "the whole note"}),
        tweet_v2(2, "RT @user_b: cut…", referenced_tweets=[{"type": "retweeted", "id": "7"}]),
        tweet_v2(3, "me too", referenced_tweets=[{"type": "replied_to", "id": "7"}]),
        tweet_v2(4, "locked", author_id="8"),
    ],
    "includes": {
        "tweets": [tweet_v2(7, "cut…", note_tweet={"text": "the original"})],
        "users": [{"id": "9", "username": "user_a"}, {"id": "8", "username": "user_b", "protected": True}],
    },
}
BOOST = {**activity(4, ""), "type": "Announce", "object": "https://example.org/users/user_b/statuses/9"}
OUTBOX = [
    activity(1, "<p>open</p>"),
    activity(2, "<p>unlisted</p>", to=["https://example.org/followers"], cc=[PUBLIC]),
    activity(3, "<p>direct</p>", to=["https://example.org/users/user_b"]),
    BOOST,
]

# For each file: its content, the kind and text of each post, and what is left out.
EXPORTS = {
    "RS.jsonl": (
        [
            submission(1, selftext="a &amp;amp; b&amp;#x200B; ?x=1&copy=2"),
            submission(2, selftext="[removed]", created_utc=str(UNIX), edited=1583064100.0),
            {"id": "s3", "created_utc": float(UNIX), "title": "A link", "author": "user_a"},
            submission(4, _meta={"was_deleted_later": True}),
            submission(5, selftext="", crosspost_parent_list=[{"selftext": "From elsewhere"}]),
            submission(6, subreddit="u_user_a"),
            submission(7, subreddit_type="private"),
        ],
        [
            ("post", "Slugs\n\na & b\u200b ?x=1&copy=2"),
            ("title only", "Slugs"),
            ("title only", "A link"),
            ("repost", "Slugs\n\nFrom elsewhere"),
            ("post", "Slugs\n\nThey ate it all"),
        ],
        {"withdrawn": 1, "private": 1},
    ),
    "RC.jsonl": (
        [{"id": "c1", "created_utc": UNIX, "author": "user_a", "body": "&gt; quoted"}],
        [("comment", "> quoted")],
        {},
    ),
    "v1.jsonl": (
        [
            {"limit": {"track": 5}},
            tweet(1, text="cut…", extended_tweet={"full_text": "all of it &amp; more"}),
            tweet(2, text="RT @user_b: cut…", retweeted_status=tweet(0, text="cut…", full_text="the original")),
            tweet(3, full_text="me too", in_reply_to_status_id_str="1"),
            tweet(4, text="locked", user={"id_str": "8", "protected": True}),
            tweet(5, text="regretted"),
            {"delete": {"status": {"id_str": "1050118621198921725", "user_id_str": "9"}}},
        ],
        [("post", "all of it & more"), ("repost", "the original"), ("comment", "me too")],
        {"private": 1, "withdrawn": 1, "not posts": 2},
    ),
    "pages.jsonl": (
        [{"errors": [{"title": "Not Found Error"}]}, PAGE, {"data": tweet_v2(5, "streamed")}],
        [("post", "the whole note"), ("repost", "the original"), ("comment", "me too"), ("post", "streamed")],
        {"private": 1, "not posts": 1},
    ),
    "flattened.jsonl": (
        [
            tweet_v2(1, "RT @user_b: cut…", referenced_tweets=[{"type": "retweeted", "id": "7", "text": "whole"}]),
            tweet_v2(2, "RT @user_b: cut…", referenced_tweets=[{"type": "retweeted", "id": "7"}]),
        ],
        [("repost", "whole"), ("repost", "cut…")],
        {},
    ),
    "tweets.js": (
        archive("tweets", {"full_text": "mine"}, {"full_text": "RT @user_b: theirs"}),
        [("post", "mine"), ("repost", "theirs")],
        {},
    ),
    "jetstream.jsonl": (
        [
            {"did": "did:plc:user_a", "time_us": 1, "kind": "identity", "identity": {}},
            event("a", text="hello &amp; goodbye"),
            event("b", collection="app.bsky.feed.like"),
            event("c", text="regretted"),
            {
                "$type": "message",
                "payload": {"did": "did:plc:user_a", **event("d", text="newer", reply={"root": {}})["commit"]},
            },
            event("c", operation="delete"),
        ],
        [("post", "hello &amp; goodbye"), ("comment", "newer")],
        {"not posts": 3, "withdrawn": 1},
    ),
    "statuses.json": (
        json.dumps(
            [
                status(1, '<p>a &lt;b&gt;<br>c</p><p><a href="x">#<span>tag</span></a></p>', spoiler_text="Work"),
                status(2, "", reblog=status(9, "<p>the original</p>")),
                status(3, "<p>for followers</p>", visibility="private"),
                status(4, "<p>for you</p>", visibility="direct"),
                status(5, "<p>quiet</p>", visibility="unlisted", in_reply_to_id="1"),
            ]
        ),
        [("post", "Work\n\na <b>\nc\n\n#tag"), ("repost", "the original"), ("comment", "quiet")],
        {"private": 2},
    ),
    "outbox.json": (
        json.dumps({"@context": ["x"], "type": "OrderedCollection", "orderedItems": OUTBOX}),
        [("post", "open"), ("post", "unlisted"), ("repost", "")],
        {"private": 1},
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_public_posts_and_no_names(name, save, read):
    content, expected, left_out = EXPORTS[name]
    source = open_posts(save(name, content))
    (batch,) = source
    assert batch.table.columns == COLUMNS
    assert batch.table.select("kind", "text").rows() == expected
    assert batch.texts == [text for _, text in expected]
    assert set(batch.table["created_at"]) == {WHEN}
    assert batch.table["id"].is_unique().all()
    assert batch.table["author_key"].null_count() == 0
    assert batch.table["author_key"].n_unique() == 1
    assert "user_" not in batch.table.write_csv()
    assert +source.left_out == left_out

    hidden = left_out.get("private", 0) + left_out.get("withdrawn", 0)
    assert read(source.files, filters=Filters(include_private=True)).height == len(expected) + hidden


def test_tweet_ids_keep_every_digit(save, read):
    assert read(save("v1.jsonl", [tweet(8, text="hi")]))["id"].to_list() == ["1050118621198921728"]


def test_a_dump_with_a_2_gib_window_in_several_frames(save, read):
    def frame(record):
        packer = streams.zstd.ZstdCompressor(options={streams.zstd.CompressionParameter.window_log: 31})
        return packer.compress(json.dumps(record).encode() + b"\n") + packer.flush()

    content = frame(submission(1)) + frame(submission(2))
    with pytest.raises(streams.zstd.ZstdError):
        streams.zstd.decompress(content)
    assert read(save("RS_2020-03.zst", content))["id"].to_list() == ["s1", "s2"]


@pytest.mark.parametrize("bad", [b'{"id": "s0", "tit', b"[1]", b"{}", b"\xff\x00 noise"])
@pytest.mark.parametrize("place", [0, 1, 600])
def test_one_bad_line_is_one_unreadable_row(bad, place, save, read):
    lines = [json.dumps(submission(number)).encode() for number in range(600)]
    lines.insert(place, bad)
    posts = read(save("RS_2020-03.zst", streams.zstd.compress(b"\n".join(lines))))
    assert posts.height == 601
    assert posts["unreadable"].arg_true().to_list() == [place]


def test_other_fields_come_only_when_kept(save, read):
    path = save("RS.jsonl", [submission(number, score=number, media={"kind": "image"}) for number in range(600)])
    posts = read(path, keep=["author", "score", "media.kind", "id"])
    assert posts.select("author", "score", "media.kind", "id_2").row(-1) == ("user_a", "599", "image", "s599")
    assert read(path, text_column="title")["read"][-1] == "Slugs"
    with pytest.raises(InputError, match="no field 'scroe'"):
        open_posts(save("small.jsonl", [submission(1)]), keep=["scroe"])


def test_author_keys_depend_on_the_key_file(save, read, tmp_path, monkeypatch):
    authors = ["user_a", "User_A", "user_b", "[deleted]"]
    path = save("RS.jsonl", [submission(1, author=author) for author in authors])
    first, same, other, deleted = read(path)["author_key"]
    assert (first == same != other) and deleted is None
    assert read(path)["author_key"][0] == first

    monkeypatch.setenv(KEY_FILE_VARIABLE, str(tmp_path / "new" / "author.key"))
    assert read(path)["author_key"][0] != first
    key_path().write_bytes(b"")
    with pytest.raises(InputError, match=r"author key .* is damaged"):
        read(path)


def test_the_folder_of_an_x_archive(save, tmp_path):
    save("Your archive.html", "<html>")
    save("data/README.txt", "About this archive")
    save("data/direct-messages.js", 'window.YTD.direct_messages.part0 = [{"dmConversation": {}}]')
    save("data/community-tweet.js", archive("community_tweet"))
    save("data/deleted-tweets.js", archive("deleted_tweets", {"full_text": "regretted"}))
    save("data/twitter-circle-tweet.js", archive("twitter_circle_tweet", {"full_text": "for friends"}))
    save("data/tweets.js", archive("tweets", {"full_text": "mine"}))
    source = open_posts(tmp_path)
    assert [batch.texts for batch in source] == [["mine"]]
    assert +source.left_out == {"withdrawn": 1, "private": 1}


def test_the_folder_of_a_mastodon_archive(save, read, tmp_path):
    save("actor.json", '{"type": "Person", "summary": "a short note about me"}')
    save("likes.json", '{"orderedItems": ["https://example.org/1"]}')
    save("outbox.json", EXPORTS["outbox.json"][0])
    assert read(tmp_path)["id"].to_list() == ["1", "2", "4"]


def test_only_private_posts(save, read):
    with pytest.raises(InputError, match=r"1 private. Add --include-private"):
        read(save("statuses.jsonl", [status(1, "for you", visibility="direct")]))
