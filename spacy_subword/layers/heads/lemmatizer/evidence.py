"""The lexicon's evidence for each token's candidate lemmas, as arrays."""

from typing import NamedTuple

import numpy as np

from spacy_subword.layers.heads.lemmatizer.entries import Records
from spacy_subword.layers.heads.lemmatizer.lexicon import Lexicon

N_FEATURES = 4


class Evidence(NamedTuple):
    """One row for each known lemma that an edit makes of a token."""

    tokens: np.ndarray
    edits: np.ndarray
    classes: np.ndarray
    valid: np.ndarray
    #: Whether, and how often, training saw the lemma with this form, and with other forms; then a 1.
    features: np.ndarray
    #: How often it was lower-case and capitalized, with this form and with others.
    casings: np.ndarray


def find_evidence(
    lexicon: Lexicon,
    words: Records,
    own: np.ndarray | None = None,
    hide: np.ndarray | None = None,
) -> Evidence:
    """In training, each token's `own` lemma and casing are left out of the counts, and so is its whole form
    where `hide` is set. The model then meets the lexicon as it will on new text.
    """
    tokens, rows = words.candidates()
    reachable = rows[:, 1] >= 0
    lemmas = np.where(reachable, rows[:, 1], ~rows[:, 1])
    totals = lexicon.lemmas.take(lemmas, axis=0)
    #: With this form: in all, and capitalized. Then the same with other forms.
    counts = np.empty((len(rows), 4), dtype=np.float32)
    counts[:, :2] = rows[:, 2:]
    counts[:, 2:] = (totals[:, :2] - rows[:, 2:]) * reachable[:, None]
    if own is not None and hide is not None:
        is_own = lemmas == own[tokens, 0]
        counts[:, 0] -= is_own
        counts[:, 1] -= is_own * own[tokens, 1]
        counts[hide[tokens], :2] = 0
        left = counts[:, ::2].clip(0).any(axis=1)
        tokens, rows, totals, counts = tokens[left], rows[left], totals[left], counts[left].clip(0)
    features = np.ones((len(counts), N_FEATURES + 1), dtype=np.float32)
    features[:, :2] = counts[:, ::2] > 0
    features[:, 2:4] = np.log1p(counts[:, ::2]) / 2
    counts[:, ::2] -= counts[:, 1::2]
    return Evidence(tokens, rows[:, 0], totals[:, 2], totals[:, 3], features, counts.clip(0))
