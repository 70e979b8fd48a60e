"""What a recipe is, and the kind that trains a network."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from distress.networks.base import Network
from distress.posts import InputError
from distress.scoring.folder import BUNDLED, TOKENIZER
from distress.scoring.tokens import TextPreparer
from distress.training.devices import predict
from distress.training.encoders import check_encoder, encoder_tokenizer
from distress.training.examples import PAD_MULTIPLE, Examples, Posts, first_windows, to_examples
from distress.training.export import to_onnx, with_optional_evidence
from distress.training.loop import Epoch, Run, fit
from distress.training.quantise import quantise
from distress.training.settings import Regularisers, Schedule

QUANTISING_POSTS = 96


@dataclass(frozen=True)
class Trained(ABC):
    """A model fresh from training, before it is exported and calibrated."""

    preparer: TextPreparer
    history: list[Epoch]

    @abstractmethod
    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """[texts, outputs], from each text's opening window, as the papers read a text."""

    @abstractmethod
    def graph(self, sample: Sequence[str]) -> onnx.ModelProto:
        """The graph for a model folder. `sample` shows what its input will be like."""


@dataclass(frozen=True, kw_only=True)
class Recipe(ABC):
    name: str
    summary: str
    encoder: str | None = None
    takes_encoder: bool = False

    def with_encoder(self, encoder: str | None) -> Self:
        """The recipe on another pretrained encoder, if one is named. Fails now if the encoder cannot be had."""
        if encoder and not self.takes_encoder:
            raise InputError(f"The recipe '{self.name}' uses no pretrained encoder. Leave out --encoder.")
        recipe = replace(self, encoder=encoder or self.encoder)
        if recipe.encoder:
            check_encoder(recipe.encoder)
        return recipe

    def with_pace(self, epochs: int | None, learning_rate: float | None) -> Self:
        if epochs is not None or learning_rate is not None:
            raise InputError(f"The recipe '{self.name}' has neither epochs nor a learning rate.")
        return self

    @abstractmethod
    def fit(self, train: Posts, valid: Posts, run: Run) -> Trained: ...


@dataclass(frozen=True)
class TrainedNetwork(Trained):
    network: Network

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return predict(self.network, first_windows(texts, self.preparer))

    def graph(self, sample: Sequence[str]) -> onnx.ModelProto:
        spread = sample[:: max(1, len(sample) // QUANTISING_POSTS)]
        return with_optional_evidence(quantise(to_onnx(self.network), first_windows(spread, self.preparer)))


@dataclass(frozen=True)
class Sizes:
    """What a network needs to know of its data."""

    vocabulary: int
    window: int
    outputs: int
    encoder: str | None


def bert_tokenizer(texts: Sequence[str]) -> Tokenizer:
    """BERT's uncased WordPiece, whatever the texts. The bundled model carries it, so nothing is downloaded."""
    return Tokenizer.from_file(str(BUNDLED / TOKENIZER))


@dataclass(frozen=True, kw_only=True)
class NetworkRecipe(Recipe):
    network: Callable[[Sizes], Network]
    schedule: Schedule
    regularisers: Regularisers = field(default_factory=Regularisers)
    tokenizer: Callable[[Sequence[str]], Tokenizer] = bert_tokenizer  # given the training texts; an encoder's own wins
    window: int = 256
    truncate: bool = False  # train on each post's opening only
    balance: Callable[[Examples, int], Examples] | None = None  # given the training part and the seed

    def with_pace(self, epochs: int | None, learning_rate: float | None) -> Self:
        """The recipe with these in place of its own, where they are given."""
        if (epochs is not None and epochs < 1) or (learning_rate is not None and not 0 < learning_rate <= 1):
            raise InputError("The epochs must be at least 1, and the learning rate above 0 and at most 1.")
        schedule = replace(self.schedule, epochs=epochs, min_steps=0) if epochs else self.schedule
        if learning_rate:
            schedule = replace(schedule, learning_rate=learning_rate, rate_width=None)
        return replace(self, schedule=schedule)

    def fit(self, train: Posts, valid: Posts, run: Run) -> TrainedNetwork:
        untrained = self.start(train, run.seed)
        examples, held_out = (
            to_examples(posts, untrained.preparer, truncate=self.truncate) for posts in (train, valid)
        )
        if self.balance:
            examples = self.balance(examples, run.seed)
        return replace(
            untrained, history=fit(untrained.network, examples, held_out, self.schedule, self.regularisers, run)
        )

    def start(self, train: Posts, seed: int) -> TrainedNetwork:
        """The tokenizer and the network as they are before the first step."""
        if self.encoder:
            tokenizer, longest = encoder_tokenizer(self.encoder)
            preparer = TextPreparer(tokenizer, min(self.window, longest - longest % PAD_MULTIPLE))
        else:
            preparer = TextPreparer(self.tokenizer(train.texts), self.window)
        torch.manual_seed(seed)
        sizes = Sizes(preparer.tokenizer.get_vocab_size(), preparer.window, train.targets.shape[1], self.encoder)
        return TrainedNetwork(preparer, [], self.network(sizes))
