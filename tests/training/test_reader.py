import json

import pytest
import spacy

from spacy_subword.corpus.read import read
from spacy_subword.errors import InputError
from spacy_subword.marks import UNTRUSTED_CUTS
from spacy_subword.training.reader import create_batcher, create_reader


def references(path, **settings):
    return [example.reference for example in create_reader(str(path), **settings)(spacy.blank("xx"))]


def chain_of(n_words):
    """A sentence in which each word depends on the one before."""
    rows = (
        f"{i}\tw{i}\t_\tX\t_\t_\t{i - 1}\t{'conj' if i > 1 else 'root'}\t_\t_\n"
        for i in range(1, n_words + 1)
    )
    return "".join(rows) + "\n"


def test_several_corpora_are_macro_averaged(demo, assets, entities):
    paths = [str(assets / "dev.conllu"), str(entities)]
    apart = [demo.evaluate(create_reader(path)(demo))["ents_f"] for path in paths]
    assert demo.evaluate(create_reader(paths)(demo))["ents_f"] == pytest.approx(sum(apart) / 2)


def test_a_file_with_no_sentence_breaks_is_cut_up(tmp_path):
    (tmp_path / "flat.txt").write_text("Ama B-PER\ndem O\n" * 500)
    docs = references(tmp_path / "flat.txt")
    assert (sum(map(len, docs)), max(map(len, docs))) == (1000, 256)
    assert not any(token.is_sent_start is False for doc in docs for token in doc)
    (tmp_path / "flat.txt").write_text("St B-LOC\n. I-LOC\nLouis I-LOC\ndem O\n. O\n» O\n" * 100)
    assert {len(sentence) for doc in references(tmp_path / "flat.txt") for sentence in doc.sents} == {6}


def test_inside_a_record_sentence_starts_are_unknown_and_cuts_untrusted(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Ada left. Bob came.", "label": [[0, 3, "PER"]]}))
    (doc,) = references(tmp_path / "a.jsonl")
    assert [token.is_sent_start for token in doc if token.is_title] == [True, None]
    assert doc.user_data[UNTRUSTED_CUTS]


def test_no_tree_is_cut(tmp_path):
    (tmp_path / "a.conllu").write_text(chain_of(5) + chain_of(300) + chain_of(6))
    docs = references(tmp_path / "a.conllu")
    assert list(map(len, docs)) == [5, 300, 6]
    assert all([token.head.i for token in doc] == [0, *range(len(doc) - 1)] for doc in docs)


def test_spacys_own_parser_learns_from_it(tmp_path):
    (tmp_path / "a.conllu").write_text("".join(map(chain_of, range(2, 9))))
    nlp = spacy.blank("xx")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    examples = create_reader(str(tmp_path / "a.conllu"), join=0)(nlp)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(15):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["dep_las"] > 0.9


def test_deferred_copies_are_trained_on_and_not_counted(assets):
    path, nlp = assets / "dev.conllu", spacy.blank("en")
    n_words = sum(len(sentence.words) for sentence in read(path))
    examples = create_reader(str(path), repeats=3, deferred=True)(nlp)
    assert sum(map(len, examples)) == n_words
    assert sum(len(example) for batch in create_batcher(100)(examples) for example in batch) == 3 * n_words


def test_a_folder_of_splits_needs_a_share(assets):
    with pytest.raises(InputError, match="several splits"):
        references(assets)
    sizes = [
        sum(len(list(doc.sents)) for doc in references(assets, share=share)) for share in ("train", "dev")
    ]
    assert sizes == [len(list(read(assets / f"{name}.conllu"))) for name in ("train", "dev")]


def test_a_records_words_are_the_tokenizers(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Ada didn't go.", "label": [[0, 3, "PER"]]}))
    (example,) = create_reader(str(tmp_path / "a.jsonl"))(spacy.blank("en"))
    assert [token.text for token in example.reference] == ["Ada", "did", "n't", "go", "."]
