"""A BiLSTM over the pieces of a whole text, as Heinzerling and Strube (2019) draw it."""

import numpy as np
import spacy
from torch import Tensor

from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.tok2vec import Layer, Tok2Vec, as_model
from spacy_subword.layers.encoders.piece_table import PieceTable
from spacy_subword.layers.encoders.pieces import pool
from spacy_subword.layers.nn.layout import Layout, ramps
from spacy_subword.layers.nn.lstm import LSTMStack


class PieceLSTM(Layer):
    """Each word takes the state at its first piece."""

    saved_name = "PieceLSTM"

    def __init__(self, table: PieceTable, hidden_width: int, depth: int) -> None:
        super().__init__()
        self.table, self.lstm = table, LSTMStack(hidden_width, depth)
        self.width = self.lstm.width

    def build(self) -> None:
        self.lstm.resize(self.table.width)

    def forward(self, tokens: Tokens) -> Tensor:
        vectors, counts = self.table(tokens.distinct_words)
        index = tokens.distinct[1]
        firsts, counts = (counts.cumsum() - counts)[index], counts[index]
        pieces = vectors.index_select(0, self.tensor(firsts.repeat(counts) + ramps(counts)))
        states = self.lstm(pieces, Layout(np.add.reduceat(counts, tokens.firsts)))
        return pool(self, states, counts, "first")


@spacy.registry.architectures("spacy_subword.PieceLSTM.v1")
def build_piece_lstm(
    source: str | None = None,
    size: int | None = None,
    width: int = 100,
    hidden_width: int = 256,
    depth: int = 2,
    frozen: bool = False,
) -> Tok2Vec:
    return as_model(PieceLSTM(PieceTable(source, size, width, frozen), hidden_width, depth))
