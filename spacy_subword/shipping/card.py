"""The model card in a wheel: data and its licence, scores, speed, labels and usage."""

import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from spacy.language import Language

from spacy_subword.corpus.options import ReadOptions
from spacy_subword.corpus.read import read
from spacy_subword.corpus.sources import fetched_from
from spacy_subword.errors import InputError
from spacy_subword.evaluation.score_sheets import HEADLINES, NAMES, score_sheet
from spacy_subword.evaluation.scores import evaluate
from spacy_subword.evaluation.sheet import Sheet, percent, plain, side_by_side
from spacy_subword.evaluation.speed import words_per_second

#: spaCy's name for the file of a pipeline's data licences.
DATA_LICENCES = "LICENSES_SOURCES"

_UNSTATED = "not stated"
_MOST_LABELS = 100


@dataclass(frozen=True)
class About:
    """What only the pipeline's maker knows."""

    description: str = ""
    author: str = ""
    licence: str = ""
    data: str = ""
    data_licence: str = ""

    def or_meta(self, meta: Mapping[str, Any]) -> About:
        keys = {"description": "description", "author": "author", "licence": "license"}
        return replace(self, **{ours: getattr(self, ours) or meta.get(key, "") for ours, key in keys.items()})


class Figures(NamedTuple):
    scores: Sheet
    words_per_second: float | None


def measure(nlp: Language, tests: Mapping[str, Path], options: ReadOptions | None = None) -> Figures:
    """With no tests, take the dev scores that training saved, and time the dev text if it is still there."""
    if tests:
        corpora = {name: list(read(path, options or ReadOptions())) for name, path in tests.items()}
        speed = words_per_second(nlp, (sentence for corpus in corpora.values() for sentence in corpus))
        evaluations = {name: evaluate(nlp, corpus) for name, corpus in corpora.items()}
        if unscored := [name for name, evaluation in evaluations.items() if not evaluation.scores]:
            raise InputError(f"the pipeline predicts nothing that is annotated in {tests[unscored[0]]}")
        return Figures(
            replace(score_sheet(evaluations), title="On test sets, from gold words, in per cent."), speed
        )
    saved, dev = nlp.meta.get("performance", {}), HEADLINES | {"sents_f": "sents_f"}
    scores = {ours: saved[key] for ours, key in dev.items() if isinstance(saved.get(key), float)}
    title = "On the dev set that picked this model, in per cent. New text may score lower."
    figures = Figures(side_by_side(title, {"dev": scores}, NAMES, percent), None)
    for path in _paths(nlp, "dev"):
        with suppress(InputError, OSError):
            options = ReadOptions(**nlp.config["corpora"]["dev"].get("options") or {})
            return figures._replace(words_per_second=words_per_second(nlp, read(path, options)))
    return figures


def data_licences(nlp: Language) -> str:
    """The licence files of the fetched corpora that the pipeline was trained on."""
    files = {url: folder / "LICENSE.txt" for url, folder in _fetched(nlp).items()}
    texts = {url: file.read_text("utf-8", "replace") for url, file in files.items() if file.is_file()}
    return "\n\n".join(f"# {url}\n\n{text}" for url, text in texts.items())


def model_card(
    nlp: Language, name: str, wheel: str, about: About, figures: Figures, has_licences: bool
) -> str:
    files = [path.name for path in _paths(nlp, "train")]
    facts = {
        "Language": nlp.meta["lang"],
        "Components": ", ".join(nlp.pipe_names),
        "Author": about.author,
        "Licence": about.licence,
        "Training data": about.data or ", ".join(dict.fromkeys(_fetched(nlp) or files)),
        "Licence of the data": about.data_licence or f"see {DATA_LICENCES} in the wheel" * has_licences,
    }
    for key in ("vectors", "transformer"):
        if source := nlp.config.get("vars", {}).get(key):
            facts[f"Pretrained {key}"] = Path(source).name if Path(source).is_absolute() else source
    speed = "Not measured."
    if figures.words_per_second:
        speed = (
            f"{float(f'{figures.words_per_second:.2g}'):,.0f} words a second through `nlp.pipe`, "
            f"newly loaded, on the {platform.machine()} CPU that made the wheel. "
            f"Threads: {torch.get_num_threads()}."
        )
    scores = (
        f"{figures.scores.title}\n\n{figures.scores.markdown()}" if figures.scores.rows else "Not measured."
    )
    sections = [
        f"# {plain(name)}",
        plain(about.description),
        "\n".join(f"- **{key}:** {plain(value) or _UNSTATED}" for key, value in facts.items()),
        f"## Usage\n\nInstall spacy-subword, then this wheel.\n\n```sh\npip install {wheel}\n```",
        _USAGE.format(name=name),
        f"## Scores\n\n{scores}",
        f"## Speed\n\n{speed}",
        f"## Labels\n\n{_label_sheet(nlp).markdown()}",
    ]
    return "\n\n".join(section.strip() for section in sections if section) + "\n"


_USAGE = """```python
import spacy

nlp = spacy.load("{name}")
doc = nlp("Your text goes here.")
print([(token.text, token.pos_, token.lemma_) for token in doc], doc.ents)
```"""


def _label_sheet(nlp: Language) -> Sheet:
    rows = []
    for name, labels in nlp.pipe_labels.items():
        parts = labels
        if nlp.get_pipe_meta(name).factory == "subword_tagger":  # whose labels are combinations of these
            parts = sorted(
                {part for label in labels for part in label.split("|")}, key=lambda p: ("=" in p, p)
            )
        shown = ", ".join(parts[:_MOST_LABELS]) + ", …" * (len(parts) > _MOST_LABELS)
        if labels:
            rows.append([name, f"{len(labels):,}", shown])
    return Sheet("Labels", ["Component", "Count", "Labels"], rows, n_prose=1)


def _paths(nlp: Language, part: str) -> list[Path]:
    paths = nlp.config.get("paths", {}).get(part) or []
    return [Path(path) for path in ([paths] if isinstance(paths, str) else paths) if path != "-"]


def _fetched(nlp: Language) -> dict[str, Path]:
    folders = (path if path.is_dir() else path.parent for path in _paths(nlp, "train"))
    return {url: folder for folder in folders if (url := fetched_from(folder))}
