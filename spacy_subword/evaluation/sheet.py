"""A table of plain strings, for the terminal, an HTML page or Markdown."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

_MARKUP = re.compile(r"[\\`*\[\]<>|#~&!$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= )")
_BREAKS = re.compile(r"[\s\0-\x1f\x7f-\x9f]+")


@dataclass(frozen=True)
class Sheet:
    title: str
    headers: list[str]
    rows: list[list[str]]
    #: How many of the last columns hold prose. The first column names the row; all others hold numbers.
    n_prose: int = 0

    def is_number(self, column: int) -> bool:
        return 0 < column < len(self.headers) - self.n_prose

    def markdown(self) -> str:
        rule = ["---:" if self.is_number(column) else "---" for column in range(len(self.headers))]
        lines = [map(plain, self.headers), rule, *(map(plain, row) for row in self.rows)]
        return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def plain(text: object) -> str:
    """One line of Markdown that renders as the text itself."""
    return _MARKUP.sub(r"\\\g<0>", _BREAKS.sub(" ", str(text)).strip())


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def side_by_side(
    title: str, columns: Mapping[str, Mapping[str, Any]], names: Mapping[str, str], show: Callable[[Any], str]
) -> Sheet:
    """A column for each mapping, and a row for each key of `names` that any of them has."""
    rows = [
        [name, *(show(values[key]) if key in values else "–" for values in columns.values())]
        for key, name in names.items()
        if any(key in values for values in columns.values())
    ]
    return Sheet(title, ["", *columns], rows)
