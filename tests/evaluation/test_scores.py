from dataclasses import replace

import pytest
from pytest import approx
from spacy.language import Language
from spacy.tokens import Doc

from spacy_subword.corpus.sentence import Entity, Multiword, Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.scores import evaluate

FLAWED = {
    "upos": 8 / 9,
    "feats": 8 / 9,
    "ufeats": 8 / 9,
    "tag": 8 / 9,
    "lemma": 7 / 9,
    "lemma_caseless": 8 / 9,
    "lemma_sentence": 1 / 2,
    "lemma_changed": 2 / 4,
    "ents_p": 1 / 3,
    "ents_r": 1 / 2,
    "ents_f": 2 / 5,
}


def test_gold_words(flawed, gold):
    assert evaluate(flawed, iter(gold)).scores == approx(FLAWED)


def test_joined_sentences_add_sentence_f(flawed, gold):
    assert evaluate(flawed, gold, join=2).scores == approx(FLAWED | {"sents_f": 1})


def test_raw_text_adds_token_and_word_f(flawed, gold):
    expected = FLAWED | {"token_f": 1, "word_f": 1, "sents_f": 1}
    assert evaluate(flawed, gold, raw=True).scores == approx(expected)


def test_sentence_starts_are_not_given_away(ruled, gold):
    headline = Sentence(["News"])
    assert evaluate(ruled(sentences=True), [headline, *gold], join=3).scores == approx({"sents_f": 2 / 5})
    assert evaluate(ruled(), gold, join=2).scores == {}


def test_a_layer_that_the_pipeline_does_not_predict_has_no_score(ruled, gold):
    assert evaluate(ruled({"saw": {"POS": "VERB"}}), gold).scores == approx({"upos": 1 / 9, "tag": 1 / 9})


def test_missing_gold_values_are_not_scored(flawed, gold):
    gold[0].upos = gold[0].feats = gold[1].feats = None
    gold[1].lemmas[:2] = [None, None]
    gold[1].entities = None
    scores = evaluate(flawed, gold).scores
    assert "feats" not in scores
    assert (scores["upos"], scores["lemma"], scores["lemma_sentence"], scores["ents_f"]) == (4 / 5, 1, 1, 1)


def test_unknown_entity_tags_are_not_scored(flawed, gold):
    gold[1].unknown_entities = (0, 1)
    assert evaluate(flawed, gold).scores["ents_p"] == 1 / 2
    gold[1].entities, gold[1].unknown_entities = [], (0, 3)
    assert evaluate(flawed, gold).scores["ents_p"] == 1


def test_an_entity_over_a_known_word_is_scored_wherever_it_starts(ruled):
    gold = [Sentence(["a", "b", "c"], entities=[Entity(2, 3, "X")], unknown_entities=(0,))]
    assert evaluate(ruled(entities={"a b": "X", "c": "X"}), gold).scores["ents_p"] == 1 / 2


def test_unknown_sentence_starts_are_not_scored(ruled, gold):
    paragraph = Sentence(["Go", ".", "Now", "."], unknown_starts=(2,))
    assert evaluate(ruled(sentences=True), [paragraph, *gold], join=3).scores == {"sents_f": 1}
    assert evaluate(ruled(sentences=True), [paragraph] * 2, join=2).scores == {}


def test_a_test_set_with_no_entity_has_a_precision(flawed, gold):
    scores = evaluate(flawed, [Sentence(s.words, entities=[]) for s in gold]).scores
    assert scores == {"ents_p": 0}


def test_a_file_with_no_sentence_breaks_is_named_as_the_cause(flawed, gold):
    flawed.max_length = 10
    with pytest.raises(InputError, match="lack the blank lines"):
        evaluate(flawed, gold[:1], raw=True)


def test_known_words_come_from_the_caller_or_else_the_pipeline(confident, gold):
    scores = evaluate(confident, gold).scores
    assert [scores[name] for name in ("upos_known", "upos_unknown", "lemma_known")] == [1, 3 / 4, 4 / 5]
    scores = evaluate(confident, gold, known_words={"left"}).scores
    assert (scores["upos_known"], scores["upos_unknown"]) == (0, 1)
    assert "upos_known" not in evaluate(confident, gold, known_words=set()).scores


@pytest.mark.parametrize("raw", [False, True])
def test_confidence_is_switched_on_scored_and_restored(confident, gold, raw):
    scores = evaluate(confident, gold, raw=raw, confidence=True).scores
    errors = {name: score for name, score in scores.items() if name.endswith("_ece")}
    assert errors == approx({"upos_ece": 0.95 - 8 / 9, "lemma_ece": 7 / 9 - 0.5, "ents_ece": 0.75 - 1 / 3})
    assert confident.get_pipe("test_confident").confidence is False
    assert "upos_ece" not in evaluate(confident, gold).scores


