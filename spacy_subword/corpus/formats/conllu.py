"""The reader of CoNLL-U and CoNLL-U Plus."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.formats.build import BLANK, Builder
from spacy_subword.corpus.formats.misc import (
    NO_SPACE,
    UNDERSCORE_TAG,
    MiscEntities,
    has,
    spacing,
    unknown_starts,
)
from spacy_subword.corpus.formats.roles import Roles, choose_roles
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.labels import UPOS, is_features
from spacy_subword.corpus.reshape import space_multiwords, spaces_in
from spacy_subword.corpus.sentence import Multiword, Sentence

STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_STANDARD_ROLES = {"id": 0, "word": 1, "head": 6, "deprel": 7, "misc": 9}
_STANDARD_ROLES |= {annotation.role: annotation.column for annotation in WORD_ANNOTATIONS}

HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
#: A comment which says that no person cut the sentence into words.
GUESSED_CUTS = "# tokenization = guessed"

MAX_SENTENCE = 2_000_000
#: More words than this, all `_`, are text that was taken out of a corpus.
_MOST_UNDERSCORES = 5
_CONLL_X = (".conll", ".conllx", ".conll06")
_SAMPLE_LINES = 20_000
#: The prefixes of the first and the last word of a multiword token, by its own.
_SPREAD = {"B-": ("B-", "I-"), "S-": ("B-", "E-"), "U-": ("B-", "L-"), "E-": ("I-", "E-"), "L-": ("I-", "L-")}
_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=(.*)")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")


@dataclass(slots=True)
class Block:
    """The lines of one sentence as they are in the file, with the blank ones after it."""

    start: int
    lines: list[str]


@dataclass(slots=True)
class Rows:
    """A block's words, each a list of cells, and their line numbers."""

    cells: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    multiwords: list[Multiword] = field(default_factory=list)
    #: The MISC of each multiword token.
    multiword_misc: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    #: Each empty node's row, after the number of words before it.
    empty_nodes: list[tuple[int, str]] = field(default_factory=list)


def blocks(stream: Stream) -> Iterator[Block]:
    block, ended = Block(1, []), False
    for number, line in stream:
        if line.isspace():
            ended = True
        elif ended:
            yield block
            block, ended = Block(number, []), False
        elif number - block.start > MAX_SENTENCE:
            raise stream.error(block.start, f"a sentence has {MAX_SENTENCE:,} lines at most")
        block.lines.append(line)
    if block.lines:
        yield block


def read_conllu(stream: Stream) -> Iterator[Sentence]:
    parser = Parser(stream)
    comments: list[str] = []
    for block in blocks(stream):
        rows = parser.rows(block)
        stream.leave_out("empty node", len(rows.empty_nodes) * (not stream.notes))
        if not rows.cells:
            comments += rows.comments if stream.notes else ()
            continue
        sentence = parser.sentence(rows)
        if len(sentence.words) > _MOST_UNDERSCORES and set(sentence.words) == {"_"}:
            stream.leave_out("wordless sentence")
            continue
        if stream.notes:
            sentence.notes, comments = parser.notes(rows, comments + rows.comments), []
        yield sentence
    stream.leave_out("closing comment", len(comments))


