"""Each recipe's network, built for the sizes of its data. `transformers` is slow to import, so it waits."""

from distress.networks.base import Network
from distress.networks.bilstm import BiLSTM
from distress.networks.transformer import DRTransformer, Shape
from distress.training.encoders import loading
from distress.training.recipe import Sizes


def read_out_network(sizes: Sizes) -> Network:
    from distress.networks.pretrained import PretrainedReadOut

    with loading(str(sizes.encoder)):
        return PretrainedReadOut(str(sizes.encoder), outputs=sizes.outputs)


def stock_network(sizes: Sizes) -> Network:
    from distress.networks.pretrained import StockClassifier

    with loading(str(sizes.encoder)):
        return StockClassifier(str(sizes.encoder), outputs=sizes.outputs)


def paper_network(sizes: Sizes) -> Network:
    if sizes.encoder:
        return stock_network(sizes)
    return DRTransformer(Shape(), vocabulary=sizes.vocabulary, window=sizes.window, outputs=sizes.outputs)


def bilstm_network(sizes: Sizes) -> Network:
    return BiLSTM(vocabulary=sizes.vocabulary, outputs=sizes.outputs)
