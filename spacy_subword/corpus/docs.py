"""Sentences to and from spaCy Docs, and the two Doc extensions that carry multiword tokens.

`doc._.multiwords` lists `(start, end, form)`: tokens `start` up to `end` are the words of one surface token.
`doc._.contractions` lists `(index, parts)`: the token at `index` cannot be cut, but stands for `parts`, each
`(form, lemma, upos, xpos, feats)`.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_subword.corpus.labels import sort_features
from spacy_subword.corpus.reshape import Word, expand, surface, without_whitespace
from spacy_subword.corpus.sentence import Column, Entity, Multiword, Sentence

__all__ = ["from_doc", "split_doc", "surface", "to_doc"]

Doc.set_extension("multiwords", default=(), force=True)
Doc.set_extension("contractions", default=(), force=True)

#: The token attribute that holds each of a sentence's columns.
_ATTRIBUTES = {"lemmas": "LEMMA", "upos": "POS", "xpos": "TAG", "feats": "MORPH"}
INSIDE, OUTSIDE, BEGIN = 1, 2, 3
_NO_SENTENCE_START = 2**64 - 1


def to_doc(vocab: Vocab, sentences: Sequence[Sentence], *, annotated: bool = True) -> Doc:
    """Join sentences into one Doc of syntactic words. A missing value stays unset.

    Words, spacing, sentence starts and multiword ranges are set even if `annotated` is false.
    """
    words: list[str] = []
    spaces: list[bool] = []
    starts = []
    for sentence in sentences:
        starts.append(len(words))
        words += sentence.words
        spaces += sentence.spaces or [True] * len(sentence.words)
    doc = Doc(vocab, words=words, spaces=spaces)
    doc.has_unknown_spaces = any(sentence.spaces is None for sentence in sentences)
    if not words:
        return doc
    placed = [(start, sentence) for start, sentence in zip(starts, sentences, strict=True) if sentence.words]

    arrays = {"SENT_START": numpy.full(len(words), _NO_SENTENCE_START, dtype="uint64")}
    arrays["SENT_START"][[start for start, _ in placed]] = 1
    if annotated:
        arrays |= _label_arrays(vocab, sentences) | _entity_arrays(vocab, placed, len(words))
    table: Any = numpy.stack(list(arrays.values()), axis=1)
    doc.from_array(list(arrays), table)
    if ranges := [(at + start, at + end, form) for at, s in placed for start, end, form in s.multiwords]:
        doc._.multiwords = ranges
    return doc


def from_doc(doc: Doc) -> list[Sentence]:
    """The Doc's sentences, with contractions expanded and whitespace tokens left out."""
    starts = numpy.flatnonzero(doc.to_array("SENT_START") == 1).tolist()
    sentences = split_doc(doc, sorted({0, *starts}))
    contractions: dict[int, Sequence[Word]] = dict(doc._.contractions)
    kept, at = [], 0
    for sentence in sentences:
        length = len(sentence.words)
        if contractions and (
            own := {i: contractions[at + i] for i in range(length) if at + i in contractions}
        ):
            sentence = expand(sentence, own)
        at += length
        sentence = without_whitespace(sentence)
        if sentence.words:
            kept.append(sentence)
    return kept


def split_doc(doc: Doc, starts: Sequence[int]) -> list[Sentence]:
    """One sentence from each start on, token for token. An entity that crosses a start is cut there."""
    strings = doc.vocab.strings
    table: Any = doc.to_array(["ORTH", "SPACY", "ENT_IOB", *_ATTRIBUTES.values()]).reshape(len(doc), 7)
    orths, spaces, iob, *labels = table.T.tolist()
    words = [strings[key] for key in orths]
    columns: dict[str, Column] = {}
    for layer, keys in zip(_ATTRIBUTES, labels, strict=True):
        if any(keys):
            names = {key: strings[key] for key in set(keys) if key}
            if layer == "feats":
                names = {key: sort_features(name) for key, name in names.items()}
            columns[layer] = list(map(names.get, keys))

    edges = [*starts, len(doc)]
    sentences = []
    for start, end in pairwise(edges):
        sentence = Sentence(words[start:end], entities=[] if any(iob[start:end]) else None)
        if not doc.has_unknown_spaces:
            sentence.spaces = list(map(bool, spaces[start:end]))
        for layer, column in columns.items():
            if (values := column[start:end]).count(None) < end - start:
                setattr(sentence, layer, values)
        sentences.append(sentence)

    for entity in doc.ents:
        for n in range(bisect_right(starts, entity.start) - 1, bisect_right(starts, entity.end - 1)):
            start, end = max(entity.start, edges[n]), min(entity.end, edges[n + 1])
            if (entities := sentences[n].entities) is not None:
                entities.append(Entity(start - edges[n], end - edges[n], entity.label_))
    for start, end, form in doc._.multiwords:
        n = bisect_right(starts, start) - 1
        if end <= edges[n + 1]:
            sentences[n].multiwords.append(Multiword(start - edges[n], end - edges[n], form))
    return sentences


def _label_arrays(vocab: Vocab, sentences: Sequence[Sentence]) -> dict[str, numpy.ndarray]:
    to_key: dict[str, Callable[[str], int]] = {"upos": POS_IDS.__getitem__, "feats": vocab.morphology.add}
    arrays = {}
    for layer, attribute in _ATTRIBUTES.items():
        column: Column = []
        for sentence in sentences:
            column += getattr(sentence, layer) or [None] * len(sentence.words)
        add = to_key.get(layer, vocab.strings.add)
        keys = {value: 0 if value is None else add(value) for value in dict.fromkeys(column)}
        if any(keys.values()):
            arrays[attribute] = numpy.array([keys[value] for value in column], dtype="uint64")
    return arrays


def _entity_arrays(vocab: Vocab, placed: list[tuple[int, Sentence]], length: int) -> dict[str, numpy.ndarray]:
    iob, labels = numpy.zeros((2, length), dtype="uint64")
    for at, sentence in placed:
        if sentence.entities is not None:
            iob[at : at + len(sentence.words)] = OUTSIDE
            for start, end, label in sentence.entities:
                iob[at + start : at + end] = INSIDE
                iob[at + start] = BEGIN
                labels[at + start : at + end] = vocab.strings.add(label)
    return {"ENT_IOB": iob, "ENT_TYPE": labels}
