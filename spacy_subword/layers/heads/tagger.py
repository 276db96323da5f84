"""The tagger: UPOS and FEATS as one tag, and XPOS as another."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import spacy
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag

from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Head, HeadModel, Hidden, Labels, as_head_model
from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.heads.side_losses import LogFrequency, Neighbours
from spacy_subword.layers.nn.layout import round_up
from spacy_subword.layers.nn.linear import SCORES_A_PASS, linear
from spacy_subword.layers.nn.losses import log_likelihood
from spacy_subword.layers.nn.part import Part, array, numbered
from spacy_subword.memo import Memo

Tag = tuple[str | None, ...]


class TagSet(Part):
    """A softmax over whole tags, each scored by its own weights plus those of its single features.

    A tag has a value for each of `layers`. A gold tag that lacks some stands for every tag that agrees.
    """

    def __init__(self, layers: Sequence[str], separator: str) -> None:
        super().__init__()
        self.layers, self.separator = layers, separator

    def fit(self, corpus: FitData) -> None:
        tags = [tag for tag in dict.fromkeys(self._gold_tags(corpus.gold)) if tag.count(None) < len(tag)]
        whole = [tag for tag in [*self.data.get("tags", []), *tags] if None not in tag]
        self.extend("tags", [tag for tag in tags if None not in tag or not any(_agreeing(tag, whole))])
        self.extend("features", [name for tag in self.data["tags"] for name in self._features(tag)])

    def resize(self, width: int) -> None:
        tags, rows = self.data["tags"], numbered(self.data["features"])
        features = [[rows[name] for name in self._features(tag)] for tag in tags]
        self._feature_rows = [row for own in features for row in own]
        self._offsets = np.cumsum([0, *map(len, features)])[:-1]
        self.own = nn.Parameter(torch.zeros(len(tags), width + 1))
        self.shared = nn.Parameter(0.02 * torch.randn(len(rows), width + 1))
        self.names = {
            layer: [tag[n] or "" for tag in tags]
            for n, layer in enumerate(self.layers)
            if any(tag[n] is not None for tag in tags)
        }
        self._firsts = np.unique([tag[0] or "" for tag in tags], return_inverse=True)[1]
        self._right = Memo(partial(_agreeing, tags=tags), size=100_000)
        self._has_feature = np.zeros((len(tags), len(rows)), dtype=bool)
        self._has_feature[np.arange(len(tags)).repeat(list(map(len, features))), self._feature_rows] = True

    def forget(self) -> None:
        self._ready: tuple[Tensor, Tensor] | None = None

    def forward(self, hidden: Tensor) -> Tensor:
        if self.training:
            return linear(hidden, *self._weights())
        self._ready = self._ready or self._weights()
        return linear(hidden, *self._ready)

    def lacks_labels(self, gold: Gold) -> bool:
        tags = set(self._gold_tags(gold))
        return any(tag.count(None) < len(tag) and not self._right[tag].any() for tag in tags)

    def loss(self, hidden: Tensor, gold: Gold, smoothing: float, features: float) -> Tensor:
        if not self.names:
            return hidden.new_zeros(())
        right = np.array([self._right[tag] for tag in self._gold_tags(gold)])
        loss = log_likelihood(self(hidden), self.tensor(right, bool), smoothing)
        return loss + features * self._feature_loss(hidden, right) if features else loss

    def decode(self, hidden: Tensor, confidence: bool) -> dict[str, Labels]:
        best, sure = [], []
        for rows in hidden.split(self.a_pass(round_up(SCORES_A_PASS // len(self.own) + 1, 256))):
            scores = self(rows).float()
            best.append(array(scores).argmax(axis=1))
            if confidence:
                probs = array(scores.softmax(dim=1))
                agrees = self._firsts == self._firsts[best[-1], None]
                sure.append(np.stack([(probs * agrees).sum(axis=1), probs.max(axis=1)]))
        ids = np.concatenate(best)
        by_layer = dict(zip(self.layers, np.hstack(sure), strict=False)) if confidence else {}
        return {layer: Labels(names, ids, by_layer.get(layer)) for layer, names in self.names.items()}

    def _feature_loss(self, hidden: Tensor, right: np.ndarray) -> Tensor:
        """Each feature's own score must also say whether the word has it, where its whole tag is known."""
        scores = linear(hidden, self.shared[:, :-1], self.shared[:, -1]).float()
        targets = self.tensor(self._has_feature[right.argmax(axis=1)], np.float32)
        known = self.tensor(np.count_nonzero(right, axis=1)[:, None] == 1, np.float32)
        return binary_cross_entropy_with_logits(scores, targets, known, reduction="sum")

    def _weights(self) -> tuple[Tensor, Tensor]:
        rows, offsets = self.tensor(self._feature_rows), self.tensor(self._offsets)
        weights = self.own + embedding_bag(rows, self.shared, offsets, mode="sum")
        return weights[:, :-1].contiguous(), weights[:, -1].contiguous()

    def _gold_tags(self, gold: Gold) -> list[Tag]:
        return list(zip(*(gold[layer] for layer in self.layers), strict=True))

    def _features(self, tag: Tag) -> list[str]:
        return [name for value in tag if value for name in value.split(self.separator)]


