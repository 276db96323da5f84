"""A corpus as flat columns, with each word's place in the text."""

from bisect import bisect_right
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.sentence import Column, Entity, Multiword, Sentence
from spacy_subword.layers.batch.gold import read_column
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.text.entities import to_spans


@dataclass
class FlatCorpus:
    """Sentences end to end. Entities and multiword tokens count words from the start of the corpus."""

    words: list[str] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=lambda: {a.name: [] for a in WORD_ANNOTATIONS})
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
            for annotation in WORD_ANNOTATIONS:
                table.columns[annotation.name] += getattr(sentence, annotation.field) or [None] * size
            table.bounds.append(at + size)
            table.entities += (Entity(at + i, at + j, label) for i, j, label in sentence.entities or ())
            table.has_entities += [sentence.entities is not None] * size
            table.multiwords += (Multiword(at + i, at + j, form) for i, j, form in sentence.multiwords)
        return table

    @classmethod
    def of_docs(cls, docs: Sequence[Doc], layers: Container[str]) -> FlatCorpus:
        """The Docs' tokens that are not whitespace, with these layers alone."""
        tokens = Tokens(docs)
        orths, places = tokens.distinct
        words = np.array(tokens.text(orths), dtype=object)[places].tolist()
        starts = np.flatnonzero(tokens.starts == 1) if "sentence" in layers else tokens.firsts
        table = cls(words, bounds=[*starts.tolist(), len(words)])
        table.columns |= {name: read_column(tokens, name) for name in table.columns if name in layers}
        if "entity" in layers:
            tags = read_column(tokens, "entity")
            table.entities = list(map(Entity._make, to_spans([tag or "O" for tag in tags])))
            table.has_entities = [tag is not None for tag in tags]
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
