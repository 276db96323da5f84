"""A teacher's labels, held to the label sets of the gold data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from spacy_subword.corpus.read import Report
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.training.data.facts import foreign_labels, label_counts, named
from spacy_subword.training.data.holdout import LABELLED

#: A teacher's tag set is judged by this many of its first sentences.
_SAMPLE = 500


def in_scheme(labelled: Iterator[Sentence], gold: Sequence[Sentence], report: Report) -> Iterator[Sentence]:
    """The teacher's sentences, less the labels that are from another scheme than the gold data's.

    A tag set that differs is left out whole. An entity of a type that the gold data lacks becomes unknown.
    """
    sample = list(islice(labelled, _SAMPLE))
    dropped: dict[str, Any] = {}
    for field in LABELLED:
        foreign = foreign_labels(label_counts(sample, field), label_counts(gold, field), field)
        if foreign and field != "entities":
            dropped |= dict.fromkeys(["heads", field] if field == "deprels" else [field])
            report(f"Left out the teacher's {field} labels, since the gold data has no {named(foreign)}")
    types, others = label_counts(gold, "entities"), Counter[str]()
    for sentence in chain(sample, labelled):
        sentence = replace(sentence, **dropped)
        if types and (unknown := [entity for entity in sentence.entities or () if entity.label not in types]):
            others.update(entity.label for entity in unknown)
            sentence.entities = [entity for entity in sentence.entities or () if entity.label in types]
            sentence.unknown_entities = tuple(i for start, end, _ in unknown for i in range(start, end))
        yield sentence
    if others:
        report(f"Left out the teacher's entities of types that the gold data lacks: {named([*others])}")
