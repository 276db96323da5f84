import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.encoders.morphology import build_morphology, current_labels

MORPHOLOGY = {"@architectures": "spacy_subword.Morphology.v1"}
LISTENER = {"@architectures": "spacy_subword.Listener.v1"}
VOCAB = spacy.blank("xx").vocab


def lemmatizer(tok2vec):
    return {"@architectures": "spacy_subword.ScriptLemmatizer.v1", "tok2vec": tok2vec, "lexicon": False}


def beside(layer):
    return {"@layers": "concatenate.v1", "*": {"encoder": layer, "morphology": MORPHOLOGY}}


def test_labels_come_from_ud_or_unimorph_tags():
    ud = Doc(VOCAB, ["ev", " "], pos=["NOUN", "SPACE"], morphs=["Case=Nom|Number=Sing|Person=3", ""])
    docs = [ud, Doc(VOCAB, []), Doc(VOCAB, ["ev", "."], tags=["3;SG;N;NOM", ""]), Doc(VOCAB, ["!"])]
    assert current_labels(Tokens(docs), "upos+case+number") == [
        "NOUN|Case=Nom|Number=Sing",
        "N|NOM|SG",
        "",
        "",
    ]


def test_a_doc_without_tags_is_refused_unless_none_are_read():
    docs = [Doc(VOCAB, ["cats"], pos=["NOUN"]), Doc(VOCAB, ["Dogs", "."])]
    with pytest.raises(InputError, match=r"starts with 'Dogs' has none.*--gold-tags"):
        build_morphology().initialize(X=docs).predict(docs)
    assert build_morphology("none", width=4).initialize(X=docs).predict(docs)[1].shape == (2, 4)


@pytest.mark.parametrize("place", ["head", "meta-LSTM"])
def test_gold_tags_decide_a_lemma(learn, encoder, tmp_path, place):
    inside = encoder | {"*": encoder["*"] | {"morphology": MORPHOLOGY}}
    learn(
        steps=20,
        gold_tags=True,
        sentences=["saw/see/VERB", "saw/saw/NOUN"],
        encoder=encoder if place == "head" else inside,
        lemmatizer=lemmatizer(beside(LISTENER) if place == "head" else LISTENER),
    ).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert [nlp(Doc(nlp.vocab, ["saw"], pos=[pos]))[0].lemma_ for pos in ("VERB", "NOUN")] == ["see", "saw"]


def test_a_tagger_annotates_while_its_encoder_learns(learn, encoder, mistakes):
    settings = {
        "annotates": ["subword_encoder", "subword_tagger"],
        "encoder": encoder,
        "tagger": {"@architectures": "spacy_subword.Tagger.v1", "tok2vec": LISTENER},
        "lemmatizer": lemmatizer(beside(LISTENER)),
    }
    untrained, nlp = learn(steps=0, **settings), learn(steps=25, **settings)
    assert mistakes(nlp) == []
    assert not np.allclose(nlp("She saw cats").tensor, untrained("She saw cats").tensor, atol=0.1)


def test_a_perceptron_learns_from_predicted_tags(learn, encoder, mistakes):
    models = {
        "tagger": {"@architectures": "spacy_subword.Tagger.v1", "tok2vec": encoder},
        "lemmatizer": {"@architectures": "spacy_subword.PerceptronLemmatizer.v1"},
    }
    assert mistakes(learn(steps=80, annotates=["subword_tagger"], **models)) == []
    with pytest.raises(InputError, match="annotating_components"):
        learn(**models)
