"""Input files as batches for a pipeline."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.read import CorpusFile
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import is_among
from spacy_subword.errors import InputError
from spacy_subword.pipeline.tagging.fill import Template, templates

#: About 20,000 words.
BATCH_CHARACTERS = 120_000

Item = str | Sentence | Template


@dataclass(slots=True)
class ItemBatch:
    """Items of one type, and the number in the output of the first."""

    first: int
    items: list[Any] = field(default_factory=list)


def read_items(
    paths: list[Path], target: Path, options: ReadOptions, to: str, report: Report | None
) -> Iterator[Item]:
    overwrites = is_among(target, paths)
    for path in paths:
        file = CorpusFile(path, options, report, raw=True)
        filling = file.format == to == "conllu"
        if overwrites and not (filling and len(paths) == 1):
            raise InputError(f"{target} is also an input, which would be lost; write to another file")
        yield from templates(file.stream, alone=len(paths) == 1) if filling else file.items()


def in_batches(items: Iterable[Item]) -> Iterator[ItemBatch]:
    number = 1
    for _, run in groupby(items, type):
        batch, size = ItemBatch(number), 0
        for item in run:
            batch.items.append(item)
            number += 1
            if isinstance(item, str):
                size += len(item) + 1
            else:
                size += 6 * len(item.lines if isinstance(item, Template) else item.words)
            if size >= BATCH_CHARACTERS:
                yield batch
                batch, size = ItemBatch(number), 0
        if batch.items:
            yield batch
