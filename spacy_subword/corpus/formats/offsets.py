"""Words for a text that comes without them, and its entities from character offsets."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.text.entities import Span

_CHUNK = re.compile(r"\S+")
_ENDING = re.compile(r"[.!?…:;\n।॥؟۔։።。！？｡။។།]\W{0,4}$")
_LONGEST_SENTENCE = 80
#: Kana and Han are written without spaces, so each character is a word.
_UNSPACED = re.compile("[\u3001-\u3098\u309b-\u30ff\u3400-\u9fff\uff01-\uff0f\uff1a-\uff1f]")


def from_offsets(
    text: str, spans: Iterable[Span] | None = None, cuts: Iterable[int] | None = None
) -> Sentence:
    """Cut `text` at whitespace, at the edges of `spans`, and at `cuts` or else around punctuation.

    Raises `ValueError` for spans that overlap, lie outside the text or hold no word.
    """
    ordered = sorted(set(spans or ()))
    edges = set(_punctuation_cuts(text) if cuts is None else cuts)
    edges.update(edge for chunk in _CHUNK.finditer(text) for edge in chunk.span())
    for start, end, label in ordered:
        if not 0 <= start < end <= len(text) or text[start:end].isspace():
            raise ValueError(
                f"the span {start}-{end} ({label}) holds no word of a text of {len(text)} characters"
            )
        edges.update((start, end))
    for first, second in pairwise(ordered):
        if second[0] < first[1] and not text[second[0] : first[1]].isspace():
            shown = (f"{text[start:end]!r} ({label})" for start, end, label in (first, second))
            raise ValueError("the spans {} and {} overlap; a word can be in one entity only".format(*shown))

    inside = sorted(edge for edge in edges if 0 <= edge <= len(text))
    tokens = [(start, end) for start, end in pairwise(inside) if not text[start].isspace()]
    sentence = Sentence(
        [text[start:end] for start, end in tokens], [not text[end : end + 1].strip() for _, end in tokens]
    )
    lines = (i for i, (a, b) in enumerate(pairwise(tokens), 1) if b[0] > a[1] and "\n" in text[a[1] : b[0]])
    sentence.unknown_starts = tuple(sorted({*possible_starts(sentence.words), *lines}))
    sentence.guessed_cuts = cuts is None
    if spans is not None:
        starts = [start for start, _ in tokens]
        sentence.entities = [Entity(bisect_left(starts, a), bisect_left(starts, b), c) for a, b, c in ordered]
    return sentence


def possible_starts(words: Sequence[str]) -> tuple[int, ...]:
    """Where a sentence could start inside a record: after a mark that can end one, and any that follow it.

    In a long stretch with no such mark, as in Thai or a transcript, one could start anywhere.
    """
    places: list[int] = []
    ended = False
    for i, word in enumerate(words):
        if ended:
            places.append(i)
        ended = _ENDING.search(word) is not None or (ended and not word[0].isalnum())
    stretches = [range(a + 1, b) for a, b in pairwise([0, *places, len(words)]) if b - a > _LONGEST_SENTENCE]
    return tuple(sorted(chain(places, *stretches)))


def _punctuation_cuts(text: str) -> Iterator[int]:
    for chunk in _CHUNK.finditer(text):
        start, end = chunk.span()
        while start < end and _is_punctuation(text[start]):
            start += 1
            if text[start - 1] != text[start : start + 1]:  # a run such as ... is one word
                yield start
        while start < end and _is_punctuation(text[end - 1]):
            end -= 1
            if text[end - 1] != text[end]:
                yield end
    for character in _UNSPACED.finditer(text):
        yield from character.span()


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] == "P" and character not in "#@"
