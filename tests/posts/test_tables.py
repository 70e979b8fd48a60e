"""Tables as people really save them. All posts here are model-written."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sys
from datetime import datetime

import openpyxl
import polars as pl
import pytest

from distress.posts import InputError, iter_table, open_posts, read_table, streams

HEADER = ["id", "text", "forum"]
ROWS = [
    ["007", "I can’t sleep; the café job is too much, honestly", "work"],
    ["1050118621198921728", 'She said "fine"\nand left', "family"],
    ["3", "# just\ta 'quiet' day", "misc"],
]
TEXTS = [row[1] for row in ROWS]


def as_csv(rows=(HEADER, *ROWS), delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def as_parquet(frame):
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAME_AS_CLEAN = {
    "clean.csv": as_csv(),
    "semicolons.csv": as_csv(delimiter=";"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "tabs-named-csv.csv": as_csv(delimiter="\t"),
    "pipes.csv": as_csv(delimiter="|"),
    "crlf.csv": as_csv(end="\r\n"),
    "mixed-ends.csv": as_csv([HEADER], end="\r\n") + as_csv(ROWS),
    "no-last-newline.csv": as_csv().rstrip(),
    "bom.csv": as_csv().encode("utf-8-sig"),
    "windows.csv": as_csv().encode("cp1252"),
    "excel-unicode.txt": as_csv(delimiter="\t", end="\r\n").encode("utf-16"),
    "utf-16-be.csv": b"\xfe\xff" + as_csv().encode("utf-16-be"),
    "title.csv": "Posts, March export\n\n" + as_csv(),
    "padded-title.csv": "Text,,\nExported,2020-03-01,\n,,\n" + as_csv(),
    "sep-line.csv": "sep=;\n" + as_csv(delimiter=";"),
    "blank-lines.csv": "\n\n" + as_csv(end="\n\n") + ",,\n",
    "empty-columns.csv": as_csv([[*row, "", ""] for row in (HEADER, *ROWS)]),
    "padded-header.csv": as_csv([["id", " text ", "forum "], *ROWS]),
    "SHOUTING.CSV": as_csv(),
    "no-suffix": as_csv(),
    "a file with accénts.csv": as_csv(),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "packed.csv.zst": streams.zstd.compress(as_csv().encode()),
    "packed.csv.bz2": bz2.compress(as_csv().encode()),
    "packed.csv.xz": lzma.compress(as_csv().encode()),
    "book.xlsx": as_xlsx([HEADER, *ROWS]),
    "titled-book.xlsx": as_xlsx([["About this file"]], [["Posts"], [], HEADER, *ROWS]),
    "table.parquet": as_parquet(pl.DataFrame(RECORDS)),
    "packed.parquet.gz": gzip.compress(as_parquet(pl.DataFrame(RECORDS))),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "wrapped.json": json.dumps({"count": 3, "posts": RECORDS}, indent=2),
    "lines.jsonl": RECORDS,
    "indented.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "powershell.jsonl": "\r\n".join(map(json.dumps, RECORDS)).encode("utf-16"),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_a_file_as_people_save_it_reads_like_the_clean_one(name, save, read):
    posts = read(save(name, SAME_AS_CLEAN[name]))
    assert posts.select(HEADER).to_dicts() == RECORDS
    assert posts.columns == [*HEADER, "read", "unreadable"]
    assert posts["read"].to_list() == TEXTS


@pytest.mark.parametrize("name", ["clean.csv", "packed.csv.zst", "book.xlsx", "table.parquet", "lines.jsonl"])
def test_standard_input(name, save, read, monkeypatch):
    content = save(name, SAME_AS_CLEAN[name]).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read("-")["read"].to_list() == TEXTS


@pytest.mark.parametrize(
    "name", ["Text", " text ", "body", "selftext", "tweet", "post", "content", "full_text", "Text data", "sentence"]
)
def test_the_text_column_is_found_by_name(name, save, read):
    path = save("posts.csv", as_csv([["note", name], ["a much longer remark than the post", "ok"]]))
    assert read(path)["read"].to_list() == ["ok"]


def test_the_only_column_of_prose_is_the_text(save, read):
    path = save("form.csv", "Timestamp,How was your week?\n2020-03-01 10:00:00,Long and rather tiring\n")
    assert read(path)["read"].to_list() == ["Long and rather tiring"]


def test_a_numeric_post_column_is_not_the_text(save, read):
    assert read(save("posts.csv", "post,text\n17,all is well here\n"))["read"].to_list() == ["all is well here"]


@pytest.mark.parametrize("header", ["text,content", "question,answer"])
def test_two_likely_columns_need_a_choice(header, save, read):
    path = save("posts.csv", f"id,{header}\n1,how are you today,not so good really\n")
    with pytest.raises(InputError, match=r"several columns .* --text-column"):
        open_posts(path)
    assert read(path, text_column=header.split(",")[1].upper())["read"].to_list() == ["not so good really"]


def test_a_wrong_column_name_lists_the_right_ones(save):
    with pytest.raises(InputError, match=r"no column 'txet'.*'id', 'text', 'forum'"):
        open_posts(save("posts.csv", as_csv()), text_column="txet")


@pytest.mark.parametrize("body", ["selftext", "Body"])
def test_title_and_body_are_one_post(body, save, read):
    path = save("posts.csv", f'title,{body}\nRough week,It got worse\nOnly a title,[removed]\n,Only a body\n,""\n')
    assert read(path)["read"].to_list() == ["Rough week\n\nIt got worse", "Only a title", "Only a body"]


def test_a_file_without_a_header_loses_no_row(save, read):
    rows = [
        ["0", "1467810369", "Mon Apr 06 22:19:45 PDT 2009", "NO_QUERY", "user_a", "déjà vu all over again"],
        ["4", "1467810672", "Mon Apr 06 22:19:49 PDT 2009", "NO_QUERY", "post", "what a lovely day"],
    ]
    path = save("six.csv", as_csv(rows).encode("latin-1"))
    assert read(path)["read"].to_list() == [row[5] for row in rows]
    assert read(path, text_column="5")["read"].to_list() == ["user_a", "post"]


@pytest.mark.parametrize("name", ["one.csv", "one.txt"])
@pytest.mark.parametrize("header", ["", "text\n"])
def test_one_column_keeps_its_commas(name, header, save, read):
    texts = ["tired, so tired", "well, that was fun", '"no", she said']
    assert read(save(name, header + "\n".join(texts)))["read"].to_list() == texts


def test_plain_text_is_a_post_a_line(save, read):
    path = save("posts.txt", '[removed]\r\n\r\n"open quote\na\u2028b\x0cc\n42')
    assert read(path)["read"].to_list() == ["[removed]", '"open quote', "a\u2028b\x0cc", "42"]


def test_a_post_that_looks_like_a_header_loses_no_line(save, read):
    texts = ["Hello", "Sorry for the long, post", "Bye", "text", "Really, bye"]
    assert read(save("posts.txt", "\n".join(texts)))["read"].to_list() == texts


def test_an_unquoted_tsv_keeps_its_quotes(save, read):
    texts = ['"Never again, I thought', 'then "again" it was', '"Fine" is a word']
    path = save("posts.tsv", "id\ttext\n" + "".join(f"{row}\t{text}\n" for row, text in enumerate(texts)))
    assert read(path)["read"].to_list() == texts


def test_spaces_typed_after_commas(save, read):
    assert read(save("typed.csv", 'id, text\n1, "so, so tired"\n'))["read"].to_list() == ["so, so tired"]


def test_cells_that_look_like_numbers_or_gaps_are_unchanged(save, read):
    path = save("posts.csv", "id,text\n1,NA\n2,null\n3,42\n4,\n5,1e5\n")
    assert read(path)["read"].to_list() == ["NA", "null", "42", None, "1e5"]


def test_a_huge_cell_is_one_row(save, read):
    text = 'a "line", and\n' * 50_000
    assert read(save("posts.csv", as_csv([HEADER, ["1", text, "x"], ROWS[0]])))["read"].to_list() == [text, TEXTS[0]]


def test_a_row_with_too_many_cells_is_unreadable_and_kept(save, read):
    path = save("posts.csv", "id,text\n1,fine\n2,oh, no\n3\n4,fine too\n")
    assert read(path).rows() == [
        ("1", "fine", "fine", False),
        ("2", "oh, no", None, True),
        ("3", None, None, False),
        ("4", "fine too", "fine too", False),
    ]
    with pytest.raises(InputError, match="line 3: 3 cells for 2 columns"):
        read_table(path)


def test_repeated_and_missing_column_names(save):
    assert read_table(save("posts.csv", ",text,id,id\n0,hi,1,2\n")).columns == ["column_1", "text", "id", "id_2"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("block", [61, 62, 63])
def test_characters_that_come_late_or_span_two_reads(encoding, block, save, read, monkeypatch):
    monkeypatch.setattr(streams, "_BLOCK_BYTES", block)
    texts = ["plain words"] * 30 + ["café’s " * 9 + "😀" * (encoding != "cp1252")] * 30
    path = save("posts.csv", as_csv([["id", "text"], *enumerate(texts)], end="\r\n").encode(encoding))
    assert read(path)["read"].to_list() == texts


def test_one_damaged_byte_garbles_nothing_else(save, read):
    path = save("posts.csv", b"text\n" + "café au lait\n".encode() * 9 + b"a\xffb\n")
    assert read(path)["read"].to_list() == ["café au lait"] * 9 + ["a\ufffdb"]


def test_numbers_and_dates_in_a_workbook(save):
    path = save("book.xlsx", as_xlsx([["id", "text", "date"], [7.0, 42, datetime(2020, 4, 3)]]))
    assert read_table(path).rows() == [("7", "42", "2020-04-03")]


def test_json_types_may_drift_and_fields_may_come_late(save):
    records = [{"id": 1050118621198921728, "text": "hi", "edited": False, "n": 1}] * 2_500
    table = read_table(save("posts.jsonl", [*records, {"id": 2, "text": 42, "edited": 1.5, "n": 0.5, "new": [1]}]))
    assert table.row(0) == (1050118621198921728, "hi", "false", 1.0, None)
    assert table.row(-1) == (2, "42", "1.5", 0.5, "[1]")


def test_a_json_array_larger_than_one_read(save, read, monkeypatch):
    monkeypatch.setattr(streams, "_BLOCK_BYTES", 37)
    records = [{"text": f"post {number} \\ ] é😀" * (number % 9), "ok": True, "n": -1.5e3} for number in range(200)]
    assert read(save("posts.json", json.dumps(records)))["read"].to_list() == [item["text"] for item in records]


@pytest.mark.parametrize("layout", ["[{}]", "{}\n{}"])
def test_half_an_emoji_is_replaced(layout, save, read):
    record = '{"text": "cut \\ud83d", "n": NaN}'
    assert read(save("posts.json", layout.format(record, record)))["read"][0] == "cut \ufffd"


def test_an_array_of_strings(save, read):
    assert read(save("posts.json", '["one", "two"]'))["read"].to_list() == ["one", "two"]


def test_a_table_needs_no_text_column(save):
    assert read_table(save("s.csv", "Title\nweek,share\n1,0.5\n2,\n")).rows() == [("1", "0.5"), ("2", None)]
    assert [frame.shape for frame in iter_table(save("empty.csv", "id,status\n"))] == [(0, 2)]


def test_batches_are_bounded_in_rows_and_in_characters(save):
    path = save("posts.parquet", as_parquet(pl.DataFrame({"text": ["hi"] * 4_500 + ["x" * 900_000] * 6})))
    batches = list(open_posts(path))
    assert [len(batch.texts) for batch in batches] == [2_000, 2_000, 503, 3]
    assert batches[-1].share_read == 1


def test_input_columns_named_like_results_are_kept(save):
    (batch,) = open_posts(save("posts.csv", "text,stress,status,input_stress\nhi,1,open,0\n"))
    joined = batch.with_results(pl.DataFrame({"stress": [0.25], "status": ["ok"]}))
    assert joined.to_dicts() == [
        {
            "text": "hi",
            "input_stress_2": "1",
            "input_status": "open",
            "input_stress": "0",
            "stress": 0.25,
            "status": "ok",
        }
    ]


def test_a_fence_is_a_post_unless_the_file_opens_with_one(save, read):
    posts = read(save("posts.csv", "text\na calm day\n```\na long night\n"))
    assert posts["read"].to_list() == ["a calm day", "```", "a long night"]


def test_a_table_copied_out_of_markdown(save, read):
    posts = read(save("posts.csv", "```csv\nid,text\n1,a calm day\n2,a long night\n```\n"))
    assert posts["read"].to_list() == ["a calm day", "a long night"]
