"""The reader of CoNLL-U and CoNLL-U Plus."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.formats.build import BLANK, Builder
from spacy_subword.corpus.formats.roles import Roles, choose_roles
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.labels import UPOS, is_features
from spacy_subword.corpus.options import counted
from spacy_subword.corpus.reshape import space_multiwords, spaces_in
from spacy_subword.corpus.sentence import Multiword, Sentence
from spacy_subword.text.entities import is_tag

STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_STANDARD_ROLES = {"id": 0, "word": 1, "head": 6, "deprel": 7, "misc": 9}
_STANDARD_ROLES |= {annotation.role: annotation.column for annotation in WORD_ANNOTATIONS}

HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
#: An entity tag in MISC: the key, then the tag.
MISC_ENTITY = re.compile(r"(?<![^|])(ner|ne|name|entity)=([^|]*)", re.IGNORECASE)
#: In MISC, says that the `_` in XPOS is a tag, as it is in UniMorph data, and not a gap.
UNDERSCORE_TAG = "XPOS=_"
#: In MISC, says that a sentence may or may not start at this word.
UNKNOWN_START = "SentStart=_"
#: A comment which says that no person cut the sentence into words.
GUESSED_CUTS = "# tokenization = guessed"

_CONLL_X = (".conll", ".conllx", ".conll06")
_SAMPLE_LINES = 20_000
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
    #: The last word of each multiword token that no space follows.
    glued: list[int] = field(default_factory=list)
    text: str | None = None
    guessed_cuts: bool = False
    empty_nodes: int = 0


def blocks(lines: Iterable[tuple[int, str]]) -> Iterator[Block]:
    block, ended = Block(1, []), False
    for number, line in lines:
        if line.isspace():
            ended = True
        elif ended:
            yield block
            block, ended = Block(number, []), False
        block.lines.append(line)
    if block.lines:
        yield block


def read_conllu(stream: Stream) -> Iterator[Sentence]:
    parser, empty_nodes = Parser(stream), 0
    for block in blocks(stream):
        rows = parser.rows(block)
        empty_nodes += rows.empty_nodes
        if rows.cells:
            yield parser.sentence(rows)
    if empty_nodes:
        stream.say(f"left out {counted(empty_nodes, 'empty node')}")


class Parser:
    """Knows one file's columns and habits."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        first = next((line for line in stream.head if not line.isspace()), "")
        header = HEADER.match(first)
        names = header[1].split() if header else STANDARD
        if stream.options.columns and not header and "=" not in stream.options.columns:
            names = [role for role, _ in stream.options.column_list]
        self._width = len(names)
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

        misc = set(cells.get("misc", ()))
        marks = sorted({mark for value in misc for mark in MISC_ENTITY.findall(value)})
        #: The key in MISC that holds entity tags. Others of these names hold coreference or titles.
        self.entity_key = next((key for key, tag in marks if is_tag(tag)), None)
        if self.entity_key and "ner" not in cells:
            stream.say(f"entities taken from {self.entity_key}= in MISC")
        self._build = Builder(stream, {"ner": self._misc_tags(list(misc)), **cells})
        self.bundles = self._build.bundles
        self._always_spaced = any("SpaceAfter=No" in value for value in misc) and not any(
            map(_TEXT.match, stream.head)
        )

    def _is_comment(self, line: str) -> bool:
        """Where the first column is the form, `#` can also begin a word's row."""
        return line.startswith("#") and (line.count("\t") + 1 != self._width or line.startswith("# "))

    def rows(self, block: Block) -> Rows:
        rows, width, index = Rows(), self._width, self.roles.get("id")
        for number, line in enumerate(block.lines, block.start):
            if line.isspace() or not line:
                continue
            if line[0] == "#" and (index == 0 or self._is_comment(line)):
                if text := _TEXT.match(line):
                    rows.text = text[1]
                rows.guessed_cuts |= line.startswith(GUESSED_CUTS)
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
            rows.empty_nodes += 1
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
        if "misc" in self.roles and "SpaceAfter=No" in cells[self.roles["misc"]]:
            rows.glued.append(int(span[2]) - 1)
        return False

    def sentence(self, rows: Rows, *, annotated: bool = True) -> Sentence:
        """Without `annotated`, only the words and their spacing are read and checked."""
        columns = list(zip(*rows.cells, strict=True))
        cells: dict[str, Sequence[str]] = {role: columns[i] for role, i in self.roles.items()}
        misc = cells.get("misc", ())
        notes = "|".join(misc)
        if not annotated:
            cells = {"word": cells["word"]}
        elif "ner" not in cells and misc:
            if not self.entity_key:
                marks = MISC_ENTITY.findall(notes)
                self.entity_key = next((key for key, tag in marks if is_tag(tag)), None)
            if self.entity_key:
                cells["ner"] = self._misc_tags(misc)
        sentence = self._build(rows.lines, cells)
        if annotated and UNDERSCORE_TAG in notes:
            tags = zip(sentence.xpos or [None] * len(misc), misc, strict=True)
            sentence.xpos = ["_" if UNDERSCORE_TAG in value.split("|") else tag for tag, value in tags]

        sentence.multiwords, sentence.guessed_cuts = rows.multiwords, rows.guessed_cuts
        if UNKNOWN_START in notes:
            sentence.unknown_starts = tuple(i for i, value in enumerate(misc) if i and UNKNOWN_START in value)
        if rows.glued or "SpaceAfter=No" in notes or self._always_spaced:
            sentence.spaces = ["SpaceAfter=No" not in value for value in misc]
            for i in rows.glued:
                sentence.spaces[i] = False
        elif rows.text is not None:
            sentence.spaces = spaces_in(rows.text, sentence)
        space_multiwords(sentence, rows.multiwords)
        return sentence

    def _misc_tags(self, misc: Sequence[str]) -> list[str]:
        key = f"|{self.entity_key}="
        tags = (f"|{value}".partition(key)[2].partition("|")[0] for value in misc)
        return [tag.replace("\\p", "|") or "_" for tag in tags]
