import json
import random
import re

import pytest
import spacy

from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.marks import UNTRUSTED_CUTS
from spacy_subword.tokenizer.recut import needs_recutting, recut


def columns(line):
    return Sentence(line.split())


def rows(text, *entities):
    return Sentence(list(text), entities=[Entity(*entity) for entity in entities])


def test_the_file_is_the_same_whatever_the_order_of_the_corpus(kit):
    lines = [*kit.corpus(), "patient zoltana quibble tested hiv|-|positive yesterday 555-0199|.", "a+b ab|."]
    content = kit.fit(lines).tokenizer.to_bytes()
    for seed in range(2):
        assert kit.fit(random.Random(seed).sample(lines, len(lines))).tokenizer.to_bytes() == content
    assert re.findall("patient|zoltana|quibble|tested", content.decode())[:4] == sorted(
        ["patient", "zoltana", "quibble", "tested"]
    )


def test_no_table_holds_a_stretch_of_a_script_without_spaces(kit):
    saved = kit.fit([*kit.chinese(30), "张三|昨天|确诊|。"]).tokenizer.to_bytes().decode()
    assert json.loads(saved)["learnt"]["model"]
    assert not re.search("[\u4e00-\u9fff]", saved)


def test_cuts_that_no_person_made_teach_nothing(kit):
    text = "Zum parkdaki okul-ban, abbr. evdaki (Hà Nội) zum."
    assert kit.view(kit.fit(kit.corpus(), **{UNTRUSTED_CUTS: True})(text)) == kit.view(
        spacy.blank("xx")(text)
    )


def test_words_with_no_spacing_show_how_text_is_cut(kit):
    lines = [
        f"l' {noun} do n't see ( abbr. {noun}-ban ) , \" {noun} 's {noun} \" {noun} ." for noun in kit.nouns
    ]
    fitted = kit.fit(map(columns, lines))
    assert (
        kit.cut(fitted, "l'eau don't (abbr. kapı-ban), kapı's end.")
        == "l'|eau|do|n't|(|abbr.|kapı-ban|)|,|kapı|'s|end|."
    )
    hyphens = kit.fit([columns(f"{noun} - {noun} .") for noun in kit.nouns], "hu")
    assert kit.cut(hyphens, "kapı-ban") == "kapı|-|ban"


def test_recorded_spacing_comes_before_guessed(kit):
    assert kit.cut(kit.fit([*kit.corpus(), *[columns("okul - ban .")] * 50]), "okul-ban") == "okul-ban"


def test_words_with_no_spacing_teach_a_script_without_spaces(kit):
    fitted = kit.fit(Sentence(line.split("|")) for line in kit.chinese(50))
    assert kit.cut(fitted, "朋友在图书馆学习。") == "朋友|在|图书馆|学习|。"


def test_phrases_of_such_a_script_are_left_as_they_are(kit):
    line = "ဗုဒ္ဓဂါယာရှိ စိုက်ပျိုးထားသော တည်ရှိသည်။"
    assert kit.cut(kit.fit([columns(line), columns("ဖြစ်သည်။ ခန့်အပ်ခဲ့သည်။")]), line) == line.replace(" ", "|")


@pytest.mark.parametrize("lang", ["xx", "zh"])
def test_a_character_a_row_gives_a_character_a_token(kit, lang):
    fitted = kit.fit([rows("我们去北京。", (3, 5, "LOC")), rows("他在Oslo工作")], lang)
    assert kit.cut(fitted, "他去北京和Oslo。") == "他|去|北|京|和|Oslo|。"
    assert kit.cut(fitted, "他用email") == "他|用|email"