class Parser:
    """Knows one file's columns and habits."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        first = next((line for line in stream.head if not line.isspace()), "")
        header = HEADER.match(first)
        names = (header and header[1].split()) or STANDARD
        if stream.options.columns and not header and "=" not in stream.options.columns:
            names = [role for role, _ in stream.options.column_list]
        self._names, self._width = names, len(names)
        sample = [
            row
            for line in stream.head[:_SAMPLE_LINES]
            if len(row := line.rstrip("\r\n").split("\t")) == self._width and not self._is_comment(line)
        ]
        columns = list(zip(*sample, strict=True)) or [("_",)] * self._width
        self.roles: Roles = _STANDARD_ROLES
        if header or stream.options.columns:
            self.roles = choose_roles(stream, 1, columns, names)
        elif stream.suffix in _CONLL_X and not UPOS.issuperset(set(columns[3]) - BLANK):
            stream.say("read as CoNLL-X: left out the coarse tags, and any features that are not UD's")
            unfit = {"upos"} if all(map(is_features, set(columns[5]) - BLANK)) else {"upos", "feats"}
            self.roles = {role: i for role, i in _STANDARD_ROLES.items() if role not in unfit}
        cells = {role: columns[i] for role, i in self.roles.items()}

        if len(sample) > _MOST_UNDERSCORES and cells["word"].count("_") > 0.9 * len(sample):
            raise stream.error(
                1,
                "nearly every word is _. Some treebanks are published without their text; "
                "the README of this one should say how to put it back",
            )
        misc = set(cells.get("misc", ()))
        self.entities = MiscEntities(stream, () if "ner" in cells else misc)
        self._build = Builder(stream, {"ner": self.entities.sample_tags(misc), **cells})
        self.bundles = self._build.bundles
        self._always_spaced = not all(spacing(list(misc))) and not any(map(_TEXT.match, stream.head))

    def _is_comment(self, line: str) -> bool:
        """Where the first column is the form, `#` can also begin a word's row."""
        return line.startswith("#") and (line.count("\t") + 1 != self._width or line.startswith("# "))

    def rows(self, block: Block) -> Rows:
        rows, width, index = Rows(), self._width, self.roles.get("id")
        for number, line in enumerate(block.lines, block.start):
            if line.isspace() or not line:
                continue
            if line[0] == "#" and (index == 0 or self._is_comment(line)):
                rows.comments.append(line.rstrip())
                continue
            cells = line.rstrip().split("\t")
            if len(cells) != width:
                cells = self._padded(number, line)
            if (
                index is None
                or cells[index] == str(len(rows.cells) + 1)
                or self._is_word(rows, number, cells)
            ):
                rows.cells.append(cells)
                rows.lines.append(number)
        if rows.multiwords and rows.multiwords[-1].end > len(rows.cells):
            raise self._stream.error(number, "the sentence ends inside a multiword token")
        return rows

    def _padded(self, number: int, line: str) -> list[str]:
        """A row whose last cells are empty, or an error."""
        cells = line.rstrip("\r\n").split("\t")
        if len(cells) < self._width or "".join(cells[self._width :]).strip():
            hint = ", with tabs between them" if len(cells) == 1 else ""
            raise self._stream.error(number, f"expected {self._width} columns{hint}, but found {len(cells)}")
        return cells[: self._width]

    def _is_word(self, rows: Rows, number: int, cells: list[str]) -> bool:
        """Take a row whose ID is not plainly the next word's."""
        label, count = cells[self.roles["id"]].strip(), len(rows.cells)
        if label == str(count + 1):
            return True
        if _EMPTY_NODE.fullmatch(label):
            rows.empty_nodes.append((count, "\t".join(cells)))
            return False
        span = _RANGE.fullmatch(label)
        if not span or not count + 1 == int(span[1]) < int(span[2]):
            hint = "; a blank line goes between sentences" if label == "1" else ""
            raise self._stream.error(number, f"expected word {count + 1}, but the ID is {label!r}{hint}")
        if rows.multiwords and rows.multiwords[-1].end > count:
            raise self._stream.error(number, f"the range {label} overlaps the one before it")
        if not (form := cells[self.roles["word"]].strip()):
            raise self._stream.error(number, "the word is empty")
        rows.multiwords.append(Multiword(count, int(span[2]), form))
        rows.multiword_misc.append(cells[self.roles["misc"]] if "misc" in self.roles else "_")
        return False

    def sentence(self, rows: Rows, *, annotated: bool = True) -> Sentence:
        """Without `annotated`, only the words and their spacing are read and checked."""
        columns = list(zip(*rows.cells, strict=True))
        cells: dict[str, Sequence[str]] = {role: columns[i] for role, i in self.roles.items()}
        misc = cells.get("misc", ())
        notes = "|".join(misc)
        if not annotated:
            cells = {"word": cells["word"]}
        elif "ner" not in cells and misc and (tags := self._entity_tags(rows, misc)):
            cells["ner"] = tags
        sentence = self._build(rows.lines, cells)
        if annotated and UNDERSCORE_TAG in notes:
            pairs = zip(sentence.xpos or [None] * len(misc), misc, strict=True)
            sentence.xpos = ["_" if has(value, UNDERSCORE_TAG) else tag for tag, value in pairs]
        sentence.unknown_starts = unknown_starts(misc)
        sentence.multiwords, sentence.guessed_cuts = rows.multiwords, GUESSED_CUTS in rows.comments

        spaces = spacing(misc)
        for token, value in zip(rows.multiwords, rows.multiword_misc, strict=True):
            if has(value, NO_SPACE):
                spaces[token.end - 1] = False
        if self._always_spaced or not all(spaces):
            sentence.spaces = spaces
        elif text := next(filter(None, map(_TEXT.match, rows.comments)), None):
            sentence.spaces = spaces_in(text[1], sentence)
        space_multiwords(sentence, rows.multiwords)
        return sentence

    def _entity_tags(self, rows: Rows, misc: Sequence[str]) -> list[str] | None:
        """Stanza tags tokens, so the tag of a multiword token is spread over its words."""
        tags = self.entities.tags(misc)
        for (start, end, _), value in zip(rows.multiwords, rows.multiword_misc, strict=True):
            if tags and self.entities.key and set(tags[start:end]) == {"_"}:
                (tag,) = self.entities.sample_tags([value])
                first, last = _SPREAD.get(tag[:2], ("", ""))
                inner = ["I-" + tag[2:]] * (end - start - 2)
                tags[start:end] = (
                    [first + tag[2:], *inner, last + tag[2:]] if first else [tag] * (end - start)
                )
        return tags

    def notes(self, rows: Rows, comments: list[str]) -> dict[str, Any]:
        """All of a sentence that is no annotation of ours, for a writer to put back."""
        columns = list(zip(*rows.cells, strict=True))
        named = next(filter(None, map(_SENTENCE_ID.match, comments)), None)
        notes: dict[str, Any] = {
            "id": named and named[1].strip(),
            "comments": [line for line in comments if line != GUESSED_CUTS and not HEADER.match(line)],
            "empty_nodes": rows.empty_nodes if self._width == len(STANDARD) else None,
            "multiword_misc": list(map(self.entities.rest, rows.multiword_misc)),
        }
        for i, name in enumerate(self._names):
            if i == self.roles.get("misc"):
                notes["misc"] = list(map(self.entities.rest, columns[i]))
            elif i not in self.roles.values() and name != "_":
                key = "enhanced" if name == "DEPS" else f"column_{name.lower()}"
                notes[key] = [None if value in BLANK else value for value in columns[i]]
        return {key: value for key, value in notes.items() if value and any(value)}
