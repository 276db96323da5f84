"""Test data stays out of training, and each run says what it trains on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.corpus.options import ReadOptions
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.corpus.splits import duplicate_key
from spacy_subword.errors import InputError
from spacy_subword.training.data.corpora import divide, joined
from spacy_subword.training.data.facts import read_facts
from spacy_subword.training.data.holdout import hold_out
from spacy_subword.training.recipe import Recipe


def write(path, word, label="PER", count=20):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{word}\tB-{label}\nsaw\tO\nn{n}\tO\n\n" for n in range(count)))
    return path


def sides(train, dev=()):
    division = divide([*map(str, train)], [*map(str, dev)], ReadOptions())
    return tuple({sentence.words[0] for sentence in joined(side)} for side in division[:2])


def notes(train, dev=(), **options):
    said = []
    read_facts(Recipe(train, "xx", dev, **options), said.append)
    return "\n".join(said)


@pytest.fixture
def folder(tmp_path):
    for name in ("train", "dev", "test"):
        write(tmp_path / f"{name}.tsv", name)
    write(tmp_path / "train.tsv.bak", "backup")
    (tmp_path / "prose.txt").write_text("Some prose, with no labels at all. It goes on.\n")
    return tmp_path


def test_a_folder_gives_its_own_splits(folder):
    for dev in ([], [folder], [folder / "dev.tsv"]):
        assert sides([folder], dev) == ({"train"}, {"dev"})
    said = notes([folder])
    assert f"Training on 20 sentences, 60 words of {folder} (train.tsv)" in said
    assert "not training on test.tsv" in said


def test_the_dev_file_is_not_trained_on_whatever_its_name(tmp_path):
    a, b = write(tmp_path / "a.tsv", "a"), write(tmp_path / "b.tsv", "b")
    assert sides([tmp_path], [b]) == sides([a, b], [b]) == ({"a"}, {"b"})


def test_a_folder_with_no_training_set_is_refused(folder):
    (folder / "train.tsv").unlink()
    with pytest.raises(InputError, match="only dev and test"):
        sides([folder])


def test_dev_sentences_that_are_trained_on_are_named_and_not_scored(tmp_path):
    train, dev = write(tmp_path / "a.tsv", "a"), write(tmp_path / "b.tsv", "a", count=25)
    assert "not scoring 20 sentences that training has too" in notes([train], [dev])
    assert "by 5 sentences" in notes([train], [dev])
    assert "every sentence is also trained on" in notes([train], [train])


def test_what_the_dev_set_lacks_and_label_sets_that_differ_are_named(tmp_path, assets):
    a, b = write(tmp_path / "a.tsv", "a"), write(tmp_path / "b.tsv", "b", "PERSON")
    assert "labels that the training files lack: PERSON" in notes([a], [b])
    assert f"Only {b} has the entities labels PERSON" in notes([a, b])
    assert "They have no feats or lemmas or upos or xpos" in notes([assets / "dev.conllu"], [a])


def test_a_file_with_no_entity_is_negative_evidence_beside_others(tmp_path):
    (negative := tmp_path / "negative.iob2").write_text("It\tO\nrained\tO\n\n")
    assert "It" in sides([write(tmp_path / "a.tsv", "a"), negative])[0]
    with pytest.raises(InputError, match="no annotation to learn from"):
        notes([negative])


def test_each_corpus_is_capped(tmp_path):
    corpora = [write(tmp_path / f"{name}.tsv", name) for name in "ab"]
    assert read_facts(Recipe(corpora, "xx", max_sentences=4)).n_words == 2 * 4 * 3


def test_a_tenth_is_held_out_and_said_to_be(tmp_path):
    assert "held out 4 sentences" in notes([write(tmp_path / "a.tsv", "a", count=40)])
    assert "Nothing is held out" in notes([write(tmp_path / "a.tsv", "a", count=1)])


SENTENCES = st.builds(
    lambda word, label: Sentence([word], entities=[Entity(0, 1, label)]),
    st.text("abAB", min_size=1, max_size=3),
    st.sampled_from("PPPPPPLLOD"),
)


@given(st.lists(st.lists(SENTENCES, min_size=1, max_size=40), min_size=1, max_size=3))
def test_a_held_out_part_shares_no_sentence_and_takes_no_label(corpora):
    parts = hold_out(*corpora)
    kept, held = ([sentence for sides in parts for sentence in sides[n]] for n in (0, 1))
    assert [len(a) + len(b) for a, b in parts] == list(map(len, corpora))
    assert not set(map(duplicate_key, kept)) & set(map(duplicate_key, held))
    assert {s.entities[0].label for s in kept} >= {s.entities[0].label for s in held}
