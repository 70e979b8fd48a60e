import pytest
from hypothesis import given
from hypothesis import strategies as st

from distress.labelling.cleaning import clean, clean_corpus
from distress.posts import InputError
from distress.scoring.tokens import TextPreparer
from distress.training.word_tokenizer import word_tokenizer

TYPED = st.lists(st.sampled_from([*"aIb t'’.#@&;é😢\n", " not ", "Sad", "www.x", "don't"]), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("typed", "cleaned"),
    [
        ("I DON'T feel well, and I’m not sleeping!", "feel well sleeping"),
        ("Read https://example.org/a?b=1 now @someone #StayHome", "read stayhome"),
        ("Tea &amp; café... 19 cups", "tea café 19 cups"),
        ("Nothing theirs isolated", "nothing isolated"),
        ("it is what it is", ""),
    ],
)
def test_cleaning(typed, cleaned):
    assert clean([typed]) == [cleaned]


def test_stop_words_can_be_kept():
    assert clean(["I'm NOT fine."], keep_stop_words=True) == ["i m not fine"]


@given(TYPED)
def test_a_tokenizer_reads_typed_text_as_its_cleaned_words(text):
    tokenizer = word_tokenizer([text, "word"])
    ids = TextPreparer(tokenizer, 128).ids(text)
    assert [tokenizer.id_to_token(each) for each in ids] == clean([text])[0].split()


def test_each_step_is_counted():
    texts = ["About this file", "Rainy day", None, " ", "RAINY DAY", "so it is", "A rainy day!", "Sunny day"]
    corpus = clean_corpus(texts, opens_with_description=True)
    assert (corpus.rows, corpus.texts) == ([1, 7], ["rainy day", "sunny day"])
    assert list(corpus.removed.values()) == [1, 2, 1, 1, 1]


@pytest.mark.parametrize("texts", [[], [None, "https://example.org", "I am not", "?!"]])
def test_posts_that_all_clean_to_nothing_are_refused(texts):
    with pytest.raises(InputError, match="No post is left after cleaning"):
        clean_corpus(texts)
