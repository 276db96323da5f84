"""Seconds for everything else that users call, start-up included, on a small corpus and a large one.

python benchmarks/commands.py MODEL SMALL LARGE
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_subword.corpus.read import read
from spacy_subword.text.scripts import make_script


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "spacy_subword", *map(str, arguments)], check=True, capture_output=True
    )
    return time.perf_counter() - start


def timings(model: str, corpus: str, folder: Path) -> dict[str, float]:
    start = time.perf_counter()
    sentences = list(read(corpus))
    reading = time.perf_counter() - start
    for pair in {pair for s in sentences for pair in zip(s.words, s.lemmas or (), strict=False) if pair[1]}:
        make_script(*pair)
    return {
        "script induction": time.perf_counter() - start - reading,
        "`read`": reading,
        "`--help`": seconds("--help"),
        "`convert` to CoNLL-U": seconds("convert", corpus, folder / "out.conllu"),
        "`convert` to `.spacy`": seconds("convert", corpus, folder / "out.spacy"),
        "`tag`, filling in CoNLL-U": seconds("tag", model, folder / "out.conllu"),
        "`evaluate`": seconds("evaluate", model, corpus),
        "`compare`": seconds("compare", model, model, corpus),
        "`summary`": seconds("summary", corpus),
        "`vectors`": seconds("vectors", corpus, "--output", folder / "vectors"),
    }


def main(model: str, *corpora: str) -> None:
    columns = []
    for corpus in corpora:
        with TemporaryDirectory() as folder:
            columns.append(timings(model, corpus, Path(folder)))
    sizes = (f"{sum(len(sentence.words) for sentence in read(corpus)):,} words" for corpus in corpora)
    print(f"| seconds | {' | '.join(sizes)} |\n|---{'|--:' * len(corpora)}|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:.2f}' for column in columns)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
