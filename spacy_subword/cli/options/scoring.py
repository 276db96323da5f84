"""The options that `evaluate` and `compare` share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
lazy from spacy.language import Language

from spacy_subword.cli.options.reading import Reporter
from spacy_subword.corpus.options import ReadOptions
from spacy_subword.errors import InputError
lazy from spacy_subword.corpus.read import read
lazy from spacy_subword.corpus.splits import duplicate_key
lazy from spacy_subword.evaluation.notes import saved_corpus
lazy from spacy_subword.evaluation.scores import Evaluation, evaluate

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
    typer.Option(
        "--train", help="The training set, for known words and leaks.", show_default="the model's own"
    ),
]


class Benchmark:
    """The test sets of a command, by path, and how pipelines are run on them."""

    def __init__(
        self, gold: Sequence[Path], train: Sequence[Path] | None, options: ReadOptions, **settings: Any
    ) -> None:
        report = Reporter()
        self._corpora = {str(path): list(read(path, options, report=report)) for path in dict.fromkeys(gold)}
        self._train = [s for path in train or () for s in read(path, options, report=report)]
        self._known = {word for sentence in self._train for word in sentence.words} if train else None
        self._settings = settings

    def evaluate(self, nlp: Language) -> dict[str, Evaluation]:
        training = set(map(duplicate_key, self._train or saved_corpus(nlp, "train")))
        results = {}
        for path, sentences in self._corpora.items():
            try:
                results[path] = evaluate(
                    nlp, sentences, known_words=self._known, training=training, **self._settings
                )
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
        return results
