"""The tagger: UPOS and FEATS as one tag, and XPOS as another."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import spacy
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag

from spacy_subword.corpus.labels import UPOS, is_features
from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Head, HeadModel, Hidden, Labels, as_head_model
from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.heads.side_losses import LogFrequency, Neighbours
from spacy_subword.layers.nn.layout import round_up
from spacy_subword.layers.nn.linear import SCORES_A_PASS, linear
from spacy_subword.layers.nn.losses import log_likelihood, padded
from spacy_subword.layers.nn.part import Part, array, best_columns, numbered
from spacy_subword.memo import Memo

Tag = tuple[str | None, ...]
_POS = "POS="
#: A tag or a feature that joins a trained model starts as unlikely as training has made the rare ones.
_NEW_BIAS = -6.0


class TagSet(Part):
    """A softmax over whole tags, each scored by its own weights plus those of its single features.

    A tag has a value for each of `layers`. A gold tag that lacks some stands for every tag that agrees.
    """

    def __init__(self, layers: Sequence[str], separator: str) -> None:
        super().__init__()
        self.layers, self.separator = layers, separator
        #: How many of the tags, and of the features, have weights from earlier training.
        self._n_learnt = [0, 0]

    def fit(self, corpus: FitData) -> None:
        found = {*self._gold_tags(corpus.gold), *map(self.parse, corpus.labels)}
        tags = sorted((tag for tag in found if tag.count(None) < len(tag)), key=repr)
        self._n_learnt = [len(self.data.get(name, ())) for name in ("tags", "features")]
        whole = [tag for tag in [*self.data.get("tags", []), *tags] if None not in tag]
        self.extend("tags", [tag for tag in tags if None not in tag or not _agreeing(tag, whole)])
        self.extend("features", [name for tag in self.data["tags"] for name in self._features(tag)])

    def resize(self, width: int) -> None:
        tags, rows = self.data["tags"], numbered(self.data["features"])
        features = [[rows[name] for name in self._features(tag)] for tag in tags]
        self.feature_rows = nn.Buffer(
            torch.tensor([row for own in features for row in own]).long(), persistent=False
        )
        self.offsets = nn.Buffer(torch.from_numpy(np.cumsum([0, *map(len, features)])[:-1]), persistent=False)
        own, shared = torch.zeros(len(tags), width + 1), 0.02 * torch.randn(len(rows), width + 1)
        for weights, n_learnt in zip((own, shared), self._n_learnt, strict=True):
            weights[n_learnt or len(weights) :, -1] = _NEW_BIAS
        self.own, self.shared = nn.Parameter(own), nn.Parameter(shared)
        self.names = {
            layer: [tag[n] or "" for tag in tags]
            for n, layer in enumerate(self.layers)
            if any(tag[n] is not None for tag in tags)
        }
        self._firsts = np.unique([tag[0] or "" for tag in tags], return_inverse=True)[1]
        self._right = Memo(partial(_agreeing, tags=tags), size=100_000)
        has_feature = torch.zeros(len(tags), len(rows))
        has_feature[[n for n, own in enumerate(features) for _ in own], self.feature_rows] = 1
        self.has_feature = nn.Buffer(has_feature, persistent=False)

    def forget(self) -> None:
        self._ready: tuple[Tensor, Tensor] | None = None

    def forward(self, hidden: Tensor) -> Tensor:
        if self.training:
            return linear(hidden, *self._weights())
        self._ready = self._ready or self._weights()
        return linear(hidden, *self._ready)

    def lacks_labels(self, gold: Gold) -> bool:
        tags = set(self._gold_tags(gold))
        return any(tag.count(None) < len(tag) and not self._right[tag] for tag in tags)

    def loss(self, hidden: Tensor, gold: Gold, smoothing: float, features: float) -> Tensor:
        if not self.names:
            return hidden.new_zeros(())
        right = self.tensor(padded(list(map(self._right.__getitem__, self._gold_tags(gold)))))
        loss = log_likelihood(self(hidden), right, smoothing)
        return loss + features * self._feature_loss(hidden, right) if features else loss

    def decode(self, hidden: Tensor, confidence: bool) -> dict[str, Labels]:
        best, sure = [], []
        for rows in hidden.split(self.a_pass(round_up(SCORES_A_PASS // len(self.own) + 1, 256))):
            scores = self(rows).float()
            best.append(best_columns(scores))
            if confidence:
                probs = array(scores.softmax(dim=1))
                agrees = self._firsts == self._firsts[best[-1], None]
                sure.append(np.stack([(probs * agrees).sum(axis=1), probs.max(axis=1)]))
        ids = np.concatenate(best)
        by_layer = dict(zip(self.layers, np.hstack(sure), strict=False)) if confidence else {}
        return {layer: Labels(names, ids, by_layer.get(layer)) for layer, names in self.names.items()}

    def _feature_loss(self, hidden: Tensor, right: Tensor) -> Tensor:
        """Each feature's own score must also say whether the word has it, where its whole tag is known."""
        scores = linear(hidden, self.shared[:, :-1], self.shared[:, -1]).float()
        known = ((right >= 0).sum(dim=1, keepdim=True) == 1).float()
        return binary_cross_entropy_with_logits(scores, self.has_feature[right[:, 0]], known, reduction="sum")

    def _weights(self) -> tuple[Tensor, Tensor]:
        weights = self.own + embedding_bag(self.feature_rows, self.shared, self.offsets, mode="sum")
        return weights[:, :-1].contiguous(), weights[:, -1].contiguous()

    def _gold_tags(self, gold: Gold) -> list[Tag]:
        return list(zip(*(gold[layer] for layer in self.layers), strict=True))

    def parse(self, label: str) -> Tag:
        """`POS=NOUN|Case=Nom` is a UPOS with its features, `POS=X|_` has none, and any other is an XPOS."""
        if label.startswith(_POS) != (len(self.layers) > 1):
            return (None,) * len(self.layers)
        if len(self.layers) == 1:
            return (label,)
        upos, bar, feats = label.removeprefix(_POS).partition("|")
        if (upos and upos not in UPOS) or (feats not in ("", "_") and not is_features(feats)):
            raise InputError(f"{label!r} is not a UPOS tag with features, such as POS=NOUN|Case=Nom")
        return upos or None, "|".join(sorted(feats.split("|"))).removeprefix("_") if bar else None

    def _features(self, tag: Tag) -> list[str]:
        return [name for value in tag if value for name in value.split(self.separator)]


