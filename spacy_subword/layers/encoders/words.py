"""An embedding of whole words."""

from collections import Counter

import numpy as np
import spacy
import torch
from torch import Tensor, nn

from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.bridge.tok2vec import Tok2Vec, WordLayer, as_model
from spacy_subword.layers.nn.part import numbered


class Words(WordLayer):
    """Lower-cased words seen twice or more. In training, the rarer a word, the more often it is unknown."""

    saved_name = "Words"

    def __init__(self, width: int, max_words: int) -> None:
        super().__init__()
        self.width, self.max_words = width, max_words

    def fit(self, corpus: FitData) -> None:
        counts: Counter[str] = Counter()
        for word, count in corpus.words.items():
            counts[word.lower()] += count
        known = self.data.setdefault("counts", {})
        # Ties go by the alphabet: in the corpus's order, they would spell out its sentences.
        for word, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))[: self.max_words]:
            if count > 1 or word in known:
                known[word] = known.get(word, 0) + count

    def build(self) -> None:
        counts = self.data["counts"]
        self._rows = numbered(counts, 1)
        self._drop_rates = 0.1 + 1 / (1 + np.array([0, *counts.values()]))
        self.embedding = nn.Embedding(len(counts) + 1, self.width)
        nn.init.normal_(self.embedding.weight, std=0.1)

    def embed(self, words: list[str]) -> Tensor:
        row = self._rows.get
        rows = np.array([row(word.lower(), 0) for word in words])
        if self.training and self.drop:
            rows *= torch.rand(len(rows)).numpy() > self._drop_rates[rows]
        return self.embedding(self.tensor(rows))


@spacy.registry.architectures("spacy_subword.Words.v1")
def build_words(width: int = 64, max_words: int = 20_000) -> Tok2Vec:
    return as_model(Words(width, max_words))
