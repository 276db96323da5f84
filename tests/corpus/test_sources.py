import hashlib
import io
import json
import re
from pathlib import Path

import pyarrow as arrow
import pytest
import typer
from pyarrow import parquet
from typer.testing import CliRunner

from spacy_subword.cli.fetch import fetch
from spacy_subword.corpus import sources
from spacy_subword.corpus.public import find_language, languages, published_name
from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.corpus.sources import fetch_corpus, fetch_language
from spacy_subword.errors import InputError

UD = "/UniversalDependencies/UD_Toy-A/archive/refs/tags/r{}.tar.gz"
SPLITS = ["train.conllu", "dev.conllu", "test.conllu"]


def contents(folder):
    return {
        path.name: path.read_bytes() for path in folder.iterdir() if path.name not in ("SOURCE", "LANGUAGE")
    }


@pytest.fixture(autouse=True)
def mirror(server, tar_gz, monkeypatch, tmp_path):
    """Every source keeps its path, and has its host on loopback."""
    for name in ("UD_URL", "UD_FILES_URL", "UNER_URL", "MASAKHANER_URL", "SIGMORPHON_URL"):
        monkeypatch.setattr(sources, name, f"{server.url}/{getattr(sources, name).split('/', 3)[3]}")
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    files = {
        "LICENSE.txt": b"licence",
        "not-to-release/xx_a-ud-dev.conllu": b"draft",
        "xx_a-ud-dev.conllu": b"dev",
        "xx_a-ud-test.conllu": b"test",
        "xx_a-ud-train-a.conllu": b"one ",
        "xx_a-ud-train-b.conllu": b"two",
    }
    server.files[UD.format("2.18")] = tar_gz({f"UD_Toy-A-r2.18/{name}": data for name, data in files.items()})
    server.files[UD.format("1.2")] = tar_gz({"UD_Toy-A-r1.2/xx-ud-test.conllu": b"old"})


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "corpus"


def test_a_treebank_lands_under_fixed_names(server, folder):
    server.faults[UD.format("2.18")] = ["cut"]
    assert fetch_corpus("UD_Toy-A", folder) == [folder / name for name in SPLITS]
    assert contents(folder) == {
        "LICENSE.txt": b"licence",
        "train.conllu": b"one two",
        "dev.conllu": b"dev",
        "test.conllu": b"test",
    }


@pytest.mark.parametrize("release", ["2.18", "1.2"])
def test_the_language_comes_from_the_files_names(folder, release):
    fetch_corpus("UD_Toy-A", folder, release=release)
    assert (folder / "LANGUAGE").read_text() == "xx\n"


def test_it_is_fetched_again_only_for_another_release_or_a_lost_file(server, folder):
    fetch_corpus("UD_Toy-A", folder)
    fetch_corpus("UD_Toy-A", folder)
    assert len(server.requests) == 1
    (folder / "dev.conllu").unlink()
    assert len(fetch_corpus("UD_Toy-A", folder)) == 3
    fetch_corpus("UD_Toy-A", folder, release="r1.2")
    assert contents(folder) == {"test.conllu": b"old"}


@pytest.mark.parametrize(
    ("answer", "reason"), [(None, "404.*Check the name"), (b"<html>", "damaged"), ({"a/b": b""}, "no train")]
)
def test_a_failure_leaves_the_earlier_corpus(server, tar_gz, folder, answer, reason):
    fetch_corpus("UD_Toy-A", folder, release="1.2")
    if answer:
        server.files[UD.format("9.9")] = tar_gz(answer) if isinstance(answer, dict) else answer
    with pytest.raises(InputError, match=reason):
        fetch_corpus("UD_Toy-A", folder, release="9.9")
    assert contents(folder) == {"test.conllu": b"old"}
    assert list(folder.parent.iterdir()) == [folder]


def test_the_users_own_files_are_never_replaced(folder):
    folder.mkdir()
    (folder / "train.conllu").write_bytes(b"mine")
    with pytest.raises(InputError, match="holds other files"):
        fetch_corpus("UD_Toy-A", folder)
    assert contents(folder) == {"train.conllu": b"mine"}


def test_a_corrected_file_is_never_replaced(folder):
    fetch_corpus("UD_Toy-A", folder)
    (folder / "dev.conllu").write_bytes(b"corrected")
    fetch_corpus("UD_Toy-A", folder)
    with pytest.raises(InputError, match=r"dev\.conllu"):
        fetch_corpus("UD_Toy-A", folder, release="1.2")
    assert contents(folder)["dev.conllu"] == b"corrected"


@pytest.mark.parametrize(
    ("name", "release", "reason"),
    [
        ("Hungarian", None, "names look like"),
        ("UD_A", "new", "looks like"),
        ("wikiann/mt", "2.1", "one release"),
    ],
)
def test_names_are_checked_before_any_request(server, folder, name, release, reason):
    with pytest.raises(InputError, match=reason):
        fetch_corpus(name, folder, release=release)
    assert not server.requests


def test_sigmorphon_files_are_listed_and_verified(server, folder):
    listing = []
    for split in ("covered-test", "dev", "test", "train"):
        name, content = f"xx_a-um-{split}.conllu", split.encode()
        checksum = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        listing.append({"name": name, "download_url": f"{server.url}/{name}", "sha": checksum})
        server.files[f"/{name}"] = content
    address = sources.SIGMORPHON_URL.format(name="UD_Toy-A").removeprefix(server.url)
    server.files[address] = json.dumps(listing).encode()
    paths = fetch_corpus("sigmorphon-2019/UD_Toy-A", folder)
    assert [path.read_bytes() for path in paths] == [b"train", b"dev", b"test"]

    server.files["/xx_a-um-dev.conllu"] = b"changed"
    with pytest.raises(InputError, match="checksum"):
        fetch_corpus("sigmorphon-2019/UD_Toy-A", folder.with_name("other"))


