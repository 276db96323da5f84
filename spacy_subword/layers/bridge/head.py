"""Heads, which own their loss and their decoding, and their thinc form."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from thinc.api import Model, set_dropout_rate
from torch import Tensor
from torch.nn.functional import pad, relu

from spacy_subword.layers.batch.gold import FitData, FitDocs, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.sentences import Sentences
from spacy_subword.layers.bridge.shim import Bridge, bridge_of
from spacy_subword.layers.bridge.tok2vec import Tok2Vec, encode, layer_of, listeners_in, state_width
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.losses import divergence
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

    def logits(self, vectors: Tensor) -> dict[str, Tensor]:
        """[tokens, classes] for each thing that the head tells. Columns stay as the head grows."""
        return {}

    def drift(self, vectors: Tensor, tokens: Tokens, old: Self, old_vectors: Tensor) -> Tensor:
        """How far the predictions are from those of an earlier copy of the head, summed over the tokens."""
        with torch.no_grad():
            before = old.logits(old_vectors)
        now = self.logits(vectors)
        return sum((divergence(now[name], scores) for name, scores in before.items()), vectors.new_zeros(()))

    @property
    def labels(self) -> list[str]:
        raise NotImplementedError

    @property
    def label_data(self) -> list[str] | None:
        """The labels as `FitData.labels` takes them; `None` if the head takes them only from examples."""
        return None

    def check_label(self, label: str) -> None:
        """Refuse a label that `label_data` could not hold."""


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
            finder = None if tokens.sentence_flags.all() else self.sentences
            starts = None if finder is None else finder.fill_in(vectors, tokens)
            settled = tokens if starts is None else tokens.with_starts(starts)
            return Prediction(tokens, self.head.decode(vectors, settled, batch.confidence), starts)
        loss = self.head.loss(vectors, tokens, gold)
        if self.sentences is not None and self.sentences.data["learnt"]:
            loss = loss + self.sentences.loss(vectors, tokens, gold)
        return loss

    def drift(self, vectors: Tensor, tokens: Tokens, old: Self, old_vectors: Tensor) -> Tensor:
        """As `Head.drift`, with the sentence starts."""
        loss = self.head.drift(vectors, tokens, old.head, old_vectors)
        if self.sentences is None or old.sentences is None or not old.sentences.data["learnt"]:
            return loss
        with torch.no_grad():
            before = old.sentences.output(old_vectors)
        return loss + divergence(
            pad(self.sentences.output(vectors)[:, :1], (1, 0)), pad(before[:, :1], (1, 0))
        )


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


def grow(model: HeadModel, batch: Batch, labels: Sequence[str] = ()) -> None:
    """Add the batch's labels, and any others, to a head, keeping what it has learnt."""
    bridge = bridge_of(model)
    bridge.fit(
        FitData(
            batch.tokens, annotation=batch.gold, width=bridge.module.data["width"], keep=True, labels=labels
        )
    )


def rehearse(
    model: HeadModel, old: HeadModel, encoder: Tok2Vec, old_encoder: Tok2Vec, tokens: Tokens, drop: float
) -> float:
    """Work out the gradients that take a head and its encoder towards their earlier copies."""
    bridge, old_bridge = bridge_of(model), bridge_of(old)
    assert isinstance(bridge.module, HeadBundle) and isinstance(old_bridge.module, HeadBundle)
    set_dropout_rate(encoder, drop)
    old_vectors = encode(old_encoder, tokens, is_train=False)[0].to(torch.float32, copy=True)
    if listeners_in(encoder):  # another component's, which stays
        vectors, backprop = old_vectors, None
    else:
        vectors, backprop = encode(encoder, tokens, is_train=True)
    with bridge.running(len(tokens), drop):
        loss = bridge.module.drift(vectors, tokens, old_bridge.module, old_vectors)
    if loss.requires_grad:
        (loss / len(tokens)).backward()
    if backprop is not None:
        backprop()
    return loss.item()


def _init(model: HeadModel, X: FitData, Y: object = None) -> None:
    for tok2vec in model.layers:
        tok2vec.initialize(X=(docs := FitDocs(X)))
        width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(docs[:1])[0].shape[1]
        X = replace(X, width=width, state_width=X.state_width or state_width(tok2vec))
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
