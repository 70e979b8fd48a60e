import functools
import http.server
import json
import threading
from contextlib import contextmanager

import polars as pl
import pytest

from distress.networks.transformer import Shape
from distress.papers import datasets, dr_transformer
from distress.papers.dr_transformer.data import load_splits
from distress.papers.dr_transformer.design import ROWS
from distress.posts import InputError
from distress.training import builders
from tests.tiny import tiny_encoder, tiny_posts


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Model-written posts in Dreaddit's layout. The splits share their first text."""
    folder = tmp_path_factory.mktemp("dreaddit")
    for split, texts in (("train", tiny_posts(40)[0]), ("test", tiny_posts(1)[0] + tiny_posts(12, seed=9)[0][1:])):
        rows = range(len(texts))
        columns = {"id": rows, "post_id": rows, "text": texts, "label": [row % 2 for row in rows], "confidence": 0.8}
        pl.DataFrame(columns).write_csv(folder / f"dreaddit-{split}.csv")
    return folder


@pytest.fixture(autouse=True)
def small_network(monkeypatch):
    monkeypatch.setattr(builders, "Shape", functools.partial(Shape, 2, 32, 2, 16, 32))


def test_no_test_text_is_trained_on(data):
    splits = load_splits(data, quick=False)
    assert (len(splits.train), len(splits.valid), len(splits.test)) == (35, 4, 12)
    assert not set(splits.test.texts) & {*splits.train.texts, *splits.valid.texts}


def test_a_stopped_reproduction_resumes_and_reports_both_figures(data, tmp_path):
    started, folder = [], tmp_path / "out"

    @contextmanager
    def progress(name):
        started.append(name)
        if len(started) == 3:
            raise KeyboardInterrupt
        yield lambda count, share: None

    run = functools.partial(dr_transformer.reproduce, data, folder, quick=True, progress=progress)
    encoder = tiny_encoder(tmp_path / "encoder")
    with pytest.raises(KeyboardInterrupt):
        run(encoder=encoder)
    page = run(encoder=encoder).read_text(encoding="utf-8")
    assert len(started) == len(ROWS) + 1
    for expected in (
        "Smoke run",
        "is a stand-in for MentalBERT",
        "(0.876)",
        "(2.430)",
        "McNemar",
        "Table 4",
        "Figure 6",
    ):
        assert expected in page
    stored = (folder / "runs" / "dr-transformer-42.json").read_text()
    assert list(json.loads(stored)["probabilities"]) == [str(row) for row in range(12)]
    assert "on day" not in stored + page
    with pytest.raises(InputError, match="differs in: encoder"):
        run(encoder="another")


def test_an_encoder_that_cannot_be_had_stops_the_run_before_it_starts(data, tmp_path):
    with pytest.raises(InputError, match="--encoder"):
        dr_transformer.reproduce(data, tmp_path / "out", encoder="./no/such/folder", quick=True)
    assert not (tmp_path / "out").exists()


def test_the_grid_search_tries_every_point(data, tmp_path):
    page = dr_transformer.search_grid(data, tmp_path, quick=True).read_text(encoding="utf-8")
    points = [json.loads(path.read_text()) for path in sorted((tmp_path / "runs").iterdir())]
    assert "4 points" in page
    assert len(points) == 4
    assert points[2]["sparse_loss"] > 3 * points[0]["sparse_loss"]


def test_a_download_with_the_wrong_checksum_is_refused(data, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=data)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(InputError, match=r"ValueError.*--data"):
            datasets.fetch_dreaddit(f"http://127.0.0.1:{server.server_port}/", tmp_path)
        server.shutdown()
    assert not list(tmp_path.iterdir())
