"""A UIMA CAS with DKPro's types, as INCEpTION exports it in JSON or XMI. Offsets count UTF-16 units."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from spacy_subword.corpus.formats.offsets import checked_spans, from_utf16
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.text.entities import Span, to_tags

Record = dict[str, Any]
#: Feature structures by the last part of their type's name. Each has its `id`.
Structures = dict[str, list[Record]]

_READ = {"Sofa", "Token", "Sentence", "Lemma", "POS", "MorphologicalFeatures", "Dependency", "NamedEntity"}
_LAYOUT = {"DocumentMetaData", "DocumentAnnotation", "Paragraph", "SurfaceForm", "Div", "Heading"}


def json_records(source: Source, line: int, cas: Record) -> Iterator[Record]:
    """From the JSON of UIMA 3, or the older one with `_views`."""
    found: Structures = {}
    for item in cas.get("%FEATURE_STRUCTURES", ()):
        own = {key.removeprefix("@"): value for key, value in item.items()}
        add(found, item["%TYPE"], own | {"id": item["%ID"]})
    for number, item in cas.get("_referenced_fss", {}).items():
        add(found, item["_type"], item | {"id": number})
    for name, items in cas.get("_views", {}).get("_InitialView", {}).items():
        for item in items:
            if isinstance(item, dict):
                add(found, name, item)
    return records(source, line, found)


def add(found: Structures, type_name: str, item: Record) -> None:
    """DKPro has a subtype for each part of speech and each relation."""
    name = "POS" if "PosValue" in item or "coarseValue" in item else type_name.rpartition(".")[2]
    found.setdefault("Dependency" if "DependencyType" in item else name, []).append(item)


def records(source: Source, line: int, found: Structures) -> Iterator[Record]:
    """A record for each sentence or, for a pipeline, one for the whole text."""
    if not (texts := [sofa["sofaString"] for sofa in found.get("Sofa", ()) if "sofaString" in sofa]):
        raise source.error(line, "this CAS has no text")
    text, convert = str(texts[0]), from_utf16(texts[0])
    titles = [own["documentTitle"] for own in found.get("DocumentMetaData", ()) if "documentTitle" in own]
    if source.raw:
        yield {"text": text} | ({"id": titles[0]} if titles else {})
        return

    def place(item: Record) -> tuple[int, int]:
        try:
            return convert(int(item.get("begin", 0))), convert(int(item.get("end", 0)))
        except ValueError, OverflowError:
            raise source.error(line, f"the offsets of {str(item)[:80]} are not whole numbers") from None

    spans = _entities(source, line, found, text, place)
    sentences = sorted(map(place, found.get("Sentence", ()))) or [(0, len(text))]
    tokens = sorted(map(place, found.get("Token", ())))
    if not tokens:
        yield {"text": text} | ({} if spans is None else {"spans": spans})
        return
    labels = {
        key: {place(item): item.get(feature) for item in found.get(name, ())}
        for key, name, feature in (
            ("lemmas", "Lemma", "value"),
            ("upos", "POS", "coarseValue"),
            ("xpos", "POS", "PosValue"),
            ("feats", "MorphologicalFeatures", "value"),
        )
    }
    by_id = {str(token.get("id")): place(token) for token in found["Token"]}
    arcs = {
        by_id.get(str(arc.get("Dependent"))): (by_id.get(str(arc.get("Governor"))), arc["DependencyType"])
        for arc in found.get("Dependency", ())
        if arc.get("flavor") != "enhanced" and "DependencyType" in arc
    }
    labels = {key: values for key, values in labels.items() if any(values.values())}
    yield from sentence_records(text, tokens, [start for start, _ in sentences], spans, labels, arcs)


def sentence_records(
    text: str,
    tokens: list[tuple[int, int]],
    starts: list[int],
    spans: list[Span] | None,
    labels: dict[str, dict[tuple[int, int], Any]],
    arcs: dict[Any, tuple[Any, str]],
) -> Iterator[Record]:
    """Tokens are split at the edges of entities, and sentences joined where an entity crosses them."""
    edges = sorted({edge for start, end, _ in spans or () for edge in (start, end)})
    pieces = tokens
    if not {edge for token in tokens for edge in token}.issuperset(edges):
        inner = ([a, *edges[bisect_right(edges, a) : bisect_left(edges, b)], b] for a, b in tokens)
        pieces = [pair for cuts in inner for pair in pairwise(cuts)]
    pieces = [(start, end) for start, end in pieces if text[start:end].strip()]
    begins = [start for start, _ in pieces]
    entities = [(bisect_left(begins, a), bisect_left(begins, b), label) for a, b, label in spans or ()]
    tags = to_tags([span for span in entities if span[0] < span[1]], len(pieces))
    firsts = {bisect_left(begins, start) for start in starts}
    firsts = {0, len(pieces), *(i for i in firsts if i < len(pieces) and tags[i][0] != "I")}
    for first, last in pairwise(sorted(firsts)):
        own = pieces[first:last]
        record: Record = {"tokens": [" ".join(text[start:end].split()) for start, end in own]}
        record["spaces"] = [not text[end : end + 1].strip() for _, end in own]
        record |= {key: list(map(values.get, own)) for key, values in labels.items()}
        if spans is not None:
            record["ner_tags"] = tags[first:last]
        if arcs:
            numbers: dict[Any, int] = {piece: n for n, piece in enumerate(own, 1)}
            pairs = [arcs.get(piece, (None, None)) for piece in own]
            record["heads"] = [0 if h == p else numbers.get(h) for p, (h, _) in zip(own, pairs, strict=True)]
            record["deprels"] = ["root" if deprel == "ROOT" else deprel for _, deprel in pairs]
        yield record


def _entities(source: Source, line: int, found: Structures, text: str, place: Any) -> list[Span] | None:
    """From the layer NamedEntity or else, if there is just one, from a span layer of the project's own."""
    others = {
        name: items for name, items in found.items() if name not in _READ | _LAYOUT and "end" in items[0]
    }
    custom = [name for name, items in others.items() if any(map(_label, items))]
    name = "NamedEntity" if "NamedEntity" in found or len(custom) != 1 else custom[0]
    for other in others.keys() - {name}:
        source.leave_out(f"{other} annotation", len(others[other]))
    if name not in found:
        return None
    if name != "NamedEntity":
        source.say(f"entities taken from the layer {name}")
    marks: list[Any] = [
        (*place(item), item.get("value") if name == "NamedEntity" else _label(item)) for item in found[name]
    ]
    source.leave_out("unlabelled or empty span", sum(not label or a == b for a, b, label in marks))
    return checked_spans(source, line, text, [(a, b, label) for a, b, label in marks if label and a != b])


def _label(item: Record) -> str | None:
    own = (
        value
        for key, value in item.items()
        if key[0] not in "%_" and key not in ("id", "sofa", "begin", "end")
    )
    return next((value for value in own if isinstance(value, str) and not value.isdecimal()), None)
