"""A score for each word with each word of its sentence as its head; with itself, for being the root."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from spacy_subword.layers.nn.crf import sequences
from spacy_subword.layers.nn.layout import ramps
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.losses import IMPOSSIBLE
from spacy_subword.layers.nn.part import Part

#: A longer sentence is parsed in parts, which keeps the time linear.
LONGEST = 256
#: Each bucket of distance starts at one of these, on either side of the word.
_BUCKET_STARTS = [1, 2, 3, 4, 5, 7, 10, 15, 25]
N_BUCKETS = 2 * len(_BUCKET_STARTS) + 1
#: Sentences of nearly one length are scored together, in about this many cells.
_CELLS_A_GROUP = 2**16


def buckets(distances: np.ndarray) -> np.ndarray:
    return np.sign(distances) * np.searchsorted(_BUCKET_STARTS, abs(distances), "right") + len(_BUCKET_STARTS)


class Spans(NamedTuple):
    """The stretches that are parsed: sentences, or even parts of those that are too long."""

    firsts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, starts: np.ndarray) -> Spans:
        firsts, lengths = sequences(starts)
        if lengths.max() <= LONGEST:
            return cls(firsts, lengths)
        n_parts = -(-lengths // LONGEST)
        firsts = firsts.repeat(n_parts) + ramps(n_parts) * lengths.repeat(n_parts) // n_parts.repeat(n_parts)
        return cls(firsts, np.diff(firsts, append=len(starts)))


class Group(NamedTuple):
    """Some spans' words. `scores[i, j]` is for the word `words[i]` with the head `firsts[i] + j`."""

    words: np.ndarray
    firsts: np.ndarray
    scores: Tensor


class Arcs(Part):
    """A product of the two words' vectors, plus how much each of them favours an arc of that length."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def resize(self, input_width: int) -> None:
        self.hidden = Linear(input_width, 2 * self.width)
        self.as_word, self.as_head = Linear(self.width, self.width + N_BUCKETS), Linear(self.width, N_BUCKETS)
        nn.init.zeros_(self.as_word.weight)
        places = np.arange(LONGEST)
        self.buckets = nn.Buffer(torch.from_numpy(buckets(places - places[:, None])), persistent=False)

    def forward(self, vectors: Tensor, spans: Spans) -> Iterator[Group]:
        words, heads = self.dropout(leaky_relu(self.hidden(vectors), 0.1), 0.5).chunk(2, dim=1)
        words, heads = self.as_word(words).float(), torch.cat([heads, self.as_head(heads)], dim=1).float()
        order, at = np.argsort(-spans.lengths, kind="stable"), 0
        while at < len(order):
            size = int(spans.lengths[order[at]])
            own = order[at : (at := at + max(self.a_pass(_CELLS_A_GROUP) // size**2, 1))]
            yield self._score(words, heads, spans.firsts[own], spans.lengths[own])

    def _score(self, words: Tensor, heads: Tensor, firsts: np.ndarray, lengths: np.ndarray) -> Group:
        n, size = len(firsts), int(lengths[0])
        present = (np.arange(size) < lengths[:, None]).ravel()
        cells = (firsts[:, None] + np.arange(size)).ravel() * present
        words, heads = (side.index_select(0, self.tensor(cells)).view(n, size, -1) for side in (words, heads))
        absent = self.tensor(~present * IMPOSSIBLE, np.float32).view(n, 1, size)
        distances = self.buckets[:size, :size]
        with torch.autocast(self.device.type, enabled=False):  # oneDNN would compile a kernel for each shape
            scores = torch.baddbmm(absent, words[..., : self.width], heads[..., : self.width].mT)
        scores = scores + words[..., self.width :].gather(2, distances.expand(n, -1, -1))
        scores = scores + heads[..., self.width :].mT.gather(1, distances.expand(n, -1, -1))
        rows = present.nonzero()[0]
        return Group(
            cells[rows], firsts.repeat(lengths), scores.view(-1, size).index_select(0, self.tensor(rows))
        )
