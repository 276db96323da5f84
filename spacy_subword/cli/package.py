"""`spacy-subword package`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading
from spacy_subword.cli.options.writing import Force
lazy from spacy_subword.shipping.card import About
lazy from spacy_subword.shipping.package import Release
lazy from spacy_subword.shipping.package import package as build

_CARD = "Model card"


def package(
    model: Annotated[str, typer.Argument(help="A trained pipeline.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to put the wheel in.")],
    name: Annotated[
        str | None, typer.Option(help="Follows the language: news gives hu_news.", show_default="pipeline")
    ] = None,
    version: Annotated[str | None, typer.Option(show_default="the pipeline's, or 0.0.0")] = None,
    force: Force = False,
    test: Annotated[
        list[Path] | None,
        typer.Option(help="A corpus to score; repeatable.", show_default="dev scores", rich_help_panel=_CARD),
    ] = None,
    description: Annotated[str, typer.Option(rich_help_panel=_CARD)] = "",
    author: Annotated[str, typer.Option(rich_help_panel=_CARD)] = "",
    licence: Annotated[
        str, typer.Option("--licence", "--license", help="The model's.", rich_help_panel=_CARD)
    ] = "",
    data: Annotated[str, typer.Option(help="What it was trained on.", rich_help_panel=_CARD)] = "",
    data_licence: Annotated[
        str, typer.Option("--data-licence", "--data-license", help="The data's.", rich_help_panel=_CARD)
    ] = "",
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    labels: reading.Labels = None,
    underscore_lemmas: reading.UnderscoreLemmas = False,
) -> None:
    """Make a wheel of a pipeline, with a model card. It needs no network."""
    options = reading.read_options(format, columns, encoding, labels, underscore_lemmas)
    release = Release(name, version, About(description, author, licence, data, data_licence))
    # The card names a test set by its file alone, since its folders are nobody else's business.
    paths = list(dict.fromkeys(test or ()))
    numbered = len({path.name for path in paths}) < len(paths)
    tests = {path.name + f" ({n})" * numbered: path for n, path in enumerate(paths, 1)}
    print(build(model, output, release, tests=tests, options=options, force=force))
