"""Everything that one run of `distress evaluate` found: for a terminal, as HTML, or as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from distress.evaluation.assessment import Assessment
from distress.evaluation.audit import Check
from distress.evaluation.faithfulness import Faithfulness
from distress.posts import InputError, atomic_path
from distress.reports import assessment as assessments
from distress.reports.audit import audit_section, audit_table
from distress.reports.faithfulness import faithfulness_data, faithfulness_section, faithfulness_tables
from distress.reports.page import Report, Table

FORMAT_VERSION = 1


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".json"):
        raise InputError(f"Cannot tell which format {path} should have. End it in .html or .json.")


@dataclass
class Evaluation:
    source: str = ""
    assessment: Assessment | None = None
    texts: Sequence[str | None] = ()
    audits: dict[str, list[Check]] = field(default_factory=dict)
    faithfulness: dict[str, Faithfulness] = field(default_factory=dict)

    def notes(self) -> list[str]:
        notes = [*assessments.summary(self.assessment), *self.assessment.warnings] if self.assessment else []
        return notes + list(dict.fromkeys(note for each in self.faithfulness.values() for note in each.notes))

    def tables(self) -> list[Table]:
        tables = assessments.tables(self.assessment) if self.assessment else []
        tables += [table for item in self.faithfulness.items() for table in faithfulness_tables(*item)]
        return tables + [audit_table(name, checks) for name, checks in self.audits.items()]

    def report(self) -> Report:
        texts = self.texts if any(self.texts) else None
        sections = assessments.sections(self.assessment, texts) if self.assessment else []
        if self.faithfulness:
            sections.append(faithfulness_section(self.faithfulness))
        if self.audits:
            sections.append(audit_section(self.audits))
        return Report("Evaluation", sections, self.source)

    def as_data(self) -> dict[str, object]:
        """It holds no post, so it can be shared."""
        data: dict[str, object] = {"format_version": FORMAT_VERSION}
        if self.assessment:
            data |= {"data": self.source} | assessments.as_data(self.assessment)
        if self.faithfulness:
            data["faithfulness"] = {name: faithfulness_data(each) for name, each in self.faithfulness.items()}
        if self.audits:
            data["audit"] = self.audits
        return data

    def save(self, path: Path) -> None:
        """HTML or JSON, by the suffix. An undefined figure is null in JSON."""
        check_suffix(path)
        if path.suffix.lower() != ".json":
            self.report().save(path)
            return
        with atomic_path(path) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self.as_data())) + b"\n")
