"""Running the cells of a study that have no result yet."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from spacy_subword.corpus.options import Report
from spacy_subword.corpus.sources import fetch_corpus
from spacy_subword.errors import InputError
from spacy_subword.experiments.plan import Plan
from spacy_subword.experiments.results import Results
from spacy_subword.experiments.run import perform
from spacy_subword.experiments.study import Study
from spacy_subword.experiments.write import write_results
from spacy_subword.files import Output, locked
from spacy_subword.workers import Job, Workers, spread

#: Marks a folder as a study's.
MARK = ".study"
#: How often, at most, the results so far are written while runs go on.
_REFRESH_SECONDS = 300


def fetch_sources(study: Study, data: Path, report: Report) -> None:
    for folder, source in study.sources.items():
        if not (data / folder).exists():
            name, _, release = source.partition("@")
            report(f"Fetching {name} into {data / folder}")
            fetch_corpus(name, data / folder, release=release or None)


def select(plan: Plan, patterns: Sequence[str]) -> list[str]:
    """The cells whose names, or their first parts, match a pattern; all of them if there is none."""
    names = [*plan.cells, *plan.problems]
    matched = set() if patterns else set(names)
    for pattern in patterns:
        found = [name for name in names if any(fnmatchcase(name, pattern + end) for end in ("", "/*", ",*"))]
        if not found:
            raise InputError(f"--only {pattern} matches no run; names look like {names[0]}")
        matched.update(found)
    return [name for name in names if name in matched]


def pending(plan: Plan, selected: Sequence[str], keep_models: bool = False) -> list[str]:
    """Selected cells with no result, and cells whose model is needed and is not there."""
    wanted = set(selected)
    needed = set(wanted) if keep_models else set()
    todo = []
    for name, cell in reversed(plan.cells.items()):
        if (name in wanted and cell.run.result() is None) or (name in needed and not cell.run.model.exists()):
            todo.append(name)
            needed.add(cell.after or "")
    return todo[::-1]


def sweep(plan: Plan, output: Path, workers: Workers, *, force: bool = False, **options: Any) -> Results:
    """Take the folder, and do as `run_plan`."""
    if not plan.cells:
        raise InputError(next(iter(plan.problems.values())))
    with owning(output, force):
        return run_plan(plan, output, workers, **options)


def run_plan(
    plan: Plan,
    output: Path,
    workers: Workers,
    *,
    only: Sequence[str] = (),
    keep_models: bool = False,
    report: Report = lambda line: None,
) -> Results:
    """Run what is left of the study, and write the results of all that is done."""
    selected = select(plan, only)
    failures = {name: plan.problems[name] for name in selected if name in plan.problems}
    starts = {cell.after for cell in plan.cells.values()}
    jobs = {}
    for name in pending(plan, selected, keep_models):
        cell = plan.cells[name]
        for portion in cell.portions:
            portion.save(output / "data")
        jobs[name] = Job(partial(perform, cell.run, keep_models or name in starts), cell.after)
    report(f"{len(jobs)} runs to do, {len({*selected} - {*jobs, *failures})} already done")
    written = monotonic()
    for n_done, (name, _, error) in enumerate(spread(jobs, workers), 1):
        if error is None and plan.cells[name].run.result() is None:
            error = f"its result is not in {output}: do the workers share that folder?"
        if error is not None:
            failures[name] = error
        report(f"[{n_done}/{len(jobs)}] {name}: {'done' if error is None else f'failed: {error}'}")
        if monotonic() - written > _REFRESH_SECONDS:
            write_results(Results(plan, failures), output)
            written = monotonic()
    results = Results(plan, failures)
    write_results(results, output)
    return results


@contextmanager
def owning(output: Path, force: bool = False) -> Iterator[None]:
    """Keep other runs out, and clear away the drafts of runs that were killed."""
    with locked(output):
        if not (output / MARK).exists():
            Output(output, "sweep", force=force, folder=True).check()
        (output / MARK).mkdir(parents=True, exist_ok=True)
        for draft in (output / "runs").glob(".*.draft-*"):
            shutil.rmtree(draft, ignore_errors=True)
        yield
