from dataclasses import replace

from pytest import approx
from spacy.language import Language

from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.evaluation.labels import TABLES
from spacy_subword.evaluation.notes import notes
from spacy_subword.evaluation.scores import evaluate


def table(evaluation, key):
    return {row.label: (row.precision, row.recall) for row in TABLES[key][2](evaluation).scores()}


def test_each_tag_has_its_precision_and_recall(flawed, gold):
    tags = table(evaluate(flawed, gold), "upos_tags")
    assert (tags["VERB"], tags["ADJ"], tags["PROPN"]) == ((1, 0.5), (0, 0), (1, 1))


def test_a_feature_is_right_although_its_neighbour_is_wrong(ruled):
    gold = [Sentence(["a", "b"], feats=["Case=Nom|Number=Sing", ""])]
    evaluation = evaluate(
        ruled({"a": {"MORPH": "Case=Acc|Number=Sing"}, "b": {"MORPH": "Number=Sing"}}), gold
    )
    assert table(evaluation, "features") == {"Case": (0, 0), "Number": (0.5, 1)}
    assert table(evaluation, "feature_values").keys() == {"Case=Nom", "Case=Acc", "Number=Sing"}


@Language.component("test_chain")
def chain(doc):
    """Each word is the subject of the next."""
    for token in doc:
        token.head, token.dep_ = (
            (doc[token.i + 1], "nsubj:pass") if token.i + 1 < len(doc) else (token, "ROOT")
        )
    return doc


def test_trees_by_relation_and_by_length(ruled):
    gold = [
        Sentence(list("abcd"), heads=[2, 4, 4, 0], deprels=["nsubj", "nsubj", "obj", "root"], upos=["X"] * 4)
    ]
    nlp = ruled()
    nlp.add_pipe("test_chain")
    for options in ({}, {"raw": True}, {"gold_tags": True}):
        evaluation = evaluate(nlp, gold, **options)
        assert (evaluation.scores["uas"], evaluation.scores["las"]) == (3 / 4, 2 / 4)
        assert table(evaluation, "relations") == {
            "nsubj": approx((1 / 3, 1 / 2)),
            "obj": (0, 0),
            "root": (1, 1),
        }
        assert table(evaluation, "arc_lengths") == {"1": approx((2 / 3, 1)), "2": (0, 0), "root": (1, 1)}
    gold[0].heads[1] = gold[0].deprels[1] = None
    assert evaluate(nlp, gold).scores == approx({"uas": 1, "las": 2 / 3})


def test_label_sets_that_differ_are_named(flawed, gold):
    assert notes(evaluate(flawed, gold)) == []
    gold[0].entities, gold[1].entities = [Entity(0, 1, "PERSON")], [Entity(2, 4, "LOC")]
    assert notes(evaluate(flawed, gold)) == [
        "50% of the gold entities have labels that the pipeline lacks: PERSON.",
        "67% of the predicted entities have labels that the corpus lacks: PER.",
    ]


def test_a_label_that_the_pipeline_has_but_misses_is_no_other_label_set(ruled, gold):
    nlp = ruled(entities={"Ann": "PER", "Paris": "LOC"})
    assert notes(evaluate(nlp, [Sentence(s.words, entities=s.entities) for s in gold])) == []


def test_layers_that_are_not_scored_are_named(flawed, gold):
    corpus = [replace(s, lemmas=None, xpos=s.upos, entities=[]) for s in gold]
    assert notes(evaluate(flawed, corpus, raw=True)) == [
        "Not scored, as the pipeline does not predict them: XPOS.",
        "Not scored, as the corpus does not annotate them: Lemma.",
        "The corpus has no entity, so there is no recall or F. The pipeline finds 3.",
    ]
