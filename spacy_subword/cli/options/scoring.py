"""The options that `evaluate` and `compare` share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options.reading import Reporter
from spacy_subword.corpus.options import ReadOptions
from spacy_subword.corpus.sentence import Sentence
lazy from spacy_subword.corpus.read import read

Join = Annotated[
    int | None,
    typer.Option(min=1, help="Sentences to run together in each Doc.", show_default="1, or 100 with --raw"),
]
Raw = Annotated[bool, typer.Option("--raw", help="Give the pipeline the text, not the gold words.")]
GoldTags = Annotated[
    bool, typer.Option("--gold-tags", help="Give the pipeline the gold UPOS, XPOS and FEATS, unscored.")
]
Train = Annotated[
    list[Path] | None,
    typer.Option("--train", help="A corpus whose words count as known.", show_default="the model's own list"),
]


def read_inputs(
    gold: Sequence[Path], train: Sequence[Path] | None, options: ReadOptions
) -> tuple[dict[str, list[Sentence]], set[str] | None]:
    """The sentences of each test set, and the words of the training sets if there are any."""
    report = Reporter()
    corpora = {str(path): list(read(path, options, report=report)) for path in dict.fromkeys(gold)}
    known = {word for path in train or () for s in read(path, options, report=report) for word in s.words}
    return corpora, known if train else None
