"""Chunks, the stretches of text between whitespace, in the forms that tokenization looks at."""

import re
import unicodedata

#: What usually stands around a word.
PUNCTUATION = ' .,;:!?()[]"“”„«»'

_CHUNKS = re.compile(r"\S+ ?|\s+").findall
_INNER_STOPS = re.compile(r"\. (?=[^\sA-Z])").finditer
_LONGEST_NORMALIZED = 200
_MOST_CLASSES = 20_000


class _Classes(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, point: int) -> str:
        character = chr(point)
        if character.isalpha() or unicodedata.category(character)[0] == "M" or character in "\u200c\u200d":
            character = "A" if character.isupper() else "a"
        elif character.isalnum():
            character = "0"
        if len(self) < _MOST_CLASSES:
            self[point] = character
        return character


_CLASSES = _Classes()


def split(text: str) -> list[str]:
    """Each chunk with the space after it, if any, and each stretch of other whitespace.

    A chunk that `runs_on` gets a second space, which is not in the text.
    """
    chunks, start = [], 0
    for stop in _INNER_STOPS(text) if ". " in text else ():
        end = stop.end()
        if runs_on(".", text[end]):
            chunks += _split(text[start:end])
            chunks[-1] += " "
            start = end
    return chunks + _split(text[start:]) if start else _split(text)


def _split(text: str) -> list[str]:
    if text.isprintable() and "  " not in text and not text.startswith(" "):  # only spaces between chunks
        return text.replace(" ", " \n").splitlines()
    return _CHUNKS(text)


def runs_on(chunk: str, following: str) -> bool:
    """Whether a full stop is followed by lower case, which suggests an abbreviation or an ordinal."""
    return chunk[-1] == "." and following[:1].islower()


def classes(chunk: str) -> str:
    """`A` for each capital, `a` for any other letter or mark, `0` for a digit; the rest stay."""
    return chunk.translate(_CLASSES)


def fold(chunk: str) -> str:
    """Lower case of the same length."""
    return chunk.replace("İ", "i").lower()


def chunk_spelling(chunk: str) -> str:
    """One spelling for composed and decomposed accents, and for both apostrophes."""
    if len(chunk) <= _LONGEST_NORMALIZED:
        chunk = unicodedata.normalize("NFC", chunk)
    return chunk.replace("’", "'")


def original_offsets(chunk: str) -> dict[int, int]:
    """Where each offset in `chunk_spelling(chunk)` lies in the chunk itself."""
    return {len(chunk_spelling(chunk[:end])): end for end in range(1, len(chunk) + 1)}
