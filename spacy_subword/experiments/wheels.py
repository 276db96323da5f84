"""Wheels of a study's best models."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy_subword.experiments.datasets import SAVED
from spacy_subword.experiments.plan import Plan
from spacy_subword.experiments.results import grouped
from spacy_subword.shipping.package import Release, package
from spacy_subword.training.data.sources import Source, sources_of, without_repeats


def make_wheels(plan: Plan, selected: Sequence[str], folder: Path, force: bool = False) -> Iterator[Path]:
    """One for each corpus and system: the run with the best dev score."""
    runs = {name: plan.cells[name].run for name in selected if name in plan.cells}
    scores = {
        name: result["dev"] for name, run in runs.items() if run.model.exists() and (result := run.result())
    }
    for cell, names in grouped(scores, lambda name: name.rsplit("/", 2)[0]).items():
        best = max(names, key=scores.__getitem__)
        run, corpora = runs[best], list(dict.fromkeys(_corpora(plan, best)))
        sources = without_repeats(source for corpus in corpora for source in _sources(plan, corpus))
        release = Release("_".join(re.findall("[A-Za-z0-9]+", cell)) or None, sources=sources)
        tests = {" ".join(key): path for key, path in run.tests.items()}
        yield package(
            run.model, folder, release, tests=tests, options=SAVED, force=force, origin=run.folder.parent
        )


def _corpora(plan: Plan, name: str | None) -> Iterator[str]:
    """Those of a run, and of the runs that it goes on from."""
    while name:
        yield from (corpus for corpus, _ in plan.cells[name].run.tests)
        name = plan.cells[name].after


def _sources(plan: Plan, corpus: str) -> Iterator[Source]:
    licence = plan.study.corpora[corpus].licence
    for source in sources_of(plan.origins[corpus]):
        yield source | {"license": licence or source["license"]}
