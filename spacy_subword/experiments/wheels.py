"""Wheels of a study's best models."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy_subword.experiments.datasets import SAVED
from spacy_subword.experiments.plan import Plan
from spacy_subword.experiments.results import grouped
from spacy_subword.shipping.card import About
from spacy_subword.shipping.package import Release, package


def make_wheels(plan: Plan, selected: Sequence[str], folder: Path) -> Iterator[Path]:
    """One for each corpus and system: the run with the best dev score."""
    runs = {name: plan.cells[name].run for name in selected if name in plan.cells}
    scores = {
        name: result["dev"] for name, run in runs.items() if run.model.exists() and (result := run.result())
    }
    for cell, names in grouped(scores, lambda name: name.rsplit("/", 2)[0]).items():
        run = runs[max(names, key=scores.__getitem__)]
        corpora = {corpus: plan.study.corpora[corpus] for corpus, _ in run.tests}
        about = About(
            data=", ".join(plan.study.sources.get(c.folder or "", name) for name, c in corpora.items()),
            data_licence=", ".join(dict.fromkeys(c.licence or "not stated" for c in corpora.values())),
        )
        release = Release("_".join(re.findall("[A-Za-z0-9]+", cell)) or None, about=about)
        tests = {" ".join(key): path for key, path in run.tests.items()}
        yield package(run.model, folder, release, tests=tests, options=SAVED, force=True)
