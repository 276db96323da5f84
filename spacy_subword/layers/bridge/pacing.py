"""The optimizer that a pipeline gets when its config names none."""

import spacy
from thinc.api import Optimizer

_PEAK_RATE, _WARMUP_STEPS, _HALF_RATE_STEPS = 8e-3, 40, 500
#: A schedule that warms up starts at 0, and `nlp.update` never moves it on. This rate suits fine-tuning.
_RATE_BEFORE_WARMUP = 2e-4


class PacedOptimizer(Optimizer):
    """spaCy's default Adam, under which a new model of ours follows the recipe of `train`.

    The number of steps is not known, so the rate warms up and then falls without ever reaching 0.
    """

    def __init__(self) -> None:
        super().__init__(1e-3, L2=0.01, use_averages=False)


def settings_at(optimizer: Optimizer, step: int | None) -> Optimizer:
    """What a model of ours goes by at its update of this number, or for `None` if it was loaded."""
    if isinstance(optimizer, PacedOptimizer) and step is not None:
        rate = _PEAK_RATE * min(step / _WARMUP_STEPS, 1) / (1 + (step / _HALF_RATE_STEPS) ** 3) ** 0.7
        return Optimizer(
            max(rate, _RATE_BEFORE_WARMUP) * optimizer.learn_rate / 1e-3, beta2=0.98, L2=0.1, grad_clip=2.0
        )
    if not optimizer.learn_rate and "learn_rate" in optimizer.schedules and step is None:
        return Optimizer(
            _RATE_BEFORE_WARMUP, beta2=optimizer.b2, L2=optimizer.L2, grad_clip=optimizer.grad_clip
        )
    return optimizer


@spacy.registry.optimizers("spacy_subword.Optimizer.v1")
def create_optimizer() -> Optimizer:
    return PacedOptimizer()
