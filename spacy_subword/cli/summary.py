from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading
from spacy_subword.cli.options.writing import Force
from spacy_subword.cli.output import JsonFile, printable, reports, short_names, show, write_json
lazy from spacy_subword.corpus.read import read
lazy from spacy_subword.evaluation.summary import Inventory, count_sheet, overlap, overlap_sheet


def summary(
    corpora: Annotated[
        list[Path], typer.Argument(help="The training set, then any test sets to check against it.")
    ],
    json: JsonFile = None,
    force: Force = False,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
    labels: reading.Labels = None,
    underscore_lemmas: reading.UnderscoreLemmas = False,
) -> None:
    """Count the words, labels and edit scripts of corpora, and warn of leaks and casing clashes."""
    options = reading.read_options(format, columns, encoding, labels, underscore_lemmas)
    names, reporter = short_names(corpora), reading.Reporter()
    train, *tests = names
    with reports("summary", [json], corpora, force):
        inventories = {path: Inventory(read(path, options, report=reporter)) for path in names}
        counts = {path: inventory.counts() for path, inventory in inventories.items()}
        overlaps = {path: overlap(inventories[train], inventories[path]) for path in tests}
        if json:
            checks = {path: asdict(overlaps[path]) for path in tests}
            write_json(json, {path: {"counts": counts[path], **checks.get(path, {})} for path in names})
    show(
        count_sheet({names[path]: counts[path] for path in names}),
        overlap_sheet(names[train], {names[path]: overlaps[path] for path in tests}),
    )
    for path in tests:
        for warning in overlaps[path].warnings:
            print(printable(f"warning: {names[path]}: {warning}"))
