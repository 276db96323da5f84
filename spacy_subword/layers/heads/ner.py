"""The entity recognizer: a BIOUL tag a token, decoded under the scheme's constraints."""

from collections.abc import Iterator

import numpy as np
import spacy
from torch import Tensor

from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Head, HeadModel, Hidden, Labels, as_head_model
from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.nn import bioul
from spacy_subword.layers.nn.crf import CRF, gold_starts
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.losses import log_likelihood
from spacy_subword.layers.nn.part import array, numbered

#: Scores are worked out for about this many at a time, in whole sentences where those fit.
_SCORES_A_BLOCK = 2**22


class Entities(Head):
    def __init__(self, hidden_width: int, crf: bool, smoothing: float) -> None:
        super().__init__()
        self.hidden, self.crf = Hidden(hidden_width), CRF() if crf else None
        self.smoothing = smoothing

    def fit(self, corpus: FitData) -> None:
        found = {tag[2:] for tag in set(corpus.gold["entity"]) if tag and tag != "O"}
        self.extend("labels", sorted(found.union(corpus.labels)))

    def build(self) -> None:
        self.tags = bioul.tags(self.labels)
        self._ids = numbered(self.tags)
        self.output = Linear(self.hidden.width, len(self.tags))
        if self.crf is not None:
            every = np.append(np.arange(len(self.tags)), 0)  # the edge of a sentence counts as O
            self.crf.resize(len(self.tags), bioul.may_follow(every[:, None], every))

    @property
    def labels(self) -> list[str]:
        return self.data.get("labels", [])

    @property
    def label_data(self) -> list[str]:
        return self.labels

    def logits(self, vectors: Tensor) -> dict[str, Tensor]:
        return {"entity": self.output(self.hidden(vectors)).float()}

    def lacks_labels(self, tokens: Tokens, gold: Gold) -> bool:
        return bool(set(gold["entity"]).difference([None], self._ids))

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        ids = np.array([self._ids.get(tag or "", -1) for tag in gold["entity"]])
        scores = self.logits(vectors)["entity"]
        if self.crf is not None:
            return self.crf.loss(scores, gold_starts(tokens, gold), ids)
        return log_likelihood(scores, self.tensor(ids[:, None]), self.smoothing)

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        starts, settled = tokens.starts == 1, tokens.settled_entities()
        if settled.any():  # none of our entities may touch or span such a token
            starts[1:] |= np.diff(settled.cumsum()[tokens.kept]) > 0
        settled, found = settled[tokens.kept], []
        for rows in _blocks(starts, max(_SCORES_A_BLOCK // len(self.tags), 256)):
            starts[rows.start] = True
            found.append(self._decode(vectors[rows], starts[rows], settled[rows], confidence))
        best, sure = zip(*found, strict=True)
        return {
            "entity": Labels(self.tags, np.concatenate(best), np.concatenate(sure) if confidence else None)
        }

    def _decode(
        self, vectors: Tensor, starts: np.ndarray, settled: np.ndarray, confidence: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        logits = self.logits(vectors)["entity"]
        scores = array(logits)
        scores[settled, 1:] = -np.inf
        if self.crf is not None:
            return self.crf.decode(scores, starts, confidence)
        best = bioul.best_legal_path(scores, starts)
        return best, array(logits.softmax(dim=1))[np.arange(len(best)), best] if confidence else None


def _blocks(starts: np.ndarray, size: int) -> Iterator[slice]:
    """Runs of at most `size` tokens, each ending with a sentence unless that is longer."""
    at = 0
    while len(starts) - at > size:
        yield slice(at, at := at + size - int(starts[at + size : at : -1].argmax()))
    yield slice(at, len(starts))


@spacy.registry.architectures("spacy_subword.Entities.v1")
def build_entities(
    tok2vec: Tok2Vec,
    hidden_width: int = 0,
    sentences: bool = False,
    crf: bool = False,
    smoothing: float = 0.03,
) -> HeadModel:
    return as_head_model(Entities(hidden_width, crf, smoothing), tok2vec, sentences)
