"""Layers that give each token a vector, and their thinc form: `List[Doc] -> List[Floats2d]`."""

from collections.abc import Callable, Sequence
from itertools import accumulate, batched
from typing import Any, ClassVar

import numpy as np
import spacy
import torch
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from thinc.api import Model, get_torch_default_device
from thinc.types import Floats2d
from torch import Tensor

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import FitData, FitDocs
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.shim import Bridge, bridge_of
from spacy_subword.layers.nn.part import Part, array
from spacy_subword.layers.nn.precision import precision

Tok2Vec = Model[list[Doc], list[Floats2d]]
#: Rows are joined and narrowed this many at a time, while they are in the processor's cache.
_ROWS_A_BLOCK = 384


class Layer(Part):
    """`forward(tokens)` gives [tokens, width]. It is never called with no tokens."""

    #: Saved models hold the layer's weights under this name, so it never changes.
    saved_name: ClassVar[str]
    #: 0 until it is known, which for pretrained layers is after `build`.
    width = 0
    #: The output starts with a forward and a backward state of this width; 0 if it is of another kind.
    state_width = 0

    def perturbed_loss(self, tokens: Tokens, loss_of: Callable[[Tensor], Tensor], size: float) -> Tensor:
        """The loss once the inputs have moved the worst way, after Yasunaga, Kasai and Radev (2018)."""
        raise InputError("adversarial training needs a spacy_subword.MetaLSTM.v1 encoder")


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


def state_width(model: Tok2Vec) -> int:
    return layer_of(model).state_width if model.init is _init else 0


def listeners_in(model: object) -> list[Tok2VecListener]:
    return (
        [node for node in model.walk() if isinstance(node, Tok2VecListener)]
        if isinstance(model, Model)
        else []
    )


def join_rows(arrays: Sequence[Any], tokens: Tokens, narrow: bool = False) -> Tensor:
    """One array a Doc, to one tensor without the rows of whitespace; if `narrow`, in the heads' precision."""
    device = get_torch_default_device()
    dtype = precision(device.type, len(tokens)) if narrow else torch.float32
    arrays = [rows for rows in arrays if len(rows)]
    if not isinstance(arrays[0], np.ndarray):
        joined = _join_on_gpu(arrays)
    elif tokens.edges[-1] <= _ROWS_A_BLOCK:
        joined = torch.from_numpy(np.concatenate(arrays)).to(device, dtype)
    else:
        joined, at = torch.empty(tokens.edges[-1], arrays[0].shape[1], dtype=dtype), 0
        for block in batched(arrays, 1 + len(arrays) * _ROWS_A_BLOCK // len(joined), strict=False):
            rows = torch.from_numpy(np.concatenate(block))
            joined[at : (at := at + len(rows))] = rows
        joined = joined.to(device)
    return joined[tokens.kept] if tokens.has_whitespace else joined


def _join_on_gpu(arrays: Sequence[Any]) -> Tensor:
    """CuPy arrays that are still the encoder's batch, cut up, need no copying."""
    whole, places = arrays[0].base, [rows.data.ptr for rows in arrays]
    edges = list(accumulate((rows.nbytes for rows in arrays), initial=places[0]))
    is_whole = (
        whole is not None
        and whole.ndim == 2
        and (whole.data.ptr, whole.nbytes) == (edges[0], edges[-1] - edges[0])
    )
    return torch.from_dlpack(whole if is_whole and places == edges[:-1] else np.concatenate(arrays))


def split_rows(model: Model, rows: Tensor, tokens: Tokens) -> list[Floats2d]:
    """The inverse of `join_rows`, with zeros for whitespace."""
    values: Any = array(rows) if rows.is_cpu else model.ops.xp.from_dlpack(rows.detach().float())
    if tokens.has_whitespace:
        values, kept = model.ops.alloc2f(tokens.edges[-1], values.shape[1]), values
        values[tokens.kept] = kept
    return tokens.split(values)  # type: ignore[return-value]


def encode(model: Tok2Vec, tokens: Tokens, is_train: bool) -> tuple[Tensor, Callable[[], None]]:
    """Any model's vectors as one tensor, and the function that passes back the gradient that it gathers."""
    if model.init is _init:  # a layer of ours needs no array a Doc
        bridge = bridge_of(model)
        with bridge.running(len(tokens), model.attrs["dropout_rate"] if is_train else None):
            output = (
                bridge.module(tokens)
                if len(tokens)
                else torch.zeros(0, layer_of(model).width, device=bridge.module.device)
            )
        vectors = output.detach().float().requires_grad_() if is_train else output

        def backprop() -> None:
            if output.requires_grad and vectors.grad is not None:
                # `output.backward(gradient)` would import sympy to check the shapes, which takes a second.
                (output * vectors.grad.to(output.dtype)).sum().backward()

        return vectors, backprop
    arrays, backprop_arrays = model(list(tokens.docs), is_train)
    vectors = join_rows(arrays, tokens, narrow=not is_train).requires_grad_(is_train)

    def backprop_rows() -> None:  # even with zeros: a stock encoder waits for its last listener
        gradient = torch.zeros_like(vectors) if vectors.grad is None else vectors.grad
        backprop_arrays(split_rows(model, gradient, tokens))

    return vectors, backprop_rows


def _init(model: Tok2Vec, X: Sequence[Doc] | None = None, Y: object = None) -> None:
    bridge_of(model).fit(X.data if isinstance(X, FitDocs) else FitData(Tokens(X or [])))
    model.set_dim("nO", layer_of(model).width, force=True)


def _forward(model: Tok2Vec, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    tokens = Tokens(docs)
    vectors, backprop_vectors = encode(model, tokens, is_train)

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        if len(tokens):
            vectors.grad = join_rows(d_vectors, tokens)
            backprop_vectors()
        return []

    return (split_rows if is_train else _own_rows)(model, vectors, tokens), backprop


def _own_rows(model: Tok2Vec, vectors: Tensor, tokens: Tokens) -> list[Any]:
    """As `split_rows`, in copies: a view on `doc.tensor` would keep the whole batch alive.

    On a GPU they stay views, as each copy would be a kernel of its own.
    """
    if vectors.dtype == torch.bfloat16 and model.ops.device_type == "cpu" and not tokens.has_whitespace:
        # bfloat16 is the upper half of float32, so one step both widens and copies.
        halves = tokens.split(vectors.view(torch.uint16).numpy())
        return [np.left_shift(rows, 16, dtype=np.uint32).view(np.float32) for rows in halves]
    arrays = split_rows(model, vectors, tokens)
    return [rows.copy() for rows in arrays] if arrays[1:] and vectors.is_cpu else arrays


@spacy.registry.architectures("spacy_subword.Listener.v1")
def build_listener(upstream: str = "subword_encoder") -> Tok2Vec:
    """`subword_encoder` sets the width, which for a pretrained layer is not known before it is loaded."""
    return Tok2VecListener(upstream, None)  # type: ignore[arg-type]
