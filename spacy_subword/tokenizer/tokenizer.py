"""The language's own spaCy rules, then a learnt splitter for what they get wrong on the corpus."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, compress
from pathlib import Path
from typing import Any, Self

import spacy
from spacy.attrs import ORTH
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_subword.corpus.docs import from_doc
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.marks import UNTRUSTED_CUTS
from spacy_subword.tokenizer.chunks import split
from spacy_subword.tokenizer.cutting import Cutter
from spacy_subword.tokenizer.lexemes import faster
from spacy_subword.tokenizer.phrases import Phrases, find_phrases
from spacy_subword.tokenizer.rules import Rules, stock_tokenizer
from spacy_subword.tokenizer.saved import Learnt, dump, parse
lazy from spacy_subword.tokenizer.fit import fit_contractions, fit_splitter

_flatten = chain.from_iterable


@spacy.registry.tokenizers("spacy_subword.Tokenizer.v1")
def create_tokenizer() -> Callable[[Language], Tokenizer]:
    def create(nlp: Language) -> Tokenizer:
        getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
        getters.update({attribute: faster(getter) for attribute, getter in getters.items()})
        return Tokenizer(nlp.vocab, stock_tokenizer(nlp))

    return create


class Tokenizer:
    """Tokenizes as `stock` does until `initialize` fits it to a corpus."""

    def __init__(self, vocab: Vocab, stock: Callable[[str], Doc]) -> None:
        self.vocab = vocab
        self._rules = Rules(stock)
        self._use(None, {})

    def __call__(self, text: str) -> Doc:
        if self._caches is None:
            return self._rules.stock(text)
        chunks = split(text)
        if not chunks:
            return Doc(self.vocab)
        if self._phrases is not None:
            chunks = self._phrases.join(chunks)
        cache = self._caches[self.vocab.in_memory_zone]  # type: ignore[attr-defined]
        words, spaces, notes = zip(*map(cache.__getitem__, chunks), strict=True)
        doc = Doc(self.vocab, list(_flatten(words)), list(_flatten(spaces)))
        if any(notes):
            noted = list(compress(zip(accumulate(map(len, words), initial=0), notes, strict=False), notes))
            if found := [(at + i, at + j, form) for at, (ranges, _) in noted for i, j, form in ranges]:
                doc._.multiwords = found
            if expansions := [(at + i, parts) for at, (_, own) in noted for i, parts in own]:
                doc._.contractions = expansions
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        max_words: int = 250_000,
        pkuseg_model: None = None,
        pkuseg_user_dict: str | None = None,
    ) -> None:
        """Fit afresh to the first `max_words` words of the reference Docs that record their spacing.

        The `pkuseg` settings are in spaCy's default config for Chinese, and are not used.
        """
        sentences: list[Sentence] = []
        for example in get_examples():
            doc = example.reference
            if not doc.has_unknown_spaces and not doc.user_data.get(UNTRUSTED_CUTS):
                sentences += from_doc(doc)
                max_words -= len(doc)
                if max_words <= 0:
                    break
        learnt, phrases = None, find_phrases(sentence.words for sentence in sentences)
        # A segmenter is left alone if nothing teaches better, or if it has to join words across spaces.
        if not self._rules.segments or (sentences and not phrases):
            learnt = Learnt(fit_splitter(sentences, self._rules), fit_contractions(sentences), phrases)
        self._use(learnt, self._special_cases)

    def add_special_case(self, string: str, substrings: Sequence[Mapping[Any, str]]) -> None:
        """Always cut `string` into the `ORTH` values of `substrings`, whatever was learnt."""
        words = [token.get(ORTH) or token.get("ORTH") or token.get("orth") or "" for token in substrings]
        if not all(words) or "".join(words) != string or string.split() != [string]:
            raise InputError(
                f"the special case {string!r} must have no whitespace, and {words} must spell it"
            )
        self._use(self._learnt, {**self._special_cases, string: words})

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return Scorer.score_tokenization(examples)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return dump(self._learnt, self._special_cases)

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._use(*parse(content, "the saved tokenizer"))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        try:
            content = Path(path).read_bytes()
        except OSError as error:
            raise InputError(f"cannot read the tokenizer {path}: {error.strerror}") from error
        self._use(*parse(content, str(path)))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vocab, self._rules.stock), self.to_bytes()

    def __setstate__(self, content: bytes) -> None:
        self.from_bytes(content)

    def _use(self, learnt: Learnt | None, special_cases: dict[str, list[str]]) -> None:
        self._learnt, self._special_cases = learnt, special_cases
        self._phrases = Phrases(learnt.phrases) if learnt and learnt.phrases else None
        # A Doc is built faster from hashes than from strings, but a memory zone frees its hashes as it ends.
        stores: list[Callable[[str], Any]] = [self.vocab.strings.add, str]
        caches = [Cutter(self._rules, learnt or Learnt(), special_cases, store) for store in stores]
        self._caches = caches if learnt or special_cases else None
