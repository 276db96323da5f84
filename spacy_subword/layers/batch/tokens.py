"""A batch of Docs as flat arrays, which is all that layers see of them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, IS_SPACE, ORTH, SENT_START, SPACY
from spacy.tokens import Doc

from spacy_subword.text.words import model_spelling


class Tokens:
    """The tokens that are not whitespace, one after another.

    No treebank has whitespace tokens, so leaving them out is what keeps them from changing a label.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        #: Where each Doc starts among all tokens, whitespace included, and where the last one ends.
        self.edges = [0]
        for doc in docs:
            self.edges.append(self.edges[-1] + len(doc))
        self._table = self.read([ORTH, IS_SPACE, SPACY])
        #: The place of each of these tokens among all tokens.
        self.kept = (self._table[:, 1] == 0).nonzero()[0]
        self.has_whitespace = len(self.kept) < self.edges[-1]
        self.all_orths = self._table[:, 0]
        self.orths = self.all_orths[self.kept]
        bounds = self.kept.searchsorted(self.edges)
        #: How many of these tokens each Doc has.
        self.lengths = bounds[1:] - bounds[:-1]
        #: The first token of each Doc that has one.
        self.firsts = bounds[:-1][self.lengths > 0]

    def __len__(self) -> int:
        return len(self.kept)

    def refreshed(self) -> Tokens:
        """The same tokens, with whatever components have set on them since."""
        tokens = object.__new__(Tokens)
        tokens.__dict__ = {k: v for k, v in vars(self).items() if k not in ("_annotation", "starts")}
        return tokens

    def read(self, attributes: list[int | str]) -> np.ndarray:
        """[all tokens, attributes], whitespace included."""
        columns = [doc.to_array(attributes) for doc in self.docs]
        table = columns[0] if len(columns) == 1 else np.concatenate(columns or [np.zeros(0, np.uint64)])
        return table.reshape(-1, len(attributes))

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        """Cut rows for all tokens into one array a Doc."""
        return [rows[start:end] for start, end in zip(self.edges, self.edges[1:], strict=False)]

    def text(self, orths: Sequence[int]) -> list[str]:
        return list(map(self.docs[0].vocab.strings.__getitem__, orths)) if orths else []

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
        return self.text(self.orths.tolist())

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

    @cached_property
    def _annotation(self) -> np.ndarray:
        return self.read([SENT_START, ENT_IOB, ENT_TYPE])

    @property
    def entities(self) -> np.ndarray:
        """`ENT_IOB` and `ENT_TYPE` as the Docs have them, for all tokens."""
        return self._annotation[:, 1:]

    @property
    def sentence_flags(self) -> np.ndarray:
        """`SENT_START` as the Docs have it, for all tokens."""
        return self._annotation[:, 0].view(np.int64)

    def touching(self) -> np.ndarray:
        """[tokens, 2]: whether there is no space before, and after, each token."""
        touches = np.zeros((len(self) + 1), dtype=np.float32)
        touches[1:] = self._table[self.kept, 2] == 0
        if self.has_whitespace:
            touches[1:-1] *= np.diff(self.kept) == 1
        touches[self.firsts] = touches[-1] = 0
        return np.array([touches[:-1], touches[1:]]).T

    def after_blank_lines(self) -> np.ndarray:
        """The tokens that follow an empty line."""
        spaces = self._table[:, 1].nonzero()[0]
        blank = [text.count("\n") > 1 for text in self.text(self._table[spaces, 0].tolist())]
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
