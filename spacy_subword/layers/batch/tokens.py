"""A batch of Docs as flat arrays, which is all that layers see of them."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, IS_SPACE, ORTH, SENT_START, SPACY
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_subword.corpus.annotations import OUTSIDE
from spacy_subword.text.words import model_spelling


class Tokens:
    """The tokens that are not whitespace, one after another.

    No treebank has whitespace tokens, so leaving them out is what keeps them from changing a label.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        #: Where each Doc starts among all tokens, whitespace included, and where the last one ends.
        self.edges = list(accumulate(map(len, docs), initial=0))
        table = self.read([ORTH, IS_SPACE, SPACY, SENT_START, ENT_IOB, ENT_TYPE])
        self.all_orths, self._is_space, self._spaced = table.T[:3]
        #: `SENT_START`, and `ENT_IOB` beside `ENT_TYPE`, as the Docs have them now, for all tokens.
        self.sentence_flags, self.entities = table[:, 3].view(np.int64), table[:, 4:]
        #: The place of each of these tokens among all tokens.
        self.kept = (self._is_space == 0).nonzero()[0]
        self.has_whitespace = len(self.kept) < self.edges[-1]
        self.orths = self.all_orths[self.kept]
        bounds = self.kept.searchsorted(self.edges)
        #: How many of these tokens each Doc has.
        self.lengths = bounds[1:] - bounds[:-1]
        #: The first token of each Doc that has one.
        self.firsts = bounds[:-1][self.lengths > 0]

    def __len__(self) -> int:
        return len(self.kept)

    @property
    def vocab(self) -> Vocab:
        """The Docs' own, which for a sourced component is not the component's."""
        return self.docs[0].vocab

    def with_starts(self, found: np.ndarray) -> Tokens:
        """The same tokens, with sentences that start at `found` and at no other token that was in doubt."""
        tokens = copy(self)
        tokens.starts = np.where(self.starts == 0, -1, self.starts)
        tokens.starts[found] = 1
        return tokens

    def read(self, attributes: list[int | str]) -> np.ndarray:
        """[all tokens, attributes], whitespace included."""
        columns = [doc.to_array(attributes) for doc in self.docs]
        table = columns[0] if len(columns) == 1 else np.concatenate(columns or [np.zeros(0, np.uint64)])
        return table.reshape(-1, len(attributes))

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        """Cut rows for all tokens into one array a Doc."""
        return [rows[start:end] for start, end in zip(self.edges, self.edges[1:], strict=False)]

    def text(self, orths: Sequence[int] | np.ndarray) -> list[str]:
        keys = orths.tolist() if isinstance(orths, np.ndarray) else orths
        return list(map(self.vocab.strings.__getitem__, keys)) if keys else []

    @cached_property
    def distinct(self) -> tuple[list[int], np.ndarray]:
        """The distinct orth ids, and the index of each token among them."""
        return distinct(self.orths)

    @cached_property
    def distinct_words(self) -> list[str]:
        return list(map(model_spelling, self.text(self.distinct[0])))

    @cached_property
    def words(self) -> list[str]:
        """Each token, normalized."""
        return list(map(self.distinct_words.__getitem__, self.distinct[1].tolist()))

    @cached_property
    def forms(self) -> list[str]:
        """Each token as it is written."""
        return self.text(self.orths)

    @cached_property
    def starts(self) -> np.ndarray:
        """1 at a sentence start, -1 inside a sentence, 0 where that is not known yet."""
        flags = self.sentence_flags
        starts = flags[self.kept]
        if self.has_whitespace:  # a start set on whitespace belongs to the next word
            following = self.kept.searchsorted((flags == 1).nonzero()[0])
            starts[following[following < len(self)]] = 1
        starts[self.firsts] = 1
        return starts

    def settled_entities(self) -> np.ndarray:
        """Whether each of all tokens is in an entity already, is barred from any, or was set as outside.

        Setting `doc.ents` marks all other tokens as outside, which says nothing of them. So that mark counts
        only in a Doc that also has unmarked tokens.
        """
        iob = self.entities[:, 0]
        if not iob.any():
            return np.zeros(len(iob), dtype=bool)
        n_unmarked = np.diff(np.append(0, (iob == 0).cumsum())[self.edges])
        return (iob != 0) & ((iob != OUTSIDE) | (n_unmarked > 0).repeat(np.diff(self.edges)))

    def touching(self) -> np.ndarray:
        """[tokens, 2]: whether there is no space before, and after, each token."""
        touches = np.zeros((len(self) + 1), dtype=np.float32)
        touches[1:] = self._spaced[self.kept] == 0
        if self.has_whitespace:
            touches[1:-1] *= np.diff(self.kept) == 1
        touches[self.firsts] = touches[-1] = 0
        return np.array([touches[:-1], touches[1:]]).T

    def after_blank_lines(self) -> np.ndarray:
        """The tokens that follow an empty line."""
        spaces = self._is_space.nonzero()[0]
        blank = [text.count("\n") > 1 for text in self.text(self.all_orths[spaces])]
        following = self.kept.searchsorted(spaces[np.array(blank, dtype=bool)])
        return following[following < len(self)]


def distinct(keys: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The distinct keys, and the index of each key among them."""
    if len(keys) < 64:  # NumPy's fixed cost is greater than that of a dict here
        places: dict[int, int] = {}
        index = [places.setdefault(key, len(places)) for key in keys.tolist()]
        return list(places), np.array(index, dtype=np.int64)
    found, inverse = np.unique(keys, return_inverse=True)
    return found.tolist(), inverse
