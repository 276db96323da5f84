"""How fast each format is read, and in how much memory.

    python benchmarks/readers.py CORPUS [--words 1000000]

The corpus is repeated up to that many words and written in each format, and a fresh process reads each file.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import accumulate, cycle, takewhile
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pyarrow
import pyarrow.parquet

from spacy_subword.corpus.convert import OUTPUTS, render
from spacy_subword.corpus.formats.docbin import to_docbin
from spacy_subword.corpus.read import read
from spacy_subword.corpus.reshape import surface_text
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import entity_offsets

READ = """
import re, sys, time
from spacy_subword.corpus.read import read
start = time.process_time()
words = sum(len(sentence.words) for sentence in read(sys.argv[1]))
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(f"{words:>10,} words {time.process_time() - start:5.1f} s {peak // 1024:5} MB")
"""


def tagged(sentences: list[Sentence]) -> Iterator[str]:
    for own in sentences:
        pairs = zip(own.words, own.upos or (), strict=True)
        yield " ".join(f"{word.replace(' ', '_')}/{tag}" for word, tag in pairs) + "\n"


def tei(sentences: list[Sentence]) -> Iterator[str]:
    yield "<TEI><text>"
    for own in sentences:
        rows = zip(own.words, own.lemmas or own.words, own.upos or (), strict=True)
        words = (
            f'<w lemma={quoteattr(lemma or "")} pos="{tag}">{escape(word)}</w>\n' for word, lemma, tag in rows
        )
        yield f"<s>{''.join(words)}</s>\n"
    yield "</text></TEI>"


def cas(sentences: list[Sentence]) -> Iterator[str]:
    words = [word.encode("ascii", "replace").decode() for own in sentences for word in own.words]
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    firsts = [0, *accumulate(len(own.words) for own in sentences)][:-1]
    items = [{"%ID": 0, "%TYPE": "Sofa", "sofaString": " ".join(words)}]
    items += ({"%ID": 0, "%TYPE": "Sentence", "begin": starts[i], "end": starts[i] + 1} for i in firsts)
    items += (
        {"%ID": i, "%TYPE": "Token", "begin": starts[i], "end": starts[i + 1] - 1} for i in range(len(words))
    )
    yield json.dumps({"%FEATURE_STRUCTURES": items})


def write_brat(sentences: list[Sentence], path: Path) -> None:
    texts = [surface_text(own) + "\n" for own in sentences]
    path.with_suffix(".txt").write_text("".join(texts), "utf-8")
    with path.open("w", encoding="utf-8") as file:
        for at, own in zip(accumulate(map(len, texts), initial=0), sentences, strict=False):
            for span in entity_offsets(own):
                print(
                    "T1",
                    f"{span['label']} {at + span['start']} {at + span['end']}",
                    span["text"],
                    sep="\t",
                    file=file,
                )


def write_parquet(sentences: list[Sentence], path: Path) -> None:
    records = [{"tokens": own.words, "upos": own.upos, "ner_tags": own.entity_tags()} for own in sentences]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)


def as_text(write: Callable[[list[Sentence]], Iterator[str]]) -> Callable[[list[Sentence], Path], object]:
    return lambda sentences, path: path.write_text("".join(write(sentences)), "utf-8")


FILES = {
    to + own.suffix: as_text(lambda sentences, to=to: render(to, ((s, "1") for s in sentences)))
    for to, own in OUTPUTS.items()
}
FILES |= {"tagged.txt": as_text(tagged), "tei.xml": as_text(tei), "cas.json": as_text(cas)}
FILES |= {"brat.ann": write_brat, "records.parquet": write_parquet}
FILES["spacy.spacy"] = lambda sentences, path: path.write_bytes(to_docbin(sentences))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", choices=FILES, default=FILES)
    args = parser.parse_args()
    corpus = list(read(args.corpus))
    sizes = takewhile(
        lambda size: size < args.words, accumulate((len(own.words) for own in cycle(corpus)), initial=0)
    )
    sentences = [own for own, _ in zip(cycle(corpus), sizes, strict=False)]
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            FILES[name](sentences, path := Path(folder, name))
            print(f"{name:18}", end="", flush=True)
            subprocess.run([sys.executable, "-c", READ, path], check=False)


if __name__ == "__main__":
    main()
