"""Sentence starts, which any head can learn beside its own labels."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.starts import Marks
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.part import Part, array

#: How often training hides the spacing, which a Doc made from words does not have.
_HIDE_SPACING = 0.2


class Sentences(Part):
    """Finds starts only if training showed some inside a Doc. Spacing tells opening quotes from closing."""

    def fit(self, corpus: FitData) -> None:
        inside = np.delete(corpus.gold.starts, corpus.tokens.firsts)
        doubtful = Marks(corpus.tokens).doubtful_stops(corpus.gold.starts) if len(corpus.tokens) else set()
        self.data = {
            "learnt": self.data.get("learnt") or bool((inside == 1).any()),
            "width": corpus.width,
            "doubtful_stops": sorted(doubtful.union(self.data.get("doubtful_stops", ()))),
        }

    def build(self) -> None:
        self.output = Linear(self.data["width"], 3)
        nn.init.constant_(self.output.bias, -2.0)

    def forward(self, vectors: Tensor, touching: np.ndarray) -> Tensor:
        if self.training:
            touching = touching * (torch.rand(len(touching), 1).numpy() > _HIDE_SPACING)
        scores = self.output(self.dropout(vectors)).float()
        return scores[:, 0] + (scores[:, 1:] * self.tensor(touching, np.float32)).sum(dim=1)

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        known = gold.starts != 0
        known[tokens.firsts] = False
        targets, weights = (self.tensor(values, np.float32) for values in (gold.starts == 1, known))
        scores = self(vectors, tokens.touching())
        return binary_cross_entropy_with_logits(scores, targets, weights, reduction="sum")

    def fill_in(self, vectors: Tensor, tokens: Tokens) -> np.ndarray | None:
        """The tokens that start a sentence, of those for which that is not known yet."""
        if not self.data["learnt"]:
            return None
        if (doubtful_stops := self.data.get("doubtful_stops")) is None:  # saved before there were `Marks`
            starts = array(self(vectors, tokens.touching())) > 0
        else:
            marks = Marks(tokens)
            starts = array(self(vectors, marks.touching)) > 0
            marks.mend(starts, doubtful_stops)
        if tokens.has_whitespace:
            starts[tokens.after_blank_lines()] = True
        return (starts & (tokens.starts == 0)).nonzero()[0]
