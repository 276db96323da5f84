"""A trained pipeline as a wheel, built with no network."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from build import BuildBackendException, ProjectBuilder
from packaging.version import InvalidVersion, Version
from spacy.cli.package import get_third_party_dependencies
from spacy.language import Language
from spacy.strings import StringStore
from thinc.api import Config

from spacy_subword.corpus.options import ReadOptions
from spacy_subword.errors import InputError
from spacy_subword.files import Output, replacing
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.shipping.card import DATA_LICENCES, About, data_licences, measure, model_card, sources
from spacy_subword.training.data.sources import Source

_US = "spacy-subword"
_CHECKPOINT = ("step", "score", "finished")
#: What spaCy's own tokenizers import, by their registered names.
_TOKENIZER_NEEDS = {
    "spacy.ja.JapaneseTokenizer": "spacy[ja]",
    "spacy.ko.KoreanTokenizer": "spacy[ko]",
    "spacy.th.ThaiTokenizer": "spacy[th]",
    "spacy.vi.VietnameseTokenizer": "pyvi",
}
_INIT = """from pathlib import Path

from spacy.util import get_model_meta, load_model_from_path

_FOLDER = Path(__file__).parent / "model"
__version__ = get_model_meta(_FOLDER)["version"]


def load(**overrides):
    return load_model_from_path(_FOLDER, **overrides)
"""
# The arguments are data, so that no text of a user's is ever read as code.
_SETUP = """import json
from pathlib import Path

from setuptools import setup

setup(**json.loads(Path("setup.json").read_bytes()))
"""


@dataclass(frozen=True)
class Release:
    """What a wheel is called. `None` takes the value in the pipeline's meta."""

    name: str | None = None
    version: str | None = None
    about: About = field(default_factory=About)
    #: As in spaCy's meta, for a pipeline that was trained on copies of its corpora.
    sources: list[Source] | None = None


def package(
    model: str | Path,
    output: Path,
    release: Release,
    *,
    tests: Mapping[str, Path] | None = None,
    options: ReadOptions | None = None,
    force: bool = False,
    origin: Path | None = None,
) -> Path:
    """Write a wheel into the folder `output`, and return its path. `tests`, by heading, give the scores.

    Without `force`, it replaces only a wheel that was made from the same `origin`, by default `model`.
    """
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file; the output is a folder")
    nlp = load_pipeline(model)
    if nlp.path is None:
        raise InputError(f"{model} is not a trained pipeline")
    if nlp.meta.get("checkpoint", {}).get("finished") is False:
        raise InputError(f"{model} is from a training run that did not finish; finish it with train --resume")
    name = package_name(nlp.meta["lang"], release.name or nlp.meta["name"])
    version = _version(release.version or nlp.meta["version"])
    wheel = output / f"{name}-{version}-py3-none-any.whl"
    with Output(wheel, "package", [origin or nlp.path], force=force).claimed():
        nlp.meta["sources"] = release.sources or sources(nlp)
        about = release.about.or_meta(nlp.meta)
        card = model_card(nlp, name, wheel.name, about, measure(nlp, tests or {}, options))
        _write_wheel(nlp, wheel, name, version, about, card)
    return wheel


def _write_wheel(nlp: Language, wheel: Path, name: str, version: str, about: About, card: str) -> None:
    assert nlp.path is not None
    meta: dict[str, Any] = spacy.util.load_meta(nlp.path / "meta.json") | {
        "name": name.removeprefix(package_name(nlp.meta["lang"], "x")[:-1]),
        "version": version,
        "description": about.description,
        "author": about.author,
        "license": about.licence,
        "requirements": _requirements(nlp),
        "sources": nlp.meta["sources"],
    }
    if "checkpoint" in meta:  # the rest of it is for resuming, and describes the training data
        meta["checkpoint"] = {key: value for key, value in meta["checkpoint"].items() if key in _CHECKPOINT}
    texts = {"README.md": card, DATA_LICENCES: data_licences(nlp), "meta.json": json.dumps(meta, indent=2)}
    with TemporaryDirectory() as scratch, replacing(wheel) as draft:
        project = Path(scratch)
        _copy_pipeline(nlp, project / name / "model", texts["meta.json"])
        for file, text in (texts | {"__init__.py": _INIT}).items():
            if text:
                (project / name / file).write_text(text, "utf-8")
        _build(project, name, meta, card, draft.parent).replace(draft)


def package_name(lang: str, name: str) -> str:
    """What `spacy.load` takes: the language, then the name, as in `pt_br_news`."""
    if not re.fullmatch(r"[A-Za-z0-9]+([-_.]+[A-Za-z0-9]+)*", name):
        raise InputError(f"--name {name!r} must be ASCII letters and digits, with _ between them")
    lang, name = (re.sub(r"[-_.]+", "_", part).lower() for part in (lang, name))
    return f"{lang}_{name.removeprefix(f'{lang}_')}"


