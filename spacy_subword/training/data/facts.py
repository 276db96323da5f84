"""What a config depends on in the data, and what the user is told about it before training starts."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.corpus.folders import listed
from spacy_subword.corpus.options import counted
from spacy_subword.corpus.read import ReadOptions, Report
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.training.data.corpora import Corpora, Division, capped, divide, joined, load
from spacy_subword.training.data.holdout import LABELLED, labels_of
from spacy_subword.training.recipe import Recipe, absolute

LAYERS = tuple(dict.fromkeys(annotation.field for annotation in ANNOTATIONS.values()))
#: Fine-tuning on fewer words learns from every sentence, since each may be a correction.
FEW_WORDS = 5000
#: If more than this share of a corpus's labels is new to another, they follow different schemes.
_FOREIGN_SHARE = 0.2


@dataclass(frozen=True)
class Facts:
    #: The fields of `Sentence` that hold some label.
    layers: set[str]
    n_words: int
    #: The share of words that start with a capital.
    capitalized: float
    #: The number of words that a teacher has labelled.
    n_labelled: int = 0
    #: Whether any sentence is kept from training to choose the checkpoint.
    has_dev: bool = True
    holds_out: bool = True
    #: Changes with any sentence or label of the run.
    digest: str = ""
    files: Sequence[Path] = ()


def read_facts(recipe: Recipe, report: Report | None = None) -> Facts:
    """Read every file, so that a bad one is found before training starts."""
    if not recipe.train:
        raise InputError("there are no files to train on")
    paths = absolute(recipe.train), absolute(recipe.dev)
    division = divide(*paths, recipe.options, holding_out=False, report=report)
    holds_out = recipe.start_from is None or _n_words(joined(_capped(division, recipe))) >= FEW_WORDS
    if holds_out and not recipe.dev:
        division = divide(*paths, recipe.options)
    train = _capped(division, recipe)
    sentences, dev = joined(train), joined(division.dev)
    labelled = joined(load(str(recipe.labelled.absolute()), ReadOptions()).train) if recipe.labelled else []
    # A file with no entity in it corrects a model that finds some, but is no reason to add that head.
    layers = annotated_layers([*sentences, *labelled], empty=recipe.start_from is not None)
    if not layers:
        raise InputError(f"{recipe.train[0]} has no annotation to learn from: it marks no entity")
    for path, found in division.dev.items():
        if recipe.dev and not layers & annotated_layers(found, empty=True):
            raise InputError(f"{path} annotates none of the layers that the training files do")
    for line in _notes(division._replace(train=train), layers) if report else ():
        report(line)  # type: ignore[misc]
    digest = blake2b(digest_size=8)
    for sentence in (*sentences, *dev, *labelled):
        digest.update(ascii(sentence).encode())
    n_words = _n_words(sentences)
    capitals = sum(word[0].isupper() for sentence in sentences for word in sentence.words)
    facts = Facts(layers, n_words, capitals / n_words, _n_words(labelled), bool(dev), holds_out)
    return replace(facts, digest=digest.hexdigest(), files=division.files)


def annotated_layers(sentences: Sequence[Sentence], *, empty: bool = False) -> set[str]:
    """With `empty`, sentences that are known to hold no entity count too."""
    absent: tuple[object, ...] = (None,) if empty else (None, [])
    return {layer for layer in LAYERS if any(getattr(s, layer) not in absent for s in sentences)}


def label_counts(sentences: Iterable[Sentence], field: str) -> Counter[str]:
    return Counter(label for sentence in sentences for label in labels_of(sentence, field))


def foreign_labels(found: Counter[str], known: Collection[str], field: str) -> list[str]:
    """Labels that show another scheme than `known`, commonest first. A few new tags show only rare words."""
    new = Counter({label: count for label, count in found.items() if label not in known})
    if not known or (field != "entities" and new.total() <= _FOREIGN_SHARE * found.total()):
        return []
    return [label for label, _ in new.most_common()]


def named(labels: Sequence[str]) -> str:
    return ", ".join(labels[:8]) + ", ..." * (len(labels) > 8)


def _capped(division: Division, recipe: Recipe) -> Corpora:
    return {path: capped(sentences, recipe.max_sentences) for path, sentences in division.train.items()}


def _n_words(sentences: Iterable[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def _notes(division: Division, layers: set[str]) -> Iterator[str]:
    for path, sentences in division.train.items():
        inside = [file for file in division.files if Path(path) in file.parents]
        size = f"{counted(len(sentences), 'sentence')}, {counted(_n_words(sentences), 'word')}"
        yield f"Training on {size} of {path}" + f" ({listed(inside, Path(path))})" * bool(inside)
    yield from division.notes
    if not division.dev:
        yield "Nothing is held out, so the scores are for the training data, and the last model is kept"
        return
    dev = joined(division.dev)
    yield f"Choosing the best model by {counted(len(dev), 'sentence')} of {', '.join(division.dev)}"
    if unscored := layers - annotated_layers(dev, empty=True):
        yield f"They have no {' or '.join(sorted(unscored))}, which that choice therefore ignores"
    for field in LABELLED:
        counts = {path: label_counts(sentences, field) for path, sentences in division.train.items()}
        known = set().union(*counts.values())
        if foreign := foreign_labels(label_counts(dev, field), known, field):
            yield f"They have {field} labels that the training files lack: {named(foreign)}"
        for path, own in counts.items():
            others = set().union(*(found for name, found in counts.items() if name != path))
            if foreign := foreign_labels(own, others, field):
                yield f"Only {path} has the {field} labels {named(foreign)}"
