import csv
import errno
import json
import os
from datetime import UTC, datetime

import openpyxl
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from distress.posts import (
    OUTPUT_SUFFIXES,
    InputError,
    atomic_path,
    check_output,
    open_writer,
    read_record,
    read_table,
    workbooks,
)

FORMULAS = ["=1+1", "+cmd|calc", "-2+3", "@SUM(A1)", "\t=1", "'=1", "{=A1}"]
PIECES = st.sampled_from([*"=+-@'\",;\t\r\n 1aé😀\x1b", "_x000D_", "<r>", "</r>", "text", "http://example.com"])
TEXTS = st.lists(st.lists(PIECES, min_size=1, max_size=6).map("".join), min_size=1, max_size=20)


def write(path, *frames, **options):
    with open_writer(path, **options) as writer:
        for frame in frames:
            writer.write(frame)
    return path


@pytest.mark.parametrize("suffix", OUTPUT_SUFFIXES)
@settings(max_examples=20)
@example(texts=[*FORMULAS, "<r>a & b</r>", "-1", "'-1", "''=1"])
@given(texts=TEXTS)
def test_what_was_written_reads_back_the_same(suffix, texts, tmp_path_factory):
    frame = pl.DataFrame({"=id": "1050118621198921728", "text": texts})
    path = write(tmp_path_factory.getbasetemp() / f"round trip é{suffix}", frame, frame)
    assert read_table(path).equals(pl.concat([frame, frame]))


def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers(tmp_path):
    path = write(tmp_path / "out.csv", pl.DataFrame({"=name": FORMULAS[:6], "label": "-1"}))
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "label"]
    assert rows == [["'" + text, "-1"] for text in FORMULAS[:6]]


def test_xlsx_cells_have_the_right_types(tmp_path):
    frame = pl.DataFrame({"text": FORMULAS, "id": 1050118621198921728, "stress": 0.25, "flag": True})
    sheet = openpyxl.load_workbook(write(tmp_path / "out.xlsx", frame)).active
    assert {tuple(cell.data_type for cell in row) for row in sheet.iter_rows(min_row=2)} == {("s", "s", "n", "b")}
    assert sheet["B2"].value == "1050118621198921728"


def test_evidence_and_dates_in_each_kind_of_format(tmp_path):
    evidence = [{"word": word, "start": 0, "end": 3, "weight": 0.5} for word in ("bad", "day")]
    frame = pl.DataFrame({"date": [datetime(2020, 4, 3, tzinfo=UTC)], "evidence": [evidence], "tags": [["a"]]})
    when = "2020-04-03T00:00:00+00:00"
    assert read_table(write(tmp_path / "out.parquet", frame)).equals(frame)
    assert read_table(write(tmp_path / "out.csv", frame)).rows() == [(when, "bad, day", '["a"]')]
    line = write(tmp_path / "out.jsonl", frame).read_text()
    assert json.loads(line) == {"date": when, "evidence": evidence, "tags": ["a"]}


@pytest.mark.parametrize("suffix", OUTPUT_SUFFIXES)
def test_the_record_stays_out_of_the_rows_and_goes_with_its_file(suffix, tmp_path):
    frame, record = pl.DataFrame({"text": ["hi"]}), {"distress": "1", "model": {"name": "é"}}
    path = write(tmp_path / f"out{suffix}", frame, record=record)
    assert read_record(path) == record
    assert read_table(path).equals(frame)
    assert read_record(write(path, frame)) is None


@pytest.mark.parametrize("text", ["a" * 32_768, "😀" * 16_384], ids=["letters", "emoji"])
def test_xlsx_cuts_no_cell(text, tmp_path):
    with pytest.raises(InputError, match=r"row 2 has more in 'text'.*csv"):
        write(tmp_path / "out.xlsx", pl.DataFrame({"text": ["fine", text]}))
    assert list(tmp_path.iterdir()) == []


def test_xlsx_drops_no_row(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_ROWS", 3)
    row = pl.DataFrame({"text": ["hi"]})
    assert read_table(write(tmp_path / "full.xlsx", row, row)).height == 2
    with pytest.raises(InputError, match="at most 2 rows"):
        write(tmp_path / "over.xlsx", row, row, row)


@pytest.mark.parametrize("suffix", OUTPUT_SUFFIXES)
def test_a_failed_run_leaves_the_earlier_file_alone(suffix, tmp_path):
    path = tmp_path / f"out{suffix}"
    path.write_text("earlier")
    with pytest.raises(InputError, match=r"No space left.*free space"), open_writer(path) as writer:
        writer.write(pl.DataFrame({"text": ["hi"]}))
        raise OSError(errno.ENOSPC, "No space left on device")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_two_runs_cannot_write_one_output(tmp_path):
    path = tmp_path / "out.csv"
    with atomic_path(path) as draft:
        draft.write_text("first")
        with pytest.raises(InputError, match="Another run is writing"), atomic_path(path):
            pass
    assert path.read_text() == "first"


def test_a_read_only_folder(tmp_path):
    tmp_path.chmod(0o500)
    try:
        if os.access(tmp_path, os.W_OK):
            pytest.skip("This user can write anywhere.")
        with pytest.raises(InputError, match=r"Cannot write .*out.csv"):
            write(tmp_path / "out.csv")
    finally:
        tmp_path.chmod(0o700)


def test_wrong_output_paths(save, tmp_path):
    posts = save("data/posts.csv", "text\nhi\n")
    with pytest.raises(InputError, match="also an input"):
        check_output(tmp_path / "data" / ".." / "data" / "posts.csv", [posts])
    with pytest.raises(InputError, match="does not exist"):
        write(tmp_path / "absent" / "out.csv")
    with pytest.raises(InputError, match="is a folder"):
        check_output(tmp_path / "data")
    with pytest.raises(InputError, match=r"End it in \.csv"):
        write(tmp_path / "out.txt")
