"""A word's BPE pieces or fastText n-grams, pooled."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import spacy
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from spacy_subword.layers.bridge.tok2vec import Tok2Vec, WordLayer, as_model
from spacy_subword.layers.encoders.piece_table import PieceTable
from spacy_subword.layers.nn.part import Part

Pooling = Literal["first", "last", "mean"]


class Pieces(WordLayer):
    saved_name = "Pieces"

    def __init__(self, table: PieceTable, pooling: Sequence[Pooling]) -> None:
        super().__init__()
        self.table, self.pooling = table, pooling
        self.build()

    def build(self) -> None:
        self.width = self.table.width * len(self.pooling)

    def embed(self, words: list[str]) -> Tensor:
        vectors, counts = self.table(words)
        return torch.cat([pool(self, vectors, counts, pooling) for pooling in self.pooling], dim=1)


def pool(part: Part, vectors: Tensor, counts: np.ndarray, pooling: Pooling) -> Tensor:
    """One row for each run of `counts` rows. No run is empty."""
    ends = counts.cumsum()
    if pooling == "mean":
        return embedding_bag(part.tensor(np.arange(len(vectors))), vectors, part.tensor(ends - counts))
    return vectors.index_select(0, part.tensor(ends - 1 if pooling == "last" else ends - counts))


@spacy.registry.architectures("spacy_subword.Pieces.v1")
def build_pieces(
    source: str | None = None,
    size: int | None = None,
    width: int = 32,
    pooling: Sequence[Pooling] = ("first", "last", "mean"),
    frozen: bool = True,
) -> Tok2Vec:
    """`source` is what `--vectors` takes. With none, `size` pieces of this `width` are learnt."""
    return as_model(Pieces(PieceTable(source, size, width, frozen), pooling))
