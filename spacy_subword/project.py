"""What project.yml runs: the commands of `spacy-subword`, and `prepare`.

spaCy starts a project's commands with no shell, and on Windows leaves their quotes on. So this module takes
the quotes off, drops options whose variable is empty, and expands `/*/` to each corpus's folder.
"""

import glob
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.app import app, main
from spacy_subword.cli.options import reading
from spacy_subword.cli.options.writing import Force
from spacy_subword.corpus.options import ReadOptions
from spacy_subword.errors import InputError
from spacy_subword.files import Output
lazy from spacy_subword.corpus.public import published_name
lazy from spacy_subword.corpus.sources import LANGUAGE, fetch_corpus
lazy from spacy_subword.shipping.prepare import prepare as lay_out

DEMO = "demo"
#: Where `assets/` and `studies/` are: in the clone, or where pip has put them.
_HOMES = Path(__file__).parents[1], Path(sysconfig.get_path("data"), "share", "spacy-subword")


def prepare(
    output: Annotated[Path, typer.Option()],
    treebank: str = DEMO,
    data: Path | None = None,
    second: str | None = None,
    lang: str | None = None,
    force: Force = False,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    labels: reading.Labels = None,
    second_format: str | None = None,
    second_columns: str | None = None,
    second_encoding: str = "utf-8",
    second_labels: str | None = None,
) -> None:
    """Fetch or read the corpora, and hold out the splits that they lack. `data` comes before `treebank`."""
    lang = None if lang == treebank else lang  # as project.yml has it by default
    if data:
        corpora = [(data, ReadOptions(format, columns, encoding, labels))]
    elif treebank == DEMO:
        corpora, lang = [(shipped("assets"), ReadOptions())], lang or "en"
    else:
        corpora = [_fetched(treebank)]
    if second:
        options = ReadOptions(second_format, second_columns, second_encoding, second_labels)
        is_name = re.match(r"(?i)UD_|UNER_|(wikiann|masakhaner2?|sigmorphon-2019)/", published_name(second))
        corpora.append(_fetched(second) if is_name and not Path(second).exists() else (Path(second), options))
    if not lang and not (note := corpora[0][0] / LANGUAGE).is_file():
        raise InputError(f"the language of {corpora[0][0]} is not known: give --vars.lang")
    with Output(
        output, "prepare", [path for path, _ in corpora], force=force, folder=True, disposable=True
    ).claimed():
        lay_out(corpora, lang or note.read_text("utf-8").strip(), output, reading.Reporter())


def _fetched(name: str) -> tuple[Path, ReadOptions]:
    fetch_corpus(name, folder := Path("corpora", published_name(name)))
    return folder, ReadOptions()


def shipped(name: str) -> Path:
    return next((home / name for home in _HOMES if (home / name).exists()), Path(name))


def arguments(given: Iterable[str]) -> Iterator[str]:
    for argument in given:
        if argument[1:] and argument[0] == argument[-1] == '"':
            argument = argument[1:-1]
        option = named[0] if (named := re.match(r"--[a-z-]+=", argument)) else ""
        value = argument.removeprefix(option)
        if "/*/" in value:
            pattern = "/*/".join(map(glob.escape, value.split("/*/")))
            yield from (option + path for path in sorted(glob.glob(pattern)) or [value])  # noqa: PTH207
        elif re.fullmatch(r"studies/[\w-]+\.toml", value) and not Path(value).exists():
            yield str(shipped(value))
        elif value:
            yield argument


if __name__ == "__main__":
    app.command()(prepare)
    sys.argv[1:] = arguments(sys.argv[1:])
    main()
