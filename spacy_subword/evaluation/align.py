"""Pairing predicted words with gold words, by the rules of the CoNLL 2018 shared task."""

import sys
from typing import NamedTuple

import numpy as np

from spacy_subword.errors import InputError
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.text.scripts import common_prefix_length


class _Place(NamedTuple):
    """Where a word's surface token lies in the text."""

    start: int
    end: int
    in_multiword: bool

    def is_before(self, offset: int) -> bool:
        """A multiword token need only start before it."""
        return self.start < offset if self.in_multiword else self.end <= offset


def align(gold: FlatCorpus, predicted: FlatCorpus) -> np.ndarray:
    """For each gold word, the index of its predicted word, or -1.

    Words pair up if they cover the same characters. Where either side has a multiword token, they pair up
    along the longest common subsequence of their lower-cased forms.
    """
    if gold.words == predicted.words:
        return np.arange(len(gold.words))
    _require_same_text(gold, predicted)
    ours, theirs = _places(gold), _places(predicted)
    partners = np.full(len(gold.words), -1)
    i = j = 0
    while i < len(gold.words) and j < len(predicted.words):
        if ours[i].in_multiword or theirs[j].in_multiword:
            left, right = _multiword_region(ours, theirs, i, j)
            forms = [gold.words[k].lower() for k in left], [predicted.words[k].lower() for k in right]
            for in_left, in_right in _common_subsequence(*forms):
                partners[left[in_left]] = right[in_right]
            i, j = left.stop, right.stop
        elif ours[i] == theirs[j]:
            partners[i] = j
            i, j = i + 1, j + 1
        elif ours[i].start <= theirs[j].start:
            i += 1
        else:
            j += 1
    return partners


def owners(gold: FlatCorpus, predicted: FlatCorpus, partners: np.ndarray) -> np.ndarray:
    """For each predicted word, the gold word it is counted at: its partner, or the one it starts in."""
    if gold.words == predicted.words:
        return partners
    result = np.searchsorted(gold.token_spans[:, 0], predicted.token_spans[:, 0], side="right") - 1
    paired = np.flatnonzero(partners >= 0)
    result[partners[paired]] = paired
    return result


def _require_same_text(gold: FlatCorpus, predicted: FlatCorpus) -> None:
    ours, theirs = "".join(gold.pieces), "".join(predicted.pieces)
    if ours != theirs:
        at = common_prefix_length(ours, theirs)
        raise InputError(
            f"the pipeline changes the text, so its words cannot be aligned with the gold words: "
            f"{ours[at : at + 20]!r} became {theirs[at : at + 20]!r}"
        )


def _places(table: FlatCorpus) -> list[_Place]:
    """Each word's place, and then one past the end of any text."""
    inside = {i for start, end, _ in table.multiwords for i in range(start, end)}
    places = [_Place(start, end, i in inside) for i, (start, end) in enumerate(table.token_spans.tolist())]
    return [*places, _Place(sys.maxsize, sys.maxsize, False)]


def _multiword_region(ours: list[_Place], theirs: list[_Place], i: int, j: int) -> tuple[range, range]:
    """The words of each side that the multiword token at `i` or `j`, and any that overlap it, cover."""
    opening = ours[i] if ours[i].in_multiword else theirs[j]
    i += not ours[i].in_multiword and ours[i].start < opening.start
    j += not theirs[j].in_multiword and theirs[j].start < opening.start
    first_i, first_j, end = i, j, opening.end
    while ours[i].is_before(end) or theirs[j].is_before(end):
        if ours[i].start <= theirs[j].start:
            taken, i = ours[i], i + 1
        else:
            taken, j = theirs[j], j + 1
        if taken.in_multiword:
            end = max(end, taken.end)
    return range(first_i, i), range(first_j, j)


def _common_subsequence(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    length = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]  # of the best match of the two tails
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            same = left[i] == right[j]
            length[i][j] = length[i + 1][j + 1] + 1 if same else max(length[i + 1][j], length[i][j + 1])
    pairs, i, j = [], 0, 0
    while length[i][j]:
        if left[i] == right[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif length[i + 1][j] == length[i][j]:
            i += 1
        else:
            j += 1
    return pairs
