from spacy.vocab import Vocab

from spacy_subword.corpus.docs import from_doc, split_doc, surface, to_doc
from spacy_subword.corpus.sentence import Entity, Multiword, Sentence


def harbour():
    return Sentence(
        ["Zu", "dem", "Hafen"],
        [True, True, False],
        upos=["ADP", "DET", "NOUN"],
        entities=[Entity(1, 3, "LOC")],
        multiwords=[Multiword(0, 2, "Zum")],
    )


def test_a_missing_value_stays_unset():
    doc = to_doc(Vocab(), [Sentence(["a", "b"], lemmas=["a", None], feats=["", None]), harbour()])
    assert [token.lemma_ for token in doc[:2]] == ["a", ""]
    assert [token.has_morph() for token in doc[:2]] == [True, False]
    assert [token.ent_iob_ for token in doc] == ["", "", "O", "B", "I"]
    assert [len(sentence) for sentence in doc.sents] == [2, 3]


def test_a_doc_to_predict_on_has_no_labels():
    doc = to_doc(Vocab(), [harbour()], annotated=False)
    assert not doc.has_annotation("POS") and not doc.has_annotation("ENT_IOB")


def test_a_token_that_its_words_do_not_spell_is_one_word_on_the_surface():
    assert surface(harbour()) == Sentence(
        ["Zum", "Hafen"], [True, False], upos=["ADP", "NOUN"], entities=[Entity(0, 2, "LOC")]
    )


def test_a_contraction_is_expanded_and_whitespace_is_dropped():
    doc = to_doc(Vocab(), [Sentence(["Zum", "\n", "Hafen"], [False] * 3)])
    doc._.contractions = [(0, [("Zu", "zu", None, None, None), ("dem", "der", None, None, None)])]
    (sentence,) = from_doc(doc)
    assert (sentence.words, sentence.spaces) == (harbour().words, harbour().spaces)
    assert (sentence.lemmas, sentence.multiwords) == (["zu", "der", None], harbour().multiwords)


def test_an_entity_is_cut_at_a_sentence_start():
    first, second = split_doc(to_doc(Vocab(), [harbour()]), [0, 2])
    assert (first.entities, second.entities) == ([(1, 2, "LOC")], [(0, 1, "LOC")])
