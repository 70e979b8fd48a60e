"""A wrong file gets one line with the cause and the fix."""

import gzip
import io
import json
import random
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from distress.posts import InputError, open_posts, streams

LINES = "".join(json.dumps({"id": n, "text": f"post {n * 7919}"}) + "\n" for n in range(3_000)).encode()
NOISE = random.Random(0).randbytes(5_000)


def zipped(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, "text")
    return file.getvalue()


WRONG = {
    "photo.png": (b"\x89PNG\r\n\x1a\n" + NOISE, "not a table"),
    "photo.csv": (b"\xff\xd8\xff\xe0" + NOISE, "not a table"),
    "noise.csv": (NOISE, "not a table"),
    "paper.pdf": (b"%PDF-1.7\nplain words", "not a table"),
    "page.csv": (b"<!DOCTYPE html><title>Sign in</title>", "not a table"),
    "empty.csv": (b"", "is empty"),
    "blank.csv": (b"\xef\xbb\xbf\r\n \r\n", "is empty"),
    "commas.csv": (b",,\n,,\n", "is empty|no posts"),
    "header.csv": (b"id,text\n", "no posts"),
    "numbers.csv": (b"a,b\n1,2\n", "no column that looks like posts"),
    "ids.csv": (b"id\nt3_a1\nt3_b2\n", "no column that looks like posts"),
    "unclosed.csv": (b'id,text\n1,fine\n2,"never closed\n3,lost\n', "line 3: a quote opens"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + NOISE, "Save it as xlsx"),
    "archive.zip": (zipped("posts.csv"), "Unpack it"),
    "hollow.xlsx": (zipped("xl/workbook.xml"), "damaged"),
    "cut.xlsx": (zipped("xl/workbook.xml")[:40], "damaged"),
    "cut.parquet": (b"PAR1\x15\x04" + NOISE, "damaged"),
    "pointer.csv": (b"version https://git-lfs.github.com/spec/v1\n", "does not hold"),
    "cut.jsonl.gz": (gzip.compress(LINES)[:-9], "cut short"),
    "cut.zst": (streams.zstd.compress(LINES)[:-3], "cut short"),
    "cut-second-frame.zst": (streams.zstd.compress(LINES) + streams.zstd.compress(LINES)[:50], "cut short"),
    "damaged.gz": (gzip.compress(LINES)[:200] + NOISE, "damaged"),
    "cut.json": (b'[{"text": "one"}, {"text": "tw', "record 2: the JSON is broken or cut short"),
    "unended.json": (b'[{"text": "one"}', "cut short"),
    "two.json": (b'[{"text": "one"}]\n[{"text": "two"}]', "more than one JSON array"),
    "empty.json": (b"[]", "no JSON objects"),
    "columns.json": (b'{"id": {"0": 1}, "text": {"0": "hi"}}', "orient='records'"),
    "deep.json": (b'[{"text": ' + b"[" * 100_000, "nested too deeply"),
    "like.js": (b'window.YTD.like.part0 = [{"like": {"fullText": "hi"}}]', "Name tweets.js"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_file_is_refused(name, save, read):
    content, cause = WRONG[name]
    with pytest.raises(InputError, match=cause) as error:
        read(save(name, content))
    assert name in str(error.value)
    assert "\n" not in str(error.value)


def test_a_missing_file_and_a_folder_without_posts(save, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        open_posts(tmp_path / "absent.csv")
    save("photo.png", NOISE)
    save("README.txt", "Holiday photos")
    with pytest.raises(InputError, match="has no posts"):
        open_posts(tmp_path)


def test_a_deeply_nested_line_is_one_unreadable_row(save, read):
    deep = '{"text": ' + "[" * 100_000 + "]" * 100_000 + "}"
    posts = read(save("posts.jsonl", f'{{"text": "one"}}\n{deep}\n{{"text": "two"}}\n'))
    assert posts["unreadable"].to_list() == [False, True, False]


class Endless(io.RawIOBase):
    def __init__(self, start, repeated):
        self.pending, self.repeated = start, repeated * 100_000

    def readable(self):
        return True

    def readinto(self, buffer):
        self.pending = self.pending or self.repeated
        data, self.pending = self.pending[: len(buffer)], self.pending[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


@pytest.mark.parametrize(
    ("start", "repeated"),
    [(b"a", b"a"), (b'id,text\n1,"', b"word " * 20 + b"\n"), (b'{"text": "', b"a"), (b'[{"text": "', b"a")],
)
def test_a_record_that_never_ends_is_refused(start, repeated, read, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Endless(start, repeated))))
    with pytest.raises(InputError, match=r"more than 16,000,000 characters|never closes"):
        read("-")


def test_an_archive_that_expands_enormously_is_refused(save):
    line = b"word " * 200_000 + b"\n"
    with pytest.raises(InputError, match="more than 200 times"):
        for _ in open_posts(save("bomb.txt.zst", streams.zstd.compress(line) * 10_000)):
            pass


PIECES = st.sampled_from(
    ['"', ",", "\t", ";", "\n", "\r", " ", "text", "id", "a b c", "1", "[", "]", "{", "}", ":", "é"]
)


@given(st.lists(PIECES, max_size=25).map("".join), st.sampled_from([".csv", ".tsv", ".txt", ".json"]))
def test_any_content_is_read_or_refused_cleanly(tmp_path_factory, content, suffix):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    path.write_bytes(content.encode())
    try:
        batches = list(open_posts(path))
    except InputError as error:
        assert path.name in str(error)
    else:
        assert all(batch.table.height == len(batch.texts) > 0 for batch in batches)
