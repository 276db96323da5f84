"""Rehearsal: before each update, a gradient that pulls the model's answers back to those of its old self."""

import random
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

import spacy
from spacy.language import Language
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from torch import Tensor

from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import HeadBundle
from spacy_subword.layers.bridge.shim import Bridge, bridge_of
from spacy_subword.pipeline.head import HeadComponent
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.training.tuning.made_up import Babble, known_words


@spacy.registry.callbacks("spacy_subword.Rehearsal.v1")
def create_rehearsal(
    base: str,
    heads: Sequence[str],
    untaught: Sequence[str] = (),
    words: int = 600,
    weight: float = 5.0,
    encoder_weight: float = 3.0,
    real_words: int = 0,
) -> Callable[[Language, dict[str, Any]], None]:
    """For `training.before_update`. docs/fine-tuning.md describes the settings."""
    return Rehearsal(base, heads, untaught, words, weight, encoder_weight, real_words)


class Rehearsal:
    """The losses compare scores, not labels, and run without dropout, so they are 0 until the model moves."""

    def __init__(
        self,
        base: str,
        heads: Sequence[str],
        untaught: Sequence[str],
        words: int,
        weight: float,
        encoder_weight: float,
        real_words: int,
    ) -> None:
        self.base, self.heads, self.untaught = base, heads, untaught
        self.words, self.real_words = words, real_words
        self.weight, self.encoder_weight = weight, encoder_weight
        self._real: list[Doc] = []
        self._babble: Babble | None = None

    @cached_property
    def _old(self) -> Language:
        return load_pipeline(self.base)

    def __call__(self, nlp: Language, info: dict[str, Any]) -> None:
        rng = random.Random(f"{nlp.config['system']['seed']} {info['step']}")
        self._babble = self._babble or Babble(self._old, known_words(nlp))
        self._pull(nlp, self._babble.docs(self.words, rng), self.heads, self.encoder_weight)
        if self.untaught and self.real_words:
            self._pull(nlp, self._real_docs(nlp, rng), self.untaught, 0)

    def _real_docs(self, nlp: Language, rng: random.Random) -> list[Doc]:
        """Some of the new text, for the heads that it has no labels for."""
        if not self._real:
            config = nlp.config.interpolate()
            (corpus,) = spacy.util.resolve_dot_names(config, [config["training"]["train_corpus"]])
            self._real = [example.reference for example in corpus(nlp)]
        docs, room = [], self.real_words
        while room > 0:
            docs.append(rng.choice(self._real))
            room -= len(docs[-1])
        return docs

    def _pull(self, nlp: Language, docs: list[Doc], heads: Collection[str], encoder_weight: float) -> None:
        tokens = Tokens(docs)
        #: By encoder: its vectors, and those of its old self.
        encoded: dict[int, tuple[Tensor, Tensor]] = {}
        losses = []
        for name in heads:
            head, old_head = _head(nlp, name), _head(self._old, name)
            encoder, old_encoder = _encoder(head), _encoder(old_head)
            if encoder is None or old_encoder is None:
                continue
            if id(encoder) not in encoded:
                with old_encoder.running(len(tokens), None):
                    old = old_encoder.module(tokens)
                with encoder.running(len(tokens), 0.0):
                    encoded[id(encoder)] = new, old = encoder.module(tokens), old.clone()
                distance = (new.float() - old.float()).square().mean(dim=1).sum() / old.float().var()
                losses.append(encoder_weight * distance)
            (new, old), bridge = encoded[id(encoder)], bridge_of(head.model)
            bundle, old_bundle = bridge.module, bridge_of(old_head.model).module
            assert isinstance(bundle, HeadBundle) and isinstance(old_bundle, HeadBundle)
            with bridge.running(len(tokens), 0.0):
                losses.append(self.weight * bundle.drift(new, tokens, old_bundle, old))
        if losses and (loss := sum(losses[1:], losses[0])).requires_grad:
            (loss / len(tokens)).backward()


def _head(nlp: Language, name: str) -> HeadComponent:
    head = nlp.get_pipe(name)
    assert isinstance(head, HeadComponent)
    return head


def _encoder(head: HeadComponent) -> Bridge | None:
    """The shared encoder that the head reads, or its own; `None` if it reads anything else."""
    for layer in head.model.layers:
        if isinstance(layer, Tok2VecListener) and head.encoders:
            return bridge_of(head.encoders[0].model)
        if layer.shims and isinstance(layer.shims[0], Bridge):
            return layer.shims[0]
    return None
