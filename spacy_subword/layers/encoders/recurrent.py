"""A BiLSTM of its own over any one layer, such as shapes or fastText vectors."""

import spacy
from torch import Tensor

from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.tok2vec import Layer, Tok2Vec, as_model, layer_of
from spacy_subword.layers.nn.layout import Layout
from spacy_subword.layers.nn.lstm import LSTMStack


class Recurrent(Layer):
    saved_name = "Recurrent"

    def __init__(self, layer: Layer, hidden_width: int, depth: int) -> None:
        super().__init__()
        self.layer, self.lstm = layer, LSTMStack(hidden_width, depth)
        self.width = self.lstm.width

    def build(self) -> None:
        self.lstm.resize(self.layer.width)

    def forward(self, tokens: Tokens) -> Tensor:
        return self.lstm(self.layer(tokens), Layout(tokens.lengths))


@spacy.registry.architectures("spacy_subword.Recurrent.v1")
def build_recurrent(layer: Tok2Vec, hidden_width: int = 256, depth: int = 2) -> Tok2Vec:
    return as_model(Recurrent(layer_of(layer), hidden_width, depth))
