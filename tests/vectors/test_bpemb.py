import gzip
from collections import Counter

import numpy as np
import pytest
from bpemb import BPEmb

from spacy_subword.errors import InputError
from spacy_subword.vectors.bpemb import find_pair, load_bpemb, save_bpemb
from spacy_subword.vectors.find import load_table
from spacy_subword.vectors.segmenter import BPEmbSegmenter, learn_segmenter
from spacy_subword.vectors.table import VectorTable


def load(path):
    return load_table(str(path), lang="xx", words=Counter(), n_sentences=1)


@pytest.fixture(scope="module")
def words(shared):
    found = {"İstanbul", "ΟΔΟΣ", "٣٤", "x²", "http://a.b/1", "New York", "ﬁn", "😀", " ", "<s>"}
    for name in ("en_ewt", "tr_imst", "el_gdt"):
        with gzip.open(shared / f"data/ud-2.15/{name}/dev.conllu.gz", "rt", encoding="utf-8") as lines:
            found.update(line.split("\t")[1] for line in lines if line[0].isdigit())
    return sorted(found)


@pytest.mark.parametrize("name", ["en/en.wiki.bpe.vs1000", "en/en.wiki.bpe.vs10000", "nl/nl.wiki.bpe.vs1000"])
def test_pieces_equal_those_of_the_bpemb_package(shared, words, name):
    model = shared / f"data/bpemb/{name}.model"
    vectors = shared / "data/bpemb/en/en.wiki.bpe.vs1000.d25.w2v.bin"  # it wants some, and never reads them
    theirs = BPEmb(model_file=model, emb_file=vectors, segmentation_only=True)
    assert BPEmbSegmenter(model.read_bytes())(words) == [theirs.encode_ids(word) for word in words]


def test_the_published_binary_and_text_files_give_the_same_vectors(shared):
    text = shared / "data/bpemb/nl/nl.wiki.bpe.vs1000.d25.w2v.txt.gz"
    with gzip.open(text, "rt", encoding="utf-8") as lines:
        expected = np.loadtxt(lines, skiprows=1, usecols=range(1, 26), comments=None, delimiter=" ")
    for path in text.parent, text:
        assert np.allclose(load(path).vectors, expected, atol=1e-6)


def saved(folder, words):
    segmenter = learn_segmenter(words, 20)
    vectors = np.random.default_rng(0).random((segmenter.size, 3), np.float32)
    return vectors, *save_bpemb(VectorTable(segmenter, vectors, "bpemb"), folder)


def test_either_file_or_their_folder_finds_the_pair(tmp_path):
    vectors, *files = saved(tmp_path, ["one", "two"])
    assert all(np.array_equal(load(path).vectors, vectors) for path in (tmp_path, *files))


def test_a_folder_of_several_models(tmp_path):
    for name in (
        "vs1000.model",
        "vs1000.d25.w2v.bin",
        "vs3000.model",
        "vs3000.d50.w2v.bin",
        "vs3000.d100.w2v.bin",
    ):
        (tmp_path / f"en.{name}").touch()
    assert find_pair(tmp_path, 3000)[1].name == "en.vs3000.d100.w2v.bin"
    with pytest.raises(InputError, match="several models"):
        find_pair(tmp_path, 5000)


def test_files_that_do_not_make_a_pair(tmp_path):
    (_, model, vectors), (_, _, foreign) = saved(tmp_path / "a", ["one"]), saved(tmp_path / "b", ["two"])
    with pytest.raises(InputError, match="not those of the pieces"):
        load_bpemb(model, foreign)
    with pytest.raises(InputError, match="not a SentencePiece model"):
        load_bpemb(vectors, vectors)
    vectors.write_bytes(vectors.read_bytes()[:-1])
    with pytest.raises(InputError, match="cut short"):
        load(model)
    vectors.unlink()
    with pytest.raises(InputError, match="two files side by side"):
        load(model)
