"""Scoring as a task."""

from functools import partial

from distress.jobs.run import Task
from distress.model import Model


def scoring_task(model: Model, *, explain: bool = False) -> Task:
    """Score on this machine."""
    manifest = model.manifest
    settings = {
        "model": {
            "name": manifest.name,
            "version": manifest.version,
            "fingerprint": model.fingerprint,
            "thresholds": {output.name: output.threshold for output in manifest.outputs},
        },
        "explain": explain,
    }
    # A second call prepares its texts, which takes one core, while the first one's are in the network.
    return Task(partial(model.score, explain=explain), settings, calls_at_once=min(model.engine.threads, 2))
