"""What annotation tools, corpus tools and spreadsheets write."""

import io
import json
import zipfile

import pyarrow
import pyarrow.parquet
import pytest

from spacy_subword.corpus.read import read, read_texts
from spacy_subword.errors import InputError

TEXT = "😴 Ada Quill left Oslo."
WORDS = ["😴", "Ada", "Quill", "left", "Oslo", "."]
ENTITIES = [(1, 3, "PER"), (4, 5, "LOC")]
TAGS = ["O", "B-PER", "I-PER", "O", "B-LOC", "O"]
#: In UTF-16 units.
TOKENS = [(0, 2), (3, 6), (7, 12), (13, 17), (18, 22), (22, 23)]
SPANS = [(3, 12, "PER"), (18, 22, "LOC")]
DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"


def label_studio():
    results = [
        {"type": "labels", "value": {"start": a, "end": b, "labels": [label]}} for a, b, label in SPANS
    ]
    annotations = [{"result": [*results, {"type": "relation"}]}, {"result": [], "was_cancelled": True}]
    cancelled = {"data": {"body": "Rain fell all day"}, "annotations": annotations[1:]}
    return json.dumps([{"id": 1, "data": {"body": TEXT}, "annotations": annotations}, cancelled])


def cas():
    items = [{"%TYPE": "uima.cas.Sofa", "sofaString": TEXT}]
    items += [{"%TYPE": f"{DKPRO}.Token", "begin": a, "end": b} for a, b in TOKENS]
    items += [{"%TYPE": f"{DKPRO}.NamedEntity", "begin": a, "end": b, "value": c} for a, b, c in SPANS]
    return json.dumps({"%FEATURE_STRUCTURES": [item | {"%ID": n} for n, item in enumerate(items)]}, indent=1)


def xmi():
    items = [f'<t:Token xmi:id="{a}" begin="{a}" end="{b}"/>' for a, b in TOKENS]
    items += [f'<c:Mention xmi:id="9{a}" sofa="1" begin="{a}" end="{b}" kind="{c}"/>' for a, b, c in SPANS]
    return f'<xmi:XMI>{"".join(items)}<cas:Sofa sofaString="{TEXT}"/></xmi:XMI>'


def webanno():
    labels = ["_", "PER[1]", "PER[1]|LOC[2]", "*", "LOC", "_"]
    rows = (
        f"1-{i}\t{a}-{b}\t{w}\t{c}\t\n"
        for i, (a, b), w, c in zip(range(1, 7), TOKENS, WORDS, labels, strict=True)
    )
    return f"#FORMAT=WebAnno TSV 3.3\n#T_SP={DKPRO}.NamedEntity|value\n\n\n#Text={TEXT}\n" + "".join(rows)


def spacy_2():
    tokens = [{"orth": word, "ner": tag, "tag": "-"} for word, tag in zip(WORDS, TAGS, strict=True)]
    return json.dumps([{"id": 0, "paragraphs": [{"sentences": [{"tokens": tokens}]}]}])


def excel():
    rows = [["Notes, first draft"], ["Word", "Tag"], *zip(WORDS, TAGS, strict=True)]
    cells = ("".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in row) for row in rows)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as book:
        book.writestr(
            "xl/workbook.xml", '<workbook xmlns:r="r"><sheets><sheet name="A" r:id="1"/></sheets></workbook>'
        )
        relation = '<Relationships><Relationship Id="1" Type="{}" Target="{}"/></Relationships>'
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        book.writestr("_rels/.rels", relation.format(f"{kinds}/officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", relation.format(f"{kinds}/worksheet", "worksheets/a.xml"))
        book.writestr(
            "xl/worksheets/a.xml",
            f"<worksheet><sheetData><row>{'</row><row>'.join(cells)}</row></sheetData></worksheet>",
        )
    return data.getvalue()


def parquet(by_word=False):
    names = sorted(set(TAGS))
    table = pyarrow.table(
        {"word": WORDS, "ner": TAGS}
        if by_word
        else {"tokens": [WORDS], "ner_tags": [list(map(names.index, TAGS))]}
    )
    info = {"info": {"features": {"ner_tags": {"feature": {"names": names}}}}}
    pyarrow.parquet.write_table(
        table.replace_schema_metadata({"huggingface": json.dumps(info)}), data := io.BytesIO()
    )
    return data.getvalue()


FILES = {
    "tasks.json": label_studio(),
    "cas.json": cas(),
    "cas.xmi": xmi(),
    "webanno.tsv": webanno(),
    "spacy.json": spacy_2(),
    "sheet.xlsx": excel(),
    "records.parquet": parquet(),
    "words.parquet": parquet(by_word=True),
    "slashes.txt": " ".join(f"{word}/{tag}" for word, tag in zip(WORDS, TAGS, strict=True)),
    "vertical.txt": "<doc>\n<s>\n😴\n<persName>\nAda\nQuill\n</persName>\n"
    'left\n<ne type="LOC">\nOslo\n</ne>\n<g/>\n.\n</s>',
    "prose.xml": "<TEI><teiHeader><p>No</p></teiHeader><text><p>😴 <persName>Ada<lb/>Qu\n"
    "<lb break='no'/>ill"
    "</persName> <choice><sic>lft</sic>"
    "<corr>left</corr></choice> <placeName>Oslo</placeName>.</p></text></TEI>",
    "words.txt": "<TEI><s><w>😴</w> <name type='PER'><w>Ada</w> <w>Quill</w></name> <w>left</w> "
    "<placeName><w>Oslo</w></placeName><pc>.</pc></s></TEI>",
}


@pytest.mark.parametrize("name", FILES)
def test_every_tool_gives_the_same_sentence(load, name):
    (sentence,) = load(name, FILES[name])
    assert (sentence.words, sentence.entities, sentence.xpos) == (WORDS, ENTITIES, None)
    assert sentence.spaces in (None, [True] * 4 + [False, True])


@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith((".txt", ".tsv"))])
def test_a_file_that_is_cut_short_is_refused(load, name):
    with pytest.raises(InputError, match=name):
        load(name, FILES[name][:-9])


