"""Public corpora: where they are, and getting one as `train.conllu`, `dev.conllu` and `test.conllu`."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.corpus.write import write_conllu
from spacy_subword.download import DownloadError, archived_files, download
from spacy_subword.errors import InputError
from spacy_subword.extras import require
from spacy_subword.files import replacing
from spacy_subword.text.entities import to_spans

UD_URL = "https://github.com/UniversalDependencies/{name}/archive/refs/tags/r{release}.tar.gz"
SIGMORPHON_URL = (
    "https://api.github.com/repos/sigmorphon/2019/contents/task2/{name}"
    "?ref=8e6abdb405492cf2f92ad93adbe37e9a2d3afc2d"
)
WIKIANN_URL = "https://huggingface.co/datasets/unimelb-nlp/wikiann/resolve/main/{name}"
UD_RELEASE = "2.15"
#: The file, beside the splits, that holds their language code.
LANGUAGE = "LANGUAGE"

_NAME = re.compile(r"(?:(sigmorphon-2019)/)?(UD_[\w-]+)|(wikiann)/([a-z][a-z-]*)", re.ASCII)
#: Large treebanks cut a split into parts, such as `de_hdt-ud-train-a-1.conllu`.
_SPLIT = re.compile(r"\w+-u[dm]-(train|dev|test)(-[\w-]+)?\.conllu")
_NOTICES = ("LICENSE.txt", "README.md", "README.txt")
_RECEIPT = "SOURCE"
_WIKIANN_TAGS = ("O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC")

#: Gets the corpus at an address into a folder, by way of a scratch file.
Getter = Callable[[str, Path, Path], None]


def fetch_corpus(name: str, folder: Path, *, release: str | None = None) -> list[Path]:
    """Make `folder` hold the corpus, unless it already does, and return its splits."""
    get, url = _locate(name, release)
    held = {path.name for path in folder.iterdir()} - {_RECEIPT} if folder.exists() else set()
    source, checksums = _read_receipt(folder)
    if source == url and held.issuperset(checksums):
        return _splits(folder)
    if own := [file for file in held if file not in checksums or checksums[file] != _checksum(folder / file)]:
        raise InputError(
            f"{folder} holds other files than were fetched, such as {min(own)}; move them or change --output"
        )
    with replacing(folder) as draft:
        draft.mkdir()
        try:
            get(url, draft, draft.with_name(f"{draft.name}.download"))
        except DownloadError as error:
            if error.status == 404:
                raise InputError(f"{error}. Check the name, its capitals too, and the release") from error
            raise
        if not _splits(draft):
            raise InputError(f"{url} has no train, dev or test file")
        lines = [f"{path.name} {_checksum(path)}" for path in sorted(draft.iterdir())]
        (draft / _RECEIPT).write_text("\n".join([url, *lines, ""]), "utf-8")
    return _splits(folder)


def fetched_from(folder: Path) -> str | None:
    """The address that the folder was filled from, if it was."""
    source = _read_receipt(folder)[0] if (folder / _RECEIPT).is_file() else ""
    return source if re.fullmatch(r"https?://\S+", source) else None


def _read_receipt(folder: Path) -> tuple[str, dict[str, str]]:
    """The address that the folder was filled from, and the checksum that each file had then."""
    text = (folder / _RECEIPT).read_text("utf-8", "replace") if (folder / _RECEIPT).exists() else ""
    source, _, files = text.partition("\n")
    return source, dict(line.partition(" ")[::2] for line in files.splitlines())


def _checksum(path: Path) -> str:
    """git's hash of the file, which GitHub's listings give."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(b"blob %d\0" % path.stat().st_size)).hexdigest()


def _locate(name: str, release: str | None) -> tuple[Getter, str]:
    match = _NAME.fullmatch(name)
    if not match:
        raise InputError(
            f"{name} is not a corpus that can be fetched; names look like UD_Hungarian-Szeged, "
            "sigmorphon-2019/UD_Turkish-IMST or wikiann/mt"
        )
    sigmorphon, treebank, wikiann, lang = match.groups()
    if release is not None and (sigmorphon or wikiann):
        raise InputError(f"{name} has one release only; --release is for UD treebanks")
    if sigmorphon:
        return _get_sigmorphon, SIGMORPHON_URL.format(name=treebank)
    if wikiann:
        return _get_wikiann, WIKIANN_URL.format(name=lang)
    release = (release or UD_RELEASE).lstrip("rv")
    if not re.fullmatch(r"[0-9]+\.[0-9]+", release):
        raise InputError(f"a UD release looks like {UD_RELEASE}, not {release}")
    return _get_ud, UD_URL.format(name=treebank, release=release)


def _splits(folder: Path) -> list[Path]:
    return [path for split in ("train", "dev", "test") if (path := folder / f"{split}.conllu").exists()]


def _local_name(name: str) -> str | None:
    if split := _SPLIT.fullmatch(name):
        return f"{split[1]}.conllu"
    return name if name in _NOTICES else None


def _note_language(folder: Path, name: str) -> None:
    """A split's name starts with its language, as in `hu_szeged-ud-train.conllu`."""
    if _SPLIT.fullmatch(name):
        (folder / LANGUAGE).write_text(re.split("[-_]", name)[0] + "\n", "utf-8")


def _get_ud(url: str, folder: Path, scratch: Path) -> None:
    download(url, scratch)
    with archived_files(scratch) as files:
        for path, content in files:  # in git's order, so the parts of a split come in theirs
            if name := _local_name(path.partition("/")[2]):
                _note_language(folder, path.partition("/")[2])
                with (folder / name).open("ab") as file:
                    shutil.copyfileobj(content, file)


def _get_sigmorphon(url: str, folder: Path, scratch: Path) -> None:
    """A file's name does not follow from its treebank's, so list the folder, which also gives checksums."""
    download(url, scratch)
    try:
        listing = [
            (item["name"], item["download_url"], item["sha"]) for item in json.loads(scratch.read_bytes())
        ]
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{url} did not answer with a list of files") from error
    for remote, address, checksum in listing:
        if name := _local_name(remote):
            _note_language(folder, remote)
            download(address, folder / name)
            if _checksum(folder / name) != checksum:
                raise InputError(f"{address} does not match its checksum")


def _get_wikiann(url: str, folder: Path, scratch: Path) -> None:
    parquet = require("pyarrow.parquet", "formats")
    (folder / LANGUAGE).write_text(url.rpartition("/")[2] + "\n", "utf-8")
    for split, remote in (("train", "train"), ("dev", "validation"), ("test", "test")):
        address = f"{url}/{remote}-00000-of-00001.parquet"
        download(address, scratch)
        try:
            rows = parquet.read_table(scratch).to_pylist()
            sentences = [_wikiann_sentence(row["tokens"], row["ner_tags"]) for row in rows]
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{address} is damaged, or is not WikiAnn's table: {error}") from error
        with (folder / f"{split}.conllu").open("w", encoding="utf-8") as file:
            write_conllu(sentences, file)


def _wikiann_sentence(words: list[str], numbers: list[int]) -> Sentence:
    tags = [_WIKIANN_TAGS[number] for _, number in zip(words, numbers, strict=True)]
    return Sentence(words, entities=[Entity(*span) for span in to_spans(tags)])
