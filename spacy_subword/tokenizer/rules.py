"""Where a language's spaCy tokenizer cuts a chunk, found without running it wherever that is possible."""

import re
from collections.abc import Callable
from itertools import accumulate
from string import ascii_lowercase, ascii_uppercase, digits

import spacy
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_subword.errors import InputError
from spacy_subword.memo import Memo
from spacy_subword.tokenizer.chunks import PUNCTUATION, classes

#: What spaCy's tokenizers import, for the languages that have no rules.
PACKAGES = {"ja": ["sudachipy", "sudachidict_core"], "ko": ["natto-py"], "th": ["pythainlp"], "vi": ["pyvi"]}
#: spaCy's rules take quadratic time, so they see only the two ends of a chunk longer than this.
LONGEST_CHUNK = 160
_END = 16
#: A segmenter is given this many characters at a time.
_WINDOW = 4000
_RUNS = re.compile(r"[^\W\d_]{3,}|[0-9]{2,}")
_TAILS = re.compile("(?<=qqq)q+")
_AFFIX_RULES = "prefix_search", "suffix_search", "infix_finditer"
_MASK = bytes.maketrans(
    (ascii_lowercase + ascii_uppercase + digits).encode(), b"q" * 26 + b"Q" * 26 + b"1" * 10
)


def segmenter(vocab: Vocab) -> Callable[[str], Doc]:
    """The tokenizer that `spacy.blank` gives a language that has no rules."""
    try:
        return spacy.util.get_lang_class(vocab.lang)(vocab).tokenizer
    except ImportError as error:
        enough = vocab.lang in PACKAGES and vocab.lang != "ko"  # which also needs MeCab itself
        advice = f"pip install {' '.join(PACKAGES[vocab.lang])}" if enough else str(error)
        raise InputError(
            f"spaCy's tokenizer for {vocab.lang!r} needs a package that is not installed: {advice}"
        ) from error


class Rules:
    """A spaCy tokenizer as a function from a chunk to the offsets at which it is cut."""

    def __init__(self, stock: Callable[[str], Doc]) -> None:
        self.stock = stock
        #: Whether it is a word segmenter, such as SudachiPy, instead of affix rules.
        self.segments = not isinstance(stock, Tokenizer)
        #: The special cases, each a list of spaCy's attributes by token.
        self.special: dict[str, list[dict]] = getattr(stock, "rules", None) or {}
        self._token_match = getattr(stock, "token_match", None)
        regexes = (getattr(getattr(stock, name, None), "__self__", None) for name in _AFFIX_RULES)
        spelt = _RUNS.findall(" ".join(getattr(regex, "pattern", "") for regex in regexes))
        #: The runs of letters or digits that some rule spells out.
        self._named = {*spelt, *_RUNS.findall(" ".join(self.special))}
        #: Those that matter with nothing but punctuation beside them.
        self.odd_words = {*spelt, *(text.strip(PUNCTUATION) for text in self.special)}
        self._stand_ins, self._shortened = Memo(self._by_shortening), Memo(self._run)

    def cuts(self, chunk: str) -> list[int]:
        if self.segments:
            windows = range(0, len(chunk), _WINDOW)
            return [at + cut for at in windows for cut in (0, *self._run(chunk[at : at + _WINDOW]))][1:]
        if (
            chunk.isalpha() or (not chunk.isascii() and classes(chunk).isalpha())
        ) and chunk not in self.special:
            return []
        if chunk[0] == "-" and chunk[1:2].isupper():  # a dash that opens speech, which few rules know
            return [1, *(cut + 1 for cut in self.cuts(chunk[1:]))]
        if len(chunk) > LONGEST_CHUNK:
            cuts = self._run(chunk[:_END] + chunk[-_END:])
            return [cut if cut < _END else cut + len(chunk) - 2 * _END for cut in cuts]
        if self._token_match and chunk not in self.special and self._token_match(chunk):
            return []
        # The rules see only the case of a word that they do not name, so one stand-in answers for many.
        return self._stand_ins[_RUNS.sub(self._mask, chunk)]

    def _mask(self, match: re.Match[str]) -> str:
        run = match[0]
        if run in self._named:
            return run
        if run.isascii():
            return run.encode().translate(_MASK).decode()
        return classes(run).encode().translate(_MASK).decode() if run[-1].islower() else run

    def _by_shortening(self, stand_in: str) -> list[int]:
        """Nor do they see a word's length: `Qqqqqqq-qqqqq` is cut as `Qqqq-qqq` is."""
        cuts = self._shortened[_TAILS.sub("", stand_in)]
        for tail in _TAILS.finditer(stand_in):
            cuts = [at + len(tail[0]) * (at >= tail.start()) for at in cuts]
        return cuts

    def _run(self, chunk: str) -> list[int]:
        return cuts_by(self.stock, chunk)


def cuts_by(tokenizer: Callable[[str], Doc], chunk: str) -> list[int]:
    ends = accumulate(tokenizer(chunk).to_array("LENGTH").tolist())
    return [end for end in ends if end < len(chunk)]
