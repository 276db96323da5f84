from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading, scoring, workers
from spacy_subword.cli.output import JsonFile, check_outputs, show, write_json
lazy from spacy_subword.evaluation import score_sheets, scores, significance
lazy from spacy_subword.pipeline.loading import load_pipeline


def compare(
    first: Annotated[str, typer.Argument(help="Pipeline A: a folder or an installed package.")],
    second: Annotated[str, typer.Argument(help="Pipeline B.")],
    gold: Annotated[list[Path], typer.Argument(help="Annotated files or folders. Each is tested apart.")],
    json: JsonFile = None,
    resamples: Annotated[int, typer.Option(min=1, help="Draws of the bootstrap.")] = 2000,
    seed: Annotated[int, typer.Option(min=0, help="The bootstrap's seed.")] = 0,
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
    """Test whether two pipelines differ by more than chance on the same data."""
    check_outputs([json], [*gold, *(train or ())])
    options = reading.read_options(format, columns, encoding, labels, underscore_lemmas)
    corpora, known = scoring.read_inputs(gold, train, options)
    pipelines = [load_pipeline(name, gpu_id) for name in (first, second)]
    results = {}
    for path, sentences in corpora.items():
        a, b = (
            scores.evaluate(nlp, sentences, join=join, raw=raw, known_words=known, gold_tags=gold_tags)
            for nlp in pipelines
        )
        differences = significance.compare(a, b, resamples=resamples, seed=seed)
        show(score_sheets.difference_sheet(f"{path} (%): A is {first}, B is {second}", differences))
        results[path] = [asdict(difference) for difference in differences]
    if json:
        write_json(json, results)
