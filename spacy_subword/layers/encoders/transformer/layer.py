"""Any Hugging Face encoder as a layer: fine-tuned, or frozen and computed once a corpus."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import chain, pairwise
from typing import Literal

import numpy as np
import spacy
import torch
from torch import Tensor, nn

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.tok2vec import Layer, Tok2Vec, as_model
from spacy_subword.layers.encoders.transformer.network import Network
from spacy_subword.layers.encoders.transformer.windows import WindowGrid, batches, cut
from spacy_subword.layers.nn.layout import ramps
from spacy_subword.layers.nn.part import CPU
from spacy_subword.layers.nn.precision import uses_bfloat16

Pooling = Literal["first", "mean"]
#: The normalized words of one Doc.
Text = tuple[str, ...]

#: How many words give the scale of a frozen encoder's outputs: at least, and about.
_FEWEST_FOR_SCALE, _WORDS_FOR_SCALE = 32, 2000
#: A corpus is encoded this many words at a time.
_WORDS_A_PASS = 20_000


class Transformer(Layer):
    """Words are segmented one by one, and a long text is read in overlapping windows."""

    saved_name = "Transformer"

    def __init__(self, network: Network, pooling: Pooling, window: int) -> None:
        super().__init__()
        self.network, self.pooling, self.window = network, pooling, window

    def build(self) -> None:
        self.width = self.network.width

    def forward(self, tokens: Tokens) -> Tensor:
        # At this size bfloat16 pays even in batches too small for the bridge to turn it on.
        low = (self.training or self.device != CPU) and uses_bfloat16(self.device.type)
        with torch.autocast(self.device.type, torch.bfloat16) if low else nullcontext():
            return self.encode(_texts(tokens))

    def encode(self, texts: Sequence[Text]) -> Tensor:
        """[words, width], for texts that are not empty."""
        network, words = self.network, list(chain.from_iterable(texts))
        segmented = network.segment(words)
        counts = np.fromiter(map(len, segmented), np.int64, len(words))
        pieces = np.fromiter(chain.from_iterable(segmented), np.int64)
        owners = np.arange(len(words)).repeat(counts)
        shares = 1 / counts[owners] if self.pooling == "mean" else ramps(counts) == 0
        lengths = np.add.reduceat(counts, np.cumsum([0, *map(len, texts[:-1])]))

        vectors = torch.zeros(len(words), network.width, device=self.device)
        for batch in batches(
            cut(lengths.tolist(), min(self.window, network.room or self.window)), self.a_pass(1)
        ):
            grid = WindowGrid(batch, pieces, network.data["before"], network.data["after"])
            states = network(self.tensor(grid.ids), self.tensor(grid.mask)).flatten(0, 1)
            states = states.index_select(0, self.tensor(grid.cells))
            states = states * self.tensor(shares[grid.owned, None], np.float32)
            vectors.index_add_(0, self.tensor(owners[grid.owned]), states)
        return vectors


class FrozenTransformer(Transformer):
    """Each dimension is standardized, since a few would otherwise drown the rest.

    Training keeps the outputs, by the words of the Doc, in up to `memory` bytes. Prediction may keep only as
    many as training has: that holds a dev set, and leaves a loaded pipeline keeping nothing.
    """

    saved_name = "FrozenTransformer"

    def __init__(self, network: Network, pooling: Pooling, window: int, memory: int) -> None:
        super().__init__(network, pooling, window)
        self.memory = memory

    def fit(self, corpus: FitData) -> dict[str, Tensor]:
        self._corpus = texts = list(dict.fromkeys(_texts(corpus.tokens)))
        if self.data:
            return {"centre": self.centre, "scale": self.scale}
        self.data["standardized"] = len(corpus.tokens) >= _FEWEST_FOR_SCALE
        if not self.data["standardized"]:
            return {}
        self.device = self.network.device = CPU  # where weights are until all is fitted
        self.network.forget()
        sample = texts[:: -(-len(corpus.tokens) // _WORDS_FOR_SCALE)]
        vectors = self.encode([text[:_WORDS_FOR_SCALE] for text in sample])
        variance = vectors.var(dim=0, correction=0)
        return {"centre": vectors.mean(dim=0), "scale": (variance + 0.1 * variance.median() + 1e-4).rsqrt()}

    def build(self) -> None:
        super().build()
        self.centre, self.scale = nn.Buffer(torch.zeros(self.width)), nn.Buffer(torch.ones(self.width))
        self._corpus = getattr(self, "_corpus", [])
        self._kept: dict[Text, Tensor] = {}
        self.kept_bytes = self._prediction_bytes = 0

    def forward(self, tokens: Tokens) -> Tensor:
        if self.training and self._corpus:
            self._keep_corpus()
        texts = _texts(tokens)
        if not self.training and not self._kept:  # as in a loaded pipeline
            return self._standardized(texts).float()
        new = self._compute([text for text in dict.fromkeys(texts) if text not in self._kept])
        with torch.autocast(self.device.type, enabled=False):  # in bfloat16, it refuses to join float16
            return torch.cat([new[text] if text in new else self._kept[text] for text in texts]).float()

    def _keep_corpus(self) -> None:
        """Encode as much as fits at the first update, when Docs of one length can share a batch."""
        texts, self._corpus = self._corpus, []
        ends = np.cumsum(list(map(len, texts)))
        n_fitting = int(ends.searchsorted((self.memory - self.kept_bytes) // (2 * self.width), "right"))
        passes: dict[int, list[Text]] = {}
        for text, end in zip(texts[:n_fitting], ends.tolist(), strict=False):
            passes.setdefault(end // _WORDS_A_PASS, []).append(text)
        for some in passes.values():
            self._compute([text for text in some if text not in self._kept])

    def _standardized(self, texts: list[Text]) -> Tensor:
        """In half precision whether or not they are kept, so that keeping them changes nothing."""
        return self.encode(texts).sub_(self.centre).mul_(self.scale).clamp_(-1e3, 1e3).half()

    def _compute(self, texts: list[Text]) -> dict[Text, Tensor]:
        if not texts:
            return {}
        outputs = dict(zip(texts, self._standardized(texts).split(list(map(len, texts))), strict=True))
        for text, output in outputs.items():
            size = output.nbytes
            if self.kept_bytes + size <= self.memory and (self.training or size <= self._prediction_bytes):
                self._kept[text] = output.clone()  # a view would keep the whole batch alive
                self.kept_bytes += size
                self._prediction_bytes += size if self.training else -size
        return outputs


def _texts(tokens: Tokens) -> list[Text]:
    edges = [*tokens.firsts.tolist(), len(tokens)]
    return [tuple(tokens.words[start:end]) for start, end in pairwise(edges)]


@spacy.registry.architectures("spacy_subword.Transformer.v1")
def build_transformer(
    name: str | None = "FacebookAI/xlm-roberta-base",
    frozen: bool = True,
    layers: list[float] | None = None,
    pooling: Pooling = "mean",
    rate_factor: float = 0.01,
    train_embeddings: bool = False,
    window: int = 256,
    cache_mb: float = 4096,
) -> Tok2Vec:
    """`name` is a Hugging Face model or a folder, and is read only when training starts.

    `layers` are the first and the last hidden layer to average, as fractions of the depth: by default 0.5 and
    0.75 when `frozen`, and else the last alone. `rate_factor` scales the learning rate for fine-tuning.
    """
    if not name:
        raise InputError("a transformer layer needs a Hugging Face model's name or folder")
    if layers is None:
        layers = [0.5, 0.75] if frozen else [1, 1]
    if len(layers) != 2 or not 0 <= layers[0] <= layers[1] <= 1:
        raise InputError(f"a transformer's layers are two rising fractions of its depth, not {layers}")
    if min(window, rate_factor) <= 0 or cache_mb < 0:
        raise InputError("a transformer's window and rate_factor must be positive, and cache_mb not negative")
    if frozen and train_embeddings:
        raise InputError("a frozen transformer cannot train its embeddings: set frozen = false")
    network = Network(name, frozen, (layers[0], layers[1]), train_embeddings)
    if frozen:
        return as_model(FrozenTransformer(network, pooling, window, int(cache_mb * 2**20)))
    network.rate_factor = rate_factor
    return as_model(Transformer(network, pooling, window))
