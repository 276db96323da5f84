"""The shared encoder: spaCy's `Tok2Vec`, fitted on the whole corpus and stepped after all its listeners."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import spacy
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from thinc.types import Floats2d
from torch import Tensor

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import FitDocs
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.shim import fingerprint
from spacy_subword.layers.bridge.tok2vec import build_listener, encode, join_rows, listeners_in, split_rows
from spacy_subword.pipeline.component import Component
from spacy_subword.pipeline.default_encoder import ENCODER
from spacy_subword.pipeline.listening import Listening


@dataclass
class Update:
    """A forward pass that waits for its listeners' gradients."""

    tokens: Tokens
    #: They gather the gradients.
    vectors: Tensor
    backprop: Callable[[], None]
    n_waiting: int
    optimizer: Optimizer | None = None


class _Outputs(WeakKeyDictionary[Doc, Any]):
    """The Docs that an encoder has read, each with its vectors if `doc.tensor` may not keep them."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Outputs, ()


class SubwordEncoder(Component, Tok2Vec):
    """`nlp.update(sgd=...)` asks for the encoder's step before any head has run, and a frozen or idle head
    never reports. So the step waits for the last listener or, failing that, for the weights' next use.
    """

    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        super().__init__(vocab, model, name)
        #: The fingerprint of the weights that were loaded, by which saved heads know their encoder.
        self.saved_as: str | None = None
        self._update: Update | None = None
        self._outputs = _Outputs()
        #: The listeners that heads of ours read through. Those heads take an update's vectors themselves.
        self._direct: set[int] = set()
        #: Whether a later component sets `doc.tensor`, or still needs what an earlier one put there.
        self._is_overwritten = self._must_spare = False
        #: Those components that are not ours and listen to this one, through `doc.tensor`.
        self._stock_listeners: set[str] = set()

    def find_listeners(self, component: Any) -> None:
        """spaCy calls this with each later component in turn, whenever the pipeline changes."""
        listeners = listeners_in(getattr(component, "model", None))
        own = list(filter(self._is_named_by, listeners))
        if isinstance(component, Listening):
            own = listeners if listeners and component.accept(self, is_named=bool(own)) else []
            self._direct.update(listener.id for listener in own if listener in component.model.layers)
            reads_tensor = not component.needs_our_encoder
        else:
            self._stock_listeners.update([component.name] if own else [])
            reads_tensor = True
        for listener in own:
            self.add_listener(listener, component.name)
        self._must_spare |= reads_tensor and len(own) < len(listeners)
        self._is_overwritten |= isinstance(component, Tok2Vec)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
    ) -> None:
        """`start_from` is the folder of a pipeline whose component of this name is fine-tuned."""
        self.model.initialize(X=FitDocs(self._fit_data(get_examples, nlp, start_from)))
        if nlp is not None and start_from is None and self.name in nlp.pipe_names:
            self._share(nlp)
        for listener in self.listeners:
            listener.set_dim("nO", self.model.get_dim("nO"), force=True)

    def predict(self, docs: Iterable[Doc]) -> list[Floats2d]:
        # An annotating encoder predicts between its forward pass and its listeners': keep that update.
        if self._update is not None and self._update.vectors.grad is not None:
            self._settle()
        return self.model.predict(list(docs))

    def set_annotations(self, docs: Sequence[Doc], tokvecses: Sequence[Any]) -> None:
        read_by_stock = self._stock_listeners.intersection(self.listener_map)
        for doc, rows in zip(docs, tokvecses, strict=True):
            is_free = doc.tensor is None or not doc.tensor.size or (read_by_stock and doc in self._outputs)
            if is_free or not self._must_spare:
                doc.tensor = rows
            elif read_by_stock:
                raise InputError(
                    f"{min(read_by_stock)} listens to {self.name}, and a later component listens to "
                    "an earlier encoder. Both read doc.tensor, so put each straight after its own encoder"
                )
            self._outputs[doc] = rows if self._must_spare or self._is_overwritten else None

    def outputs(self, docs: Sequence[Doc]) -> list[Any] | None:
        """The vectors that these Docs were given, or `None` if the encoder has not read them."""
        try:
            kept = list(map(self._outputs.__getitem__, docs))
        except KeyError:
            return None
        arrays = [doc.tensor if rows is None else rows for doc, rows in zip(docs, kept, strict=True)]
        width = self.model.get_dim("nO")
        if all(
            getattr(rows, "shape", ()) == (len(doc), width) for doc, rows in zip(docs, arrays, strict=True)
        ):
            return arrays
        return self.predict(docs)  # something has changed their tokens, or taken their tensors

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
        if others := [listener for listener in self.listeners if listener.id not in self._direct]:
            batch_id, arrays = (
                Tok2VecListener.get_batch_id(tokens.docs),
                split_rows(self.model, vectors, tokens),
            )
            for listener in others:
                listener.receive(batch_id, arrays, partial(self._receive, update))
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        return losses

    def pending(self, docs: Sequence[Doc]) -> Update | None:
        """The update that is under way on these very Docs."""
        return (
            self._update
            if self._update and list(map(id, docs)) == list(map(id, self._update.tokens.docs))
            else None
        )

    def heard(self, update: Update) -> None:
        """A listener has added its gradient to the update's vectors."""
        update.n_waiting -= 1
        if not update.n_waiting:
            self._settle()

    def finish_update(self, sgd: Optimizer) -> None:
        if self._update is None:
            self.model.finish_update(sgd)
            return
        self._update.optimizer = sgd
        if self._update.vectors.grad is not None:
            self._settle()

    @property
    def _runs_ahead(self) -> bool:
        return self.model.ops.device_type == "gpu"

    def _before_saving(self) -> None:
        self._settle()

    def _after_loading(self) -> None:
        self.saved_as = fingerprint(self.model)

    def _is_named_by(self, listener: Tok2VecListener) -> bool:
        widths = {listener.maybe_get_dim("nO"), self.model.maybe_get_dim("nO")} - {None}
        return listener.upstream_name == self.name or (listener.upstream_name == "*" and len(widths) < 2)

    def _share(self, nlp: Language) -> None:
        """Have the later heads listen, where each would otherwise train a default encoder of its own."""
        default = spacy.registry.fill({"model": ENCODER})["model"]
        later = nlp.pipeline[nlp.pipe_names.index(self.name) + 1 :]
        for name, component in later:
            config = nlp.get_pipe_config(name).get("model", {})
            if isinstance(component, Listening) and config.get("tok2vec") == default:
                config["tok2vec"] = {"@architectures": "spacy_subword.Listener.v1", "upstream": self.name}
                spacy.util.replace_model_node(
                    component.model, component.model.layers[0], build_listener(self.name)
                )
            self.find_listeners(component)
        if not self.listeners and (heads := [name for name, own in later if isinstance(own, Listening)]):
            raise InputError(
                f"nothing listens to {self.name}, so it would never learn. Remove it, or make the "
                f"model.tok2vec of {heads[0]} a spacy_subword.Listener.v1 whose upstream is {self.name}"
            )

    def _receive(self, update: Update, gradients: list[Floats2d]) -> list[Doc]:
        if len(update.tokens):
            (update.vectors * join_rows(gradients, update.tokens)).sum().backward()
        self.heard(update)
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
