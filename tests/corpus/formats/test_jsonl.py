import json

import pytest

from spacy_subword.errors import InputError


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def spans(sentence):
    return [(" ".join(sentence.words[start:end]), label) for start, end, label in sentence.entities]


def test_lists_of_words_and_tags(load):
    record = {"text": "Bo left.", "tokens": ["Bo", "left", "."], "pos_tags": ["PROPN", "VERB", "PUNCT"]}
    record |= {"chunk_tags": ["B-NP", "B-VP", "O"], "ner_tags": ["B-PER", "O", "O"]}
    first, second = load("a.txt", jsonl(record, {"tokens": ["Yes"]}))
    assert (first.upos, first.spaces) == (record["pos_tags"], [True, False, True])
    assert spans(first) == [("Bo", "PER")]
    assert (second.upos, second.entities) == (None, None)


def test_numbered_tags_need_their_names(load):
    text = jsonl({"tokens": ["Bo", "left"], "pos_tags": [22, 37], "ner_tags": [1, 0]})
    with pytest.raises(InputError, match=r"a\.jsonl, line 1: .* is a number.*--labels"):
        load("a.jsonl", text)
    with pytest.raises(InputError, match="--labels names the tags 0 to 0, but not 1"):
        load("a.jsonl", text, labels="O")
    (sentence,) = load("a.jsonl", text, labels="O, B-PER")
    assert (spans(sentence), sentence.xpos) == ([("Bo", "PER")], None)


def test_keys_can_be_named(load):
    text = jsonl({"ord": ["Bo"], "typ": ["B-PER"]})
    with pytest.raises(InputError, match="--columns word=KEY"):
        load("a.jsonl", text)
    assert spans(load("a.jsonl", text, columns="word=ord,ner=typ")[0]) == [("Bo", "PER")]


def test_whitespace_tokens_become_spacing(load):
    record = {"tokens": ["Bo", "\n", "Al"], "spaces": [False, False, False], "tags": ["O", "O", "B-PER"]}
    (sentence,) = load("a.jsonl", jsonl(record))
    assert (sentence.words, sentence.spaces, sentence.entities) == (
        ["Bo", "Al"],
        [True, False],
        [(1, 2, "PER")],
    )


@pytest.mark.parametrize(
    "notes",
    [
        {"label": [[5, 13, "LOC"]]},
        {"label": [[4, 13, "LOC"], [4, 13, "LOC"]]},
        {"spans": [{"start": 5, "end": 13, "label": "LOC"}]},
        {"entities": [{"start_offset": 5, "end_offset": 13, "label": "LOC"}]},
        {"tokens": ["Near", "New", "York", "."], "spans": [[5, 13, "LOC"]]},
    ],
)
def test_spans_by_offset(load, notes):
    (sentence,) = load("a.jsonl", jsonl({"text": "Near New York.", **notes}))
    assert sentence.words == ["Near", "New", "York", "."]
    assert (sentence.spaces, sentence.entities) == ([True, True, False, True], [(1, 3, "LOC")])


@pytest.mark.parametrize("tokens", [None, [{"start": 0, "end": 10}], ["Oslo-based"]])
def test_an_offset_inside_a_token_splits_it(load, tokens):
    (sentence,) = load("a.jsonl", jsonl({"text": "Oslo-based", "tokens": tokens, "spans": [[0, 4, "LOC"]]}))
    assert (sentence.words, sentence.entities) == (["Oslo", "-based"], [(0, 1, "LOC")])


def test_a_split_between_letters_is_reported(load, news):
    assert load("a.jsonl", jsonl({"text": "Oslos", "label": [[0, 4, "LOC"]]}))[0].words == ["Oslo", "s"]
    assert "inside a word" in news[-1]


def test_text_without_spaces_is_cut_by_character(load):
    (sentence,) = load("a.jsonl", jsonl({"text": "去北京。", "label": [[1, 3, "LOC"]]}))
    assert (sentence.words, sentence.entities) == (list("去北京。"), [(1, 3, "LOC")])


