"""The part of a head component that does not depend on its labels."""

from collections.abc import Callable, Iterable, Sequence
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
from spacy_subword.layers.bridge.head import Batch, HeadModel, Prediction, grow, head_of
from spacy_subword.layers.bridge.shim import bridge_of
from spacy_subword.pipeline.component import Component
from spacy_subword.pipeline.scoring import score

for _name in ("pos_confidence", "tag_confidence", "lemma_confidence"):
    if not Token.has_extension(_name):
        Token.set_extension(_name, default=None)

#: A column for all tokens, whitespace included, by the id of the attribute that it goes to.
Columns = dict[int, np.ndarray]


class HeadComponent(Component):
    """Moves labels between Docs and a head model."""

    factory: ClassVar[str]

    def __init__(
        self, vocab: Vocab, model: HeadModel, name: str, *, confidence: bool = False, overwrite: bool = True
    ) -> None:
        super().__init__(vocab, model, name)
        self.scorer = None
        #: Whether to fill in the confidence extensions.
        self.confidence = confidence
        self.overwrite = overwrite

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(head_of(self.model).labels)

    @property
    def label_data(self) -> None:
        return None  # labels are always taken from the data, with the counts that go with them

    @property
    def hide_labels(self) -> bool:
        return len(self.labels) > 200

    @property
    def known_words(self) -> frozenset[str]:
        """The forms that training saw."""
        return frozenset(self.cfg.get("words", "").split("\n"))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
    ) -> None:
        """`start_from` is the folder of a pipeline whose component of this name is fine-tuned."""
        data = self._fit_data(get_examples, nlp, start_from)
        self.model.initialize(X=data)
        forms = data.tokens.text(data.tokens.distinct[0])
        self.cfg["words"] = "\n".join(sorted({*forms, *(self.known_words if start_from else ())}))

    def add_label(self, label: str) -> int:
        """Add an entity type or an XPOS tag. `update` also adds whatever labels it meets."""
        if label in self.labels or label in self.cfg.get("labels", ()):
            return 0
        doc = self._doc_with(label)
        self.cfg.setdefault("labels", []).append(label)
        if bridge_of(self.model).is_built:
            grow(self.model, _batch([Example(doc, doc)]))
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
        batch = _batch(list(examples))
        assert batch.gold is not None
        if bridge_of(self.model).is_built and head_of(self.model).lacks_labels(batch.tokens, batch.gold):
            grow(self.model, batch)
        set_dropout_rate(self.model, drop)
        loss, backprop = self.model.begin_update(batch._replace(encoder=self.encoder and self.encoder.model))
        backprop(1 / max(len(batch.tokens), 1))
        if sgd:
            self.finish_update(sgd)
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def predict(self, docs: Iterable[Doc]) -> Prediction:
        docs = list(docs)
        for node in self.model.walk():
            if isinstance(node, Tok2VecListener):
                self._check_encoded(docs, node)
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
            flags = tokens.sentence_flags - (tokens.sentence_flags == 0)
            flags[tokens.kept[prediction.starts]] = 1
            columns[SENT_START] = flags.view(np.uint64)
        if columns:
            attributes, table = (
                list(columns),
                np.stack([*columns.values()], 1, dtype=np.uint64, casting="unsafe"),
            )
            for doc, rows in zip(docs, tokens.split(table), strict=True):
                doc.from_array(attributes, rows)  # type: ignore[arg-type]
        if self.confidence and prediction.labels:
            self._set_confidence(prediction)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        layers = [name for name, annotation in ANNOTATIONS.items() if annotation.head == self.factory]
        finds_sentences = bridge_of(self.model).module.sentences is not None
        return score(list(examples), [*layers, *["sentence"] * finds_sentences])

    def _label_examples(self) -> list[Example]:
        return [Example(doc, doc) for doc in map(self._doc_with, self.cfg.get("labels", ()))]

    def _doc_with(self, label: str) -> Doc:
        raise InputError(f"{self.name} takes its labels from examples alone")

    def _columns(self, prediction: Prediction) -> Columns:
        raise NotImplementedError

    def _set_confidence(self, prediction: Prediction) -> None:
        raise NotImplementedError

    def _check_encoded(self, docs: Sequence[Doc], listener: Tok2VecListener) -> None:
        width = listener.maybe_get_dim("nO")
        if width and any(doc.tensor.shape != (len(doc), width) and len(doc) for doc in docs):
            encoder = "subword_encoder" if listener.upstream_name == "*" else listener.upstream_name
            raise InputError(
                f"{self.name} listens to the encoder '{encoder}', which has not run on this text. Enable or "
                f"source it before {self.name}, or give the head its own copy with nlp.replace_listeners"
            )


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


def _batch(examples: Sequence[Example]) -> Batch:
    tokens = Tokens([example.predicted for example in examples])
    return Batch(tokens, Gold(tokens, [example.reference for example in examples]))
