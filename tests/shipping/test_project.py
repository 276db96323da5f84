"""configs/ and project.yml."""

import runpy
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest
import spacy
import typer
from spacy.cli.train import train
from typer.testing import CliRunner
from weasel.cli.run import project_run
from weasel.util import load_project_config

from spacy_subword import project
from spacy_subword.cli.app import app
from spacy_subword.corpus.read import read
from spacy_subword.errors import InputError

ROOT = Path(__file__).parents[2]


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


def scripts(**variables):
    """Each command of project.yml by name, as its text."""
    config = load_project_config(ROOT, overrides={f"vars.{key}": value for key, value in variables.items()})
    return {
        step["name"]: step["script"][0].removeprefix("python -m spacy_subword.project ")
        for step in config["commands"]
    }


def prepare(**variables):
    command = typer.Typer()
    command.command()(project.prepare)
    given = list(project.arguments(shlex.split(scripts(**variables)["prepare"])))
    return CliRunner().invoke(command, given[1:], catch_exceptions=False).stderr


def words(path):
    return {" ".join(sentence.words) for sentence in read(path)}


def write(path, names):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{name}\tB-PER\nleft\tO\n\n" for name in names))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_command_parses_alike_with_windows_quoting_and_outside_the_clone():
    prepare()
    commands = typer.main.get_command(app).commands
    for script in list(scripts(author="Ada O'Neil", raw="my texts").values())[1:]:
        posix, windows = (list(project.arguments(shlex.split(script, posix=mode))) for mode in (True, False))
        assert posix == windows
        name, *arguments = posix
        given = commands[name].make_context(name, arguments).params
        assert name != "train" or given["lang"] == ("en" if "LANGUAGE" in script else "demo")
        assert name != "sweep" or Path(given["file"]).is_file()
        assert name != "package" or (given["author"], given["licence"]) == ("Ada O'Neil", "")


def test_prepare_takes_the_language_from_the_treebank(monkeypatch):
    def fetch(name, folder):
        folder.mkdir(parents=True)
        shutil.copy(ROOT / "assets/dev.conllu", folder / "train.conllu")
        (folder / "LANGUAGE").write_text("hu\n")

    monkeypatch.setattr(project, "fetch_corpus", fetch)
    prepare(treebank="hu_szeged")
    assert Path("output/hu_szeged/corpus/LANGUAGE").read_text() == "hu\n"


def test_prepare_splits_a_users_own_file():
    own = ROOT / "assets/dev.conllu"
    with pytest.raises(InputError, match=r"give --vars\.lang"):
        prepare(data=str(own))
    prepare(data=str(own), lang="wo")
    splits = [list(read(f"output/wo/corpus/dev.conllu/{part}.conllu")) for part in ("train", "dev", "test")]
    assert all(splits)
    assert sorted(repr(s) for split in splits for s in split) == sorted(map(repr, read(own)))


def test_prepare_takes_splits_by_the_names_of_files_and_folders():
    for path, names in {
        "train.iob2": "AB",
        "train-2.iob2": "C",
        "latest.iob2": "D",
        "valid.iob2": "E",
        "test/a.iob2": "F",
    }.items():
        write(f"own/{path}", names)
    log = prepare(data="own", lang="wo")
    found = [
        sorted(text[0] for text in words(f"output/wo/corpus/own/{part}.conllu"))
        for part in ("train", "dev", "test")
    ]
    assert found == [list("ABCD"), ["E"], ["F"]]
    assert "the dev set is valid.iob2" in log


def test_no_corpus_trains_on_what_the_other_is_scored_on():
    write("one/train.iob2", "ABCDEFGH")
    write("one/test.iob2", "XY")
    write("two.iob2", "ABCDEFGHXYZ")
    prepare(data="one", second="two.iob2", lang="wo")
    train, dev, test = (
        {text for path in Path("output").rglob(f"{part}.conllu") for text in words(path)}
        for part in ("train", "dev", "test")
    )
    assert train and not train & (dev | test)


def test_the_file_alone_makes_a_wheel_with_the_corpus_licence(monkeypatch):
    shutil.copy(ROOT / "project.yml", ".")
    Path("my bank").mkdir()
    shutil.copy(ROOT / "assets/dev.conllu", "my bank/train.conllu")
    Path("my bank/LICENSE.txt").write_text("No commercial use.")
    Path("names.tsv").write_bytes("".join(f"B-PER\tZoë{n}\n\n" for n in range(10)).encode("cp1252"))
    monkeypatch.setenv("TRAIN_OPTIONS", "--set schedule.steps=2 --set encoder.hidden_width=8")
    variables = {
        "data": "my bank",
        "second": "names.tsv",
        "lang": "wo",
        "second_columns": "ner,word",
        "second_encoding": "cp1252",
    }
    variables |= {"name": "news", "author": "Ada Quill", "licence": "MIT"}
    monkeypatch.setattr(app, "registered_commands", [*app.registered_commands])
    app.command()(project.prepare)

    def run(command, **_):
        assert command[1:3] == ["-m", "spacy_subword.project"]
        result = CliRunner().invoke(app, list(project.arguments(command[3:])), catch_exceptions=False)
        assert result.exit_code == 0, result.output

    monkeypatch.setattr("weasel.cli.run.run_command", run)  # a process for each step would take far longer
    project_run(Path.cwd(), "all", overrides={f"vars.{key}": value for key, value in variables.items()})
    with zipfile.ZipFile("output/wo/wheels/wo_news-0.1.0-py3-none-any.whl") as wheel:
        card, licences = (
            wheel.read(f"wo_news/{name}").decode() for name in ("README.md", "LICENSES_SOURCES")
        )
    for fact in ("Ada Quill", "**Licence:** MIT", "my bank, names.tsv", "my bank: No commercial use."):
        assert fact in card
    assert "No commercial use." in licences
