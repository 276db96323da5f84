"""A listener that takes its width from the encoder."""

import spacy
from spacy.pipeline.tok2vec import Tok2VecListener

from spacy_subword.layers.bridge.tok2vec import Tok2Vec


@spacy.registry.architectures("spacy_subword.Listener.v1")
def build_listener(upstream: str = "subword_encoder") -> Tok2Vec:
    """`subword_encoder` sets the width, which for a pretrained layer is not known before it is loaded."""
    return Tok2VecListener(upstream, None)  # type: ignore[arg-type]
