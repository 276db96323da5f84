from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options.reading import (
    Columns,
    Encoding,
    Format,
    Innermost,
    Labels,
    Offsets,
    Reporter,
    UnderscoreLemmas,
    read_options,
)
from spacy_subword.cli.options.writing import Force, To
lazy from spacy_subword.corpus.convert import convert_corpus


def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A file, a folder, or - for standard input.")],
    target: Annotated[
        Path, typer.Argument(metavar="OUT", help="A file whose suffix names its format; - prints CoNLL-U.")
    ],
    to: To = None,
    force: Force = False,
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    labels: Labels = None,
    underscore_lemmas: UnderscoreLemmas = False,
    innermost: Innermost = False,
    offsets: Offsets = None,
) -> None:
    """Write a corpus in another format."""
    options = read_options(format, columns, encoding, labels, underscore_lemmas, innermost, offsets)
    convert_corpus(source, target, options, to=to, force=force, report=Reporter())
