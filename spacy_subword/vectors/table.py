"""Pretrained vectors together with the segmenter that indexes them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from spacy_subword.errors import InputError
from spacy_subword.vectors.segmenter import Segmenter

Kind = Literal["bpemb", "transformer", "fasttext"]
Vectors = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class VectorTable:
    segmenter: Segmenter
    #: [segmenter.size, width]
    vectors: Vectors
    kind: Kind

    def __post_init__(self) -> None:
        if len(self.vectors) != self.segmenter.size:
            raise InputError(f"there are {len(self.vectors):,} vectors for {self.segmenter.size:,} pieces")
        if not np.isfinite(self.vectors).all():
            raise InputError("the vectors hold NaN or infinite values")
