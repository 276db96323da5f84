"""The meta-LSTM, which combines any other layers."""

from collections.abc import Callable, Mapping
from threading import Lock

import numpy as np
import spacy
import torch
from torch import Tensor, nn

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.tok2vec import Layer, Tok2Vec, WordLayer, as_model, layer_of
from spacy_subword.layers.nn.layout import Layout
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.lstm import LSTMStack
from spacy_subword.text.words import model_spelling

_WORDS_A_PASS = 4096


CAPACITY = 65_536


class VectorCache:
    """Keyed by orth id, which outlives a memory zone. It starts afresh when it is full."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._slots: dict[int, int] = {}
        self._vectors: Tensor | None = None

    def __reduce__(self) -> tuple[type[VectorCache], tuple[()]]:
        return VectorCache, ()

    def lookup(self, keys: list[int], index: np.ndarray, compute: Callable[[list[int]], Tensor]) -> Tensor:
        """The vectors of `keys[index]`. `keys` are distinct."""
        if len(keys) > CAPACITY:
            vectors = compute(keys).float()
            return vectors.index_select(0, torch.from_numpy(index).to(vectors.device))
        with self._lock:
            if len(self._slots) + len(keys) > CAPACITY:
                self._slots = {}
            slots = self._slots
            if new := [key for key in keys if key not in slots]:
                vectors = compute(new)
                if self._vectors is None:  # untouched pages cost no memory
                    self._vectors = torch.empty(CAPACITY, vectors.shape[1], device=vectors.device)
                self._vectors[len(slots) : len(slots) + len(new)] = vectors
                slots.update(zip(new, range(len(slots), CAPACITY), strict=False))
            assert self._vectors is not None
            rows = np.fromiter(map(slots.__getitem__, keys), np.int64, len(keys))[index]
            return self._vectors.index_select(
                0, torch.from_numpy(rows).to(self._vectors.device, non_blocking=True)
            )


class WordVectors(WordLayer):
    """Word layers, mixed into one vector that is computed once a word while the weights stay the same."""

    def __init__(self, layers: Mapping[str, Layer], width: int) -> None:
        super().__init__()
        self.layers, self.width = nn.ModuleDict(layers), width

    def build(self) -> None:
        self.mix = Linear(_width(self.layers), self.width)
        self.norm = nn.LayerNorm(self.width)

    def forget(self) -> None:
        # One for each precision, or a word's vector would depend on the batch that first had it.
        self._caches = VectorCache(), VectorCache()

    def embed(self, words: list[str]) -> Tensor:
        vectors = [layer.embed(words) for layer in self.layers.values() if isinstance(layer, WordLayer)]
        return self.norm(self.mix(self.dropout(torch.cat(vectors, dim=1), 0.5)).float())

    def forward(self, tokens: Tokens) -> Tensor:
        if self.training:
            return super().forward(tokens)

        def compute(orths: list[int]) -> Tensor:
            words = list(map(model_spelling, tokens.text(orths)))
            starts = range(0, len(words), _WORDS_A_PASS)
            return torch.cat([self.embed(words[at : at + _WORDS_A_PASS]) for at in starts])

        return self._caches[torch.is_autocast_enabled(self.device.type)].lookup(*tokens.distinct, compute)


class MetaLSTM(Layer):
    """Gives `[context | word vector]`, so that heads see a word's spelling directly."""

    saved_name = "MetaLSTM"

    def __init__(self, layers: Mapping[str, Layer], word_width: int, hidden_width: int, depth: int) -> None:
        super().__init__()
        if not layers:
            raise InputError("the meta-LSTM needs at least one layer")
        words = {name: layer for name, layer in layers.items() if isinstance(layer, WordLayer)}
        self.words = WordVectors(words, word_width) if words else None
        self.sequences = nn.ModuleDict({name: layers[name] for name in layers if name not in words})
        self.lstm = LSTMStack(hidden_width, depth)
        self._word_width = word_width if words else 0
        self.width, self.state_width = self.lstm.width + self._word_width, hidden_width

    def build(self) -> None:
        self.lstm.resize(self._word_width + _width(self.sequences))

    def forward(self, tokens: Tokens) -> Tensor:
        return self.combine(self.inputs(tokens), tokens)

    def inputs(self, tokens: Tokens) -> Tensor:
        """The word vector, then the output of each layer that reads the sequence."""
        inputs = [layer(tokens) for layer in (self.words, *self.sequences.values()) if layer is not None]
        return torch.cat(inputs, dim=1) if inputs[1:] else inputs[0]

    def combine(self, inputs: Tensor, tokens: Tokens) -> Tensor:
        context = self.lstm(inputs, Layout(tokens.lengths))
        return torch.cat([context, inputs[:, : self._word_width].to(context.dtype)], dim=1)

    def perturbed_loss(self, tokens: Tokens, loss_of: Callable[[Tensor], Tensor], size: float) -> Tensor:
        """Each Doc's inputs to the LSTM move by `size` times the root of their number."""
        inputs = self.inputs(tokens)
        probe = inputs.detach().requires_grad_()
        gradient = torch.autograd.grad(loss_of(self.combine(probe, tokens)), probe)[0].float()
        docs = self.tensor(np.arange(len(tokens.lengths)).repeat(tokens.lengths))
        squares = gradient.new_zeros(len(tokens.lengths)).index_add(0, docs, gradient.square().mean(dim=1))
        scales = size * (self.tensor(tokens.lengths, np.float32) / (squares + 1e-20)).sqrt()
        return loss_of(self.combine(inputs + gradient * scales[docs, None], tokens))


def _width(layers: nn.ModuleDict) -> int:
    return sum(layer.width for layer in layers.values() if isinstance(layer, Layer))


# The factories' default has its own name, or spaCy would merge its layers into every config's meta-LSTM.
@spacy.registry.architectures("spacy_subword.DefaultEncoder.v1")
@spacy.registry.architectures("spacy_subword.MetaLSTM.v1")
def build_meta_lstm(
    *layers: Tok2Vec, word_width: int = 128, hidden_width: int = 128, depth: int = 1
) -> Tok2Vec:
    modules = {f"{n}_{layer.name}": layer_of(layer) for n, layer in enumerate(layers)}
    return as_model(MetaLSTM(modules, word_width, hidden_width, depth))
