"""Entity spans to and from one tag a word, in the IOB1, IOB2, IOBES and BIOUL schemes."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

Scheme = Literal["iob1", "iob2", "iobes", "bioul"]

#: Start, end (exclusive) and label.
Span = tuple[int, int, str]

_TAG = re.compile(r"O|[BIMELSU]-\S(?:.*\S)?")
#: The prefixes of a one-word entity, and of the first and the last word of a longer one.
_PREFIXES = {"iob1": "III", "iob2": "BBI", "iobes": "SBE", "bioul": "UBL"}


def is_tag(text: str) -> bool:
    """Whether `text` is an entity tag in any scheme."""
    return _TAG.fullmatch(text) is not None


def to_spans(tags: Sequence[str]) -> list[Span]:
    """Read tags of any scheme. As in conlleval, a tag that can continue nothing starts an entity."""
    spans: list[Span] = []
    open_until = -1
    for i, tag in enumerate(tags):
        if tag == "O":
            continue
        prefix, label = tag[0], tag[2:]
        if prefix in "IMEL" and open_until == i and spans[-1][2] == label:
            spans[-1] = (spans[-1][0], i + 1, label)
        else:
            spans.append((i, i + 1, label))
        open_until = i + 1 if prefix in "BIM" else -1
    return spans


def to_tags(spans: Iterable[Span], length: int, scheme: Scheme = "iob2") -> list[str]:
    """One tag for each of `length` words. The spans are in order and do not overlap."""
    single, first, last = tuple(_PREFIXES[scheme])
    tags = ["O"] * length
    for start, end, label in spans:
        tags[start:end] = [f"I-{label}"] * (end - start)
        tags[end - 1] = f"{last}-{label}"
        tags[start] = f"{single if end - start == 1 else first}-{label}"
        if scheme == "iob1" and start and tags[start - 1][2:] == label:
            tags[start] = f"B-{label}"
    return tags


def without_overlaps(spans: Iterable[Span], *, innermost: bool = False) -> list[Span]:
    """In order, the outermost or the innermost of nested spans, and one of any that cross."""
    order = (lambda span: (span[1], -span[0])) if innermost else (lambda span: (span[0], -span[1]))
    kept: list[Span] = []
    for span in sorted(spans, key=order):
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept
