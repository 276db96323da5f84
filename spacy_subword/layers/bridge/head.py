"""Heads, which own their loss and their decoding, and their thinc form."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor
from torch.nn.functional import relu

from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.sentences import Sentences
from spacy_subword.layers.bridge.shim import Bridge, bridge_of
from spacy_subword.layers.bridge.tok2vec import Tok2Vec, join_rows, split_rows
from spacy_subword.layers.heads.adversarial import perturbed_loss
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.part import Part

#: Stands for a log-probability of minus infinity, and keeps sums and gradients finite.
IMPOSSIBLE = -1e4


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


class Prediction(NamedTuple):
    tokens: Tokens
    #: By layer, as in `Gold`.
    labels: dict[str, Labels]
    #: The tokens that were found to start a sentence; `None` if the model does not say.
    starts: np.ndarray | None = None


class UnknownLabelError(Exception):
    """Raised by a loss whose head must `grow` to take the batch."""


class Head(Part):
    """`vectors` are [tokens, corpus.width], and there is at least one token."""

    #: The size of the adversarial perturbation to train with as well; 0 for none.
    adversarial = 0.0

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


def log_likelihood(scores: Tensor, right: Tensor, smoothing: float = 0.0) -> Tensor:
    """Minus the log of the total probability of each row's `right` classes. A row with none counts 0."""
    log_probs = scores.float().log_softmax(dim=1)
    cells = right.flatten().nonzero()[:, 0]
    rows, picked = cells // scores.shape[1], log_probs.flatten().index_select(0, cells)
    peaks = picked.new_zeros(len(scores)).scatter_reduce(0, rows, picked.detach(), "amax", include_self=False)
    totals = torch.zeros_like(peaks).index_add(0, rows, (picked - peaks[rows]).exp())
    scored = totals > 0
    losses = -peaks - (totals + ~scored).log()
    if smoothing:  # the floor leaves impossible classes out
        losses = losses.lerp(-log_probs.clamp(min=-50).mean(dim=1), smoothing)
    return (losses * scored).sum()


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
            return Prediction(tokens, self.head.decode(vectors, tokens, batch.confidence), starts)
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
    bridge.keep_learnt = True
    bridge.fit(FitData(batch.tokens, bridge.lang, batch.gold, bridge.module.data["width"]))


def _init(model: HeadModel, X: Batch, Y: object = None) -> None:
    """`X` is the whole corpus."""
    width = 0
    for tok2vec in model.layers:
        docs: list[Doc] = list(X.tokens.docs)
        tok2vec.initialize(X=docs)
        width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(docs[:1])[0].shape[1]
    bridge = bridge_of(model)
    bridge.fit(FitData(X.tokens, bridge.lang, X.gold, width))


def _forward(model: HeadModel, batch: Batch, is_train: bool) -> tuple[Any, Callable]:
    bridge, tokens = bridge_of(model), batch.tokens
    device = bridge.module.device
    if not len(tokens):
        return (0.0 if batch.gold else Prediction(tokens, {})), lambda scale: None
    if batch.encoded is not None:
        vectors = batch.encoded
    elif model.layers:
        arrays, backprop_vectors = model.layers[0](tokens.docs, is_train)
        vectors = join_rows(model, arrays, tokens, device).requires_grad_(is_train)
    else:
        vectors = torch.zeros(len(tokens), 0, device=device)
    with bridge.running(len(tokens), model.attrs["dropout_rate"] if is_train else None):
        output = bridge.module(vectors, batch)
        if is_train and (size := head_of(model).adversarial):
            loss_of, drop = partial(bridge.module, batch=batch), model.attrs["dropout_rate"]
            output = (output + perturbed_loss(model.layers[0], tokens, loss_of, size, drop)) / 2

    def backprop(scale: float) -> None:
        if output.requires_grad:
            (output * scale).backward()
        if model.layers:  # even with zeros: a stock encoder waits for its last listener
            gradient = torch.zeros_like(vectors) if vectors.grad is None else vectors.grad
            backprop_vectors(split_rows(model, gradient, tokens))

    return (output.item() if batch.gold else output), backprop
