"""A study, laid out as runs."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from spacy_subword.corpus.options import Report
from spacy_subword.errors import InputError
from spacy_subword.experiments.datasets import SAVED, Dataset, Portion, Split
from spacy_subword.experiments.run import Run
from spacy_subword.experiments.study import Study
from spacy_subword.training.recipe import Recipe

#: Stands for the corpus in the name of a multilingual run.
ALL = "all"


class Overlap(NamedTuple):
    """Numbers of sentences: in a run's training data, in one of its test sets, and in both."""

    trained: int
    tested: int
    seen: int


@dataclass
class Cell:
    """A run and its place in the study."""

    system: str
    variant: Mapping[str, Any]
    split: int
    run: Run
    #: The files that it needs.
    portions: list[Portion]
    #: By corpus and name of test set.
    overlaps: dict[tuple[str, str], Overlap]
    #: The name of the cell whose model it fine-tunes.
    after: str | None = None


@dataclass
class Plan:
    study: Study
    #: By name, each after the one that it needs.
    cells: dict[str, Cell] = field(default_factory=dict)
    #: Why a cell cannot be run, by name.
    problems: dict[str, str] = field(default_factory=dict)
    #: The files and folders that each corpus's training data comes from.
    origins: dict[str, list[Path]] = field(default_factory=dict)
    #: The number of sentences in each corpus.
    sizes: dict[str, int] = field(default_factory=dict)


def system_label(system: str, variant: Mapping[str, Any]) -> str:
    """`bpemb,size=1000`. A key is cut to its last part, unless two would then be the same."""
    short = [key.rpartition(".")[2] for key in variant]
    keys = short if len(set(short)) == len(short) else list(variant)
    return ",".join([system, *(f"{key}={value}" for key, value in zip(keys, variant.values(), strict=True))])


def make_plan(study: Study, data: Path, output: Path, report: Report | None = None) -> Plan:
    """Read every corpus, and write nothing. A corpus that cannot be read costs only its own cells."""
    planner = _Planner(study, data, output.resolve(), report)
    for name, system in study.systems.items():
        for corpus in [None] if system.multilingual else list[str | None](study.corpora_of(name)):
            for variant in system.variants():
                for split in range(planner.n_splits(name, corpus)):
                    for seed in system.seeds or study.seeds:
                        planner.add(name, corpus, variant, split, seed)
    return planner.plan


class _Planner:
    def __init__(self, study: Study, data: Path, output: Path, report: Report | None) -> None:
        self.plan, self._study, self._output = Plan(study), study, output
        self._datasets: dict[str, Dataset] = {}
        self._unreadable: dict[str, str] = {}
        for name, corpus in study.corpora.items():
            try:
                self._datasets[name] = Dataset(corpus, data, report)
                self.plan.sizes[name] = self._datasets[name].n_sentences
                self.plan.origins[name] = self._datasets[name].origins
            except (InputError, OSError) as error:
                self._unreadable[name] = str(error)

    def n_splits(self, system: str, corpus: str | None) -> int:
        wanted = self._study.systems[system].splits or self._study.splits
        names = [corpus] if corpus else self._study.corpora_of(system)
        return max((self._datasets[n].n_splits(wanted) for n in names if n in self._datasets), default=1)

    def add(self, system: str, corpus: str | None, variant: Mapping[str, Any], split: int, seed: int) -> str:
        name = f"{corpus or ALL}/{system_label(system, variant)}/split{split + 1}/seed{seed}"
        if name in self.plan.cells or name in self.plan.problems:
            return name
        after = None
        if start := self._study.systems[system].start_from:
            after = self.add(
                start, None if self._study.systems[start].multilingual else corpus, {}, split, seed
            )
        try:
            if after in self.plan.problems:
                raise InputError(self.plan.problems[after])
            self.plan.cells[name] = self._cell(name, system, corpus, variant, split, seed, after)
        except InputError as error:
            self.plan.problems[name] = str(error)
        return name

    def _split(self, corpus: str, number: int) -> Split:
        if corpus in self._unreadable:
            raise InputError(self._unreadable[corpus])
        return self._datasets[corpus].split(number)

    def _multilingual_splits(self, system: str, number: int) -> dict[str, Split]:
        """No sentence that any corpus of the study tests on is left to train on, or to pick a model by."""
        splits = {corpus: self._split(corpus, number) for corpus in self._study.corpora}
        tested = {
            line.key for split in splits.values() for test in split.tests.values() for line in test.lines
        }
        return {
            corpus: Split(split.train.without(tested), split.dev.without(tested), split.tests)
            for corpus, split in splits.items()
            if corpus in self._study.corpora_of(system)
        }

    def _cell(
        self,
        name: str,
        system_name: str,
        corpus: str | None,
        variant: Mapping[str, Any],
        number: int,
        seed: int,
        after: str | None,
    ) -> Cell:
        system = self._study.systems[system_name]
        splits = (
            {corpus: self._split(corpus, number)}
            if corpus
            else self._multilingual_splits(system_name, number)
        )
        for key, split in splits.items():
            if not split.train.lines:
                raise InputError(f"{key} has no sentences to train on that are not test sentences")
        train = [split.train for split in splits.values()]
        dev = [split.dev for split in splits.values() if split.dev.lines]
        tests = {(key, n): test for key, split in splits.items() for n, test in split.tests.items()}

        vectors = system.vectors
        if isinstance(vectors, dict):
            vectors = vectors.get(corpus or "default", vectors.get("default"))
        overrides = {**system.settings, **variant}
        choices = {"preset": system.preset, "vectors": vectors, "transformer": system.transformer}
        arguments: dict[str, Any] = {key: overrides.pop(key, value) for key, value in choices.items()}
        arguments |= {
            "lang": (self._study.corpora[corpus].lang or corpus) if corpus else "xx",
            "seed": seed,
            "max_sentences": system.max_sentences,
            "overrides": overrides,
        }
        start = self.plan.cells[after].run if after else None
        # Whatever decides the result goes into the folder's name, so that a changed run is a new one.
        files = [[p.name for p in train], [p.name for p in dev], [[*key, p.name] for key, p in tests.items()]]
        identity = json.dumps([arguments, files, start and start.folder.name], sort_keys=True, default=str)
        digest = hashlib.sha256(identity.encode()).hexdigest()[:10]
        folder = self._output / "runs" / (re.sub(r"[^\w.,=+-]", "_", name)[:100] + f"_{digest}")

        data = self._output / "data"
        recipe = Recipe(
            train=[data / portion.name for portion in train],
            dev=[data / portion.name for portion in dev],
            start_from=start.model if start else None,
            options=SAVED,
            **arguments,
        )
        paths = {key: data / portion.name for key, portion in tests.items()}
        run = Run(recipe, paths, folder, languages=() if corpus else tuple(splits))
        keys, size = set().union(*(p.keys for p in train)), sum(len(p.lines) for p in train)
        overlaps = {
            key: Overlap(size, len(p.lines), sum(line.key in keys for line in p.lines))
            for key, p in tests.items()
        }
        return Cell(system_name, variant, number, run, [*train, *dev, *tests.values()], overlaps, after)
