"""Which column holds what: from the user's word, from a header, or from the cells."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

from spacy_subword.corpus.formats.build import BLANK
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.labels import UPOS, is_features
from spacy_subword.text.entities import is_tag

#: The column of each role.
Roles = dict[str, int]

#: Headings and JSON keys, without case, punctuation or a plural s. A `tag` can be of any kind.
_NAMES = {
    "word": "word token form wordform tokentext orth",
    "lemma": "lemma lemmata",
    "upos": "upos upostag upo",
    "xpos": "xpos xpostag xpo",
    "feats": "feat feature morph morphology ufeat",
    "ner": "ner nertag nerlabel ne netag entity entitie entitytag ent iob iob2 bio iobtag biotag namedentity",
    "hipe": "necoarselit",
    "id": "id idx index tokenid wordid",
    "sentence": "sentence sent sentenceid sentid sentenceno sentencenumber sentenceidx sentenceindex",
    "doc": "doc docid docno document documentid file filename article articleid",
    "misc": "misc",
    "tag": "tag label pos po postag partofspeech",
    "text": "text",
    "head": "head headid depid governor",
    "deprel": "deprel deplabel dependency dependencie relation rel",
    "dep": "dep",
    "_": "chunk chunktag space",
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()}
_PHRASES = frozenset({"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"})
_PHRASES |= {"NC", "VC", "PC"}  # in CoNLL-2003's German part
#: A cell with more words or characters than these is no single word, nor is Chinese before a full stop.
_MOST_WORDS, _MOST_CHARACTERS = 2, 30
_UNSPACED_TEXT = re.compile(r"\w[。！？，、]|[\u3040-\u9fff]{10}")
_CONLL_X_HEAD = 6
#: The least share of labels with a `;` in a column of UniMorph bundles, and of steps of one in word numbers.
_BUNDLE_SHARE, _COUNTING_SHARE = 1 / 3, 0.75


@lru_cache(maxsize=2**10)
def named_role(name: str) -> str | None:
    """The role that a heading stands for: also `tag`, `text`, or `_` for a column known to be of no use."""
    return _ROLE_OF.get(re.sub(r"[\W_]", "", name.lower().removeprefix("conll:")).removesuffix("s"))


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names the words' column and one other."""
    roles = {named_role(cell) for cell in cells} - {None}
    return len(roles) > 1 and not roles.isdisjoint(("word", "text", "sentence"))


def choose_roles(
    stream: Source,
    line: int,
    columns: Sequence[Sequence[str]],
    names: Sequence[str],
    *,
    word_first: bool = False,
) -> Roles:
    """Give roles to a sample's columns, and report them. `names` is the header, if there is one.

    With `word_first`, as in vertical text, the words come first, and so does the usual column of each kind.
    """
    if not (roles := given_roles(stream, line, len(columns), names)):
        found = _guessed(stream, line, columns, names, word_first)
        roles = (
            {role: own[0] for role, own in found.items()}
            if word_first
            else _one_column_each(stream, line, columns, found)
        )
    elif "word" not in roles:
        raise stream.error(line, "this file has words, not texts; name their column with word in --columns")
    shown = {i: repr(names[i]) if names else str(i + 1) for i in range(len(columns))}
    taken = ", ".join(f"{role} from {shown.pop(i)}" for role, i in sorted(roles.items(), key=lambda x: x[1]))
    left = [name for i, name in shown.items() if not BLANK.issuperset(columns[i])]
    stream.say(f"columns taken: {taken}" + (f"; left out: {', '.join(left)}" if left else ""))
    return roles


def given_roles(stream: Source, line: int, width: int, names: Sequence[str]) -> Roles:
    given = stream.options.column_list
    if given and given[0][1]:
        known = [name.casefold() for name in names]
        for _, name in given:
            if name.casefold() not in known:
                raise stream.error(line, f"--columns asks for {name!r}, but the file has {list(names)}")
        roles = {role: known.index(name.casefold()) for role, name in given if role != "_"}
        if len(set(roles.values())) < len(roles):
            raise stream.error(line, "--columns gives one column two roles")
        return roles
    if given and len(given) != width:
        raise stream.error(line, f"--columns lists {len(given)} columns, but the file has {width}")
    return {role: i for i, (role, _) in enumerate(given) if role != "_"}


