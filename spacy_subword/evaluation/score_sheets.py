"""Evaluations and comparisons laid out as sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from spacy_subword.corpus.annotations import ANNOTATIONS, FEATS, LEMMA, UPOS, WORD_ANNOTATIONS, XPOS
from spacy_subword.evaluation.breakdown import Outcome, ScriptClass, script_classes
from spacy_subword.evaluation.labels import TABLES
from spacy_subword.evaluation.scores import Evaluation
from spacy_subword.evaluation.sheet import Sheet, percent, side_by_side
from spacy_subword.evaluation.significance import Difference

#: The main score of each layer, and spaCy's name for it.
HEADLINES = {a.name: a.score for a in ANNOTATIONS.values() if a in WORD_ANNOTATIONS}
HEADLINES |= {"uas": "dep_uas", "las": "dep_las", "ents_f": "ents_f"}
_PARTS = {"": "", "_known": ", known words", "_unknown": ", unknown words"}
#: What a reader sees for each score, in the order of display.
NAMES = {
    "token_f": "Token F",
    "word_f": "Word F",
    "sents_f": "Sentence F",
    **{a.name + part: a.title + of for a in (UPOS, XPOS, FEATS) for part, of in _PARTS.items()},
    "ufeats": "UFeats",
    "tag": "Whole tag",
    **{LEMMA.name + part: LEMMA.title + of for part, of in _PARTS.items()},
    "lemma_changed": "Lemma, unlike its form",
    "lemma_caseless": "Lemma, caseless",
    "lemma_sentence": "Lemma, whole sentences",
    "uas": "UAS",
    "las": "LAS",
    "ents_p": "Entity precision",
    "ents_r": "Entity recall",
    "ents_f": "Entity F",
    "upos_ece": "Calibration error, UPOS",
    "tag_ece": "Calibration error, whole tag",
    "lemma_ece": "Calibration error, lemma",
    "uas_ece": "Calibration error, head",
    "las_ece": "Calibration error, labelled arc",
    "ents_ece": "Calibration error, entities",
}
#: Shown for a gold word that the pipeline did not cut out of the text, and for a value that it left unset.
UNALIGNED, UNSET = "(no such word)", "_"
_MOST_LABELS = 40
DIFFERENCE_HEADERS = ["A", "B", "B − A", "95% interval", "p"]
SEEDS_DIFFER = (
    "The test is of these two models. Two seeds of one set-up often differ by as much, and significantly; "
    "to choose between set-ups, use crossval with several presets and seeds."
)


def shown(value: str | None) -> str:
    return UNALIGNED if value is None else value or UNSET


def score_sheet(evaluations: Mapping[str, Evaluation]) -> Sheet:
    sheet = side_by_side("Scores (%)", {name: e.scores for name, e in evaluations.items()}, NAMES, percent)
    sheet.rows.insert(0, ["Words", *(f"{len(e.gold.words):,}" for e in evaluations.values())])
    return sheet


def label_sheet(evaluation: Evaluation, key: str, of: str = "", limit: int | None = None) -> Sheet:
    """One of `TABLES`, with its `limit` commonest labels. `of` names the test set."""
    title, heading, counts = TABLES[key]
    scores = counts(evaluation).scores()
    rows = [
        [
            row.label,
            f"{row.support:,}",
            f"{row.predicted:,}",
            *map(percent, (row.precision, row.recall, row.f)),
        ]
        for row in scores[:limit]
    ]
    title += f", the commonest {len(rows)} of {len(scores):,}" * (len(rows) < len(scores)) + f": {of}" * bool(
        of
    )
    return Sheet(title, [heading, "Gold", "Predicted", "Precision", "Recall", "F"], rows)


def terminal_sheets(evaluation: Evaluation, name: str, n_scripts: int) -> list[Sheet]:
    """The breakdowns that fit a terminal. The page and the JSON have the rest."""
    left_out = {"feature_values", *["xpos_tags"] * ("upos" in evaluation.tallies)}
    sheets = [
        label_sheet(evaluation, key, name, None if key == "entity_types" else _MOST_LABELS)
        for key in TABLES
        if key not in left_out
    ]
    classes = script_classes(evaluation) if n_scripts else []
    return [*sheets, worst_script_sheet(f"Scripts with most errors: {name}", classes, n_scripts)]


def script_sheet(title: str, classes: Sequence[ScriptClass]) -> Sheet:
    rows = [
        [row.script, percent(row.share), percent(row.accuracy), f"{row.n_errors:,}", _examples(row.examples)]
        for row in classes
    ]
    return Sheet(title, ["Script", "Share", "Accuracy", "Errors", "Examples"], rows, n_prose=1)


def worst_script_sheet(title: str, classes: Sequence[ScriptClass], limit: int) -> Sheet:
    """The scripts that cost most words, with their wrong words as the examples."""
    worst = sorted((row for row in classes if row.n_errors), key=lambda row: -row.n_errors)[:limit]
    return script_sheet(title, [replace(row, examples=row.errors) for row in worst])


def difference_sheet(title: str, differences: Sequence[Difference]) -> Sheet:
    by_score = {difference.score: difference for difference in differences}
    rows = [[name, *difference_cells(row)] for score, name in NAMES.items() if (row := by_score.get(score))]
    return Sheet(title, ["", *DIFFERENCE_HEADERS], rows)


def difference_cells(row: Difference) -> list[str]:
    cells = [percent(row.first), percent(row.second), f"{100 * row.difference:+.2f}"]
    if row.low is None or row.high is None or row.p_value is None:
        return [*cells, row.test, "–"]
    p_value = "<0.001" if row.p_value < 0.001 else f"{row.p_value:.3f}"
    return [*cells, f"{100 * row.low:+.2f} to {100 * row.high:+.2f}", p_value]


def _examples(outcomes: Sequence[Outcome]) -> str:
    return " · ".join(
        f"{o.form} → {o.gold}" + ("" if o.predicted == o.gold else f" (got {shown(o.predicted)})")
        for o in outcomes
    )
