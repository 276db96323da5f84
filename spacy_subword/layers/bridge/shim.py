"""The one bridge from torch to thinc: fitting, modes, precision, updates and saving."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from hashlib import blake2b
from itertools import chain
from typing import Any

import srsly
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from thinc.api import Model, Optimizer, Shim, get_torch_default_device

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.bridge.optimizer import TorchOptimizer
from spacy_subword.layers.bridge.pacing import settings_at
from spacy_subword.layers.nn.part import Part, array, parts
from spacy_subword.layers.nn.precision import precision

#: Raise this when saved data or weights change meaning, and migrate the older format in `from_bytes`.
FORMAT = 1

# A forked child hangs in OpenMP if its parent has run torch on several threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class Bridge(Shim):
    """Holds one tree of parts. It rests in eval mode, so that threads can share it."""

    def __init__(self, module: Part) -> None:
        super().__init__(module.eval())
        self.module = module
        self.is_built = False
        #: Since the weights were drawn; `None` if they were loaded.
        self._n_updates: int | None = None

    def fit(self, corpus: FitData) -> None:
        keep = corpus.keep and self.is_built
        learnt, self._n_updates = (self.module.state_dict(), self._n_updates) if keep else ({}, 0)
        for _, part in parts(self.module):
            if not keep:
                part.data = {}
            pretrained = part.fit(corpus)
            part.build()
            if pretrained:
                part.load_state_dict(pretrained, strict=False, assign=True)
        for name, weight in self.module.state_dict().items():
            if name in learnt:
                weight[tuple(map(slice, learnt[name].shape))] = learnt[name]
        self._place(get_torch_default_device())

    @contextmanager
    def running(self, n_tokens: int, drop: float | None) -> Iterator[None]:
        """The modes for a forward pass: an update at this dropout rate, or for `None` a prediction."""
        if not self.is_built:
            raise ValueError("this spacy-subword model is not trained: call nlp.initialize(), or load one")
        device = self.module.device
        low = precision(device.type, n_tokens) == torch.bfloat16
        with torch.autocast(device.type, torch.bfloat16) if low else nullcontext():
            if drop is None:
                with torch.inference_mode():
                    yield
                return
            for part in self._parts:
                part.drop = drop
            self.module.train()
            try:
                with torch.enable_grad():
                    yield
            finally:
                self.module.eval()

    @property
    def optimizer(self) -> TorchOptimizer:
        if self._optimizer is None:
            self._optimizer = TorchOptimizer(self.module)
        return self._optimizer

    def finish_update(self, optimizer: Optimizer) -> None:
        self._n_updates = None if self._n_updates is None else self._n_updates + 1
        self.optimizer.step(settings_at(optimizer, self._n_updates))
        for part in self._parts:
            part.forget()

    def to_device(self, device_type: str, device_id: int) -> None:
        self._place(torch.device("cpu") if device_type == "cpu" else torch.device("cuda", device_id))

    def to_bytes(self) -> bytes:
        saved: dict[str, Any] = {"format": FORMAT, "data": None}
        if self.is_built:
            saved["data"] = {name: part.data for name, part in parts(self.module)}
            saved["weights"] = save({k: v.cpu().contiguous() for k, v in self.module.state_dict().items()})
        return srsly.msgpack_dumps(saved)

    def from_bytes(self, data: bytes) -> Bridge:
        with readable("the model"):
            saved = srsly.msgpack_loads(data)
            if saved["format"] > FORMAT:
                raise InputError("the model was saved by a later spacy-subword: upgrade the package")
            if saved["data"] is not None:
                with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random state alone
                    for name, part in parts(self.module):
                        part.data = saved["data"][name]
                        part.build()
                self.module.load_state_dict(load(saved["weights"]), assign=True)
                self._place(get_torch_default_device())
                self._n_updates = None
        return self

    def _place(self, device: torch.device) -> None:
        self.module.to(device).eval()
        self._parts = [part for _, part in parts(self.module)]
        for part in self._parts:
            part.device = device
            part.forget()
        self._optimizer, self.is_built = None, True


def bridges(model: Model) -> list[Bridge]:
    return [shim for node in model.walk() for shim in node.shims if isinstance(shim, Bridge)]


def fingerprint(model: Model) -> str:
    """Tells models apart by a sample of what they have learnt, on any device and in any precision."""
    digest = blake2b(digest_size=8)
    for module in (bridge.module for bridge in bridges(model)):
        for weight in chain((w for w in module.parameters() if w.requires_grad), module.buffers()):
            digest.update(array(weight.flatten()[:: weight.numel() // 64 + 1]).tobytes())
    return digest.hexdigest()


def bridge_of(model: Model) -> Bridge:
    if not model.shims or not isinstance(model.shims[0], Bridge):
        raise InputError(f"expected a spacy_subword architecture here, not {model.name}")
    return model.shims[0]


@contextmanager
def readable(source: str) -> Iterator[None]:
    """Turn whatever a damaged or foreign file raises into one clear error."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, IndexError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(
            f"{source} is cut short, damaged, or not what its config describes ({cause})"
        ) from error
