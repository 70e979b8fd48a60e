import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import distress
from tests.tiny import tiny_posts

# Model-written.
CALM = [
    "We repainted the shed on Saturday and the green looks better than I expected. The tomatoes along the south "
    "wall are nearly ripe, and my neighbour has promised to trade a few jars of her honey for them.",
    "The bread needs about twelve hours to rise in the fridge. I bake it in a covered pot for twenty minutes and "
    "then take the lid off until the crust turns dark. It goes well with soup.",
    "The trail follows the river for six miles before it climbs to an old mill. There is a cafe by the bridge "
    "where we had tea, and the bus back to town leaves every half hour.",
    "Our reading group picked a history of mapmaking this month. The chapter on early sea charts was my "
    "favourite, and the library has two more books by the same author.",
]
DISTRESSED = (
    "But I can't keep doing this. I have panic attacks every night, I can't sleep, and I am terrified that I will "
    "lose my job. I feel hopeless and alone and I don't know what to do."
)


def scores(table):
    return table.select("stress", "depression").to_numpy()


def test_columns_and_flags(model):
    table = distress.score([DISTRESSED, None, CALM[0]])
    assert table.columns == ["stress", "depression", "stress_flag", "depression_flag", "status"]
    assert table["stress_flag"].to_list() == [True, None, False]
    assert table["stress"][0] >= model.thresholds[0] > table["stress"][2]


@pytest.mark.parametrize(
    "column", [tuple, iter, pd.Series, pl.Series, pa.array, lambda texts: pd.Series(texts, dtype="string")]
)
def test_any_column_gives_the_lists_result(model, column):
    texts = [CALM[0], None, "", DISTRESSED]
    assert model.score(column(texts)).equals(model.score(texts))


def test_one_string_is_one_post_and_no_text_is_no_row(model):
    assert model.score(DISTRESSED).equals(model.score([DISTRESSED]))
    assert model.score([]).schema == model.score([None]).schema == model.score(["fine"]).schema
    assert model.score([]).is_empty()


@pytest.mark.parametrize("explain", [False, True])
def test_overlapping_blocks_keep_their_order(model, monkeypatch, explain):
    texts = [*CALM, None, DISTRESSED] * 3
    expected = model.score(texts, explain=explain)
    monkeypatch.setattr("distress.scoring.scorer.BLOCK_POSTS", 4)
    assert distress.load(threads=2).score(iter(texts), explain=explain).equals(expected)


def test_a_whole_table_is_refused(model):
    with pytest.raises(TypeError, match="one column"):
        model.score(pd.DataFrame({"text": CALM}))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_score_depends_on_neither_neighbours_nor_threads(model, threads):
    texts = [*tiny_posts(150)[0], *CALM, DISTRESSED, " ".join(CALM * 5), "ok", "😭"]
    alone = np.vstack([scores(model.score([text])) for text in texts])
    order = np.random.default_rng(0).permutation(len(texts))
    together = distress.load(threads=threads).score([texts[row] for row in order])
    np.testing.assert_allclose(scores(together), alone[order], atol=1e-5)


def test_rows_stay_in_order_across_blocks(model):
    table = model.score([DISTRESSED, *[None] * 5000, CALM[0]])
    assert table[[0, -1]].equals(model.score([DISTRESSED, CALM[0]]))
    assert table["status"].to_list().count("empty") == 5000


@given(st.lists(st.none() | st.text(st.characters(), max_size=80), max_size=8))
def test_any_text_gets_a_probability_or_a_reason(model, texts):
    table = model.score(texts)
    assert len(table) == len(texts)
    for stress, status in table.select("stress", "status").rows():
        assert 0 <= stress <= 1 if status == "ok" else stress is None


def test_the_end_of_a_long_post_counts_and_its_length_does_not(model):
    calm = "\n\n".join(CALM * 9)
    assert len(calm.split()) > 1200
    short, long, longer, ending = model.score(["\n\n".join(CALM), calm, calm * 10, f"{calm}\n\n{DISTRESSED}"])["stress"]
    assert long < 0.3
    assert ending - long >= 0.25
    assert longer < short + 0.03


def test_threads_can_share_a_model(model):
    texts = tiny_posts(40)[0]
    with ThreadPoolExecutor(4) as pool:
        assert all(table.equals(model.score(texts)) for table in pool.map(model.score, [texts] * 8))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
def test_a_forked_child_can_score():
    # In a new process: this one holds the native threads of whatever ran before, such as Ray, and cannot fork safely.
    script = """
import multiprocessing, sys, numpy, distress
model, texts = distress.load(), sys.argv[1:]
expected = model.read(texts).logits
child = multiprocessing.get_context("fork").Process(
    target=lambda: numpy.testing.assert_allclose(model.read(texts).logits, expected)
)
child.start()
child.join(60)
child.kill()
sys.exit(child.exitcode != 0)
"""
    assert subprocess.run([sys.executable, "-c", script, *CALM], check=False).returncode == 0


def test_scoring_needs_no_torch_and_opens_no_socket():
    script = """
import os, sys
def watch(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.addaudithook(watch)
import distress
print(distress.score(["I am worried", "Estoy muy cansada hoy"])["status"].to_list(), "torch" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "['ok', 'not_english'] False"
