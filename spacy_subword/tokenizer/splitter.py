"""The learnt part of the tokenizer: at each doubtful offset in a chunk, a linear model's choice of cut."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import repeat

from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.chunks import classes
from spacy_subword.tokenizer.doubts import Doubts, core_span

#: What can lie between two characters: nothing, the edge of a token, or a seam inside a multiword token.
NONE, TOKEN, WORD = 0, 1, 2
#: The score that the rules' own answer starts with.
RULE_PRIOR = 1.0
#: How many characters on each side of an offset count.
REACH = 24

_NO_SCORE = repeat(0j)


class Chunk:
    """A chunk as the model sees it."""

    __slots__ = ("classes", "end", "folded", "ruled", "runs_on", "start", "text")

    def __init__(self, text: str, runs_on: bool, ruled: list[int]) -> None:
        self.text, self.runs_on, self.ruled = text, runs_on, set(ruled)
        self.folded, self.classes = lower(text), classes(text)
        self.start, self.end = core_span(self.classes)

    @property
    def core(self) -> str:
        return self.folded[self.start : self.end]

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
        """Each starts with its template's letter, which is saved: `evda|ki` has `bki`, `cevda` and `hda ki`.

        `tag_of` gives the part of speech of a folded word or lemma seen in training.
        """
        head, tail = self.sides(at)
        kind = self.classes[at - 1 : at + 1] + ("|" if at in self.ruled else "=")
        tag, after = tag_of(head), self.folded[self.end : self.end + 1]
        case, size = self.classes[self.start], min(len(head), 7)
        left, right = head[-2:], tail[:2]
        features = [
            f"a{kind}",  # the classes on each side, and the rules' answer
            f"b{tail}",  # the whole tail: a suffix
            f"c{head}",  # the whole head: a prefix or an abbreviation
            f"d{right} {tag}",  # the tail's start after a part of speech
            f"e{right} {size}",  # after a head of this length
            f"f{right} {case}",  # in a word of this case
            f"g{head[-1]} {right}",  # `g` to `D`: the letters on each side
            f"h{left} {right}",
            f"i{head[-3:]} {tail[0]}",
            f"j{tail[:3]}",
            f"k{left}",
            f"D{head[-1]} {tail[0]}",
            f"l{kind} {tag}",  # the head's part of speech
            f"m{tail} {after}",  # a suffix, and the mark that follows it
            f"A{kind} {tag_of(tail)}",  # the tail's part of speech
        ]
        if kind[1] in "aA" and kind[0] in "aA":  # `p` says whether a known word runs past the offset
            stem, stem_tag = head, tag
            while stem_tag is None and len(stem) > 2:
                stem = stem[:-1]
                stem_tag = tag_of(stem)
            rest = head[len(stem) :]
            features += (
                f"n{right} {stem_tag} {min(len(rest), 3)}",  # also `o`, `s`: the longest known stem
                f"o{stem_tag} {rest}",
                f"p{tag_of(head + tail[0])} {tag_of(head + right)} {tag_of(head + tail[:3])}",
                f"q{tail} {tag}",  # `q`, `r`, `t` to `v`: a suffix in its context
                f"r{tail} {left}",
                f"s{after} {stem_tag}",
                f"t{right} {after}",
                f"u{head[-4:]}",
                f"v{head[-3:]} {right}",
            )
        else:
            near = self.classes[max(at - 3, 0) : at], self.classes[at : at + 3]
            ending = "+" if self.runs_on and at == len(self.text) - 1 else ""
            features += (
                f"w{near[0]} {near[1]}",  # `w` to `y`: up to three classes on each side
                f"x{kind} {near[0]} {ending}",
                f"y{kind} {near[1]}",
                f"z{kind} {size} {case} {ending}",  # the word's length and case
                f"B{kind} {tail[0] in head} {ending}",  # whether the mark is in the word already: `U.S.`
                f"C{kind} {tag is None} {ending}",  # whether the word is known
            )
        return features


@dataclass
class Splitter:
    """Corrects the rules' cuts."""

    doubts: Doubts = field(default_factory=Doubts)
    #: The commonest answer at each `Chunk.site` seen.
    answers: dict[str, int] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    #: One sum gives both scores: the real part for TOKEN, the imaginary part for WORD. NONE scores 0.
    #: So the weights `0.5+2j` and `-1+1j`, with the prior `-1-1j`, give TOKEN -1.5 and WORD 2, which wins.
    weights: dict[str, complex] = field(default_factory=dict)

    def cuts(self, text: str, runs_on: bool, ruled: list[int]) -> dict[int, int]:
        """The kind of cut at each offset that has one."""
        cuts = dict.fromkeys(ruled, TOKEN) if ruled else {}
        if not (offsets := self.offsets(text, runs_on, ruled)):
            return cuts
        chunk = Chunk(text, runs_on, ruled)
        for at in set(offsets):
            answer = self.answers.get(chunk.site(at))
            if answer is None:
                if at - chunk.start in self.doubts.exceptions.get(chunk.core, ()):
                    continue  # a known word, beside other punctuation than it was learnt with
                score = self._score(chunk, at)
                answer = WORD if score.imag > max(score.real, 0) else TOKEN if score.real > 0 else NONE
            if answer == NONE:
                cuts.pop(at, None)
            else:
                cuts[at] = answer
        return cuts

    def favours_cuts(self, chunk: Chunk, offsets: Iterable[int]) -> bool:
        """Whether it leans to TOKEN, if these offsets must all have the same answer."""
        doubtful, total = self.offsets(chunk.text, chunk.runs_on, sorted(chunk.ruled)), 0.0
        for at in offsets:
            if at in doubtful and (answer := self.answers.get(chunk.site(at))) is not None:
                return answer == TOKEN
            total += self._score(chunk, at).real
        return total > 0

    def _score(self, chunk: Chunk, at: int) -> complex:
        prior = RULE_PRIOR if at in chunk.ruled else -RULE_PRIOR - RULE_PRIOR * 1j
        return sum(map(self.weights.get, chunk.features(at, self.tags.get), _NO_SCORE, strict=False), prior)

    def offsets(self, text: str, runs_on: bool, ruled: list[int]) -> list[int]:
        """The offsets at which the rules may be wrong."""
        if ruled or not text.isalpha():
            return self.doubts.in_chunk(lower(text), classes(text), runs_on, ruled)
        offsets = self.doubts.in_core(lower(text))
        return offsets and [at for at in offsets if 0 < at < len(text)]
