"""Lines to rows of cells, for files with tabs, spaces, commas or semicolons between their columns."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from spacy_subword.corpus.formats.stream import MAX_LINE, Stream

#: A line number and the cells there; none for a blank row.
Row = tuple[int, list[str]]

_COMMENT = re.compile(r"#+ ?[\w.-]+( id)? ?= ?\S|# (id|newdoc|newpar)\b")
_INDEXED = re.compile(r"[0-9]+[\t ]")
_SPACES = re.compile(r"[ \t]+")
_EXCEL_HINT = re.compile(r"sep=(.)\s*")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
#: A file with this many distinct quoted cells, and no other quotation marks, is a spreadsheet's.
_MANY_QUOTED = 20
#: The share of rows that begin with a number, in a file whose first column numbers them.
_INDEXED_SHARE = 0.9


def column_rows(stream: Stream) -> Iterator[Row]:
    """Rows split at tabs or, in a file without them, at spaces. Comments are left out."""
    lines = list(islice(filter(str.strip, stream.head), 2000))
    sample = [line for line in lines if not line.startswith("#")] or lines
    tabs = 2 * sum("\t" in line for line in sample) >= len(sample)
    whole = not tabs and len(stream.options.column_list) == 1
    indexed = len(sample) > 1 and sum(map(bool, map(_INDEXED.match, sample))) > _INDEXED_SHARE * len(sample)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    quoted = tabs and _is_quoted(stream.head)
    starting = True
    for number, line in stream:
        if line.isspace() or line.startswith("-DOCSTART-"):
            starting = True
            yield number, []
        elif (
            line[:1] != "#"
            or (line[:2] == "#\t" and line.count("\t") == sample[0].count("\t") == 1)  # the word "#"
            or not (indexed or (starting and _is_comment(line.strip(), tabs)))
        ):
            starting = False
            cells = line.rstrip("\r\n").split("\t" if tabs else " ")
            if not tabs and (whole or "" in cells or "\t" in line):
                cells = [line.strip()] if whole else _SPACES.split(line.strip(" \t\r\n"))
            elif tabs and " " in line:
                cells = [cell.strip(" ") for cell in cells]
            if (
                tabs
                and '"' in line
                and (quoted or ('""' not in cells and all(map(_QUOTED.fullmatch, cells))))
            ):
                cells = next(csv.reader(["\t".join(cells)], delimiter="\t"))
            yield number, cells if any(cells) else []


def _is_quoted(lines: list[str]) -> bool:
    """A spreadsheet quotes every cell that holds a quotation mark; in a plain file one stands alone."""
    marked = {cell.strip() for line in lines if '"' in line for cell in line.split("\t") if '"' in cell}
    return ('""""' in marked or len(marked) > _MANY_QUOTED) and all(map(_QUOTED.fullmatch, marked))


def _is_comment(text: str, tabs: bool) -> bool:
    return bool(_COMMENT.match(text.partition("\t")[0])) or (tabs and "\t" not in text and " " in text)


def delimiter(stream: Stream) -> str:
    """The character that splits the most lines into the same number of cells."""
    if hint := _EXCEL_HINT.fullmatch(stream.head[0] if stream.head else ""):
        return hint[1]
    lines = [re.sub(r'"[^"]*"', "", line) for line in stream.head[:200]]

    def agreement(mark: str) -> int:
        return max(Counter(line.count(mark) for line in lines if mark in line).values(), default=0)

    return max(",;\t|", key=agreement)


def csv_rows(stream: Stream) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    mark, number = delimiter(stream), 1
    reader = csv.reader((line for _, line in stream), delimiter=mark, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if number > 1 or not _EXCEL_HINT.fullmatch(stream.head[0]):
                yield number, cells if any(cells) else []
            number = reader.line_num + 1
    except csv.Error as error:
        raise stream.error(number, f"not valid CSV: {error}") from error
