"""Showing results: tables on the terminal, and JSON in a file."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from spacy_subword.errors import InputError
from spacy_subword.evaluation.sheet import Sheet
from spacy_subword.files import replacing

JsonFile = Annotated[Path | None, typer.Option("--json", help="Write the results to this file as JSON.")]

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def show(*sheets: Sheet) -> None:
    """Print those that have rows. Cells are never read as markup, cut short, or wrapped for a pipe."""
    console = Console()
    if not console.is_terminal:
        console.width = 10_000
    for sheet in sheets:
        if not sheet.rows:
            continue
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for i, header in enumerate(sheet.headers):
            table.add_column(
                Text(printable(header)), justify="right" if sheet.is_number(i) else "left", overflow="fold"
            )
        for row in sheet.rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.print(Text(printable(sheet.title), style="bold"), table, "")


def short_names(paths: Sequence[Path]) -> dict[str, str]:
    """For each path as given, a heading: the path less the folders that all have in common."""
    levels = zip(*(path.parts[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {str(path): str(Path(*path.parts[shared:])) for path in paths}


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, to write over an input or over what is not a file."""
    taken = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and writing the results there would overwrite it")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file, so the results cannot be written there")
        taken.add(path.resolve())


def write_json(path: Path, results: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(results, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
