"""Tables with a sentence a row, whose cells are lists of words and tags, or plain text."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence

from spacy_subword.corpus.formats.roles import kind, named_role
from spacy_subword.corpus.formats.rows import Row
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.text.entities import is_tag

_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?[0-9]+""")
_SAMPLE_ROWS = 200
#: A cell with more words or characters than these is no single word.
_MOST_WORDS, _MOST_CHARACTERS = 2, 30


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


def word_rows(stream: Stream, rows: Iterable[Row], columns: list[int]) -> Iterator[Row]:
    """Turn each row into a row a word, and a blank one."""
    for number, cells in rows:
        if cells:
            lists = [_items(cells[i]) for i in columns]
            if len(sizes := dict.fromkeys(map(len, lists))) > 1:
                raise stream.error(number, "one cell lists {} values, but another {}".format(*sizes))
            yield from ((number, list(word)) for word in zip(*lists, strict=True))
            yield number, []


def text_column(stream: Stream, sample: list[list[str]], names: list[str]) -> int | None:
    """The column that would give the words, if its cells are whole texts."""
    given = dict(stream.options.column_list).get("word", "").casefold()
    found = [i for i, name in enumerate(names) if name and name.casefold() == given]
    found += [
        i for role in ("word", "text", "sentence") for i, n in enumerate(names) if named_role(n) == role
    ]
    if not names and not stream.options.columns:
        found = [i for i, cell in enumerate(sample[0]) if not cell.isdecimal()]
    return found[0] if found and is_prose([cells[found[0]] for cells in sample[:_SAMPLE_ROWS]]) else None


def is_prose(cells: Sequence[str]) -> bool:
    return 2 * sum(len(cell.split()) > _MOST_WORDS or len(cell) > _MOST_CHARACTERS for cell in cells) > len(
        cells
    )


def _items(cell: str) -> list[str]:
    """The values in a cell: with spaces between them, or as Python and NumPy print a list."""
    if cell.startswith("[") and cell.endswith("]") and not _ITEM.sub("", cell).strip("[], \r\n"):
        try:
            with warnings.catch_warnings(action="ignore"):
                return [str(ast.literal_eval(item)) for item in _ITEM.findall(cell)]
        except SyntaxError, ValueError:
            pass
    return cell.split()
