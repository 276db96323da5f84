"""Language codes, including those that spaCy has no class for."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import spacy
from spacy.language import Language

from spacy_subword.errors import InputError
from spacy_subword.text.languages import language_codes


def spacy_language(code: str) -> str:
    """The code of spaCy's class for this language, or else `xx`."""
    if not re.fullmatch(r"(?i)([a-z]{2,3}|simple|multi)([-_][a-z0-9]{1,12})*", code):
        raise InputError(
            f"{code!r} is not a language code, such as hu, ilo or pt-BR; xx stands for any language"
        )
    for name in language_codes(code):
        with suppress(ImportError):
            return spacy.util.get_lang_class("nb" if name == "no" else name).lang or "xx"
    return "xx"


@spacy.registry.callbacks("spacy_subword.SetLanguage.v1")
def create_language_setter(code: str) -> Callable[[Language], Language]:
    """Record the language in the meta, which names the model's package and selects its BPEmb."""
    return partial(_set_language, code)


def _set_language(code: str, nlp: Language) -> Language:
    nlp.meta["lang"] = code
    return nlp
