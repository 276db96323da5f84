"""A graph-based parser after Dozat and Manning (2017), with a BiLSTM of its own."""

from typing import Self

import numpy as np
import spacy
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, relu

from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Head, HeadModel, Labels, as_head_model
from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.heads.parser.arcs import N_BUCKETS, Arcs, Group, Spans, buckets
from spacy_subword.layers.nn.crf import gold_starts
from spacy_subword.layers.nn.layout import Layout
from spacy_subword.layers.nn.linear import Linear
from spacy_subword.layers.nn.losses import divergence, log_likelihood
from spacy_subword.layers.nn.lstm import LSTMStack
from spacy_subword.layers.nn.part import array, best_columns, numbered
from spacy_subword.layers.nn.trees import cycles_out, spanning_tree

#: spaCy's names for the relation of a root, and for one that says nothing.
ROOT, UNSPECIFIED = "ROOT", "dep"


class Parser(Head):
    def __init__(
        self, lstm: LSTMStack, arcs: Arcs, label_width: int, smoothing: float, weight: float
    ) -> None:
        super().__init__()
        self.lstm, self.arcs = lstm, arcs
        self.label_width, self.smoothing, self.weight = label_width, smoothing, weight

    def fit(self, corpus: FitData) -> None:
        self.data["width"] = corpus.width
        self.extend(
            "relations", [UNSPECIFIED, *sorted({*_relations(corpus.gold), *corpus.labels} - {"", ROOT})]
        )

    def build(self) -> None:
        self._ids, width = numbered(self.data["relations"]), self.label_width
        self.lstm.resize(self.data["width"])
        self.skip = Linear(self.data["width"], self.lstm.width)
        self.arcs.resize(self.lstm.width)
        self.ends, self.distance = Linear(self.lstm.width, 2 * width), nn.Embedding(N_BUCKETS, 2 * width)
        nn.init.normal_(self.distance.weight, std=0.3)
        self.mix, self.output = Linear(3 * width, 2 * width), Linear(2 * width, len(self._ids))

    @property
    def labels(self) -> list[str]:
        return [*self.data.get("relations", []), ROOT]

    @property
    def label_data(self) -> list[str]:
        return self.labels

    def lacks_labels(self, tokens: Tokens, gold: Gold) -> bool:
        return bool(set(_relations(gold)).difference(["", ROOT], self._ids))

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        heads, words = gold.heads, np.arange(len(tokens))
        if (heads < 0).all():
            return vectors.new_zeros(())
        spans = Spans.of(gold_starts(tokens, gold))
        owners = np.arange(len(spans.firsts)).repeat(spans.lengths)
        known = (heads >= 0) & (owners[heads] == owners)
        states = self._read(vectors, spans)
        relations = np.array([self._ids.get(name, -1) for name in _relations(gold)])
        scores = self._score_relations(states, np.where(known, heads, words))
        loss = log_likelihood(scores, self.tensor(relations[:, None]), self.smoothing)
        for group in self.arcs(states, spans):
            right = np.where(known[group.words], heads[group.words] - group.firsts, -1)
            loss = loss + log_likelihood(group.scores, self.tensor(right[:, None]))
        return self.weight * loss

    def drift(self, vectors: Tensor, tokens: Tokens, old: Self, old_vectors: Tensor) -> Tensor:
        spans, heads = Spans.of(tokens.starts == 1), np.zeros(len(tokens), np.int64)
        with torch.no_grad():
            old_groups = list(old.arcs(old_states := old._read(old_vectors, spans), spans))
            for group in old_groups:
                heads[group.words] = group.firsts + best_columns(group.scores)
            old_relations = old._score_relations(old_states, heads)
        pairs = zip(self.arcs(states := self._read(vectors, spans), spans), old_groups, strict=True)
        loss = divergence(self._score_relations(states, heads), old_relations)
        return sum((divergence(group.scores, before.scores) for group, before in pairs), loss)

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        """Under "head", the ids are the heads themselves."""
        starts, words = tokens.starts == 1, np.arange(len(tokens))
        spans, heads, sure = Spans.of(starts), np.zeros(len(tokens), np.int64), np.ones(len(tokens))
        states = self._read(vectors, spans)
        for group in self.arcs(states, spans):
            log_probs = array(group.scores.log_softmax(dim=1))
            columns = _best_trees(group, log_probs)
            heads[group.words] = group.firsts + columns
            if confidence:
                sure[group.words] = np.exp(log_probs[np.arange(len(columns)), columns])
        scores, is_root = self._score_relations(states, heads), heads == words
        relations = np.where(is_root, len(self._ids), best_columns(scores))
        if len(spans.firsts) > starts.sum():  # the parts of a long sentence hang from the root of its first
            roots, opens = is_root.nonzero()[0], starts[spans.firsts]
            heads[roots] = roots[opens][opens.cumsum() - 1]
            relations[roots[~opens]], sure[roots[~opens]] = self._ids[UNSPECIFIED], 0
        if not confidence:
            return {"head": Labels((), heads), "tree": Labels(self.labels, relations)}
        labelled = sure * np.where(is_root, 1, array(scores.softmax(dim=1)).max(axis=1))
        return {"head": Labels((), heads, sure), "tree": Labels(self.labels, relations, labelled)}

    def _read(self, vectors: Tensor, spans: Spans) -> Tensor:
        vectors = self.dropout(vectors, 0.7)
        return self.dropout(self.lstm(vectors, Layout(spans.lengths), 0) + self.skip(vectors), 0.5)

    def _score_relations(self, states: Tensor, heads: np.ndarray) -> Tensor:
        own, above = leaky_relu(self.ends(states), 0.1).chunk(2, dim=1)
        above = above.index_select(0, self.tensor(heads))
        distances = self.distance(self.tensor(buckets(heads - np.arange(len(heads)))))
        hidden = relu(self.mix(torch.cat([own, above, own * above], dim=1)) + distances.to(own.dtype))
        return self.output(self.dropout(hidden, 0.5)).float()


