"""Whether two pipelines, or two set-ups, differ by more than chance on the same data."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean, variance

import numpy as np
lazy from scipy.special import stdtr, stdtrit

from spacy_subword.errors import InputError
from spacy_subword.evaluation.scores import TAGS, Evaluation
from spacy_subword.evaluation.tally import Tally, f_score

#: A score that rests on fewer sentences gets no interval and no p-value.
FEWEST_SENTENCES = 10
_RESAMPLES_AT_ONCE = 50


@dataclass(frozen=True)
class Difference:
    score: str
    first: float
    second: float
    #: `second - first`, and its 95% interval, which leaves out 0 exactly when `p_value` is under 0.05.
    difference: float
    low: float | None
    high: float | None
    #: Two-sided.
    p_value: float | None
    #: The test's name, or why there is none.
    test: str


def compare(
    first: Evaluation, second: Evaluation, *, resamples: int = 2000, seed: int = 0
) -> list[Difference]:
    """Test each score that both have, by a paired permutation test of whole sentences.

    Swapping the two outputs on a random half of the sentences leaves the difference as large as it was
    exactly when that half does not favour the same side. So the differences on random halves give the
    p-value, and their middle 95% are the differences that the test does not reject (Hartigan's subsample
    values). This is exact for an accuracy, and close for an F score.
    """
    if (first.gold.words, first.gold.bounds) != (second.gold.words, second.gold.bounds):
        raise InputError("the two evaluations are not of the same sentences")
    if resamples < 1:
        raise InputError(f"the test needs at least one resample, not {resamples}")
    pairs = {name: (first.tallies[name], second.tallies[name]) for name in shared_scores(first, second)}
    if not pairs:
        raise InputError("the corpus annotates nothing that both pipelines predict")
    totals = {name: [tally.by_sentence(first.gold.bounds) for tally in pair] for name, pair in pairs.items()}
    halves = np.sort(_on_halves(list(totals.values()), resamples, seed), axis=0)
    #: The most halves that may fall on one side of a difference that is rejected.
    tail = ceil((resamples + 1) / 40) - 2
    differences = []
    for (name, (a, b)), drawn in zip(totals.items(), halves.T, strict=True):
        scores = name, a.f, b.f, b.f - a.f
        if np.count_nonzero(a.gold) < FEWEST_SENTENCES:
            differences.append(Difference(*scores, None, None, None, "too few sentences"))
            continue
        against = min(int(np.sum(drawn <= 0)), int(np.sum(drawn >= 0)))
        low, high = drawn[[tail, -1 - tail]].tolist() if tail >= 0 else (-1.0, 1.0)
        differences.append(
            Difference(*scores, low, high, min(1, 2 * (1 + against) / (1 + resamples)), "permutation")
        )
    return differences


def shared_scores(first: Evaluation, second: Evaluation) -> list[str]:
    """Scores of the same items: not unknown words of two training sets, or whole tags of different parts."""
    same_tags = first.predicted.keys() & TAGS == second.predicted.keys() & TAGS
    return [
        name
        for name, tally in first.tallies.items()
        if name in second.tallies
        and np.array_equal(tally.gold, second.tallies[name].gold)
        and (name != "tag" or same_tags)
    ]


def _on_halves(pairs: list[list[Tally]], resamples: int, seed: int) -> np.ndarray:
    """(resamples, n_pairs): the second F less the first, where each sentence is in with a chance of half."""
    counts = np.array([[tally.arrays for tally in pair] for pair in pairs], dtype=float)
    random, draws = np.random.default_rng(seed), []
    for done in range(0, resamples, _RESAMPLES_AT_ONCE):
        chosen = random.integers(2, size=(min(_RESAMPLES_AT_ONCE, resamples - done), counts.shape[-1]))
        totals = np.tensordot(
            chosen.astype(float), counts, axes=(1, 3)
        )  # (draws, n_pairs, 2 pipelines, 3 counts)
        scores = f_score(*np.moveaxis(totals, -1, 0))
        draws.append(scores[..., 1] - scores[..., 0])
    return np.concatenate(draws)


def compare_runs(
    score: str, first: Sequence[float], second: Sequence[float], shared: float = 0.0
) -> Difference:
    """A paired t-test of two set-ups' scores, on the same splits or seeds.

    Splits of one corpus share most of their training data, so their results vary less than new data would.
    `shared`, the size of a test set over that of its training set, corrects for it (Nadeau and Bengio 2003).
    """
    gaps = [b - a for a, b in zip(first, second, strict=True)]
    scores = score, fmean(first), fmean(second), (gap := fmean(gaps))
    if len(gaps) < 2:
        return Difference(*scores, None, None, None, "too few runs")
    if not (error := sqrt(variance(gaps) * (1 / len(gaps) + shared))):
        return Difference(*scores, None, None, None, "no variation")
    margin = error * float(stdtrit(len(gaps) - 1, 0.975))
    return Difference(
        *scores, gap - margin, gap + margin, 2 * float(stdtr(len(gaps) - 1, -abs(gap) / error)), "t"
    )