def test_wikiann_becomes_conllu(server, folder):
    table, words = io.BytesIO(), ["Ann", "in", "New", "York"]
    parquet.write_table(arrow.table({"tokens": [words], "ner_tags": [[1, 0, 5, 6]]}), table)
    for split in ("train", "validation", "test"):
        address = f"/{sources.WIKIANN_PATH.format(name='zh-yue')}/{split}-00000-of-00001.parquet"
        server.files[address] = table.getvalue()
    expected = Sentence(words, entities=[Entity(0, 1, "PER"), Entity(2, 4, "LOC")])
    assert [list(read(path)) for path in fetch_corpus("wikiann/zh-yue", folder)] == [[expected]] * 3

    server.files[address] = table.getvalue()[:-9]
    with pytest.raises(InputError, match="damaged"):
        fetch_corpus("wikiann/zh-yue", folder.with_name("other"))


@pytest.mark.parametrize(("options", "output"), [("", "assets/UD_Toy-A"), ("--output here", "here")])
def test_the_command(tmp_path, monkeypatch, options, output):
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(fetch)
    result = CliRunner().invoke(app, f"UD_Toy-A {options}", catch_exceptions=False)
    assert [tmp_path / line for line in result.stdout.split()] == [
        tmp_path / output / name for name in SPLITS
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("hu", "hu"),
        ("HUN", "hu"),
        ("hungarian", "hu"),
        ("pt-BR", "pt"),
        ("ger", "de"),
        ("no", "nb"),
        ("north_sami", "sme"),
        ("swa", "sw"),
    ],
)
def test_a_language_by_any_code_or_name(text, code):
    assert find_language(text).code == code


def test_an_unknown_language_gets_the_nearest():
    with pytest.raises(InputError, match=r"Did you mean Hungarian \(hu\)"):
        find_language("Hungarain")


def test_every_name_in_the_table_leads_back_to_its_own_row():
    for language in languages():
        assert all(find_language(name) == language for name in (language.name, *language.aliases))
        assert language.defaults
        for name in language.defaults:
            assert published_name(name.upper()) == name
            assert sources._locate(name, None).url
    assert published_name("HU_szeged") == "UD_Hungarian-Szeged"
    assert published_name("SIGMORPHON-2019/tr_imst") == "sigmorphon-2019/UD_Turkish-IMST"


def test_a_treebank_without_its_text_is_refused(server, tar_gz, folder):
    rows = b"# text = ___\n1\t_\t_\tNOUN\n2\t_\t_\tVERB\n"
    server.files[UD.format("2.18")] = tar_gz({"UD_Toy-A/xx-ud-train.conllu": rows})
    with pytest.raises(InputError, match="published without its text"):
        fetch_corpus("UD_Toy-A", folder)
    assert not folder.exists()


def test_a_language_is_announced_and_then_fetched_once(server, tar_gz):
    readme = b"Danish\nLicense: CC BY-SA 4.0\r\nIncludes text: yes\n"
    treebank = {"a/README.txt": readme, "a/da_ddt-ud-train.conllu": b"1\tHej"}
    server.files["/UniversalDependencies/UD_Danish-DDT/r2.18/README.txt"] = readme
    server.files[UD.format("2.18").replace("Toy-A", "Danish-DDT")] = tar_gz(treebank)
    entities = {"b/da_ddt-ud-train.iob2": b"1\tHej\tO\t-\t-\n2\tAda\tB-PER\t-\t-\n"}
    server.files["/UniversalNER/UNER_Danish-DDT/archive/HEAD.tar.gz"] = tar_gz(entities)
    lines = []

    def report(line):
        lines.append((line, any(path.endswith(".tar.gz") for path, _ in server.requests)))

    folders = fetch_language(find_language("Danish"), report)
    assert [(line.rpartition("Licence: ")[2], late) for line, late in lines] == [("CC BY-SA 4.0", False)] * 2
    assert (folders[0] / "train.conllu").read_bytes() == b"1\tHej"
    assert next(read(folders[1] / "train.iob2")).entities == [Entity(1, 2, "PER")]
    server.requests.clear()
    assert fetch_language(find_language("da"), report) == folders
    assert not server.requests
    assert lines[2][0] == f"UD_Danish-DDT is in {folders[0]}. Licence: CC BY-SA 4.0"


def test_with_no_network_the_message_says_what_to_save_where(server):
    for part in ("train", "dev", "test"):
        server.faults[f"/masakhane-io/masakhane-ner/ba5843c/data/swa/{part}.txt"] = [503] * 3
    with pytest.raises(InputError) as error:
        fetch_language(find_language("Swahili"), print)
    places = [Path(place) for place in re.findall(r"\.txt\n +as (.+)", str(error.value))]
    assert len(places) == 3
    for place in places:
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_text("Dodoma B-LOC\nleo O\n")
    [folder] = fetch_language(find_language("Swahili"), print)
    assert next(read(folder / "test.iob2")).entities == [Entity(0, 1, "LOC")]
    assert (folder / "LANGUAGE").read_text() == "sw\n"
    assert "CC BY-NC" in (folder / "LICENSE.txt").read_text()


def test_the_command_lists_what_there_is():
    app = typer.Typer()
    app.command()(fetch)
    everything, danish = (CliRunner().invoke(app, line).stdout for line in ("--list", "--list Danish"))
    assert "UD_Hungarian-Szeged" in everything and "masakhaner/swa" in everything
    assert "UNER_Danish-DDT" in danish and "da_ddt" in danish and "Hungarian" not in danish
