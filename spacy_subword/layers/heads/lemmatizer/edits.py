"""The inventory of edits, indexed by what they cut."""

from collections.abc import Iterable

import numpy as np
from torch import Tensor

from spacy_subword.text.scripts import Edit


def fitting[Array: (np.ndarray, Tensor)](needs: Array, limits: Array) -> Array:
    """[words, edits]. A word's limits are its length, and how much may be cut at each end."""
    return (needs[:, 0] <= limits[:, :1]) & (needs[:, 1] <= limits[:, 1:2]) & (needs[:, 2] <= limits[:, 2:])


class Edits:
    def __init__(self, edits: Iterable[Edit]) -> None:
        self.all = list(edits)
        #: A number for each (add_prefix, add_suffix), which is quicker to look up than the pair.
        self.additions: dict[tuple[str, str], int] = {("", ""): 0}
        #: cut_prefix -> cut_suffix, ascending -> the addition's number -> the edit's number
        self.by_cut: dict[int, dict[int, dict[int, int]]] = {}
        for n, edit in sorted(enumerate(self.all), key=lambda entry: entry[1].cut_suffix):
            additions = self.by_cut.setdefault(edit.cut_prefix, {}).setdefault(edit.cut_suffix, {})
            additions[self.additions.setdefault((edit.add_prefix, edit.add_suffix), len(self.additions))] = n
        #: [edits, 3]: the least length, and the cut at each end.
        self.needs = np.array(
            [(e.min_length, e.cut_prefix, e.cut_suffix) for e in self.all], np.int32, order="F"
        )

    def __len__(self) -> int:
        return len(self.all)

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
                    addition = self.additions.get((lemma[:at], lemma[at + len(stem) :]), -1)
                    if (n := additions.get(addition)) is not None:
                        found.append(n)
                    at = lemma.find(stem, at + 1)
        return found
