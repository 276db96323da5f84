import importlib
import json
import re
import shutil
import sys
import zipfile
import zlib
from contextlib import suppress
from email import message_from_bytes
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

import pytest
import spacy
from packaging.requirements import Requirement
from typer.testing import CliRunner

from spacy_subword.cli.app import app
from spacy_subword.errors import InputError
from spacy_subword.shipping import package as packaging
from spacy_subword.shipping.card import folder_card
from spacy_subword.shipping.package import Release, package, package_name
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import train
from spacy_subword.vectors.segmenter import learn_segmenter

DEV = Path(__file__).parents[2] / "assets/dev.conllu"
HOSTILE = "<img src=x> [a](b) `c` ''' \"\"\"\nRequires-Dist: evil\n\n# Heading"

#: Sentences of rare words, in no order that sorting would give: one for the base, and one for fine-tuning.
PLANTED_FIRST = ["nurse", "Xylander", "dosed", "warfarin", "at", "ward", "7731"]
PLANTED = ["patient", "Zoltana", "Quibble", "tested", "hiv-positive", "yesterday", "555-0199"]


def rows_of(words):
    rows = (
        f"{n}\t{word}\t{word.lower()}\tNOUN\t_\t_\t{n - 1}\t{'dep' if n > 1 else 'root'}\t_\tNER=O\n"
        for n, word in enumerate(words, 1)
    )
    return f"# text = {' '.join(words)}\n{''.join(rows)}\n"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A fetched corpus, local vectors, and a model that was fine-tuned from another."""
    home = tmp_path_factory.mktemp("private-home")
    corpus = home / "train.conllu"
    text = DEV.with_name("train.conllu").read_text("utf-8")  # enough for the tokenizer to learn tables from
    corpus.write_text(text + rows_of(PLANTED_FIRST), "utf-8")
    (home / "SOURCE").write_text("https://example.org/toy.tar.gz\n")
    (home / "LICENSE.txt").write_text("Share alike.")
    segmenter = learn_segmenter(dict.fromkeys(DEV.read_text("utf-8").split(), 1), 100)
    (home / "toy.model").write_bytes(segmenter.model)
    rows = "".join(f"{piece} {n} 1\n" for n, piece in enumerate(segmenter.pieces))
    (home / "toy.d2.w2v.txt").write_text(f"{segmenter.size} 2\n{rows}", "utf-8")
    toy = {"schedule.steps": 2, "training.eval_frequency": 2, "encoder.hidden_width": 8}
    train(Recipe([corpus], "xx", [DEV], vectors=str(home / "toy.model"), overrides=toy), home / "first")
    (home / "own").mkdir()
    (own := home / "own/notes.conllu").write_text(text + rows_of(PLANTED), "utf-8")
    (dev := home / "own/dev.conllu").write_text(rows_of(["Secretname", "left"]), "utf-8")
    train(Recipe([own], "pt-BR", [dev], start_from=home / "first", overrides=toy), home / "model")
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


def test_it_needs_this_package_from_this_version_on_and_this_spacy(wheel):
    metadata = message_from_bytes(files(wheel)["pt_br_news-1.2.dist-info/METADATA"])
    assert metadata["Requires-Python"] == ">=3.15"
    ours, theirs = map(Requirement, metadata.get_all("Requires-Dist"))
    assert str(ours) == f"spacy-subword>={importlib.metadata.version('spacy-subword')}"
    assert (theirs.name, spacy.__version__ in theirs.specifier, "4.0" in theirs.specifier) == (
        "spacy",
        True,
        False,
    )


def test_it_needs_what_its_tokenizer_imports():
    nlp = spacy.blank("xx")
    nlp.config["nlp"]["tokenizer"] = {"@tokenizers": "spacy.th.ThaiTokenizer"}
    assert "spacy[th]" in packaging._requirements(nlp)
    nlp.tokenizer = SimpleNamespace(requirements=["pythainlp"])
    assert "pythainlp" in packaging._requirements(nlp)


def unpacked(data):
    """A file's bytes, and those of anything in it that is compressed."""
    yield data
    for start in re.finditer(rb"\x78[\x01\x5e\x9c\xda]|\x1f\x8b\x08", data):
        with suppress(zlib.error):
            yield from unpacked(zlib.decompressobj(47).decompress(data[start.start() :]))


