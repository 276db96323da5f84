import gzip
import io
import json
import zlib

import pytest

from spacy_subword.corpus.formats import prose, stream
from spacy_subword.corpus.read import ReadOptions, read, read_texts
from spacy_subword.errors import InputError

TEXT = "Café\tB-ORG\nshut\tO\n"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_needs_the_option(load, encoding):
    data = ("Yes\tO\n\n" + TEXT).encode(encoding)
    line = 3 if encoding == "cp1252" else 1
    with pytest.raises(InputError, match=f"a.tsv, line {line}: .*--encoding"):
        load("a.tsv", data)
    assert load("a.tsv", data, encoding=encoding)[1].words == ["Café", "shut"]


def test_a_compressed_file_reads_unless_it_is_cut_short(load):
    data = gzip.compress(TEXT.encode())
    assert load("a.tsv.gz", data) == load("a.tsv", TEXT)
    with pytest.raises(InputError, match=r"a\.tsv\.gz cannot be read"):
        load("a.tsv.gz", data[:-9])


def test_standard_input(load, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert list(read("-")) == load("a.tsv", TEXT)


def test_a_folder_is_its_files_in_order_less_notices(tmp_path, news):
    (tmp_path / "b").mkdir()
    for name in ("b/c.tsv", "a.tsv", ".hidden", "LICENSE.txt"):
        (tmp_path / name).write_text(f"{name}\tO\n")
    assert [s.words for s in read(tmp_path, report=news.append)] == [["a.tsv"], ["b/c.tsv"]]
    assert news[0].endswith("left out LICENSE.txt")


def test_nothing_to_read(tmp_path, load, news):
    with pytest.raises(InputError, match="holds no corpus files"):
        list(read(tmp_path))
    with pytest.raises(InputError, match="does not exist"):
        list(read(tmp_path / "absent"))
    assert load("a.conllu", "\n") == []
    assert news[0].endswith("the file is empty")


def test_a_foreign_spacy_file_is_refused(load):
    with pytest.raises(InputError, match=r"a\.spacy is not a whole \.spacy file"):
        load("a.spacy", TEXT)


def test_an_endless_line_is_refused(load, monkeypatch):
    monkeypatch.setattr(stream, "MAX_LINE", 100)
    with pytest.raises(InputError, match="line 3: the line is longer than 100"):
        load("a.tsv", TEXT + "a" * 1000)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "pdf"},
        {"offsets": "bytes"},
        {"encoding": "morse"},
        {"columns": "ner"},
        {"columns": "word,word"},
        {"columns": "word,x"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        ReadOptions(**options)


def test_prose_has_no_annotation(load, news):
    (sentence,) = load("a.txt", 'Rain fell (hard)...\nWe left, "fast" and wet.\n')
    assert " ".join(sentence.words) == 'Rain fell ( hard ) ... We left , " fast " and wet .'
    assert sentence.entities is None
    assert "read as prose" in news[0]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("We took the U-Bahn\n", ["We took the U-Bahn"]),
        ("Bo B-PER\nleft O\nus O\n", ["Bo left us"]),
        ("1\tRain fell today.\n2\tWe left early.\n3\tSo\n", ["Rain fell today.", "We left early.", "So"]),
    ],
)
def test_text_or_columns_with_no_suffix_to_tell(tmp_path, content, texts):
    (path := tmp_path / "input").write_text(content)
    assert list(read_texts(path)) == texts


