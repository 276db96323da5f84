"""Altered copies of training sentences."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.reshape import surface
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.text.scripts import from_regular_case, has_dotless_i, to_regular_case, upper


def in_capitals(sentence: Sentence) -> Sentence:
    return replace(sentence, words=capitals(sentence.words), multiwords=[])


def capitals(words: Sequence[str]) -> list[str]:
    """In Turkish and its like, the capital of `i` is `İ`."""
    if has_dotless_i(words):
        return [from_regular_case(upper(to_regular_case(word))) for word in words]
    return list(map(upper, words))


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
