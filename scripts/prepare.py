"""Lay out a corpus for project.yml, whose commands need the same files whatever the source."""

import argparse
import shutil
import sys
from pathlib import Path

from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.sources import LANGUAGE, fetch_corpus
from spacy_subword.corpus.write import write_conllu
from spacy_subword.errors import InputError
from spacy_subword.files import replacing
from spacy_subword.training.data.holdout import hold_out

DEMO = "demo"


def prepare(treebank: str, data: str, lang: str, output: Path) -> None:
    """`data` is a user's own corpus, and comes before `treebank`. A `lang` equal to `treebank` is unset."""
    if data:
        source = Path(data)
    elif treebank == DEMO:
        source, lang = Path("assets"), "en" if lang == DEMO else lang
    else:
        source = Path("corpora", treebank)
        fetch_corpus(treebank, source)
    splits = _splits(source)
    if lang == treebank:
        if not (source / LANGUAGE).is_file():
            raise InputError(f"the language of {source} is not known: give --vars.lang")
        lang = (source / LANGUAGE).read_text("utf-8").strip()
    if source.resolve().is_relative_to(output.resolve()):
        raise InputError(f"{output} is written anew each time: keep {source} somewhere else")
    with replacing(output) as draft:
        draft.mkdir()
        for part in ("test", "dev"):
            if part not in splits:
                print(f"{source} has no {part} set: holding one out", file=sys.stderr)
                [(splits["train"], splits[part])] = hold_out(splits["train"])
        for part, sentences in splits.items():
            _write(draft / f"{part}.conllu", sentences)
        (draft / LANGUAGE).write_text(f"{lang}\n", "utf-8")
        for notice in ("SOURCE", "LICENSE.txt"):
            if (source / notice).is_file():
                shutil.copy(source / notice, draft)


def _splits(source: Path) -> dict[str, list[Sentence]]:
    files = {part: sorted(source.glob(f"*{part}.*")) for part in ("train", "dev", "test")}
    if not any(files.values()):
        files["train"] = [source]
    if not files["train"]:
        raise InputError(f"{source} has no training set")
    return {
        part: [sentence for path in paths for sentence in read(path, report=print)]
        for part, paths in files.items()
        if paths
    }


def _write(path: Path, sentences: list[Sentence]) -> str:
    with path.open("w", encoding="utf-8") as file:
        write_conllu(sentences, file)
    return str(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--treebank", "--data", "--lang"):
        parser.add_argument(option, required=True)
    parser.add_argument("--output", type=Path, required=True)
    try:
        prepare(**vars(parser.parse_args()))
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
