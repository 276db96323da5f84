"""Precision, recall and F for each tag, feature, relation, arc length and entity type."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from spacy_subword.corpus.sentence import Column
from spacy_subword.evaluation.flat import NO_HEAD, ROOT
from spacy_subword.evaluation.scores import Evaluation

#: Arcs are grouped by the number of words that they span.
_LENGTHS = {"1": 1, "2": 2, "3-6": 3, "7+": 7}


@dataclass(frozen=True)
class LabelScore:
    label: str
    #: The numbers of gold and of predicted items.
    support: int
    predicted: int
    precision: float
    recall: float
    f: float


class Counts(NamedTuple):
    """Items by label."""

    right: Counter[str]
    gold: Counter[str]
    predicted: Counter[str]

    def regrouped(self, labels: Callable[[str], Iterable[str]]) -> Counts:
        """Each item counted under each of the new labels of its label."""
        result = Counts(Counter(), Counter(), Counter())
        for old, new in zip(self, result, strict=True):
            for label, count in old.items():
                for name in labels(label):
                    new[name] += count
        return result

    def scores(self) -> list[LabelScore]:
        """Commonest first."""
        right, gold, predicted = self
        return [
            LabelScore(
                label,
                gold[label],
                predicted[label],
                precision=right[label] / max(1, predicted[label]),
                recall=right[label] / max(1, gold[label]),
                f=2 * right[label] / (gold[label] + predicted[label]),
            )
            for label in sorted(gold | predicted, key=lambda label: (-gold[label], label))
        ]


def entity_counts(evaluation: Evaluation) -> Counts:
    gold, predicted = evaluation.gold_entities, evaluation.predicted_entities
    sides = set(gold) & set(predicted), gold, predicted
    return Counts(*(Counter(entity.label for entity in side) for side in sides))


def tag_counts(evaluation: Evaluation, layer: str) -> Counts:
    return _word_counts(evaluation, layer, evaluation.gold.columns[layer], evaluation.found.columns[layer])


def feature_value_counts(evaluation: Evaluation) -> Counts:
    """By `Name=Value`. One is right also where the word's other features are wrong."""
    counts = tag_counts(evaluation, "feats").regrouped(lambda feats: feats.split("|"))
    pairs = zip(evaluation.gold.columns["feats"], evaluation.predicted.get("feats", ()), strict=False)
    for (gold, predicted), count in Counter(pairs).items():
        if gold and predicted and gold != predicted:
            counts.right.update(dict.fromkeys(set(gold.split("|")) & set(predicted.split("|")), count))
    return counts


def feature_counts(evaluation: Evaluation) -> Counts:
    return feature_value_counts(evaluation).regrouped(lambda feature: [feature.partition("=")[0]])


def relation_counts(evaluation: Evaluation) -> Counts:
    """Right means both head and relation."""
    return _word_counts(evaluation, "las", evaluation.gold.relations, evaluation.found.relations)


def arc_length_counts(evaluation: Evaluation) -> Counts:
    """Right means the head. A right arc has its gold length, however the words between were cut."""
    gold, found = _lengths(evaluation.gold.heads), _lengths(evaluation.found.heads)
    if tally := evaluation.tallies.get("uas"):
        for word in np.flatnonzero(tally.right).tolist():
            found[evaluation.partners[word]] = gold[word]
    return _word_counts(evaluation, "uas", gold, found)


#: By key in JSON, a table's title, the heading of its labels, and its counts.
TABLES: dict[str, tuple[str, str, Callable[[Evaluation], Counts]]] = {
    "upos_tags": ("UPOS by tag", "Tag", lambda evaluation: tag_counts(evaluation, "upos")),
    "xpos_tags": ("XPOS by tag", "Tag", lambda evaluation: tag_counts(evaluation, "xpos")),
    "features": ("FEATS by feature", "Feature", feature_counts),
    "feature_values": ("FEATS by value", "Value", feature_value_counts),
    "relations": ("Labelled arcs by relation", "Relation", relation_counts),
    "arc_lengths": ("Unlabelled arcs by length", "Length", arc_length_counts),
    "entity_types": ("Entities by type", "Type", entity_counts),
}


def _word_counts(evaluation: Evaluation, score: str, gold: Column, found: Column) -> Counts:
    if not (tally := evaluation.tallies.get(score)):
        return Counts(Counter(), Counter(), Counter())
    sides = (gold, tally.right), (gold, tally.gold), (found, tally.gold[evaluation.owners])
    return Counts(*(Counter(filter(None, compress(labels, mask.tolist()))) for labels, mask in sides))


def _lengths(heads: Sequence[int]) -> Column:
    places = np.array(heads, dtype=int)
    groups = np.searchsorted(list(_LENGTHS.values()), abs(places - np.arange(len(heads))), side="right")
    names = np.array([None, *_LENGTHS], dtype=object)[groups]
    names[places == ROOT], names[places == NO_HEAD] = "root", None
    return names.tolist()
