import os
import sqlite3
import time
from contextlib import closing

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distress.evaluation.sheet import ID_COLUMN
from distress.posts import InputError, read_table
from distress.posts.labels import read_labelled
from distress.server.review.marks import pieces_of
from distress.server.review.phrases import Phrases, default_phrases
from distress.server.review.store import Store
from tests.server.posts import CALM, LISTED, LOW, SPANISH, TEXTS, WORRIED, as_csv
from tests.server.running import Moderator, running
from tests.tiny import tiny_posts


def texts_of(posts):
    return [post["text"] for post in posts]


def test_the_queue_has_pinned_then_flagged_then_unread_then_calm_posts(moderator, model):
    batch = moderator.add(as_csv())
    queue = texts_of(moderator.posts(batch))
    assert (queue[0], set(queue[1:3]), queue[3:]) == (LISTED, {WORRIED, LOW}, [SPANISH, CALM, "[removed]"])
    expected = model.score(TEXTS)
    assert [post["status"] for post in moderator.rows(batch)] == expected["status"].to_list()
    assert moderator.rows(batch)[1]["scores"] == list(expected[list(model.names)].row(1))


def test_filters_and_search(moderator):
    batch = moderator.add(as_csv([*TEXTS, "The CAFÉ was 100% full and it’s lovely"]))
    assert texts_of(moderator.posts(batch, "unscored")) == [SPANISH, "[removed]"]
    assert texts_of(moderator.posts(batch, "pinned")) == [LISTED]
    for search in "cafe", "%", "it's":
        assert [post["row"] for post in moderator.posts(batch, search=search)] == [6]
    assert moderator.posts(batch, search="' OR 1=1 --") == []
    moderator.answer(moderator.rows(batch)[0], note="Ask the Gardener")
    assert texts_of(moderator.posts(batch, search="gardener")) == [CALM]


def test_deciding_posts_makes_the_next_page_skip_none(moderator):
    batch = moderator.add(as_csv(tiny_posts(70)[0]))
    first = moderator.posts(batch, "open")
    for post in first[:5]:
        moderator.answer(post, skipped=True)
    second = moderator.posts(batch, "open", after=first[-1]["id"])
    assert sorted(post["row"] for post in first + second) == list(range(70))


def test_a_german_excel_file_reads_like_a_clean_one(moderator):
    lines = ["Forum-Export März;;", "", "Nr;Text;Datum", f"1;{WORRIED};03.04.2020", "", f"2;{CALM};25.04.2020"]
    batch = moderator.add("\r\n".join(lines).encode("cp1252"))
    assert texts_of(moderator.rows(batch)) == [WORRIED, CALM]


def test_an_ambiguous_file_offers_its_columns_and_leaves_nothing(moderator, tmp_path):
    content = pl.DataFrame({"question": [WORRIED, LOW], "reply": [CALM, LISTED]}).write_csv()
    refusal = moderator.upload(content, "threads.csv")
    assert (refusal.status_code, refusal.json()["columns"]) == (422, ["question", "reply"])
    assert str(tmp_path) not in refusal.json()["error"]
    assert moderator.ask("/batches")["batches"] == []
    assert list((tmp_path / "store" / "review.sqlite-work").iterdir()) == []
    assert texts_of(moderator.rows(moderator.add(content, text_column="reply"))) == [CALM, LISTED]


@pytest.mark.parametrize("content", [b"", b"text\n", b"PK\x03\x04 not a workbook", bytes(range(256))])
def test_a_file_without_posts_is_refused(moderator, content):
    assert moderator.upload(content).status_code == 422


def test_a_second_tab_cannot_overwrite_a_decision(moderator):
    batch = moderator.add(as_csv())
    seen_in_both = moderator.rows(batch)[1]
    assert moderator.answer(seen_in_both, labels=seen_in_both["flags"]).json()["decision"] == "agree"
    assert moderator.answer(seen_in_both, labels=[0, 0]).status_code == 409
    assert moderator.rows(batch)[1]["decision"] == "agree"


def test_an_overlapping_file_keeps_decisions_but_not_for_anothers_same_words(moderator):
    first = moderator.add(as_csv([CALM, WORRIED]))
    moderator.answer(moderator.rows(first)[1], labels=[0, 0], note="A quotation")
    second = moderator.add(as_csv([WORRIED, LOW, WORRIED], first_id=2))
    answers = [(post["decision"], post["answer"]["note"]) for post in moderator.rows(second)]
    assert answers == [("disagree", "A quotation"), ("", ""), ("", "")]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_is_a_labelled_file_as_it_is(moderator, model, tmp_path, suffix):
    batch = moderator.add(as_csv([*TEXTS, "=SUM(A1:A9) is what I typed"]))
    posts = moderator.rows(batch)
    moderator.answer(posts[0], labels=[0, 0], note="=1+1")
    moderator.answer(posts[1], labels=[1, 0])
    moderator.answer(posts[3], skipped=True)
    moderator.answer(posts[5], labels=[1, 1])
    path = moderator.export(batch, tmp_path / f"review{suffix}")
    labelled = read_labelled(path)
    assert labelled.labels.names == model.names
    pairs = zip(labelled.texts, labelled.labels.targets.tolist(), strict=True)
    assert {text: labels for text, labels in pairs if labels[0] in (0, 1)} == {
        CALM: [0, 0],
        WORRIED: [1, 0],
        LOW: [1, 1],
    }
    assert read_table(path)["note"][0] == "=1+1"
    if suffix == ".xlsx":
        assert all(cell.data_type != "f" for row in openpyxl.load_workbook(path).active for cell in row)
    else:
        assert ",=" not in path.read_text(encoding="utf-8")