def _guessed(
    stream: Source, line: int, columns: Sequence[Sequence[str]], names: Sequence[str], word_first: bool
) -> dict[str, list[int]]:
    """The words first, then what the header names, then what the cells of the other columns show."""
    named = [_fitting(named_role(name), cells) for name, cells in zip(names, columns, strict=False)]
    named = named or [None] * len(columns)
    if "sentence" not in named and "id" in named and _in_runs(columns[named.index("id")]):
        named[named.index("id")] = "sentence"
    if word_first:
        named[0] = "word"
    elif not names and _numbering(columns[0]) == "id" and (head := _head_column(columns)):
        named[head:] = ["head", "deprel", *["_"] * (len(columns) - head - 2)]
    named = _whole_tree(named, columns)
    kinds = [
        kind(cells) if role in (None, "tag") else role for role, cells in zip(named, columns, strict=True)
    ]
    if not names and not word_first and "other" in kinds[1:]:
        named[0] = _numbering(columns[0])
    if (word := _word_column(columns, named, kinds)) is None:
        raise stream.error(line, "no column holds the words; name it with --columns")
    found: dict[str, list[int]] = {"word": [word]}
    others = [(i, role) for i, role in enumerate(named) if i != word]
    for i, role in others:
        if role not in (None, "word", "text", "tag", "_"):
            found.setdefault(str(role), []).append(i)
    settled = {*found, "_", "chunk"} - {"ner"}
    for i, role in others:
        unexplained = role == "tag" or (role is None and (not names or kinds[i] in ("ner", "upos")))
        if unexplained and (guess := _role_by_cells(i, word, columns, names, kinds)) not in settled:
            found.setdefault(guess, []).append(i)
    if entities := found.get("ner"):
        found["ner"] = [next((i for i in entities if set(columns[i]) - BLANK - {"O"}), entities[0])]
    return found


def _fitting(role: str | None, cells: Sequence[str]) -> str | None:
    """A heading's role, if its cells can have it. Numbered tags are of no use without their names."""
    if role in ("upos", "xpos", "feats") and kind(cells) == "number":
        return "_"
    return {"doc": "_", "hipe": "ner"}.get(role or "", role)


def _in_runs(cells: Sequence[str]) -> bool:
    """Whether most cells repeat the one above, or are left empty under it."""
    return 2 * sum(b in ("", a) for a, b in pairwise(cells)) >= len(cells) and any(cells)


def grouping_columns(columns: Sequence[Sequence[str]], names: Sequence[str], roles: Roles) -> list[int]:
    """Those that name a row's document: by their heading, or by standing before the sentence's number."""
    free = (i for i in range(len(columns)) if i not in roles.values())
    return [
        i
        for i in free
        if (names and named_role(names[i]) == "doc")
        or (i < roles.get("sentence", 0) and _in_runs(columns[i]))
    ]


def is_prose(cells: Sequence[str]) -> bool:
    """Whether most cells that have anything hold a text, and not one word."""
    filled = [cell for cell in cells if cell]
    long = (
        len(c.split(maxsplit=_MOST_WORDS)) > _MOST_WORDS
        or len(c) > _MOST_CHARACTERS
        or _UNSPACED_TEXT.search(c)
        for c in filled
    )
    return 2 * sum(map(bool, long)) > len(filled)


def _head_column(columns: Sequence[Sequence[str]]) -> int | None:
    """Numbers with 0 among them, before relations: where CoNLL-X has them, or with `root` beside the 0."""
    for i, (heads, deprels) in enumerate(pairwise(columns)):
        shaped = i > 1 and "0" in heads and kind(heads) == "number" and kind(deprels) == "other"
        if shaped and (i == _CONLL_X_HEAD or deprels[heads.index("0")].lower() == "root"):
            return i
    return None


def _whole_tree(named: list[str | None], columns: Sequence[Sequence[str]]) -> list[str | None]:
    """Heads are numbers, and relations need heads. `deps` are relations in spaCy, but a graph in CoNLL-U."""
    if not any(role == "head" and kind(cells) != "other" for role, cells in zip(named, columns, strict=True)):
        return ["_" if role in ("head", "deprel", "dep") else role for role in named]
    return [("_" if "deprel" in named else "deprel") if role == "dep" else role for role in named]


