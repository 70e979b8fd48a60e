"""Filters, dates, and several files in one run."""

from datetime import UTC, date, datetime

import polars as pl
import pytest

from distress.posts import Filters, InputError, open_posts, open_writer
from distress.posts.dates import DateParser, parse_date

APRIL_3 = datetime(2020, 4, 3, tzinfo=UTC)


@pytest.fixture
def dump(save):
    def post(day):
        fields = {"body": "a comment"} if day % 2 else {"title": "A title", "selftext": "a body"}
        when = datetime(2020, 4, day, tzinfo=UTC).timestamp()
        return {"id": day, "created_utc": when, "subreddit": "Cats" if day <= 6 else "dogs", **fields}

    return save("dump.jsonl", [*map(post, range(1, 11)), "not a post"])


def test_filters_combine_and_every_post_is_counted_once(dump):
    filters = Filters(communities=("r/cats",), kinds=("comment",), since=APRIL_3, before=parse_date("2020-04-05", ""))
    source = open_posts(dump, filters=filters)
    assert [batch.table["id"].to_list() for batch in source] == [["3"]]
    assert +source.left_out == {
        "unreadable": 1,
        "other communities": 4,
        "other kinds": 3,
        "too early": 1,
        "too late": 1,
    }


def test_a_filter_that_matches_nothing(dump, read):
    with pytest.raises(InputError, match=r"No post is left.*10 other communities.*Widen"):
        read(dump, filters=Filters(communities=("birds",)))


@pytest.mark.parametrize(
    "options", [{"kinds": ("reply",)}, {"sample": 0}, {"sample": 10}, {"since": APRIL_3, "before": APRIL_3}]
)
def test_impossible_filters(options):
    with pytest.raises(InputError):
        Filters(**options)


def test_a_sample_is_seeded_and_independent_of_other_filters(save, read):
    path = save("posts.csv", "id,community,text\n" + "".join(f"{n},{'ab'[n % 2]},hi\n" for n in range(5_000)))
    sample = read(path, filters=Filters(sample=0.1))
    assert 430 < sample.height < 570
    assert not sample.equals(read(path, filters=Filters(sample=0.1, seed=1)))
    assert sample.filter(community="a").equals(read(path, filters=Filters(sample=0.1, communities=("A",))))


def test_filters_on_a_table_need_their_columns(save, read):
    path = save("posts.csv", "text,written\nold,2020-04-02\nnew,2020-04-03\nundated,\n")
    with pytest.raises(InputError, match=r"no date column.*--date-column"):
        open_posts(path, filters=Filters(since=APRIL_3))
    with pytest.raises(InputError, match="--community needs"):
        open_posts(path, filters=Filters(communities=("cats",)))
    assert read(path, filters=Filters(since=APRIL_3, date_column="written"))["read"].to_list() == ["new"]


@pytest.mark.parametrize(
    "value",
    [
        *("2020-04-03", " 2020/04/03 ", "20200403", "3 Apr 2020", "April 3, 2020", "2020-04-03 00:00"),
        *("2020-04-03T00:00:00Z", "2020-04-03T02:00:00.000+02:00", "2020-04-03 00:00:00 UTC"),
        *("Fri Apr 03 00:00:00 +0000 2020", "Thu Apr 02 17:00:00 PDT 2020"),
        *("1585872000", 1585872000, 1585872000.0, 1585872000000, date(2020, 4, 3), datetime(2020, 4, 3)),
    ],
)
def test_dates_as_they_are_written(value):
    assert DateParser("file")(pl.Series("when", [None, value])).to_list() == [None, APRIL_3]


@pytest.mark.parametrize("values", [["03/04/2020"], ["03.04.20 10:00"], ["25/04/2020", "04/25/2020"]])
def test_an_ambiguous_date_is_refused(values):
    with pytest.raises(InputError, match="day first or month first"):
        DateParser("file")(pl.Series("when", values))
    with pytest.raises(InputError, match=r"--since .* YYYY-MM-DD"):
        parse_date(values[0], "--since")


@pytest.mark.parametrize(("telling", "later"), [("25/04/2020", "03/04/2020"), ("4/25/20", "4/3/20 12:00 AM")])
def test_one_clear_date_settles_the_order(telling, later):
    parse = DateParser("file")
    parse(pl.Series([telling]))
    assert parse(pl.Series([later])).to_list() == [APRIL_3]


def test_a_post_in_the_date_column_is_not_quoted():
    with pytest.raises(InputError, match="a value is not a date"):
        DateParser("file")(pl.Series("when", ["something personal"]))


def test_a_folder_is_read_in_order_with_all_its_columns(save, read, tmp_path):
    save("b/2.jsonl", [{"id": 2, "tweet": "second", "likes": 5}])
    first = save("a.csv", "id,text\n1,first\n")
    save(".hidden.csv", "text\nhidden\n")
    for suffix in (".csv", ".parquet", ".xlsx"):
        with open_writer(tmp_path / f"earlier{suffix}", record={"distress": "0"}) as writer:
            writer.write(pl.DataFrame({"text": ["scored before"]}))
    posts = read([first, tmp_path])
    assert posts.select("id", "read", "likes").rows() == [("1", "first", None), ("2", "second", 5)]
    assert read(tmp_path / "a*.csv").height == 1


def test_a_wrong_file_among_many_stops_the_run_at_once(save):
    with pytest.raises(InputError, match=r"last.csv is empty"):
        open_posts([save("first.csv", "text\nhi\n"), save("last.csv", "")])


def test_without_text_no_column_holds_any(save, read):
    path = save("posts.csv", "id,title,body,forum\n1,secret,secret,cats\n2,secret,secret, secret,dogs\n")
    posts = read(path, with_text=False)
    assert posts.drop("read", "unreadable").rows() == [("1", "cats"), ("2", None)]
    assert posts["read"][0] == "secret\n\nsecret"
