"""What is run, and what the paper reports for it."""

from dataclasses import dataclass

from distress.training import recipes
from distress.training.classical import LOGISTIC_REGRESSION
from distress.training.recipe import Recipe

SEEDS = (42, 123, 456, 789, 101112)
SPLIT_SEED = 7
CLASSIFICATION = ("f1", "accuracy", "precision", "recall", "auc")
INTERPRETABILITY = ("sparsity", "silhouette", "entropy")
EFFICIENCY = ("train_minutes", "memory_gb", "latency_ms", "million_parameters")


@dataclass(frozen=True)
class Row:
    """A model, the number of seeds that it gets here, and the paper's figures for it."""

    title: str
    recipe: Recipe
    seeds: int
    table_2: tuple[float, ...] = ()  # in the order of CLASSIFICATION
    table_3: tuple[float, ...] = ()  # of INTERPRETABILITY
    table_4: tuple[float | None, ...] = ()  # of EFFICIENCY
    p_value: str = ""
    deletion_drop: float | None = None

    @property
    def published(self) -> dict[str, float | None]:
        tables = (CLASSIFICATION, self.table_2), (INTERPRETABILITY, self.table_3), (EFFICIENCY, self.table_4)
        return {name: value for names, values in tables for name, value in zip(names, values, strict=False)}


# fmt: off
LOGISTIC = Row(
    "Logistic regression", LOGISTIC_REGRESSION, 1,
    table_2=(0.742, 0.731, 0.748, 0.736, 0.802), table_4=(1.2, 0.2, 0.8, None), p_value="<0.001",
)
BILSTM = Row(
    "BiLSTM", recipes.BILSTM, 2,
    table_2=(0.795, 0.788, 0.800, 0.790, 0.855), table_4=(18.5, 1.1, 5.2, 4.2), p_value="0.009",
)
STANDARD = Row(
    "Standard", recipes.STANDARD, 5,
    table_2=(0.842, 0.835, 0.845, 0.839, 0.893), table_3=(0.215, 0.312, 3.84), table_4=(32.4, 3.6, 10.5, 9.48),
    deletion_drop=0.092,
)
PRETRAINED = Row(
    "MentalBERT", recipes.PRETRAINED, 1,
    table_2=(0.879, 0.874, 0.885, 0.873, 0.925), table_4=(67.8, 11.2, 28.3, 110.0), p_value="0.421",
)
SPARSE_ONLY = Row(
    "Sparse Only", recipes.SPARSE_ONLY, 2,
    table_2=(0.858, 0.852, 0.862, 0.854, 0.908), table_3=(0.593, 0.328, 2.71), p_value="0.003",
)
SUPCON_ONLY = Row(
    "SupCon Only", recipes.SUPCON_ONLY, 2,
    table_2=(0.865, 0.860, 0.870, 0.860, 0.914), table_3=(0.228, 0.451, 3.79), p_value="0.002",
)
FULL = Row(
    "Full", recipes.DR_TRANSFORMER, 5,
    table_2=(0.876, 0.871, 0.882, 0.870, 0.922), table_3=(0.682, 0.483, 2.43), table_4=(37.2, 4.8, 12.3, 9.48),
    p_value="<0.001", deletion_drop=0.187,
)
# fmt: on
TWIN = Row("Mended, unregularised", recipes.MENDED_TWIN, 1)
MENDED = Row("Mended", recipes.DR_MENDED, 1)
ROWS = (LOGISTIC, BILSTM, STANDARD, PRETRAINED, SPARSE_ONLY, SUPCON_ONLY, FULL, TWIN, MENDED)

# Model-written and model-labelled, for the attention maps. Some are meant to mislead, so that every outcome occurs.
SHOWN_POSTS = (
    ("I can't sleep, my chest is tight, and I am terrified that I will lose my job and the flat.", 1),
    ("We spent the weekend at the lake and they showed us how to cook the fish over a fire.", 0),
    ("I used to feel anxious and scared all the time, but I don't now, and I can't believe how good I feel.", 0),
    ("The landlord comes on Friday, the account holds eleven dollars, and the children have not been told.", 1),
    ("I feel like I'm going to die laughing, I just can't stop, my stomach hurts so bad.", 0),
    ("Thank you all for the support. The hearing is tomorrow and he will be in the same room as us.", 1),
    ("I keep having panic attacks and I don't know what to do anymore, I feel so alone.", 1),
    ("If you are interested in the survey, the link is below and it takes about ten minutes.", 0),
)
