from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading, scoring, workers
from spacy_subword.cli.output import JsonFile, check_outputs, short_names, show, write_json
from spacy_subword.errors import InputError
lazy from spacy_subword.evaluation import breakdown, report, score_sheets, scores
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
    gpu_id: workers.GpuId = -1,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    labels: reading.Labels = None,
    underscore_lemmas: reading.UnderscoreLemmas = False,
) -> None:
    """Score a pipeline on one or more test sets."""
    check_outputs([json, html], [*gold, *(train or ())])
    options = reading.read_options(format, columns, encoding, labels, underscore_lemmas)
    corpora, known = scoring.read_inputs(gold, train, options)
    nlp = load_pipeline(model, gpu_id)
    results = {}
    for path, sentences in corpora.items():
        try:
            results[path] = scores.evaluate(
                nlp, sentences, join=join, raw=raw, known_words=known, confidence=True, gold_tags=gold_tags
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    if not any(result.scores for result in results.values()):
        raise InputError(f"{model} predicts nothing that is annotated in {', '.join(results)}")

    named = {name: results[path] for path, name in short_names(gold).items()}
    show(score_sheets.score_sheet(named))
    for name, result in named.items():
        classes = breakdown.script_classes(result)
        show(
            score_sheets.entity_sheet(f"Entities by type: {name}", result),
            score_sheets.worst_script_sheet(f"Scripts with most errors: {name}", classes, scripts),
        )
    if json:
        write_json(json, {path: breakdown.as_json(result) for path, result in results.items()})
    if html:
        report.write_report(html, model, named)
