"""A decoder that spells out a word's tag one feature at a time, as a second task for an encoder."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.encoders.morphology import gold_labels
from spacy_subword.layers.nn.crf import by_length
from spacy_subword.layers.nn.part import Part, numbered
from spacy_subword.text.morphology import Level


class TagDecoder(Part):
    """A GRU that starts from the word's vector. Feature 0 both starts and ends a tag."""

    def __init__(self, level: Level, width: int) -> None:
        super().__init__()
        self.level, self.width = level, width

    def fit(self, corpus: FitData) -> None:
        labels = sorted(set(gold_labels(corpus.gold, self.level)))
        self.extend("features", ["", *(feature for label in labels for feature in label.split("|"))])
        self.data["input_width"] = corpus.width

    def build(self) -> None:
        self._rows = numbered(self.data["features"])
        self.start = nn.Linear(self.data["input_width"], self.width)
        self.embedding = nn.Embedding(len(self._rows), self.width // 2 + 1)
        self.cell = nn.GRUCell(self.embedding.embedding_dim, self.width)
        self.output = nn.Linear(self.width, len(self._rows))

    def loss(self, vectors: Tensor, gold: Gold) -> Tensor:
        """The cross-entropy of each gold feature given those before it, over the words that have a tag."""
        tags = [
            [self._rows[feature] for feature in label.split("|") if feature in self._rows] if label else []
            for label in gold_labels(gold, self.level)
        ]
        sizes = np.array(list(map(len, tags)))
        if not sizes.any():
            return vectors.new_zeros(())
        words, lengths, running = by_length(sizes.nonzero()[0], sizes[sizes > 0] + 1)
        table = self.tensor([[0, *tags[i], *[0] * (lengths[0] - sizes[i])] for i in words.tolist()])
        state = self.start(self.dropout(vectors.index_select(0, self.tensor(words)))).float().tanh()
        states, targets = [], []
        with torch.autocast(self.device.type, enabled=False):
            for step, n in enumerate(running):
                state = self.cell(self.embedding(table[:n, step]), state[:n])
                states.append(state)
                targets.append(table[:n, step + 1])
            return cross_entropy(self.output(torch.cat(states)), torch.cat(targets), reduction="sum")
