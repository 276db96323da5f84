"""GloVe (Pennington, Socher and Manning 2014), fitted by alternating least squares."""

import warnings
from collections.abc import Iterable

import numpy as np
import torch
from scipy.sparse import coo_array, csr_array, eye_array
from torch import Tensor

#: Past this many distinct pairs, the rarer half is dropped.
MOST_PAIRS = 40_000_000
#: A pair that is this common has full weight in the loss, as in BPEmb.
_FULL_WEIGHT = 10
#: Pulls the vectors of rare pieces to zero, which a few pairs would otherwise fit exactly.
_RIDGE = 3.0
#: Steps of conjugate gradients for each least-squares problem.
_N_STEPS = 4


def count_pairs(blocks: Iterable[np.ndarray], size: int, window: int) -> csr_array:
    """[size, size], symmetric: each meeting of two ids, over their distance. An id of -1 ends a text."""
    counts = csr_array((size, size), dtype=np.float32)
    for ids in blocks:
        texts = (ids < 0).cumsum()[ids >= 0]
        ids, block = ids[ids >= 0], csr_array((size, size), dtype=np.float32)
        for distance in range(1, min(window + 1, len(ids))):
            near = texts[:-distance] == texts[distance:]
            pairs = ids[:-distance][near], ids[distance:][near]
            block += coo_array((np.full(near.sum(), 1 / distance, np.float32), pairs), (size, size))
        counts += block + block.T
        if counts.nnz > MOST_PAIRS:
            counts.data[counts.data <= np.median(counts.data)] = 0
            counts.eliminate_zeros()
    return counts


def fit_glove(counts: csr_array, width: int, epochs: int, seed: int) -> np.ndarray:
    """[size, width]: the sum of each id's two vectors. An id that meets no other gets a small random one."""
    generator = torch.Generator().manual_seed(seed)
    start = 0.1 * torch.randn(2, counts.shape[0], width + 1, generator=generator)
    own, other = start  # the last column is the bias
    pairs = _Pairs(counts if counts.nnz else eye_array(counts.shape[0], dtype=np.float32, format="csr"))
    for _ in range(2 * epochs):  # the counts are symmetric, so the two sides can swap places
        own, other = other, pairs.refit(own, other)
    vectors = (own + other)[:, :-1]
    return torch.where(
        torch.from_numpy(counts.sum(axis=1) > 0)[:, None], vectors, 0.1 * start[0, :, :-1]
    ).numpy()


class _Pairs:
    """The loss: the sum over pairs of `weight * (own @ other + both biases - log(count)) ** 2`."""

    def __init__(self, counts: csr_array) -> None:
        counts.sort_indices()
        self._rows, self._columns, values = map(
            torch.from_numpy, (counts.indptr, counts.indices, counts.data)
        )
        self._weights = (values / _FULL_WEIGHT).clamp(max=1) ** 0.75
        self._targets = values.log() - values.log() @ self._weights / self._weights.sum()

    def refit(self, own: Tensor, other: Tensor) -> Tensor:
        """Improve every row of `own` at once, with `other` held still."""
        inputs = torch.cat([other[:, :-1], torch.ones(len(other), 1)], dim=1)
        weights = self._matrix(self._weights)

        def curvature(rows: Tensor) -> Tensor:
            products = torch.sparse.sampled_addmm(weights, rows, inputs.T, beta=0).values()
            return self._matrix(self._weights * products) @ inputs + _RIDGE * rows

        wanted = self._weights * (self._targets - other[:, -1].index_select(0, self._columns))
        direction = residual = self._matrix(wanted) @ inputs - curvature(own)
        for _ in range(_N_STEPS):
            curved, size = curvature(direction), _dots(residual, residual)
            step = size / _dots(direction, curved)
            own, residual = own + step * direction, residual - step * curved
            direction = residual + _dots(residual, residual) / size * direction
        return own

    def _matrix(self, values: Tensor) -> Tensor:
        shape = (len(self._rows) - 1,) * 2
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the format is in beta
            return torch.sparse_csr_tensor(self._rows, self._columns, values, shape, check_invariants=False)


def _dots(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(dim=1, keepdim=True) + 1e-20
