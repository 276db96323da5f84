"""The options and the progress display of every command that trains."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
lazy from rich.console import Console
lazy from rich.progress import Progress

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.errors import InputError
lazy from spacy_subword.training.loop import Step


def _language(code: str) -> str:
    return Path(code[1:]).read_text("utf-8", "replace").strip() if code.startswith("@") else code


_LANG_HELP = "Any language code; xx for several; @FILE to read it from a file."
Lang = Annotated[str, typer.Option("--lang", help=_LANG_HELP, show_default=False, callback=_language)]
Output = Annotated[Path, typer.Option("--output", "-o", help="The pipeline's folder.", show_default=False)]
Dev = Annotated[
    list[Path] | None,
    typer.Option("--dev", help="A corpus that picks the best model; repeatable.", show_default="held out"),
]
Preset = Annotated[str, typer.Option("--preset", help="fast, accurate, or a paper's system.")]
Vectors = Annotated[
    str | None, typer.Option("--vectors", help="bpemb, a Hugging Face model's name, a path, or none.")
]
Transformer = Annotated[str | None, typer.Option("--transformer", help="Another encoder than the preset's.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**32 - 1)]
Heads = Annotated[
    str,
    typer.Option("--heads", help="Such as tagger,lemmatizer.", show_default="all that the data annotates"),
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with a run that was stopped.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change the preset or the config; repeatable."),
]

_NAMES = {annotation.score: annotation.title for annotation in ANNOTATIONS.values()} | {"sents_f": "Sent. F"}


def parse_heads(heads: str) -> list[str]:
    return heads.replace(",", " ").split()


def parse_settings(settings: Sequence[str] | None) -> dict[str, Any]:
    """A value is JSON, or else text."""
    parsed = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not key or not equals:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}")
        try:
            parsed[key] = json.loads(value)
        except ValueError:
            parsed[key] = value
    return parsed


@contextmanager
def training_progress() -> Iterator[Callable[[Step], None]]:
    """A progress bar under a table of dev scores, on standard error."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    saved: list[Path] = []
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Training", total=None)

        def show(step: Step) -> None:
            progress.update(task, completed=step.step, total=step.total)
            if step.scores is None:
                return
            if not saved:
                console.print("   step" + "".join(f"{_NAMES.get(name, name):>9}" for name in step.scores))
            row = "".join(f"{100 * score:9.2f}" for score in step.scores.values())
            console.print(f"{step.step:7}{row}{'  best' if step.saved else ''}")
            saved.append(step.saved or (saved[-1] if saved else Path()))

        try:
            yield show
        except KeyboardInterrupt:
            if saved and saved[-1].name:
                console.print(f"Stopped. The best model so far is {saved[-1]}; --resume goes on from it.")
            raise
