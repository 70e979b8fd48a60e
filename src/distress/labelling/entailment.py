"""How strongly a post entails a hypothesis, by a natural-language-inference model."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax
from tokenizers import Tokenizer

from distress.posts import InputError
from distress.training.devices import TOKENS_PER_BATCH, best_device, has_bf16, padded_on
from distress.training.encoders import loading
from distress.training.workspace import digest

MAX_TOKENS = 512
LENGTH_STEP = 4
Ids = NDArray[np.int64]


class _Frame(NamedTuple):
    """The tokens around a post when it is paired with one hypothesis."""

    before: Ids
    after: Ids
    after_types: Ids


class EntailmentModel:
    """A model from the Hugging Face hub or a folder. One thread may use it at a time."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self.name = name
        self._device = best_device()
        with loading(name, option="--labeller"):
            tokenizer = AutoTokenizer.from_pretrained(name)
            dtype = torch.bfloat16 if has_bf16(self._device) else torch.float32
            self._model = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype)
            self._columns = _against_and_for(self._model.config.label2id)
            self._tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._model.to(self._device).eval()
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a typed "[SEP]" stays text
        self._takes_types = getattr(self._model.config, "type_vocab_size", 0) > 1
        # RoBERTa keeps two positions for padding, and padding takes a length up to a multiple of 8.
        positions = getattr(self._model.config, "max_position_embeddings", MAX_TOKENS)
        self._longest = min(MAX_TOKENS, positions) // 8 * 8
        _trim_relative_positions(self._model)

    @property
    def fingerprint(self) -> str:
        """Changes when the model does, from a few values of each weight."""
        return digest(weight.flatten()[:8].tolist() for weight in self._model.parameters())

    def logits(self, texts: Sequence[str], hypotheses: Sequence[str]) -> NDArray[np.float64]:
        """[texts, hypotheses, 2]: the logit against entailment, and the logit for it.

        A long post is read in parts, which count in proportion to their odds, as in scoring.
        """
        frames = [self._frame(hypothesis) for hypothesis in hypotheses]
        room = self._longest - max(len(frame.before) + len(frame.after) for frame in frames)
        if room < self._longest // 2:
            raise InputError("A label or the hypothesis is too long for the labeller. Shorten it.")
        encodings = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        posts = [np.array_split(np.array(e.ids, np.int64), -(-len(e.ids) // room) or 1) for e in encodings]
        pairs = [(part, frame) for parts in posts for part in parts for frame in frames]
        by_part = self._run(pairs).reshape(-1, len(frames), 2)
        logits = np.empty((len(posts), len(frames), 2))
        first = 0
        for row, parts in enumerate(posts):
            own = by_part[first : first + len(parts)]
            logits[row] = (softmax(own[..., 1:] - own[..., :1], axis=0) * own).sum(0)
            first += len(parts)
        return logits

    def _frame(self, hypothesis: str) -> _Frame:
        pair = self._tokenizer.encode("a", hypothesis)
        start = pair.sequence_ids.index(0)
        end = start + pair.sequence_ids.count(0)
        parts = pair.ids[:start], pair.ids[end:], pair.type_ids[end:]
        return _Frame(*(np.array(part, np.int64) for part in parts))

    @torch.inference_mode()
    def _run(self, pairs: Sequence[tuple[Ids, _Frame]]) -> NDArray[np.float64]:
        """Pairs share a batch only if they pad to one length, so no post decides another's padding."""
        windows = [np.concatenate([frame.before, part, frame.after]) for part, frame in pairs]
        by_length: defaultdict[int, list[int]] = defaultdict(list)
        for row, window in enumerate(windows):
            by_length[-(-len(window) // LENGTH_STEP) * LENGTH_STEP].append(row)
        logits = np.empty((len(pairs), 2))
        for length, alike in by_length.items():
            size = TOKENS_PER_BATCH[self._device.type] // length
            for first in range(0, len(alike), size):
                rows = alike[first : first + size]
                ids, mask = padded_on(self._device, [windows[row] for row in rows])
                inputs = {"input_ids": ids, "attention_mask": mask}
                if self._takes_types:
                    types = [
                        np.pad(pairs[row][1].after_types, (len(windows[row]) - len(pairs[row][1].after), 0))
                        for row in rows
                    ]
                    inputs["token_type_ids"] = padded_on(self._device, types)[0]
                logits[rows] = self._model(**inputs).logits[:, self._columns].float().cpu().numpy()
        return logits


def _against_and_for(classes: dict[str, int]) -> list[int]:
    """Where the model puts contradiction (or, having two classes, non-entailment) and entailment."""
    found = [
        [column for name, column in classes.items() if name.lower().startswith(starts)]
        for starts in (("contra", "not", "non"), ("entail",))
    ]
    if not all(found):
        raise ValueError("it is no NLI model: its classes do not include entailment and its opposite")
    return [columns[0] for columns in found]


def _trim_relative_positions(model: torch.nn.Module) -> None:
    """DeBERTa compares each token with all 512 relative positions, though a tweet has 40. Drop the rest."""

    def trim(attention: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        table = options["rel_embeddings"]
        middle = len(table) // 2
        span = attention.pos_ebd_size = min(middle, arguments[0].shape[1])
        return arguments, options | {"rel_embeddings": table[middle - span : middle + span]}

    for module in model.modules():
        if hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(trim, with_kwargs=True)
