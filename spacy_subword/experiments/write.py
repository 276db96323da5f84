"""A study's results as CSV, Markdown and one self-contained HTML page."""

import csv
import io
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from spacy_subword.evaluation.sheet import Sheet, percent, plain
from spacy_subword.experiments import plots
from spacy_subword.experiments.context import all_sheets, closing_sheets
from spacy_subword.experiments.results import COSTS, Results
from spacy_subword.files import replacing

_LEGEND = "A cell of several runs is mean ± standard deviation (runs)."


def write_results(results: Results, folder: Path) -> None:
    for suffix, render in {"csv": _csv, "md": _markdown, "html": _html}.items():
        with replacing(folder / f"results.{suffix}") as draft:
            draft.write_bytes(render(results).encode())


def _csv(results: Results) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        ["corpus", "test", "system", "split", "seed", "sentences", "dev", *results.scored, *COSTS]
    )
    for row in results.rows:
        names = (_inert(name) for name in (row.corpus, row.test, row.label))
        scores = (percent(row.scores[name]) if name in row.scores else "" for name in results.scored)
        costs = (f"{row.costs[name]:.1f}" for name in COSTS)
        writer.writerow(
            [*names, row.split, row.seed, results.sizes[row.corpus], percent(row.dev), *scores, *costs]
        )
    return text.getvalue()


def _inert(cell: str) -> str:
    """Keep a spreadsheet from taking the cell for a formula, also where it splits cells at `;` or tabs."""
    cell = " ".join(cell.replace(";", ",").split())
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


def _markdown(results: Results) -> str:
    sections = (f"## {plain(sheet.title)}\n\n{sheet.markdown()}" for sheet in all_sheets(results))
    return "\n".join([f"# {plain(results.study.title)}\n\n{_LEGEND}\n", *sections])


def _sections(results: Results) -> Iterator[tuple[Sheet, dict[str, str]]]:
    """Each table, and its plots by caption."""
    for title, grid in results.grids().items():
        figures = {
            "By corpus, smallest first. A bar is one standard deviation.": plots.by_corpus(
                results, title, grid
            )
        }
        if len(results.axes(grid)[0]) > 1:
            caption = "By resource group: low is under 10,000 sentences, and high over 100,000."
            figures[caption] = plots.by_group(results, title, grid)
        yield results.score_sheet(title, grid), figures
    for system, best in results.best_sizes().items():
        caption = "The size with the best mean dev score, against the size of the corpus."
        yield results.size_sheet(system, best), {caption: plots.best_sizes(best, results.sizes)}
    for system, piece_map in results.piece_maps.items():
        caption = "Each language's commonest pieces, on the first two principal components."
        if piece_map["before"] == piece_map["after"]:
            caption += " The table is frozen, so they do not move."
        yield Sheet(f"Piece vectors: {system}", [], []), {caption: plots.pieces(piece_map)}
    yield from ((sheet, {}) for sheet in closing_sheets(results))


def _html(results: Results) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    with plots.styled():
        sections = list(_sections(results))
    template = environment.get_template("results.html.jinja")
    return template.render(title=results.study.title, legend=_LEGEND, sections=sections)
