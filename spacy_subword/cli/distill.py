"""`spacy-subword distill`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading, training, workers
from spacy_subword.cli.options.writing import Force
lazy from spacy_subword.shipping.card import folder_card
lazy from spacy_subword.training.distill import distill as run
lazy from spacy_subword.training.recipe import Recipe


def distill(
    teacher: Annotated[str, typer.Argument(help="A spaCy pipeline or a Hugging Face token classifier.")],
    raw: Annotated[list[Path], typer.Argument(help="Plain text, or corpora whose labels are ignored.")],
    output: training.Output,
    train: Annotated[list[Path] | None, typer.Option("--train", help="Gold data; repeatable.")] = None,
    more_teachers: Annotated[
        list[str] | None,
        typer.Option("--teacher", help="Another, whose layers replace the first's; repeatable."),
    ] = None,
    dev: training.Dev = None,
    vectors: training.Vectors = None,
    preset: training.Preset = "fast",
    heads: training.Heads = "",
    lang: Annotated[str, typer.Option("--lang", show_default="the teacher's")] = "",
    labelled: Annotated[Path | None, typer.Option(help="Keep the teacher's labels, as CoNLL-U.")] = None,
    seed: training.Seed = 0,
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
    """Have a pipeline label raw text, and train a small one on that and any gold data."""
    options = reading.read_options(format, columns, encoding, labels, underscore_lemmas)
    overrides = training.parse_settings(settings)
    recipe = Recipe(
        train or (),
        lang,
        dev or (),
        preset,
        vectors,
        seed=seed,
        overrides=overrides,
        options=options,
        heads=training.parse_heads(heads),
    )
    with training.training_progress() as show:
        run(
            teacher,
            raw,
            recipe,
            output,
            more_teachers=more_teachers or (),
            labelled=labelled,
            resume=resume,
            force=force,
            gpu_id=gpu_id,
            report=reading.Reporter(),
            on_step=show,
            card=None if train else lambda nlp: folder_card(nlp, {}),
        )
    typer.echo(f"Saved the best model to {output}", err=True)
