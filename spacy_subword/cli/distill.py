"""`spacy-subword distill`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading, training, workers
from spacy_subword.cli.options.writing import Force
lazy from spacy_subword.training.distill import distill as run
lazy from spacy_subword.training.recipe import Recipe


def distill(
    teacher: Annotated[str, typer.Argument(help="A trained pipeline's folder or name.")],
    raw: Annotated[list[Path], typer.Argument(help="Plain text, or corpora whose labels are ignored.")],
    train: Annotated[list[Path], typer.Option("--train", help="Gold data; repeatable.", show_default=False)],
    output: training.Output,
    dev: training.Dev = None,
    vectors: training.Vectors = None,
    preset: training.Preset = "fast",
    heads: training.Heads = "",
    lang: Annotated[str, typer.Option("--lang", show_default="the teacher's")] = "",
    labelled: Annotated[Path | None, typer.Option(help="Keep the teacher's labels, as CoNLL-U.")] = None,
    seed: training.Seed = 0,
    force: Force = False,
    settings: training.Settings = None,
    gpu_id: workers.GpuId = -1,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    labels: reading.Labels = None,
    underscore_lemmas: reading.UnderscoreLemmas = False,
) -> None:
    """Have a pipeline label raw text, and train a small one on that and the gold data."""
    options = reading.read_options(format, columns, encoding, labels, underscore_lemmas)
    overrides = training.parse_settings(settings)
    recipe = Recipe(
        train,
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
            labelled=labelled,
            force=force,
            gpu_id=gpu_id,
            report=reading.Reporter(),
            on_step=show,
        )
    typer.echo(f"Saved the best model to {output}", err=True)
