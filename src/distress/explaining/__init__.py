"""Signed evidence for each word of a post, by each method."""

from distress.explaining.evidence import Evidence
from distress.explaining.explanation import Explanation, WordEvidence
from distress.explaining.methods import METHODS, choose_method, weigh
from distress.explaining.strongest import scores_with_evidence

__all__ = ["METHODS", "Evidence", "Explanation", "WordEvidence", "choose_method", "scores_with_evidence", "weigh"]
