"""Any recipe as a scikit-learn estimator."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from distress.model import Model
from distress.posts import InputError
from distress.posts.labels import encode_labels
from distress.scoring import Status
from distress.scoring.scorer import blocks_of
from distress.training.intake import take_in
from distress.training.pipeline import save, train
from distress.training.recipes import find_recipe
from distress.training.stock import check_stock


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns binary, multi-class or multi-label targets from raw text.

    `recipe` and `encoder` are those of `distress train`. `positive` names the positive class of a binary label.
    `epochs` and `learning_rate` replace a network recipe's own. After `fit`, `model_` is what `distress.load`
    would open.
    """

    def __init__(
        self,
        recipe: str = "fine-tune",
        *,
        encoder: str | None = None,
        positive: str | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        random_state: int = 0,
    ) -> None:
        self.recipe = recipe
        self.encoder = encoder
        self.positive = positive
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(self, X: Iterable[object], y: Any, groups: Sequence[object] | None = None) -> Self:
        """`y` is a column of classes or of probabilities, or a table with a 0/1 column for each label."""
        recipe = find_recipe(self.recipe).with_pace(self.epochs, self.learning_rate)
        positive = None if self.positive is None else str(self.positive)
        self.labels_ = encode_labels(_label_columns(y), positive=positive)
        data = take_in(_texts(X), self.labels_, None if groups is None else list(groups), self.random_state)
        for remark in data.remarks:
            warnings.warn(remark, stacklevel=2)
        self.outcome_ = train(data, recipe.with_encoder(self.encoder), seed=self.random_state)
        self.__dict__.pop("model_", None)
        if self._multi_label:
            self.classes_ = np.arange(len(self.labels_.names))
        else:
            # scikit-learn's scorers count on sorted classes, whichever one is the positive.
            self.classes_, self._order = np.unique(np.array(self.labels_.values[0]), return_index=True)
        return self

    @cached_property
    def model_(self) -> Model:
        check_is_fitted(self, "outcome_")
        return self.outcome_.package.open()

    def predict_proba(self, X: Iterable[object]) -> NDArray[np.float64]:
        """A column for each of `classes_`. A post with nothing to read gets a row of NaN."""
        probabilities = self._probabilities(X)
        if self._multi_label:
            return probabilities
        if not self.labels_.exclusive:
            probabilities = np.hstack([1 - probabilities, probabilities])
        return probabilities[:, self._order]

    def predict(self, X: Iterable[object]) -> NDArray[Any]:
        """The likeliest class, or a 0/1 column for each label. `model_.score` applies the stored thresholds."""
        probabilities = self.predict_proba(X)
        if len(unscored := np.flatnonzero(np.isnan(probabilities[:, 0]))):
            raise InputError(
                f"{len(unscored):,} posts are empty, deleted or too long, the first at position {unscored[0]}. "
                "Leave them out, or call model_.score(texts), which gives each post a status."
            )
        return (probabilities >= 0.5).astype(int) if self._multi_label else self.classes_[probabilities.argmax(1)]

    def save(self, folder: str | Path, *, transformers: bool = False) -> None:
        """Write a model folder. With `transformers`, a subfolder of that name holds the Hugging Face model."""
        check_is_fitted(self, "outcome_")
        if transformers and not self.outcome_.stock:
            check_stock(find_recipe(self.recipe))
        save(self.outcome_, Path(folder), transformers=transformers)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        # A running engine cannot be pickled, and is opened again when it is needed.
        return {name: value for name, value in super().__getstate__().items() if name != "model_"}

    @property
    def _multi_label(self) -> bool:
        return len(self.labels_.names) > 1 and not self.labels_.exclusive

    def _probabilities(self, X: Iterable[object]) -> NDArray[np.float64]:
        model, texts = self.model_, _texts(X)
        statuses, logits, *_ = model.read(texts)
        # One slangy post that looks foreign must not end a cross-validation.
        if foreign := [row for row, status in enumerate(statuses) if status is Status.NOT_ENGLISH]:
            warnings.warn(f"{len(foreign):,} posts do not look English. Their scores mean little.", stacklevel=4)
            logits[foreign] = model.run([model.preparer.ids(texts[row] or "") for row in foreign])[0]
        return model.probabilities(logits)


def _texts(column: Any) -> list[str | None]:
    if getattr(column, "shape", ())[1:] == (1,):  # a table of one column, as a ColumnTransformer hands it on
        column = np.asarray(column, dtype=object)[:, 0]
    return [text for block in blocks_of(column) for text in block]


def _label_columns(y: Any) -> dict[str, list[object]]:
    if hasattr(y, "columns"):
        return {str(name): list(y[name]) for name in y.columns}
    values = np.asarray(y.toarray() if hasattr(y, "toarray") else y, dtype=object)
    if values.ndim == 2 and values.shape[1] > 1 and not isinstance(values[0, 0], str):
        return {f"label_{index}": column.tolist() for index, column in enumerate(values.T)}
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    return {str(getattr(y, "name", None) or "label"): values.tolist()}
