"""Each equation of DR-Transformer's paper, against a loop that spells it out."""

import math

import pytest
import torch
from torch.nn import functional as F

from distress.networks.base import Dropout
from distress.networks.transformer import DRTransformer, Shape
from distress.training.losses import group_elastic_net, supervised_contrastive, task_loss
from distress.training.objective import Objective
from distress.training.settings import Regularisers

SMALL = Shape(layers=2, width=12, heads=3, head_size=4, feed_forward=16, dropout=0.0)
IDS = torch.tensor([[1, 5, 7, 2, 9], [1, 8, 3, 2, 4], [1, 6, 6, 2, 0]])


@pytest.fixture
def network():
    torch.manual_seed(0)
    return DRTransformer(SMALL, vocabulary=10, window=8, outputs=1).requires_grad_(False)


def head_matrix(projection, head):
    """The paper's W, whose rows are input dimensions."""
    return projection.weight[head * SMALL.head_size : (head + 1) * SMALL.head_size].T


def naive_sparse(network, lambda_1, lambda_2):
    total = 0.0
    for layer in network.encoder.layers:
        for head in range(SMALL.heads):
            for projection in (layer.query, layer.key):
                for row in head_matrix(projection, head).tolist():
                    squares = sum(value**2 for value in row)
                    total += lambda_1 * math.sqrt(squares) + lambda_2 * squares
    return total


def naive_contrastive(projections, classes, temperature):
    z, total = [row / row.norm() for row in projections], 0.0
    for i in range(len(z)):
        others = [j for j in range(len(z)) if j != i]
        positives = [p for p in others if classes[p] == classes[i]]
        for p in positives:
            below = sum(math.exp(z[i] @ z[j] / temperature) for j in others)
            total -= math.log(math.exp(z[i] @ z[p] / temperature) / below) / len(positives)
    return total / len(z)


def test_equation_1_adds_learned_positions(network):
    encoder = network.encoder
    for place, token in enumerate(IDS[0]):
        assert torch.equal(encoder.embed(IDS)[0, place], encoder.tokens.weight[token] + encoder.positions[place])


def test_equations_2_and_3(network):
    hidden, layer = network.encoder.embed(IDS)[0], network.encoder.layers[0]
    for head in range(SMALL.heads):
        part = slice(head * SMALL.head_size, (head + 1) * SMALL.head_size)
        queries, keys = (hidden @ head_matrix(p, head) + p.bias[part] for p in (layer.query, layer.key))
        for i, query in enumerate(queries):
            odds = [math.exp(query @ key / math.sqrt(SMALL.head_size)) for key in keys]
            expected = [value / sum(odds) for value in odds]
            assert network.attention_maps(IDS)[0][0, head, i].tolist() == pytest.approx(expected, abs=1e-6)


def test_equations_4_and_5(network):
    penalty = group_elastic_net(network.query_key_weights(), lambda_1=0.3, lambda_2=0.02)
    assert penalty.item() == pytest.approx(naive_sparse(network, 0.3, 0.02), rel=1e-5)


@pytest.mark.parametrize("classes", [[0, 1, 0, 1, 1], [0, 0, 0, 0, 1], [0, 1], [1]])
def test_equation_6(classes):
    projections = torch.randn(len(classes), 6, generator=torch.Generator().manual_seed(0))
    loss = supervised_contrastive(projections, torch.tensor(classes), temperature=0.07)
    assert loss.item() == pytest.approx(naive_contrastive(projections, classes, 0.07), abs=1e-4)


def test_equation_7(network):
    labels = [1, 0, 1]
    objective = Objective(network, Regularisers(beta_1=0.1, beta_2=0.05), exclusive=False).requires_grad_(False)
    targets = torch.tensor(labels).float()[:, None]
    terms = objective(IDS, torch.ones_like(IDS).bool(), targets, torch.ones(3, 1), torch.tensor(labels))
    outputs = network(IDS)
    chances = outputs.logits.sigmoid()[:, 0].tolist()
    task = -sum(math.log(p if y else 1 - p) for y, p in zip(labels, chances, strict=True)) / 3
    contrastive = naive_contrastive(objective.projection(outputs.embedding), labels, 0.07)
    expected = {"task": task, "sparse": 0.1 * naive_sparse(network, 1e-2, 1e-3), "contrastive": 0.05 * contrastive}
    assert {name: term.item() for name, term in terms.items()} == pytest.approx(expected, rel=0.02)  # bf16


def test_the_last_layer_gives_cls_what_a_whole_layer_would(network):
    whole = network.encoder.states(IDS, None)[-1][:, 0]
    torch.testing.assert_close(network(IDS).embedding, whole)


def test_table_1_gives_12_6_million_parameters():
    network = DRTransformer(Shape(), vocabulary=30_522, window=128, outputs=1)
    assert sum(parameter.numel() for parameter in network.parameters()) == 12_585_217


def test_an_unknown_target_teaches_nothing():
    logits = torch.tensor([[0.5, 3.0]], requires_grad=True)
    loss = task_loss(logits, torch.tensor([[0.8, math.nan]]), torch.ones(1, 2), exclusive=False)
    loss.backward()
    assert logits.grad[0, 1] == 0
    assert 2 * loss.item() == pytest.approx(F.binary_cross_entropy(torch.tensor(0.5).sigmoid(), torch.tensor(0.8)))


def test_dropout_drops_its_share_everywhere_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.1)(torch.ones(50_000, 4))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.1] * 4, abs=0.005)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)
