import json
import pickle
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from spacy_subword.corpus.docs import from_doc, to_doc
from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.scores import evaluate
from spacy_subword.tokenizer import cutting
from spacy_subword.tokenizer.rules import Rules
from spacy_subword.tokenizer.tokenizer import Tokenizer

TEXT = "Zum parkdaki okul-ban, abbr. evdaki (Hà Nội) zum.\n\nköydaki  yol."


def words(doc):
    return [token.text for token in doc]


@pytest.fixture(scope="module")
def stock():
    return spacy.blank("en")


@pytest.fixture(scope="module")
def untaught(kit):
    return kit.fit([Sentence(["a-b", "c"])], "en")


def test_before_initialize_it_is_spacys(kit, stock):
    text = "Don't e-mail Dr. Ruiz,  please :)\n"
    ours = kit.blank("en")
    assert isinstance(ours.tokenizer, Tokenizer)
    assert ours(text).to_bytes() == stock(text).to_bytes()


def test_unseen_multiword_tokens_are_cut(nlp):
    doc = nlp("yol kapıdaki kapıda")
    assert words(doc) == ["yol", "kapıda", "ki", "kapıda"]
    assert doc._.multiwords == [(1, 3, "kapıdaki")]


def test_a_prefix_is_cut_where_a_known_word_follows(kit):
    articles = ["το", "τη", "τα", "τον", "την"]
    lines = [f"σ+{article} {article} σπίτι στόμα σώμα στολή στάση|." for article in articles]
    greek = kit.fit([*lines, "τις τους στρατός στοά στήλη|."])
    assert words(greek("στις στοιχεία")) == ["σ", "τις", "στοιχεία"]


def test_hyphens_abbreviations_and_ordinals_follow_the_corpus(nlp):
    assert words(nlp("kapı-ban (abbr.) 31. yol.")) == ["kapı-ban", "(", "abbr.", ")", "31.", "yol", "."]


def test_an_abbreviation_takes_no_other_punctuation(nlp):
    assert words(nlp("abbr, abbr!")) == ["abbr", ",", "abbr", "!"]


def test_careless_lower_case_does_not_make_an_abbreviation(nlp):
    assert words(nlp("kapıda. yol")) == ["kapıda", ".", "yol"]


def test_a_dash_that_opens_speech_is_cut_unless_the_corpus_keeps_it(kit, nlp):
    assert words(nlp("-Evet. -ban")) == ["-", "Evet", ".", "-ban"]
    keeping = kit.fit([f"-{noun.title()} yol|." for noun in kit.nouns])
    assert words(keeping("-Evet")) == ["-Evet"]


def test_a_single_error_is_remembered(kit):
    fitted = kit.fit([*(f"{noun} {noun}|." for noun in kit.nouns), "Prof. Nagy|."])
    assert words(fitted("Prof. Kiss okul.")) == ["Prof.", "Kiss", "okul", "."]


def test_contractions_stay_whole_and_are_written_expanded(nlp):
    doc = nlp("Zum ev (zum) ZUM")
    assert words(doc) == ["Zum", "ev", "(", "zum", ")", "ZUM"]
    assert from_doc(doc)[0].words == ["Zu", "dem", "ev", "(", "zu", "dem", ")", "ZU", "DEM"]


def test_a_form_that_is_usually_one_word_is_no_contraction(kit):
    fitted = kit.fit(["des=de+les chats|.", "des chiens|.", "des rats|."])
    assert not fitted("des chats")._.contractions


def test_words_with_spaces_are_joined(nlp):
    assert words(nlp("(Hà Nội), Hà, Nội Hà  Nội")) == [
        "(",
        "Hà Nội",
        ")",
        ",",
        "Hà",
        ",",
        "Nội",
        "Hà",
        " ",
        "Nội",
    ]


def test_accents_and_apostrophes_are_cut_alike(nlp):
    text = unicodedata.normalize("NFD", "l’été şehirdaki")
    cut = [unicodedata.normalize("NFC", word) for word in words(nlp(text))]
    assert cut == ["l’", "été", "şehirda", "ki"]


def test_text_that_was_spaced_after_tokenizing_teaches_nothing(kit):
    assert words(kit.fit(["see etc. here ."] * 3)("Go there.")) == ["Go", "there", "."]


def test_initialize_refits_and_is_deterministic(kit, nlp):
    loaded = kit.blank().from_bytes(nlp.to_bytes())
    assert words(loaded("evdaki")) == ["evda", "ki"]
    assert words(kit.fit(["ev|."], loaded)("evdaki")) == ["evdaki"]
    assert kit.fit(kit.corpus(), loaded).tokenizer.to_bytes() == nlp.tokenizer.to_bytes()


def test_only_the_first_words_are_read(kit):
    fitted = kit.blank()
    docs = [to_doc(fitted.vocab, [kit.sentence(line)]) for line in ("a+b c|.", "evda+ki|.")]
    fitted.tokenizer.initialize(lambda: (Example(doc, doc) for doc in docs), max_words=3)
    assert words(fitted("ab evdaki")) == ["a", "b", "evdaki"]


