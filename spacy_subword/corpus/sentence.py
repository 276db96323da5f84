"""The one type that every reader yields and every writer takes."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy_subword.text.entities import to_tags

#: One value a word, `None` where it is missing.
Column = list[str | None]


class Word(NamedTuple):
    """One word and its labels, in the order of CoNLL-U's columns."""

    form: str
    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    feats: str | None = None


class Entity(NamedTuple):
    """Words `start` up to, not including, `end`."""

    start: int
    end: int
    label: str


class Multiword(NamedTuple):
    """A surface token, such as German `zum`, that stands for words `start` up to `end`."""

    start: int
    end: int
    form: str


class Place(NamedTuple):
    """Where a tagged sentence comes from."""

    #: The record's id, or else the file's name.
    doc: Any
    #: The record's other fields.
    meta: dict[str, Any]
    #: The record's number in its file, if it has no id.
    record: int | None = None
    #: The start and the end of each word's token in the document's own text, in code points.
    starts: list[int] | None = None
    ends: list[int] | None = None
    opens_document: bool = False
    opens_paragraph: bool = False


@dataclass(slots=True)
class Sentence:
    """Words and their annotation. A layer that the file does not annotate is `None`."""

    words: list[str]
    #: Whether a space follows each word; `None` if the file records no spacing.
    spaces: list[bool] | None = None
    lemmas: Column | None = None
    upos: Column | None = None
    #: Language-specific tags, UniMorph bundles included.
    xpos: Column | None = None
    #: UD features; `""` for a word that has none.
    feats: Column | None = None
    entities: list[Entity] | None = None
    multiwords: list[Multiword] = field(default_factory=list)
    #: Each word's head, numbered as in CoNLL-U: 1 is the first word, 0 the root, and `None` not known.
    heads: list[int | None] | None = None
    deprels: Column | None = None
    #: The words at which another sentence may or may not start, as inside an annotated paragraph.
    unknown_starts: tuple[int, ...] = ()
    #: The words outside `entities` that may or may not be in one.
    unknown_entities: tuple[int, ...] = ()
    #: Whether the file gave only a text, which the reader cut into words by a rule of thumb.
    guessed_cuts: bool = False
    #: For `convert` and `tag`: the sentence's `id`, and all else that the file says of it, as JSON values.
    notes: dict[str, Any] | None = field(default=None, compare=False)
    place: Place | None = field(default=None, compare=False)
    #: For `tag --confidence`: by layer, the probability of each word's label.
    confidences: dict[str, list[float | None]] | None = field(default=None, compare=False)

    def entity_tags(self) -> list[str] | None:
        """IOB2 tags, with `_` where the tag is not known."""
        if self.entities is None:
            return None
        tags = to_tags(self.entities, len(self.words))
        for i in self.unknown_entities:
            tags[i] = "_"
        return tags


@dataclass(slots=True)
class Passage:
    """Text that comes without words: a paragraph of a file, or the text of a record."""

    #: As its document has it.
    text: str
    #: Where that is in the document, in code points.
    start: int = 0
    #: A record's `id` and other fields. `None` where the file is the document.
    notes: dict[str, Any] | None = None
    #: What to tag, if markup has put whitespace where there is none or left it out where there is.
    spelling: str | None = None

    def plain(self) -> str:
        """With every run of whitespace made one space."""
        return " ".join((self.spelling or self.text).split())
