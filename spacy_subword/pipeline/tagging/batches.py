"""Input files as batches for a pipeline."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from spacy_subword.corpus.notes import per_word
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.read import CorpusFile
from spacy_subword.corpus.sentence import Passage, Place, Sentence
from spacy_subword.pipeline.tagging.fill import Template, templates

#: About 20,000 words.
BATCH_CHARACTERS = 120_000
_NOT_FIELDS = ("id", "comments", "empty_nodes", "multiword_misc", "entity_fields")


class Text(NamedTuple):
    """Text for the pipeline to cut into words and, unless it is `one_sentence`, into sentences."""

    passage: Passage
    place: Place
    one_sentence: bool = False


class Given(NamedTuple):
    """Words to tag, and the text of their record if it has one."""

    sentence: Sentence
    place: Place
    text: str | None = None


Item = Text | Given | Template


@dataclass(slots=True)
class ItemBatch:
    """Items of one type, and the number in the output of the first."""

    first: int
    items: list[Any] = field(default_factory=list)


def read_items(
    files: list[tuple[Path, str]], options: ReadOptions, to: str, report: Report | None
) -> Iterator[Item]:
    """`files` has each one's path, and the name that the output gives it."""
    for path, name in files:
        file = CorpusFile(path, options, report, raw=True, notes=True)
        if file.format == to == "conllu":
            yield from templates(file.stream, alone=len(files) == 1)
            continue
        last = None
        for number, part in enumerate(file.parts(), 1):
            if isinstance(part, Sentence):
                yield (given := _given(part, name, last, is_record=file.format in ("jsonl", "parquet")))
                last = given.place
            elif part.notes is None:
                yield Text(part, Place(name, {}, opens_document=number == 1), file.format == "sentences")
            else:
                own = part.notes.pop("id", None)
                place = Place(name, part.notes, number) if own in (None, "") else Place(own, part.notes)
                yield Text(replace(part, notes=None), place._replace(opens_document=True))


def _given(sentence: Sentence, file: str, last: Place | None, *, is_record: bool) -> Given:
    """A record keeps its fields, but not its labels. `tag`'s own output leads back to where it came from."""
    notes = sentence.notes or {}
    doc, text = notes.pop("doc", None), notes.pop("text", None)
    if doc is not None and isinstance(meta := notes.get("meta"), dict):
        text = None
    else:
        doc = notes.pop("id", doc) if is_record else doc
        others = (key for key in notes if per_word(sentence, key) is None and key not in _NOT_FIELDS)
        meta = {key: notes[key] for key in others}
    doc = file if doc in (None, "") else doc
    words = Sentence(
        sentence.words, sentence.spaces, multiwords=sentence.multiwords, guessed_cuts=sentence.guessed_cuts
    )
    return Given(words, Place(doc, meta, opens_document=not last or last[:2] != (doc, meta)), text)


def in_batches(items: Iterable[Item | None]) -> Iterator[ItemBatch]:
    """`None` among the items ends a batch early."""
    batch, size = ItemBatch(1), 0
    for item in items:
        if batch.items and type(item) is not type(batch.items[0]):
            yield batch
            batch, size = ItemBatch(batch.first + len(batch.items)), 0
        if item is not None:
            batch.items.append(item)
            size += len(item.passage.text) + 1 if isinstance(item, Text) else 6 * len(item.sentence.words) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = ItemBatch(batch.first + len(batch.items)), 0
    if batch.items:
        yield batch
