"""What training saw of each lemma, and which known lemmas a word can reach."""

from collections.abc import Iterable, Sequence

import numpy as np

from spacy_subword.layers.heads.lemmatizer.edits import Edits
from spacy_subword.text.scripts import lower
from spacy_subword.text.words import straighten

#: The columns of a candidate. The counts are of its form with its lemma: in all, and with a capital.
EDIT, LEMMA, PAIR_COUNTS = 0, 1, slice(2, 4)
#: The columns of `Lexicon.lemmas`: the same two counts over all forms, the class, and whether it is listed.
TOTALS, CLASS, VALID = slice(0, 2), 2, 3


def key(word: str) -> str:
    """The spelling under which forms and lemmas are counted."""
    return lower(word) if word.isascii() else straighten(lower(word))


class Lexicon:
    """`pairs` maps form to lemma to [count, count with a capital, *edits]; `classes`, lemma to class."""

    def __init__(self, edits: Edits, pairs: dict[str, dict[str, list[int]]], classes: dict[str, int]) -> None:
        self.edits, self.pairs = edits, pairs
        self._numbers: dict[str, int] = {}
        #: stem -> the number of what must be added to it -> the lemma that results
        self._stems: dict[str, dict[int, int]] = {}
        self._additions: dict[str, dict[str, int]] = {}
        for (prefix, suffix), number in edits.additions.items():
            self._additions.setdefault(prefix, {})[suffix] = number
        self._index(classes)
        counts = [[0, 0, number, 0] for number in classes.values()]
        #: Prefixes that training saw cut. Trying no others keeps a lookup short.
        self._prefixes = {""}
        for form, lemmas in pairs.items():
            for lemma, (count, capitals, *numbers) in lemmas.items():
                totals = counts[self._numbers[lemma]]
                totals[0] += count
                totals[1] += capitals
                if cut := edits.all[numbers[0]].cut_prefix:
                    self._prefixes.add(form[:cut])
        self._prefix_cuts = sorted({len(prefix) for prefix in self._prefixes})
        self._initials = {prefix[:2] for prefix in self._prefixes}
        self.lemmas = np.array(counts, dtype=np.int32).reshape(-1, 4)

    def add_valid(self, lemmas: Iterable[str]) -> None:
        """Make these lemmas reachable, and mark them. One that training did not see counts as seen twice."""
        cased = {key(lemma): lemma for lemma in sorted(lemmas) if lemma}
        new = [lemma for lemma in cased if lemma not in self._numbers]
        self._index(new)
        rows = [[2, 2 * is_capitalized(cased[lemma]), 0, 0] for lemma in new]
        self.lemmas = np.vstack([self.lemmas, np.array(rows, dtype=np.int32).reshape(-1, 4)])
        self.lemmas[[self._numbers[lemma] for lemma in cased], VALID] = 1

    def number(self, lemma: str) -> int:
        return self._numbers.get(lemma, -1)

    def candidates(self, form: str) -> Iterable[Sequence[int]]:
        """The known lemmas that an edit makes of this key."""
        found: dict[int, Sequence[int]] = {}
        stems, length = self._stems.get, len(form)
        has_prefix = form[:1] in self._initials or form[:2] in self._initials
        for cut_prefix in self._prefix_cuts if has_prefix else (0,):
            if cut_prefix > length or form[:cut_prefix] not in self._prefixes:
                continue
            for cut_suffix, additions in self.edits.by_cut[cut_prefix].items():
                if cut_prefix + cut_suffix >= length:
                    break
                if lemmas := stems(form[cut_prefix : length - cut_suffix]):
                    for addition in lemmas:
                        if addition in additions:
                            edit = additions[addition]
                            found[edit] = edit, lemmas[addition], 0, 0
        if seen := self.pairs.get(form):
            for name, (count, capitals, *edits) in seen.items():
                for edit in edits:
                    # A negative number marks a lemma that only this pair leads to. What other forms say
                    # of it must not count, or training would learn that every such candidate is right.
                    lemma = self._numbers[name]
                    found[edit] = edit, lemma if edit in found else ~lemma, count, capitals
        return found.values()

    def _index(self, lemmas: Iterable[str]) -> None:
        prefix_sizes = sorted({len(prefix) for prefix in self._additions})
        longest_suffix = max(len(suffix) for suffixes in self._additions.values() for suffix in suffixes)
        for lemma in lemmas:
            number = self._numbers[lemma] = len(self._numbers)
            self._stems.setdefault(lemma, {})[0] = number
            for start in prefix_sizes:
                if suffixes := self._additions.get(lemma[:start]):
                    # Nearly every word would reach a lemma through a stem of one character.
                    for end in range(max(start + 2, len(lemma) - longest_suffix), len(lemma) + 1):
                        if (suffix := lemma[end:]) in suffixes:
                            self._stems.setdefault(lemma[start:end], {})[suffixes[suffix]] = number


def is_capitalized(lemma: str) -> bool:
    return lower(lemma[0]) != lemma[0]
