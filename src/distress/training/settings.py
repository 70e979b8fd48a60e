"""How a network is trained: the numbers, without the code."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    rate_width: int | None = None  # a network wider than this gets a rate that is lower in proportion
    batch_size: int = 16
    fresh_rate: float = 1e-3  # for new layers on top of pretrained ones
    warm_up: float = 0.0  # steps; below 1, a share of all steps
    decay: bool = True  # linearly to zero after the warm-up
    weight_decay: float = 0.01  # AdamW's; 0 gives Adam
    clip: float | None = None  # the gradient's largest norm
    min_steps: int = 0  # a small data set gets more epochs, up to this many steps
    keep_best: Literal["f1", "accuracy", "auc", "last"] = "last"  # which epoch is kept, judged on validation
    patience: int | None = None  # epochs without gain before stopping


@dataclass(frozen=True)
class Regularisers:
    """The Greek letters are those of DR-Transformer's equations 5 to 7."""

    beta_1: float = 0.0  # weight of the group elastic net
    beta_2: float = 0.0  # weight of the supervised contrastive loss
    lambda_1: float = 1e-2
    lambda_2: float = 1e-3
    temperature: float = 0.07
    zero_rows: float = 0.0  # share of query and key rows that the proximal step takes to zero
    entropy_weight: float = 0.0  # penalty on read-out attention that is more diffuse than `entropy_target`
    entropy_target: float = 2.0
    saliency_weight: float = 0.0  # draws read-out attention to the tokens that the logits rest on
    evidence_weight: float = 0.0  # trains the evidence towards the effect of deleting tokens
