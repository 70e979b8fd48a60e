"""Figures and self-contained HTML."""

from distress.reports.page import NOTICE, Block, Code, Note, Plot, Report, Section, Table, templates

__all__ = ["NOTICE", "Block", "Code", "Note", "Plot", "Report", "Section", "Table", "templates"]
