"""Which files of a folder are its corpus."""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy_subword.corpus.options import Report
from spacy_subword.errors import InputError

_NOTICE = re.compile(
    r"(readme|licen[cs]e|copying|citation|source|stats)(\.(txt|md|xml|cff))?|(?-i:LANGUAGE)|(annotation|visual|tools|kb_shortcuts)\.conf|typesystem\.xml",
    re.IGNORECASE,
)
#: What editors, merges and downloads leave beside a file.
_BACKUP = re.compile(
    r".*(~|\.(bak|backup|orig|old|rej|swp|tmp|part)[0-9]*(\.(gz|bz2|xz))?)|#.*#", re.IGNORECASE
)
_HIDDEN = re.compile(r"(\.|~\$).*|__MACOSX|Thumbs\.db|desktop\.ini")
_MOST_NAMED = 10


def corpus_files(path: str | Path, *, report: Report | None = None) -> list[Path]:
    """`path` itself or the files under it, in order of name, less notices, backups and hidden ones."""
    path = Path(path)
    if str(path) == "-" or not path.is_dir():
        if str(path) != "-" and not path.exists():
            raise InputError(f"{path} does not exist")
        return [path]
    files = sorted(_walk(path, {path.resolve()}))
    others = {file for file in files if _NOTICE.fullmatch(file.name) or _BACKUP.fullmatch(file.name)}
    if len(others) == len(files):
        raise InputError(f"{path} holds no corpus files")
    if others and report:
        report(f"{path}: left out {listed(sorted(others), path)}")
    texts = {file for file in files if file.suffix == ".txt"}  # each stands for its brat annotations too
    others |= {file for file in files if file.suffix == ".ann" and file.with_suffix(".txt") in texts}
    return [file for file in files if file not in others]


def listed(files: list[Path], folder: Path) -> str:
    """The first few files, by their names in `folder`."""
    names = ", ".join(str(file.relative_to(folder)) for file in files[:_MOST_NAMED])
    return names + (f" and {len(files) - _MOST_NAMED:,} more" if len(files) > _MOST_NAMED else "")


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, after the real entries beside them, but to no folder twice and to none above."""
    for entry in sorted(folder.iterdir(), key=lambda entry: (entry.is_symlink(), entry)):
        if _HIDDEN.fullmatch(entry.name):
            continue
        if entry.is_file():
            yield entry
        elif (
            entry.is_dir() and (real := entry.resolve()) not in seen and real not in folder.resolve().parents
        ):
            seen.add(real)
            yield from _walk(entry, seen)
