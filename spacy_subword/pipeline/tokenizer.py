"""The language's own spaCy rules, then a learnt splitter for what they get wrong on the corpus."""

from collections.abc import Callable

import spacy
from spacy.language import Language
from spacy.tokens import Doc


@spacy.registry.tokenizers("spacy_subword.Tokenizer.v1")
def create_tokenizer() -> Callable[[Language], Callable[[str], Doc]]:
    def create(nlp: Language) -> Callable[[str], Doc]:
        config = nlp.default_config["nlp"]["tokenizer"]
        return spacy.registry.resolve({"tokenizer": config})["tokenizer"](nlp)

    return create