def test_confidence_is_restored_after_a_failure(confident, gold):
    confident.max_length = 10
    with pytest.raises(InputError, match="join fewer"):
        evaluate(confident, gold, raw=True, confidence=True)
    assert confident.get_pipe("test_confident").confidence is False


def test_a_pipeline_that_merges_tokens_is_aligned(ruled, gold):
    nlp = ruled({"Dogs": {"POS": "NOUN"}, ".": {"POS": "PUNCT"}}, {"New York": "LOC"})
    nlp.add_pipe("merge_entities")
    scores = evaluate(nlp, gold).scores
    assert (scores["upos"], scores["ents_p"]) == approx((2 * 3 / (9 + 8), 1))


def test_an_entity_is_right_however_it_is_tokenized(ruled):
    gold = [Sentence(["in", "Hà Nội"], [True, False], entities=[Entity(1, 2, "LOC")])]
    scores = evaluate(ruled(entities={"Hà Nội": "LOC"}), gold, raw=True).scores
    assert (scores["token_f"], scores["ents_f"]) == (2 / 5, 1)


def test_a_predicted_sentence_start_does_not_cut_an_entity(ruled):
    gold = [Sentence(["Yahoo", "!", "News"], entities=[Entity(0, 3, "ORG")])]
    assert evaluate(ruled(entities={"Yahoo ! News": "ORG"}, sentences=True), gold).scores["ents_f"] == 1


@Language.component("test_expand_zum")
def expand_zum(doc):
    doc._.contractions = [(0, [("Zu", None, "ADP", None, None), ("dem", None, "DET", None, None)])]
    return doc


def test_contractions_count_once_as_tokens_and_twice_as_words(ruled):
    words, upos = ["Zu", "dem", "Hafen"], ["ADP", "DET", "NOUN"]
    gold = [Sentence(words, [True] * 3, upos=upos, multiwords=[Multiword(0, 2, "Zum")])]
    nlp = ruled({"Zum": {"POS": "ADP"}, "Hafen": {"POS": "NOUN"}})
    assert evaluate(nlp, gold, raw=True).scores == {"token_f": 1, "word_f": 0.4, "upos": 0.4, "tag": 0.4}
    nlp.add_pipe("test_expand_zum")
    assert evaluate(nlp, gold, raw=True).scores == {"token_f": 1, "word_f": 1, "upos": 1, "tag": 1}


def test_a_file_without_spacing_has_no_token_score(flawed, gold):
    assert "token_f" not in evaluate(flawed, [replace(s, spaces=None) for s in gold], raw=True).scores


def test_a_tokenizer_that_changes_the_text_is_refused(ruled, gold):
    nlp = ruled()
    nlp.tokenizer = lambda text: Doc(nlp.vocab, words=text.lower().split())
    with pytest.raises(InputError, match=r"changes the text.*'Annsaw"):
        evaluate(nlp, gold, raw=True)


def test_nothing_to_evaluate(ruled, gold):
    with pytest.raises(InputError, match="no sentences"):
        evaluate(ruled(), [Sentence([" "])])
    with pytest.raises(InputError, match="at least one"):
        evaluate(ruled(), gold, join=0)


@Language.component("test_lemma_from_tags")
def lemma_from_tags(doc):
    assert not doc.has_annotation("LEMMA") and not doc.has_annotation("ENT_IOB")
    for token in doc:
        token.lemma_ = f"{token.pos_} {token.tag_} {token.morph}"
    return doc


def test_gold_tags_win_over_a_tagger_and_are_not_scored(ruled):
    gold = Sentence(["left", "a"], upos=["VERB", None], xpos=["VBD", "DT"], feats=["Tense=Past", ""])
    gold.lemmas, gold.entities = ["VERB VBD Tense=Past", "DET DT "], [Entity(0, 1, "X")]
    nlp = ruled({"left": {"POS": "ADJ", "TAG": "JJ"}, "a": {"POS": "DET", "MORPH": "Number=Sing"}})
    nlp.add_pipe("test_lemma_from_tags")
    assert evaluate(nlp, [gold]).scores["lemma"] == 0
    names = ["lemma", "lemma_caseless", "lemma_sentence", "lemma_changed"]
    assert evaluate(nlp, [gold], gold_tags=True).scores == dict.fromkeys(names, 1)


def test_gold_tags_that_cannot_be_given(flawed, ruled, gold):
    with pytest.raises(InputError, match="raw text"):
        evaluate(flawed, gold, gold_tags=True, raw=True)
    with pytest.raises(InputError, match="no gold tags"):
        evaluate(flawed, [Sentence(["a"], lemmas=["a"])], gold_tags=True)
    nlp = ruled(entities={"New York": "LOC"})
    nlp.add_pipe("merge_entities")
    with pytest.raises(InputError, match="merge_entities merges or splits"):
        evaluate(nlp, gold, gold_tags=True)
