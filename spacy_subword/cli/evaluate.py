from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading, scoring, workers
from spacy_subword.cli.options.writing import Force
from spacy_subword.cli.output import JsonFile, reports, say_notes, short_names, show, write_json
from spacy_subword.errors import InputError
lazy from spacy_subword.evaluation import breakdown, report, score_sheets
lazy from spacy_subword.evaluation.notes import notes
lazy from spacy_subword.pipeline.loading import load_pipeline


def evaluate(
    model: Annotated[str, typer.Argument(help="Any spaCy pipeline: a folder or an installed package.")],
    gold: Annotated[list[Path], typer.Argument(help="Annotated files or folders. Each is scored apart.")],
    json: JsonFile = None,
    html: Annotated[Path | None, typer.Option(help="Write a page of scores and errors to this file.")] = None,
    scripts: Annotated[int, typer.Option(min=0, help="How many of the worst edit scripts to print.")] = 5,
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
    """Score a pipeline on one or more test sets."""
    options = reading.read_options(format, columns, encoding, labels, underscore_lemmas)
    with reports("evaluate", [json, html], [*gold, *(train or ())], force):
        tests = scoring.Benchmark(
            gold, train, options, join=join, raw=raw, gold_tags=gold_tags, confidence=True
        )
        results = tests.evaluate(load_pipeline(model, gpu_id))
        named = {name: results[path] for path, name in short_names(gold).items()}
        if not any(result.scores or result.scores_entities for result in results.values()):
            reasons = dict.fromkeys(note for result in results.values() for note in notes(result))
            raise InputError(
                " ".join([f"{model} predicts nothing that is annotated in {', '.join(results)}.", *reasons])
            )
        if json:
            write_json(json, {path: breakdown.as_json(result) for path, result in results.items()})
        if html:
            report.write_report(html, model, named)
    for name, result in named.items():
        show(*score_sheets.terminal_sheets(result, name, scripts))
    show(score_sheets.score_sheet(named))
    for name, result in named.items():
        say_notes(notes(result), name)
