from pathlib import Path

import pytest

from spacy_subword.corpus.read import corpus_files
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.splits import duplicate_key, find_splits, split_of

NAMES = {
    "train": "train.conllu train-2.conllu en_ewt-ud-train.conllu.gz eng.train TrainSet.csv train/a-test.tsv",
    "dev": "valid.conllu eng.testa dev/news/a.conllu hu_DEV_1.tsv devel.tsv",
    "test": "test.conllu eng.testb test/a.conllu train/test.conllu test01.tsv testset.csv",
    None: "latest.conllu contest/a.tsv device.tsv trainers.tsv a.conllu",
}


@pytest.mark.parametrize("split", NAMES)
def test_a_split_is_a_whole_word_of_a_name(split):
    assert {name: split_of(Path(name)) for name in NAMES[split].split()} == dict.fromkeys(
        NAMES[split].split(), split
    )


def lay_out(folder, files):
    for name, words in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(f"{word}\tB-X\nleft\tO\n\n" for word in words.split()))


def found(folder, news):
    return [
        [str(file.relative_to(folder)) for file in files] for files in find_splits(folder, report=news.append)
    ]


def test_copies_backups_and_bare_text_are_left_out_and_named(tmp_path, news):
    lay_out(tmp_path, {"train.tsv": "a b", "more.tsv": "e", "dev/x.tsv": "c", "test.tsv": "d f"})
    lay_out(tmp_path, {"all.tsv": "a b c d e", "train (1).tsv": "a b", "more.tsv~": "g", "more.tsv.bak": "h"})
    (tmp_path / "predicted.tsv").write_text("d\tO\nleft\tO\n")
    (tmp_path / "raw.txt").write_text("Some text, as it was before anyone marked it.")
    assert found(tmp_path, news) == [["more.tsv", "train.tsv"], ["dev/x.tsv"], ["test.tsv"]]
    for name in ("all.tsv", "train (1).tsv", "more.tsv~", "more.tsv.bak", "predicted.tsv", "raw.txt"):
        assert any(name in line.partition("left out")[2] for line in news)


def test_other_labels_on_the_same_sentences_are_no_copy(tmp_path, news):
    lay_out(tmp_path, {"a.tsv": "Ada"})
    (tmp_path / "b.tsv").write_text("Ada\tPROPN\nleft\tVERB\n")
    (tmp_path / "negatives.tsv").write_text("Rain\tO\nfell\tO\n")
    assert found(tmp_path, news) == [["a.tsv", "b.tsv", "negatives.tsv"], [], []]


def test_a_file_named_alone_is_taken_whatever_its_name(tmp_path):
    lay_out(tmp_path, {"test.tsv": "a"})
    assert list(find_splits(tmp_path / "test.tsv").train) == [tmp_path / "test.tsv"]


def test_linked_folders_are_read_once(tmp_path):
    lay_out(tmp_path, {"corpus/a.tsv": "a", "elsewhere/b.tsv": "b"})
    corpus = tmp_path / "corpus"
    for name, target in {"more": "elsewhere", "same": "elsewhere", "self": "corpus", "up": "."}.items():
        (corpus / name).symlink_to(tmp_path / target)
    assert corpus_files(corpus) == [corpus / "a.tsv", corpus / "more/b.tsv"]


def test_duplicates_differ_in_case_cuts_and_composition():
    assert duplicate_key(Sentence(["Café", "isn't"])) == duplicate_key(Sentence(["cafe\u0301", "is", "n't"]))
