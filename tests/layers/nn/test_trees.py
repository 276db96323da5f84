from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.layers.nn.trees import cycles_out, spanning_tree


def is_tree(heads, root):
    reached = {root}
    for _ in heads:
        reached |= {word for word, head in enumerate(heads) if head in reached}
    return heads[root] == root and len(reached) == len(heads)


@given(st.integers(1, 5), st.integers(0, 9999))
def test_the_tree_is_the_best_of_all(n, seed):
    random = np.random.default_rng(seed)
    scores, root = random.normal(size=(n, n)), int(random.integers(n))
    scores += scores.T  # which makes cycles likely
    trees = np.array([heads for heads in product(range(n), repeat=n) if is_tree(heads, root)])
    found = spanning_tree(scores, root)
    assert is_tree(found.tolist(), root)
    assert scores[np.arange(n), found].sum() == pytest.approx(scores[np.arange(n), trees].sum(axis=1).max())


@given(st.integers(2, 60), st.integers(0, 9999))
def test_larger_sentences_with_ties_give_trees(n, seed):
    scores = np.random.default_rng(seed).integers(3, size=(n, n)) - abs(np.arange(n) - np.arange(n)[:, None])
    assert is_tree(spanning_tree(scores, n // 2).tolist(), n // 2)


def test_cycles_and_what_hangs_from_them_are_found():
    assert cycles_out(np.array([1, 1, 1, 4, 3, 3]), 6).tolist() == [False] * 3 + [True] * 3
