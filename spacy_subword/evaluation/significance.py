"""Whether two pipelines differ by more than chance on the same corpus."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.stats import binomtest

from spacy_subword.errors import InputError
from spacy_subword.evaluation.scores import Evaluation
from spacy_subword.evaluation.tally import Tally, f_score

_RESAMPLES_AT_ONCE = 50


@dataclass(frozen=True)
class Difference:
    score: str
    first: float
    second: float
    #: `second - first`, and its 95% interval.
    difference: float
    low: float
    high: float
    #: Two-sided.
    p_value: float
    test: Literal["McNemar", "bootstrap"]


def compare(
    first: Evaluation, second: Evaluation, *, resamples: int = 2000, seed: int = 0
) -> list[Difference]:
    """Test each score that both have: an accuracy by McNemar's exact test, an F by a paired bootstrap.

    Every interval comes from that bootstrap, which draws whole sentences.
    """
    if (first.gold.words, first.gold.bounds) != (second.gold.words, second.gold.bounds):
        raise InputError("the two evaluations are not of the same sentences")
    if resamples < 1:
        raise InputError(f"a bootstrap needs at least one resample, not {resamples}")
    pairs = {name: (first.tallies[name], second.tallies[name]) for name in _shared_scores(first, second)}
    if not pairs:
        raise InputError("the corpus annotates nothing that both pipelines predict")
    draws = _bootstrap(list(pairs.values()), first.gold.bounds, resamples, seed)
    differences = []
    for (name, (a, b)), drawn in zip(pairs.items(), draws.T, strict=True):
        gap = b.f - a.f
        low, high = np.quantile(drawn, [0.025, 0.975]).tolist()
        if not name.endswith("_f") and all(np.array_equal(t.gold, t.predicted) for t in (a, b)):
            differences.append(Difference(name, a.f, b.f, gap, low, high, _mcnemar(a, b), "McNemar"))
        else:
            # Centred on zero, the draws stand for the null hypothesis. The margin keeps ties from rounding.
            p_value = (1 + int(np.sum(abs(drawn - gap) >= abs(gap) - 1e-12))) / (1 + resamples)
            differences.append(Difference(name, a.f, b.f, gap, low, high, p_value, "bootstrap"))
    return differences


def _shared_scores(first: Evaluation, second: Evaluation) -> list[str]:
    """Scores of the same items: not unknown words of two training sets, or whole tags of different parts."""
    same_tags = first.predicted.keys() - {"lemma"} == second.predicted.keys() - {"lemma"}
    return [
        name
        for name, tally in first.tallies.items()
        if name in second.tallies
        and np.array_equal(tally.gold, second.tallies[name].gold)
        and (name != "tag" or same_tags)
    ]


def _mcnemar(a: Tally, b: Tally) -> float:
    only_a, only_b = int(np.sum(a.right > b.right)), int(np.sum(b.right > a.right))
    return float(binomtest(only_a, only_a + only_b).pvalue) if only_a + only_b else 1.0


def _bootstrap(pairs: list[tuple[Tally, Tally]], bounds: list[int], resamples: int, seed: int) -> np.ndarray:
    """(resamples, n_pairs): the second F less the first, on sentences drawn with replacement."""
    counts = np.array([[tally.by_sentence(bounds).arrays for tally in pair] for pair in pairs], dtype=float)
    n_sentences, random, draws = len(bounds) - 1, np.random.default_rng(seed), []
    for done in range(0, resamples, _RESAMPLES_AT_ONCE):
        chosen = random.integers(n_sentences, size=(min(_RESAMPLES_AT_ONCE, resamples - done), n_sentences))
        weights = np.array([np.bincount(row, minlength=n_sentences) for row in chosen], dtype=float)
        totals = np.tensordot(weights, counts, axes=(1, 3))  # (draws, n_pairs, 2 pipelines, 3 counts)
        scores = f_score(*np.moveaxis(totals, -1, 0))
        draws.append(scores[..., 1] - scores[..., 0])
    return np.concatenate(draws)
