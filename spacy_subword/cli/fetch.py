from pathlib import Path
from typing import Annotated

import typer

lazy from spacy_subword.corpus.sources import fetch_corpus


def fetch(
    name: Annotated[
        str,
        typer.Argument(help="Such as UD_Hungarian-Szeged, sigmorphon-2019/UD_Turkish-IMST or wikiann/mt."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder to fill.", show_default="assets/NAME")
    ] = None,
    release: Annotated[str | None, typer.Option(help="The UD release.", show_default="2.15")] = None,
) -> None:
    """Download a public corpus as train.conllu, dev.conllu and test.conllu."""
    for path in fetch_corpus(name, output or Path("assets", name), release=release):
        print(path)
