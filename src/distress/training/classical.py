"""Recipes that fit a scikit-learn or XGBoost classifier to TF-IDF, one for each output."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from distress.posts import InputError
from distress.scoring.tokens import TextPreparer
from distress.training.balancing import smote
from distress.training.classical_graph import SUREST_VOTE, classical_graph
from distress.training.examples import Posts, classes_of
from distress.training.loop import Run
from distress.training.recipe import Recipe, Trained
from distress.training.word_tokenizer import word_tokenizer

# So that every post is one bag of words.
WINDOW = 100_000


@dataclass(frozen=True)
class TrainedClassical(Trained):
    vectoriser: TfidfVectorizer
    estimators: list[Any]  # one for each output
    bigrams: bool

    @property
    def parameters(self) -> int:
        """How many weights and intercepts a linear model has."""
        return sum(each.coef_.size + each.intercept_.size for each in self.estimators)

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        features = self.vectoriser.transform(texts)
        return np.stack([_logits(each, features) for each in self.estimators], 1, dtype=np.float32)

    def graph(self, sample: Sequence[str]) -> onnx.ModelProto:
        return classical_graph(
            np.array(sorted(self.vectoriser.vocabulary_), np.int64),
            self.vectoriser.idf_,
            self.estimators,
            bigram_base=self.preparer.tokenizer.get_vocab_size() if self.bigrams else None,
        )


@dataclass(frozen=True, kw_only=True)
class ClassicalRecipe(Recipe):
    estimator: Callable[[], Any]
    bigrams: bool = False
    keep_stop_words: bool = False
    smote: bool = False

    def fit(self, train: Posts, valid: Posts, run: Run) -> TrainedClassical:
        preparer = TextPreparer(word_tokenizer(train.texts, keep_stop_words=self.keep_stop_words), WINDOW)
        base = preparer.tokenizer.get_vocab_size() if self.bigrams else None
        vectoriser = TfidfVectorizer(analyzer=partial(_terms, preparer, base))
        features = vectoriser.fit_transform(train.texts)
        estimators = []
        for output, targets in enumerate(train.targets.T):
            known = ~np.isnan(targets)
            truth = classes_of(train.targets, exclusive=True) == output if train.exclusive else targets >= 0.5
            estimators.append(self._fit_one(features[known], truth[known].astype(np.int64), run.seed))
            run.update(output + 1, (output + 1) / train.targets.shape[1])
        return TrainedClassical(preparer, [], vectoriser, estimators, self.bigrams)

    def _fit_one(self, features: Any, classes: NDArray[np.int64], seed: int) -> Any:
        if len(np.unique(classes)) < 2:
            raise InputError("A label has only one class among the training rows. Add rows of the other.")
        if self.smote:
            features, classes = smote(features, classes, seed)
        return self.estimator().fit(features, classes)


def _terms(preparer: TextPreparer, bigram_base: int | None, text: str) -> list[int]:
    """A word's term is its id, and a pair's is `first * bigram_base + second`."""
    ids = preparer.ids(text).astype(np.int64)
    terms: list[int] = ids.tolist()
    return terms + (ids[:-1] * bigram_base + ids[1:]).tolist() if bigram_base else terms


def _logits(estimator: Any, features: Any) -> Any:
    if isinstance(estimator, RandomForestClassifier):
        return logit(estimator.predict_proba(features)[:, 1].clip(1 - SUREST_VOTE, SUREST_VOTE))
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(features)
    return estimator.predict(features, output_margin=True)


LOGISTIC_REGRESSION = ClassicalRecipe(
    name="logistic-regression",
    summary="Logistic regression on TF-IDF of words and pairs of words. Trains in seconds.",
    estimator=partial(LogisticRegression, C=1.0, max_iter=1000),
    bigrams=True,
    keep_stop_words=True,
)
