import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distress.scoring.pieces import pieces_of, placed_chunks_of

AWKWARD = [
    *("I am", "the", "anxious", "can’t", "sooooo", "**happy**", "&amp;amp;", "caf&eacute;", "&#x200B;", "&nbsp;"),
    *("[a link](https://example.com/a)", "@name", "<b>", "😭", "😭" * 70, "👨‍👩‍👧", "🇳🇿", ":(", "e\u0301", "𝐬𝐚𝐝"),
    *(" ", "\r\n", "\u00a0", "\u3000", "\x1c", "\x00", "\ud83d", "\x1b[31m", "\u202e", "x" * 90, "and so on. " * 30),
]
posts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=6), max_size=14).map(" ".join) | st.text()


def typed(explanation):
    return [word.word for word in explanation.evidence["stress"]]


@given(st.lists(posts | st.lists(st.sampled_from(AWKWARD)).map("".join), max_size=5))
def test_a_block_places_words_as_reading_each_chunk_does(model, texts):
    preparer = model.preparer
    expected = [
        (post, offset + piece.start, offset + piece.end, tokens)
        for post, text in enumerate(texts)
        for offset, chunk in placed_chunks_of(text)
        for piece in pieces_of(chunk)
        if piece.is_word and (tokens := preparer.tokenizer.encode(piece.reading, add_special_tokens=False).ids)
    ]
    ids = [token for text in texts for token in preparer.ids(text)]
    found = zip(*preparer.words(*texts), strict=True)
    assert [(post, start, end, ids[first:last]) for post, start, end, first, last in found] == expected


def test_no_white_space_lies_beyond_the_table():
    assert not any(chr(code).isspace() for code in range(0x3001, sys.maxunicode + 1))


@given(st.lists(posts | st.none(), max_size=4))
def test_the_columns_hold_each_posts_own_strongest_words_as_typed(model, texts):
    table = model.score(texts, explain=True)
    assert table.drop("stress_evidence", "depression_evidence").equals(model.score(texts))
    for text, row in zip(texts, table.iter_rows(named=True), strict=True):
        alone = model.explain(text)
        for name in model.names:
            words = row[f"{name}_evidence"]
            assert (words is None) == (row["status"] != "ok") == (alone.reason is not None)
            weights = {tuple(word.values())[:3]: word["weight"] for word in words or []}
            assert weights == pytest.approx({word[:3]: word.weight for word in alone.top(name)}, abs=1e-4)
        for name, words in alone.evidence.items():
            assert all(text[word.start : word.end] == word.word for word in words)
            assert "".join(span.text for span in alone.spans(name)) == text


def test_words_are_whole_through_markdown_entities_and_links(model):
    text = "I **can’t** sleep &amp;amp; caf&eacute; [hurts](https://example.com) @sam 👨‍👩‍👧 unputdownable :("
    assert typed(model.explain(text)) == [
        "I",
        "can’t",
        "sleep",
        "caf&eacute;",
        "hurts",
        "👨‍👩‍👧",
        "unputdownable",
        ":(",
    ]


def test_the_ten_largest_of_either_sign_come_highest_first(summing):
    text = "the " * 12 + "happy and anxious and terrified"
    words = summing().score([text], explain=True)["stress_evidence"].to_list()[0]
    assert [word["word"] for word in words] == ["terrified", "anxious", *["the"] * 7, "happy"]


@pytest.mark.parametrize(
    ("text", "status"),
    [(None, "empty"), (float("nan"), "empty"), ("[removed]", "deleted"), ("a " * 50_001, "too_long")],
    ids=["none", "nan", "removed", "long"],
)
def test_an_unscored_post_has_no_evidence_and_says_why(model, text, status):
    explanation = model.explain(text)
    assert (explanation.status, explanation.evidence, explanation.top("stress")) == (status, {}, [])
    assert status in repr(explanation)
    assert status in explanation._repr_html_()


def test_the_schema_does_not_depend_on_the_posts(model):
    schemas = [model.score(texts, explain=True).schema for texts in ([], [None], ["I am anxious"])]
    assert schemas[0] == schemas[1] == schemas[2]


def test_rows_stay_in_step_across_blocks(summing):
    texts = [None, "I am anxious", "that is a happy one " * 40 + "!"] * 4_000
    evidence = summing(window=256).score(texts, explain=True)["stress_evidence"]
    assert np.array_equal(evidence.list.len().fill_null(0), [0, 3, 10] * 4_000)
    assert evidence[-3:].to_list() == evidence[:3].to_list()


def test_explain_refuses_a_list(model):
    with pytest.raises(TypeError, match="one text"):
        model.explain(["I am anxious"])
