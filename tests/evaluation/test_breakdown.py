from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from seqeval.metrics import sequence_labeling as seqeval

from spacy_subword.corpus.sentence import Sentence
from spacy_subword.evaluation.breakdown import Outcome, confusions, outcomes, script_classes
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.evaluation.labels import entity_counts
from spacy_subword.evaluation.predict import PipelineOutput
from spacy_subword.evaluation.scores import Evaluation, evaluate


def test_scripts_are_judged_by_the_decoded_lemma(flawed, gold):
    classes = script_classes(evaluate(flawed, gold))
    assert [(row.script, row.count, row.accuracy) for row in classes] == [
        ("↑0¦↓1;d¦", 3, 1),
        ("↓0;d¦", 2, 1),
        ("↓0;d¦-", 2, 0.5),
        ("↓0;d¦--+e+e", 1, 1),
        ("↓0;d¦--+a+v+e", 1, 0),
    ]
    assert classes[2].share == 2 / 9
    assert [example.form for example in classes[2].examples] == ["dogs", "Dogs"]
    assert classes[2].errors == [Outcome("Dogs", "dog", "Dog", count=1, word=4)]


def test_errors_come_commonest_first(flawed, gold):
    evaluation = evaluate(flawed, [*gold, Sentence(["left"], lemmas=["leave"])])
    assert outcomes(evaluation, "lemma", wrong_only=True) == [
        Outcome("left", "leave", "left", count=2, word=5),
        Outcome("Dogs", "dog", "Dog", count=1, word=4),
    ]
    assert confusions(evaluation, "upos")["VERB", "ADJ"] == 1
    assert confusions(evaluation, "upos").total() == 9


TAGS = st.sampled_from(["O", "O", "B-PER", "I-PER", "B-LOC", "I-LOC"])


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=6), max_size=4))
def test_entity_scores_equal_those_of_seqeval(rows):

    def table(side):
        spans = [[(i, j + 1, label) for label, i, j in seqeval.get_entities(tags)] for tags in side]
        return FlatCorpus.of(
            [Sentence(["w"] * len(tags), entities=s) for tags, s in zip(side, spans, strict=True)]
        )

    gold, predicted = ([[pair[side] for pair in row] for row in [[("B-PER", "O")], *rows]] for side in (0, 1))
    evaluation = Evaluation(table(gold), PipelineOutput(table(predicted), table(predicted), None))
    report = seqeval.classification_report(gold, predicted, output_dict=True, zero_division=0)
    expected = {label: list(row.values()) for label, row in report.items()}
    assert list(evaluation.scores.values()) == approx(expected["micro avg"][:3])
    assert {
        row.label: approx([row.precision, row.recall, row.f, row.support])
        for row in entity_counts(evaluation).scores()
    } == {label: row for label, row in expected.items() if "avg" not in label}
