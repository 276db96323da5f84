"""A study's plots, as SVG."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from statistics import fmean, stdev
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from spacy_subword.experiments.results import Results, ScoreGrid

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e1e5ea",
    "axes.axisbelow": True,
    "legend.frameon": False,
}
_MARKERS = "os^Dv<>PX"


@contextmanager
def styled() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        yield


def by_corpus(results: Results, title: str, grid: ScoreGrid) -> str:
    corpora, _ = results.axes(grid)
    return _dots(title, sorted(corpora, key=results.sizes.__getitem__), _systems(results), grid)


def by_group(results: Results, title: str, grid: ScoreGrid) -> str:
    means = results.group_means(grid)
    cells = {(group, system): [score] for group, scores in means.items() for system, score in scores.items()}
    return _dots(title, list(means), _systems(results), cells)


def best_sizes(best: Mapping[str, int], sizes: Mapping[str, int]) -> str:
    figure = Figure((7, 3.5), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="Sentences", ylabel="Best vocabulary size")
    axes.scatter([sizes[corpus] for corpus in best], list(best.values()))
    for corpus, size in best.items():
        axes.annotate(corpus, (sizes[corpus], size), (0, 6), textcoords="offset points", rotation=45)
    counts = [sizes[corpus] for corpus in best]
    axes.set_xlim(10 ** np.floor(np.log10(min(counts))), 10 ** np.floor(np.log10(max(counts)) + 1))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_yticks(sorted({*best.values()}), [f"{size:,}" for size in sorted({*best.values()})])
    axes.minorticks_off()
    axes.margins(y=0.2)
    axes.grid()
    return _svg(figure)


def pieces(piece_map: Mapping[str, Any]) -> str:
    figure = Figure((9, 4.2), layout="constrained")
    languages = np.array(piece_map["languages"])
    names = list(dict.fromkeys(piece_map["languages"]))
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, stage in zip(panels, ("before", "after"), strict=True):
        points = np.array(piece_map[stage])
        marks = [
            axes.plot(*points[languages == n].T, **_look(i), ms=3, alpha=0.7)[0] for i, n in enumerate(names)
        ]
        axes.set(title=f"{stage.capitalize()} training", xticks=[], yticks=[])
    figure.legend(marks[:20], names[:20], loc="outside right upper", markerscale=2)
    return _svg(figure)


def _systems(results: Results) -> list[str]:
    """All of them, so that each has the same look in every plot."""
    return list(dict.fromkeys(row.label for row in results.rows))


def _look(number: int) -> dict[str, Any]:
    return {"color": f"C{number}", "marker": _MARKERS[number % len(_MARKERS)], "linestyle": ""}


def _dots(title: str, rows: Sequence[str], systems: Sequence[str], cells: ScoreGrid) -> str:
    height = max(0.9 + len(rows) * (0.2 + 0.05 * len(systems)), 0.4 + 0.2 * len(systems))
    figure = Figure((9, height), layout="constrained")
    axes = figure.add_subplot(xlabel=title, ylim=(len(rows) - 0.5, -0.5))
    for number, system in enumerate(systems):
        found = {y: cells[row, system] for y, row in enumerate(rows) if (row, system) in cells}
        shift = 0.7 * ((number + 0.5) / len(systems) - 0.5)
        means = [100 * fmean(scores) for scores in found.values()]
        spreads = [100 * stdev(scores) if scores[1:] else 0 for scores in found.values()]
        if found:
            axes.errorbar(
                means, [y + shift for y in found], xerr=spreads, label=system, ms=5, **_look(number)
            )
    for y in range(0, len(rows), 2):
        axes.axhspan(y - 0.5, y + 0.5, color="#f4f6f8", zorder=0)
    axes.set_yticks(range(len(rows)), rows)
    axes.grid(axis="x")
    if cells:
        figure.legend(loc="outside right upper")
    return _svg(figure)


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()
