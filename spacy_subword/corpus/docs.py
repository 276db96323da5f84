"""Sentences to and from spaCy Docs, and the two Doc extensions that carry multiword tokens.

`doc._.multiwords` lists `(start, end, form)`: tokens `start` up to `end` are the words of one surface token.
`doc._.contractions` lists `(index, parts)`: the token at `index` cannot be cut, but stands for `parts`, each
`(form, lemma, upos, xpos, feats)`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy
from spacy.attrs import IDS
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_subword.corpus.annotations import BEGIN, INSIDE, OUTSIDE, WORD_ANNOTATIONS
from spacy_subword.corpus.labels import sort_features
from spacy_subword.corpus.reshape import Word, expand, surface, without_whitespace
from spacy_subword.corpus.sentence import Column, Entity, Multiword, Sentence
from spacy_subword.memo import Memo

__all__ = ["DocReader", "from_doc", "split_doc", "surface", "to_doc"]

Doc.set_extension("multiwords", default=(), force=True)
Doc.set_extension("contractions", default=(), force=True)

#: The token attribute that holds each of a sentence's columns.
_ATTRIBUTES = {annotation.field: annotation.attribute for annotation in WORD_ANNOTATIONS}
_READ = [IDS[name] for name in ("ORTH", "SPACY", "SENT_START", "ENT_IOB", "ENT_TYPE", *_ATTRIBUTES.values())]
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
    return DocReader(doc.vocab)([doc])[0]


def split_doc(doc: Doc, starts: Sequence[int]) -> list[Sentence]:
    """One sentence from each start on, token for token. An entity that crosses a start is cut there."""
    return DocReader(doc.vocab).split([doc], starts)


class DocReader:
    """Makes sentences of many Docs at once, from one array of all their tokens."""

    def __init__(self, vocab: Vocab) -> None:
        names = Memo[int, str | None]
        self._text = names(lambda key: vocab.strings[key] if key else None, 200_000).__getitem__
        self._feats = names(lambda key: sort_features(vocab.strings[key]) if key else None).__getitem__

    def __call__(self, docs: Sequence[Doc]) -> list[list[Sentence]]:
        """Each Doc's sentences, as `from_doc` gives them."""
        sentences, paragraphs = iter(self.split(docs)), []
        for doc in docs:
            contractions: dict[int, Sequence[Word]] = dict(doc._.contractions) if doc.user_data else {}
            kept, at = [], 0
            while at < len(doc):
                sentence = next(sentences)
                start, at = at, at + len(sentence.words)
                if contractions and (own := contractions.keys() & range(start, at)):
                    sentence = expand(sentence, {i - start: contractions[i] for i in own})
                if (sentence := without_whitespace(sentence)).words:
                    kept.append(sentence)
            paragraphs.append(kept)
        return paragraphs

    def split(self, docs: Sequence[Doc], starts: Sequence[int] | None = None) -> list[Sentence]:
        """Sentences, token for token. `starts` count through all the Docs, and by default are their own."""
        if not docs:
            return []
        table: Any = numpy.concatenate([doc.to_array(_READ) for doc in docs]).reshape(-1, len(_READ))
        orths, spaces, starting, iob, types, *labels = table.T
        firsts = [0, *accumulate(map(len, docs))]
        if starts is None:
            starts = sorted({*firsts, *numpy.flatnonzero(starting == 1).tolist()} - {len(table)})
        edges = [*starts, len(table)]
        bounds = [slice(*pair) for pair in pairwise(edges)]
        words: list[Any] = list(map(self._text, orths.tolist()))
        spaced, known = spaces.astype(bool).tolist(), iob.tolist()
        sentences = [Sentence(words[i], spaced[i], entities=[] if any(known[i]) else None) for i in bounds]
        for layer, keys in zip(_ATTRIBUTES, labels, strict=True):
            if keys.any():
                column = list(map(self._feats if layer == "feats" else self._text, keys.tolist()))
                for sentence, values in zip(sentences, map(column.__getitem__, bounds), strict=True):
                    if values and (values[0] is not None or values.count(None) < len(values)):
                        setattr(sentence, layer, values)

        for at in numpy.flatnonzero(((iob == BEGIN) | (iob == INSIDE)) & (types != 0)).tolist():
            n = bisect_right(starts, at) - 1
            entities, i = sentences[n].entities or [], at - starts[n]
            if known[at] == INSIDE and entities and entities[-1].end == i:
                entities[-1] = entities[-1]._replace(end=i + 1)
            else:
                entities.append(Entity(i, i + 1, self._text(int(types[at])) or ""))
                sentences[n].entities = entities
        for doc, (first, last) in zip(docs, pairwise(firsts), strict=True):
            if doc.has_unknown_spaces:
                for sentence in sentences[bisect_left(starts, first) : bisect_left(starts, last)]:
                    sentence.spaces = None
            for start, end, form in doc._.multiwords if doc.user_data else ():
                n = bisect_right(starts, first + start) - 1
                if first + end <= edges[n + 1]:
                    at = edges[n] - first
                    sentences[n].multiwords.append(Multiword(start - at, end - at, form))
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
