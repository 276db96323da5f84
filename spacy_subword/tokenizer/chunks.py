"""Chunks, the stretches of text between whitespace, in the forms that tokenization looks at."""

import re
import unicodedata
from functools import partial
from itertools import accumulate

import regex

from spacy_subword.memo import Memo
from spacy_subword.text.words import shape, straighten, visible

#: What usually stands around a word.
PUNCTUATION = ' .,;:!?()[]"“”„«»'
#: A letter of a script that is written without spaces: Han, kana, Thai, Lao, Khmer, Myanmar, Tibetan, ...
UNSPACED = r"(?=\p{L})[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Yi}\p{Tibetan}\p{Line_Break=SA}]"

find_unspaced = regex.compile(UNSPACED).search
#: The characters as a reader sees them: a letter with its accents, an emoji with its modifiers, a flag.
graphemes = regex.compile(r"\X").findall

_JOINING = regex.compile(r"[^\p{GCB=Other}\p{GCB=LV}\p{GCB=LVT}]").search
_nfc = partial(unicodedata.normalize, "NFC")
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
    """One spelling for composed and decomposed accents and for both apostrophes, with no invisible marks."""
    if chunk.isascii():
        return chunk
    return visible(straighten(_nfc(chunk) if len(chunk) <= _LONGEST_NORMALIZED else chunk))


def original_offsets(chunk: str) -> dict[int, int] | None:
    """Where the offsets in `chunk_spelling(chunk)` lie in the chunk, for those between grapheme clusters.

    It is `None` if each offset is the same in both. An invisible mark stays with what is before it.
    """
    if chunk.isascii() or (not _JOINING(chunk) and len(chunk_spelling(chunk)) == len(chunk)):
        return None
    clusters = graphemes(chunk)
    spelt = map(_nfc, clusters) if len(chunk) <= _LONGEST_NORMALIZED else clusters
    ends = accumulate(len(visible(f" {cluster}")) - 1 for cluster in spelt)
    pairs = dict(zip(ends, accumulate(map(len, clusters)), strict=True))
    return {at: end for at, end in pairs.items() if at and end < len(chunk)}
