"""Self-contained HTML pages of scores and errors, for one pipeline or two."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from spacy import displacy

from spacy_subword.evaluation.breakdown import confusions, outcomes, script_classes
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.evaluation.labels import TABLES
from spacy_subword.evaluation.notes import comparison_notes, notes
from spacy_subword.evaluation.score_sheets import (
    NAMES,
    SEEDS_DIFFER,
    difference_sheet,
    label_sheet,
    score_sheet,
    script_sheet,
    shown,
    worst_script_sheet,
)
from spacy_subword.evaluation.scores import Evaluation, Stretch
from spacy_subword.evaluation.sheet import percent
from spacy_subword.evaluation.significance import Difference
from spacy_subword.files import replacing

N_ROWS = 15
N_LABELS = 100
N_TREES = 8
#: The words in a tree that is drawn. Shorter ones teach little, and come last.
_SHORTEST_TREE, LONGEST_TREE = 5, 60
N_MATRIX_LABELS = 20
#: Words shown on each side of an error.
N_CONTEXT = 12
#: For common labels that displaCy leaves grey.
_COLORS = {"PER": "#aa9cfc", "MISC": "#e4e7d2"}

Comparison = tuple[Evaluation, Evaluation, Sequence[Difference]]


@dataclass(frozen=True)
class Matrix:
    """Gold labels down, predicted labels across. The last column gathers every label that has none."""

    layer: str
    labels: list[str]
    rows: list[list[int]]


def write_report(path: Path, title: str, evaluations: Mapping[str, Evaluation]) -> None:
    """Write a page with the scores of all test sets side by side, and then a section on each."""
    sections = {name: _section(evaluation) for name, evaluation in evaluations.items()}
    _write(path, title=title, scores=score_sheet(evaluations), sections=sections)


def write_comparison(path: Path, title: str, comparisons: Mapping[str, Comparison]) -> None:
    """Write a page with a section on each test set: the differences, and the words on which A and B part."""
    sections = {name: _comparison_section(*comparison) for name, comparison in comparisons.items()}
    _write(path, title=title, scores=None, sections=sections)


def _write(path: Path, **values: Any) -> None:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "shown": shown}
    page = environment.get_template("report.html.jinja").render(names=NAMES, **values)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _section(evaluation: Evaluation) -> dict[str, Any]:
    classes, sides = script_classes(evaluation), {"Predicted": evaluation}
    return {
        "notes": notes(evaluation),
        "calibration": evaluation.calibration,
        "matrix": _matrix(evaluation),
        "sheets": [
            *(label_sheet(evaluation, key, limit=N_LABELS) for key in TABLES),
            script_sheet("Commonest scripts", classes[:N_ROWS]),
            worst_script_sheet("Scripts with most errors", classes, N_ROWS),
        ],
        "errors": {
            f"Commonest errors: {NAMES[layer]}": _errors(evaluation, layer) for layer in evaluation.predicted
        },
        "drawings": {
            "The first sentences with a wrong entity": _entity_drawings(sides),
            "The shortest sentences with a wrong tree": _tree_drawings(sides),
        },
    }


def _comparison_section(a: Evaluation, b: Evaluation, differences: Sequence[Difference]) -> dict[str, Any]:
    errors, sides = {}, {"A": a, "B": b}
    for layer in filter(b.predicted.__contains__, a.predicted):
        for (name, wrong), other in zip(sides.items(), (b, a), strict=True):
            only = other.tallies[layer].right
            count = int((only & ~wrong.tallies[layer].right).sum())
            errors[f"{NAMES[layer]}: only {name} is wrong on {count:,} words"] = _errors(wrong, layer, only)
    return {
        "notes": [*comparison_notes(a, b), SEEDS_DIFFER],
        "calibration": None,
        "matrix": None,
        "sheets": [difference_sheet("Scores (%)", differences)],
        "errors": errors,
        "drawings": {
            "The first sentences whose entities differ": _entity_drawings(sides),
            "The shortest sentences whose trees differ": _tree_drawings(sides),
        },
    }


def _errors(evaluation: Evaluation, layer: str, where: np.ndarray | bool = True) -> list[tuple[Any, ...]]:
    commonest = outcomes(evaluation, layer, wrong_only=True, where=where)[:N_ROWS]
    return [(outcome, *_context(evaluation.gold, outcome.word)) for outcome in commonest]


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


def _entity_drawings(sides: Mapping[str, Evaluation]) -> list[dict[str, Markup]]:
    """Sentences on which the last two of the gold and the pipelines part, each drawn for all of them."""
    if not all(side.scores_entities for side in sides.values()):
        return []
    first = next(iter(sides.values()))
    rows = {"Gold": first.gold_entities} | {name: side.predicted_entities for name, side in sides.items()}
    sentences: dict[range, dict[str, list[Stretch]]] = defaultdict(lambda: {name: [] for name in rows})
    for name, entities in rows.items():
        for entity, word in zip(entities, first.words_at(entities).tolist(), strict=True):
            sentences[first.gold.sentence_at(word)][name].append(entity)
    one, other = list(rows)[-2:]
    parted = sorted(
        (key for key, found in sentences.items() if found[one] != found[other]), key=lambda key: key.start
    )
    return [
        {name: _entities(first.gold, key, found) for name, found in sentences[key].items()}
        for key in parted[:N_ROWS]
    ]


def _tree_drawings(sides: Mapping[str, Evaluation]) -> list[dict[str, Markup]]:
    """Sentences with an arc that the one pipeline has wrong, or that only one of two has right."""
    if not all("las" in side.tallies for side in sides.values()):
        return []
    gold, tallies = next(iter(sides.values())).gold, [side.tallies["las"] for side in sides.values()]
    one, other = [tallies[0].gold, *(tally.right for tally in tallies)][-2:]
    parted = {gold.sentence_at(word) for word in np.flatnonzero(one != other).tolist()}
    fitting = (words for words in parted if len(words) <= LONGEST_TREE)
    shortest = sorted(fitting, key=lambda words: (len(words) < _SHORTEST_TREE, len(words), words.start))
    drawings = []
    for words in shortest[:N_TREES]:
        drawings.append({"Gold": _tree(gold, words)})
        for name, side in sides.items():
            own = np.flatnonzero((side.owners >= words.start) & (side.owners < words.stop)).tolist()
            right = side.tallies["las"].right
            wrong = {
                word for word in own if not right[side.owners[word]] and tallies[0].gold[side.owners[word]]
            }
            drawings[-1][name] = _tree(side.found, range(own[0], own[-1] + 1), wrong) if own else Markup()
    return drawings


def _tree(table: FlatCorpus, words: range, wrong: Container[int] = ()) -> Markup:
    """Words with a `wrong` arc are marked. An arc to a word outside the sentence is left out."""
    arcs = [
        {
            "start": min(word, head) - words.start,
            "end": max(word, head) - words.start,
            "label": str(
                escape(table.relations[word] or "")
            ),  # displaCy escapes the words, but not the labels
            "dir": "left" if word < head else "right",
        }
        for word in words
        if (head := table.heads[word]) in words and head != word
    ]
    drawing = {
        "words": [{"text": table.words[word], "tag": "✗" * (word in wrong)} for word in words],
        "arcs": arcs,
    }
    options = {"compact": True, "distance": 120, "word_spacing": 25}
    return Markup(displacy.render(drawing, style="dep", manual=True, jupyter=False, options=options))


def _entities(gold: FlatCorpus, sentence: range, entities: Sequence[Stretch]) -> Markup:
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
