"""What must hold for every preset in the catalogue."""

import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_subword.errors import InputError
from spacy_subword.training.config import Facts, make_config
from spacy_subword.training.preset import preset_names
from spacy_subword.training.recipe import Recipe

TEXT = "Mira Holt opened a small bakery in Bergen. The children were playing."


@pytest.fixture(scope="module", params=preset_names())
def preset(request):
    return request.param


@pytest.fixture(scope="module")
def nlp(toy_folder, preset):
    return spacy.load(toy_folder(preset))


def annotate(nlp, text):
    """Text or words through the pipeline, with the tags that a lemmatizer on gold tags is to be given."""
    doc = nlp.make_doc(text) if isinstance(text, str) else Doc(nlp.vocab, words=text)
    if nlp.config["corpora"]["train"].get("gold_tags"):
        for token in doc:
            token.pos_, token.tag_ = "NOUN", "NN"
            token.set_morph("Number=Sing")
    return nlp(doc)


def assert_annotated(nlp, doc):
    assert np.isfinite(doc.tensor).all()
    for token in doc:
        if not token.is_space:
            assert token.lemma_ or "subword_lemmatizer" not in nlp.pipe_names
            assert token.pos_ not in ("", "SPACE") or "subword_tagger" not in nlp.pipe_names
            assert token.ent_iob_ or "subword_ner" not in nlp.pipe_names
    assert not any(entity[0].is_space or entity[-1].is_space for entity in doc.ents)


def test_it_trains_saves_loads_and_predicts(nlp, labels, tmp_path):
    doc = annotate(nlp, TEXT)
    assert_annotated(nlp, doc)
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        again = annotate(copy, TEXT)
        assert labels(again) == labels(doc)
        assert np.array_equal(again.tensor, doc.tensor)


def test_words_without_pieces_shift_nothing(nlp):
    words = ["Mira", "\u200b", "left", "\ufffd", "Oslo"]
    doc = annotate(nlp, words)
    assert [token.text for token in doc] == words
    assert_annotated(nlp, doc)
    if "subword_encoder" in nlp.pipe_names:
        assert len(doc.tensor) == 5
        assert doc.tensor.any(axis=1).all()


@pytest.mark.parametrize("unit, times", [("Qk9", 50_000), ("ha", 2000)])
def test_a_huge_word_is_read_like_a_long_one(nlp, labels, unit, times):
    huge, long = (annotate(nlp, f"See {unit * n} Nora lives in Bergen.") for n in (times, 200))
    assert_annotated(nlp, huge)
    assert labels(huge)[2:] == labels(long)[2:]


@settings(max_examples=15)
@given(
    st.lists(st.text(max_size=12) | st.sampled_from([" ", "\n\n", "Bergen", ". "]), max_size=12).map("".join)
)
@example("")
@example(" \n")
@example("\x00 \ufdfa\ufdfa \u0301 <s> 😀 İ")
def test_any_text_gives_a_valid_doc(nlp, labels, text):
    doc = annotate(nlp, text)
    assert doc.text == text
    assert_annotated(nlp, doc)
    assert labels(Doc(nlp.vocab).from_bytes(doc.to_bytes())) == labels(doc)


@pytest.mark.parametrize("name", ["fasttext", "bpemb", "multibpemb-char"])
def test_pieces_can_be_learnt_from_the_training_text(train_toy, name):
    nlp = spacy.load(train_toy(name, vectors="none"))
    assert nlp.config["vars"]["vectors"] is None
    assert_annotated(nlp, nlp(TEXT))


def config_for(preset, layers=("upos",), capitalized=0.1, **options):
    return make_config(
        Recipe(["a.conllu"], "en", preset=preset, **options), Facts(set(layers), 999, capitalized)
    )


def test_fasttext_asks_for_its_vectors():
    with pytest.raises(InputError, match="fasttext needs --vectors: a fastText"):
        config_for("fasttext")


@pytest.mark.parametrize(
    "name, dropout", [("bpemb", 0.5), ("multibpemb-char", 0.4), ("bert-char-bpemb", 0.2)]
)
def test_dropout_depends_on_the_task(name, dropout):
    assert config_for(name)["training"]["dropout"] == 0.2
    assert config_for(name, ["entities"])["training"]["dropout"] == dropout


@pytest.mark.parametrize(
    "name, capitalized, has_shape",
    [("bpemb-someshape", 0.0, False), ("bpemb-someshape", 0.5, True), ("bpemb-shape", 0.0, True)],
)
def test_someshape_follows_the_share_of_capitals(name, capitalized, has_shape):
    layers = config_for(name, capitalized=capitalized)["components"]["subword_encoder"]["model"]["*"]
    assert ("shape" in layers) == has_shape


def test_a_bare_transformer_takes_a_range_of_layers():
    config = config_for("bert", overrides={"encoder.layers": [0.5, 1]})
    assert config["components"]["subword_encoder"]["model"]["layers"] == [0.5, 1]


def test_only_a_transformer_needs_the_library(train_toy, toy_folder, tiny_transformer, tmp_path):
    source = shutil.copytree(tiny_transformer(), tmp_path / "source")
    table = train_toy("fast", vectors=str(source))
    shutil.rmtree(source)
    script = """
import importlib.metadata, sys

sys.modules["transformers"] = None
load = importlib.metadata.EntryPoint.load  # without transformers there is no spacy-transformers either
importlib.metadata.EntryPoint.load = lambda self: None if "spacy_transformers" in self.value else load(self)
import spacy

print(*(token.pos_ for token in spacy.load(sys.argv[1])("Mira left Oslo.")))
spacy.load(sys.argv[2])
"""
    command = [sys.executable, "-c", script, table, toy_folder("accurate")]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert run.stdout.split() == [token.pos_ for token in spacy.load(table)("Mira left Oslo.")], run.stderr
    assert "pip install 'spacy-subword[transformers]'" in run.stderr
