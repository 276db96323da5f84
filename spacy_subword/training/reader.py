"""The reader for `spacy train`: any corpus format, as short Docs of several sentences."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from spacy.vocab import Vocab

from spacy_subword.corpus.docs import to_doc
from spacy_subword.corpus.read import ReadOptions
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.predict import run_together
from spacy_subword.marks import AUGMENTED, CORPUS, UNTRUSTED_CUTS
from spacy_subword.tokenizer.recut import needs_recutting, recut
from spacy_subword.training.augment import contractions_only, in_capitals
from spacy_subword.training.data.breaks import LONGEST_SENTENCE
from spacy_subword.training.data.corpora import Corpora, capped, divide, joined, load
from spacy_subword.training.web import as_on_the_web, lacks_punctuation
lazy from spacy_subword.training.tuning.mentions import more_mentions
lazy from spacy_subword.training.tuning.unused import with_unused_types

Share = Literal["all", "train", "dev"]
Paths = str | list[str] | None

_VIEW = {UNTRUSTED_CUTS: True}
#: A corpus with no punctuation needs many copies with some.
_WEB_WITHOUT_PUNCTUATION = 0.5
_TAGS = ["POS", "TAG", "MORPH"]


class _Made(NamedTuple):
    examples: list[Example]
    vocab: Vocab
    #: What the tokenizer had learnt, and whether any sentence takes its words from that.
    fitted: object
    recuts: bool


class Original(Example):
    """An example that brings altered `copies` to the batcher, so that only training counts them."""

    copies: Sequence[Example] = ()


@spacy.registry.batchers("spacy_subword.Batcher.v1")
def create_batcher(
    size: int, tolerance: float = 0.2, discard_oversize: bool = False
) -> Callable[[Iterable[Example]], Iterable[list[Example]]]:
    """spaCy's `batch_by_words`, over the examples and the copies that a `deferred` reader left with them."""

    def batches(examples: Iterable[Example]) -> Iterable[list[Example]]:
        epoch = [each for example in examples for each in (example, *getattr(example, "copies", ()))]
        random.shuffle(epoch)
        return minibatch_by_words(epoch, size, tolerance, discard_oversize)

    return batches


@spacy.registry.readers("spacy_subword.Corpus.v1")
def create_reader(
    path: Paths,
    options: dict[str, Any] | None = None,
    share: Share = "all",
    max_sentences: int | None = None,
    join: int = 64,
    repeats: int = 1,
    capitals: float = 0.0,
    labelled: str | None = None,
    gold_tags: bool = False,
    seed: int = 0,
    apart_from: Paths = None,
    hold_out: bool = True,
    deferred: bool = False,
    without: Sequence[str] = (),
    base: str | None = None,
    mentions: bool = False,
    web: float = 0.0,
) -> Callable[[Language], Iterable[Example]]:
    """Read one corpus or several, with `ReadOptions` as a dict. docs/training.md describes the settings."""
    #: spaCy asks for the examples once for each component.
    made: list[_Made] = []

    def docs(vocab: Vocab, sentences: list[Sentence], repeats: int, notes: dict[str, Any]) -> Iterator[Doc]:
        rng, altered = random.Random(seed), notes | _VIEW | {AUGMENTED: True}
        if without:
            sentences = [replace(sentence, **dict.fromkeys(without)) for sentence in sentences]  # type: ignore[arg-type]
        web_rate = _WEB_WITHOUT_PUNCTUATION if web and lacks_punctuation(sentences) else web
        for repeat in range(repeats):
            for group in _groups(sentences, join, rng):
                yield from _docs(vocab, group, altered if repeat else notes)
                if contracted := list(filter(None, map(contractions_only, group))):
                    yield from _docs(vocab, contracted, altered if repeat else notes | _VIEW)
                if rng.random() < capitals:
                    yield from _docs(vocab, [in_capitals(group[0])], altered)
                if web_rate and rng.random() < web_rate:
                    yield from _docs(vocab, as_on_the_web(group, rng), altered)

    def references(vocab: Vocab, corpora: Corpora) -> Iterator[Doc]:
        for name, sentences in (corpora if base is None else with_unused_types(corpora, base)).items():
            yield from docs(vocab, sentences, repeats, {CORPUS: name})
        for sentence in more_mentions(joined(corpora), base, seed) if base and mentions else ():
            yield from _docs(vocab, [sentence], _VIEW | {AUGMENTED: True})
        if labelled is not None:
            yield from docs(vocab, joined(load(labelled, ReadOptions()).train), 1, _VIEW)

    def examples(nlp: Language) -> list[Example]:
        fitted = getattr(nlp.tokenizer, "learnt", nlp.tokenizer)  # `None` while ours waits for these examples
        if made and made[0].vocab is nlp.vocab and (made[0].fitted is fitted or not made[0].recuts):
            return made[0].examples
        corpora = _share(path, apart_from, ReadOptions(**options or {}), share, hold_out)
        corpora = {name: capped(sentences, max_sentences) for name, sentences in corpora.items()}
        if (recuts := any(map(needs_recutting, joined(corpora)))) and fitted is not None:
            corpora = {
                name: [recut(s, nlp.tokenizer) if needs_recutting(s) else s for s in sentences]
                for name, sentences in corpora.items()
            }
        found = [Original(_unlabelled(doc, gold_tags), doc) for doc in references(nlp.vocab, corpora)]
        made[:] = [_Made(_deferring(found) if deferred else [*found], nlp.vocab, fitted, recuts)]
        return made[0].examples

    return examples


