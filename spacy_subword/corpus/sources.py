"""Public corpora: where they are, and getting one as the files `train.*`, `dev.*` and `test.*`."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from spacy_subword.corpus.options import Report
from spacy_subword.corpus.public import PublicLanguage, find_language, published_name
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.corpus.write import write_conllu
from spacy_subword.download import DownloadError, archived_files, download
from spacy_subword.errors import InputError
from spacy_subword.extras import require
from spacy_subword.files import replacing
from spacy_subword.text.entities import to_spans

UD_URL = "https://github.com/UniversalDependencies/{name}/archive/refs/tags/r{release}.tar.gz"
UD_FILES_URL = "https://raw.githubusercontent.com/UniversalDependencies/{name}/r{release}"
UNER_URL = "https://github.com/UniversalNER/{name}/archive/HEAD.tar.gz"
MASAKHANER_URL = "https://raw.githubusercontent.com/masakhane-io/masakhane-ner/ba5843c/{folder}/{name}"
SIGMORPHON_URL = (
    "https://api.github.com/repos/sigmorphon/2019/contents/task2/{name}"
    "?ref=8e6abdb405492cf2f92ad93adbe37e9a2d3afc2d"
)
HUB_URL = "https://huggingface.co"
WIKIANN_PATH = "datasets/unimelb-nlp/wikiann/resolve/f0a3be6dc5564c0cc4150bb660144800a1f539d4/{name}"
UD_RELEASE = "2.18"
#: The file, beside the splits, that holds their language code.
LANGUAGE = "LANGUAGE"

_PARTS = ("train", "dev", "test")
#: Large treebanks cut a split into parts, such as `de_hdt-ud-train-a-1.conllu`.
_SPLIT = re.compile(r"\w+-u[dm]-(train|dev|test)(?:-[\w-]+)?(\.conllu|\.iob2)")
_READMES = ("README.md", "README.txt")
_NOTICES = ("LICENSE.txt", "LICENSE", *_READMES)
_RECEIPT = "SOURCE"
_WIKIANN_TAGS = ("O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC")
_MASAKHANER_FOLDERS = {"masakhaner": "data", "masakhaner2": "MasakhaNER2.0/data"}
_MASAKHANER_LICENCE = "CC BY-NC 4.0"

#: Saves the file at an address.
Download = Callable[[str, Path], None]


class _Source(NamedTuple):
    #: Gets the corpus at the address into a folder.
    get: Callable[[str, Path, Download], None]
    url: str
    #: The addresses that someone with no network here can download elsewhere.
    files: Sequence[str] = ()


def fetch_language(language: PublicLanguage, report: Report) -> list[Path]:
    """Fetch the language's default corpora into the user's cache, and return their folders.

    Before any is downloaded, `report` hears what it is and under which licence.
    """
    folders = {
        name: _cache() / "corpora" / (name + f"-{UD_RELEASE}" * name.startswith("UD_"))
        for name in language.defaults
    }
    for name, folder in folders.items():
        url = _locate(name, None).url
        action = f"is in {folder}" if _holds(folder, url) else f"will be downloaded from {url}"
        report(f"{name} {action}. Licence: {_licence(name, folder)}")
    for name, folder in folders.items():
        fetch_corpus(name, folder)
    return list(folders.values())


def fetch_corpus(name: str, folder: Path, *, release: str | None = None) -> list[Path]:
    """Make `folder` hold the corpus, unless it already does, and return its splits."""
    name = published_name(name)
    source = _locate(name, release)
    if _holds(folder, source.url):
        return _splits(folder)
    held = {path.name for path in folder.iterdir()} - {_RECEIPT} if folder.exists() else set()
    checksums = _read_receipt(folder)[1]
    if own := [file for file in held if file not in checksums or checksums[file] != _checksum(folder / file)]:
        raise InputError(
            f"{folder} holds other files than were fetched, such as {min(own)}; move them or change --output"
        )
    with replacing(folder) as draft:
        draft.mkdir()
        _get(name, source, draft)
        if not (splits := _splits(draft)):
            raise InputError(f"{source.url} has no train, dev or test file")
        if all(map(_lacks_text, splits)):
            raise InputError(
                f"{name} is published without its text, which has another licence: every word is `_`. "
                "Its README says how to get the text and put it back"
            )
        lines = [f"{path.name} {_checksum(path)}" for path in sorted(draft.iterdir())]
        (draft / _RECEIPT).write_text("\n".join([source.url, *lines, ""]), "utf-8")
    return _splits(folder)


def _get(name: str, source: _Source, folder: Path) -> None:
    by_hand = _cache() / "downloads" / name

    def obtain(url: str, target: Path) -> None:
        if url in source.files and (saved := by_hand / url.rpartition("/")[2]).is_file():
            shutil.copyfile(saved, target)
        else:
            download(url, target)

    try:
        source.get(source.url, folder, obtain)
    except DownloadError as error:
        if error.status == 404:
            raise InputError(
                f"{error}. Check the name and the release; `fetch --list` shows names"
            ) from error
        lines = (f"\n  {url}\n    as {by_hand / url.rpartition('/')[2]}" for url in source.files)
        advice = f"\nOr download elsewhere, and save:{''.join(lines)}" if source.files else ""
        raise InputError(f"{error}{advice}") from error


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spacy-subword"


def _holds(folder: Path, url: str) -> bool:
    source, checksums = _read_receipt(folder)
    return source == url and all((folder / name).exists() for name in checksums)


def _licence(name: str, folder: Path) -> str:
    """A treebank states its own in its README, which is small enough to get before the rest."""
    if not name.startswith("UD_"):
        return "CC BY-SA 4.0" if name.startswith("UNER_") else _MASAKHANER_LICENCE
    with TemporaryDirectory() as scratch:
        found = [folder / readme for readme in _READMES if (folder / readme).is_file()]
        for readme in () if found else _READMES:
            try:
                download(
                    f"{UD_FILES_URL.format(name=name, release=UD_RELEASE)}/{readme}", Path(scratch, readme)
                )
                found.append(Path(scratch, readme))
            except DownloadError as error:
                if error.status == 404:
                    continue
            break
        text = "".join(path.read_text("utf-8", "replace") for path in found)
    stated = re.findall(r"^License: *([ -~]+)", text, re.MULTILINE)
    return stated[-1].strip() if stated else "as its LICENSE.txt says"


def _lacks_text(split: Path) -> bool:
    with split.open("rb") as file:
        forms = [line.split(b"\t")[1] for line in islice(file, 2000) if re.match(rb"\d+\t", line)]
    return 2 * forms.count(b"_") > len(forms)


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


def _locate(name: str, release: str | None) -> _Source:
    if re.fullmatch(r"UD_[\w-]+", name, re.ASCII):
        release = (release or UD_RELEASE).lstrip("rv")
        if not re.fullmatch(r"[0-9]+\.[0-9]+", release):
            raise InputError(f"a UD release looks like {UD_RELEASE}, not {release}")
        url = UD_URL.format(name=name, release=release)
        return _Source(_get_archive, url, [url])
    if release is not None:
        raise InputError(f"{name} has one release only; --release is for UD treebanks")
    match name.split("/") if re.fullmatch(r"[\w/-]+", name, re.ASCII) else None:
        case [repository] if repository.startswith("UNER_"):
            url = UNER_URL.format(name=repository)
            return _Source(_get_archive, url, [url])
        case ["sigmorphon-2019", treebank] if treebank.startswith("UD_"):
            return _Source(_get_sigmorphon, SIGMORPHON_URL.format(name=treebank))
        case ["wikiann", lang] if lang:
            hub = (os.environ.get("HF_ENDPOINT") or HUB_URL).rstrip("/")
            return _Source(_get_wikiann, f"{hub}/{WIKIANN_PATH.format(name=lang.lower())}")
        case [edition, lang] if lang and edition in _MASAKHANER_FOLDERS:
            url = MASAKHANER_URL.format(folder=_MASAKHANER_FOLDERS[edition], name=lang)
            return _Source(_get_masakhaner, url, [f"{url}/{part}.txt" for part in _PARTS])
    raise InputError(
        f"{name} is not a corpus that can be fetched; names look like UD_Hungarian-Szeged, hu_szeged, "
        "UNER_Danish-DDT, masakhaner/swa, sigmorphon-2019/UD_Turkish-IMST or wikiann/mt. See `fetch --list`"
    )


def _splits(folder: Path) -> list[Path]:
    paths = (folder / f"{part}{suffix}" for part in _PARTS for suffix in (".conllu", ".iob2"))
    return list(filter(Path.exists, paths))


def _local_name(name: str) -> str | None:
    if split := _SPLIT.fullmatch(name):
        return split[1] + split[2]
    return name if name in _NOTICES else None


def _scratch(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.download")


def _note_language(folder: Path, name: str) -> None:
    """A split's name starts with its language, as in `hu_szeged-ud-train.conllu`."""
    if _SPLIT.fullmatch(name):
        (folder / LANGUAGE).write_text(re.split("[-_]", name)[0] + "\n", "utf-8")


