"""Pretrained encoders, by their name on the Hugging Face hub or by their folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tokenizers import Tokenizer

from distress.posts import InputError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


@contextmanager
def loading(name: str, *, option: str = "--encoder") -> Iterator[None]:
    """Quieten `transformers`, and turn its many kinds of failure into one line."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160]
        raise InputError(
            f"The model '{name}' cannot be loaded ({cause}). Name another on the Hugging Face hub, "
            f"or a folder, with {option}."
        ) from error


def check_encoder(name: str) -> Any:
    """The encoder's configuration, once its tokenizer has been found too."""
    from transformers import AutoConfig

    with loading(name):
        config = AutoConfig.from_pretrained(name)
        if config.is_encoder_decoder or not hasattr(config, "max_position_embeddings"):
            raise ValueError("it is not a BERT-family encoder")
    return config


def encoder_tokenizer(name: str) -> tuple[Tokenizer, int]:
    """The encoder's tokenizer, and the most tokens that the encoder takes."""
    from transformers import AutoTokenizer

    # RoBERTa and MPNet keep two positions for padding.
    longest = check_encoder(name).max_position_embeddings - 2
    with loading(name):
        return Tokenizer.from_str(AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()), longest
