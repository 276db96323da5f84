import gzip
import json
import re
import subprocess
import sys
import threading
import unicodedata
from pathlib import Path

import psutil
import pytest
import spacy
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner
from udtools import Validator

from spacy_subword.cli.convert import convert
from spacy_subword.cli.tag import tag
from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Word
from spacy_subword.errors import InputError
from spacy_subword.pipeline import tagging

app = typer.Typer()
app.command()(tag)
app.command()(convert)

HARBOUR = (
    "\ufeff\r\n# newdoc\r\n# text = Zum Hafen\r\n"
    "1-2\tZum\t_\t_\t_\t_\t_\t_\t_\t_\r\n"
    "1\tZu\tzu\t{}\tAPPR\t_\t3\tcase\t_\t{}\r\n"
    "2\tdem\tder\t{}\tART\t_\t3\tdet\t_\t{}Gloss=the\r\n"
    "2.1\tist\t_\tAUX\t_\t_\t_\t_\t0:root\t_\r\n"
    "3\tHafen\tHafen\t{}\tNN\t_\t0\troot\t_\tA=b|name={}|Z=y\r\n\r\n\r\n# the end"
)
BEFORE = HARBOUR.format("NN", "_", "_", "", "VERB", "O").encode()
AFTER = HARBOUR.format("ADP", "name=O", "X", "name=O|", "NOUN", "B-LOC").encode()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Finds sentences, UPOS and one entity, by rule."""
    nlp = spacy.blank("xx")
    nlp.add_pipe("sentencizer")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{}]], {"POS": "X"})
    for word, upos in {"Zu": "ADP", "Hafen": "NOUN"}.items():
        ruler.add([[{"ORTH": word}]], {"POS": upos})
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "Hafen"}])
    nlp.to_disk(path := tmp_path_factory.mktemp("model"))
    return path


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def save(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def test_raw_text_from_standard_input(model):
    assert run("tag", model, stdin="Zu\nHafen.\n").stdout == (
        "# newdoc id = -\n# newpar\n# sent_id = 1-1\n# text = Zu Hafen.\n"
        "1\tZu\t_\tADP\t_\t_\t_\t_\t_\tNER=O|TokenRange=0:2\n"
        "2\tHafen\t_\tNOUN\t_\t_\t_\t_\t_\tNER=B-LOC|SpaceAfter=No|TokenRange=3:8\n"
        "3\t.\t_\tX\t_\t_\t_\t_\t_\tNER=O|TokenRange=8:9\n\n"
    )


def test_output_passes_the_ud_validator_but_for_the_tree(model):
    text = save("a.txt", "  Cafe\u0301\tim  Hafen.Ja! # 1\u00a0000\r\nkm.\n\n\nNein\u2028so\n")
    run("tag", model, text, text, "--output", "out.conllu")
    faults = Validator(lang="ud", level=2, output=None).validate_files(["out.conllu"])
    found = {fault.testid for fault in faults.error_tracker}
    assert found == {"invalid-head", "unknown-head"}


def test_conllu_is_unchanged_but_for_the_predicted_columns(model):
    path = save("a.conllu", BEFORE)
    assert run("tag", model, path).stdout_bytes == AFTER
    with pytest.raises(InputError, match="also an input"):
        run("tag", model, path, "--output", path)
    run("tag", model, path, "--output", path, "--force")
    assert path.read_bytes() == AFTER


def test_several_conllu_files_stay_apart(model):
    path = save("a.conllu", "\ufeff1\tHafen" + "\t_" * 8)
    run("tag", model, path, path, "--output", "out.conllu")
    assert [sentence.upos for sentence in read("out.conllu")] == [["NOUN"]] * 2


def test_a_layer_with_no_column_is_reported(model):
    result = run("tag", model, save("a.conllup", "# global.columns = FORM UPOS\nHafen\t_\n"))
    assert result.stdout.endswith("Hafen\tNOUN\n")
    assert "left out entities" in result.stderr


def test_bundles_go_back_where_the_file_has_them():
    nlp = spacy.blank("xx")
    nlp.add_pipe("attribute_ruler").add([[{}]], {"TAG": "N;SG"})
    row = "1\tHafen\t_\t_\t_\t{}\t_\t_\t_\t_\n"
    tagging.tag_files(nlp, [save("a.conllu", row.format("PL;N"))], Path("out.conllu"))
    assert Path("out.conllu").read_text() == row.format("N;SG")


def test_a_txt_file_is_prose_unless_told(model):
    path = save("a.txt", "Hafen B-PER\nZu O\n")
    assert run("tag", model, path, "--to", "iob2", "--format", "columns").stdout == "Hafen\tB-LOC\nZu\tO\n\n"
    assert "# text = Hafen B-PER Zu O\n" in run("tag", model, path).stdout


def test_given_words_are_kept(model):
    assert (
        run("tag", model, save("a.tsv", "Zu.\t_\nam Hafen\t_\n"), "--to", "iob2").stdout
        == "Zu.\tO\nam Hafen\tO\n\n"
    )


def test_json_texts_in_and_offsets_out(model):
    run("tag", model, save("a.jsonl", '{"text": "Ja.\\n\\nZu  Hafen"}\n'), "--output", "out.jsonl.gz")
    _, record = map(json.loads, gzip.decompress(Path("out.jsonl.gz").read_bytes()).splitlines())
    assert (record["id"], record["text"], record["upos"]) == ("1-2", "Zu Hafen", ["ADP", "NOUN"])
    assert record["entities"] == [{"start": 3, "end": 8, "label": "LOC", "text": "Hafen"}]


def test_batches_and_processes_change_nothing(model, monkeypatch):
    inputs = [save("a.txt", "".join(f"Zu Hafen k{i}.\n\n" for i in range(40))), save("a.conllu", BEFORE)]
    whole = run("tag", model, *inputs).stdout
    monkeypatch.setattr(tagging.batches, "BATCH_CHARACTERS", 50)
    monkeypatch.setattr(tagging.annotator, "MAX_STRINGS", 0)
    assert run("tag", model, *inputs).stdout == whole
    assert run("tag", model, *inputs, "--processes", 2).stdout == whole


def test_a_long_stream_does_not_grow_the_vocabulary(model, monkeypatch):
    nlp = spacy.load(model)
    monkeypatch.setattr(tagging.batches, "BATCH_CHARACTERS", 100)
    monkeypatch.setattr(tagging.annotator, "MAX_STRINGS", limit := len(nlp.vocab.strings) + 50)
    tagging.tag_files(nlp, [save("a.txt", "".join(f"k{i}\n\n" for i in range(2000)))], Path("out.conllu"))
    assert len(nlp.vocab.strings) < limit + 200


def test_tag_file(model):
    assert tagging.tag_file(model, save("a.conllu", BEFORE), Path("new/out.conllu")) == 3
    assert Path("new/out.conllu").read_bytes() == AFTER


def test_a_pipeline_that_merges_given_words_is_refused():
    nlp = spacy.blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "New York"}])
    nlp.add_pipe("merge_entities")
    with pytest.raises(InputError, match="merges or splits"):
        tagging.tag_files(nlp, [save("a.tsv", "New\nYork\n")], Path("out.conllu"))


@pytest.mark.parametrize("command", ["tag", "convert"])
def test_a_fault_leaves_every_file_as_it_was(model, monkeypatch, command):
    monkeypatch.setattr(tagging.batches, "BATCH_CHARACTERS", 1)
    old, broken = save("old.conllu", "old"), save("a.tsv", "Zu\tO\n\n" * 3 + "Hafen\tQ-LOC\n")

    def attempt(target, *flags):
        run(
            *(["tag", model, broken, "--output"] if command == "tag" else ["convert", broken]), target, *flags
        )

    for target in (old, "new.conllu"):
        with pytest.raises(InputError, match=r"a\.tsv, line 7"):
            attempt(target, "--force")
    broken = save("a.jsonl", '{"text": "Zu"}')
    with pytest.raises(InputError, match="also an input"):
        attempt(broken)
    assert sorted(path.name for path in Path().iterdir()) == ["a.jsonl", "a.tsv", "old.conllu"]
    assert (old.read_text(), broken.read_text()) == ("old", '{"text": "Zu"}')


@pytest.mark.parametrize("target", ["out.spacy", "out.conllu.gz", "out.jsonl"])
def test_convert_keeps_the_corpus_and_says_what_it_did(target):
    result = run("convert", save("a.conllu", AFTER), target)
    assert list(read(target)) == list(read("a.conllu"))
    assert "1 sentence and 3 words, with lemmas, upos, xpos, entities, trees" in result.stderr


def test_convert_takes_a_file_with_no_annotation():
    result = run("convert", "-", "-", stdin="Zu\n")
    assert result.stdout == "# sent_id = 1\n1\tZu" + "\t_" * 8 + "\n\n"
    assert "with no annotation" in result.stderr


def test_an_unknown_output_format_is_refused(model):
    with pytest.raises(InputError, match=r"must end in \.spacy"):
        run("convert", save("a.tsv", "Zu\n"), "out.xml")
    with pytest.raises(InputError, match="--to is one of conllu"):
        run("tag", model, "a.tsv", "--to", "xml")


@pytest.mark.parametrize("name", ["o.json", "o.conllu.zip", "o.xlsx", "o.spacy"])
def test_tag_writes_nothing_under_a_name_that_promises_another_format(model, name):
    with pytest.raises(InputError):
        run("tag", model, save("a.txt", "Zu"), "-o", name)
    assert not Path(name).exists()


def test_a_filled_file_keeps_its_encoding(model):
    path = save("a.conllu", ("1\tCafé" + "\t_" * 8 + "\n").encode("cp1252"))
    assert run("tag", model, path, "--encoding", "cp1252").stdout_bytes.startswith(b"1\tCaf\xe9\t_\tX")


def test_a_folder_of_outputs_never_replaces_a_corpus(model):
    gold = save("test.conllu", BEFORE)
    with pytest.raises(InputError, match="--force"):
        run("tag", model, save("test.txt", "Zu"), "--output-dir", ".")
    assert gold.read_bytes() == BEFORE


def tagged(model, *arguments):
    return list(map(json.loads, run("tag", model, *arguments, "--to", "jsonl").stdout.split("\n")[:-1]))


PIECES = [
    "Zu",
    "Cafe\u0301",
    "한",
    "\u1112\u1161",
    "👩‍👩‍👧",
    ". ",
    " ",
    "   ",
    "\n",
    "\r\n\r\n",
    "\u00a0",
    "\n- ",
]


@settings(max_examples=30)
@given(texts=st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1, max_size=3))
def test_every_sentence_and_token_leads_back_to_its_text(model, tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("texts")
    sources = dict(enumerate(texts)) | {"a.txt": texts[0]}
    save(folder / "a.txt", texts[0])
    save(
        folder / "b.jsonl",
        "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)),
    )
    for to in ("jsonl", "conllu"):
        tagging.tag_file(model, folder, folder.with_suffix(f".{to}"))

    found = dict.fromkeys(sources, "")
    for record in map(json.loads, folder.with_suffix(".jsonl").read_bytes().splitlines()):
        assert sources[record["doc"]][record["start"] : record["end"]].split() == record["text"].split()
        found[record["doc"]] += "".join(record["tokens"])
    assert found == {doc: "".join(text.split()) for doc, text in sources.items()}
    for line in folder.with_suffix(".conllu").read_text("utf-8").split("\n"):
        if line.startswith("# newdoc id = "):
            text = sources[int(name) if (name := line.rpartition(" ")[2]).isdigit() else name]
        elif "TokenRange" in line:
            start, end = map(int, line.rpartition("=")[2].split(":"))
            assert unicodedata.normalize("NFC", text[start:end]) == line.split("\t")[1]


def test_a_row_keeps_its_id_and_fields_and_an_empty_one_shifts_nothing(model):
    rows = tagged(model, save("a.csv", "id,stars,text\na1,5,Zu Hafen. Ja.\na2,3,\na3,1, Nein so nicht\n"))
    assert [(row["id"], row["doc"], row["start"], row["end"], row["meta"]) for row in rows] == [
        ("1-1", "a1", 0, 9, {"stars": "5"}),
        ("1-2", "a1", 10, 13, {"stars": "5"}),
        ("3-1", "a3", 1, 14, {"stars": "1"}),
    ]


def test_a_record_with_no_id_is_named_by_its_file_and_number(model):
    _, row = tagged(model, save("a.jsonl", '{"text": "Zu"}\n{"tokens": null, "text": "Ja", "year": 1904}'))
    assert (row["doc"], row["record"], row["meta"]) == ("a.jsonl", 2, {"year": 1904})


def test_only_the_character_data_of_xml_is_tagged(model):
    rows = tagged(
        model, save("a.xml", "<TEI><teiHeader>No</teiHeader><p>Zu <hi>Ha</hi> <lb break='no'/>fen</p></TEI>")
    )
    assert [(row["tokens"], row["start"], row["end"]) for row in rows] == [(["Zu", "Hafen"], 2, 11)]


def test_a_line_stays_one_sentence_with_its_number(model):
    rows = tagged(model, save("a.txt", "Ja. Nein.\n\nZu Hafen\n"), "--format", "sentences")
    assert [(row["id"], row["text"]) for row in rows] == [("1-1", "Ja. Nein."), ("3-1", "Zu Hafen")]


@pytest.mark.parametrize("to", ["csv", "tsv", "vertical", "label-studio", "webanno"])
def test_what_tag_writes_for_another_tool_reads_back(model, to):
    source = save("a.jsonl", '{"id": "=a", "by": "<Bo>", "text": "Ja.\\n\\nZu Hafen!"}')
    run("tag", model, source, "--to", to, "-o", "out")
    assert [(s.words, s.entities) for s in read("out")] == [
        (["Ja", "."], []),
        (["Zu", "Hafen", "!"], [(1, 2, "LOC")]),
    ]


def test_a_merged_entity_leaves_the_multiword_tokens_right(demo):
    demo.add_pipe("entity_ruler", first=True).add_patterns([{"label": "LOC", "pattern": "New York"}])
    demo.add_pipe("merge_entities")
    tagging.tag_files(demo, [save("a.txt", "New York isn't cheap.")], Path("out.conllu"))
    (sentence,) = read("out.conllu")
    assert "# text = New York isn't cheap.\n" in Path("out.conllu").read_text()
    assert (sentence.words[:3], sentence.multiwords) == (["New York", "is", "n't"], [(1, 3, "isn't")])


@pytest.mark.parametrize("to", ["conllu", "jsonl", "iob2", "csv", "vertical", "label-studio"])
def test_confidences_go_into_any_format_and_change_no_label(demo, to):
    source = save("a.txt", "Nora didn't leave Glasgow.")
    for name in ("plain", "sure"):
        tagging.tag_files(demo, [source], Path(name), to=to, confidence=name == "sure")
    assert list(read("sure")) == list(read("plain"))
    assert [bool(re.search(r"0\.[0-9]+|1\.0", Path(name).read_text())) for name in ("plain", "sure")] == [
        False,
        True,
    ]


def test_a_slow_pipe_is_answered_and_workers_end_with_their_parent(model):
    command = [sys.executable, "-m", "spacy_subword", "tag", model, "--to", "iob2"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "-n", "2"], **pipes) as tagger:
        watchdog = threading.Timer(120, tagger.kill)
        watchdog.start()
        for word, label in (("Hafen", "B-LOC"), ("Zu", "O")):
            print(word, end="\n\n", file=tagger.stdin, flush=True)
            assert [tagger.stdout.readline() for _ in range(2)] == [f"{word}\t{label}\n", "\n"]
        workers = psutil.Process(tagger.pid).children()
        tagger.kill()
        assert tagger.stdout.read() == ""  # which waits for every process that holds the pipe
        watchdog.cancel()
    assert workers


def test_a_parsed_text_passes_level_2_of_the_ud_validator(train_toy, toy_treebank):
    nlp = spacy.load(train_toy("fast", corpus=toy_treebank))
    tokenize = nlp.tokenizer

    def with_multiword_tokens(text):
        doc = tokenize(text)
        parts = [Word("zu", "zu", "ADP"), Word("dem")]
        doc._.contractions = [(token.i, parts) for token in doc if token.text == "zum"]
        return doc

    nlp.tokenizer = with_multiword_tokens
    text = "  Cafe\u0301 zum\tHafen. Ja!\n- zum\n- 1\u00a0000 km\n\nzum"
    source = save("a.jsonl", json.dumps({"id": "a b", "note": "", "text": text}))
    tagging.tag_files(nlp, [source, save("b.txt", text)], Path("out.conllu"), confidence=True)
    faults = Validator(lang="ud", level=2, output=None).validate_files(["out.conllu"])
    assert [fault.testid for fault in faults.error_tracker] == []
    assert sum(len(sentence.multiwords) for sentence in read("out.conllu")) == 6
