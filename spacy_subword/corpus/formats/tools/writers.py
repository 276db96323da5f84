"""Sentences for the next tool: vertical text, a table, and pre-annotations for Label Studio and INCEpTION."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, repeat
from typing import Any
from xml.sax.saxutils import escape

from spacy_subword.corpus import notes
from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.formats.stream import BOM
from spacy_subword.corpus.formats.tables.table import OWN_HEADINGS
from spacy_subword.corpus.reshape import surface_text
from spacy_subword.corpus.sentence import Place, Sentence
from spacy_subword.corpus.write import entity_offsets, misc_cells, place_fields

#: Sentences, each with the name that it gets if it has no id.
Named = Iterable[tuple[Sentence, str]]

_LAYERS = {own.role: own.field for own in WORD_ANNOTATIONS} | {"head": "heads", "deprel": "deprels"}
#: The columns of a table or of vertical text are settled on this many sentences.
_SAMPLE_SENTENCES = 1000
#: What a spreadsheet takes for a formula, or we for its escape. A lone sign or a number is neither.
_FORMULA = re.compile(r"=|'+[=+@-]|[+@-](?![0-9.,-]*$)|[+@-][0-9.,]+-")
_DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
_POS = f"{_DKPRO}.lexmorph.type.pos.POS"
_RESERVED = re.compile(r"[\\\[\]|_;*]|->")


def _labels(sentence: Sentence, confident: Iterable[str]) -> list[list[Any]]:
    """A column for each of `_LAYERS`, the entity tags and the confidences, with `None` for no value."""
    columns = [*(getattr(sentence, field) for field in _LAYERS.values()), sentence.entity_tags()]
    columns += [(sentence.confidences or {}).get(layer) for layer in confident]
    return [own or [None] * len(sentence.words) for own in columns]


def _sampled(named: Named) -> tuple[list[Sentence], Named]:
    head = list(islice(named := iter(named), _SAMPLE_SENTENCES))
    return [sentence for sentence, _ in head], chain(head, named)


def _confident(sample: list[Sentence]) -> list[str]:
    return list(dict.fromkeys(layer for sentence in sample for layer in sentence.confidences or ()))


def _document(sentence: Sentence) -> Any:
    return sentence.place.doc if sentence.place else (sentence.notes or {}).get("doc")


def to_table(named: Named, delimiter: str) -> Iterator[str]:
    """A word a row. Excel needs the byte-order mark to open a CSV file as UTF-8."""
    sample, named = _sampled(named)
    confident = _confident(sample)
    meta = list(dict.fromkeys(key for sentence in sample if sentence.place for key in sentence.place.meta))
    placed = ["start", "end"] * any(sentence.place and sentence.place.starts for sentence in sample)

    def text(rows: Iterable[Iterable[Any]]) -> str:
        csv.writer(buffer := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(rows)
        return buffer.getvalue()

    names = [*OWN_HEADINGS, *_LAYERS, "ner", *(f"{layer}_confidence" for layer in confident), "misc", *placed]
    yield BOM * (delimiter == ",") + text([[*names, *(f"meta.{notes.cell(key)}" for key in meta)]])
    for number, (sentence, _) in enumerate(named, 1):
        place = sentence.place or Place(None, {})
        feats = sentence.feats and ["_" if own == "" else own for own in sentence.feats]
        misc = misc_cells(replace(sentence, place=None, multiwords=[], confidences=None, xpos=None), None)[0]
        columns: list[Any] = [sentence.words, *_labels(replace(sentence, feats=feats), confident), misc]
        columns += [own or [None] * len(misc) for own in (place.starts, place.ends) if placed]
        first, last = [_as_text(_document(sentence)), number], [_as_text(place.meta.get(key)) for key in meta]
        rows = enumerate(zip(*columns, strict=True), 1)
        yield text([*first, i, *map(_as_text, row), *last] for i, row in rows)


def _as_text(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = notes.cell(value).strip() if isinstance(value, str) and value else value and notes.shown(value)
    return f"'{text}" if text and _FORMULA.match(text) else text


def to_vertical(named: Named) -> Iterator[str]:
    """The columns are fixed, so one corpus configuration serves. `<g/>` stands where there is no space."""
    sample, named = _sampled(named)
    confident = _confident(sample)
    names = ["word", *_LAYERS, "ner", *(f"{layer}_confidence" for layer in confident)]
    yield f"<!-- #vrt positional-attributes: {' '.join(names)} -->\n"
    closing, document = "", None
    for sentence, name in named:
        place, lines = sentence.place, []
        if not closing or (place.opens_document if place else _document(sentence) != document):
            fields = {"id": (document := _document(sentence))} | {
                k: v for k, v in (place.meta if place else {}).items() if k != "id"
            }
            lines = [closing + _tag("doc", fields), "<p>"]
        elif place and place.opens_paragraph:
            lines = ["</p>", "<p>"]
        closing = "</p>\n</doc>\n"
        where = {key: value for key, value in place_fields(sentence).items() if key in ("start", "end")}
        lines.append(_tag("s", {"id": notes.name_of(sentence, name), **where}))
        columns = [sentence.words, *_labels(sentence, confident)]
        rows = [
            escape("\t".join("_" if v in (None, "") else notes.cell(str(v)) for v in row))
            for row in zip(*columns, strict=True)
        ]
        for start, end, form in sentence.multiwords:
            rows[start] = f"{_tag('mwt', {'form': form})}\n{rows[start]}"
            rows[end - 1] += "\n</mwt>"
        lines += (
            row if space else f"{row}\n<g/>"
            for row, space in zip(rows, sentence.spaces or [True] * len(rows), strict=True)
        )
        yield "\n".join([*lines, "</s>\n"])
    yield closing


def _tag(name: str, fields: dict[str, Any]) -> str:
    pairs = (
        (re.sub(r"\W", "_", key), escape(notes.shown(value), {'"': "&quot;"}))
        for key, value in fields.items()
        if value is not None
    )
    return f"<{name}" + "".join(f' {key}="{value}"' for key, value in pairs) + ">"


def to_label_studio(named: Named) -> Iterator[str]:
    """A task for each sentence, with its entities as a prediction for Label Studio's own NER template."""
    opening = "["
    for sentence, name in named:
        results: list[dict[str, Any]] = []
        sure = (sentence.confidences or {}).get("entity")
        for n, (span, entity) in enumerate(
            zip(entity_offsets(sentence), sentence.entities or (), strict=True)
        ):
            value = {
                "start": span["start"],
                "end": span["end"],
                "text": span["text"],
                "labels": [span["label"]],
            }
            result = {
                "id": f"e{n}",
                "from_name": "label",
                "to_name": "text",
                "type": "labels",
                "value": value,
            }
            results.append(
                result | ({"score": sure[entity.start]} if sure and sure[entity.start] is not None else {})
            )
        prediction: dict[str, Any] = {"model_version": "spacy-subword", "result": results}
        if scores := [result["score"] for result in results if "score" in result]:
            prediction["score"] = min(scores)
        others = {key: value for key, value in (sentence.notes or {}).items() if key != "id"}
        data = others | {
            "text": surface_text(sentence),
            "sent_id": notes.name_of(sentence, name),
            **place_fields(sentence),
        }
        task = {"data": data, "predictions": [prediction] * (sentence.entities is not None)}
        yield f"{opening}\n{json.dumps(task, ensure_ascii=False, default=str)}"
        opening = ","
    yield "[]\n" if opening == "[" else "\n]\n"


