"""The offsets in a chunk that are worth the splitter's time: those like the ones the rules got wrong."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from spacy_subword.memo import Memo
from spacy_subword.tokenizer.rules import LONGEST_CHUNK

_CORE = re.compile("[aA0](?:.*[aA0])?").search
_RUNS = re.compile("[aA]+|0+|.").findall
#: Longer runs are described as this long.
LONG_RUN = 5


def core_span(classes: str) -> tuple[int, int]:
    """A chunk's core runs from its first letter or digit to its last."""
    core = _CORE(classes)
    return core.span() if core else (0, len(classes))


def edge_kinds(classes: str, runs_on: bool, ruled: Iterable[int]) -> dict[int, tuple[str, str]]:
    """A broad and a narrow description of each offset where the rules cut or a run of one class ends."""
    lengths = list(map(len, _RUNS(classes)))
    sizes = dict(zip(accumulate(lengths), lengths, strict=True))
    ruled, last, kinds = set(ruled), len(classes) - 1, {}
    for at in sorted(sizes.keys() | ruled):
        if at <= last:
            kind = classes[at - 1 : at + 1] + ("|" if at in ruled else "=")
            kinds[at] = (
                kind,
                f"{kind}{min(sizes.get(at, 0), LONG_RUN)}{classes[0]}{'+' * (runs_on and at == last)}",
            )
    return kinds


@dataclass
class Doubts:
    #: Descriptions from `edge_kinds`.
    edges: set[str] = field(default_factory=set)
    #: For a core's first or last letters, two or more, how far from that end it may be cut.
    beginnings: dict[str, list[int]] = field(default_factory=dict)
    endings: dict[str, list[int]] = field(default_factory=dict)
    #: For a core that the rules got wrong, the offsets from its start.
    exceptions: dict[str, list[int]] = field(default_factory=dict)
    #: Whether words are written without spaces, so that every offset is in doubt. Only in files of version 1.
    unspaced: bool = False

    def __post_init__(self) -> None:
        self._by_first = _grouped(self.beginnings, slice(2))
        self._by_last = _grouped(self.endings, slice(-2, None))
        #: A core with none of these as its first or last two letters can be in doubt only as an exception.
        self.pairs = set(self._by_first), set(self._by_last)
        self._patterns = Memo(self._in_pattern)

    def __or__(self, other: Doubts) -> Doubts:
        return Doubts(
            self.edges | other.edges,
            _united(self.beginnings, other.beginnings),
            _united(self.endings, other.endings),
            _united(self.exceptions, other.exceptions),
            self.unspaced,
        )

    def in_chunk(self, folded: str, classes: str, runs_on: bool, ruled: list[int]) -> list[int]:
        """Offsets, some perhaps twice."""
        if len(classes) > LONGEST_CHUNK:  # in a script with spaces, this is data and not words
            return list(range(1, len(classes))) if self.unspaced else []
        start, end, edges = self._patterns[classes, runs_on, *ruled]
        if inner := self.in_core(folded[start:end]):
            return edges + [start + at for at in inner if 0 < start + at < len(folded)]
        return edges

    def in_core(self, core: str) -> list[int]:
        """Offsets from the core's start; an exception's can lie outside it."""
        if self.unspaced:
            return list(range(1, len(core)))
        found = self.exceptions.get(core, [])
        if core.endswith(endings := self._by_last.get(core[-2:], ())):
            size = len(core)
            for ending in filter(core.endswith, endings):
                found = found + [size - n for n in self.endings[ending] if n < size]
        if core.startswith(beginnings := self._by_first.get(core[:2], ())):
            for beginning in filter(core.startswith, beginnings):
                found = found + [n for n in self.beginnings[beginning] if n < len(core)]
        return found

    def _in_pattern(self, pattern: tuple) -> tuple[int, int, list[int]]:
        classes, runs_on, *ruled = pattern
        kinds = edge_kinds(classes, runs_on, ruled)
        return *core_span(classes), [at for at in kinds if not self.edges.isdisjoint(kinds[at])]


def _united(first: dict[str, list[int]], second: dict[str, list[int]]) -> dict[str, list[int]]:
    return first | {key: sorted({*first.get(key, ()), *offsets}) for key, offsets in second.items()}


def _grouped(affixes: Iterable[str], part: slice) -> dict[str, tuple[str, ...]]:
    groups: dict[str, list[str]] = {}
    for affix in affixes:
        groups.setdefault(affix[part], []).append(affix)
    return {key: tuple(group) for key, group in groups.items()}