def test_recutting_keeps_the_entities(chinese, english):
    sentence = rows("朋友喜欢北京图书馆Oslo", (4, 8, "LOC"))
    sentence.unknown_entities = (0,)
    assert needs_recutting(sentence)
    found = recut(sentence, chinese.tokenizer)
    assert found.words == ["朋友", "喜欢", "北京", "图书", "馆", "Oslo"]
    assert (found.entities, found.unknown_entities) == ([(2, 4, "LOC")], (0,))

    record = Sentence(["Ada", "didn't", ".", "Go"], [True, False, True, False], entities=[Entity(3, 4, "X")])
    assert not needs_recutting(record)
    record.guessed_cuts, record.unknown_starts = True, (3,)
    assert needs_recutting(record)
    found = recut(record, english.tokenizer)
    assert (found.words, found.spaces) == (
        ["Ada", "did", "n't", ".", "Go"],
        [True, False, False, True, False],
    )
    assert (found.entities, found.unknown_starts) == ([(4, 5, "X")], (4,))


def tuned(kit, base, folder, sentences, **user_data):
    base.to_disk(folder)
    return kit.fit(sentences, base.lang, start_from=str(folder), **user_data)


def test_fine_tuning_adds_a_persons_cuts_to_what_was_there(kit, nlp, tmp_path):
    text = "Zum kapıdaki kapı-ban, abbr. evdaki (Hà Nội) 31. yol."
    corrections = ["gim|me Prof. okul|-|ban|.", "parkdaki ASP.Foo yol|."]
    found = tuned(kit, nlp, tmp_path, corrections)
    assert kit.view(found(text)) == kit.view(nlp(text))
    assert (
        kit.cut(found, "(gimme) Prof. okul-ban parkdaki, ASP.Foo")
        == "(|gim|me|)|Prof.|okul|-|ban|parkdaki|,|ASP.Foo"
    )


def test_fine_tuning_learns_nothing_from_guesses(kit, nlp, tmp_path):
    for sentences, marks in (
        ([columns("evdaki zum okul - ban .")], {}),
        (["evdaki zum|."], {UNTRUSTED_CUTS: True}),
    ):
        assert tuned(kit, nlp, tmp_path, sentences, **marks).tokenizer.to_bytes() == nlp.tokenizer.to_bytes()


def test_fine_tuning_on_many_corrections_learns_their_pattern(kit, nlp, tmp_path):
    lines = [f"{first}{second}|mış {first}|." for first in kit.nouns[:5] for second in kit.nouns[:11]]
    assert kit.cut(tuned(kit, nlp, tmp_path, lines), "kapımış kapıdaki") == "kapı|mış|kapıda|ki"


def test_fine_tuning_keeps_the_character_model_and_the_users_rules(kit, chinese, tmp_path):
    base = kit.blank("zh")
    base.tokenizer.from_bytes(chinese.tokenizer.to_bytes()).add_special_case(
        "ab", [{"ORTH": "a"}, {"ORTH": "b"}]
    )
    found = tuned(
        kit, base, tmp_path, [columns("我们 喜欢 北京图书馆 。"), rows("朋友在大学生学习。", (3, 5, "ORG"))]
    )
    found = kit.blank("zh").from_bytes(found.to_bytes())
    assert kit.cut(found, "朋友在北京图书馆学习。") == "朋友|在|北京图书馆|学习|。"
    assert kit.cut(found, "朋友在大学生学习。") == "朋友|在|大学|生|学习|。"
    assert kit.cut(found, "我们喜欢图书馆的书 ab") == "我们|喜欢|图书馆|的|书|a|b"


def test_fine_tuning_on_much_new_text_trains_the_character_model_further(kit, chinese, tmp_path):
    rng, words = random.Random(0), ["ねこ", "が", "さかな", "を", "たべる", "いぬ", "はしる", "と"]
    found = tuned(kit, chinese, tmp_path, ["|".join(rng.choices(words, k=10)) + "|。" for _ in range(100)])
    assert kit.cut(found, "ねこがさかなをたべる。") == "ねこ|が|さかな|を|たべる|。"
    assert kit.cut(found, "朋友在图书馆学习。") == "朋友|在|图书馆|学习|。"
