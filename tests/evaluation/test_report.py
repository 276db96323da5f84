import os
import re
import shutil
import subprocess
from html import unescape

import pytest

from spacy_subword.corpus.sentence import Entity, Multiword, Sentence
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.evaluation.predict import PipelineOutput
from spacy_subword.evaluation.report import write_comparison, write_report
from spacy_subword.evaluation.scores import Evaluation, evaluate
from spacy_subword.evaluation.significance import compare

SCRIPT = "<script>document.title='ran'</script>"


def text_of(markup):
    return " ".join(unescape(re.sub("<[^>]*>", " ", markup)).split())


def test_the_page_shows_scores_errors_and_plots(confident, gold, tmp_path):
    evaluations = {"news": evaluate(confident, gold, confidence=True), "web": evaluate(confident, gold[:1])}
    write_report(tmp_path / "report.html", "model", evaluations)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    text = text_of(page)
    assert "news web Words 9 4 UPOS 88.89 100.00" in text
    assert "PROPN VERB NOUN PUNCT (other) PROPN 3 VERB 1 1 NOUN 2 PUNCT 2" in text
    assert "↓0;d¦- 22.22 50.00 1 Dogs → dog (got Dog)" in text
    assert "Dogs <mark>left</mark> New York ." in page
    assert "Gold Dogs left New York LOC . Predicted Dogs PER left New York LOC ." in text
    assert '<circle cx="95.00" cy="11.11"' in page
    assert not re.search(r"src=|https?:|url\(", page)


def test_wrong_trees_are_drawn_and_their_labels_stay_text(tmp_path):
    def table(relation):
        wrong = Sentence([SCRIPT, "left"], heads=[2, 0], deprels=[relation, "root"])
        return FlatCorpus.of([Sentence(["Fine"], heads=[0], deprels=["root"]), wrong])

    gold, found = table("nsubj"), table(SCRIPT)
    a, b = (Evaluation(gold, PipelineOutput(side, side, None)) for side in (found, gold))
    write_report(tmp_path / "one.html", "model", {"test": a})
    write_comparison(tmp_path / "two.html", "models", {"test": (a, b, compare(a, b))})
    one, two = ((tmp_path / name).read_text(encoding="utf-8") for name in ("one.html", "two.html"))
    assert f"Gold {SCRIPT} left nsubj Predicted {SCRIPT} ✗ left {SCRIPT}" in text_of(one)
    assert f"A {SCRIPT} ✗ left {SCRIPT} B {SCRIPT} left nsubj" in text_of(two)
    assert "<script" not in one + two and "Fine" not in one + two


def test_entities_are_drawn_on_the_surface_text(ruled, tmp_path):
    words, entities = ["zu", "dem", "Hà Nội"], [Entity(2, 3, "LOC")]
    gold = [Sentence(["Hi"]), Sentence(words, entities=entities, multiwords=[Multiword(0, 2, "zum")])]
    evaluation = evaluate(ruled(entities={"Hà": "PER"}), gold, raw=True)
    write_report(tmp_path / "report.html", "model", {"test": evaluation})
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Gold zum Hà Nội LOC Predicted zum Hà PER Nội" in text_of(page)


@pytest.fixture
def markup_everywhere(ruled, tmp_path):
    """A page on which every name, word, tag, lemma and entity label is a script element."""
    labels, entities = [SCRIPT] * 2, [Entity(0, 1, SCRIPT)]
    gold = [Sentence([SCRIPT, "b"], lemmas=labels, xpos=labels, entities=entities)]
    nlp = ruled({"b": {"TAG": f"{SCRIPT}!", "LEMMA": f"{SCRIPT}!"}}, {"b": SCRIPT})
    write_report(tmp_path / "report.html", SCRIPT, {SCRIPT: evaluate(nlp, gold)})
    return tmp_path / "report.html"


def test_corpus_text_is_escaped(markup_everywhere):
    assert "<script" not in markup_everywhere.read_text(encoding="utf-8")


def test_corpus_text_stays_text_in_a_browser(markup_everywhere, tmp_path):
    browser = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not browser:
        pytest.skip("needs Chromium or Chrome on the PATH")
    options = [
        "--headless",
        "--disable-component-update",
        "--disable-background-networking",
        f"--user-data-dir={tmp_path}/user",
    ]
    # No host name resolves, so the browser's own services stay off the network.
    options.append("--host-resolver-rules=MAP * ~NOTFOUND")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium has no sandbox for root
        options.append("--no-sandbox")
    command = [browser, *options, "--dump-dom", markup_everywhere.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert "<script" not in dom
    assert text_of(re.search("<title>.*?</title>", dom)[0]) == SCRIPT
    assert f"Gold {SCRIPT} {SCRIPT} b Predicted {SCRIPT} b {SCRIPT}" in text_of(dom)
