"""What a user asks of a training run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy_subword.corpus.options import ReadOptions


@dataclass(frozen=True)
class Recipe:
    """The arguments of `spacy-subword train`."""

    train: Sequence[str | Path]
    lang: str
    dev: Sequence[str | Path] = ()
    preset: str = "fast"
    #: As `--vectors`: "none" learns the pieces from the training text, and `None` leaves it to the preset.
    vectors: str | None = None
    transformer: str | None = None
    seed: int = 0
    #: A trained pipeline to fine-tune.
    start_from: str | Path | None = None
    #: The most sentences to take from each of `train`.
    max_sentences: int | None = None
    #: By dotted name: a key of the preset (`encoder.depth`, `schedule.epochs`) or of the spaCy config.
    overrides: Mapping[str, Any] = field(default_factory=dict)
    options: ReadOptions = field(default_factory=ReadOptions)
    #: A CoNLL-U file that a teacher has labelled, to learn from as well.
    labelled: Path | None = None
