import shutil

import numpy as np
import pytest
import spacy
import torch
import typer
from spacy.tokens import Doc
from typer.testing import CliRunner

from spacy_subword.cli.vectors import vectors
from spacy_subword.errors import InputError
from spacy_subword.layers.bridge.tok2vec import layer_of
from spacy_subword.layers.encoders.character_lm import FILE_NAME, build_character_lm
from spacy_subword.training.pretrain import characters as module
from spacy_subword.training.pretrain.characters import STRETCH, TextSample, learn_characters

TEXT = "She saw cats. The saw cuts. Dogs walked. Mira jumped walls. Geese are birds. "
VOCAB = spacy.blank("xx").vocab


def sample_of(*texts):
    sample = TextSample()
    assert list(sample.passing(texts)) == list(texts)
    return sample


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("characters")
    learn_characters(sample_of(TEXT * 2), width=24, epochs=30).save(folder)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return build_character_lm(str(folder)).initialize()


def test_the_models_learn_only_what_can_be_predicted():
    bits = {"cycle": [], "noise": []}
    noise = "".join(np.random.default_rng(0).choice(list("abcd"), 1000))
    for name, text in (("cycle", "abcd" * 250), ("noise", noise)):
        words = " ".join(text[at : at + 80] for at in range(0, len(text), 80))
        learn_characters(sample_of(words), width=32, epochs=30, on_epoch=bits[name].append)
    assert bits["cycle"][-1] < 1.5 < 1.9 < bits["noise"][-1]


def test_a_word_has_the_states_at_the_spaces_around_it(model, folder):
    layer = layer_of(model)
    lstm = torch.nn.LSTM(layer.embedding.embedding_dim, 24, bidirectional=True, bias=True)
    for n, side in enumerate(("", "_reverse")):
        own = layer.lstm.input_weight[n], layer.lstm.state_weight[n], layer.lstm.bias.view(2, -1)[n]
        for name, weight in zip(("weight_ih", "weight_hh", "bias_ih"), own, strict=True):
            getattr(lstm, f"{name}_l0{side}").data = weight
        getattr(lstm, f"bias_hh_l0{side}").data.zero_()
    states = lstm(layer.embedding(layer.encode(" She saw ж ")))[0].detach().numpy()
    docs = [Doc(VOCAB, words) for words in (["Dogs", "walked"], [], ["She", "\n", "saw", "ж"])]
    means = [states[start:end].mean(axis=0) for start, end in ((1, 5), (5, 9), (9, 11))]
    expected = np.hstack([states[[4, 8, 10], :24], states[[0, 4, 8], 24:], means])
    expected = (expected - layer.centre.numpy()) * layer.scale.numpy()
    with_mean = build_character_lm(str(folder), mean=True).initialize()
    assert np.allclose(with_mean.predict(docs)[2][[0, 2, 3]], expected, atol=1e-3)
    assert np.allclose(model.predict(docs)[2][[0, 2, 3]], expected[:, :48], atol=1e-3)


def test_outputs_are_standardized(model):
    (vectors,) = model.predict([Doc(VOCAB, TEXT.replace(".", " .").split())])
    assert abs(vectors.mean(axis=0)).mean() < 0.2
    assert 0.6 < vectors.std(axis=0).mean() < 1.2


def test_all_heads_learn_from_frozen_models_that_are_saved(learn, mistakes, folder, model, tmp_path):
    source = shutil.copytree(folder, tmp_path / "source")
    heads = {"tagger": "Tagger", "lemmatizer": "CRFLemmatizer", "ner": "Entities"}
    listener = {"tok2vec": {"@architectures": "spacy_subword.Listener.v1"}, "hidden_width": 32}
    learn(
        steps=60,
        encoder={"@architectures": "spacy_subword.CharacterLM.v1", "source": str(source)},
        **{name: {"@architectures": f"spacy_subword.{head}.v1", **listener} for name, head in heads.items()},
    ).to_disk(tmp_path / "model")
    shutil.rmtree(source)
    nlp = spacy.load(tmp_path / "model")
    doc = nlp("Mira jumped walls")
    assert mistakes(nlp) == []
    assert [(t.pos_, t.ent_type_) for t in doc] == [("PROPN", "PER"), ("VERB", ""), ("NOUN", "")]
    assert np.array_equal(doc.tensor, model.predict([doc])[0])


def test_a_sample_is_bounded_and_spans_the_text(monkeypatch):
    monkeypatch.setattr(module, "N_STRETCHES", 20)
    stretches = sample_of("a " * 50 * STRETCH, "b " * 50 * STRETCH).stretches
    assert len(stretches) == 20
    assert set("".join(stretches)) == set("ab ")


def test_no_text():
    with pytest.raises(InputError, match="no text"):
        learn_characters(sample_of(" "))


def test_missing_and_damaged_models(folder, tmp_path):
    for source in (None, str(tmp_path)):
        with pytest.raises(InputError, match="vectors TEXT --characters"):
            build_character_lm(source).initialize()
    (tmp_path / FILE_NAME).write_bytes((folder / FILE_NAME).read_bytes()[:-9])
    with pytest.raises(InputError, match="cut short"):
        build_character_lm(str(tmp_path)).initialize()


def test_the_command_writes_them_beside_the_vectors(tmp_path):
    (tmp_path / "raw.txt").write_text(TEXT)
    app = typer.Typer()
    app.command()(vectors)
    arguments = [tmp_path / "raw.txt", "-o", tmp_path / "out", "--characters", "--character-width", 5]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert len(result.stdout.splitlines()) == 3
    assert build_character_lm(str(tmp_path / "out")).initialize().get_dim("nO") == 10
