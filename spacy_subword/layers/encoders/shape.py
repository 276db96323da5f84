"""An embedding of word shapes."""

from collections import Counter

import spacy
from torch import Tensor, nn

from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.bridge.tok2vec import Tok2Vec, WordLayer, as_model
from spacy_subword.layers.nn.part import numbered
from spacy_subword.text.words import shape


class Shape(WordLayer):
    """Shapes that only one word has share row 0 with unseen ones."""

    saved_name = "Shape"

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def fit(self, corpus: FitData) -> None:
        self.extend(
            "shapes", sorted(found for found, n in Counter(map(shape, corpus.words)).items() if n > 1)
        )

    def build(self) -> None:
        self._rows = numbered(self.data["shapes"], 1)
        self.embedding = nn.Embedding(len(self._rows) + 1, self.width)
        nn.init.normal_(self.embedding.weight, std=0.3)

    def embed(self, words: list[str]) -> Tensor:
        row = self._rows.get
        return self.embedding(self.tensor([row(shape(word), 0) for word in words]))


@spacy.registry.architectures("spacy_subword.Shape.v1")
def build_shape(width: int = 16) -> Tok2Vec:
    return as_model(Shape(width))
