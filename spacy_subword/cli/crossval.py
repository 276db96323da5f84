"""`spacy-subword crossval`"""

from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from spacy_subword.cli.options import reading, training, workers
from spacy_subword.cli.options.writing import Force
from spacy_subword.cli.output import show
from spacy_subword.errors import InputError
lazy from spacy_subword.experiments.context import closing_sheets
lazy from spacy_subword.experiments.crossval import cross_validate
lazy from spacy_subword.experiments.study import make_study
lazy from spacy_subword.training.language import spacy_language
lazy from spacy_subword.training.preset import load_preset
lazy from spacy_subword.workers import Workers


def crossval(
    corpora: Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Files or folders to pool.")],
    lang: training.Lang,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A folder to keep results in, resume from and add to."),
    ] = None,
    folds: Annotated[int | None, typer.Option(min=3, help="Use k-fold, with this many folds.")] = None,
    splits: Annotated[
        int | None, typer.Option(min=1, help="How many 60/20/20 splits.", show_default="10, 5 or 3, by size")
    ] = None,
    group_duplicates: Annotated[
        bool, typer.Option(help="Keep a sentence's copies on one side of each split.")
    ] = True,
    presets: Annotated[
        list[str] | None,
        typer.Option("--preset", help="Repeat it to test others against the first.", show_default="fast"),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many models to train on each split.")] = 1,
    vectors: training.Vectors = None,
    transformer: training.Transformer = None,
    seed: training.Seed = 0,
    settings: training.Settings = None,
    force: Force = False,
    count: workers.Count = None,
    scheduler: workers.Scheduler = None,
    cpu: workers.Cpu = False,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    labels: reading.Labels = None,
    underscore_lemmas: reading.UnderscoreLemmas = False,
) -> None:
    """Score presets on a corpus that has no test set, over several splits, and test their differences."""
    if folds and splits:
        raise InputError("--folds and --splits are two ways to cut the corpus: give one")
    if scheduler and not output:
        raise InputError("--scheduler needs an --output folder that the workers share")
    spacy_language(lang)
    presets = presets or ["fast"]
    for preset in presets:
        load_preset(preset)
    corpus = {
        "lang": lang,
        "files": [str(path if str(path) == "-" else path.resolve()) for path in corpora],
        "folds": folds,
        "group_duplicates": group_duplicates,
        "split_seed": seed,
        "options": reading.read_options(format, columns, encoding, labels, underscore_lemmas),
    }
    system = {"vectors": vectors, "transformer": transformer, "set": training.parse_settings(settings)}
    runs = {"splits": splits, "seeds": list(range(seed, seed + seeds))}
    systems = {preset: system | runs | {"preset": preset} for preset in presets}
    study = make_study({"title": "Cross-validation", "corpora": {lang: corpus}, "systems": systems}, "")
    with nullcontext(str(output)) if output else TemporaryDirectory() as folder:
        where = Workers(count, scheduler, not cpu)
        results, name = cross_validate(
            study, Path(folder), where, force=force, report=workers.say, reading=reading.Reporter()
        )
    show(*results.only(name).summary_sheets(), *closing_sheets(results.only(name)))
    workers.check_failures(results.failures)
