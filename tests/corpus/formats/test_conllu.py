import pytest

from spacy_subword.corpus.formats import stream
from spacy_subword.errors import InputError


def conllu(*rows):
    """Rows of `ID FORM LEMMA UPOS XPOS FEATS MISC`, which may stop early; comments and blanks as they are."""
    lines = []
    for row in rows:
        cells = (row.split() + ["_"] * 7)[:7]
        lines.append(row if row[:1] in "#" else "\t".join([*cells[:6], "_", "_", "_", cells[6]]))
    return "\n".join(lines) + "\n\n"


HARBOUR = conllu("# text = Zum Hafen", "1-2 Zum", "1 Zu zu ADP", "2 dem der DET", "3 Hafen Hafen NOUN")


def test_a_range_row_is_no_word(load):
    (sentence,) = load("a.conllu", HARBOUR)
    assert sentence.words == ["Zu", "dem", "Hafen"]
    assert sentence.multiwords == [(0, 2, "Zum")]


def test_an_empty_node_is_no_word(load, news):
    (sentence,) = load("a.conllu", conllu("1 Bo", "1.1 likes", "2 tea"))
    assert sentence.words == ["Bo", "tea"]
    assert "left out 1 empty node" in news[0]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip(),
        lambda text: "\n \n" + text.replace("\n", " \n"),
        lambda text: text.replace("\n", "\t\t\n"),
    ],
)
@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_a_file_as_people_save_it_reads_as_a_clean_one(load, save, name):
    assert load(name, save(HARBOUR * 2)) == load("clean.conllu", HARBOUR * 2)


def test_a_column_of_underscores_is_missing(load):
    (sentence,) = load("a.conllu", conllu("1 a", "2 _"))
    assert (sentence.lemmas, sentence.upos, sentence.xpos, sentence.feats, sentence.entities) == (None,) * 5


def test_an_underscore_is_the_lemma_of_an_underscore_only(load):
    text = conllu("1 boats boat", "2 sail", "3 _")
    assert load("a.conllu", text)[0].lemmas == ["boat", None, "_"]
    assert load("a.conllu", text, underscore_lemmas=True)[0].lemmas == ["boat", "_", "_"]


def test_no_features_differs_from_no_annotation(load):
    first, second = load("a.conllu", conllu("1 and _ CONJ", "2 so", "", "1 it _ PRON _ Person=3|Case=Nom"))
    assert (first.upos, first.feats) == (["CONJ", None], ["", None])
    assert second.feats == ["Case=Nom|Person=3"]


def test_unimorph_bundles_are_sorted_tags(load):
    (sentence,) = load("a.conllu", conllu("1 boats boat _ _ PL;N", "2 . ."))
    assert (sentence.xpos, sentence.feats) == (["N;PL", "_"], None)


@pytest.mark.parametrize(
    ("rows", "spaces"),
    [
        (["1 Hi", "2 !"], None),
        (["1 Hi _ _ _ _ SpaceAfter=No", "2 !"], [False, True]),
        (["# text = Hi!", "1 Hi", "2 !"], [False, True]),
        (["# text = Hello!", "1 Hi", "2 !"], None),
        (["1-2 don't _ _ _ _ SpaceAfter=No", "1 do", "2 n't", "3 !"], [False, False, True]),
    ],
)
def test_spacing_comes_from_misc_or_from_the_text(load, rows, spaces):
    assert load("a.conllu", conllu(*rows))[0].spaces == spaces


def test_an_unmarked_sentence_has_no_entities_unless_the_file_writes_o(load):
    rows = ["1 Bo _ _ _ _ NE=U-PER", "2 left", "", "1 Rain"]
    assert [s.entities for s in load("a.conllu", conllu(*rows))] == [[(0, 1, "PER")], []]
    rows[1] += " _ _ _ _ NE=O"
    assert [s.entities for s in load("a.conllu", conllu(*rows))] == [[(0, 1, "PER")], None]


def test_coreference_in_misc_is_not_an_entity(load):
    assert load("a.conllu", conllu("1 Bo _ _ _ _ Entity=(1-person)"))[0].entities is None


def test_a_layer_that_starts_late_in_the_file_is_kept(load, monkeypatch):
    monkeypatch.setattr(stream, "HEAD_SIZE", 10)
    last = load("a.conllu", conllu("1 Rain", "", "1 Bo Bo PROPN _ Case=Nom NER=B-PER"))[-1]
    assert (last.lemmas, last.feats, last.entities) == (["Bo"], ["Case=Nom"], [(0, 1, "PER")])


