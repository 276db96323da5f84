"""Sentences as CoNLL-U, IOB2 columns and JSON lines. Reading any of them gives back what was written."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, repeat
from pathlib import Path
from typing import IO, Any, TextIO

import smart_open

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.formats.conllu import GUESSED_CUTS, UNDERSCORE_TAG, UNKNOWN_START
from spacy_subword.corpus.formats.offsets import possible_starts
from spacy_subword.corpus.reshape import surface_pieces, surface_text
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.files import replacing
from spacy_subword.memo import Memo

_BREAKS = str.maketrans("\t\n\r", "   ")


def write_conllu(sentences: Iterable[Sentence], file: TextIO) -> None:
    """Write every field of the sentences. Entities go in MISC, as `NER=B-PER`."""
    for number, sentence in enumerate(sentences, 1):
        file.write(to_conllu(sentence, str(number)))


def to_conllu(sentence: Sentence, name: str) -> str:
    """One sentence and the blank line after it. It has a `# text` if its spacing is known."""
    length = len(sentence.words)
    tags = sentence.entity_tags() or repeat(None)
    spaces = list(sentence.spaces or [True] * length)
    ranges = []
    for start, end, form in sentence.multiwords:
        misc = _MISC[None, spaces[end - 1], None]
        ranges.append((start, f"{start + 1}-{end}\t{cell(form)}" + "\t_" * 7 + f"\t{misc}\n"))
        spaces[start:end] = [True] * (end - start)
    labels = (getattr(sentence, annotation.field) for annotation in WORD_ANNOTATIONS)
    columns = [
        map(_CELLS.__getitem__, column) if column else repeat("_") for column in (sentence.words, *labels)
    ]
    tree = [
        map(_CELLS.__getitem__, column) if column else repeat("_")
        for column in (sentence.heads, sentence.deprels)
    ]
    notes = list(map(_MISC.__getitem__, zip(tags, spaces, sentence.xpos or repeat(None), strict=False)))
    for i in sentence.unknown_starts:
        notes[i] = f"{notes[i]}|{UNKNOWN_START}".removeprefix("_|")
    rows = list(map("\t".join, zip(_IDS[length], *columns, *tree, repeat("_"), notes, strict=False)))
    for start, row in ranges:
        rows[start] = row + rows[start]
    text = f"# text = {cell(surface_text(sentence))}\n" if sentence.spaces else ""
    text += f"{GUESSED_CUTS}\n" * sentence.guessed_cuts
    return f"# sent_id = {name}\n{text}" + "\n".join([*rows, "\n"])


def _misc(word: tuple[str | None, bool, str | None]) -> str:
    entity_tag, space, xpos = word
    notes = [misc_entity("NER", entity_tag)] if entity_tag else []
    return cell("|".join(notes + ["SpaceAfter=No"] * (not space) + [UNDERSCORE_TAG] * (xpos == "_")))


def misc_entity(key: str, tag: str) -> str:
    return f"{key}=" + tag.replace("|", "\\p")


def cell(value: str | int | None) -> str:
    """A value as a column can hold it."""
    if isinstance(value, int):
        return str(value)
    if not value:
        return "_"
    return value if value.isprintable() else value.translate(_BREAKS)


# Text repeats, so most cells are looked up without running any Python.
_CELLS, _MISC = Memo(cell, 200_000), Memo(_misc)
_IDS = Memo[int, list[str]](lambda length: list(map(str, range(1, length + 1))), 200)


def to_iob2(sentence: Sentence, name: str) -> str:
    """Each word and its entity tag, which is `_` if entities are not annotated."""
    tags = sentence.entity_tags() or ["_"] * len(sentence.words)
    return (
        "".join(f"{cell(word)}\t{cell(tag)}\n" for word, tag in zip(sentence.words, tags, strict=True)) + "\n"
    )


def to_jsonl(sentence: Sentence, name: str) -> str:
    """A list for each layer and, if the spacing is known, the text and the entities' offsets in it."""
    record: dict[str, Any] = {
        "id": name,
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
        record["entities"] = list(_entity_offsets(sentence))
    if sentence.unknown_starts or (not sentence.spaces and possible_starts(sentence.words)):
        record["unknown_starts"] = sentence.unknown_starts  # a bare list of words could be a paragraph
    return json.dumps({k: v for k, v in record.items() if v is not None}, ensure_ascii=False) + "\n"


def _entity_offsets(sentence: Sentence) -> Iterator[dict[str, Any]]:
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


def is_among(target: Path, inputs: Iterable[Path]) -> bool:
    """Whether writing to `target` would replace one of `inputs`."""
    return str(target) != "-" and target.resolve() in {path.resolve() for path in inputs}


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
