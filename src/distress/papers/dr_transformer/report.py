"""The paper's tables and figures, with ours beside its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import ttest_rel

from distress.evaluation.metrics import METRICS, mean_with_interval
from distress.evaluation.significance import bonferroni
from distress.papers.dr_transformer import design, figures
from distress.papers.dr_transformer.data import Splits
from distress.papers.dr_transformer.results import Results
from distress.reports.page import Block, Note, Plot, Report, Section, Table

INTERPRETABILITY = {"sparsity": "Attention sparsity", "silhouette": "Silhouette", "entropy": "Entropy (nats)"}
EFFICIENCY = {
    "train_minutes": "Training (min)",
    "memory_gb": "Memory (GB)",
    "latency_ms": "Latency (ms)",
    "million_parameters": "Parameters (M)",
}


def build_report(results: Sequence[Results], splits: Splits, *, stand_in: str | None, quick: bool) -> Report:
    named = {result.row.recipe.name: result for result in results}
    standard, full, twin, mended = (
        named[row.recipe.name] for row in (design.STANDARD, design.FULL, design.TWIN, design.MENDED)
    )
    about: list[Block] = [
        f"Dreaddit: {len(splits.train):,} posts for training, {len(splits.valid):,} for validation and "
        f"{len(splits.test):,} for the test. Our figures are the mean ± the deviation over the seeds, and the "
        f"paper's follow in brackets. The two mended rows are not in the paper; "
        f"they start from {mended.row.recipe.encoder}."
    ]
    if stand_in:
        about.append(
            Note(f"{stand_in} is a stand-in for MentalBERT. The paper's figures in that row are MentalBERT's.")
        )
    if quick:
        about.insert(
            0, Note("Smoke run: a few rows, two epochs, one seed and a small stand-in. The figures mean nothing.")
        )
    attending = [result for result in results if result.spread("entropy")]
    last_seeds = [replace(result, runs=result.runs[-1:]) for result in results]
    sections = [
        Section("Setting", about),
        _classification(results, standard),
        Section(
            "Training",
            [Plot(figures.training_curves(full.runs[0]["history"]), "Figure 3. The full model, with the first seed.")],
        ),
        _interpretability(attending, standard, full, twin, mended),
        Section(
            "Efficiency",
            [
                Table(
                    ["Model", "Trained on", *EFFICIENCY.values()],
                    [[r.row.title, r.runs[0]["trained_on"], *_beside(r, EFFICIENCY, ".2f")] for r in last_seeds],
                    "Table 4. The last seed.",
                ),
                "Our times are processor time, summed over threads; the paper's are from a GPU. Latency is one fp32 "
                "pass over 128 tokens on the CPU. Memory is the weights and the stored activations of an fp32 batch "
                "of 16 by 128.",
                Plot(figures.comparison(last_seeds, EFFICIENCY), "Figure 6. Efficiency, on different hardware."),
            ],
        ),
    ]
    return Report("DR-Transformer, reproduced", sections, "Smoke run" if quick else "")


def _classification(results: Sequence[Results], standard: Results) -> Section:
    titles = {name: METRICS[name] for name in design.CLASSIFICATION}
    scores = [
        [r.row.title, len(r.runs), *_beside(r, titles), str(r.f1_interval()).replace(" ", "\n", 1)] for r in results
    ]
    others = [result for result in results if result is not standard]
    tests = [result.p_values(standard) for result in others]
    medians = bonferroni([float(np.median(per_seed)) for per_seed, _ in tests])
    pooled = bonferroni([p_value for _, p_value in tests])
    significance = [
        [result.row.title, ", ".join(map(_p, per_seed)), _p(median), _p(overall), result.row.p_value or None]
        for result, (per_seed, _), median, overall in zip(others, tests, medians, pooled, strict=True)
    ]
    return Section(
        "Classification",
        [
            Table(
                ["Model", "Seeds", *titles.values(), "Pooled F1 [95%]"], scores, "Table 2. The test split, cut at 0.5."
            ),
            Table(
                ["Model", "Each seed, uncorrected", "Median", "Pooled", "The paper's, pooled"],
                significance,
                f"McNemar's p against Standard, with Bonferroni's correction for {len(others)} comparisons. "
                "Pooling counts each post once a seed, so it overstates the evidence.",
            ),
            Plot(figures.comparison(results, titles), "Figure 2. Classification on the test split."),
        ],
    )


def _interpretability(
    results: Sequence[Results], standard: Results, full: Results, twin: Results, mended: Results
) -> Section:
    header = ["Model", *(cell for title in INTERPRETABILITY.values() for cell in (title, f"{title}, if uniform"))]
    rows = [
        [
            r.row.title,
            *(cell for name in INTERPRETABILITY for cell in (*_beside(r, [name]), r.spread(f"uniform_{name}"))),
        ]
        for r in results
    ]
    deletion = [
        [
            r.row.title,
            r.spread("zero_rows"),
            r.spread("read_out_entropy"),
            mean_with_interval(r.deletion_drops()),
            r.row.deletion_drop,
        ]
        for r in results
    ]
    tests = [
        f"{first.row.title} against {second.row.title}: "
        f"p {_p(ttest_rel(first.deletion_drops(), second.deletion_drops()).pvalue)}."
        for first, second in ((full, standard), (mended, twin))
    ]
    maps = "Model-written, model-labelled posts. The dashed line is uniform attention."
    return Section(
        "Interpretability",
        [
            Table(header, rows, "Table 3. Uniform attention is the same network with zero query and key matrices."),
            Plot(figures.comparison(results, INTERPRETABILITY), "Figure 4. Interpretability."),
            Table(
                ["Model", "Zero query and key rows", "Read-out entropy", "Confidence drop [95%]", "The paper's drop"],
                deletion,
                "Token deletion: the most attended token is masked.",
            ),
            " ".join(["Paired t-tests of the drop.", *tests]),
            Plot(figures.attention_maps(full.runs[0]["shown"]), f"Figure 5. The full model's [CLS] attention. {maps}"),
            Plot(figures.attention_maps(mended.runs[0]["shown"]), f"The mended model's read-out attention. {maps}"),
        ],
    )


def _beside(result: Results, names: Sequence[str] | Mapping[str, str], spec: str = ".3f") -> list[str]:
    cells = []
    for name in names:
        ours, published = result.spread(name), result.row.published.get(name)
        cells.append((format(ours, spec) if ours else "–") + ("" if published is None else f"\n({published:{spec}})"))
    return cells


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"
