"""The encoder's last batch, left whole for its heads, which then need not gather it from the Docs again."""

from collections.abc import Sequence
from threading import local
from typing import Any

from spacy.tokens import Doc
from torch import Tensor

from spacy_subword.layers.batch.tokens import Tokens

#: A larger batch is not worth keeping alive.
_MOST_TOKENS = 150_000
_last = local()


def leave(tokens: Tokens, arrays: Sequence[Any], vectors: Tensor) -> None:
    """`arrays` are `vectors`, a Doc at a time."""
    _last.batch = (tokens, arrays, vectors) if len(tokens) <= _MOST_TOKENS else None


def clear() -> None:
    _last.batch = None


def take(docs: Sequence[Doc]) -> tuple[Tokens, Tensor] | None:
    """The tokens and vectors of these very Docs, unless something has replaced their tensors or tokens."""
    if (batch := getattr(_last, "batch", None)) is None:
        return None
    tokens, arrays, vectors = batch
    if len(docs) != len(arrays):
        return None
    for doc, encoded, rows in zip(docs, tokens.docs, arrays, strict=True):
        if doc is not encoded or doc.tensor is not rows or len(doc) != len(rows):
            return None
    return tokens.refreshed(), vectors
