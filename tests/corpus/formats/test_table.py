import pytest

from spacy_subword.corpus.formats.tables import table
from spacy_subword.corpus.read import CorpusFile, ReadOptions
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.errors import InputError

EXPECTED = [
    Sentence(["Ada", "Quill", "sailed"], entities=[Entity(0, 2, "PER")]),
    Sentence(["#", '"', "NA"], entities=[]),
]
TABS = 'Ada\tB-PER\nQuill\tI-PER\nsailed\tO\n\n#\tO\n"\tO\nNA\tO\n'
SHEET = 'Sentence #,Word,Tag\n1,Ada,B-PER\n,Quill,I-PER\n,sailed,O\n2,#,O\n,"""",O\n,NA,O\n'

FORMS = {
    "tabs.tsv": TABS,
    "windows.tsv": "\ufeff" + TABS.replace("\n", "\r\n"),
    "spaces.txt": TABS.replace("\t", " "),
    "aligned.txt": TABS.replace("\t", "    "),
    "gaps.tsv": "\n" + TABS.replace("\n\n", "\n\t\n \n"),
    "iob1.txt": "-DOCSTART-\t-X-\tO\n\n" + TABS.replace("B-", "I-"),
    "iobes.txt": TABS.replace("I-", "E-"),
    "bioul.txt": TABS.replace("I-", "L-"),
    "bare.tsv": TABS.replace("B-", "").replace("I-", ""),
    "comments.tsv": "# sent_id = 1\n" + TABS.replace("\n\n", "\n\n# a note\n"),
    "header.tsv": "token\tlabel\n" + TABS,
    "own-heading.tsv": "Word\tAnnotation\n" + TABS,
    "german.tsv": "Wort\tEtikett\n" + TABS,
    "numbered.tsv": '0\tAda\tB-PER\n0\tQuill\tI-PER\n0\tsailed\tO\n1\t#\tO\n1\t"\tO\n1\tNA\tO\n',
    "excel.tsv": TABS.replace('"', '""""'),
    "tag-first.tsv": "\n".join("\t".join(line.split("\t")[::-1]) for line in TABS.split("\n")),
    "prefix.tsv": "\n".join(line and f"en:{line}" for line in TABS.split("\n")),
    "original.bio": TABS.replace("\t", " None ").replace("Ada None", "Ada Ada_Q Ada_Q PER 0.9 Ada_Q"),
    "indexed.iob2": "1\tAda\tB-PER\t-\n2\tQuill\tI-PER\tbo\n3\tsailed\tO\t-\n"
    '1\t#\tO\t-\n2\t"\tO\t-\n3\tNA\tO\t-\n',
    "lower.tsv": TABS.replace("B-PER", "b-per").replace("I-PER", "i-per").replace("\tO", "\to"),
    "stacked.tsv": TABS.replace("I-PER", "I-PER|B-LOC"),
    "titled.tsv": "Harbour corpus\t\n\n" + TABS,
    "hash-header.txt": "# word ner\n" + TABS.replace("\t", " "),
    "blanks.tsv": "Word\tEntity\n" + TABS.replace("B-", "").replace("I-", "").replace("\tO", ""),
    "ids.csv": SHEET.replace("Sentence #", "id"),
    "documents.csv": "doc,sentence,word,tag\n"
    'a,1,Ada,B-PER\na,1,Quill,I-PER\na,1,sailed,O\nb,1,#,O\nb,1,"""",O\nb,1,NA,O',
    "hipe.tsv": "TOKEN\tNE-COARSE-LIT\tMISC\n# hipe2022:date = 1881\n"
    + TABS.replace("\n\n", "\tEndOfSentence\r").replace("\n", "\t_\n"),
    "sheet.csv": SHEET,
    "unnamed": SHEET,
    "title.csv": "\ufeffHarbour corpus;;\r\n\r\n" + SHEET.replace(",", ";").replace("\n", "\r\n") + ";;\r\n",
    "hint.csv": "sep=;\n" + SHEET.replace(",", ";"),
    "headless.txt": TABS.replace("\t", ";").replace('"', '""""'),
    "sentences.csv": 'id,sentence,ner\n7,Ada Quill sailed,B-PER I-PER O\n9,"# "" NA",O O O\n',
    "pandas.csv": "tokens,tags\n\"['Ada', 'Quill', 'sailed']\",['B-PER' 'I-PER' 'O']\n"
    "\"['#', '\"\"', 'NA']\",['O' 'O' 'O']\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_sentences(load, name):
    assert load(name, FORMS[name]) == EXPECTED


def test_rows_after_the_sample_are_read_alike(load, monkeypatch):
    monkeypatch.setattr(table, "_SAMPLE_ROWS", 4)
    assert load("a.tsv", (FORMS["prefix.tsv"] + "\n") * 3) == EXPECTED * 3


def test_a_word_can_hold_a_space(load):
    assert load("a.tsv", "Hà Nội\tB-LOC\n") == [Sentence(["Hà Nội"], entities=[Entity(0, 1, "LOC")])]


def test_the_entity_column_is_the_first_with_entities_that_are_not_chunks(load, news):
    (sentence,) = load("a.txt", "Oslo NNP B-NP O B-LOC B-ORG\nwon VBD B-VP O O O\n")
    assert (sentence.xpos, sentence.entities) == (["NNP", "VBD"], [(0, 1, "LOC")])
    assert news[0].endswith("columns taken: word from 1, xpos from 2, ner from 5; left out: 3, 4, 6")


def test_chunks_alone_are_no_entities(load):
    assert load("a.txt", "Oslo NNP B-NP\nwon VBD B-VP\n. . O\n")[0].entities is None


@pytest.mark.parametrize(
    ("tags", "upos", "xpos"),
    [
        (["NOUN", "PUNCT"], ["NOUN", "PUNCT"], None),
        (["NPL", "_"], None, ["NPL", "_"]),
        (["PL;N", "_"], None, ["N;PL", "_"]),
    ],
)
def test_form_tag_and_lemma(load, tags, upos, xpos):
    (sentence,) = load("a.tsv", "boats\t{}\tboat\n.\t{}\t.\n".format(*tags))
    assert (sentence.lemmas, sentence.upos, sentence.xpos) == (["boat", "."], upos, xpos)


def test_words_alone_have_no_annotation(load):
    assert load("a.txt", "Rain\nfell\n\nYes\n") == [Sentence(["Rain", "fell"]), Sentence(["Yes"])]


def test_a_column_of_texts_is_not_a_column_of_words(load):
    (sentence,) = load("a.csv", 'text,stars\n"Rain fell, then hail.",2\n')
    assert sentence.words == ["Rain", "fell", ",", "then", "hail", "."]


def test_two_readings_are_both_shown_and_either_settles_it(load):
    text = "boats\tNNS\tNn\nsail\tVBP\tVb\n"
    with pytest.raises(InputError, match="--columns word,xpos,_ or --columns word,_,xpos"):
        load("a.tsv", text)
    assert load("a.tsv", text, columns="word,xpos,_")[0].xpos == ["NNS", "VBP"]
    assert load("a.tsv", text, columns="word,_,xpos")[0].xpos == ["Nn", "Vb"]


def test_columns_can_be_named(load):
    (sentence,) = load("a.csv", "Art;Wort\nB-LOC;Kiel\n", columns="word=wort,ner=Art")
    assert (sentence.words, sentence.entities) == (["Kiel"], [(0, 1, "LOC")])


def test_an_untagged_sentence_is_reported_and_unknown(load, news):
    assert [s.entities for s in load("a.csv", "word,ner\nBo,B-PER\nleft,O\n\nAl,\n")] == [
        [(0, 1, "PER")],
        None,
    ]
    assert "line 5" in news[-1]


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.tsv", TABS.replace("sailed\tO", "sailed"), {}, "line 3: expected 2 columns, but found 1"),
        ("a.tsv", TABS.replace("sailed\tO", "sailed\t"), {}, "line 3: the entity tag is missing"),
        ("a.txt", "New York B-LOC\nis O\nbig O\n", {}, "line 1: expected 2 columns, but found 3"),
        ("a.tsv", TABS.replace("I-PER", "X-PER"), {}, "line 2: 'X-PER' is not an entity tag"),
        ("a.tsv", "Bo\t1\nleft\t0\n", {}, "line 1: the entity tag 1 is a number.*--labels"),
        ("a.csv", 'word,ner\nBo,B-PER\n",O\nx,O\n",O\n', {}, "line 3: the word holds a tab, a line break"),
        ("a.csv", "text,ner\nBo left,B-PER O\nAl left us,B-PER O\n", {}, "line 3: one cell lists 3 values"),
        ("a.tsv", TABS, {"columns": "word,_,ner"}, "line 1: --columns lists 3 columns, but the file has 2"),
        ("a.csv", SHEET, {"columns": "word=Wort"}, "line 2: --columns asks for 'Wort'"),
        ("a.csv", 'id,text\n1,"Rain fell all day\n2,We left at noon\n', {}, "line 2: .*not closed"),
        ("a.csv", 'id,text\n1,"Rain fell\n2,"We left, then"\n', {}, "line 2: .*not closed"),
        (
            "a.csv",
            "id,pros,cons\n1,A very fine view,No lift at all\n",
            {},
            "line 2: which column .*text=pros",
        ),
        ("a.tsv", "a\t" * 500, {}, "line 1: a table has 200 columns at most"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_line(load, name, text, options, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        load(name, text, **options)


def test_a_word_can_look_like_a_comment(load):
    assert load("a.tsv", "# id = 1\n#covid=bad\tO\nyes\tO\n")[0].words == ["#covid=bad", "yes"]


def test_a_word_with_no_tag_is_unknown(load):
    (sentence,) = load("a.tsv", "Ada\tB-PER\nmet\tO\nBob\t_\n")
    assert (sentence.entities, sentence.unknown_entities) == ([(0, 1, "PER")], (2,))


@pytest.mark.parametrize(
    "cell", ["[(1, 4, 'PER')]", '[{""start"": 1, ""end"": 4, ""text"": ""Ada"", ""labels"": [""PER""]}]']
)
def test_spans_in_a_cell_count_the_spaces_before_a_text(load, cell):
    first, second = load("a.csv", f',text,entities\n0, Ada left,"{cell}"\n1,Rain,[]\n')
    assert (first.words, first.entities, second.entities) == (["Ada", "left"], [(0, 1, "PER")], [])


@pytest.mark.parametrize(
    ("content", "options", "texts"),
    [
        (
            "id,review\n1,The room was clean.\n2,Too far from town.\n",
            {},
            ["The room was clean.", "Too far from town."],
        ),
        (
            "Nr;Kommentar\n1;Das Zimmer war sauber.\n2;Zu weit weg.\n",
            {},
            ["Das Zimmer war sauber.", "Zu weit weg."],
        ),
        ('id,text,label\n1,Lovely!,good\n2,"Cold,wet.",bad\n', {}, ["Lovely!", "Cold,wet."]),
        ("id,评论\n1,我们明天去北京。\n", {}, ["我们明天去北京。"]),
        ("id,text\n1,Lovely!\n,\n2,Late.\n", {}, ["Lovely!", "Late."]),
        ("id,review,url\n1,A very fine view,a.example/?id=1\n", {}, ["A very fine view"]),
        ("nr,opinion,via\n1,A very fine view,E-mail\n", {}, None),
        ("text\nLovely!\nLate.\n", {}, ["Lovely!", "Late."]),
        ("id,mood\n1,Lovely\n2,Late\n", {"columns": "text=mood"}, ["Lovely", "Late"]),
        ("id,mood\n1,Lovely\n2,Late\n", {}, None),
        ("a1,Lovely\na2,Late\n", {"format": "csv"}, None),
    ],
)
def test_a_pipeline_gets_the_column_of_texts_or_a_question(tmp_path, content, options, texts):
    (path := tmp_path / "a.csv").write_text(content, "utf-8")
    items = CorpusFile(path, ReadOptions(**options), None, raw=True).items()
    if texts:
        assert list(items) == texts
    else:
        with pytest.raises(InputError, match=r"which column.* is the text"):
            list(items)


def test_a_first_word_is_no_heading(load):
    assert load("a.tsv", "Hello\tUH\nMrs.\tNNP\nQuill\tNNP\n")[0].words == ["Hello", "Mrs.", "Quill"]


def test_a_row_with_only_an_index_ends_a_sentence(load):
    assert [s.words for s in load("a.csv", "word,ner,\nBo,B-PER,0\n,,1\nRain,O,2\n")] == [["Bo"], ["Rain"]]


def test_entity_types_that_look_alike(load, news):
    (sentence,) = load("a.tsv", "a\tB-Café\nb\tI-Cafe\u0301\nc\tB-CAFÉ\n")
    assert sentence.entities == [(0, 2, "Café"), (2, 3, "CAFÉ")]
    assert news[-1].endswith("CAFÉ and Café count as two entity types")
