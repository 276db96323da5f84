import json
import pickle
import random
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.corpus.docs import from_doc
from spacy_subword.errors import InputError
from spacy_subword.tokenizer.characters import model
from spacy_subword.tokenizer.characters.labels import expand, token_labels


def made_up(rng):
    return "".join(rng.choice("bdgklmprst") + rng.choice("aeiou") for _ in range(3))


@pytest.fixture(scope="module")
def contextual(kit):
    """`des` is two words after `prix`; `-ku` is `-k um`; `ông` takes any next word but `ve`."""
    rng, lines = random.Random(0), []
    for _ in range(150):
        stem = made_up(rng)
        phrases = [
            rng.choice(["prix des=de+les", "mange des"]),
            f"{stem}ku={stem}k+um",
            rng.choice([f"ông_{made_up(rng)}", "ông ve"]),
        ]
        lines.append(" ".join(rng.sample(phrases, 3)) + rng.choice(["|.", " ve|."]))
    return kit.fit(lines)


def expanded(doc):
    return "|".join(word for sentence in from_doc(doc) for word in sentence.words)


WORDS = st.text("abkà", min_size=1, max_size=6)


@given(WORDS, st.lists(WORDS, min_size=2, max_size=3))
def test_labels_give_back_the_words(form, parts):
    assert expand(form, token_labels(form, tuple(parts))) == parts


def test_a_script_without_spaces_is_cut(kit, chinese):
    assert kit.cut(chinese, "朋友在图书馆学习。") == "朋友|在|图书馆|学习|。"
    assert "|iPhone|" in kit.cut(chinese, "图书iPhone馆")
    assert (
        kit.cut(chinese, "朋友，在Paris学习http://a.org/b的书\n")
        == "朋友|，|在|Paris|学习|http://a.org/b|的|书|\n"
    )
    assert kit.cut(chinese, "图书\u200b馆 (rain falls).") == "图书\u200b|馆|(|rain|falls|)|."


def test_a_long_text_is_cut_as_its_parts_are(kit, chinese, monkeypatch):
    monkeypatch.setattr(model, "_A_PASS", 100)
    line = "|".join(kit.chinese(40))
    assert kit.cut(chinese, line.replace("|", "")) == line


def test_a_contraction_depends_on_its_context(contextual):
    text = "mange des ông ve. Ve ve ve ve ve ve ve ve ve ve ve prix des ông ve."
    doc = contextual(text)
    assert doc.text == text
    assert [doc[i - 1].text for i, _ in doc._.contractions] == ["prix"]
    assert expanded(doc).endswith("prix|de|les|ông|ve|.")


def test_a_new_contraction_is_expanded_and_its_main_part_has_the_tokens_labels(contextual):
    doc = contextual("Rigodaku ông ve.")
    doc[0].pos_, doc[0].lemma_ = "VERB", "rigoda"
    [(index, parts)] = doc._.contractions
    assert (index, doc[0].text) == (0, "Rigodaku")
    assert [(part.form, part.upos, part.lemma) for part in parts] == [
        ("Rigodak", "VERB", "rigoda"),
        ("um", "PART", None),
    ]


def test_new_words_with_spaces_are_joined_in_any_unicode_form(kit, contextual):
    for form in "NFC", "NFD":
        text, tokens = (
            unicodedata.normalize(form, line)
            for line in (
                "ông tolime, mange des ông ve ông\ntolime",
                "ông tolime|,|mange|des|ông|ve|ông|\n|tolime",
            )
        )
        assert kit.cut(contextual, text) == tokens


@given(
    st.lists(st.sampled_from([*" \n.,'\u0301\u200b\xad", "ông ", "des", "ku", "prix ", "1", "北"])).map(
        "".join
    )
)
def test_the_text_never_changes(contextual, text):
    assert contextual(text).text == text


def test_a_corpus_that_the_splitter_gets_right_has_no_model(kit, english):
    assert english.tokenizer.learnt.model is None
    assert kit.fit(kit.corpus() * 5).tokenizer.learnt.model is None


def test_it_is_the_same_when_saved_and_in_threads_and_memory_zones(kit, contextual, tmp_path):
    rng = random.Random(1)
    texts = [f"prix des {made_up(rng)}ku ông {made_up(rng)} {made_up(rng)}." for _ in range(30)]
    expected = [kit.view(contextual(text)) for text in texts]
    contextual.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    with loaded.memory_zone():
        assert [kit.view(loaded(text)) for text in texts] == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(map(kit.view, pool.map(pickle.loads(pickle.dumps(loaded.tokenizer)), texts))) == expected
    assert loaded.tokenizer.to_bytes() == contextual.tokenizer.to_bytes()


def test_a_damaged_model_gets_a_clear_error(kit, chinese):
    data = json.loads(chinese.tokenizer.to_bytes())
    saved = data["learnt"]["model"]
    for change in (
        {"arrays": saved["arrays"][:4000]},
        {"labels": ["a"]},
        {"longest": 0},
        {"corrections": [[1, 99]]},
    ):
        data["learnt"]["model"] = saved | change
        with pytest.raises(InputError, match="damaged"):
            kit.blank("zh").tokenizer.from_bytes(json.dumps(data).encode())


@pytest.mark.parametrize("lang", ["ja", "th", "vi", "ko"])
def test_no_language_needs_a_segmenter(kit, lang, monkeypatch, tmp_path):
    for package in "sudachipy", "pythainlp", "pyvi", "natto":
        monkeypatch.setitem(sys.modules, package, None)
    kit.fit(kit.corpus(), lang).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert kit.cut(nlp, "Hà Nội evdaki.") == "Hà Nội|evda|ki|."
    assert nlp.tokenizer.requirements == []
