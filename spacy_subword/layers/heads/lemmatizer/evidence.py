"""The lexicon's evidence for each token's candidate lemmas, as arrays."""

from typing import NamedTuple

import numpy as np

from spacy_subword.layers.heads.lemmatizer.entries import Records
from spacy_subword.layers.heads.lemmatizer.lexicon import (
    CLASS,
    EDIT,
    LEMMA,
    PAIR_COUNTS,
    TOTALS,
    VALID,
    Lexicon,
)

N_FEATURES = 4
#: The columns of the counts: with this form, in all and capitalized, then the same with other forms.
_HERE, _ELSEWHERE, _ALL, _CAPITALIZED = slice(0, 2), slice(2, 4), slice(0, 4, 2), slice(1, 4, 2)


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
    lexicon: Lexicon, words: Records, own: np.ndarray | None = None, hide: np.ndarray | None = None
) -> Evidence:
    """In training, each token's `own` lemma and casing are left out of the counts, and so is its whole form
    where `hide` is set. The model then meets the lexicon as it will on new text.
    """
    tokens, rows = words.candidates()
    reachable = rows[:, LEMMA] >= 0
    lemmas = np.where(reachable, rows[:, LEMMA], ~rows[:, LEMMA])
    totals = lexicon.lemmas.take(lemmas, axis=0)
    counts = np.empty((len(rows), 4), dtype=np.float32)
    counts[:, _HERE] = rows[:, PAIR_COUNTS]
    counts[:, _ELSEWHERE] = (totals[:, TOTALS] - rows[:, PAIR_COUNTS]) * reachable[:, None]
    if own is not None and hide is not None:
        lemma, has_capital = own[tokens].T
        counts[:, _HERE] -= np.column_stack([lemmas == lemma, (lemmas == lemma) * has_capital])
        counts[hide[tokens], _HERE] = 0
        left = counts[:, _ALL].clip(0).any(axis=1)
        tokens, rows, totals, counts = tokens[left], rows[left], totals[left], counts[left].clip(0)
    features = np.ones((len(counts), N_FEATURES + 1), dtype=np.float32)
    features[:, :2] = counts[:, _ALL] > 0
    features[:, 2:4] = np.log1p(counts[:, _ALL]) / 2
    counts[:, _ALL] -= counts[:, _CAPITALIZED]
    return Evidence(tokens, rows[:, EDIT], totals[:, CLASS], totals[:, VALID], features, counts.clip(0))
