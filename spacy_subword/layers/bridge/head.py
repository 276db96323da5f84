"""Heads, which own their loss and their decoding, and their thinc form."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from thinc.api import Model
from torch import Tensor
from torch.nn.functional import relu

from spacy_subword.layers.batch.gold import FitData, FitDocs, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.sentences import Sentences
from spacy_subword.layers.bridge.shim import Bridge, bridge_of
from spacy_subword.layers.bridge.tok2vec import Tok2Vec, encode, layer_of
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.part import Part


class Labels(NamedTuple):
    """Token `i` gets `names[ids[i]]`."""

    names: Sequence[str]
    ids: np.ndarray
    confidence: np.ndarray | None = None


class Batch(NamedTuple):
    """A head model's input. With `gold` its output is a loss, and without it a `Prediction`."""

    tokens: Tokens
    gold: Gold | None = None
    confidence: bool = False
    #: What the model's `tok2vec` would give, if that is at hand.
    encoded: Tensor | None = None
    #: The shared encoder that gave them, for a head that runs it again.
    encoder: Tok2Vec | None = None


class Prediction(NamedTuple):
    tokens: Tokens
    #: By layer, as in `Gold`.
    labels: dict[str, Labels]
    #: The tokens that were found to start a sentence; `None` if the model does not say.
    starts: np.ndarray | None = None


class Head(Part):
    """`vectors` are [tokens, corpus.width], and there is at least one token."""

    #: The size of the adversarial perturbation to train with as well; 0 for none.
    adversarial = 0.0

    def lacks_labels(self, tokens: Tokens, gold: Gold) -> bool:
        """Whether the head must be fitted to this batch before it can learn from it."""
        raise NotImplementedError

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        """The sum over the tokens that have a gold value."""
        raise NotImplementedError

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        raise NotImplementedError

    @property
    def labels(self) -> list[str]:
        raise NotImplementedError


class Hidden(Part):
    """Dropout, then a ReLU layer; for a width of 0, dropout alone."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self._width = width

    def fit(self, corpus: FitData) -> None:
        self.data["input_width"] = corpus.width

    def build(self) -> None:
        self.width = self._width or self.data["input_width"]
        self.linear = Linear(self.data["input_width"], self._width) if self._width else None

    def forward(self, vectors: Tensor) -> Tensor:
        vectors = self.dropout(vectors)
        return vectors if self.linear is None else self.dropout(relu(self.linear(vectors)), 0.5)


class HeadBundle(Part):
    """What one head model holds."""

    def __init__(self, head: Head, sentences: bool) -> None:
        super().__init__()
        self.head, self.sentences = head, Sentences() if sentences else None

    def fit(self, corpus: FitData) -> None:
        self.data["width"] = corpus.width

    def forward(self, vectors: Tensor, batch: Batch) -> Tensor | Prediction:
        tokens, gold = batch.tokens, batch.gold
        if gold is None:
            starts = None if self.sentences is None else self.sentences.fill_in(vectors, tokens)
            settled = tokens if starts is None else tokens.with_starts(starts)
            return Prediction(tokens, self.head.decode(vectors, settled, batch.confidence), starts)
        loss = self.head.loss(vectors, tokens, gold)
        if self.sentences is not None and self.sentences.data["learnt"]:
            loss = loss + self.sentences.loss(vectors, tokens, gold)
        return loss


HeadModel = Model[Batch, Any]


def as_head_model(head: Head, tok2vec: Tok2Vec | None, sentences: bool = False) -> HeadModel:
    """With no `tok2vec`, the head gets vectors of width 0."""
    return Model(
        type(head).__name__,
        _forward,
        init=_init,
        layers=[] if tok2vec is None else [tok2vec],
        refs={} if tok2vec is None else {"tok2vec": tok2vec},
        attrs={"dropout_rate": 0.0},
        shims=[Bridge(HeadBundle(head, sentences))],
    )


def head_of(model: HeadModel) -> Head:
    module = bridge_of(model).module
    assert isinstance(module, HeadBundle)
    return module.head


def grow(model: HeadModel, batch: Batch) -> None:
    """Add the batch's labels to a head, keeping what it has learnt."""
    bridge = bridge_of(model)
    bridge.fit(FitData(batch.tokens, annotation=batch.gold, width=bridge.module.data["width"], keep=True))


def _init(model: HeadModel, X: FitData, Y: object = None) -> None:
    for tok2vec in model.layers:
        tok2vec.initialize(X=(docs := FitDocs(X)))
        X = replace(X, width=tok2vec.maybe_get_dim("nO") or tok2vec.predict(docs[:1])[0].shape[1])
    bridge_of(model).fit(X)


def _forward(model: HeadModel, batch: Batch, is_train: bool) -> tuple[Any, Callable]:
    bridge, tokens, vectors = bridge_of(model), batch.tokens, batch.encoded
    if not len(tokens):
        return (0.0 if batch.gold else Prediction(tokens, {})), lambda scale: None
    backprop_vectors = None
    if vectors is None and model.layers:
        vectors, backprop_vectors = encode(model.layers[0], tokens, is_train)
    elif vectors is None:
        vectors = torch.zeros(len(tokens), 0, device=bridge.module.device)
    drop = model.attrs["dropout_rate"] if is_train else None
    with bridge.running(len(tokens), drop):
        output = bridge.module(vectors, batch)
        if is_train and (size := head_of(model).adversarial):
            encoder, loss_of = batch.encoder or model.layers[0], partial(bridge.module, batch=batch)
            with bridge_of(encoder).running(len(tokens), drop):
                output = (output + layer_of(encoder).perturbed_loss(tokens, loss_of, size)) / 2

    def backprop(scale: float) -> None:
        if output.requires_grad:
            (output * scale).backward()
        if backprop_vectors is not None:
            backprop_vectors()

    return (output.item() if batch.gold else output), backprop
