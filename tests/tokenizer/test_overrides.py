import pickle
import re

import pytest
import spacy
from spacy.matcher import Matcher
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

from spacy_subword.errors import InputError


@pytest.fixture
def own(kit, english):
    nlp = kit.blank("en")
    nlp.tokenizer.from_bytes(english.tokenizer.to_bytes())
    return nlp


def change(tokenizer, defaults):
    tokenizer.token_match = re.compile(r"(?i)sku-\w+-\d+$").match
    tokenizer.url_match = None
    tokenizer.infix_finditer = compile_infix_regex([*defaults.infixes, "@@", "(?<=foo)(?=bar)"]).finditer
    tokenizer.prefix_search = compile_prefix_regex([p for p in defaults.prefixes if p != "#"]).search
    tokenizer.suffix_search = compile_suffix_regex([*defaults.suffixes, "(?<=[0-9])pcs"]).search
    tokenizer.rules = {text: case for text, case in tokenizer.rules.items() if text != "cannot"}
    tokenizer.add_special_case("gimme", [{"ORTH": "gim", "NORM": "give"}, {"ORTH": "me"}])


TEXT = "foo@@bar foobar (SKU-AB-12), #tag 12pcs cannot gimme! http://a.org/x-y isn't"


def test_settings_work_as_in_spacy_and_are_saved(kit, own):
    stock, unfitted, before = spacy.blank("en"), kit.blank("en"), kit.cut(own, TEXT)
    for nlp in stock, unfitted, own:
        change(nlp.tokenizer, nlp.Defaults)
    expected = kit.view(stock(TEXT))[:2]
    assert kit.cut(stock, TEXT) != before
    copies = (
        kit.blank("en").tokenizer.from_bytes(own.tokenizer.to_bytes()),
        pickle.loads(pickle.dumps(own.tokenizer)),
    )
    for tokenizer in unfitted, own, *copies:
        assert kit.view(tokenizer(TEXT))[:2] == expected
    assert own.tokenizer.explain(TEXT) == stock.tokenizer.explain(TEXT)
    assert copies[0].token_match("sku-a-1")
    assert copies[0].rules == own.tokenizer.rules
    assert own.tokenizer.find_suffix("12pcs") == 3


def test_settings_outlast_fitting_and_win_over_what_was_learnt(kit):
    nlp = kit.blank()
    nlp.tokenizer.token_match = re.compile("okuldaki").fullmatch
    nlp.tokenizer.add_special_case("evdaki", [{"ORTH": "ev"}, {"ORTH": "daki"}])
    kit.fit(kit.corpus(), nlp)
    assert kit.cut(nlp, "okuldaki, (evdaki) yoldaki evdakis") == "okuldaki|,|(|ev|daki|)|yolda|ki|evdakis"


def test_a_special_case_applies_inside_a_script_without_spaces(kit, chinese):
    nlp = kit.blank("zh")
    nlp.tokenizer.from_bytes(chinese.tokenizer.to_bytes())
    nlp.tokenizer.add_special_case("北京图书馆", [{"ORTH": "北京图书馆"}])
    assert kit.cut(nlp, "我们喜欢北京图书馆的书") == "我们|喜欢|北京图书馆|的|书"


def test_explain_names_what_was_learnt(nlp):
    assert nlp.tokenizer.explain("(evdaki  yol") == [
        ("PREFIX", "("),
        ("LEARNT", "evda"),
        ("LEARNT", "ki"),
        ("TOKEN", "yol"),
    ]


def test_spacys_norms_survive(english):
    text = "I can't, (won't) and we're gonna see Calif. 'cause it's “Jan.”"
    stock = {(token.idx, token.text): token.norm_ for token in spacy.blank("en")(text)}
    doc = english(text)
    assert [token.norm_ for token in doc] == [stock[token.idx, token.text] for token in doc]
    matcher = Matcher(english.vocab)
    matcher.add("not", [[{"NORM": "not"}]])
    assert len(matcher(doc)) == 2


def test_what_cannot_work_is_refused(own):
    with pytest.raises(InputError, match="spell"):
        own.tokenizer.add_special_case("ab", [{"ORTH": "a"}])
    with pytest.raises(InputError, match="only ORTH and NORM"):
        own.tokenizer.add_special_case("ab", [{"ORTH": "ab", "LEMMA": "a"}])
    with pytest.raises(InputError, match="must be a function"):
        own.tokenizer.token_match = re.compile("a")
    own.tokenizer.token_match = lambda text: text == "a,b"
    assert len(own("a,b")) == 1
    with pytest.raises(InputError, match="token_match cannot be saved"):
        own.tokenizer.to_bytes()
