"""Columns of strings to checked sentences: what `_` means in each layer, and which labels are legal."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from spacy_subword.corpus.formats.offsets import flat_spans
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.labels import UPOS, is_features, sort_bundle, sort_features
from spacy_subword.corpus.sentence import Column, Entity, Sentence
from spacy_subword.corpus.trees import fault
from spacy_subword.memo import Memo
from spacy_subword.text.entities import is_tag, to_spans

#: The cells of each column, by role.
Cells = Mapping[str, Sequence[str]]

BLANK = frozenset({"_", ""})
#: What no cell of a corpus can hold.
UNWRITABLE = re.compile("[\t\r\n\0\ud800-\udfff]")
#: In a file that writes `O`. spaCy's own mark is `-`.
_UNKNOWN = frozenset({"_", "-"})
#: What taggers and corpora put for no lemma. All but the first two can also be real ones.
_PLACEHOLDERS = ("<unknown>", "<unk>", "--", "-", "*", "?")
_MANY_WORDS = 3
_NO_TREES = "to read the file without its trees, leave the heads out of --columns"
_TEXT_ROLES = frozenset({"word", "lemma"})


def _checking(convert: Callable[[str], Any]) -> Memo[str, Any]:
    """Converts each distinct label once."""

    def check(label: str) -> str | None:
        if UNWRITABLE.search(label):
            raise ValueError(f"the label {label[:40]!r} holds a tab, a line break or a broken character")
        return convert(unicodedata.normalize("NFC", label))

    return Memo(check, 100_000)


class Builder:
    """Makes the sentences of one file.

    Whether `_` is a value or a gap depends on the rest of the file, so the builder starts from a sample of
    it. `underscore_tags` makes `_` an XPOS like any other, as it is where a file gives one tag a word.
    """

    def __init__(self, stream: Source, sample: Cells, *, underscore_tags: bool = False) -> None:
        self._stream = stream
        found = {role: set(cells) - BLANK for role, cells in sample.items()}
        self._filled = {role for role, labels in found.items() if labels}
        features = found.get("feats", set())
        #: Whether the FEATS column holds UniMorph bundles.
        self.bundles = 2 * sum("=" in label for label in features) < len(features)
        if self.bundles:
            instead = ", in place of the XPOS column" if "xpos" in self._filled else ""
            stream.say(f"the features are not UD's, so they are read as XPOS tags{instead}")
        self._underscore_tags = underscore_tags and "xpos" in self._filled

        names = stream.options.labels
        self._names = {str(i): name.strip() for i, name in enumerate(names.split(","))} if names else {}
        tags = {self._names.get(tag, tag) for tag in found.get("ner", ())}
        self._writes_outside = "O" in tags or "o" in tags
        self._bare_labels = not any(is_tag(_capital_prefix(tag)) for tag in tags - {"O", "o"})
        self._spellings = {tag.lower(): tag for tag in sorted(tags) if is_tag(tag)}
        self._no_lemma = BLANK | _placeholders(sample.get("word", ()), sample.get("lemma", ()))
        if marks := sorted(self._no_lemma - BLANK & found.get("lemma", set())):
            stream.say(f"the lemma {' or '.join(marks)} stands for no lemma, so it counts as missing")
        self._checked = {
            "upos": _checking(self._upos),
            "xpos": _checking(self._xpos),
            "feats": _checking((lambda bundle: sort_bundle(bundle) or None) if self.bundles else self._feats),
            "ner": _checking(self._tag),
            "head": _checking(_head),
            "deprel": _checking(lambda label: None if label in BLANK else label),
        }

    def __call__(self, lines: Sequence[int], cells: Cells) -> Sentence:
        """`lines` has the line number of each word."""
        words = list(cells["word"])
        if not all(map(str.strip, words)):
            raise self._stream.error(lines[[word.strip() for word in words].index("")], "the word is empty")
        for role in _TEXT_ROLES.intersection(cells):
            if not (text := "".join(cells[role])).isprintable() and UNWRITABLE.search(text):
                line = next(n for n, cell in zip(lines, cells[role], strict=True) if UNWRITABLE.search(cell))
                raise self._stream.error(line, f"the {role} holds a tab, a line break or a broken character")
        sentence = Sentence(words)
        if self._has("lemma", cells):
            sentence.lemmas = self._lemmas(words, cells["lemma"])
        if self._has("upos", cells):
            sentence.upos = self._column("upos", lines, cells)
        if self.bundles and "feats" in cells:
            sentence.xpos = self._column("feats", lines, cells)
        else:
            if self._has("xpos", cells):
                sentence.xpos = self._column("xpos", lines, cells)
            if self._has("feats", cells):
                sentence.feats = self._features(lines, cells, sentence.upos)
        if self._has("ner", cells):
            self._add_entities(sentence, lines, cells["ner"])
        if "head" in cells:
            self._add_tree(sentence, lines, cells)
        return sentence

    def _has(self, role: str, cells: Cells) -> bool:
        """Whether this sentence has the column, and the file so far has anything in it."""
        if role not in self._filled and not BLANK.issuperset(cells.get(role, ())):
            self._filled.add(role)
        return role in cells and role in self._filled

    def _convert(self, role: str, lines: Sequence[int], labels: Sequence[str]) -> list[Any]:
        values: list[Any] = []
        try:
            values += map(self._checked[role].__getitem__, labels)
        except ValueError as error:
            raise self._stream.error(lines[len(values)], str(error)) from None
        return values

    def _column(self, role: str, lines: Sequence[int], cells: Cells) -> Column | None:
        return _unless_empty(self._convert(role, lines, cells[role]))

    def _lemmas(self, words: list[str], lemmas: Sequence[str]) -> Column | None:
        if self._no_lemma.isdisjoint(lemmas):
            return list(lemmas)
        missing = self._no_lemma - {"_"} if self._stream.options.underscore_lemmas else self._no_lemma
        pairs = zip(words, lemmas, strict=True)
        return _unless_empty(
            [lemma if lemma == word or lemma not in missing else None for word, lemma in pairs]
        )

    def _features(self, lines: Sequence[int], cells: Cells, upos: Column | None) -> Column | None:
        """`_` is no features, except on a word that was left without a UPOS too."""
        features = self._convert("feats", lines, cells["feats"])
        if "upos" in self._filled and (upos is None or None in upos):
            tags = upos or [None] * len(features)
            features = [own or (tag and "") for own, tag in zip(features, tags, strict=True)]
        return _unless_empty(features)

    def _add_entities(self, sentence: Sentence, lines: Sequence[int], tags: Sequence[str]) -> None:
        """Blanks are `O` in a file that never writes it, and unknown in one that does."""
        if self._writes_outside and BLANK.issuperset(tags):
            self._stream.say_once(lines[0], "a sentence has no entity tags, so its entities count as unknown")
            return
        checked = self._convert("ner", lines, tags)
        if "\t" in "".join(checked):
            stacks = [tag.split("\t") for tag in checked]
            levels = (
                [own[n] if n < len(own) else "O" for own in stacks] for n in range(max(map(len, stacks)))
            )
            spans = flat_spans(self._stream, [span for level in levels for span in to_spans(level)])
        else:
            spans = to_spans(checked)
        sentence.entities = [Entity(a, b, self._stream.label(lines[a], label)) for a, b, label in spans]
        if self._writes_outside and not _UNKNOWN.isdisjoint(tags):
            unknown = sentence.unknown_entities = tuple(i for i, tag in enumerate(tags) if tag in _UNKNOWN)
            self._stream.say_once(lines[unknown[0]], "a word has no entity tag, which counts as unknown")

    def _add_tree(self, sentence: Sentence, lines: Sequence[int], cells: Cells) -> None:
        """Some tools put 0 for every head, where they have no tree."""
        heads = self._convert("head", lines, cells["head"])
        deprels = self._column("deprel", lines, cells) if "deprel" in cells else None
        if not any(heads) and (0 not in heads or not deprels or (len(heads) > 1 and None not in heads)):
            return
        if found := fault(heads):
            raise self._stream.error(lines[found[0]], f"{found[1]}; {_NO_TREES}")
        sentence.heads, sentence.deprels = heads, deprels

    def _upos(self, label: str) -> str | None:
        if label not in UPOS and label not in BLANK:
            raise ValueError(f"{label!r} is not a UPOS tag; other tag sets go in XPOS (xpos in --columns)")
        return None if label in BLANK else label

    def _xpos(self, label: str) -> str | None:
        return None if label == "_" and not self._underscore_tags else label or None

    def _feats(self, label: str) -> str:
        if label not in BLANK and not is_features(label):
            raise ValueError(f"{label!r} is not a set of features such as Case=Nom|Number=Sing")
        return sort_features(label)

    def _tag(self, label: str) -> str:
        """Stacked tags, `B-ORG|B-LOC`, come back with tabs between them."""
        tag = self._names.get(label, label)
        if is_tag(tag):
            return tag.replace("|", "\t") if all(map(is_tag, tag.split("|"))) else tag
        if is_tag(_capital_prefix(tag)):
            return self._spellings.get(tag.lower(), tag.upper())
        if tag in ("_", "*", "-") or not (tag or self._writes_outside):
            return "O"
        if tag.lstrip("-").isdigit():
            if self._names:
                raise ValueError(f"--labels names the tags 0 to {len(self._names) - 1}, but not {tag}")
            raise ValueError(
                f"the entity tag {tag} is a number; name the tags in order, as in --labels O,B-PER,I-PER"
            )
        if self._bare_labels and len(tag) > 1 and tag[1] not in "-_" and tag.isidentifier():
            return f"I-{tag}"
        fault = f"{tag!r} is not an entity tag" if tag else "the entity tag is missing"
        raise ValueError(f"{fault}; a tag is O, or a label after B-, I-, E-, S-, L- or U-")


def _capital_prefix(tag: str) -> str:
    return tag[:1].upper() + tag[1:]


def _placeholders(words: Sequence[str], lemmas: Sequence[str]) -> set[str]:
    """The lemmas that are given to many words with nothing in common. TIGER gives `--` to punctuation."""
    owners: dict[str, set[str]] = {}
    for word, lemma in zip(words, lemmas, strict=False):
        if lemma in _PLACEHOLDERS and (word.strip("-–—") if lemma == "--" else word.isalnum()):
            owners.setdefault(lemma, set()).add(word)
    return {*_PLACEHOLDERS[:2], *(lemma for lemma, own in owners.items() if len(own) >= _MANY_WORDS)}


def _head(label: str) -> int | None:
    if label not in BLANK and not (label.isdecimal() and len(label) < 10):
        raise ValueError(
            f"the head {label[:20]!r} is not the number of a word, or 0 for the root; {_NO_TREES}"
        )
    return None if label in BLANK else int(label)


def _unless_empty(column: Column) -> Column | None:
    return None if column.count(None) == len(column) else column
