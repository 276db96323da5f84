"""`spacy-subword sweep`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading, training, workers
from spacy_subword.cli.options.writing import Force
from spacy_subword.cli.output import show
lazy from spacy_subword.experiments import sweep as sweeps
lazy from spacy_subword.experiments.context import all_sheets
lazy from spacy_subword.experiments.plan import make_plan
lazy from spacy_subword.experiments.study import read_study
lazy from spacy_subword.experiments.wheels import make_wheels
lazy from spacy_subword.workers import Workers


def sweep(
    file: Annotated[Path, typer.Argument(metavar="STUDY", help="A TOML file of corpora and systems.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for runs and results.")],
    data: Annotated[
        Path | None, typer.Option(help="Where the study's paths start.", show_default="the study's folder")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Runs to do, such as 'mt/fast' or '*/fast/split1'; repeatable."),
    ] = None,
    list_runs: Annotated[bool, typer.Option("--list", help="Name the runs, and do none.")] = False,
    fetch: Annotated[
        bool, typer.Option("--fetch", help="First download the sources that are missing.")
    ] = False,
    keep_models: Annotated[bool, typer.Option("--keep-models", help="Keep every run's pipeline.")] = False,
    wheels: Annotated[Path | None, typer.Option(help="Package the best models into this folder.")] = None,
    settings: training.Settings = None,
    force: Force = False,
    count: workers.Count = None,
    scheduler: workers.Scheduler = None,
    cpu: workers.Cpu = False,
) -> None:
    """Train and score a grid of corpora, systems and seeds. Run it again to go on where it stopped."""
    study, data, where = read_study(file), data or file.parent, Workers(count, scheduler, not cpu)
    for system in study.systems.values():
        system.settings |= training.parse_settings(settings)
    keep_models = keep_models or wheels is not None
    if fetch:
        sweeps.fetch_sources(study, data, workers.say)
    plan = make_plan(study, data, output, None if list_runs else reading.Reporter())
    if list_runs:
        selected = sweeps.select(plan, only or ())
        todo = sweeps.pending(plan, selected, keep_models)
        for name, state in (dict.fromkeys(selected, "done") | dict.fromkeys(todo, "to do")).items():
            typer.echo(f"{name}\t{plan.problems.get(name, state)}")
        return
    results = sweeps.sweep(
        plan, output, where, force=force, only=only or (), keep_models=keep_models, report=workers.say
    )
    show(*all_sheets(results))
    workers.say(f"Wrote results.csv, results.md and results.html in {output}")
    for wheel in make_wheels(plan, sweeps.select(plan, only or ()), wheels, force) if wheels else ():
        workers.say(f"Wrote {wheel}")
    workers.check_failures(results.failures)
