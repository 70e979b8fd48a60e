from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from distress.evaluation import attention
from distress.networks.bilstm import BiLSTM
from distress.networks.pretrained import PretrainedReadOut, StockClassifier
from distress.networks.student import Student
from distress.networks.transformer import DRTransformer, Shape
from distress.scoring.engine import open_session
from distress.training import cutting, loop
from distress.training.examples import Posts, first_windows, pad
from distress.training.export import to_onnx, with_optional_evidence
from distress.training.loop import Run
from distress.training.quantise import quantise
from distress.training.recipes import DR_MENDED, DR_TRANSFORMER, FINE_TUNE
from distress.training.settings import Schedule
from tests.tiny import tiny_posts

SHAPE = Shape(layers=2, width=32, heads=2, head_size=16, feed_forward=64)
WINDOWS = [np.random.default_rng(length).integers(5, 99, length) for length in (3, 11, 20)]


def explaining_student(encoder):
    student = Student(SHAPE, vocabulary=100, window=32, outputs=2)
    student.add_evidence_head()
    return student


NETWORKS = {
    "dr-transformer": lambda encoder: DRTransformer(SHAPE, vocabulary=100, window=32, outputs=2),
    "bilstm": lambda encoder: BiLSTM(vocabulary=100, outputs=2, embedding=8, hidden=8),
    "student": explaining_student,
    "read-out": lambda encoder: PretrainedReadOut(encoder, outputs=2),
    "stock": lambda encoder: StockClassifier(encoder, outputs=2),
}


@pytest.fixture(params=NETWORKS)
def network(request, encoder):
    torch.manual_seed(0)
    return NETWORKS[request.param](encoder).eval().requires_grad_(False)


def one_at_a_time(network):
    return np.vstack([network(torch.from_numpy(window)[None]).logits for window in WINDOWS])


def mood_posts(count):
    texts, labels = tiny_posts(count)
    return Posts(texts, np.array([[label == "stress"] for label in labels], np.float32))


def test_padding_changes_no_logit(network):
    ids, mask = map(torch.from_numpy, pad(WINDOWS))
    np.testing.assert_allclose(network(ids, mask).logits, one_at_a_time(network), atol=1e-5)


def test_the_graph_computes_what_the_network_does(network):
    exported, expected = to_onnx(network), one_at_a_time(network)
    for graph, tolerance in ((exported, 1e-5), (quantise(exported, WINDOWS), 0.05)):
        session = open_session(graph.SerializeToString())
        logits = [session.run(["logits"], {"ids": np.stack([window] * 3)})[0][2] for window in WINDOWS]
        np.testing.assert_allclose(logits, expected, atol=tolerance)


def test_evidence_is_computed_only_when_it_is_wanted():
    graph = quantise(to_onnx(explaining_student(None)), WINDOWS)
    always, optional = (open_session(each.SerializeToString()) for each in (graph, with_optional_evidence(graph)))
    inputs, names = {"ids": WINDOWS[2][None]}, ["logits", "evidence"]
    logits, evidence = optional.run(names, inputs)
    np.testing.assert_allclose(evidence, always.run(names, inputs)[1], atol=1e-5)
    same_logits, nothing = optional.run(names, inputs | {"explain": np.array(False)})
    assert (same_logits.tolist(), nothing.size) == (logits.tolist(), 0)


@pytest.mark.parametrize("family", ["Bert", "Roberta", "Electra", "MPNet", "DistilBert", "DebertaV2"])
def test_the_regularisers_find_the_query_and_key_matrices_of_any_bert(family, tmp_path):
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 100}
    config = getattr(transformers, f"{family}Config")(**sizes, intermediate_size=32, hidden_dim=32, embedding_size=32)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    network = PretrainedReadOut(str(tmp_path), outputs=1).eval()
    assert [tuple(weight.shape) for weight in network.query_key_weights()] == [(4, 8, 32)] * 4
    ids, session = WINDOWS[2][None], open_session(to_onnx(network).SerializeToString())
    expected = network(torch.from_numpy(ids)).logits.detach()
    np.testing.assert_allclose(session.run(["logits"], {"ids": ids})[0], expected, atol=1e-4)


def test_a_student_that_keeps_everything_is_its_teacher(encoder):
    teacher = PretrainedReadOut(encoder, outputs=1).eval()
    student, ids = (
        cutting.cut_student(teacher, WINDOWS, cutting.Cut(9, 9, 999), window=32, outputs=1),
        torch.from_numpy(WINDOWS[1])[None],
    )
    expected = teacher.model(input_ids=ids).last_hidden_state
    torch.testing.assert_close(student.encoder.states(ids, None)[-1], expected, atol=1e-3, rtol=0)


