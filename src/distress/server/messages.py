"""What the API takes and gives, and the same as OpenAPI."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from distress.scoring import Status

_EXAMPLE = "Three exams next week and I can't sleep."
_REFUSALS = {
    400: "The body is not JSON.",
    401: "The token is missing or wrong.",
    413: "The body or the batch is over the limit.",
    422: "A field is wrong. The message names it.",
    429: "The queue is full.",
}


class ScoreRequest(Struct, forbid_unknown_fields=True):
    texts: Annotated[list[str | None], Meta(examples=[[_EXAMPLE]])]
    explain: bool = False


class Parameters(Struct):
    top_k: Annotated[int, Meta(ge=1)] | None = None
    function_to_apply: str | None = None


class PredictRequest(Struct):
    """Other fields, such as `truncate`, have no effect: the whole post is always read."""

    inputs: Annotated[str | list[str | list[str]], Meta(examples=[_EXAMPLE])]
    raw_scores: bool = False
    parameters: Parameters | None = None


class Prediction(Struct, omit_defaults=True):
    """A post that cannot be scored has no score, and its status says why."""

    label: str
    score: float | None
    status: Status = Status.OK


class _Evidence(Struct):
    word: str
    start: int
    end: int
    weight: float


class _Error(Struct):
    error: str
    error_type: str


def score_reply_type(names: Sequence[str]) -> type[Struct]:
    """An output's name need not be an identifier, so the fields are numbered and renamed."""
    columns: dict[str, tuple[Any, ...]] = dict.fromkeys(names, (float | None,))
    columns |= {f"{name}_flag": (bool | None,) for name in names}
    columns["status"] = (Literal[tuple(status.value for status in Status)],)
    columns |= {f"{name}_evidence": (list[_Evidence] | None, None) for name in names}
    fields: list[Any] = [(f"column{place}", *kind) for place, kind in enumerate(columns.values())]
    renamed = {field[0]: column for field, column in zip(fields, columns, strict=True)}
    result = msgspec.defstruct("Result", fields, rename=renamed)
    return msgspec.defstruct("ScoreReply", [("results", list[result])])  # type: ignore[valid-type]


def operation(request: object, reply: object) -> dict[str, Any]:
    """FastAPI cannot see bodies that msgspec reads, so this tells it."""
    refusals = {str(code): {"description": why, **_content(_Error)} for code, why in _REFUSALS.items()}
    return {
        "requestBody": {"required": True, **_content(request)},
        "responses": {"200": {"description": "The scores.", **_content(reply)}, **refusals},
    }


def _content(kind: object) -> dict[str, Any]:
    (schema,), definitions = msgspec.json.schema_components([kind], ref_template="{name}")

    def inlined(node: Any) -> Any:
        if isinstance(node, dict):
            if "$ref" in node:
                return inlined(definitions[node["$ref"]])
            return {key: inlined(value) for key, value in node.items()}
        return list(map(inlined, node)) if isinstance(node, list) else node

    return {"content": {"application/json": {"schema": inlined(schema)}}}
