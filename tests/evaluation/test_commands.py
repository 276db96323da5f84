import json
from pathlib import Path

import pytest
import typer
from pytest import approx
from typer.testing import CliRunner

from spacy_subword.cli.compare import compare
from spacy_subword.cli.evaluate import evaluate
from spacy_subword.cli.summary import summary
from spacy_subword.errors import InputError

APP = typer.Typer()
for command in (evaluate, compare, summary):
    APP.command()(command)


def run(arguments):
    """What the command prints, with its spacing evened out."""
    result = CliRunner().invoke(APP, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


def results():
    return json.loads(Path("out.json").read_text(encoding="utf-8"))


def write(path, *rows):
    lines = (
        f"{i}\t{form}\t{lemma}\t{upos}\t_\t_\t_\t_\t_\t_\n" for i, (form, lemma, upos) in enumerate(rows, 1)
    )
    Path(path).write_text("".join(lines) + "\n", encoding="utf-8")


@pytest.fixture(autouse=True)
def folder(flawed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flawed.to_disk("model")
    Path("data").mkdir()
    write("data/news.conllu", ("Ann", "Ann", "PROPN"), ("left", "leave", "VERB"))
    write("data/web.conllu", ("Ann", "Ann", "PROPN"), ("saw", "_", "VERB"))


def test_evaluate_puts_test_sets_side_by_side():
    text = run("evaluate model data/news.conllu data/web.conllu --json out.json --html out.html")
    assert "news.conllu web.conllu" in text
    assert "UPOS 50.00 100.00" in text
    assert "left → leave (got left)" in text
    assert {path: row["scores"]["lemma"] for path, row in results().items()} == {
        "data/news.conllu": 0.5,
        "data/web.conllu": 1,
    }
    assert "<mark>left</mark>" in Path("out.html").read_text(encoding="utf-8")


def test_evaluate_passes_its_options_on():
    text = run("evaluate model data/web.conllu --train data/news.conllu --underscore-lemmas --gold-tags")
    assert "Lemma 50.00 Lemma, known words 100.00 Lemma, unknown words 0.00" in text
    assert "UPOS" not in text
    assert "Sentence F" in run("evaluate model data/web.conllu --raw")
    assert "Sentence F" in run("evaluate model data/web.conllu --join 2")


def test_corpus_text_stays_text_on_the_terminal():
    write("[b].conllu", ("[/red]:cat:", "\x1b[2J", "X"), ("saw", "see", "VERB"))
    text = run("evaluate model [b].conllu")
    assert "[b].conllu" in text
    assert "[/red]:cat: → \\x1b[2J" in text


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("model data/news.conllu --json data/news.conllu", "would overwrite"),
        ("model data/news.conllu --html data", "not a file"),
        ("model data/news.conllu --gold-tags --raw", "news.conllu: gold tags"),
        ("model missing.conllu", "does not exist"),
        ("blank:xx data/news.conllu", "predicts nothing"),
    ],
)
def test_evaluate_refuses(arguments, reason):
    with pytest.raises(InputError, match=reason):
        run(f"evaluate {arguments}")


def test_compare(ruled):
    ruled({"Ann": {"POS": "PROPN"}, "left": {"POS": "VERB"}}).to_disk("better")
    text = run("compare model better data/news.conllu --json out.json")
    assert "UPOS 50.00 100.00 +50.00 +50.00 to +50.00 1.000 McNemar" in text
    assert results()["data/news.conllu"][0]["difference"] == approx(0.5)


def test_summary():
    write("data/cased.conllu", ("Ann", "ann", "PROPN"), ("left", "leave", "VERB"))
    text = run("summary data/news.conllu data/cased.conllu --json out.json")
    assert "Words 2 2" in text
    assert "warning: cased.conllu: 1 of its 1 sentences" in text
    assert "Ann → ann here, Ann there" in text
    assert results()["data/cased.conllu"]["shares"]["casing_clashes"] == 0.5
    assert "Against" not in run("summary data/news.conllu")
