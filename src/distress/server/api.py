"""The routes for programs. They store nothing."""

from collections.abc import Sequence
from importlib.metadata import version

from fastapi import FastAPI, Request, Response

from distress.scoring import MAX_CHARACTERS, Status
from distress.server.bodies import MAX_BODY_BYTES, JsonReader
from distress.server.messages import Parameters, Prediction, PredictRequest, ScoreRequest, operation, score_reply_type
from distress.server.metrics import Metrics
from distress.server.replies import RequestError, json_reply
from distress.server.scheduler import Row, Scheduler

MAX_TEXTS = 2_048


def add_api(app: FastAPI, scheduler: Scheduler, bodies: JsonReader, metrics: Metrics) -> None:
    model = scheduler.model
    activation = "softmax" if model.manifest.exclusive else "sigmoid"

    async def rows_for(field: str, texts: Sequence[str | None], explain: bool = False) -> list[Row]:
        if len(texts) > MAX_TEXTS:
            raise RequestError(
                413, f"`{field}` has {len(texts):,} texts, and the limit is {MAX_TEXTS:,}. Send it in parts."
            )
        rows = await scheduler.rows([text or "" for text in texts], explain=explain)
        metrics.count_posts(row["status"] for row in rows)
        return rows

    async def predictions_for(asked: PredictRequest, texts: list[str], alone: bool) -> list[list[Prediction]]:
        parameters = asked.parameters or Parameters()
        if asked.raw_scores or parameters.function_to_apply not in (None, activation):
            field = "raw_scores" if asked.raw_scores else "parameters.function_to_apply"
            raise RequestError(422, f"Scores are calibrated probabilities ({activation}). Leave out `{field}`.")
        rows = await rows_for("inputs", texts)
        if alone and rows[0]["status"] != Status.OK:
            status = rows[0]["status"]
            raise RequestError(422, f"The post in `inputs` cannot be scored: {status}.", post_status=status)
        return [_ranked(row, model.names)[: parameters.top_k] for row in rows]

    @app.post("/v1/score", openapi_extra=operation(ScoreRequest, score_reply_type(model.names)))
    async def score(request: Request) -> Response:
        """One result for each text, in order, with the columns of `distress score`."""
        asked = await bodies.read(request, ScoreRequest)
        return json_reply({"results": await rows_for("texts", asked.texts, asked.explain)})

    @app.post("/predict", openapi_extra=operation(PredictRequest, list[Prediction | list[Prediction]]))
    async def predict(request: Request) -> Response:
        """As text-embeddings-inference: `"a"` gives a list of labels, and `[["a"], ["b"]]` a list for each."""
        asked = await bodies.read(request, PredictRequest)
        inputs = [asked.inputs] if isinstance(asked.inputs, str) else asked.inputs
        is_flat = any(isinstance(item, str) for item in inputs)
        texts = _texts_of([inputs] if is_flat else inputs)
        predictions = await predictions_for(asked, texts, is_flat)
        return json_reply(predictions[0] if is_flat else predictions)

    @app.post("/", openapi_extra=operation(PredictRequest, list[list[Prediction]]))
    async def classify(request: Request) -> Response:
        """As Hugging Face's inference API, for `InferenceClient.text_classification`: a list for each text."""
        asked = await bodies.read(request, PredictRequest)
        inputs = [asked.inputs] if isinstance(asked.inputs, str) else asked.inputs
        texts = _texts_of([[item] if isinstance(item, str) else item for item in inputs])
        return json_reply(await predictions_for(asked, texts, isinstance(asked.inputs, str)))

    @app.get("/health")
    async def health() -> Response:
        """Answers once the model is loaded. It needs no token."""
        return json_reply({"status": "ok"})

    facts = {
        "version": version("distress"),
        "model_id": model.manifest.name,
        "model_version": model.manifest.version,
        "model_sha": model.fingerprint,
        "outputs": model.names,
        "thresholds": {output.name: output.threshold for output in model.manifest.outputs},
        "exclusive": model.manifest.exclusive,
        "max_client_batch_size": MAX_TEXTS,
        "max_body_bytes": MAX_BODY_BYTES,
        "max_post_characters": MAX_CHARACTERS,
    }

    @app.get("/info")
    async def info() -> Response:
        """The model, its thresholds and the server's limits."""
        return json_reply(facts)

    @app.get("/metrics", response_class=Response)
    async def prometheus_metrics() -> Response:
        """Counts and timings in Prometheus's text format."""
        return metrics.reply()


def _texts_of(sequences: Sequence[Sequence[object]]) -> list[str]:
    texts = [parts[0] for parts in sequences if len(parts) == 1 and isinstance(parts[0], str)]
    if len(texts) < len(sequences):
        raise RequestError(
            422,
            "In `inputs`, strings side by side are a pair of texts, and this model reads one at a time. "
            'Send "a" for one post, or [["a"], ["b"]] for several.',
        )
    return texts


def _ranked(row: Row, names: Sequence[str]) -> list[Prediction]:
    predictions = [Prediction(name, row[name], Status(row["status"])) for name in names]
    return sorted(predictions, key=lambda prediction: -(prediction.score or 0))
