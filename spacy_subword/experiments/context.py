"""What a study's scores must be read with: paired differences, leaks, and the settings behind them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from spacy_subword.corpus.options import ReadOptions
from spacy_subword.evaluation.score_sheets import DIFFERENCE_HEADERS, NAMES, difference_cells
from spacy_subword.evaluation.sheet import Sheet
from spacy_subword.evaluation.significance import compare_runs
from spacy_subword.experiments.results import Results, Row, grouped


def all_sheets(results: Results) -> list[Sheet]:
    sheets = [results.score_sheet(title, grid) for title, grid in results.grids().items()]
    sheets += [results.size_sheet(system, best) for system, best in results.best_sizes().items()]
    return sheets + closing_sheets(results)


def closing_sheets(results: Results) -> list[Sheet]:
    """All that follows the scores."""
    sheets = [*difference_sheets(results), leak_sheet(results), results.cost_sheet(), settings_sheet(results)]
    return [sheet for sheet in (*sheets, results.gap_sheet()) if sheet.rows]


def difference_sheets(results: Results) -> Iterator[Sheet]:
    """Each system against the baseline or, if that has no runs on a corpus, against the first that has."""
    if not results.study.baseline:
        return
    for (corpus, test), rows in grouped(results.rows, lambda row: (row.corpus, row.test)).items():
        systems = grouped(rows, lambda row: row.label)
        base = next((row.label for row in rows if row.system == results.study.baseline), rows[0].label)
        place = corpus if test == "test" else f"{corpus}, {test}"
        for label in (label for label in systems if label != base):
            by_split = bool(results.study.corpora[corpus].files)
            cells = (
                _difference(metric, systems[base], systems[label], by_split) for metric in results.metrics
            )
            headers = ["", *DIFFERENCE_HEADERS, f"{'Splits' if by_split else 'Seeds'} that B wins"]
            yield Sheet(
                f"Paired difference (%) on {place}: A is {base}, B is {label}",
                headers,
                list(filter(None, cells)),
            )


def _difference(metric: str, first: Sequence[Row], second: Sequence[Row], by_split: bool) -> list[str] | None:
    """A split's score is the mean of its seeds. With given splits there is only one, so seeds are paired."""
    a, b = (
        grouped(
            (row for row in rows if metric in row.scores), lambda row: row.split if by_split else row.seed
        )
        for rows in (first, second)
    )
    if not (both := [key for key in a if key in b]):
        return None
    ours, theirs = ([fmean(row.scores[metric] for row in side[key]) for key in both] for side in (a, b))
    shared = fmean(a[key][0].overlap.tested / a[key][0].overlap.trained for key in both) if by_split else 0
    wins = sum(y > x for x, y in zip(ours, theirs, strict=True))
    return [
        NAMES[metric],
        *difference_cells(compare_runs(metric, ours, theirs, shared)),
        f"{wins} of {len(both)}",
    ]


def leak_sheet(results: Results) -> Sheet:
    rows = []
    for (corpus, test), runs in grouped(results.rows, lambda row: (row.corpus, row.test)).items():
        worst = max((row.overlap for row in runs), key=lambda overlap: overlap.seen)
        if worst.seen:
            rows.append([f"{corpus}, {test}", f"{worst.seen:,}", f"{worst.tested:,}"])
    title = "Test sentences that training has too, which flatters scores"
    return Sheet(title, ["Test set", "Most in a run", "Of"], rows)


def settings_sheet(results: Results) -> Sheet:
    rows = []
    for name, runs in grouped(results.rows, lambda row: row.corpus).items():
        spec, n_splits = results.study.corpora[name], len({row.split for row in runs})
        facts = [f"{results.sizes[name]:,} sentences"]
        if spec.files:
            facts.append(
                f"{n_splits} of {spec.folds} folds" if spec.folds else f"{n_splits} random 60/20/20 splits"
            )
            facts += [
                f"split seed {spec.split_seed}",
                f"duplicates {'kept together' if spec.group_duplicates else 'dealt freely'}",
            ]
        else:
            facts.append("given splits")
        changed = {
            key: value for key, value in asdict(spec.options).items() if value != getattr(ReadOptions(), key)
        }
        rows.append([name, ", ".join([*facts, *_pairs(changed)])])
    for label, runs in grouped(results.rows, lambda row: row.label).items():
        system = results.study.systems[runs[0].system]
        chosen = system.model_dump(
            by_alias=True, exclude_defaults=True, exclude={"corpora", "seeds", "splits", "grid", "settings"}
        )
        facts = _pairs({"preset": system.preset} | chosen | system.settings | dict(runs[0].variant))
        facts.append("seeds " + " ".join(map(str, sorted({row.seed for row in runs}))))
        if steps := sorted({row.steps for row in runs if row.steps}):
            facts.append(f"{steps[0]:,}" + f" to {steps[-1]:,}" * (len(steps) > 1) + " steps")
        facts += [
            f"spacy-subword {version}" for version in sorted({row.version for row in runs if row.version})
        ]
        rows.append([label, ", ".join(facts)])
    return Sheet("Settings", ["Corpus or system", "Settings"], rows, n_prose=1)


def _pairs(settings: dict[str, Any]) -> list[str]:
    return [
        f"{key}={value if isinstance(value, str) else json.dumps(value, default=str)}"
        for key, value in settings.items()
    ]
