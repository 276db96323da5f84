import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from thinc.api import Adam

from spacy_subword.layers.heads.parser.arcs import LONGEST
from spacy_subword.pipeline.head import _batch
from spacy_subword.pipeline.noun_chunks import are_universal, noun_chunks

#: Each word with its head, counted from 1, and its relation. The last has arcs that cross.
TREES = [
    "The/3/det old/3/amod dog/4/nsubj chased/4/ROOT a/6/det cat/4/obj ./4/punct",
    "Mira/3/nsubj Holt/1/flat sleeps/3/ROOT in/5/case Bergen/3/obl ./3/punct",
    "A/2/det man/3/nsubj came/3/ROOT who/5/nsubj sang/2/acl ./3/punct",
]


def parsed(vocab, *trees):
    words, heads, deps, starts = [], [], [], []
    for tree in trees:
        rows = [word.split("/") for word in tree.split()]
        heads += [len(words) + int(head) - 1 for _, head, _ in rows]
        words, deps = words + [row[0] for row in rows], deps + [row[2] for row in rows]
        starts += [n == 0 for n in range(len(rows))]
    doc = Doc(vocab, words, heads=heads, deps=deps)
    return doc.from_array(["SENT_START"], np.where(starts, 1, -1).astype(np.int64).view(np.uint64))


def arcs(doc):
    return [(token.head.i, token.dep_) for token in doc]


def example(reference):
    return Example(Doc(reference.vocab, [token.text for token in reference]), reference)


@pytest.fixture(scope="module")
def nlp(tmp_path_factory):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.add_pipe("subword_parser", config={"model": {"hidden_width": 32, "arc_width": 32}})
    examples = [example(parsed(nlp.vocab, *TREES[n:], *TREES[:n])) for n in range(3)]
    examples += [example(parsed(nlp.vocab, tree)) for tree in TREES]
    nlp.initialize(lambda: examples)
    for _ in range(60):
        nlp.update(examples, sgd=Adam(0.01))
    nlp.to_disk(folder := tmp_path_factory.mktemp("parser"))
    return spacy.load(folder)


def assert_trees(doc):
    for sentence in doc.sents:
        assert [token for token in sentence if token.dep_ == "ROOT"] == [sentence.root]
        assert all(sentence.start <= token.head.i < sentence.end for token in sentence)
        assert {token.i for token in sentence.root.subtree} == set(range(sentence.start, sentence.end))
    assert all(token.dep_ and (token.head == token) == (token.dep_ == "ROOT") for token in doc)


def test_it_learns_trees_and_sentences_alone(nlp):
    gold = parsed(nlp.vocab, *TREES)
    doc = nlp(example(gold).predicted)
    assert arcs(doc) == arcs(gold)
    assert [sentence.start for sentence in doc.sents] == [0, 7, 13]
    assert nlp.evaluate([example(gold)])["dep_las"] == 1


WORDS = ["dog", "the", "chased", ".", "zorb", "in", " ", "\n\n", "Bergen"]


@settings(max_examples=40)
@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([None] * 4 + [True, False])), max_size=14),
        max_size=3,
    )
)
def test_any_doc_gets_one_tree_a_sentence_and_keeps_the_starts_that_were_set(nlp, texts):
    docs = [
        Doc(nlp.vocab, [w for w, _ in rows], sent_starts=[s if n else True for n, (_, s) in enumerate(rows)])
        for rows in texts
    ]
    for doc, rows in zip(nlp.pipe(docs), texts, strict=True):
        assert_trees(doc)
        for token, (_, start) in list(zip(doc, rows, strict=True))[1:]:
            assert start is None or token.is_sent_start == start


def test_whitespace_hangs_from_a_neighbour(nlp):
    doc = nlp(" Mira Holt  sleeps in Bergen.")
    assert [(token.head.text, token.dep_) for token in doc if token.is_space] == [
        ("Mira", "dep"),
        ("Holt", "dep"),
    ]


def test_a_sentence_of_any_length_is_one_tree(nlp):
    n = 3 * LONGEST + 1
    doc = nlp(
        Doc(nlp.vocab, ["the", "dog", "chased"] * LONGEST + ["a"], sent_starts=[True] + [False] * (n - 1))
    )
    assert len(list(doc.sents)) == 1
    assert_trees(doc)


def test_only_the_arcs_that_are_known_and_aligned_are_learnt(nlp):
    blank = Doc(nlp.vocab, ["The", "dog"])
    assert nlp.update([Example(blank.copy(), blank)], sgd=False)["subword_parser"] == 0
    partial = Doc(nlp.vocab, ["The", "dog", "e-mails"], heads=[1, 2, None], deps=["det", "nsubj", None])
    cut = Doc(nlp.vocab, ["The", "dog", "e", "-", "mails"], [True, True, False, False, True])
    assert _batch([Example(cut, partial)]).gold.heads.tolist() == [1, -1, -1, -1, -1]


def test_confidence(nlp):
    nlp.get_pipe("subword_parser").confidence = True
    doc = nlp("The old dog chased a cat .")
    nlp.get_pipe("subword_parser").confidence = False
    assert all(0.5 < token._.dep_confidence <= token._.head_confidence <= 1 for token in doc)


def test_what_spacys_users_do_with_a_parse(nlp):
    doc, matcher = nlp("The old dog chased a cat ."), DependencyMatcher(nlp.vocab)
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "subject", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher.add("clause", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}, subject]])
    assert [ids for _, ids in matcher(doc)] == [[3, 2]]
    assert [token.text for token in doc[2].subtree] == ["The", "old", "dog"]
    assert "nsubj" in displacy.render(doc, jupyter=False)
    for copy in doc, next(DocBin(docs=[doc]).get_docs(nlp.vocab)):
        assert [chunk.text for chunk in copy.noun_chunks] == ["The old dog", "a cat"]


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (TREES[1], ["Mira Holt", "Bergen"]),
        (
            "Le/2/det chat/7/nsubj noir/2/amod de/5/case Marie/2/nmod ,/2/punct dort/7/ROOT",
            ["Le chat noir", "Marie"],
        ),
        ("Her/4/nmod:poss very/3/advmod old/4/amod dog/5/nsubj left/5/ROOT", ["Her very old dog"]),
    ],
)
def test_noun_chunks(nlp, tree, expected):
    doc = parsed(nlp.vocab, tree)
    assert [doc[start:end].text for start, end, _ in noun_chunks(doc)] == expected


def test_spacys_own_scheme_keeps_spacys_noun_chunks():
    assert not are_universal(("ROOT", "nsubj", "pobj", "prep"))
