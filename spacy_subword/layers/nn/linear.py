"""Matrix products in few shapes.

In bfloat16, oneDNN compiles a kernel for each number of rows and keeps a thousand of them, which costs a
millisecond and half a megabyte each.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from spacy_subword.layers.nn.layout import round_up

_ROWS_A_PASS = 2048
#: A head works out this many scores at a time, which stay in the processor's cache.
SCORES_A_PASS = 2**18


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if x.ndim != 2 or not torch.is_autocast_enabled("cpu"):
        return functional.linear(x, weight, bias)
    if len(x) > _ROWS_A_PASS:
        return torch.cat([linear(rows, weight, bias) for rows in x.split(_ROWS_A_PASS)])
    missing = round_up(len(x), 64 if x.requires_grad or len(x) < 128 else 256) - len(x)
    padded = torch.cat([x, x.new_zeros(missing, x.shape[1])]) if missing else x
    return functional.linear(padded, weight, bias)[: len(x)]


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
