"""One self-contained HTML page of scores and errors."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from spacy import displacy

from spacy_subword.evaluation.breakdown import confusions, outcomes, script_classes
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.evaluation.score_sheets import (
    NAMES,
    entity_sheet,
    score_sheet,
    script_sheet,
    shown,
    worst_script_sheet,
)
from spacy_subword.evaluation.scores import Evaluation, Stretch
from spacy_subword.evaluation.sheet import percent
from spacy_subword.files import replacing

N_ROWS = 15
N_MATRIX_LABELS = 20
#: Words shown on each side of an error.
N_CONTEXT = 12
#: For common labels that displaCy leaves grey.
_COLORS = {"PER": "#aa9cfc", "MISC": "#e4e7d2"}


@dataclass(frozen=True)
class Matrix:
    """Gold labels down, predicted labels across. The last column gathers every label that has none."""

    layer: str
    labels: list[str]
    rows: list[list[int]]


def write_report(path: Path, title: str, evaluations: Mapping[str, Evaluation]) -> None:
    """Write a page with the scores of all test sets side by side, and then a section on each."""
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "shown": shown}
    page = environment.get_template("report.html.jinja").render(
        title=title,
        names=NAMES,
        scores=score_sheet(evaluations),
        sections={name: _section(evaluation) for name, evaluation in evaluations.items()},
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _section(evaluation: Evaluation) -> dict[str, Any]:
    classes = script_classes(evaluation)
    return {
        "calibration": evaluation.calibration,
        "matrix": _matrix(evaluation),
        "sheets": [
            script_sheet("Commonest scripts", classes[:N_ROWS]),
            worst_script_sheet("Scripts with most errors", classes, N_ROWS),
            entity_sheet("Entities by type", evaluation),
        ],
        "errors": {
            layer: [
                (outcome, *_context(evaluation.gold, outcome.word))
                for outcome in outcomes(evaluation, layer, wrong_only=True)[:N_ROWS]
            ]
            for layer in evaluation.predicted
        },
        "entities": _entity_errors(evaluation),
    }


def _matrix(evaluation: Evaluation) -> Matrix | None:
    layer = next((layer for layer in ("upos", "xpos") if layer in evaluation.predicted), None)
    if layer is None:
        return None
    pairs = confusions(evaluation, layer)
    totals = Counter(value for value in evaluation.gold.columns[layer] if value is not None)
    labels = [label for label, _ in totals.most_common(N_MATRIX_LABELS)]
    rows = [[pairs[gold, predicted] for predicted in labels] for gold in labels]
    return Matrix(
        layer, labels, [[*row, totals[gold] - sum(row)] for gold, row in zip(labels, rows, strict=True)]
    )


def _context(gold: FlatCorpus, word: int) -> tuple[str, str]:
    sentence = gold.sentence_at(word)
    start, stop = max(sentence.start, word - N_CONTEXT), min(sentence.stop, word + 1 + N_CONTEXT)
    before, after = " ".join(gold.words[start:word]), " ".join(gold.words[word + 1 : stop])
    return "… " * (start > sentence.start) + before, after + " …" * (stop < sentence.stop)


def _entity_errors(evaluation: Evaluation) -> list[tuple[Markup, ...]]:
    """The first sentences with a wrong entity, each drawn with its gold and its predicted entities."""
    sentences: dict[range, tuple[list[Stretch], list[Stretch]]] = defaultdict(lambda: ([], []))
    for side, entities in enumerate((evaluation.gold_entities, evaluation.predicted_entities)):
        for entity, word in zip(entities, evaluation.words_at(entities).tolist(), strict=True):
            sentences[evaluation.gold.sentence_at(word)][side].append(entity)
    wrong = sorted((key for key, (a, b) in sentences.items() if set(a) != set(b)), key=lambda key: key.start)
    return [tuple(_displacy(evaluation.gold, key, side) for side in sentences[key]) for key in wrong[:N_ROWS]]


def _displacy(gold: FlatCorpus, sentence: range, entities: Sequence[Stretch]) -> Markup:
    text = " ".join(filter(None, gold.forms[sentence.start : sentence.stop]))
    places = [at for at, character in enumerate(text) if not character.isspace()]
    offset = int(gold.token_spans[sentence.start, 0])
    # displaCy escapes the text, but not the labels.
    marks = [
        {"start": covered[0], "end": covered[-1] + 1, "label": str(escape(label))}
        for start, end, label in entities
        if (covered := places[start - offset : end - offset])
    ]
    drawing, options = {"text": text, "ents": marks}, {"colors": _COLORS}
    return Markup(displacy.render(drawing, style="ent", manual=True, jupyter=False, options=options))
