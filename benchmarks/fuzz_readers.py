"""Feed damaged files to the readers.

    python benchmarks/fuzz_readers.py --minutes 30 [SAMPLE_FOLDER...]

Each file must be refused with an `InputError`, or give well-formed sentences that survive being written and
read again. A file that does neither, or takes too long, is kept under --output.
"""

import argparse
import gzip
import random
import re
import sys
import tempfile
import time
import traceback
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path

from spacy_subword.corpus.convert import OUTPUTS, render
from spacy_subword.corpus.formats.docbin import to_docbin
from spacy_subword.corpus.labels import UPOS
from spacy_subword.corpus.options import FORMATS, ReadOptions
from spacy_subword.corpus.read import CorpusFile, read, read_texts
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.trees import fault
from spacy_subword.errors import InputError
from spacy_subword.pipeline.tagging.fill import fill, templates

MAX_SECONDS = 2
#: Files that are nothing without their end.
WHOLE = (".json", ".xml", ".xmi", ".xlsx", ".parquet")
#: The text that damaged brat annotations lie beside.
BRAT_TEXT = "Zoë Hartwell wrote from Saint Orrin.\nHer brother works for Dunmore Rail.\n"
SPLINTERS = [
    *(
        "<s>",
        "</s>",
        "<g/>",
        "<w>",
        "</w>",
        "<name>",
        "</name>",
        "<note/>",
        "&amp;",
        "[1]",
        "😴",
        "0",
        "3",
        "-3",
    ),
    *"\t\n\r \"'#,;|_-=:[]{}\\01O\ufeff\u00a0\u2028\x85\x1c\0²é中",
    *("\n\n", "\r\n", '""', "B-", "I-X", "1-2", "1.1", "-1", "9" * 30, "null", "true", "[]", "{}", "1e999"),
    *("\\ud800", "\\n", "\\t", "\\u0000", "NER=", "SpaceAfter=No", "# text = ", "-DOCSTART-", "word", "tag"),
    *("# global.columns = ", "sep=;\n", "None", "en:", "A=B", '"spans": [], ', '"text": "a b", '),
]
OPTIONS = [
    *[ReadOptions()] * 30,
    *(ReadOptions(format=name) for name in FORMATS),
    *(ReadOptions(columns=c) for c in ("word", "word,ner", "_,word,feats", "word=tokens,ner=ner_tags")),
    *(ReadOptions(encoding=name) for name in ("cp1252", "utf-16")),
    ReadOptions(labels="O,B-X,I-X"),
    ReadOptions(underscore_lemmas=True, innermost=True, offsets="utf-16"),
    ReadOptions(columns="text=text"),
]


def written(sentences: list[Sentence], to: str) -> bytes:
    if to == "spacy":
        return to_docbin(sentences)
    return "".join(render(to, ((sentence, "1") for sentence in sentences))).encode(errors="backslashreplace")


def samples(folders: list[Path]) -> list[tuple[str, bytes]]:
    """Suffixes and contents: the demo corpus in each format, and the start of each file in `folders`."""
    demo = list(islice(read(Path(__file__).parent.parent / "assets" / "dev.conllu"), 3))
    found = [(own.suffix, written(demo, to)) for to, own in OUTPUTS.items()]
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        lines = path.read_bytes().splitlines(keepends=True)
        kept = None if path.suffix in WHOLE else 4 if path.suffix == ".jsonl" else 40
        found.append((path.suffix, b"".join(lines[:kept])))
    return found


def damage(data: bytes, others: list[bytes], rng: random.Random) -> bytes:
    for _ in range(rng.choice([1, 1, 1, 2, 3, 8])):
        parts = re.split(
            rng.choice([rb"(\W)", rb"(\W)", rb"([\t\n,;])", rb"(?<=\n)", rb"(\[[^][]*\])"]), data
        )
        i, j = rng.randrange(len(parts)), rng.randrange(len(parts))
        splinter = rng.choice(SPLINTERS).encode()
        match rng.randrange(10):
            case 0 | 1:
                parts[i] = splinter
            case 2:
                parts[i] += splinter * rng.choice([1, 1, 1, 2, 3000])
            case 3:
                del parts[i]
            case 4:
                parts[i], parts[j] = parts[j], parts[i]
            case 5:
                parts[i] = parts[j] * rng.choice([1, 2])
            case 6:
                parts = parts[:i] if rng.random() < 0.5 else parts[i:]
            case 7:
                parts = [splinter if part == parts[i] else part for part in parts]
            case 8:
                parts.insert(i, rng.choice(others)[: rng.randrange(300)])
            case 9:
                parts[i] = rng.randbytes(rng.choice([1, 1, 4]))
        data = b"".join(parts)[:200_000]
    return data


