"""The reader of tables: a word a row, as in CoNLL-2003, WikiAnn and spreadsheets, or a sentence a row."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from spacy_subword.corpus.build import Builder
from spacy_subword.corpus.roles import Roles, choose_roles, kind, named_role
from spacy_subword.corpus.rows import Row
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.stream import Stream
from spacy_subword.text.entities import is_tag

_LANGUAGE = re.compile(r"[a-z]{2,12}(-[a-z]+)*:(?!//)")
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?[0-9]+""")


def read_table(stream: Stream, rows: Iterator[Row]) -> Iterator[Sentence]:
    head: list[Row] = []
    for row in rows:
        head.append(row)
        if row[0] >= len(stream.head):
            break
    names, head = _take_header(stream, head)
    if not (filled := [row for row in head if row[1]]):
        if line := next((number for number, cells in rows if cells), None):
            raise stream.error(line, "the first row comes after a million characters of nothing")
        return
    if not names and _is_wikiann_original(filled):
        stream.say("WikiAnn's original layout: the word is the first column, the entity tag the last")
        head, rows = list(_first_and_last(head)), _first_and_last(rows)
        filled = [row for row in head if row[1]]

    width = len(names) or _usual_width(filled)
    head, rows = list(_fitted(stream, head, width, names)), _fitted(stream, rows, width, names)
    sample = [cells for _, cells in head if cells]
    if not sample:
        return
    if listed := _list_columns(stream, sample, names):
        names = [
            f"word ({n})" if named_role(n) == "sentence" and i == listed[0] else n
            for i, n in enumerate(names)
        ]
        names = [names[i] for i in listed] if names else []
        head, rows = list(_unlisted(stream, head, listed)), _unlisted(stream, rows, listed)
        sample = [cells for _, cells in head if cells]

    columns = list(zip(*sample, strict=True))
    roles = choose_roles(stream, filled[0][0], columns, names)
    build = Builder(stream, {role: columns[i] for role, i in roles.items()}, underscore_tags=True)
    prefix = _language_prefix(columns[roles["word"]])
    if prefix:
        stream.say(f"took WikiAnn's prefix {prefix} off the words")
    for group in _sentences(chain(head, rows), roles):
        lines, table = zip(*group, strict=True)
        columns = list(zip(*table, strict=True))
        cells: dict[str, Sequence[str]] = {role: columns[i] for role, i in roles.items()}
        if prefix:
            cells["word"] = [word.removeprefix(prefix) for word in cells["word"]]
        if any(mark in "".join(cells["word"]) for mark in "\n\r\t"):
            raise stream.error(
                lines[0], 'a word holds a line break or a tab; is a " in this sentence unpaired?'
            )
        yield build(lines, cells)


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names the words' column and one other."""
    roles = {named_role(cell) for cell in cells} - {None}
    return len(roles) > 1 and not roles.isdisjoint(("word", "text", "sentence"))


def _take_header(stream: Stream, head: list[Row]) -> tuple[list[str], list[Row]]:
    """The header, which may lie under a title, and the rows below it."""
    wanted = {name.casefold() for _, name in stream.options.column_list if name}
    filled = [(i, cells) for i, (_, cells) in enumerate(head) if cells]
    for at, (i, cells) in enumerate(filled[:10]):
        below = [row for _, row in filled[at + 1 : at + 200] if len(row) == len(cells)]
        if (
            is_header(cells)
            or (wanted and wanted <= {cell.casefold() for cell in cells})
            or _heads_tags(cells, below)
        ):
            if at:
                stream.say(f"left out the title above line {head[i][0]}")
            names = cells[: _used(cells)]
            return names, head[i + 1 :]
        if _used(cells) > 1 and (
            any(map(is_tag, cells)) or (at and len(filled[at - 1][1]) == len(cells) > 9)
        ):
            break
    return [], head


