"""Words for a text that comes without them, and its entities from character offsets."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise

from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.text.entities import Span, is_tag, without_overlaps

_CHUNK = re.compile(r"\S+")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_WITHIN_WORD = re.compile(r"[^\W_\u3040-\u9fff]{2}")
_ENDING = re.compile(r"[.!?…:;\n।॥؟۔։።。！？｡။។།]\W{0,4}$")
_LONGEST_SENTENCE = 80
#: Kana and Han are written without spaces, so each character is a word.
_UNSPACED = re.compile("[\u3001-\u3098\u309b-\u30ff\u3400-\u9fff\uff01-\uff0f\uff1a-\uff1f]")


def flat_spans(source: Source, spans: Iterable[Span]) -> list[Span]:
    """Spans that do not overlap. The others are counted."""
    distinct = dict.fromkeys(spans)
    kept = without_overlaps(distinct, innermost=source.options.innermost)
    source.leave_out("nested or overlapping span", len(distinct) - len(kept))
    return kept


def from_utf16(text: str) -> Callable[[int], int]:
    """Turns an offset in UTF-16 units, as Java and JavaScript count, into one in code points."""
    pairs = [match.start() + n + 1 for n, match in enumerate(_ASTRAL.finditer(text))]
    return lambda offset: offset - bisect_left(pairs, offset)


class OffsetUnits:
    """Tools that run in a browser count an emoji as two. Each text settles it, or else the texts before."""

    def __init__(self, source: Source) -> None:
        self._given, self._utf16 = source.options.offsets, source.options.offsets == "utf-16"

    def __call__(
        self, text: str, spans: Sequence[Span], quotes: Sequence[str | None]
    ) -> Callable[[int], int]:
        """What turns this text's offsets into code points. `quotes` has each span's own text, if given."""
        if text.isascii() or not _ASTRAL.search(text):
            return int
        convert = from_utf16(text)
        if not self._given:
            pairs = list(zip(spans, quotes, strict=True))
            lead = sum(_fit(text, convert(a), convert(b), q) - _fit(text, a, b, q) for (a, b, _), q in pairs)
            self._utf16 = lead > 0 if lead else self._utf16
        return convert if self._utf16 else int


def _fit(text: str, start: int, end: int, quote: str | None) -> int:
    """How much a span looks like one that a person marked."""
    if not 0 <= start < end <= len(text):
        return -10
    whole = sum(at in (0, len(text)) or not text[at - 1 : at + 1].isalnum() for at in (start, end))
    return 10 * (text[start:end] == quote) + whole + text[start].isalnum() + text[end - 1].isalnum()


def checked_label(source: Source, line: int, label: str) -> str:
    if not is_tag(f"B-{label}") or not label.isprintable():
        raise source.error(line, f"{label[:40]!r} cannot be the label of an entity")
    return source.label(line, label)


def checked_spans(source: Source, line: int, text: str, spans: Iterable[Span]) -> list[Span]:
    """`flat_spans` for character offsets, without whitespace at their edges."""
    trimmed = []
    for start, end, label in spans:
        if not 0 <= start < end <= len(text) or (own := text[start:end]).isspace():
            span = f"{start}-{end} ({checked_label(source, line, label)})"
            raise source.error(line, f"the span {span} holds no word of a text of {len(text)} characters")
        trimmed.append(
            (end - len(own.lstrip()), start + len(own.rstrip()), checked_label(source, line, label))
        )
    return flat_spans(source, trimmed)


def from_offsets(
    text: str, spans: Sequence[Span] | None = None, cuts: Iterable[int] | None = None
) -> Sentence:
    """Cut `text` at whitespace, at the edges of `spans`, and at `cuts` or else around punctuation.

    The spans are in order, and do not overlap.
    """
    ordered = spans or ()
    edges = set(_punctuation_cuts(text) if cuts is None else cuts)
    edges.update(edge for chunk in _CHUNK.finditer(text) for edge in chunk.span())
    edges.update(edge for start, end, _ in ordered for edge in (start, end))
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
        ended = not word.isalnum() and (_ENDING.search(word) is not None or (ended and not word[0].isalnum()))
    stretches = [range(a + 1, b) for a, b in pairwise([0, *places, len(words)]) if b - a > _LONGEST_SENTENCE]
    return tuple(sorted(chain(places, *stretches)))


def _punctuation_cuts(text: str) -> Iterator[int]:
    for chunk in _CHUNK.finditer(text):
        if chunk[0].isalnum():
            continue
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


def placed(
    source: Source, line: int, text: str, spans: Iterable[Span] | None, cuts: list[int] | None = None
) -> Sentence:
    """`from_offsets` for spans as a file has them."""
    if _NOT_TEXT.search(text):
        raise source.error(line, "the text holds a NUL character or half of a surrogate pair")
    flat = None if spans is None else checked_spans(source, line, text, spans)
    if any(0 < at < len(text) and _WITHIN_WORD.match(text, at - 1) for span in flat or () for at in span[:2]):
        source.say_once(line, "an entity starts or ends inside a word, which is split there")
    return from_offsets(text, flat, cuts)
