"""fastText's hashing of character n-grams, for many words at once."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

_FNV_OFFSET, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def ngram_buckets(
    words: Sequence[str], shortest: int, longest: int, n_buckets: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each n-gram of each `<word>`: the word's index, and its 32-bit FNV-1a over sign-extended UTF-8."""
    if not (words and longest and n_buckets):
        return np.zeros(0, int), np.zeros(0, int)
    text = np.frombuffer(f"<{'><'.join(words)}>".encode(), np.int8)
    starts = np.flatnonzero(text >= -64)  # the first byte of each character
    sizes = np.diff(starts, append=len(text))
    # For each place in a character: the byte, and whether the character is that long.
    places = [(text.take(starts + k, mode="clip").astype(np.uint32), sizes > k) for k in range(sizes.max())]

    hashes = np.zeros((len(starts), longest), np.uint32)  # by first character, and length less one
    values = np.full(len(starts), _FNV_OFFSET)
    for last in range(min(longest, len(starts))):
        for byte, present in places:
            values = np.where(present[last:], (values ^ byte[last:]) * _FNV_PRIME, values)
        hashes[: len(values), last] = values
        values = values[:-1]

    lengths = np.array([len(word) + 2 for word in words])
    owners = np.repeat(np.arange(len(words)), lengths)
    room = lengths.cumsum()[owners] - np.arange(len(owners))
    n = np.arange(1, longest + 1)
    fits = (shortest <= n) & (n <= room[:, None])
    fits[:, 0] &= (room > 1) & (room < lengths[owners])  # a bracket alone is no n-gram
    return owners.repeat(fits.sum(axis=1)), (hashes[fits] % n_buckets).astype(int)


def by_word(owners: np.ndarray, values: np.ndarray, n_words: int) -> list[list[int]]:
    """Cut `values` into one list a word, given the rising index of the word that each belongs to."""
    flat = values.tolist()
    return [flat[start:end] for start, end in pairwise(owners.searchsorted(np.arange(n_words + 1)).tolist())]