def test_paragraphs_and_lines(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes("\ufeffRain  fell\r\nall day.\r\n \r\n\r\nWe left.".encode())
    assert list(read_texts(path)) == ["Rain fell all day.", "We left."]
    assert list(read_texts(path, ReadOptions(format="lines"))) == ["Rain fell", "all day.", "We left."]


@pytest.mark.parametrize(
    "sentence", ["Heavy rain has fallen.\n", "Heavy rain\nhas fallen.\n", "Rain has fallen. ", "下雨了。"]
)
def test_an_endless_paragraph_is_cut_between_sentences(tmp_path, monkeypatch, sentence):
    monkeypatch.setattr(prose, "MAX_PARAGRAPH", 100)
    monkeypatch.setattr(stream, "MAX_LINE", 333)
    path = tmp_path / "a.txt"
    path.write_text(sentence * 200, "utf-8")
    texts = list(read_texts(path))
    assert all(len(text) <= 100 and text[-1] in ".。" for text in texts)
    assert "".join("".join(texts).split()) == "".join(sentence.split()) * 200


def test_a_word_longer_than_a_paragraph_stays_whole(tmp_path):
    path, word = tmp_path / "a.txt", "Qk9" * 50_000
    path.write_text(f"See {word} today.")
    assert " ".join(read_texts(path)).split() == ["See", word, "today."]


def test_the_same_corpus_in_every_shared_form(shared):
    folder = shared / "cases" / "forms"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    for name, layers in expected["layers"].items():
        sentences = list(read(folder / name))
        found = {layer: [getattr(s, layer) for s in sentences] for layer in ("words", "lemmas", "upos")}
        found["ents"] = [list(map(list, s.entities)) for s in sentences]
        found["spans"] = [[[" ".join(s.words[a:b]), label] for a, b, label in s.entities] for s in sentences]
        assert [found[layer] for layer in layers] == [expected[layer] for layer in layers], name


def test_the_counts_of_real_files(shared):
    for name, counts in json.loads((shared / "cases" / "formats-expected.json").read_text()).items():
        sentences = list(read(shared / "data" / "formats" / name))
        found = dict.fromkeys(("sentences", "texts"), len(sentences))
        found["words"] = sum(len(s.words) for s in sentences)
        found["entities"] = sum(len(s.entities or ()) for s in sentences)
        assert counts.items() <= found.items(), name
    assert len(list(read(shared / "data" / "formats" / "ud_tools_valid"))) == 10


def test_the_files_of_annotation_tools(shared):
    cases = shared / "cases"
    for folder, key in (
        (cases / "files", cases / "files/expected.json"),
        (shared / "data/tool-formats", cases / "tool-formats-expected.json"),
    ):
        for name, expected in json.loads(key.read_text("utf-8")).items():
            sentences = list(read(folder / name))
            entities = [" ".join(s.words[a:b]) for s in sentences for a, b, _ in s.entities or ()]
            found = {"sentences": len(sentences), "words": sum(len(s.words) for s in sentences)}
            found["entities"] = len(entities) if isinstance(expected.get("entities"), int) else entities
            found["tags"] = any(s.upos or s.xpos for s in sentences)
            assert sentences and expected.items() <= found.items(), name


@pytest.mark.parametrize(
    ("name", "pack", "filler", "message"),
    [
        ("a.spacy", zlib.compress, b"\0", "over 300 times its size"),
        ("a.txt.gz", gzip.compress, b"a", "over 300 times its size"),
        ("a.conllu.gz", gzip.compress, b"\n", "line 1: over 100,000 blank lines"),
    ],
    ids=["spacy", "text", "blank"],
)
def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(load, monkeypatch, name, pack, filler, message):
    monkeypatch.setattr(stream, "SAFE_SIZE", 200_000)
    with pytest.raises(InputError, match=message):
        load(name, pack(filler * (900_000 // len(filler))))


def test_a_spacy_file_keeps_what_is_unknown_and_an_entity_across_a_start(load):
    from spacy.tokens import Doc, DocBin, Span
    from spacy.vocab import Vocab

    doc = Doc(Vocab(), ["St.", "Mary", "stood"], sent_starts=[True, True, False])
    doc.set_ents([Span(doc, 0, 2, "FAC")], default="missing")
    bare = Doc(doc.vocab, ["Bo", "left", ".", "Al", "came"], ents=["O"] * 5)
    first, second = load("a.spacy", DocBin(docs=[doc, bare]).to_bytes())
    assert (first.entities, first.unknown_entities) == ([(0, 2, "FAC")], (2,))
    assert (second.entities, second.unknown_starts) == ([], (3,))
