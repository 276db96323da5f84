"""A record's spans, in the shapes that Prodigy, doccano, Label Studio and spaCy give them."""

from typing import Any, NamedTuple

from spacy_subword.corpus.formats.offsets import OffsetUnits, placed
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.text.entities import Span

_KEYS = ("spans", "entities", "ents", "label", "labels", "annotations")
#: Lists of spans that are no entities.
_NOT_ENTITIES = ("tokens", "multiwords", "empty_nodes", "relations", "predictions")
_SPAN_FIELDS = {
    "start",
    "end",
    "start_offset",
    "end_offset",
    "label",
    "labels",
    "text",
    "token_start",
    "token_end",
}


class _Mark(NamedTuple):
    span: Span
    #: The span's own text, if it gives it.
    quote: str | None
    others: dict[str, Any]


def is_flat(values: list[Any]) -> bool:
    return set(map(type, values)).isdisjoint((dict, list, tuple))


def span_keys(record: dict[str, Any]) -> list[str]:
    """The keys that list spans. doccano also uses `label` for the classes of a whole text."""
    return [
        key
        for key, value in record.items()
        if isinstance(value, list)
        and key not in _NOT_ENTITIES
        and ((not value or not is_flat(value)) if key in _KEYS else (value and _mark(value[0])))
    ]


def _mark(item: Any) -> _Mark | None:
    if isinstance(item, dict) and isinstance(item.get("start"), float):  # as a data frame leaves them
        item = {
            key: int(own) if isinstance(own, float) and key in _SPAN_FIELDS and own.is_integer() else own
            for key, own in item.items()
        }
    match item:
        case [int(start), int(end), str(label)]:
            return _Mark((start, end, label.strip()), None, {})
        case (
            {"start": int(start), "end": int(end), "label": str(label)}
            | {"start": int(start), "end": int(end), "labels": [str(label), *_]}
            | {"start": int(start), "end": int(end), "type": str(label)}
            | {"start_offset": int(start), "end_offset": int(end), "label": str(label)}
        ):
            others = {key: value for key, value in item.items() if key not in _SPAN_FIELDS}
            return _Mark((start, end, label.strip()), item.get("text"), others)
    return None


class SpanReader:
    """Reads the spans of one file's records."""

    def __init__(self, source: Source) -> None:
        self._source, self._units = source, OffsetUnits(source)

    def sentence(self, line: int, record: dict[str, Any], text: str) -> Sentence:
        """A sentence cut at the record's tokens, if it has them, with its spans as entities."""
        spans, cuts = self._spans(line, record, text)
        return placed(self._source, line, text, spans, cuts or None)

    def onto(self, sentence: Sentence, line: int, record: dict[str, Any], text: str) -> Sentence:
        """Add entities to listed words. If that changes the words, other layers no longer fit."""
        if (spans := self._spans(line, record, text)[0]) is None:
            return sentence
        cuts = [0]
        for word in sentence.words:
            if (start := text.find(word, cuts[-1])) < 0:
                raise ValueError(f"the word {word!r} is not in the text, so the spans cannot be placed")
            cuts += (start, start + len(word))
        result = placed(self._source, line, text, spans, cuts)
        if result.words == sentence.words:
            sentence.entities = result.entities
            return sentence
        self._source.say_once(line, "the spans do not fit the words, which are split and lose any tags")
        return result

    def other_fields(self, record: dict[str, Any], sentence: Sentence, text: str | None) -> dict[str, Any]:
        """The other fields of each of the sentence's entities, such as `kb_id`, if any has some."""
        marks = sorted(
            filter(None, (_mark(item) for key in span_keys(record) for item in record[key])),
            key=lambda m: m.span,
        )
        if not text or not any(mark.others for mark in marks):
            return {}
        convert = self._units(text, [mark.span for mark in marks], [mark.quote for mark in marks])
        waiting: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for (start, end, label), _, others in reversed(marks):
            waiting.setdefault(("".join(text[convert(start) : convert(end)].split()), label), []).append(
                others
            )
        found = [
            waiting.get(("".join(sentence.words[a:b]), label)) for a, b, label in sentence.entities or ()
        ]
        return {"entity_fields": [own.pop() if own else {} for own in found]}

    def _spans(self, line: int, record: dict[str, Any], text: str) -> tuple[list[Span] | None, list[int]]:
        """The spans, if the record has a list of them, and the edges of Prodigy's tokens, in code points."""
        keys, marks, tokens = span_keys(record), [], []
        for item in (item for key in keys for item in record[key]):
            if isinstance(item, dict) and item.get("answer") in ("reject", "ignore"):
                self._source.leave_out("rejected span")
            elif mark := _mark(item):
                marks.append(mark)
                if isinstance(item, dict) and isinstance(item.get("labels"), list):
                    self._source.leave_out("second label", len(item["labels"][1:]))
            else:
                raise ValueError(
                    f"the span {str(item)[:80]} needs whole numbers as start and end, and a label"
                )
        for token in record["tokens"] if isinstance(record.get("tokens"), list) else ():
            match token:
                case {"start": int(start), "end": int(end)}:
                    tokens.append(_Mark((start, end, ""), token.get("text"), {}))
        if isinstance(relations := record.get("relations"), list) and not self._source.notes:
            self._source.leave_out("relation", len(relations))
        both = marks + tokens
        convert = self._units(text, [mark.span for mark in both], [mark.quote for mark in both])
        spans = [(convert(start), convert(end), label) for (start, end, label), _, _ in marks]
        for (start, end, _), mark in zip(spans, marks, strict=True):
            if isinstance(mark.quote, str) and _letters(mark.quote) != _letters(text[start:end]):
                self._source.say_once(line, "a span's own text differs from the text at its offsets")
        return spans if keys else None, [convert(edge) for token in tokens for edge in token.span[:2]]


def _letters(text: str) -> str:
    """Label Studio writes a line break in a span's text as `\\n`."""
    return "".join(text.replace("\\n", "").split())