def _version(version: str) -> str:
    try:
        return str(Version(version))
    except InvalidVersion:
        raise InputError(f"--version {version!r} is not a version, such as 1.0.0") from None


def _requirements(nlp: Language) -> list[str]:
    """A later release of this package loads what an earlier one saved, so it has no upper bound.

    spaCy has one, as in its own `package`: its tokenizer rules are not saved, and change between releases.
    """
    extra = "[transformers]" * any(
        "spacy_subword.Transformer." in text for text in _texts(nlp.config["components"])
    )
    tokenizer = nlp.config["nlp"]["tokenizer"]
    others = [
        f"spacy{spacy.util.get_minor_version_range(metadata.version('spacy'))}",
        *getattr(nlp.tokenizer, "requirements", ()),
        *filter(None, [tokenizer.get("use_pyvi", True) and _TOKENIZER_NEEDS.get(tokenizer["@tokenizers"])]),
        *nlp.meta.get("requirements", ()),
        *get_third_party_dependencies(nlp.config),
    ]
    ours = f"{_US}{extra}>={Version(metadata.version(_US)).public}"
    return [ours, *dict.fromkeys(other for other in others if not re.match("spacy[-_]subword", other))]


def _texts(tree: Mapping[str, Any]) -> Iterator[str]:
    for value in tree.values():
        if isinstance(value, Mapping):
            yield from _texts(value)
        elif isinstance(value, str):
            yield value


def _copy_pipeline(nlp: Language, target: Path, meta: str) -> None:
    """Copy what spaCy saved, and nothing else that lies in the folder.

    Our own parts are saved anew, since earlier releases kept words in the order of the corpus.
    """
    assert nlp.path is not None
    target.mkdir(parents=True)
    parts: dict[str, Any] = {"tokenizer": nlp.tokenizer, **dict(nlp.components)}
    ours = [name for name, part in parts.items() if type(part).__module__.startswith("spacy_subword.")]
    for name in ("vocab", *parts):
        if name in ours:
            parts[name].to_disk(target / name, exclude=["vocab"])
        elif (source := nlp.path / name).exists():
            (shutil.copytree if source.is_dir() else shutil.copy)(source, target / name)
    if (
        len(ours) == len(parts) and not nlp.vocab.vectors.n_keys
    ):  # they need no string, and some are the dev set's
        StringStore().to_disk(target / "vocab" / "strings.json")
    config = spacy.util.load_config(nlp.path / "config.cfg")
    public = _without_paths(config) | {"paths": dict.fromkeys(config.get("paths", ()))}
    Config(public, is_interpolated=False, section_order=config.section_order).to_disk(target / "config.cfg")
    (target / "meta.json").write_text(meta, "utf-8")


def _without_paths(value: Any) -> Any:
    """Loading opens no path in a config, but a layer may go by whether it was given one."""
    if isinstance(value, Mapping):
        return {key: _without_paths(inner) for key, inner in value.items() if key != "start_from"}
    if isinstance(value, list):
        return list(map(_without_paths, value))
    if isinstance(value, str):
        for path in (PurePosixPath(value), PureWindowsPath(value)):
            if path.name and (path.is_absolute() or value.startswith("~/")):
                return f"PATH/TO/{path.name}"
    return value


def _quietly(
    cmd: Sequence[str], cwd: str | None = None, extra_environ: Mapping[str, str] | None = None
) -> None:
    subprocess.check_output(
        cmd, cwd=cwd, env={**os.environ, **(extra_environ or {})}, stderr=subprocess.STDOUT
    )


def _build(project: Path, name: str, meta: Mapping[str, Any], card: str, output: Path) -> Path:
    arguments = {
        "name": name,
        **{key: " ".join(meta[key].split()) for key in ("version", "description", "author", "license")},
        "long_description": card,
        "long_description_content_type": "text/markdown",
        "python_requires": metadata.metadata(_US)["Requires-Python"],
        "install_requires": meta["requirements"],
        "packages": [name],
        "package_data": {name: ["**/*"]},
        "entry_points": {"spacy_models": [f"{name} = {name}"]},
    }
    (project / "setup.json").write_text(json.dumps(arguments), "utf-8")
    (project / "setup.py").write_text(_SETUP, "utf-8")
    try:
        return Path(ProjectBuilder(project, runner=_quietly).build("wheel", output))
    except BuildBackendException as error:
        log = error.exception.output if isinstance(error.exception, subprocess.CalledProcessError) else b""
        reason = log.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"setuptools could not build the wheel: {reason or error}") from error
