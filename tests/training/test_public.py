"""`train --lang` with no files."""

import pytest
import spacy
from typer.testing import CliRunner

from spacy_subword.cli.app import app
from spacy_subword.corpus import sources
from spacy_subword.errors import InputError
from spacy_subword.training.public import public_recipe
from spacy_subword.training.recipe import Recipe

QUICK = ["--set", "schedule.steps=2", "--set", "encoder.hidden_width=8"]


@pytest.fixture
def treebank(server, tar_gz, assets, monkeypatch, tmp_path):
    """A small treebank under the name of Tamil's, on loopback and in a folder."""
    for name in ("UD_URL", "UD_FILES_URL"):
        monkeypatch.setattr(sources, name, f"{server.url}/{getattr(sources, name).split('/', 3)[3]}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    sentences = (assets / "train.conllu").read_text("utf-8").split("\n\n")
    files = {"LICENSE.txt": b"CC BY 4.0"}
    for n, split in enumerate(("train", "dev", "test")):
        files[f"ta_ttb-ud-{split}.conllu"] = text = ("\n\n".join(sentences[n:30:3]) + "\n\n").encode()
        (tmp_path / f"{split}.conllu").write_bytes(text)
    path = sources._locate("UD_Tamil-TTB", None).url.removeprefix(server.url)
    server.files[path] = tar_gz({f"UD_Tamil-TTB/{name}": data for name, data in files.items()})
    return tmp_path


def test_a_languages_name_gives_the_model_of_its_files_and_a_card(treebank, weights):
    def train(*arguments):
        result = CliRunner().invoke(app, ["train", *map(str, arguments), *QUICK], catch_exceptions=False)
        return result.output

    for _ in range(2):
        said = train("--lang", "Tamil", "-o", treebank / "named")
    assert (
        said.index("takes about")
        < said.index("Licence")
        < said.index("Training on")
        < said.index("On test sets")
    )
    train(
        treebank / "train.conllu", "--dev", treebank / "dev.conllu", "--lang", "ta", "-o", treebank / "given"
    )
    assert weights(treebank / "named") == weights(treebank / "given")
    assert spacy.load(treebank / "named").meta["lang"] == "ta"
    assert "CC BY 4.0" in (treebank / "named" / "README.md").read_text("utf-8")
    train(treebank / "dev.conllu", "--lang", "ta", "-o", treebank / "named", "--force")
    assert not (treebank / "named" / "README.md").exists()


def test_a_large_treebank_is_sampled_unless_asked_otherwise(monkeypatch):
    monkeypatch.setattr("spacy_subword.training.public.fetch_language", lambda language, report: [])
    said = []
    assert public_recipe(Recipe([], "ces"), said.append)[0].max_sentences == 20_000
    assert "Taking 20,000 sentences" in said[0]
    assert public_recipe(Recipe([], "cs", max_sentences=10**6), said.append)[0].max_sentences == 10**6
    with pytest.raises(InputError, match="Did you mean Hungarian"):
        public_recipe(Recipe([], "Hungarain"), said.append)
