"""What a reader must know to take scores rightly: layers left out, labels that differ, and leaks."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Literal

from spacy.language import Language
from spacy.util import load_config
from thinc.api import Config

from spacy_subword.corpus.annotations import ANNOTATIONS, WORD_ANNOTATIONS
from spacy_subword.corpus.options import ReadOptions
from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.splits import find_splits
from spacy_subword.errors import InputError
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.evaluation.labels import TABLES
from spacy_subword.evaluation.scores import Evaluation

#: Labels that one side lacks are named once they are this share of the other side's items.
FOREIGN_SHARE = 0.02
#: A small test set lacks labels by chance, so a predicted one must also come this often.
_FEWEST_PREDICTED = 5
_MOST_NAMED = 8
_ITEMS = {
    "upos_tags": "UPOS tags",
    "xpos_tags": "XPOS tags",
    "feature_values": "features",
    "relations": "relations",
    "entity_types": "entities",
}


def notes(evaluation: Evaluation) -> list[str]:
    gold, found = _layers(evaluation.gold), _layers(evaluation.found)
    lines = []
    if missing := [layer for layer in gold if layer not in found]:
        lines.append(f"Not scored, as the pipeline does not predict them: {', '.join(missing)}.")
    given = [ANNOTATIONS[name].title for name in evaluation.given]
    if missing := [layer for layer in found if layer not in gold and layer not in given]:
        lines.append(f"Not scored, as the corpus does not annotate them: {', '.join(missing)}.")
    if evaluation.scores_entities and not evaluation.gold_entities:
        count = len(evaluation.predicted_entities)
        lines.append(f"The corpus has no entity, so there is no recall or F. The pipeline finds {count:,}.")
    for key, items in _ITEMS.items():
        _, ours, theirs = TABLES[key][2](evaluation)
        if ours:
            lines += _label_notes(items, ours, theirs, evaluation.labels)
    if seen := evaluation.n_seen:
        total = len(evaluation.gold.bounds) - 1
        lines.append(
            f"{seen:,} of the {total:,} sentences ({seen / total:.1%}) are also in the training files, "
            "which flatters scores."
        )
    return lines


def comparison_notes(first: Evaluation, second: Evaluation) -> list[str]:
    """Each note once, saying which pipeline it is about unless it holds for both."""
    a, b = notes(first), notes(second)
    return [line if line in b else f"A: {line}" for line in a] + [f"B: {line}" for line in b if line not in a]


def _layers(table: FlatCorpus) -> list[str]:
    present = {annotation.title: table.has(annotation.name) for annotation in WORD_ANNOTATIONS}
    present |= {"trees": table.has_trees, "entities": any(table.has_entities)}
    return [name for name, has in present.items() if has]


def _label_notes(items: str, gold: Counter[str], found: Counter[str], known: Collection[str]) -> list[str]:
    alien = Counter({label: n for label, n in gold.items() if label not in found and label not in known})
    extra = Counter({label: n for label, n in found.items() if label not in gold})
    lines = []
    if differ := alien.total() >= FOREIGN_SHARE * gold.total():
        share = alien.total() / gold.total()
        lines.append(f"{share:.0%} of the gold {items} have labels that the pipeline lacks: {_named(alien)}.")
    if extra.total() >= max(FOREIGN_SHARE * found.total(), 1 if differ else _FEWEST_PREDICTED):
        share = extra.total() / found.total()
        lines.append(
            f"{share:.0%} of the predicted {items} have labels that the corpus lacks: {_named(extra)}."
        )
    return lines


def _named(labels: Counter[str]) -> str:
    return ", ".join(label for label, _ in labels.most_common(_MOST_NAMED)) + ", …" * (
        len(labels) > _MOST_NAMED
    )


def saved_corpus(nlp: Language, split: Literal["train", "dev"]) -> Iterator[Sentence]:
    """What can still be read of a split that the pipeline, or one that it started from, was trained with."""
    config, seen = nlp.config, set()
    while True:
        yield from _named_corpus(config, split)
        base = config.get("paths", {}).get("base")
        if split == "dev" or not base or base in seen or not Path(base, "config.cfg").is_file():
            return
        seen.add(base)
        config = load_config(Path(base, "config.cfg"))


def _named_corpus(config: Config, split: str) -> Iterator[Sentence]:
    paths = config.get("paths", {}).get(split) or []
    settings = config.interpolate().get("corpora", {}).get(split, {}).get("options") or {}
    for path in map(Path, [paths] if isinstance(paths, str) else paths):
        with suppress(InputError, OSError):
            if path.is_file():  # and no pipe, which would wait for ever
                yield from read(path, ReadOptions(**settings))
            elif path.is_dir():
                splits = find_splits(path, ReadOptions(**settings))
                yield from chain.from_iterable((getattr(splits, split) or splits.train).values())