def test_a_hash_can_be_a_word_in_conllu_plus(load):
    text = "# global.columns = FORM UPOS CONLL:NER\n# sent_id = 1\n#\tSYM\tO\nBo\tPROPN\tB-PER\n"
    (sentence,) = load("a.txt", text)
    assert (sentence.words, sentence.entities) == (["#", "Bo"], [(1, 2, "PER")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conllu("1 a") + "1\tb\t_\n", "line 3: expected 10 columns, but found 3"),
        ("1 a _ _ _ _ _ _ _ _\n", "line 1: expected 10 columns, with tabs between them"),
        (conllu("1 a _ DET", "2 boat _ NN"), "line 2: 'NN' is not a UPOS tag"),
        (conllu("1 a _ _ _ _ NER=O", "2 Bo _ _ _ _ NER=Q-PER"), "line 2: 'Q-PER' is not an entity tag"),
        (conllu("1 a _ _ _ A=B", "2 b _ _ _ A=B|C"), "line 2: 'A=B.C' is not a set of features"),
        (conllu("1 a", "1 b"), "line 2: expected word 2.*blank line"),
        (conllu("1-3 ab", "1 a", "2 b"), "line 4: the sentence ends inside a multiword token"),
        (conllu("1-2 ab", "1 a", "2-3 bc", "2 b", "3 c"), "line 3: the range 2-3 overlaps"),
        ("1\t" + "\t_" * 8, "line 1: the word is empty"),
    ],
)
def test_a_fault_is_named_with_its_line(load, text, message):
    with pytest.raises(InputError, match=f"a.conllu, {message}"):
        load("a.conllu", text)


def misc(*values):
    return conllu(*(f"{i} w{i} _ _ _ _ {value}" for i, value in enumerate(values, 1)))


@pytest.mark.parametrize(
    "values",
    [
        ["Entity=(ORG(GPE)", "Entity=ORG)", "_", "Entity=(PER)"],
        ["NER=ORG", "NER=ORG", "NER=O", "NER=PER"],
        ["NER=B-ORG", "ner=I-ORG", "NE=O", "name=B-PER"],
        ["NER=B-ORG", "NER=I-ORG", "NER=*", "NER=B-PER"],
    ],
)
def test_entities_in_misc_however_they_are_written(load, values):
    assert load("a.conllu", misc(*values))[0].entities == [(0, 2, "ORG"), (3, 4, "PER")]


def test_what_looks_like_an_entity_and_is_not_read_is_counted(load, news):
    load("a.conllu", misc("Entity=(1-person", "Entity=1)"))
    assert news[-1].endswith("left out 2 Entity= values")


def test_a_word_with_no_tag_is_unknown_in_a_file_that_writes_o(load):
    assert load("a.conllu", misc("NER=B-PER", "NER=O", "_"))[0].unknown_entities == (2,)


def test_the_tag_of_a_range_row_is_spread_over_its_words(load):
    text = conllu("1-2 del _ _ _ _ ner=B-LOC", "1 de", "2 el", "3 Rio _ _ _ _ ner=E-LOC", "4 y _ _ _ _ ner=O")
    assert load("a.conllu", text)[0].entities == [(0, 3, "LOC")]


def test_a_space_that_should_not_be_there_is_still_there(load):
    assert load("a.conllu", misc("CorrectSpaceAfter=No", "SpaceAfter=No", "_"))[0].spaces == [
        True,
        False,
        True,
    ]


def test_the_values_of_a_feature_are_sorted(load):
    assert load("a.conllu", conllu("1 a _ X _ Gender=Masc,Fem"))[0].feats == ["Gender=Fem,Masc"]


@pytest.mark.parametrize("mark", ["--", "<unknown>"])
def test_a_placeholder_is_no_lemma(load, news, mark):
    text = conllu(
        "1 boats boat", *(f"{i} {word} {mark}" for i, word in enumerate([",", "zork", ".", mark], 2))
    )
    assert load("a.conllu", text)[0].lemmas == ["boat", None, None, None, mark]
    assert "stands for no lemma" in news[0]


def test_a_treebank_without_its_text_is_refused(load):
    with pytest.raises(InputError, match="published without their text"):
        load("a.conllu", conllu(*(f"{i} _ _ NOUN" for i in range(1, 9))))


def tree(*heads, coarse="X", end="\t_\t_"):
    rows = (
        f"{i}\tw\tw\t{coarse}\tNN\t_\t{h}\t{'root' if h == 0 else 'obj'}{end}\n"
        for i, h in enumerate(heads, 1)
    )
    return "".join(rows) + "\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.conllu", tree(2, 0, 2)), ("a.conll", tree(2, 0, 2, coarse="N")), ("a.conll", tree(2, 0, 2, end=""))],
)
def test_trees_of_conll_u_and_conll_x(load, name, text):
    (sentence,) = load(name, text)
    assert (sentence.heads, sentence.deprels, sentence.xpos) == (
        [2, 0, 2],
        ["obj", "root", "obj"],
        ["NN"] * 3,
    )


def test_heads_that_are_all_zero_are_no_tree(load):
    assert load("a.conllu", tree(0, 0, 0))[0].heads is None


@pytest.mark.parametrize(
    ("heads", "message"),
    [
        ((0, 3, 2), "line 4: the heads go round in a cycle"),
        ((2, 1), "line 3: the sentence has no root"),
        ((0, 2), "line 4: .*cycle through word 2"),
        ((0, 7), "line 4: the head is 7, but the sentence has only 2 words"),
        ((0, -1), "line 4: the head '-1' is not the number of a word"),
    ],
)
def test_a_bad_tree_is_named_with_its_line_and_can_be_left_out(load, heads, message):
    with pytest.raises(InputError, match=f"a.conllu, {message}"):
        load("a.conllu", tree(0) + tree(*heads))
    assert load("a.conllu", tree(*heads), columns="id,word,lemma,upos,xpos,feats,_,_,_,misc")[0].heads is None
