"""Real models and data sets, small enough to train in a second and made without a network."""

import random

from distress.scoring.folder import BUNDLED, TOKENIZER

MOODS = {
    "calm": ["happy", "relaxed", "cheerful", "rested"],
    "stress": ["anxious", "terrified", "overwhelmed", "panicking"],
    "anger": ["furious", "angry", "livid", "outraged"],
}
TOPICS = ["work", "the garden", "my exams", "the trip", "dinner", "the rent", "my sister", "the game"]


def tiny_posts(count, classes=("calm", "stress"), seed=0):
    """Model-written posts, and for each the mood that its words show."""
    draw = random.Random(seed)
    labels = [classes[row % len(classes)] for row in range(count)]
    texts = [
        f"I am so {draw.choice(MOODS[label])} about {draw.choice(TOPICS)} and {draw.choice(TOPICS)} on day {row}."
        for row, label in enumerate(labels)
    ]
    return texts, labels


def tiny_encoder(folder):
    """Save a random two-layer BERT with BERT's vocabulary. Returns the folder's name, for `--encoder`."""
    import torch
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    torch.manual_seed(0)
    config = BertConfig(
        hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64, max_position_embeddings=130
    )
    BertModel(config).save_pretrained(folder)
    special = {f"{role}_token": f"[{role.upper()}]" for role in ("unk", "pad", "cls", "sep", "mask")}
    PreTrainedTokenizerFast(tokenizer_file=str(BUNDLED / TOKENIZER), **special).save_pretrained(folder)
    return str(folder)
