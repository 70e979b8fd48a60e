"""DEENT's two models and its six baselines (sections 3.5 to 4.3). Each cleans text as the paper does."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import LinearSVC
from tokenizers import normalizers

from distress.labelling.cleaning import normaliser
from distress.networks.deent import CNN, LSTM, DeentGeneric
from distress.scoring.tokens import TextPreparer
from distress.training.balancing import weighted_loss
from distress.training.builders import stock_network
from distress.training.classical import ClassicalRecipe
from distress.training.examples import Posts
from distress.training.recipe import NetworkRecipe, Recipe, TrainedNetwork
from distress.training.settings import Schedule
from distress.training.word_tokenizer import word_tokenizer

VOCABULARY = 20_000
# Adam at a constant rate, stopped after 10 epochs without a gain in validation accuracy.
SCHEDULE = Schedule(
    epochs=50, learning_rate=1e-4, batch_size=64, decay=False, weight_decay=0, keep_best="accuracy", patience=10
)


@dataclass(frozen=True, kw_only=True)
class _CleaningFirst(NetworkRecipe):
    """A pretrained encoder whose tokenizer begins with the paper's cleaning."""

    def start(self, train: Posts, seed: int) -> TrainedNetwork:
        untrained = super().start(train, seed)
        tokenizer = untrained.preparer.tokenizer
        own = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
        tokenizer.normalizer = normalizers.Sequence([normaliser(), *own])
        return replace(untrained, preparer=TextPreparer(tokenizer, untrained.preparer.window))


def _xgboost() -> Any:
    from xgboost import XGBClassifier

    # The default method keeps a histogram of every word for each of up to 2**15 nodes. "exact" keeps none.
    return XGBClassifier(learning_rate=0.1, max_depth=15, n_estimators=150, tree_method="exact")


DEENT_GENERIC = NetworkRecipe(
    name="deent-generic",
    summary="DEENT-Generic: one encoder layer, trained from scratch on cleaned words.",
    network=lambda sizes: DeentGeneric(vocabulary=sizes.vocabulary, window=sizes.window, outputs=sizes.outputs),
    schedule=SCHEDULE,
    tokenizer=partial(word_tokenizer, size=VOCABULARY),
    window=128,
    balance=weighted_loss,
)
RNN = replace(
    DEENT_GENERIC,
    name="lstm",
    summary="DEENT's recurrent baseline.",
    network=lambda sizes: LSTM(vocabulary=sizes.vocabulary, outputs=sizes.outputs),
    schedule=replace(SCHEDULE, learning_rate=1e-3),
)
CONVOLUTIONAL = replace(
    RNN,
    name="cnn",
    summary="DEENT's convolutional baseline.",
    network=lambda sizes: CNN(vocabulary=sizes.vocabulary, outputs=sizes.outputs),
)
DEENT_BERT = _CleaningFirst(
    name="deent-bert",
    summary="DEENT-Bert: a pretrained classifier, fine-tuned on cleaned text with a weighted loss.",
    encoder="tiya1012/swmh4_bert",
    takes_encoder=True,
    network=stock_network,
    schedule=replace(SCHEDULE, batch_size=32),
    window=128,
    balance=weighted_loss,
)
MENTALBERT = replace(
    DEENT_BERT,
    name="mentalbert",
    summary="DEENT's pretrained baseline.",
    encoder="mental/mental-bert-base-uncased",
    schedule=replace(DEENT_BERT.schedule, learning_rate=1.5e-4),
)
SVM = ClassicalRecipe(
    name="svm",
    summary="A linear support vector machine on TF-IDF of cleaned words, with SMOTE.",
    # The linear kernel's problem, in time that grows with the rows rather than with their square.
    estimator=partial(LinearSVC, loss="hinge", max_iter=100_000, random_state=0),
    smote=True,
)
RANDOM_FOREST = replace(
    SVM,
    name="random-forest",
    summary="A random forest on TF-IDF of cleaned words, with SMOTE.",
    estimator=partial(RandomForestClassifier, n_estimators=100, max_depth=150, random_state=42, n_jobs=-1),
)
XGBOOST = replace(SVM, name="xgboost", summary="XGBoost on TF-IDF of cleaned words, with SMOTE.", estimator=_xgboost)

RECIPES: tuple[Recipe, ...] = (DEENT_BERT, DEENT_GENERIC, MENTALBERT, RNN, CONVOLUTIONAL, SVM, XGBOOST, RANDOM_FOREST)
