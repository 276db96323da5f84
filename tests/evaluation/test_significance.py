import pytest
from pytest import approx

from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.scores import evaluate
from spacy_subword.evaluation.significance import compare


def differences(ruled, counts, first, second):
    """Compare two pipelines that tag, and find as entities, only the words that each is given."""
    gold = [
        Sentence([w], upos=["NOUN"], entities=[Entity(0, 1, "X")])
        for w, n in counts.items()
        for _ in range(n)
    ]
    pipelines = [
        ruled({w: {"POS": "NOUN"} for w in known}, dict.fromkeys(known, "X")) for known in (first, second)
    ]
    return {row.score: row for row in compare(*(evaluate(nlp, gold) for nlp in pipelines))}


def test_mcnemar_counts_only_the_words_on_which_they_differ(ruled):
    upos = differences(ruled, {"a": 1, "b": 9, "c": 30}, "ac", "bc")["upos"]
    assert (upos.test, upos.first, upos.second) == ("McNemar", 31 / 40, 39 / 40)
    assert upos.p_value == approx(2 * (1 + 10) / 2**10)


def test_the_interval_is_that_of_the_normal_approximation(ruled):
    upos = differences(ruled, {"a": 40, "b": 80, "c": 280}, "ac", "bc")["upos"]
    margin = 1.96 * ((0.3 - 0.1**2) / 400) ** 0.5
    assert (upos.low, upos.high) == approx((0.1 - margin, 0.1 + margin), abs=0.006)


def test_the_bootstrap_tells_a_real_gap_in_f_from_chance(ruled):
    real = differences(ruled, {"a": 5, "b": 45, "c": 50}, "ac", "bc")["ents_f"]
    assert (real.test, real.p_value, real.low > 0) == ("bootstrap", 1 / 2001, True)
    chance = differences(ruled, {"a": 24, "b": 26, "c": 50}, "ac", "bc")["ents_f"]
    assert chance.p_value > 0.5
    assert chance.low < 0 < chance.difference < chance.high


def test_a_pipeline_does_not_differ_from_itself(flawed, gold):
    evaluation = evaluate(flawed, gold, raw=True)
    assert {(row.low, row.high, row.p_value) for row in compare(evaluation, evaluation)} == {(0, 0, 1)}


def test_only_scores_of_the_same_items_are_compared(flawed, ruled, gold):
    first = evaluate(flawed, gold, known_words={"Ann"})
    second = evaluate(ruled({"saw": {"POS": "VERB"}}), gold, known_words={"saw"})
    assert [row.score for row in compare(first, second)] == ["upos"]


def test_what_cannot_be_compared_is_refused(flawed, ruled, gold):
    with pytest.raises(InputError, match="same sentences"):
        compare(evaluate(flawed, gold), evaluate(flawed, gold[:1]))
    with pytest.raises(InputError, match="nothing that both"):
        compare(evaluate(flawed, gold), evaluate(ruled(), gold))
