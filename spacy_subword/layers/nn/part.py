"""The base of every torch module here, whose sizes come from the training data."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from spacy_subword.layers.batch.gold import FitData

CPU = torch.device("cpu")


class Part(nn.Module):
    """A module made in three steps: settings in `__init__`, `data` in `fit`, weights in `build`.

    Loading restores `data` and calls `build`, never `fit`, so only `fit` may open a path or the network.
    Parts inside a part are made in `__init__`, and are fitted and built before it.
    """

    #: Scales the optimizer's learning rate for this part and those inside it.
    rate_factor = 1.0

    def __init__(self) -> None:
        super().__init__()
        #: Vocabularies and labels: whatever msgpack can hold.
        self.data: dict[str, Any] = {}
        #: The dropout rate of the current update.
        self.drop = 0.0
        self.device = CPU

    def fit(self, corpus: FitData) -> Mapping[str, Tensor] | None:
        """Fill in `data`, and return any pretrained weights.

        For fine-tuning, `data` is there already and may only be appended to: weights keep their rows.
        """
        return None

    def build(self) -> None:
        """Make the weights and the lookup tables that `data` calls for."""

    def forget(self) -> None:
        """Drop whatever was computed from the weights, which have changed."""

    def extend(self, name: str, values: Iterable[Any]) -> None:
        """Append the values that the list `data[name]` lacks. A tuple is stored as a list."""
        known = [tuple(value) if isinstance(value, list) else value for value in self.data.get(name, [])]
        merged = dict.fromkeys([*known, *values])
        self.data[name] = [list(value) if isinstance(value, tuple) else value for value in merged]

    def a_pass(self, n_rows: int) -> int:
        """How many rows to work on at a time, if `n_rows` stay in a CPU's cache. A GPU wants more."""
        return n_rows * (1 if self.device == CPU else 16)

    def tensor(self, values: Any, dtype: Any = np.int64) -> Tensor:
        tensor = torch.from_numpy(np.asarray(values, dtype))
        return tensor if self.device == CPU else tensor.to(self.device, non_blocking=True)

    def dropout(self, x: Tensor, scale: float = 1.0) -> Tensor:
        if not self.training or not self.drop * scale:
            return x
        if not x.is_cpu:
            return nn.functional.dropout(x, min(self.drop * scale, 0.99))
        # Drawing one byte a value is many times faster on a CPU than torch's own dropout.
        cut = min(round(256 * self.drop * scale), 255)
        bits = torch.empty(x.numel() // 8 + 1, dtype=torch.int64, device=x.device).random_(-(2**63), None)
        kept = bits.view(torch.uint8)[: x.numel()].view(x.shape).ge_(cut)
        return x * kept.to(x.dtype).mul_(256 / (256 - cut))


def parts(root: nn.Module) -> Iterator[tuple[str, Part]]:
    """Every part with its path, inner ones first."""
    return ((name, part) for name, part in reversed(list(root.named_modules())) if isinstance(part, Part))


def numbered[T](values: Iterable[T], start: int = 0) -> dict[T, int]:
    return {value: i for i, value in enumerate(values, start)}


def array(x: Tensor) -> np.ndarray:
    return x.float().numpy(force=True)


def best_columns(scores: Tensor) -> np.ndarray:
    """On a CPU, NumPy finds them several times faster than torch."""
    return array(scores).argmax(axis=1) if scores.is_cpu else scores.argmax(dim=1).numpy(force=True)
