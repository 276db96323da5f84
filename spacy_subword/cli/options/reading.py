"""The options of every command that reads a corpus."""

import sys
from typing import Annotated

import typer

from spacy_subword.corpus.options import FORMATS, ReadOptions

_PANEL = "Reading"

Format = Annotated[
    str | None,
    typer.Option("--format", help=f"{', '.join(FORMATS)}.", show_default="detected", rich_help_panel=_PANEL),
]
Columns = Annotated[
    str | None,
    typer.Option(
        "--columns",
        help="What each column holds, as word,_,upos,ner, or by heading, as word=Token,ner=Tag.",
        show_default="detected",
        rich_help_panel=_PANEL,
    ),
]
Encoding = Annotated[
    str, typer.Option("--encoding", help="Of every file, such as cp1252 or utf-16.", rich_help_panel=_PANEL)
]
Labels = Annotated[
    str | None,
    typer.Option(
        "--labels",
        help="The entity tags that 0, 1, 2... stand for, as O,B-PER,I-PER.",
        rich_help_panel=_PANEL,
    ),
]
UnderscoreLemmas = Annotated[
    bool,
    typer.Option("--underscore-lemmas", help="Take _ as a lemma, not as a gap.", rich_help_panel=_PANEL),
]
Innermost = Annotated[
    bool, typer.Option("--innermost", help="Of nested entities, take the innermost.", rich_help_panel=_PANEL)
]
Offsets = Annotated[
    str | None,
    typer.Option(
        "--offsets",
        help="What offsets count: codepoints or utf-16.",
        show_default="what fits",
        rich_help_panel=_PANEL,
    ),
]


def read_options(
    format: str | None = None,
    columns: str | None = None,
    encoding: str = "utf-8",
    labels: str | None = None,
    underscore_lemmas: bool = False,
    innermost: bool = False,
    offsets: str | None = None,
) -> ReadOptions:
    """Check the options above. Their defaults in a command are the ones here."""
    return ReadOptions(format, columns, encoding, labels, underscore_lemmas, innermost, offsets)


class Reporter:
    """Prints what readers report to standard error; once, if a run of files gives the same news."""

    def __init__(self) -> None:
        self._last = ""

    def __call__(self, line: str) -> None:
        news = line.partition(": ")[2] or line
        if news != self._last or news.startswith("left out"):
            print(line, file=sys.stderr)
        self._last = news