def _relations(gold: Gold) -> list[str]:
    """Empty for a root, and where the arc is not known."""
    has_arc = ((gold.heads >= 0) & (gold.heads != np.arange(len(gold.heads)))).tolist()
    return [name if name and known else "" for name, known in zip(gold["tree"], has_arc, strict=True)]


def _best_trees(group: Group, log_probs: np.ndarray) -> np.ndarray:
    """Each word's head, as a column. The likeliest root is taken first, and then the best tree under it."""
    rows, places = np.arange(len(log_probs)), group.words - group.firsts
    edges = np.append((places == 0).nonzero()[0], len(rows))
    lengths, others = np.diff(edges), log_probs.copy()
    others[rows, places] = -np.inf
    columns = others.argmax(axis=1)
    margins = np.full((len(lengths), log_probs.shape[1]), -np.inf)
    margins[np.arange(len(lengths)).repeat(lengths), places] = log_probs[rows, places] - others[rows, columns]
    roots = margins.argmax(axis=1)
    columns[edges[:-1] + roots] = roots
    broken = cycles_out(rows - places + columns, log_probs.shape[1])
    for n in np.logical_or.reduceat(broken, edges[:-1]).nonzero()[0].tolist():
        own = slice(edges[n], edges[n + 1])
        columns[own] = spanning_tree(log_probs[own, : lengths[n]], roots[n])
    return columns


@spacy.registry.architectures("spacy_subword.Parser.v1")
def build_parser(
    tok2vec: Tok2Vec,
    hidden_width: int = 128,
    depth: int = 1,
    arc_width: int = 128,
    label_width: int = 48,
    smoothing: float = 0.03,
    weight: float = 0.3,
    sentences: bool = True,
) -> HeadModel:
    """`weight` scales the parser's loss, beside those of the other heads that share its encoder."""
    parser = Parser(LSTMStack(hidden_width, depth), Arcs(arc_width), label_width, smoothing, weight)
    return as_head_model(parser, tok2vec, sentences)
