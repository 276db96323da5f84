import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_subword.tokenizer.breaks import PATTERNS, Breaks

KINDS = [kind for kind in PATTERNS if kind != "characters"]
ALL_BREAKS = Breaks(KINDS)
PLAINLY = regex.compile("|".join(map(PATTERNS.get, KINDS)), regex.V1).finditer


@pytest.fixture(scope="module")
def hungarian(kit):
    return kit.fit(["A hajó 3. napja késik|.", "Az LRI-nek írt|, és várt|."], "hu")


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Boeing[12] in London,[13] and", "Boeing|[|12|]|in|London|,|[|13|]|and"),
        ("It stands.[1][a]", "It|stands|.|[|1|]|[|a|]"),
        ("The ferry left.Nobody waved.", "The|ferry|left|.|Nobody|waved|."),
        ("in 2019.The pier", "in|2019|.|The|pier"),
        ("Why?Because", "Why|?|Because"),
        ("boatshop.com 3.5 Ph.D. Mr.Smith", "boatshop.com|3.5|Ph.D.|Mr.|Smith"),
        ("https://a.org/ab.Cd?ef=1[2] Jo.Smith@a.org", "https://a.org/ab.Cd?ef=1|[|2|]|Jo.Smith@a.org"),
        ("won!👍🏽 👩‍👩‍👧 and🇳🇴🇸🇪 ❤️❤️ 1️⃣a", "won|!|👍🏽|👩‍👩‍👧|and|🇳🇴|🇸🇪|❤️|❤️|1️⃣|a"),
        ("Well,—said the cook,—the soup", "Well|,|—|said|the|cook|,|—|the|soup"),
        ("(see page 8) (or this): :)", "(|see|page|8|)|(|or|this|)|:|:)"),
        (
            "sail\xading, Lon\xaddon\u200b. it\u200e, do\xadn't",
            "sail\xading|,|Lon\xaddon\u200b|.|it\u200e|,|do\xad|n't",
        ),
        ("नमस्ते।आप كيف؟نعم", "नमस्ते|।|आप|كيف|؟|نعم"),
    ],
)
def test_text_from_the_web(kit, english, text, tokens):
    assert kit.cut(english, text) == tokens


def test_rules_that_leave_marks_on_words_are_mended(kit, hungarian):
    assert kit.cut(hungarian, "a NATO. Az ENSZ. XX. század") == "a|NATO|.|Az|ENSZ|.|XX.|század"
    words = kit.cut(hungarian, "kulcs?!. Nem tudom!!. Jó,—mondta Boeing[12]").split("|")
    assert [word for word in words if word[0].isalpha()] == [
        "kulcs",
        "Nem",
        "tudom",
        "Jó",
        "mondta",
        "Boeing",
    ]


def test_a_hyphen_is_cut_on_both_sides_or_on_neither(kit):
    lines = [f"e-{noun} {noun}|-|{noun} anti-{noun}|." for noun in kit.nouns]
    words = kit.cut(kit.fit(lines, "en"), "state-of-the-art over-the-counter anti-war 1-10").split("|")
    assert "anti-war" in words
    assert not [word for word in words if word != "-" and "-" in (word[0], word[-1])]


def test_a_corpus_can_overrule_a_kind_of_break(kit):
    lopsided = kit.fit([f"{noun}|-il {noun}|-t-elle|." for noun in kit.nouns])
    assert kit.cut(lopsided, "dort-il") == "dort|-il"
    dotted = kit.fit([f"{noun.upper()}. {noun}|." for noun in kit.nouns], "hu")
    assert kit.cut(dotted, "ABCD. yol") == "ABCD.|yol"


def test_a_corpus_can_overrule_a_break_in_one_word(kit):
    assert kit.cut(kit.fit(["ASP.Net yol|, ev|."]), "(ASP.Net) ev.Yol") == "(|ASP.Net|)|ev|.|Yol"
    assert kit.cut(kit.fit(["Yol.Ev yol|, ev|."]), "(Yol.Ev) Okul.Ev") == "(|Yol.Ev|)|Okul|.|Ev"


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*"(\"“'$.,:;!?)”-A1é北。👍[ℹ", "Abcd", "NATO", "12"]), max_size=6).map("".join)
)
def test_the_shortcuts_miss_no_break(text):
    assert ALL_BREAKS.offsets(text) == sorted({at for m in PLAINLY(text) for at in m.span()} - {0, len(text)})


PIECES = [*"a1.,'-#北京的क्षि\u0301\u200d\ufe0f\u20e3👍🏽🇳🇴ᄀ\u1161ก้ำ\u200b\xad ", "evdaki", "n't", "我们"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_grapheme_cluster_is_split(nlp, english, chinese, text):
    inside = {
        chunk.start() + at
        for chunk in regex.finditer(r"\S+", text)
        for cluster in regex.finditer(r"\X", chunk[0])
        for at in range(cluster.start() + 1, cluster.end())
    }
    for doc in nlp(text), english(text), chinese(text):
        assert doc.text == text
        assert inside.isdisjoint(token.idx for token in doc)
