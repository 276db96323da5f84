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

from spacy_subword.pipeline.component import Component


@dataclass
class _Update:
    """A forward pass that waits for its listeners' gradients."""

    backprop: Callable[[list[Floats2d]], Any]
    n_waiting: int
    optimizer: Optimizer | None = None
    gradients: list[Floats2d] | None = None


class SubwordEncoder(Component, Tok2Vec):
    """`nlp.update(sgd=...)` asks for the encoder's step before any head has run, and a frozen or idle head
    never reports. So the step waits for the last listener or, failing that, for the weights' next use.
    """

    _update: _Update | None = None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
    ) -> None:
        """`start_from` is the folder of a pipeline whose component of this name is fine-tuned."""
        examples = self._start(get_examples, nlp, start_from)
        self.model.initialize(X=[example.predicted for example in examples])
        for _, component in nlp.pipeline if nlp else ():
            self.find_listeners(component)
        for listener in self.listeners:
            if listener.upstream_name == self.name or not listener.has_dim("nO"):
                listener.set_dim("nO", self.model.get_dim("nO"), force=True)

    def predict(self, docs: Iterable[Doc]) -> list[Floats2d]:
        # An annotating encoder predicts between its forward pass and its listeners': keep that update.
        if self._update is not None and self._update.gradients is not None:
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
        docs = [example.predicted for example in examples]
        set_dropout_rate(self.model, drop)
        vectors, backprop = self.model.begin_update(docs)
        self._update = update = _Update(backprop, len(self.listeners), sgd or None)
        batch_id = Tok2VecListener.get_batch_id(docs)
        for listener in self.listeners:
            listener.receive(batch_id, vectors, partial(self._receive, update))
            listener.encoder = self.model  # type: ignore[attr-defined]  # for a head that runs it again
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if self._update is None:
            self.model.finish_update(sgd)
            return
        self._update.optimizer = sgd
        if self._update.gradients is not None:
            self._settle()

    def to_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> None:
        self._settle()
        super().to_disk(path, exclude=exclude)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._settle()
        return super().to_bytes(exclude=exclude)

    def _receive(self, update: _Update, gradients: list[Floats2d]) -> list[Doc]:
        if update.gradients is not None:
            gradients = [a + b for a, b in zip(update.gradients, gradients, strict=True)]
        update.gradients = gradients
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
            vars(listener).pop("encoder", None)
        if update.gradients is not None:
            update.backprop(update.gradients)
            if update.optimizer is not None:
                self.model.finish_update(update.optimizer)
