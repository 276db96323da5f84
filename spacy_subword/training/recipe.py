"""What a user asks of a training run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy_subword.corpus.options import ReadOptions
from spacy_subword.errors import InputError


@dataclass(frozen=True)
class Recipe:
    """The arguments of `spacy-subword train`."""

    train: Sequence[str | Path]
    #: `""` takes the language of `start_from`, or of a teacher.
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
    #: Whether `train` itself is a teacher's labels.
    distilled: bool = False
    #: The heads to train, such as "tagger". By default, all that the data annotates.
    heads: Sequence[str] = ()

    @property
    def inputs(self) -> list[Path]:
        """The corpora that the run reads, and the pipeline that it starts from."""
        return [Path(path) for path in (*self.train, *self.dev, self.start_from) if path is not None]


def absolute(paths: Sequence[str | Path]) -> list[str]:
    """The paths as a config holds them."""
    found = [str(path) if str(path) == "-" else str(Path(path).absolute()) for path in paths]
    for path in found:
        if "${" in path:
            raise InputError(f"spaCy's config would read the ${{ in {path} as a variable: rename it")
    return found
