"""A BiLSTM on given weights. These are the only private calls to torch, and a test holds them to `nn.LSTM`.

`weights` are the input matrix, the state matrix and two biases of the forward direction, then of the other.
"""

from typing import Any

import torch
from torch import Tensor

from spacy_subword.layers.nn.precision import uses_bfloat16

_LSTM_MODE = 2


def laid_out(weights: list[Tensor]) -> list[Tensor]:
    """In oneDNN's layout, for prediction. Laying them out at every call is a third of a sentence's time."""
    dtype, width = weights[0].dtype, weights[1].shape[1]
    supported = dtype == torch.float32 or (dtype == torch.bfloat16 and uses_bfloat16("cpu"))
    if (
        supported
        and weights[0].is_cpu
        and torch.backends.mkldnn.is_available()
        and torch.backends.mkldnn.enabled
    ):
        reorder = torch.ops.mkldnn._reorder_mkldnn_rnn_layer_weight
        for at in (0, 4):
            weights[at : at + 2] = reorder(*weights[at : at + 2], width, at > 0, True, False)
    return weights


def in_one_block(weights: list[Tensor]) -> list[Tensor]:
    """Views of one buffer in the order that cuDNN reads: matrices before biases."""
    order = [0, 1, 4, 5, 2, 3, 6, 7]
    parts = torch.cat([weights[n].flatten() for n in order]).split([weights[n].numel() for n in order])
    return [parts[order.index(n)].view(weight.shape) for n, weight in enumerate(weights)]


def run_bilstm(grid: Tensor, weights: list[Tensor], width: int, training: bool) -> Tensor:
    """[steps, rows, inputs] to [steps, rows, 2 * width]"""
    zeros = grid.new_zeros(2, grid.shape[1], width)
    if not weights[0].is_mkldnn:
        return torch.lstm(grid, (zeros, zeros), weights, True, 1, 0.0, training, True, False)[0]
    run: Any = torch.mkldnn_rnn_layer
    settings: Any = [], _LSTM_MODE, width, 1, True, True, False, False
    halves = [run(grid, *weights[at : at + 4], *zeros, at > 0, *settings)[0] for at in (0, 4)]
    return torch.cat(halves, dim=2)
