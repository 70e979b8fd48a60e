from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from distress.posts import InputError
from distress.training.classical import LOGISTIC_REGRESSION
from distress.training.deent_recipes import RANDOM_FOREST, SVM, XGBOOST
from distress.training.examples import Posts
from distress.training.loop import Run
from distress.training.packaging import package
from tests.tiny import MOODS, tiny_posts

SMALL_FOREST = replace(RANDOM_FOREST, estimator=partial(RANDOM_FOREST.estimator, n_estimators=8, n_jobs=1))
SMALL_XGBOOST = replace(XGBOOST, estimator=lambda: XGBOOST.estimator().set_params(n_estimators=12, n_jobs=1))
ODD_TEXTS = ["", "zebra", "anxious", "anxious anxious happy zebra", "the of", "so happy about work " * 900]


def noisy_posts(kind):
    """One label in six is wrong, so that trees grow deep."""
    texts, labels = tiny_posts(150, tuple(MOODS))
    labels = [labels[row - 1] if row % 18 < 3 else label for row, label in enumerate(labels)]
    targets = (np.array(labels)[:, None] == np.array(list(MOODS))).astype(np.float32)
    if kind == "multi-label":
        targets[::7, 1] = np.nan
    return Posts(texts, targets[:, 1:2] if kind == "binary" else targets, kind == "multi-class")


def graph_logits(trained, posts, texts):
    names = [f"output{k}" for k in range(posts.targets.shape[1])]
    model = package(trained, posts.texts, posts, name="tiny", outputs=names).open()
    return model.engine.run([model.preparer.ids(text) for text in texts])[0]


@pytest.mark.parametrize("kind", ["binary", "multi-class", "multi-label"])
@pytest.mark.parametrize("recipe", [LOGISTIC_REGRESSION, SVM, SMALL_FOREST, SMALL_XGBOOST], ids=lambda r: r.name)
def test_the_graph_gives_the_estimators_own_logits(recipe, kind):
    posts = noisy_posts(kind)
    trained = recipe.fit(posts, posts, Run())
    texts = [*posts.texts, *tiny_posts(40, seed=1)[0], *ODD_TEXTS]
    expected = trained.logits(texts)
    assert graph_logits(trained, posts, texts) == pytest.approx(expected, abs=1e-4)
    assert np.mean((expected[: len(posts)] > 0) == (posts.targets == 1)) > 0.7


def test_trees_that_never_split_are_exported():
    posts = Posts(["same words"] * 30, (np.arange(30) < 10).astype(np.float32)[:, None])
    for recipe in SMALL_FOREST, SMALL_XGBOOST:
        trained = replace(recipe, smote=False).fit(posts, posts, Run())
        assert graph_logits(trained, posts, ["same"]) == pytest.approx(trained.logits(["same"]), abs=1e-4)


def test_logistic_regression_is_scikit_learns_on_words_and_pairs():
    posts = noisy_posts("binary")
    features = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+").fit_transform(posts.texts)
    reference = LogisticRegression().fit(features, posts.targets[:, 0].astype(int))
    trained = LOGISTIC_REGRESSION.fit(posts, posts, Run())
    assert trained.logits(posts.texts)[:, 0] == pytest.approx(reference.decision_function(features), abs=1e-3)
    assert trained.parameters == features.shape[1] + 1


@pytest.mark.parametrize(
    ("texts", "positives", "message"),
    [
        (tiny_posts(40)[0], 5, "SMOTE needs at least 6 training rows of each class, but one has 5"),
        (tiny_posts(40)[0], 0, "only one class"),
        (["it is not so https://example.org"] * 40, 20, "No word is left after cleaning"),
    ],
)
def test_data_that_cannot_train_is_refused(texts, positives, message):
    posts = Posts(texts, (np.arange(40) < positives).astype(np.float32)[:, None])
    with pytest.raises(InputError, match=message):
        SVM.fit(posts, posts, Run())
