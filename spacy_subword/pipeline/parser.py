"""`subword_parser`: one tree for each sentence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, SENT_START
from spacy.tokens import Doc

from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Prediction
from spacy_subword.layers.heads.parser.model import ROOT, UNSPECIFIED
from spacy_subword.pipeline.head import HeadComponent, sentence_flags, set_columns, set_on_tokens
from spacy_subword.pipeline.noun_chunks import are_universal, noun_chunks


class SubwordParser(HeadComponent):
    factory = "subword_parser"

    def set_annotations(self, docs: Sequence[Doc], prediction: Prediction) -> None:
        tokens = prediction.tokens
        if not tokens.edges[-1]:
            return
        add, flags = tokens.vocab.strings.add, sentence_flags(prediction)
        heads, relations = _attach_whitespace(tokens, flags == 1, add(ROOT), add(UNSPECIFIED))
        if prediction.labels:
            names, ids, _ = prediction.labels["tree"]
            heads[tokens.kept] = tokens.kept[prediction.labels["head"].ids]
            relations[tokens.kept] = np.fromiter(map(add, names), np.uint64, len(names))[ids]
        set_columns(tokens, {HEAD: heads - np.arange(len(heads)), DEP: relations})
        set_columns(tokens, {SENT_START: flags})  # spaCy derives them from the trees, wrongly if arcs cross
        if are_universal(self.labels):
            for doc in docs:
                doc.noun_chunks_iterator = noun_chunks  # type: ignore[attr-defined]
        if self.confidence and prediction.labels:
            for extension, layer in (("head_confidence", "head"), ("dep_confidence", "tree")):
                set_on_tokens(tokens, extension, prediction.labels[layer].confidence)

    def _after_loading(self) -> None:
        super()._after_loading()
        vocab: Any = self.vocab
        if are_universal(self.labels):  # for Docs that come back from another process, or from a DocBin
            vocab.get_noun_chunks = noun_chunks


def _attach_whitespace(
    tokens: Tokens, starts: np.ndarray, root: int, other: int
) -> tuple[np.ndarray, np.ndarray]:
    """Heads and relations for all tokens, of which only those of whitespace are meant.

    As in spaCy, whitespace hangs from the word before it, or at the start of a sentence from the word after.
    """
    every = np.arange(tokens.edges[-1])
    if not tokens.has_whitespace:
        return every, np.zeros(len(every), np.uint64)
    firsts, words = starts.nonzero()[0], np.concatenate([[-1], tokens.kept, [len(every)]])
    sentences, following = starts.cumsum() - 1, words.searchsorted(every)
    first, end = firsts[sentences], np.append(firsts[1:], len(every))[sentences]
    before, after = words[following - 1], words[following]
    heads = np.where(before >= first, before, np.where(after < end, after, first))
    return heads, np.where(heads == every, np.uint64(root), np.uint64(other))
