"""Finding words again in the text that they were cut from.

The pipeline gets a text with other whitespace, and perhaps in NFC. What stays the same is the number of
decomposed characters that are not whitespace, so a word lies where that count reaches its own:

    text    "  Café  au"      count after each character    0 0 1 2 3 5 5 5 6 7
    words   Café, au          count after each word         5, 7          so 2:6 and 8:10
"""

import sys
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, chain

import numpy

from spacy_subword.memo import Memo


def _weight(text: str) -> int:
    return len("".join(unicodedata.normalize("NFD", text).split()))


class Locator:
    def __init__(self) -> None:
        self._of_words = Memo(_weight, 200_000)
        self._of_characters = numpy.full(sys.maxunicode + 1, -1, dtype="int8")

    def __call__(
        self, texts: Sequence[str], offsets: Sequence[int], words: Sequence[Sequence[str]]
    ) -> tuple[list[int], list[int]]:
        """The starts and the ends of each text's words, all in one row. Each text begins at its offset."""
        codes = numpy.frombuffer("".join(texts).encode("utf-32-le"), dtype="<u4")
        for code in numpy.unique(codes[self._of_characters[codes] < 0]).tolist():
            self._of_characters[code] = _weight(chr(code))
        counts = numpy.concatenate([[0], numpy.cumsum(self._of_characters[codes], dtype="int64")])
        weights = numpy.fromiter(map(self._of_words.__getitem__, chain.from_iterable(words)), dtype="int64")
        totals = numpy.concatenate([[0], numpy.cumsum(weights)])

        sizes = list(map(len, words))
        edges, firsts = numpy.array([0, *accumulate(map(len, texts))]), [0, *accumulate(sizes)][:-1]
        # Each text is counted afresh, so a tokenizer that changes one cannot shift the next.
        after = totals[1:] + numpy.repeat(counts[edges[:-1]] - totals[firsts], sizes)
        starts, ends = counts.searchsorted(after - weights, "right") - 1, counts.searchsorted(after, "left")
        limits, shifts = (
            numpy.repeat(edges[1:], sizes),
            numpy.repeat(numpy.array(offsets) - edges[:-1], sizes),
        )
        return (numpy.minimum(starts, limits) + shifts).tolist(), (
            numpy.minimum(ends, limits) + shifts
        ).tolist()
