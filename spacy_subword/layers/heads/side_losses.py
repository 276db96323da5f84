"""What a tagger can be asked to learn beside its tags. None of it runs when predicting."""

from collections import Counter
from math import log

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.part import Part, numbered
from spacy_subword.text.morphology import morphology_label

_N_FREQUENCIES = 12
_N_PARTS_OF_SPEECH = 48
_NEIGHBOURS_WEIGHT = 0.3
_UNKNOWN = -1


class LogFrequency(Part):
    """The auxiliary loss of Plank, Søgaard and Goldberg (2016): tell how common the word was in training."""

    def fit(self, corpus: FitData) -> None:
        classes = {word: min(int(log(n)), _N_FREQUENCIES - 1) for word, n in corpus.words.items() if n > 2}
        self.data = self.data or {"classes": classes, "width": corpus.width}

    def build(self) -> None:
        self.output = Linear(self.data["width"], _N_FREQUENCIES)

    def forward(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        classes = self.tensor([self.data["classes"].get(word, 0) for word in tokens.words])
        return cross_entropy(self.output(self.dropout(vectors)).float(), classes, reduction="sum")


class Neighbours(Part):
    """From a forward state, tell the next word's part of speech; from a backward one, the last word's.

    On a small corpus an LSTM can get by on each word's own spelling. This makes it learn the syntax too,
    which is what tags an unknown word. The vectors start with the two states, each of `width`, which is
    by default the encoder's.
    """

    def __init__(self, width: int | None) -> None:
        super().__init__()
        self.width = width

    def fit(self, corpus: FitData) -> None:
        self.data["width"] = self.data.get("width") or min(
            self.width or corpus.state_width, corpus.width // 2
        )
        names = Counter(sorted(filter(None, _parts_of_speech(corpus.gold))))
        self.extend("classes", [name for name, _ in names.most_common(_N_PARTS_OF_SPEECH)])

    def build(self) -> None:
        self._classes = numbered(self.data["classes"])
        self.next, self.last = (Linear(self.data["width"] or 1, len(self._classes) or 1) for _ in range(2))

    def forward(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        if not self.data["width"]:
            return vectors.new_zeros(())
        classes = np.array([self._classes.get(name, _UNKNOWN) for name in _parts_of_speech(gold)])
        following, preceding = np.roll(classes, -1), np.roll(classes, 1)
        following[tokens.firsts - 1] = preceding[tokens.firsts] = _UNKNOWN
        forward, backward = self.dropout(vectors[:, : 2 * self.data["width"]]).chunk(2, dim=1)
        losses = [
            cross_entropy(scores.float(), self.tensor(right), ignore_index=_UNKNOWN, reduction="sum")
            for scores, right in ((self.next(forward), following), (self.last(backward), preceding))
        ]
        return _NEIGHBOURS_WEIGHT * (losses[0] + losses[1])


def _parts_of_speech(gold: Gold) -> list[str]:
    pairs = zip(gold["upos"], gold["xpos"], strict=True)
    return [upos or morphology_label("", "", xpos or "", "upos") for upos, xpos in pairs]
