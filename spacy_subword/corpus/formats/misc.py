"""What CoNLL-U's MISC column says about a word: its entity tag, its spacing, and the rest."""

import re
from collections.abc import Iterable, Sequence

from spacy_subword.corpus.formats.offsets import flat_spans
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.memo import Memo
from spacy_subword.text.entities import Span, is_tag, to_tags

NO_SPACE = "SpaceAfter=No"
#: Says that the `_` in XPOS is a tag, as it is in UniMorph data, and not a gap.
UNDERSCORE_TAG = "XPOS=_"
#: Says that a sentence may or may not start at this word.
UNKNOWN_START = "SentStart=_"

_ENTITY = re.compile(r"(?<![^|])(ner|ne|name|entity)=([^|]*)", re.IGNORECASE)
#: `(ORG(GPE)` opens an ORG, and is a whole GPE. With numbers in them, such brackets are coreference.
_BRACKET = re.compile(r"(\(?)([A-Za-z_]++)(\)?)")
_BRACKETS = re.compile(r"(\([A-Za-z_]++\)?|[A-Za-z_]++\))++")


def has(value: str, item: str) -> bool:
    """Whether MISC has this whole item. `CorrectSpaceAfter=No` is no `SpaceAfter=No`."""
    return item in value and item in value.strip().split("|")


def spacing(misc: Sequence[str]) -> list[bool]:
    """Whether a space follows each word. HIPE spells it `NoSpaceAfter`."""
    return [
        "Space" not in value or not (has(value, NO_SPACE) or has(value, "NoSpaceAfter")) for value in misc
    ]


def unknown_starts(misc: Sequence[str]) -> tuple[int, ...]:
    if UNKNOWN_START not in "".join(misc):
        return ()
    return tuple(i for i, value in enumerate(misc) if i and has(value, UNKNOWN_START))


def other_items(value: str, entity_key: str | None = None) -> str | None:
    """What is left of MISC once the readers have taken what they know."""
    known = (NO_SPACE, "NoSpaceAfter", "EndOfSentence", UNDERSCORE_TAG, UNKNOWN_START, "_", "")
    items = (item for item in value.strip().split("|") if item not in known)
    return "|".join(item for item in items if item.partition("=")[0] != entity_key) or None


def _marks(value: str) -> dict[str, str]:
    return {key: tag.strip().replace("\\p", "|") for key, tag in _ENTITY.findall(value)}


def _holds_tags(key: str, tag: str) -> bool:
    """`name=` and `Entity=` also hold titles and coreference, so a bare label needs `NER=` or `NE=`."""
    return is_tag(tag) or (
        key.lower() in ("ner", "ne") and tag != "_" and tag.replace("-", "").isidentifier()
    )


class MiscEntities:
    """Reads entity tags under the keys that one file uses for them."""

    def __init__(self, source: Source, sample: Iterable[str]) -> None:
        self._source, self._marks = source, Memo(_marks)
        values = [_marks(value) for value in sorted(set(sample))]
        keys = [[key for key, tag in marks.items() if _holds_tags(key, tag)] for marks in values]
        #: The key that holds entity tags, and that new ones go under.
        self.key = min(
            (key for own in keys for key in own), key=lambda key: (key != "NER", key), default=None
        )
        #: Two keys on one word are two sets of entities. Otherwise they are spellings of one.
        self._only_key = any(len(own) > 1 for own in keys)
        self._brackets = not self.key and any(_BRACKETS.fullmatch(m.get("Entity", "")) for m in values)
        if self.key or self._brackets:
            source.say(f"entities taken from {self.key or 'Entity'}= in MISC")

    def sample_tags(self, sample: Iterable[str]) -> list[str]:
        return ["O"] if self._brackets else [self._tag(self._marks[value]) for value in set(sample)]

    def tags(self, misc: Sequence[str]) -> list[str] | None:
        """Each word's tag, or `_`; `None` while the file has shown no entities."""
        marks = list(map(self._marks.__getitem__, misc))
        if self._brackets:
            return to_tags(flat_spans(self._source, self._bracketed(marks)), len(misc))
        if not any(marks):
            return ["_"] * len(misc) if self.key else None
        self.key = self.key or next(
            (k for own in marks for k, tag in own.items() if _holds_tags(k, tag)), None
        )
        tags = list(map(self._tag, marks))
        if not self._source.notes:
            for own, tag in zip(marks, tags, strict=True):
                for key in own if len(own) > 1 or tag == "_" else ():
                    if key != self.key:
                        self._source.leave_out(f"{key}= value")
        return tags if self.key else None

    def rest(self, value: str) -> str | None:
        return other_items(value, self._key_in(self._marks[value]))

    def _key_in(self, marks: dict[str, str]) -> str | None:
        if self.key in marks or self._only_key:
            return self.key
        return next((key for key, tag in marks.items() if _holds_tags(key, tag)), None)

    def _tag(self, marks: dict[str, str]) -> str:
        return marks.get(self._key_in(marks) or "") or "_"

    def _bracketed(self, marks: list[dict[str, str]]) -> list[Span]:
        spans: list[Span] = []
        opened: dict[str, list[int]] = {}
        for i, own in enumerate(marks):
            if not _BRACKETS.fullmatch(value := own.get("Entity", "")):
                self._source.leave_out("Entity= value", bool(value))
                continue
            for opens, label, closes in _BRACKET.findall(value):
                starts = opened.setdefault(label, [])
                starts += [i] * bool(opens)
                if closes and starts:
                    spans.append((starts.pop(), i + 1, label))
                elif closes:
                    self._source.leave_out("unmatched Entity= bracket")
        self._source.leave_out("unmatched Entity= bracket", sum(map(len, opened.values())))
        return spans
