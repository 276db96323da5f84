"""The counts behind a score."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tally:
    """Right, gold and predicted items, counted at the gold word where each starts.

    Every score is the F of a tally. With one prediction for each gold item, that is the accuracy.
    """

    right: np.ndarray
    gold: np.ndarray
    predicted: np.ndarray

    def where(self, mask: np.ndarray) -> Tally:
        """The items that start at the chosen words."""
        return Tally(self.right * mask, self.gold * mask, self.predicted * mask)

    def by_sentence(self, bounds: list[int]) -> Tally:
        return Tally(*(np.add.reduceat(counts, bounds[:-1], dtype=int) for counts in self.arrays))

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.right, self.gold, self.predicted

    @property
    def support(self) -> int:
        return int(self.gold.sum())

    @property
    def precision(self) -> float:
        return int(self.right.sum()) / max(1, int(self.predicted.sum()))

    @property
    def recall(self) -> float:
        return int(self.right.sum()) / max(1, self.support)

    @property
    def f(self) -> float:
        return float(f_score(*(counts.sum() for counts in self.arrays)))


def f_score(right: np.ndarray, gold: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return 2 * right / np.maximum(1, gold + predicted)
