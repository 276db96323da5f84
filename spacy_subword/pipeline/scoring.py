"""The scores that spaCy's training loop asks components for, under spaCy's names."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.training import Example

from spacy_subword.layers.batch.gold import Gold, read_column, stretches
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.marks import CORPUS
from spacy_subword.text.entities import to_spans

_ACCURACIES = {"upos": "pos_acc", "feats": "morph_acc", "xpos": "tag_acc", "lemma": "lemma_acc"}


def score(examples: Sequence[Example], layers: Sequence[str]) -> dict[str, Any]:
    """Each score is the mean over the corpora that annotate its layer, and `None` if none does."""
    corpora: dict[Any, list[Example]] = {}
    for example in examples:
        corpora.setdefault(example.reference.user_data.get(CORPUS), []).append(example)
    results = [_score_corpus(corpus, layers) for corpus in corpora.values()]
    scores: dict[str, Any] = {}
    for name in results[0] if results else ():
        values = [value for result in results if (value := result[name]) is not None]
        scores[name] = fmean(values) if values else None
    return scores


def _score_corpus(examples: Sequence[Example], layers: Sequence[str]) -> dict[str, float | None]:
    reference = Tokens([example.reference for example in examples])
    predicted = Gold(reference, [example.predicted for example in examples])
    scores: dict[str, float | None] = {}
    for layer in layers:
        if layer in _ACCURACIES:
            pairs = zip(read_column(reference, layer), predicted[layer], strict=True)
            right = [gold == guess for gold, guess in pairs if gold is not None]
            scores[_ACCURACIES[layer]] = fmean(right) if right else None
        elif layer == "entity":
            annotated = {n for n, doc in enumerate(reference.docs) if doc.has_annotation("ENT_IOB")}
            guesses, gold = (_entities(tokens, annotated) for tokens in (predicted.reference, reference))
            scores |= _prf("ents", guesses, gold, bool(annotated))
        else:
            guesses, gold = map(_sentences, (predicted.reference, reference))
            scores |= _prf("sents", guesses, gold, bool((reference.starts < 0).any()))
    return scores


def _entities(tokens: Tokens, docs: set[int]) -> set[Any]:
    places, spans = stretches(tokens), to_spans([tag or "O" for tag in read_column(tokens, "entity")])
    return {(*places[a][:2], places[b - 1][2], label) for a, b, label in spans if places[a][0] in docs}


def _sentences(tokens: Tokens) -> set[Any]:
    places, starts = stretches(tokens), np.flatnonzero(tokens.starts == 1).tolist()
    return {(*places[a][:2], places[b - 1][2]) for a, b in zip(starts, [*starts[1:], 0], strict=False)}


def _prf(name: str, guesses: set[Any], gold: set[Any], annotated: bool) -> dict[str, float | None]:
    counts = PRFScore()
    counts.score_set(guesses, gold)
    values = {"p": counts.precision, "r": counts.recall, "f": counts.fscore}
    return {f"{name}_{letter}": value if annotated else None for letter, value in values.items()}
