"""A trained model as the files of a model folder."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from distress.model import Model
from distress.posts import InputError
from distress.scoring import Manifest, Output
from distress.scoring.folder import CARD, GRAPH, TOKENIZER, write_folder
from distress.training.calibration import calibrate
from distress.training.examples import Posts
from distress.training.recipe import Trained


@dataclass(frozen=True)
class Package:
    manifest: Manifest
    files: dict[str, bytes]

    def open(self) -> Model:
        return Model(self.manifest, self.files)

    def with_card(self, card: str) -> Package:
        return Package(self.manifest, self.files | {CARD: card.encode()})

    def write(self, folder: Path) -> None:
        write_folder(folder, self.manifest, self.files)


def package(
    trained: Trained,
    sample: Sequence[str],
    valid: Posts,
    *,
    name: str,
    outputs: Sequence[str],
    english_only: bool = True,
) -> Package:
    """Export, then calibrate the exported graph on whole validation posts: just what users will run."""
    files = {TOKENIZER: trained.preparer.tokenizer.to_str().encode(), GRAPH: trained.graph(sample).SerializeToString()}
    manifest = Manifest(
        name=name,
        version=hashlib.sha256(files[GRAPH]).hexdigest()[:8],
        outputs=tuple(map(Output, outputs)),
        exclusive=valid.exclusive,
        window=trained.preparer.window,
        english_only=english_only,
    )
    raw = Model(manifest, files)
    logits, _ = raw.run([raw.preparer.ids(text) for text in valid.texts])
    if not np.isfinite(logits).all():
        raise InputError("Training diverged: the model's scores are not numbers. Try another seed or recipe.")
    return Package(
        replace(manifest, outputs=calibrate(outputs, logits, valid.targets, exclusive=valid.exclusive)), files
    )