def test_what_label_studio_left_aside_is_counted(load, news):
    load("a.json", label_studio())
    for what in ("1 cancelled task", "1 cancelled annotation", "1 non-span result"):
        assert any(line.endswith(what) for line in news)


def test_label_studios_own_predictions_are_no_annotation(load):
    task = json.loads(label_studio())[0]
    task |= {"annotations": [], "predictions": task["annotations"][:1]}
    assert load("a.json", json.dumps([task]))[0].entities is None


def test_webanno_splits_a_token_at_an_entity_inside_it(load):
    header = f"#FORMAT=WebAnno TSV 3.2\n#T_SP={DKPRO}.NamedEntity|value\n\n\n"
    (sentence,) = load("a.tsv", header + "1-1\t5-12\tOslo\\_go\t_\t\n1-1.1\t5-9\tOslo\tLOC\t\n")
    assert (sentence.words, sentence.entities) == (["Oslo", "_go"], [(0, 1, "LOC")])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_brat_keeps_an_entity_across_a_line_and_counts_the_rest(tmp_path, news, end):
    (tmp_path / "a.txt").write_bytes(f"Rain.{end}We met Ada{end}Quill.".encode())
    (tmp_path / "a.ann").write_text(
        "T1\tPER 13 16;17 22\tAda Quill\nT2\tX 0 4;9 12\tRain met\nR1\tR Arg1:T1 Arg2:T2\n"
    )
    for path in (tmp_path, tmp_path / "a.txt", tmp_path / "a.ann"):
        assert [s.entities for s in read(path, report=news.append)] == [[], [(2, 4, "PER")]]
    assert [line.partition("left out ")[2] for line in news[:2]] == ["1 relation", "1 discontinuous span"]
    assert list(read_texts(tmp_path)) == ["Rain. We met Ada Quill."]
    (tmp_path / "a.ann").write_text("\nT1\tPER 0 3\tAda\n")
    with pytest.raises(InputError, match=r"a\.ann, line 2: 'Ada' is not at those offsets"):
        list(read(tmp_path))


def test_tei_words_with_features_and_a_contraction(load):
    parts = '<w norm="de" msd="UPosTag=ADP"/><w norm="el" msd="UPosTag=DET|Number=Sing"/>'
    (sentence,) = load(
        "a.xml", f'<TEI><s><w>del{parts}</w><w lemma="mar" msd="UPosTag=NOUN">mar</w></s></TEI>'
    )
    assert (sentence.words, sentence.multiwords) == (["de", "el", "mar"], [(0, 2, "del")])
    assert (sentence.upos, sentence.feats) == (["ADP", "DET", "NOUN"], ["", "Number=Sing", ""])


def test_any_xml_gives_a_paragraph_for_each_block(tmp_path):
    (path := tmp_path / "a.xml").write_text(
        "<mail><to>Bo</to><line><b>Rain</b> fell in <city>Oslo</city>.</line></mail>"
    )
    assert list(read_texts(path)) == ["Bo", "Rain fell in Oslo."]


def test_xml_loads_no_other_file_and_does_not_multiply(load, tmp_path):
    (tmp_path / "other").write_text("elsewhere")
    with pytest.raises(InputError, match="defined outside the file"):
        load("a.xml", f'<!DOCTYPE p [<!ENTITY x SYSTEM "{tmp_path / "other"}">]><p>&x;</p>')
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 9))
    with pytest.raises(InputError, match="amplification"):
        load("a.xml", f'<!DOCTYPE p [<!ENTITY e0 "{"ha " * 99}">{entities}]><p>&e8;</p>')


def test_words_with_slashes_are_prose_unless_nearly_all_have_one(load):
    assert load("a.txt", "We took 1/2 cup and/or more of it, then left the rest.\n")[0].xpos is None
    assert load("a.txt", "We_PRP took_VBD 1/2_CD\n")[0].xpos == ["PRP", "VBD", "CD"]


def test_an_offset_that_is_no_number_is_named(load):
    with pytest.raises(InputError, match="are not whole numbers"):
        load("a.xmi", xmi().replace('begin="7"', 'begin="7x"'))
