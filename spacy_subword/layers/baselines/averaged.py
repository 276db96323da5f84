"""The weights of an averaged perceptron, which exist only for the features and labels that it has updated."""

import numpy as np

from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.nn.layout import ramps
from spacy_subword.layers.nn.part import Part

#: A key is a feature's 64-bit hash, with the label in place of these bits.
_LABEL_BITS = np.uint64((1 << 20) - 1)
_COLUMNS = {"keys": np.uint64, "weights": np.float32, "corrections": np.float32}


class AveragedWeights(Part):
    """Sorted keys beside their weights. The mean weight so far is `weight - correction / n_updates`."""

    def fit(self, corpus: FitData) -> None:
        self.data = self.data or {"n_updates": 0} | {name: np.zeros(0, t) for name, t in _COLUMNS.items()}

    def build(self) -> None:
        self.data |= {name: self.data[name].copy() for name in _COLUMNS}  # loaded arrays are read-only

    def score(self, features: np.ndarray, n_labels: int) -> np.ndarray:
        """[examples, labels] under the mean weights, for features that are [examples, templates]."""
        _, index, table = self._gather(features, n_labels, averaged=True)
        scores = table[index[:, 0]]
        for column in index.T[1:]:
            scores += table[column]
        return scores

    def learn(self, features: np.ndarray, masks: np.ndarray, targets: np.ndarray) -> int:
        """Update on each example in turn, and return the number of mistakes."""
        distinct, index, table = self._gather(features, masks.shape[1], averaged=False)
        mistakes = []
        for n, (rows, mask, target) in enumerate(zip(index, masks, targets.tolist(), strict=True)):
            guess = (table.take(rows, axis=0).sum(axis=0) + mask).argmax()
            if guess != target:
                table[rows, target] += 1
                table[rows, guess] -= 1
                mistakes.append((n, target, guess))
        if mistakes:
            examples, *labels = np.array(mistakes, dtype=np.uint64).T
            keys = distinct[index[examples]] | np.array(labels)[:, :, None]
            self._add(keys.ravel(), np.repeat([1, -1], keys[0].size))
        self.data["n_updates"] += 1
        return len(mistakes)

    def _gather(
        self, features: np.ndarray, n_labels: int, averaged: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct features, each feature's place among them, and their weights as a dense table."""
        distinct, index = np.unique(features & ~_LABEL_BITS, return_inverse=True)
        keys = self.data["keys"]
        firsts = keys.searchsorted(distinct)
        sizes = keys.searchsorted(distinct | _LABEL_BITS, side="right") - firsts
        found = firsts.repeat(sizes) + ramps(sizes)
        weights = self.data["weights"][found]
        if averaged:
            weights -= self.data["corrections"][found] / max(self.data["n_updates"], 1)
        table = np.zeros((len(distinct), n_labels), dtype=np.float32)
        table[np.arange(len(distinct)).repeat(sizes), keys[found] & _LABEL_BITS] = weights
        return distinct, index.reshape(features.shape), table

    def _add(self, keys: np.ndarray, steps: np.ndarray) -> None:
        keys, index = np.unique(keys, return_inverse=True)
        steps, known = np.bincount(index, steps), self.data["keys"]
        places = known.searchsorted(keys)
        new = places == known.searchsorted(keys, side="right")
        if new.any():
            for name in _COLUMNS:
                self.data[name] = np.insert(self.data[name], places[new], keys[new] if name == "keys" else 0)
            places = self.data["keys"].searchsorted(keys)
        self.data["weights"][places] += steps
        self.data["corrections"][places] += steps * self.data["n_updates"]
