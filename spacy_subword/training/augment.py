"""Altered copies of training sentences."""

import random
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spacy_subword.corpus.reshape import surface
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.text.scripts import upper

_COLUMNS = ("upos", "feats", "xpos", "lemmas")


def in_capitals(sentence: Sentence) -> Sentence:
    return replace(sentence, words=[upper(word) for word in sentence.words], multiwords=[])


def contractions_only(sentence: Sentence) -> Sentence | None:
    """The sentence as raw text gives it, annotated only on the tokens that cannot be cut into their words."""
    view = surface(sentence)
    if len(view.words) == len(sentence.words):
        return None
    forms = {token.form for token in sentence.multiwords}
    columns: dict[str, Any] = {
        layer: [value if word in forms else None for word, value in zip(view.words, column, strict=True)]
        for layer in _COLUMNS
        if (column := getattr(view, layer))
    }
    return replace(view, **columns)


class EntitySwapper:
    """Puts other names of the same type in a sentence, so that a model must read the context."""

    def __init__(self, sentences: Iterable[Sentence], rate: float, rng: random.Random) -> None:
        self._rate, self._rng = rate, rng
        names: dict[str, dict[tuple[str, ...], None]] = {}
        for sentence in sentences:
            for start, end, label in sentence.entities or ():
                names.setdefault(label, {})[tuple(sentence.words[start:end])] = None
        self._names = {label: list(found) for label, found in names.items()}
        self._capitalized = {
            label: [word for name in found for word in name if word.istitle()]
            for label, found in names.items()
        }

    def _name(self, label: str) -> list[str]:
        """A known name or, half the time, one whose capitalized words end like those of others."""
        choice = self._rng.choice
        name, others = choice(self._names[label]), self._capitalized[label]
        if self._rng.random() < 0.5:
            return list(name)
        return [_splice(word, choice(others)) if word.istitle() else word for word in name]

    def __call__(self, sentence: Sentence) -> Sentence:
        """A new name has no tags or lemmas: in its new place they might be wrong."""
        if not sentence.entities or not self._rate:
            return sentence
        words: list[str] = []
        #: For each word, its place in the sentence; `None` in a new name.
        places: list[int | None] = []
        entities, at = [], 0
        for start, end, label in sentence.entities:
            swapped = self._rng.random() < self._rate
            name = self._name(label) if swapped else sentence.words[start:end]
            words += [*sentence.words[at:start], *name]
            places += [*range(at, start), *([None] * len(name) if swapped else range(start, end))]
            entities.append(Entity(len(words) - len(name), len(words), label))
            at = end
        places += range(at, len(sentence.words))
        columns: dict[str, Any] = {
            layer: [None if i is None else column[i] for i in places]
            for layer in _COLUMNS
            if (column := getattr(sentence, layer))
        }
        return Sentence(words + sentence.words[at:], entities=entities, **columns)


def _splice(first: str, second: str) -> str:
    return first[: len(first) // 3 + 1] + second[len(second) // 3 + 1 :]
