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
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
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
        ("model data/news.conllu --json data/news.conllu", "is also an input"),
        ("model data --json data/news.conllu", "--force"),
        ("model --html data/news.conllu data/web.conllu", "--force"),
        ("model data --json out --html out", "two reports"),
        ("model missing --html data/news.conllu/x.html", "is a file, not a folder"),
        ("model data/news.conllu --html data", "not a plain file"),
        ("model data/news.conllu --gold-tags --raw", "news.conllu: gold tags"),
        ("model missing.conllu", "does not exist"),
        ("blank:xx data/news.conllu", "predicts nothing"),
    ],
)
def test_evaluate_refuses(arguments, reason):
    with pytest.raises(InputError, match=reason):
        run(f"evaluate {arguments}")


def test_a_report_replaces_an_earlier_one_and_anything_else_only_by_force():
    run("evaluate model data/news.conllu --json out.json")
    run("evaluate model data/web.conllu --json out.json")
    assert list(results()) == ["data/web.conllu"]
    Path("out.json").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        run("summary data --json out.json")
    run("summary data --json out.json --force")
    assert list(results()) == ["data"]


def test_evaluate_says_when_the_model_was_trained_on_the_test_set(flawed):
    assert "training files" not in run("evaluate model data/news.conllu")
    flawed.config["paths"]["train"] = [str(Path("data/news.conllu").resolve()), "gone.conllu"]
    flawed.to_disk("model")
    assert "1 of the 2 sentences (50.0%) are also in the training files" in run("evaluate model data")


def test_a_terminal_that_lacks_a_character_gets_its_escape():
    result = CliRunner(charset="latin-1").invoke(
        APP, "evaluate model data --json out.json", catch_exceptions=False
    )
    assert "left \\u2192 leave" in result.stdout
    assert results()["data"]["scores"]["upos"] == 0.75


def test_compare(ruled):
    ruled({"Ann": {"POS": "PROPN"}, "left": {"POS": "VERB"}}).to_disk("better")
    text = run("compare model better data/news.conllu --json out.json --html out.html")
    assert "UPOS 50.00 100.00 +50.00 too few sentences –" in text
    assert "note: B: Not scored, as the pipeline does not predict them: Lemma." in text
    assert "Two seeds" in text
    page = Path("out.html").read_text(encoding="utf-8")
    assert "UPOS: only A is wrong on 1 words" in page and "Ann <mark>left</mark>" in page
    assert results()["data/news.conllu"][0]["difference"] == approx(0.5)


def test_summary():
    write("data/cased.conllu", ("Ann", "ann", "PROPN"), ("left", "leave", "VERB"))
    text = run("summary data/news.conllu data/cased.conllu --json out.json")
    assert "Words 2 2" in text
    assert "warning: cased.conllu: 1 of its 1 sentences" in text
    assert "Ann → ann here, Ann there" in text
    assert results()["data/cased.conllu"]["shares"]["casing_clashes"] == 0.5
    assert "Against" not in run("summary data/news.conllu")
