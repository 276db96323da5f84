"""The lemmatizer of IXA pipes: an averaged perceptron over affixes, the tag and the script before."""

from functools import lru_cache
from typing import Literal

import numpy as np
import spacy
import torch
from spacy.strings import get_string_id
from torch import Tensor

from spacy_subword.errors import InputError
from spacy_subword.layers.baselines.averaged import AveragedWeights
from spacy_subword.layers.baselines.script_labels import ScriptHead, ScriptLabels
from spacy_subword.layers.batch.gold import Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import HeadModel, Labels, as_head_model
from spacy_subword.layers.encoders.morphology import current_labels
from spacy_subword.text.morphology import Level

#: The feature sets of the paper's two systems: "gs" for gold tags and "mm" for a tagger's.
Features = Literal["gs", "mm"]

#: A pass holds a dense row of weights for each distinct feature of its tokens.
_TOKENS_A_PASS = 512
#: Perceptron scores are no log-probabilities: confidence is the softmax of scores divided by this.
_TEMPERATURE = 2.0
_ODD = np.uint64(0x9E3779B97F4A7C15)


class PerceptronLemmatizer(ScriptHead):
    def __init__(self, level: Level, features: Features) -> None:
        super().__init__()
        self.level, self.features = level, features
        self.scripts, self.weights = ScriptLabels(), AveragedWeights()

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        """The number of mistakes. There is no gradient: counting them is what updates the weights."""
        targets = self.scripts.gold_ids(tokens, gold)
        local, paired = self._extract(tokens)
        features = np.hstack([local, _after(paired, _previous(targets, tokens))])
        mistakes = 0
        for rows in _passes((targets >= 0).nonzero()[0]):
            masks = self.scripts.masks([tokens.forms[i] for i in rows])
            mistakes += self.weights.learn(features[rows], masks, targets[rows])
        return torch.tensor(float(mistakes))

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        """Greedy from left to right, reached by rescoring at once all tokens whose predecessor changed."""
        local, paired = self._extract(tokens)
        best, sure = np.zeros(len(tokens), dtype=np.int64), np.zeros(len(tokens))
        previous, stale = _previous(best, tokens), np.arange(len(tokens))
        while len(stale):
            for rows in _passes(stale):
                features = np.hstack([local[rows], _after(paired[rows], previous[rows])])
                scores = self.weights.score(features, self.scripts.size)
                scores += self.scripts.masks([tokens.forms[i] for i in rows])
                best[rows] = scores.argmax(axis=1)
                if confidence:
                    sure[rows] = torch.from_numpy(scores / _TEMPERATURE).softmax(dim=1).amax(dim=1).numpy()
            assumed, previous = previous, _previous(best, tokens)
            stale = (assumed != previous).nonzero()[0]
        return self.scripts.lemmas(tokens, best, sure if confidence else None)

    def _extract(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """The hashes of each token's own features, and of those that are paired with the previous script."""
        spellings = [_spelling(word, self.features) for word in tokens.distinct_words]
        spelling = np.array(spellings, dtype=np.uint64)[tokens.distinct[1]]
        tag, part_of_speech = np.array(list(map(_tag, current_labels(tokens, self.level))), dtype=np.uint64).T
        word, always = spelling[:, 0], np.full(len(tokens), _ODD)
        if self.features == "gs":
            return np.column_stack([spelling, tag]), np.column_stack([always, tag, word])
        following = np.roll(word, -1)
        following[tokens.firsts - 1] = 1
        local = np.column_stack([spelling, tag, part_of_speech, ~following * _ODD])
        return local, np.column_stack([always, part_of_speech])


@lru_cache(maxsize=1 << 16)
def _spelling(word: str, features: Features) -> list[int]:
    suffixes = [word[-n:] for n in range(2 if features == "gs" else 1, 8)]
    flags = ["-" in word, word != word.lower(), any(map(str.isdigit, word))]
    values = [word, *suffixes, *(word[:n] for n in range(2, 6)), *flags]
    return [get_string_id(f"{template} {value}") for template, value in enumerate(values)]


@lru_cache(maxsize=1 << 14)
def _tag(label: str) -> tuple[int, int]:
    return get_string_id(f"tag {label}"), get_string_id(f"pos {label.partition('|')[0]}")


def _previous(ids: np.ndarray, tokens: Tokens) -> np.ndarray:
    """The label before each token: -1 at the start of a Doc, as after a token that has none."""
    previous = np.roll(ids, 1)
    previous[tokens.firsts] = -1
    return previous


def _after(features: np.ndarray, previous: np.ndarray) -> np.ndarray:
    return (features + (previous[:, None] + 2).astype(np.uint64)) * _ODD


def _passes(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[at : at + _TOKENS_A_PASS] for at in range(0, len(rows), _TOKENS_A_PASS)]


@spacy.registry.architectures("spacy_subword.PerceptronLemmatizer.v1")
def build_perceptron_lemmatizer(
    level: Level = "upos", features: Features = "gs", sentences: bool = False
) -> HeadModel:
    if sentences:
        raise InputError("the perceptron has no vectors to find sentences with: set sentences = false")
    return as_head_model(PerceptronLemmatizer(level, features), None)
