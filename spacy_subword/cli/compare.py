from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading, scoring, workers
from spacy_subword.cli.options.writing import Force
from spacy_subword.cli.output import JsonFile, reports, say_notes, show, write_json
lazy from spacy_subword.evaluation import report, score_sheets, significance
lazy from spacy_subword.evaluation.notes import comparison_notes
lazy from spacy_subword.pipeline.loading import load_pipeline


def compare(
    first: Annotated[str, typer.Argument(help="Pipeline A: a folder or an installed package.")],
    second: Annotated[str, typer.Argument(help="Pipeline B.")],
    gold: Annotated[list[Path], typer.Argument(help="Annotated files or folders. Each is tested apart.")],
    json: JsonFile = None,
    html: Annotated[Path | None, typer.Option(help="Write a page of where they part to this file.")] = None,
    resamples: Annotated[int, typer.Option(min=1, help="Draws of the permutation test.")] = 2000,
    seed: Annotated[int, typer.Option(min=0, help="The test's seed.")] = 0,
    join: scoring.Join = None,
    raw: scoring.Raw = False,
    gold_tags: scoring.GoldTags = False,
    train: scoring.Train = None,
    force: Force = False,
    gpu_id: workers.GpuId = -1,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    labels: reading.Labels = None,
    underscore_lemmas: reading.UnderscoreLemmas = False,
) -> None:
    """Test whether two pipelines differ by more than chance on the same data."""
    options = reading.read_options(format, columns, encoding, labels, underscore_lemmas)
    title = f"A is {first}, B is {second}"
    with reports("compare", [json, html], [*gold, *(train or ())], force):
        tests = scoring.Benchmark(gold, train, options, join=join, raw=raw, gold_tags=gold_tags)
        a, b = map(tests.evaluate, [load_pipeline(name, gpu_id) for name in (first, second)])
        found = {path: significance.compare(a[path], b[path], resamples=resamples, seed=seed) for path in a}
        if json:
            write_json(json, {path: list(map(asdict, differences)) for path, differences in found.items()})
        if html:
            report.write_comparison(html, title, {path: (a[path], b[path], found[path]) for path in found})
    for path, differences in found.items():
        show(score_sheets.difference_sheet(f"{path} (%): {title}", differences))
        say_notes(comparison_notes(a[path], b[path]))
    say_notes([score_sheets.SEEDS_DIFFER])
