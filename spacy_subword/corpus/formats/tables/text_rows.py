"""Tables with a text a row, and perhaps its spans in another cell."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy_subword.corpus.formats.records import Record, read_records
from spacy_subword.corpus.formats.roles import given_roles, is_prose, kind, named_role
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.formats.tables.rows import Row, as_written
from spacy_subword.corpus.sentence import Passage, Sentence

Columns = Sequence[Sequence[str]]

#: Headings of texts other than `text`.
TEXT_NAMES = re.compile(
    r"(review|comment|content|body|message|tweet|post|utterance|paragraph|abstract)s?", re.IGNORECASE
)
_SPANS = re.compile(
    r"""\[\s*([(\[]\s*[0-9]+\s*,\s*[0-9]+\s*,\s*["']|\{.*["']start(_offset)?["']\s*:)""", re.DOTALL
)
_WORD_TABLE_ROLES = {"word", "lemma", "upos", "xpos", "feats", "ner", "hipe", "sentence", "head"}


def span_columns(columns: Columns) -> list[int]:
    return [
        i for i, cells in enumerate(columns) if any(cell[:1] == "[" and _SPANS.match(cell) for cell in cells)
    ]


def text_column(
    source: Source, line: int, columns: Columns, names: list[str], *, unbroken: bool
) -> int | None:
    """The column of texts, or `None` for a table of words. An `unbroken` one has no blank rows."""
    if given := given_roles(source, line, len(columns), names):
        column = given.get("text", given.get("word", 0))
        return column if "word" not in given or is_prose(columns[column]) else None
    spans, roles = span_columns(columns), [named_role(name) for name in names]
    prose = [i for i, cells in enumerate(columns) if i not in spans and is_prose(cells)]
    if "word" in roles:
        return roles.index("word") if roles.index("word") in prose else None
    headed = [i for i, role in enumerate(roles) if role == "text"]
    headed += [i for i, name in enumerate(names) if TEXT_NAMES.fullmatch(name)]
    for i in (*headed, *(i for i, role in enumerate(roles) if role == "sentence")):
        if i in prose:
            return i

    # No heading settles it, so the cells must: first any sign of words, then the only column of prose.
    unbroken = unbroken or _are_ids(columns[0])
    kinds = {kind(cells) for i, cells in enumerate(columns) if i not in spans}
    has_tags = not kinds.isdisjoint(("ner", "upos"))
    if not spans and not prose and (has_tags or "feats" in kinds or not _WORD_TABLE_ROLES.isdisjoint(roles)):
        return None
    if headed and not prose and (spans or (unbroken and (source.raw or "tag" not in roles))):
        return headed[0]
    if has_tags and not spans and not (source.raw and unbroken):
        return None
    first = next((i for i, cells in enumerate(columns) if not cells[0].isdecimal()), None)
    if len(prose) == 1 and (spans or not has_tags) and (unbroken or prose[0] == first):
        return prose[0]
    could_be_ids = source.raw and (names or _are_ids(columns[0]))
    if spans or (unbroken and len(columns) > 1 and (prose or could_be_ids)):
        raise source.error(line, _question(columns, names, prose[0] if prose else len(columns) - 1))
    return None


def _are_ids(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells) > 1 and all(re.search("[0-9]", cell) for cell in cells)


def _question(columns: Columns, names: list[str], likeliest: int) -> str:
    example = (
        f"text={names[likeliest]}"
        if names
        else ",".join("text" if i == likeliest else "_" for i in range(len(columns)))
    )
    among = f" of {', '.join(map(repr, names))}" if names else ""
    return f"which column{among} is the text? Say so as in --columns {example}, or with word for a word a row"


def read_text_rows(
    source: Source, rows: Iterable[Row], columns: Columns, names: list[str], text: int
) -> Iterator[Sentence | Passage]:
    """Each row is a record. A column called `id`, or the like, is its id."""
    keys = [
        name if name and name not in names[:i] else f"column_{i + 1}"
        for i, name in enumerate(names or [""] * len(columns))
    ]
    if "id" not in keys and (
        ids := [i for i, key in enumerate(keys) if i != text and named_role(key) in ("id", "doc")]
    ):
        keys[ids[0]] = "id"
    spans = span_columns(columns)
    shown = repr(names[text]) if names else text + 1
    source.say(
        f"each row is a text, in column {shown}" + ("" if spans or source.raw else ", with no annotation")
    )

    def records() -> Iterator[tuple[int, Record]]:
        for line, cells in rows:
            if cells:
                record: Record = dict(zip(keys, cells, strict=True)) | {keys[text]: as_written(cells)[text]}
                if filled := list(filter(None, [record.pop(keys[i], "") for i in spans if i != text])):
                    record["spans"] = [span for cell in filled for span in _listed(source, line, cell)]
                yield line, record

    return read_records(source, records(), text_key=keys[text])


def _listed(source: Source, line: int, cell: str) -> list[Any]:
    """A list in JSON, or as Python prints it."""
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                if isinstance(items := parse(cell), list):
                    return items
        except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
            continue
    raise source.error(line, f"{cell[:60]!r} is not a list of spans")
