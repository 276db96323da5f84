"""A BiLSTM over sequences of different lengths that is exact, dense and a single call."""

from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from spacy_subword.errors import InputError
from spacy_subword.layers.nn.kernels import in_one_block, laid_out, run_bilstm
from spacy_subword.layers.nn.layout import Layout
from spacy_subword.layers.nn.part import Part

#: Shuts every gate, and overflows no floating-point type.
_SHUT = -1e4
#: Bounds the kernel's working memory, and keeps it near the processor's cache.
_CELLS_A_PASS = 12_288


class BiLSTM(Part):
    """One layer. An extra input marks the empty cells of a layout and shuts the gates there.

    That zeroes the state in both directions, so no sequence sees padding or its neighbours in the row.
    Packed sequences give the same result at 2.4 times the cost on a CPU.
    """

    def __init__(self, hidden_width: int) -> None:
        super().__init__()
        self.hidden_width = hidden_width

    def resize(self, input_width: int) -> None:
        gates, bound = 4 * self.hidden_width, self.hidden_width**-0.5
        self.input_weight = nn.Parameter(torch.empty(2, gates, input_width).uniform_(-bound, bound))
        self.state_weight = nn.Parameter(torch.empty(2, gates, self.hidden_width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(2 * gates))

    def forget(self) -> None:
        self._ready: dict[torch.dtype, list[Tensor]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_ready": {}}  # oneDNN's tensors cannot be copied

    def forward(self, x: Tensor, layout: Layout) -> Tensor:
        """[items, input_width] to [cells, 2 * hidden_width]: forward states, then backward ones."""
        kind = x.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
        if torch.is_grad_enabled():
            weights = self._weights(dtype)
        elif (weights := self._ready.get(dtype, [])) == []:
            weights = self._ready[dtype] = laid_out(self._weights(dtype))
        marked = pad(x.to(dtype), (0, 1, 0, 1))
        marked[-1, -1] = 1
        items, passes = layout.items.reshape(layout.n_steps, layout.n_rows), []
        n_rows = self.a_pass(_CELLS_A_PASS) // layout.n_steps
        with torch.autocast(kind, enabled=False) if dtype != torch.float32 else nullcontext():
            for at in range(0, layout.n_rows, n_rows):
                grid = embedding(self.tensor(items[:, at : at + n_rows]), marked)
                passes.append(run_bilstm(grid, weights, self.hidden_width, self.training))
        return (torch.cat(passes, dim=1) if passes[1:] else passes[0]).flatten(0, 1)

    def _weights(self, dtype: torch.dtype) -> list[Tensor]:
        inputs = pad(self.input_weight.to(dtype), (0, 1), value=_SHUT)
        biases = self.bias.to(dtype).view(2, -1)
        directions = zip(inputs, self.state_weight.to(dtype), biases, torch.zeros_like(biases), strict=True)
        weights = [weight for direction in directions for weight in direction]
        return in_one_block(weights) if biases.is_cuda else weights


class LSTMStack(Part):
    """BiLSTM layers with dropout before each, and residual connections past the first."""

    def __init__(self, hidden_width: int, depth: int) -> None:
        super().__init__()
        if hidden_width < 1 or depth < 1:
            raise InputError(f"an LSTM needs a positive width and depth, not {hidden_width} and {depth}")
        self.hidden_width, self.width = hidden_width, 2 * hidden_width
        self.layers = nn.ModuleList(BiLSTM(hidden_width) for _ in range(depth))

    def resize(self, input_width: int) -> None:
        for n, layer in enumerate(self.layers):
            assert isinstance(layer, BiLSTM)
            layer.resize(self.width if n else input_width)

    def finals(self, x: Tensor, lengths: np.ndarray, drop_scale: float = 1.0) -> Tensor:
        """[sequences, width]: the state in which each direction ends. No sequence is empty."""
        layout, ends = Layout(lengths), lengths.cumsum()
        rows = np.array([ends - 1, ends - lengths]).T
        if len(self.layers) == 1:  # the other states need not be gathered
            states, rows = self.layers[0](self.dropout(x, drop_scale), layout), layout.cells[rows]
        else:
            states = self(x, layout, drop_scale)
        halves = self.tensor((2 * rows + [0, 1]).ravel())
        return states.view(-1, self.hidden_width).index_select(0, halves).view(-1, self.width)

    def forward(self, x: Tensor, layout: Layout, drop_scale: float = 1.0) -> Tensor:
        """[items, input_width] to [items, width]."""
        cells = self.tensor(layout.cells)
        for n, layer in enumerate(self.layers):
            states = layer(self.dropout(x, drop_scale), layout).index_select(0, cells)
            x = x + states if n else states
        return x
