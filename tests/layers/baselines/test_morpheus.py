import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from spacy_subword.layers.batch.gold import Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import head_of
from spacy_subword.text.character_edits import Action, apply_character_edits, character_edits

WORDS = st.text("abAB_ıIiİßΣσς", min_size=1, max_size=8) | st.text(min_size=1, max_size=8)


@pytest.fixture(scope="module")
def morpheus(encoder):
    return {"@architectures": "spacy_subword.Morpheus.v1", "tok2vec": encoder, "hidden_width": 16, "depth": 1}


@given(WORDS, WORDS)
@example("İSTANBUL'DA", "İstanbul")
@example("ΟΔΟΣ", "οδος")
def test_edits_give_back_any_lemma(form, lemma):
    assert apply_character_edits(form, character_edits(form, lemma)) == lemma


def test_edits_reach_inside_a_word():
    edits = character_edits("Raudteed", "raud_tee")
    assert (edits[0], edits[4], edits[7]) == (("", Action.LOWER), ("_", Action.KEEP), ("", Action.DELETE))


def test_a_model_that_deletes_all_spares_unseen_letters_and_whole_words(learn, morpheus):
    nlp = learn(steps=0, lemmatizer=morpheus)
    head = head_of(nlp.get_pipe("subword_lemmatizer").model)
    with torch.no_grad():
        head.output.bias[head.labels.index("+|delete")] = 200
        head.output.bias[head.labels.index("+|keep")] = 100
    assert [token.lemma_ for token in nlp("aжsю tas")] == ["жю", "tas"]


def test_the_lexicon_holds_the_forms_with_one_lemma(learn, morpheus, mistakes):
    assert set(mistakes(learn(steps=0, lemmatizer=morpheus))) == {"saw"}


def test_the_tag_decoder_learns(learn, morpheus, examples):
    losses = []
    for steps in (0, 30):
        nlp = learn(steps=steps, lemmatizer=morpheus)
        model, docs = nlp.get_pipe("subword_lemmatizer").model, [e.reference for e in examples(nlp)]
        vectors = torch.cat([torch.tensor(rows) for rows in model.get_ref("tok2vec").predict(docs)])
        losses.append(head_of(model).tags.loss(vectors, Gold(Tokens(docs), docs)).item())
    assert losses[1] < losses[0] / 10
