import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.starts import Marks

VOCAB = spacy.blank("xx").vocab


def tokens_of(*texts):
    """`|` parts tokens that touch, and `^` is on those that the model takes for starts."""
    docs, starts = [], []
    for text in texts:
        pieces = [piece for piece in text.replace(" ", " |").split("|") if piece]
        words = [piece.strip(" ^") for piece in pieces]
        docs.append(Doc(VOCAB, words, [piece.endswith(" ") for piece in pieces]))
        starts += [piece[0] == "^" for piece in pieces if piece.strip(" ^") != "\n"]
    return Tokens(docs), np.array(starts)


@pytest.mark.parametrize(
    ("text", "firsts"),
    [
        ('"|Ask|.|^" Shares fell|.', ["Shares"]),
        ('Ask|. ^"|Shares fell|.|"', ['"']),
        ("« Viens ! ^» Il dit", ["Il"]),
        ('"|Ask|.|" Shares fell|.|[|1|] It|.|" he|?|" Tom', ["Shares", "It"]),
        ("« Viens ! » Il dit", ["Il"]),
        ("at No|. ^7 or Oslo|. ^7 came", ["7"]),
        ("Komm|. ^»|Ja|«", ["»"]),
        ("kulcs|?|^!|^. ^Nem", ["Nem"]),
        ("stands|.|^[|1|]|[|2|] It", ["It"]),
        ("won|!|^👍 Thanks", ["Thanks"]),
        ("luck ^🍀 ^with it", []),
        ("luck 🍀 ^We won", ["We"]),
        ("好|。|他|来|！|”|她|？", ["他", "她"]),
        ("आया । वह كيف|؟ نعم", ["वह", "نعم"]),
        (
            "List|:|\n|- eggs|\n|- ^bread|\n|1|. ^Heat|\n|it|\n|2|) Chop|\n|Serve",
            ["-", "-", "1", "2", "Serve"],
        ),
        ("in|\n|2019|. ^It was|\n|-|5 or|\n|Less", ["It"]),
    ],
)
def test_marks_mend_the_models_starts(text, firsts):
    tokens, starts = tokens_of(text)
    Marks(tokens).mend(starts, ())
    assert [tokens.forms[at] for at in starts.nonzero()[0] if at] == firsts


def test_nothing_moves_into_the_next_doc():
    tokens, starts = tokens_of("好|。|^”", "”|a|。", "-", "b c")
    Marks(tokens).mend(starts, ())
    assert set(starts.nonzero()[0]) <= set(tokens.firsts)


def test_a_stop_that_the_corpus_runs_past_is_left_to_the_model():
    tokens, starts = tokens_of("好|！|他|！|来|。|^去|。|”|说|。|”|说")
    doubtful = Marks(tokens).doubtful_stops(np.where(starts, 1, -1))
    assert doubtful == {"！", '。"'}
    starts[:] = False
    Marks(tokens).mend(starts, doubtful)
    assert [tokens.forms[at] for at in starts.nonzero()[0]] == ["去"]


def test_a_missing_space_after_a_stop_is_not_held_against_a_start():
    tokens, _ = tokens_of("left|.|Nobody a|.|b")
    assert Marks(tokens).touching[:, 0].tolist() == [0, 1, 0, 0, 1, 1]
