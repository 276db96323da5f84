"""Prodigy's answers, and its several records for one text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from spacy_subword.corpus.formats.stream import Source

Numbered = tuple[int, dict[str, Any]]

#: Set on a record whose spans were accepted one by one, so that nothing is known of its other words.
BINARY = "_binary"


def accepted(source: Source, records: Iterable[Numbered]) -> Iterator[Numbered]:
    for line, record in records:
        if record.get("answer") in ("reject", "ignore"):
            source.leave_out("rejected record" if record["answer"] == "reject" else "ignored record")
        else:
            yield line, record


def merged(head: list[Numbered], rest: Iterable[Numbered]) -> Iterator[Numbered]:
    """One record for each text, with the spans of all. They wait in memory only if `head` shows a need."""
    repeats = Counter(filter(None, (_key(record) for _, record in head)))
    if not any(count > 1 for count in repeats.values()) and not any(_is_binary(record) for _, record in head):
        yield from chain(head, rest)
        return
    groups: dict[Any, list[Numbered]] = {}
    for n, (line, record) in enumerate(chain(head, rest)):
        groups.setdefault(_key(record) or n, []).append((line, record))
    for group in groups.values():
        line, record = group[0]
        lists = [own["spans"] for _, own in group if isinstance(own.get("spans"), list)]
        if lists:
            one_each = len(lists) > 1 and "_view_id" not in record and all(len(own) == 1 for own in lists)
            binary = all(_is_binary(own) for _, own in group) or (
                one_each and lists.count(lists[0]) < len(lists)
            )
            record = record | {"spans": list(chain.from_iterable(lists)), BINARY: binary}
        yield line, record


def _key(record: dict[str, Any]) -> str | None:
    return (
        repr((record["_input_hash"], record.get("text")))
        if "_input_hash" in record and "answer" in record
        else None
    )


def _is_binary(record: dict[str, Any]) -> bool:
    """`ner.teach` and `ner.match` show one span. Older versions name no view, but give the span's score."""
    match record:
        case {"_view_id": view}:
            return view == "ner"
        case {"answer": _, "spans": [_], "meta": {"score": _}}:
            return True
    return False
