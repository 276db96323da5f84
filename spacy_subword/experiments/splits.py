"""Seeded splits of a corpus, as sentence numbers."""

import random
from bisect import bisect_right
from collections.abc import Hashable, Sequence

from spacy_subword.errors import InputError

#: The resource groups of Heinzerling and Strube (2019), and how many random splits each gets.
GROUPS = {"low-resource": 10, "medium-resource": 5, "high-resource": 3}
_GROUP_STARTS = (10_000, 100_001)

Indices = tuple[list[int], list[int], list[int]]


def resource_group(n_sentences: int) -> str:
    return list(GROUPS)[bisect_right(_GROUP_STARTS, n_sentences)]


def random_split(keys: Sequence[Hashable], number: int, seed: int = 0) -> Indices:
    """Train, dev and test, 60/20/20 and new for each `number`. Sentences with equal keys stay together."""
    return _rotate(_deal(keys, 5, random.Random(f"{seed}/{number}")), 0)


def fold_split(keys: Sequence[Hashable], number: int, n_folds: int, seed: int = 0) -> Indices:
    """Fold `number` is the test set, the next the dev set, and the others the training set."""
    return _rotate(_deal(keys, n_folds, random.Random(seed)), number % n_folds)


def _deal(keys: Sequence[Hashable], n_parts: int, rng: random.Random) -> list[list[int]]:
    by_key: dict[Hashable, list[int]] = {}
    for index, key in enumerate(keys):
        by_key.setdefault(key, []).append(index)
    groups = list(by_key.values())
    if len(groups) < n_parts:
        raise InputError(f"{len(groups)} different sentences are too few to cut into {n_parts} parts")
    rng.shuffle(groups)
    parts: list[list[int]] = [[] for _ in range(n_parts)]
    for group in groups:
        min(parts, key=len).extend(group)
    return parts


def _rotate(parts: list[list[int]], first: int) -> Indices:
    test, dev, *rest = parts[first:] + parts[:first]
    return sorted(index for part in rest for index in part), sorted(dev), sorted(test)
