"""The scores that spaCy's training loop asks components for: those of `evaluation`, under spaCy's names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from spacy.training import Example

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.evaluation.labels import Counts, LabelScore, entity_counts, feature_counts, relation_counts
from spacy_subword.evaluation.predict import PipelineOutput
from spacy_subword.evaluation.scores import Evaluation
from spacy_subword.marks import CORPUS

_PRF = {"p": "precision", "r": "recall", "f": "f"}
#: By layer, each of spaCy's names with the tally and the measure that it stands for.
_SCORES = {
    **{a.name: {a.score: (a.name, "f")} for a in WORD_ANNOTATIONS},
    "entity": {f"ents_{letter}": ("ents_f", measure) for letter, measure in _PRF.items()},
    "sentence": {f"sents_{letter}": ("sents_f", measure) for letter, measure in _PRF.items()},
    "tree": {"dep_uas": ("uas", "f"), "dep_las": ("las", "f")},
}
_BY_LABEL = {
    "feats": ("morph_per_feat", feature_counts),
    "entity": ("ents_per_type", entity_counts),
    "tree": ("dep_las_per_type", relation_counts),
}


def score(examples: Sequence[Example], layers: Sequence[str]) -> dict[str, Any]:
    """Each score is the mean over the corpora that annotate its layer, and `None` if none does.

    Scores by label, and `morph_micro_*`, pool the corpora.
    """
    corpora: dict[Any, list[Example]] = {}
    for example in examples:
        corpora.setdefault(example.reference.user_data.get(CORPUS), []).append(example)
    evaluations = [_evaluate(corpus, layers) for corpus in corpora.values()]
    scores: dict[str, Any] = {}
    for layer in layers:
        for key, (name, measure) in _SCORES[layer].items():
            values = [getattr(e.tallies[name], measure) for e in evaluations if name in e.tallies]
            scores[key] = fmean(values) if values else None
        if layer in _BY_LABEL:
            key, count = _BY_LABEL[layer]
            counts = _pooled(map(count, evaluations))
            scores[key] = {row.label: _prf(row) for row in counts.scores()} or None
            if layer == "feats":
                micro = [_prf(row) for row in counts.regrouped(lambda _: ["all"]).scores()]
                scores |= {f"morph_micro_{letter}": micro[0][letter] if micro else None for letter in _PRF}
    return scores


def _evaluate(examples: Sequence[Example], layers: Sequence[str]) -> Evaluation:
    gold = FlatCorpus.of_docs([example.reference for example in examples], layers)
    found = FlatCorpus.of_docs([example.predicted for example in examples], layers)
    sentences = "sentence" in layers and any(e.reference.has_annotation("SENT_START") for e in examples)
    return Evaluation(gold, PipelineOutput(found, found, found.bounds[:-1]), sentences=sentences, brief=True)


def _pooled(parts: Iterable[Counts]) -> Counts:
    total = Counts(Counter(), Counter(), Counter())
    for part in parts:
        for pooled, counts in zip(total, part, strict=True):
            pooled.update(counts)
    return total


def _prf(row: LabelScore) -> dict[str, float]:
    return {letter: getattr(row, measure) for letter, measure in _PRF.items()}
