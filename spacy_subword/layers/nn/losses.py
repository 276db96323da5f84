"""The loss that heads share."""

import torch
from torch import Tensor

#: Stands for a log-probability of minus infinity, and keeps sums and gradients finite.
IMPOSSIBLE = -1e4


def log_likelihood(scores: Tensor, right: Tensor, smoothing: float = 0.0) -> Tensor:
    """Minus the log of the total probability of each row's `right` classes. A row with none counts 0."""
    log_probs = scores.float().log_softmax(dim=1)
    cells = right.flatten().nonzero()[:, 0]
    rows, picked = cells // scores.shape[1], log_probs.flatten().index_select(0, cells)
    peaks = picked.new_zeros(len(scores)).scatter_reduce(0, rows, picked.detach(), "amax", include_self=False)
    totals = torch.zeros_like(peaks).index_add(0, rows, (picked - peaks[rows]).exp())
    scored = totals > 0
    losses = -peaks - (totals + ~scored).log()
    if smoothing:  # the floor leaves impossible classes out
        losses = losses.lerp(-log_probs.clamp(min=-50).mean(dim=1), smoothing)
    return (losses * scored).sum()
