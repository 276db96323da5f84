"""`spacy-subword train`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
lazy from spacy.language import Language

from spacy_subword.cli.options import reading, training, workers
from spacy_subword.cli.options.writing import Force
from spacy_subword.errors import InputError
lazy from spacy_subword.shipping.card import folder_card
lazy from spacy_subword.training.public import public_recipe
lazy from spacy_subword.training.recipe import Recipe
lazy from spacy_subword.training.train import train as run


def train(
    output: training.Output,
    corpora: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[TRAIN]...",
            help="Annotated files or folders.",
            show_default="the language's public corpora",
        ),
    ] = None,
    lang: training.Lang = "",
    dev: training.Dev = None,
    preset: training.Preset = "fast",
    heads: training.Heads = "",
    vectors: training.Vectors = None,
    transformer: training.Transformer = None,
    seed: training.Seed = 0,
    start_from: Annotated[str | None, typer.Option("--from", help="A trained pipeline to fine-tune.")] = None,
    max_sentences: Annotated[
        int | None, typer.Option(min=1, help="The most to take from each TRAIN.")
    ] = None,
    resume: training.Resume = False,
    force: Force = False,
    settings: training.Settings = None,
    gpu_id: workers.GpuId = -1,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    labels: reading.Labels = None,
    underscore_lemmas: reading.UnderscoreLemmas = False,
) -> None:
    """Train a pipeline, with a head for each layer that the files annotate."""
    if not lang and start_from is None:
        raise InputError("give the language with --lang")
    recipe = Recipe(
        corpora or (),
        lang,
        dev or (),
        preset,
        vectors,
        transformer,
        seed,
        start_from,
        max_sentences,
        training.parse_settings(settings),
        reading.read_options(format, columns, encoding, labels, underscore_lemmas),
        heads=training.parse_heads(heads),
    )
    report, card = reading.Reporter(), None
    if not corpora:
        recipe, tests = public_recipe(recipe, report)
        card = partial(_card, tests)
    with training.training_progress() as show:
        run(recipe, output, gpu_id=gpu_id, resume=resume, force=force, report=report, on_step=show, card=card)
    typer.echo(f"Saved the best model to {output}", err=True)


def _card(tests: dict[str, Path], nlp: Language) -> str:
    """The model card, whose scores are also printed."""
    card = folder_card(nlp, tests)
    typer.echo(card.partition("## Scores\n\n")[2].partition("\n## ")[0])
    return card
