"""The model card in a wheel: data and its licence, scores, speed, labels and usage."""

import platform
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from spacy.language import Language

from spacy_subword.corpus.labels import UPOS, is_features
from spacy_subword.corpus.options import ReadOptions
from spacy_subword.corpus.read import read
from spacy_subword.corpus.splits import duplicate_key
from spacy_subword.errors import InputError
from spacy_subword.evaluation.notes import notes, saved_corpus
from spacy_subword.evaluation.score_sheets import HEADLINES, NAMES, score_sheet
from spacy_subword.evaluation.scores import evaluate
from spacy_subword.evaluation.sheet import Sheet, percent, plain, side_by_side
from spacy_subword.evaluation.speed import words_per_second
from spacy_subword.training.data.sources import Source, inherited

#: spaCy's name for the file of a pipeline's data licences.
DATA_LICENCES = "LICENSES_SOURCES"

_UNSTATED = "not stated"
_MOST_LABELS = 300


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
    notes: Sequence[str] = ()


def measure(nlp: Language, tests: Mapping[str, Path], options: ReadOptions | None = None) -> Figures:
    """With no tests, take the dev scores that training saved, and time the dev text if it is still there."""
    if tests:
        corpora = {name: list(read(path, options or ReadOptions())) for name, path in tests.items()}
        speed = words_per_second(nlp, (sentence for corpus in corpora.values() for sentence in corpus))
        training = set(map(duplicate_key, saved_corpus(nlp, "train")))
        evaluations = {name: evaluate(nlp, corpus, training=training) for name, corpus in corpora.items()}
        if unscored := [name for name, evaluation in evaluations.items() if not evaluation.scores]:
            raise InputError(f"the pipeline predicts nothing that is annotated in {tests[unscored[0]]}")
        scores = replace(score_sheet(evaluations), title="On test sets, from gold words, in per cent.")
        return Figures(
            scores, speed, [f"{name}: {note}" for name, e in evaluations.items() for note in notes(e)]
        )
    saved, dev = nlp.meta.get("performance", {}), HEADLINES | {"sents_f": "sents_f"}
    # spaCy also saves 0 for a score that it was not given, which has no weight.
    weights = nlp.config["training"].get("score_weights") or {}
    found = {
        ours: saved[key]
        for ours, key in dev.items()
        if isinstance(saved.get(key), float) and (saved[key] or weights.get(key))
    }
    title = "On the dev set that picked this model, in per cent. New text may score lower."
    if teacher := nlp.meta.get("teacher"):
        title = f"Agreement with its teacher, {plain(teacher['name'])}, on held-out text, in per cent."
    text = list(saved_corpus(nlp, "dev"))
    return Figures(
        side_by_side(title, {"dev": found}, NAMES, percent), words_per_second(nlp, text) if text else None
    )


def sources(nlp: Language) -> list[Source]:
    return inherited(nlp.meta, nlp.config)


def data_licences(nlp: Language) -> str:
    """The licence files of the corpora that the pipeline, or one that it started from, was trained on."""
    licensed = (source for source in sources(nlp) if source.get("license_text"))
    return "\n".join(
        dict.fromkeys(f"# {_title(source)}\n\n{source['license_text']}\n" for source in licensed)
    )


def folder_card(nlp: Language, tests: Mapping[str, Path], options: ReadOptions | None = None) -> str:
    """The card of a pipeline that is not in a wheel."""
    return model_card(
        nlp,
        f"{nlp.meta['lang']} {nlp.meta['name']}",
        None,
        About().or_meta(nlp.meta),
        measure(nlp, tests, options),
    )


