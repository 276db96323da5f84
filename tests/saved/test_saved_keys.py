"""The names under which each architecture saves its data and weights. A change here breaks saved models."""

import json
from pathlib import Path

import pytest
import spacy
import srsly
from safetensors.torch import load

from spacy_subword.layers.bridge.shim import bridges
from spacy_subword.training.preset import preset_names

KEYS = json.loads(Path(__file__).with_name("keys.json").read_text("utf-8"))
OPTIONS = {
    "heads.subword_ner.crf": True,
    "heads.subword_tagger.log_frequency": True,
    "heads.subword_tagger.adversarial": 0.05,
}


def saved_keys(nlp):
    """By component. The weights of a transformer's body are named by `transformers`."""
    keys = {}
    for name, component in nlp.pipeline:
        found = set()
        for saved in (srsly.msgpack_loads(bridge.to_bytes()) for bridge in bridges(component.model)):
            found.update(key.partition("body.")[0] for key in load(saved["weights"]))
            found.update(f"{part}[{key}]" for part, data in saved["data"].items() for key in data or [""])
        keys[name] = " ".join(sorted(found))
    return keys


@pytest.mark.parametrize("preset", preset_names())
def test_a_preset_saves_under_the_same_keys(toy_folder, preset):
    assert saved_keys(spacy.load(toy_folder(preset))) == KEYS[preset]


def test_options_save_under_the_same_keys(train_toy, tiny_vectors):
    folder = train_toy("fast", vectors=str(tiny_vectors), overrides=OPTIONS)
    assert saved_keys(spacy.load(folder)) == KEYS["options"]
