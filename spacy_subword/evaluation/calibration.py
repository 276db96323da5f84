"""Whether a pipeline is right as often as it says it is."""

from dataclasses import dataclass

import numpy as np

N_BINS = 10


@dataclass(frozen=True)
class Bin:
    count: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Calibration:
    #: The expected calibration error: the gap between confidence and accuracy, averaged over predictions.
    error: float
    #: Bins of equal width that hold at least one prediction, from least to most confident.
    bins: list[Bin]


def calibrate(confidence: np.ndarray, right: np.ndarray) -> Calibration | None:
    """Predictions whose confidence is NaN are left out; `None` if that leaves nothing."""
    given = ~np.isnan(confidence)
    confidence, right = confidence[given], right[given]
    if not len(confidence):
        return None
    places = (confidence * N_BINS).astype(int).clip(0, N_BINS - 1)
    members = (places == place for place in np.unique(places))
    bins = [
        Bin(int(mask.sum()), float(confidence[mask].mean()), float(right[mask].mean())) for mask in members
    ]
    return Calibration(sum(b.count * abs(b.accuracy - b.confidence) for b in bins) / len(confidence), bins)
