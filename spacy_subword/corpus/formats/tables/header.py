"""A table's header and title."""

import re

from spacy_subword.corpus.formats.roles import is_header, is_prose, named_role
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.formats.tables.rows import Row
from spacy_subword.corpus.formats.tables.text_rows import TEXT_NAMES
from spacy_subword.corpus.labels import UPOS
from spacy_subword.text.entities import is_tag

#: How far down a header may lie under a title, and how many rows below it show that it is one.
TITLE_ROWS, _ROWS_BELOW = 10, 200
_HEADING = re.compile(r"[^\W\d][\w #./-]{0,29}(?<!\.)")
_PUNCTUATED = re.compile(r"\w{4}[.!?]$| ")


def take_header(stream: Source, head: list[Row]) -> tuple[list[str], list[Row]]:
    """The header, which may lie under a title, and the rows below it."""
    wanted = {name.casefold() for _, name in stream.options.column_list if name}
    filled = [(i, cells) for i, (_, cells) in enumerate(head) if cells]
    for at, (i, cells) in enumerate(filled[:TITLE_ROWS]):
        below = [row for _, row in filled[at + 1 : at + _ROWS_BELOW] if len(row) == len(cells)]
        if (
            is_header(cells)
            or (wanted and wanted <= {cell.casefold() for cell in cells})
            or ((_heads_column(cells, below) or _heads_texts(cells, below)) and not any(map(is_tag, cells)))
        ):
            if at:
                stream.say(f"left out the title above line {head[i][0]}")
            return cells[: max(map(used, [cells, *below]))], head[i + 1 :]
        if used(cells) > 1 and (any(map(is_tag, cells)) or not UPOS.isdisjoint(cells)):
            break
    return [], head


def _heads_column(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row has `Text` over texts, or a heading in any language over tags."""
    for cell, column in zip(cells, zip(*below, strict=True), strict=False):
        role = named_role(cell)
        if (role in ("text", "sentence") or TEXT_NAMES.fullmatch(cell)) and is_prose(column):
            return True
        is_name = role in ("tag", "ner", "upos") or (cell.isalpha() and not cell.isupper() and len(cell) > 2)
        if (
            is_name
            and len(cells) > 1
            and all(is_tag(tag) or tag in UPOS for tag in column)
            and len(column) > 1
        ):
            return True
    return False


def _heads_texts(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row of short names, in any language, lies over texts, or has `id` over numbers."""
    names = cells if cells[0] else cells[1:]  # pandas leaves its index unnamed
    if not below or not all(_HEADING.fullmatch(name) and not is_prose([name]) for name in names):
        return False
    if len(cells) == 1:
        named = named_role(cells[0]) == "text" or TEXT_NAMES.fullmatch(cells[0])
        return bool(named and any(_PUNCTUATED.search(row[0]) for row in below))
    return UPOS.isdisjoint(cells) and any(
        is_prose(column) or (all(map(str.isdecimal, column)) and (named_role(cell) == "id" or not cell))
        for cell, column in zip(cells, zip(*below, strict=True), strict=True)
    )


def is_title(rows: list[Row], width: int) -> bool:
    """Whether the first row is one cell of several words, over rows that all have more."""
    first, others = rows[0][1], [used(cells) for _, cells in rows[1:_ROWS_BELOW]]
    return used(first) == 1 and " " in first[0] and min(others, default=0) > 1 and width > 1


def used(cells: list[str]) -> int:
    """The width of a row without the empty cells at its end."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)
