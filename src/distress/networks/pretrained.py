"""Networks on a pretrained BERT-family encoder from the Hugging Face hub or a folder."""

from typing import Any

from torch import Tensor, nn
from transformers import AutoModel, AutoModelForSequenceClassification

from distress.networks.base import Dropout, Network, Outputs
from distress.networks.readout import ReadOut

# What BERT, RoBERTa, ELECTRA, DeBERTa, DistilBERT and MPNet call their projections.
QUERY_KEY_NAMES = {"query", "key", "query_proj", "key_proj", "q_lin", "k_lin", "q", "k"}
# The dropout on attention weights is the dearest step of training on a CPU.
ATTENTION_DROPOUT_NAMES = ("self.dropout", "attention.dropout", "attn.dropout")


class _OnEncoder(Network):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.width = model.config.hidden_size
        for name, module in list(model.named_modules()):
            if isinstance(module, nn.Dropout):
                if name.endswith(ATTENTION_DROPOUT_NAMES):
                    module.p = 0.0
                else:
                    model.set_submodule(name, Dropout(module.p))

    def query_key_weights(self) -> list[Tensor]:
        return [
            module.weight.unflatten(0, (self.model.config.num_attention_heads, -1))
            for name, module in self.model.named_modules()
            if isinstance(module, nn.Linear) and name.rpartition(".")[2] in QUERY_KEY_NAMES
        ]

    def attention_maps(self, ids: Tensor) -> list[Tensor]:
        return list(self.model(input_ids=ids, output_attentions=True).attentions)


class PretrainedReadOut(_OnEncoder):
    """An encoder with frozen word embeddings under a read-out."""

    attends_for_each_output = True

    def __init__(self, encoder: str, *, outputs: int) -> None:
        super().__init__(AutoModel.from_pretrained(encoder, attn_implementation="eager", dtype="float32"))
        self.model.get_input_embeddings().requires_grad_(False)
        self.read_out = ReadOut(self.width, outputs)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Outputs:
        outputs: Outputs = self.read_out(self.model(input_ids=ids, attention_mask=mask).last_hidden_state, mask)
        return outputs

    def fresh_parameters(self) -> list[nn.Parameter]:
        return list(self.read_out.parameters())


class StockClassifier(_OnEncoder):
    """`AutoModelForSequenceClassification` as it comes, so that `transformers` can load the result."""

    def __init__(self, encoder: str, *, outputs: int) -> None:
        model = AutoModelForSequenceClassification.from_pretrained(
            encoder, num_labels=outputs, ignore_mismatched_sizes=True, attn_implementation="eager", dtype="float32"
        )
        super().__init__(model)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Outputs:
        result = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        return Outputs(result.logits, result.hidden_states[-1][:, 0])
