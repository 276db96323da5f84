"""The reader of JSON lines: lists of words and tags, as from Hugging Face, or a text and its spans."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from spacy_subword.corpus.formats.build import UNWRITABLE, Builder
from spacy_subword.corpus.formats.offsets import from_offsets, possible_starts
from spacy_subword.corpus.formats.roles import choose_roles, named_role
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.options import counted
from spacy_subword.corpus.reshape import space_multiwords, spaces_in, without_whitespace
from spacy_subword.corpus.sentence import Multiword, Sentence
from spacy_subword.text.entities import Span, is_tag

Record = dict[str, Any]

_TEXT_KEYS = ("text", "data", "sentence", "content")
_SPAN_KEYS = ("spans", "entities", "ents", "label", "labels")
_ARRAY = re.compile(r"\s*\[\s*(\{|$)")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def read_jsonl(stream: Stream, *, raw: bool = False) -> Iterator[Sentence | str]:
    """With `raw`, a record that lists no words is given as its text, for a pipeline to tokenize."""
    left_out: Counter[str] = Counter()
    records = _records(stream, left_out)
    head = list(islice(records, 2000))
    listed = [(line, record) for line, record in head if _words(stream, record)]
    lists = _Lists(stream, listed) if listed else None
    has_spans = any(_spans(record) for _, record in head)
    if has_spans and not lists:
        stream.say("entities taken from character offsets")

    for line, record in chain(head, records):
        text = _text(stream, record)
        try:
            if text and _NOT_TEXT.search(text):
                raise ValueError("the text holds a NUL character or half of a surrogate pair")
            if _words(stream, record):
                lists = lists or _Lists(stream, [(line, record)])
                sentence = lists.sentence(line, record, text)
                if sentence.entities is None and text and (has_spans or _spans(record)):
                    words, sentence = sentence.words, _with_spans(sentence, record, text, left_out)
                    if sentence.words != words:
                        stream.say_once(
                            line, "the spans do not fit the words, which are split and lose any tags"
                        )
            elif text is None and _words(stream, record) is None:
                raise ValueError(
                    f'no "tokens" or "text" among {list(record)}; name the key with --columns word=KEY'
                )
            elif raw and text:
                yield text
                continue
            else:
                spans = _entities(record, left_out)
                if spans is None and has_spans and "answer" in record:  # Prodigy omits an empty list
                    spans = []
                sentence = from_offsets(text or "", spans, _token_cuts(record))
                if text and any(text[at - 1 : at + 1].isalnum() for at in _inner_edges(text, spans)):
                    stream.say_once(line, "an entity starts or ends inside a word, which is split there")
        except ValueError as error:
            raise error if type(error) is not ValueError else stream.error(line, str(error)) from None
        if sentence.words:
            yield sentence
        else:
            left_out["empty record"] += 1
    for what, count in left_out.items():
        stream.say(f"left out {counted(count, what)}")


def _records(stream: Stream, left_out: Counter[str]) -> Iterator[tuple[int, Record]]:
    for number, line in stream:
        if not line.strip():
            continue
        if _ARRAY.match(line):
            raise stream.error(
                number, "this is a JSON array; put one record on each line, as `jq -c .[]` does"
            )
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = (
                f"{error.msg} at character {error.pos + 1}"
                if isinstance(error, json.JSONDecodeError)
                else error
            )
            raise stream.error(number, f"each line must be one whole JSON object ({cause})") from None
        match record:
            case [str(text), dict(notes)]:  # as in spaCy's examples
                record = {"text": text, **notes}
        if not isinstance(record, dict):
            raise stream.error(number, "each line must be one whole JSON object")
        if record.get("answer") in ("reject", "ignore"):
            left_out["rejected record" if record["answer"] == "reject" else "ignored record"] += 1
        else:
            yield number, record


def _given(stream: Stream, role: str) -> str | None:
    return dict(stream.options.column_list).get(role) or None


def _words(stream: Stream, record: Record) -> list[Any] | None:
    given = _given(stream, "word")
    for key, value in record.items():
        if isinstance(value, list) and (key == given if given else named_role(key) in ("word", "text")):
            return value if _is_flat(value) else None
    return None


def _text(stream: Stream, record: Record) -> str | None:
    keys = (_given(stream, "word") or "", *_TEXT_KEYS)
    return next((record[key] for key in keys if isinstance(record.get(key), str)), None)


def _is_flat(values: list[Any]) -> bool:
    return set(map(type, values)).isdisjoint((dict, list))


def _cells(values: list[Any]) -> list[str]:
    return [value if type(value) is str else "" if value is None else str(value) for value in values]


class _Lists:
    """Makes sentences of records that have a list for each layer."""

    def __init__(self, stream: Stream, sample: list[tuple[int, Record]]) -> None:
        self._stream = stream
        lengths = [len(_words(stream, record) or ()) for _, record in sample]
        fits: Counter[str] = Counter()
        for length, (_, record) in zip(lengths, sample, strict=True):
            for key, value in record.items():
                if isinstance(value, list) and value and _is_flat(value):
                    known = (
                        named_role(key) not in (None, "tag") or key.endswith("tags") or is_tag(str(value[0]))
                    )
                    fits[key] += 1 if known or len(value) == length else -1
        keys = [key for key, count in fits.items() if count >= 0 and key not in ("spaces", "unknown_starts")]
        columns = []
        for key in keys:
            column: list[str] = []
            for length, (_, record) in zip(lengths, sample, strict=True):
                own = _cells(record[key]) if isinstance(record.get(key), list) else []
                column += (own + [""] * length)[:length]
            columns.append(column)
        roles = choose_roles(stream, sample[0][0], columns, keys)
        self._keys = {role: keys[i] for role, i in roles.items() if role not in ("id", "sentence", "misc")}
        self._build = Builder(stream, {role: columns[i] for role, i in roles.items()}, underscore_tags=True)

    def sentence(self, line: int, record: Record, text: str | None) -> Sentence:
        words = _cells(_words(self._stream, record) or [])
        cells = {"word": [word if not word.isspace() else "_" for word in words]}
        for role, key in self._keys.items():
            if role != "word" and (values := record.get(key)) is not None:
                if not isinstance(values, list) or not _is_flat(values):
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


def _spans(record: Record) -> list[Any] | None:
    """The first list of spans. doccano also uses `label` for the classes of a whole text."""
    lists = [record[key] for key in _SPAN_KEYS if isinstance(record.get(key), list)]
    return next((own for own in lists if not _is_flat(own)), [] if [] in lists else None)


def _entities(record: Record, left_out: Counter[str]) -> list[Span] | None:
    if (items := _spans(record)) is None:
        return None
    spans = []
    for item in items:
        match item:
            case {"answer": "reject" | "ignore"}:
                left_out["rejected span"] += 1
            case (
                [int(start), int(end), str(label)]
                | {"start": int(start), "end": int(end), "label": str(label)}
                | {"start": int(start), "end": int(end), "labels": [str(label)]}
                | {"start_offset": int(start), "end_offset": int(end), "label": str(label)}
            ) if is_tag(f"B-{label.strip()}") and not UNWRITABLE.search(label):
                spans.append((start, end, label.strip()))
            case _:
                raise ValueError(
                    f"the span {str(item)[:80]} needs whole numbers as start and end, and a label"
                )
    return spans


def _inner_edges(text: str, spans: list[Span] | None) -> list[int]:
    return [at for start, end, _ in spans or () for at in (start, end) if 0 < at < len(text)]


def _token_cuts(record: Record) -> list[int] | None:
    """The edges of Prodigy's tokens."""
    cuts: list[int] = []
    tokens = record.get("tokens")
    for token in tokens if isinstance(tokens, list) else ():
        match token:
            case {"start": int(start), "end": int(end)}:
                cuts += (start, end)
    return cuts or None


def _with_spans(sentence: Sentence, record: Record, text: str, left_out: Counter[str]) -> Sentence:
    """Add entities from offsets to listed words. If that changes the words, other layers no longer fit."""
    if (spans := _entities(record, left_out)) is None:
        return sentence
    cuts = [0]
    for word in sentence.words:
        if (start := text.find(word, cuts[-1])) < 0:
            raise ValueError(f"the word {word!r} is not in the text, so the spans cannot be placed")
        cuts += (start, start + len(word))
    placed = from_offsets(text, spans, cuts)
    if placed.words == sentence.words:
        sentence.entities = placed.entities
        return sentence
    return placed
