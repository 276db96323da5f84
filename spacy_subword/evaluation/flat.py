"""A corpus as flat columns, with each word's place in the text."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from spacy_subword.corpus.sentence import Column, Entity, Multiword, Sentence

#: The name of each word-level score, and the field of `Sentence` that it reads.
LAYERS = {"upos": "upos", "xpos": "xpos", "feats": "feats", "lemma": "lemmas"}


@dataclass
class FlatCorpus:
    """Sentences end to end. Entities and multiword tokens count words from the start of the corpus."""

    words: list[str] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=lambda: {layer: [] for layer in LAYERS})
    #: The first word of each sentence, and then the number of words.
    bounds: list[int] = field(default_factory=lambda: [0])
    entities: list[Entity] = field(default_factory=list)
    #: Whether each word's sentence is annotated for entities.
    has_entities: list[bool] = field(default_factory=list)
    multiwords: list[Multiword] = field(default_factory=list)

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> FlatCorpus:
        table = cls()
        for sentence in sentences:
            at, size = len(table.words), len(sentence.words)
            table.words += sentence.words
            for layer, attribute in LAYERS.items():
                table.columns[layer] += getattr(sentence, attribute) or [None] * size
            table.bounds.append(at + size)
            table.entities += (Entity(at + i, at + j, label) for i, j, label in sentence.entities or ())
            table.has_entities += [sentence.entities is not None] * size
            table.multiwords += (Multiword(at + i, at + j, form) for i, j, form in sentence.multiwords)
        return table

    def has(self, layer: str) -> bool:
        return any(value is not None for value in self.columns[layer])

    def sentence_at(self, word: int) -> range:
        """The words of the sentence that holds `word`."""
        following = bisect_right(self.bounds, word)
        return range(self.bounds[following - 1], self.bounds[following])

    @cached_property
    def forms(self) -> list[str]:
        """Each word's part of the text. A multiword token goes to its first word, and the rest get ""."""
        forms = self.words.copy()
        for start, end, form in self.multiwords:
            forms[start:end] = [form, *[""] * (end - start - 1)]
        return forms

    @cached_property
    def pieces(self) -> list[str]:
        """`forms` without whitespace."""
        return ["".join(form.split()) for form in self.forms]

    @cached_property
    def token_spans(self) -> np.ndarray:
        """(n_words, 2): where each word's surface token lies in the text without whitespace."""
        lengths = np.array([len(piece) for piece in self.pieces], dtype=int)
        ends = lengths.cumsum()
        spans = np.column_stack([ends - lengths, ends])
        for start, end, _ in self.multiwords:
            spans[start:end] = spans[start]
        return spans

    @cached_property
    def word_spans(self) -> np.ndarray:
        """As `token_spans`, but words that spell their multiword token each get their own part of it."""
        spans = self.token_spans.copy()
        for start, end, _ in self.multiwords:
            if "".join(self.words[start:end]) == self.pieces[start]:
                ends = spans[start, 0] + np.cumsum([len(word) for word in self.words[start:end]])
                spans[start:end, 1], spans[start + 1 : end, 0] = ends, ends[:-1]
        return spans
