"""Sequences of any lengths, laid out in one dense grid for a recurrent layer."""

from collections.abc import Iterator

import numpy as np

#: Longer sequences are cut into windows, which read `_MARGIN` more steps on each side.
WINDOW = 256
_MARGIN = 12


class Layout:
    """A grid of `n_steps` by `n_rows` cells. Each row holds several sequences, an empty cell apart."""

    def __init__(self, lengths: np.ndarray) -> None:
        total = int(lengths.sum())
        if len(lengths) == 1 and total <= WINDOW:
            self.n_steps, self.n_rows = round_up(total), 1
            #: The cell of each item, and the item in each cell (`total` for none).
            self.cells = np.arange(total)
            self.items = np.minimum(np.arange(self.n_steps), total)
            return
        starts = lengths.cumsum() - lengths
        sizes, before, after = lengths, None, None
        if lengths.max() > WINDOW:
            starts, sizes, before, after = np.array(list(_windows(starts.tolist(), lengths.tolist()))).T
        self.n_steps = round_up(int(sizes.max()))
        steps, rows, n_rows = _pack(sizes, self.n_steps)
        self.n_rows = round_up(n_rows) if n_rows > 4 else n_rows

        within = ramps(sizes)
        cells = (steps * self.n_rows + rows).repeat(sizes) + within * self.n_rows
        self.items = np.full(self.n_steps * self.n_rows, total)
        self.items[cells] = starts.repeat(sizes) + within
        if before is not None:
            cells = cells[(within >= before.repeat(sizes)) & (within < (sizes - after).repeat(sizes))]
        self.cells = cells


def ramps(sizes: np.ndarray) -> np.ndarray:
    """`range(size)` for each size, one after another."""
    ends = sizes.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) - (ends - sizes).repeat(sizes)


def round_up(n: int, least_unit: int = 4) -> int:
    """To one of few sizes, since oneDNN compiles a kernel for each shape."""
    unit = max(least_unit, 1 << max(n.bit_length() - 4, 0))
    return -(-n // unit) * unit


def _windows(starts: list[int], lengths: list[int]) -> Iterator[tuple[int, int, int, int]]:
    """Start, size and the two margins of each window."""
    for start, length in zip(starts, lengths, strict=True):
        stride = WINDOW if length <= WINDOW else WINDOW - 2 * _MARGIN
        for at in range(0, length, stride):
            own = min(stride, length - at)
            before, after = min(_MARGIN, at), min(_MARGIN, length - at - own)
            yield start + at - before, before + own + after, before, after


def _pack(sizes: np.ndarray, n_steps: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The first step and the row of each sequence. A row takes the longest left that fit."""
    waiting: list[list[int]] = [[] for _ in range(n_steps + 1)]
    for i, size in enumerate(sizes.tolist()):
        waiting[size].append(i)
    places, left, row, longest = [0] * len(sizes), len(sizes) - len(waiting[0]), 0, n_steps
    while left:
        while not waiting[longest]:
            longest -= 1
        step, size = 0, longest
        while size > 0:
            if waiting[size]:
                places[waiting[size].pop()] = row * n_steps + step
                step, left = step + size + 1, left - 1
                size = min(size, n_steps - step)
            else:
                size -= 1
        row += 1
    rows, steps = np.divmod(np.array(places), n_steps)
    return steps, rows, row
