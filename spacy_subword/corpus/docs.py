"""Sentences to and from spaCy Docs. What is not known is 0 in a Doc's arrays."""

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
from spacy_subword.corpus.multiwords import add_multiwords, contractions, multiwords
from spacy_subword.corpus.reshape import expand, surface, without_whitespace
from spacy_subword.corpus.sentence import Column, Entity, Multiword, Sentence
from spacy_subword.memo import Memo

__all__ = ["DocReader", "from_doc", "split_doc", "surface", "to_doc"]

#: The token attribute that holds each of a sentence's columns.
_ATTRIBUTES = {annotation.field: annotation.attribute for annotation in WORD_ANNOTATIONS}
_STRUCTURE = ("ORTH", "SPACY", "SENT_START", "ENT_IOB", "ENT_TYPE", "HEAD", "DEP")
_READ = [IDS[name] for name in (*_STRUCTURE, *_ATTRIBUTES.values())]

#: Sentences, each with the index of its first word in their Doc.
_Placed = list[tuple[int, Sentence]]


def to_doc(vocab: Vocab, sentences: Sequence[Sentence], *, annotated: bool = True) -> Doc:
    """Join sentences into one Doc of syntactic words. A missing value stays unset.

    Words, spacing, sentence starts and multiword ranges are set even if `annotated` is false.
    """
    words: list[str] = []
    spaces: list[bool] = []
    placed: _Placed = []
    for sentence in sentences:
        placed += [(len(words), sentence)] * bool(sentence.words)
        words += sentence.words
        spaces += sentence.spaces or [True] * len(sentence.words)
    doc = Doc(vocab, words=words, spaces=spaces)
    doc.has_unknown_spaces = any(sentence.spaces is None for sentence in sentences)
    if not words:
        return doc
    if annotated:
        arrays = _label_arrays(vocab, sentences) | _entity_arrays(vocab, placed, len(words))
        _load(doc, arrays | _tree_arrays(vocab, placed, len(words)))
    starts = numpy.full(len(words), -1)
    starts[[at + i for at, sentence in placed for i in sentence.unknown_starts]] = 0
    starts[[at for at, _ in placed]] = 1
    _load(doc, {"SENT_START": starts.astype("uint64")})  # last, since spaCy derives starts from any trees
    add_multiwords(
        doc, ((at + start, at + end, form) for at, s in placed for start, end, form in s.multiwords)
    )
    return doc


def from_doc(doc: Doc) -> list[Sentence]:
    """The Doc's sentences, with contractions expanded and whitespace tokens left out."""
    return DocReader(doc.vocab)([doc])[0]


def split_doc(doc: Doc, starts: Sequence[int]) -> list[Sentence]:
    """One sentence from each start on, token for token.

    An entity that crosses a start is cut there, and an arc that crosses one is unknown.
    """
    return DocReader(doc.vocab).split([doc], starts)


