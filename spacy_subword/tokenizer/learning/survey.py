"""Finding where a language's rules disagree with a corpus often enough to be worth a look."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from spacy_subword.tokenizer.doubts import Doubts, edge_kinds
from spacy_subword.tokenizer.splitter import NONE, TOKEN, Chunk

#: The share of distinct words with some pattern that the rules must get wrong, for it to be in doubt.
_LEAST_ERRORS = 0.2
#: How many letters beside an affix can join its pattern, to reach that share.
_MOST_CONTEXT = 3


class Case(NamedTuple):
    """A distinct chunk of the corpus, and the kind of cut at each offset that has one."""

    chunk: Chunk
    cuts: dict[int, int]
    times: float

    def errors(self) -> list[int]:
        """The offsets at which the rules are wrong."""
        ruled = self.chunk.ruled
        offsets = sorted(ruled | self.cuts.keys())
        return [at for at in offsets if self.cuts.get(at, NONE) != (TOKEN if at in ruled else NONE)]


def survey(cases: Sequence[Case]) -> Doubts:
    """The patterns of the rules' errors, with no exceptions yet."""
    seen: defaultdict[str, float] = defaultdict(float)
    wrong: defaultdict[str, float] = defaultdict(float)
    inner: set[tuple[str, str]] = set()
    for case in cases:
        chunk, _, times = case
        kinds, errors = edge_kinds(chunk.classes, chunk.runs_on, chunk.ruled), set(case.errors())
        for at, pair in kinds.items():
            for kind in pair:
                seen[kind] += min(times, 1)
                wrong[kind] += min(times, 1) * (at in errors)
        inner.update(chunk.sides(at) for at in errors if at not in kinds)
    edges = {kind for kind, n in seen.items() if wrong[kind] >= _LEAST_ERRORS * n}

    # Of the two sides of a cut, the affix is the one that has more partners.
    heads, tails = Counter(head for head, _ in inner), Counter(tail for _, tail in inner)
    cores = {case.chunk.core for case in cases}
    suffixed = [(head, tail) for head, tail in inner if heads[head] <= tails[tail]]
    mirrored = [(tail[::-1], head[::-1]) for head, tail in inner if heads[head] > tails[tail]]
    beginnings = _endings(mirrored, [core[::-1] for core in cores])
    return Doubts(edges, {key[::-1]: sizes for key, sizes in beginnings.items()}, _endings(suffixed, cores))


def _endings(cuts: Iterable[tuple[str, str]], cores: Collection[str]) -> dict[str, list[int]]:
    """For each `(stem, suffix)`, the shortest ending that predicts the cut well enough, and its distance."""
    choices = [
        [((stem + suffix)[-len(suffix) - n :], len(suffix)) for n in range(min(len(stem), _MOST_CONTEXT) + 1)]
        for stem, suffix in cuts
    ]
    cut = Counter(choice for own in choices for choice in own)
    sizes = {len(ending) for ending, _ in cut}
    seen = Counter(core[-size:] for size in sizes for core in cores if size <= len(core))
    chosen = set()
    for own in choices:
        for ending, size in own:
            repeats = cut[ending, size] > 1 or len(ending) == size
            if len(ending) > 1 and repeats and cut[ending, size] >= _LEAST_ERRORS * seen[ending]:
                chosen.add((ending, size))
                break
    endings: dict[str, list[int]] = {}
    for ending, size in sorted(chosen):
        endings.setdefault(ending, []).append(size)
    return endings
