"""A BiLSTM over each word's characters."""

import numpy as np
import spacy
import torch
from torch import Tensor, nn

from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.bridge.tok2vec import Tok2Vec, WordLayer, as_model
from spacy_subword.layers.nn.lstm import LSTMStack
from spacy_subword.layers.nn.part import Part
from spacy_subword.text.scripts import lower

#: How many characters are read from the start and from the end of a longer word.
_HEAD, _TAIL = 10, 14
_SPARE_ROWS = 128


class CharacterEmbedding(Part):
    """A vector for the lower-cased character, plus one for being a capital.

    Characters outside the alphabet share spare rows, which stay zero unless later updates meet them.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def fit(self, corpus: FitData) -> None:
        self.extend("alphabet", sorted(map(ord, set(lower("".join(corpus.words))))))

    def build(self) -> None:
        alphabet = self.data["alphabet"]
        self._rows = np.zeros(max(alphabet, default=0) + 2, dtype=np.int64)
        self._rows[alphabet] = range(_SPARE_ROWS, _SPARE_ROWS + len(alphabet))
        self.letters = nn.Embedding(_SPARE_ROWS + len(alphabet), self.width)
        nn.init.zeros_(self.letters.weight[:_SPARE_ROWS])
        self.capital = nn.Parameter(torch.randn(self.width))

    def forward(self, text: str) -> Tensor:
        """[characters, width]"""
        cased, lowered = (_code_points(spelling) for spelling in (text, lower(text)))
        rows = self._rows.take(lowered, mode="clip")
        letters = self.letters(self.tensor(np.where(rows, rows, lowered % _SPARE_ROWS)))
        if self.training:
            letters = letters * (torch.rand(len(rows), 1, device=self.device) > 0.1 * self.drop)
        is_capital = self.tensor(cased != lowered, np.float32)
        return torch.addcmul(letters, is_capital[:, None], self.capital)


class Characters(WordLayer):
    saved_name = "Characters"

    def __init__(self, embedding_width: int, hidden_width: int, depth: int) -> None:
        super().__init__()
        self.embedding = CharacterEmbedding(embedding_width)
        self.lstm = LSTMStack(hidden_width, depth)
        self.width = self.lstm.width

    def build(self) -> None:
        self.lstm.resize(self.embedding.width)

    def embed(self, words: list[str]) -> Tensor:
        words = [word if len(word) <= _HEAD + _TAIL else word[:_HEAD] + word[-_TAIL:] for word in words]
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        return self.lstm.finals(self.embedding("".join(words)), lengths, drop_scale=0.5)


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


@spacy.registry.architectures("spacy_subword.Characters.v1")
def build_characters(embedding_width: int = 32, hidden_width: int = 64, depth: int = 1) -> Tok2Vec:
    return as_model(Characters(embedding_width, hidden_width, depth))
