"""What one training step minimises."""

from contextlib import AbstractContextManager, nullcontext

from torch import Tensor, nn

from distress.networks.base import Network
from distress.training import losses
from distress.training.devices import fast_precision
from distress.training.evidence import evidence_loss
from distress.training.saliency import saliency_loss, watched_embeddings
from distress.training.settings import Regularisers

PROJECTION_WIDTH = 128


class Objective(nn.Module):
    """DR-Transformer's equation 7, with the further terms of the mended recipe. It owns the projection head."""

    def __init__(self, network: Network, regularisers: Regularisers, *, exclusive: bool) -> None:
        super().__init__()
        self.network = network
        self.regularisers = regularisers
        self.exclusive = exclusive
        self.projection = nn.Sequential(
            nn.Linear(network.width, network.width), nn.ReLU(), nn.Linear(network.width, PROJECTION_WIDTH)
        ).requires_grad_(regularisers.beta_2 > 0)

    def forward(
        self, ids: Tensor, mask: Tensor, targets: Tensor, weights: Tensor, classes: Tensor
    ) -> dict[str, Tensor]:
        """Each term, already weighted. The loss is their sum."""
        settings = self.regularisers
        watching: AbstractContextManager[list[Tensor]] = (
            watched_embeddings(self.network) if settings.saliency_weight else nullcontext([])
        )
        with watching as embedded, fast_precision(ids.device):
            outputs = self.network(ids, mask)
        terms = {"task": losses.task_loss(outputs.logits.float(), targets, weights, exclusive=self.exclusive)}
        if settings.beta_1:
            terms["sparse"] = settings.beta_1 * losses.group_elastic_net(
                self.network.query_key_weights(), lambda_1=settings.lambda_1, lambda_2=settings.lambda_2
            )
        if settings.beta_2:
            terms["contrastive"] = settings.beta_2 * losses.supervised_contrastive(
                self.projection(outputs.embedding.float()), classes, temperature=settings.temperature
            )
        if settings.entropy_weight and outputs.attention is not None:
            excess = losses.entropy(outputs.attention.float()) - settings.entropy_target
            terms["entropy"] = settings.entropy_weight * excess.relu().mean()
        if settings.saliency_weight:
            terms["saliency"] = settings.saliency_weight * saliency_loss(
                outputs.logits, outputs.attention, embedded[0], mask
            )
        if settings.evidence_weight:
            terms["evidence"] = settings.evidence_weight * evidence_loss(self.network, ids, mask, outputs.evidence)
        return terms
