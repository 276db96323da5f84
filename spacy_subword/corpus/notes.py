"""Placing what a sentence carries besides its annotation: ids, comments, other fields and columns."""

import json
import re
import unicodedata
from collections import Counter
from typing import Any

from spacy_subword.corpus.sentence import Place, Sentence

_BREAKS = str.maketrans("\t\n\r\0", "    ")
#: Comments that a writer makes for itself.
_OWN_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=")
_OPENING = re.compile(r"#\s*(newdoc|newpar|global\.|meta::)")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+(\t[^\t\r\n\0]*){9}")
#: Notes that are parts of CoNLL-U, and that it can hold as they are.
_CONLLU_PARTS = ("id", "comments", "misc", "enhanced", "empty_nodes", "multiword_misc")


def cell(value: str | int | None) -> str:
    """A value as a column can hold it."""
    if isinstance(value, int):
        return str(value)
    if not value:
        return "_"
    return value if value.isprintable() else value.translate(_BREAKS)


def shown(value: Any) -> str:
    """Any value on one line: a plain string as it is, and anything else as JSON."""
    if isinstance(value, str) and value.isprintable() and value and value == value.strip():
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def name_of(sentence: Sentence, default: str) -> Any:
    own = (sentence.notes or {}).get("id")
    return default if own in (None, "") else own


def per_word(sentence: Sentence, key: str) -> list[Any] | None:
    """A note that has a plain value for each word."""
    values = (sentence.notes or {}).get(key)
    fits = isinstance(values, list) and len(values) == len(sentence.words) and key not in ("comments", "id")
    return (
        values if fits and not any(isinstance(value, dict | list | tuple) for value in values or ()) else None
    )


def other_comments(sentence: Sentence) -> list[str]:
    return [line for line in _comments(sentence) if not _OWN_COMMENT.match(line)]


def conllu_comments(sentence: Sentence, name: str, text: str | None) -> list[str]:
    """The sentence's own comments in their order, with an id and a text where it has none, and its fields."""
    place = sentence.place
    lines = _opening(place) if place and (place.opens_document or place.opens_paragraph) else []
    if not sentence.notes:
        return [*lines, f"# sent_id = {name}", *([f"# text = {cell(text)}"] if text else ())]
    lines += _comments(sentence)
    own = {"sent_id": shown(name_of(sentence, name)), "text": text and cell(text)}
    for match in filter(None, map(_OWN_COMMENT.match, lines)):
        own[match[1]] = None
    at = next((i for i, line in enumerate(lines) if not _OPENING.match(line)), len(lines))
    lines[at:at] = [f"# {key} = {value}" for key, value in own.items() if value]
    for key, value in sentence.notes.items():
        misfit = key not in _CONLLU_PARTS or (key != "id" and not isinstance(value, list))
        if misfit and per_word(sentence, key) is None:
            lines.append(f"# {'field_' * (key in own)}{cell(key)} = {shown(value)}")
    return lines


def _opening(place: Place) -> list[str]:
    lines = []
    if place.opens_document:
        name = shown(place.doc) + (f"#{place.record}" if place.record else "")
        lines = [f"# newdoc id = {name}", *(f"# meta::{cell(k)} = {shown(v)}" for k, v in place.meta.items())]
    return [unicodedata.normalize("NFC", line) for line in lines] + ["# newpar"] * place.opens_paragraph


def misc_columns(sentence: Sentence) -> list[list[Any]]:
    """Items for MISC, each list with one for each word or `None`."""
    columns = []
    for key in sentence.notes or ():
        if (values := per_word(sentence, key)) and (key == "misc" or key not in _CONLLU_PARTS):
            name = re.sub(r"[\s|=]", "_", key.removeprefix("column_") if key[7:8].isalpha() else key)
            items = (None if value is None else shown(value) for value in values)
            columns.append(
                [own and (own if key == "misc" else f"{name}={own.replace('|', r'\p')}") for own in items]
            )
    for layer, sure in (sentence.confidences or {}).items():
        columns.append([None if value is None else f"{layer.title()}Confidence={value}" for value in sure])
    return columns


def empty_nodes(sentence: Sentence) -> list[tuple[int, str]]:
    """Each one's row, after the number of words before it."""
    found = []
    for item in _listed(sentence, "empty_nodes"):
        match item:
            case [int(after), str(row)] if 0 <= after <= len(sentence.words) and _EMPTY_NODE.fullmatch(row):
                found.append((after, row))
    return found


def multiword_misc(sentence: Sentence) -> list[str | None]:
    values = [shown(value) if value else None for value in _listed(sentence, "multiword_misc")]
    return values if len(values) == len(sentence.multiwords) else [None] * len(sentence.multiwords)


def tally(sentence: Sentence) -> Counter[str]:
    """How many notes of each kind the sentence has."""
    counts = Counter({"comment": len(other_comments(sentence)), "empty node": len(empty_nodes(sentence))})
    for key, value in (sentence.notes or {}).items():
        if key not in ("comments", "empty_nodes"):
            listed = per_word(sentence, key) or (
                value if key == "multiword_misc" and isinstance(value, list) else [value]
            )
            counts["id" if key == "id" else f"{key} value"] += sum(own is not None for own in listed)
    return +counts


def _listed(sentence: Sentence, key: str) -> list[Any]:
    return values if isinstance(values := (sentence.notes or {}).get(key), list) else []


def _comments(sentence: Sentence) -> list[str]:
    lines = (
        line if isinstance(line, str) and line[:1] == "#" else f"# {shown(line)}"
        for line in _listed(sentence, "comments")
    )
    return [re.sub("[\r\n\0]", " ", line) for line in lines]
