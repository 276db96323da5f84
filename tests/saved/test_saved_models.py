"""A tiny model for each format version, saved by the release that brought it in. Never save one again."""

import json
from pathlib import Path

import pytest
import spacy

from spacy_subword.layers.bridge.shim import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_it_still_loads_and_gives_the_same_labels(version, annotation):
    folder = Path(__file__).with_name(f"format-{version}")
    expected = json.loads(folder.with_suffix(".json").read_text(encoding="utf-8"))
    assert list(map(list, annotation(spacy.load(folder)(expected["text"])))) == expected["tokens"]
