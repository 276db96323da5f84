"""Training with no files: on the public corpora of a language."""

from dataclasses import replace
from pathlib import Path

from spacy_subword.corpus.public import find_language
from spacy_subword.corpus.read import Report
from spacy_subword.corpus.sources import fetch_language
from spacy_subword.errors import InputError
from spacy_subword.training.config import make_config
from spacy_subword.training.data.facts import LAYERS, Facts
from spacy_subword.training.recipe import Recipe

#: Unless `max_sentences` says otherwise, a larger corpus is sampled.
MOST_SENTENCES = 20_000
#: For the estimate of the time: a sentence's length, a corpus of unlisted size, and `fast` on one core.
_WORDS_A_SENTENCE, _USUAL_WORDS, _WORDS_A_SECOND = 18, 60_000, 6000


def public_recipe(recipe: Recipe, report: Report) -> tuple[Recipe, dict[str, Path]]:
    """Fetch the corpora of `recipe.lang`, a code or a name. Return their recipe and their test sets."""
    if recipe.start_from is not None or recipe.dev:
        raise InputError("--from and --dev need files to train on")
    language = find_language(recipe.lang)
    most = recipe.max_sentences or MOST_SENTENCES
    recipe = replace(recipe, lang=language.code, max_sentences=most)
    n_words = sum(treebank.words for treebank in language.treebanks[:1])
    if n_words > most * _WORDS_A_SENTENCE:
        report(f"Taking {most:,} sentences of a treebank of {n_words:,} words; --max-sentences changes that")
    n_words = min(
        n_words + _USUAL_WORDS * bool(language.entities), most * _WORDS_A_SENTENCE * len(language.defaults)
    )
    training = make_config(recipe, Facts(set(LAYERS), n_words, 1.0))["training"]
    minutes = round(training["max_steps"] * training["batcher"].get("size", 0) / _WORDS_A_SECOND / 60) or 1
    slower = "" if recipe.preset == "fast" else f" with the preset fast, and longer with {recipe.preset}"
    report(f"Training {language.name} takes about {minutes} min on one core{slower}")
    folders = fetch_language(language, report)
    tests = {folder.name: test for folder in folders for test in folder.glob("test.*")}
    return replace(recipe, train=folders), tests
