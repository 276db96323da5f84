"""A bounded store of one vector a word."""

from collections.abc import Callable
from threading import Lock

import numpy as np
import torch
from torch import Tensor

CAPACITY = 65_536


class VectorCache:
    """Keyed by orth id, which outlives a memory zone. It starts afresh when it is full."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._slots: dict[int, int] = {}
        self._vectors: Tensor | None = None

    def __reduce__(self) -> tuple[type[VectorCache], tuple[()]]:
        return VectorCache, ()

    def lookup(self, keys: list[int], index: np.ndarray, compute: Callable[[list[int]], Tensor]) -> Tensor:
        """The vectors of `keys[index]`. `keys` are distinct."""
        if len(keys) > CAPACITY:
            vectors = compute(keys).float()
            return vectors.index_select(0, torch.from_numpy(index).to(vectors.device))
        with self._lock:
            if len(self._slots) + len(keys) > CAPACITY:
                self._slots = {}
            slots = self._slots
            if new := [key for key in keys if key not in slots]:
                vectors = compute(new)
                if self._vectors is None:  # untouched pages cost no memory
                    self._vectors = torch.empty(CAPACITY, vectors.shape[1], device=vectors.device)
                self._vectors[len(slots) : len(slots) + len(new)] = vectors
                slots.update(zip(new, range(len(slots), CAPACITY), strict=False))
            assert self._vectors is not None
            rows = np.fromiter(map(slots.__getitem__, keys), np.int64, len(keys))[index]
            return self._vectors.index_select(0, torch.from_numpy(rows).to(self._vectors.device))
