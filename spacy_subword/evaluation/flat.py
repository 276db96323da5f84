"""A corpus as flat columns, with each word's place in the text."""

from bisect import bisect_right
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.labels import sort_features
from spacy_subword.corpus.sentence import Column, Entity, Multiword, Sentence
from spacy_subword.layers.batch.gold import read_column
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.text.entities import to_spans

#: In `FlatCorpus.heads`, for the head of a root, and of a word whose head is not known.
ROOT, NO_HEAD = -1, -2


@dataclass
class FlatCorpus:
    """Sentences end to end. Heads, entities and multiword tokens count words from the start of the corpus.

    A list of one value a word may be empty if its layer was not asked for.
    """

    words: list[str] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=lambda: {a.name: [] for a in WORD_ANNOTATIONS})
    heads: list[int] = field(default_factory=list)
    #: Without their subtypes, as UD's scorer has them.
    relations: Column = field(default_factory=list)
    #: The first word of each sentence, and then the number of words.
    bounds: list[int] = field(default_factory=lambda: [0])
    #: Whether it is known of each word if a sentence starts there.
    has_starts: list[bool] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    #: Whether each word's entity tag is known.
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
            heads = sentence.heads or [None] * size
            table.heads += (at + head - 1 if head else NO_HEAD if head is None else ROOT for head in heads)
            table.relations += map(_universal, sentence.deprels or [None] * size)
            table.bounds.append(at + size)
            table.has_starts += _known(size, sentence.unknown_starts)
            table.entities += (Entity(at + i, at + j, label) for i, j, label in sentence.entities or ())
            table.has_entities += (
                [False] * size if sentence.entities is None else _known(size, sentence.unknown_entities)
            )
            table.multiwords += (Multiword(at + i, at + j, form) for i, j, form in sentence.multiwords)
        return table

    @classmethod
    def of_docs(cls, docs: Sequence[Doc], layers: Container[str]) -> FlatCorpus:
        table = cls()
        table.add(Tokens(docs), layers)
        return table

    def add(self, tokens: Tokens, layers: Container[str]) -> None:
        """Append these layers of the tokens. Unless "sentence" is among them, each Doc is one sentence."""
        at, (orths, places) = len(self.words), tokens.distinct
        self.words += np.array(tokens.text(orths), dtype=object)[places].tolist()
        starts = np.flatnonzero(tokens.starts == 1) if "sentence" in layers else tokens.firsts
        self.bounds[-1:] = [*(at + starts).tolist(), len(self.words)]
        if "sentence" in layers:
            self.has_starts += (tokens.starts != 0).tolist()
        for name, column in self.columns.items():
            if name in layers:
                values = read_column(tokens, name)
                column += [v and sort_features(v) for v in values] if name == "feats" else values
        if "entity" in layers:
            tags = read_column(tokens, "entity")
            self.entities += (
                Entity(at + i, at + j, label) for i, j, label in to_spans([t or "O" for t in tags])
            )
            self.has_entities += [tag is not None for tag in tags]
        if "tree" in layers:
            self._add_trees(tokens, at)

    def _add_trees(self, tokens: Tokens, at: int) -> None:
        offsets, keys = tokens.read(["HEAD", "DEP"])[tokens.kept].T
        offsets = offsets.astype(np.int64)
        heads = np.where(offsets, at + tokens.kept.searchsorted(tokens.kept + offsets), ROOT)
        self.heads += np.where((keys != 0) | (offsets != 0), heads, NO_HEAD).tolist()
        labels = list(set(keys.tolist()) - {0})
        names = dict(zip(labels, map(_universal, tokens.text(labels)), strict=True))
        self.relations += map(names.get, keys.tolist())

    def has(self, layer: str) -> bool:
        return any(value is not None for value in self.columns[layer])

    @property
    def has_trees(self) -> bool:
        return any(head != NO_HEAD for head in self.heads)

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


def _known(size: int, unknown: Sequence[int]) -> list[bool]:
    known = [True] * size
    for word in unknown:
        known[word] = False
    return known


def _universal(relation: str | None) -> str | None:
    return "root" if relation == "ROOT" else relation and relation.partition(":")[0]
