"""Reading a corpus in any format."""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy_subword.corpus.conllu import HEADER, read_conllu
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.rows import column_rows, csv_rows
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.stream import Stream
from spacy_subword.corpus.table import read_table
from spacy_subword.errors import InputError

__all__ = ["ReadOptions", "Report", "corpus_files", "read"]

DEFAULTS = ReadOptions()

_NOTICE = re.compile(r"(readme|licen[cs]e|copying|citation|source|stats)(\.\w+)?", re.IGNORECASE)


def read(
    path: str | Path, options: ReadOptions = DEFAULTS, *, report: Report | None = None
) -> Iterator[Sentence]:
    """The sentences of a file, of every file in a folder, or of standard input for `-`."""
    for file in corpus_files(path, report=report):
        stream = Stream(file, options, report)
        if stream.suffix in (".conllu", ".conllup") or any(map(HEADER.match, stream.head[:1])):
            yield from read_conllu(stream)
        else:
            yield from read_table(stream, (csv_rows if stream.suffix == ".csv" else column_rows)(stream))


def corpus_files(path: str | Path, *, report: Report | None = None) -> list[Path]:
    """`path` itself or, for a folder, the files under it in order of name, less notices and hidden ones."""
    path = Path(path)
    if str(path) == "-" or not path.is_dir():
        if str(path) != "-" and not path.exists():
            raise InputError(f"{path} does not exist")
        return [path]
    visible = (p for p in path.rglob("*") if not any(part[0] == "." for part in p.relative_to(path).parts))
    files = sorted(file for file in visible if file.is_file())
    notices = [file for file in files if _NOTICE.fullmatch(file.name)]
    if len(notices) == len(files):
        raise InputError(f"{path} holds no corpus files")
    if notices and report:
        report(f"{path}: left out {', '.join(file.name for file in notices)}")
    return [file for file in files if file not in notices]
