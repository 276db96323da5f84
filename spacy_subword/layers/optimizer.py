"""torch's optimizers, driven by the settings and the schedule of thinc's."""

import torch
from thinc.api import Optimizer
from torch import nn

from spacy_subword.layers.part import parts


class TorchOptimizer:
    """AdamW with global clipping, a rate for each part, and lazy updates of sparse tables."""

    def __init__(self, module: nn.Module) -> None:
        factors = {
            weight: part.rate_factor
            for _, part in reversed(list(parts(module)))
            if part.rate_factor != 1
            for weight in part.parameters()
        }
        tables = {child.weight for child in module.modules() if getattr(child, "sparse", False)}
        groups: dict[tuple[bool, bool, float], list[nn.Parameter]] = {}
        for weight in module.parameters():
            if weight.requires_grad:
                key = weight in tables, weight.ndim > 1, factors.get(weight, 1.0)
                groups.setdefault(key, []).append(weight)
        dense, sparse = (
            [
                {"params": weights, "decays": decays, "factor": factor}
                for (is_sparse, decays, factor), weights in groups.items()
                if is_sparse == wanted
            ]
            for wanted in (False, True)
        )
        self._dense = [weight for key, weights in groups.items() if not key[0] for weight in weights]
        self._optimizers: list[torch.optim.Optimizer] = []
        if dense:
            self._optimizers.append(torch.optim.AdamW(dense, fused=True))
        if sparse:
            self._optimizers.append(torch.optim.SparseAdam(sparse))

    def step(self, settings: Optimizer) -> None:
        if settings.grad_clip and self._dense:
            nn.utils.clip_grad_norm_(self._dense, settings.grad_clip, foreach=True)
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = float(settings.learn_rate) * group["factor"]
                group["betas"], group["eps"] = (settings.b1, settings.b2), settings.eps
                group["weight_decay"] = settings.L2 * group["decays"]
            optimizer.step()
            optimizer.zero_grad()