def test_an_export_carries_its_decisions_into_another_store(moderator, model, tmp_path):
    batch = moderator.add(as_csv())
    moderator.answer(moderator.rows(batch)[1], labels=[0, 1], note="Seen")
    content = moderator.export(batch, tmp_path / "review.xlsx").read_bytes()
    with running(model, tmp_path / "other.sqlite") as service, Moderator(service.page_address) as other:
        answers = [post["answer"] for post in other.rows(other.add(content, "review.xlsx"))]
    assert answers == [post["answer"] for post in moderator.rows(batch)]


def test_a_sheet_is_labelled_without_scores(moderator, tmp_path):
    sheet = pl.DataFrame({ID_COLUMN: ["a1", "b2"], "text": [CALM, WORRIED], "stress_label": [None, None]})
    batch = moderator.add(sheet.write_csv())
    posts = moderator.posts(batch)
    assert [(post["text"], post["scores"]) for post in posts] == [(CALM, None), (WORRIED, None)]
    assert moderator.ask(f"/posts/{posts[1]['id']}")["pieces"] == [{"text": WORRIED}]
    moderator.answer(posts[1], labels=[1])
    exported = pl.read_csv(moderator.export(batch, tmp_path / "sheet.csv"))
    assert exported[ID_COLUMN, "stress_label"].rows() == [("a1", None), ("b2", 1)]


def test_deleting_a_batch_erases_its_text_from_the_disk(moderator, tmp_path):
    def stored():
        return b"".join(path.read_bytes() for path in (tmp_path / "store").rglob("*") if path.is_file()).lower()

    kept = moderator.add(as_csv())
    batch = moderator.add(as_csv([f"The Quokka number {number} worries me" for number in range(300)]))
    moderator.answer(moderator.posts(batch)[0], note="wombat")
    assert b"quokka" in stored()
    moderator.delete(f"/batches/{batch['id']}").raise_for_status()
    assert b"quokka" not in stored()
    assert b"wombat" not in stored()
    assert texts_of(moderator.rows(kept)) == TEXTS


def test_editing_the_phrases_pins_stored_posts_anew(moderator):
    batch = moderator.add(as_csv())
    assert moderator.put("/phrases", json={"lines": ["*"]}).status_code == 422
    moderator.put("/phrases", json={"lines": ["tomato*", "buen tiempo"]}).raise_for_status()
    assert set(texts_of(moderator.posts(batch)[:2])) == {CALM, SPANISH}


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("I DON’T want to live", True),
        ("i dont  want to\nlive", True),
        ("selfharming again", True),
        ("thinking of killing myself.", True),
        ("I taught this skill myself", False),
        ("a bookmsg about the friend my life needs", False),
    ],
)
def test_phrases_match_words_however_they_are_typed(text, listed):
    phrases = Phrases(default_phrases())
    assert phrases.found_in([text]) == [listed] == [bool(phrases.places_in(text))]


@given(st.lists(st.text() | st.sampled_from(["self-harm", "hopeless", "😭", "<b>"])).map(" ".join))
def test_the_marked_pieces_join_up_to_the_post(model, text):
    row = model.score([text], explain=True).row(0, named=True)
    assert "".join(piece.text for piece in pieces_of(text, Phrases(["self harm"]), row, model.names)) == text


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_the_store_and_an_upload(moderator, tmp_path):
    store, modes = tmp_path / "store", set()

    def paused_upload():
        yield b"text\n"
        deadline = time.monotonic() + 30
        while not list(store.rglob("*.csv")):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        modes.update(path.stat().st_mode & 0o077 for path in store.rglob("*"))
        yield CALM.encode()

    moderator.add(paused_upload())
    assert modes == {0}
    assert {path.stat().st_mode & 0o077 for path in store.iterdir()} == {0}


def test_a_store_in_use_is_refused(service, tmp_path):
    with pytest.raises(InputError, match="another `distress serve`"):
        Store(tmp_path / "store" / "review.sqlite")


@pytest.mark.parametrize(("change", "cause"), [("user_version = 2", "format 2"), ("application_id = 1", "other file")])
def test_a_newer_or_foreign_store_is_left_as_it_is(tmp_path, change, cause):
    Store(path := tmp_path / "review.sqlite").close()
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA {change}")
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause):
        Store(path)
    assert path.read_bytes() == before
