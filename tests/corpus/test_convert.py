import csv
import json
from itertools import pairwise

import pytest

from spacy_subword.corpus.convert import convert_corpus
from spacy_subword.corpus.read import read
from spacy_subword.errors import InputError

TREEBANK = """\
# newdoc id = harbour
# sent_id = dev-1
# text = Zum Hafen!
# text_en = To the harbour!
1-2 Zum _ _ _ _ _ _ _ Typo=No
1 Zu zu ADP APPR _ 3 case 3:case NER=O
2 dem der DET ART Case=Dat 3 det 3:det NER=O|Gloss=the
2.1 geht _ VERB _ _ _ _ 0:root _
3 Hafen Hafen NOUN NN Case=Dat 0 root 2.1:obl NER=B-LOC|SpaceAfter=No
4 ! ! PUNCT $. _ 3 punct 3:punct NER=O

"""
TREEBANK = "".join(line if line[0] == "#" else line.replace(" ", "\t") for line in TREEBANK.splitlines(True))


@pytest.fixture
def convert(tmp_path, news):
    """Save a text under the first name, convert it to each of the others in turn, and give the last."""

    def convert(text, *names, **options):
        paths = [tmp_path / name for name in names]
        paths[0].write_text(text, "utf-8")
        for source, target in pairwise(paths):
            convert_corpus(source, target, report=news.append, **options)
        return paths[-1]

    return convert


@pytest.mark.parametrize("between", ["b.conllu", "b.jsonl", "b.spacy"])
def test_a_treebank_comes_back_whole(convert, news, between):
    assert convert(TREEBANK, "a.conllu", between, "c.conllu").read_text("utf-8") == TREEBANK
    assert not any("left out " in line for line in news)


def test_a_record_keeps_its_id_and_fields(convert):
    span = {"start": 0, "end": 3, "label": "PER", "kb_id": "Q1"}
    text = json.dumps({"id": "doc-77", "meta": {"src": "a"}, "text": "Ada sailed.", "spans": [span]})
    for names in (["b.jsonl"], ["c.spacy", "d.jsonl", "e.jsonl"]):
        record = json.loads(convert(text, "a.jsonl", *names).read_text())
        assert (record["id"], record["meta"]) == ("doc-77", {"src": "a"})
        assert record["entities"] == [span | {"text": "Ada"}]
    conllu = convert(text, "a.jsonl", "f.conllu").read_text()
    assert "# sent_id = doc-77\n" in conllu and '# meta = {"src": "a"}\n' in conllu and "Q1" in conllu


def test_other_columns_go_to_misc(convert):
    assert (
        "NER=B-LOC|chunk=B-NP\n"
        in convert("word\tchunk\tner\nOslo\tB-NP\tB-LOC\n", "a.tsv", "b.conllu").read_text()
    )


def test_what_a_format_cannot_hold_is_counted(convert, news):
    convert(TREEBANK, "a.conllu", "b.iob2")
    for lost in (
        "the trees of 1 sentence",
        "2 comments",
        "1 id",
        "1 empty node",
        "1 misc value",
        "1 multiword token",
    ):
        assert lost in news[-1].partition("left out")[2]


@pytest.mark.parametrize("word", ["=1+1", "=", "+A1", "-A1", "@SUM(1)", "'=x", "-1-1+A1"])
def test_a_formula_stays_text_and_reads_back(convert, word):
    table = convert(f"{word}\tB-X\n-\tO\n-1.5\tO\n", "a.tsv", "b.csv")
    with table.open(encoding="utf-8-sig") as file:
        assert [row["word"] for row in csv.DictReader(file)] == [f"'{word}", "-", "-1.5"]
    assert next(read(table)).words == [word, "-", "-1.5"]


def test_the_same_command_works_again_and_another_needs_force(convert, tmp_path):
    target = convert("Bo\tB-PER\n", "a.tsv", "out.conllu")
    assert "Al" in convert("Al\tB-PER\n", "a.tsv", "out.conllu").read_text()
    with pytest.raises(InputError, match="--force"):
        convert("Cy\tB-PER\n", "b.tsv", "out.conllu")
    assert "Al" in target.read_text()
    assert "Cy" in convert("Cy\tB-PER\n", "b.tsv", "out.conllu", force=True).read_text()


def test_a_folder_does_not_take_in_its_own_conversion(tmp_path):
    (tmp_path / "a.tsv").write_text("Bo\tB-PER\n")
    for _ in range(2):
        convert_corpus(tmp_path, tmp_path / "all.conllu")
    assert len(list(read(tmp_path / "all.conllu"))) == 1
