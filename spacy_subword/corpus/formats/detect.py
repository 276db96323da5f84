"""A file's format, from its name and its first lines."""

import re
from collections import Counter
from itertools import islice

from spacy_subword.corpus.formats.conllu import HEADER
from spacy_subword.corpus.formats.roles import is_header
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.formats.tables.rows import delimiter
from spacy_subword.corpus.formats.tools.tagged_text import tag_mark
from spacy_subword.corpus.formats.tools.vertical import TAG
from spacy_subword.text.entities import is_tag

BY_SUFFIX = {
    **dict.fromkeys((".conllu", ".conllup", ".cupt"), "conllu"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".vrt", ".vert"), "vertical"),
    **dict.fromkeys((".xml", ".tei", ".xmi"), "xml"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel"),
    ".csv": "csv",
    ".spacy": "spacy",
    ".parquet": "parquet",
    ".ann": "brat",
}
_COLUMN_SUFFIXES = (".tsv", ".tab", ".conll", ".conllx", ".iob", ".iob2", ".bio", ".bmes")
_CONLLU_ROW = re.compile(r"(1|1-[0-9]+|0\.1)(\t[^\t]+){9}\s*$")
_JSON = re.compile(r'\s*((\[\s*)?\{\s*"[^"]*"\s*:|(\[\s*){1,2}"(\\.|[^"\\])*+"\s*,\s*\{)')
_XML = re.compile(r"\s*<(\?xml|TEI|teiCorpus)\b")
#: Lines that are looked at, and how far down a header may lie under a title.
_SAMPLE_LINES, _TITLE_LINES = 500, 10
#: Fewer rows cannot tell a tag from `U-Bahn`.
_FEWEST_ROWS = 3
#: Lines are rows if this share of them have one number of fields, which is no more than CoNLL's ten.
_REGULAR_SHARE, _MOST_FIELDS = 0.8, 10


def can_start(stream: Stream) -> bool:
    """Whether the first lines of a slow pipe are plainly texts, so that tagging need not wait for more."""
    if not any(map(str.strip, stream.head)):
        return False
    found = detect_format(stream, prefer_prose=True)
    if found != "text" or stream.options.format:
        return found in ("text", "lines", "sentences", "jsonl")
    rows = (
        "\t" in line or line[0] in "#<" or is_tag(line.split()[-1]) for line in stream.head if line.strip()
    )
    return any(map(str.isspace, stream.head[1:])) and not any(rows)


def detect_format(stream: Stream, *, prefer_prose: bool = False) -> str:
    """With `prefer_prose`, a `.txt` file is prose, and so is any other that shows no sign of columns."""
    if stream.options.format:
        return stream.options.format
    if stream.suffix in BY_SUFFIX:
        return BY_SUFFIX[stream.suffix]
    if prefer_prose and stream.suffix == ".txt" and not stream.options.columns:
        return "text"
    lines = list(islice(filter(str.strip, stream.head), _SAMPLE_LINES))
    rows = [line.strip() for line in lines if not line.startswith("#")]
    if lines and lines[0].startswith("#FORMAT=WebAnno"):
        return "webanno"
    if lines and (HEADER.match(lines[0]) or (rows and _CONLLU_ROW.match(rows[0]))):
        return "conllu"
    if _JSON.match("".join(lines[:_TITLE_LINES])):
        return "jsonl"
    words = [row for row in rows if not TAG.match(row)]
    if (
        words
        and rows[0] != words[0]
        and all("\t" in row or " " not in row for row in words)
        and "<" not in words[0][:1]
    ):
        return "vertical"
    if lines and _XML.match(lines[0]):
        return "xml"
    if not prefer_prose and not stream.options.columns and tag_mark(lines):
        return "tagged"
    tabular = stream.options.columns or stream.suffix in _COLUMN_SUFFIXES
    if prefer_prose and not tabular and len(rows) < _FEWEST_ROWS:
        return "text"
    mark = delimiter(stream)

    def most(count: int) -> bool:
        return 2 * count > len(rows)

    if mark != "\t" and (
        any(is_header(line.split(mark)) for line in lines[:_TITLE_LINES])
        or most(sum(mark in row and "\t" not in row and is_tag(row.rpartition(mark)[2]) for row in rows))
    ):
        return "csv"
    if tabular:
        return "columns"
    if most(sum("\t" in row or (" " in row and is_tag(row.rpartition(" ")[2])) for row in rows)):
        return "columns"
    width, count = max(Counter(len(row.split()) for row in rows).items(), key=lambda x: x[1], default=(1, 0))
    regular = (
        width <= _MOST_FIELDS
        and count >= _REGULAR_SHARE * len(rows)
        and (width == 1 or count >= _FEWEST_ROWS)
    )
    return "columns" if regular and not prefer_prose else "text"
