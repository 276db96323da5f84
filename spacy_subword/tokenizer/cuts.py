"""Where a chunk is cut. Texts here are in `chunk_spelling`, and cuts map each offset to TOKEN or WORD."""

from collections.abc import Container, Sequence
from itertools import pairwise

import regex

from spacy_subword.corpus.sentence import Word
from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.breaks import Breaks, find_addresses, inside
from spacy_subword.tokenizer.characters.labels import END, PLAIN, expand
from spacy_subword.tokenizer.chunks import PUNCTUATION, UNSPACED, classes, find_unspaced
from spacy_subword.tokenizer.doubts import core_span
from spacy_subword.tokenizer.rules import Rules
from spacy_subword.tokenizer.saved import Learnt
from spacy_subword.tokenizer.splitter import NONE, TOKEN, WORD, Chunk

_HIDDEN_SPACES = regex.compile(rf"\u200b+(?={UNSPACED})").finditer
#: Words of an alphabet with case, and numbers, which are not cut inside a script without spaces.
_FOREIGN_WORDS = regex.compile(r"[\p{Lu}\p{Ll}]{2,}|\d{2,}").finditer
#: Where such a word of three letters or more touches that script. Shorter ones can be part of a word: `T恤`.
_SCRIPT_EDGES = regex.compile(rf"(?=[A-Za-z]{{3}})(?<={UNSPACED})|(?<=[A-Za-z]{{3}})(?={UNSPACED})").finditer


class Cuts:
    def __init__(self, rules: Rules, learnt: Learnt) -> None:
        self._rules, self._learnt, self._breaks = rules, learnt, Breaks(learnt.breaks)
        self._labels = learnt.model.labels if learnt.model else []
        self._kinds = [TOKEN if END in name else WORD if name in PLAIN[2:] else NONE for name in self._labels]

    def alone(self, text: str, runs_on: bool) -> dict[int, int]:
        """By the breaks, and by the rules and the splitter between them."""
        if " " in text:  # of a word with spaces, only the first and last chunks can have anything to cut off
            start = text.rindex(" ") + 1
            cuts = self.alone(text[: text.index(" ")], False)
            return cuts | {start + at: kind for at, kind in self.alone(text[start:], runs_on).items()}
        cuts = self._piece(text, runs_on)
        if breaks := self._breaks_in(text):
            whole, cuts = cuts, dict.fromkeys(breaks, TOKEN)
            for start, end in pairwise([0, *breaks, len(text)]):
                piece = text[start:end]
                if (not start or start in whole) and not any(map(str.isalnum, piece)):
                    # The splitter has learnt marks as they stand in whole chunks.
                    cuts.update((at, whole[at]) for at in range(start + 1, end) if at in whole)
                else:
                    own = self._piece(piece, runs_on and end == len(text))
                    cuts.update((start + at, kind) for at, kind in own.items())
        return cuts

    def are_in_doubt(self, text: str, runs_on: bool) -> bool:
        """Whether another word of the same shape could be cut otherwise."""
        if self._rules.segments or "characters" in self._learnt.breaks:
            return True
        return any(
            self._learnt.splitter.offsets(piece, runs_on, self._rules.cuts(piece))
            for piece in {text, *(text[a:b] for a, b in pairwise([0, *self._breaks_in(text), len(text)]))}
        )

    def by_labels(
        self, text: str, runs_on: bool, labels: bytes, edges: Container[int] | None
    ) -> tuple[dict[int, int], dict[str, Sequence[Word]]]:
        """By the character model's labels. Also gives the parts of the tokens that cannot be cut.

        `edges` are the offsets between grapheme clusters, unless all are.
        """
        kinds = enumerate(map(self._kinds.__getitem__, labels[:-1]), 1)
        cuts = {at: kind for at, kind in kinds if kind}
        addresses = [match.span() for match in find_addresses(text)] if "." in text else []
        if find_unspaced(text):
            cuts.update((at, TOKEN) for span in addresses for at in span if 0 < at < len(text))
            cuts.update((match.start(), TOKEN) for match in _SCRIPT_EDGES(text))
            whole = addresses + [match.span() for match in _FOREIGN_WORDS(text)]
        else:  # the rules know more about the punctuation around a word than a small corpus shows
            start, end = core_span(classes(text))
            cuts = {at: kind for at, kind in cuts.items() if start < at < end}
            if end - start < len(text):
                cuts |= {at: kind for at, kind in self.alone(text, runs_on).items() if not start < at < end}
            whole = addresses
        for at in inside(whole):
            cuts.pop(at, None)
        cuts.update(dict.fromkeys(self._breaks_in(text), TOKEN))
        if max(labels) < len(PLAIN) and (edges is None or WORD not in cuts.values()):
            return cuts, {}

        parts = {}
        ends = sorted(at for at, kind in cuts.items() if kind == TOKEN and (edges is None or at in edges))
        for start, end in pairwise([0, *ends, len(text)]):
            seams = [at for at in range(start + 1, end) if cuts.get(at) == WORD]
            is_in_cluster = edges is not None and any(at not in edges for at in seams)
            if is_in_cluster or max(labels[start:end]) >= len(PLAIN):
                form = text[start:end]
                if len(words := expand(form, [self._labels[n] for n in labels[start:end]])) > 1:
                    parts[form] = self._learnt.parts_of(form) or self._learnt.with_labels(words)
                    for at in seams:
                        del cuts[at]
        return cuts, parts

    def at_hidden_spaces(self, chunk: str) -> dict[int, int]:
        """In a script without spaces, writers may part words with U+200B. This takes the chunk as written."""
        found = _HIDDEN_SPACES(chunk) if self._learnt.breaks else ()
        return {match.end(): TOKEN for match in found if match.start()}

    def _piece(self, text: str, runs_on: bool) -> dict[int, int]:
        splitter, ruled = self._learnt.splitter, self._rules.cuts(text)
        cuts = splitter.cuts(text, runs_on, ruled)
        for sides in self._breaks.lopsided_hyphens(text, cuts) if cuts and "-" in text else ():
            if not self._may_break(text):
                break
            if splitter.favours_cuts(Chunk(text, runs_on, ruled), sides):
                cuts.update(dict.fromkeys(sides, TOKEN))
            else:
                cuts = {at: kind for at, kind in cuts.items() if at not in sides}
        return cuts

    def _breaks_in(self, text: str) -> list[int]:
        offsets = self._breaks.offsets(text)
        return offsets if offsets and self._may_break(text) else []

    def _may_break(self, text: str) -> bool:
        is_special = len(text) > 2 and text in self._rules.special  # `8)` is one, and is seldom meant
        return not is_special and lower(text).strip(PUNCTUATION) not in self._learnt.unbroken
