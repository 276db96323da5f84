"""A segmenter with a vector for each piece: learnt from the training text, or pretrained."""

from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.nn.part import Part
from spacy_subword.memo import Memo
from spacy_subword.vectors.segmenter import learn_segmenter, segmenter_from_bytes
lazy from spacy_subword.vectors.find import load_table

_LEARNT_SIZE = 2_000


def quantize(vectors: Tensor) -> dict[str, Tensor]:
    """int8 `codes`, which give back the vectors when multiplied by a column of `scales`."""
    scales = vectors.abs().amax(dim=1, keepdim=True).clamp(min=1e-6) / 127
    return {"codes": (vectors / scales).round_().to(torch.int8), "scales": scales}


class PieceTable(Part):
    """A frozen table is kept in int8, with a scale a row. A pretrained one that trains is updated lazily."""

    def __init__(self, source: str | None, size: int | None, width: int, frozen: bool) -> None:
        super().__init__()
        self.source, self.size = source, size
        self.frozen = frozen and source is not None
        self.width = 0 if source else width

    def fit(self, corpus: FitData) -> dict[str, Tensor] | None:
        if self.data:
            return None
        if self.source is None:
            segmenter = learn_segmenter(corpus.words or {"a": 1}, self.size or _LEARNT_SIZE)
            self.data = {"segmenter": segmenter.to_bytes(), "width": self.width}
            return None
        table = load_table(
            self.source, lang=corpus.lang, words=corpus.words, n_sentences=corpus.n_sentences, size=self.size
        )
        self.data = {"segmenter": table.segmenter.to_bytes(), "width": table.vectors.shape[1]}
        vectors = torch.tensor(table.vectors)
        vectors *= 0.5 / vectors.std(dim=0, correction=0).clamp(min=1e-3)  # one scale for every dimension
        if not self.frozen:
            return {"embedding.weight": vectors}
        return quantize(vectors)

    def build(self) -> None:
        self.segmenter = segmenter_from_bytes(self.data["segmenter"])
        self.width, self._known = self.data["width"], Memo[str, list[int]](size=2**17)
        size = self.segmenter.size
        if self.frozen:
            self.codes = nn.Buffer(torch.empty(size, self.width, dtype=torch.int8))
            self.scales = nn.Buffer(torch.empty(size, 1))
        else:
            weight = torch.empty(size, self.width) if self.source else 0.1 * torch.randn(size, self.width)
            self.embedding = nn.Embedding.from_pretrained(weight, freeze=False, sparse=bool(self.source))

    def _segment(self, words: list[str]) -> list[list[int]]:
        return [ids or [-1] for ids in self.segmenter(words)]

    def forward(self, words: list[str]) -> tuple[Tensor, np.ndarray]:
        """[pieces, width], and each word's number of pieces. A word with none gets one of zeros."""
        if self.training:  # which meets each word many times, where prediction caches its whole vector
            pieces = self._known.many(words, lambda new: self._segment([words[at] for at in new]))
        else:
            pieces = self._segment(words)
        counts = np.fromiter(map(len, pieces), np.int64, len(pieces))
        ids = np.fromiter(chain.from_iterable(pieces), np.int64)
        rows, present = self.tensor(ids.clip(0)), ids >= 0
        if self.frozen:
            vectors = self.codes.index_select(0, rows) * self.scales.index_select(0, rows)
        else:
            vectors = self.embedding(rows)
        if self.training and self.source is None:  # learnt pieces would otherwise memorize rare words
            present &= torch.rand(len(ids)).numpy() > self.drop
        return (vectors if present.all() else vectors * self.tensor(present, np.float32)[:, None]), counts