def test_thinning_drops_the_heads_and_neurons_that_change_nothing(encoder):
    teacher = PretrainedReadOut(encoder, outputs=1).eval()
    student = cutting.cut_student(teacher, WINDOWS, cutting.Cut(9, 9, 999), window=32, outputs=1)
    with torch.no_grad():
        for layer in student.encoder.layers:
            layer.mix.weight[:, : layer.mix.in_features // layer.heads] = 0
            # Constant and large, so that the result is wrong unless they move into the bias.
            layer.expand.weight[::2], layer.expand.bias[::2] = 0, 3
    cut = cutting.Cut(9, layer.heads - 1, layer.expand.out_features // 2)
    thin, ids = cutting.thinned(student, WINDOWS, cut), torch.from_numpy(WINDOWS[1])[None]
    assert {(each.heads, each.expand.out_features) for each in thin.encoder.layers} == {cut[1:]}
    torch.testing.assert_close(thin(ids).logits, student(ids).logits, atol=1e-5, rtol=0)


def test_zeroed_queries_and_keys_measure_as_uniform_attention():
    network = DRTransformer(SHAPE, vocabulary=100, window=128, outputs=1)
    windows, before = [*WINDOWS, np.arange(120) % 100], one_at_a_time(network.eval().requires_grad_(False))
    with attention.uniform_attention(network):
        figures = attention.concentration(network, windows)
        assert attention.zero_row_share(network) == 1
    assert figures["sparsity"] == pytest.approx(figures["uniform_sparsity"]) == 0.25
    assert figures["entropy"] == pytest.approx(figures["uniform_entropy"], abs=0.02)
    np.testing.assert_array_equal(one_at_a_time(network), before)


def test_the_mended_recipe_zeroes_half_the_rows_and_still_learns(encoder):
    posts = mood_posts(96)
    trained = DR_MENDED.with_encoder(encoder).with_pace(10, 3e-3).fit(posts, posts, Run())
    assert attention.zero_row_share(trained.network) >= 0.5
    assert trained.history[-1]["valid_auc"] > 0.95
    assert {"contrastive_loss", "entropy_loss", "saliency_loss"} <= set(trained.history[-1])


def test_masking_the_deciding_token_costs_confidence_and_masking_another_does_not():
    posts = mood_posts(96)
    trained = small_paper_recipe(epochs=15, learning_rate=3e-3).fit(posts, posts, Run())
    texts = [f"I am so {mood} about work and dinner on day 3." for mood in ("terrified", "happy")]
    windows = first_windows(texts, trained.preparer)
    mood, other = (
        attention.deletion_drops(trained.network, windows, [torch.eye(14)[place]] * 2, mask_id=103).mean()
        for place in (4, 2)
    )
    assert mood > 0.2 > 0.05 > other


def small_paper_recipe(**schedule):
    return replace(
        DR_TRANSFORMER,
        network=lambda sizes: DRTransformer(SHAPE, vocabulary=sizes.vocabulary, window=sizes.window, outputs=1),
        schedule=Schedule(**{"epochs": 3, "learning_rate": 1e-3, "warm_up": 2} | schedule),
    )


def test_a_stopped_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    recipe, posts, steps = small_paper_recipe(), mood_posts(48), []

    def stop_once(step, share):
        steps.append(step)
        if len(steps) == 5:
            raise KeyboardInterrupt

    run = Run(3, tmp_path / "training.pt", stop_once)
    with pytest.raises(KeyboardInterrupt):
        recipe.fit(posts, posts, run)
    resumed = recipe.fit(posts, posts, run).network.state_dict()
    assert steps == [1, 2, 3, 4, 5, 5, 6, 7, 8, 9]
    torch.testing.assert_close(resumed, recipe.fit(posts, posts, Run(3)).network.state_dict(), atol=0, rtol=0)
    assert not torch.equal(resumed["classifier.weight"], recipe.fit(posts, posts, Run(4)).network.classifier.weight)


def test_training_stops_early_and_keeps_the_best_epoch():
    posts = mood_posts(48)
    contrary = Posts(posts.texts, 1 - posts.targets)
    trained = small_paper_recipe(epochs=30, keep_best="auc", patience=2).fit(posts, contrary, Run())
    figures = [epoch["valid_auc"] for epoch in trained.history]
    assert len(figures) == np.argmax(figures) + 3 < 30
    logits = trained.logits(posts.texts)[:, 0]
    assert np.mean(logits[::2, None] > logits[None, 1::2]) == pytest.approx(max(figures), abs=0.02)


def test_a_wider_encoder_gets_a_lower_rate_unless_one_is_given(encoder):
    posts = mood_posts(16)
    usual = FINE_TUNE.with_encoder(encoder).with_pace(1, None)
    too_wide = replace(usual, schedule=replace(usual.schedule, rate_width=16))

    def weights(recipe):
        return recipe.fit(posts, posts, Run()).network.query_key_weights()[0]

    assert torch.equal(weights(too_wide), weights(usual.with_pace(None, usual.schedule.learning_rate / 2)))
    assert torch.equal(weights(too_wide.with_pace(None, usual.schedule.learning_rate)), weights(usual))
    assert not torch.equal(weights(too_wide), weights(usual))
