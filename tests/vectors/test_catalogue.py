from collections import Counter

import bpemb
import numpy as np
import pytest
from bpemb.available_vocab_sizes import vocab_sizes

from spacy_subword.errors import InputError
from spacy_subword.vectors import catalogue
from spacy_subword.vectors.bpemb import save_bpemb
from spacy_subword.vectors.find import load_table
from spacy_subword.vectors.segmenter import learn_segmenter
from spacy_subword.vectors.table import VectorTable

MODEL, VECTORS = "/en/en.wiki.bpe.vs1000.model", "/en/en.wiki.bpe.vs1000.d100.w2v.bin.tar.gz"


def load(source="bpemb"):
    return load_table(source, lang="en", words=Counter(), n_sentences=100)


@pytest.fixture
def cache(server, tar_gz, tmp_path, monkeypatch):
    """The empty cache of a user whose BPEmb server is on loopback, and has a toy model."""
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr(catalogue, "BASE_URL", server.url)
    monkeypatch.setattr(catalogue, "MULTI_BASE_URL", f"{server.url}/multi")
    segmenter = learn_segmenter(["one", "two", "three"], 20)
    model, vectors = save_bpemb(VectorTable(segmenter, np.ones((segmenter.size, 4), "f"), "bpemb"), tmp_path)
    server.files = {MODEL: model.read_bytes(), VECTORS: tar_gz({"data/en/vectors": vectors.read_bytes()})}
    return tmp_path / ".cache" / "bpemb" / "en"


@pytest.mark.parametrize(
    ("lang", "size", "expected"),
    [
        ("hu", 3000, ("hu", 3000)),
        ("en", 20_000, ("en", 25_000)),
        ("nb", 1000, ("no", 1000)),
        ("kmr", 1000, ("ku", 1000)),
        ("zh", 1000, ("zh", 10_000)),
        ("xx", 1000, ("multi", 100_000)),
    ],
)
def test_the_nearest_published_model(lang, size, expected):
    assert catalogue.published_model(lang, size) == expected


@pytest.mark.parametrize("lang", ["grc", "aa", "../en"])
def test_a_language_without_a_model(lang):
    with pytest.raises(InputError, match=r"no model.*multibpemb"):
        catalogue.published_model(lang, 1000)


def test_sizes_are_those_of_the_bpemb_package():
    assert catalogue.published_sizes() == {
        code: sorted(sizes) for code, sizes in vocab_sizes.items() if sizes
    }


def test_addresses_are_those_of_the_bpemb_package():
    assert f"{catalogue.BASE_URL}/" == bpemb.BPEmb.base_url


def test_real_files_survive_cuts_and_land_where_bpemb_looks(shared, server, cache, tar_gz, monkeypatch):
    real = shared / "data/bpemb/en"
    server.files[MODEL] = (real / "en.wiki.bpe.vs1000.model").read_bytes()
    server.files[VECTORS] = tar_gz({"data/en/v": (real / "en.wiki.bpe.vs1000.d25.w2v.bin").read_bytes()})
    server.faults |= {MODEL: ["cut"], VECTORS: ["cut"]}
    table = load()
    server.requests.clear()
    monkeypatch.setattr(bpemb.BPEmb, "base_url", f"{server.url}/")
    theirs = bpemb.BPEmb(lang="en", vs=1000, segmentation_only=True, cache_dir=cache.parent)
    assert table.segmenter(["Stratford"]) == [theirs.encode_ids("Stratford")]
    assert (cache.parent / theirs.emb_tpl.format(lang="en", vs=1000, dim=100)).is_file()
    assert np.array_equal(load().vectors, table.vectors)
    assert not server.requests


def test_multibpemb(server, cache):
    stem = "/multi/multi/multi.wiki.bpe.vs100000"
    server.files = {
        f"{stem}.model": server.files[MODEL],
        f"{stem}.d300.w2v.bin.tar.gz": server.files[VECTORS],
    }
    assert load("multibpemb").kind == "bpemb"
    assert len(list(cache.with_name("multi").iterdir())) == 2


@pytest.mark.parametrize("faults", [[404], ["cut"] * 3])
def test_a_failure_names_two_files_that_then_work(server, cache, tmp_path, faults):
    server.faults[VECTORS] = faults.copy()
    with pytest.raises(InputError, match="--vectors FOLDER") as failure:
        load()
    assert not list(cache.iterdir())
    (tmp_path / "got").mkdir()
    for url in str(failure.value).split()[-2:]:
        (tmp_path / "got" / url.rpartition("/")[2]).write_bytes(server.files[url.removeprefix(server.url)])
    assert load(str(tmp_path / "got")).vectors.all()


@pytest.mark.parametrize("path", [MODEL, VECTORS])
def test_a_wrong_file_does_not_enter_the_cache(server, cache, path):
    server.files[path] = b"<html>Please log in</html>"
    with pytest.raises(InputError, match="is not a"):
        load()
    assert not list(cache.iterdir())
