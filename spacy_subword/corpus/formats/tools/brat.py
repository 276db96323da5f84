"""brat's standoff files: a `.txt`, and beside it an `.ann` with a line for each annotation."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import batched, pairwise
from pathlib import Path
from typing import NamedTuple

from spacy_subword.corpus.formats.offsets import OffsetUnits, checked_spans, flat_spans, placed
from spacy_subword.corpus.formats.stream import Source, Stream
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError

_SPAN = re.compile(
    r"T\S*\s+(\S+) ([0-9]{1,12} [0-9]{1,12}(?:;[0-9]{1,12} [0-9]{1,12})*)(?:\s(.*))?", re.DOTALL
)
_OTHERS = {
    "R": "relation",
    "*": "relation",
    "E": "event",
    "A": "attribute",
    "M": "attribute",
    "N": "link",
    "#": "note",
}


def has_annotations(path: Path) -> bool:
    return path.suffix == ".txt" and path.with_suffix(".ann").is_file()


class _Mark(NamedTuple):
    line: int
    label: str
    #: The start and the end of each fragment. brat cuts a span at every line break.
    edges: list[int]
    quote: str

    def fits(self, text: str) -> bool:
        fragments = " ".join(text[start:end] for start, end in batched(self.edges, 2, strict=True))
        return not self.quote or fragments.split() == self.quote.split()


def read_brat(source: Source) -> Iterator[Sentence]:
    """A sentence for each line of the text, or for several lines that an entity joins."""
    paths = [source.path.with_suffix(ending) for ending in (".txt", ".ann")]
    if missing := [path for path in paths if not path.is_file()]:
        raise InputError(f"{source.name} is read as brat's format, which needs {missing[0]} beside it")
    prose, notes = (Stream(path, source.options) for path in paths)
    text, marks = _aligned(prose, notes, list(_marks(source, notes)))
    whole = [
        own
        for own in marks
        if not any(text[a:b].strip() for a, b in batched(own.edges[1:-1], 2, strict=True))
    ]
    source.leave_out("discontinuous span", len(marks) - len(whole))
    spans = flat_spans(
        source,
        [
            s
            for own in whole
            for s in checked_spans(notes, own.line, text, [(own.edges[0], own.edges[-1], own.label)])
        ],
    )
    if not (annotated := any(map(str.strip, notes.head))):
        source.say(
            "its .ann file is empty, as it is before anyone has begun, so its entities count as unknown"
        )
    starts = [start for start, _, _ in spans]
    breaks = [match.end() for match in re.finditer("\r\n?|\n", text)]
    breaks = [at for at in breaks if not (n := bisect_left(starts, at)) or spans[n - 1][1] <= at]
    for line, (start, end) in enumerate(pairwise([0, *breaks, len(text)]), 1):
        inside = [
            (a - start, b - start, c)
            for a, b, c in spans[bisect_left(starts, start) : bisect_left(starts, end)]
        ]
        if (sentence := placed(source, line, text[start:end], inside if annotated else None)).words:
            yield sentence


def _aligned(prose: Stream, notes: Stream, marks: list[_Mark]) -> tuple[str, list[_Mark]]:
    """The text as it was when the offsets were counted: editors and git change line ends and the BOM."""
    text = "".join(prose.pieces())
    plain, misfits = text.replace("\r\n", "\n"), []
    for own in dict.fromkeys((text, " " * len(prose.bom) + text, plain, plain.replace("\n", "\r\n"))):
        spans = [(mark.edges[0], mark.edges[-1], mark.label) for mark in marks]
        convert = OffsetUnits(prose)(own, spans, [mark.quote for mark in marks])
        moved = [mark._replace(edges=list(map(convert, mark.edges))) for mark in marks]
        if not (misfit := next((mark for mark in moved if not mark.fits(own)), None)):
            return own, moved
        misfits.append(misfit)
    raise notes.error(misfits[0].line, f"{misfits[0].quote[:60]!r} is not at those offsets in {prose.name}")


def _marks(source: Source, notes: Stream) -> Iterator[_Mark]:
    for number, line in notes:
        if match := _SPAN.fullmatch(line := line.strip()):
            yield _Mark(number, match[1], list(map(int, re.findall("[0-9]+", match[2]))), match[3] or "")
        elif line[:1] in _OTHERS:
            source.leave_out(_OTHERS[line[0]])
        elif line:
            raise notes.error(number, "expected an annotation, such as T1, a tab, PER 0 3, a tab and Ada")
