"""Flair's way to lemmatize: a linear layer and a CRF, with whole scripts as the tags."""

import numpy as np
import spacy
from torch import Tensor, nn

from spacy_subword.layers.baselines.script_labels import ScriptHead, ScriptLabels
from spacy_subword.layers.batch.gold import Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import HeadModel, Hidden, Labels, as_head_model
from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.nn.crf import CRF, gold_starts
from spacy_subword.layers.nn.part import array


class CRFLemmatizer(ScriptHead):
    def __init__(self, hidden_width: int) -> None:
        super().__init__()
        self.hidden, self.scripts, self.crf = Hidden(hidden_width), ScriptLabels(), CRF()

    def build(self) -> None:
        self.output = nn.Linear(self.hidden.width, self.scripts.size)
        self.crf.resize(self.scripts.size)

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        ids = self.scripts.gold_ids(tokens, gold)
        return self.crf.loss(self._score(vectors, tokens), gold_starts(tokens, gold), ids)

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        scores = array(self._score(vectors, tokens))
        return self.scripts.lemmas(tokens, *self.crf.decode(scores, tokens.starts == 1, confidence))

    def _score(self, vectors: Tensor, tokens: Tokens) -> Tensor:
        return self.tensor(self.scripts.masks(tokens.forms), np.float32) + self.output(self.hidden(vectors))


@spacy.registry.architectures("spacy_subword.CRFLemmatizer.v1")
def build_crf_lemmatizer(tok2vec: Tok2Vec, hidden_width: int = 0, sentences: bool = False) -> HeadModel:
    return as_head_model(CRFLemmatizer(hidden_width), tok2vec, sentences)
