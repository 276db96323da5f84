"""The finished runs of a study, and the tables that sum them up."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median, stdev
from typing import Any

from spacy_subword.evaluation.score_sheets import HEADLINES, NAMES
from spacy_subword.evaluation.sheet import Sheet, percent
from spacy_subword.experiments.plan import Overlap, Plan, system_label
from spacy_subword.experiments.splits import GROUPS, resource_group

#: By corpus and system, the score of each run.
ScoreGrid = dict[tuple[str, str], list[float]]

COSTS = {"training_seconds": "Training (s)", "words_per_second": "Words a second", "megabytes": "Size (MB)"}


@dataclass(frozen=True)
class Row:
    """One run on one test set."""

    run: str
    corpus: str
    test: str
    system: str
    variant: Mapping[str, Any]
    split: int
    seed: int
    dev: float
    scores: Mapping[str, float]
    costs: Mapping[str, float]
    overlap: Overlap
    steps: int | None
    version: str | None

    @property
    def label(self) -> str:
        return system_label(self.system, self.variant)


class Results:
    def __init__(self, plan: Plan, failures: Mapping[str, str]) -> None:
        self.study, self.sizes, self.failures = plan.study, plan.sizes, failures
        self.rows: list[Row] = []
        #: For the first finished run of each multilingual system, its pieces before and after.
        self.piece_maps: dict[str, Any] = {}
        self.not_run = [name for name in plan.problems if name not in failures]
        for name, cell in plan.cells.items():
            if (result := cell.run.result()) is None:
                self.not_run += [name] * (name not in failures)
                continue
            shared: dict[str, Any] = {
                "system": cell.system,
                "variant": cell.variant,
                "seed": cell.run.recipe.seed,
            }
            shared |= {"split": cell.split + 1, "dev": result["dev"], "costs": {k: result[k] for k in COSTS}}
            shared |= {key: result.get(key) for key in ("steps", "version")}
            self.rows += [
                Row(name, **test, **shared, overlap=cell.overlaps[test["corpus"], test["test"]])
                for test in result["tests"]
            ]
            if result.get("pieces"):
                self.piece_maps.setdefault(system_label(cell.system, cell.variant), result["pieces"])
        self.scored = [name for name in NAMES if any(name in row.scores for row in self.rows)]
        self.metrics = [name for name in plan.study.metrics or HEADLINES if name in self.scored]

    def grids(self) -> dict[str, ScoreGrid]:
        """By title, one for each metric and name of test set."""
        grids: dict[str, ScoreGrid] = {}
        tests = grouped(self.rows, lambda row: row.test)
        for metric in self.metrics:
            for test, rows in tests.items():
                title = f"{NAMES[metric]} (%)" + (f": {test}" if len(tests) > 1 else "")
                for row in rows:
                    if metric in row.scores:
                        cell = grids.setdefault(title, {}).setdefault((row.corpus, row.label), [])
                        cell.append(row.scores[metric])
        return grids

    def axes(self, grid: ScoreGrid) -> tuple[list[str], list[str]]:
        """The grid's corpora and systems, in the study's order."""
        corpora = {corpus for corpus, _ in grid}
        return [name for name in self.sizes if name in corpora], list(dict.fromkeys(s for _, s in grid))

    def group_means(self, grid: ScoreGrid) -> dict[str, dict[str, float]]:
        """Macro averages by resource group and overall, for the systems that have every corpus in them."""
        corpora, systems = self.axes(grid)
        groups = grouped(corpora, lambda corpus: resource_group(self.sizes[corpus]))
        members = {name: groups[name] for name in GROUPS if name in groups}
        if len(members) > 1:
            members["all"] = corpora
        return {
            f"{name} ({len(group)})": {
                system: fmean(fmean(grid[corpus, system]) for corpus in group)
                for system in systems
                if all((corpus, system) in grid for corpus in group)
            }
            for name, group in members.items()
        }

    def best_sizes(self) -> dict[str, dict[str, int]]:
        """By system and corpus, the vocabulary size with the best mean dev score, once all are tried."""
        scores: dict[str, dict[str, dict[int, list[float]]]] = {}
        for row in self.rows:
            key = next((key for key in row.variant if key.endswith(".size")), None)
            if key is not None and isinstance(row.variant[key], int):
                label = system_label(row.system, {k: v for k, v in row.variant.items() if k != key})
                by_size = scores.setdefault(label, {}).setdefault(row.corpus, {})
                by_size.setdefault(row.variant[key], []).append(row.dev)
        return {
            label: {
                corpus: min((-fmean(runs), size) for size, runs in by_size.items())[1]
                for corpus, by_size in corpora.items()
                if len(by_size) == max(map(len, corpora.values()))
            }
            for label, corpora in scores.items()
        }

    def score_sheet(self, title: str, grid: ScoreGrid) -> Sheet:
        corpora, systems = self.axes(grid)
        rows = [[corpus, *(_spread(grid.get((corpus, s), [])) for s in systems)] for corpus in corpora]
        for group, means in self.group_means(grid).items() if corpora[1:] else ():
            rows.append([f"Mean, {group}", *(percent(means[s]) if s in means else "–" for s in systems)])
        return Sheet(title, ["Corpus", *systems], rows)

    def only(self, corpus: str) -> Results:
        part = copy(self)
        part.rows = [row for row in self.rows if row.corpus == corpus]
        part.not_run = [name for name in self.not_run if name.startswith(f"{corpus}/")]
        return part

    def summary_sheets(self) -> Iterator[Sheet]:
        """For each system, each metric over all its runs. It is for a study of one corpus."""
        for label, runs in grouped(self.rows, lambda row: row.label).items():
            rows = [
                [NAMES[metric], _spread(scores), percent(min(scores)), percent(max(scores))]
                for metric in self.metrics
                if (scores := [row.scores[metric] for row in runs if metric in row.scores])
            ]
            yield Sheet(f"Scores (%): {label}", ["", "Mean ± deviation (runs)", "Lowest", "Highest"], rows)

    def size_sheet(self, system: str, best: Mapping[str, int]) -> Sheet:
        """Appendix C of Heinzerling and Strube (2019): a corpus takes the size with the nearest median."""
        corpora = grouped(best, best.__getitem__)
        medians = sorted((median(self.sizes[c] for c in names), size) for size, names in corpora.items())
        starts = [0, *(int(low + high) // 2 + 1 for (low, _), (high, _) in pairwise(medians))]
        rows = [
            [f"{size:,}", f"{middle:,.0f}", f"{start:,}", " ".join(corpora[size])]
            for (middle, size), start in zip(medians, starts, strict=True)
        ]
        headers = ["Size", "Median sentences", "Use from", "Best for"]
        return Sheet(f"Vocabulary size by corpus size: {system}", headers, rows, n_prose=1)

    def cost_sheet(self) -> Sheet:
        rows = []
        for label, own in grouped(self.rows, lambda row: row.label).items():
            runs = {row.run: row.costs for row in own}.values()
            seconds, speed, size = (median(costs[key] for costs in runs) for key in COSTS)
            rows.append([label, str(len(runs)), f"{seconds:,.0f}", f"{speed:,.0f}", f"{size:,.1f}"])
        return Sheet("Cost of a run (median)", ["System", "Runs", *COSTS.values()], rows)

    def gap_sheet(self) -> Sheet:
        rows = [[name, f"failed: {error}"] for name, error in self.failures.items()]
        for cell, names in grouped(self.not_run, lambda name: name.rsplit("/", 2)[0]).items():
            rows.append([cell, f"{len(names)} not run"])
        return Sheet("Missing runs", ["Run", "Reason"], rows, n_prose=1)


def grouped[T, K](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _spread(scores: Sequence[float]) -> str:
    if len(scores) < 2:
        return percent(scores[0]) if scores else "–"
    return f"{percent(fmean(scores))} ± {percent(stdev(scores))} ({len(scores)})"
