import importlib
import shutil
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest
import spacy
from typer.testing import CliRunner

from spacy_subword.cli.app import app
from spacy_subword.errors import InputError
from spacy_subword.shipping import package as packaging
from spacy_subword.shipping.package import Release, package, package_name
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import train
from spacy_subword.vectors.segmenter import learn_segmenter

DEV = Path(__file__).parents[2] / "assets/dev.conllu"
HOSTILE = "<img src=x> [a](b) `c` ''' \"\"\"\nRequires-Dist: evil\n\n# Heading"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A fetched corpus, local vectors, and a model that was fine-tuned from another."""
    home = tmp_path_factory.mktemp("private-home")
    corpus = shutil.copy(DEV, home / "train.conllu")
    (home / "SOURCE").write_text("https://example.org/toy.tar.gz\n")
    (home / "LICENSE.txt").write_text("Share alike.")
    segmenter = learn_segmenter(dict.fromkeys(DEV.read_text("utf-8").split(), 1), 100)
    (home / "toy.model").write_bytes(segmenter.model)
    rows = "".join(f"{piece} {n} 1\n" for n, piece in enumerate(segmenter.pieces))
    (home / "toy.d2.w2v.txt").write_text(f"{segmenter.size} 2\n{rows}", "utf-8")
    toy = {"schedule.steps": 2, "training.eval_frequency": 2, "encoder.hidden_width": 8}
    train(Recipe([corpus], "xx", vectors=str(home / "toy.model"), overrides=toy), home / "first")
    train(Recipe([corpus], "pt-BR", start_from=home / "first", overrides=toy), home / "model")
    (home / "model/notes.txt").write_text("private-home")
    return home


@pytest.fixture(scope="module")
def wheel(home):
    arguments = ["package", home / "model", "-o", home / "dist", "--name", "News", "--version", "v1.2"]
    arguments += ["--test", home / "train.conllu", "--author", HOSTILE, "--description", HOSTILE]
    result = CliRunner().invoke(app, [*map(str, arguments), "--licence", HOSTILE], catch_exceptions=False)
    assert result.stdout == f"{home / 'dist/pt_br_news-1.2-py3-none-any.whl'}\n"
    return Path(result.stdout.strip())


def files(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_it_loads_by_name_and_tags_as_its_folder_does(home, wheel, tmp_path, monkeypatch):
    shutil.unpack_archive(wheel, tmp_path, "zip")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.invalidate_caches()
    installed = spacy.load("pt_br_news")
    del sys.modules["pt_br_news"]
    text = "Maria flew to Lisbon on Monday."
    assert installed(text).to_json() == spacy.load(home / "model")(text).to_json()
    assert [installed.meta[key] for key in ("lang", "name", "version")] == ["pt-BR", "news", "1.2"]


def test_it_holds_no_local_path(home, wheel):
    assert "private-home" in (home / "model/config.cfg").read_text("utf-8")
    assert [name for name, data in files(wheel).items() if b"private-home" in data] == []


def test_it_needs_only_this_package_from_this_version_on(wheel):
    metadata = message_from_bytes(files(wheel)["pt_br_news-1.2.dist-info/METADATA"])
    assert metadata["Requires-Python"] == ">=3.15"
    assert metadata.get_all("Requires-Dist") == [
        f"spacy-subword>={importlib.metadata.version('spacy-subword')}"
    ]


def test_the_card_has_every_section_and_users_text_stays_text(wheel):
    card = files(wheel)["pt_br_news/README.md"].decode()
    headings = [line for line in card.splitlines() if line.startswith("#")]
    assert headings == ["# pt_br_news", "## Usage", "## Scores", "## Speed", "## Labels"]
    for fact in ("example.org/toy.tar.gz", 'spacy.load("pt_br_news")', "| UPOS |", "words a second", "LOC, "):
        assert fact in card
    assert r"\<img src=x\> \[a\](b) \`c\`" in card
    assert b"Share alike." in files(wheel)["pt_br_news/LICENSES_SOURCES"]


def test_a_transformer_layer_asks_for_the_extra():
    nlp = spacy.blank("xx")
    nlp.add_pipe(
        "subword_encoder", config={"model": {"@architectures": "spacy_subword.Transformer.v1", "name": "x"}}
    )
    assert packaging._requirements(nlp)[0].startswith("spacy-subword[transformers]>=")


@pytest.mark.parametrize(
    ("release", "message"),
    [
        (Release("../up"), "--name"),
        (Release(version="one"), "--version"),
        (Release("news", "1.2"), "--force"),
    ],
)
def test_a_bad_release_is_refused(home, wheel, release, message):
    with pytest.raises(InputError, match=message):
        package(home / "model", wheel.parent, release)


def test_a_failed_build_leaves_the_old_wheel(home, wheel, monkeypatch):
    before = wheel.read_bytes()
    monkeypatch.setattr(packaging, "_SETUP", "raise OSError('No space left on device')")
    with pytest.raises(InputError, match="No space left"):
        package(home / "model", wheel.parent, Release("news", "1.2"), force=True)
    assert list(wheel.parent.iterdir()) == [wheel]
    assert wheel.read_bytes() == before


def test_a_name_starts_with_its_language_once():
    assert package_name("wo", "news") == package_name("wo", "wo_news") == "wo_news"
