import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from distress.scoring import MAX_CHARACTERS
from distress.scoring.folder import BUNDLED, TOKENIZER
from distress.scoring.tokens import CACHE_ENTRIES, Memo

WORDS = st.lists(st.sampled_from(["I", "can't", "sleep.", "Unbelievably", "tired,", "naïve", "(really)", "2020"]))


@given(WORDS)
def test_plain_prose_gets_the_tokenizers_own_ids(model, words):
    text = " ".join(words)
    own = Tokenizer.from_file(str(BUNDLED / TOKENIZER)).encode(text).ids
    assert model.preparer.framed(model.preparer.ids(text)).tolist() == own


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("I can’t **sleep**", "I can't sleep"),
        ("can&amp;#39;t cope &amp;#x200B;", "can't cope"),
        ("@someone see [this](https://example.org/a) https://example.org/b", "see this"),
        ("thanks u/someone<br>", "thanks"),
        ("soooooo tired!!!!!!", "soo tired!!!"),
        ("#overwhelmed\r\n\ttoday", "overwhelmed today"),
        ("𝐬𝐚𝐝 hope\u00adless", "sad hopeless"),
        ("tired😭", "tired loudly crying face"),
        ("half an emoji \ud83d", "half an emoji"),
    ],
)
def test_markup_links_and_spelling_do_not_change_what_is_read(model, typed, plain):
    assert model.preparer.ids(typed).tolist() == model.preparer.ids(plain).tolist()


@pytest.mark.parametrize("flood", ["😭" * 90_000, "😭 😢 " * 20_000, "a" * 99_000, "ab" * 49_000, "!" * 99_000])
def test_a_flood_costs_no_more_tokens_than_a_usual_post(model, flood):
    assert len(model.preparer.ids(flood)) < 300


@given(st.integers(0, 3000), st.integers(2, 400))
def test_windows_hold_every_token_once_and_fit(model, length, sentence):
    ids = np.arange(2000, 2000 + length, dtype=np.int32)
    ids[::sentence] = model.preparer.ids(".")[0]
    windows = model.preparer.windows(ids)
    assert np.concatenate(windows).tolist() == ids.tolist()
    assert max(map(len, windows)) <= model.preparer.room
    assert len(windows) == 1 or min(map(len, windows)) > model.preparer.room / 4


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (None, "empty"),
        (float("nan"), "empty"),
        (" \n", "empty"),
        ("https://example.org/a", "empty"),
        ("@someone ...", "empty"),
        ("[removed]", "deleted"),
        (" [Deleted] ", "deleted"),
        ("[deleted by user]\n\n[removed]", "deleted"),
        ("[removed] my stitches today", "ok"),
        ("Estoy muy cansada y no puedo dormir por las noches.", "not_english"),
        ("Ich weiß nicht mehr, was ich machen soll.", "not_english"),
        ("Помогите мне", "not_english"),
        ("我很难过", "not_english"),
        ("Je suis triste", "not_english"),
        ("Im Moment ist alles so schwer", "not_english"),
        ("I am non-binary.", "ok"),
        ("im depressed", "ok"),
        ("so nervous", "ok"),
        ("ugh", "ok"),
        ("lol same", "ok"),
        ("😭", "ok"),
        ("NA", "ok"),
        (42, "ok"),
        pytest.param("the " * (MAX_CHARACTERS // 4), "ok", id="at the limit"),
        pytest.param("the " * (MAX_CHARACTERS // 4) + "x", "too_long", id="past the limit"),
    ],
)
def test_status(model, text, status):
    row = model.score([text]).row(0, named=True)
    assert row["status"] == status
    assert (row["stress"] is None) == (row["depression_flag"] is None) == (status != "ok")


def test_the_cache_is_bounded():
    lengths = Memo(len)
    assert [lengths[str(number)] for number in range(CACHE_ENTRIES + 10)][-1] == 6
    assert lengths["x" * 1000] == 1000
    assert len(lengths) == 10
