"""The trained character model: from a text's chunks to a label for each of their characters."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import numpy as np
import torch

from spacy_subword.layers.nn.layout import Layout
from spacy_subword.tokenizer.characters.features import LONGEST, Lexicon, Text, find
from spacy_subword.tokenizer.characters.labels import END
from spacy_subword.tokenizer.characters.network import Network
from spacy_subword.tokenizer.chunks import chunk_spelling, classes

#: How many chunks on each side of one are read with it.
_CONTEXT = 4
#: A long text is read this many characters at a time, with `_MARGIN` more on each side.
_A_PASS, _MARGIN = 8192, 24
_LONGEST_JOINED = 80


@dataclass
class CharacterModel:
    #: They start with `labels.PLAIN`, and are at most 256. The network may score only the first ones.
    labels: list[str]
    #: The sorted keys that have an embedding.
    keys: np.ndarray
    lexicon: Lexicon
    network: Network
    #: Whether a word can hold a space.
    joins: bool
    #: Corrections from fine-tuning: the labels of a run of whole tokens, by the hash of its text.
    corrections: dict[int, bytes] = field(default_factory=dict)

    def read(self, chunks: list[str], asked: list[int]) -> Iterator[tuple[int, int, bytes]]:
        """The labels of each chunk asked for, as `(start, end, labels)`: a word may take in later chunks."""
        near: range | list[int] = range(len(chunks))
        if len(asked) * _CONTEXT < len(chunks):
            around = {i for at in asked for i in range(at - _CONTEXT, at + _CONTEXT + 1)}
            near = sorted(filter(near.__contains__, around))
        texts = {at: chunk_spelling(chunk) for at in near if (chunk := chunks[at].strip())}
        starts = dict(
            zip(texts, accumulate((len(text) + 1 for text in texts.values()), initial=0), strict=False)
        )
        labels, done = self.predict(" ".join(texts.values()) + " "), 0
        for first in asked:
            if first < done:
                continue
            last, start = first, starts[first]
            end = start + len(texts[first])
            while (
                self.joins
                and END not in self.labels[labels[end - 1]]
                and last + 1 in texts
                and end - start + len(chunks[last + 1]) < _LONGEST_JOINED
                and _can_join(chunks[last], chunks[last + 1])
            ):
                last += 1
                end = starts[last] + len(texts[last])
            done = last + 1
            yield first, done, labels[start:end]

    def predict(self, text: str) -> bytes:
        """The number of each character's label. A space has 0."""
        if len(text) <= _A_PASS:
            return self._predict(text)
        passes = []
        for at in range(0, len(text), _A_PASS):
            before = min(at, _MARGIN)
            passes.append(
                self._predict(text[at - before : at + _A_PASS + _MARGIN])[before : before + _A_PASS]
            )
        return b"".join(passes)

    def _predict(self, string: str) -> bytes:
        text = Text(string)
        with torch.inference_mode():
            layout = Layout(np.array([len(string)]))
            states = self.network(find(self.keys, text.keys), self.lexicon.evidence(text), layout)
            best = self.network.output(states).numpy().argmax(axis=1)
        labels = (best * ~text.spaces).astype(np.uint8).tobytes()
        return self._corrected(text, labels) if self.corrections else labels

    def _corrected(self, text: Text, labels: bytes) -> bytes:
        def is_edge(at: int) -> bool:
            return (
                not 0 < at < len(labels)
                or text.spaces[at - 1 : at + 1].any()
                or END in self.labels[labels[at - 1]]
            )

        corrected = bytearray(labels)
        matches = text.matches(self._correction_keys, LONGEST)
        for start, size, row in zip(*(column.tolist() for column in matches), strict=True):
            own = self.corrections[int(self._correction_keys[row])]
            if len(own) == size and is_edge(start) and is_edge(start + size):
                corrected[start : start + size] = own
        return bytes(corrected)

    @cached_property
    def _correction_keys(self) -> np.ndarray:
        return np.array(sorted(self.corrections), np.uint64)


def _can_join(left: str, right: str) -> bool:
    """Only letters or digits, a space apart."""
    return left[-1] == " " and all(kind in "aA0" for kind in classes(left[-2] + right[0]))
