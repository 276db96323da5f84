"""The kinds of annotation, from which readers, writers, Docs, scorers, configs and cards take their lists."""

from typing import NamedTuple


class Annotation(NamedTuple):
    #: What scores, `Gold` and predictions call it.
    name: str
    #: What a reader sees.
    title: str
    #: Its field of `Sentence`.
    field: str
    #: Its role in `--columns`.
    role: str
    #: Its column in CoNLL-U, counted from 0.
    column: int
    #: The token attribute that holds it in a Doc.
    attribute: str
    #: spaCy's name for its score.
    score: str
    #: The factory of the component that learns it.
    head: str


LEMMA = Annotation("lemma", "Lemma", "lemmas", "lemma", 2, "LEMMA", "lemma_acc", "subword_lemmatizer")
UPOS = Annotation("upos", "UPOS", "upos", "upos", 3, "POS", "pos_acc", "subword_tagger")
XPOS = Annotation("xpos", "XPOS", "xpos", "xpos", 4, "TAG", "tag_acc", "subword_tagger")
FEATS = Annotation("feats", "FEATS", "feats", "feats", 5, "MORPH", "morph_acc", "subword_tagger")
TREE = Annotation("tree", "LAS", "heads", "head", 6, "DEP", "dep_las", "subword_parser")
ENTITIES = Annotation("entity", "Entity F", "entities", "ner", 9, "ENT_IOB", "ents_f", "subword_ner")

#: By name, in the order in which their components run.
ANNOTATIONS = {annotation.name: annotation for annotation in (UPOS, FEATS, XPOS, LEMMA, TREE, ENTITIES)}
#: Those that are one string a word, in the order of CoNLL-U's columns.
WORD_ANNOTATIONS = (LEMMA, UPOS, XPOS, FEATS)

#: The values of spaCy's `ENT_IOB`, which is 0 where entities are not known.
INSIDE, OUTSIDE, BEGIN = 1, 2, 3
