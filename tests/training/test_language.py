import pytest

from spacy_subword.errors import InputError
from spacy_subword.training.language import spacy_language
from spacy_subword.vectors.catalogue import published_model


@pytest.mark.parametrize(
    ("code", "rules", "vectors"),
    [
        ("pt-BR", "pt", "pt"),
        ("EN", "en", "en"),
        ("en_US", "en", "en"),
        ("hun", "hu", "hu"),
        ("vie", "vi", "vi"),
        ("tgl", "tl", "tl"),
        ("sme", "xx", "se"),
        ("kpv", "xx", "kv"),
        ("no", "nb", "no"),
        ("no_nynorsk", "nn", "nn"),
        ("cmn", "zh", "zh"),
        ("zh-classical", "zh", "zh"),
        ("swh", "xx", "sw"),
    ],
)
def test_a_code_gets_its_languages_rules_and_vectors(code, rules, vectors):
    assert (spacy_language(code), published_model(code, 10_000)[0]) == (rules, vectors)


@pytest.mark.parametrize("code", ["english", "", "../en", "e"])
def test_what_is_no_code_is_refused(code):
    with pytest.raises(InputError, match="not a language code"):
        spacy_language(code)
