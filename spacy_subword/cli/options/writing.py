"""The option of every command that writes a file or a folder."""

from typing import Annotated

import typer

Force = Annotated[
    bool, typer.Option("--force", help="Replace the output even if this same command did not write it.")
]
