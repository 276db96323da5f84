"""The reader of XML: TEI's words and names as sentences, and any document's text for a pipeline."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from spacy_subword.corpus.formats.offsets import checked_label, flat_spans, placed, possible_starts
from spacy_subword.corpus.formats.records import Record, read_records
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.formats.tools import cas
from spacy_subword.corpus.formats.tools.xml import Block, Element, Event, blocks, entity_label, events
from spacy_subword.corpus.labels import UPOS, is_features
from spacy_subword.corpus.sentence import Passage, Sentence
from spacy_subword.text.entities import to_tags

_WORDS = ("w", "pc")
_SAMPLE_BLOCKS = 2000


def read_xml(source: Source, chunks: Iterable[bytes | str]) -> Iterator[Sentence | Passage]:
    found = events(source, chunks)
    root = next(found)
    found, name = chain([root], found), str(root[1]).rpartition(":")[2]
    if name == "XMI":
        return read_records(source, _cas_records(source, found))
    paragraphs = blocks(source, found, tei=name.lower().startswith("tei"))
    head = list(islice(paragraphs, _SAMPLE_BLOCKS))
    elements = [element for block in head for element in block.elements]
    has_names = any(entity_label(own.name, own.attributes) for own in elements)
    paragraphs = chain(head, paragraphs)
    if any(own.name == "w" for own in elements) and not source.raw:
        return read_records(source, ((own.line, _record(source, own, has_names)) for own in paragraphs))
    if source.raw:
        return (Passage("".join(own.source), own.start, spelling=own.spelling) for own in paragraphs)
    return (_sentence(source, own, has_names) for own in paragraphs)


def _cas_records(source: Source, found: Iterable[Event]) -> Iterator[tuple[int, Record]]:
    structures: cas.Structures = {}
    for _, name, value in found:
        if name and isinstance(value, dict):
            own = {key: text for key, text in value.items() if key != "id" and not key.startswith("xmlns")}
            cas.add(structures, name.rpartition(":")[2], own | {"id": own.pop("xmi:id", None)})
    return ((1, record) for record in cas.records(source, 1, structures))


def _names(block: Block) -> list[tuple[int, int, str]]:
    labelled = ((own, entity_label(own.name, own.attributes)) for own in reversed(block.elements))
    return [
        (own.start, own.end, label)
        for own, label in labelled
        if label and block.spelling[own.start : own.end].strip()
    ]


def _sentence(source: Source, block: Block, has_names: bool) -> Sentence:
    """From a paragraph or a sentence whose words are not marked."""
    spans = _names(block)
    sentence = placed(source, block.line, block.spelling, spans if spans or has_names else None)
    sentence.unknown_starts = () if block.is_sentence else possible_starts(sentence.words)
    return sentence


def _record(source: Source, block: Block, has_names: bool) -> Record:
    """From `w` and `pc` elements. Text between them is words too, with no labels."""
    text, words, multiwords = block.spelling, list[Element](), []
    forms: list[str] = []
    parts: list[Element] = []  # of a contraction, as ParlaMint nests them, with no text of their own
    end = 0

    def add(element: Element, form: str) -> None:
        words.append(element)
        forms.append(form)

    for own in (
        *(own for own in block.elements if own.name in _WORDS),
        Element("", {}, len(text), len(text)),
    ):
        form = " ".join(text[own.start : own.end].split())
        if own.name and not form:
            parts += [own] * bool(own.attributes.get("norm", "").strip())
        elif own.start >= end or not own.name:
            for loose in text[end : own.start].split():
                start = text.index(loose, end)
                add(Element("", {}, start, end := start + len(loose)), loose)
            if len(parts) > 1 and form:
                multiwords.append([len(words), len(words) + len(parts), form])
                for part in parts:
                    add(
                        Element("w", own.attributes | part.attributes, own.start, own.end),
                        part.attributes["norm"],
                    )
            elif form:
                add(own, form)
            parts, end = [], own.end
    labels = [_labels(word.attributes) for word in words]
    record: Record = {"tokens": forms, "multiwords": multiwords}
    record |= {
        key: [own.get(key) for own in labels]
        for key in ("lemmas", "upos", "xpos", "feats")
        if any(key in own for own in labels)
    }
    record["spaces"] = _spaces(text, words)
    record["unknown_starts"] = [] if block.is_sentence else list(possible_starts(forms))
    starts = [word.start for word in words]
    spans = [
        (bisect_left(starts, a), bisect_left(starts, b), checked_label(source, block.line, c))
        for a, b, c in _names(block)
    ]
    if spans or has_names:
        record["ner_tags"] = to_tags(
            flat_spans(source, [span for span in spans if span[0] < span[1]]), len(words)
        )
    source.leave_out("syntactic link", sum(own.name == "link" for own in block.elements))
    return record


def _spaces(text: str, words: list[Element]) -> list[bool] | None:
    """From `join`, or else from the text, unless every word is on a line of its own or none has a space."""
    joins = [word.attributes.get("join") for word in words]
    if any(joins):
        after = [*joins[1:], None]
        return [
            a not in ("right", "both") and b not in ("left", "both")
            for a, b in zip(joins, after, strict=True)
        ]
    spaces = [not text[word.end : word.end + 1].strip() for word in words]
    return spaces if any(spaces[:-1]) and not all(spaces) else None


def _labels(attributes: dict[str, str]) -> dict[str, Any]:
    """`pos`, `ana` and `type` can each hold a tag. ParlaMint puts the UPOS in `msd`."""
    labels: dict[str, Any] = {"lemmas": attributes["lemma"]} if "lemma" in attributes else {}
    if tag := attributes.get("pos") or attributes.get("ana", "").lstrip("#") or attributes.get("type"):
        labels["upos" if tag in UPOS else "xpos"] = tag
    if is_features(msd := attributes.get("msd", "")):
        features = dict(item.split("=") for item in msd.split("|"))
        labels |= {"upos": features.pop("UPosTag")} if "UPosTag" in features else {}
        labels["feats"] = "|".join(f"{name}={value}" for name, value in features.items())
    elif msd:
        labels.setdefault("xpos", msd)
    return labels
