"""The part of a head component that does not depend on its labels."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from spacy.attrs import IDX, SENT_START
from spacy.language import Language
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc, Token
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Batch, HeadModel, Prediction, grow, head_of, rehearse
from spacy_subword.layers.bridge.shim import bridge_of
from spacy_subword.layers.bridge.tok2vec import state_width
from spacy_subword.pipeline.listening import Listening
from spacy_subword.pipeline.scoring import score

for _name in ("pos", "tag", "lemma", "head", "dep"):
    if not Token.has_extension(f"{_name}_confidence"):
        Token.set_extension(f"{_name}_confidence", default=None)

Scorer = Callable[..., dict[str, Any]]
#: A column for all tokens, whitespace included, by the id of the attribute that it goes to.
Columns = dict[int, np.ndarray]


class HeadComponent(Listening):
    """Moves labels between Docs and a head model."""

    factory: ClassVar[str]

    def __init__(
        self,
        vocab: Vocab,
        model: HeadModel,
        name: str,
        *,
        confidence: bool = False,
        overwrite: bool = True,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(vocab, model, name)
        self.scorer = scorer
        #: Whether to fill in the confidence extensions.
        self.confidence = confidence
        self.overwrite = overwrite

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(
            head_of(self.model).labels if bridge_of(self.model).is_built else self.cfg.get("labels", ())
        )

    @property
    def label_data(self) -> list[str] | None:
        return head_of(self.model).label_data

    @property
    def known_words(self) -> frozenset[str]:
        """The forms that training saw."""
        return frozenset(self.cfg.get("words", "").split("\n"))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        start_from: str | None = None,
    ) -> None:
        """`labels` join those of the examples. `start_from` is the folder of a pipeline to fine-tune."""
        data = self._fit_data(get_examples, nlp, start_from)
        if nlp is not None:
            self._listen_afresh(nlp)
        data.labels = self._checked([*self.cfg.get("labels", ()), *(labels or ())])
        data.state_width = state_width(self.encoders[0].model) if self.encoders and self._is_direct else 0
        self.model.initialize(X=data)
        forms = data.tokens.text(data.tokens.distinct[0])
        self.cfg["words"] = "\n".join(sorted({*forms, *(self.known_words if start_from else ())}))

    def add_label(self, label: str) -> int:
        """Add a label as `label_data` spells them. `update` also adds whatever labels it meets."""
        if label in (*self.cfg.get("labels", ()), *(self.label_data or ())):
            return 0
        self._checked([label])
        if bridge_of(self.model).is_built:
            grow(self.model, _batch([]), [label])
        self.cfg.setdefault("labels", []).append(label)
        return 1

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        validate_examples(examples, f"{type(self).__name__}.update")
        examples, encoder = list(examples), self.encoders[0] if self.encoders else None
        docs = [example.predicted for example in examples]
        shared = encoder.pending(docs) if encoder and self._is_direct else None
        batch = _batch(examples, shared.tokens if shared else None)
        assert batch.gold is not None
        if bridge_of(self.model).is_built and head_of(self.model).lacks_labels(batch.tokens, batch.gold):
            grow(self.model, batch)
        set_dropout_rate(self.model, drop)
        if encoder and shared:
            loss, backprop = self.model.begin_update(
                batch._replace(encoded=shared.vectors, encoder=encoder.model)
            )
        else:
            with self._encoded(docs, training=True):
                loss, backprop = self.model.begin_update(batch)
        backprop(1 / max(len(batch.tokens), 1))
        if sgd:
            self.finish_update(sgd)
        if encoder and shared:
            encoder.heard(shared)
        return self._counted(loss, losses)

    def rehearse(
        self,
        examples: Iterable[Example],
        *,
        sgd: Any = None,
        losses: dict[str, float] | None = None,
        drop: float = 0.0,
    ) -> dict[str, float]:
        """Move the head and its encoder back towards what they told of this text at `nlp.resume_training`."""
        validate_examples(examples, f"{type(self).__name__}.rehearse")
        owner = self.encoders[0] if self.encoders and self._is_direct else None
        if self._rehearsal_model is None or (owner and owner._rehearsal_model is None):
            raise InputError(f"{self.name} has nothing to rehearse: call nlp.resume_training() first")
        tokens = Tokens([example.predicted for example in examples])
        if not len(tokens) or not self.model.layers:
            return self._counted(0.0, losses)
        old = self._rehearsal_model
        encoder, old_encoder = (
            (owner.model, owner._rehearsal_model) if owner else (self.model.layers[0], old.layers[0])
        )
        with nullcontext() if owner else self._encoded(tokens.docs):
            loss = rehearse(self.model, old, encoder, old_encoder, tokens, drop)
        if sgd:  # `nlp.rehearse` gives a stand-in for its optimizer, which has only these settings
            settings = Optimizer(sgd.learn_rate, beta1=sgd.b1, beta2=sgd.b2, L2=0.0)
            for component in filter(None, (self, owner)):
                component.model.finish_update(settings)
        return self._counted(loss, losses)

    def predict(self, docs: Iterable[Doc]) -> Prediction:
        with self._encoded(docs := list(docs)):
            return self.model.predict(Batch(Tokens(docs), None, self.confidence))

    def set_annotations(self, docs: Sequence[Doc], prediction: Prediction) -> None:
        tokens = prediction.tokens
        if not tokens.edges[-1]:
            return
        columns = self._columns(prediction)
        if not self.overwrite and columns:
            for attribute, present in zip(columns, tokens.read(list(columns)).T, strict=True):
                columns[attribute] = np.where(present, present, columns[attribute])
        if prediction.starts is not None:
            columns[SENT_START] = sentence_flags(prediction)
        if columns:
            set_columns(tokens, columns)
        if self.confidence and prediction.labels:
            self._set_confidence(prediction)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is not None:
            return super().score(examples, **kwargs)
        layers = [name for name, annotation in ANNOTATIONS.items() if annotation.head == self.factory]
        finds_sentences = bridge_of(self.model).module.sentences is not None
        return score(list(examples), [*layers, *["sentence"] * finds_sentences])

    @property
    def _is_direct(self) -> bool:
        """Whether the head's vectors are a listener's, with nothing in between."""
        return any(isinstance(layer, Tok2VecListener) for layer in self.model.layers)

    def _checked(self, labels: list[str]) -> list[str]:
        if labels and self.label_data is None:
            raise InputError(f"{self.name} takes its labels from examples alone")
        for label in labels:
            if not isinstance(label, str) or not label:
                raise InputError(f"a label of {self.name} is a string that is not empty, not {label!r}")
            head_of(self.model).check_label(label)
        return labels

    def _counted(self, loss: float, losses: dict[str, float] | None) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def _columns(self, prediction: Prediction) -> Columns:
        raise NotImplementedError

    def _set_confidence(self, prediction: Prediction) -> None:
        raise NotImplementedError


def sentence_flags(prediction: Prediction) -> np.ndarray:
    """`SENT_START` for all tokens, with none left unknown."""
    tokens = prediction.tokens
    flags = tokens.sentence_flags - (tokens.sentence_flags == 0)
    flags[[at for at in tokens.edges if at < len(flags)]] = 1
    if prediction.starts is not None:
        flags[tokens.kept[prediction.starts]] = 1
    return flags


def set_columns(tokens: Tokens, columns: Columns) -> None:
    attributes: Any = list(columns)
    table = np.stack([*columns.values()], 1, dtype=np.uint64, casting="unsafe")
    for doc, rows in zip(tokens.docs, tokens.split(table), strict=True):
        doc.from_array(attributes, rows)  # type: ignore[arg-type]


def spread(tokens: Tokens, values: np.ndarray, for_whitespace: int | np.ndarray) -> np.ndarray:
    """A column for all tokens, from the values of those that are not whitespace."""
    if not tokens.has_whitespace:
        return values
    column = np.empty(tokens.edges[-1], np.uint64)
    column[:], column[tokens.kept] = for_whitespace, values
    return column


def set_on_tokens(tokens: Tokens, extension: str, values: np.ndarray | None) -> None:
    """As `token._.set`, which takes longer than the prediction. The keys are those that spaCy saves."""
    if values is not None:
        rows = zip(tokens.read([IDX])[tokens.kept, 0].tolist(), values.tolist(), strict=True)
        for doc, length in zip(tokens.docs, tokens.lengths.tolist(), strict=True):
            data: dict[Any, Any] = doc.user_data
            data.update({("._.", extension, at, None): value for at, value in islice(rows, length)})


def _batch(examples: Sequence[Example], tokens: Tokens | None = None) -> Batch:
    tokens = tokens or Tokens([example.predicted for example in examples])
    return Batch(tokens, Gold(tokens, [example.reference for example in examples]))