def _get_archive(url: str, folder: Path, download: Download) -> None:
    download(url, scratch := _scratch(folder))
    with archived_files(scratch) as files:
        for path, content in files:  # in git's order, so the parts of a split come in theirs
            if name := _local_name(path.partition("/")[2]):
                _note_language(folder, path.partition("/")[2])
                with (folder / name).open("ab") as file:
                    shutil.copyfileobj(content, file)


def _get_masakhaner(url: str, folder: Path, download: Download) -> None:
    for part in _PARTS:
        download(f"{url}/{part}.txt", folder / f"{part}.iob2")
    (folder / LANGUAGE).write_text(find_language(url.rpartition("/")[2]).code + "\n", "utf-8")
    notice = (
        f"MasakhaNER is the work of Masakhane's volunteers (Adelani et al.), under {_MASAKHANER_LICENCE}:"
    )
    (folder / "LICENSE.txt").write_text(
        f"{notice}\nhttps://creativecommons.org/licenses/by-nc/4.0/\n", "utf-8"
    )


def _get_sigmorphon(url: str, folder: Path, download: Download) -> None:
    """A file's name does not follow from its treebank's, so list the folder, which also gives checksums."""
    download(url, scratch := _scratch(folder))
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


def _get_wikiann(url: str, folder: Path, download: Download) -> None:
    parquet = require("pyarrow.parquet", "formats")
    (folder / LANGUAGE).write_text(url.rpartition("/")[2] + "\n", "utf-8")
    for split, remote in (("train", "train"), ("dev", "validation"), ("test", "test")):
        address = f"{url}/{remote}-00000-of-00001.parquet"
        download(address, scratch := _scratch(folder))
        try:
            rows = parquet.read_table(scratch).to_pylist()
            sentences = [_wikiann_sentence(row["tokens"], row["ner_tags"]) for row in rows]
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{address} is damaged, or is not WikiAnn's table: {error}") from error
        with (folder / f"{split}.conllu").open("w", encoding="utf-8", newline="\n") as file:
            write_conllu(sentences, file)


def _wikiann_sentence(words: list[str], numbers: list[int]) -> Sentence:
    tags = [_WIKIANN_TAGS[number] for _, number in zip(words, numbers, strict=True)]
    return Sentence(words, entities=[Entity(*span) for span in to_spans(tags)])
