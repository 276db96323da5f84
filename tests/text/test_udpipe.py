import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.errors import InputError
from spacy_subword.text.udpipe import Script, script_name


@pytest.mark.parametrize(
    ("form", "lemma", "copy", "expected"),
    [
        ("Martin", "Martin", True, "↑0¦↓1;d¦"),
        ("NASA", "NASA", True, "↑0;d¦"),
        ("U.S.", "U.S.", True, "↑0¦↓1¦↑2¦↓-1;d¦"),
        ("iPhones", "iPhone", True, "↓0¦↑1¦↓2;d¦-"),
        ("is", "be", True, "↓0;abe"),
        ("are", "be", True, "↓0;d--+b¦"),
        ("has", "have", True, "↓0;d¦-+v+e"),
        ("los", "el", True, "↓0;d+e¦--"),
        ("da", "izan", True, "↓0;d-+i+z¦+n"),
        ("geese", "goose", False, "↓0;d---+g+o+o¦"),
        ("geese", "goose", True, "↓0;d→--+o+o¦"),
        ("gesungen", "singen", False, "↓0;d----+s+i¦"),
        ("gesungen", "singen", True, "↓0;d--→-+i¦"),
        ("x", "¦x¦", True, "↓0;d+¦¦+¦"),
    ],
)
def test_known_scripts(form, lemma, copy, expected):
    assert script_name(form, lemma, copy=copy) == expected
    assert Script.parse(expected).apply(form) == lemma


WORDS = st.text("abAB-+→¦;↑d0 \n", min_size=1, max_size=8)


@given(WORDS, WORDS, st.booleans())
def test_print_parse_and_apply_round_trip(form, lemma, copy):
    script = Script.make(form, lemma, copy=copy)
    assert Script.parse(str(script)) == script
    assert script.apply(form) == lemma


def test_the_notation_loses_dotless_i_as_udpipe_does():
    assert Script.make("Fransızlar", "Fransız").apply("Fransızlar") == "Fransiz"


def test_a_script_does_not_fit_a_word_that_is_too_short():
    assert Script.make("walking", "walk").apply("a") is None
    assert Script.make("walking", "walk").apply("ing") is None


@pytest.mark.parametrize("text", ["", "d¦", "↓0;", "↓0;d", "↓0;a", "↓0;d¦+", "↓0;dx¦", "↓;d¦", "↓0;d¦¦"])
def test_malformed_notation_is_refused(text):
    with pytest.raises(InputError, match="not an edit script"):
        Script.parse(text)


def test_an_empty_lemma_is_refused():
    with pytest.raises(InputError, match="empty"):
        Script.make("a", "")


def rows(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [line.rstrip("\r\n").split("\t") for line in lines if "\t" in line]


@pytest.mark.parametrize("corpus", ["cs_pud", "en_gum", "es_gsd", "eu_bdt", "ru_gsd", "tr_imst"])
def test_every_published_script(shared, corpus):
    words = [row for row in rows(shared / f"data/sigmorphon-2019/{corpus}/dev.conllu.gz") if len(row) == 10]
    published = rows(shared / f"data/lemma-paper/udpipe-scripts/{corpus}-dev.tsv.gz")
    assert [[form, script_name(form, lemma)] for _, form, lemma, *_ in words] == published
    assert all(str(Script.parse(script)) == script for script in {script for _, script in published})


def test_a_very_long_word_has_its_lemma_spelt_out():
    form, lemma = "ab" * 50_000, "ba" * 50_000
    assert str(Script.make(form, lemma)) == f"↓0;a{lemma}"
    assert str(Script.make(form, form)) == "↓0;d¦"
