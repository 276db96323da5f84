"""The tokenizer that spaCy sees: its Docs, its settings, fitting and saving."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, compress
from pathlib import Path
from typing import Any, Self

import spacy
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokenizer import Tokenizer as SpacyTokenizer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_subword.corpus.multiwords import add_contractions, add_multiwords
from spacy_subword.errors import InputError
from spacy_subword.tokenizer.cutting import Cutter, Notes
from spacy_subword.tokenizer.lexemes import faster
from spacy_subword.tokenizer.overrides import Overrides, OwnRules, check_case, read_case
from spacy_subword.tokenizer.rules import PACKAGES, Rules, segmenter
from spacy_subword.tokenizer.saved import Learnt, dump, parse
lazy from spacy_subword.tokenizer.learning.learn import Learner
lazy from spacy_subword.tokenizer.learning.material import Material

NAME = "spacy_subword.Tokenizer.v1"
_AFFIXES = "spacy.Tokenizer.v1"
_flatten = chain.from_iterable


@spacy.registry.tokenizers(NAME)
def create_tokenizer() -> Callable[[Language], Tokenizer]:
    def create(nlp: Language) -> Tokenizer:
        getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
        getters.update({attribute: faster(getter) for attribute, getter in getters.items()})
        has_segmenter = nlp.default_config["nlp"]["tokenizer"]["@tokenizers"] != _AFFIXES
        return Tokenizer(nlp.vocab, spacy.registry.tokenizers.get(_AFFIXES)()(nlp), has_segmenter)

    return create


def _function(name: str) -> Any:
    """One of the functions of spaCy's tokenizer, as an attribute that can be set."""

    def get(self: Tokenizer) -> Callable | None:
        return self._own.overrides.functions.get(name, getattr(self._affixes, name))

    def put(self: Tokenizer, function: Callable | None) -> None:
        if function is not None and not callable(function):
            raise InputError(f"{name} must be a function, such as re.compile(...).search, or None")
        functions = self._own.overrides.functions | {name: function}
        if function == getattr(self._affixes, name):
            del functions[name]
        self._override(functions=functions)

    return property(get, put)


