"""Altered copies of training sentences."""

from dataclasses import replace
from typing import Any

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.reshape import surface
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.text.scripts import upper


def in_capitals(sentence: Sentence) -> Sentence:
    return replace(sentence, words=[upper(word) for word in sentence.words], multiwords=[])


def contractions_only(sentence: Sentence) -> Sentence | None:
    """The sentence as raw text gives it, annotated only on the tokens that cannot be cut into their words."""
    view = surface(sentence)
    if len(view.words) == len(sentence.words):
        return None
    forms = {token.form for token in sentence.multiwords}
    columns: dict[str, Any] = {
        kind.field: [value if word in forms else None for word, value in zip(view.words, column, strict=True)]
        for kind in WORD_ANNOTATIONS
        if (column := getattr(view, kind.field))
    }
    return replace(view, **columns)
