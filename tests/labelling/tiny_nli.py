"""A real zero-shot model, with random weights."""

import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast

from distress.scoring.folder import BUNDLED, TOKENIZER

LAYOUTS = {
    "bert": {},
    "deberta-v2": {
        "relative_attention": True,
        "pos_att_type": ["p2c", "c2p"],
        "position_buckets": 32,
        "share_att_key": True,
        "pooler_hidden_size": 32,
    },
}


def tiny_nli(folder, layout="bert", classes=("contradiction", "neutral", "entailment"), seed=0):
    """Returns the folder's name, for `--labeller`. Large weights make the scores vary with the text."""
    torch.manual_seed(seed)
    config = AutoConfig.for_model(
        layout,
        vocab_size=30522,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
        initializer_range=0.3,
        id2label=dict(enumerate(classes)),
        label2id={name: column for column, name in enumerate(classes)},
        **LAYOUTS[layout],
    )
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    PreTrainedTokenizerFast(
        tokenizer_file=str(BUNDLED / TOKENIZER),
        model_input_names=["input_ids", "token_type_ids", "attention_mask"],
        **{f"{role}_token": f"[{role.upper()}]" for role in ("unk", "pad", "cls", "sep", "mask")},
    ).save_pretrained(folder)
    return str(folder)
