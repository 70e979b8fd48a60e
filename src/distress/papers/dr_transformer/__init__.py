"""The experiments of DR-Transformer's paper."""

from distress.papers.dr_transformer.experiment import reproduce
from distress.papers.dr_transformer.grid import search_grid

__all__ = ["reproduce", "search_grid"]
