"""The tags that a Doc already has, gold or from an earlier component, as an input."""

from zlib import crc32

import numpy as np
import spacy
from spacy.attrs import IS_PUNCT, MORPH, POS, TAG
from torch import Tensor, nn

from spacy_subword.corpus.annotations import FEATS, UPOS, XPOS
from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import Gold, read_column
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.tok2vec import Layer, Tok2Vec, as_model
from spacy_subword.layers.nn.part import numbered
from spacy_subword.text.morphology import Level, morphology_label

_LAYERS = (UPOS.name, FEATS.name, XPOS.name)


def current_labels(tokens: Tokens, level: Level) -> list[str]:
    """Each token's label, from the tags that its Doc has now. Only level "none" does without them."""
    if level == "none":
        return [""] * len(tokens)
    columns = tokens.read([POS, MORPH, TAG, IS_PUNCT])[tokens.kept] > 0
    tagged = np.logical_or.reduceat(columns[:, :3].any(axis=1), tokens.firsts)
    tagged |= np.logical_and.reduceat(columns[:, 3], tokens.firsts)  # UniMorph gives punctuation no tag
    if not tagged.all():
        first = tokens.forms[tokens.firsts[tagged.argmin()]]
        raise InputError(
            f"this model reads tags, and the text that starts with {first!r} has none. Put a tagger before "
            "it (in training, among training.annotating_components), or give it gold tags: "
            "`evaluate --gold-tags`, or gold_tags = true in a training corpus"
        )
    return _labels([read_column(tokens, layer) for layer in _LAYERS], level)


def gold_labels(gold: Gold, level: Level) -> list[str]:
    """Each token's label in the reference: "" where it has no tags."""
    return _labels([gold[layer] for layer in _LAYERS], level)


def _labels(columns: list[list[str | None]], level: Level) -> list[str]:
    tags = zip(*columns, strict=True)
    return [morphology_label(upos or "", feats or "", xpos or "", level) for upos, feats, xpos in tags]


class Morphology(Layer):
    """The sum of a vector for the whole label and one for each of its features.

    Rows are found by hashing, since a tagger that trains alongside has not tagged anything when layers are
    fitted. They start at zero, so a label that training never saw is the sum of its known features.
    """

    saved_name = "Morphology"

    def __init__(self, level: Level, width: int, n_rows: int) -> None:
        super().__init__()
        if width < 1 or n_rows < 1:
            raise InputError(f"morphology needs a positive width and n_rows, not {width} and {n_rows}")
        self.level, self.width, self.n_rows = level, width, n_rows

    def build(self) -> None:
        self.embedding = nn.EmbeddingBag(self.n_rows, self.width, mode="sum")
        nn.init.zeros_(self.embedding.weight)

    def forward(self, tokens: Tokens) -> Tensor:
        labels = current_labels(tokens, self.level)
        distinct = numbered(dict.fromkeys(labels))
        bags = [[f"|{label}", *label.split("|")] for label in distinct]
        rows = [crc32(name.encode()) % self.n_rows for bag in bags for name in bag]
        vectors = self.embedding(self.tensor(rows), self.tensor(np.cumsum([0, *map(len, bags[:-1])])))
        return vectors.index_select(0, self.tensor([distinct[label] for label in labels]))


@spacy.registry.architectures("spacy_subword.Morphology.v1")
def build_morphology(level: Level = "upos", width: int = 32, n_rows: int = 8192) -> Tok2Vec:
    return as_model(Morphology(level, width, n_rows))