def to_webanno(named: Named) -> Iterator[str]:
    """WebAnno TSV 3.3 with INCEpTION's built-in layers. Offsets count UTF-16 units through the whole file."""
    sample, named = _sampled(named)
    has = {
        field
        for field in (*_LAYERS.values(), "entities")
        if any(getattr(own, field) is not None for own in sample)
    }
    layers = [
        (f"T_SP={_POS}|PosValue|coarseValue", has & {"upos", "xpos", "heads"}),
        (f"T_SP={_DKPRO}.lexmorph.type.morph.MorphologicalFeatures|value", "feats" in has),
        (f"T_SP={_DKPRO}.ner.type.NamedEntity|identifier|value", "entities" in has),
        (f"T_SP={_DKPRO}.segmentation.type.Lemma|value", "lemmas" in has),
        (f"T_RL={_DKPRO}.syntax.type.dependency.Dependency|DependencyType|flavor|BT_{_POS}", "heads" in has),
    ]
    yield "#FORMAT=WebAnno TSV 3.3\n" + "".join(f"#{line}\n" for line, used in layers if used) + "\n"
    at = spans = 0
    for number, (sentence, _) in enumerate(named, 1):
        lemmas, upos, xpos, feats, heads, deprels, _ = _labels(sentence, ())
        entities = ["_\t_"] * len(sentence.words)
        for start, end, label in sentence.entities or ():
            mark = f"[{(spans := spans + 1)}]" if end - start > 1 else ""
            entities[start:end] = [f"*{mark}\t{_escaped(label)}{mark}"] * (end - start)
        rows, text = [], ""
        for i, (word, space) in enumerate(zip(sentence.words, sentence.spaces or repeat(True), strict=False)):
            arc = (
                f"{_escaped(deprels[i], '*')}\tbasic\t{number}-{heads[i] or i + 1}"
                if heads[i] is not None
                else "_\t_\t_"
            )
            tags = f"{_escaped(xpos[i], '*')}\t{_escaped(upos[i], '*')}"
            cells = zip(
                (tags, _escaped(feats[i]), entities[i], _escaped(lemmas[i]), arc), layers, strict=True
            )
            end = at + len(word.encode("utf-16-le")) // 2
            rows.append(
                f"{number}-{i + 1}\t{at}-{end}\t{_escaped(word)}\t"
                + "".join(f"{own}\t" for own, (_, used) in cells if used)
            )
            gap = space or i == len(sentence.words) - 1
            at, text = end + gap, text + word + " " * gap
        yield "\n".join(["", f"#Text={_escaped(text[:-1])}", *rows, ""])


def _escaped(value: str | None, missing: str = "_") -> str:
    return _RESERVED.sub(r"\\\g<0>", notes.cell(value)) if value else missing