def check_sentence(sentence: Sentence) -> None:
    length = len(sentence.words)
    assert length and all(map(str.strip, sentence.words))
    for layer in (
        sentence.spaces,
        sentence.lemmas,
        sentence.upos,
        sentence.xpos,
        sentence.feats,
        sentence.heads,
    ):
        assert layer is None or len(layer) == length
    assert not fault(sentence.heads or ())
    assert all(0 <= i < length for i in (*sentence.unknown_starts, *sentence.unknown_entities))
    assert UPOS.issuperset(filter(None, sentence.upos or ()))
    for spans in (sentence.entities or [], sentence.multiwords):
        assert all(0 <= span.start < span.end <= length for span in spans)
        assert all(first.end <= second.start for first, second in pairwise(spans))


def check(path: Path, options: ReadOptions, rng: random.Random) -> str:
    """Returns what became of the file, and raises if that is wrong."""
    try:
        sentences = list(CorpusFile(path, options, None, notes=True).sentences())
        list(read_texts(path, options))
    except InputError as error:
        assert path.stem in str(error) and "\n" not in str(error)
        return "refused"
    for sentence in sentences:
        check_sentence(sentence)

    file = CorpusFile(path, options, None)
    if file.format == "conllu" and options.encoding == "utf-8" and path.suffix != ".gz":
        assert "".join(fill(f, f.sentence, {}) for f in templates(file.stream)).encode() == path.read_bytes()
    to = rng.choice(["conllu", "conllu", "jsonl", "spacy"])
    (copy := path.with_name(f"copy.{to}")).write_bytes(written(sentences, to))
    written(sentences, rng.choice([name for name, own in OUTPUTS.items() if own.write]))
    for before, after in zip(sentences, read(copy), strict=True):
        assert (before.words, before.multiwords) == (after.words, after.multiwords), to
        assert (before.entities or []) == (after.entities or []), to
        assert (before.upos, before.heads) == (after.upos, after.heads), to
    return "read"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--minutes", type=float, default=30, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=Path("fuzz-failures"))
    args = parser.parse_args()
    rng, seeds = random.Random(args.seed), samples(args.folders)
    contents = [data for _, data in seeds]
    outcomes: Counter[str] = Counter()
    faults: set[str] = set()
    deadline = time.process_time() + 60 * args.minutes
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "input.txt").write_text(BRAT_TEXT, "utf-8")
        while time.process_time() < deadline:
            suffix, data = rng.choice(seeds)
            suffix = suffix if rng.random() < 0.85 else rng.choice(["", rng.choice(seeds)[0]])
            if rng.random() < 0.02:
                suffix, data = f"{suffix}.gz", gzip.compress(data, mtime=0)
            path, options = (
                Path(
                    scratch,
                    f"input{suffix}" if suffix == ".ann" else f"input.1{suffix}" if suffix else "input",
                ),
                rng.choice(OPTIONS),
            )
            path.write_bytes(data := damage(data, contents, rng))
            started = time.process_time()
            try:
                outcome = check(path, options, rng)
                assert time.process_time() - started < MAX_SECONDS, "slow"
            except Exception as error:
                outcome, frame = "failed", traceback.extract_tb(error.__traceback__)[-1]
                place = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
                if (kind := place + re.sub(r"'.*|[0-9]+", "", str(error))[-40:]) not in faults:
                    faults.add(kind)
                    args.output.mkdir(parents=True, exist_ok=True)
                    (kept := args.output / f"{args.seed}-{len(faults)}{suffix}").write_bytes(data)
                    print(f"{kept}: {place}: {str(error)[:200]} with {options}", flush=True)
            outcomes[outcome] += 1
    print(f"{outcomes.total():,} files: {dict(outcomes)}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
