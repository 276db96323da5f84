"""Fine-tuning learns what is new, and keeps what the model knew."""

import random
from dataclasses import replace

import pytest
import spacy

from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.corpus.write import write_conllu
from spacy_subword.errors import InputError
from spacy_subword.evaluation.scores import evaluate
from spacy_subword.training.config import make_config
from spacy_subword.training.data.facts import Facts
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import train
from spacy_subword.training.tuning.made_up import Babble, known_words
from spacy_subword.training.tuning.mentions import more_mentions
from spacy_subword.training.tuning.unused import with_unused_types

DRUGS = """She took ibuprofen in Bergen .
The nurse gave him morphine at noon .
We stopped the warfarin today .
Take codeine three times a day ."""
NAMES = ("ibuprofen", "morphine", "warfarin", "codeine")
SHORT = {"schedule.steps": 80, "training.before_update.words": 250}


def saved(sentences, path):
    with path.open("w", encoding="utf-8") as file:
        write_conllu(sentences, file)
    return path


def drugs():
    lines = [line.split() for line in DRUGS.splitlines()]
    return [
        Sentence(w, entities=[Entity(i, i + 1, "DRUG") for i in range(len(w)) if w[i] in NAMES])
        for w in lines
    ]


def test_a_new_label_and_corrections_are_learnt_and_the_rest_stays(demo, demo_model, assets, tmp_path):
    correction = Sentence(["Geese", "honk", "."], lemmas=["goose", "honk", "."], xpos=["NNS", "NEW", "."])
    files = [saved(drugs(), tmp_path / "drugs.conllu"), saved([correction], tmp_path / "fixed.conllu")]
    train(Recipe(files, "", start_from=demo_model, overrides=SHORT), tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    assert nlp.pipe_names == demo.pipe_names
    assert "subword_encoder" not in str(nlp.meta["performance"])
    assert [(token.lemma_, token.tag_) for token in nlp("Geese honk.")[:2]] == [
        ("goose", "NNS"),
        ("honk", "NEW"),
    ]
    assert [entity.label_ for entity in nlp("They gave her morphine.").ents] == ["DRUG"]
    assert [entity.label_ for entity in nlp("She took ibuprofen in Bergen.").ents] == ["DRUG", "LOC"]
    before, after = (evaluate(model, read(assets / "dev.conllu")).scores for model in (demo, nlp))
    assert all(after[name] > before[name] - 0.015 for name in ("upos", "feats", "xpos", "lemma"))
    assert after["ents_f"] > before["ents_f"] - 0.06


def test_a_new_head_joins_the_one_encoder_and_other_components_stay(tiny, assets, tmp_path):
    train(tiny, tmp_path / "base")
    base = spacy.load(tmp_path / "base")
    base.add_pipe("entity_ruler", before="subword_ner").add_patterns([{"label": "X", "pattern": "xx"}])
    base.to_disk(tmp_path / "base")
    train(
        replace(tiny, train=[assets / "dev.conllu"], heads=["tagger"], start_from=tmp_path / "base"),
        tmp_path / "m",
    )
    nlp = spacy.load(tmp_path / "m")
    assert nlp.pipe_names == ["subword_encoder", "entity_ruler", "subword_ner", "subword_tagger"]
    assert nlp.get_pipe("subword_encoder").listening_components == ["subword_ner", "subword_tagger"]
    assert nlp.get_pipe("subword_ner").labels == base.get_pipe("subword_ner").labels
    assert (nlp("xx")[0].ent_type_, bool(nlp("xx")[0].pos_)) == ("X", True)


def test_a_released_model_is_fine_tuned(assets, entities, tmp_path):
    base = assets.parent / "tests" / "saved" / "format-1"
    train(Recipe([entities], "", start_from=base, overrides={"schedule.steps": 2}), tmp_path)
    tags = [[token.tag_ for token in spacy.load(model)("The dog ran.")] for model in (base, tmp_path)]
    assert tags[0] == tags[1]
    assert "SHIP" in spacy.load(tmp_path).get_pipe("subword_ner").labels


def test_an_unused_type_is_filled_in_unless_the_file_marks_no_entity(demo_model):
    negative = [replace(drugs()[0], entities=[])]
    filled = with_unused_types({"drugs": drugs()[:1], "negative": negative}, str(demo_model))
    assert [entity.label for entity in filled["drugs"][0].entities] == ["DRUG", "LOC"]
    assert filled["negative"] == negative


def test_a_move_to_another_language_rehearses_only_what_the_data_lacks(demo_model):
    def rehearsed(lang, n_words):
        config = make_config(Recipe(["a"], lang, start_from=demo_model), Facts({"entities"}, n_words, 0.1))
        return config["training"]["before_update"]["heads"]

    assert "subword_ner" not in rehearsed("wo", 1000)
    assert "subword_tagger" in rehearsed("wo", 1000)
    assert "subword_ner" in rehearsed("wo", 50)
    assert "subword_ner" in rehearsed("en", 1000)


def test_the_architecture_cannot_be_changed(demo_model):
    recipe = Recipe(["a"], "en", start_from=demo_model, overrides={"encoder.hidden_width": 8})
    with pytest.raises(InputError, match="keeps its architecture"):
        make_config(recipe, Facts({"upos"}, 100, 0.1))


def test_made_up_text_has_known_words_and_new_ones(demo):
    words = [token.text for doc in Babble(demo).docs(2000, random.Random(0)) for token in doc]
    assert 0.05 < sum(word not in known_words(demo) for word in words) / len(words) < 0.5
    assert words.count("the") > 10


def test_only_a_new_type_gets_made_up_mentions_and_nothing_around_them_is_labelled(demo_model):
    sentences = [*drugs(), Sentence(["Oslo"], entities=[Entity(0, 1, "LOC")])]
    made = list(more_mentions(sentences, str(demo_model), 0))
    assert {tag for sentence in made for tag in sentence.entity_tags()} == {"_", "B-DRUG"}
    assert {sentence.words[sentence.entities[0].start] for sentence in made} > set(NAMES)


def test_a_few_trees_add_a_parser_only_when_it_is_asked_for(assets):
    def has_parser(n_words, heads=()):
        recipe = Recipe(["a"], "", start_from=assets.parent / "tests" / "saved" / "format-1", heads=heads)
        return "subword_parser" in make_config(recipe, Facts({"upos", "heads"}, n_words, 0.1))["components"]

    assert [has_parser(100), has_parser(100, ["parser"]), has_parser(20_000)] == [False, True, True]


def test_a_parser_keeps_its_trees_while_another_head_learns(train_toy, toy_treebank, entities, tmp_path):
    base = train_toy(
        "fast", corpus=toy_treebank, overrides={"schedule.steps": 40, "training.eval_frequency": 40}
    )
    train(Recipe([entities], "", start_from=base, overrides=SHORT | {"schedule.steps": 20}), tmp_path)
    before, after = (evaluate(spacy.load(model), read(toy_treebank)).scores for model in (base, tmp_path))
    assert after["las"] > before["las"] - 0.02 > 0.1
