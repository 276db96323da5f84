"""The two Doc extensions that carry multiword tokens.

`doc._.multiwords` lists `(start, end, form)`: tokens `start` up to `end` are the words of one surface token.
`doc._.contractions` lists `(index, parts)`: the token at `index` cannot be cut, but stands for `parts`, each
`(form, lemma, upos, xpos, feats)`.

Each is kept in `user_data` by its first character, as a Token extension would be. Retokenizing moves no
character, and spaCy shifts such keys when it joins or slices Docs. One whose edges are no longer those of
tokens is passed over.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from spacy.tokens import Doc

from spacy_subword.corpus.labels import sort_features
from spacy_subword.corpus.reshape import with_labels
from spacy_subword.corpus.sentence import Multiword, Word

Contraction = tuple[int, Sequence[Word]]

_MULTIWORD, _CONTRACTION = "subword_multiword", "subword_contraction"


def add_multiwords(doc: Doc, ranges: Iterable[tuple[int, int, str]]) -> None:
    data: dict[Any, Any] = doc.user_data
    for start, end, form in ranges:
        first, last = doc[start].idx, doc[end - 1]
        data["._.", _MULTIWORD, first, None] = (last.idx + len(last) - first, form)


def add_contractions(doc: Doc, contractions: Iterable[Contraction]) -> None:
    """A part with no labels stands for the main word, and will have those that the token gets."""
    data: dict[Any, Any] = doc.user_data
    for index, parts in contractions:
        token = doc[index]
        data["._.", _CONTRACTION, token.idx, None] = (len(token), parts)


def multiwords(doc: Doc) -> list[Multiword]:
    return [Multiword(*found) for found in _placed(doc, _MULTIWORD) if found[1] - found[0] > 1]


def contractions(doc: Doc) -> list[Contraction]:
    """The parts as they were given."""
    return [(start, parts) for start, end, parts in _placed(doc, _CONTRACTION) if end - start == 1]


def _labelled_contractions(doc: Doc) -> list[Contraction]:
    labelled: list[Contraction] = []
    for index, parts in contractions(doc):
        token = doc[index]
        feats = sort_features(str(token.morph)) if token.has_morph() else None
        whole = Word(token.text, token.lemma_ or None, token.pos_ or None, token.tag_ or None, feats)
        labelled.append((index, tuple(with_labels(parts, whole))))
    return labelled


def _keys(doc: Doc, name: str) -> list[Any]:
    return [key for key in doc.user_data if type(key) is tuple and key[1:2] == (name,)]


def _placed(doc: Doc, name: str) -> list[tuple[int, int, Any]]:
    found = []
    for key in _keys(doc, name):
        length, value = doc.user_data[key]
        if key[2] >= 0 and (span := doc.char_span(key[2], key[2] + length)) is not None:
            found.append((span.start, span.end, value))
    return sorted(found, key=lambda item: item[0])


def _replace(name: str, add: Any, doc: Doc, values: Iterable[Any]) -> None:
    for key in _keys(doc, name):
        del doc.user_data[key]
    add(doc, values)


Doc.set_extension(
    "multiwords", getter=multiwords, setter=partial(_replace, _MULTIWORD, add_multiwords), force=True
)
Doc.set_extension(
    "contractions",
    getter=_labelled_contractions,
    setter=partial(_replace, _CONTRACTION, add_contractions),
    force=True,
)
