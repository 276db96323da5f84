"""The shared encoder: spaCy's `Tok2Vec`, fitted on the whole corpus and stepped after all its listeners."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Optimizer, set_dropout_rate
from thinc.types import Floats2d
from torch import Tensor

from spacy_subword.layers.batch.gold import FitDocs
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.tok2vec import encode, join_rows, split_rows
from spacy_subword.pipeline.component import Component


@dataclass
class Update:
    """A forward pass that waits for its listeners' gradients."""

    tokens: Tokens
    #: They gather the gradients.
    vectors: Tensor
    backprop: Callable[[], None]
    n_waiting: int
    optimizer: Optimizer | None = None


class SubwordEncoder(Component, Tok2Vec):
    """`nlp.update(sgd=...)` asks for the encoder's step before any head has run, and a frozen or idle head
    never reports. So the step waits for the last listener or, failing that, for the weights' next use.
    """

    _update: Update | None = None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
    ) -> None:
        """`start_from` is the folder of a pipeline whose component of this name is fine-tuned."""
        self.model.initialize(X=FitDocs(self._fit_data(get_examples, nlp, start_from)))
        for _, component in nlp.pipeline if nlp else ():
            self.find_listeners(component)
        for listener in self.listeners:
            if listener.upstream_name == self.name or not listener.has_dim("nO"):
                listener.set_dim("nO", self.model.get_dim("nO"), force=True)

    def find_listeners(self, component: Any) -> None:
        super().find_listeners(component)
        if isinstance(component, Component) and component.name in self.listener_map:
            component.encoder = self

    def predict(self, docs: Iterable[Doc]) -> list[Floats2d]:
        # An annotating encoder predicts between its forward pass and its listeners': keep that update.
        if self._update is not None and self._update.vectors.grad is not None:
            self._settle()
        return self.model.predict(list(docs))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        validate_examples(examples, "SubwordEncoder.update")
        self._settle()
        tokens = Tokens([example.predicted for example in examples])
        set_dropout_rate(self.model, drop)
        vectors, backprop = encode(self.model, tokens, is_train=True)
        self._update = update = Update(tokens, vectors, backprop, len(self.listeners), sgd or None)
        batch_id, arrays = Tok2VecListener.get_batch_id(tokens.docs), split_rows(self.model, vectors, tokens)
        for listener in self.listeners:
            listener.receive(batch_id, arrays, partial(self._receive, update))
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if self._update is None:
            self.model.finish_update(sgd)
            return
        self._update.optimizer = sgd
        if self._update.vectors.grad is not None:
            self._settle()

    def to_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> None:
        self._settle()
        super().to_disk(path, exclude=exclude)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._settle()
        return super().to_bytes(exclude=exclude)

    def _receive(self, update: Update, gradients: list[Floats2d]) -> list[Doc]:
        (update.vectors * join_rows(gradients, update.tokens)).sum().backward()
        update.n_waiting -= 1
        if not update.n_waiting:
            self._settle()
        return []

    def _settle(self) -> None:
        if (update := self._update) is None:
            return
        self._update = None
        for listener in self.listeners:
            listener.receive(None, None, None)  # type: ignore[arg-type]
        if update.vectors.grad is not None:
            update.backprop()
            if update.optimizer is not None:
                self.model.finish_update(update.optimizer)