PIECES = [*"ab.,'’-()1É \n\t\u00a0\u0301İ", "  ", ". ", "evdaki", "zum", "Hà Nội", "abbr.", "n't", "Dr."]
texts = st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(texts)
def test_the_text_never_changes(nlp, english, text):
    for doc in nlp(text), english(text):
        assert doc.text == text
        assert all(doc[start:end].text == form for start, end, form in doc._.multiwords)


@given(st.lists(st.sampled_from(["cat", "Dogs,", "(big)", "don't", "fell.", " ", "  ", "\n", "\t"])))
def test_whitespace_is_handled_as_spacy_does(stock, untaught, pieces):
    text = " ".join(pieces)
    assert words(untaught(text)) == words(stock(text))


def test_shortcuts_give_the_rules_own_cuts(stock, untaught):
    stems = ["cat", "Oslo", "NATO", "été", "λόγος", "مدرسة", "Mr", "cannot", "1998", "3.14", "10km", "a.org"]
    frames = ["{}", "{}.", "({}),", '"{}!"', "{}'s", "{}-like", "x/{}", "http://{}.com", "{}..."]
    rules = Rules(stock.tokenizer)
    for chunk in (frame.format(stem) for frame in frames for stem in stems):
        assert rules.cuts(chunk) == [token.idx for token in stock(chunk)][1:], chunk
        assert words(untaught(chunk)) == words(stock(chunk))


@pytest.mark.parametrize("run", ["Qk9" * 50000, "!?" * 50000, "a:" * 50000 + ".x", "ha" * 2000], ids=len)
def test_a_huge_chunk_stays_in_few_tokens(english, run):
    doc = english(f"See {run} today.")
    assert len(doc) < 40
    assert words(doc[-2:]) == ["today", "."]


def test_every_way_of_saving_keeps_the_tokens(kit, nlp, tmp_path):
    nlp.to_disk(tmp_path)
    copies = (
        spacy.load(tmp_path),
        kit.blank().from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp.tokenizer)),
    )
    assert [kit.view(copy(TEXT)) for copy in copies] == [kit.view(nlp(TEXT))] * 3


def test_extensions_survive_bytes_and_processes(kit, nlp):
    doc = nlp(TEXT)
    assert doc._.multiwords
    assert doc._.contractions
    copies = [Doc(nlp.vocab).from_bytes(doc.to_bytes()), *nlp.pipe([TEXT] * 2, n_process=2, batch_size=1)]
    assert [kit.view(copy) for copy in copies] == [kit.view(doc)] * 3


def test_bad_files_get_a_clear_error(kit, nlp, tmp_path):
    good = nlp.tokenizer.to_bytes()
    data = json.loads(good)
    changes = {"answers": {"a b": 7}}, {"token_weights": []}, {"endings": {"ki": [0]}}, {"tags": 3}
    altered = [json.dumps(data | {"learnt": data["learnt"] | change}).encode() for change in changes]
    tokenizer = kit.blank().tokenizer
    for content in good[: len(good) // 2], b"", b"[]", b"\x80\x04", *altered:
        with pytest.raises(InputError, match="damaged"):
            tokenizer.from_bytes(content)
    with pytest.raises(InputError, match=r"format version 99.*upgrade"):
        tokenizer.from_bytes(json.dumps(data | {"version": 99}).encode())
    with pytest.raises(InputError, match="cannot read"):
        tokenizer.from_disk(tmp_path / "absent")


def test_memory_zones_leave_nothing_behind(kit):
    fitted = kit.fit(kit.corpus())
    size = len(fitted.vocab.strings)
    for _ in range(2):
        with fitted.memory_zone():
            assert words(fitted("kapıdaki novel, k17")) == ["kapıda", "ki", "novel", ",", "k17"]
    assert len(fitted.vocab.strings) == size
    assert words(fitted("kapıdaki novel,")) == ["kapıda", "ki", "novel", ","]


def test_threads_agree_while_the_cache_overflows(kit, nlp, monkeypatch):
    batch = [f"{TEXT} k{i} {'z' * (i % 30)}daki" for i in range(200)]
    expected = [kit.view(nlp(text)) for text in batch]
    monkeypatch.setattr(cutting, "MOST_CHUNKS", 8)
    tokenizer = kit.blank().tokenizer.from_bytes(nlp.tokenizer.to_bytes())
    with ThreadPoolExecutor(4) as pool:
        assert [kit.view(doc) for doc in pool.map(tokenizer, batch)] == expected
    assert len(tokenizer._cutters[0]) <= 8 + 4


def test_the_demo_corpus_is_reproduced(english, assets):
    scores = evaluate(english, read(assets / "dev.conllu"), raw=True).scores
    assert min(scores["token_f"], scores["word_f"]) > 0.99


def test_greek_words_and_tokens(kit, shared):
    folder = shared / "data/ud-2.15/el_gdt"
    fitted = kit.fit(read(folder / "train.conllu.gz"), "el")
    scores = evaluate(fitted, read(folder / "dev.conllu.gz"), raw=True).scores
    assert scores["token_f"] > 0.995
    assert scores["word_f"] > 0.997
    assert fitted.tokenizer.learnt.model is None
