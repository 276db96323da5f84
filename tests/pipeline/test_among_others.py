"""Our components in other people's pipelines."""

import shutil

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.cli.init_config import init_config
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin
from spacy.training.initialize import init_nlp

from spacy_subword.errors import InputError
from spacy_subword.layers.bridge.shim import bridge_of, fingerprint
from spacy_subword.training.reader import create_reader

TEXT = "The wombats were juggling in Oslo, and Nora Ellison walked home."
HEADS = {"subword_tagger": "POS", "subword_lemmatizer": "LEMMA", "subword_ner": "ENT_TYPE"}
READER = {"@readers": "spacy_subword.Corpus.v1", "path": "${paths.train}"}


def trained(nlp, path, steps=8):
    examples = list(create_reader(str(path))(nlp))[:6]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


@pytest.fixture(scope="module")
def folders(demo_model, stock_model, assets, tmp_path_factory):
    """Two of our pipelines, whose encoders have one name and width, and one of spaCy's own components."""
    spacy.util.fix_random_seed(1)
    other = spacy.blank("en")
    for name in ("subword_encoder", *HEADS):
        other.add_pipe(name)
    trained(other, assets / "dev.conllu").to_disk(folder := tmp_path_factory.mktemp("other"))
    return {"a": demo_model, "b": folder, "stock": stock_model}


@pytest.fixture(scope="module")
def homes(folders):
    return {key: spacy.load(folder) for key, folder in folders.items()}


def labels(doc, attribute):
    return [doc.vocab.strings[key] for key in doc.to_array(attribute).tolist()]


def combined(sources, *parts):
    nlp = spacy.blank("en")
    for key, name in parts:
        nlp.add_pipe(name, name=f"{key}_{name}" if name in nlp.pipe_names else name, source=sources[key])
    return nlp


def reloaded(nlp):
    return spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())


def test_sourced_heads_put_new_strings_in_the_docs_own_vocabulary(demo):
    nlp = combined({"a": demo}, *(("a", name) for name in demo.pipe_names if name != "subword_parser"))
    docs = DocBin(docs=[nlp(TEXT)]).get_docs(spacy.blank("en").vocab)
    for doc, home in ((next(docs), demo(TEXT)), (nlp("Zorblings quibbled."), demo("Zorblings quibbled."))):
        for attribute in ("LEMMA", "TAG", "MORPH", "ENT_TYPE"):
            assert labels(doc, attribute) == labels(home, attribute)


def test_a_head_refuses_another_models_encoder_and_says_how_to_mend_it(folders):
    sources = {key: spacy.load(folders[key]) for key in "ab"}
    parts = ("a", "subword_encoder"), ("b", "subword_tagger")
    expected, mixed = labels(sources["b"](TEXT), "POS"), combined(sources, *parts)
    for nlp in mixed, reloaded(mixed):
        with pytest.raises(InputError, match="replace_listeners") as error:
            nlp(TEXT)
    exec(str(error.value).rpartition(": ")[2], {"source": sources["b"]})
    assert labels(reloaded(combined(sources, *parts))(TEXT), "POS") == expected


def test_a_head_takes_another_copy_of_its_own_encoder(demo, demo_model):
    nlp = combined(
        {"a": demo, "b": spacy.load(demo_model)}, ("a", "subword_encoder"), ("b", "subword_tagger")
    )
    assert labels(nlp(TEXT), "POS") == labels(demo(TEXT), "POS")


PARTS = [("a", "subword_encoder"), ("b", "subword_encoder"), ("stock", "tok2vec")]
READERS = {
    ("a", "subword_tagger"): "POS",
    ("a", "subword_lemmatizer"): "LEMMA",
    ("b", "subword_ner"): "ENT_TYPE",
}
READERS[("stock", "senter")] = "SENT_START"


@settings(max_examples=25)
@given(st.permutations([*PARTS, *READERS]), st.booleans())
def test_in_any_order_a_head_gives_its_own_labels_or_names_its_encoder(homes, order, encoders_first):
    order = sorted(order, key=lambda part: encoders_first and part in READERS)
    nlp = combined(homes, *order)
    doc, ran = nlp.make_doc(TEXT), set()
    for (key, name), (_, component) in zip(order, nlp.pipeline, strict=True):
        if (key, name) in PARTS:
            ran.add(key)
            component(doc)
        elif key in ran:
            home = homes[key].make_doc(TEXT)
            for own in (homes[key].pipe_names[0], name):
                homes[key].get_pipe(own)(home)
            if key == "stock":  # which reads whatever is in doc.tensor
                assert np.array_equal(doc.tensor, home.tensor)
            else:
                doc.from_array(["SENT_START"], np.zeros(len(doc), "uint64"))
                assert labels(component(doc), READERS[key, name]) == labels(home, READERS[key, name])
        elif key != "stock":
            with pytest.raises(InputError, match="needs the encoder 'subword_encoder'"):
                component(doc)


