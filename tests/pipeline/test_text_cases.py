"""Text as people really have it, through a trained pipeline."""

import gc
import os
import pickle
import subprocess
import sys
import unicodedata
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc

from spacy_subword.corpus.read import read
from spacy_subword.errors import InputError
from spacy_subword.layers.bridge.head import head_of
from spacy_subword.layers.heads.lemmatizer import entries

TEXT = "Nora Ellison left Glasgow in March. She had worked there for nine years."


@pytest.fixture(autouse=True)
def exact(monkeypatch):
    monkeypatch.setenv("SPACY_SUBWORD_PRECISION", "float32")


def test_every_layer_is_set(demo):
    doc = demo(TEXT)
    assert [sentence[0].text for sentence in doc.sents] == ["Nora", "She"]
    assert (doc[7].pos_, doc[7].tag_, doc[7].morph.get("Gender")) == ("PRON", "PRP", ["Fem"])
    assert doc[8].lemma_ == "have"
    assert "Nora Ellison" in [entity.text for entity in doc.ents]


def test_unseen_letters_survive(demo):
    lemmas = [token.lemma_.lower() for token in demo("Two jalapeños from Łódź")]
    assert "ñ" in lemmas[1]
    assert lemmas[3] == "łódź"


def test_no_lemma_is_empty_whatever_the_scores(demo):
    head = head_of(demo.get_pipe("subword_lemmatizer").model)
    with torch.no_grad():
        head.edit.bias[head.edits.all.index((0, "", 3, ""))] = 500
    assert [token.lemma_ for token in demo("q ox walking")] == ["q", "ox", "walk"]


def test_addresses_and_numbers_are_their_own_lemmas(demo):
    words = ["https://example.org/Boats", "Petra@example.org", "3.14159"]
    assert [token.lemma_ for token in demo(Doc(demo.vocab, words))] == words


def test_capitals_get_the_usual_lemma(demo):
    assert demo("Trains left the station.")[0].lemma_ == "train"
    assert [token.lemma_ for token in demo("THE TRAINS WERE AT THE STATION.")][:3] == [
        "the",
        "train",
        "be",
    ]


def test_unicode_forms_and_apostrophes_get_the_same_tags(demo, annotation):
    text = "Zoë didn't like the café's décor."
    variants = [text, unicodedata.normalize("NFD", text), text.replace("'", "’")]
    tags = [[row[1:4] + row[5:] for row in annotation(demo(variant))] for variant in variants]
    assert tags[0] == tags[1] == tags[2]


def test_invisible_marks_change_no_label(demo, annotation):
    words = ["The", "trains", "reached", "London", "3.5"]
    marked = ["The\u200e", "tra\u00adins", "reached\u200b", "Lon\u00addon", "\u200f3.5"]
    plain, odd = (annotation(demo(Doc(demo.vocab, own))) for own in (words, marked))
    assert [row[1:] for row in odd] == [row[1:] for row in plain]


def test_a_words_vector_does_not_depend_on_what_was_read_before(demo_model, monkeypatch):
    monkeypatch.delenv("SPACY_SUBWORD_PRECISION")
    fresh, used = spacy.load(demo_model), spacy.load(demo_model)
    used(f"{TEXT} " * 40)
    assert np.allclose(used(TEXT).tensor, fresh(TEXT).tensor, atol=1e-5)


def test_whitespace_changes_no_other_tag(demo, annotation):
    doc, clean = demo("  We thanked Nora  Ellison\n\nand  left.\n"), demo("We thanked Nora Ellison and left.")
    assert {token.pos_ for token in doc if token.is_space} == {"SPACE"}
    assert [row[:7] for row in annotation(doc) if row[0].strip()] == [row[:7] for row in annotation(clean)]
    assert [entity.text for entity in doc.ents] == ["Nora  Ellison"]
    assert all(sentence.text.strip() for sentence in doc.sents)


def test_empty_texts(demo, annotation):
    docs = list(demo.pipe(["Rain fell.", " ", ""]))
    assert annotation(docs[0]) == annotation(demo("Rain fell."))
    assert [len(doc) for doc in docs] == [3, 1, 0]
    assert (demo(" ")[0].pos_, len(demo(""))) == ("SPACE", 0)


@pytest.mark.parametrize("word", ["Qk9" * 50_000, "ha" * 2000], ids=["base64", "laughter"])
def test_a_huge_word(demo, word):
    doc = demo(f"See {word} today. She lives in the city.")
    assert [token.pos_ for token in doc[-4:]] == ["ADP", "DET", "NOUN", "PUNCT"]


