"""The encoder that a component gets unless its config names another. It downloads nothing."""

ENCODER = {
    "@architectures": "spacy_subword.DefaultEncoder.v1",
    "*": {
        "characters": {"@architectures": "spacy_subword.Characters.v1"},
        "pieces": {"@architectures": "spacy_subword.Pieces.v1"},
        "shape": {"@architectures": "spacy_subword.Shape.v1"},
        "words": {"@architectures": "spacy_subword.Words.v1"},
    },
}
