"""The published BPEmb models: which there are, and getting one into the `bpemb` package's cache."""

import math
import shutil
import tomllib
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path

from spacy_subword.download import DownloadError, download
from spacy_subword.errors import InputError
from spacy_subword.files import replacing
from spacy_subword.text.languages import language_codes
from spacy_subword.vectors.bpemb import load_bpemb
from spacy_subword.vectors.table import VectorTable
from spacy_subword.vectors.word2vec import reading

BASE_URL = "https://nlp.h-its.org/bpemb"
MULTI_BASE_URL = "https://bpemb.h-its.org/multi"

#: spaCy's and ISO's codes, where Wikipedia has another.
_WIKIPEDIA_CODES = {"nb": "no", "gsw": "als", "xx": "multi", "mul": "multi"}


def published_sizes() -> dict[str, list[int]]:
    groups = tomllib.loads(files(__package__).joinpath("bpemb-sizes.toml").read_text("utf-8"))["group"]
    return {code: group["sizes"] for group in groups for code in group["languages"].split()}


def published_model(lang: str, size: int) -> tuple[str, int]:
    """BPEmb's code for a language, and the vocabulary size that it has nearest to `size`, by ratio."""
    sizes, codes = published_sizes(), (_WIKIPEDIA_CODES.get(code, code) for code in language_codes(lang))
    if (code := next(filter(sizes.get, codes), None)) is None:
        raise InputError(
            f"BPEmb has no model for the language {lang!r}; use --vectors multibpemb, "
            "or learn your own with `spacy-subword vectors`"
        )
    return code, min(sizes[code], key=lambda available: abs(math.log(available / size)))


def load_published(lang: str, size: int) -> VectorTable:
    code, size = published_model(lang, size)
    base, width = (MULTI_BASE_URL, 300) if code == "multi" else (BASE_URL, 100)
    folder = Path.home() / ".cache" / "bpemb" / code
    stem = f"{code}.wiki.bpe.vs{size}"
    model, vectors = folder / f"{stem}.model", folder / f"{stem}.d{width}.w2v.bin"
    model_url, vectors_url = f"{base}/{code}/{model.name}", f"{base}/{code}/{vectors.name}.tar.gz"
    try:
        # New files enter the cache only once the pair has loaded.
        with ExitStack() as drafts:
            if not model.exists():
                model = drafts.enter_context(replacing(model))
                download(model_url, model)
            if not vectors.exists():
                vectors = drafts.enter_context(replacing(vectors))
                _download_unpacked(vectors_url, vectors)
            return load_bpemb(model, vectors)
    except InputError as error:
        advice = (
            "" if isinstance(error, DownloadError) else f"Delete any damaged file in {folder} and try again. "
        )
        raise InputError(
            f"{error}\n{advice}To do without this download, put these two files in a folder "
            f"and pass --vectors FOLDER:\n  {model_url}\n  {vectors_url}"
        ) from error


def _download_unpacked(url: str, target: Path) -> None:
    archive = target.with_name(f"{target.name}.tar.gz")
    download(url, archive)
    with reading(archive, "BPEmb vectors") as packed, target.open("wb") as file:
        shutil.copyfileobj(packed, file)
