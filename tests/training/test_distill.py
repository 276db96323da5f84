import json
import shutil

import pytest
import spacy

from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.errors import InputError
from spacy_subword.training.distill import distill, in_scheme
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
