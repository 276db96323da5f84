"""Sentences to choose the checkpoint by, where there is no dev set."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.splits import duplicate_key

#: A tenth of a corpus is held out, up to this many sentences, in runs that keep their context.
_MOST_HELD_OUT, _RUN = 1000, 5
#: The fields of `Sentence` whose values come from a closed set.
LABELLED = ("upos", "feats", "xpos", "deprels", "entities")


def hold_out(*corpora: Sequence[Sentence]) -> list[tuple[list[Sentence], list[Sentence]]]:
    """Each corpus as a training and a held-out part, the same for every seed.

    All copies of a sentence, in any of the corpora, are on one side. Training keeps at least half of the
    sentences that have a label, so a tiny corpus may have nothing to hold out.
    """
    keys = [list(map(duplicate_key, corpus)) for corpus in corpora]
    labels: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for corpus, own in zip(corpora, keys, strict=True):
        for sentence, key in zip(corpus, own, strict=True):
            labels[key].update((field, label) for field in LABELLED for label in labels_of(sentence, field))
    spare = Counter(label for found in labels.values() for label in found)
    spare = Counter({label: count // 2 for label, count in spare.items()})
    held: set[str] = set()
    for own in keys:
        copies = Counter(own)
        wanted = min(max(len(own) // 10, 1), _MOST_HELD_OUT, len(own) - 1)
        room = wanted - sum(copies[key] for key in held)
        for i in shuffled_runs(len(own), wanted):
            key = own[i]
            if key not in held and copies[key] <= room and all(spare[label] for label in labels[key]):
                held.add(key)
                spare.subtract(labels[key])
                room -= copies[key]
    parts: list[tuple[list[Sentence], list[Sentence]]] = [([], []) for _ in corpora]
    for corpus, own, sides in zip(corpora, keys, parts, strict=True):
        for sentence, key in zip(corpus, own, strict=True):
            sides[key in held].append(sentence)
    return parts


def labels_of(sentence: Sentence, field: str) -> list[str]:
    """The labels in one of the `LABELLED` fields, each as often as it occurs."""
    if field == "entities":
        return [entity.label for entity in sentence.entities or ()]
    return [label for label in getattr(sentence, field) or () if label]


def shuffled_runs(total: int, wanted: int) -> Iterator[int]:
    """All indices below `total`, in an order from whose start `wanted` are to be taken."""
    run = _RUN if wanted >= 10 * _RUN else 1
    starts = list(range(0, total, run))
    random.Random(0).shuffle(starts)
    return (i for start in starts for i in range(start, min(start + run, total)))
