"""The one type that every reader yields and every writer takes."""

from dataclasses import dataclass, field
from typing import NamedTuple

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
