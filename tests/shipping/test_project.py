"""configs/ and project.yml."""

import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import spacy
import typer
from spacy.cli.train import train
from weasel.util import load_project_config

from spacy_subword.cli.app import app
from spacy_subword.corpus.read import read
from spacy_subword.errors import InputError

ROOT = Path(__file__).parents[2]
prepare = runpy.run_path(str(ROOT / "scripts/prepare.py"))["prepare"]


def test_configs_are_those_of_the_presets(tmp_path):
    runpy.run_path(str(ROOT / "scripts/make_configs.py"))["main"](tmp_path)
    made, kept = (
        {p.name: p.read_text("utf-8") for p in f.glob("*.cfg")} for f in (tmp_path, ROOT / "configs")
    )
    assert made == kept, "run make configs"


def test_spacy_train_takes_a_config_and_a_corpus_with_only_some_layers(tmp_path):
    (corpus := tmp_path / "wo.iob2").write_text("Dakar\tB-LOC\nla\tO\n\n" * 5)
    overrides = {
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
        "training.max_steps": 1,
        "nlp.lang": "hu",
    }
    train(ROOT / "configs/fast.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-last")
    assert (nlp.meta["lang"], nlp.get_pipe("subword_ner").labels) == ("hu", ("LOC",))
    assert [token.pos_ for token in nlp("Dakar la")] == ["", ""]


def test_every_command_of_the_project_parses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "output/demo/corpus").mkdir(parents=True)
    (tmp_path / "output/demo/corpus/LANGUAGE").write_text("wo\n")
    commands = typer.main.get_command(app).commands
    for step in load_project_config(ROOT)["commands"][1:]:
        name, *arguments = shlex.split(step["script"][0].removeprefix("python -m spacy_subword"))
        given = commands[name].make_context(name, arguments).params
        assert name != "train" or given["lang"] == "wo"
        assert name != "sweep" or (ROOT / given["file"]).is_file()


def test_prepare_takes_the_language_from_the_treebank(tmp_path, monkeypatch):
    def fetch(name, folder):
        folder.mkdir(parents=True)
        shutil.copy(ROOT / "assets/dev.conllu", folder / "train.conllu")
        (folder / "LANGUAGE").write_text("hu\n")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(prepare.__globals__, "fetch_corpus", fetch)
    prepare("UD_Hungarian-Szeged", "", "UD_Hungarian-Szeged", tmp_path / "out")
    assert (tmp_path / "out/LANGUAGE").read_text() == "hu\n"


def test_prepare_splits_a_users_own_file(tmp_path):
    own = ROOT / "assets/dev.conllu"
    with pytest.raises(InputError, match=r"give --vars\.lang"):
        prepare("demo", str(own), "demo", tmp_path / "out")
    prepare("demo", str(own), "wo", tmp_path / "out")
    splits = [list(read(tmp_path / f"out/{part}.conllu")) for part in ("train", "dev", "test")]
    assert all(splits)
    assert sorted(repr(s) for split in splits for s in split) == sorted(map(repr, read(own)))
