"""The bundled model's card. Its figures are measured as it is written."""

from distress.evaluation.audit import audit
from distress.model import Model
from distress.papers import datasets
from distress.reports.audit import ABOUT, audit_table
from distress.reports.page import Table
from distress.training.bundled import quality
from distress.training.bundled.build import FINAL_CUT
from distress.training.bundled.corpus import Corpus
from distress.training.bundled.second_opinions import ROBERTA_BASE
from distress.training.bundled.teacher import TEACHER
from distress.training.card import model_card
from distress.training.distillation import CUT

SOURCES = Table(
    ["Data", "Labels", "Used for", "Terms"],
    [
        ["Dreaddit (Turcan and McKeown 2019)", "stress, by crowd workers", "stress; calibration", "none stated"],
        ["DepSeverity (Naseem et al. 2022)", "severity, by people", "depression; calibration", "none stated"],
        ["SAD (Mauriello et al. 2021)", "stressors, by five raters", "stress in short texts", "MIT"],
        ["GoEmotions (Demszky et al. 2020)", "emotions, by crowd raters", "calm comments; passages", "CC BY 4.0"],
        ["Reddit top posts (Dary 2013)", "none; the forum stands in", "weak labels; passages", "PDDL"],
        ["COVIDSenti (Naseem et al. 2021)", "sentiment", "neutral tweets; passages", "none stated"],
        [
            "LT-EDI dev (Kayalvizhi and Thenmozhi 2022)",
            "depression, by experts",
            "the first teacher's side task; passages",
            "none stated",
        ],
        ["Model-written sentences", "model-labelled", "idioms, negation, names, identity words", "MIT"],
    ],
)
LIMITS = """\
- It scores text, not people. `stress` is what crowd workers saw in Reddit passages, and `depression` is what \
annotators rated above minimum in the same passages. Neither was checked against a clinical measure.
- The probabilities are calibrated on Reddit's support forums, where half of the passages show stress. Elsewhere, \
correct a share of flagged posts with `distress trends --validated`.
- The two scores rise together. A post about anxiety alone can be flagged for depression.
- Sarcasm, quoted speech, fiction and a friend's troubles can be flagged. Distress told in plain facts can be missed.
- No tweets with people's labels of stress or depression were available, so accuracy on tweets is unmeasured."""

AUDIT_CAVEAT = (
    "The training sentences on names, identity words and negation were written with this audit in view, and share many "
    "of its names and identity words. Expect larger changes on others."
)
TRAINING = [
    f"A teacher, {TEACHER.encoder} (MIT licence), was fine-tuned on the labels below, and then labelled the passages. "
    f"The student is its first {CUT.layers} layers, cut to {CUT.heads} heads and {CUT.feed_forward} feed-forward "
    "units, and trained on those model-made labels.",
    f"It was then thinned to {FINAL_CUT.feed_forward} units and trained on its own labels as two more teachers "
    f"corrected them: {ROBERTA_BASE.encoder} (MIT licence), fine-tuned on Dreaddit and DepSeverity, and a linear model "
    "that tells depression forums from others. It is stored in int8.",
    "Dreaddit's training split was divided by post, with 15% for calibration and thresholds. No text of a test split "
    "was trained on.",
]


def bundled_card(model: Model, in_fp32: Model, corpus: Corpus) -> str:
    measured = quality.on_test_splits(model, corpus) | quality.before_rounding(in_fp32, corpus)
    measured |= quality.on_held_out_posts(model, corpus)
    checks = audit(model, datasets.dreaddit(corpus.data, "test")["text"].to_list())
    held_out = (
        "A fifth of SAD and of each forum was kept out of training. Where a figure names forums, a post's forum "
        "stands in for its label. Flagged means by either output, at the stored thresholds."
    )
    return model_card(
        model,
        {
            "Quality": [Table(["Measure", "Value [95% interval]"], list(measured.items())), held_out],
            "Behaviour": [
                audit_table("the bundled model", checks),
                f"{ABOUT} The file is Dreaddit's test split.",
                AUDIT_CAVEAT,
            ],
            "Where it fails": [LIMITS],
            "Training": [
                *TRAINING,
                SOURCES,
                "Rebuild it with `python -m distress.training.bundled --data DIR`.",
            ],
        },
    )
