"""How a head finds the encoder that it was trained with, in whatever pipeline it is put.

A sourced head is the same object in both pipelines, and encoders of one name and width can be unrelated. So a
trained head holds on to the encoder itself, and a saved one to the fingerprint of its weights.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_subword.errors import InputError
from spacy_subword.layers.bridge.shim import bridge_of, fingerprint
from spacy_subword.layers.bridge.tok2vec import listeners_in
from spacy_subword.pipeline.component import Component

if TYPE_CHECKING:
    from spacy_subword.pipeline.encoder import SubwordEncoder


class Listening(Component):
    #: The head's encoder, then any other copies of it. None if it has its own, or listens to a stock one.
    encoders: Sequence[SubwordEncoder] = ()

    @property
    def needs_our_encoder(self) -> bool:
        return bool(self.encoders) or "encoder" in self.cfg

    def accept(self, encoder: SubwordEncoder, *, is_named: bool) -> bool:
        """Whether this encoder is the head's. Only for an untrained head is that a matter of its name."""
        if not self.needs_our_encoder or not bridge_of(self.model).is_built:
            self.encoders = [encoder] if is_named else self.encoders
        elif encoder not in self.encoders and (
            self.cfg.get("encoder", "") == encoder.saved_as
            or any(fingerprint(encoder.model) == fingerprint(own.model) for own in self.encoders[:1])
        ):
            self.encoders = [encoder, *self.encoders]
        return encoder in self.encoders

    def _listen_afresh(self, nlp: Language) -> None:
        """For a head that is about to be trained, on an encoder that may be trained already, or frozen."""
        self.encoders = []
        self.cfg.pop("encoder", None)
        for _, component in nlp.components:
            if component is self:
                break
            if isinstance(component, Component) and hasattr(component, "find_listeners"):
                component.find_listeners(self)
        for encoder in self.encoders:
            if (width := encoder.model.maybe_get_dim("nO")) is None:
                raise InputError(f"{self.name} listens to {encoder.name}, which must be initialized first")
            for listener in listeners_in(self.model):
                listener.set_dim("nO", width, force=True)

    @contextmanager
    def _encoded(self, docs: Sequence[Doc], *, training: bool = False) -> Iterator[None]:
        """Inside this block, `doc.tensor` is what the head's listeners must read."""
        arrays = self._outputs(docs, training)
        swapped = [
            (doc, doc.tensor, rows) for doc, rows in zip(docs, arrays, strict=False) if rows is not doc.tensor
        ]
        try:
            for doc, _, rows in swapped:
                doc.tensor = rows
            yield
        finally:
            for doc, tensor, _ in swapped:
                doc.tensor = tensor

    def _outputs(self, docs: Sequence[Doc], training: bool) -> Sequence[Any]:
        if not (listeners := listeners_in(self.model)):
            return ()
        for encoder in self.encoders:
            if training and encoder.pending(docs):
                return ()
            if not training and (arrays := encoder.outputs(docs)) is not None:
                return arrays
        if training and self.encoders:  # which is frozen
            return self.encoders[0].predict(docs)
        width = listeners[0].maybe_get_dim("nO")
        shapes_fit = all(getattr(doc.tensor, "shape", ()) == (len(doc), width) for doc in docs if len(doc))
        if not self.needs_our_encoder and (training or shapes_fit or not width):
            return ()
        name = listeners[0].upstream_name.replace(
            "*", "subword_encoder" if self.needs_our_encoder else "tok2vec"
        )
        raise InputError(
            f"{self.name} needs the encoder '{name}' that it was trained with, which has not run on this "
            f"text. Enable it or source it, under any name, before {self.name}. Or give the head a copy "
            f'before you source it: source.replace_listeners("{name}", "{self.name}", ["model.tok2vec"])'
        )

    def _before_saving(self) -> None:
        if not listeners_in(self.model):
            self.cfg.pop("encoder", None)
        elif self.encoders:
            self.cfg["encoder"] = fingerprint(self.encoders[0].model)

    def _after_loading(self) -> None:
        if "encoder" in self.cfg:
            self.encoders = [encoder for encoder in self.encoders if encoder.saved_as == self.cfg["encoder"]]
