"""The experiments of DEENT's paper."""

from distress.papers.deent.design import Plan
from distress.papers.deent.experiment import reproduce
from distress.papers.deent.report import write_report

__all__ = ["Plan", "reproduce", "write_report"]
