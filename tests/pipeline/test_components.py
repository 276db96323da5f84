"""The components under spaCy's own training API."""

import shutil

import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam

from spacy_subword.corpus.read import read
from spacy_subword.errors import InputError
from spacy_subword.evaluation.scores import evaluate
from spacy_subword.layers.bridge.head import head_of
from spacy_subword.layers.bridge.shim import bridge_of

HEADS = ["subword_tagger", "subword_lemmatizer", "subword_ner"]
LISTENING = {"model": {"tok2vec": {"@architectures": "spacy_subword.Listener.v1"}}}
TEXT = "Anna walked to Oslo"
GOLD = {
    "pos": ["PROPN", "VERB", "ADP", "PROPN"],
    "morphs": ["Number=Sing", "Tense=Past", "", "Number=Sing"],
    "tags": ["NNP", "VBD", "IN", "NNP"],
    "lemmas": ["Anna", "walk", "to", "Oslo"],
    "entities": ["U-PER", "O", "O", "U-LOC"],
}


def example(nlp, *layers):
    return Example.from_dict(nlp.make_doc(TEXT), {name: GOLD[name] for name in layers or GOLD})


def fit(nlp, examples, steps=25, **kwargs):
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.01)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer, **kwargs)


def weights(component):
    return torch.cat([weight.flatten() for weight in bridge_of(component.model).module.parameters()])


def is_right(doc, head):
    return {
        "subword_tagger": [t.tag_ for t in doc] == GOLD["tags"] and [t.pos_ for t in doc] == GOLD["pos"],
        "subword_lemmatizer": [t.lemma_ for t in doc] == GOLD["lemmas"],
        "subword_ner": [(e.text, e.label_) for e in doc.ents] == [("Anna", "PER"), ("Oslo", "LOC")],
    }[head]


def shared_pipeline(heads=HEADS):
    nlp = spacy.blank("xx")
    nlp.add_pipe("subword_encoder")
    for head in heads:
        nlp.add_pipe(head, config=LISTENING)
    return nlp


