"""Training sentences dressed as text from the web, with quotes, emoji and headlines."""

import random
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.reshape import surface
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.text.scripts import lower
from spacy_subword.training.augment import capitals

_QUOTES = '""', '""', "“”", "«»", "„”", "„“", "''", "()"
_EMOJI = "😀😂😍🙏👍🎉🔥🍀✨❤🌍😢"
_HEADLINES = 0.3


def as_on_the_web(group: Sequence[Sentence], rng: random.Random) -> list[Sentence]:
    """A copy with no trees. Of the words that it adds, only marks have labels."""
    sentences = [replace(surface(sentence), heads=None, deprels=None, multiwords=[]) for sentence in group]
    if lacks_punctuation(sentences):
        return [_punctuated(sentence, rng) for sentence in sentences]
    if rng.random() < _HEADLINES:
        return [_headline(max(sentences, key=lambda sentence: -abs(len(sentence.words) - 12)))]
    return [rng.choice(_CHANGES)(sentence, rng) for sentence in sentences]


def lacks_punctuation(sentences: Sequence[Sentence]) -> bool:
    return not any(_is_mark(word) for sentence in sentences for word in sentence.words)


def _headline(sentence: Sentence) -> Sentence:
    """Each word with a capital, and no stop at the end."""
    size = max(_before_final_marks(sentence), 1, *(entity.end for entity in sentence.entities or ()))
    columns = {name: column[:size] for name in _COLUMNS if (column := getattr(sentence, name))}
    spaced = [True, *(sentence.spaces or [True] * size)]
    cases = zip(sentence.words, capitals(sentence.words), spaced, strict=False)
    return replace(
        sentence,
        words=[capital[0] + word[1:] if space else word for word, capital, space in cases][:size],
        spaces=sentence.spaces and sentence.spaces[:size],
        unknown_starts=tuple(i for i in sentence.unknown_starts if i < size),
        unknown_entities=tuple(i for i in sentence.unknown_entities if i < size),
        **columns,
    )


def _quoted(sentence: Sentence, rng: random.Random) -> Sentence:
    """The whole of it, or its end after a colon."""
    opening, closing = list(rng.choice(_QUOTES))
    inside = " " * (opening == "«" and rng.random() < 0.5)
    sentence = _insert(sentence, len(sentence.words), [closing], leans=not inside)
    if at := _gap(sentence, rng) if rng.random() < 0.3 else 0:
        return _insert(sentence, at, [": ", opening + inside], leans=True)
    return _insert(sentence, 0, [opening + inside])


def _cited(sentence: Sentence, rng: random.Random) -> Sentence:
    at = rng.choice([len(sentence.words), _gap(sentence, rng) or len(sentence.words)])
    return _insert(sentence, at, ["[", str(rng.randint(1, 40)), "]"], leans=True)


def _with_emoji(sentence: Sentence, rng: random.Random) -> Sentence:
    at = rng.choice([len(sentence.words), _gap(sentence, rng) or len(sentence.words)])
    return _insert(sentence, at, [rng.choice(_EMOJI) + " "], leans=rng.random() < 0.2)


def _with_reference(sentence: Sentence, rng: random.Random) -> Sentence:
    """Such as `No. 7` or `fig. 3`, with an abbreviation made of one of its own words."""
    words = [word for word in sentence.words if word.isalpha()]
    if not words or not (at := _gap(sentence, rng)):
        return sentence
    short = lower(rng.choice(words)[: rng.randint(1, 3)])
    return _insert(sentence, at, [rng.choice([short, short.title()]), ". ", f"{rng.randint(1, 99)} "])


def _punctuated(sentence: Sentence, rng: random.Random) -> Sentence:
    if at := _gap(sentence, rng):
        sentence = _insert(sentence, at, [rng.choice(",,,,;:") + " "], leans=True)
    sentence = _insert(sentence, len(sentence.words), [rng.choice("....?!")], leans=True)
    return _quoted(sentence, rng) if rng.random() < 0.2 else sentence


def _gap(sentence: Sentence, rng: random.Random) -> int:
    """A place between two words that is in no entity; 0 if there is none."""
    words, taken = sentence.words, {i for a, b, _ in sentence.entities or () for i in range(a + 1, b)}
    spaced = sentence.spaces if sentence.spaces and any(sentence.spaces[:-1]) else [True] * len(words)
    gaps = [
        i for i in range(1, len(words)) if spaced[i - 1] and i not in taken and not _is_mark(words[i - 1])
    ]
    return rng.choice(gaps or [0])


def _insert(sentence: Sentence, at: int, pieces: list[str], leans: bool = False) -> Sentence:
    """Each piece is a word with any space after it. If they lean on the word before, they take its space."""
    words, size = [piece.rstrip() for piece in pieces], len(pieces)
    labels = {
        "upos": ["PUNCT" if _is_mark(word) else None for word in words],
        "lemmas": [word if _is_mark(word) else None for word in words],
    }
    columns: dict[str, Any] = {
        name: [*column[:at], *labels.get(name, [None] * size), *column[at:]]
        for name in _COLUMNS
        if (column := getattr(sentence, name))
    }
    if spaces := sentence.spaces:
        added = [piece.endswith(" ") for piece in pieces]
        before = spaces[:at]
        if leans:
            added[-1] |= before[-1] and words[-1] == "]"
        if leans or at == len(spaces):
            before[-1] = not leans
        spaces = [*before, *added, *spaces[at:]]
    return replace(
        sentence,
        words=[*sentence.words[:at], *words, *sentence.words[at:]],
        spaces=spaces,
        entities=sentence.entities
        and [
            Entity(a + size, b + size, name) if a >= at else Entity(a, b, name)
            for a, b, name in sentence.entities
        ],
        unknown_starts=tuple(i + size * (i > at) for i in sentence.unknown_starts),
        unknown_entities=tuple(i + size * (i >= at) for i in sentence.unknown_entities),
        **columns,
    )


def _before_final_marks(sentence: Sentence) -> int:
    return next((i + 1 for i in reversed(range(len(sentence.words))) if not _is_mark(sentence.words[i])), 0)


def _is_mark(word: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in word)


_COLUMNS = [kind.field for kind in WORD_ANNOTATIONS]
_CHANGES: list[Callable[[Sentence, random.Random], Sentence]] = [
    _quoted,
    _quoted,
    _cited,
    _with_emoji,
    _with_reference,
]
