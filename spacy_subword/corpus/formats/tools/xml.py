"""XML: the text of any document, TEI's words and names, and a CAS in XMI.

Expat loads no outside entity, and refuses a document whose entities multiply.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, NamedTuple
from xml.parsers import expat

from spacy_subword.corpus.formats.stream import Source

_NAMES = {"persName": "PER", "placeName": "LOC", "geogName": "LOC", "orgName": "ORG"}
_TYPED_NAMES = ("name", "rs", "ne", "entity")
#: Elements that end a paragraph, even in the middle of text.
_BLOCKS = {"p", "s", "head", "ab", "u", "item", "cell", "row", "lg", "l", "sp", "speaker", "stage", "div"}
_BLOCKS |= {"text", "body", "front", "back", "opener", "closer", "salute", "signed", "dateline", "byline"}
_BLOCKS |= {"trailer", "list", "table", "addrLine", "titlePart", "li", "td", "th", "para"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6"}
#: Outside TEI, these do not begin one, and nor does any other in the middle of text.
_INLINE = {"a", "b", "i", "em", "strong", "span", "sup", "sub", "hi", "emph", "italic", "bold"}
_INLINE |= {"w", "pc", "c", *_NAMES, *_TYPED_NAMES}
#: TEI's elements that are not the text, and those that are not inside `choice`.
_SKIPPED = {"teiHeader", "standOff", "facsimile", "del", "fw", "rdg", "desc", "figDesc"}
_PASSED_OVER = {"sic", "orig", "abbr"}
#: A note is a paragraph of its own, and the one around it goes on.
_ASIDES = {"note", "figure"}
_BREAKS = {"lb", "pb", "cb", "br"}
_MAX_DEPTH = 500


#: A line, then an element's name and attributes, its name and `None` at its end, or `None` and some text.
Event = tuple[int, str | None, Any]


class Element(NamedTuple):
    """An element inside a paragraph, and its place in `Block.spelling`."""

    name: str
    attributes: dict[str, str]
    start: int
    end: int


@dataclass(slots=True)
class Block:
    """A paragraph, or a TEI sentence."""

    line: int
    #: Where it begins in all of the document's character data.
    start: int
    is_sentence: bool = False
    #: Its character data, with spaces in place of what is not its text.
    source: list[str] = field(default_factory=list)
    #: Its text, with words joined or parted as its markup says: in pieces while it grows, and their length.
    spelling: str = ""
    pieces: list[str] = field(default_factory=list)
    size: int = 0
    has_text: bool = False
    #: In the order in which they end.
    elements: list[Element] = field(default_factory=list)
    #: Whether a word is broken here, so that the next whitespace is none.
    joining: bool = False

    def add(self, text: str) -> None:
        if text := text.lstrip() if self.joining else text:
            self.pieces.append(text)
            self.size, self.joining = self.size + len(text), False
            self.has_text = self.has_text or not text.isspace()

    def join_word(self) -> None:
        """Take off the whitespace, and any soft hyphen, before a break inside a word."""
        last = ""
        while self.pieces and not last:
            self.size -= len(self.pieces[-1])
            last = self.pieces.pop().rstrip().removesuffix("\u00ad")
        self.add(last)
        self.joining = True


def entity_label(name: str, attributes: dict[str, str]) -> str | None:
    """`persName` is PER, and `name` is what its `type` says."""
    if name in _TYPED_NAMES:
        return " ".join(attributes.get("type", "NAME" * (name == "name")).split()) or None
    return _NAMES.get(name)


def events(source: Source, chunks: Iterable[bytes | str]) -> Iterator[Event]:
    parser, found = expat.ParserCreate(), []
    parser.buffer_text = True

    def refuse(name: str | None, *_: object) -> int:
        raise source.error(
            parser.CurrentLineNumber, f"the entity {name} is defined outside the file, which is never read"
        )

    def add(name: str | None, value: dict[str, str] | str | None = None) -> None:
        found.append((parser.CurrentLineNumber, name, value))

    parser.StartElementHandler = parser.EndElementHandler = add
    parser.CharacterDataHandler = partial(add, None)
    parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = refuse
    try:
        for chunk in chain(chunks, [None]):
            parser.Parse(b"" if chunk is None else chunk, chunk is None)
            yield from found
            found.clear()
    except expat.ExpatError as error:
        raise source.error(error.lineno, f"not valid XML: {expat.ErrorString(error.code)}") from None
    except (LookupError, ValueError) as error:  # an encoding that expat lacks
        raise error if type(error) not in (LookupError, ValueError) else source.error(1, str(error)) from None


def blocks(source: Source, events: Iterable[Event], *, tei: bool) -> Iterator[Block]:
    """A paragraph for each block element."""
    block, at, skipping = Block(1, 0), 0, 0
    #: The paragraphs that notes have interrupted, and where.
    around: list[tuple[Block, int]] = []
    #: Each open element, what it is to the text, and its block and place there.
    opened: list[tuple[str, dict[str, str], str, Block, int]] = []
    for line, name, value in events:
        if name is None:
            at += len(value)
            block.source.append(" " * len(value) if skipping else value)
            block.add("" if skipping else value)
            continue
        if starts := value is not None:
            name, parent = name.rpartition(":")[2], opened[-1][0] if opened else ""
            part = "skipped" if skipping else _part(name, parent, block, tei)
            if len(opened) >= _MAX_DEPTH:
                raise source.error(line, f"elements are nested over {_MAX_DEPTH} deep")
            if name in _BREAKS and not skipping:
                block.join_word() if value.get("break") == "no" else block.add(" ")
            opened.append((name, value, part, block, block.size))
        else:
            name, attributes, part, first, start = opened.pop()
            if part == "inline" and first is block:
                block.elements.append(Element(name, attributes, min(start, block.size), block.size))
        if part == "inline":
            continue
        if part == "skipped":
            skipping += 1 if starts else -1
        elif part == "aside" and starts:
            around.append((block, at))
            block = Block(line, at)
        else:
            if block.has_text:
                block.spelling, block.pieces = "".join(block.pieces), []
                yield block
            block = Block(line, at, is_sentence=starts and name == "s")
            if part == "aside":
                block, left = around.pop()
                block.source.append(" " * (at - left))


def _part(name: str, parent: str, block: Block, tei: bool) -> str:
    if tei and (name in _SKIPPED or (parent == "choice" and name in _PASSED_OVER)):
        return "skipped"
    if tei and name in _ASIDES:
        return "aside"
    if name in _BLOCKS or not parent:
        return "block"
    return "inline" if tei or block.has_text or name in _INLINE or name in _BREAKS else "block"
