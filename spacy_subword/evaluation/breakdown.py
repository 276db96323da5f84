"""Where an evaluation's errors lie: by edit script and by word."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from spacy_subword.evaluation.labels import TABLES
from spacy_subword.evaluation.notes import notes
from spacy_subword.evaluation.scores import Evaluation
from spacy_subword.text.udpipe import script_name

N_EXAMPLES = 3


@dataclass(frozen=True)
class Outcome:
    """A word's gold and predicted values. `predicted` is `None` if the pipeline cut the text otherwise."""

    form: str
    gold: str
    predicted: str | None
    count: int
    #: Where in the corpus this first happens.
    word: int


@dataclass(frozen=True)
class ScriptClass:
    """The words whose gold lemma one script makes, judged by the lemma that was predicted."""

    script: str
    count: int
    share: float
    accuracy: float
    n_errors: int
    #: The commonest words, and the commonest wrong ones.
    examples: list[Outcome]
    errors: list[Outcome]


def outcomes(
    evaluation: Evaluation, layer: str, *, wrong_only: bool = False, where: np.ndarray | bool = True
) -> list[Outcome]:
    """Each distinct form with its gold and predicted value, commonest first. `where` picks the words."""
    if not (tally := evaluation.tallies.get(layer)):
        return []
    forms, gold, predicted = (
        evaluation.gold.words,
        evaluation.gold.columns[layer],
        evaluation.predicted[layer],
    )
    places = defaultdict(list)
    for i in np.flatnonzero((tally.gold & ~tally.right if wrong_only else tally.gold) & where).tolist():
        places[forms[i], gold[i] or "", predicted[i]].append(i)
    found = (Outcome(*key, len(words), words[0]) for key, words in places.items())
    return sorted(found, key=lambda outcome: -outcome.count)


def script_classes(evaluation: Evaluation) -> list[ScriptClass]:
    """Lemma accuracy by the gold script, in UDPipe's notation with copying; commonest first."""
    groups = defaultdict(list)
    for outcome in outcomes(evaluation, "lemma"):
        groups[script_name(outcome.form, outcome.gold)].append(outcome)
    total = sum(outcome.count for group in groups.values() for outcome in group)
    classes = []
    for script, group in groups.items():
        errors = [outcome for outcome in group if outcome.predicted != outcome.gold]
        count, n_errors = (sum(outcome.count for outcome in part) for part in (group, errors))
        accuracy, examples = 1 - n_errors / count, (group[:N_EXAMPLES], errors[:N_EXAMPLES])
        classes.append(ScriptClass(script, count, count / total, accuracy, n_errors, *examples))
    return sorted(classes, key=lambda script_class: -script_class.count)


def confusions(evaluation: Evaluation, layer: str) -> Counter[tuple[str, str | None]]:
    """How often each gold value was given each predicted value."""
    pairs = zip(evaluation.gold.columns[layer], evaluation.predicted[layer], strict=True)
    return Counter((gold, predicted) for gold, predicted in pairs if gold is not None)


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "sentences": len(evaluation.gold.bounds) - 1,
        "words": len(evaluation.gold.words),
        "scores": evaluation.scores,
        "support": {name: tally.support for name, tally in evaluation.tallies.items()},
        "notes": notes(evaluation),
        **{key: list(map(asdict, counts(evaluation).scores())) for key, (_, _, counts) in TABLES.items()},
        "scripts": [asdict(row) for row in script_classes(evaluation)],
        "calibration": {name: asdict(calibration) for name, calibration in evaluation.calibration.items()},
    }
