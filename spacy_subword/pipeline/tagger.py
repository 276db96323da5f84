"""`subword_tagger`: UPOS, FEATS and XPOS."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from spacy.attrs import IDS, POS
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.layers.bridge.head import Prediction
from spacy_subword.pipeline.head import Columns, HeadComponent, set_on_tokens, spread

_FOR_WHITESPACE = {"upos": "SPACE", "feats": "", "xpos": "_SP"}


class SubwordTagger(HeadComponent):
    factory = "subword_tagger"

    @cached_property
    def _keys(self) -> dict[str, tuple[Sequence[str], np.ndarray]]:
        """By layer: the model's names, and their keys followed by that of whitespace."""
        return {}

    def _doc_with(self, label: str) -> Doc:
        return Doc(self.vocab, ["x"], tags=[label])

    def _columns(self, prediction: Prediction) -> Columns:
        if not len(prediction.tokens):
            return {POS: np.full(prediction.tokens.edges[-1], POS_IDS["SPACE"], np.uint64)}
        columns: Columns = {}
        for layer, (names, ids, _) in prediction.labels.items():
            attribute, whitespace = IDS[ANNOTATIONS[layer].attribute], _FOR_WHITESPACE[layer]
            if self._keys.get(layer, [None])[0] is not names:
                keys = [self._key(layer, name) for name in (*names, whitespace)]
                self._keys[layer] = names, np.array(keys, np.uint64)
            table = self._keys[layer][1]
            columns[attribute] = spread(prediction.tokens, table[ids], table[-1])
        return columns

    def _key(self, layer: str, name: str) -> int:
        """A key that outlives any memory zone."""
        if layer == "upos":
            return POS_IDS[name]
        if layer == "feats":
            return self.vocab.morphology.add(name)
        return self.vocab.strings.add(name, allow_transient=False)

    def _set_confidence(self, prediction: Prediction) -> None:
        sure = {layer: found.confidence for layer, found in prediction.labels.items()}
        set_on_tokens(prediction.tokens, "pos_confidence", sure.get("upos"))
        set_on_tokens(prediction.tokens, "tag_confidence", np.min(np.array(list(sure.values())), axis=0))
