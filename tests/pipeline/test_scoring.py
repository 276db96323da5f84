"""The scores of checkpoints, against spaCy's own scorer."""

import pytest
import spacy
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_subword.pipeline.scoring import score

VOCAB = spacy.blank("xx").vocab
WORDS = ["Ann", "saw", "old", "Rome", "It", "fell"]
LAYERS = ["upos", "feats", "entity", "sentence", "tree"]


def doc(words=WORDS, **labels):
    return Doc(VOCAB, words=words, **labels)


def test_they_are_spacys():
    gold = doc(
        pos=["PROPN", "VERB", "ADJ", "PROPN", "PRON", "VERB"],
        morphs=["Case=Nom|Number=Sing", "Tense=Past", "Degree=Pos", "Case=Acc", "Case=Nom", "Tense=Past"],
        ents=["B-PER", "O", "O", "B-LOC", "O", "O"],
        heads=[1, 1, 3, 1, 5, 5],
        deps=["nsubj", "ROOT", "amod", "obj", "nsubj", "ROOT"],
    )
    found = doc(
        pos=["PROPN", "VERB", "PROPN", "PROPN", "PRON", "VERB"],
        morphs=["Case=Acc|Number=Sing", "Tense=Past", "Number=Sing", "Case=Acc", "Case=Nom", "Tense=Pres"],
        ents=["B-PER", "O", "B-LOC", "I-LOC", "O", "O"],
        heads=[1, 1, 1, 1, 5, 5],
        deps=["obj", "ROOT", "amod", "obj", "nsubj", "ROOT"],
    )
    examples = [Example(found, gold)]
    theirs = Scorer(default_pipeline=["senter", "morphologizer", "parser", "ner"]).score(examples)
    ours = score(examples, LAYERS)
    assert {"ents_per_type", "morph_per_feat", "morph_micro_f", "dep_las"} < ours.keys()
    for key, value in ours.items():
        if isinstance(value, dict):
            assert value == {label: pytest.approx(row) for label, row in theirs[key].items()}, key
        else:
            assert value == pytest.approx(theirs[key]), key


def test_what_is_not_known_is_not_scored():
    found = doc(
        ents=["B-PER", "O", "O", "B-LOC", "O", "O"], sent_starts=[True, False, False, False, True, True]
    )
    assert set(score([Example(found, doc())], LAYERS).values()) == {None}
    gold = doc(ents=["B-PER", "O", None, None, "O", "O"], sent_starts=[True, False, False, False, True, None])
    scores = score([Example(found, gold)], ["entity", "sentence"])
    assert (scores["ents_f"], scores["sents_f"]) == (1, 1)


def test_whitespace_changes_no_arc():
    gold = doc(["Ann", "left"], heads=[1, 1], deps=["nsubj", "ROOT"])
    found = doc(["Ann", "\n", "left"], heads=[2, 0, 2], deps=["nsubj", "dep", "ROOT"])
    assert score([Example(found, gold)], ["tree"])["dep_las"] == 1
