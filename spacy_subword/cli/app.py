"""The `spacy-subword` command.

Command modules import spaCy and torch lazily, which keeps `--help` quick.
"""

import signal
import sys
from typing import Annotated
lazy from importlib import metadata

import typer

from spacy_subword.cli.compare import compare
from spacy_subword.cli.convert import convert
from spacy_subword.cli.crossval import crossval
from spacy_subword.cli.distill import distill
from spacy_subword.cli.evaluate import evaluate
from spacy_subword.cli.fetch import fetch
from spacy_subword.cli.package import package
from spacy_subword.cli.summary import summary
from spacy_subword.cli.sweep import sweep
from spacy_subword.cli.tag import tag
from spacy_subword.cli.train import train
from spacy_subword.cli.vectors import vectors
from spacy_subword.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
_MAIN_JOB = (train, tag, evaluate, convert, package, distill)
for command in (*_MAIN_JOB, compare, crossval, sweep, summary, vectors, fetch):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print("spacy-subword", metadata.version("spacy-subword"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Train, run, score and ship spaCy pipelines for any language."""


def main() -> None:
    signal.signal(
        signal.SIGTERM, lambda number, _: sys.exit(128 + number)
    )  # so that drafts and locks are removed
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
