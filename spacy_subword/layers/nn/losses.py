"""The losses that heads share."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from torch import Tensor

#: Stands for a log-probability of minus infinity, and keeps sums and gradients finite.
IMPOSSIBLE = -1e4


def padded(rows: Sequence[Sequence[int]]) -> np.ndarray:
    """[rows, most in a row], filled up with -1."""
    sizes = np.fromiter(map(len, rows), np.int64, len(rows))
    table = np.full((len(rows), int(sizes.max(initial=1))), -1)
    table[np.arange(table.shape[1]) < sizes[:, None]] = list(chain.from_iterable(rows))
    return table


def log_likelihood(scores: Tensor, right: Tensor, smoothing: float = 0.0) -> Tensor:
    """Minus the log of the total probability of each row's `right` classes, which are as `padded` gives.

    A row with none counts 0.
    """
    log_probs, absent = scores.float().log_softmax(dim=1), right < 0
    picked = log_probs.gather(1, right.clamp(min=0))
    losses = -(
        picked.masked_fill(absent, 2 * IMPOSSIBLE).logsumexp(dim=1) if right.shape[1] > 1 else picked[:, 0]
    )
    if smoothing:  # the floor leaves impossible classes out
        losses = losses.lerp(-log_probs.clamp(min=-50).mean(dim=1), smoothing)
    return losses.masked_fill(absent.all(dim=1), 0).sum()


def divergence(scores: Tensor, old_scores: Tensor) -> Tensor:
    """The Kullback-Leibler divergence from the old distributions, whose classes are the first of the new."""
    old = old_scores.detach().float().log_softmax(dim=1)
    return (old.exp() * (old - scores.float().log_softmax(dim=1)[:, : old.shape[1]])).sum()