class Tokenizer:
    """Tokenizes as spaCy does until `initialize` fits it to a corpus."""

    prefix_search = _function("prefix_search")
    suffix_search = _function("suffix_search")
    infix_finditer = _function("infix_finditer")
    token_match = _function("token_match")
    url_match = _function("url_match")

    def __init__(self, vocab: Vocab, affixes: SpacyTokenizer, has_segmenter: bool) -> None:
        """`has_segmenter` says that spaCy cuts the language with a word segmenter, and not with `affixes`."""
        self.vocab, self._affixes, self._has_segmenter = vocab, affixes, has_segmenter
        self._use(None, Overrides())

    def __call__(self, text: str) -> Doc:
        if self.learnt is None and not (self._has_segmenter and self._own.overrides):
            return self._segmenter(text) if self._has_segmenter else self._own.tokenizer(text)
        if not text:
            return Doc(self.vocab)
        cutter = self._cutters[self.vocab.in_memory_zone]  # type: ignore[attr-defined]
        words, spaces, notes = zip(*cutter.cut(text), strict=True)
        doc = Doc(self.vocab, list(_flatten(words)), list(_flatten(spaces)))
        if any(notes):
            _add_notes(doc, compress(zip(accumulate(map(len, words), initial=0), notes, strict=False), notes))
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        max_words: int = 250_000,
        start_from: str | None = None,
        pkuseg_model: None = None,
        pkuseg_user_dict: str | None = None,
    ) -> None:
        """Fit to the first `max_words` words of the reference Docs: afresh, or else on top of the tokenizer
        of the model in the folder `start_from`.

        The `pkuseg` settings are in spaCy's default config for Chinese, and are not used.
        """
        material = Material.of((example.reference for example in get_examples()), max_words)
        own = self._own.overrides
        if start_from is None:
            self._use(Learner(self._rules_for(Learnt()), self._affixes).learn(material), own)
            return
        base, kept = self._base(Path(start_from))
        if base is not None or not self._has_segmenter:  # a segmenter that nothing corrected stays as it is
            base = base or Learnt()
            base = Learner(self._rules_for(base), self._affixes).tune(base, material)
        self._use(
            base,
            Overrides(kept.cases | own.cases, kept.removed | own.removed, kept.functions | own.functions),
        )

    @property
    def requirements(self) -> list[str]:
        """The packages that it needs besides this one: a word segmenter's, if it uses that."""
        return PACKAGES.get(self.vocab.lang, []) if self._segments(self.learnt) else []

    @property
    def rules(self) -> dict[str, list[dict]]:
        """The special cases: the language's and the user's."""
        return dict(self._own.special)

    @rules.setter
    def rules(self, rules: Mapping[str, Sequence[Mapping[Any, str]]] | None) -> None:
        stock, cases = self._affixes.rules, {text: read_case(case) for text, case in (rules or {}).items()}
        removed = frozenset(stock.keys() - cases.keys())
        for text, case in list(cases.items()):
            if text in stock and case == read_case(stock[text]) and text not in self._own.overrides.cases:
                del cases[text]
            else:
                check_case(text, case)
        self._override(cases=cases, removed=removed)

    def add_special_case(self, string: str, substrings: Sequence[Mapping[Any, str]]) -> None:
        """Always cut `string` into the `ORTH` values of `substrings`, with their `NORM`s."""
        check_case(string, case := read_case(substrings))
        self._override(cases=self._own.overrides.cases | {string: case})

    def explain(self, text: str) -> list[tuple[str, str]]:
        """Each token but whitespace, after the name of spaCy's rule that gives it, or else `LEARNT`."""
        names, at = {}, 0
        for name, word in self._own.tokenizer.explain(text):
            start = text.index(word, at)
            at = start + len(word)
            names[start, word] = name
        return [(names.get((t.idx, t.text), "LEARNT"), t.text) for t in self(text) if not t.is_space]

    def find_prefix(self, string: str) -> int:
        return self._own.tokenizer.find_prefix(string)

    def find_suffix(self, string: str) -> int:
        return self._own.tokenizer.find_suffix(string)

    def find_infix(self, string: str) -> list[Any]:
        return self._own.tokenizer.find_infix(string)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return Scorer.score_tokenization(examples)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return dump(self.learnt, self._own.overrides)

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(content, "the saved tokenizer")

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(*_read(Path(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        state = dump(self.learnt, Overrides()), self._own.overrides  # pickle can hold more kinds of function
        return type(self), (self.vocab, self._affixes, self._has_segmenter), state

    def __setstate__(self, state: tuple[bytes, Overrides]) -> None:
        self._use(parse(state[0], "the pickled tokenizer")[0], state[1])

    def _base(self, folder: Path) -> tuple[Learnt | None, Overrides]:
        settings = spacy.util.load_config(folder / "config.cfg")["nlp"]
        base, kept = None, Overrides()
        if settings["tokenizer"]["@tokenizers"] == NAME:
            base, kept = parse(*_read(folder / "tokenizer"))
        if settings["lang"] != self.vocab.lang:  # so it never used this language's segmenter
            base = replace(base or Learnt(), segmenter=False)
        return base, kept

    def _load(self, content: bytes, source: str) -> Self:
        self._use(*parse(content, source))
        if self.learnt is not None:
            _ = self._cutters  # so that a missing segmenter is reported now, and the first text does not wait
        return self

    def _override(self, **changes: Any) -> None:
        self._use(self.learnt, replace(self._own.overrides, **changes))

    def _use(self, learnt: Learnt | None, overrides: Overrides) -> None:
        #: What the corpus taught: `None` before the first fit, and a new object after each.
        self.learnt = learnt
        self._own = OwnRules(self._affixes, overrides)
        vars(self).pop("_cutters", None)

    def _segments(self, learnt: Learnt | None) -> bool:
        return self._has_segmenter and (learnt is None or learnt.segmenter)

    def _rules_for(self, learnt: Learnt | None) -> Rules:
        return Rules(self._segmenter if self._segments(learnt) else self._affixes)

    @cached_property
    def _segmenter(self) -> Callable[[str], Doc]:
        return segmenter(self.vocab)

    @cached_property
    def _cutters(self) -> list[Cutter]:
        # A Doc is built faster from hashes than from strings, but a memory zone frees its hashes as it ends.
        stores: list[Callable[[str], Any]] = [self.vocab.strings.add, str]
        rules = self._rules_for(self.learnt)
        return [Cutter(rules, self.learnt or Learnt(), self._own, store) for store in stores]


def _add_notes(doc: Doc, noted: Iterable[tuple[int, Notes]]) -> None:
    """Each chunk's notes come with the index of its first word."""
    for at, (multiwords, contractions, norms) in noted:
        if multiwords:
            add_multiwords(doc, [(at + start, at + end, form) for start, end, form in multiwords])
        if contractions:
            add_contractions(doc, [(at + i, parts) for i, parts in contractions])
        for i, norm in norms:
            doc[at + i].norm_ = norm


def _read(path: Path) -> tuple[bytes, str]:
    try:
        return path.read_bytes(), str(path)
    except OSError as error:
        raise InputError(f"cannot read the tokenizer {path}: {error.strerror}") from error
