"""The entity recognizer: a BIOUL tag a token, decoded under the scheme's constraints."""

import numpy as np
import spacy
from torch import Tensor

from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Head, HeadModel, Hidden, Labels, as_head_model
from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.nn.crf import CRF, gold_starts, viterbi
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.losses import log_likelihood
from spacy_subword.layers.nn.part import array, numbered


class Entities(Head):
    def __init__(self, hidden_width: int, crf: bool, smoothing: float) -> None:
        super().__init__()
        self.hidden, self.crf = Hidden(hidden_width), CRF() if crf else None
        self.smoothing = smoothing

    def fit(self, corpus: FitData) -> None:
        self.extend("labels", sorted({tag[2:] for tag in corpus.gold["entity"] if tag and tag != "O"}))

    def build(self) -> None:
        self.tags = ["O", *(f"{prefix}-{label}" for label in self.labels for prefix in "BILU")]
        self._ids = numbered(self.tags)
        self._legal = legal_transitions(self.tags)
        self.output = Linear(self.hidden.width, len(self.tags))
        if self.crf is not None:
            self.crf.resize(len(self.tags), self._legal)

    @property
    def labels(self) -> list[str]:
        return self.data.get("labels", [])

    def lacks_labels(self, tokens: Tokens, gold: Gold) -> bool:
        return bool(set(gold["entity"]).difference([None], self._ids))

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        ids = np.array([self._ids.get(tag or "", -1) for tag in gold["entity"]])
        if self.crf is not None:
            return self.crf.loss(self.output(self.hidden(vectors)).float(), gold_starts(tokens, gold), ids)
        right = self.tensor(ids[:, None] == np.arange(len(self.tags)), bool)
        return log_likelihood(self.output(self.hidden(vectors)), right, self.smoothing)

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        logits = self.output(self.hidden(vectors)).float()
        scores, starts = array(logits), tokens.starts == 1
        taken = tokens.in_entities()
        if taken.any():  # entities that are set already: none of ours may touch or span one
            scores[taken[tokens.kept], 1:] = -np.inf
            starts[1:] |= np.diff(taken.cumsum()[tokens.kept]) > 0
        if self.crf is not None:
            return {"entity": Labels(self.tags, *self.crf.decode(scores, starts, confidence))}
        best = best_legal_path(scores, starts, self._legal)
        sure = array(logits.softmax(dim=1))[np.arange(len(best)), best] if confidence else None
        return {"entity": Labels(self.tags, best, sure)}


def legal_transitions(tags: list[str]) -> np.ndarray:
    """[from, to], with one more row and column for the edges of a sentence."""
    return np.array(
        [
            [b[0] in "IL" and a[2:] == b[2:] if a[0] in "BI" else b[0] in "OBU" for b in [*tags, "O"]]
            for a in [*tags, "O"]
        ]
    )


def best_legal_path(scores: np.ndarray, starts: np.ndarray, legal: np.ndarray) -> np.ndarray:
    """Where each token's best tag makes a legal sentence, that is its best path; search the others."""
    best = scores.argmax(axis=1)
    if not best.any():
        return best
    ends = np.append(starts[1:], True)
    fits = legal[np.where(starts, -1, np.append(0, best[:-1])), best] & (~ends | legal[best, -1])
    if not fits.all():
        firsts = starts.nonzero()[0]
        broken = np.unique(firsts.searchsorted((~fits).nonzero()[0], side="right") - 1)
        lengths = np.diff(firsts, append=len(best))
        viterbi(scores, firsts[broken], lengths[broken], np.where(legal, 0, -np.inf).astype(np.float32), best)
    return best


@spacy.registry.architectures("spacy_subword.Entities.v1")
def build_entities(
    tok2vec: Tok2Vec,
    hidden_width: int = 0,
    sentences: bool = False,
    crf: bool = False,
    smoothing: float = 0.03,
) -> HeadModel:
    return as_head_model(Entities(hidden_width, crf, smoothing), tok2vec, sentences)
