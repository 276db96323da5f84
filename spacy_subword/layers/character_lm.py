"""Flair's embeddings: frozen character language models, forward and backward, that read the whole text."""

import json
from pathlib import Path

import numpy as np
import spacy
import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn

from spacy_subword.errors import InputError
from spacy_subword.files import replacing
from spacy_subword.layers.bridge import readable
from spacy_subword.layers.gold import Corpus
from spacy_subword.layers.layout import Layout
from spacy_subword.layers.lstm import BiLSTM
from spacy_subword.layers.part import numbered
from spacy_subword.layers.tok2vec import Layer, Tok2Vec, as_model
from spacy_subword.layers.tokens import Tokens

FILE_NAME = "characters.safetensors"


class CharacterLM(Layer):
    """The two directions of a single BiLSTM layer never meet, so they serve as the two language models."""

    def __init__(self, source: str | None = None) -> None:
        super().__init__()
        self.source = source

    def fit(self, corpus: Corpus) -> dict[str, Tensor] | None:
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
        self.width = 2 * self.lstm.hidden_width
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

    def read(self, ids: Tensor, lengths: np.ndarray, places: np.ndarray) -> Tensor:
        """[places, 2 * hidden_width]: the forward state at `places[:, 0]`, the backward at `places[:, 1]`."""
        layout = Layout(lengths)
        halves = self.lstm(self.embedding(ids), layout).view(-1, self.lstm.hidden_width)
        return halves.index_select(0, self.tensor((2 * layout.cells[places] + (0, 1)).ravel())).view(
            len(places), -1
        )

    def forward(self, tokens: Tokens) -> Tensor:
        """A word has the forward state at the space after it, and the backward one at the space before."""
        words, ends = tokens.words, np.append(tokens.firsts[1:], len(tokens))
        texts = [f" {' '.join(words[first:end])} " for first, end in zip(tokens.firsts, ends, strict=True)]
        sizes = np.fromiter(map(len, words), np.int64, len(words)) + 1
        after = sizes.cumsum() + np.arange(len(texts)).repeat(ends - tokens.firsts)
        lengths = np.array(list(map(len, texts)))
        with torch.no_grad():
            return self.read(self.encode("".join(texts)), lengths, np.column_stack([after, after - sizes]))


@spacy.registry.architectures("spacy_subword.CharacterLM.v1")
def build_character_lm(source: str | None = None) -> Tok2Vec:
    """`source` is a folder that `spacy-subword vectors --characters` wrote, or the file in it."""
    return as_model(CharacterLM(source))
