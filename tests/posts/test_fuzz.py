"""Generated input is read and written again, or refused in one line that names the file."""

import copy
import gzip
import io
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing.parametric import dataframes

from distress.posts import InputError, open_posts, open_writer, read_table
from distress.posts.writers import OUTPUT_SUFFIXES
from tests.posts.test_platforms import EXPORTS

TABLE = pl.DataFrame({"id": [1, 2, 3], "text": ['a "calm", long day', "two\nlines here", "café time again"]})
RECORDS = {name: content for name, (content, *_) in EXPORTS.items() if isinstance(content, list)}
RECORDS["statuses.jsonl"] = json.loads(EXPORTS["statuses.json"][0])
RECORDS["table.jsonl"] = TABLE.to_dicts()
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**30), 10**30) | st.floats() | st.text(st.characters(), max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "text", ""]), inner),
    max_leaves=3,
)


def saved_by(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


FILES = {
    "posts.csv": TABLE.write_csv().encode(),
    "utf-16.csv": TABLE.write_csv().encode("utf-16"),
    "posts.csv.gz": gzip.compress(TABLE.write_csv().encode(), mtime=0),
    "posts.json": TABLE.write_json().encode(),
    "posts.parquet": saved_by(lambda file: TABLE.write_parquet(file, compression="uncompressed")),
    "posts.xlsx": saved_by(TABLE.write_excel),
    "tweets.js": EXPORTS["tweets.js"][0].encode(),
    "outbox.json": EXPORTS["outbox.json"][0].encode(),
}


def copy_or_refuse(path, suffix, **options):
    output, rows = path.with_name(f"out{suffix}"), 0
    output.unlink(missing_ok=True)
    try:
        with open_writer(output) as writer, open_posts(path, **options) as source:
            for batch in source:
                assert all(text is None or isinstance(text, str) for text in batch.texts)
                writer.write(batch.with_results(pl.DataFrame({"status": ["ok"] * len(batch.texts)})))
                rows += len(batch.texts)
    except InputError as error:
        assert path.name in str(error) or "No post is left" in str(error)
        assert not output.exists()
    else:
        assert read_table(output, expect=["status"]).height == rows


def places(value):
    """Every container with each of its keys, at any depth."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("name", FILES)
@given(data=st.data(), suffix=st.sampled_from(OUTPUT_SUFFIXES))
def test_damaged_bytes(scratch, name, data, suffix):
    content = bytearray(FILES[name])
    edits = st.tuples(st.integers(0, len(content)), st.integers(0, 2), st.binary(max_size=2))
    for start, length, replacement in data.draw(st.lists(edits, min_size=1, max_size=3)):
        content[start : start + length] = replacement
    (scratch / name).write_bytes(content)
    copy_or_refuse(scratch / name, suffix)


@pytest.mark.parametrize("name", RECORDS)
@given(data=st.data(), suffix=st.sampled_from(OUTPUT_SUFFIXES))
def test_a_field_of_any_type(scratch, name, data, suffix):
    records = copy.deepcopy(RECORDS[name])
    found = list(places(records))
    for place, value in data.draw(st.dictionaries(st.integers(0, len(found) - 1), JSON_VALUES, max_size=3)).items():
        container, key = found[place]
        container[key] = value
    (scratch / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    copy_or_refuse(scratch / name, suffix)


@given(dataframes(min_size=1, max_size=3, max_cols=2), st.sampled_from(OUTPUT_SUFFIXES))
def test_parquet_columns_of_any_type(scratch, frame, suffix):
    frame.with_columns(text=pl.lit("a calm day")).write_parquet(scratch / "typed.parquet")
    copy_or_refuse(scratch / "typed.parquet", suffix)
