"""What spaCy's users expect of any trainable component."""

import random
import tracemalloc

import pytest
import spacy
import srsly
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Adam

from spacy_subword.corpus.docs import to_doc
from spacy_subword.corpus.read import read
from spacy_subword.errors import InputError
from spacy_subword.layers.bridge.shim import bridges

HEADS = ["subword_tagger", "subword_lemmatizer", "subword_ner"]
TEXT = "Nora Ellison left Glasgow in March."


def test_every_head_lists_its_labels_however_many(demo):
    demo.get_pipe("subword_tagger").initialize(
        lambda: [Example(demo(TEXT), demo(TEXT))], labels=list(map(str, range(300)))
    )
    assert {"0", "299", "PROPN|Number=Sing"} <= set(demo.meta["labels"]["subword_tagger"])
    assert all(demo.pipe_labels[head] for head in HEADS)


@pytest.mark.parametrize("head", HEADS)
def test_initialize_takes_the_labels_that_init_labels_writes(demo, head):
    nlp, trained = spacy.blank("en"), demo.get_pipe(head)
    component = nlp.add_pipe(head)
    nlp.config["initialize"]["components"][head] = {
        "labels": srsly.json_loads(srsly.json_dumps(trained.label_data))
    }
    nlp.initialize()
    assert sorted(component.labels) == sorted(trained.labels)


@pytest.mark.parametrize(
    ("head", "label", "shown"),
    [
        ("subword_tagger", "POS=NOUN|Case=Ine", "NOUN|Case=Ine"),
        ("subword_tagger", "XYZ", "XYZ"),
        ("subword_lemmatizer", "-0+|-3+um", "-0+|-3+um"),
    ],
)
def test_add_label_keeps_the_labels_that_a_head_gives(demo, annotation, head, label, shown):
    component, before = demo.get_pipe(head), annotation(demo("She left the station."))
    assert [component.add_label(label) for _ in range(2)] == [1, 0]
    assert shown in component.labels
    assert annotation(demo("She left the station.")) == before


@pytest.mark.parametrize(
    ("head", "label"), [("subword_tagger", "POS=NN"), ("subword_lemmatizer", "x"), ("subword_ner", "")]
)
def test_a_bad_label_is_refused_and_costs_nothing(demo, annotation, head, label):
    before = annotation(demo(TEXT))
    with pytest.raises(InputError, match=r"label|UPOS"):
        demo.get_pipe(head).add_label(label)
    assert annotation(demo(TEXT)) == before


def test_a_scorer_can_be_given():
    nlp = spacy.blank("xx")
    nlp.add_pipe("subword_tagger", config={"scorer": {"@scorers": "spacy.tagger_scorer.v1"}})
    example = Example.from_dict(nlp.make_doc("a b"), {"tags": ["X", "X"]})
    nlp.initialize(lambda: [example])
    scores = nlp.evaluate([example])
    assert (scores["tag_acc"], "pos_acc" in scores) == (1, False)


def test_rehearsing_takes_a_model_back_to_what_it_told(demo, assets):
    texts = [" ".join(sentence.words) for sentence in read(assets / "dev.conllu")][:12]
    raw = [Example.from_dict(demo.make_doc(text), {}) for text in texts]
    with pytest.raises(InputError, match="resume_training"):
        demo.rehearse(raw)
    before = [token.pos_ for doc in demo.pipe(texts) for token in doc]

    def n_changed():
        return sum(
            a != b.pos_ for a, b in zip(before, (t for doc in demo.pipe(texts) for t in doc), strict=True)
        )

    demo.resume_training()
    assert max(demo.rehearse(raw, sgd=Adam(0.0)).values()) < 0.01
    for _ in range(6):
        demo.update(
            [Example.from_dict(demo.make_doc("the a she was"), {"pos": ["NOUN"] * 4})], sgd=Adam(0.005)
        )
    forgotten = n_changed()
    for _ in range(15):
        demo.rehearse(raw, sgd=Adam(0.002))
    assert n_changed() < forgotten / 3


def test_words_that_were_set_as_outside_stay_outside(demo):
    assert demo(TEXT).ents[0].text == "Nora Ellison"
    doc = demo.make_doc(TEXT)
    doc.set_ents([], outside=[doc[:2]], default="unmodified")
    assert [token.ent_iob_ for token in demo(doc)[:2]] == ["O", "O"]


def test_a_users_own_extension_named_confidence_is_left_alone(demo, monkeypatch):
    monkeypatch.delitem(spacy.tokens.underscore.Underscore.span_extensions, "confidence", raising=False)
    demo(TEXT)
    Span.set_extension("confidence", default="mine")
    demo.get_pipe("subword_ner").confidence = True
    entity = demo(TEXT).ents[0]
    assert (entity._.confidence, 0 < entity._.ent_confidence <= 1) == ("mine", True)
    Span.remove_extension("confidence")


@pytest.mark.parametrize("lemmatizer", ["ScriptLemmatizer.v2", "CRFLemmatizer.v1", "Morpheus.v1"])
def test_nothing_that_is_saved_shows_the_order_of_the_corpus(assets, lemmatizer):
    sentences, saved = list(read(assets / "dev.conllu")), []
    for seed in range(2):
        random.Random(seed).shuffle(sentences)
        spacy.util.fix_random_seed(0)
        nlp = spacy.blank("en")
        nlp.add_pipe("subword_encoder")
        nlp.add_pipe("subword_tagger", config={"model": {"log_frequency": True}})
        listener = {"@architectures": "spacy_subword.Listener.v1"}
        model = {"@architectures": f"spacy_subword.{lemmatizer}", "tok2vec": listener}
        nlp.add_pipe("subword_lemmatizer", config={"model": model})
        docs = [to_doc(nlp.vocab, [sentence]) for sentence in sentences]
        nlp.initialize(lambda docs=docs: [Example(doc, doc) for doc in docs])
        saved.append([(pipe.cfg, [b.to_bytes() for b in bridges(pipe.model)]) for _, pipe in nlp.pipeline])
    assert saved[0] == saved[1]


def test_many_entity_types_cost_no_more_than_their_scores():
    nlp = spacy.blank("xx")
    nlp.add_pipe("subword_ner", config={"model": {"tok2vec": {"@architectures": "spacy_subword.Shape.v1"}}})
    nlp.config["initialize"]["components"]["subword_ner"] = {"labels": [f"T{n}" for n in range(1200)]}
    nlp.initialize()
    tracemalloc.start()
    docs = list(nlp.pipe(["Ada met Bob in Oslo ."] * 300 + ["Ada met Bob " * 700]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert all(doc.has_annotation("ENT_IOB", require_complete=True) for doc in docs)


def test_turkish_capitals():
    nlp = spacy.blank("tr")
    nlp.add_pipe("subword_lemmatizer")
    pairs = {
        "Kızlar": "kız",
        "Arılar": "arı",
        "Islak": "ıslak",
        "İpler": "ip",
        "Sıcak": "sıcak",
        "Atlar": "at",
    }
    examples = [Example(Doc(nlp.vocab, [a]), Doc(nlp.vocab, [a], lemmas=[b])) for a, b in pairs.items()]
    nlp.initialize(lambda: examples)
    for _ in range(30):
        nlp.update(examples, sgd=Adam(0.01))
    assert [nlp(word)[0].lemma_[:3] for word in ("Irmaklar", "ILIKLAR", "İnekler")] == ["ırm", "ılı", "ine"]
