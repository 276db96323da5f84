from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options.reading import (
    Columns,
    Encoding,
    Format,
    Labels,
    Reporter,
    UnderscoreLemmas,
    read_options,
)
lazy from spacy_subword.corpus.convert import convert_corpus


def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A file, a folder, or - for standard input.")],
    target: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .spacy, .conllu, .iob2 or .jsonl file; - prints CoNLL-U.")
    ],
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    labels: Labels = None,
    underscore_lemmas: UnderscoreLemmas = False,
) -> None:
    """Write a corpus in another format."""
    options = read_options(format, columns, encoding, labels, underscore_lemmas)
    convert_corpus(source, target, options, report=Reporter())
