"""More examples of a new entity type, made from the few that there are.

Without them a model learns each name together with its one sentence, and finds neither alone.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.training.tuning.made_up import Babble, spliced

#: A type gets made-up mentions until it has this many, but no more than so many for each real one.
_ENOUGH, _MOST_A_MENTION = 80, 6
#: The share that are a real name in made-up text, and of the others, the share whose name is made up.
_ELSEWHERE, _NOVEL = 0.3, 0.5
_CONTEXT = 6


class _Mention(NamedTuple):
    before: list[str]
    name: list[str]
    after: list[str]


def more_mentions(sentences: Sequence[Sentence], base: str, seed: int) -> Iterator[Sentence]:
    """For each type that is new to the base's recognizer: sentences in which only one mention is labelled."""
    if not any(sentence.entities for sentence in sentences):
        return
    nlp, rng = load_pipeline(base), random.Random(seed)
    finders = (pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory == "subword_ner")
    known = {label for pipe in finders for label in getattr(pipe, "labels", ())}
    found: dict[str, list[_Mention]] = defaultdict(list)
    for sentence in sentences if known else ():
        for start, end, label in sentence.entities or ():
            if label not in known:
                words = sentence.words
                found[label].append(_Mention(words[:start], words[start:end], words[end:]))
    babble = Babble(nlp)
    for label, mentions in found.items():
        for _ in range(min(_ENOUGH - len(mentions), _MOST_A_MENTION * len(mentions))):
            yield _labelled(_recombined(mentions, babble, rng), label)


def _recombined(mentions: list[_Mention], babble: Babble, rng: random.Random) -> _Mention:
    (before, replaced, after), own, other = rng.choices(mentions, k=3)
    first, *rest = own.name
    if not own.before and any(mention.name[0].islower() for mention in mentions):
        first = first.lower()  # it had a capital only for starting its sentence
    name = [first, *rest]
    if rng.random() < _ELSEWHERE:
        words = babble.sentence(rng)
        at = rng.randrange(1, len(words))
        return _Mention(words[:at][-_CONTEXT:], name, words[at:][:_CONTEXT])
    if rng.random() < _NOVEL and all(len(word) > 2 and word.isalpha() for word in (name[-1], other.name[-1])):
        start = rng.choice([name[-1], name[-1][0] + babble.rare_word(rng)[1:]])
        name[-1] = spliced(start, other.name[-1], rng)
    if not before and replaced[0].istitle():
        name[0] = name[0][0].title() + name[0][1:]
    return _Mention(before, name, after)


def _labelled(mention: _Mention, label: str) -> Sentence:
    words = [*mention.before, *mention.name, *mention.after]
    start, end = len(mention.before), len(words) - len(mention.after)
    return Sentence(
        words,
        entities=[Entity(start, end, label)],
        unknown_entities=(*range(start), *range(end, len(words))),
        unknown_starts=tuple(range(1, len(words))),
    )
