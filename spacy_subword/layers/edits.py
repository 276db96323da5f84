"""The inventory of edits, indexed by what they cut."""

from collections.abc import Iterable

import numpy as np

from spacy_subword.text.scripts import Edit


class Edits:
    def __init__(self, edits: Iterable[Edit]) -> None:
        self.all = list(edits)
        #: cut_prefix -> cut_suffix, ascending -> (add_prefix, add_suffix) -> the edit's number
        self.by_cut: dict[int, dict[int, dict[tuple[str, str], int]]] = {}
        for n, edit in sorted(enumerate(self.all), key=lambda entry: entry[1].cut_suffix):
            additions = self.by_cut.setdefault(edit.cut_prefix, {}).setdefault(edit.cut_suffix, {})
            additions[edit.add_prefix, edit.add_suffix] = n
        self._needs = np.array([(edit.min_length, edit.cut_prefix, edit.cut_suffix) for edit in self.all])
        #: Every edit fits a word of this length.
        self.longest = int(self._needs[:, 0].max())

    def __len__(self) -> int:
        return len(self.all)

    def fitting(self, length: int, prefix: int, suffix: int) -> np.ndarray:
        """Which edits fit a word of this length, of which only so much at each end may be cut."""
        return (self._needs <= (length, prefix, suffix)).all(axis=1)

    def between(self, form: str, lemma: str) -> list[int]:
        """Every edit that turns the form into the lemma."""
        found = []
        for cut_prefix, suffixes in self.by_cut.items():
            for cut_suffix, additions in suffixes.items():
                if cut_prefix + cut_suffix > len(form):
                    break
                stem = form[cut_prefix : len(form) - cut_suffix]
                at = lemma.find(stem)
                while at >= 0:
                    if (n := additions.get((lemma[:at], lemma[at + len(stem) :]))) is not None:
                        found.append(n)
                    at = lemma.find(stem, at + 1)
        return found
