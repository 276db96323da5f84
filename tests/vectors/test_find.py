import pytest

from spacy_subword.errors import InputError
from spacy_subword.vectors.find import table_kind, vocabulary_size


@pytest.mark.parametrize(
    ("n_sentences", "size"),
    [(27, 1000), (1072, 1000), (1085, 3000), (1517, 5000), (1555, 10_000), (6480, 25_000), (37_500, 100_000)],
)
def test_vocabulary_sizes_are_the_papers(n_sentences, size):
    assert vocabulary_size(n_sentences) == size


@pytest.mark.parametrize(
    ("name", "kind"),
    [("a.model", "bpemb"), ("a.d25.w2v.bin", "bpemb"), ("cc.hu.bin.gz", "fasttext"), ("a.vec", "fasttext")],
)
def test_a_file_is_known_by_its_name(tmp_path, name, kind):
    with pytest.raises(InputError, match="does not exist"):
        table_kind(str(tmp_path / name))
    (tmp_path / name).touch()
    assert table_kind(str(tmp_path / name)) == kind


def test_names_and_folders(tmp_path):
    assert [table_kind(name) for name in ("bpemb", "multibpemb", "a/b")] == ["bpemb", "bpemb", "transformer"]
    with pytest.raises(InputError, match="not a kind of vectors"):
        table_kind(str(tmp_path))
    (tmp_path / "sentencepiece.bpe.model").touch()
    assert table_kind(str(tmp_path)) == "bpemb"
    (tmp_path / "config.json").touch()
    assert table_kind(str(tmp_path)) == "transformer"