def _share(path: Paths, apart_from: Paths, options: ReadOptions, share: Share, hold_out: bool) -> Corpora:
    if path is None:
        raise InputError("the corpus has no path: give --paths.train and --paths.dev")
    own, other = ([paths] if isinstance(paths, str) else paths or [] for paths in (path, apart_from))
    if share == "train":
        return divide(own, other, options, holding_out=hold_out).train
    if share == "dev":
        train, dev = (other, own) if other else (own, [])
        return divide(train, dev, options, holding_out=hold_out).dev
    corpora = {}
    for name in own:
        files, *others = filter(None, load(name, options))
        if others:
            raise InputError(f'{name} holds several splits: set the reader\'s share to "train" or "dev"')
        corpora[name] = joined(files)
    return corpora


def _deferring(examples: list[Original]) -> list[Example]:
    originals, copies = sides = list[Original](), list[Original]()
    for example in examples:
        sides[AUGMENTED in example.reference.user_data].append(example)
    for n, original in enumerate(originals):
        original.copies = copies[n :: len(originals)]
    return [*originals]


def _groups(sentences: Sequence[Sentence], join: int, rng: random.Random) -> Iterator[list[Sentence]]:
    """Runs of sentences that are alike in which layers they annotate, and in who cut their words.

    A long sentence stands alone.
    """
    group: list[Sentence] = []
    room = n_words = 0
    for sentence in sentences:
        n_words += len(sentence.words)
        if group and (room <= 0 or n_words > LONGEST_SENTENCE or _kind(group[0]) != _kind(sentence)):
            yield group
            group, n_words = [], len(sentence.words)
        if not group:
            room = rng.randint(join // 4, join)
        group.append(sentence)
        room -= len(sentence.words)
    if group:
        yield group


def _kind(sentence: Sentence) -> tuple[bool, ...]:
    return sentence.entities is None, sentence.heads is None, sentence.guessed_cuts


def _docs(vocab: Vocab, sentences: Sequence[Sentence], user_data: dict[str, Any]) -> Iterator[Doc]:
    """One Doc, or several if it would be long and has no tree to keep whole."""
    whole = to_doc(vocab, run_together(sentences))
    starts = range(0, 0 if sentences[0].heads else len(whole), LONGEST_SENTENCE)
    for doc in [whole[at : at + LONGEST_SENTENCE].as_doc() for at in starts] if starts[1:] else [whole]:
        doc.has_unknown_spaces = whole.has_unknown_spaces
        doc.user_data.update(user_data | (_VIEW if sentences[0].guessed_cuts else {}))
        yield doc


def _unlabelled(reference: Doc, gold_tags: bool) -> Doc:
    orths, spaces = reference.to_array(["ORTH", "SPACY"]).T.tolist()
    doc = Doc(reference.vocab, words=orths, spaces=list(map(bool, spaces)))
    return doc.from_array(_TAGS, reference.to_array(_TAGS)) if gold_tags else doc  # type: ignore[arg-type]
