"""Sentences as CoNLL-U, IOB2 columns and JSON lines. Reading any of them gives back what was written."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, repeat
from operator import attrgetter
from pathlib import Path
from typing import IO, Any, TextIO

import smart_open

from spacy_subword.corpus import notes
from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.formats.conllu import GUESSED_CUTS
from spacy_subword.corpus.formats.misc import NO_SPACE, UNDERSCORE_TAG, UNKNOWN_START
from spacy_subword.corpus.formats.offsets import possible_starts
from spacy_subword.corpus.notes import cell
from spacy_subword.corpus.reshape import surface_pieces, surface_text
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.files import replacing
from spacy_subword.memo import Memo


def write_conllu(sentences: Iterable[Sentence], file: TextIO) -> None:
    """Write every field of the sentences. Entities go in MISC, as `NER=B-PER`."""
    for number, sentence in enumerate(sentences, 1):
        file.write(to_conllu(sentence, str(number)))


def to_conllu(sentence: Sentence, name: str) -> str:
    """One sentence and the blank line after it. It has a `# text` if its spacing is known."""
    misc, token_misc = misc_cells(sentence, sentence.entity_tags())
    graph = sentence.notes and notes.per_word(sentence, "enhanced")
    graphs = graph and [None if value is None else notes.shown(value) for value in graph]
    heads = list(map(_NUMBERS.__getitem__, sentence.heads or ()))
    rows = _rows([_IDS[len(misc)], *_FIELDS(sentence), heads, sentence.deprels, graphs, misc])
    for (start, end, form), own in zip(sentence.multiwords, token_misc, strict=True):
        rows[start] = f"{start + 1}-{end}\t{cell(form)}" + "\t_" * 7 + f"\t{own}\n{rows[start]}"
    for after, row in reversed(notes.empty_nodes(sentence)) if sentence.notes else ():
        rows[after] = f"{row}\n{rows[after]}"
    comments = notes.conllu_comments(sentence, name, surface_text(sentence) if sentence.spaces else None)
    return "\n".join([*comments, *[GUESSED_CUTS] * sentence.guessed_cuts, *rows, ""])


def _rows(columns: list[Any]) -> list[str]:
    """A row for each word, and an empty one. Cells are looked into only if the whole shows a need."""
    filled = [_BLANKS if not own else own if all(own) else [value or "_" for value in own] for own in columns]
    rows = list(map("\t".join, zip(*filled, strict=False)))
    text = "".join(rows)
    if text.count("\t") != len(rows) * (len(columns) - 1) or "\n" in text or "\r" in text or "\0" in text:
        rows = ["\t".join(map(cell, row)) for row in zip(*filled, strict=False)]
    return [*rows, ""]


def misc_cells(sentence: Sentence, entity_tags: list[str] | None) -> tuple[list[str], list[str]]:
    """The MISC of each word and of each multiword token, which has the spacing and the place of its words."""
    place, length = sentence.place, len(sentence.words)
    spaces = list(sentence.spaces or [True] * length)
    ranges: list[Any] = []
    if place and place.starts and place.ends:
        ranges = [f"TokenRange={start}:{end}" for start, end in zip(place.starts, place.ends, strict=True)]
    tokens = []
    others = notes.multiword_misc(sentence) if sentence.multiwords else []
    for (start, end, _), own in zip(sentence.multiwords, others, strict=True):
        items = (NO_SPACE * (not spaces[end - 1]), ranges[end - 1] if ranges else None, own)
        tokens.append("|".join(filter(None, items)) or "_")
        spaces[start:end] = [True] * (end - start)
        ranges[start:end] = [None] * (end - start) * bool(ranges)
    labels = zip(entity_tags or repeat(None), spaces, sentence.xpos or repeat(None), strict=False)
    misc = list(map(_MISC.__getitem__, labels))
    for i in sentence.unknown_starts:
        misc[i] = f"{misc[i]}|{UNKNOWN_START}".removeprefix("_|")
    for column in filter(
        None, [ranges, *(notes.misc_columns(sentence) if sentence.notes or sentence.confidences else ())]
    ):
        misc = [a if not b else b if a == "_" else f"{a}|{b}" for a, b in zip(misc, column, strict=True)]
    return misc, tokens


def _misc(word: tuple[str | None, bool, str | None]) -> str:
    entity_tag, space, xpos = word
    items = [misc_entity("NER", entity_tag)] if entity_tag else []
    return cell("|".join(items + [NO_SPACE] * (not space) + [UNDERSCORE_TAG] * (xpos == "_")))


def misc_entity(key: str, tag: str) -> str:
    return f"{key}=" + tag.replace("|", "\\p")


_FIELDS = attrgetter("words", *(annotation.field for annotation in WORD_ANNOTATIONS))
_BLANKS = repeat("_")
_NUMBERS, _MISC = Memo[int | None, str](cell), Memo(_misc)
_JSON = json.JSONEncoder(ensure_ascii=False, default=str).encode
_IDS = Memo[int, list[str]](lambda length: list(map(str, range(1, length + 1))), 200)


def to_iob2(sentence: Sentence, name: str) -> str:
    """Each word and its entity tag, which is `_` if entities are not annotated."""
    columns: list[Any] = [sentence.words, sentence.entity_tags()]
    if sure := (sentence.confidences or {}).get("entity"):
        columns.append([None if value is None else str(value) for value in sure])
    return "\n".join([*_rows(columns), ""])


def to_jsonl(sentence: Sentence, name: str) -> str:
    """A list for each layer and, if the spacing is known, the text and the entities' offsets in it."""
    record: dict[str, Any] = {
        "id": notes.name_of(sentence, name),
        "text": sentence.spaces and surface_text(sentence),
        "tokens": sentence.words,
        "spaces": sentence.spaces,
        "lemmas": sentence.lemmas,
        "upos": sentence.upos,
        "xpos": sentence.xpos,
        "feats": sentence.feats and ["_" if feats == "" else feats for feats in sentence.feats],
        "heads": sentence.heads,
        "deprels": sentence.deprels,
        "multiwords": sentence.multiwords or None,
        "ner_tags": sentence.entity_tags(),
        "guessed_cuts": sentence.guessed_cuts or None,
    }
    if sentence.entities is not None and sentence.spaces:
        record["entities"] = list(entity_offsets(sentence))
    if sentence.unknown_starts or (not sentence.spaces and possible_starts(sentence.words)):
        record["unknown_starts"] = sentence.unknown_starts  # a bare list of words could be a paragraph
    record = {key: value for key, value in record.items() if value is not None}
    record |= place_fields(sentence) | {
        f"{layer}_confidence": own for layer, own in (sentence.confidences or {}).items()
    }
    return _JSON(_with_notes(record, sentence) if sentence.notes else record) + "\n"


