"""The one training loop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score, roc_auc_score
from torch import nn

from distress.networks.base import Network
from distress.training.devices import best_device, padded_on, predict, sent_to
from distress.training.examples import Examples, batches_by_length, classes_of
from distress.training.losses import task_loss
from distress.training.objective import Objective
from distress.training.proximal import RowShrinker
from distress.training.settings import Regularisers, Schedule

CHECKPOINT_SECONDS = 60
Epoch = dict[str, float]


@dataclass(frozen=True)
class Run:
    """What differs between two runs of one recipe. A run with a `checkpoint` resumes from it."""

    seed: int = 0
    checkpoint: Path | None = None
    update: Callable[[int, float | None], None] = lambda count, share: None

    def stage(self, name: str, update: Callable[[int, float | None], None] | None = None) -> Run:
        """The run with a checkpoint of its own, for one of several trainings."""
        return Run(self.seed, self.checkpoint and self.checkpoint.with_stem(name), update or self.update)


@dataclass
class _Progress:
    step: int = 0
    finished: bool = False
    history: list[Epoch] = field(default_factory=list)
    # Of the epoch under way. To read a tensor's value in every step would make the processor wait for the GPU.
    sums: dict[str, Any] = field(default_factory=dict)
    best_epoch: int = 0
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)


def fit(
    network: Network, train: Examples, valid: Examples, schedule: Schedule, regularisers: Regularisers, run: Run
) -> list[Epoch]:
    """Train in place, leave the best epoch's weights in the network, and return each epoch's figures."""
    device = best_device()
    steps_per_epoch = math.ceil(len(train) / schedule.batch_size)
    steps = steps_per_epoch * max(schedule.epochs, math.ceil(schedule.min_steps / steps_per_epoch))
    objective = Objective(network, regularisers, exclusive=train.exclusive).to(device)
    optimiser = _optimiser(objective, schedule)
    parts: dict[str, Any] = {"objective": objective, "optimiser": optimiser}
    if regularisers.zero_rows:
        parts["shrinker"] = RowShrinker(network, regularisers.zero_rows, steps=steps)
    progress = _resume(run.checkpoint, parts)
    lengths = np.array([len(window) for window in train.windows])
    columns = train.targets, train.weights, classes_of(train.targets, exclusive=train.exclusive)
    saved_at = time.monotonic()

    while not progress.finished:
        epoch, done = divmod(progress.step, steps_per_epoch)
        objective.train()
        batches = batches_by_length(lengths, schedule.batch_size, np.random.default_rng([run.seed, epoch]))
        for rows in batches[done:]:
            if run.checkpoint and time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                _save(run.checkpoint, progress, parts)
                saved_at = time.monotonic()
            started = time.process_time()
            # Seeded by the step, so that a resumed run draws what an unbroken one would.
            torch.manual_seed(run.seed * 1_000_003 + progress.step)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * _rate_share(progress.step, steps, schedule)
            ids, mask = padded_on(device, [train.windows[row] for row in rows])
            terms = objective(ids, mask, *(sent_to(device, column[rows]) for column in columns))
            torch.autograd.backward([term for term in terms.values() if term.requires_grad])
            if schedule.clip:
                nn.utils.clip_grad_norm_(objective.parameters(), schedule.clip)
            optimiser.step()
            if "shrinker" in parts:
                parts["shrinker"].step(progress.step)
            optimiser.zero_grad(set_to_none=False)
            figures = {f"{name}_loss": term.detach() / steps_per_epoch for name, term in terms.items()}
            for name, value in {**figures, "cpu_seconds": time.process_time() - started}.items():
                progress.sums[name] = progress.sums.get(name, 0.0) + value
            progress.step += 1
            run.update(progress.step, progress.step / steps)
        _close_epoch(progress, network, valid, schedule, last=progress.step == steps)

    if run.checkpoint:
        _save(run.checkpoint, progress, {})
    network.load_state_dict(progress.best_weights)
    network.eval().zero_grad()
    return progress.history


def _optimiser(objective: Objective, schedule: Schedule) -> torch.optim.Optimizer:
    for module in objective.modules():
        if isinstance(module, nn.Embedding) and module.weight.requires_grad and module.weight.is_cpu:
            # Adding a batch's few rows to a standing gradient beats making a table-sized one in every step.
            module.sparse = True
            module.weight.grad = torch.zeros_like(module.weight)
    fresh = objective.network.fresh_parameters()
    if fresh:
        fresh += objective.projection.parameters()
    is_fresh = set(map(id, fresh))
    others = [parameter for parameter in objective.parameters() if id(parameter) not in is_fresh]
    rate = schedule.learning_rate * min(1, (schedule.rate_width or math.inf) / objective.network.width)
    groups = [{"params": others, "peak": rate}, {"params": fresh, "peak": schedule.fresh_rate}]
    return torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)


def _rate_share(step: int, steps: int, schedule: Schedule) -> float:
    warm_up = schedule.warm_up if schedule.warm_up >= 1 else schedule.warm_up * steps
    if step < warm_up:
        return min(1.0, (step + 1) / warm_up)
    return (steps - step) / (steps - warm_up) if schedule.decay else 1.0


def _close_epoch(progress: _Progress, network: Network, valid: Examples, schedule: Schedule, *, last: bool) -> None:
    progress.history.append({name: float(value) for name, value in progress.sums.items()} | _validate(network, valid))
    progress.sums = {}
    epoch = len(progress.history) - 1
    figure = f"valid_{schedule.keep_best}"
    if (
        schedule.keep_best == "last"
        or not epoch
        or progress.history[-1][figure] > progress.history[progress.best_epoch][figure]
    ):
        progress.best_epoch = epoch
        progress.best_weights = {name: value.cpu().clone() for name, value in network.state_dict().items()}
    progress.finished = last or epoch - progress.best_epoch == schedule.patience


def _validate(network: Network, valid: Examples) -> Epoch:
    logits = predict(network, valid.windows)
    tensors = map(torch.from_numpy, (logits, valid.targets, valid.weights))
    loss = task_loss(*tensors, exclusive=valid.exclusive).item()
    if valid.exclusive:
        logits = torch.from_numpy(logits).log_softmax(1).numpy()
    flags = logits == logits.max(1, keepdims=True) if valid.exclusive else logits >= 0
    truth, known = valid.targets >= 0.5, ~np.isnan(valid.targets)
    outputs = [(truth[rows, k], flags[rows, k], logits[rows, k]) for k, rows in enumerate(known.T) if rows.any()]
    right = flags == truth
    return {
        "valid_loss": loss,
        "valid_accuracy": float(right.all(1).mean() if valid.exclusive else right[known].mean()),
        "valid_f1": float(np.mean([f1_score(y, flag, zero_division=0) for y, flag, _ in outputs])),
        "valid_auc": float(np.mean([roc_auc_score(y, z) if 0 < y.mean() < 1 else 0.5 for y, _, z in outputs])),
    }


def _save(path: Path, progress: _Progress, parts: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    state = {"progress": vars(progress), "parts": {name: part.state_dict() for name, part in parts.items()}}
    try:
        torch.save(state, partial)
    except RuntimeError as error:  # how torch reports a full disk
        partial.unlink(missing_ok=True)
        raise OSError("the checkpoint could not be saved") from error
    partial.replace(path)


def _resume(path: Path | None, parts: dict[str, Any]) -> _Progress:
    if path is None or not path.exists():
        return _Progress()
    saved = torch.load(path, map_location="cpu", weights_only=True)
    for name, state in saved["parts"].items():
        parts[name].load_state_dict(state)
    return _Progress(**saved["progress"])
