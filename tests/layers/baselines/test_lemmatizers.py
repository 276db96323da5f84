"""What holds for the perceptron, Morpheus and the CRF lemmatizer alike."""

from unicodedata import normalize

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam

from spacy_subword.layers.bridge.head import head_of


@pytest.fixture(scope="module", params=["gs", "mm", "Morpheus", "CRFLemmatizer"])
def model(request, encoder):
    if request.param in ("gs", "mm"):
        return {"@architectures": "spacy_subword.PerceptronLemmatizer.v1", "features": request.param}
    own = {"hidden_width": 16, "depth": 1, "lexicon": False} if request.param == "Morpheus" else {}
    return {"@architectures": f"spacy_subword.{request.param}.v1", "tok2vec": encoder, **own}


@pytest.fixture(scope="module")
def nlp(learn, model):
    return learn(steps=50, gold_tags=True, lemmatizer=model)


def nouns(nlp, words):
    return nlp(Doc(nlp.vocab, words, pos=["NOUN"] * len(words)))


def test_a_small_corpus_is_learnt(nlp, mistakes):
    assert mistakes(nlp, gold_tags=True) == []


def test_a_loaded_model_gives_the_same_lemmas_and_confidence(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    outputs = []
    for pipeline in (nlp, spacy.load(tmp_path)):
        lemmatizer = pipeline.get_pipe("subword_lemmatizer")
        assert nouns(pipeline, ["cats"])[0]._.lemma_confidence is None
        lemmatizer.confidence = True
        outputs.append([(t.lemma_, t._.lemma_confidence) for t in nouns(pipeline, ["Hats", "saw", "talked"])])
        lemmatizer.confidence = False
    assert outputs[0] == outputs[1]
    assert all(0 < sure <= 1 for _, sure in outputs[0])


def test_no_lemma_is_empty(nlp):
    assert all(token.lemma_ for token in nouns(nlp, ["s", "ed", "e", "d", " ", "\u0301", "İ"]))


def test_decomposed_text_gets_a_decomposed_lemma(nlp):
    composed, decomposed = (nouns(nlp, [normalize(form, "écats")])[0].lemma_ for form in ("NFC", "NFD"))
    assert decomposed == normalize("NFD", composed) != composed


def test_words_without_a_lemma_teach_nothing(nlp):
    doc = Doc(nlp.vocab, ["cats", "saw"], pos=["NOUN", "VERB"])
    loaded = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    losses = loaded.update([Example(doc, Doc(nlp.vocab, ["cats", "saw"]))], sgd=Adam())
    assert losses["subword_lemmatizer"] == pytest.approx(0, abs=1e-6)


def test_fine_tuning_adds_labels_and_keeps_what_was_learnt(nlp, examples, mistakes, tmp_path):
    nlp.to_disk(tmp_path)
    tuned = spacy.util.load_model_from_config(nlp.config)
    lemmatizer, corpus = tuned.get_pipe("subword_lemmatizer"), examples(tuned, True, ["mice/mouse/NOUN"])
    lemmatizer.initialize(lambda: corpus, nlp=tuned, start_from=str(tmp_path))
    before = head_of(nlp.get_pipe("subword_lemmatizer").model).labels
    assert list(lemmatizer.labels[: len(before)]) == before != list(lemmatizer.labels)
    assert mistakes(tuned, gold_tags=True) == []


def test_updates_add_the_labels_that_they_need(model, examples):
    nlp = spacy.blank("xx")
    nlp.add_pipe("subword_lemmatizer", config={"model": model})
    nlp.initialize()
    corpus, optimizer = examples(nlp, True, ["mice/mouse/NOUN"]), Adam(0.02)
    for _ in range(25):
        nlp.update(corpus, sgd=optimizer)
    assert nouns(nlp, ["mice"])[0].lemma_ == "mouse"
