"""Text and sheets as Markdown, in which nothing that a user wrote is markup."""

import re

from spacy_subword.evaluation.sheet import Sheet

_MARKUP = re.compile(r"[\\`*\[\]<>|#~&!$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= )")
_BREAKS = re.compile(r"[\s\0-\x1f\x7f-\x9f]+")


def plain(text: object) -> str:
    """One line that renders as the text itself."""
    return _MARKUP.sub(r"\\\g<0>", _BREAKS.sub(" ", str(text)).strip())


def table(sheet: Sheet) -> str:
    rule = ["---:" if sheet.is_number(column) else "---" for column in range(len(sheet.headers))]
    lines = [map(plain, sheet.headers), rule, *(map(plain, row) for row in sheet.rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
