"""The options of every command that chooses where its work runs."""

from collections.abc import Mapping
from typing import Annotated

import typer

from spacy_subword.cli.output import printable
from spacy_subword.errors import InputError

_PANEL = "Workers"

Count = Annotated[
    int | None,
    typer.Option(
        "--workers",
        min=1,
        help="How many run at once.",
        show_default="GPUs, or cores",
        rich_help_panel=_PANEL,
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster.", rich_help_panel=_PANEL),
]
Cpu = Annotated[bool, typer.Option("--cpu", help="Leave the GPUs alone.", rich_help_panel=_PANEL)]
GpuId = Annotated[int, typer.Option("--gpu-id", help="The GPU to use, or -1 for the CPU.")]


def say(line: str) -> None:
    typer.echo(printable(line), err=True)


def check_failures(failures: Mapping[str, str]) -> None:
    if failures:
        name, error = next(iter(failures.items()))
        raise InputError(printable(f"{len(failures)} failed, and the rest are done. {name}: {error}"))
