"""What users stored with a release opens whole in every later one. The files here are never made anew."""

import shutil
from pathlib import Path

import pytest

import distress
from tests.server.running import Moderator, running

RELEASES = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name
)


@RELEASES
def test_a_model_folder_gives_the_scores_that_it_gave(release):
    scores = distress.load(release / "model").score(["I am so anxious about work.", "I am so happy about dinner."])
    assert scores["label"].to_list() == pytest.approx([0.819762, 0.38235], abs=1e-4)


@RELEASES
def test_a_store_gives_the_export_that_it_gave(release, model, tmp_path):
    store = Path(shutil.copy(release / "review.sqlite", tmp_path))
    with running(model, store) as service, Moderator(service.page_address) as moderator:
        (batch,) = moderator.ask("/batches")["batches"]
        assert moderator.ask("/phrases")["lines"] == ["tomato*"]
        assert moderator.export(batch, tmp_path / "review.csv").read_bytes() == (release / "review.csv").read_bytes()
