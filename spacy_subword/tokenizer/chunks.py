"""Chunks, the stretches of text between whitespace, in the forms that tokenization looks at."""

import re
import unicodedata

from spacy_subword.memo import Memo
from spacy_subword.text.words import shape, straighten

#: What usually stands around a word.
PUNCTUATION = ' .,;:!?()[]"“”„«»'

_CHUNKS = re.compile(r"\S+ ?|\s+").findall
_INNER_STOPS = re.compile(r"\. (?=[^\sA-Z])").finditer
_LONGEST_NORMALIZED = 200


def _class_of(point: int) -> str:
    character = chr(point)
    kind = "a" if character in "\u200c\u200d" else shape(character)
    return kind if kind != "." else "0" if character.isalnum() else character


_CLASSES = Memo(_class_of, 20_000)


def split(text: str) -> list[str]:
    """Each chunk with the space after it, if any, and each stretch of other whitespace.

    A chunk that `runs_on` gets a second space, which is not in the text, so that the chunk alone says all
    that its cuts depend on: `"No. of men. Go"` gives `"No.  "`, `"of "`, `"men. "` and `"Go"`.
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


def chunk_spelling(chunk: str) -> str:
    """One spelling for composed and decomposed accents, and for both apostrophes."""
    return straighten(unicodedata.normalize("NFC", chunk) if len(chunk) <= _LONGEST_NORMALIZED else chunk)


def original_offsets(chunk: str) -> dict[int, int]:
    """Where each offset in `chunk_spelling(chunk)` lies in the chunk itself."""
    return {len(chunk_spelling(chunk[:end])): end for end in range(1, len(chunk) + 1)}
