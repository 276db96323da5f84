"""Texts of any length as overlapping windows of pieces, batched with little padding."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

#: A larger batch falls out of the processor's cache.
_PIECES_A_BATCH = 2048
#: One more pass over the weights costs about as much as this many pieces do.
_PADDING_A_BATCH, _PADDING_ON_A_GPU = 64, 4096


class Window(NamedTuple):
    """It reads the pieces from `start` to `end`, and answers for those from `own_start` to `own_end`."""

    start: int
    own_start: int
    own_end: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start


def cut(lengths: Sequence[int], size: int) -> Iterator[Window]:
    """Windows of at most `size` over texts that lie one after another. Each piece has one owner."""
    margin, start = size // 8, 0
    for length in lengths:
        end = start + length
        n_windows = min(length, 1) if length <= size else -(-length // (size - 2 * margin))
        for n in range(n_windows):
            own_start, own_end = start + length * n // n_windows, start + length * (n + 1) // n_windows
            yield Window(max(own_start - margin, start), own_start, own_end, min(own_end + margin, end))
        start = end


def batches(windows: Iterator[Window], scale: int = 1) -> Iterator[list[Window]]:
    """Windows of nearly one size together, the longest first. `scale` is for a larger device."""
    batch: list[Window] = []
    padding = 0
    for window in sorted(windows, key=lambda window: -window.size):
        if batch:
            padding += batch[0].size - window.size
            if (
                padding > (_PADDING_A_BATCH if scale == 1 else _PADDING_ON_A_GPU)
                or len(batch) * batch[0].size >= scale * _PIECES_A_BATCH
            ):
                yield batch
                batch, padding = [], 0
        batch.append(window)
    if batch:
        yield batch


class WindowGrid:
    """A batch as rows of piece ids, each between the special pieces `before` and `after`."""

    def __init__(self, batch: list[Window], pieces: np.ndarray, before: list[int], after: list[int]) -> None:
        shape = len(batch), len(before) + batch[0].size + len(after)
        self.ids, self.mask = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=np.int64)
        cells = []
        for row, window in enumerate(batch):
            ids = [*before, *pieces[window.start : window.end].tolist(), *after]
            self.ids[row, : len(ids)], self.mask[row, : len(ids)] = ids, 1
            shift = row * shape[1] + len(before) - window.start
            cells.append(np.arange(window.own_start, window.own_end) + shift)
        #: The pieces that this batch answers for, and their cells in the flattened grid.
        self.owned = np.concatenate([np.arange(window.own_start, window.own_end) for window in batch])
        self.cells = np.concatenate(cells)