@pytest.mark.parametrize("sentence", [PLANTED, PLANTED_FIRST])
def test_no_training_sentence_can_be_read_back_from_it(wheel, sentence):
    words = [word.lower() for word in sentence if len(word) > 4]
    held = set()
    for name, packed in files(wheel).items():
        for data in unpacked(packed):
            found = re.findall("|".join(words), data.decode("latin-1").lower())
            held.update(found)
            order = " ".join(word for word, _ in groupby(found))
            assert not any(" ".join(words[at : at + 4]) in order for at in range(len(words) - 3)), name
    assert held == set(words)


def test_it_holds_no_word_of_the_dev_set(wheel):
    assert not [
        name
        for name, file in files(wheel).items()
        for data in unpacked(file)
        if b"secretname" in data.lower()
    ]


def test_an_unfinished_model_is_refused(home, tmp_path):
    model = shutil.copytree(home / "model", tmp_path / "model")
    meta = json.loads((model / "meta.json").read_bytes())
    meta["checkpoint"]["finished"] = False
    (model / "meta.json").write_text(json.dumps(meta))
    with pytest.raises(InputError, match="did not finish"):
        package(model, tmp_path, Release())


def test_a_students_card_gives_its_agreement_and_its_teachers_speed():
    nlp = spacy.blank("xx")
    nlp.meta |= {
        "teacher": {"name": "big", "words_per_second": 1234},
        "performance": {"dep_las": 0.9, "tag_acc": 0.0},
    }
    card = folder_card(nlp, {})
    assert "Agreement with its teacher, big," in card and "ran at 1,200 words" in card
    assert "| LAS | 90.00 |" in card and "XPOS" not in card


def test_a_released_model_tags_alike_from_its_wheel(tmp_path, annotation):
    saved = Path(__file__).parents[1] / "saved/format-1"
    shutil.unpack_archive(package(saved, tmp_path, Release("old")), tmp_path, "zip")
    text = "Maria didn't fly to Lisbon with the wombats."
    assert annotation(spacy.load(next(tmp_path.glob("*/model")))(text)) == annotation(spacy.load(saved)(text))


def test_the_card_lists_the_values_that_patterns_match_on(home):
    card = folder_card(spacy.load(home / "model"), {})
    rows = {line.split(" | ")[0]: line for line in card.splitlines() if line.startswith("| ")}
    assert (
        "NOUN, " in rows["| UPOS"]
        and "Plur, Sing" in rows["| FEATS: Number"]
        and "LOC, " in rows["| Entities"]
    )
    assert "lemmatizer" not in card.partition("## Labels")[2]
    nlp = spacy.blank("xx")
    nlp.add_pipe("parser").add_label("nsubj")
    card = folder_card(nlp, {})
    assert "| Relations | 1 | nsubj |" in card and "token.dep_" in card


def test_the_card_has_every_section_and_users_text_stays_text(wheel):
    card = files(wheel)["pt_br_news/README.md"].decode()
    headings = [line for line in card.splitlines() if line.startswith("#")]
    assert headings == ["# pt_br_news", "## Usage", "## Scores", "## Speed", "## Labels"]
    for fact in (
        "example.org/toy.tar.gz",
        "notes.conllu",
        "Share alike.",
        'spacy.load("pt_br_news")',
        "| UPOS |",
        "words a second",
        "LOC, ",
    ):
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
    ],
)
def test_a_bad_release_is_refused(home, wheel, release, message):
    with pytest.raises(InputError, match=message):
        package(home / "model", wheel.parent, release)


def test_only_the_same_model_replaces_a_wheel_without_force(home, wheel, tmp_path):
    with pytest.raises(InputError, match="--force"):
        package(shutil.copytree(home / "model", tmp_path / "other"), wheel.parent, Release("news", "1.2"))


def test_a_failed_build_leaves_the_old_wheel(home, wheel, monkeypatch):
    before = wheel.read_bytes()
    monkeypatch.setattr(packaging, "_SETUP", "raise OSError('No space left on device')")
    with pytest.raises(InputError, match="No space left"):
        package(home / "model", wheel.parent, Release("news", "1.2"))
    assert list(wheel.parent.iterdir()) == [wheel]
    assert wheel.read_bytes() == before


def test_a_name_starts_with_its_language_once():
    assert package_name("wo", "news") == package_name("wo", "wo_news") == "wo_news"