def _agreeing(tag: Tag, tags: Sequence[Sequence[str | None]]) -> np.ndarray:
    """Which of `tags` a gold tag stands for. One with no value at all stands for none."""
    given = [(n, value) for n, value in enumerate(tag) if value is not None]
    return np.array([bool(given) and all(other[n] == value for n, value in given) for other in tags], bool)


class Tagger(Head):
    def __init__(
        self, width: int, smoothing: float, features: float, neighbours: int, frequency: bool, perturb: float
    ) -> None:
        super().__init__()
        self.smoothing, self.features, self.adversarial = smoothing, features, perturb
        self.neighbours = Neighbours(neighbours) if neighbours > 0 else None
        self.log_frequency = LogFrequency() if frequency else None
        self.universal = TagSet(("upos", "feats"), "|")
        self.specific = TagSet(("xpos",), ";")
        self.hidden = Hidden(width)

    def build(self) -> None:
        for tags in (self.specific, self.universal):
            tags.resize(self.hidden.width)
        self._sets = [tags for tags in (self.universal, self.specific) if tags.names]

    @property
    def labels(self) -> list[str]:
        tags = [*self.universal.data.get("tags", []), *self.specific.data.get("tags", [])]
        return ["|".join(filter(None, tag)) for tag in tags]

    def lacks_labels(self, tokens: Tokens, gold: Gold) -> bool:
        return self.universal.lacks_labels(gold) or self.specific.lacks_labels(gold)

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        hidden = self.hidden(vectors)
        losses = [
            tags.loss(hidden, gold, self.smoothing, self.features) for tags in (self.universal, self.specific)
        ]
        losses += [side(vectors, tokens, gold) for side in (self.neighbours, self.log_frequency) if side]
        return sum(losses[1:], losses[0])

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        hidden = self.hidden(vectors)
        return {
            layer: found for tags in self._sets for layer, found in tags.decode(hidden, confidence).items()
        }


@spacy.registry.architectures("spacy_subword.Tagger.v1")
def build_tagger(
    tok2vec: Tok2Vec,
    hidden_width: int = 128,
    smoothing: float = 0.03,
    sentences: bool = True,
    log_frequency: bool = False,
    adversarial: float = 0.0,
    features: float = 0.0,
    neighbours: int = 0,
) -> HeadModel:
    """`features` weighs a loss on each single feature. `neighbours` is the encoder's `hidden_width`, or 0."""
    tagger = Tagger(hidden_width, smoothing, features, neighbours, log_frequency, adversarial)
    return as_head_model(tagger, tok2vec, sentences)
