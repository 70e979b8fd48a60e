from dataclasses import replace

import numpy as np
import pytest

import distress
from distress.posts import InputError
from distress.training import deent_recipes
from distress.training.balancing import smote_token_ids, weighted_loss
from distress.training.devices import predict
from distress.training.examples import Examples, Posts, first_windows
from distress.training.loop import Run
from distress.training.packaging import package
from distress.training.recipe import NetworkRecipe
from tests.tiny import tiny_encoder, tiny_posts

NETWORKS = [recipe for recipe in deent_recipes.RECIPES if isinstance(recipe, NetworkRecipe)]
FROM_SCRATCH = [recipe for recipe in NETWORKS if not recipe.encoder]


def posts(count, seed=0):
    texts, labels = tiny_posts(count, seed=seed)
    return Posts(texts, (np.array(labels) == "stress").astype(np.float32)[:, None])


def examples(targets, exclusive=False):
    targets = np.array(targets, np.float32).reshape(len(targets), -1)
    windows = [np.arange(2, 4 + row % 5) * (row + 1) for row in range(len(targets))]
    return Examples(windows, targets, np.ones_like(targets), exclusive)


@pytest.mark.parametrize("recipe", [*FROM_SCRATCH, deent_recipes.DEENT_BERT], ids=lambda recipe: recipe.name)
def test_a_network_learns_and_its_folder_cleans_text_as_training_did(recipe, tmp_path):
    if recipe.encoder:
        recipe = recipe.with_encoder(tiny_encoder(tmp_path / "encoder"))
    recipe = replace(recipe, schedule=replace(recipe.schedule, epochs=8, learning_rate=3e-3, batch_size=16))
    train, valid, test = posts(128), posts(32, seed=1), posts(32, seed=2)
    trained = recipe.fit(train, valid, Run())
    package(trained, train.texts, valid, name=recipe.name, outputs=["stress"]).write(tmp_path / "model")
    model = distress.load(tmp_path / "model")
    assert np.mean(model.score(test.texts)["stress_flag"].to_numpy() == test.targets[:, 0]) > 0.9
    scores = model.score(["I'm NOT so anxious about the rent!! www.example.org", "anxious rent", "it is not"])
    assert scores["stress"][0] == scores["stress"][1]
    assert scores["status"][2] == "empty"


@pytest.mark.parametrize("recipe", FROM_SCRATCH, ids=lambda recipe: recipe.name)
def test_padding_changes_no_logit(recipe):
    untrained = recipe.start(posts(32), seed=0)
    short, long = first_windows(["anxious work", "happy garden dinner " * 9], untrained.preparer)
    padded, alone = predict(untrained.network, [short, long])[0], predict(untrained.network, [short])[0]
    assert padded == pytest.approx(alone, abs=2e-3)


def test_smote_keeps_the_rows_and_fills_up_the_smaller_class():
    before = examples([1] * 7 + [0] * 20)
    after = smote_token_ids(before, seed=0)
    assert after.windows[:27] == before.windows
    assert after.targets[:, 0].tolist() == [1] * 7 + [0] * 20 + [1] * 13
    largest = max(window.max() for window in before.windows[:7])
    assert all(window.dtype == np.int64 and 0 < window[-1] <= largest for window in after.windows[27:])
    with pytest.raises(InputError, match="SMOTE needs at least 6"):
        smote_token_ids(examples([1] * 5 + [0] * 20), seed=0)


def test_the_weighted_loss_counts_each_class_alike():
    assert weighted_loss(examples([1, 0, 0, 0]), 0).weights[:, 0] == pytest.approx([2, 2 / 3, 2 / 3, 2 / 3])
    classes = weighted_loss(examples(np.eye(3)[[0, 0, 0, 0, 1, 2]], exclusive=True), 0)
    assert classes.weights[:, 0] == pytest.approx([0.5] * 4 + [2, 2])
    labels = weighted_loss(examples([[1, np.nan], [0, 1], [0, 0], [0, np.nan]]), 0)
    assert labels.weights[1:3, 1] == pytest.approx([1, 1])
