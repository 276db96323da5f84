"""Pairing predicted words with gold words, by the rules of the CoNLL 2018 shared task."""

from os.path import commonprefix

import numpy as np

from spacy_subword.errors import InputError
from spacy_subword.evaluation.table import Table


def align(gold: Table, predicted: Table) -> np.ndarray:
    """For each gold word, the index of its predicted word, or -1.

    Words pair up if they cover the same characters. Where either side has a multiword token, they pair up
    along the longest common subsequence of their lower-cased forms.
    """
    if gold.words == predicted.words:
        return np.arange(len(gold.words))
    _require_same_text(gold, predicted)
    by_span = {(start, end): i for i, (start, end) in enumerate(predicted.token_spans.tolist())}
    partners = np.array([by_span.get((start, end), -1) for start, end in gold.token_spans.tolist()])
    regions = _multiword_regions(gold, predicted)
    for ours, theirs in zip(_inside(gold, regions), _inside(predicted, regions), strict=True):
        partners[ours] = -1
        left, right = [gold.words[i].lower() for i in ours], [predicted.words[i].lower() for i in theirs]
        for i, j in _common_subsequence(left, right):
            partners[ours[i]] = theirs[j]
    return partners


def owners(gold: Table, predicted: Table, partners: np.ndarray) -> np.ndarray:
    """For each predicted word, the gold word it is counted at: its partner, or the one it starts in."""
    result = np.searchsorted(gold.token_spans[:, 0], predicted.token_spans[:, 0], side="right") - 1
    paired = np.flatnonzero(partners >= 0)
    result[partners[paired]] = paired
    return result


def _require_same_text(gold: Table, predicted: Table) -> None:
    ours, theirs = "".join(gold.pieces), "".join(predicted.pieces)
    if ours != theirs:
        at = len(commonprefix([ours, theirs]))  # noqa: RUF071
        raise InputError(
            f"the pipeline changes the text, so its words cannot be aligned with the gold words: "
            f"{ours[at : at + 20]!r} became {theirs[at : at + 20]!r}"
        )


def _multiword_regions(*tables: Table) -> np.ndarray:
    """(n_regions, 2): the character spans of all multiword tokens, overlapping ones merged."""
    spans = sorted(table.token_spans[token.start].tolist() for table in tables for token in table.multiwords)
    regions: list[list[int]] = []
    for start, end in spans:
        if regions and start < regions[-1][1]:
            regions[-1][1] = max(regions[-1][1], end)
        else:
            regions.append([start, end])
    return np.array(regions, dtype=int).reshape(-1, 2)


def _inside(table: Table, regions: np.ndarray) -> list[range]:
    starts, ends = table.token_spans.T
    return list(
        map(range, np.searchsorted(starts, regions[:, 0]), np.searchsorted(ends, regions[:, 1], "right"))
    )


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