def _heads_tags(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row is `Word` and a heading of the user's own, over a column of tags."""
    return "word" in map(named_role, cells) and any(
        kind(column) in ("ner", "upos") and kind([cell]) == "other" and "-" not in cell
        for cell, column in zip(cells, zip(*below, strict=True), strict=False)
    )


def _used(cells: list[str]) -> int:
    """The width of a row without the empty cells at its end."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(_used(cells) for _, cells in rows)
    stored = Counter(len(cells) for _, cells in rows)
    # Rows of one stored width may leave their last cells empty.
    return max(counts) if len(stored) == 1 else max(counts, key=lambda width: (counts[width], width))


def _is_wikiann_original(rows: list[Row]) -> bool:
    """Pan et al. give the first word of an entity seven columns, and others `word None tag`."""
    return all(
        (len(cells) == 7 or (len(cells) == 3 and cells[1] == "None")) and is_tag(cells[-1])
        for _, cells in rows
    ) and any(len(cells) == 3 for _, cells in rows)


def _first_and_last(rows: Iterable[Row]) -> Iterator[Row]:
    return ((number, [cells[0], cells[-1]] if len(cells) in (3, 7) else cells) for number, cells in rows)


def _fitted(stream: Stream, rows: Iterable[Row], width: int, names: list[str]) -> Iterator[Row]:
    for number, cells in rows:
        if cells and len(cells) != width:
            if len(cells) < width or _used(cells) > width:
                shown = " ".join(cells)[:60]
                raise stream.error(number, f"expected {width} columns, but found {len(cells)}: {shown!r}")
            cells = cells[:width]
        yield number, [] if cells == names else cells  # joined files repeat their header


def _language_prefix(words: Sequence[str]) -> str:
    match = _LANGUAGE.match(words[0])
    return match[0] if match and len(words) > 1 and all(word.startswith(match[0]) for word in words) else ""


def _sentences(rows: Iterable[Row], roles: Roles) -> Iterator[list[Row]]:
    """A sentence ends where its number changes or, with no such column, at a blank row or word 1."""
    key, index = roles.get("sentence"), roles.get("id")
    group: list[Row] = []
    current = ""
    for row in rows:
        cells = row[1]
        if not cells:
            starts = key is None or not current
        elif key is not None:
            starts = cells[key] not in ("", current)
            current = cells[key] or current
        else:
            starts = index is not None and bool(group) and cells[index] == group[0][1][index]
        if starts and group:
            yield group
            group = []
        if cells:
            group.append(row)
    if group:
        yield group


def _items(cell: str) -> list[str]:
    """The values in a cell: with spaces between them, or as Python and NumPy print a list."""
    if cell.startswith("[") and cell.endswith("]") and not _STRING.sub("", cell).strip("[], \r\n"):
        try:
            with warnings.catch_warnings(action="ignore"):
                return [str(ast.literal_eval(item)) for item in _STRING.findall(cell)]
        except (SyntaxError, ValueError):
            pass
    return cell.split()


def _list_columns(stream: Stream, sample: list[list[str]], names: list[str]) -> list[int]:
    """In a table with a sentence a row, the columns that list its words and their tags."""
    lengths = [[len(_items(cell)) for cell in column] for column in zip(*sample[:200], strict=True)]
    for i, own in enumerate(lengths):
        long = [row for row, length in enumerate(own) if length > 1]
        listed = [
            j for j, other in enumerate(lengths) if 2 * sum(other[r] == own[r] for r in long) > len(long)
        ]
        tagged = any(kind([x for cells in sample[:200] for x in _items(cells[j])]) != "other" for j in listed)
        spelt = bool(names) and named_role(names[i]) in ("text", "sentence")
        if (
            2 * len(long) >= len(own)
            and len(listed) > 1
            and (tagged or spelt)
            or (len(listed) > 1 and tagged)
        ):
            stream.say("each row is a sentence")
            return listed
    return []


def _unlisted(stream: Stream, rows: Iterable[Row], columns: list[int]) -> Iterator[Row]:
    """Turn each row into a row a word, and a blank one."""
    for number, cells in rows:
        if cells:
            lists = [_items(cells[i]) for i in columns]
            if len(sizes := dict.fromkeys(map(len, lists))) > 1:
                raise stream.error(number, "{} words, but {} tags".format(*sizes))
            yield from ((number, list(word)) for word in zip(*lists, strict=True))
            yield number, []
