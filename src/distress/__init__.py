"""Find signs of stress and depression in social-media text."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from distress.model import Model, load, score
    from distress.training.estimator import TextClassifier

__all__ = ["Model", "TextClassifier", "load", "score"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `distress --help` loads no engine and the base install no torch.
    if name == "TextClassifier":
        from distress.extras import require

        require("train")
        return import_module("distress.training.estimator").TextClassifier
    if name in __all__:
        return getattr(import_module("distress.model"), name)
    raise AttributeError(f"module 'distress' has no attribute {name!r}")