def test_entities_that_are_set_are_kept(demo, assets):
    known = next(" ".join(s.words) for s in read(assets / "train.conllu") if len(s.entities) > 1)
    text = f"{TEXT} {known}"
    own = {(e.text, e.label_, "") for e in demo(text).ents if e.start_char > len(TEXT)}
    ruler = demo.add_pipe("entity_ruler", before="subword_ner")
    ruler.add_patterns([{"label": "SHIP", "pattern": "Ellison left", "id": "Q1"}])
    found = [(e.text, e.label_, e.id_) for e in demo(text).ents]
    assert ("Ellison left", "SHIP", "Q1") in found
    assert own
    assert own <= set(found)


def test_sentence_starts_that_are_set_are_kept(demo):
    doc = demo.make_doc(TEXT)
    doc[3].is_sent_start, doc[7].is_sent_start = True, False
    assert [sentence.start for sentence in demo(doc).sents] == [0, 3]


def test_a_batch_changes_no_label(demo, annotation):
    batch = list(demo.pipe([" ".join([TEXT] * 25), TEXT, "Rain fell."]))
    assert annotation(batch[1]) == annotation(demo(TEXT))


def test_bfloat16_changes_only_near_ties(demo, assets, monkeypatch):
    text = (assets / "sample.txt").read_text() * 4
    exact = demo(text).to_array(["POS", "LEMMA", "ENT_TYPE"])
    monkeypatch.delenv("SPACY_SUBWORD_PRECISION")
    assert (demo(text).to_array(["POS", "LEMMA", "ENT_TYPE"]) != exact).mean() < 0.02


def test_processes_and_threads_agree_with_one(demo, annotation):
    texts = [f"{TEXT} Order k{n} shipped." for n in range(24)]
    demo(TEXT)
    with ThreadPoolExecutor(4) as pool:
        threaded = list(map(annotation, pool.map(demo, texts)))
    assert threaded == [annotation(demo(text)) for text in texts]
    assert threaded == list(map(annotation, demo.pipe(texts, n_process=2, batch_size=4)))


def test_memory_zones(demo, monkeypatch):
    monkeypatch.setattr(entries, "_CAPACITY", 100)
    demo.get_pipe("subword_lemmatizer").add_valid_lemmas([])  # which makes the caches anew
    demo("order shipped")
    sizes = []
    for block in range(4):
        with demo.memory_zone():
            docs = list(demo.pipe(f"order k{block}x{n} shipped Zorblings" for n in range(200)))
            assert all(
                token.lemma_ and token.tag_ and token.morph is not None for doc in docs for token in doc
            )
        sizes.append(len(demo.vocab.strings))
    assert len(set(sizes)) == 1
    assert len(head_of(demo.get_pipe("subword_lemmatizer").model).entries._records) < 400


def test_a_head_without_its_encoder_says_so(demo):
    demo(TEXT)
    with demo.select_pipes(disable="subword_encoder"), pytest.raises(InputError, match="subword_encoder"):
        demo(TEXT)


def test_retokenizing_between_components(demo):
    doc = demo.get_pipe("subword_encoder")(demo.make_doc(TEXT))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert demo.get_pipe("subword_lemmatizer")(doc)[8].lemma_ == "work"


def test_heads_obey_an_edit_of_the_tensor(demo):
    doc = demo.get_pipe("subword_encoder")(demo.make_doc(TEXT))
    doc.tensor[:] = doc.tensor[7]
    assert {token.pos_ for token in demo.get_pipe("subword_tagger")(doc)} == {"PRON"}


def test_no_doc_is_kept_alive(demo):
    doc = weakref.ref(demo(TEXT))
    gc.collect()
    assert doc() is None


def test_a_kept_doc_does_not_hold_its_batch(demo):
    assert next(demo.pipe([TEXT] * 3)).tensor.base is None


def test_pickling(demo, annotation):
    expected = annotation(demo(TEXT))
    assert annotation(pickle.loads(pickle.dumps(demo))(TEXT)) == expected


def test_loading_needs_no_import_home_or_network(demo, demo_model, tmp_path):
    code = (
        "import os, sys, spacy; sys.addaudithook(lambda event, _: event == 'socket.connect' and os._exit(1));"
        "print([(t.tag_, t.lemma_) for t in spacy.load(sys.argv[1])(sys.argv[2])])"
    )
    command = [sys.executable, "-c", code, demo_model, TEXT]
    done = subprocess.run(command, env=os.environ | {"HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.stdout.strip() == str([(t.tag_, t.lemma_) for t in demo(TEXT)])


def test_prediction_sets_no_global(demo_model):
    before = torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().tolist()
    spacy.load(demo_model)(TEXT)
    assert (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().tolist()) == before
