"""`subword_tagger`: UPOS, FEATS and XPOS."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from spacy.attrs import IDS, POS
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.vocab import Vocab

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.layers.bridge.head import Prediction
from spacy_subword.pipeline.head import Columns, HeadComponent, set_on_tokens, spread

_FOR_WHITESPACE = {"upos": "SPACE", "feats": "", "xpos": "_SP"}


class SubwordTagger(HeadComponent):
    factory = "subword_tagger"

    @cached_property
    def _keys(self) -> dict[str, tuple[Sequence[str], Vocab, np.ndarray]]:
        """By layer: the model's names, and the vocabulary that has their keys, then that of whitespace."""
        return {}

    def _columns(self, prediction: Prediction) -> Columns:
        if not len(prediction.tokens):
            return {POS: np.full(prediction.tokens.edges[-1], POS_IDS["SPACE"], np.uint64)}
        columns: Columns = {}
        vocab = prediction.tokens.vocab
        for layer, (names, ids, _) in prediction.labels.items():
            attribute, whitespace = IDS[ANNOTATIONS[layer].attribute], _FOR_WHITESPACE[layer]
            known_names, known_vocab, table = self._keys.get(layer, (None, None, np.zeros(0)))
            if known_names is not names or known_vocab is not vocab:
                table = np.array([_key(vocab, layer, name) for name in (*names, whitespace)], np.uint64)
                self._keys[layer] = names, vocab, table
            columns[attribute] = spread(prediction.tokens, table[ids], int(table[-1]))
        return columns

    def _set_confidence(self, prediction: Prediction) -> None:
        sure = {layer: found.confidence for layer, found in prediction.labels.items()}
        set_on_tokens(prediction.tokens, "pos_confidence", sure.get("upos"))
        set_on_tokens(prediction.tokens, "tag_confidence", np.min(np.array(list(sure.values())), axis=0))


def _key(vocab: Vocab, layer: str, name: str) -> int:
    """A key that outlives any memory zone."""
    if layer == "upos":
        return POS_IDS[name]
    if layer == "feats":
        return vocab.morphology.add(name)
    return vocab.strings.add(name, allow_transient=False)  # type: ignore[call-arg]
