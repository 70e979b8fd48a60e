"""The behaviour checks as a table and as a report section."""

from collections.abc import Mapping, Sequence

from distress.evaluation.audit import Check
from distress.reports.page import Block, Section, Table

ABOUT = (
    "The sentences are model-written and few, so they show a fault more surely than they rule one out. For "
    "a model of distress, only the distressed posts should be flagged, and every change and rise should be "
    "near zero."
)


def audit_table(name: str, checks: Sequence[Check]) -> Table:
    """A row for each measure and a column for each output."""
    rows: dict[tuple[str, str], list[str]] = {}
    for check in checks:
        figure = f"{check.value:.3f} (n={check.cases:,})" if check.cases else "–"
        rows.setdefault((check.check, check.measure), []).append(figure)
    outputs = dict.fromkeys(check.output for check in checks)
    return Table(["Check", "Measure", *outputs], [[*key, *row] for key, row in rows.items()], f"Audit of {name}.")


def audit_section(audits: Mapping[str, Sequence[Check]]) -> Section:
    """Each model's figures and worst cases."""
    blocks: list[Block] = [ABOUT]
    for name, checks in audits.items():
        worst = [[check.check, check.output, check.example] for check in checks if check.example]
        blocks += [audit_table(name, checks), Table(["Check", "Output", "Sentence"], worst, "The worst cases.")]
    return Section("Audit", blocks)
