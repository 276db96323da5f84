"""torch's optimizers, driven by the settings and the schedule of thinc's."""

from typing import Any

import torch
from thinc.api import Optimizer
from torch import Tensor, nn
from torch.optim.adamw import adamw

from spacy_subword.layers.nn.part import parts


class TorchOptimizer:
    """AdamW with global clipping, a rate for each part, and lazy updates of sparse tables.

    AdamW is called as a function, since making any `torch.optim.Optimizer` imports torch's compiler, which
    takes seconds.
    """

    def __init__(self, module: nn.Module) -> None:
        factors = {
            weight: part.rate_factor
            for _, part in reversed(list(parts(module)))
            if part.rate_factor != 1
            for weight in part.parameters()
        }
        tables = {child.weight for child in module.modules() if getattr(child, "sparse", False)}
        #: By whether they decay, and by the factor of their rate.
        self._groups: dict[tuple[bool, float], list[Tensor]] = {}
        #: Each dense weight's two moving averages, and its number of steps.
        self._states: dict[Tensor, tuple[Tensor, Tensor, Tensor]] = {}
        sparse = []
        for weight in (weight for weight in module.parameters() if weight.requires_grad):
            factor = factors.get(weight, 1.0)
            if weight in tables:
                sparse.append({"params": [weight], "factor": factor})
            else:
                self._groups.setdefault((weight.ndim > 1, factor), []).append(weight)
                self._states[weight] = (
                    torch.zeros_like(weight),
                    torch.zeros_like(weight),
                    weight.new_zeros(()),
                )
        self._sparse = torch.optim.SparseAdam(sparse) if sparse else None

    def state_dict(self) -> dict[str, Any]:
        return {"dense": list(self._states.values()), "sparse": self._sparse and self._sparse.state_dict()}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        for own, theirs in zip(self._states.values(), saved["dense"], strict=True):
            for tensor, values in zip(own, theirs, strict=True):
                tensor.copy_(values)
        if self._sparse is not None:
            self._sparse.load_state_dict(saved["sparse"])

    def step(self, settings: Optimizer) -> None:
        rate = float(settings.learn_rate)
        if settings.grad_clip and self._states:
            nn.utils.clip_grad_norm_(list(self._states), settings.grad_clip, foreach=True)
        for (decays, factor), group in self._groups.items():
            self._step_dense(group, settings, rate * factor, settings.L2 * decays)
        if self._sparse is not None:
            for table in self._sparse.param_groups:
                table.update(lr=rate * table["factor"], betas=(settings.b1, settings.b2), eps=settings.eps)
            self._sparse.step()
            self._sparse.zero_grad()

    @torch.no_grad()
    def _step_dense(self, group: list[Tensor], settings: Optimizer, rate: float, decay: float) -> None:
        gradients = {weight: weight.grad for weight in group if weight.grad is not None}
        if not gradients:
            return
        means, squares, steps = map(list, zip(*map(self._states.__getitem__, gradients), strict=True))
        adamw(
            list(gradients),
            list(gradients.values()),
            means,
            squares,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=settings.b1,
            beta2=settings.b2,
            lr=rate,
            weight_decay=decay,
            eps=settings.eps,
            maximize=False,
        )
        for weight in gradients:
            weight.grad = None
