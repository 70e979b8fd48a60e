"""Which labels a post can get, how the labeller is asked about them, and where the scores are cut."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from distress.posts import InputError

DEPRESSIVE = ("depressive", "non-depressive")
TEMPLATE = "This example is {}."
OTHER_COLUMNS = ("label", "status", "origin")

# These three were chosen together, by agreement with people's labels: see docs/labelling.md.
DEFAULT_LABELLER = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
DEFAULT_HYPOTHESIS = "The writer feels depressed."
DEFAULT_THRESHOLD = 0.1


@dataclass(frozen=True)
class Scheme:
    """There is a hypothesis for each label, or one alone that decides between two labels."""

    labels: tuple[str, ...]
    hypotheses: tuple[str, ...]
    multi: bool = False  # a post can have any number of the labels
    threshold: float | None = 0.5  # of each label if `multi`, else of the first of two; None: the likeliest wins

    @property
    def scored(self) -> tuple[str, ...]:
        """The labels that have a score of their own."""
        return self.labels[: len(self.hypotheses)]

    def scores(self, logits: NDArray[np.float64]) -> NDArray[np.float64]:
        """[texts, scored labels] from `EntailmentModel.logits`, as `transformers`' pipeline defines them."""
        alone = self.multi or len(self.hypotheses) == 1
        return np.asarray(expit(logits[..., 1] - logits[..., 0]) if alone else softmax(logits[..., 1], axis=1))

    def chosen(self, scores: NDArray[np.float64]) -> NDArray[np.bool_]:
        """[texts, labels]: which labels each text gets."""
        if self.threshold is None:
            return np.asarray(scores.argmax(1)[:, None] == np.arange(len(self.labels)))
        above = scores >= self.threshold
        return above if self.multi else np.stack([above[:, 0], ~above[:, 0]], 1)


def choose_scheme(
    labels: Sequence[str] = (),
    *,
    template: str | None = None,
    multi: bool = False,
    threshold: float | None = None,
    labeller: str = DEFAULT_LABELLER,
) -> Scheme:
    """The validated wording for the default labels, and the template for any others."""
    labels = tuple(label.strip() for label in labels)
    if multi and not labels:
        raise InputError("--multi needs labels, such as: --labels depression anxiety.")
    labels = labels or DEPRESSIVE
    _check_labels(labels)
    if threshold is not None and not 0 < threshold < 1:
        raise InputError(f"--threshold must lie between 0 and 1, and {threshold} does not.")
    if template is None and not multi and set(labels) == set(DEPRESSIVE):
        usual = DEFAULT_THRESHOLD if labeller == DEFAULT_LABELLER else 0.5
        return Scheme(DEPRESSIVE, (DEFAULT_HYPOTHESIS,), threshold=threshold or usual)
    template = TEMPLATE if template is None else template
    if "{}" not in template:
        raise InputError(f'--hypothesis needs {{}} where the label goes, as in "{TEMPLATE}"')
    hypotheses = tuple(template.replace("{}", label) for label in labels)
    if multi or len(labels) == 2:
        return Scheme(labels, hypotheses, multi, threshold or 0.5)
    if threshold:
        raise InputError("Among three or more labels the likeliest wins. Leave out --threshold, or add --multi.")
    return Scheme(labels, hypotheses, threshold=None)


def _check_labels(labels: tuple[str, ...]) -> None:
    if len(labels) < 2 or not all(label and label.isprintable() for label in labels):
        raise InputError('--labels needs two or more names with spaces between: --labels calm "very worried".')
    columns = [*OTHER_COLUMNS, *(f"{label}{end}".casefold() for label in labels for end in ("", "_flag"))]
    if len(set(columns)) < len(columns):
        raise InputError(
            f"Labels name columns, so they must differ from each other and from {', '.join(OTHER_COLUMNS)}."
        )
