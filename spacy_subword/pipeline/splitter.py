"""The learnt part of the tokenizer: at each doubtful offset in a chunk, a linear model's choice of cut."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import repeat

from spacy_subword.text.chunks import classes, fold

#: What can lie between two characters: nothing, the edge of a token, or a seam inside a multiword token.
NONE, TOKEN, WORD = 0, 1, 2
#: The score that the rules' own answer starts with.
RULE_PRIOR = 1.0
#: How many characters on each side of an offset count.
REACH = 24

_CORE = re.compile("[aA0](?:.*[aA0])?").search
_EDGES = re.compile("[aA]+|0+|.").finditer
_NO_SCORE = repeat(0j)


class Chunk:
    """A chunk as the model sees it. Its core runs from its first letter or digit to its last."""

    __slots__ = ("classes", "end", "folded", "ruled", "runs_on", "start", "text")

    def __init__(self, text: str, runs_on: bool, ruled: list[int]) -> None:
        self.text, self.runs_on, self.ruled = text, runs_on, set(ruled)
        self.folded, self.classes = fold(text), classes(text)
        core = _CORE(self.classes)
        self.start, self.end = core.span() if core else (0, len(text))

    def edges(self) -> set[int]:
        """The offsets where the rules cut, or where a run of letters or of digits ends."""
        edges = {run.end() for run in _EDGES(self.classes)}
        edges.discard(len(self.text))
        return edges | self.ruled

    def kind(self, at: int) -> str:
        """The classes of the characters beside an offset, and whether the rules cut there."""
        return self.classes[at - 1 : at + 1] + ("|" if at in self.ruled else "=")

    def sides(self, at: int) -> tuple[str, str]:
        """The core's head and tail, as an offset divides it; outside the core, they reach the offset."""
        start, end = max(min(self.start, at - 1), at - REACH), min(max(self.end, at + 1), at + REACH)
        return self.folded[start:at], self.folded[at:end]

    def site(self, at: int) -> str:
        """The name under which the answer at an offset is remembered."""
        site = " ".join(self.sides(at))
        if at < self.end:
            return site
        return f"{site} {self.classes[self.start]}{'+' * (self.runs_on and at == len(self.text) - 1)}"

    def features(self, at: int, tag_of: Callable[[str], str | None]) -> list[str]:
        """`tag_of` gives the part of speech of a folded word or lemma seen in training."""
        head, tail = self.sides(at)
        kind, tag, after = self.kind(at), tag_of(head), self.folded[self.end : self.end + 1]
        case, size = self.classes[self.start], min(len(head), 7)
        left, right = head[-2:], tail[:2]
        features = [
            f"a{kind}",
            f"b{tail}",
            f"c{head}",
            f"d{right} {tag}",
            f"e{right} {size}",
            f"f{right} {case}",
            f"g{head[-1]} {right}",
            f"h{left} {right}",
            f"i{head[-3:]} {tail[0]}",
            f"j{tail[:3]}",
            f"k{left}",
            f"l{kind} {tag}",
            f"m{tail} {after}",
        ]
        if kind[1] in "aA" and kind[0] in "aA":
            stem, stem_tag = head, tag
            while stem_tag is None and len(stem) > 2:
                stem = stem[:-1]
                stem_tag = tag_of(stem)
            rest = head[len(stem) :]
            longer = tag_of(head + tail[0]), tag_of(head + right), tag_of(head + tail[:3])
            features += (
                f"n{right} {stem_tag} {min(len(rest), 3)}",
                f"o{stem_tag} {rest}",
                f"p{longer}",
                f"q{tail} {tag}",
                f"r{tail} {left}",
                f"s{after} {stem_tag}",
                f"t{right} {after}",
                f"u{head[-4:]}",
                f"v{head[-3:]} {right}",
            )
        else:
            near = self.classes[max(at - 3, 0) : at], self.classes[at : at + 3]
            ending = self.runs_on and at == len(self.text) - 1
            features += (
                f"w{near}",
                f"x{kind} {near[0]} {ending}",
                f"y{kind} {near[1]}",
                f"z{kind} {size} {case} {ending}",
                f"A{kind} {tag_of(tail)}",
                f"B{kind} {tail[0] in head} {ending}",
                f"C{kind} {tag is None} {ending}",
            )
        return features


@dataclass
class Splitter:
    """Corrects the rules' cuts. It looks only at offsets like those that they got wrong in training."""

    #: The `Chunk.kind`s of edge at which the rules erred.
    doubtful: set[str] = field(default_factory=set)
    #: Beginnings and endings that are cut from the letters beside them, such as `σ` in `στο`.
    heads: set[str] = field(default_factory=set)
    tails: set[str] = field(default_factory=set)
    #: Whether words are written without spaces, so that every offset is doubtful.
    unspaced: bool = False
    #: The commonest answer at each `Chunk.site` seen.
    answers: dict[str, int] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    #: One sum gives both scores: the real part for TOKEN, the imaginary part for WORD. NONE scores 0.
    weights: dict[str, complex] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._head_sizes = _sizes((head[0], len(head)) for head in self.heads)
        self._tail_sizes = _sizes((tail[-1], len(tail)) for tail in self.tails)

    def cuts(self, text: str, runs_on: bool, ruled: list[int]) -> dict[int, int]:
        """The kind of cut at each offset that has one."""
        if not (ruled or self.unspaced) and text.isalpha() and not self._affixes(fold(text), 0):
            return {}
        cuts = dict.fromkeys(ruled, TOKEN)
        chunk = Chunk(text, runs_on, ruled)
        for at in self.candidates(chunk):
            answer = self.answers.get(chunk.site(at))
            if answer is None:
                prior = RULE_PRIOR if at in cuts else -RULE_PRIOR - RULE_PRIOR * 1j
                score = sum(map(self.weights.get, chunk.features(at, self.tags.get), _NO_SCORE), prior)
                answer = WORD if score.imag > max(score.real, 0) else TOKEN if score.real > 0 else NONE
            if answer == NONE:
                cuts.pop(at, None)
            else:
                cuts[at] = answer
        return cuts

    def candidates(self, chunk: Chunk) -> Iterable[int]:
        if self.unspaced:
            return range(1, len(chunk.text))
        found = {at for at in chunk.edges() if chunk.kind(at) in self.doubtful}
        return found.union(self._affixes(chunk.folded[chunk.start : chunk.end], chunk.start))

    def _affixes(self, core: str, start: int) -> list[int]:
        found, size = [], len(core)
        for n in self._tail_sizes.get(core[-1], ()):
            if n < size and core[-n:] in self.tails:
                found.append(start + size - n)
        for n in self._head_sizes.get(core[0], ()):
            if n < size and core[:n] in self.heads:
                found.append(start + n)
        return found


def _sizes(pairs: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    sizes: dict[str, set[int]] = {}
    for letter, size in pairs:
        sizes.setdefault(letter, set()).add(size)
    return sizes
