"""Where a language's spaCy tokenizer cuts a chunk, found without running it wherever that is possible."""

import re
from collections.abc import Callable
from itertools import accumulate

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from spacy_subword.errors import InputError
from spacy_subword.text.chunks import classes

#: What spaCy's tokenizers import, for the languages that have no rules.
_PACKAGES = {"ja": "sudachipy sudachidict_core", "th": "pythainlp", "vi": "pyvi"}
#: spaCy's rules take quadratic time, so they see only the two ends of a chunk longer than this.
_LONGEST = 160
_END = 16
#: A segmenter is given this many characters at a time.
_WINDOW = 4000
_MOST_PATTERNS = 5000
_PUNCTUATED_WORD = re.compile(r"""([("“„«\[]?)([aA]{3,})([.,;:!?)"”»\]]{0,3})""").fullmatch
_LETTERS = re.compile("[aA]{3,}").finditer


def stock_tokenizer(nlp: Language) -> Callable[[str], Doc]:
    """The tokenizer that `spacy.blank` would give the language."""
    config = {"tokenizer": nlp.default_config["nlp"]["tokenizer"]}
    try:
        return spacy.registry.resolve(config)["tokenizer"](nlp)
    except ImportError as error:
        advice = f"pip install {_PACKAGES[nlp.lang]}" if nlp.lang in _PACKAGES else str(error)
        raise InputError(
            f"spaCy's tokenizer for {nlp.lang!r} needs a package that is not installed: {advice}"
        ) from error


class Rules:
    """A spaCy tokenizer as a function from a chunk to the offsets at which it is cut."""

    def __init__(self, stock: Callable[[str], Doc]) -> None:
        self.stock = stock
        #: Whether it is a word segmenter, such as SudachiPy, instead of affix rules.
        self.segments = not isinstance(stock, Tokenizer)
        special = " ".join(getattr(stock, "rules", None) or ())
        self._special = {special[m.start() : m.end()] for m in _LETTERS(classes(special))}
        self._special.update(special.split())
        self._patterns: dict[str, list[int]] = {}

    def cuts(self, chunk: str) -> list[int]:
        if self.segments:
            windows = range(0, len(chunk), _WINDOW)
            return [at + cut for at in windows for cut in (0, *self._run(chunk[at : at + _WINDOW]))][1:]
        if chunk.isalpha() and chunk not in self._special:
            return []
        if (match := _PUNCTUATED_WORD(classes(chunk))) is not None:
            start, end = match.span(2)
            if chunk[start:end] not in self._special:
                # The rules look no further into a word than its last letter and the case of the one before.
                pattern = chunk[:start] + ("QQ" if chunk[end - 2].isupper() else "qq") + chunk[end - 1 :]
                if (cuts := self._patterns.get(pattern)) is None:
                    if len(self._patterns) >= _MOST_PATTERNS:
                        self._patterns.clear()
                    cuts = self._patterns[pattern] = self._run(pattern)
                return [cut if cut <= start else cut + end - start - 3 for cut in cuts]
        if len(chunk) > _LONGEST:
            cuts = self._run(chunk[:_END] + chunk[-_END:])
            return [cut if cut < _END else cut + len(chunk) - 2 * _END for cut in cuts]
        return self._run(chunk)

    def _run(self, chunk: str) -> list[int]:
        ends = accumulate(self.stock(chunk).to_array("LENGTH").tolist())
        return [end for end in ends if end < len(chunk)]
