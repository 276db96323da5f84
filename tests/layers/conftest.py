"""A corpus small enough to learn by heart, in which only its tag or its context tells the lemma of "saw"."""

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam

SENTENCES = [
    "She/she/PRON saw/see/VERB cats/cat/NOUN",
    "The/the/DET saw/saw/NOUN cuts/cut/VERB",
    "Dogs/dog/NOUN walked/walk/VERB ././PUNCT",
    "Mira/Mira/PROPN jumped/jump/VERB walls/wall/NOUN",
    "Geese/goose/NOUN are/be/AUX birds/bird/NOUN",
]


@pytest.fixture(scope="session")
def characters():
    return {"@architectures": "spacy_subword.Characters.v1", "embedding_width": 16, "hidden_width": 16}


@pytest.fixture(scope="session")
def encoder(characters):
    sizes = {"word_width": 24, "hidden_width": 16}
    return {"@architectures": "spacy_subword.MetaLSTM.v1", **sizes, "*": {"characters": characters}}


@pytest.fixture(scope="session")
def examples():
    def make(nlp, gold_tags=False, sentences=SENTENCES):
        made = []
        for sentence in sentences:
            words, lemmas, pos = map(list, zip(*(word.split("/") for word in sentence.split()), strict=True))
            ents = ["B-PER" if word == "Mira" else "O" for word in words]
            reference = Doc(nlp.vocab, words, lemmas=lemmas, pos=pos, ents=ents)
            made.append(Example(Doc(nlp.vocab, words, pos=pos if gold_tags else None), reference))
        return made

    return make


@pytest.fixture(scope="session")
def learn(examples):
    """A pipeline of these models, by component, trained on the corpus."""

    def run(steps=40, gold_tags=False, annotates=(), sentences=SENTENCES, **models):
        spacy.util.fix_random_seed(0)
        nlp = spacy.blank("xx")
        for name, model in models.items():
            nlp.add_pipe(f"subword_{name}", config={"model": model})
        corpus, optimizer = examples(nlp, gold_tags, sentences), Adam(0.02)
        nlp.initialize(lambda: corpus)
        for _ in range(steps):
            nlp.update(corpus, sgd=optimizer, annotates=annotates)
        return nlp

    return run


@pytest.fixture(scope="session")
def mistakes(examples):
    """The words of the corpus that a pipeline gives the wrong lemma."""

    def find(nlp, gold_tags=False):
        pairs = ((nlp(example.predicted), example.reference) for example in examples(nlp, gold_tags))
        return [a.text for doc, gold in pairs for a, b in zip(doc, gold, strict=True) if a.lemma != b.lemma]

    return find
