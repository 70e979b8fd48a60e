"""A tokenizer with one token for each word of the training texts, as Keras's is."""

from collections import Counter
from collections.abc import Sequence

from tokenizers import Tokenizer, models, pre_tokenizers

from distress.labelling.cleaning import clean, normaliser
from distress.posts import InputError

PADDING, UNKNOWN = "[PAD]", "[UNK]"


def word_tokenizer(texts: Sequence[str], *, keep_stop_words: bool = False, size: int | None = None) -> Tokenizer:
    """Ids follow frequency, after padding (0) and the unknown word (1). `size` keeps only the commonest."""
    counts = Counter(word for text in clean(texts, keep_stop_words=keep_stop_words) for word in text.split())
    if not counts:
        raise InputError(
            "No word is left after cleaning: the posts hold only links, signs and stop words. "
            "Check that the text column holds the posts."
        )
    words = [PADDING, UNKNOWN, *(word for word, _ in counts.most_common(size))]
    tokenizer = Tokenizer(models.WordLevel({word: rank for rank, word in enumerate(words)}, UNKNOWN))
    tokenizer.normalizer = normaliser(keep_stop_words=keep_stop_words)
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer
