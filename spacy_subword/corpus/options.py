"""What a user can tell the readers that a file does not."""

from collections.abc import Callable
from dataclasses import dataclass

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.errors import InputError

FORMATS: tuple[str, ...] = ("conllu", "columns", "csv", "jsonl", "spacy", "text", "lines", "sentences")
FORMATS += ("excel", "parquet", "webanno", "brat", "vertical", "tagged", "xml")
OFFSET_UNITS = ("codepoints", "utf-16")
LAYER_ROLES = dict.fromkeys([*(annotation.role for annotation in ANNOTATIONS.values()), "head", "deprel"])
ROLES = ("word", *LAYER_ROLES, "id", "sentence", "misc", "text")

#: Takes one line of text for the user: which columns were taken, what was left out.
Report = Callable[[str], None]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


@dataclass(frozen=True)
class ReadOptions:
    #: One of `FORMATS`; by default, what the file's name and first lines show.
    format: str | None = None
    #: One of `ROLES` or `_` for each column (`word,_,ner`), or roles for named ones (`word=Wort,ner=NE`).
    columns: str | None = None
    encoding: str = "utf-8"
    #: The entity tags that the numbers 0, 1, 2... stand for, with commas between them.
    labels: str | None = None
    #: Keep `_` as a lemma of any word, as the SIGMORPHON 2019 scorer does.
    underscore_lemmas: bool = False
    #: Of nested entities, take the innermost and not the outermost.
    innermost: bool = False
    #: One of `OFFSET_UNITS`; by default, the one that fits each text.
    offsets: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise InputError(f"--format is one of {', '.join(FORMATS)}, not {self.format}")
        if self.offsets not in (None, *OFFSET_UNITS):
            raise InputError(f"--offsets is {' or '.join(OFFSET_UNITS)}, not {self.offsets}")
        try:
            "a".encode(self.encoding)
        except LookupError, ValueError:
            raise InputError(f"--encoding {self.encoding} is unknown; try cp1252 or utf-16") from None
        roles = [role for role, _ in self.column_list if role != "_"]
        if self.columns is not None and (
            ("word" not in roles and "text" not in roles)
            or len(set(roles).intersection(ROLES)) < len(roles)
            or len({bool(name) for _, name in self.column_list}) > 1
        ):
            raise InputError(
                f"--columns {self.columns} should look like word,_,ner or word=Token,ner=Tag. "
                f"It needs word or text, and takes each of {', '.join(ROLES)} once at most"
            )

    @property
    def column_list(self) -> list[tuple[str, str]]:
        """Each role in `columns`, with the name given for it or `""`."""
        items = (item.partition("=") for item in self.columns.split(",")) if self.columns else ()
        return [(role.strip().lower(), name.strip()) for role, _, name in items]

    def name_of(self, role: str) -> str | None:
        """The heading or key that `columns` gives for a role."""
        return (self.columns and dict(self.column_list).get(role)) or None
