"""Vertical text, as CWB and Sketch Engine take it: a word a line, between lines of tags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from xml.sax.saxutils import unescape

from spacy_subword.corpus.formats.build import Builder
from spacy_subword.corpus.formats.offsets import checked_label, flat_spans, possible_starts
from spacy_subword.corpus.formats.roles import choose_roles
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.formats.tools.xml import entity_label
from spacy_subword.corpus.reshape import space_multiwords
from spacy_subword.corpus.sentence import Entity, Multiword, Sentence
from spacy_subword.text.entities import Span

TAG = re.compile(r"<(/?)([A-Za-z_][\w.:-]*+)(\s[^\t]*?)?(/?)>\s*$|<[!?][^\t]*>\s*$")
_ATTRIBUTE = re.compile(r"""([\w:-]++)=(?:"([^"]*)"|'([^']*)')""")
#: As the Language Bank of Finland names the columns.
_NAMES = re.compile(r"<!-- #vrt positional-attributes: (.*) -->")
_SENTENCES, _DOCUMENTS = ("s", "sentence"), ("doc", "text")
_BOUNDS = (*_SENTENCES, *_DOCUMENTS, "p", "paragraph", "head", "u")
_SAMPLE_SENTENCES = 1000


@dataclass(slots=True)
class _Block:
    #: Whether it lies in a sentence's tags, and so is no paragraph.
    is_sentence: bool = False
    notes: dict[str, str] = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    glued: set[int] = field(default_factory=set)
    spans: list[Span] = field(default_factory=list)
    multiwords: list[Multiword] = field(default_factory=list)


def read_vertical(stream: Stream) -> Iterator[Sentence]:
    blocks = _blocks(stream)
    if not (head := list(islice(blocks, _SAMPLE_SENTENCES))):
        return
    header = next(filter(None, map(_NAMES.match, stream.head[:10])), None)
    names = [name.rstrip("/") for name in header[1].split()] if header else []
    width = len(names) or len(head[0].rows[0])
    columns = list(zip(*(row for block in head for row in _fitted(stream, block, width)), strict=True))
    roles = choose_roles(stream, head[0].lines[0], columns, names, word_first=True)
    build = Builder(stream, {role: columns[i] for role, i in roles.items()})
    has_glue, has_names = any(block.glued for block in head), any(block.spans for block in head)
    for block in chain(head, blocks):
        columns = list(zip(*_fitted(stream, block, width), strict=True))
        sentence = build(block.lines, {role: columns[i] for role, i in roles.items()})
        sentence.multiwords = block.multiwords
        if has_glue or block.glued:
            sentence.spaces = [i not in block.glued for i in range(len(block.rows))]
            space_multiwords(sentence, sentence.multiwords)
        if sentence.entities is None and (has_names or block.spans):
            sentence.entities = list(map(Entity._make, flat_spans(stream, block.spans)))
        if not block.is_sentence:
            sentence.unknown_starts = possible_starts(sentence.words)
        if stream.notes:
            others = {
                f"column_{names[i] if names else i + 1}": columns[i]
                for i in range(width)
                if i not in roles.values()
            }
            sentence.notes = block.notes | {
                key: list(own) for key, own in others.items() if set(own) != {"_"}
            }
        yield sentence


def _fitted(stream: Stream, block: _Block, width: int) -> list[list[str]]:
    for line, row in zip(block.lines, block.rows, strict=True):
        if len(row) < width or any(row[width:]):
            raise stream.error(line, f"expected {width} columns, but found {len(row)}")
    return [row[:width] for row in block.rows]


def _text(escaped: str) -> str:
    return unescape(escaped, {"&quot;": '"', "&apos;": "'"}) if "&" in escaped else escaped


def _blocks(stream: Stream) -> Iterator[_Block]:
    block, document = _Block(), {}
    opened: dict[str, list[tuple[int, str]]] = {}
    for number, line in stream:
        if line[:1] != "<" or not (tag := TAG.match(line)):
            if line.strip():
                block.lines.append(number)
                block.rows.append([cell.strip() for cell in _text(line).split("\t")])
            continue
        closes, name, attributes = tag[1], tag[2] or "", {}
        if tag[3]:
            attributes = {key: _text(a or b) for key, a, b in _ATTRIBUTE.findall(tag[3])}
        if name in _BOUNDS and (name in _SENTENCES or not block.is_sentence):
            if block.rows:
                yield block
            if name in _DOCUMENTS:
                document = {"doc" if key == "id" else key: value for key, value in attributes.items()}
            block, opened = _Block(name in _SENTENCES and not closes, document | attributes), {}
        elif name == "g":
            block.glued.add(len(block.rows) - 1)
        elif not closes and not tag[4]:
            label = attributes.get("form") if name == "mwt" else entity_label(name, attributes)
            opened.setdefault(name, []).append((len(block.rows), label or ""))
        elif closes and opened.get(name):
            start, label = opened[name].pop()
            if name == "mwt" and label.isprintable() and label.strip() and len(block.rows) - start > 1:
                if not block.multiwords or block.multiwords[-1].end <= start:
                    block.multiwords.append(Multiword(start, len(block.rows), label))
            elif name != "mwt" and label and start < len(block.rows):
                block.spans.append((start, len(block.rows), checked_label(stream, number, label)))
    if block.rows:
        yield block
