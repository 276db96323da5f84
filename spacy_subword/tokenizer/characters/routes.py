"""Which chunks go to the character model."""

from dataclasses import dataclass, field

from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.chunks import chunk_spelling, classes, find_unspaced
from spacy_subword.tokenizer.doubts import core_span

#: The kinds of chunk: in a script without spaces; a number; and any other word, by whether the corpus reads
#: it in several ways (or joins it to the next), in one way, or not at all.
UNSPACED, NUMBER, AMBIGUOUS, KNOWN, NEW = KINDS = "unspaced", "number", "ambiguous", "known", "new"


def core_of(text: str) -> str:
    start, end = core_span(classes(text))
    return lower(text[start:end])


@dataclass
class Routes:
    #: The kinds that go to the model.
    kinds: set[str] = field(default_factory=set)
    #: Folded cores.
    ambiguous: set[str] = field(default_factory=set)
    known: set[str] = field(default_factory=set)

    def asks(self, chunk: str) -> bool:
        return self.kind_of(chunk) in self.kinds

    def kind_of(self, chunk: str) -> str | None:
        """`None` for whitespace, marks and a word with spaces that is joined already."""
        if find_unspaced(chunk):
            return None if " " in chunk.rstrip() else UNSPACED
        core = core_of(chunk_spelling(chunk.rstrip()))
        if " " in core or not any(map(str.isalnum, core)):
            return None
        if not any(map(str.isalpha, core)):
            return NUMBER
        return AMBIGUOUS if core in self.ambiguous else KNOWN if core in self.known else NEW

    def only(self, kinds: set[str]) -> Routes:
        """The routes of these kinds, without the words that make no difference to them."""
        words = [kind in kinds for kind in (AMBIGUOUS, KNOWN, NEW)]
        return Routes(
            kinds, self.ambiguous if any(words) else set(), self.known if words[1] != words[2] else set()
        )
