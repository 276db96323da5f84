"""The reader of tables: a word a row, as in CoNLL-2003, WikiAnn and spreadsheets, or a sentence a row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from spacy_subword.corpus.formats.build import BLANK, Builder
from spacy_subword.corpus.formats.misc import other_items, spacing, unknown_starts
from spacy_subword.corpus.formats.offsets import possible_starts
from spacy_subword.corpus.formats.roles import (
    Roles,
    choose_roles,
    grouping_columns,
    named_role,
)
from spacy_subword.corpus.formats.stream import HEAD_SIZE, Source
from spacy_subword.corpus.formats.tables.header import TITLE_ROWS, is_title, take_header, used
from spacy_subword.corpus.formats.tables.rows import Row
from spacy_subword.corpus.formats.tables.sentence_rows import list_columns, word_rows
from spacy_subword.corpus.formats.tables.text_rows import (
    read_text_rows,
    span_columns,
    text_column,
)
from spacy_subword.corpus.sentence import Passage, Sentence
from spacy_subword.text.entities import is_tag

#: The first headings of our own tables, where a `'` keeps a cell from being a formula.
OWN_HEADINGS = ["doc", "sentence", "id", "word"]
_ESCAPED = re.compile(r"^'(?='*[=+@-])")
_TEXT_ROWS = 200
_EMPTY = BLANK | {"-", "-X-"}
#: In HIPE's MISC column.
_ENDS = "EndOfSentence"
MAX_COLUMNS = 200
_SAMPLE_ROWS = 20_000
_LONG_SENTENCE = 1000
_LANGUAGE = re.compile(r"[a-z]{2,12}(-[a-z]+)*:(?!//)")


def read_table(stream: Source, rows: Iterator[Row]) -> Iterator[Sentence | Passage]:
    """Sentences or, from a table of untokenized texts, each text."""
    head = _head(rows)
    names, head = take_header(stream, head)
    if not (filled := [row for row in head if row[1]]):
        return
    if not names and _is_wikiann_original(filled):
        stream.say("WikiAnn's original layout: the word is the first column, the entity tag the last")
        head, rows = list(_first_and_last(head)), _first_and_last(rows)
        filled = [row for row in head if row[1]]

    line, width = filled[0][0], len(names) or _usual_width(filled)
    if width > MAX_COLUMNS:
        raise stream.error(line, f"a table has {MAX_COLUMNS} columns at most; for prose, give --format text")
    if not names and is_title(filled, width):
        stream.say(f"left out the title above line {filled[1][0]}")
        head = head[head.index(filled[1]) :]
    ragged = _leaves_blanks_off(filled, names)
    head, rows = (
        list(_fitted(stream, head, width, names, ragged)),
        _fitted(stream, rows, width, names, ragged),
    )
    sample = [cells for _, cells in head if cells]
    if not sample:
        return
    columns = list(zip(*sample[:_TEXT_ROWS], strict=True))
    listed = [] if span_columns(columns) or stream.options.name_of("text") else list_columns(sample, names)
    gaps = sum(not cells for _, cells in head[1:-1])
    if listed:
        stream.say("each row is a sentence")
        for i in set(range(width)).difference(listed):
            stream.leave_out("other column", any(columns[i]))
        names = names and [names[i] for i in listed]
        head, rows = list(word_rows(stream, head, listed)), word_rows(stream, rows, listed)
    elif (column := text_column(stream, line, columns, names, unbroken=not gaps)) is not None:
        yield from read_text_rows(stream, chain(head, rows), list(zip(*sample, strict=True)), names, column)
        return
    yield from _read_words(stream, line, head, rows, names, records=bool(listed))


def _read_words(
    stream: Source, line: int, head: list[Row], rows: Iterator[Row], names: list[str], *, records: bool
) -> Iterator[Sentence]:
    """A word a row. With `records`, what looks like a sentence may be several."""
    if not (columns := list(zip(*(cells for _, cells in head if cells), strict=True))):
        return
    roles = choose_roles(stream, line, columns, names)
    groups = grouping_columns(columns, names, roles)
    build = Builder(stream, {role: columns[i] for role, i in roles.items()}, underscore_tags=True)
    misc = columns[roles["misc"]] if "misc" in roles else ()
    spaced, marks_ends = not all(spacing(misc)), any(_ENDS in value for value in misc)
    records |= "hipe" in map(named_role, names) and not marks_ends
    if prefix := _language_prefix(columns[roles["word"]]):
        stream.say(f"took WikiAnn's prefix {prefix} off the words")
    for lines, table in _sentences(chain(head, rows), roles, groups):
        if names[: len(OWN_HEADINGS)] == OWN_HEADINGS:
            table = [[_ESCAPED.sub("", cell) if cell[:1] == "'" else cell for cell in row] for row in table]
        columns = list(zip(*table, strict=True))
        cells: dict[str, Sequence[str]] = {role: columns[i] for role, i in roles.items()}
        if prefix:
            cells["word"] = [word.removeprefix(prefix) for word in cells["word"]]
        sentence = build(lines, cells)
        sentence.unknown_starts = unknown_starts(cells.get("misc", ()))
        if spaced:
            sentence.spaces = spacing(cells["misc"])
        if len(lines) > _LONG_SENTENCE:
            stream.say_once(lines[0], "a very long sentence; a blank row or a sentence column would end it")
        if (records or len(lines) > _LONG_SENTENCE) and not sentence.heads:
            sentence.unknown_starts = possible_starts(sentence.words)
        if stream.notes:
            sentence.notes = _notes(columns, names, roles, groups)
        yield sentence


def _notes(
    columns: Sequence[Sequence[str]], names: list[str], roles: Roles, groups: list[int]
) -> dict[str, Any]:
    notes: dict[str, Any] = {"id": columns[roles["sentence"]][0]} if "sentence" in roles else {}
    for i, cells in enumerate(columns):
        name = (names and names[i]) or str(i + 1)
        if i in groups:
            notes["doc" if named_role(name) == "doc" else name] = cells[0]
        elif i == roles.get("misc"):
            notes["misc"] = [other_items(cell) for cell in cells]
        elif i not in roles.values() and not _EMPTY.issuperset(cells):
            notes[f"column_{name}"] = [None if cell in BLANK else cell for cell in cells]
    return notes


def _head(rows: Iterator[Row]) -> list[Row]:
    """The rows that settle the layout: a fixed number that are not blank, or fewer if they are long."""
    head: list[Row] = []
    count = size = 0
    for row in rows:
        if row[1] or (head and head[-1][1]):
            head.append(row)
            count, size = count + bool(row[1]), size + sum(map(len, row[1])) + len(row[1])
        if count >= _SAMPLE_ROWS or (count > TITLE_ROWS and size >= HEAD_SIZE):
            break
    return head


def _leaves_blanks_off(rows: list[Row], names: list[str]) -> bool:
    """Whether rows may stop before a last column of entities that has blanks for `O`."""
    if len(names) < 2 or named_role(names[-1]) not in ("ner", "tag"):
        return False
    short = sum(len(cells) == len(names) - 1 for _, cells in rows)
    return 2 * short >= len(rows) and not any(cells[-1] == "O" for _, cells in rows)


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(used(cells) for _, cells in rows)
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


def _fitted(stream: Source, rows: Iterable[Row], width: int, names: list[str], ragged: bool) -> Iterator[Row]:
    for number, cells in rows:
        if cells and len(cells) != width:
            if len(cells) < width - ragged or used(cells) > width:
                shown = " ".join(cells)[:60]
                hint = "; if cells are in quotation marks, give --format csv" * (
                    '"' in shown and len(shown) > 20
                )
                raise stream.error(
                    number, f"expected {width} columns, but found {len(cells)}: {shown!r}{hint}"
                )
            cells = [*cells, ""][:width]
        yield number, [] if cells == names else cells  # joined files repeat their header


def _language_prefix(words: Sequence[str]) -> str:
    match = _LANGUAGE.match(words[0])
    return match[0] if match and len(words) > 1 and all(word.startswith(match[0]) for word in words) else ""


def _sentences(
    rows: Iterable[Row], roles: Roles, groups: list[int]
) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Line numbers and rows.

    A sentence ends where its number or its document changes; with no number, also at a blank row or word 1.
    """
    key, index, misc = roles.get("sentence"), roles.get("id"), roles.get("misc")
    current = dict.fromkeys(groups if key is None else [*groups, key], "")
    lines: list[int] = []
    table: list[list[str]] = []
    labels = [i for role, i in roles.items() if role not in ("sentence", "id")]
    for line, cells in rows:
        if not cells or not (cells[roles["word"]] or any(cells[i] for i in labels)):
            cells, starts = [], key is None or not current[key]
        else:
            starts = key is None and index is not None and bool(table) and cells[index] == table[0][index]
            for i in current:
                starts |= cells[i] not in ("", current[i])
                cells[i] = current[i] = cells[i] or current[i]
            if misc is not None and table and _ENDS in table[-1][misc]:
                starts |= "ner" not in roles or cells[roles["ner"]][:2] != "I-"
        if starts and table:
            yield lines, table
            lines, table = [], []
        if cells:
            lines.append(line)
            table.append(cells)
    if table:
        yield lines, table
