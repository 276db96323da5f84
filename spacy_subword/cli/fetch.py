from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.output import show
from spacy_subword.corpus.public import PublicLanguage, find_language, languages, published_name
from spacy_subword.errors import InputError
from spacy_subword.evaluation.sheet import Sheet
lazy from spacy_subword.corpus.sources import fetch_corpus


def fetch(
    name: Annotated[
        str | None,
        typer.Argument(help="Such as UD_Hungarian-Szeged, hu_szeged or wikiann/mt. With --list, a language."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder to fill.", show_default="assets/NAME")
    ] = None,
    release: Annotated[str | None, typer.Option(help="The UD release.", show_default="2.18")] = None,
    list_corpora: Annotated[
        bool, typer.Option("--list", help="Show what there is, and fetch nothing.")
    ] = False,
) -> None:
    """Download a public corpus as the files train, dev and test."""
    if list_corpora:
        show(_listing([find_language(name)] if name else languages()))
    elif not name:
        raise InputError("name a corpus to fetch; `spacy-subword fetch --list` shows what there is")
    else:
        name = published_name(name)
        for path in fetch_corpus(name, output or Path("assets", name), release=release):
            print(path)


def _listing(chosen: Iterable[PublicLanguage]) -> Sheet:
    rows = []
    for language in chosen:
        corpora = [(t.name, f"{t.words:,}", t.short_name) for t in language.treebanks]
        for name, words, short_name in corpora + [(name, "", "") for name in language.entities]:
            title = f"{language.name} ({language.code})"
            rows.append([title, words, name, short_name, "default" * (name in language.defaults)])
    headers = ["Language", "Training words", "Corpus", "Short name", ""]
    return Sheet("Treebanks (UD_) and entities", headers, rows, n_prose=3)
