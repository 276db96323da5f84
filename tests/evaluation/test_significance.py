import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import ttest_rel

from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.evaluation.predict import PipelineOutput
from spacy_subword.evaluation.scores import Evaluation, evaluate
from spacy_subword.evaluation.significance import compare, compare_runs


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


def test_on_one_word_sentences_it_is_mcnemars_exact_test(ruled):
    upos = differences(ruled, {"a": 1, "b": 9, "c": 30}, "ac", "bc")["upos"]
    assert (upos.test, upos.first, upos.second) == ("permutation", 31 / 40, 39 / 40)
    assert upos.p_value == approx(2 * (1 + 10) / 2**10, abs=0.008)


def test_the_interval_is_that_of_the_normal_approximation(ruled):
    upos = differences(ruled, {"a": 40, "b": 80, "c": 280}, "ac", "bc")["upos"]
    margin = 1.96 * ((0.3 - 0.1**2) / 400) ** 0.5
    assert (upos.low, upos.high) == approx((0.1 - margin, 0.1 + margin), abs=0.006)


def test_it_tells_a_real_gap_in_f_from_chance(ruled):
    real = differences(ruled, {"a": 5, "b": 45, "c": 50}, "ac", "bc")["ents_f"]
    assert (real.test, real.p_value, real.low > 0) == ("permutation", 2 / 2001, True)
    chance = differences(ruled, {"a": 24, "b": 26, "c": 50}, "ac", "bc")["ents_f"]
    assert chance.p_value > 0.5
    assert chance.low < 0 < chance.difference < chance.high


def test_a_pipeline_does_not_differ_from_itself(flawed, gold):
    evaluation = evaluate(flawed, gold * 10, raw=True)
    assert {(row.low, row.high, row.p_value) for row in compare(evaluation, evaluation)} == {(0, 0, 1)}


@given(st.integers(0, 9), st.integers(0, 9), st.sampled_from([10, 40, 79, 2000]))
def test_the_interval_leaves_out_zero_exactly_when_p_is_low(n_a, n_b, resamples):
    gold = FlatCorpus.of([Sentence(["w"], upos=["X"])] * 20)
    rights = ([True] * n_a + [False] * n_b, [False] * n_a + [True] * n_b)
    found = [
        FlatCorpus.of([Sentence(["w"], upos=["X" if r else "Y"]) for r in [*right, *[True] * 20][:20]])
        for right in rights
    ]
    for row in compare(*(Evaluation(gold, PipelineOutput(f, f, None)) for f in found), resamples=resamples):
        assert (row.p_value < 0.05) == (not row.low <= 0 <= row.high)


def test_too_few_sentences_give_no_p_value(ruled):
    few = differences(ruled, {"a": 8, "c": 1}, "ac", "c")["ents_f"]
    assert (few.low, few.high, few.p_value, few.test) == (None, None, None, "too few sentences")
    assert differences(ruled, {"a": 3, "c": 500}, "ac", "c")["ents_f"].p_value == approx(2 / 2**3, abs=0.04)


def test_runs_get_a_paired_t_test_that_widens_for_shared_training_data():
    a, b = [0.80, 0.84, 0.81, 0.86], [0.82, 0.85, 0.84, 0.87]
    expected, plain = ttest_rel(b, a), compare_runs("upos", a, b)
    assert (plain.p_value, plain.low, plain.high) == approx(
        (expected.pvalue, *expected.confidence_interval())
    )
    folds = compare_runs("upos", a, b, shared=3 / 4)
    assert folds.high - folds.low == approx(2 * (plain.high - plain.low))
    assert compare_runs("upos", a[:1], b[:1]).p_value is None


def test_only_scores_of_the_same_items_are_compared(flawed, ruled, gold):
    first = evaluate(flawed, gold, known_words={"Ann"})
    second = evaluate(ruled({"saw": {"POS": "VERB"}}), gold, known_words={"saw"})
    assert [row.score for row in compare(first, second)] == ["upos"]


def test_what_cannot_be_compared_is_refused(flawed, ruled, gold):
    with pytest.raises(InputError, match="same sentences"):
        compare(evaluate(flawed, gold), evaluate(flawed, gold[:1]))
    with pytest.raises(InputError, match="nothing that both"):
        compare(evaluate(flawed, gold), evaluate(ruled(), gold))
