"""The scores that spaCy's training loop asks components for: those of `evaluation`, under spaCy's names."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from spacy.training import Example

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.evaluation.predict import PipelineOutput
from spacy_subword.evaluation.scores import Evaluation
from spacy_subword.marks import CORPUS

_SPANS = {"entity": "ents", "sentence": "sents"}


def score(examples: Sequence[Example], layers: Sequence[str]) -> dict[str, Any]:
    """Each score is the mean over the corpora that annotate its layer, and `None` if none does."""
    corpora: dict[Any, list[Example]] = {}
    for example in examples:
        corpora.setdefault(example.reference.user_data.get(CORPUS), []).append(example)
    tallies = [_evaluate(corpus, layers).tallies for corpus in corpora.values()]
    wanted = {a.score: (a.name, "f") for a in WORD_ANNOTATIONS if a.name in layers}
    for name in filter(None, map(_SPANS.get, layers)):
        wanted |= {f"{name}_{kind[0]}": (f"{name}_f", kind) for kind in ("precision", "recall", "f")}
    found = {
        key: [getattr(t[name], kind) for t in tallies if name in t] for key, (name, kind) in wanted.items()
    }
    return {key: fmean(values) if values else None for key, values in found.items()}


def _evaluate(examples: Sequence[Example], layers: Sequence[str]) -> Evaluation:
    gold = FlatCorpus.of_docs([example.reference for example in examples], layers)
    found = FlatCorpus.of_docs([example.predicted for example in examples], layers)
    sentences = "sentence" in layers and any(e.reference.has_annotation("SENT_START") for e in examples)
    return Evaluation(gold, PipelineOutput(found, found, found.bounds[:-1]), sentences=sentences, brief=True)
