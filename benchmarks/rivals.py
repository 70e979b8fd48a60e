"""The other ways to a stress classifier, each with the settings that are tried on validation data."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks.peers import MINILM
from distress.training.examples import Posts
from distress.training.loop import Run
from distress.training.recipes import FINE_TUNE

Classifier = Callable[[list[str]], np.ndarray]  # the probability of stress


def labels_of(posts: Posts) -> list[int]:
    return (posts.targets[:, 0] >= 0.5).astype(int).tolist()


def fine_tuned(encoder: str, rate: float, train: Posts, valid: Posts) -> Classifier:
    trained = replace(FINE_TUNE, encoder=encoder).with_pace(3, rate).fit(train, valid, Run())
    return lambda texts: expit(trained.logits(texts)[:, 0])


def set_fit(steps: int, train: Posts, valid: Posts) -> Classifier:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(MINILM)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch,
            batch_size=16,
            max_steps=steps,
            num_iterations=1,
            max_length=128,
            save_strategy="no",
            report_to="none",
        )
        Trainer(model, arguments, Dataset.from_dict({"text": train.texts, "label": labels_of(train)})).train()
    return lambda texts: model.predict_proba(texts, as_numpy=True)[:, 1]


def model_to_vec(rate: float, train: Posts, valid: Posts) -> Classifier:
    from model2vec.distill import distill
    from model2vec.train import StaticModelForClassification

    model = StaticModelForClassification.from_static_model(model=distill(MINILM))
    model.fit(list(train.texts), labels_of(train), learning_rate=rate, X_val=list(valid.texts), y_val=labels_of(valid))
    pipeline = model.to_pipeline()
    return lambda texts: pipeline.predict_proba(texts)[:, 1]


def fast_text(epochs: int, ngrams: int, train: Posts, valid: Posts) -> Classifier:
    import floret  # fastText, as Explosion maintains it

    def line(text: str) -> str:
        return " ".join(re.findall(r"[\w']+|[.!?]", text.lower()))

    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "train.txt")
        rows = zip(labels_of(train), train.texts, strict=True)
        path.write_text("".join(f"__label__{label} {line(text)}\n" for label, text in rows), encoding="utf-8")
        model = floret.train_supervised(str(path), epoch=epochs, lr=0.5, wordNgrams=ngrams, dim=32, thread=1, verbose=0)

    def classify(texts: list[str]) -> np.ndarray:
        labels, shares = model.predict(list(map(line, texts)))
        return np.where(np.array(labels)[:, 0] == "__label__1", np.array(shares)[:, 0], 1 - np.array(shares)[:, 0])

    return classify


def on_words_and_pairs(estimator) -> Pipeline:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2, token_pattern=r"\w+")
    return make_pipeline(words, estimator)


def tf_idf(strength: float, train: Posts, valid: Posts) -> Classifier:
    model = on_words_and_pairs(LogisticRegression(C=strength)).fit(train.texts, labels_of(train))
    return lambda texts: model.predict_proba(texts)[:, 1]


RIVALS = {
    "MiniLM-L6": {"rate 8e-05": partial(fine_tuned, MINILM, 8e-5)},
    "SetFit": {"100 steps": partial(set_fit, 100)},
    "model2vec": {f"rate {rate}": partial(model_to_vec, rate) for rate in (3e-4, 1e-3)},
    "fastText": {
        f"{epochs} epochs, {ngrams}-grams": partial(fast_text, epochs, ngrams)
        for epochs in (5, 10, 25)
        for ngrams in (1, 2)
    },
    "TF-IDF": {f"C {strength}": partial(tf_idf, strength) for strength in (0.3, 1, 3, 10)},
}