def _with_notes(record: dict[str, Any], sentence: Sentence) -> dict[str, Any]:
    """A field whose key is one of ours gets `field_` before it."""
    others = {key: value for key, value in (sentence.notes or {}).items() if key != "id"}
    if isinstance(others.get("comments"), list):
        del others["comments"]
        others |= {"comments": lines} if (lines := notes.other_comments(sentence)) else {}
    fields, entities = others.get("entity_fields"), record.get("entities", [])
    if isinstance(fields, list) and len(fields) == len(entities):
        for entity, own in zip(entities, others.pop("entity_fields"), strict=True):
            entity |= own if isinstance(own, dict) else {}
    return record | {f"field_{key}" if key in record else key: value for key, value in others.items()}


def place_fields(sentence: Sentence) -> dict[str, Any]:
    """The document, the place in its text and the record's fields, for a sentence from `tag`."""
    if not (place := sentence.place):
        return {}
    fields = {"doc": place.doc} | ({"record": place.record} if place.record else {})
    if place.starts and place.ends:
        fields |= {"start": place.starts[0], "end": place.ends[-1]}
    return fields | {"meta": place.meta}


def entity_offsets(sentence: Sentence) -> Iterator[dict[str, Any]]:
    """An entity that ends inside a multiword token takes all of it."""
    pieces = surface_pieces(sentence)
    offsets = [0, *accumulate(map(len, pieces))]
    for start, end, label in sentence.entities or ():
        while not pieces[end - 1]:
            end += 1
        text = "".join(pieces[start:end]).rstrip()
        yield {"start": offsets[start], "end": offsets[start] + len(text), "label": label, "text": text}


#: For each format, the text of a sentence under a name.
WRITERS: dict[str, Callable[[Sentence, str], str]] = {"conllu": to_conllu, "iob2": to_iob2, "jsonl": to_jsonl}


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Standard output for `-`, or a file that appears whole or not at all, compressed as its name says."""
    if str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():
        raise InputError(f"{path} is not a plain file; name one to write, or - for standard output")
    else:
        with replacing(path) as draft, smart_open.open(draft, "wb") as file:
            yield file
