"""Lines to rows of cells, for files with tabs, spaces, commas or semicolons between their columns."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from spacy_subword.corpus.formats.roles import is_header
from spacy_subword.corpus.formats.stream import MAX_LINE, Stream
from spacy_subword.text.entities import is_tag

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


class _Padded(list[str]):
    """Cells that had spaces around them. A text keeps those, since offsets count them."""

    written: list[str]


def stripped(cells: list[str], written: list[str] | None = None, spaces: str | None = None) -> list[str]:
    """Cells without the spaces around them; none if all are empty."""
    bare = [cell.strip(spaces) for cell in cells]
    if not any(bare):
        return []
    if (written := written or cells) == bare or len(written) != len(bare):
        return bare
    padded = _Padded(bare)
    padded.written = written
    return padded


def as_written(cells: list[str]) -> list[str]:
    return cells.written if isinstance(cells, _Padded) else cells


def column_rows(stream: Stream) -> Iterator[Row]:
    """Rows split at tabs or, in a file without them, at spaces. Comments are left out."""
    lines = list(islice(filter(str.strip, stream.head), 2000))
    sample = [line for line in lines if not line.startswith("#")] or lines
    tabs = 2 * sum("\t" in line for line in sample) >= len(sample)
    whole = not tabs and len(stream.options.column_list) == 1
    indexed = len(sample) > 1 and sum(map(bool, map(_INDEXED.match, sample))) > _INDEXED_SHARE * len(sample)
    quoted = tabs and _is_quoted(stream.head)
    widths = Counter(len(line.split("\t") if tabs else line.split()) for line in sample)
    width = max(widths, key=widths.__getitem__, default=1)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    starting, begun = True, False
    for number, line in stream:
        if line.isspace() or line.startswith("-DOCSTART-"):
            starting = True
            yield number, []
            continue
        if line[:1] == "#":
            names = line[1:].split()
            if not begun and len(names) == width and is_header(names):
                yield number, names
                continue
            if _is_comment(line, tabs, width, starting=starting, indexed=indexed):
                stream.leave_out("comment", stream.notes and not stream.raw)
                continue
        starting, begun = False, True
        cells = line.rstrip("\r\n").split("\t" if tabs else " ")
        if not tabs and (whole or "" in cells or "\t" in line):
            cells = [line.strip()] if whole else _SPACES.split(line.strip(" \t\r\n"))
        elif tabs and '"' in line:
            bare = [cell.strip(" ") for cell in cells]
            if quoted or ('""' not in bare and all(map(_QUOTED.fullmatch, bare))):
                cells = next(csv.reader(["\t".join(bare)], delimiter="\t"))
        yield number, stripped(cells, spaces=" ") if tabs and " " in line else cells if any(cells) else []


def _is_quoted(lines: list[str]) -> bool:
    """A spreadsheet quotes every cell that holds a quotation mark; in a plain file one stands alone."""
    marked = {cell.strip() for line in lines if '"' in line for cell in line.split("\t") if '"' in cell}
    doubled = any('""' in cell[1:-1] for cell in marked)
    return (doubled or len(marked) > _MANY_QUOTED) and all(map(_QUOTED.fullmatch, marked))


def _is_comment(line: str, tabs: bool, width: int, *, starting: bool, indexed: bool) -> bool:
    """A line that begins with `#` is a word's if it fills a row, as `#covid=bad<TAB>O` does."""
    cells = line.strip().split("\t" if tabs else None)
    if (line.startswith("#\t") and len(cells) == width == 2) or (
        not indexed and 1 < len(cells) == width and " " not in cells[0] and (tabs or is_tag(cells[-1]))
    ):
        return False
    untabbed = tabs and len(cells) == 1 and " " in cells[0]
    return (
        indexed or (untabbed and (starting or line[1:2] == " ")) or (starting and bool(_COMMENT.match(line)))
    )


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
    padded = any(f"{mark} " in line for line in stream.head[:1])  # then the spaces are no part of a cell
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for _, line in stream:
            lines.append(line)
            yield line

    try:
        for row in csv.reader(remembered(), delimiter=mark, skipinitialspace=True):
            if len(lines) > 1 or lines[0].count('"') % 2:  # leniency here would swallow rows
                next(csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True))
            spaced = not padded and (lines[0][:1] == " " or any(f"{mark} " in line for line in lines))
            if number > 1 or not _EXCEL_HINT.fullmatch(stream.head[0]):
                yield number, stripped(row, next(csv.reader(lines, delimiter=mark)) if spaced else None)
            number += len(lines)
            lines.clear()
    except csv.Error as error:
        raise stream.error(
            number, f"not valid CSV, perhaps for a quotation mark that is not closed: {error}"
        ) from error
