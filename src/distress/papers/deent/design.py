"""The paper's experiments as data, with the figures that it published."""

from dataclasses import dataclass, replace

from distress.training import deent_recipes as recipes
from distress.training.balancing import smote_token_ids
from distress.training.classical import ClassicalRecipe
from distress.training.recipe import NetworkRecipe

LABELLER = "digitalepidemiologylab/covid-twitter-bert-v2-mnli"
QUICK_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TEST_SHARE = 0.2
# Of what is not for testing. The paper names no validation set apart from its test set.
VALIDATION_SHARE = 0.1
LEARNING_RATES = (1e-1, 1e-2, 1e-3, 1e-4)
MEASURES = ("accuracy", "balanced_accuracy", "precision", "recall", "f1")

PUBLISHED_TWEETS = 134_348
PUBLISHED_REMOVED = {"description": 1, "empty": 18, "duplicate": 10_314, "empty once cleaned": 31}
PUBLISHED_DEPRESSIVE = 53_475
PUBLISHED_SILHOUETTE = 0.613


@dataclass(frozen=True)
class Limit:
    """At most so many training tweets and epochs. None is no limit."""

    tweets: int | None = None
    epochs: int | None = None

    def __str__(self) -> str:
        parts = ((self.tweets, "training tweets"), (self.epochs, "epochs"))
        return " and ".join(f"{count:,} {unit}" for count, unit in parts if count)


@dataclass(frozen=True)
class Plan:
    """How much of the experiment to run. The default is all of it."""

    tweets: int | None = None  # drawn at random from those that cleaning leaves
    from_scratch: Limit = Limit()
    pretrained: Limit = Limit()
    sweep_from_scratch: Limit = Limit()
    sweep_pretrained: Limit = Limit()


QUICK = Plan(800, Limit(epochs=2), Limit(128, 1), Limit(epochs=1), Limit(64, 1))


@dataclass(frozen=True)
class Row:
    """One model. Its published figures are percentages."""

    title: str
    recipe: NetworkRecipe | ClassicalRecipe  # with the paper's balancing
    published: tuple[float, ...]  # Figures 5 and 6, in the order of MEASURES
    unbalanced_recall: float  # Table 4
    best_epoch: tuple[int, float] | None = None  # Figure 7: its number, and its loss
    sweep: tuple[float, ...] = ()  # section 4.2: the accuracy at each of LEARNING_RATES

    @property
    def balancing(self) -> str:
        return "Weighted loss" if self.recipe.encoder else "SMOTE"

    def variant(self, *, balanced: bool) -> NetworkRecipe | ClassicalRecipe:
        if balanced:
            return self.recipe
        if isinstance(self.recipe, ClassicalRecipe):
            return replace(self.recipe, smote=False)
        return replace(self.recipe, balance=None)

    def step(self, *, balanced: bool) -> str:
        return f"{self.recipe.name}-{'balanced' if balanced else 'unbalanced'}"

    def sweep_step(self, rate: float) -> str:
        return f"{self.recipe.name}-rate-{rate:g}"


def _with_smote(recipe: NetworkRecipe) -> NetworkRecipe:
    return replace(recipe, balance=smote_token_ids)


ROWS = (
    Row(
        "DEENT-Bert",
        recipes.DEENT_BERT,
        (84.54, 84.06, 83.10, 80.54, 81.80),
        77.77,
        (2, 0.3563),
        (56.8, 56.8, 56.8, 85.5),
    ),
    Row(
        "DEENT-Generic",
        _with_smote(recipes.DEENT_GENERIC),
        (81.23, 81.17, 76.90, 80.72, 78.47),
        76.31,
        (2, 0.4820),
        (56.8, 56.8, 80.7, 81.3),
    ),
    Row("MentalBERT", recipes.MENTALBERT, (83.80, 83.34, 82.02, 79.98, 80.99), 77.54, (1, 0.3740)),
    Row("RNN", _with_smote(recipes.RNN), (80.91, 80.90, 76.61, 80.38, 78.10), 76.83, (4, 0.5456)),
    Row("CNN", _with_smote(recipes.CONVOLUTIONAL), (80.72, 80.39, 77.53, 77.92, 77.38), 77.19, (3, 0.5456)),
    Row("SVM", recipes.SVM, (80.63, 80.33, 77.20, 78.16, 77.68), 74.66),
    Row("XGBoost", recipes.XGBOOST, (80.31, 79.28, 80.44, 71.81, 75.88), 69.70),
    Row("Random forest", recipes.RANDOM_FOREST, (80.17, 79.68, 77.68, 75.82, 76.74), 70.78),
)