class DocReader:
    """Makes sentences of many Docs at once, from one array of all their tokens."""

    def __init__(self, vocab: Vocab) -> None:
        strings, names = vocab.strings, Memo[int, str | None]
        self._text = names(lambda key: strings[key] if key else None, 200_000).__getitem__
        self._feats = names(lambda key: sort_features(strings[key]) if key else None).__getitem__
        self._deprel = names(
            lambda key: "root" if strings[key] == "ROOT" else strings[key] or None
        ).__getitem__

    def __call__(self, docs: Sequence[Doc]) -> list[list[Sentence]]:
        """Each Doc's sentences, as `from_doc` gives them."""
        return self.finish(docs, self.split(docs))

    @staticmethod
    def finish(docs: Sequence[Doc], split: Sequence[Sentence]) -> list[list[Sentence]]:
        """Deal the result of `split` to its Docs, expand contractions, and drop whitespace."""
        sentences, paragraphs = iter(split), []
        for doc in docs:
            parts = dict(contractions(doc)) if doc.user_data else {}
            kept, at = [], 0
            while at < len(doc):
                sentence = next(sentences)
                start, at = at, at + len(sentence.words)
                if parts and (own := {i - start: parts[i] for i in range(start, at) if i in parts}):
                    sentence = expand(sentence, own)
                if (sentence := without_whitespace(sentence)).words:
                    kept.append(sentence)
            paragraphs.append(kept)
        return paragraphs

    def split(self, docs: Sequence[Doc], starts: Sequence[int] | None = None) -> list[Sentence]:
        """Sentences, token for token. `starts` count through all the Docs, and by default are their own."""
        if not docs:
            return []
        table: Any = numpy.concatenate([doc.to_array(_READ) for doc in docs]).reshape(-1, len(_READ))
        orths, spaces, starting, iob, types, heads, deps, *labels = table.T
        firsts = [0, *accumulate(map(len, docs))]
        if starts is None:
            starts = sorted({*firsts, *numpy.flatnonzero(starting == 1).tolist()} - {len(table)})
        edges = [*starts, len(table)]
        bounds = [slice(*pair) for pair in pairwise(edges)]
        words: list[Any] = list(map(self._text, orths.tolist()))
        spaced = spaces.astype(bool).tolist()
        sentences = [Sentence(words[i], spaced[i]) for i in bounds]

        def deal(layer: str, column: list[Any]) -> None:
            for sentence, values in zip(sentences, map(column.__getitem__, bounds), strict=True):
                if values and (values[0] is not None or values.count(None) < len(values)):
                    setattr(sentence, layer, values)

        for layer, keys in zip(_ATTRIBUTES, labels, strict=True):
            if keys.any():
                deal(layer, list(map(self._feats if layer == "feats" else self._text, keys.tolist())))
        if deps.any() or heads.any():
            numbers, known = _head_numbers(heads.astype("int64"), deps, edges)
            numbers = numbers.astype(object)
            numbers[~known] = None
            deal("heads", numbers.tolist())
            deal("deprels", list(map(self._deprel, (deps * known).tolist())))
        if iob.any():
            self._add_entities(sentences, starts, iob, types)
        for doc, (first, last) in zip(docs, pairwise(firsts), strict=True):
            if doc.has_unknown_spaces:
                for sentence in sentences[bisect_left(starts, first) : bisect_left(starts, last)]:
                    sentence.spaces = None
            for start, end, form in multiwords(doc) if doc.user_data else ():
                n = bisect_right(starts, first + start) - 1
                if first + end <= edges[n + 1]:
                    at = edges[n] - first
                    sentences[n].multiwords.append(Multiword(start - at, end - at, form))
        return sentences

    def _add_entities(self, sentences: list[Sentence], starts: Sequence[int], iob: Any, types: Any) -> None:
        codes = iob.tolist()
        for start, sentence in zip(starts, sentences, strict=True):
            if any(own := codes[start : start + len(sentence.words)]):
                sentence.entities = []
                if not all(own):
                    sentence.unknown_entities = tuple(i for i, code in enumerate(own) if not code)
        for at in numpy.flatnonzero(((iob == BEGIN) | (iob == INSIDE)) & (types != 0)).tolist():
            n = bisect_right(starts, at) - 1
            entities: Any = sentences[n].entities
            i = at - starts[n]
            if codes[at] == INSIDE and entities and entities[-1].end == i:
                entities[-1] = entities[-1]._replace(end=i + 1)
            else:
                entities.append(Entity(i, i + 1, self._text(int(types[at])) or ""))


def _head_numbers(offsets: Any, deps: Any, edges: list[int]) -> tuple[Any, Any]:
    """From spaCy's distances to the head: CoNLL-U's numbers, and where they are known."""
    lengths = numpy.diff(edges)
    numbers = numpy.arange(edges[0], edges[-1]) - numpy.repeat(edges[:-1], lengths) + 1 + offsets
    known = ((deps != 0) | (offsets != 0)) & (numbers > 0) & (numbers <= numpy.repeat(lengths, lengths))
    return numbers * (offsets != 0), known


def _load(doc: Doc, arrays: dict[str, numpy.ndarray]) -> None:
    table: Any = numpy.stack(list(arrays.values()), axis=1)
    doc.from_array(list(arrays), table)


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


def _entity_arrays(vocab: Vocab, placed: _Placed, length: int) -> dict[str, numpy.ndarray]:
    iob, labels = numpy.zeros((2, length), dtype="uint64")
    for at, sentence in placed:
        if sentence.entities is not None:
            iob[at : at + len(sentence.words)] = OUTSIDE
            iob[[at + i for i in sentence.unknown_entities]] = 0
            for start, end, label in sentence.entities:
                iob[at + start : at + end] = INSIDE
                iob[at + start] = BEGIN
                labels[at + start : at + end] = vocab.strings.add(label)
    return {"ENT_IOB": iob, "ENT_TYPE": labels}


def _tree_arrays(vocab: Vocab, placed: _Placed, length: int) -> dict[str, numpy.ndarray]:
    offsets, deps = [0] * length, [0] * length
    key = Memo[str | None, int](lambda deprel: vocab.strings.add(deprel) if deprel else 0)
    for at, sentence in placed:
        deprels = sentence.deprels or [None] * len(sentence.words)
        for i, head in enumerate(sentence.heads or ()):
            if head is not None:
                offsets[at + i] = head and head - 1 - i
                deps[at + i] = key[deprels[i] if head else "ROOT"]
    if not any(deps) and not any(offsets):
        return {}
    return {"HEAD": numpy.array(offsets).astype("uint64"), "DEP": numpy.array(deps, dtype="uint64")}
