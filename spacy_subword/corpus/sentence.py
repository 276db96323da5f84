"""The one type that every reader yields and every writer takes."""

from dataclasses import dataclass, field
from typing import NamedTuple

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

    def entity_tags(self) -> list[str] | None:
        """IOB2 tags, with `_` where the tag is not known."""
        if self.entities is None:
            return None
        tags = to_tags(self.entities, len(self.words))
        for i in self.unknown_entities:
            tags[i] = "_"
        return tags