def _agreeing(tag: Tag, tags: Sequence[Sequence[str | None]]) -> list[int]:
    """Which of `tags` a gold tag stands for. One with no value at all stands for none."""
    given = [(n, value) for n, value in enumerate(tag) if value is not None]
    return [i for i, other in enumerate(tags) if given and all(other[n] == value for n, value in given)]


class Tagger(Head):
    def __init__(
        self,
        width: int,
        smoothing: float,
        features: float,
        neighbours: Neighbours | None,
        frequency: bool,
        perturb: float,
    ) -> None:
        super().__init__()
        self.smoothing, self.features, self.adversarial = smoothing, features, perturb
        self.neighbours = neighbours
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

    @property
    def label_data(self) -> list[str]:
        tags = self.universal.data.get("tags", [])
        universal = [f"{_POS}{upos or ''}" + f"|{feats or '_'}" * (feats is not None) for upos, feats in tags]
        return universal + [xpos for (xpos,) in self.specific.data.get("tags", [])]

    def check_label(self, label: str) -> None:
        self.universal.parse(label)

    def logits(self, vectors: Tensor) -> dict[str, Tensor]:
        hidden = self.hidden(vectors)
        return {tags.layers[0]: tags(hidden) for tags in self._sets}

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
    tagger = Tagger(
        hidden_width,
        smoothing,
        features,
        Neighbours(neighbours) if neighbours > 0 else None,
        log_frequency,
        adversarial,
    )
    return as_head_model(tagger, tok2vec, sentences)


@spacy.registry.architectures("spacy_subword.Tagger.v2")
def build_tagger_v2(
    tok2vec: Tok2Vec,
    hidden_width: int = 128,
    smoothing: float = 0.03,
    sentences: bool = True,
    log_frequency: bool = False,
    adversarial: float = 0.0,
    features: float = 0.3,
    neighbours: bool | int = True,
) -> HeadModel:
    """`neighbours` takes its width from the encoder, unless it is a number."""
    tagger = Tagger(
        hidden_width,
        smoothing,
        features,
        Neighbours(None if neighbours is True else neighbours) if neighbours else None,
        log_frequency,
        adversarial,
    )
    return as_head_model(tagger, tok2vec, sentences)
