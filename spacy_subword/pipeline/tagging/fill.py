"""Putting predictions into the rows of a CoNLL-U file, and leaving every other byte alone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.corpus.formats.conllu import Parser, blocks
from spacy_subword.corpus.formats.roles import Roles
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.notes import cell, misc_columns
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import misc_entity

_ROLES = {annotation.field: annotation.role for annotation in ANNOTATIONS.values()}
_ROLES |= {"heads": "head", "deprels": "deprel"}
LAYERS = tuple(_ROLES)


@dataclass(slots=True)
class ColumnPlaces:
    """Where a file keeps each layer."""

    roles: Roles
    entity_key: str
    bundles: bool

    def columns(self, layers: Collection[str]) -> dict[str, int]:
        """The column for each of `layers` that the file has a place for."""
        roles = dict(_ROLES)
        if "ner" not in self.roles:
            roles["entities"] = "misc"
        if self.bundles and "feats" not in layers:
            roles["xpos"] = "feats"
        return {layer: self.roles[roles[layer]] for layer in layers if roles[layer] in self.roles}


@dataclass(slots=True)
class Template:
    """The lines of a sentence, to be filled in."""

    lines: list[str]
    #: Which of the lines are words.
    rows: list[int]
    sentence: Sentence
    layout: ColumnPlaces


def templates(stream: Stream, *, alone: bool = True) -> Iterator[Template]:
    """Every line of the file. Unless it is written `alone`, it loses its BOM and ends in a blank line."""
    parser = Parser(stream)
    layout = ColumnPlaces(parser.roles, parser.entities.key or "NER", parser.bundles)
    if alone and stream.bom:
        yield Template([stream.bom], [], Sentence([]), layout)
    for block in blocks(stream):
        rows = parser.rows(block)
        sentence = parser.sentence(rows, annotated=False) if rows.cells else Sentence([])
        if not alone and not block.lines[-1].isspace():
            block.lines.append("\n" if block.lines[-1][-1:] in "\r\n" else "\n\n")
        yield Template(block.lines, [line - block.start for line in rows.lines], sentence, layout)


def fill(form: Template, predicted: Sentence, columns: dict[str, int]) -> str:
    """The form's text, with each layer of `predicted` in its column."""
    if not form.rows:
        return "".join(form.lines)
    bodies = [form.lines[i].rstrip("\r\n") for i in form.rows]
    rows = [body.split("\t") for body in bodies]
    for layer, column in columns.items():
        values: Sequence[str | int | None] = getattr(predicted, layer) or [None] * len(rows)
        if layer == "entities":
            values = tags = predicted.entity_tags() or ["O"] * len(rows)
            if column == form.layout.roles.get("misc"):
                key = form.layout.entity_key
                values = [_with_item(row[column], key, tag) for row, tag in zip(rows, tags, strict=True)]
        for row, value in zip(rows, map(cell, values), strict=True):
            row[column] = value
    if (misc := form.layout.roles.get("misc")) is not None:
        for items in misc_columns(predicted):
            for row, item in zip(rows, items, strict=True):
                row[misc] = _with_item(row[misc], *item.split("=")) if item else row[misc]
    lines = form.lines.copy()
    for i, body, row in zip(form.rows, bodies, rows, strict=True):
        lines[i] = "\t".join(row) + lines[i][len(body) :]
    return "".join(lines)


@lru_cache(maxsize=2**12)
def _with_item(misc: str, key: str, tag: str) -> str:
    note = misc_entity(key, tag)
    if not misc.strip(" _"):
        return note
    if f"|{key}=" not in f"|{misc}":
        return f"{note}|{misc}"
    return "|".join(note if own.startswith(f"{key}=") else own for own in misc.split("|"))
