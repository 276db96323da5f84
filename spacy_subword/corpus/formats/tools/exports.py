"""JSON values that wrap their records: Label Studio's tasks, spaCy 2's corpora, a UIMA CAS, and others."""

from collections.abc import Iterator
from typing import Any

from spacy_subword.corpus.formats.stream import Source
from spacy_subword.corpus.formats.tools.cas import json_records

Record = dict[str, Any]

_WRAPPERS = ("annotations", "data", "examples", "records", "sentences")


def unwrap(source: Source, line: int, value: Any) -> Iterator[Record]:
    """The plain records in a value."""
    match value:
        case {"text": _} | {"tokens": _}:
            yield value
        case [str(text), dict(notes)]:  # as in spaCy's examples
            yield {"text": text, **notes}
        case {"data": dict()}:
            yield from _task(source, line, value)
        case {"%FEATURE_STRUCTURES": _} | {"_views": _, "_referenced_fss": _}:
            yield from json_records(source, line, value)
        case {"paragraphs": list(paragraphs)}:
            yield from (_spacy_sentence(own) for paragraph in paragraphs for own in paragraph["sentences"])
        case {"rows": [{"row": _}, *_] as rows}:  # from Hugging Face's viewer
            names = {own["name"]: class_names(own["type"]) for own in value.get("features", ())}
            yield from (with_names(row["row"], names) for row in rows)
        case dict():
            lists = [value[key] for key in _WRAPPERS if _lists_records(value.get(key))]
            for item in lists[0] if lists else ():
                if item is not None:  # NER Annotator's mark for a text that was skipped
                    yield from unwrap(source, line, item)
            yield from [value] * (not lists)
        case _:
            raise source.error(line, "each record must be one whole JSON object")


def _lists_records(value: Any) -> bool:
    match next(filter(None, value), None) if isinstance(value, list) else None:
        case {"start": _} | {"start_offset": _}:
            return False
        case [str(), dict()] | {"text": _} | {"tokens": _}:
            return True
    return False


def class_names(feature: Any) -> list[str] | None:
    """The labels that Hugging Face's description of a column gives to its numbers."""
    match feature:
        case {"names": list(names)}:
            return names
        case {"feature": inner} | [inner]:
            return class_names(inner)
    return None


def with_names(record: Record, names: dict[str, list[str] | None]) -> Record:
    for key, own in names.items():
        if own and isinstance(values := record.get(key), list):
            record[key] = [own[n] if type(n) is int and 0 <= n < len(own) else n for n in values]
    return record


def _task(source: Source, line: int, task: Record) -> Iterator[Record]:
    """Of Label Studio's annotations, the one marked as ground truth, or else the last."""
    record = {key: task[key] for key in ("id", "meta") if task.get(key)} | task["data"]
    given = task.get("annotations", task.get("completions"))
    if (
        given is None and (given := task.get("predictions")) and not source.raw
    ):  # a file to import, not an export
        source.say_once(line, "the entities are a model's predictions, which no one has checked")
    if source.raw or not given:
        yield record
    elif kept := [own for own in given if not own.get("was_cancelled") and not own.get("skipped")]:
        source.leave_out("other annotation", len(kept) - 1)
        source.leave_out("cancelled annotation", len(given) - len(kept))
        results = next((own for own in kept if own.get("ground_truth")), kept[-1])["result"]
        spans = [result["value"] for result in results if "labels" in result.get("value", ())]
        source.leave_out("non-span result", len(results) - len(spans))
        source.leave_out("unlabelled span", sum(not span["labels"] for span in spans))
        yield record | {"spans": [span for span in spans if span["labels"]]}
    else:
        source.leave_out("cancelled task")


def _spacy_sentence(sentence: Record) -> Record:
    """spaCy 2 gives each head as a distance, and `-` for a missing tag."""
    tokens = sentence["tokens"]
    keys = {
        "tokens": "orth",
        "lemmas": "lemma",
        "upos": "pos",
        "xpos": "tag",
        "feats": "morph",
        "ner_tags": "ner",
    }
    record: Record = {name: [token.get(key) for token in tokens] for name, key in keys.items()}
    record["xpos"] = [None if tag == "-" else tag for tag in record["xpos"]]
    if any(token.get("dep") for token in tokens):
        record["heads"] = [token["head"] and i + token["head"] for i, token in enumerate(tokens, 1)]
        record["deprels"] = [token["dep"] if token["head"] else "root" for token in tokens]
    if any("space" in token for token in tokens):
        record["spaces"] = [bool(token.get("space")) for token in tokens]
    return {key: values for key, values in record.items() if set(values) != {None}} | {"unknown_starts": []}
