"""Records, from JSON, Parquet or a table: lists of words and tags, or a text and its spans."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from spacy_subword.corpus.formats.build import UNWRITABLE, Builder
from spacy_subword.corpus.formats.offsets import possible_starts
from spacy_subword.corpus.formats.roles import choose_roles, is_prose, named_role
from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.formats.tools.prodigy import BINARY, accepted, merged
from spacy_subword.corpus.formats.tools.spans import SpanReader, is_flat, span_keys
from spacy_subword.corpus.options import LAYER_ROLES
from spacy_subword.corpus.reshape import space_multiwords, spaces_in, without_whitespace
from spacy_subword.corpus.sentence import Multiword, Passage, Sentence
from spacy_subword.text.entities import is_tag

Record = dict[str, Any]

TEXT_KEYS = ("text", "data", "sentence", "content")
_ANNOTATION_ID = re.compile("annotation[_ ]?id", re.IGNORECASE)
_LAYER_ROLES = {*LAYER_ROLES, "word"}
_SAMPLE_RECORDS = 2000
#: Keys that are read, or that say nothing once the record is a sentence.
_OWN_KEYS = frozenset({"tokens", "spaces", "multiwords", "unknown_starts", "guessed_cuts", BINARY})
#: Keys under which `convert` keeps the rest of a CoNLL-U file.
_NOTE_KEYS = frozenset({"comments", "misc", "enhanced", "multiword_misc"})


def read_records(
    source: Source, records: Iterable[tuple[int, Record]], *, text_key: str | None = None
) -> Iterator[Sentence | Passage]:
    """For a pipeline, a record that lists no words is given as its text."""
    rest = accepted(source, records)
    head = list(islice(rest, 1 if source.slow else _SAMPLE_RECORDS))
    reader = _Reader(source, head, text_key)
    for line, record in chain(head, rest) if source.raw else merged(head, rest):
        try:
            item = reader(line, record)
        except ValueError as error:
            raise error if type(error) is not ValueError else source.error(line, str(error)) from None
        if isinstance(item, Passage) or item.words:
            yield item
        else:
            source.leave_out("empty record")


class _Reader:
    def __init__(self, source: Source, head: list[tuple[int, Record]], text_key: str | None) -> None:
        self._source, self._spans = source, SpanReader(source)
        listed = [(line, record) for line, record in head if _words(source, record)]
        self._lists = _Lists(source, listed) if listed else None
        self._has_spans = any(record[key] for _, record in head for key in span_keys(record))
        if self._has_spans and not listed and not source.raw:
            source.say("entities taken from character offsets")
        given = text_key or source.options.name_of("text") or source.options.name_of("word")
        self._text_keys = [given] if given and not listed else list(TEXT_KEYS)
        if not given and not listed and not any(self._text_key(record) for _, record in head):
            self._text_keys += _only_prose(source, [record for _, record in head])

    def __call__(self, line: int, record: Record) -> Sentence | Passage:
        source, key, words = self._source, self._text_key(record), _words(self._source, record)
        text: str = key and (record[key] or "")
        if key is None and words is None:
            raise ValueError(
                f'no "tokens" or "text" among {list(record)[:20]}; name the key with --columns word=KEY'
            )
        taken = {key, *span_keys(record)}
        if words:
            self._lists = self._lists or _Lists(source, [(line, record)])
            sentence = self._lists.sentence(line, record, text)
            taken.update(self._lists.keys.values())
            if text and sentence.entities is None and not source.raw:
                sentence = self._spans.onto(sentence, line, record, text)
        elif source.raw:
            if UNWRITABLE.search(text or "") and UNWRITABLE.search("".join(text.split())):
                raise ValueError("the text holds a NUL character or half of a surrogate pair")
            return Passage(text or "", notes=_notes(record, taken))
        else:
            sentence = self._spans.sentence(line, record, text or "")
            if sentence.entities is None and self._has_spans and sentence.words:
                if _omits_empty_lists(record):
                    sentence.entities = []
                else:
                    source.say_once(line, "a record has no list of spans, so its entities count as unknown")
        if record.get(BINARY) and sentence.entities is not None:
            inside = {i for start, end, _ in sentence.entities for i in range(start, end)}
            sentence.unknown_entities = tuple(i for i in range(len(sentence.words)) if i not in inside)
            source.say_once(line, "Prodigy's records are yes-or-no answers, so other words' tags are unknown")
        if source.notes:
            sentence.notes = _notes(record, taken) | self._spans.other_fields(record, sentence, text)
            if source.raw and text:
                sentence.notes["text"] = text
        return sentence

    def _text_key(self, record: Record) -> Any:
        """A key with a string, or else one that is null, as in an empty row of a data frame."""
        keys = [key for key in self._text_keys if key in record]
        texts = (key for key in keys if isinstance(record[key], str))
        return next(chain(texts, (key for key in keys if record[key] is None)), None)


def _only_prose(source: Source, records: list[Record]) -> list[str]:
    """The key of the texts, under any name, if only one could be."""
    columns: dict[str, list[str]] = {}
    for record in records:
        for key, value in record.items():
            if isinstance(value, str) and value:
                columns.setdefault(key, []).append(value)
    keys = [key for key in columns if key.lower() in TEXT_KEYS] or [
        k for k in columns if is_prose(columns[k])
    ]
    if len(keys) == 1:
        source.say(f"texts taken from {keys[0]!r}")
    return keys if len(keys) == 1 else []


def _omits_empty_lists(record: Record) -> bool:
    """Whether someone annotated the record in Prodigy or Label Studio."""
    return "answer" in record or any(record[key] for key in record if _ANNOTATION_ID.fullmatch(key))


def _notes(record: Record, taken: set[Any]) -> dict[str, Any]:
    """The fields that were not read. A list that `--columns` skipped must not be read next time either."""
    return {
        f"column_{key}" if isinstance(value, list) and named_role(key) in _LAYER_ROLES else key: value
        for key, value in record.items()
        if key not in taken and not (key in _OWN_KEYS and isinstance(value, list | bool | None))
    }


def _words(source: Source, record: Record) -> list[Any] | None:
    given = source.options.name_of("word")
    for key, value in record.items():
        if isinstance(value, list) and (key == given if given else named_role(key) in ("word", "text")):
            return value if is_flat(value) else None
    return None


def _cells(values: list[Any]) -> list[str]:
    if set(map(type, values)) == {str}:
        return values.copy()
    return [value if type(value) is str else "" if value is None else str(value) for value in values]


class _Lists:
    """Makes sentences of records that have a list for each layer."""

    def __init__(self, source: Source, sample: list[tuple[int, Record]]) -> None:
        self._source = source
        lengths = [len(_words(source, record) or ()) for _, record in sample]
        fits: Counter[str] = Counter()
        for length, (_, record) in zip(lengths, sample, strict=True):
            for key, value in record.items():
                if isinstance(value, list) and value and is_flat(value):
                    known = (
                        named_role(key) not in (None, "tag") or key.endswith("tags") or is_tag(str(value[0]))
                    )
                    fits[key] += 1 if known or len(value) == length else -1
        keys = [
            key
            for key, count in fits.items()
            if count >= 0 and (key == "tokens" or key not in _OWN_KEYS | _NOTE_KEYS)
        ]
        keys = [key for key in keys if not key.startswith("column_") and not key.endswith("_confidence")]
        columns = []
        for key in keys:
            column: list[str] = []
            for length, (_, record) in zip(lengths, sample, strict=True):
                own = _cells(record[key]) if isinstance(record.get(key), list) else []
                column += (own + [""] * length)[:length]
            columns.append(column)
        if "feats" in keys and any(cell.startswith("{'") for cell in columns[keys.index("feats")]):
            raise source.error(
                sample[0][0],
                "this is Hugging Face's copy of a UD treebank, which lists multiword tokens as words; "
                "`spacy-subword fetch` gets the treebank itself",
            )
        roles = choose_roles(source, sample[0][0], columns, keys)
        self.keys = {role: keys[i] for role, i in roles.items() if role not in ("id", "sentence", "misc")}
        self._build = Builder(source, {role: columns[i] for role, i in roles.items()}, underscore_tags=True)

    def sentence(self, line: int, record: Record, text: str | None) -> Sentence:
        words = [word.strip(" ") or word for word in _cells(_words(self._source, record) or [])]
        cells = {"word": [word if not word.isspace() else "_" for word in words]}
        for role, key in self.keys.items():
            if role != "word" and (values := record.get(key)) is not None:
                if not isinstance(values, list) or not is_flat(values):
                    raise ValueError(f"{key!r} must be a list with a value for each word")
                if len(values) != len(words):
                    raise ValueError(f"{len(words)} words, but {len(values)} values in {key!r}")
                cells[role] = _cells(values)
        if "head" in cells and "deprel" in cells:
            cells["head"], cells["deprel"] = _numbered_from_one(cells["head"], cells["deprel"])
        sentence = self._build([line] * len(words), cells)
        sentence.words = words
        sentence.guessed_cuts = record.get("guessed_cuts") is True
        if isinstance(starts := record.get("unknown_starts"), list):
            sentence.unknown_starts = tuple(
                sorted({i for i in starts if type(i) is int and 0 < i < len(words)})
            )
        elif "spaces" not in record and not sentence.heads:
            sentence.unknown_starts = possible_starts(words)
        sentence.multiwords = _multiwords(record, len(words))
        if isinstance(spaces := record.get("spaces"), list) and len(spaces) == len(words):
            sentence.spaces = list(map(bool, spaces))
        sentence = without_whitespace(sentence)
        if sentence.spaces is None and text:
            sentence.spaces = spaces_in(text, sentence)
        space_multiwords(sentence, sentence.multiwords)
        return sentence


def _numbered_from_one(heads: list[str], deprels: list[str]) -> tuple[list[str], list[str]]:
    """spaCy counts words from 0, and a root is its own head, called `ROOT`."""
    roots = [i for i, deprel in enumerate(deprels) if deprel == "ROOT"]
    own = roots and all(heads[i] == str(i) for i in roots) and (roots != [0] or "0" in heads[1:])
    if not own:
        return heads, deprels
    heads = [str(int(head) + 1) if head.isdecimal() and len(head) < 10 else head for head in heads]
    for i in roots:
        heads[i], deprels[i] = "0", "root"
    return heads, deprels


def _multiwords(record: Record, length: int) -> list[Multiword]:
    tokens, free = [], 0
    items = record.get("multiwords")
    for item in items if isinstance(items, list) else ():
        match item:
            case [int(start), int(end), str(form)] if (
                free <= start < end - 1 < length and form.strip() and not UNWRITABLE.search(form)
            ):
                tokens.append(Multiword(start, end, form))
                free = end
            case _:
                raise ValueError(f"{item!r} is not the start, end and form of a multiword token")
    return tokens
