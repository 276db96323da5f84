"""WebAnno TSV 3, which INCEpTION writes: a token a row, and a column for each feature of each layer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from typing import Any

from spacy_subword.corpus.formats.offsets import checked_spans, from_utf16
from spacy_subword.corpus.formats.records import Record, read_records
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.formats.tools.cas import sentence_records
from spacy_subword.corpus.sentence import Passage, Sentence
from spacy_subword.text.entities import Span

_LABELS = {
    "lemmas": ("Lemma", "value"),
    "upos": ("POS", "coarseValue"),
    "xpos": ("POS", "PosValue"),
    "feats": ("MorphologicalFeatures", "value"),
}
_DEPREL, _HEAD = ("Dependency", "DependencyType"), ("Dependency", "BT")
#: The token's number, with `.1` for a part of it, and its offsets.
_ROW = re.compile(r"([0-9]+-[0-9]+)(\.[0-9]+)?\t([0-9]{1,12})-([0-9]{1,12})\t")
#: One of the values stacked in a cell, and the number that joins it to the same span on other rows.
_VALUE = re.compile(r"((?:\\.|[^\\|\[])*+)(?:\[([0-9_]+)\])?(?:\||$)")
_ESCAPE = re.compile(r"\\(.)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_FIRST_FEATURE = 3


@dataclass(slots=True)
class _Block:
    line: int = 0
    rows: list[tuple[re.Match[str], list[str]]] = field(default_factory=list)


def read_webanno(stream: Stream) -> Iterator[Sentence | Passage]:
    return read_records(stream, _Reader(stream).records())


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), text) if "\\" in text else text


@lru_cache(maxsize=2**16)
def _values(cell: str) -> list[tuple[str | None, str]]:
    """`_` is no annotation, and `*` one with no value."""
    if cell == "_":
        return []
    return [
        (None if text == "*" else _unescaped(text), number) for text, number in _VALUE.findall(cell) if text
    ]


class _Reader:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        if not re.match(r"\s*#FORMAT=WebAnno TSV 3", "".join(stream.head[:5])):
            raise stream.error(1, "a WebAnno file begins with #FORMAT=WebAnno TSV 3; export it in version 3")
        columns: list[tuple[str, str]] = []
        span_layers = []
        for line in (line.strip() for line in stream.head if line.startswith(("#T_SP=", "#T_CH=", "#T_RL="))):
            name, *features = line[len("#T_SP=") :].rstrip("|").split("|")
            layer = name.rpartition(".")[2]
            columns += [(layer, "BT" if own.startswith("BT_") else own) for own in features or [""]]
            span_layers += [layer] * (line.startswith("#T_SP=") and bool(features))
        self._at = {column: i for i, column in enumerate(columns, _FIRST_FEATURE)}
        self._width = _FIRST_FEATURE + len(columns)
        known = {layer for layer, _ in _LABELS.values()}
        custom = [layer for layer in span_layers if layer not in known]
        self._entity = self._at.get(("NamedEntity", "value"))
        if self._entity is None and len(custom) == 1:
            column = next(column for column in columns if column[0] == custom[0])
            self._entity = self._at[column]
            stream.say(f"entities taken from the feature {column[1]} of the layer {column[0]}")
        taken = known | {"Dependency"} | {layer for (layer, _), i in self._at.items() if i == self._entity}
        if others := sorted({layer for layer, _ in columns} - taken):
            stream.say(f"left out the layers {', '.join(others)}")

    def records(self) -> Iterator[tuple[int, Record]]:
        block = _Block()
        for number, line in self._stream:
            if line.strip() and not line.startswith("#"):
                cells = line.rstrip("\r\n").split("\t")
                cells = [cell.strip(" ") for cell in cells] if " " in line else cells
                if not (place := _ROW.match(line)) or len(cells) < self._width or not cells[2].strip():
                    raise self._stream.error(
                        number, f"expected a token's number, its offsets and {self._width - 2} cells"
                    )
                if block.rows and block.rows[0][0][1].partition("-")[0] != place[1].partition("-")[0]:
                    yield from zip(repeat(block.line), self._sentence(block))
                    block = _Block()
                block.line = block.line or number
                block.rows.append((place, cells))
        yield from zip(repeat(block.line), self._sentence(block))

    def _sentence(self, block: _Block) -> Iterator[Record]:
        """The text is made up again from the tokens, as editors change the spaces in `#Text=`."""
        text, end, places = "", None, []
        token = (0, 0, "")
        for row, cells in block.rows:
            if not row[2]:
                text += " " * (end is not None and int(row[3]) > end)
                word, end = _unescaped(cells[2]), int(row[4])
                token = (len(text), int(row[3]), word)
                places.append((len(text), len(text := text + word)))
            else:
                convert = from_utf16(token[2])
                start, stop = (token[0] + convert(int(row[i]) - token[1]) for i in (3, 4))
                places.append((start, stop))
        pairs = list(zip(places, block.rows, strict=True))
        tokens = {row[1]: (place, cells) for place, (row, cells) in pairs if not row[2]}

        def column(name: tuple[str, str]) -> dict[Any, Any]:
            i = self._at[name]
            return {place: own[0][0] for place, cells in tokens.values() if (own := _values(cells[i]))}

        labels = {key: column(name) for key, name in _LABELS.items() if name in self._at}
        arcs = {}
        if _DEPREL in self._at and _HEAD in self._at:
            heads = column(_HEAD)
            arcs = {p: (tokens.get(heads.get(p, ""), (None,))[0], own) for p, own in column(_DEPREL).items()}
        spans = None if self._entity is None else self._spans(block.line, text, pairs, self._entity)
        return sentence_records(text, [place for place, _ in tokens.values()], [], spans, labels, arcs)

    def _spans(self, line: int, text: str, rows: list[Any], column: int) -> list[Span]:
        found: dict[Any, tuple[int, int, str | None]] = {}
        for n, ((start, end), (_, cells)) in enumerate(rows):
            for label, number in _values(cells[column]):
                first, last, _ = found.get(key := number or (n, label), (start, end, label))
                found[key] = (min(first, start), max(last, end), label)
        spans = [(start, end, label) for start, end, label in found.values() if label and start < end]
        self._stream.leave_out("unlabelled or empty span", len(found) - len(spans))
        return checked_spans(self._stream, line, text, spans)
