import numpy as np
from pytest import approx

from spacy_subword.evaluation.calibration import Bin, calibrate


def test_gaps_are_weighted_by_the_size_of_their_bins():
    result = calibrate(np.array([1.0, 1.0, 1.0, 0.25, np.nan]), np.array([True, True, False, True, False]))
    assert result.bins == [Bin(1, 0.25, 1), Bin(3, 1, 2 / 3)]
    assert result.error == approx((0.75 + 3 * (1 / 3)) / 4)


def test_no_confidence_gives_no_result():
    assert calibrate(np.array([np.nan]), np.array([True])) is None
