"""Flair's embeddings: frozen character language models, forward and backward, that read the whole text."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import spacy
import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from spacy_subword.errors import InputError
from spacy_subword.files import replacing
from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.shim import readable
from spacy_subword.layers.bridge.tok2vec import Layer, Tok2Vec, as_model
from spacy_subword.layers.nn.layout import Layout
from spacy_subword.layers.nn.lstm import BiLSTM
from spacy_subword.layers.nn.part import numbered

FILE_NAME = "characters.safetensors"
_LEAST_SPREAD = 0.02


class CharacterLM(Layer):
    """The two directions of a single BiLSTM layer never meet, so they serve as the two language models."""

    saved_name = "CharacterLM"

    def __init__(self, source: str | None = None, mean: bool = False) -> None:
        super().__init__()
        self.source, self.mean = source, mean

    def fit(self, corpus: FitData) -> dict[str, Tensor] | None:
        if self.data:
            return None
        path = Path(self.source or "").expanduser()
        path = path / FILE_NAME if path.is_dir() else path
        if self.source is None or not path.is_file():
            problem = "none were given" if self.source is None else f"{self.source} holds none"
            raise InputError(
                f"this model needs character language models, and {problem}: learn them with "
                "`spacy-subword vectors TEXT --characters --output DIR`, then train with --vectors DIR"
            )
        with readable(str(path)), safe_open(path, "pt") as file:
            self.data = json.loads(file.metadata()["character_lm"])
            return {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118

    def build(self) -> None:
        self._rows = numbered(self.data["alphabet"], 1)
        self.embedding = nn.Embedding(len(self._rows) + 1, self.data["embedding_width"])
        self.lstm = BiLSTM(self.data["hidden_width"])
        self.lstm.resize(self.data["embedding_width"])
        self.width = (4 if self.mean else 2) * self.lstm.hidden_width
        self.centre: Tensor = nn.Buffer(torch.zeros(4 * self.lstm.hidden_width))
        self.scale: Tensor = nn.Buffer(torch.ones(4 * self.lstm.hidden_width))
        self.requires_grad_(False)

    def save(self, folder: Path) -> Path:
        weights = {name: weight.cpu().contiguous() for name, weight in self.state_dict().items()}
        with replacing(folder / FILE_NAME) as draft:
            draft.write_bytes(save(weights, {"character_lm": json.dumps(self.data)}))
        return folder / FILE_NAME

    def encode(self, text: str) -> Tensor:
        """The id of each character, with 0 for unseen ones."""
        row = self._rows.get
        return self.tensor([row(char, 0) for char in text])

    def read(self, ids: Tensor, lengths: np.ndarray) -> Tensor:
        """[characters, 2 * hidden_width]: the forward states, then the backward ones."""
        layout = Layout(lengths)
        return self.lstm(self.embedding(ids), layout).index_select(0, self.tensor(layout.cells))

    def standardize(self, texts: list[list[str]]) -> None:
        """Give each output a mean of 0 and a spread near 1 on these texts: most units barely move."""
        self.lstm.forget()
        vectors = self._describe(texts, mean=True)
        self.centre, self.scale = vectors.mean(dim=0), 1 / (vectors.std(dim=0, correction=0) + _LEAST_SPREAD)

    def forward(self, tokens: Tokens) -> Tensor:
        edges = pairwise([*tokens.firsts.tolist(), len(tokens)])
        vectors = self._describe([tokens.words[start:end] for start, end in edges], self.mean)
        return vectors.sub_(self.centre[: self.width]).mul_(self.scale[: self.width])

    @torch.no_grad()
    def _describe(self, texts: list[list[str]], mean: bool) -> Tensor:
        """A word has the forward state at the space after it, and the backward one at the space before."""
        joined = [f" {' '.join(words)} " for words in texts]
        lengths = np.array(list(map(len, joined)))
        states, half = self.read(self.encode("".join(joined)), lengths), self.lstm.hidden_width
        sizes = np.array([len(word) + 1 for words in texts for word in words])
        after = sizes.cumsum() + np.arange(len(texts)).repeat(list(map(len, texts)))
        columns = [states[self.tensor(after), :half], states[self.tensor(after - sizes), half:]]
        if mean:
            inside = np.delete(np.arange(len(states)), lengths.cumsum() - lengths)
            columns.append(embedding_bag(self.tensor(inside), states, self.tensor(sizes.cumsum() - sizes)))
        return torch.cat(columns, dim=1).float()


@spacy.registry.architectures("spacy_subword.CharacterLM.v1")
def build_character_lm(source: str | None = None, mean: bool = False) -> Tok2Vec:
    """`source` is a folder that `spacy-subword vectors --characters` wrote, or the file in it.

    `mean` adds the mean state over each word: a small model has forgotten much of a word by the next space.
    """
    return as_model(CharacterLM(source, mean))
