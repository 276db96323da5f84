"""`spacy-subword crossval`"""

from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from spacy_subword.cli.options import reading, training, workers
from spacy_subword.cli.output import show
from spacy_subword.errors import InputError
lazy from spacy_subword.experiments.plan import make_plan
lazy from spacy_subword.experiments.study import make_study
lazy from spacy_subword.experiments.sweep import sweep
lazy from spacy_subword.training.language import spacy_language
lazy from spacy_subword.training.preset import load_preset
lazy from spacy_subword.workers import Workers


def crossval(
    corpora: Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Files or folders to pool.")],
    lang: training.Lang,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder to keep results in, and to resume from.")
    ] = None,
    folds: Annotated[int | None, typer.Option(min=3, help="Use k-fold, with this many folds.")] = None,
    splits: Annotated[
        int | None, typer.Option(min=1, help="How many 60/20/20 splits.", show_default="10, 5 or 3, by size")
    ] = None,
    group_duplicates: Annotated[
        bool, typer.Option("--group-duplicates", help="Keep a sentence's copies on one side of each split.")
    ] = False,
    preset: training.Preset = "fast",
    vectors: training.Vectors = None,
    transformer: training.Transformer = None,
    seed: training.Seed = 0,
    settings: training.Settings = None,
    count: workers.Count = None,
    scheduler: workers.Scheduler = None,
    cpu: workers.Cpu = False,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    labels: reading.Labels = None,
    underscore_lemmas: reading.UnderscoreLemmas = False,
) -> None:
    """Score a preset on a corpus that has no test set, with the mean and spread over several splits."""
    if folds and splits:
        raise InputError("--folds and --splits are two ways to cut the corpus: give one")
    if scheduler and not output:
        raise InputError("--scheduler needs an --output folder that the workers share")
    spacy_language(lang)
    load_preset(preset)
    corpus = {
        "files": list(map(str, corpora)),
        "folds": folds,
        "group_duplicates": group_duplicates,
        "split_seed": seed,
        "options": reading.read_options(format, columns, encoding, labels, underscore_lemmas),
    }
    system = {"preset": preset, "vectors": vectors, "transformer": transformer, "splits": splits}
    systems = {preset: system | {"set": training.parse_settings(settings), "seeds": [seed]}}
    study = make_study({"title": "Cross-validation", "corpora": {lang: corpus}, "systems": systems}, "")
    with nullcontext(str(output)) if output else TemporaryDirectory() as folder:
        plan = make_plan(study, Path(), Path(folder), reading.Reporter())
        results = sweep(plan, Path(folder), Workers(count, scheduler, not cpu), report=workers.say)
    show(results.summary_sheet(), results.cost_sheet())
    workers.check_failures(results.failures)
