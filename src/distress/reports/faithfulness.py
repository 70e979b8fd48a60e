"""The faithfulness of explanations as tables, as a report section and as data."""

from collections.abc import Mapping
from dataclasses import asdict

from distress.evaluation.faithfulness import PERCENTAGES, Comparison, Faithfulness
from distress.evaluation.metrics import Estimate
from distress.reports.page import Block, Note, Section, Table

ABOUT = (
    "Each figure is the mean fall in the probability of the model's own answer when words are deleted, with "
    "its 95% interval. A faithful method stands well apart from random words.",
    f"Comprehensiveness deletes the top {', '.join(f'{share}%' for share in PERCENTAGES)} of a post's words; "
    "higher is better. Sufficiency keeps only those words; lower is better. Top word and top five delete "
    "that many, the latter from flagged posts only. The time includes scoring.",
)


def faithfulness_tables(name: str, result: Faithfulness) -> list[Table]:
    """A table for each sample of posts, with a row for each output and method."""
    return [_table(name, comparison, result.milliseconds) for comparison in result.comparisons]


def faithfulness_section(results: Mapping[str, Faithfulness]) -> Section:
    """Each model's tables."""
    blocks: list[Block] = [*ABOUT]
    for name, result in results.items():
        blocks += [*map(Note, result.notes), *faithfulness_tables(name, result)]
    return Section("Faithfulness of the explanations", blocks)


def faithfulness_data(result: Faithfulness) -> dict[str, object]:
    """For JSON. It holds no post."""
    return asdict(
        result,
        dict_factory=lambda fields: {
            name: value._asdict() if isinstance(value, Estimate) else value for name, value in fields
        },
    )


def _table(name: str, comparison: Comparison, milliseconds: Mapping[str, float]) -> Table:
    rows = [
        {
            "Output": each.output,
            "Method": each.method,
            "Comprehensiveness": each.comprehensiveness,
            **({"Share of LIME's": f"{each.share_of_lime:.0%}"} if each.share_of_lime else {}),
            "Sufficiency": each.sufficiency,
            "Top word": each.top_word,
            "Top five": each.top_five,
            "ms a post": milliseconds.get(each.method),
        }
        for each in comparison.figures
    ]
    flagged = {each.output: each.flagged for each in comparison.figures}
    caption = (
        f"Faithfulness of {name} on {comparison.posts:,} posts "
        f"(flagged: {', '.join(f'{output} {count:,}' for output, count in flagged.items())}). "
        f"Scoring alone takes {milliseconds['score']:.3f} ms a post."
    )
    return Table(list(rows[0]), [list(row.values()) for row in rows], caption)
