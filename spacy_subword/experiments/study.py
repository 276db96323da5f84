"""The file that describes a study: corpora, and the systems to train on them."""

import tomllib
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    model_validator,
)

from spacy_subword.corpus.options import ReadOptions
from spacy_subword.errors import InputError
from spacy_subword.evaluation.score_sheets import NAMES


def _dotted(tree: Any) -> Any:
    """TOML nests `a.b = 1` and not `"a.b" = 1`; both mean the same here. A registered block stays whole."""
    if not isinstance(tree, Mapping):
        return tree
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, Mapping) and not any(name.startswith("@") for name in value):
            flat |= {f"{key}.{name}": inner for name, inner in _dotted(value).items()}
        else:
            flat[key] = value
    return flat


Name = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]
Patterns = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Seeds = Annotated[list[Seed], Field(min_length=1), AfterValidator(lambda seeds: list(dict.fromkeys(seeds)))]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class CorpusSpec(_Section):
    """Either `files` to split at random, or given splits. Paths may hold wildcards."""

    lang: str | None = None
    files: Patterns = []
    folds: Annotated[int, Field(ge=3)] | None = None
    group_duplicates: bool = True
    split_seed: Seed = 0
    #: Holds the splits, which go by the names of its files or subfolders.
    folder: str | None = None
    train: Patterns = []
    dev: Patterns = []
    tests: dict[Name, Patterns] = {}
    options: ReadOptions = ReadOptions()
    licence: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.files, self.folder, self.train))) != 1:
            raise ValueError("give one of files, folder and train")
        if self.files and (self.dev or "test" in self.tests):
            raise ValueError("files are split into train, dev and test, so those cannot also be given")
        if not self.files and self.model_fields_set & {"folds", "group_duplicates"}:
            raise ValueError("folds and group_duplicates are for files that are split at random")
        if self.train and not self.tests:
            raise ValueError('train needs tests, such as tests.test = "test.conllu"')
        return self


class System(_Section):
    preset: str = "fast"
    #: For every corpus, or by corpus with the key `default` for the rest.
    vectors: str | dict[str, str] | None = None
    transformer: str | None = None
    corpora: list[str] | None = None
    seeds: Seeds | None = None
    splits: PositiveInt | None = None
    #: One model for all the corpora.
    multilingual: bool = False
    max_sentences: PositiveInt | None = None
    start_from: str | None = Field(None, alias="from")
    settings: Annotated[dict[str, Any], BeforeValidator(_dotted)] = Field({}, alias="set")
    grid: Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(_dotted)] = {}

    def variants(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values()))


class Study(_Section):
    title: str = "Study"
    metrics: list[str] = []
    seeds: Seeds = [0]
    splits: PositiveInt | None = None
    #: The system that the others are tested against.
    baseline: str | None = None
    #: For each folder under the data folder, what `fetch` calls it, with `@release` if it needs one.
    sources: dict[str, str] = {}
    corpora: Annotated[dict[Name, CorpusSpec], Field(min_length=1)]
    systems: Annotated[dict[Name, System], Field(min_length=1)]

    def corpora_of(self, system: str) -> list[str]:
        return list(dict.fromkeys(self.systems[system].corpora or self.corpora))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if unknown := set(self.metrics) - set(NAMES):
            raise ValueError(f"there is no metric {min(unknown)}; there are {', '.join(NAMES)}")
        if self.baseline not in (None, *self.systems):
            raise ValueError(f"the baseline {self.baseline} is not one of the systems")
        for name, system in self.systems.items():
            named = {*(system.corpora or ()), *(system.vectors if isinstance(system.vectors, dict) else ())}
            if unknown := named - {*self.corpora, "default"}:
                raise ValueError(f"systems.{name} names the corpus {min(unknown)}, which is not in the study")
            if system.start_from is not None:
                self._check_start(name, system.start_from)
        return self

    def _check_start(self, name: str, start: str) -> None:
        names = list(self.systems)
        if start not in names[: names.index(name)]:
            raise ValueError(f"systems.{name} starts from {start}, which must be a system above it")
        if self.systems[start].grid:
            raise ValueError(f"systems.{name} starts from {start}, whose grid gives several models")
        if self.systems[name].multilingual and not self.systems[start].multilingual:
            raise ValueError(f"systems.{name} is multilingual, so {start} must be too")


def make_study(tree: Mapping[str, Any], source: str) -> Study:
    try:
        return Study.model_validate(tree)
    except ValidationError as error:
        problem = error.errors()[0]
        place, message = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            message = "there is no such key"
        raise InputError(": ".join(filter(None, (source, place, message)))) from error


def read_study(path: Path) -> Study:
    try:
        tree = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    return make_study({"title": path.stem} | tree, str(path))
