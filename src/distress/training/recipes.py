"""The recipes of `distress train`."""

from dataclasses import replace

from distress.posts import InputError
from distress.training import deent_recipes
from distress.training.builders import bilstm_network, paper_network, read_out_network, stock_network
from distress.training.classical import LOGISTIC_REGRESSION
from distress.training.recipe import NetworkRecipe, Recipe
from distress.training.settings import Regularisers, Schedule

FINE_TUNE = NetworkRecipe(
    name="fine-tune",
    summary="A small pretrained encoder under an attention read-out. Best for up to a few thousand rows.",
    encoder="intfloat/e5-small-v2",
    takes_encoder=True,
    network=read_out_network,
    schedule=Schedule(
        epochs=2, learning_rate=1e-4, rate_width=384, warm_up=0.1, clip=1.0, min_steps=60, keep_best="auc", patience=3
    ),
)
DR_MENDED = replace(
    FINE_TUNE,
    name="dr-mended",
    summary="DR-Transformer mended: a pretrained start, half of the query and key rows zero, sharp attention.",
    schedule=Schedule(epochs=2, learning_rate=6e-5, warm_up=0.1, clip=1.0, min_steps=100),
    regularisers=Regularisers(beta_2=0.05, zero_rows=0.52, entropy_weight=0.1, entropy_target=2.0, saliency_weight=0.1),
)
MENDED_TWIN = replace(DR_MENDED, name="dr-mended-twin", regularisers=Regularisers())
DR_TRANSFORMER = NetworkRecipe(
    name="dr-transformer",
    summary="DR-Transformer as its paper gives it, with both regularisers.",
    takes_encoder=True,
    network=paper_network,
    schedule=Schedule(epochs=20, learning_rate=2e-5, warm_up=500, keep_best="f1"),
    regularisers=Regularisers(beta_1=0.1, beta_2=0.05),
    window=128,
    truncate=True,
)
STANDARD = replace(
    DR_TRANSFORMER,
    name="standard-transformer",
    summary="DR-Transformer's network with neither regulariser.",
    regularisers=Regularisers(),
)
SPARSE_ONLY = replace(
    DR_TRANSFORMER,
    name="dr-sparse-only",
    summary="DR-Transformer with the group elastic net alone.",
    regularisers=replace(DR_TRANSFORMER.regularisers, beta_2=0.0),
)
SUPCON_ONLY = replace(
    DR_TRANSFORMER,
    name="dr-supcon-only",
    summary="DR-Transformer with the contrastive loss alone.",
    regularisers=replace(DR_TRANSFORMER.regularisers, beta_1=0.0),
)
BILSTM = replace(
    STANDARD,
    name="bilstm",
    summary="DR-Transformer's recurrent baseline.",
    takes_encoder=False,
    network=bilstm_network,
    schedule=Schedule(epochs=20, learning_rate=1e-3, clip=1.0, keep_best="f1", patience=3),
)
PRETRAINED = replace(
    STANDARD,
    name="pretrained",
    summary="A stock Hugging Face classifier, fine-tuned as DR-Transformer's paper does MentalBERT.",
    encoder="mental/mental-bert-base-uncased",
    network=stock_network,
    schedule=Schedule(epochs=4, learning_rate=2e-5, warm_up=0.1, clip=1.0, keep_best="f1"),
)

RECIPES: dict[str, Recipe] = {
    recipe.name: recipe
    for recipe in (
        FINE_TUNE,
        DR_MENDED,
        DR_TRANSFORMER,
        STANDARD,
        SPARSE_ONLY,
        SUPCON_ONLY,
        BILSTM,
        PRETRAINED,
        LOGISTIC_REGRESSION,
        *deent_recipes.RECIPES,
    )
}


def find_recipe(name: str) -> Recipe:
    if name.strip().lower() not in RECIPES:
        raise InputError(f"There is no recipe '{name}'. Choose from: {', '.join(RECIPES)}.")
    return RECIPES[name.strip().lower()]
