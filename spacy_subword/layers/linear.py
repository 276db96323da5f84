"""Matrix products in few shapes.

In bfloat16, oneDNN compiles a kernel for each number of rows and keeps a thousand of them, which costs a
millisecond and half a megabyte each.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from spacy_subword.layers.layout import round_up


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if x.ndim != 2 or not torch.is_autocast_enabled("cpu"):
        return functional.linear(x, weight, bias)
    padded = torch.cat([x, x.new_zeros(round_up(len(x), 64) - len(x), x.shape[1])])
    return functional.linear(padded, weight, bias)[: len(x)]


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
