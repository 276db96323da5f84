"""What the network reads at each character: hashed n-grams, and the known words that lie around it."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from spacy_subword.layers.nn.layout import ramps
from spacy_subword.memo import Memo
from spacy_subword.text.scripts import lower

#: No longer word is looked up.
LONGEST = 20
TAGS = " ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB".split(" ")  # noqa: SIM905
#: The keys of a character: itself, its two bigrams, its trigram and its class; its run of letters, and the
#: runs or marks before and after that.
ITSELF, LEFT_BIGRAM, RIGHT_BIGRAM, TRIGRAM, CLASS, RUN, RUN_BEFORE, RUN_AFTER, N_KEYS = range(9)

#: The group of each length of word, from 1.
_LENGTHS = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5] + [6] * (LONGEST - 9))
#: The first column for known words that begin at a character, begin after it, end at it, and pass it: by
#: length, then by tag. The last are for words that begin after it and reach the end of their run of letters.
_BEGIN, _NEXT, _END, _PASS = range(0, 28, 7)
_BEGIN_TAG, _END_TAG, _REST_TAG, N_COLUMNS = range(28, 28 + 4 * len(TAGS), len(TAGS))

_POWERS = np.full(LONGEST, 0x9E3779B97F4A7C15, np.uint64).cumprod()
_DIGITS = re.compile(r"\d")
_LETTERS = 0x8000
_NO_RUN = np.zeros(1, np.uint64)


def _class_of(point: int) -> int:
    """A number for the character's category and script, from `_LETTERS` up for letters, marks and digits."""
    category = unicodedata.category(chr(point))
    script = unicodedata.name(chr(point), "").partition(" ")[0] if category[0] in "LM" else ""
    return zlib.crc32(f"{category}{script}".encode()) % 0x4000 + _LETTERS * (category[0] in "LMN")


_CLASSES = Memo(_class_of, 20_000)


def _points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _hashes(text: str) -> np.ndarray:
    """[characters + 1, LONGEST]: the hash of each stretch of the text, which a space precedes."""
    points = _points(f" {_DIGITS.sub('0', lower(text))}{' ' * LONGEST}")
    terms = np.ndarray((len(text) + 1, LONGEST), points.dtype, points, strides=points.strides * 2) * _POWERS
    return terms.cumsum(axis=1, out=terms)


def word_hashes(words: Sequence[str]) -> np.ndarray:
    """No word is empty or longer than `LONGEST`."""
    lengths = np.array([len(word) for word in words], int)
    points = _points(_DIGITS.sub("0", lower("".join(words))))
    return np.add.reduceat(points * _POWERS[ramps(lengths)], lengths.cumsum() - lengths)


def find(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The place of each key in a sorted table that is not empty, counted from 1; 0 if it is not there."""
    places = table[:-1].searchsorted(keys)
    return (places + 1) * (table[places] == keys)


class Matches(NamedTuple):
    """Each place where a text spells a known word."""

    starts: np.ndarray
    lengths: np.ndarray
    #: The word's row in the lexicon.
    rows: np.ndarray


class Text:
    def __init__(self, text: str) -> None:
        hashes, classes = _hashes(text), _points(text.translate(_CLASSES))
        self._stretches = hashes[1:]
        self.spaces = classes == _CLASSES[ord(" ")]
        letters = classes >= _LETTERS
        #: Whether a run of letters, or any other character, ends at each.
        self.run_ends = np.append(~(letters[:-1] & letters[1:]), True)
        ends = self.run_ends.nonzero()[0] + 1
        sizes = np.diff(ends, prepend=0)
        runs, is_shown = ~hashes[ends - sizes + 1, np.minimum(sizes, LONGEST) - 1], ~self.spaces[ends - 1]
        shown, n_shown = np.concatenate([_NO_RUN, runs[is_shown], _NO_RUN]), is_shown.cumsum()
        around = np.array([runs, shown[n_shown - is_shown], shown[n_shown + 1]]).repeat(sizes, axis=1)
        #: [characters, N_KEYS]
        self.keys = np.array(
            [hashes[1:, 0], hashes[:-1, 1], hashes[1:, 1], hashes[:-1, 2], classes, *around]
        ).T

    def matches(self, words: np.ndarray, longest: int) -> Matches:
        rows = find(words, self._stretches[:, :longest])
        starts, steps = rows.nonzero()
        inside = starts + steps < len(rows)
        starts, steps = starts[inside], steps[inside]
        return Matches(starts, steps + 1, rows[starts, steps] - 1)

    def evidence(self, matches: Matches, strengths: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """[characters, N_COLUMNS]: the greatest strength of a word in each relation to each character."""
        starts, lengths, _ = matches
        lasts, groups, passed = starts + lengths - 1, _LENGTHS[lengths - 1], lengths - 1
        cells = [
            (starts, _BEGIN + groups, strengths),
            (starts - 1, _NEXT + groups, strengths),
            (lasts, _END + groups, strengths),
            (starts.repeat(passed) + ramps(passed), _PASS + groups.repeat(passed), strengths.repeat(passed)),
            (starts - 1, _BEGIN_TAG + tags, strengths),
            (lasts, _END_TAG + tags, strengths),
            (starts - 1, _REST_TAG + tags, strengths * self.run_ends[lasts]),
        ]
        rows, columns, values = map(np.concatenate, zip(*cells, strict=True))
        table = np.zeros((len(self.keys) + 1, N_COLUMNS), np.uint8)  # row -1 takes what is before the text
        np.maximum.at(table.ravel(), rows * N_COLUMNS + columns, values)
        return table[:-1]


def strength(as_word: np.ndarray, in_all: np.ndarray) -> np.ndarray:
    """From 0 to 255, how surely a string is a word, by the share of its occurrences in which it was one."""
    return (255 * np.sqrt(as_word / (np.maximum(in_all, as_word) + 1))).astype(np.uint8)


@dataclass
class Lexicon:
    """The training words and lemmas, by hash and in the order of their hashes."""

    words: np.ndarray
    strengths: np.ndarray
    tags: np.ndarray
    longest: int

    def evidence(self, text: Text) -> np.ndarray:
        matches = text.matches(self.words, self.longest)
        return text.evidence(matches, self.strengths[matches.rows], self.tags[matches.rows])

    def with_words_of(self, other: Self) -> Self:
        words, rows = np.unique(np.concatenate([self.words, other.words]), return_index=True)
        strengths = np.concatenate([self.strengths, other.strengths])[rows]
        tags = np.concatenate([self.tags, other.tags])[rows]
        return type(self)(words, strengths, tags, max(self.longest, other.longest))
