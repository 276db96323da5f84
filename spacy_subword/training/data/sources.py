"""The corpora that a model has learnt from, as spaCy's `meta["sources"]` lists them, with no local path."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from spacy_subword.corpus.sources import fetched_from
from spacy_subword.corpus.splits import split_of

Source = dict[str, Any]
_LICENCE = re.compile(r"(licen[cs]e|copying)(\.(txt|md))?", re.IGNORECASE)


def sources_of(paths: Iterable[str | Path]) -> Iterator[Source]:
    """One for each file or folder, with the address and the licence file that lie beside it."""
    for path in map(Path, paths):
        folder = path if path.is_dir() else path.parent
        if split_of(Path(folder.name)) and not _licence(folder):  # as in corpus/train/
            folder = folder.parent
        url, text = (None, "") if str(path) == "-" else (fetched_from(folder), _licence(folder))
        source = {"name": "standard input" if str(path) == "-" else path.name, "url": url or ""}
        yield source | ({"license": _title(text), "license_text": text} if text else {"license": ""})


def inherited(meta: Mapping[str, Any], config: Mapping[str, Any]) -> list[Source]:
    """The sources of a base or a teacher. One that lists none may still name its files in its config."""
    paths = config.get("paths", {}).get("train") or []
    return meta.get("sources") or list(sources_of([paths] if isinstance(paths, str) else paths))


def without_repeats(sources: Iterable[Source]) -> list[Source]:
    return list({repr(sorted(source.items())): source for source in sources}.values())


def _licence(folder: Path) -> str:
    files = sorted(file for file in folder.glob("*") if _LICENCE.fullmatch(file.name) and file.is_file())
    return files[0].read_text("utf-8", "replace").strip() if files else ""


def _title(licence: str) -> str:
    """The start of its first paragraph, which is where licence files name themselves."""
    title = " ".join(re.split(r"\n\s*\n", licence, maxsplit=1)[0].split())
    return title if len(title) <= 200 else f"{title[:197]}..."
