"""What a user would run instead of this product, each at a fair setting and from raw text."""

import io
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from tokenizers import Tokenizer

from distress.scoring.engine import onnxruntime, open_session

Scoring = Callable[[list[str]], object]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ROBERTA = "FacebookAI/roberta-base"
CACHE = user_cache_path("distress") / "benchmarks"
MAX_TOKENS = 512


def tuned_peer(threads: int, *, batch: int = 1, max_tokens: int = MAX_TOKENS) -> Scoring:
    """MiniLM-L6 in dynamic int8: one post a thread, or else sorted batches on all threads."""
    graph = minilm_graph().read_bytes()
    tokenizer = Tokenizer.from_file(str(CACHE / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    if batch == 1:
        session, apply = open_session(graph), ThreadPoolExecutor(threads).map
    else:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session, apply = onnxruntime.InferenceSession(graph, options), map

    def run(posts: list[list[int]]) -> np.ndarray:
        ids = np.zeros((len(posts), max(map(len, posts))), np.int64)
        for row, post in zip(ids, posts, strict=True):
            row[: len(post)] = post
        return session.run(None, {"ids": ids, "mask": (ids > 0).astype(np.int64)})[0]

    def score(texts: list[str]) -> np.ndarray:
        posts = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
        order = np.argsort([len(post) for post in posts])
        batches = [[posts[row] for row in order[at : at + batch]] for at in range(0, len(posts), batch)]
        return np.concatenate(list(apply(run, batches)))[np.argsort(order)]

    return score


def minilm_graph() -> Path:
    """Exported once. The classifier on top is untrained, which changes nothing about its speed."""
    path = CACHE / "minilm-int8.onnx"
    if path.exists():
        return path
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModel

    class Classifier(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.encoder = AutoModel.from_pretrained(MINILM, attn_implementation="eager")
            self.head = torch.nn.Linear(self.encoder.config.hidden_size, 2)

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            bias = (1.0 - mask[:, None, None, :]) * -1e4
            states = self.encoder.encoder(self.encoder.embeddings(ids), bias).last_hidden_state
            return self.head((states * mask[:, :, None]).sum(1) / mask.sum(1, keepdim=True)).sigmoid()

    CACHE.mkdir(parents=True, exist_ok=True)
    Tokenizer.from_pretrained(MINILM).save(str(CACHE / "tokenizer.json"))
    example, exported = torch.ones(2, 7, dtype=torch.int64), io.BytesIO()
    axes = {name: {0: "posts", 1: "tokens"} for name in ("ids", "mask")}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Classifier().eval(), (example, example), exported, input_names=list(axes), dynamic_axes=axes, dynamo=False
        )
    quantize_dynamic(onnx.load_from_string(exported.getvalue()), path)
    return path


def roberta_pipeline() -> Scoring:
    """The `transformers` pipeline with its defaults, cutting at the model's 512 tokens."""
    from transformers import pipeline

    classify = pipeline("text-classification", model=ROBERTA, device="cpu")
    return lambda texts: classify(texts, truncation=True, max_length=MAX_TOKENS)


def tf_idf(texts: list[str], labels: list[int]) -> Scoring:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression()).fit(texts, labels).predict_proba
