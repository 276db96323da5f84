import pytest

from spacy_subword.corpus.read import ReadOptions, read
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.evaluation.summary import Inventory, overlap


def test_counts(gold):
    assert Inventory(gold).counts() == {
        "sentences": 2,
        "words": 9,
        "forms": 8,
        "upos": 4,
        "upos+case+gender": 4,
        "upos+case+number": 4,
        "upos+case+gender+number": 4,
        "all": 4,
        "scripts": 5,
        "entities": 2,
        "entity_types": 2,
    }
    assert Inventory([Sentence(["a", "a"])]).counts() == {"sentences": 1, "words": 2, "forms": 1}


def test_a_clean_test_set_gets_no_warning(gold):
    found = overlap(Inventory(gold[:1]), Inventory(gold[1:]))
    assert not found.warnings
    assert (found.shares["words_in_train"], found.shares["scripts_in_train"]) == (1 / 5, 4 / 5)


def test_a_casing_that_training_also_has_is_no_clash():
    train = Inventory([Sentence(["May", "May"], lemmas=["May", "may"])])
    assert not overlap(train, Inventory([Sentence(["May"], lemmas=["may"])])).warnings


@pytest.fixture
def sigmorphon(shared):
    options = ReadOptions(underscore_lemmas=True)
    return lambda name: Inventory(read(shared / f"data/sigmorphon-2019/{name}.conllu.gz", options))


def test_turkish_counts_are_the_papers(sigmorphon):
    counts = sigmorphon("tr_imst/dev").counts()
    assert (counts["words"], counts["scripts"], counts["all"]) == (5708, 106, 468)


def test_the_spanish_casing_clash_is_found(sigmorphon):
    warnings = overlap(sigmorphon("es_gsd/dev"), sigmorphon("es_ancora/test")).warnings
    assert any("cased otherwise" in warning for warning in warnings)
