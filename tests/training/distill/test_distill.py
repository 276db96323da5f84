import json
import shutil
from dataclasses import replace

import pytest
import spacy
import torch
lazy import transformers

from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.errors import InputError
from spacy_subword.training.distill import distill, labelling
from spacy_subword.training.distill.scheme import in_scheme
from spacy_subword.training.distill.teachers import Teachers
from spacy_subword.training.recipe import Recipe


def test_distilling_leaves_out_dev_sentences_and_raw_labels(demo_model, assets, entities, quick, tmp_path):
    dev = assets / "dev.conllu"
    (tmp_path / "raw.txt").write_text(
        "I don't know why the train stopped outside Vienna.\n\nThe dog ran home.\n"
    )
    (entities.parent / "test.txt").write_text("Zebras wait for the test.\n")
    recipe = Recipe([assets / "train.conllu"], "", [dev], overrides=quick)
    raw = [tmp_path / "raw.txt", dev, entities.parent]
    distill(demo_model, raw, recipe, tmp_path / "student", labelled=tmp_path / "labelled.conllu")
    labelled = list(read(tmp_path / "labelled.conllu"))
    assert [sentence.words[0] for sentence in labelled] == ["The", *["Ama", "Mu"] * 6]
    assert all(sentence.upos and sentence.lemmas and sentence.entities is not None for sentence in labelled)
    student = spacy.load(tmp_path / "student")
    assert "SHIP" not in student.get_pipe("subword_ner").labels
    assert "Ŋdakaaru" in student.get_pipe("subword_tagger").known_words
    assert json.loads((tmp_path / "student" / "meta.json").read_text())["lang"] == "en"


def test_the_labels_replace_no_gold_file_in_a_folder(demo_model, assets, tmp_path):
    (tmp_path / "gold").mkdir()
    gold = shutil.copy(assets / "dev.conllu", tmp_path / "gold" / "b.conllu")
    with pytest.raises(InputError, match="--force"):
        distill(demo_model, [assets / "sample.txt"], Recipe([gold.parent], ""), tmp_path / "s", labelled=gold)
    assert gold.read_bytes() == (assets / "dev.conllu").read_bytes()


def test_labels_of_another_scheme_are_left_out_and_named():
    def sentence(xpos, *types):
        entities = [Entity(i, i + 1, label) for i, label in enumerate(types)]
        return Sentence(["Ada", "Oslo"], upos=["PROPN"] * 2, xpos=[xpos] * 2, entities=entities)

    said = []
    (kept,) = in_scheme(
        iter([sentence("NNP", "PER", "LOC")]), [sentence("NP0", "PERSON", "LOC")], said.append
    )
    assert (kept.upos, kept.xpos, kept.entity_tags()) == (["PROPN"] * 2, None, ["_", "B-LOC"])
    assert ("NNP" in said[0], "PER" in said[1]) == (True, True)


@pytest.fixture
def rules(tmp_path_factory):
    """A teacher with no sentences, its own tag set, and its own way to cut a word."""
    nlp, folder = spacy.blank("en"), tmp_path_factory.mktemp("rules")
    nlp.tokenizer.add_special_case("shipyard", [{"ORTH": "ship"}, {"ORTH": "yard"}])
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PORT", "pattern": "Bergen"}])
    nlp.add_pipe("attribute_ruler").add([[{}]], {"TAG": "ANY"})
    nlp.to_disk(folder)
    return folder


@pytest.fixture
def prose(tmp_path_factory):
    path = tmp_path_factory.mktemp("raw") / "news.txt"
    path.write_text("".join(f"The shipyard in Bergen built {n} boats. It sold {n}.\n\n" for n in range(20)))
    return path


def test_with_no_gold_data_the_student_copies_the_teacher(rules, prose, tmp_path):
    recipe = Recipe([], "", overrides={"schedule.steps": 40, "training.eval_frequency": 40})
    scores = distill(rules, [prose], recipe, tmp_path / "student")
    student = spacy.load(tmp_path / "student")
    doc = student("The shipyard in Bergen built 77 boats. It sold 77.")
    assert [token.text for token in doc[1:3]] == ["ship", "yard"]
    assert ([(e.text, e.label_) for e in doc.ents], doc[0].tag_) == ([("Bergen", "PORT")], "ANY")
    assert [sentence[0].text for sentence in doc.sents] == ["The", "It"]
    assert scores["tag_acc"] == 1
    assert student.meta["teacher"]["name"] == rules.name
    assert [source["name"] for source in student.meta["sources"]] == [
        f"the labels of {rules.name}",
        "news.txt",
    ]
    assert list(tmp_path.iterdir()) == [tmp_path / "student"]


def test_a_stopped_run_does_not_ask_the_teacher_again(rules, prose, tiny, stop_at, tmp_path, monkeypatch):
    asked, label, recipe = [], Teachers.label, replace(tiny, train=[])

    def counting(self, items):
        asked.append(items)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return label(self, items)

    monkeypatch.setattr(Teachers, "label", counting)
    monkeypatch.setattr(labelling, "_PART", 500)
    for _ in ("while labelling", "while training"):
        with pytest.raises(KeyboardInterrupt):
            distill(rules, [prose], recipe, tmp_path / "student", resume=True, on_step=stop_at(3))
    steps = []
    distill(rules, [prose], recipe, tmp_path / "student", resume=True, on_step=steps.append)
    assert (len(asked), asked[1]) == (3, asked[2])
    assert [step.step for step in steps] == [3, 4]


@pytest.fixture
def classifier(tiny_transformer, tmp_path):
    """The folder of a token classifier that gives every word the last of these labels."""

    def save(*labels):
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            tiny_transformer(), id2label=dict(enumerate(labels))
        )
        model.classifier.bias.data = 100 * torch.arange(float(len(labels)))
        model.save_pretrained(tmp_path)
        transformers.AutoTokenizer.from_pretrained(tiny_transformer()).save_pretrained(tmp_path)
        return tmp_path

    return save


def test_a_later_teacher_replaces_the_layers_that_it_gives(rules, classifier):
    (sentence,) = Teachers([rules, classifier("O", "B-X")], "", -1).label(["The shipyard in Bergen"])
    assert (sentence.xpos, sentence.entity_tags()) == (["ANY"] * 5, ["B-X"] * 5)


def test_a_token_classifier_labels_every_word_of_any_length(classifier, tiny_transformer):
    short, long = Teachers([classifier("NOUN", "VERB")], "en", -1).label(["It sank. " + "Boats sail " * 100])
    assert (short.upos, long.upos, long.entities) == (["VERB"] * 3, ["VERB"] * 200, None)
    with pytest.raises(InputError, match="give --lang"):
        Teachers([classifier("NOUN", "VERB")], "", -1)
    with pytest.raises(InputError, match="not a trained token classifier"):
        Teachers([tiny_transformer()], "en", -1)
