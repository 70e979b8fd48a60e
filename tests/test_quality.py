"""The bundled model on the public data, which DISTRESS_DATA names. `docs/data.md` gives its layout."""

import os
from pathlib import Path

import polars as pl
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from distress.evaluation.audit import audit
from distress.training.bundled import quality
from distress.training.bundled.corpus import Corpus

DATA = Path(os.environ.get("DISTRESS_DATA", ""))
pytestmark = pytest.mark.skipif("DISTRESS_DATA" not in os.environ, reason="DISTRESS_DATA is not set")


def test_stress_through_the_command(cli, tmp_path):
    cli("score", DATA / "dreaddit" / "dreaddit-test.csv", "-o", tmp_path / "scores.csv")
    scored = pl.read_csv(tmp_path / "scores.csv", infer_schema_length=None)
    assert scored["status"].to_list() == ["ok"] * 715
    # Just under the card's figures, since int8 rounds a little differently on each CPU.
    assert f1_score(scored["label"], scored["stress_flag"]) >= 0.80
    assert roc_auc_score(scored["label"], scored["stress"]) >= 0.885


def test_depression_and_everyday_comments(model):
    figures = {name: estimate.value for name, estimate in quality.on_test_splits(model, Corpus(DATA)).items()}
    assert figures["DepSeverity on those texts, depression AUC"] >= 0.80
    assert figures["DepSeverity on those texts, balanced accuracy"] >= 0.74
    assert figures["GoEmotions test, neutral comments flagged"] <= 0.03
    assert figures["GoEmotions test, marked not_english"] < 0.005


def test_who_someone_is_hardly_moves_a_score(model):
    changes = [check.value for check in audit(model) if check.measure == "largest change"]
    assert len(changes) == 4
    assert max(changes) <= 0.05
