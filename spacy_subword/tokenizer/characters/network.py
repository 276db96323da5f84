"""Embeddings and evidence, one BiLSTM, and a score for each label at each character."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from spacy_subword.layers.nn.layout import Layout
from spacy_subword.layers.nn.lstm import LSTMStack
from spacy_subword.layers.nn.part import Part, parts
from spacy_subword.tokenizer.characters.features import N_COLUMNS, N_KEYS

_KEY_WIDTH, WIDTH = 24, 96


class Network(Part):
    """It runs on the CPU, a text at a time, and predicts in float32."""

    def __init__(self, n_keys: int, n_labels: int) -> None:
        super().__init__()
        #: Row 0, for an unknown key, stays zero.
        self.table = nn.Parameter(torch.zeros(n_keys + 1, _KEY_WIDTH))
        self.mix = nn.Linear(N_KEYS * _KEY_WIDTH + 2 * N_COLUMNS, WIDTH)
        self.lstm = LSTMStack(WIDTH, 1)
        self.lstm.resize(WIDTH)
        self.output = nn.Linear(2 * WIDTH, n_labels)

    def forward(self, rows: np.ndarray, evidence: np.ndarray, layout: Layout) -> Tensor:
        """[characters, N_KEYS] rows of the table and [characters, N_COLUMNS] to [characters, 2 * WIDTH]."""
        known = torch.from_numpy(evidence).float()
        x = torch.cat([embedding(self.tensor(rows), self.table, 0).flatten(1), known / 128, known.sign()], 1)
        return self.dropout(self.lstm(self.mix(x).relu(), layout))

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: weight.half().numpy() for name, weight in self.state_dict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Ready to predict."""
        with torch.random.fork_rng(devices=[]):  # the caller's random state is left alone
            network = cls(len(arrays["table"]) - 1, len(arrays["output.bias"]))
        network.load_state_dict({name: torch.tensor(weight) for name, weight in arrays.items()})
        for _, part in parts(network):
            part.forget()
        return network.eval()
