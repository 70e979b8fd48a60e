"""`distress train` from checked data to a model folder."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from msgspec.structs import replace

from distress.posts import InputError, open_posts
from distress.posts.atomic import cannot_write, hidden_beside
from distress.scoring.status import Status, screen
from distress.training.builders import read_out_network
from distress.training.card import as_text, model_card, validation_table
from distress.training.encoders import check_encoder
from distress.training.intake import TrainingData
from distress.training.loop import Run
from distress.training.packaging import Package, package
from distress.training.passages import passages_of
from distress.training.progress import Progress, silent
from distress.training.recipe import NetworkRecipe, Recipe, Trained, TrainedNetwork
from distress.training.stock import StockModel, check_stock, stock_model
from distress.training.workspace import digest, is_empty_folder, workspace

MOST_PASSAGES = 200_000


@dataclass(frozen=True)
class Outcome:
    package: Package
    stock: StockModel | None  # where the network is one that `transformers` knows


def train(
    data: TrainingData,
    recipe: Recipe,
    *,
    seed: int,
    passages: Sequence[str] = (),
    work: Path | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Fit, distil on `passages` if there are any, export, calibrate and write the card."""
    checkpoint = work and work / "training.pt"
    with progress("Training") as update:
        trained = recipe.fit(data.train, data.valid, Run(seed, checkpoint, update))
    if passages:
        trained = _distil(trained, data, passages, Run(seed, checkpoint), progress)
    labels = data.labels
    packaged = package(
        trained, data.train.texts, data.valid, name=recipe.name, outputs=labels.names, english_only=data.english_only
    )
    if len(labels.classes) == len(labels.names):
        named = zip(packaged.manifest.outputs, labels.classes, strict=True)
        outputs = tuple(replace(output, classes=classes) for output, classes in named)
        packaged = Package(replace(packaged.manifest, outputs=outputs), packaged.files)
    model = packaged.open()
    origin = [
        f"Recipe `{recipe.name}`, seed {seed}. {recipe.summary}",
        *([f"Encoder: {as_text(_public_name(recipe.encoder))}."] if recipe.encoder else []),
        *([f"Distilled into a small student on {len(passages):,} model-labelled passages."] if passages else []),
        " ".join([f"{len(data.train):,} rows for training and {len(data.valid):,} for validation.", *data.remarks]),
    ]
    caveat = (
        "These rows also chose the epoch and the calibration. For a fair figure, run `distress evaluate` on others."
    )
    card = model_card(model, {"Training": origin, "Quality": [validation_table(model, data.valid), caveat]})
    return Outcome(packaged.with_card(card), stock_model(trained, recipe, packaged.manifest))


def train_into(
    folder: Path,
    data: TrainingData,
    recipe: Recipe,
    *,
    seed: int,
    unlabelled: Sequence[Path] = (),
    transformers: bool = False,
    progress: Progress = silent,
) -> Outcome:
    """`train`, resuming if it was stopped. The folder appears whole or not at all."""
    check_free(folder)
    if transformers:
        check_stock(recipe)
    passages = _read_passages(unlabelled, recipe, data, seed) if unlabelled else []
    settings = {
        "digest": digest(
            [
                recipe.name,
                recipe.encoder,
                getattr(recipe, "schedule", None),
                seed,
                *data.train.parts,
                *data.valid.parts,
                *passages,
            ]
        )
    }
    work = hidden_beside(folder, "training")
    try:
        with workspace(work, settings, restart=True):
            outcome = train(data, recipe, seed=seed, passages=passages, work=work, progress=progress)
            save(outcome, folder, transformers=transformers)
    except OSError as error:
        raise cannot_write(folder, error) from error
    shutil.rmtree(work, ignore_errors=True)
    return outcome


def save(outcome: Outcome, folder: Path, *, transformers: bool = False) -> None:
    check_free(folder)
    draft = hidden_beside(folder, "partial")
    try:
        outcome.package.write(draft)
        if transformers and outcome.stock:
            outcome.stock.save(draft / "transformers")
        if folder.exists():
            folder.resolve().rmdir()
        draft.rename(folder.resolve())
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def check_free(folder: Path) -> None:
    if folder.exists() and (not is_empty_folder(folder) or folder.samefile(".")):
        raise InputError(f"{folder} is in use. Name a new or empty folder for the model.")


def _public_name(encoder: str) -> str:
    """A card gets shared, and a local folder's path is nobody else's business."""
    return Path(encoder).name if Path(encoder).exists() else encoder


def _read_passages(paths: Sequence[Path], recipe: Recipe, data: TrainingData, seed: int) -> list[str]:
    """An even sample of the files' passages. The validation posts stay out."""
    teaches = isinstance(recipe, NetworkRecipe) and recipe.network is read_out_network
    if not teaches or check_encoder(str(recipe.encoder)).model_type != "bert":
        raise InputError("--unlabelled needs the recipe fine-tune or dr-mended, on an encoder with BERT's layout.")
    held_out, random = set(data.valid.texts), Random(seed)
    passages = (
        passage
        for batch in open_posts(paths)
        for text in batch.texts
        if text and text not in held_out and screen(text, english_only=data.english_only)[0] is Status.OK
        for passage in passages_of(text, random)
    )
    sample: list[str] = []
    for seen, passage in enumerate(passages):
        if seen < MOST_PASSAGES:
            sample.append(passage)
        elif (place := random.randrange(seen + 1)) < MOST_PASSAGES:
            sample[place] = passage
    if not sample:
        raise InputError("--unlabelled holds no post that can be read, apart from the validation rows.")
    return sample


def _distil(teacher: Trained, data: TrainingData, passages: Sequence[str], run: Run, progress: Progress) -> Trained:
    from distress.training.distillation import distil, taught_by

    assert isinstance(teacher, TrainedNetwork)
    taught = taught_by(teacher, passages, run, progress, exclusive=data.train.exclusive)
    return distil(teacher, taught.joined(data.train), data.valid, run, progress)
