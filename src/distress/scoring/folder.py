"""The model folder: a manifest, a tokenizer, an ONNX graph and a model card. Nothing in it is code."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

FORMAT_VERSION = 1
BUNDLED = Path(__file__).with_name("bundled")
MANIFEST, TOKENIZER, GRAPH, CARD = "manifest.json", "tokenizer.json", "model.onnx", "README.md"


class ModelError(ValueError):
    """A model cannot be opened, or cannot do what was asked."""


class Output(Struct, frozen=True, forbid_unknown_fields=True):
    """One score. The graph's logit is calibrated as `scale * logit + shift`."""

    name: Annotated[str, Meta(min_length=1)]
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.5
    scale: Annotated[float, Meta(ge=0, le=1e6)] = 1.0
    shift: Annotated[float, Meta(ge=-1e6, le=1e6)] = 0.0
    classes: tuple[str, ...] = ()  # of a yes-or-no output, as the training data spelled them: negative, positive


class Manifest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format_version: int = FORMAT_VERSION
    name: str
    version: str
    outputs: Annotated[tuple[Output, ...], Meta(min_length=1)]
    exclusive: bool = False  # the outputs are the classes of one label, and sum to 1
    window: Annotated[int, Meta(ge=8, le=100_000)]  # tokens that the graph reads at once
    english_only: bool = True
    sha256: dict[str, str] = {}

    def __post_init__(self) -> None:
        columns = ["status"] + [f"{o.name}{end}" for o in self.outputs for end in ("", "_flag", "_evidence")]
        if len(set(columns)) < len(columns):
            raise ValueError("the outputs' names must differ from each other and from 'status'")


class _Versioned(Struct):
    format_version: int


def read_folder(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    """The manifest and the files that it vouches for."""
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"{folder} is not a model folder: it has no {MANIFEST}. Name one that `train` wrote.")
    try:
        encoded = (folder / MANIFEST).read_bytes()
        version = msgspec.json.decode(encoded, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise ModelError(
                f"{folder} has model format {version}, and this release reads up to {FORMAT_VERSION}. Upgrade distress."
            )
        manifest = msgspec.json.decode(encoded, type=Manifest)
        files = {name: (folder / name).read_bytes() for name in (TOKENIZER, GRAPH)}
    except (msgspec.DecodeError, FileNotFoundError, RecursionError, UnicodeError) as error:
        raise damaged(folder, error) from error
    for name, checksum in _checksums(files).items():
        if checksum != manifest.sha256.get(name):
            raise damaged(folder, f"{name} does not match its checksum")
    return manifest, files


def write_folder(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    """The manifest is written last, so a folder that has one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    signed = msgspec.structs.replace(manifest, sha256=_checksums(files))
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(signed)) + b"\n")


def damaged(folder: Path | None, cause: object) -> ModelError:
    return ModelError(f"The model in {folder} is damaged ({cause}). Copy it again or retrain it.")


def _checksums(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(files[name]).hexdigest() for name in (TOKENIZER, GRAPH)}
