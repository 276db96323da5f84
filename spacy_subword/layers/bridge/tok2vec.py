"""Layers that give each token a vector, and their thinc form: `List[Doc] -> List[Floats2d]`."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from spacy_subword.errors import InputError
from spacy_subword.layers import handover
from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.shim import Bridge, bridge_of
from spacy_subword.layers.nn.part import Part, array

Tok2Vec = Model[list[Doc], list[Floats2d]]


class Layer(Part):
    """`forward(tokens)` gives [tokens, width]. It is never called with no tokens."""

    #: Saved models hold the layer's weights under this name, so it never changes.
    saved_name: ClassVar[str]
    #: 0 until it is known, which for pretrained layers is after `build`.
    width = 0


class WordLayer(Layer):
    """A layer whose output depends on the word alone, so that it can be cached."""

    def embed(self, words: list[str]) -> Tensor:
        """[words, width], for normalized words."""
        raise NotImplementedError

    def forward(self, tokens: Tokens) -> Tensor:
        return self.embed(tokens.distinct_words).index_select(0, self.tensor(tokens.distinct[1]))


def as_model(layer: Layer) -> Tok2Vec:
    return Model(
        layer.saved_name,
        _forward,
        init=_init,
        dims={"nO": layer.width or None},
        attrs={"dropout_rate": 0.0},
        shims=[Bridge(layer)],
    )


def layer_of(model: Tok2Vec) -> Layer:
    """The module inside a model, for a larger layer to take into its own graph."""
    module = bridge_of(model).module
    if not isinstance(module, Layer):
        raise InputError(f"{model.name} is a head, and cannot be part of an encoder")
    return module


def join_rows(model: Model, arrays: Sequence[Floats2d], tokens: Tokens, device: torch.device) -> Tensor:
    """One array a Doc, to one tensor without the rows of whitespace."""
    rows = arrays[0] if len(arrays) == 1 else model.ops.xp.concatenate([a for a in arrays if len(a)])
    if tokens.has_whitespace or not getattr(rows.flags, "writeable", True):
        rows = rows[tokens.kept]
    return (
        torch.from_numpy(rows).to(device) if isinstance(rows, np.ndarray) else xp2torch(rows, device=device)
    )


def split_rows(model: Model, rows: Tensor, tokens: Tokens) -> list[Floats2d]:
    """The inverse of `join_rows`, with zeros for whitespace."""
    values: Any = (
        array(rows) if model.ops.device_type == "cpu" else torch2xp(rows.detach().float(), ops=model.ops)
    )
    if tokens.has_whitespace:
        values, kept = model.ops.alloc2f(tokens.edges[-1], values.shape[1]), values
        values[tokens.kept] = kept
    return tokens.split(values)  # type: ignore[return-value]


def _init(model: Tok2Vec, X: Sequence[Doc] | None = None, Y: object = None) -> None:
    bridge = bridge_of(model)
    bridge.fit(FitData(Tokens(X or []), bridge.lang))
    model.set_dim("nO", layer_of(model).width, force=True)


def _forward(model: Tok2Vec, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    bridge, tokens = bridge_of(model), Tokens(docs)
    handover.clear()  # the last batch's memory can then hold this one
    with bridge.running(len(tokens), model.attrs["dropout_rate"] if is_train else None):
        vectors = bridge.module(tokens) if len(tokens) else torch.zeros(0, layer_of(model).width)

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        if vectors.requires_grad:
            # `vectors.backward(gradient)` would import sympy to check the shapes, which takes a second.
            (vectors * join_rows(model, d_vectors, tokens, vectors.device).to(vectors.dtype)).sum().backward()
        return []

    if is_train:
        return split_rows(model, vectors, tokens), backprop
    arrays = _own_rows(model, vectors, tokens)
    handover.leave(tokens, arrays, vectors)
    return arrays, backprop


def _own_rows(model: Tok2Vec, vectors: Tensor, tokens: Tokens) -> list[Any]:
    """As `split_rows`, in copies: a view on `doc.tensor` would keep the whole batch alive."""
    if vectors.dtype == torch.bfloat16 and model.ops.device_type == "cpu" and not tokens.has_whitespace:
        # bfloat16 is the upper half of float32, so one step both widens and copies.
        halves = tokens.split(vectors.view(torch.uint16).numpy())
        return [np.left_shift(rows, 16, dtype=np.uint32).view(np.float32) for rows in halves]
    arrays = split_rows(model, vectors, tokens)
    return [rows.copy() for rows in arrays] if arrays[1:] else arrays
