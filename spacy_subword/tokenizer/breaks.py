"""Cuts that text from the web needs in any language, and that treebanks are too clean to teach.

Each kind has a name. A model saves the names of those that its corpus does not contradict.
"""

from collections.abc import Collection, Iterable, Mapping

import regex

from spacy_subword.tokenizer.chunks import UNSPACED
from spacy_subword.tokenizer.splitter import TOKEN

_WORD = r"[\p{L}\p{M}\p{N}]"
#: Punctuation of other scripts than Latin, which is never part of a word: `。` `،` `।` `「`.
_FOREIGN = r"[[\p{Terminal_Punctuation}\u3008-\u3011\u3014-\u301f（）]--\p{ASCII}]"

#: A chunk is cut at both ends of each match.
PATTERNS = {
    # Boeing|[12]|,  and  London.|¹²
    "citation": r"(?<!\[)(?=\[[\p{L}\p{N}])|(?<=\[\d{1,3}\])|(?<=[.,;:!?)”\"])(?=[⁰¹²³⁴-⁹]{1,3}$)",
    # left.|Nobody  and  why?|because,  but not  Ph.D  or  Amazon.Com
    "missing space": (
        r"(?<=(?:[\p{L}\p{N}]{2}|[)”\"])\.)(?=[“(]?\p{Lu}\p{Ll})(?!(?:Com|Net|Org)\b)"
        r"|(?<=\p{Ll}{3}\.)(?=\p{Lu}(?:$|'))|(?<=\p{L}{2}[!?]{1,5})(?=\p{L})"
    ),
    "missing space, no case": r"(?<=\p{Lo}[\p{Lo}\p{M}]{3}\.)(?=\p{Lo}[\p{Lo}\p{M}]{2})",
    # NATO|.  but not the ordinal  XII.
    "capitals": r"(?=\.\W{0,5}$)(?<=(?<![\w.])\p{Lu}{2,20})(?<!\b[IVXLCDM]{2,20})",
    # Well|,|—|said  and  kulcs|?!.
    "marks": (
        rf"(?<={_WORD})(?=[,;:!?–…][,;:!?.–…]|\.\.)(?!::)"
        r"|(?<=\p{Ll}{4})(?=\.[!?…])|(?<=\w\.)(?<!\p{Ll}{4}\.)(?=[!?…])"  # a short word may own the stop
        r"|(?<=[,;:!?.–…]{2})(?<!::)(?=\p{L})|(?<!—)—++"
    ),
    # 8|)  and  page)|:  which are no smileys here
    "bracket": rf"(?<=\d)(?=\))|(?<={_WORD}\))(?=[:;])",
    "punctuation": rf"(?<={_WORD})(?={_FOREIGN})(?!(?<=\d).\d)|(?<={_FOREIGN})(?={_WORD})(?!(?<=\d.)\d)",
    "emoji": r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|[0-9#*]\ufe0f?\u20e3)\X",
    # For a script without spaces whose words nothing has shown.
    "characters": rf"(?={UNSPACED})\X",
}
#: A hyphen inside a word is cut off from both neighbours or from neither. Each kind rules out one way to be
#: lopsided, `the-|art` or `dit|-il`, and has the distance from the hyphen to the offset that is then not cut.
HYPHENS = {"hyphen at the end": 0, "hyphen at the start": 1}

#: The URLs and e-mail addresses in a chunk.
find_addresses = regex.compile(
    r"(?:https?://|www\.)[!#-;=?-Z_a-z~]*[\w/=]|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+",
    regex.ASCII,
).finditer
#: A shortcut: only "characters" matches between two letters.
_NOT_IN_A_WORD = r"(?!(?<=[\p{L}\p{M}])[\p{L}\p{M}--\p{Extended_Pictographic}])"
#: Another: no pattern matches a Latin, Greek or Cyrillic word, or a number, in its everyday punctuation.
_is_everyday = regex.compile(
    r"""[("“„«'£$€]*+(?:[A-Za-zÀ-ÖØ-öø-ɏΆΈ-ϿЀ-ҁ\d'&/%-]++|(?<=\d)[.,:](?=\d))*+"""
    r"""(?:(?<!\p{Lu})\.|[,;:!?]|(?<!\d)\)[.,]?)?["”»']*+"""
).fullmatch
find_inner_hyphens = regex.compile(rf"(?<={_WORD})-(?={_WORD})").finditer


class Breaks:
    def __init__(self, kinds: Collection[str]) -> None:
        patterns = "|".join(pattern for kind, pattern in PATTERNS.items() if kind in kinds) or "(?!)"
        guard = "" if "characters" in kinds else _NOT_IN_A_WORD
        self._find = regex.compile(f"{guard}(?:{patterns})", regex.V1).finditer
        self._hyphen_sides = [side for kind, side in HYPHENS.items() if kind in kinds]

    def offsets(self, text: str) -> list[int]:
        """In order. An address has none."""
        if _is_everyday(text) or not (found := {at for match in self._find(text) for at in match.span()}):
            return []
        found.difference_update((0, len(text)), inside(address.span() for address in find_addresses(text)))
        return sorted(found)

    def lopsided_hyphens(self, text: str, cuts: Mapping[int, int]) -> list[tuple[int, int]]:
        """The offsets on both sides of each hyphen that is cut on one only."""
        return [
            hyphen.span()
            for hyphen in find_inner_hyphens(text)
            for side in self._hyphen_sides
            if cuts.get(hyphen.end() - side) == TOKEN and hyphen.start() + side not in cuts
        ]


def inside(spans: Iterable[tuple[int, int]]) -> list[int]:
    return [at for start, end in spans for at in range(start + 1, end)]
