"""A setting works or is refused."""

from dataclasses import replace

import pytest

from spacy_subword.errors import InputError
from spacy_subword.training.config import make_config
from spacy_subword.training.data.facts import Facts
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import train


def config_for(settings=(), layers=("upos", "lemmas", "entities"), **options):
    recipe = Recipe(["a.conllu"], "en", overrides=dict(settings), **options)
    return make_config(recipe, Facts(set(layers), 20_000, 0.1))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"schedule.epochs": "many"}, "schedule.epochs"),
        ({"schedule.epocs": 3}, "schedule.epocs"),
        ({"schedule": 3}, "schedule"),
        ({"heads": None}, "heads"),
        ({"heads.ner.crf": True}, "heads.ner"),
        ({"heads.subword_tager.features": 0}, "subword_tager"),
        ({"encoder.layers.peaces.size": 100}, "has no layer peaces"),
        ({"trainig.dropout": 0}, "trainig"),
        ({"training": None}, "is a section"),
        ({"training.max_steps": 0}, "needs a limit"),
        ({"training.max_epochs": 3}, "schedule.epochs"),
        ({"training.optimizer.use_averages": True}, "keeps no averages"),
        ({"training.optimizer.learn_rate": 0.1, "schedule.learn_rate": 0.1}, "set one of them"),
        ({"training.score_weights.pos_ac": 1}, "no score pos_ac"),
        ({"corpora.trian.join": 0}, "no corpora.trian"),
        ({"components.subword_tager.overwrite": False}, "no components.subword_tager"),
        ({"system.sed": 1}, "no system.sed"),
        ({"paths.train": "b.conllu"}, "as arguments"),
    ],
)
def test_a_setting_with_no_effect_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        config_for(settings)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"preset": "quick"}, "no preset"),
        ({"lang": "../x"}, "language code"),
        ({"overrides": {"encoder.dept": 2}}, "dept"),
        ({"overrides": {"training.dropuot": 0.1}}, "dropuot"),
        ({"overrides": {"corpora.train.capitls": 0.1}}, "capitls"),
        ({"overrides": {"heads.subword_tagger.features": 0}}, "does not train subword_tagger"),
        ({"transformer": "bert"}, "takes no --transformer"),
        ({"vectors": "no/such/file.vec"}, "does not exist"),
        ({"heads": ["tagger"]}, "no labels to train the tagger"),
        ({"heads": ["taggr"]}, "not 'taggr'"),
    ],
)
def test_a_bad_recipe_writes_nothing(tiny, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        train(replace(tiny, **change), tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("key", ["schedule.steps", "training.max_steps"])
def test_the_rate_falls_over_exactly_the_steps_asked_for(key):
    training = config_for({key: 100})["training"]
    assert (training["max_steps"], training["optimizer"]["learn_rate"]["total_steps"]) == (100, 101)


def test_the_schedules_dropout_counts_where_the_preset_has_an_exact_one():
    assert config_for({"schedule.dropout": 0.25}, ["entities"])["training"]["dropout"] == 0.25


def test_heads_can_be_picked_or_dropped():
    without_ner = ["subword_encoder", "subword_tagger", "subword_lemmatizer"]
    assert config_for(heads=["lemmatizer", "tagger"])["nlp"]["pipeline"] == without_ner
    assert config_for({"heads.subword_ner": None})["nlp"]["pipeline"] == without_ner
    assert config_for(heads=["ner"])["components"] == config_for(layers=["entities"])["components"]


def test_a_setting_of_the_pieces_keeps_them_for_entities_alone():
    def layers(settings):
        return config_for(settings, ["entities"])["components"]["subword_encoder"]["model"]["*"]

    assert "pieces" not in layers({})
    pieces = layers({"encoder.layers.pieces.size": 100})["pieces"]
    assert (pieces["@architectures"], pieces["size"]) == ("spacy_subword.Pieces.v1", 100)
