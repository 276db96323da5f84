from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.layers.nn import bioul
from spacy_subword.text.entities import to_spans, to_tags

TAGS = bioul.tags(["ORG", "LOC"])
#: By length, the paths that spell their own entities.
LEGAL = {
    n: np.array(
        [
            p
            for p in product(range(9), repeat=n)
            if to_tags(to_spans(t := [TAGS[i] for i in p]), n, "bioul") == t
        ]
    )
    for n in (1, 2, 3, 4)
}


@given(st.lists(st.integers(1, 4), min_size=1, max_size=5), st.integers(0, 999))
def test_the_path_is_the_best_of_the_legal_ones(lengths, seed):
    scores = np.random.default_rng(seed).normal(size=(sum(lengths), len(TAGS))).astype(np.float32)
    starts = np.concatenate([np.arange(n) == 0 for n in lengths])
    expected = [
        LEGAL[n][own[np.arange(n), LEGAL[n]].sum(axis=1).argmax()]
        for n, own in zip(lengths, np.split(scores, np.cumsum(lengths)[:-1]), strict=True)
    ]
    assert bioul.best_legal_path(scores, starts).tolist() == np.concatenate(expected).tolist()
