"""Excel and Parquet, whose libraries come with the extra `formats`."""

import io
import json
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import chain
from typing import Any

from spacy_subword.corpus.formats.records import Record, read_records
from spacy_subword.corpus.formats.roles import is_header, named_role
from spacy_subword.corpus.formats.stream import Source, unpacked_limit
from spacy_subword.corpus.formats.tables.rows import Row, stripped
from spacy_subword.corpus.formats.tables.table import read_table
from spacy_subword.corpus.formats.tools.exports import class_names, with_names
from spacy_subword.corpus.sentence import Passage, Sentence
from spacy_subword.errors import InputError
from spacy_subword.extras import require

_ROWS_A_BATCH = 1000


def read_excel(source: Source) -> Iterator[Sentence | Passage]:
    """Each visible sheet is a table. One with a single column beside others with more holds only notes."""
    calamine, data, name = require("python_calamine", "formats"), b"".join(source.chunks()), source.name
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(part.file_size for part in parts) > unpacked_limit(len(data)):
                raise source.too_large()
        book = calamine.load_workbook(io.BytesIO(data))
        visible = (
            own.name for own in book.sheets_metadata if own.visible == calamine.SheetVisibleEnum.Visible
        )
        sheets = [
            own for title in visible if (own := book.get_sheet_by_name(title, load_merged_cells=False)).height
        ]
    except InputError:
        raise
    except Exception as error:  # zipfile and calamine each have several kinds
        raise InputError(f"{name} is not a whole spreadsheet: {error!r}") from error
    source.unit = "row"
    for sheet in sheets:
        if sheet.width == 1 and any(other.width > 1 for other in sheets):
            source.say(f"left out the sheet {sheet.name!r}, which has one column")
            continue
        source.name = f"{name}, sheet {sheet.name!r}" if len(sheets) > 1 else name
        yield from read_table(source, _rows(source, sheet))
        source.name = name


def _rows(source: Source, sheet: Any) -> Iterator[Row]:
    for number, values in enumerate(sheet.to_python(), sheet.start[0] + 1):
        if any(isinstance(value, date | time) for value in values):
            source.say_once(number, "a cell is a date or a time, which a spreadsheet may have made of a word")
        yield number, stripped(list(map(_cell, values)))


def _cell(value: Any) -> str:
    """As the sheet shows it: 12, not 12.0."""
    match value:
        case bool():
            return str(value).upper()
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return str(value.date())
    return "" if value is None else str(value)


def read_parquet(source: Source) -> Iterator[Sentence | Passage]:
    """A record a row, with the label names that Hugging Face saves, or else a word a row."""
    parquet, source.unit = require("pyarrow.parquet", "formats"), "row"
    plain = source.path.suffix == ".parquet" and source.path.is_file()
    try:
        file = parquet.ParquetFile(source.path if plain else io.BytesIO(b"".join(source.chunks())))
        schema = file.schema_arrow
        features = (
            json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
        )
        names = {key: class_names(feature) for key, feature in features.items()}
    except (OSError, ValueError, AttributeError, NotImplementedError) as error:
        raise _damaged(source, error) from error

    def records() -> Iterator[tuple[int, Record]]:
        try:
            rows = (row for batch in file.iter_batches(_ROWS_A_BATCH) for row in batch.to_pylist())
            yield from ((number, with_names(row, names)) for number, row in enumerate(rows, 1))
        except (OSError, ValueError, OverflowError, NotImplementedError) as error:
            raise _damaged(source, error) from error

    if (
        any(field.type.num_fields for field in schema)
        or not is_header(schema.names)
        or "word" not in map(named_role, schema.names)
    ):
        return read_records(source, records())
    rows = ((n, stripped(list(map(_cell, row.values())))) for n, row in records())
    return read_table(source, chain([(0, list(schema.names))], rows))


def _damaged(source: Source, error: Exception) -> InputError:
    return InputError(f"{source.name} is not a whole Parquet file: {' '.join(str(error).split())}")