@pytest.mark.parametrize("head", HEADS)
def test_a_head_works_alone(head, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe(head)
    fit(nlp, [example(nlp)])
    nlp.to_disk(tmp_path)
    assert is_right(spacy.load(tmp_path)(TEXT), head)


@pytest.mark.parametrize("name", ["subword_encoder", *HEADS])
def test_initializing_without_data(name, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe(name)
    nlp.to_disk(tmp_path)
    with pytest.raises(ValueError, match="not trained"):
        spacy.load(tmp_path)(TEXT)
    nlp.initialize()
    assert len(nlp(TEXT)) == 4


def test_labels_can_be_added_before_initializing():
    nlp = spacy.blank("xx")
    ner = nlp.add_pipe("subword_ner")
    assert [ner.add_label(label) for label in ("PER", "LOC", "PER")] == [1, 1, 0]
    nlp.initialize()
    assert ner.labels == ("LOC", "PER")


def test_a_label_can_be_added_to_a_trained_model(demo):
    before = [entity.label_ for entity in demo("They moved to London.").ents]
    demo.get_pipe("subword_ner").add_label("FOOD")
    assert [entity.label_ for entity in demo("They moved to London.").ents] == before
    examples = [Example.from_dict(demo.make_doc("We ate soup"), {"entities": ["O", "O", "U-FOOD"]})]
    for _ in range(30):
        demo.update(examples, sgd=Adam(0.01))
    assert demo("We ate soup").ents[0].label_ == "FOOD"


@pytest.mark.parametrize("head", HEADS)
def test_an_update_adds_the_labels_that_it_meets(head):
    nlp = spacy.blank("xx")
    nlp.add_pipe(head)
    nlp.initialize()
    for _ in range(30):
        nlp.update([example(nlp)], sgd=Adam(0.01))
    assert is_right(nlp(TEXT), head)


def test_the_encoder_steps_in_the_same_update_as_its_heads():
    nlp = shared_pipeline()
    examples = [example(nlp)]
    nlp.initialize(lambda: examples)
    before = weights(nlp.get_pipe("subword_encoder"))
    nlp.update(examples, sgd=Adam())
    assert not torch.equal(weights(nlp.get_pipe("subword_encoder")), before)


def test_a_frozen_last_head_does_not_stop_the_encoder_learning():
    nlp = shared_pipeline()
    fit(nlp, [example(nlp)], steps=0)
    before = {name: weights(pipe) for name, pipe in nlp.pipeline}
    nlp.update([example(nlp)], sgd=Adam(), exclude=["subword_ner"])
    nlp(TEXT)
    unchanged = [name for name, pipe in nlp.pipeline if torch.equal(weights(pipe), before[name])]
    assert unchanged == ["subword_ner"]


def test_a_frozen_encoder_annotates():
    nlp = shared_pipeline(["subword_tagger"])
    fit(nlp, [example(nlp)], exclude=["subword_encoder"], annotates=["subword_encoder"])
    assert is_right(nlp(TEXT), "subword_tagger")


def test_examples_with_different_layers_train_one_pipeline():
    nlp = shared_pipeline()
    fit(nlp, [example(nlp, "pos"), example(nlp, "tags", "lemmas"), example(nlp, "entities")])
    assert all(is_right(nlp(TEXT), head) for head in HEADS)
    losses = nlp.update([example(nlp, "entities")])
    assert losses["subword_tagger"] == losses["subword_lemmatizer"] == 0
    scores = nlp.evaluate([example(nlp, "pos")])
    assert (scores["pos_acc"], scores["lemma_acc"], scores["ents_f"]) == (1, None, None)


def test_a_token_that_is_not_the_references_gives_no_loss():
    nlp = shared_pipeline(["subword_lemmatizer"])
    fit(nlp, [example(nlp)], steps=0)
    split = Example(Doc(nlp.vocab, ["a", "-", "b"], [False] * 3), Doc(nlp.vocab, ["a-b"], lemmas=["a-b"]))
    assert nlp.update([split])["subword_lemmatizer"] == 0


def test_stock_components_listen_to_our_encoder_and_ours_to_theirs():
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "upstream": "*"}
    nlp = shared_pipeline([])
    width = nlp.get_pipe("subword_encoder").model.get_dim("nO")
    nlp.add_pipe("tagger", config={"model": {"tok2vec": listener | {"width": width}}})
    fit(nlp, [example(nlp)])
    assert [token.tag_ for token in nlp(TEXT)] == GOLD["tags"]

    nlp = spacy.blank("xx")
    nlp.add_pipe("tok2vec")
    nlp.add_pipe("subword_ner", config={"model": {"tok2vec": listener | {"width": 96}}})
    fit(nlp, [example(nlp)])
    assert is_right(nlp(TEXT), "subword_ner")


def test_sourcing_a_head(demo):
    expected = [token.lemma_ for token in demo("The trains stopped.")]
    demo.replace_listeners("subword_encoder", "subword_lemmatizer", ["model.tok2vec"])
    nlp = spacy.blank("en")
    nlp.add_pipe("subword_lemmatizer", source=demo)
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert [token.lemma_ for token in copy("The trains stopped.")] == expected


@pytest.mark.parametrize("option", [{"log_frequency": True}, {"adversarial": 0.05}])
def test_the_taggers_training_options_change_what_the_encoder_learns(option):
    learnt = []
    for settings in ({key: type(value)() for key, value in option.items()}, option):
        nlp = shared_pipeline([])
        nlp.add_pipe("subword_tagger", config={"model": LISTENING["model"] | settings})
        torch.manual_seed(0)
        fit(nlp, [example(nlp)])
        assert is_right(nlp(TEXT), "subword_tagger")
        learnt.append(weights(nlp.get_pipe("subword_encoder")))
    assert not torch.allclose(*learnt, atol=1e-3)


def test_the_default_preset_has_a_floor_on_its_accuracy(demo, assets):
    scores = evaluate(demo, read(assets / "dev.conllu")).scores
    floors = {"upos": 0.84, "xpos": 0.82, "feats": 0.78, "lemma": 0.87, "ents_f": 0.55}
    assert {name: scores[name] for name, floor in floors.items() if scores[name] < floor} == {}


def test_overwrite_can_be_turned_off(demo):
    demo.get_pipe("subword_lemmatizer").overwrite = False
    doc = Doc(demo.vocab, ["The", "trains", "stopped"], lemmas=["", "TRAIN", ""])
    assert [token.lemma_ for token in demo(doc)] == ["the", "TRAIN", "stop"]


def test_the_users_lexicon_wins_and_is_saved(demo, tmp_path):
    lemmatizer = demo.get_pipe("subword_lemmatizer")
    lemmatizer.add_lexicon([("trains", "railway"), ("the", "NOUN", "no"), ("stopped", "VERB", "halt")])
    with pytest.raises(InputError, match="NN"):
        lemmatizer.add_lexicon([("a", "b"), ("x", "NN", "y")])
    demo.to_disk(tmp_path)
    assert [token.lemma_ for token in spacy.load(tmp_path)("The Trains stopped a bus")][:4] == [
        "the",
        "railway",
        "halt",
        "a",
    ]


def test_valid_lemmas_steer_the_model(demo, tmp_path):
    text = "They florbed the glonked cart."
    invented = demo(text)[1].lemma_
    valid = ({"florb", "florbe"} - {invented}).pop()
    demo.get_pipe("subword_lemmatizer").add_valid_lemmas([valid])
    demo.to_disk(tmp_path)
    assert demo(text)[1].lemma_ == spacy.load(tmp_path)(text)[1].lemma_ == valid


def test_confidence_is_given_only_when_asked_for(demo, annotation):
    text = "Nora Ellison  walked to the zorblings."
    plain = demo(text)
    assert not plain.user_data
    for head in HEADS:
        demo.get_pipe(head).confidence = True
    doc = demo(text)
    assert annotation(doc) == annotation(plain)
    for token in (token for token in doc if not token.is_space):
        assert 0 < token._.tag_confidence <= token._.pos_confidence <= 1.0001
        assert 0 < token._.lemma_confidence <= 1
    assert 0 < doc.ents[0]._.confidence <= 1


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"\x80\x04foreign."])
def test_a_damaged_file_gets_a_clear_error(demo_model, tmp_path, damage):
    folder = shutil.copytree(demo_model, tmp_path / "model")
    file = folder / "subword_tagger" / "model"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(InputError, match="subword_tagger is cut short, damaged"):
        spacy.load(folder)


def test_the_lexicon_finds_lemmas_of_unseen_forms(demo):
    lexicon = head_of(demo.get_pipe("subword_lemmatizer").model).entries.lexicon
    assert "stations" not in lexicon.pairs
    assert lexicon.number("station") in [lemma for _, lemma, _, _ in lexicon.candidates("stations")]
