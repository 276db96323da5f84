from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_subword.corpus.docs import from_doc, split_doc, surface, to_doc
from spacy_subword.corpus.sentence import Entity, Multiword, Sentence, Word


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


def test_what_is_unknown_is_zero_and_a_tree_moves_no_sentence_start():
    partial = Sentence(["a", "b", "c"], heads=[None, 0, 2], deprels=[None, "root", "obj"])
    record = Sentence(
        ["d", "e", "f"], entities=[Entity(0, 1, "X")], unknown_entities=(2,), unknown_starts=(1,)
    )
    doc = to_doc(Vocab(), [partial, record])
    assert [token.is_sent_start for token in doc] == [True, False, False, True, None, False]
    assert [token.ent_iob_ for token in doc[3:]] == ["B", "O", ""]
    assert [(token.head.i, token.dep_) for token in doc[:4]] == [(0, ""), (1, "ROOT"), (1, "obj"), (3, "")]


def test_the_words_of_a_contraction_get_heads():
    words, deprels = ["Dámelo", "du", "port"], ["root", "case", "obl"]
    doc = to_doc(Vocab(), [Sentence(words, upos=["VERB", "ADP", "NOUN"], heads=[0, 3, 1], deprels=deprels)])
    verb = [Word("Da"), Word("me", upos="PRON"), Word("lo", upos="PRON")]
    doc._.contractions = [(0, verb), (1, [Word("de", upos="ADP"), Word("le", upos="DET")])]
    (sentence,) = from_doc(doc)
    assert sentence.heads == [0, 1, 1, 6, 6, 1]
    assert sentence.deprels == ["root", "obj", "obj", "case", "det", "obl"]
    assert sentence.upos[0] == doc._.contractions[0][1][0].upos == "VERB"


def test_multiword_tokens_follow_their_words_when_a_doc_is_reshaped():
    words = ["New", "York", "is", "n't", "du", "Bo", "'s"]
    doc = Doc(Vocab(), words, [True, True, False, True, True, False, False])
    doc._.multiwords = [(2, 4, "isn't"), (5, 7, "Bo's")]
    doc._.contractions = [(4, [Word("de", "de"), Word("le", "le")])]

    def places(doc):
        return [tuple(token) for token in doc._.multiwords], [index for index, _ in doc._.contractions]

    assert places(doc[2:6].as_doc(copy_user_data=True)) == ([(0, 2, "isn't")], [2])
    assert places(Doc.from_docs([doc[:4].as_doc(copy_user_data=True)] * 2)) == (
        [(2, 4, "isn't"), (6, 8, "isn't")],
        [],
    )
    assert places(Doc(doc.vocab).from_bytes(doc.to_bytes())) == places(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert places(doc) == ([(1, 3, "isn't"), (4, 6, "Bo's")], [3])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    assert places(doc) == ([(1, 3, "isn't")], [])
