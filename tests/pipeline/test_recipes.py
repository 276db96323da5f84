"""The manual's examples of pipelines, run as it prints them."""

import re
from pathlib import Path

import pytest
import spacy
from spacy.training import Example

DOCS = Path(__file__).parents[2] / "docs"
TEXT = "Mira Holt didn't sell rye bread in Bergen, and the children were playing."


def examples_of(page):
    text = (DOCS / page).read_text("utf-8")
    return dict(re.findall(r"^#+ ([^\n]*)\n(?:(?!^#).)*?```python\n(.*?)```", text, re.MULTILINE | re.DOTALL))


RECIPES = examples_of("pipelines.md")


@pytest.fixture
def run(tmp_path, monkeypatch, assets, demo_model, stock_model, toy_folder):
    """Runs an example, and returns its pipeline, which must do the same once it is saved and loaded."""
    files = {"my-model": demo_model, "my-entities": toy_folder("fast"), "en_core_web_sm": stock_model}
    for name, target in (files | {"train.conllu": assets / "dev.conllu"}).items():
        (tmp_path / name).symlink_to(target)
    monkeypatch.chdir(tmp_path)

    def run(code):
        exec(code, names := {})
        names["nlp"].to_disk("saved")
        assert spacy.load("saved")(TEXT).to_json() == names["nlp"](TEXT).to_json()
        return names["nlp"]

    return run


def values(doc, *names):
    return doc.to_array(list(names)).tolist()


def at_home(folder, doc, *names):
    """What a pipeline tells of the same words and sentences."""
    nlp, starts = spacy.load(folder), [token.is_sent_start for token in doc]
    words, spaces = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
    return values(nlp(spacy.tokens.Doc(nlp.vocab, words, spaces, sent_starts=starts)), *names)


def test_each_recipe_has_a_test():
    assert set(RECIPES) == set(re.findall(r'RECIPES\["(.*?)"\]\)', Path(__file__).read_text("utf-8")))


def test_swapping_the_entity_recognizer(run):
    doc = run(RECIPES["Swap the entity recognizer of `en_core_web_sm`"])(TEXT)
    assert doc.ents and values(doc, "ENT_IOB", "ENT_TYPE") == at_home("my-model", doc, "ENT_IOB", "ENT_TYPE")
    assert values(doc, "TAG") == values(spacy.load("en_core_web_sm")(TEXT), "TAG")


def test_swapping_the_lemmatizer(run):
    doc = run(RECIPES["Swap its lemmatizer"])(TEXT)
    assert values(doc, "LEMMA") == at_home("my-model", doc, "LEMMA")
    assert values(doc, "TAG", "ENT_TYPE") == values(spacy.load("en_core_web_sm")(TEXT), "TAG", "ENT_TYPE")


def test_adding_rules(run):
    doc = run(RECIPES["Add rules"])(TEXT)
    entities = {entity.text: entity for entity in doc.ents}
    assert (entities["rye bread"].label_, entities["Mira Holt"].label_) == ("PRODUCT", "PER")
    assert entities["rye bread"][0].pos_ == "ADJ"


def test_adding_a_head(run, demo):
    nlp = run(RECIPES["Add a head to a trained encoder"])
    assert values(nlp(TEXT), "MORPH", "LEMMA") == values(demo(TEXT), "MORPH", "LEMMA")
    assert "PER" in [entity.label_ for entity in nlp(TEXT).ents]


def test_combining_two_models(run, demo):
    doc = run(RECIPES["Combine two models"])(TEXT)
    assert values(doc, "MORPH", "LEMMA") == values(demo(TEXT), "MORPH", "LEMMA")
    assert values(doc, "ENT_IOB", "ENT_TYPE") == at_home("my-entities", doc, "ENT_IOB", "ENT_TYPE")


def test_taking_the_tokenizer_along(run, demo):
    nlp = run(RECIPES["Take the tokenizer along"])
    assert nlp.tokenizer.to_bytes(exclude=["vocab"]) == demo.tokenizer.to_bytes(exclude=["vocab"])
    assert values(nlp(TEXT), "ORTH", "MORPH") == values(demo(TEXT), "ORTH", "MORPH")


def test_the_add_pipe_example_learns(run):
    nlp = run(examples_of("components.md")["Components and layers"])
    examples = spacy.registry.readers.get("spacy_subword.Corpus.v1")("train.conllu")(nlp)
    scores = nlp.evaluate([Example(example.predicted, example.reference) for example in examples])
    assert scores["pos_acc"] > 0.85 and scores["lemma_acc"] > 0.85
