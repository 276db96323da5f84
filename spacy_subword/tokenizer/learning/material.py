"""The sentences that the tokenizer learns from, with a guess at their spacing where the file has none."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import regex
from spacy.tokens import Doc

from spacy_subword.corpus.docs import from_doc
from spacy_subword.corpus.reshape import space_multiwords
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.marks import AUGMENTED, UNTRUSTED_CUTS
from spacy_subword.tokenizer.chunks import UNSPACED, find_unspaced
from spacy_subword.tokenizer.recut import is_by_character

#: Words that are written against the one before: closing marks, `'s`, `n't`, `-il`.
_LEANS_LEFT = regex.compile(
    r"[\p{Terminal_Punctuation}\p{Pe}…”]+|['’]\p{L}{1,3}|[nN]['’][tT]|-\p{L}[\p{L}\p{M}-]*"
).fullmatch
#: Words that are written against the next: opening marks, `l'`, `jusqu'`.
_LEANS_RIGHT = regex.compile(r"[\p{Ps}¿¡]|(?:\p{L}{1,4}|\p{L}+qu)['’]").fullmatch
#: In a script without spaces, words that are shorter than this on average are only characters, and those that
#: are longer are phrases that were cut at spaces.
_SHORTEST_MEAN, _LONGEST_MEAN = 1.05, 8
_UNSPACED = regex.compile(UNSPACED).findall
#: The share of a corpus's first characters that makes a script without spaces its concern.
_LEAST_UNSPACED, _SAMPLE = 0.01, 2_000_000


class Material(NamedTuple):
    #: Those whose words a person cut, and whose spacing the file records.
    recorded: list[Sentence]
    #: Those whose words a person cut, with a guess at their spacing.
    guessed: list[Sentence]
    #: Those with a character a row, in which only the edges of entities are a person's cuts.
    by_character: list[Sentence]
    #: Whether it has text in a script without spaces, whoever cut that.
    has_unspaced: bool

    @classmethod
    def of(cls, docs: Iterable[Doc], max_words: int) -> Self:
        """Each of the three takes about `max_words` words at most."""
        recorded, bare, rows = sides = list[Sentence](), list[Sentence](), list[Sentence]()
        room, n_characters, n_unspaced = [max_words] * len(sides), 0, 0
        for doc in docs:
            if room[0] <= 0:
                break
            if doc.user_data.get(AUGMENTED):
                continue
            is_trusted = not doc.user_data.get(UNTRUSTED_CUTS)
            if n_characters < _SAMPLE:
                text = doc.text
                n_characters, n_unspaced = n_characters + len(text), n_unspaced + len(_UNSPACED(text))
            if room[1] > 0 if doc.has_unknown_spaces else is_trusted:
                for sentence in from_doc(doc):
                    side = 2 if is_by_character(sentence) else int(sentence.spaces is None)
                    if room[side] > 0 and (is_trusted or side == 2):
                        sides[side].append(sentence)
                        room[side] -= len(sentence.words)
        if _were_spaced_after_cutting(recorded):
            # Users' text will not be so, but the corpus's other files will: half of it stays as it is.
            recorded[::2] = guess_spacing(recorded)[::2]
        if 0 < _mean_unspaced_length(bare) < _SHORTEST_MEAN:
            bare = [sentence for sentence in bare if not has_unspaced(sentence)]
        return cls(recorded, guess_spacing(bare), rows, n_unspaced > _LEAST_UNSPACED * n_characters)


def guess_spacing(sentences: Sequence[Sentence]) -> list[Sentence]:
    """As the sentences were most likely written. Where the words do not show it, there is a space."""
    counts = Counter(word for sentence in sentences for word in sentence.words)
    unspaced = {word for word in counts if find_unspaced(word)}
    if _mean_unspaced_length(sentences) > _LONGEST_MEAN:
        unspaced = set()
    left, right = (set(filter(leans, counts)) for leans in (_LEANS_LEFT, _LEANS_RIGHT))
    # A corpus that has many a lone hyphen, and few in words, cuts them off.
    if counts["-"] > 2 * sum(n for word, n in counts.items() if "-" in word[1:-1]):
        left.add("-")
        right.add("-")
    guessed = []
    for sentence in sentences:
        spaces, is_quoted = [], False
        for word, following in zip(sentence.words, [*sentence.words[1:], ""], strict=True):
            is_quoted ^= word == '"'
            touches = word in right or following in left or (is_quoted and '"' in (word, following))
            spaces.append(not (touches or word in unspaced or following in unspaced))
        guessed.append(replace(sentence, spaces=spaces))
        space_multiwords(guessed[-1], sentence.multiwords)
    return guessed


def has_unspaced(sentence: Sentence) -> bool:
    return find_unspaced("".join(sentence.words)) is not None


def _mean_unspaced_length(sentences: Sequence[Sentence]) -> float:
    lengths = [len(word) for s in filter(has_unspaced, sentences) for word in filter(find_unspaced, s.words)]
    return sum(lengths) / max(len(lengths), 1)


def _were_spaced_after_cutting(sentences: Sequence[Sentence]) -> bool:
    """Whether nearly every comma and full stop has a space before it."""
    spaced = [
        space
        for sentence in sentences
        for space, following in zip(sentence.spaces or (), sentence.words[1:], strict=False)
        if following in (",", ".", "，", "。", "،", "।")
    ]
    return sum(spaced) > 0.9 * len(spaced)