def _word_column(columns: Sequence[Sequence[str]], named: list[str | None], kinds: list[str]) -> int | None:
    free = [i for i, role in enumerate(named) if role is None]
    worded = [i for role in ("word", "text") for i in range(len(named)) if named[i] == role]
    if not worded and "sentence" in named and len(set(columns[named.index("sentence")])) > 1 and not free:
        return named.index("sentence")  # it lists the words, and is no sentence number
    return next(iter(worded or [i for i in free if kinds[i] == "other"] or free), None)


def _role_by_cells(
    i: int, word: int, columns: Sequence[Sequence[str]], names: Sequence[str], kinds: list[str]
) -> str:
    """Numbers are entity tags if no others are. Text is a lemma, notes after the entities, or else XPOS."""
    if kinds[i] == "number":
        return (
            "_" if "ner" in kinds or ("pos" in names[i].lower() if names else i < len(kinds) - 1) else "ner"
        )
    if kinds[i] != "other":
        return kinds[i]
    if _resembles(columns[i], columns[word]):
        return "lemma"
    return "_" if not names and "ner" in kinds[word + 1 : i] else "xpos"


def _one_column_each(
    stream: Source, line: int, columns: Sequence[Sequence[str]], found: dict[str, list[int]]
) -> Roles:
    roles = {role: own[0] for role, own in found.items()}
    for role, own in found.items():
        if other := next((i for i in own if columns[i] != columns[own[0]]), None):
            readings = (_as_option(roles | {role: i}, len(columns)) for i in (own[0], other))
            raise stream.error(
                line,
                f"columns {own[0] + 1} ({columns[own[0]][0]!r}) and {other + 1} ({columns[other][0]!r}) "
                f"could each be the {role}; choose with {' or '.join(readings)}",
            )
    return roles


def _as_option(roles: Roles, width: int) -> str:
    at = {i: role for role, i in roles.items()}
    return "--columns " + ",".join(at.get(i, "_") for i in range(width))


def kind(cells: Sequence[str]) -> str:
    """What a column holds: `ner`, `chunk`, `upos`, `feats`, `number`, `other`, or `_` for nothing.

    A column of tags with a few bad ones is still that kind, so that the bad ones get their message.
    """
    counts = Counter(cells)
    for blank in BLANK:
        del counts[blank]

    def mostly(test: Callable[[str], bool]) -> bool:
        return 2 * sum(n for label, n in counts.items() if test(label)) >= counts.total()

    if counts.keys() <= {"-", "-X-"}:
        return "_"
    if "o" in counts and all(is_tag(label.upper()) for label in counts):
        counts = Counter(cell.upper() for cell in cells if cell not in BLANK)
    if mostly(is_tag) or counts["O"] == max(counts.values()) > 1:
        labels = {label[2:] for label in counts if label != "O"}
        return "chunk" if 2 * len(labels & _PHRASES) > len(labels) else "ner"
    if counts.keys() <= UPOS:
        return "upos"
    if mostly(is_features) or (mostly(lambda label: label.isupper()) and _bundled(counts)):
        return "feats"
    return "number" if all(label.lstrip("-").isdigit() for label in counts) else "other"


def _bundled(labels: Counter[str]) -> bool:
    return sum(";" in label.strip(";") for label in labels) >= _BUNDLE_SHARE * len(labels)


def _numbering(cells: Sequence[str]) -> str | None:
    """`id` if the cells count the words of each sentence, `sentence` if they count the sentences."""
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 10 else -2 for cell in cells]
    pairs = list(pairwise(numbers))
    if all(0 <= a <= b for a, b in pairs) and any(numbers[0] != a == b for a, b in pairs):
        return "sentence"
    steps = 1 + sum(b in (numbers[0], a + 1) for a, b in pairs)
    return "id" if numbers[0] in (0, 1) and steps >= _COUNTING_SHARE * len(cells) else None


def _resembles(lemmas: Sequence[str], words: Sequence[str]) -> bool:
    """Whether most cells begin or end as their word does. Punctuation is often its own tag, so is no clue."""
    pairs = [(a.lower(), b.lower()) for a, b in zip(lemmas, words, strict=True) if a not in BLANK]
    alike = [a[:2] == b[:2] or a[-3:] == b[-3:] for a, b in pairs if b[:1].isalpha()]
    return 2 * sum(alike) >= len(alike) > 0
