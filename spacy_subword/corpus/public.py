"""Which public corpora a language has, from the table in `public.toml`."""

import re
import tomllib
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from spacy_subword.errors import InputError


class Treebank(NamedTuple):
    #: Such as `hu_szeged`.
    short_name: str
    #: Its repository, such as `UD_Hungarian-Szeged`.
    name: str
    #: The size of its training set.
    words: int


class PublicLanguage(NamedTuple):
    code: str
    name: str
    #: Other codes and English names.
    aliases: list[str]
    #: In each list the default comes first.
    treebanks: list[Treebank]
    entities: list[str]

    @property
    def defaults(self) -> list[str]:
        """The corpora to train on, as `fetch` names them: a treebank, entities, or one of each."""
        return [treebank.name for treebank in self.treebanks[:1]] + self.entities[:1]


@cache
def languages() -> list[PublicLanguage]:
    table = tomllib.loads(files(__package__).joinpath("public.toml").read_text("utf-8"))
    return [
        PublicLanguage(
            code,
            row["name"],
            row.get("aliases", []),
            list(map(Treebank._make, row.get("treebanks", ()))),
            row.get("entities", []),
        )
        for code, row in table.items()
    ]


def find_language(text: str) -> PublicLanguage:
    """By English name or by a code of two or three letters, in any case and with any region."""
    known = {_folded(name): row for row in languages() for name in (row.code, row.name, *row.aliases)}
    regional = re.fullmatch(r"([a-z]{2,3})[-_]\w+(-\w+)*", text, re.IGNORECASE)
    if language := known.get(_folded(text)) or (regional and known.get(regional[1].lower())):
        return language
    nearest = dict.fromkeys(
        f"{known[key].name} ({known[key].code})" for key in get_close_matches(_folded(text), known)
    )
    hint = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
    raise InputError(
        f"no public corpus is known for the language {text!r}.{hint} `fetch --list` shows them all"
    )


def published_name(name: str) -> str:
    """A corpus's name as its publisher spells it, given in any case or by a treebank's short name."""
    known: dict[str, str] = {}
    for language in languages():
        known |= {entities.lower(): entities for entities in language.entities}
        for treebank in language.treebanks:
            known |= dict.fromkeys([treebank.short_name, treebank.name.lower()], treebank.name)
    collection, slash, rest = name.rpartition("/")
    return known.get(name.lower()) or collection.lower() + slash + known.get(rest.lower(), rest)


def _folded(name: str) -> str:
    return " ".join(re.split(r"[-_\s]+", name.strip().casefold()))
