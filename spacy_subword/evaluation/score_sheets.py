"""Evaluations and comparisons laid out as sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from spacy_subword.corpus.annotations import ANNOTATIONS, FEATS, LEMMA, UPOS, WORD_ANNOTATIONS, XPOS
from spacy_subword.evaluation.breakdown import Outcome, ScriptClass, entity_types
from spacy_subword.evaluation.scores import Evaluation
from spacy_subword.evaluation.sheet import Sheet, percent, side_by_side
from spacy_subword.evaluation.significance import Difference

#: The main score of each layer, and spaCy's name for it.
HEADLINES = {a.name if a in WORD_ANNOTATIONS else a.score: a.score for a in ANNOTATIONS.values()}
_PARTS = {"": "", "_known": ", known words", "_unknown": ", unknown words"}
#: What a reader sees for each score, in the order of display.
NAMES = {
    "token_f": "Token F",
    "word_f": "Word F",
    "sents_f": "Sentence F",
    **{a.name + part: a.title + of for a in (UPOS, XPOS, FEATS) for part, of in _PARTS.items()},
    "tag": "Whole tag",
    **{LEMMA.name + part: LEMMA.title + of for part, of in _PARTS.items()},
    "lemma_changed": "Lemma, unlike its form",
    "lemma_caseless": "Lemma, caseless",
    "lemma_sentence": "Lemma, whole sentences",
    "ents_p": "Entity precision",
    "ents_r": "Entity recall",
    "ents_f": "Entity F",
    "upos_ece": "Calibration error, UPOS",
    "tag_ece": "Calibration error, whole tag",
    "lemma_ece": "Calibration error, lemma",
    "ents_ece": "Calibration error, entities",
}
#: Shown for a gold word that the pipeline did not cut out of the text, and for a value that it left unset.
UNALIGNED, UNSET = "(no such word)", "_"


def shown(value: str | None) -> str:
    return UNALIGNED if value is None else value or UNSET


def score_sheet(evaluations: Mapping[str, Evaluation]) -> Sheet:
    sheet = side_by_side("Scores (%)", {name: e.scores for name, e in evaluations.items()}, NAMES, percent)
    sheet.rows.insert(0, ["Words", *(f"{len(e.gold.words):,}" for e in evaluations.values())])
    return sheet


def entity_sheet(title: str, evaluation: Evaluation) -> Sheet:
    rows = [
        [row.label, f"{row.support:,}", *map(percent, (row.precision, row.recall, row.f))]
        for row in entity_types(evaluation)
    ]
    return Sheet(title, ["Type", "Gold", "Precision", "Recall", "F"], rows)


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
    rows = [
        [
            name,
            percent(row.first),
            percent(row.second),
            f"{100 * row.difference:+.2f}",
            f"{100 * row.low:+.2f} to {100 * row.high:+.2f}",
            "<0.001" if row.p_value < 0.001 else f"{row.p_value:.3f}",
            row.test,
        ]
        for score, name in NAMES.items()
        if (row := by_score.get(score))
    ]
    return Sheet(title, ["", "A", "B", "B − A", "95% interval", "p", "Test"], rows, n_prose=1)


def _examples(outcomes: Sequence[Outcome]) -> str:
    return " · ".join(
        f"{o.form} → {o.gold}" + ("" if o.predicted == o.gold else f" (got {shown(o.predicted)})")
        for o in outcomes
    )
