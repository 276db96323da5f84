import random

import spacy

from spacy_subword.corpus.read import read
from spacy_subword.corpus.reshape import surface_text
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import train
from spacy_subword.training.web import as_on_the_web, lacks_punctuation


def names(sentence):
    return [(" ".join(sentence.words[a:b]).lower(), label) for a, b, label in sentence.entities or ()]


def test_a_copy_keeps_its_words_labels_and_entities(assets):
    rng, texts = random.Random(0), []
    for sentence in read(assets / "train.conllu"):
        [copy] = as_on_the_web([sentence], rng)
        texts.append(surface_text(copy))
        assert names(copy) == names(sentence)
        assert len(copy.words) == len(copy.spaces) == len(copy.upos) == len(copy.lemmas)
        labelled = [
            [
                (word.lower(), tag)
                for word, tag in zip(s.words, s.upos, strict=True)
                if tag not in (None, "PUNCT")
            ]
            for s in (copy, sentence)
        ]
        assert labelled[0] == labelled[1]
    for sign in '."', ".[", "« ", "🍀":
        assert any(sign in text for text in texts)
    assert any(text.istitle() and text[-1].isalpha() for text in texts)


def test_a_corpus_without_punctuation_is_shown_some():
    bare = [Sentence(["boats", "sail", "far"], upos=["NOUN", "VERB", "ADV"])] * 20
    assert lacks_punctuation(bare)
    copies = as_on_the_web(bare, random.Random(0))
    assert {(".", "PUNCT"), (",", "PUNCT")} <= {
        pair for s in copies for pair in zip(s.words, s.upos, strict=True)
    }


def test_a_model_whose_corpus_has_no_punctuation_tags_it(tmp_path):
    rng = random.Random(0)
    words = {
        "NOUN": ["boats", "birds", "men"],
        "VERB": ["sail", "fly", "run"],
        "ADV": ["far", "fast", "home"],
    }
    rows = ("".join(f"{rng.choice(own)}\t{tag}\n" for tag, own in words.items()) for _ in range(200))
    (tmp_path / "train.tsv").write_text("\n".join(rows))
    train(Recipe([tmp_path / "train.tsv"], "xx", overrides={"schedule.steps": 40}), tmp_path / "model")
    doc = spacy.load(tmp_path / "model")("boats sail, birds fly far.")
    assert [token.pos_ for token in doc] == ["NOUN", "VERB", "PUNCT", "NOUN", "VERB", "ADV", "PUNCT"]
