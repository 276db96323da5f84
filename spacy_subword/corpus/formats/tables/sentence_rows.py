"""Tables with a sentence a row, whose cells are lists of words and tags."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator

from spacy_subword.corpus.formats.roles import kind, named_role
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.formats.tables.rows import Row
from spacy_subword.text.entities import is_tag

_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?[0-9]+""")
_SAMPLE_ROWS = 200


def list_columns(sample: list[list[str]], names: list[str]) -> list[int]:
    """The columns that list each row's words and tags: those whose cells have the same number of items."""
    columns = [list(map(_items, column)) for column in zip(*sample[:_SAMPLE_ROWS], strict=True)]
    if any(all(map(_is_one_tag, column)) and any(items != ["_"] for items in column) for column in columns):
        return []
    tagged = {
        i
        for i, column in enumerate(columns)
        if kind([item for items in column for item in items]) in ("ner", "upos", "number")
        or (names and named_role(names[i]) in ("tag", "upos", "xpos", "ner"))
    }
    for words in (column for i, column in enumerate(columns) if i not in tagged):
        long = [(row, len(items)) for row, items in enumerate(words) if len(items) > 1]
        listed = [
            i for i, own in enumerate(columns) if 2 * sum(len(own[r]) == n for r, n in long) >= len(long)
        ]
        if long and not tagged.isdisjoint(listed):
            return listed
    return []


def _is_one_tag(items: list[str]) -> bool:
    """Whether a cell is one entity tag, whose label may hold spaces, as in `B-work of art`."""
    return items == ["_"] or (bool(items) and is_tag(items[0]) and not any(map(is_tag, items[1:])))


def word_rows(stream: Source, rows: Iterable[Row], columns: list[int]) -> Iterator[Row]:
    """Turn each row into a row a word, and a blank one."""
    for number, cells in rows:
        if cells:
            lists = [_items(cells[i]) for i in columns]
            if len(sizes := dict.fromkeys(map(len, lists))) > 1:
                raise stream.error(number, "one cell lists {} values, but another {}".format(*sizes))
            yield from ((number, list(word)) for word in zip(*lists, strict=True))
            yield number, []


def _items(cell: str) -> list[str]:
    """The values in a cell: with spaces between them, or as Python and NumPy print a list."""
    if cell.startswith("[") and cell.endswith("]") and not _ITEM.sub("", cell).strip("[], \r\n"):
        try:
            with warnings.catch_warnings(action="ignore"):
                return [str(ast.literal_eval(item)) for item in _ITEM.findall(cell)]
        except SyntaxError, ValueError:
            pass
    return cell.split()
