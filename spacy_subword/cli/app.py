"""The `spacy-subword` command.

Command modules import spaCy and torch inside their functions, which keeps `--help` quick.
"""

import sys

import typer

from spacy_subword.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
