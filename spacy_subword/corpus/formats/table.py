"""The reader of tables: a word a row, as in CoNLL-2003, WikiAnn and spreadsheets, or a sentence a row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from spacy_subword.corpus.formats.build import Builder
from spacy_subword.corpus.formats.offsets import possible_starts
from spacy_subword.corpus.formats.roles import Roles, choose_roles, named_role
from spacy_subword.corpus.formats.rows import Row
from spacy_subword.corpus.formats.sentence_rows import is_prose, list_columns, text_column, word_rows
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.labels import UPOS
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.text.entities import is_tag

MAX_COLUMNS = 200
_SAMPLE_ROWS = 20_000
#: How far down a header may lie under a title, and how many rows below it show that it is one.
_TITLE_ROWS, _ROWS_BELOW = 10, 200
_LONG_SENTENCE = 1000
_LANGUAGE = re.compile(r"[a-z]{2,12}(-[a-z]+)*:(?!//)")


def read_table(stream: Stream, rows: Iterator[Row]) -> Iterator[Sentence | str]:
    """Sentences or, from a table of untokenized texts, each text."""
    head = _head(stream, rows)
    names, head = _take_header(stream, head)
    if not (filled := [row for row in head if row[1]]):
        return
    if not names and _is_wikiann_original(filled):
        stream.say("WikiAnn's original layout: the word is the first column, the entity tag the last")
        head, rows = list(_first_and_last(head)), _first_and_last(rows)
        filled = [row for row in head if row[1]]

    line, width = filled[0][0], len(names) or _usual_width(filled)
    if width > MAX_COLUMNS:
        raise stream.error(line, f"a table has {MAX_COLUMNS} columns at most; for prose, give --format text")
    head, rows = list(_fitted(stream, head, width, names)), _fitted(stream, rows, width, names)
    sample = [cells for _, cells in head if cells]
    if not sample:
        return
    if listed := list_columns(sample, names):
        stream.say("each row is a sentence")
        names = names and [names[i] for i in listed]
        head, rows = list(word_rows(stream, head, listed)), word_rows(stream, rows, listed)
        sample = [cells for _, cells in head if cells]
    elif (column := text_column(stream, sample, names)) is not None:
        stream.say(f"each row is a text, with no annotation, in column {column + 1}")
        yield from (cells[column] for _, cells in chain(head, rows) if cells and cells[column])
        return

    columns = list(zip(*sample, strict=True))
    roles = choose_roles(stream, line, columns, names)
    build = Builder(stream, {role: columns[i] for role, i in roles.items()}, underscore_tags=True)
    prefix = _language_prefix(columns[roles["word"]])
    if prefix:
        stream.say(f"took WikiAnn's prefix {prefix} off the words")
    for lines, table in _sentences(chain(head, rows), roles):
        columns = list(zip(*table, strict=True))
        cells: dict[str, Sequence[str]] = {role: columns[i] for role, i in roles.items()}
        if prefix:
            cells["word"] = [word.removeprefix(prefix) for word in cells["word"]]
        sentence = build(lines, cells)
        if len(lines) > _LONG_SENTENCE:
            stream.say_once(lines[0], "a very long sentence; a blank row or a sentence column would end it")
        if (listed or len(lines) > _LONG_SENTENCE) and not sentence.heads:
            sentence.unknown_starts = possible_starts(sentence.words)
        yield sentence


def _head(stream: Stream, rows: Iterator[Row]) -> list[Row]:
    """The rows that settle the layout: a fixed number that are not blank, or fewer if they are long."""
    head: list[Row] = []
    count = 0
    for row in rows:
        if row[1] or (head and head[-1][1]):
            head.append(row)
            count += bool(row[1])
        if count >= _SAMPLE_ROWS or (count > _TITLE_ROWS and row[0] >= len(stream.head)):
            break
    return head


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names the words' column and one other."""
    roles = {named_role(cell) for cell in cells} - {None}
    return len(roles) > 1 and not roles.isdisjoint(("word", "text", "sentence"))


def _take_header(stream: Stream, head: list[Row]) -> tuple[list[str], list[Row]]:
    """The header, which may lie under a title, and the rows below it."""
    wanted = {name.casefold() for _, name in stream.options.column_list if name}
    filled = [(i, cells) for i, (_, cells) in enumerate(head) if cells]
    for at, (i, cells) in enumerate(filled[:_TITLE_ROWS]):
        below = [row for _, row in filled[at + 1 : at + _ROWS_BELOW] if len(row) == len(cells)]
        if (
            is_header(cells)
            or (wanted and wanted <= {cell.casefold() for cell in cells})
            or (_heads_column(cells, below) and not any(map(is_tag, cells)))
        ):
            if at:
                stream.say(f"left out the title above line {head[i][0]}")
            names = cells[: _used(cells)]
            return names, head[i + 1 :]
        if _used(cells) > 1 and (any(map(is_tag, cells)) or not UPOS.isdisjoint(cells)):
            break
    return [], head


def _heads_column(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row has `Text` over texts, or a heading in any language over tags."""
    for cell, column in zip(cells, zip(*below, strict=True), strict=False):
        role = named_role(cell)
        if role in ("text", "sentence") and is_prose(column):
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


def _sentences(rows: Iterable[Row], roles: Roles) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Line numbers and rows. A sentence ends where its number changes or else at a blank row or word 1."""
    key, index = roles.get("sentence"), roles.get("id")
    lines: list[int] = []
    table: list[list[str]] = []
    current = ""
    for line, cells in rows:
        if not cells:
            starts = not current
        elif key is not None:
            starts = cells[key] not in ("", current)
            current = cells[key] or current
        else:
            starts = index is not None and bool(table) and cells[index] == table[0][index]
        if starts and table:
            yield lines, table
            lines, table = [], []
        if cells:
            lines.append(line)
            table.append(cells)
    if table:
        yield lines, table
