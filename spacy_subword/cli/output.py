"""Showing results: tables on the terminal, and JSON in a file."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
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
from spacy_subword.files import STANDARD_STREAM, Output, replacing

JsonFile = Annotated[Path | None, typer.Option("--json", help="Write the results to this file as JSON.")]

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey, and those that it cannot encode."""
    encoding = sys.stdout.encoding or "utf-8"
    text = _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
    return text.encode(encoding, "backslashreplace").decode(encoding)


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


@contextmanager
def reports(
    command: str, paths: Iterable[Path | None], inputs: Sequence[Path], force: bool
) -> Iterator[None]:
    """Claim the files that a command reports to, before it does any work."""
    named = list(filter(None, paths))
    if len({path.resolve() for path in named}) < len(named):
        raise InputError(f"{named[0]} is named for two reports")
    with ExitStack() as stack:
        for path in named:
            if path == STANDARD_STREAM:
                raise InputError("a report needs a file's name, since standard output has the tables")
            stack.enter_context(Output(path, command, inputs, force=force, disposable=True).claimed())
        yield


def say_notes(notes: Iterable[str], about: str = "") -> None:
    for note in notes:
        print(printable(f"note: {about}: {note}" if about else f"note: {note}"))


def write_json(path: Path, results: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(results, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
