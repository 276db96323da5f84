"""The options of every command that writes a file or a folder."""

from typing import Annotated

import typer

Force = Annotated[
    bool, typer.Option("--force", help="Replace the output even if this same command did not write it.")
]
To = Annotated[
    str | None,
    typer.Option(
        "--to",
        help="conllu, jsonl, iob2, csv, tsv, vertical, label-studio or webanno.",
        show_default="the output's suffix, or conllu",
    ),
]
