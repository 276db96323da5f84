"""`subword_ner`: entities, around any that are set already."""

from operator import attrgetter

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Span

from spacy_subword.corpus.annotations import BEGIN, INSIDE, OUTSIDE
from spacy_subword.layers.bridge.head import Prediction
from spacy_subword.pipeline.head import Columns, HeadComponent, spread

if not Span.has_extension("ent_confidence"):
    Span.set_extension("ent_confidence", default=None)

_IOB = {"O": OUTSIDE, "B": BEGIN, "U": BEGIN, "I": INSIDE, "L": INSIDE}


class SubwordNER(HeadComponent):
    factory = "subword_ner"

    def _columns(self, prediction: Prediction) -> Columns:
        tokens = prediction.tokens
        if not len(tokens):
            return {}
        names, ids, _ = prediction.labels["entity"]
        used = np.bincount(ids).nonzero()[0]
        table = np.zeros((2, len(names)), np.uint64)
        for n in used.tolist():
            table[:, n] = _IOB[names[n][0]], tokens.vocab.strings.add(names[n][2:])
        iob, labels = table.take(ids, axis=1)
        if tokens.has_whitespace:  # whitespace is inside an entity if the next word continues one
            following = tokens.kept.searchsorted(np.arange(tokens.edges[-1])).clip(max=len(tokens) - 1)
            inside = (iob[following] == INSIDE) & (np.arange(tokens.edges[-1]) < tokens.kept[-1])
            iob = spread(tokens, iob, np.where(inside, INSIDE, OUTSIDE))
            labels = spread(tokens, labels, labels[following] * inside)
        if (taken := tokens.settled_entities()).any():
            iob, labels = np.where(taken, tokens.entities.T, [iob, labels])
        return {ENT_IOB: iob, ENT_TYPE: labels}

    def _set_confidence(self, prediction: Prediction) -> None:
        """An entity is as sure as its least sure token. One that was set before has no confidence."""
        tokens, (_, ids, sure) = prediction.tokens, prediction.labels["entity"]
        assert sure is not None
        if not Span.has_extension("confidence"):  # a common name, which is taken only while it is free
            Span.set_extension("confidence", getter=attrgetter("_.ent_confidence"))
        for doc, at in zip(tokens.docs, tokens.edges, strict=False):
            for entity in doc.ents:
                start, end = tokens.kept.searchsorted([at + entity.start, at + entity.end])
                if ids[start:end].any():
                    entity._.ent_confidence = float(sure[start:end].min())
