"""A stock Hugging Face classifier, saved so that `transformers` loads it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from distress.posts import InputError
from distress.scoring import Manifest
from distress.training.builders import paper_network, stock_network
from distress.training.recipe import NetworkRecipe, Recipe, Trained, TrainedNetwork


@dataclass(frozen=True)
class StockModel:
    model: Any
    encoder: str

    def save(self, folder: Path) -> None:
        from transformers import AutoTokenizer

        self.model.save_pretrained(folder)
        AutoTokenizer.from_pretrained(self.encoder).save_pretrained(folder)


def is_stock(recipe: Recipe) -> bool:
    return (
        isinstance(recipe, NetworkRecipe) and bool(recipe.encoder) and recipe.network in (stock_network, paper_network)
    )


def check_stock(recipe: Recipe) -> None:
    if not is_stock(recipe):
        raise InputError(
            f"The network of '{recipe.name}' is not one that transformers knows. Use the recipe 'pretrained'."
        )


def stock_model(trained: Trained, recipe: Recipe, manifest: Manifest) -> StockModel | None:
    if not is_stock(recipe) or not isinstance(trained, TrainedNetwork):
        return None
    model: Any = trained.network.model
    model.config.id2label = {index: output.name for index, output in enumerate(manifest.outputs)}
    model.config.label2id = {name: index for index, name in model.config.id2label.items()}
    model.config.problem_type = "single_label_classification" if manifest.exclusive else "multi_label_classification"
    return StockModel(model, str(recipe.encoder))