def model_card(nlp: Language, name: str, wheel: str | None, about: About, figures: Figures) -> str:
    corpora = sources(nlp)
    licences = [source.get("license") or _UNSTATED for source in corpora]
    if len(set(licences)) > 1:
        licences = [f"{_title(source)}: {licence}" for source, licence in zip(corpora, licences, strict=True)]
    in_full = f" (in full in {DATA_LICENCES if wheel else 'meta.json'})" * bool(data_licences(nlp))
    facts = {
        "Language": nlp.meta["lang"],
        "Components": ", ".join(nlp.pipe_names),
        "Author": about.author,
        "Licence": about.licence,
        "Training data": about.data or ", ".join(dict.fromkeys(map(_title, corpora))),
        "Licence of the data": (about.data_licence or "; ".join(dict.fromkeys(licences))) + in_full,
    }
    for key in ("vectors", "transformer"):
        if source := nlp.config.get("vars", {}).get(key):
            facts[f"Pretrained {key}"] = Path(source).name if Path(source).is_absolute() else source
    speed = "Not measured: `package --test FILE` times it."
    if figures.words_per_second:
        speed = (
            f"{_rounded(figures.words_per_second)} words a second through `nlp.pipe`, "
            f"newly loaded, on the {platform.machine()} CPU that made this card. "
            f"Threads: {torch.get_num_threads()}."
        )
    if taught := nlp.meta.get("teacher", {}).get("words_per_second"):
        speed += f" Its teacher ran at {_rounded(taught)} words a second where it was distilled."
    scores = (
        f"{figures.scores.title}\n\n{figures.scores.markdown()}" if figures.scores.rows else "Not measured."
    )
    sections = [
        f"# {plain(name)}",
        plain(about.description),
        "\n".join(f"- **{key}:** {plain(value) or _UNSTATED}" for key, value in facts.items()),
        "## Usage",
        wheel and f"Install spacy-subword, then this wheel.\n\n```sh\npip install {wheel}\n```",
        _USAGE.format(name=name if wheel else "PATH/TO/THIS/FOLDER", trees=_TREES * _parses(nlp)),
        f"## Scores\n\n{scores}",
        "\n".join(f"- {plain(note)}" for note in figures.notes),
        f"## Speed\n\n{speed}",
        f"## Labels\n\n{_label_sheet(nlp).markdown()}",
    ]
    return "\n\n".join(section.strip() for section in sections if section) + "\n"


_USAGE = """```python
import spacy

nlp = spacy.load("{name}")
doc = nlp("Your text goes here.")
print([(token.text, token.pos_, token.lemma_) for token in doc], doc.ents){trees}
```"""
_TREES = "\nprint([(token.text, token.dep_, token.head.text) for token in doc])"


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"


def _title(source: Source) -> str:
    return source.get("url") or source.get("name") or "unnamed"


def _parses(nlp: Language) -> bool:
    return any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names)


def _label_sheet(nlp: Language) -> Sheet:
    """The values that a pattern can match on. A lemmatizer's labels are edit scripts, so it has none."""
    values: dict[str, set[str]] = defaultdict(set)
    for name, pipe in nlp.pipeline:
        assigns = nlp.get_pipe_meta(name).assigns
        labels = [label for label in getattr(pipe, "labels", None) or () if isinstance(label, str)]
        if {"token.pos", "token.tag", "token.morph"}.intersection(assigns):
            for kind, value in _tag_values(labels, universal="token.pos" in assigns):
                values[kind].add(value)
        elif labels and "token.lemma" not in assigns:
            values[
                "Relations" if "token.dep" in assigns else "Entities" if "doc.ents" in assigns else name
            ].update(labels)
    rows = []
    for kind in sorted(
        values, key=lambda kind: (kind not in ("UPOS", "XPOS"), not kind.startswith("FEATS"), kind)
    ):
        shown = ", ".join(sorted(values[kind])[:_MOST_LABELS]) + ", …" * (len(values[kind]) > _MOST_LABELS)
        rows.append([kind, f"{len(values[kind]):,}", shown])
    return Sheet("Labels", ["Layer", "Count", "Labels"], rows, n_prose=1)


def _tag_values(labels: Iterable[str], universal: bool) -> Iterable[tuple[str, str]]:
    """From labels such as `NOUN|Case=Nom` and `NN`, or spaCy's `Case=Nom|POS=NOUN`."""
    for label in labels:
        parts = [part for part in label.split("|") if part not in ("", "_")]
        if universal and all(part in UPOS or is_features(part) for part in parts):
            for name, _, value in (part.rpartition("=") for part in parts):
                yield "UPOS" if name in ("", "POS") else f"FEATS: {name}", value
        else:
            yield "XPOS", label
