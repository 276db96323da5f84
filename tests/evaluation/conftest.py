import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Span, Token

from spacy_subword.corpus.sentence import Entity, Sentence


@pytest.fixture
def gold():
    return [
        Sentence(
            ["Ann", "saw", "dogs", "."],
            [True, True, False, False],
            lemmas=["Ann", "see", "dog", "."],
            upos=["PROPN", "VERB", "NOUN", "PUNCT"],
            feats=["", "Tense=Past", "Number=Plur", ""],
            entities=[Entity(0, 1, "PER")],
        ),
        Sentence(
            ["Dogs", "left", "New", "York", "."],
            [True, True, True, False, False],
            lemmas=["dog", "leave", "New", "York", "."],
            upos=["NOUN", "VERB", "PROPN", "PROPN", "PUNCT"],
            feats=["Number=Plur", "Tense=Past", "", "", ""],
            entities=[Entity(2, 4, "LOC")],
        ),
    ]


@pytest.fixture(scope="session")
def ruled():
    """Build a pipeline of stock components from token attributes by form, and entity labels by text."""

    def build(attributes=None, entities=None, *, sentences=False):
        nlp = spacy.blank("xx")
        if sentences:
            nlp.add_pipe("sentencizer")
        if attributes:
            ruler = nlp.add_pipe("attribute_ruler")
            for form, values in attributes.items():
                ruler.add([[{"ORTH": form}]], dict(values))
        if entities:
            patterns = [{"label": label, "pattern": text} for text, label in entities.items()]
            nlp.add_pipe("entity_ruler").add_patterns(patterns)
        return nlp

    return build


@pytest.fixture
def flawed(ruled):
    """Wrong about the UPOS, features and lemma of `left`, the lemma of `Dogs`, and two of three entities."""
    attributes = {
        "Ann": {"POS": "PROPN", "LEMMA": "Ann"},
        "saw": {"POS": "VERB", "LEMMA": "see", "MORPH": "Tense=Past"},
        "dogs": {"POS": "NOUN", "LEMMA": "dog", "MORPH": "Number=Plur"},
        "Dogs": {"POS": "NOUN", "LEMMA": "Dog", "MORPH": "Number=Plur"},
        "left": {"POS": "ADJ", "LEMMA": "left"},
        "New": {"POS": "PROPN", "LEMMA": "New"},
        "York": {"POS": "PROPN", "LEMMA": "York"},
        ".": {"POS": "PUNCT", "LEMMA": "."},
    }
    return ruled(attributes, {"Ann": "PER", "Dogs": "PER", "York": "LOC"}, sentences=True)


class Confident:
    """Says 0.95 of every UPOS, 0.5 of every lemma and 0.75 of every entity, when asked."""

    confidence = False
    known_words = frozenset({"Ann", "saw", "Dogs", "."})

    def __call__(self, doc):
        if self.confidence:
            for token in doc:
                token._.pos_confidence, token._.lemma_confidence = 0.95, 0.5
            for entity in doc.ents:
                entity._.ent_confidence = 0.75
        return doc


Language.factory("test_confident", func=lambda nlp, name: Confident())


@pytest.fixture
def confident(flawed):
    for owner, name in [(Token, "pos_confidence"), (Token, "lemma_confidence"), (Span, "ent_confidence")]:
        if not owner.has_extension(name):
            owner.set_extension(name, default=None)
    flawed.add_pipe("test_confident")
    return flawed
