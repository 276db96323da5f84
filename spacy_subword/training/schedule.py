"""A preset's schedule, which is for a corpus of 20,000 words, scaled to the one at hand."""

from math import ceil
from typing import Any

from pydantic import BaseModel, PositiveFloat, PositiveInt

BATCHER = "spacy_subword.Batcher.v1"
_REFERENCE_WORDS = 20_000
_N_EVALUATIONS = 8
#: Beside a teacher's labels, the gold data is repeated until it is this fraction of their size.
_GOLD_SHARE = 0.25


class Schedule(BaseModel, extra="forbid", allow_inf_nan=False):
    batch_words: PositiveInt
    epochs: PositiveFloat
    min_steps: PositiveInt
    learn_rate: PositiveFloat
    dropout: PositiveFloat
    steps: PositiveInt | None = None
    repeats: PositiveFloat = 1
    #: A small corpus is cut into 16 batches, unless they would be smaller than this.
    min_batch_words: PositiveInt = 50


def make_schedule(n_words: int, schedule: Schedule) -> dict[str, Any]:
    """The `[training]` settings.

    Ten times the words get 0.4 times the epochs and 0.7 times the dropout, in batches twice as large.
    """
    size = n_words / _REFERENCE_WORDS
    batch_words = int(
        min(schedule.batch_words * min(max(size, 1) ** 0.3, 4), max(n_words // 16, schedule.min_batch_words))
    )
    epochs = schedule.epochs * max(min(size**-0.4, 2), 0.1)
    steps = schedule.steps or max(epochs * n_words / batch_words, schedule.min_steps)
    frequency = ceil(steps / _N_EVALUATIONS)
    steps = schedule.steps or frequency * ceil(steps / frequency)
    rate = {
        "@schedules": "warmup_linear.v1",
        "initial_rate": schedule.learn_rate,
        "warmup_steps": steps // 25,
        "total_steps": steps + 1,
    }
    return {
        "dropout": round(min(max(schedule.dropout * size**-0.15, 0.2), 0.5), 2),
        "max_steps": steps,
        "eval_frequency": frequency,
        "batcher": {"@batchers": BATCHER, "size": batch_words},
        "optimizer": {"learn_rate": rate},
    }


def repeats(n_words: int, n_labelled: int, schedule: Schedule) -> int:
    """How many differently joined copies of the gold data to train on."""
    wanted = schedule.repeats * min(_REFERENCE_WORDS / n_words, 1) ** 0.4
    return max(round(wanted), min(round(_GOLD_SHARE * n_labelled / n_words), 10), 1)