def test_two_encoders_and_a_stock_one_share_a_saved_pipeline(folders):
    sources = {key: spacy.load(folder) for key, folder in folders.items()}
    nlp = reloaded(
        combined(
            sources,
            PARTS[2],
            *PARTS[:2],
            ("stock", "senter"),
            ("a", "subword_tagger"),
            ("b", "subword_lemmatizer"),
        )
    )
    doc = next(nlp.pipe([TEXT]))
    assert np.array_equal(doc.tensor, sources["stock"](TEXT).tensor)
    assert labels(doc, "POS") == labels(sources["a"](TEXT), "POS")
    assert labels(doc, "LEMMA") == labels(sources["b"](TEXT), "LEMMA")


@pytest.mark.parametrize("frozen", [False, True])
def test_a_new_head_trains_on_a_sourced_encoder(demo, demo_model, assets, tmp_path, frozen):
    config = spacy.blank("en").config
    listener = {"@architectures": "spacy_subword.Listener.v1"}
    config["nlp"]["pipeline"] = ["subword_encoder", "subword_ner"]
    config["components"] = {
        "subword_encoder": {"source": str(demo_model)},
        "subword_ner": {"factory": "subword_ner", "model": {"tok2vec": listener}},
    }
    config["paths"]["train"], config["corpora"] = str(assets / "dev.conllu"), {"train": READER, "dev": READER}
    config["training"] |= {
        "max_steps": 40,
        "eval_frequency": 40,
        "frozen_components": ["subword_encoder"] * frozen,
    }
    config["training"]["optimizer"]["learn_rate"] = 0.01
    config.to_disk(tmp_path / "config.cfg")
    spacy_train(tmp_path / "config.cfg", tmp_path)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.meta["performance"]["ents_f"] > 0.5
    before, after = (fingerprint(model.get_pipe("subword_encoder").model) for model in (demo, nlp))
    assert (before == after) == frozen
    assert nlp(TEXT).has_annotation("ENT_IOB")


def test_the_config_of_spacy_init_shares_one_encoder(assets):
    config = init_config(lang="en", pipeline=["subword_encoder", *HEADS], silent=True)
    config["paths"]["train"], config["corpora"] = str(assets / "dev.conllu"), {"train": READER, "dev": READER}
    nlp = init_nlp(config)
    for pipeline in nlp, reloaded(nlp):
        assert pipeline.get_pipe("subword_encoder").listening_components == list(HEADS)
        assert pipeline(TEXT)[0].lemma_


def test_an_encoder_that_nothing_could_teach_is_refused():
    nlp = spacy.blank("xx")
    nlp.add_pipe("subword_encoder")
    nlp.add_pipe("subword_ner", config={"model": {"tok2vec": {"@architectures": "spacy_subword.Shape.v1"}}})
    with pytest.raises(InputError, match="nothing listens to subword_encoder"):
        nlp.initialize()


def test_add_pipe_gives_the_architectures_of_train(demo, assets):
    nlp = spacy.blank("en")
    for name in ("subword_encoder", *HEADS):
        nlp.add_pipe(name)
    trained(nlp, assets / "train.conllu", steps=0)
    for name in HEADS:
        ours, theirs = (bridge_of(model.get_pipe(name).model).module.head for model in (nlp, demo))
        assert set(ours.state_dict()) == set(theirs.state_dict())
        for setting in ("features", "checks_cuts"):
            assert getattr(ours, setting, None) == getattr(theirs, setting, None)
    assert nlp.config["training"]["optimizer"] == {"@optimizers": "spacy_subword.Optimizer.v1"}


def test_a_model_from_train_goes_on_learning_under_its_own_optimizer(demo, assets):
    before = fingerprint(demo.get_pipe("subword_tagger").model)
    demo.update(list(create_reader(str(assets / "dev.conllu"))(demo))[:2], sgd=demo.resume_training())
    assert fingerprint(demo.get_pipe("subword_tagger").model) != before


def test_an_encoder_that_was_swapped_on_disk_is_refused(folders, tmp_path):
    folder = shutil.copytree(folders["b"], tmp_path / "model")
    shutil.copytree(folders["a"] / "subword_encoder", folder / "subword_encoder", dirs_exist_ok=True)
    with pytest.raises(InputError, match="that it was trained with"):
        spacy.load(folder)(Doc(spacy.blank("en").vocab, ["a"]))