def test_rejected_and_ignored_records_are_left_out_and_counted(load, news):
    answers = ["accept", "reject", "reject", "ignore"]
    records = [{"text": "Bo", "spans": [[0, 2, "PER"]], "answer": answer} for answer in answers]
    kept = load("a.jsonl", jsonl(*records, {"text": "Rain", "answer": "accept"}))
    assert [sentence.entities for sentence in kept] == [[(0, 1, "PER")], []]
    assert [line.partition(": ")[2] for line in news[-2:]] == [
        "left out 2 rejected records",
        "left out 1 ignored record",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (jsonl({"text": "Bo", "label": [[0, 9, "PER"]]}), "the span 0-9 .PER. holds no word"),
        (jsonl({"text": "Bo", "label": [[0, "2", "PER"]]}), "needs whole numbers"),
        (jsonl({"tokens": ["Bo", "left"], "ner_tags": ["O"]}), "2 words, but 1 values in 'ner_tags'"),
        (jsonl({"tokens": ["Bo", ""]}), "the word is empty"),
        (jsonl({"tokens": ["\ud800"]}), "broken character"),
        (jsonl({"text": "a\0"}), "NUL"),
        ('{"text": "cut', "one whole JSON object"),
        ('{"a":' * 100_000, "one whole JSON object"),
        ('[{"text": "Bo"}', "array that begins here never ends"),
        ('[{"text": "Bo"} {"text": "Al"}]', "a comma is missing"),
        ("7", "one whole JSON object"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_line(load, line, message):
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{message}"):
        load("a.jsonl", jsonl({"tokens": ["Yes"], "ner_tags": ["O"]}) + line)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["a.json", "a.txt"])
def test_an_array_reads_as_its_lines(load, name, indent):
    records = [{"text": "Bo left", "label": [[0, 2, "PER"]]}, ["Rain fell", {"entities": []}]]
    assert load(name, json.dumps(records, indent=indent)) == load("a.jsonl", jsonl(*records))


def test_of_nested_spans_the_outermost_is_taken_unless_told(load, news):
    text = jsonl({"text": "Bank of York", "label": [[8, 12, "LOC"], [0, 12, "ORG"]]})
    assert spans(load("a.jsonl", text)[0]) == [("Bank of York", "ORG")]
    assert news[-1].endswith("left out 1 nested or overlapping span")
    assert spans(load("a.jsonl", text, innermost=True)[0]) == [("York", "LOC")]


@pytest.mark.parametrize("shift", [0, 2])
def test_offsets_after_emoji_are_code_points_or_utf_16(load, shift):
    text = jsonl(
        {
            "text": "🎉🎉 Ada Quill in Paris",
            "label": [[3 + shift, 12 + shift, "PER"], [16 + shift, 21 + shift, "LOC"]],
        }
    )
    assert spans(load("a.jsonl", text)[0]) == [("Ada Quill", "PER"), ("Paris", "LOC")]


def test_the_unit_of_offsets_can_be_given(load):
    text = jsonl({"text": "🎉 a b", "label": [[3, 4, "X"]]})
    assert spans(load("a.jsonl", text, offsets="utf-16")[0]) == [("a", "X")]
    with pytest.raises(InputError, match="holds no word"):
        load("a.jsonl", text, offsets="codepoints")


@pytest.mark.parametrize(("view", "unknown"), [("ner", (1,)), ("ner_manual", ())])
def test_prodigys_records_of_one_text_are_merged(load, view, unknown):
    task = {"text": "Bo met Al", "_input_hash": 7, "_view_id": view, "answer": "accept"}
    (sentence,) = load("a.jsonl", jsonl(task | {"spans": [[0, 2, "PER"]]}, task | {"spans": [[7, 9, "PER"]]}))
    assert (spans(sentence), sentence.unknown_entities) == ([("Bo", "PER"), ("Al", "PER")], unknown)


def test_spans_under_any_key_are_read_and_a_record_with_none_is_unknown(load, news):
    bo, al = {"start": 0, "end": 2, "label": "PER"}, {"start": 7, "end": 9, "label": "PER"}
    records = [{"spans": [bo], "entities": [al]}, {"annotations": [bo]}, {"ner": [al]}, {}]
    found = load("a.jsonl", jsonl(*({"text": "Bo met Al", **record} for record in records)))
    assert [s.entities and len(s.entities) for s in found] == [2, 1, 1, None]
    assert "line 4" in news[-1] and "unknown" in news[-1]


def test_a_sentence_may_start_inside_a_record_only_where_one_could_end(load):
    (record,) = load("a.jsonl", jsonl({"text": 'Bo left. "Why?" Al came\nRain fell.', "label": []}))
    assert [record.words[i] for i in record.unknown_starts] == ['"', "Why", '"', "Al", "Rain"]
    (thai,) = load("a.jsonl", jsonl({"tokens": ["ฝน"] * 100}))
    assert thai.unknown_starts == tuple(range(1, 100))


@pytest.mark.parametrize(
    "tree",
    [
        {"heads": [2, 0, 2], "deprels": ["nsubj", "root", "obj"]},
        {"head": ["2", "0", "2"], "deprel": ["nsubj", "root", "obj"], "deps": ["_"] * 3},
        {"heads": [1, 1, 1], "deps": ["nsubj", "ROOT", "obj"]},
    ],
)
def test_trees_as_ud_and_spacy_number_them(load, tree):
    (sentence,) = load("a.jsonl", jsonl({"tokens": ["Bo", "met", "Al"], **tree}))
    assert (sentence.heads, sentence.deprels) == ([2, 0, 2], ["nsubj", "root", "obj"])


def test_hugging_faces_numbered_treebanks(load):
    record = {"tokens": ["Bo"], "upos": [13], "lemmas": ["Bo"]}
    assert load("a.jsonl", jsonl(record))[0].upos is None
    with pytest.raises(InputError, match="fetch"):
        load("a.jsonl", jsonl(record | {"feats": ["{'Case': 'Nom'}"]}))
